"""Search backwards from a claim, remembering what was proved and what was not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kernelproof.budget import EXHAUSTION, Budget, limited
from kernelproof.falsify.instances import with_typical_instances
from kernelproof.falsify.screen import looks_indefinite
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import least_dimension, length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Checker, Lemma
from kernelproof.logic.context import Context
from kernelproof.logic.defined import Refusal, always_evaluated, require_defined
from kernelproof.logic.proof import Proof
from kernelproof.logic.rules.rule import Kind
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import Poly, TooLarge
from kernelproof.prove.goal import Goal, Stuck, Tactic
from kernelproof.prove.samples import MAX_SCREENED_DIMENSION, looks_symmetric
from kernelproof.prove.strategy import BY_FORM, BY_SPELLING
from kernelproof.prove.trees import Writer

_WORK = 100_000
_STEPS_PER_WORK = 1.2  # of inner loops: some three seconds, which leaves the falsifier its turn
_MAX_DEPTH = 40
_SCREEN_COST = 60
_MAX_TYPED_SIZE = 200

Key = tuple[Kind, Expr, Domain]


@dataclass(frozen=True)
class Attempt:
    """A proof that has yet to be replayed, or a phrase that says what blocked one."""

    proof: Proof | None
    obstacle: str = ""


def search_proof(
    claim: Claim, deadline: float = math.inf, effort: float = 1, prune: bool = True
) -> Attempt:
    """Search with `effort` times the usual work.

    Without `prune`, false subgoals reach the rules, which is how to test that they refuse.
    """
    # Each node has to be read a few times over, whatever else happens.
    budget = Budget(effort * _WORK + 50 * claim.formula.size)
    search = _Search(claim, budget, prune)
    try:
        with limited(deadline, _STEPS_PER_WORK * budget.work) as steps:
            try:
                lemma = search.solve(Goal(search, "psd", claim.formula, claim.domain))
            except Stuck:
                return Attempt(None, search.obstacle())
        return Attempt(Proof.of(claim, lemma))
    except EXHAUSTION:
        limit = "time" if steps.timed_out else "steps"
        part = short_text(search.unproved_part()[1])
        return Attempt(None, f"the prover ran out of {limit} while it worked on {part}")


class _Search:
    def __init__(self, claim: Claim, budget: Budget, prune: bool) -> None:
        self.claim, self.prune = claim, prune
        self.checker = Checker(claim.assumptions, claim.domain.dimension, budget)
        self.results: dict[Key, Lemma | None] = {}
        self.needed: list[Key] = []  # goals that the typed structure leads to, with no guess
        self.guesses = 0
        self.refusals: dict[Key, Refusal] = {}
        self.plausible: dict[Key, bool] = {}
        self.writers: dict[Context, Writer] = {}
        self.results_by_form: dict[tuple[Kind, Poly, Domain], Lemma | None] = {}

    def solve(self, goal: Goal) -> Lemma:
        key = goal.kind, goal.formula, goal.domain
        if key not in self.results:
            if goal.depth > max(_MAX_DEPTH, self.claim.formula.depth + _MAX_DEPTH // 4):
                raise Stuck
            self.results[key] = None
            if not self.guesses:
                self.needed.append(key)
            self.results[key] = self._first_proof(goal, BY_SPELLING)
            if not self.results[key] and (not goal.depth or self.is_plausible(*key)):
                self.results[key] = self._by_form(goal)
        if (lemma := self.results[key]) is None:
            raise Stuck
        return lemma

    def _by_form(self, goal: Goal) -> Lemma | None:
        with goal.trying():
            key = goal.kind, goal.form, goal.domain
            if key not in self.results_by_form:
                self.results_by_form[key] = None
                self.guesses += 1
                self.results_by_form[key] = self._first_proof(goal, BY_FORM)
                self.guesses -= 1
            if lemma := self.results_by_form[key]:
                return goal.finish(lemma)
        return None

    def _first_proof(self, goal: Goal, tactics: Mapping[Kind, Sequence[Tactic]]) -> Lemma | None:
        for tactic in tactics[goal.kind]:
            with goal.trying():
                if lemma := tactic(goal):
                    return goal.finish(lemma)
        return None

    def note(self, goal: Goal, refusal: Refusal) -> None:
        """Keep the unmet condition that is about the least, as it says the most."""
        key = goal.kind, goal.formula, goal.domain
        if refusal.culprit not in (None, goal.formula):  # that is only a guess that did not fit
            known = self.refusals.get(key, refusal)
            self.refusals[key] = min(known, refusal, key=lambda r: (r.culprit or goal.formula).size)

    def is_plausible(self, kind: Kind, formula: Expr, domain: Domain) -> bool:
        key = kind, formula, domain
        if key not in self.plausible:
            if (domain.dimension or least_dimension(formula)) > MAX_SCREENED_DIMENSION:
                return True
            self.checker.budget.spend(_SCREEN_COST + formula.size)
            assumptions = self.checker.context(domain).assumptions
            if formula.has_unknowns:
                claim = with_typical_instances(Claim(formula, domain, assumptions))
                if claim is None:
                    return self.plausible.setdefault(key, True)
                formula, domain, assumptions = claim.formula, claim.domain, claim.assumptions
            tested = tree.negate(formula) if kind == "cnd" else formula
            self.plausible[key] = looks_symmetric(formula, domain, assumptions) and not (
                self.prune and looks_indefinite(tested, domain, assumptions, kind == "cnd")
            )
        return self.plausible[key]

    def writer(self, at: Context) -> Writer:
        if at not in self.writers:
            typed: dict[Poly, Expr] = {}
            if at.domain == self.claim.domain and self.claim.formula.size <= _MAX_TYPED_SIZE:
                nodes = always_evaluated(self.claim.formula) - {self.claim.formula}
                for node in sorted(nodes, key=lambda node: (-node.size, short_text(node))):
                    if length(node, at.domain.dimension) == 1 and _is_worth_keeping(node):
                        typed[normal(at, node)] = node
            self.writers[at] = Writer(at, typed)
        return self.writers[at]

    def unproved_part(self) -> Key:
        """The smallest part of the formula that looks like what it has to be, but has no proof."""
        parts = set(tree.walk(self.claim.formula))
        failed = (
            key
            for key in self.needed
            if self.results[key] is None and key[1] in parts and self.plausible.get(key, True)
        )
        return min(failed, key=lambda key: key[1].size, default=self.needed[0])

    def obstacle(self) -> str:
        key = self.unproved_part()
        wanted = "a kernel" if key[0] == "psd" else "conditionally negative definite"
        blocked = f"no rule shows that {short_text(key[1])} is {wanted}"
        if key in self.refusals:
            return f"{blocked}: the nearest needs that {self.refusals[key].condition}"
        try:
            require_defined(context_of(key[2], self.claim.assumptions, Budget(_WORK // 20)), key[1])
        except Refusal as refusal:
            return f"{blocked}: it is not shown that {refusal.condition}"
        except (*EXHAUSTION, TooLarge):
            pass
        return f"{blocked}: it has the form of none of them"


def _is_worth_keeping(node: Expr) -> bool:
    """Whether the typed spelling says more than the normal form's: a sum, or a norm."""
    is_sum = len(tree.operands(node, "+")) > 1
    return is_sum or any(isinstance(part, tree.Reduce) for part in (node, *node.children[:1]))
