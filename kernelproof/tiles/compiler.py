"""Turn a formula and two sets of points into code for the evaluator, and features to run it on.

Whatever depends on one point only is computed here, once per point, by `numeric.floats`. That
includes Python functions. Only what depends on both points becomes instructions.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.interval import NONNEGATIVE, Interval
from kernelproof.formula.parser import parse_term
from kernelproof.formula.tree import Call, Expr, Reduce
from kernelproof.tiles import patterns, waves
from kernelproof.tiles.assembler import Assembler, UnsupportedError, Value
from kernelproof.tiles.code import Code, Features, Op
from kernelproof.tiles.layout import Layout, both
from kernelproof.tiles.pairings import GROUP
from kernelproof.tiles.points import Rows, evaluate_rows

_FOLDS = {"sum": Op.ADD, "prod": Op.MULTIPLY, "maxnorm": Op.MAX}
_MAX_UNROLLED_POWER = 64  # repeated squaring loses a bit of precision with each doubling


@dataclass(frozen=True)
class Program:
    code: Code
    left: Features
    right: Features
    entry_work: float  # the cost of one entry, counted in features of an inner product
    pairing_work: float  # the part of that which goes into inner products and distances

    def rounded(self) -> "Program":
        """The same in float32."""
        with np.errstate(all="ignore"):
            left = _rounded(self.left)
            right = left if self.right is self.left else _rounded(self.right)
            code = self.code._replace(numbers=self.code.numbers.astype(np.float32))
        return Program(code, left, right, self.entry_work / 2, self.pairing_work / 2)


def compile_formula(expr: Expr, x: Rows, z: Rows, slack: float) -> Program | None:
    """None if a function that the evaluator lacks is applied to both points at once."""
    expr = from_the_start(expr, x.shape[1])
    compiler = _Compiler(x, z, slack, waves.delicate_parts(expr))
    try:
        with np.errstate(all="ignore"):
            result = compiler.at(expr, 0)
    except UnsupportedError:
        return None
    layout = compiler.layout
    instructions, numbers, registers = compiler.program.finish(result, layout.dense_width)
    pairings = np.array(layout.pairings, np.intp).reshape(-1, 5)
    # A shallow panel shares the first-level cache with the strip's pairings. A deep one comes from
    # further away, and is better used for more points.
    height = GROUP * (4 if layout.dense_width + layout.sparse_width <= 32 else 16)
    code = Code(instructions, numbers, pairings, registers, height, layout.sparse_width)
    work = layout.work + sum(_work(op) for op in instructions[:, 0].tolist())
    return Program(code, *layout.finish(), work, layout.work)


def _work(op: int) -> int:
    return 500 if op >= Op.ASINH else 25 if op > Op.EXP else 12 if op >= Op.DIVIDE else 3


def _rounded(features: Features) -> Features:
    dense, values = features.dense.astype(np.float32), features.values.astype(np.float32)
    return features._replace(dense=dense, values=values)


class _Compiler:
    def __init__(self, x: Rows, z: Rows, slack: float, delicate: set[Expr]) -> None:
        self.x, self.z, self.slack, self.delicate = x, z, slack, delicate
        self.program = Assembler()
        self.layout = Layout(x.shape[0], z.shape[0])
        self.values: dict[tuple[Expr, int], Value] = {}
        self.lengths: dict[Expr, int] = {}
        self.tables: dict[Expr, Rows] = {tree.X: x, tree.Z: z}
        self.starts: dict[Expr, int] = {}
        self.circles: dict[Expr, waves.Tables | None] = {}
        self.angle_starts: dict[Expr, int] = {}
        self.distances: set[int] = set()  # among the pairings

    def at(self, node: Expr, index: int) -> Value:
        """One coordinate of a node. A scalar broadcasts."""
        key = node, index if self.length(node) > 1 else 0
        if key not in self.values:
            self.values[key] = self._pairwise(*key) if len(node.inputs) == 2 else self._load(*key)
        return self.values[key]

    def length(self, node: Expr) -> int:
        if node not in self.lengths:
            self.lengths[node] = self._length(node)
        return self.lengths[node]

    def _length(self, node: Expr) -> int:
        match node:
            case _ if len(node.inputs) < 2:
                return int(self._table(node).shape[1])
            case Reduce():
                return 1
            case tree.Vector(entries) | tree.MatVec(entries) | tree.Select(_, entries):
                return len(entries)
        return max(map(self.length, node.children))

    def _table(self, node: Expr) -> Rows:
        """The values of a node of one point at every such point; one row for a constant."""
        if "z" in node.inputs and self.z is self.x:
            node = tree.swap_inputs(node)
        if node not in self.tables:
            points = self.z if "z" in node.inputs else self.x if node.inputs else self.x[:1]
            self.tables[node] = evaluate_rows(node, points, self.slack)
        return self.tables[node]

    def _number(self, node: Expr, index: int) -> float:
        return float(self._table(node)[0, index if self.length(node) > 1 else 0])

    def _load(self, node: Expr, index: int) -> Value:
        if not node.inputs:
            return self.program.constant(self._number(node, index))
        of_x = tree.swap_inputs(node) if "z" in node.inputs else node
        if of_x not in self.starts:
            sides = self._table(of_x), self._table(tree.swap_inputs(of_x))
            self.starts[of_x] = self.layout.store(*sides)
        op = Op.RIGHT if "z" in node.inputs else Op.LEFT
        return self.program.emit(op, self.starts[of_x] + index)

    def _pairwise(self, node: Expr, index: int) -> Value:
        emit = self.program.emit
        if wave := self._wave(node):
            return self._one_wave(wave, index)
        match node:
            case Call("+" | "*" as name, args):
                return self._sum_or_product(name, args, index)
            case Call("neg", (inner,)):
                return self.program.affine(self.at(inner, index), -1.0)
            case Call("/", (top, bottom)) if not bottom.inputs and self._number(bottom, index):
                return self.program.affine(self.at(top, index), 1 / self._number(bottom, index))
            case Call("^", (base, exponent)) if self._is_growth(node, index):
                rate = math.log(self._number(base, index))
                return self._exp(self.at(exponent, index), rate)
            case Call("^", (base, exponent)) if not exponent.inputs:
                return self._power(base, self._number(exponent, index), index)
            case Call(name, args) if instruction := FUNCTIONS[name].instruction:
                *others, last = (self.at(arg, index) for arg in args)
                last = self._confined(last, FUNCTIONS[name].accepts)
                return self.program.function(Op[instruction], *others, last)
            case Call(name, args):
                return self.at(_in_simpler_functions(name, args), index)
            case Reduce():
                return self._reduction(node)
            case tree.Where(relations, compared, then, otherwise):
                sides = pairwise(self.at(operand, index) for operand in compared)
                links = [
                    emit(Op.COMPARE, *pair, numbers=_truth_table(relation))
                    for relation, pair in zip(relations, sides, strict=True)
                ]
                holds = self.program.fold(Op.MULTIPLY, links)
                return emit(Op.CHOOSE, holds, self.at(then, index), self.at(otherwise, index))
            case tree.MatVec() if sides_of := patterns.as_difference(node):
                return self.at(tree.subtract(*sides_of), index)
        if part := tree.defining_part(node, index):
            return self.at(*part)
        raise UnsupportedError

    def _sum_or_product(self, name: str, args: tuple[Expr, ...], index: int) -> Value:
        varying = (self.at(arg, index) for arg in args if arg.inputs)
        value = self.program.fold(Op.ADD if name == "+" else Op.MULTIPLY, varying)
        numbers = [self._number(arg, index) for arg in args if not arg.inputs]
        if name == "+":
            return self.program.affine(value, 1.0, sum(numbers, 0.0))
        return self.program.affine(value, math.prod(numbers, start=1.0))

    def _power(self, base: Expr, exponent: float, index: int) -> Value:
        program = self.program
        if isinstance(base, Reduce) and base.name == "norm" and base.args[1:] in ((), (tree.TWO,)):
            base, exponent = Reduce("sum", (tree.power(base.args[0], tree.TWO),)), exponent / 2
        value = self.at(base, index)
        if exponent % 1:
            value = self._confined(value, NONNEGATIVE)
        if exponent % 0.5 and abs(exponent) <= _MAX_UNROLLED_POWER:
            at_zero = -np.inf if exponent > 0 else np.nan
            return self._exp(program.function(Op.LOG, value, at_zero=at_zero), exponent)
        if not 0 < abs(exponent) <= _MAX_UNROLLED_POWER:
            return program.function(Op.POWER, value, program.constant(exponent))
        if exponent % 1:
            value, exponent = program.emit(Op.SQRT, value), 2 * exponent
        value = program.whole_power(value, int(abs(exponent)))
        return value if exponent > 0 else program.emit(Op.DIVIDE, program.constant(1.0), value)

    def _is_growth(self, power: Call, index: int) -> bool:
        """Whether it may go through exp, which would miss a whole power of 2 by a rounding."""
        base = power.args[0]
        return not base.inputs and self._number(base, index) > 0 and power not in self.delicate

    def _exp(self, value: Value, rate: float) -> Value:
        return self.program.function(Op.EXP, self.program.affine(value, rate))

    def _confined(self, value: Value, interval: Interval) -> Value:
        if interval.low_open:  # all the reals, or ends that the instruction tests itself
            return value
        if interval == NONNEGATIVE and self.program.is_nonnegative(value, self.distances):
            return value
        bounds = float(interval.low), float(interval.high), min(self.slack, 1e300)
        return self.program.emit(Op.CONFINE, value, numbers=bounds)

    def _reduction(self, node: Reduce) -> Value:
        for pattern, add in (
            (patterns.squared_distance, self.layout.squared_distance),
            (patterns.inner_product, self.layout.dot),
            (patterns.manhattan_distance, self.layout.gaps),
        ):
            if sides := pattern(node):
                pairing = add(*self._both(sides))
                if pattern is not patterns.inner_product:
                    self.distances.add(pairing)
                return self.program.emit(Op.PAIRING, pairing)
        if node.name == "sum" and (total := self._sum_of_waves(node.args[0])) is not None:
            return total
        if (regrouped := patterns.regrouped(node, self.length)) is not None:
            return self.at(regrouped, 0)
        if node.name not in _FOLDS:
            return self.at(tree.as_sum(node), 0)
        inner = tree.call("abs", *node.args) if node.name == "maxnorm" else node.args[0]
        terms = (self.at(inner, index) for index in range(self.length(inner)))
        return self.program.fold(_FOLDS[node.name], terms)

    def _wave(self, node: Expr) -> waves.Wave | None:
        wave = waves.as_wave(node, self.delicate)
        if wave and wave.angle not in self.circles:
            self.circles[wave.angle] = waves.on_circle(wave.angle, self._both, self.x.shape[1])
        return wave if wave and self.circles[wave.angle] else None

    def _one_wave(self, wave: waves.Wave, index: int) -> Value:
        if wave.angle not in self.angle_starts:
            self.angle_starts[wave.angle] = self.layout.store(*self.circles[wave.angle] or ())
        cosine = self.angle_starts[wave.angle] + 2 * (index if self.length(wave.angle) > 1 else 0)
        numbers = self._number(wave.scale, index), self._number(wave.shift, index)
        return self.program.emit(Op.WAVE, self.program.emit(Op.RIGHT, cosine), numbers=numbers)

    def _sum_of_waves(self, term: Expr) -> Value | None:
        """As one squared distance, if their weights have one sign."""
        wave, count = self._wave(term), self.length(term)
        if not wave or not 1 < count == self.length(wave.angle):
            return None
        scales, shifts = (np.broadcast_to(self._table(part)[0], count) for part in wave[1:])
        largest = float(scales[abs(scales).argmax()])
        if not (scales / largest >= 0).all():
            return None
        roots = np.sqrt(scales / largest).repeat(2)
        sides = both(lambda side: side * roots, *self.circles[wave.angle] or ())
        self.distances.add(pairing := self.layout.squared_distance(*sides))
        chords = self.program.emit(Op.PAIRING, pairing)
        return self.program.affine(chords, largest, float(shifts.sum()))

    def _both(self, sides: patterns.Sides) -> list[Rows]:
        width = max(map(self.length, sides))
        return [
            table if table.shape[1] == width else np.repeat(table, width, axis=1)
            for table in map(self._table, sides)
        ]


def _in_simpler_functions(name: str, args: tuple[Expr, ...]) -> Expr:
    function = FUNCTIONS[name]
    for formula in function.reduces_to:
        if not formula.when:
            values = zip(map(tree.Param, function.names), args, strict=True)
            return tree.substitute(parse_term(formula.text), dict(values))
    raise UnsupportedError


def _truth_table(relation: str) -> tuple[float, ...]:
    return tuple(float(sign in tree.RELATIONS[relation]) for sign in (-1, 0, 1))
