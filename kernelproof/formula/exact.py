"""Rigorous evaluation of a formula at exact points. Call it inside `reals.precision`."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise

from flint import arb, fmpq

from kernelproof.budget import count_step, uncounted
from kernelproof.formula import reals, tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import FUNCTIONS, values as function_values
from kernelproof.formula.interval import REALS, Interval, is_infinite
from kernelproof.formula.printing import short_text
from kernelproof.formula.reals import Real, Undecided, Undefined
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr

Point = Sequence[Fraction]

_LONG = 8  # coordinates, from which looking for repeats among them pays
_ALIKE = (tree.Number, tree.Constant, tree.Input, tree.Param, tree.Call, tree.Reduce, tree.Where)
_JOIN_AND_REPEAT: Mapping[str, tuple[Callable[[Real, Real], Real], ...]] = {
    "sum": (reals.add, reals.multiply),
    "prod": (reals.multiply, reals.power),
}


def evaluate_exact(expr: Expr, x: Point, z: Point, params: Mapping[str, Fraction]) -> Real:
    """The value of a scalar formula; raises `Undefined` or `Undecided` if there is none to give."""
    if x == z:
        expr = _on_diagonal(expr)
    return _Evaluation(x, z, params).at(expr, 0)


def apply_exact(name: str, args: Sequence[Real]) -> Real:
    function = FUNCTIONS[name]
    if function.accepts is not REALS and not _is_in(args[-1], function.accepts):
        raise Undefined(f"{name} of a number outside {function.accepts}")
    return reduce(function.exact, args) if function.arity == 2 else function.exact(*args)


@lru_cache(maxsize=1024)
@uncounted
def treats_coordinates_alike(expr: Expr) -> bool:
    """True only if nothing in `expr` tells one coordinate from another."""
    return all(isinstance(node, _ALIKE) for node in tree.walk(expr))


@lru_cache(maxsize=256)
@uncounted
def _on_diagonal(expr: Expr) -> Expr:
    """With z renamed to x, f(x) - f(z) is seen to be exactly 0 even when f(x) is a ball."""
    return tree.substitute(expr, {tree.Z: tree.X})


_defining_part = lru_cache(maxsize=1024)(tree.defining_part)


class _Evaluation:
    def __init__(self, x: Point, z: Point, params: Mapping[str, Fraction]) -> None:
        self.points = {"x": x, "z": z}
        self.dimension = len(x)
        self.params = params
        self.values: dict[tuple[Expr, int], Real] = {}

    def at(self, node: Expr, index: int) -> Real:
        key = node, index if index and length(node, self.dimension) != 1 else 0
        if key not in self.values:
            count_step()
            self.values[key] = self._compute(*key)
        return self.values[key]

    def _entries(self, node: Expr) -> list[tuple[Real, int]]:
        """The coordinates of a vector, each with the number of times that it counts."""
        size = length(node, self.dimension)
        if not isinstance(size, int):
            raise Undecided("a Python function has no exact value")
        if size >= _LONG and treats_coordinates_alike(node):
            return [(self.at(node, index), count) for index, count in self._repeats]
        return [(self.at(node, index), 1) for index in range(size)]

    @cached_property
    def _repeats(self) -> list[tuple[int, int]]:
        """For each distinct (x[i], z[i]): one such i, and how many there are."""
        x, z = self.points.values()
        # Equal coordinates are mostly one object, and an id is far quicker to hash than a fraction.
        objects = list(zip(map(id, x), map(id, z), strict=True))
        position = dict(zip(objects, range(self.dimension), strict=True))
        groups: dict[tuple[int, ...], list[int]] = {}
        for pair, count in Counter(objects).items():
            i = position[pair]
            values = *x[i].as_integer_ratio(), *z[i].as_integer_ratio()
            groups.setdefault(values, [i, 0])[1] += count
        return [(i, count) for i, count in groups.values()]

    def _compute(self, node: Expr, index: int) -> Real:
        match node:
            case tree.Call(name, args):
                return self._call(node, name, args, index)
            case tree.Input(name):
                return reals.rational(self.points[name][index])
            case tree.Number(value):
                return reals.rational(value)
            case tree.Param(name):
                return reals.rational(self.params[name])
            case tree.Constant("n"):
                return fmpq(self.dimension)
            case tree.Constant(name):
                return arb.pi() if name == "pi" else arb.const_e()
            case tree.Reduce("sum" | "prod" as name, (inner,)):
                join, repeat = _JOIN_AND_REPEAT[name]
                parts = (v if k == 1 else repeat(v, fmpq(k)) for v, k in self._entries(inner))
                return reduce(join, parts)
            case tree.Reduce("maxnorm", (inner,)):
                return reduce(
                    function_values.maximum, (reals.absolute(v) for v, _ in self._entries(inner))
                )
            case tree.Where(relations, compared, then, otherwise):
                signs = [self._compare(a, b, index) for a, b in pairwise(compared)]
                holds = all(s in tree.RELATIONS[r] for r, s in zip(relations, signs, strict=True))
                return self.at(then if holds else otherwise, index)
        if part := _defining_part(node, index):
            return self.at(*part)
        raise Undecided("a Python function or an unknown has no exact value")

    def _call(self, node: Expr, name: str, args: tuple[Expr, ...], index: int) -> Real:
        values = [self.at(arg, index) for arg in args]
        try:
            result = apply_exact(name, values)
        except Undefined as error:
            raise Undefined(f"{short_text(node, 60)} is {error}") from None
        if isinstance(result, arb):
            if name == "/" and args[0] == args[1]:
                return fmpq(1)
            if name == "+" and (remaining := _without_opposites(args)) != args:
                return self.at(tree.add(*remaining), index)
        return result

    def _compare(self, left: Expr, right: Expr, index: int) -> int:
        a, b = self.at(left, index), self.at(right, index)
        return 0 if left == right else reals.compare(a, b)


@lru_cache(maxsize=1024)
@uncounted
def _without_opposites(terms: tuple[Expr, ...]) -> tuple[Expr, ...]:
    counts = Counter(terms)
    for term in counts:
        if pairs := min(counts[term], counts[tree.negate(term)]):
            counts.subtract({term: pairs, tree.negate(term): pairs})
    return terms if counts.total() == len(terms) else tuple(counts.elements())


def _is_in(value: Real, interval: Interval) -> bool:
    for end, is_open, outside in (
        (interval.low, interval.low_open, -1),
        (interval.high, interval.high_open, 1),
    ):
        if not is_infinite(end):
            side = reals.compare(value, reals.rational(Fraction(end)))
            if side == outside or (side == 0 and is_open):
                return False
    return True
