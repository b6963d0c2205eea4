"""Instances to try for a claim's unknowns, simplest first, and all admitted by the checker."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from kernelproof.budget import uncounted
from kernelproof.errors import EvidenceError, FormulaError
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.instances import Instances, matrix_of, vector_of
from kernelproof.formula.numbers import number_text
from kernelproof.formula.parser import parse_term
from kernelproof.formula.tree import Expr
from kernelproof.logic.instances import require_instance, require_instances, require_met

MOST_COORDINATES = 64  # of a vector or a matrix that is listed

# {c} is a positive constant, and the other fields are filled in `_formulas`.
_KERNELS = (
    *("0", "1", "{dot}", "{c}", "cos({x} - {z})", "{dot} + 1", "({dot})^2", "exp(-{square})"),
    *("exp({dot})", "{c}*cos({x} - {z})", "cos({x} - {z})^2", "{c}*exp(-{square})"),
    *("cos({x} - {z})^2 + 0.01", "0.9*cos({x} - {z})^2 + 0.01", "{c}*cos({x} - {z})^2"),
    *("{c} + cos({x} - {z})", "where({x} == {z}, 1, 0)"),
)
_FUNCTIONS = (
    *("0", "1", "{x}", "-1", "{c}", "{x}^2", "-{x}", "exp({x})", "sin({x})", "{x}^2 + {c}"),
    *("-{c}", "{c}*sin({x})", "exp(-{x}^2)", "{c}*exp(-{x}^2)", "-exp({x})", "abs({x})"),
)
_CONSTANTS = (Fraction(2), Fraction(1, 2))
_MOST_CONSTANTS = 2  # from the conditions, each with a value on either side


def admitted(claim: Claim, name: str, dimension: int) -> Iterator[Expr]:
    """Those that are of the right kind, and meet the conditions that are on this name alone."""
    own = [
        condition
        for condition in claim.assumptions.conditions
        if not condition.names and {node.name for node in condition.unknowns} == {name}
    ]
    for instance in _candidates(claim, name, dimension):
        with suppress(EvidenceError, FormulaError):
            for condition in own:
                require_met(claim, condition, {name: instance}, {}, dimension)
            yield instance


def choices(claim: Claim, dimension: int) -> Iterator[Instances]:
    """An instance for each unknown. Conditions that tie several together may still fail."""
    lists = [list(admitted(claim, name, dimension)) for name in claim.unknowns]
    for total in range(sum(len(each) - 1 for each in lists) + 1 if all(lists) else 0):
        for chosen in _with_total(lists, total):
            yield dict(zip(claim.unknowns, chosen, strict=True))


def with_typical_instances(claim: Claim) -> Claim | None:
    """A case of the claim, for instances that vary and differ where the conditions allow it."""
    dimension = claim.domain.dimension or max(2, claim.least_dimension)
    if dimension > MOST_COORDINATES or any(c.names for c in claim.assumptions.conditions):
        return None
    with suppress(EvidenceError, FormulaError):
        if chosen := _typical(claim, dimension):
            require_instances(claim, chosen, {}, dimension)
            return claim.with_instances(chosen, dimension)
    return None


def _typical(claim: Claim, dimension: int) -> Instances | None:
    chosen = {}
    for position, name in enumerate(claim.unknowns):
        with_inputs = (each for each in admitted(claim, name, dimension) if each.inputs)
        varied = (
            list(islice(with_inputs, position + 1)) or [*admitted(claim, name, dimension)][::-1]
        )
        if not varied:
            return None
        chosen[name] = varied[position % len(varied)]
    return chosen


def uniform(kind: str, value: Fraction, dimension: int) -> Expr:
    """The vector with this value everywhere, or this multiple of the identity."""
    return vector_of([value] * dimension) if kind == "vector" else _diagonal([value] * dimension)


def _with_total(lists: Sequence[Sequence[Expr]], total: int) -> Iterator[tuple[Expr, ...]]:
    """One entry of each list, at positions that add up to `total`."""
    if not lists:
        yield ()
        return
    room = sum(len(each) - 1 for each in lists[1:])
    for position in range(max(0, total - room), min(total + 1, len(lists[0]))):
        for rest in _with_total(lists[1:], total - position):
            yield lists[0][position], *rest


def _candidates(claim: Claim, name: str, dimension: int) -> list[Expr]:
    kind = claim.unknowns[name]
    sides = [side for c in claim.assumptions.conditions for side in (c.left, c.right)]
    numbers = [n.value for side in sides for n in tree.walk(side) if isinstance(n, tree.Number)]
    bounds = [value for value in dict.fromkeys(numbers) if value not in (0, 1)][:_MOST_CONSTANTS]
    constants = (*_CONSTANTS, *(value * share for value in bounds for share in (1, *_CONSTANTS)))
    if kind in ("kernel", "function"):
        return _formulas(kind, claim.point_lengths(dimension)[name] == 1, constants)
    found = []
    for array in dict.fromkeys(_arrays(kind, dimension, constants)):
        with suppress(EvidenceError):
            require_instance(claim, name, array, dimension)
            found.append(array)
    return found


@lru_cache(maxsize=64)
@uncounted
def _formulas(kind: str, on_numbers: bool, constants: tuple[Fraction, ...]) -> list[Expr]:
    fields = (
        {"x": "x", "z": "z", "dot": "x*z", "square": "(x - z)^2"}
        if on_numbers
        else {"x": "x[0]", "z": "z[0]", "dot": "dot(x, z)", "square": "norm(x - z)^2"}
    )
    texts = (
        template.format(c=f"({number_text(c)})", **fields)
        for template in (_KERNELS if kind == "kernel" else _FUNCTIONS)
        for c in constants
    )
    return list(dict.fromkeys(map(parse_term, dict.fromkeys(texts))))


def _arrays(kind: str, dimension: int, constants: Sequence[Fraction]) -> Iterator[Expr]:
    one, zero = Fraction(1), Fraction(0)
    values = [zero, one, -one, *constants]
    if kind == "vector":
        values += [Fraction(3), Fraction(1, dimension), *(-c for c in constants)]
    for value in values:
        yield uniform(kind, value, dimension)
    rising = [Fraction(i + 1) for i in range(dimension)]
    patterns = [[one, *[other] * (dimension - 1)] for other in (zero, -one)]
    patterns.append([2 * one, -one, *[zero] * dimension][:dimension])
    for entries in (*patterns, rising[::-1], rising):
        yield vector_of(entries) if kind == "vector" else _diagonal(entries)
    span = range(dimension)
    if kind != "vector":
        yield matrix_of([[Fraction(j == i + 1) for j in span] for i in span])
        yield matrix_of([[Fraction(i != j) for j in span] for i in span])
        yield matrix_of([[one for _ in span] for _ in span])
        yield matrix_of([[Fraction(dimension if i == j else -1) for j in span] for i in span])
        yield matrix_of([[one + (i == j) for j in span] for i in span])


def _diagonal(entries: Sequence[Fraction]) -> Expr:
    span = range(len(entries))
    return matrix_of([[entries[i] * (i == j) for j in span] for i in span])
