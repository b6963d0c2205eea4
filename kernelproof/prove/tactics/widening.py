"""What is proved on a larger domain holds on a smaller one, where its form may be harder to see."""

from collections.abc import Iterator

from kernelproof.formula.domain import Domain, usual_domains
from kernelproof.formula.shapes import length
from kernelproof.logic.checker import Lemma
from kernelproof.logic.defined import require_defined
from kernelproof.logic.rules import inputs
from kernelproof.prove.goal import Goal

_FURTHER = 4  # dimensions up, where a formula that is valid only so far may be seen to fail


def in_any_dimension(goal: Goal) -> Lemma | None:
    """There no sum over coordinates is ever written out."""
    is_fixed = (goal.domain.dimension or 1) > 1 and len(goal.domain.factors) == 1
    if not is_fixed or length(goal.formula, None) != 1:
        return None
    higher = goal.domain.with_dimension((goal.domain.dimension or 1) + _FURTHER)
    is_likely = goal.prover.is_plausible(goal.kind, goal.formula, higher)
    return _from(goal, goal.domain.with_dimension(None)) if is_likely else None


def on_larger_domain(goal: Goal) -> Lemma | None:
    """There no `abs`, `max` or `where` of a known kernel is simplified away."""
    for domain in _larger_domains(goal.domain):
        with goal.trying():
            if lemma := _from(goal, domain):
                return lemma
    return None


def _larger_domains(own: Domain) -> Iterator[Domain]:
    for domain in usual_domains(own.dimension):
        if domain != own and own.within(domain):
            yield domain


def _from(goal: Goal, domain: Domain) -> Lemma | None:
    if not goal.prover.is_plausible(goal.kind, goal.formula, domain):
        return None
    require_defined(goal.prover.checker.context(domain), goal.formula)
    return goal.by(inputs.restrict, goal.show(goal.kind, goal.formula, domain))
