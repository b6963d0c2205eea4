"""Does a power series really have infinitely many independent features?"""

from contextlib import suppress
from itertools import islice

from kernelproof.features.samples import general_values, sample_points
from kernelproof.features.series.taylor import Taylor
from kernelproof.formula import reals
from kernelproof.formula.domain import BALL, BOX, Domain
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.logic.maps.scalars import constant_value
from kernelproof.logic.maps.series import INNER_PRODUCT, Series
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.symbolic import poly as forms_of
from kernelproof.logic.symbolic.poly import ONE, Poly

_CONTINUOUS = {"input", "sum", "sin", "cos", "symbol", "number", "e"}


def is_infinite(series: Series) -> bool:
    """True only if it is shown.

    Adding kernels never lowers the rank, and nor does a factor that is never 0 at z = x.
    """
    for product in series.products:
        factors = [*(part.formula for part in product.parts), product.cofactor]
        for i, part in enumerate(product.parts):
            taylor, others = Taylor(series.claim, part), factors[:i] + factors[i + 1 :]
            if _has_infinite_rank(taylor) and all(
                0 not in taylor.forms.signs(diagonal(f)) for f in others
            ):
                return True
    return False


def _has_infinite_rank(part: Taylor) -> bool:
    """True only if F is no polynomial, s takes infinitely many values and g is never 0."""
    return (
        _is_no_polynomial(part) and 0 not in part.forms.signs(part.factor) and _inner_varies(part)
    )


def _is_no_polynomial(part: Taylor) -> bool:
    """F is a polynomial plus polynomials times exponentials, or times one other function.

    Exponentials with different rates are independent over the polynomials, and a
    transcendental function, a root or a pole of a linear function is no polynomial.
    """
    line = part.line
    if any(atom == part.t and (e.whole or 0) < 1 for atom, e in part.varying):
        return False
    special = [
        (rest, scale)
        for monomial, scale in line.terms(part.profile).items()
        if (rest := tuple(factor for factor in monomial if factor[0] != part.t))
    ]
    if not special or not all(_is_nonzero(part, scale) for _, scale in special):
        return False
    factors = {factor for rest, _ in special for factor in rest}
    if all(atom == forms_of.E and part.linear(exponent) for atom, exponent in factors):
        rates = [line.derivative(exponent) for _, exponent in factors]
        gaps = (a - b for i, a in enumerate(rates) for b in rates[:i])
        return all(_is_nonzero(part, value) for value in (*rates, *gaps))
    if len(special) != 1 or len(factors) != 1:
        return False
    ((atom, exponent),) = factors
    linear = part.linear(atom.args[0] if atom.args else exponent)
    if not linear or not _is_nonzero(part, linear[1]) or (atom.args and exponent.has(part.t)):
        return False
    if atom.kind == "group":
        is_negative = 1 not in part.forms.signs(part.forms.write(exponent))
        is_singular = is_negative or (exponent.value is not None and exponent.whole is None)
        return is_singular and _is_nonzero(part, exponent) and _is_nonzero(part, linear[0])
    is_transcendental = atom.kind in FUNCTIONS and FUNCTIONS[atom.kind].is_transcendental
    return atom.kind == "number" or (is_transcendental and exponent == ONE)


def _is_nonzero(part: Taylor, constant: Poly) -> bool:
    """At general values of the parameters."""
    with suppress(reals.Undecided, reals.Undefined), reals.precision(256):
        value = constant_value(part.forms.write(constant), general_values(part.forms.claim))
        return bool(reals.sign(value))
    return False


def _is_finite(domain: Domain) -> bool:
    is_few = bool(domain.shape.unit_power) and domain.dimension == 1
    return is_few or domain.is_binary or domain.coordinates.only_value is not None


def _inner_varies(part: Taylor) -> bool:
    """On a connected set, a continuous function has one value or infinitely many."""
    claim = part.forms.claim
    factors = claim.domain.factors
    if part.inner == INNER_PRODUCT:
        return not all(map(_is_finite, factors))
    form = part.forms.of(part.inner)
    is_continuous = all(atom.kind in _CONTINUOUS for atom in form.walk()) and all(
        (e.whole or 0) > 0
        for part in (form, *(arg for atom in form.walk() for arg in atom.args))
        for a, e in part.factors()
        if a.inputs
    )
    if any(f.integer or f.shape not in (BOX, BALL) for f in factors) or not is_continuous:
        return False
    with suppress(reals.Undecided, reals.Undefined), reals.precision(256):
        params, (x, *others) = general_values(claim), islice(sample_points(claim), 3)
        values = [evaluate_exact(part.inner, x, z, params) for z in others]
        return bool(reals.compare(*values))
    return False
