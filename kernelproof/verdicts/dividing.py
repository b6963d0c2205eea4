"""Run the search for a range within a budget."""

from kernelproof.budget import now, require_timeout
from kernelproof.errors import InputError
from kernelproof.formula.claim import Claim
from kernelproof.ranges.search import STEPS, divided
from kernelproof.verdicts.ranges import Range


def find_range(
    claim: Claim, vary: str, timeout: float, steps: float = STEPS, notes: tuple[str, ...] = ()
) -> Range:
    require_timeout(timeout)
    start = now()
    pieces = tuple(divided(claim, vary, start + timeout, steps))
    seconds = now() - start
    timed_out = seconds > timeout and any(piece.standing == "open" for piece in pieces)
    return Range(claim, vary, pieces, seconds, timed_out, notes)


def varied_name(claim: Claim, vary: str | None) -> str:
    """The one that was asked for, or else the only one that there is."""
    names = [*claim.parameters, *["n"] * (not claim.domain.dimension)]
    if vary is None and (len(claim.parameters) == 1 or names == ["n"]):
        return names[0]
    if vary in names:
        return str(vary)
    if vary == "n":
        wider = claim.domain.with_dimension(None) if len(claim.domain.factors) == 1 else "R^n"
        raise InputError(
            f"{claim.domain} has one dimension; to vary it, give a domain such as {wider}"
        )
    if not names:
        raise InputError(
            "there is nothing to vary: the formula has no parameter, and one dimension"
        )
    problem = "say which name to vary" if vary is None else f"there is no parameter {vary!r:.40}"
    raise InputError(f"{problem}; the choices are {', '.join(names)}")
