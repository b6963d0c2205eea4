"""Whether a formula that is no kernel is a variogram, which is often what its writer meant."""

from contextlib import suppress
from dataclasses import replace

from kernelproof.budget import EXHAUSTION, limited, now
from kernelproof.falsify.unknowns import falsifier_for
from kernelproof.formula.claim import Claim
from kernelproof.verdicts.attempts import checked_attempt

_STEPS = 40_000  # about a second


def is_variogram(claim: Claim, timeout: float) -> bool:
    """True only if the checker has accepted a proof."""
    claim, deadline = replace(claim, property="variogram"), now() + timeout
    with suppress(*EXHAUSTION), limited(deadline):
        falsifier = falsifier_for(claim, 0, deadline)
        if falsifier.quick() is None and falsifier.undefined is None:
            return checked_attempt(claim, deadline, _STEPS).proof is not None
    return False
