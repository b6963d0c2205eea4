"""From a proof that a formula is a kernel, or CND, to a proof of the property that was asked."""

from collections.abc import Mapping

from kernelproof.formula.claim import Property
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import variograms
from kernelproof.prove.goal import Goal
from kernelproof.prove.tactics.strictness import made_strict

# What the search shows first.
BASES: Mapping[Property, Property] = {
    "psd": "psd",
    "strict": "psd",
    "cnd": "cnd",
    "variogram": "cnd",
}


def with_property(goal: Goal, lemma: Lemma, property: Property) -> Lemma:
    if property == "variogram":
        return goal.by(variograms.variogram, lemma)
    if property == "strict":
        return made_strict(goal, lemma)
    return lemma


def shortfall(property: Property) -> str:
    """What blocked a proof, where the first part succeeded."""
    if property == "variogram":
        return "it is conditionally negative definite, but not shown to be 0 where x = z"
    return "it is a kernel, but no rule shows that it is strictly positive definite"
