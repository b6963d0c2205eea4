"""What a claim ranges over, for the line below its statement."""

from kernelproof.formula.claim import Claim
from kernelproof.formula.unknowns import read_declaration

_NOUNS = {
    "kernel": "kernels",
    "function": "functions",
    "vector": "vectors",
    "matrix": "matrices",
    "symmetric": "symmetric matrices",
    "psd": "PSD matrices",
    "pd": "positive definite matrices",
}


def unknowns_by_kind(claim: Claim) -> dict[str, list[str]]:
    """The names of the unknowns, under a noun such as "kernels"."""
    kinds = claim.unknowns
    named = {noun: [n for n in kinds if kinds[n] == kind] for kind, noun in _NOUNS.items()}
    return {noun: names for noun, names in named.items() if names}


def stated_conditions(claim: Claim) -> list[str]:
    """The assumptions, without the declarations."""
    return [text for text in claim.assumptions.texts if not read_declaration(text)]
