"""The sign calculus: an interval that holds a normal form's value wherever it has one.

Each method below is sound by itself, and the answer is their intersection.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, REALS, UNIT, Interval, is_infinite
from kernelproof.formula.shapes import INPUT_LENGTH, Length
from kernelproof.logic.context import ANY_SIGN, Context, Guard, Signs
from kernelproof.logic.matrices import Squares, decompose
from kernelproof.logic.symbolic import poly as forms, unknowns
from kernelproof.logic.symbolic.factoring import collect, common_factor, is_constant, primitive
from kernelproof.logic.symbolic.given import (
    domain_of,
    guarded_values,
    is_guarded,
    shaped_sums,
    vanishes_only_with_input,
)
from kernelproof.logic.symbolic.images import E_RANGE, PI_RANGE, image, power_image
from kernelproof.logic.symbolic.poly import (
    ONE,
    Atom,
    Factor,
    Monomial,
    Poly,
    TooLarge,
    of,
    term,
    total,
)
from kernelproof.logic.symbolic.rearranged import (
    as_product,
    as_quadratic_form,
    by_cauchy_schwarz,
    clustered,
    divided,
    summand,
)

_MAX_REFINED_TERMS = 400
_MAX_CORNER_ATOMS = 4


def signs(at: Context, poly: Poly) -> Signs:
    """The signs that it may have."""
    key = "signs", poly
    if key not in at.cache:
        possible = _termwise(at, poly).signs
        if len(possible) > 1:
            possible = enclosure(at, poly).signs
        at.cache[key] = possible - {0} if 0 in possible and _is_nonzero(at, poly) else possible
    found: Signs = at.cache[key]
    return found


def is_positive(at: Context, poly: Poly) -> bool:
    return signs(at, poly) <= {1}


def is_nonnegative(at: Context, poly: Poly) -> bool:
    return -1 not in signs(at, poly)


def is_integer(at: Context, poly: Poly) -> bool:
    def is_whole(atom: Atom) -> bool:
        match atom.kind:
            case "symbol":
                return at.assumptions.is_integer(atom.label)
            case "input" | "part":
                return domain_of(at, atom).integer
            case "bit" | "number" | "length":
                return True
            case "group" | "sum" | "prod" | "maxnorm":
                return all(is_integer(at, arg) for arg in atom.args)
        whole = FUNCTIONS[atom.kind].whole if atom.kind in FUNCTIONS else None
        return whole == "always" or (bool(whole) and all(is_integer(at, arg) for arg in atom.args))

    return all(c.denominator == 1 for c in poly.terms.values()) and all(
        is_whole(atom) and is_integer(at, exponent) and is_nonnegative(at, exponent)
        for atom, exponent in poly.factors()
    )


def enclosure(at: Context, poly: Poly) -> Interval:
    if poly.value is not None:
        return Interval.point(poly.value)
    key = "enclosure", poly
    if key not in at.cache:
        at.budget.spend(10 * len(poly.terms))
        at.cache[key] = REALS  # guards can lead back here
        at.cache[key] = result = _termwise(at, poly)
        try:
            for better in _refinements(at, poly):
                result = _narrowed(result, better)
        except TooLarge:
            pass
        at.cache[key] = result
    found: Interval = at.cache[key]
    return found


def _refinements(at: Context, poly: Poly) -> Iterator[Interval]:
    yield from _by_guards(at, poly)
    if not poly.inputs:
        yield from _by_bounds(at, poly)
    if len(poly.terms) > _MAX_REFINED_TERMS:
        return
    offset = poly.constant_term
    for extremes in by_cauchy_schwarz(at, poly):
        yield reduce(Interval.__or__, (enclosure(at, each) for each in extremes))
    yield from (known + _termwise(at, rest) for known, rest in shaped_sums(at, poly))
    if len(poly.terms) - bool(offset) > 1:
        if offset:
            yield enclosure(at, poly - offset) + Interval.point(offset)
        yield from _by_coefficients(at, poly)
        yield from _by_summand(at, poly)
        yield from _by_squares(at, poly)
        yield from _by_corners(at, poly)
        yield from _by_floors(at, poly)
    if len(poly.terms) > 1:
        yield from _by_factors(at, poly)
        yield from _by_trend(at, poly)
        yield from _by_exponents(at, poly)


def _termwise(at: Context, poly: Poly) -> Interval:
    return reduce(
        Interval.__add__,
        (_monomial(at, monomial) * Interval.point(c) for monomial, c in poly.terms.items()),
        Interval.point(0),
    )


def _monomial(at: Context, monomial: Monomial) -> Interval:
    key = "monomial", monomial
    if key not in at.cache:
        at.budget.spend(len(monomial))
        factors = [_factor(at, factor) for factor in monomial]
        at.cache[key] = reduce(Interval.__mul__, factors) if factors else Interval.point(1)
    found: Interval = at.cache[key]
    return found


def _factor(at: Context, factor: Factor) -> Interval:
    atom, exponent = factor
    if exponent.whole == 1:
        return _atom(at, atom)
    if atom.kind == "e":
        return image("exp", [enclosure(at, exponent)])
    base = enclosure(at, atom.args[0] if atom.kind == "group" else of(atom))
    if is_integer(at, exponent * Fraction(1, 2)):
        base = abs(base)
    result = power_image(base, enclosure(at, exponent))
    return _without_zero(result) if _is_nonzero(at, of(atom)) else result


def _atom(at: Context, atom: Atom) -> Interval:
    key = "atom", atom
    if key not in at.cache:
        result = _atom_by_kind(at, atom)
        for known in guarded_values(at, atom):
            result = _narrowed(result, known)
        result = _without_zero(result) if is_guarded(at, of(atom)) else result
        if result.low == 0 and result.low_open and result.high > 1 and is_integer(at, of(atom)):
            result &= Interval(1)
        at.cache[key] = result
    found: Interval = at.cache[key]
    return found


def _atom_by_kind(at: Context, atom: Atom) -> Interval:
    match atom.kind:
        case "symbol":
            return PI_RANGE if atom == forms.PI else at.assumptions.interval(atom.label)
        case "e":
            return E_RANGE
        case "number":
            return Interval.point(atom.label)
        case "input" | "bit" | "part":
            return domain_of(at, atom).coordinates
        case "length":
            return Interval(1)
        case "unknown":
            return unknowns.values(at, atom.label)
        case "cosine":
            return UNIT
        case "radius":
            return power_image(enclosure(at, atom.args[0]), Interval.point(Fraction(1, 2)))
        case "group":
            return enclosure(at, atom.args[0])
        case "sum" | "prod" | "maxnorm":
            return _reduction(at.for_all_coordinates(), atom)
        case "where":
            test, then, otherwise = atom.args
            holds = frozenset(atom.label)
            first = enclosure(at.given_signs(test, holds), then)
            return first | enclosure(at.given_signs(test, ANY_SIGN - holds), otherwise)
        case "abs" if _is_nonzero(at, atom.args[0]):
            return _without_zero(abs(enclosure(at, atom.args[0])))
        case name if name in FUNCTIONS:
            return image(name, [enclosure(at, arg) for arg in atom.args])
    return REALS


def _count(at: Context, length: Length) -> Interval:
    if isinstance(length, int):
        return Interval.point(length)
    return _atom(at, forms.N) if length == INPUT_LENGTH else Interval(1)


def _reduction(at: Context, atom: Atom) -> Interval:
    (entry,) = atom.args
    each = enclosure(at, entry)
    if atom.kind == "prod":
        count = _count(at, atom.label)
        size = power_image(abs(each), count)
        return size if each.low >= 0 else size | -size
    result = abs(each) if atom.kind == "maxnorm" else each * _count(at, atom.label)
    if atom.kind == "sum":
        result &= NONNEGATIVE if unknowns.is_square(entry) else REALS
        for weighted in _as_weighted_mean(at, entry):
            result &= weighted
    if at.domain.shape.avoids_origin and vanishes_only_with_input(entry):
        result = _without_zero(result) if each.low >= 0 or atom.kind == "maxnorm" else result
    return result


def _as_weighted_mean(at: Context, entry: Poly) -> Iterator[Interval]:
    """The x_i on a simplex and the x_i^2 on a sphere are weights that sum to 1; less in a ball."""
    weights = at.domain.shape.weights
    for atom, exponent in entry.factors() if len(entry.terms) == 1 else ():
        is_coordinate = atom.kind == "input" and atom.running
        if weights and is_coordinate and (exponent.value or 0) >= weights.power:
            yield weights.total * enclosure(at, entry * of(atom) ** -weights.power)


def _narrowed(interval: Interval, other: Interval) -> Interval:
    """An empty intersection means that no point gets here, so that any interval is right."""
    both = interval & other
    return interval if both.is_empty else both


def _without_zero(interval: Interval) -> Interval:
    if interval.low == interval.high:
        return interval
    if interval.low == 0:
        return interval & POSITIVE
    return interval & -POSITIVE if interval.high == 0 else interval


def _is_nonzero(at: Context, poly: Poly) -> bool:
    if 0 not in enclosure(at, poly) or is_guarded(at, poly):
        return True
    if atom := poly.atom:
        if atom.kind == "unknown":
            return at.assumptions.excludes_zero(atom.label.unknown, atom.label.is_diagonal)
        if atom.kind in ("input", "part"):
            return domain_of(at, atom).avoids_origin
        if atom.kind == "sin" and is_within_half_turn(at, atom.args[0]):
            return _is_nonzero(at, atom.args[0])
        function = FUNCTIONS.get(atom.kind)
        keeps_sign = function and function.parity == "odd" and function.trend
        return bool(keeps_sign or atom.kind == "abs") and _is_nonzero(at, atom.args[0])
    match poly.ordered:
        case [((), c), (((wave, own),), d)] if c == -d and wave.kind == "cos" and own == ONE:
            if is_within_half_turn(at, wave.args[0] * forms.HALF):
                return _is_nonzero(at, wave.args[0])
    gap = _gap_of_same_sign(at, poly) if any(guard.nonzero for guard in at.guards) else None
    if gap is not None and is_guarded(at, gap):
        return True
    parts = as_product(poly)
    return bool(parts) and all(_is_nonzero(at, base) for base, _ in parts)


def is_within_half_turn(at: Context, angle: Poly) -> bool:
    """Whether it lies strictly between -pi and pi."""
    return enclosure(at, angle * of(forms.PI) ** -1).within(Interval(-1, 1, True, True))


def _by_factors(at: Context, poly: Poly) -> Iterator[Interval]:
    if parts := as_product(poly):
        result = reduce(
            Interval.__mul__, (power_image(enclosure(at, b), enclosure(at, e)) for b, e in parts)
        )
        yield _without_zero(result) if all(_is_nonzero(at, b) for b, _ in parts) else result


def _by_trend(at: Context, poly: Poly) -> Iterator[Interval]:
    if (gap := _gap_of_same_sign(at, poly)) is not None:
        yield Guard.of_signs(poly, signs(at, gap)).interval


def _gap_of_same_sign(at: Context, poly: Poly) -> Poly | None:
    """For a rising function f, f(a) - f(b) has the sign of a - b."""
    match poly.ordered:
        case [(((f, p),), c), (((g, q),), d)] if c == -d and p == q:
            if p == ONE and f.kind == g.kind and f.kind in FUNCTIONS:
                trend = {"rising": 1, "falling": -1, None: 0}[FUNCTIONS[f.kind].trend]
                return (f.args[0] - g.args[0]) * (trend * c) if trend else None
            rises = p != ONE and is_positive(at, p)
            if rises and is_nonnegative(at, of(f)) and is_nonnegative(at, of(g)):
                return (of(f) - of(g)) * c
    return None


def _by_exponents(at: Context, poly: Poly) -> Iterator[Interval]:
    """A difference of two products of powers of positive numbers has the sign of their logs'."""
    match poly.ordered:
        case [(first, c), (second, d)] if c == -d and poly.inputs:
            if all(not atom.inputs and is_positive(at, of(atom)) for atom in poly.atoms()):
                gap = total(
                    exponent * (ONE if a == forms.E else of(Atom("log", args=(of(a),)))) * side
                    for monomial, side in ((first, c), (second, d))
                    for a, exponent in monomial
                )
                yield Guard.of_signs(poly, signs(at, gap)).interval


