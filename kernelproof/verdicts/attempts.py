"""Search for a proof, and keep it only if a fresh checker accepts it."""

import math

from kernelproof.budget import EXHAUSTION, Budget, limited, now
from kernelproof.errors import EvidenceError, FormulaError
from kernelproof.formula.claim import Claim
from kernelproof.formula.parser import require_readable_text
from kernelproof.logic.evidence import status_of
from kernelproof.logic.proof import Proof
from kernelproof.prove.search import Attempt, search_proof


def prove_claim(claim: Claim, timeout: float = 10) -> Proof | None:
    return checked_attempt(claim, now() + timeout).proof


def checked_attempt(claim: Claim, deadline: float, steps: float = math.inf) -> Attempt:
    """`steps` cuts the search shorter than usual."""
    with limited(steps=steps):
        attempt = search_proof(claim, deadline)
    if attempt.proof:
        try:
            with limited(deadline):
                status_of(claim, attempt.proof, Budget(deadline=deadline))
                _require_savable(attempt.proof)
        except EXHAUSTION:
            return Attempt(None, "time or memory ran out while a proof was being checked")
        except FormulaError as error:
            return Attempt(None, f"the proof that was found is beyond the limits: {error}")
        except EvidenceError as error:
            return Attempt(None, f"the checker rejected the proof that was found: {error}")
    return attempt


def _require_savable(proof: Proof) -> None:
    if not proof.hypotheses:
        for term in {term for step in proof.steps for _, term in step.arguments}:
            require_readable_text(term)
