"""Exponentials, logarithms, and the circular and hyperbolic functions."""

from collections.abc import Mapping
from typing import Any

from kernelproof.formula.functions import values
from kernelproof.formula.functions.entry import NO_GAPS, Formula, Function, needs
from kernelproof.formula.interval import NONNEGATIVE, OPEN_UNIT, POSITIVE, UNIT, Interval


def _standard(name: str, numpy: str | None = None, **facts: Any) -> dict[str, Function]:
    """A function without gaps, which flint, `math` and the solver all know by this name."""
    usual: dict[str, Any] = {
        "defined": NO_GAPS,
        "exact": values.from_flint(name),
        "routine": f"numpy.{numpy or name}",
        "instruction": name.upper(),
        "price": 0.025,
        "is_continuous": True,
        "is_transcendental": True,
        "aliases": (numpy,) if numpy else (),
        "python": (f"math.{name}",),
    }
    return {name: Function(**usual | facts)}


ENTRIES: Mapping[str, Function] = {
    # The normal form writes exp(t) as a power of e, and does its calculus that way.
    **_standard("exp", price=0.012, image=POSITIVE, trend="rising", is_reserved=True),
    **_standard(
        "log",
        accepts=POSITIVE,
        price=0.012,
        trend="rising",
        derivative=Formula("1/t", when="t > 0"),
        antiderivative=Formula("t*log(t) - t"),
        aliases=("ln",),
        is_reserved=True,
    ),
    **_standard(
        "expm1",
        image=Interval(-1, low_open=True),
        trend="rising",
        reduces_to=(Formula("exp(t) - 1"),),
    ),
    **_standard(
        "log1p",
        accepts=Interval(-1, low_open=True),
        trend="rising",
        reduces_to=(Formula("log(1 + t)"),),
    ),
    "sigmoid": Function(
        defined=NO_GAPS,
        exact=values.sigmoid,
        routine="scipy.special.expit",
        price=0.025,
        image=Interval(0, 1, True, True),
        trend="rising",
        reduces_to=(Formula("1/(1 + exp(-t))"),),
        aliases=("expit",),
    ),
    **_standard("sin", image=UNIT, parity="odd", derivative=Formula("cos(t)"), is_reserved=True),
    **_standard("cos", image=UNIT, parity="even", derivative=Formula("-sin(t)"), is_reserved=True),
    **_standard(
        "tan",
        defined=needs("cos({t}) is never 0", "cos(t) != 0"),
        parity="odd",
        definitions=(Formula("sin(t)/cos(t)"),),
        derivative=Formula("tan(t)^2 + 1", when="cos(t) != 0"),
        is_reserved=True,
    ),
    "sinc": Function(
        defined=NO_GAPS,
        exact=values.from_flint("sinc"),
        routine="sinc",
        instruction="SINC",
        price=0.025,
        image=UNIT,
        parity="even",
        definitions=(Formula("sin(t)/t", when="t != 0"),),
        is_continuous=True,
        is_reserved=True,
        code="np.sinc(({t})/np.pi)",
    ),
    **_standard(
        "asin",
        "arcsin",
        accepts=UNIT,
        parity="odd",
        trend="rising",
        derivative=Formula("(1 - t^2)^(-1/2)", when="-1 < t < 1"),
        antiderivative=Formula("t*asin(t) + sqrt(1 - t^2)"),
        is_reserved=True,
    ),
    **_standard(
        "acos",
        "arccos",
        accepts=UNIT,
        image=NONNEGATIVE,
        trend="falling",
        definitions=(Formula("pi/2 - asin(t)"),),
        derivative=Formula("-(1 - t^2)^(-1/2)", when="-1 < t < 1"),
        antiderivative=Formula("t*acos(t) - sqrt(1 - t^2)"),
        is_reserved=True,
    ),
    **_standard(
        "atan",
        "arctan",
        image=Interval(-2, 2),
        parity="odd",
        trend="rising",
        derivative=Formula("1/(t^2 + 1)"),
        at_infinity="pi/2",
        is_reserved=True,
    ),
    **_standard(
        "sinh",
        parity="odd",
        trend="rising",
        definitions=(Formula("(exp(t) - exp(-t))/2"),),
        derivative=Formula("cosh(t)"),
        is_reserved=True,
    ),
    **_standard(
        "cosh",
        image=Interval(1),
        parity="even",
        definitions=(Formula("(exp(t) + exp(-t))/2"),),
        derivative=Formula("sinh(t)"),
        is_reserved=True,
    ),
    **_standard(
        "tanh",
        image=OPEN_UNIT,
        parity="odd",
        trend="rising",
        definitions=(Formula("sinh(t)/cosh(t)"),),
        derivative=Formula("cosh(t)^-2"),
        at_infinity="1",
        is_reserved=True,
    ),
    **_standard(
        "asinh",
        "arcsinh",
        parity="odd",
        trend="rising",
        definitions=(Formula("log(t + sqrt(t^2 + 1))"),),
        derivative=Formula("(t^2 + 1)^(-1/2)"),
    ),
    **_standard(
        "acosh",
        "arccosh",
        accepts=Interval(1),
        image=NONNEGATIVE,
        trend="rising",
        definitions=(Formula("log(t + sqrt(t^2 - 1))"),),
        derivative=Formula("(t - 1)^(-1/2)*(t + 1)^(-1/2)", when="t > 1"),
    ),
    **_standard(
        "atanh",
        "arctanh",
        accepts=OPEN_UNIT,
        parity="odd",
        trend="rising",
        definitions=(Formula("(log(1 + t) - log(1 - t))/2"),),
        derivative=Formula("1/(1 - t^2)", when="-1 < t < 1"),
    ),
}