def _by_bounds(at: Context, poly: Poly) -> Iterator[Interval]:
    """For a guard g = a*(b - end), division leaves p(b) = g*q + p(end), and g has a known range."""

    def roughly(part: Poly) -> Interval:
        return reduce(_narrowed, _by_guards(at, part), _termwise(at, part))

    for guard in at.guards:
        for b in guard.poly.atoms() if len(guard.poly.terms) > 1 else ():
            if division := divided(poly, guard.poly, b, lambda lead: 0 not in _termwise(at, lead)):
                quotient, rest = division
                scale, core = common_factor(quotient)
                yield guard.interval * _monomial(at, scale) * roughly(core) + roughly(rest)


def _by_guards(at: Context, poly: Poly) -> Iterator[Interval]:
    """poly = ratio * guard + rest, for ratios that cancel a term, or far less or far more."""
    for guard in at.guards:
        known = guard.interval
        if guard.nonzero:
            known = _without_zero(known & enclosure(at, guard.poly))
        shared = [m for m, _ in guard.poly.ordered if m and m in poly.terms]
        if known.is_empty or (guard.poly.atom and guard.poly != poly):
            continue
        for ratio in dict.fromkeys(poly.terms[m] / guard.poly.terms[m] for m in shared):
            yield known * Interval.point(ratio) + _termwise(at, poly - guard.poly * ratio)
            for share in (ratio / 64, ratio * 64):
                for rest in _by_summand(at, poly - guard.poly * share):
                    yield known * Interval.point(share) + rest


