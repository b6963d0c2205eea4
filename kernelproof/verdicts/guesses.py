"""Look for ranges of some parameters on which a claim is proved."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from kernelproof.budget import OutOfBudget
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import Claim

# Wider ones come first. Each is only a guess until the checker has proved it.
_RANGES = (
    "{} >= 0",
    "{} > 0",
    "{} <= 0",
    "{} >= 1",
    "{} >= 2",
    "{} >= (n + 1)/2",
    "0 < {} <= 2",
    "-1 <= {} <= 1",
    "0 <= {} <= 1",
    "0 < {} <= 1",
    "1 <= {} <= 2",
    "0 < {} < 1",
    "{} in N",
)


def proved_ranges(
    claim: Claim, names: Sequence[str], is_proved: Callable[[Claim], bool]
) -> Claim | None:
    """Change one parameter's range if that is enough. If not, narrow them all and widen each."""
    for name in names:
        for ranges in _choices(name):
            if is_proved(found := _with_ranges(claim, ranges)):
                return found
    if len(names) < 2:
        return None
    exponents = {
        n.args[1] for n in tree.walk(claim.formula) if isinstance(n, tree.Call) and n.name == "^"
    }
    for usual in ("0 < {} <= 1", "{} in N"):
        ranges = {name: usual if tree.Param(name) in exponents else "0 < {} <= 1" for name in names}
        if is_proved(_with_ranges(claim, ranges)):
            with suppress(OutOfBudget):
                for name in names:
                    wider = (ranges | choice for choice in _choices(name))
                    ranges = next((r for r in wider if is_proved(_with_ranges(claim, r))), ranges)
            return _with_ranges(claim, ranges)
    return None


def _choices(name: str) -> Iterator[dict[str, str]]:
    return ({name: template} for template in _RANGES)


def _with_ranges(claim: Claim, ranges: dict[str, str]) -> Claim:
    texts, declared = claim.assumptions.texts, claim.assumptions.declared
    kept = [text for text in texts if not parse_assumptions(text, declared).names & set(ranges)]
    added = [template.format(name) for name, template in ranges.items()]
    return replace(claim, assumptions=parse_assumptions([*kept, *added]))
