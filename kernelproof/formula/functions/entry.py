"""What there is to know about one function of the language.

A fact that an entry leaves out is never assumed: whatever needs it refuses.

Facts are written in the language itself, in terms of the entry's `arguments`. A condition is
comparisons, and tests such as `m in Z`, joined by `and`. The empty condition always holds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kernelproof.formula.interval import REALS, Interval
from kernelproof.formula.reals import Real


class Case(NamedTuple):
    """The function has a value if one of `enough` holds. Only the first case that applies is used.

    `says` is what a refusal asks for, with {a} for the text of the argument a.
    """

    enough: tuple[str, ...]
    says: str
    applies: str = ""


class Formula(NamedTuple):
    """A formula, and the condition under which it may be used."""

    text: str
    when: str = ""


class Bound(NamedTuple):
    """The value lies in `values` if each argument lies in its interval."""

    arguments: tuple[Interval, ...]
    values: Interval


NO_GAPS = (Case(("",), ""),)


def needs(says: str, *enough: str) -> tuple[Case, ...]:
    return (Case(enough, says),)


@dataclass(frozen=True, kw_only=True)
class Function:
    """Calculus is done in the last argument, with the others held fixed."""

    arguments: str = "t"

    # Where it has a value. Both must be shown.
    accepts: Interval = REALS  # holds the last argument wherever there is a value
    defined: tuple[Case, ...] = ()

    # Its values.
    exact: Callable[..., Real]
    routine: str  # for floats: in NumPy or SciPy if it has a dot, else in `numeric.routines`
    instruction: str | None = None  # the solver's `Op`; without one, the solver uses `routine`
    price: float | None = None  # the work of one float value, where it is well above an addition
    exact_price: int = 0
    is_steep: bool = False  # it leaves the range of floats where a product with it need not

    # What its values are like.
    image: Interval = REALS
    bounds: tuple[Bound, ...] = ()
    parity: Literal["even", "odd"] | None = None
    trend: Literal["rising", "falling"] | None = None  # strictly, on all that it accepts
    whole: Literal["always", "at whole numbers"] | None = None

    # Other ways to write it, each of which has a value wherever the function has one.
    reduces_to: tuple[Formula, ...] = ()  # the normal form always uses the first that applies
    definitions: tuple[Formula, ...] = ()  # used only to compare two forms
    of_degree: Callable[[int], str] | None = None  # the polynomial, for a first argument m

    # Calculus.
    is_continuous: bool = False  # wherever it has a value
    derivative: Formula | None = None  # `when` also says that the function is analytic there
    antiderivative: Formula | None = None  # a hint for the prover, which the rules check
    at_infinity: str | None = None
    is_transcendental: bool = False
    # Each is a weight w(t). No derivative of f/w is negative, or they alternate from f/w >= 0 on.
    absolutely_monotone_over: tuple[Formula, ...] = ()
    completely_monotone_over: tuple[Formula, ...] = ()

    # Its names.
    aliases: tuple[str, ...] = ()
    is_reserved: bool = False  # if not, its name is a parameter wherever it is not called
    latex: str | None = None  # with #1, #2, ... for the arguments
    python: tuple[str, ...] = ()  # other routines of the same meaning and order of arguments
    code: str | None = None  # for generated programs, where that is no plain call of `routine`

    def __post_init__(self) -> None:
        if self.arity > 1 and (self.parity or self.trend or self.at_infinity):
            raise ValueError("parity, trend and a limit are facts about functions of one argument")

    @property
    def names(self) -> list[str]:
        """Those of its arguments."""
        return self.arguments.split()

    @property
    def arity(self) -> int:
        return self.arguments.count(" ") + 1

    @property
    def is_total(self) -> bool:
        return self.accepts is REALS and self.defined is NO_GAPS
