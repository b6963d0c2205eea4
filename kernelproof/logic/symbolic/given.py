"""What the domain and the guards say outright about atoms and sums, for the sign calculus."""

from collections.abc import Iterator

from kernelproof.formula.domain import BOX, NONZERO, Domain
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, Interval
from kernelproof.logic.context import Context
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.factoring import primitive
from kernelproof.logic.symbolic.images import power_image
from kernelproof.logic.symbolic.poly import ONE, Atom, Poly, of, total


def domain_of(at: Context, coordinate: Atom) -> Domain:
    """A domain of numbers that holds an atom which is a coordinate."""
    if coordinate.kind == "part":
        if own := at.domain.holding(coordinate.label):
            return own.coordinate()
        vector = coordinate.label.vector
        shape = NONZERO if at.assumptions.excludes_zero(vector, False) else BOX
        return Domain(at.assumptions.values_of(vector), shape, dimension=1)
    return at.coordinate(coordinate.label[1])


def is_guarded(at: Context, poly: Poly) -> bool:
    guarded = [guard.poly for guard in at.guards if guard.nonzero]
    # A product is 0 if the base of any positive power in it is.
    products = [known for known in guarded if len(known.terms) == 1]
    guarded += [of(a) for known in products for a, e in known.factors() if (e.value or 0) > 0]
    return bool(guarded) and primitive(poly)[1] in [primitive(known)[1] for known in guarded]


def vanishes_only_with_input(entry: Poly) -> bool:
    match entry.ordered:
        case [(((atom, _),), _)] if atom.kind == "abs":
            return vanishes_only_with_input(atom.args[0])
        case [(((atom, _),), _)]:
            return atom.kind == "input" and atom.running
    return False


def guarded_values(at: Context, atom: Atom) -> Iterator[Interval]:
    """An interval from each guard that is linear in the atom, or in its square root."""
    for guard in at.guards:
        offset = guard.poly.constant_term
        for own in (ONE, forms.HALF) if len(guard.poly.terms) == 1 + bool(offset) else ():
            if slope := guard.poly.terms.get(((atom, own),)):
                known = (guard.interval + Interval.point(-offset)) * Interval.point(1 / slope)
                if own == ONE:
                    yield known
                elif not (known & NONNEGATIVE).is_empty:
                    yield power_image(known & NONNEGATIVE, Interval.point(2))


def shaped_sums(at: Context, poly: Poly) -> Iterator[tuple[Interval, Poly]]:
    """The range that the domain's shape gives to a sum that is written out, and the other terms."""
    shape, dimension = at.domain.shape, at.domain.dimension
    if not dimension or dimension > len(poly.terms) or not (shape.weights or shape.avoids_origin):
        return
    degree, known = (shape.weights.power, shape.weights.total) if shape.weights else (2, POSITIVE)
    for name in "xz":
        whole = total(of(Atom("input", (name, i))) ** degree for i in range(dimension))
        shares = {poly.terms.get(monomial) for monomial in whole.terms}
        if len(shares) == 1 and (share := shares.pop()):
            yield known * Interval.point(share), poly - whole * share
