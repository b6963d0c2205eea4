"""Show that a formula, as typed, has a real value at every pair of points."""

from collections.abc import Iterator
from itertools import pairwise

from kernelproof.errors import EvidenceError
from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, REALS, Interval
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import ANY_SIGN, Context, Guard, Signs
from kernelproof.logic.symbolic.identity import readings
from kernelproof.logic.symbolic.images import image
from kernelproof.logic.symbolic.normal import Index, indices, normal, zero_test
from kernelproof.logic.symbolic.poly import TooLarge
from kernelproof.logic.symbolic.signs import enclosure, is_integer, signs
from kernelproof.logic.symbolic.stated import requirements


class Refusal(EvidenceError):
    """A side condition that could not be shown. `culprit` is the expression that it is about."""

    def __init__(self, condition: str, culprit: Expr | None = None) -> None:
        super().__init__(condition, culprit)
        self.condition, self.culprit = condition, culprit

    def __str__(self) -> str:
        return f"could not show that {self.condition}"


class NotDefined(Refusal):
    """A function's argument could not be shown to be one at which it has a value."""


def need(holds: bool, condition: str, culprit: Expr | None = None) -> None:
    if not holds:
        raise Refusal(condition, culprit)


def bounds(at: Context, expr: Expr, index: Index = None) -> Interval:
    """Holds the value wherever there is one. The typed form and the normal form both have a say."""
    key = "bounds", expr, index
    if key not in at.cache:
        match expr:
            case tree.Call(name, args):
                result = image(name, [bounds(at, arg, index) for arg in args])
            case tree.Reduce("dot", (u, tree.Unknown(_, "psd" | "pd", (v,)))) if u == v:
                result = NONNEGATIVE
            case tree.Reduce("norm" | "dot"):
                result = bounds(at, tree.as_sum(expr))
            case tree.Reduce("sum", (vector,)):
                entries = [bounds(at.for_all_coordinates(), vector, i) for i in indices(at, vector)]
                result = image("+", entries)
                result = result * Interval(1) if indices(at, vector) == [None] else result
            case _:
                result = REALS
        try:
            both = result & enclosure(at, normal(at, expr, index))
            at.cache[key] = result if both.is_empty else both
        except TooLarge:
            at.cache[key] = result
    found: Interval = at.cache[key]
    return found


def signs_of(at: Context, expr: Expr, index: Index = None) -> Signs:
    possible = bounds(at, expr, index).signs
    try:
        return possible & signs(at, normal(at, expr, index))
    except TooLarge:
        return possible


def is_whole(at: Context, expr: Expr, index: Index = None) -> bool:
    try:
        return is_integer(at, normal(at, expr, index))
    except TooLarge:
        return False


def require_defined(at: Context, expr: Expr, given: Expr | None = None) -> None:
    """Raise `Refusal` unless it is shown. `given` is a formula that is known to be defined."""
    known = frozenset(always_evaluated(given)) if given else frozenset()
    refusals = []
    for context in _contexts(at, known):
        try:
            return _Walk(known).whole(context, expr)
        except Refusal as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _contexts(at: Context, known: frozenset[Expr]) -> Iterator[Context]:
    yield from readings(at)
    guards = []
    for node in sorted(known, key=short_text):
        if isinstance(node, tree.Call) and length(node, at.domain.dimension) == 1:
            accepts = FUNCTIONS[node.name].accepts
            if accepts is not REALS or node.name == "/":
                guards.append(Guard(normal(at, node.args[-1]), accepts, node.name == "/"))
            exponent = tree.as_rational(node.args[-1]) if node.name == "^" else None
            if exponent is not None and (exponent < 0 or exponent.denominator > 1):
                allowed = NONNEGATIVE if exponent.denominator > 1 else REALS
                guards.append(Guard(normal(at, node.args[0]), allowed, exponent < 0))
    if guards:
        yield at.given(*guards)


