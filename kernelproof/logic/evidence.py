"""From evidence to a status. Every verdict gets its status here, be it fresh or read from a file.

A new kind of witness needs its check in `witness.py`, and a line in `_STATUS_OF_KIND`. What a
proof must end in is decided by `replay`, from the claim.
"""

from collections.abc import Mapping
from typing import Any, Literal

from kernelproof.budget import Budget
from kernelproof.errors import EvidenceError, InputError
from kernelproof.formula.claim import Claim, read_claim
from kernelproof.logic.observed import ObservedWitness
from kernelproof.logic.proof import Proof, replay
from kernelproof.logic.singular import SingularWitness, check_singular, read_singular
from kernelproof.logic.tables.distances import excess
from kernelproof.logic.tables.excerpt import Excerpt
from kernelproof.logic.tables.similarities import witness_value
from kernelproof.logic.transforms.witness import SpectralWitness, check_spectral, read_spectral
from kernelproof.logic.witness import Kind, Witness, check_witness

Status = Literal["proved", "refuted", "undefined", "unknown"]
Evidence = Proof | Witness

_STATUS_OF_KIND: Mapping[Kind, Status] = {
    "negative": "refuted",
    "asymmetric": "refuted",
    "spectral": "refuted",
    "positive": "refuted",
    "diagonal": "refuted",
    "singular": "refuted",
    "undefined": "undefined",
}


def status_of(claim: Claim, evidence: Evidence | None, budget: Budget | None = None) -> Status:
    """What the evidence establishes. Raises `EvidenceError` if it does not hold for this claim.

    Evidence that a checker has already accepted for the claim is not checked again.
    """
    match evidence:
        case None:
            return "unknown"
        case Proof():
            if evidence.claim != claim:
                raise EvidenceError("the proof is of another claim")
            if evidence._accepted_for != claim:
                replay(evidence, budget)
            return "proved"
        case ObservedWitness():
            # A black box has nothing to check against. It is never proved, and no file of it holds.
            return _STATUS_OF_KIND[evidence.kind]
        case SpectralWitness():
            if evidence._accepted_for != claim:
                check_spectral(claim, evidence)
            return "refuted"
        case SingularWitness():
            if evidence._accepted_for != claim:
                check_singular(claim, evidence, budget)
            return "refuted"
        case Witness():
            if evidence._accepted_for != claim:
                check_witness(claim, evidence, budget)
            return _STATUS_OF_KIND[evidence.kind]
    raise EvidenceError(f"{type(evidence).__name__} is no kind of evidence")


def checked_evidence(data: Mapping[str, Any], budget: Budget) -> tuple[Claim, Evidence]:
    """The claim and the evidence of a saved verdict, if they establish its stated status."""
    match data:
        case {"witness": {"basis": "float_outputs"}} | {"function": {"traced": False}}:
            raise EvidenceError("the result rests on floating-point outputs, which prove nothing")
        case {"verdict": str(stated), "formula": str(formula), "domain": str(domain)}:
            claim = read_claim(formula, domain, data.get("assume", ()), data.get("property", "psd"))
        case _:
            raise InputError("this is not a saved verdict: it needs a verdict, formula and domain")
    evidence: Evidence | None = None
    if stated == "proved" and data.get("proof") is not None:
        evidence = Proof.from_dict(claim, data["proof"])
    elif isinstance(saved := data.get("witness"), dict) and saved.get("kind") == "spectral":
        evidence = check_spectral(claim, read_spectral(saved))
    elif isinstance(saved, dict) and saved.get("kind") == "singular":
        evidence = check_singular(claim, read_singular(claim, saved), budget)
    elif stated in _STATUS_OF_KIND.values() and data.get("witness") is not None:
        evidence = check_witness(claim, Witness.from_dict(data["witness"], claim.unknowns), budget)
    if evidence is None or status_of(claim, evidence, budget) != stated:
        raise EvidenceError(f"there is no evidence for the verdict {stated[:20]!r}")
    return claim, evidence


def status_of_excerpt(excerpt: Excerpt) -> Literal["not_psd"]:
    """What a few entries establish about any table that holds them, or `EvidenceError`."""
    if excerpt.power is None:
        witness_value(excerpt.entries, excerpt.witness)
    else:
        excess(excerpt.entries, excerpt.witness, excerpt.power)
    return "not_psd"
