import json
import math
from dataclasses import replace
from fractions import Fraction

import pytest
from flint import acb, arb

import kernelproof as kp
from kernelproof.errors import EvidenceError
from kernelproof.falsify.frequencies import negative_spectrum
from kernelproof.formula.claim import read_claim
from kernelproof.logic.transforms.balls import on_ball
from kernelproof.logic.transforms.isotropy import DISTANCE, isotropic
from kernelproof.logic.transforms.witness import SpectralWitness, check_spectral, spectrum_at
from kernelproof.report.transform_view import transform_section

ASKEY = "max(1 - norm(x-z), 0)^2"


def place(dimension, frequency, reach=1, width=None, geometry="space"):
    return SpectralWitness(
        "spectral",
        (),
        geometry=geometry,
        dimension=dimension,
        axes=tuple(range(dimension)),
        frequency=Fraction(frequency),
        reach=Fraction(reach),
        width=width and Fraction(width),
    )


@pytest.mark.parametrize(
    ("formula", "domain", "witness", "expected"),
    [
        ("max(1 - abs(x-z), 0)", "R", place(1, 3), 2 * (1 - math.cos(3)) / 9),
        ("where(abs(x-z) < 1, 1, 0)", "R", place(1, 4, 2), math.sin(4) / 2),
        (ASKEY, "R^3", place(3, 9), 8 * math.pi * (18 + 9 * math.cos(9) - 3 * math.sin(9)) / 9**5),
        ("max(1 - abs(x-z), 0)", "R", place(1, 700), 2 * (1 - math.cos(700)) / 700**2),
        ("exp(-norm(x-z)^2)", "R^4", place(4, 2, 8, 1), (math.pi / 2) ** 2 * math.exp(-0.5)),
        ("1 + 0*norm(x-z)", "R^2", place(2, 1, 20, 2), 4 * math.pi / math.e),
        ("max(2 - abs(x-z), 0)", "Z", place(1, 1, 2, None, "integers"), 2 + 2 * math.cos(1)),
        ("dot(x,z)^2", "sphere^3", place(3, 2, 0, None, "sphere"), 2 / 15),
        ("pi - acos(dot(x,z))", "sphere^2", place(2, 3, 0, None, "sphere"), 2 / 9 / math.pi),
    ],
)
def test_the_enclosure_is_the_known_spectrum(formula, domain, witness, expected):
    f = isotropic(read_claim(formula, domain), {}, witness.dimension, witness.axes)
    value = spectrum_at(f, witness)
    assert value.overlaps(arb(expected, 1e-12 * abs(expected)))
    assert value.rad() < abs(expected) / 100


@pytest.mark.parametrize(
    ("formula", "domain", "assume"),
    [
        ("where(norm(x-z) < 1, 1 - 1.5*norm(x-z) + 0.5*norm(x-z)^3, 0)", "R^4", []),
        ("max(1 - norm(x-z), 0)^3", "R^n", []),
        ("max(1 - norm(x-z)/l, 0)^1.4", "(0,inf)^2", ["l > 0"]),
        ("max(1 - norm(x-z), 0)^1.9", "R^3", []),
        ("sinc(norm(x-z))", "R^4", []),
        ("exp(-10*acos(dot(x,z))^2)", "sphere^3", []),
        ("where(x == z, 1, where(abs(x-z) <= 2, 0.4445, 0))", "Z", []),
        ("max(1 - norm(x[0:4]-z[0:4]), 0)^2*exp(-abs(x[4]-z[4]))", "R^5", []),
    ],
)
def test_a_negative_spectrum_is_found_replayed_and_drawn(formula, domain, assume):
    claim = read_claim(formula, domain, assume)
    verdict = kp.Verdict.of_witness(claim, negative_spectrum(claim))
    replayed = kp.check(json.dumps(verdict.to_dict()))
    assert (replayed.status, replayed.witness.kind) == ("refuted", "spectral")
    assert verdict.witness.value in str(replayed)
    assert verdict.witness.value in verdict.witness._repr_html_()
    assert "<circle" in transform_section(claim, verdict.witness)


@pytest.mark.parametrize(
    ("formula", "domain"),
    [(ASKEY, "R^3"), ("exp(-norm(x-z))", "R^3"), ("exp(-acos(dot(x,z)))", "sphere^3")],
)
def test_a_kernel_has_no_negative_spectrum(formula, domain):
    assert negative_spectrum(read_claim(formula, domain)) is None


@pytest.mark.parametrize(
    ("formula", "domain", "assume", "changes", "message"),
    [
        (ASKEY, "[0,1]^4", [], {}, "do not fit"),
        (ASKEY, "ball^4", [], {}, "do not fit"),
        (ASKEY, "Z^4", [], {}, "do not fit"),
        (ASKEY, "sphere^4", [], {}, "do not fit"),
        (ASKEY, "R^3 x [0,1]", [], {}, "do not fit"),
        (ASKEY, "R^3 x [1 + pi/10^200, inf)", [], {}, "do not fit"),
        (ASKEY, "R^3", [], {}, "do not fit"),
        (ASKEY, "R^n", ["n <= 3"], {}, "assumptions"),
        (ASKEY, "R^4", [], {"axes": (0, 0, 1, 2)}, "axes"),
        (ASKEY, "R^4", [], {"axes": (0, 1, 2)}, "not shown to be negative"),
        (ASKEY, "R^4", [], {"frequency": Fraction(3)}, "not shown to be negative"),
        (ASKEY, "R^4", [], {"reach": Fraction(1, 2)}, "beyond"),
        (ASKEY, "R^4", [], {"width": Fraction(100)}, "not shown to be negative"),
        (ASKEY, "R^4", [], {"width": Fraction(0)}, "positive"),
        (f"a*{ASKEY}", "R^4", [], {}, "parameters"),
        ("prod(max(1 - abs(x-z), 0)^2)", "R^4", [], {}, "distance alone"),
        ("max(1 - abs(x[0]-z[0]), 0)^2", "R^4", [], {}, "distance alone"),
    ],
)
def test_the_checker_refuses_when_a_condition_fails(formula, domain, assume, changes, message):
    assert check_spectral(read_claim(ASKEY, "R^4"), place(4, 16)).value == "-0.00001649"
    with pytest.raises(EvidenceError, match=message):
        check_spectral(read_claim(formula, domain, assume), replace(place(4, 16), **changes))


@pytest.mark.parametrize("formula", ["max(1 - D, 0)", "abs(D - 1)", "sqrt(D - 1)", "acos(D)"])
def test_a_ball_across_a_kink_has_no_value(formula):
    f = isotropic(read_claim(formula.replace("D", "abs(x-z)")), {}, 1, (0,))
    assert not on_ball(f.form, {DISTANCE: acb(arb(1, 0.01))}).is_finite()