def _by_coefficients(at: Context, poly: Poly) -> Iterator[Interval]:
    """Group the terms by their constant factors, and by the coordinates that they use."""
    groups = collect(poly, is_constant)
    if poly.inputs and len(groups) > 1:
        parts = (_monomial(at, outer) * enclosure(at, inner) for outer, inner in groups.items())
        yield reduce(Interval.__add__, parts)
    clusters = clustered(poly)
    if 1 < len(clusters) < len(poly.terms):
        yield reduce(Interval.__add__, (enclosure(at, part) for part in clusters))


def _by_summand(at: Context, poly: Poly) -> Iterator[Interval]:
    entry, rest = summand(at, poly)
    if entry.running:
        count = _count(at, at.domain.dimension or INPUT_LENGTH)
        yield enclosure(at.for_all_coordinates(), entry) * count + _termwise(at, rest)


def _by_squares(at: Context, poly: Poly) -> Iterator[Interval]:
    """Terms that make a PSD quadratic form in monomials add up to at least 0."""
    for side in (1, -1):
        roots = {
            monomial: term([(atom, e * Fraction(1, 2)) for atom, e in monomial])
            for monomial, c in poly.ordered
            if c * side > 0 and all(_has_square_root(at, factor) for factor in monomial)
        }
        if not 2 <= len(roots) <= 24:
            continue
        matrix, left = as_quadratic_form(poly * side, roots)
        squares = decompose(matrix)
        if isinstance(squares, Squares):
            definite = len(squares.weights) == len(roots)
            strict = definite and any(0 not in _monomial(at, monomial) for monomial in roots)
            rest = _termwise(at, left) + (POSITIVE if strict else NONNEGATIVE)
            yield rest * Interval.point(side)


