"""Enclosures of one value of a spectrum, on the hypothesis that the profile f is a kernel's.

A kernel has abs(f) <= f(0). That bounds whatever is not integrated: the tail, and short pieces
around kinks, jumps and singularities. So a negative enclosure contradicts the hypothesis.
"""

from collections.abc import Callable
from fractions import Fraction

from flint import acb, acb_poly, arb, ctx, fmpq

from kernelproof.formula.reals import precision, rational
from kernelproof.logic.transforms.balls import constant_ball, integral, on_ball
from kernelproof.logic.transforms.isotropy import DISTANCE, Isotropic

_WIDE = 2.0**-24  # a spread of phases, beyond which a wave is bounded and not evaluated


def in_space(
    f: Isotropic, d: int, frequency: Fraction, reach: Fraction, width: Fraction | None, bits: int
) -> arb:
    """The Fourier transform in R^d of f(r)*exp(-(r/width)^2).

    Without a width there is no Gaussian, and f must be 0 beyond `reach`.
    """
    w, end, half = arb(rational(frequency)), arb(rational(reach)), arb(d) / 2

    def weight(r: acb) -> acb:
        return (
            _wave(lambda near: _mean_wave(d, w * near), w, r) * r ** (d - 1) * _gaussian(r, width)
        )

    inside = _weighted(f, weight, end, end**d / 2**bits)
    return 2 * arb.pi() ** half / half.gamma() * (inside + _tail(f, d, end, width))


def on_integers(f: Isotropic, frequency: Fraction, reach: int, width: Fraction | None) -> arb:
    """The sum over all whole j of f(abs(j))*exp(-(j/width)^2)*cos(frequency*j)."""
    w, total = arb(rational(frequency)), _tail(f, 1, arb(reach), width)
    for j in range(1, reach + 1):
        total += constant_ball(f.at(j)) * (w * j).cos() * _gaussian(acb(j), width).real
    return constant_ball(f.at(0)) + 2 * total


def on_sphere(f: Isotropic, d: int, degree: int, bits: int) -> arb:
    """The mean over the unit sphere of R^d of f times the Gegenbauer polynomial that is 1 at 1."""
    rising = [fmpq(1)]
    for k in range(degree):
        rising.append(rising[-1] * (fmpq(d - 2, 2) + k) / (k + 1))
    # The polynomial at cos(t) is a mean of the cos((degree - 2*k)*t), with these weights.
    shares = [a * b for a, b in zip(rising, reversed(rising), strict=True)]
    series, total = acb_poly(shares), sum(shares)

    def zonal(t: acb) -> acb:
        if d == 2:
            return (degree * t).cos()
        return series((2j * t).exp()) * (-1j * degree * t).exp() / total

    def weight(t: acb) -> acb:
        return _wave(zonal, arb(degree), t) * t.sin() ** (d - 2)

    area = arb.pi().sqrt() * (arb(d - 1) / 2).gamma() / (arb(d) / 2).gamma()
    return _weighted(f, weight, arb.pi(), arb(2) ** -bits) / area


def _weighted(f: Isotropic, weight: Callable[[acb], acb], end: arb, share: arb) -> arb:
    """The integral of f times an entire function, to about this share of f(0)."""
    height = constant_ball(f.at(0))
    if not height > 0:
        return arb.nan()
    bound = acb(_up_to(height))

    def integrand(t: acb, analytic: bool) -> acb:
        value = on_ball(f.form, {DISTANCE: t})
        if value.is_finite():
            return value * weight(t)
        return value if analytic else bound * weight(t)  # if not analytic, t is on the real line

    return integral(integrand, end, (height * share).mid())


def _mean_wave(d: int, phase: acb) -> acb:
    """The mean of cos(phase*u[0]) over the unit vectors u of R^d.

    Its series cancels, so it is summed at an exact point with more bits. Its slope bounds the rest.
    """
    centre, order = phase.real.mid(), fmpq(d - 2, 2)
    error = _up_to(abs(phase - centre) * phase.imag.abs_upper().exp())
    with precision(ctx.prec + 2 * int(min(abs(float(centre)), ctx.prec))):
        if centre > 1:
            value = arb(order + 1).gamma() * (2 / centre) ** order * centre.bessel_j(order)
        else:
            value = (-centre * centre / 4).hypgeom_0f1(order + 1)
    return acb(value + error, error)


def _wave(mean: Callable[[acb], acb], frequency: arb, t: acb) -> acb:
    """A mean of cos(v*t) for abs(v) <= frequency. A series would lose all accuracy on a wide t."""
    if frequency * t.rad() < _WIDE:
        return mean(t)
    size = _up_to((frequency * t.imag.abs_upper()).exp())
    return acb(size, size)


def _gaussian(r: acb, width: Fraction | None) -> acb:
    return acb(1) if width is None else (-r * r / rational(width**2)).exp()


def _tail(f: Isotropic, d: int, end: arb, width: Fraction | None) -> arb:
    """Holds the integral beyond `end` of r^(d-1), the Gaussian, and anything as small as f(0)."""
    if width is None:
        return arb(0)
    s = arb(rational(width))
    return _up_to(constant_ball(f.at(0)) * s**d / 2 * ((end / s) ** 2).gamma_upper(arb(d) / 2))


def _up_to(size: arb) -> arb:
    return size.union(-size)
