"""Operators, and the functions that compare, round and count."""

import math
from collections.abc import Mapping

from flint import fmpq

from kernelproof.formula import reals
from kernelproof.formula.functions import values
from kernelproof.formula.functions.entry import NO_GAPS, Bound, Case, Formula, Function, needs
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, REALS, UNIT, Interval

_BOTH_WHOLE = needs("{a} and {b} are whole numbers", "a in Z and b in Z")
_SIDES = POSITIVE, -POSITIVE

ENTRIES: Mapping[str, Function] = {
    "+": Function(
        arguments="a b", defined=NO_GAPS, exact=reals.add, routine="numpy.add", instruction="ADD"
    ),
    "*": Function(
        arguments="a b",
        defined=NO_GAPS,
        exact=reals.multiply,
        routine="numpy.multiply",
        instruction="MULTIPLY",
    ),
    "/": Function(
        arguments="a b",
        defined=needs("{b} is never 0", "b != 0"),
        exact=reals.divide,
        routine="divide",
        instruction="DIVIDE",
        price=0.012,
    ),
    "^": Function(
        arguments="a b",
        defined=(
            Case(("b >= 0", "a != 0"), "{a} is never 0", applies="b in Z"),
            Case(("a >= 0",), "{a} >= 0", applies="b >= 0"),
            Case(("a > 0",), "{a} > 0"),
        ),
        exact=reals.power,
        routine="power",
        instruction="POWER",
        price=0.012,
    ),
    "neg": Function(defined=NO_GAPS, exact=reals.negate, routine="numpy.negative"),
    "sqrt": Function(
        accepts=NONNEGATIVE,
        defined=NO_GAPS,
        exact=reals.sqrt,
        routine="numpy.sqrt",
        instruction="SQRT",
        price=0.012,
        image=NONNEGATIVE,
        trend="rising",
        is_reserved=True,
        latex=r"\sqrt{#1}",
        python=("math.sqrt",),
    ),
    "abs": Function(
        defined=NO_GAPS,
        exact=reals.absolute,
        routine="numpy.abs",
        instruction="ABS",
        image=NONNEGATIVE,
        parity="even",
        whole="at whole numbers",
        aliases=("absolute", "fabs"),
        is_reserved=True,
        latex=r"\left\lvert #1 \right\rvert",
        python=("numpy.absolute", "numpy.fabs", "math.fabs"),
    ),
    "min": Function(
        arguments="a b",
        defined=NO_GAPS,
        exact=values.minimum,
        routine="numpy.minimum",
        instruction="MIN",
        whole="at whole numbers",
        aliases=("minimum",),
        is_reserved=True,
    ),
    "max": Function(
        arguments="a b",
        defined=NO_GAPS,
        exact=values.maximum,
        routine="numpy.maximum",
        instruction="MAX",
        whole="at whole numbers",
        aliases=("maximum",),
        is_reserved=True,
    ),
    "relu": Function(
        defined=NO_GAPS,
        exact=lambda t: values.maximum(t, fmpq(0)),
        routine="relu",
        image=NONNEGATIVE,
        reduces_to=(Formula("max(t, 0)"),),
        code="np.maximum({t}, 0)",
    ),
    "sign": Function(
        defined=NO_GAPS,
        exact=lambda t: fmpq(reals.sign(t)),
        routine="numpy.sign",
        instruction="SIGN",
        image=UNIT,
        parity="odd",
        whole="always",
        aliases=("sgn",),
        is_reserved=True,
    ),
    "floor": Function(
        defined=NO_GAPS,
        exact=values.floor,
        routine="numpy.floor",
        instruction="FLOOR",
        whole="always",
        is_reserved=True,
        latex=r"\left\lfloor #1 \right\rfloor",
        python=("math.floor",),
    ),
    "ceil": Function(
        defined=NO_GAPS,
        exact=lambda t: reals.negate(values.floor(reals.negate(t))),
        routine="numpy.ceil",
        reduces_to=(Formula("-floor(-t)"),),
        latex=r"\left\lceil #1 \right\rceil",
        python=("math.ceil",),
    ),
    "mod": Function(
        arguments="a b",
        defined=needs("{b} is never 0", "b != 0"),
        exact=values.remainder,
        routine="numpy.remainder",
        instruction="MOD",
        price=0.025,
        whole="at whole numbers",
        reduces_to=(
            Formula("a", when="0 <= a < b"),
            Formula("a + b", when="-b <= a < 0"),
            Formula("0", when="a/b in Z"),
        ),
        definitions=(Formula("a - b*floor(a/b)"),),
        python=("numpy.mod",),
    ),
    "frac": Function(
        defined=NO_GAPS,
        exact=lambda t: values.remainder(t, fmpq(1)),
        routine="frac",
        price=0.025,
        image=Interval(0, 1, high_open=True),
        reduces_to=(Formula("mod(t, 1)"),),
        code="np.remainder({t}, 1)",
    ),
    "gcd": Function(
        arguments="a b",
        defined=_BOTH_WHOLE,
        exact=values.on_integers(math.gcd),
        routine="gcd",
        price=0.08,
        image=NONNEGATIVE,
        bounds=tuple(Bound(pair, Interval(1)) for s in _SIDES for pair in ((s, REALS), (REALS, s))),
        whole="always",
        is_reserved=True,
        python=("numpy.gcd", "math.gcd"),
        code="np.gcd(np.int64({a}), np.int64({b}))",
    ),
    "lcm": Function(
        arguments="a b",
        defined=_BOTH_WHOLE,
        exact=values.on_integers(math.lcm),
        routine="lcm",
        price=0.08,
        image=NONNEGATIVE,
        bounds=tuple(Bound((a, b), Interval(1)) for a in _SIDES for b in _SIDES),
        whole="always",
        definitions=tuple(Formula("abs(a*b)/gcd(a, b)", when=f"{name} != 0") for name in "ab"),
        is_reserved=True,
        python=("numpy.lcm", "math.lcm"),
        code="np.lcm(np.int64({a}), np.int64({b}))",
    ),
}
