"""Rearrangements of a normal form that make its sign plainer. None of them decides a sign."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import combinations

from kernelproof.formula.shapes import INPUT_LENGTH
from kernelproof.logic.context import Context
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.factoring import collect, common_factor, factorise
from kernelproof.logic.symbolic.poly import ONE, Atom, Monomial, Poly, TooLarge, of, term, total

_MAX_DIVIDED = 6  # degree


def summand(at: Context, poly: Poly) -> tuple[Poly, Poly]:
    """(s, rest) with poly = rest + the sum of s over the inputs' coordinates."""
    length = at.domain.dimension or INPUT_LENGTH
    inside, rest = [], []
    for monomial, c in poly.ordered:
        sums = [f for f in monomial if f[1] == ONE and f[0].kind == "sum" and f[0].label == length]
        chosen = next(iter(sums), (forms.N, ONE))
        # In a fixed dimension, a symbol n is that of a range's piece, and counts nothing here.
        is_sum = bool(sums) or length == INPUT_LENGTH
        if is_sum and chosen in monomial and not poly.running:
            others = term([factor for factor in monomial if factor != chosen], c)
            inside.append(others * chosen[0].args[0] if sums else others)
        else:
            rest.append(term(monomial, c))
    return total(inside), total(rest)


def as_product(poly: Poly) -> list[tuple[Poly, Poly]]:
    """Bases and exponents, or nothing if it does not factor."""
    try:
        common, rest = common_factor(poly)
        content, factors = factorise(rest, fully=True)
    except TooLarge:
        return []
    if not rest or (not common and sum(k for _, k in factors) <= 1):
        return []
    parts = [(of(atom), exponent) for atom, exponent in common]
    return [(forms.constant(content), ONE), *parts, *((p, forms.constant(k)) for p, k in factors)]


def divided(
    poly: Poly, by: Poly, b: Atom, is_nonzero: Callable[[Poly], bool]
) -> tuple[Poly, Poly] | None:
    """(q, r) with poly = by*q + r, if `by` is linear in b, with one term for its slope."""
    divisor, dividend = _by_degree(by, b), _by_degree(poly, b)
    if max(divisor, default=0) != 1 or not 0 < max(dividend, default=0) <= _MAX_DIVIDED:
        return None
    if len(divisor[1].terms) > 1 or not is_nonzero(divisor[1]):
        return None
    inverse = divisor[1] ** -1
    end, quotient, rest = -divisor.get(0, forms.ZERO) * inverse, forms.ZERO, forms.ZERO
    for degree in range(max(dividend), -1, -1):
        quotient = quotient * of(b) + rest
        rest = rest * end + dividend.get(degree, forms.ZERO)
    return quotient * inverse, rest


def _by_degree(poly: Poly, atom: Atom) -> dict[int, Poly]:
    """The coefficient of each power of the atom, or nothing unless those powers are natural."""
    parts = collect(poly, lambda factor: factor[0] == atom)
    degrees = {m: m[0][1].whole if m else 0 for m in parts}
    natural = {degree: parts[m] for m, degree in degrees.items() if degree is not None}
    return natural if len(natural) == len(parts) and min(natural, default=0) >= 0 else {}


def clustered(poly: Poly) -> list[Poly]:
    """As a sum of the most parts that share no atom."""
    clusters: list[tuple[set[Atom], Poly]] = []
    for monomial, c in poly.ordered:
        atoms, part = {atom for atom, _ in monomial}, term(monomial, c)
        for cluster in [cluster for cluster in clusters if cluster[0] & atoms]:
            clusters.remove(cluster)
            atoms, part = atoms | cluster[0], part + cluster[1]
        clusters.append((atoms, part))
    return [part for _, part in clusters]


def as_quadratic_form(
    poly: Poly, roots: Mapping[Monomial, Poly]
) -> tuple[list[list[Fraction]], Poly]:
    """A matrix in the square `roots` of some of its monomials, and the terms that are left."""
    basis = list(roots)
    left = {m: c for m, c in poly.terms.items() if m not in roots}
    matrix = [[poly.terms[a] * (a == b) for b in basis] for a in basis]
    for i, j in combinations(range(len(basis)), 2):
        match (roots[basis[i]] * roots[basis[j]]).ordered:
            case [(cross, 1)] if cross in left:
                matrix[i][j] = matrix[j][i] = left.pop(cross) / 2
    return matrix, Poly(left)


def by_cauchy_schwarz(at: Context, poly: Poly) -> Iterator[list[Poly]]:
    """dot(x, z) is norm(x) * norm(z) * c for some c in [-1, 1].

    The value lies between the least and the greatest of each list of forms.
    """
    for atom in poly.atoms():
        parts = [f[0] for f in atom.args[0].factors() if f[1] == ONE] if atom.kind == "sum" else []
        is_dot = len(parts) == 2 and atom.args[0] == of(parts[0]) * of(parts[1])
        exponents = [e.whole for other, e in poly.factors() if other == atom]
        if not is_dot or not all(k is not None and k > 0 for k in exponents):
            continue
        cosine = Atom("cosine", args=(of(atom),))
        squares = [Atom("sum", atom.label, (of(part) ** 2,)) for part in parts]
        lengths = term([(square, forms.HALF) for square in squares])
        if at.domain.shape.unit_power == 2 and all(part.kind == "input" for part in parts):
            lengths = ONE
        replaced = total(
            term([f for f in monomial if f[0] != atom], c)
            * (of(cosine) * lengths) ** (dict(monomial).get(atom, forms.ZERO).whole or 0)
            for monomial, c in poly.ordered
        )
        yield [replaced]
        has_both = any(all(square in dict(m) for square in squares) for m in poly.terms)
        if has_both and set(exponents) == {1}:
            yield _at_parallel(poly, atom, squares)
        return


def _at_parallel(poly: Poly, dot: Atom, squares: list[Atom]) -> list[Poly]:
    """A form that is linear in dot(x, z) is extreme where that is norm(x) * norm(z) or minus it."""
    radii = {square: Atom("radius", args=(of(square),)) for square in squares}
    lengths = forms.product(of(radii[square]) for square in squares)
    in_radii = total(
        term([(radii[a], e * 2) if a in radii else (a, e) for a, e in monomial], c)
        for monomial, c in poly.ordered
    )
    parts = collect(in_radii, ((dot, ONE),).__contains__)
    swing, offset = parts[((dot, ONE),)] * lengths, parts.get((), forms.ZERO)
    return [offset + swing, offset - swing]
