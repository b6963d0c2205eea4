"""The exact transforms, against quadrature."""

import numpy as np
import pytest
from flint import acb
from scipy.integrate import quad
from scipy.special import eval_gegenbauer, jv

from kernelproof.budget import Budget
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.domain import Domain
from kernelproof.formula.parser import parse_term
from kernelproof.logic.rules.profile import read_pieces
from kernelproof.logic.symbolic.normal import context_of
from kernelproof.logic.transforms.balls import on_ball
from kernelproof.logic.transforms.exact import FREQUENCY, radial_transform, series_coefficients


def pieces_of(profile, breaks, is_cut=False):
    at = context_of(Domain(dimension=1), Assumptions(), Budget())
    return read_pieces(at, *map(parse_term, (profile, "t", breaks)), is_cut).pieces


def value_at(form, frequency):
    return float(on_ball(form, {FREQUENCY: acb(frequency)}).real)


def assert_one_positive_multiple(exact, integrals):
    ratios = np.divide(exact, integrals)
    assert ratios[0] > 0
    assert ratios == pytest.approx(ratios[0], rel=1e-6)


@pytest.mark.parametrize("d", [1, 3, 5])
@pytest.mark.parametrize(
    ("profile", "f"),
    [
        ("max(1 - t, 0)^2 - max(1 - 2*t, 0)", lambda t: max(1 - t, 0) ** 2 - max(1 - 2 * t, 0)),
        ("t*exp(-2*t)*sin(t + 1)", lambda t: t * np.exp(-2 * t) * np.sin(t + 1)),
        ("max(1 - t, 0)*cos(3*t)", lambda t: max(1 - t, 0) * np.cos(3 * t)),
    ],
)
def test_a_radial_transform_is_hankels_integral(profile, f, d):
    _, form = radial_transform(pieces_of(profile, "[0.5, 1]"), d)

    def hankel(w):
        def integrand(t):
            return f(t) * jv(d / 2 - 1, w * t) * t ** (d / 2) * w ** (1 - d / 2)

        return quad(integrand, 0, 25, points=[0.5, 1], limit=200)[0]

    frequencies = 0.75, 2.5, 7
    exact = [value_at(form, w) for w in frequencies]
    assert_one_positive_multiple(exact, list(map(hankel, frequencies)))


@pytest.mark.parametrize("order", range(4))
def test_the_series_has_the_gegenbauer_coefficients(order):
    pieces = pieces_of("max(pi - 2*t, 0)^2 + exp(-t)", "[pi/2, pi]", is_cut=True)
    forms = [form for _, form in series_coefficients(pieces, order)]

    def coefficient(n):
        def integrand(t):
            zonal = eval_gegenbauer(n, order, np.cos(t)) if order else np.cos(n * t)
            return (max(np.pi - 2 * t, 0) ** 2 + np.exp(-t)) * zonal * np.sin(t) ** (2 * order)

        multiple = n + order if order > 1 else 1
        return multiple * quad(integrand, 0, np.pi, points=[np.pi / 2])[0]

    exact = [value_at(forms[n and (n - 1) % 4 + 1], n) for n in range(7)]
    assert_one_positive_multiple(exact, list(map(coefficient, range(7))))