def _has_square_root(at: Context, factor: Factor) -> bool:
    atom, exponent = factor
    return (exponent.whole is not None and exponent.whole % 2 == 0) or _atom(at, atom).low >= 0


def _by_corners(at: Context, poly: Poly) -> Iterator[Interval]:
    """A form that is linear in a bounded atom is extreme at the ends of that atom's range."""
    atoms = poly.atoms()
    for atom in atoms if len(atoms) <= _MAX_CORNER_ATOMS else ():
        bounds = _atom(at, atom)
        exponents = [exponent for other, exponent in poly.factors() if other == atom]
        bounded = not (is_infinite(bounds.low) or is_infinite(bounds.high))
        if bounded and len(exponents) > 1 and all(exponent == ONE for exponent in exponents):
            parts = collect(poly, ((atom, ONE),).__contains__)
            slope, offset = parts[((atom, ONE),)], parts.get((), forms.ZERO)
            low, high = (offset + slope * Fraction(end) for end in (bounds.low, bounds.high))
            yield enclosure(at, low) | enclosure(at, high)
            return


def _by_floors(at: Context, poly: Poly) -> Iterator[Interval]:
    """floor(u) is below u by less than 1, and by at most 1 - 1/q if q*u is whole."""
    for atom in poly.atoms():
        if atom.kind == "floor" and not atom.inputs and (c := poly.terms.get(((atom, ONE),))):
            (u,) = atom.args
            q = primitive(u)[0].denominator
            most = 1 - Fraction(1, q) if is_integer(at, u * q) else 1
            yield enclosure(at, poly + (u - of(atom)) * c) + Interval(0, most) * Interval.point(-c)
            return
