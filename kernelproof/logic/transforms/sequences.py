"""The exact Fourier series of a sequence that ends in powers times geometric terms and waves."""

from collections.abc import Sequence

from kernelproof.formula.interval import Interval
from kernelproof.logic.defined import need
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import as_single_angles
from kernelproof.logic.symbolic.normal import apply, rebuild
from kernelproof.logic.symbolic.poly import ONE, ZERO, Monomial, Poly, constant, of, total
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import is_positive
from kernelproof.logic.transforms.exact import FORM, linear, read_term

_MOST_ORDER = 8  # of the recurrence


def whitened(line: Line, form: Poly, reach: int) -> list[Poly]:
    """g(0), g(1), ... up to where it ends, for f(j) = `form` and g = f filtered from both sides.

    The filter p is the recurrence that f obeys beyond `reach`. The Fourier series of g is that of f
    times abs(p)^2, so the two have the same sign.
    """
    at, far = line.outer, line.on(Interval(reach + 1))
    counts: dict[Poly, int] = {}
    for monomial in far.terms(as_single_angles(far.at, rebuild(far.at, form))):
        base, count = _recurrence(far, monomial)
        counts[base] = max(counts.get(base, 0), count)
    need(sum(counts.values()) <= _MOST_ORDER, "the profile has few enough terms")
    p = line.coefficients(forms.product(base**k for base, k in counts.items())) or []
    need(bool(p), FORM)
    f = [rebuild(at, form, {line.t: constant(j)}) for j in range(reach + 2 * len(p))]
    pairs = autocorrelation(p)
    return [
        as_single_angles(
            at, total(pairs[abs(i)] * f[abs(j + i)] for i in range(1 - len(p), len(p)))
        )
        for j in range(reach + len(p))
    ]


def autocorrelation(weights: Sequence[Poly]) -> list[Poly]:
    lags = range(len(weights))
    return [total(a * b for a, b in zip(weights, weights[lag:], strict=False)) for lag in lags]


def in_cosine(values: Sequence[Poly], cosine: Poly) -> Poly:
    """The sum over all whole j of values[abs(j)]*cos(j*w), as a polynomial in cos(w)."""
    series, before, chebyshev = ZERO, cosine, ONE
    for j, value in enumerate(values):
        series += value * chebyshev * (2 if j else 1)
        before, chebyshev = chebyshev, cosine * chebyshev * 2 - before
    return series


def _recurrence(line: Line, monomial: Monomial) -> tuple[Poly, int]:
    """A polynomial in the backward shift, and the power of it that takes this term to 0."""
    at, ratio = line.outer, ONE
    geometric = [(atom, exponent) for atom, exponent in monomial if exponent.has(line.t)]
    for atom, exponent in geometric:
        step = linear(line, exponent)[1]
        has_power = (step.whole or 0) > 0 or is_positive(at, of(atom))
        need(has_power and not of(atom).has(line.t), FORM)
        ratio *= power(at, of(atom), step)
    own = read_term(line, tuple(factor for factor in monomial if factor not in geometric))
    need(own.degree >= 0, FORM)
    decays = all(is_positive(at, ratio * side + 1) for side in (-1, 1))
    need(decays, "the profile decays geometrically")
    shift = ratio * of(line.t)
    if own.wave:
        return shift**2 - shift * apply(at, "cos", [own.frequency]) * 2 + 1, own.degree + 1
    return ONE - shift, own.degree + 1