def always_evaluated(expr: Expr) -> set[Expr]:
    """The subtrees that are not inside a branch of `where`."""
    return set(
        tree.walk(
            expr, lambda node: node.operands if isinstance(node, tree.Where) else node.children
        )
    )


class _Walk:
    def __init__(self, known: frozenset[Expr]) -> None:
        self.known = known

    def whole(self, at: Context, vector: Expr) -> None:
        at = at.for_all_coordinates()
        if _has_conditions(vector):
            for index in indices(at, vector):
                self.entry(at, vector, index)

    def entry(self, at: Context, expr: Expr, index: Index) -> None:
        if expr in self.known or not _has_conditions(expr):
            return
        at.budget.spend()
        match expr:
            case tree.Call(name, args):
                for arg in args:
                    self.entry(at, arg, index)
                if condition := _unmet_condition(at, name, args, index):
                    raise NotDefined(f"{condition}, as {short_text(expr, 60)} needs", expr)
            case tree.Where():
                self._branches(at, expr, index)
            case tree.Reduce("norm", (vector, _)):
                self.whole(at, tree.as_sum(expr))
            case tree.Reduce("dot", (left, right)):
                self.whole(at, tree.multiply(left, right))
            case _:
                for vector in expr.children:
                    self.whole(at, vector)

    def _branches(self, at: Context, expr: tree.Where, index: Index) -> None:
        for operand in expr.operands:
            self.entry(at, operand, index)
        tests = [normal(at, tree.subtract(a, b), index) for a, b in pairwise(expr.operands)]
        for test, relation in zip(tests, expr.relations, strict=True):
            holds, possible = tree.RELATIONS[relation], signs(at, test)
            if fails := possible & (ANY_SIGN - holds):
                guards = [Guard.of_signs(test, fails)]
                guards += [Guard(zero_test(at, test), nonzero=True)] * (0 not in fails)
                self.entry(at.given(*guards), expr.otherwise, index)
            if not possible & holds:
                return
            at = at.given_signs(test, possible & holds)
            at = at if 0 in holds else at.given(Guard(zero_test(at, test), nonzero=True))
        self.entry(at, expr.then, index)


def _has_conditions(expr: Expr) -> bool:
    return any(_has_condition(node) for node in tree.walk(expr))


def _has_condition(node: Expr) -> bool:
    if isinstance(node, tree.Call):
        return not FUNCTIONS[node.name].is_total
    return isinstance(node, tree.Reduce) and node.name == "norm" and len(node.args) == 2


def _unmet_condition(at: Context, name: str, args: tuple[Expr, ...], index: Index) -> str | None:
    function = FUNCTIONS[name]
    if function.is_total:
        return None
    if len(args) != function.arity:
        return f"{name} has {function.arity} argument(s)"
    values = dict(zip(function.names, args, strict=True))
    replacements: dict[Expr, Expr] = {tree.Param(key): arg for key, arg in values.items()}

    def holds(condition: str) -> bool:
        for each in requirements(condition):
            gap = tree.substitute(each.gap, replacements)
            if not (
                signs_of(at, gap, index) <= each.signs if each.signs else is_whole(at, gap, index)
            ):
                return False
        return True

    if not _lies_in(at, args[-1], function.accepts, index):
        place = "> 0" if function.accepts == POSITIVE else f"lies in {function.accepts}"
        return f"{short_text(args[-1], 60)} {place}"
    case = next((case for case in function.defined if holds(case.applies)), None)
    if case is None:
        return f"{name} has a value"
    if any(map(holds, case.enough)):
        return None
    return case.says.format_map({key: short_text(arg, 60) for key, arg in values.items()})


def _lies_in(at: Context, expr: Expr, interval: Interval, index: Index) -> bool:
    if interval is REALS or bounds(at, expr, index).within(interval):
        return True
    return interval == POSITIVE and signs_of(at, expr, index) <= {1}
