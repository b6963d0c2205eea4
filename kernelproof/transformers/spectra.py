"""Read a stationary kernel's spectrum off its formula."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from kernelproof.budget import OutOfBudget
from kernelproof.errors import InputError
from kernelproof.features.forms import Forms
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Call, Expr
from kernelproof.logic.maps.region import by_varying_part, is_quadratic
from kernelproof.logic.rules.rule import polynomial
from kernelproof.logic.symbolic import poly
from kernelproof.logic.symbolic.identity import as_single_angles
from kernelproof.logic.symbolic.poly import ONE, ZERO, Factor, Monomial, Poly, TooLarge, term
from kernelproof.logic.symbolic.powers import logarithm
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.prove.trees import typed_factors
from kernelproof.transformers import frequencies, profiles
from kernelproof.transformers.frequencies import Exponent, Metric, Sampler, Spectrum

_MAX_POWER = 1000
_MAX_MATERN_DEGREE = 6
_ADVICE = "NystromFeatures approximates any kernel"


class _Unknown(Exception):
    pass


def spectrum_of(claim: Claim) -> Spectrum:
    name, size = short_text(claim.formula), claim.least_dimension
    with suppress(_Unknown, TooLarge, OutOfBudget):
        return _of_whole_points(claim.formula, size)
    origin = tree.multiply(tree.ZERO, tree.Z)
    shifted = tree.substitute(
        claim.formula, {tree.X: tree.subtract(tree.X, tree.Z), tree.Z: origin}
    )
    with suppress(_Unknown, TooLarge, OutOfBudget):
        if not Forms(claim).same(claim.formula, shifted):
            raise InputError(
                f"random Fourier features need a function of x - z, and {name} was not shown to be "
                f"one; {_ADVICE}"
            )
        written = in_coordinates(claim.formula, size)
        return _Reader(Forms(claim, Domain(dimension=size))).of(_with_zero(written, "z"))
    raise InputError(f"the spectrum of {name} is not known; {_ADVICE}")


def _of_whole_points(expr: Expr, size: int) -> Spectrum:
    """For kernels that treat all coordinates alike, which spares writing those out."""

    def on_line(profile: Expr, width: int) -> Spectrum:
        line = Domain(dimension=1)
        return _Reader(Forms(Claim(profile, line)), width).of(in_coordinates(profile, 1))

    expr = tree.substitute(expr, {tree.N: tree.number(size)})
    if rate := profiles.gaussian_rate(expr):
        metric = Metric(np.arange(size), np.full(size, math.sqrt(rate)))
        return frequencies.scale_mixture(1.0, frequencies.gaussian(metric), _ones)
    if (profile := profiles.of_each_coordinate(expr)) is not None:
        return frequencies.independent(on_line(profile, 1), size)
    if (profile := profiles.of_distance(expr)) is not None:
        return on_line(profile, size)
    match expr:
        case Call("+", terms):
            return frequencies.mixture([_of_whole_points(part, size) for part in terms])
        case Call("*", factors):
            # Matérn's polynomial has no spectrum without its exponential.
            radial = [part for part in factors if profiles.of_distance(part) is not None]
            parts = [part for part in factors if part not in radial]
            if parts:
                parts += [tree.multiply(*radial)] if radial else []
                return frequencies.product([_of_whole_points(part, size) for part in parts])
    raise _Unknown


def _ones(_: object, count: int) -> Floats:
    return np.ones(count)


class _Reader:
    """Its formulas are functions of d = x - z, in coordinates, with x standing for d.

    With a `width` above 1, their one coordinate stands for the length of a d of that many.
    """

    def __init__(self, forms: Forms, width: int = 1) -> None:
        self.width = width
        self.forms, self.origin = forms, np.zeros(forms.claim.least_dimension)
        forms.at.budget.work *= 1 + len(self.origin) / 100  # each coordinate is written out

    def of(self, expr: Expr) -> Spectrum:
        if not expr.inputs:
            return frequencies.constant(self._positive(expr))
        for method in self._as_typed, self._as_matern:
            with suppress(_Unknown):
                return method(expr)
        return self._of_form(as_single_angles(self.forms.at, self.forms.of(expr)))

    def _at_origin(self, value: Expr | Poly) -> float:
        if isinstance(value, Poly):
            if value.value is not None:
                return float(value.value)
            value = self.forms.write(value)
        return float(evaluate_floats(value, self.origin, self.origin))

    def _positive(self, value: Expr | Poly) -> float:
        if not 0 <= (number := self._at_origin(value)) < math.inf:
            raise _Unknown
        return number

    def _as_typed(self, expr: Expr) -> Spectrum:
        match expr:
            case Call("+", terms):
                return frequencies.mixture(list(map(self.of, terms)))
            case Call("^", (base, tree.Number(k))) if k.denominator == 1 and k <= _MAX_POWER:
                return frequencies.product([self.of(base)] * int(k))
        sign, top, bottom = typed_factors(expr)
        factors = top + [tree.divide(tree.ONE, factor) for factor in bottom]
        if sign < 0 or len(factors) < 2:
            raise _Unknown
        known, others = {}, []
        for position, factor in enumerate(factors):
            try:
                known[position] = self.of(factor)
            except _Unknown:
                others.append(factor)
        for factor in others:  # such as the polynomial of a Matérn kernel, which needs its exp
            for position in known:
                with suppress(_Unknown):
                    known[position] = self._as_matern(tree.multiply(factor, factors[position]))
                    factors[position] = tree.multiply(factor, factors[position])
                    break
            else:
                raise _Unknown
        return frequencies.product(list(known.values()))

    def _as_matern(self, expr: Expr) -> Spectrum:
        """With smoothness nu, it is E exp(-u^2/(4*G)) for G of the gamma law with shape nu."""
        mass = self.forms.tidied(_with_zero(expr, "x"))
        for u, nu, shape in _matern_shapes(expr):
            if self.forms.same(expr, tree.multiply(mass, shape)) and -1 not in self.forms.signs(u):
                return frequencies.scale_mixture(
                    self._positive(mass),
                    self._exponent(self.forms.of(tree.power(u, tree.TWO)), vanishing=True),
                    frequencies.matern_scales(self._positive(nu)),
                )
        raise _Unknown

    def _of_form(self, form: Poly) -> Spectrum:
        terms = [frequencies.constant(0)]
        for monomial, scale in by_varying_part(form).items():
            factors = [frequencies.constant(self._positive(scale))]
            factors += (self._of_factor(factor) for factor in monomial if factor[0].inputs)
            if powers := [factor for factor in monomial if not factor[0].inputs]:
                factors.append(self._of_exponential(term(powers)))
            terms.append(frequencies.product(factors))
        return frequencies.mixture(terms)

    def _of_exponential(self, form: Poly) -> Spectrum:
        """All powers of constants at once, since the normal form splits 0.3^u by its primes."""
        psi = self._exponent(-logarithm(self.forms.at, form))
        return frequencies.scale_mixture(self._positive(form), psi, _ones)

    def _of_factor(self, factor: Factor) -> Spectrum:
        (atom, exponent), mass = factor, self._positive(term([factor]))
        if exponent.inputs:
            raise _Unknown
        power, argument = self._at_origin(exponent), atom.args[-1] if atom.args else ZERO
        if atom.kind == "group" and power < 0:
            scale = 1 / self._positive(argument)
            psi = self._exponent(argument)
            return frequencies.scale_mixture(mass, psi, lambda r, n: r.gamma(-power, scale, n))
        if (
            exponent.whole is None
            or abs(power) > _MAX_POWER
            or (power < 0) != (atom.kind == "cosh")
        ):
            raise _Unknown
        sampler: Sampler
        match atom.kind, atom.args:
            case ("cos", _) | ("besselj", (poly.ZERO, _)) | ("sinc", _):
                rank = ("cos", "besselj", "sinc").index(atom.kind) + 1
                sampler = frequencies.on_sphere(rank)
            case "cosh", _:
                rank, sampler = 1, frequencies.hyperbolic_secant
            case "max", sides if ZERO in sides and (sum(sides, ZERO).constant_term > 0):
                tent = sum(sides, ZERO)
                argument = ONE - tent * (1 / tent.constant_term)
                if -1 in self.forms.signs(self.forms.write(argument)):
                    raise _Unknown
                rank, sampler = 1, frequencies.fejer
            case _:
                raise _Unknown
        one = frequencies.stretched(self._metric(argument * argument, rank), sampler)
        return frequencies.product([frequencies.constant(mass), *[one] * abs(exponent.whole)])

    def _exponent(self, form: Poly, vanishing: bool = False) -> Exponent:
        """For the form minus its value at 0, which must be 0 already if `vanishing`."""
        if vanishing and self._at_origin(form):
            raise _Unknown
        parts, quadratic = [], []
        for monomial, scale in by_varying_part(as_single_angles(self.forms.at, form)).items():
            if monomial and all(atom.kind == "input" for atom, _ in monomial):
                quadratic.append(term(monomial) * scale)
            elif monomial:
                parts.append(self._exponent_term(self._at_origin(scale), monomial))
        if quadratic:
            parts.append(frequencies.gaussian(self._metric(poly.total(quadratic))))
        return frequencies.total(parts)

    def _exponent_term(self, weight: float, factors: Monomial) -> Exponent:
        (atom, exponent), *others = factors
        if weight < 0:
            if atom.kind == "cos" and exponent == ONE and not others:
                return frequencies.wave(-weight, self._metric(atom.args[0] * atom.args[0], 1))
            return frequencies.jumps(-weight, self._of_form(term(factors)))
        if others or exponent.inputs or atom.kind not in ("abs", "group"):
            raise _Unknown
        (base,), power = atom.args, self._at_origin(exponent)
        if atom.kind == "abs":
            base, power = base * base, power / 2
        if not 0 < power < 1:
            raise _Unknown
        return frequencies.stable(weight, self._exponent(base, vanishing=True), power)

    def _metric(self, form: Poly, max_rank: float = math.inf) -> Metric:
        """For a PSD quadratic form."""
        entries: dict[tuple[int, int], float] = {}
        for monomial, scale in by_varying_part(form).items():
            if not is_quadratic(monomial):
                raise _Unknown
            entries[monomial[0][0].label[1], monomial[-1][0].label[1]] = self._at_origin(scale)
        columns = np.unique(list(entries))
        if all(i == j for i, j in entries):
            values, vectors = np.array([entries[i, i] for i in columns]), None
        else:
            matrix = np.zeros((len(columns), len(columns)))
            matrix[tuple(np.searchsorted(columns, list(entries)).T)] = list(entries.values())
            values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
            kept = abs(values) > 1e-14 * len(values) * abs(values).max()
            values, vectors = values[kept], vectors[:, kept]
        if self.width > 1:
            columns, values = np.arange(self.width), values.repeat(self.width)
        if (values < 0).any() or len(values) > max_rank:
            raise _Unknown
        return Metric(
            columns, np.sqrt(values) if vectors is None else (vectors * np.sqrt(values)).T
        )


def _with_zero(expr: Expr, side: str) -> Expr:
    """With 0 for each coordinate of one input."""
    coordinates = (n for n in tree.walk(expr) if isinstance(n, tree.Select | tree.Input))
    return tree.substitute(expr, {n: tree.ZERO for n in coordinates if side in n.inputs})


def _matern_shapes(expr: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Guesses of u and nu from the parts of a formula, each with the kernel that they give."""
    nodes = [node for node in tree.walk(expr) if isinstance(node, Call) and node.inputs]
    special = [node for node in nodes if node.name in ("besselk", "exp")]
    match special:
        case [Call("besselk", (nu, u))]:
            scale = tree.divide(
                tree.power(tree.TWO, tree.subtract(tree.ONE, nu)), tree.call("gamma", nu)
            )
            value = tree.multiply(scale, tree.power(u, nu), special[0])
            yield u, nu, tree.Where(("==",), (u, tree.ZERO), tree.ONE, value)
        case [Call("exp", (exponent,))] if expr != special[0]:
            u = tree.negate(exponent)
            for p in range(1, _MAX_MATERN_DEGREE + 1):
                coefficients = [
                    Fraction(2**k * math.comb(p, k), math.perm(2 * p, k)) for k in range(p + 1)
                ]
                shape = tree.multiply(polynomial(coefficients, u), special[0])
                yield u, tree.number(p + Fraction(1, 2)), shape
