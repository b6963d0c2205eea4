"""Side conditions about distinct points: one-to-one maps, and formulas that are not 0 there.

Each answer is a set of coordinates in which x and z must agree. A number is one coordinate, and a
pair (start, cut) stands for all but the first `start` and the last `cut`.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from flint import fmpq_mat

from kernelproof.formula import reals, tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context, Guard
from kernelproof.logic.defined import Refusal, always_evaluated, signs_of
from kernelproof.logic.rules.inputs import acts_per_coordinate
from kernelproof.logic.rules.profile import read_profile
from kernelproof.logic.rules.rule import at_z, need, need_map
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.identity import MAX_WRITTEN_OUT, readings
from kernelproof.logic.symbolic.normal import indices, normal
from kernelproof.logic.symbolic.poly import total
from kernelproof.logic.symbolic.signs import signs

Agreed = frozenset[int | tuple[int, int]]

_NONE: Agreed = frozenset()
_ALL: Agreed = frozenset([(0, 0)])
_ONE_TO_ONE = frozenset(
    ["+", "neg", "exp", "log", "sqrt", "sinh", "tanh", "asin", "acos", "atan", "asinh", "erf"]
)
_SQUARED_DISTANCE = tree.power(tree.Reduce("norm", (tree.subtract(tree.X, tree.Z),)), tree.TWO)
_VARIABLE = tree.Param("a coordinate")  # which no formula can hold


def need_one_to_one(at: Context, *maps: Expr) -> None:
    """Distinct points differ in at least one of the maps."""
    for each in maps:
        need_map(at, each)
    holds = _is_all(at, _joined(_agreed_by_map(at, each) for each in maps))
    need(holds, f"{' with '.join(map(short_text, maps))} is one-to-one", maps[0])


def need_signs_apart(at: Context, expr: Expr, relation: str) -> None:
    """`expr`, which must be defined already, stands in this relation to 0 wherever x != z."""
    scalars = (n for n in always_evaluated(expr) if length(n, at.domain.dimension) == 1)
    nonzero = [n for n in scalars if len(n.inputs) == 2 and _is_all(at, _agreed_at_zero(at, n))]
    nonzero = [_SQUARED_DISTANCE, *sorted(nonzero, key=short_text)]
    for context in readings(at):
        guards = (
            Guard.of_signs(normal(context, node), signs_of(context, node) - {0} or frozenset([1]))
            for node in nonzero
        )
        possible = signs_of(context.given(*guards), expr)
        if possible - ({0} if expr in nonzero else set()) <= tree.RELATIONS[relation]:
            return
    raise Refusal(f"{short_text(expr)} {relation} 0 wherever x != z", expr)


def _agreed_by_map(at: Context, map: Expr) -> Agreed:
    """Where a function of x has the same value at z."""
    found = _NONE
    match map:
        case tree.Input():
            return _ALL
        case tree.Select(tree.Input(), chosen):
            return frozenset(chosen)
        case tree.Slice(tree.Input(), start, cut):
            return frozenset([(start, cut)])
        case tree.Vector(items):
            found = _joined(_agreed_by_map(at, item) for item in items)
        case tree.MatVec() | tree.Unknown() if _is_invertible(map):
            found = _agreed_by_map(at, map.children[-1])
        case tree.Call(name, args):
            varying = [place for place, arg in enumerate(args) if arg.inputs]
            if len(varying) == 1 and _is_one_to_one_in(at, name, args, varying[0]):
                found = _agreed_by_map(at, args[varying[0]])
    if _is_all(at, found) or _is_monotone(at, map) or _has_full_rank(at, map):
        return _ALL
    return found


def _is_one_to_one_in(at: Context, name: str, args: Sequence[Expr], place: int) -> bool:
    others = [*args[:place], *args[place + 1 :]]
    if name in ("*", "/"):
        return all(_always(at, other, "!=") for other in others)
    if name == "^" and place == 0:
        is_odd = (tree.as_rational(args[1]) or 0) % 2 == 1
        return is_odd or (_always(at, args[0], ">=") and _always(at, args[1], "!="))
    return name in _ONE_TO_ONE


def _is_monotone(at: Context, map: Expr) -> bool:
    """Whether it is one function of each coordinate, whose derivative is never 0."""
    if not acts_per_coordinate(map) or map.has_unknowns:
        return False
    try:
        profile = tree.substitute(map, {tree.X: _VARIABLE})
        f = read_profile(at, profile, _VARIABLE, at.domain.coordinates)
        return signs(f.line.at, f.derivative()) in ({1}, {-1})
    except (Refusal, NotSmooth):
        return False


def _has_full_rank(at: Context, map: Expr) -> bool:
    """Whether its entries that are affine, with rational slopes, determine x."""
    dimension, size = at.domain.dimension, length(map, at.domain.dimension)
    if not (dimension and isinstance(size, int) and dimension <= size <= MAX_WRITTEN_OUT):
        return False
    at = at.written_out()
    coordinates = [normal(at, tree.X, i) for i in range(dimension)]
    if any(len(coordinate.terms) != 1 for coordinate in coordinates):
        return False
    rows = []
    for entry in (normal(at, map, i) for i in range(size)):
        slopes = [entry.terms.get(c.ordered[0][0], Fraction(0)) for c in coordinates]
        if not (entry - total(c * s for c, s in zip(coordinates, slopes, strict=True))).inputs:
            rows.append(slopes)
    return _rank(rows) == dimension


def _agreed_at_zero(at: Context, gap: Expr) -> Agreed:
    """Where every entry of a function of x and z is 0."""
    match gap:
        case tree.Call("+", terms) if all(len(term.inputs) == 1 for term in terms):
            own, other = (tree.add(*(t for t in terms if s in t.inputs)) for s in "xz")
            left = tree.add(at_z(own), other)
            if not any(normal(at, left, i) for i in indices(at, left)):
                return _agreed_by_map(at, own)
        case tree.Call("+", terms) if all(_always(at, term, ">=") for term in terms):
            return _joined(_agreed_at_zero(at, term) for term in terms)
        case tree.Call("*", factors):
            doubtful = {factor for factor in factors if not _always(at, factor, "!=")}
            if len(doubtful) == 1:
                return _agreed_at_zero(at, *doubtful)
        case tree.Call("neg" | "abs" | "sqrt" | "^" | "/") | tree.Reduce("norm" | "maxnorm"):
            return _agreed_at_zero(at, gap.children[0])
        case tree.Reduce("sum", (entry,)) if _always(at, entry, ">="):
            return _agreed_at_zero(at, entry)
        case tree.Reduce("dot", (u, tree.Unknown(_, "pd", (v,)) | v)) if u == v:
            return _agreed_at_zero(at, u)
        case tree.Vector(items):
            return _joined(_agreed_at_zero(at, item) for item in items)
        case tree.MatVec() | tree.Unknown() if _is_invertible(gap):
            return _agreed_at_zero(at, gap.children[-1])
    return _NONE


def _is_invertible(product: Expr) -> bool:
    """Whether a matrix times a vector is 0 only if the vector is."""
    if isinstance(product, tree.Unknown):
        return product.kind == "pd"
    rows = product.children[:-1]
    values = [[tree.as_rational(entry) for entry in row.children] for row in rows]
    numbers = [[value for value in row if value is not None] for row in values]
    is_listed = all(isinstance(row, tree.Vector) for row in rows) and numbers == values
    return is_listed and _rank(numbers) == len(numbers[0])


def _rank(rows: list[list[Fraction]]) -> int:
    return int(fmpq_mat([list(map(reals.rational, row)) for row in rows]).rank()) if rows else 0


def _always(at: Context, expr: Expr, relation: str) -> bool:
    return all(signs_of(at, expr, i) <= tree.RELATIONS[relation] for i in indices(at, expr))


def _joined(parts: Iterable[Agreed]) -> Agreed:
    return _NONE.union(*parts)


def _is_all(at: Context, agreed: Agreed) -> bool:
    runs = [part for part in agreed if isinstance(part, tuple)]
    singles = {part for part in agreed if isinstance(part, int)}
    if any(singles.issuperset(range(-cut, start)) for start, cut in runs):
        return True
    size = at.domain.dimension
    return size is not None and len({index % size for index in singles}) == size
