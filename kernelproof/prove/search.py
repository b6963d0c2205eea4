"""Search backwards from a claim, remembering what was proved and what was not.

The search runs in rounds. In each, a guess is dropped once it has used that round's share of work,
so that a dead end cannot starve a short proof that comes later in the order.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial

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
from kernelproof.logic.defined import NotDefined, Refusal, always_evaluated, require_defined
from kernelproof.logic.proof import Proof
from kernelproof.logic.rules.rule import Kind
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import Poly, TooLarge
from kernelproof.prove.goal import Goal, Stuck, Tactic
from kernelproof.prove.properties import BASES, shortfall, with_property
from kernelproof.prove.samples import MAX_SCREENED_DIMENSION, fails_on_a_crowd, looks_symmetric
from kernelproof.prove.strategy import BY_FORM, BY_SPELLING, LAST_RESORTS
from kernelproof.prove.trees import Writer

_WORK = 100_000
_STEPS_PER_WORK = 1.2  # of inner loops: some three seconds, which leaves the falsifier its turn
_SHARES = (2_500, 8_000, 25_000, math.inf)  # of work for one guess, round by round
_SHARES_OF_A_PART = 3  # after which the other ways to split the formula have their turn
_SHARES_AFRESH = 2.5  # for a whole search on another domain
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
    if names := tree.opaque_functions(claim.formula):
        return Attempt(None, f"the prover cannot read the Python function {names[0]}")
    # Each node has to be read a few times over, whatever else happens.
    budget = Budget(effort * _WORK + 50 * claim.formula.size)
    search = _Search(claim, budget, prune)
    try:
        with limited(deadline) as steps:
            lemma = search.run(steps)
        return Attempt(Proof.of(claim, lemma)) if lemma else Attempt(None, search.obstacle())
    except EXHAUSTION:
        limit = "time" if steps.timed_out else "steps"
        part = short_text(search.unproved_part()[1])
        return Attempt(None, f"the prover ran out of {limit} while it worked on {part}")


class _Postponed(Exception):
    """A guess has used its share of this round."""


class _Search:
    def __init__(self, claim: Claim, budget: Budget, prune: bool) -> None:
        self.claim, self.prune, self.budget = claim, prune, budget
        self.checker = Checker(claim.assumptions, claim.domain.dimension, budget)
        self.results: dict[Hashable, Lemma | None] = {}
        self.needed: dict[Key, None] = {}  # goals that the typed structure leads to, with no guess
        self.composed: set[Goal] = set()  # whose typed parts all look valid, and so come first
        self.guesses = 0
        self.refusals: dict[Key, Refusal] = {}
        self.plausible: dict[Key, bool] = {}
        self.writers: dict[Context, Writer] = {}
        self.share = self.ceiling = math.inf
        self.provisional: set[Hashable] = set()  # failures that more work might mend
        self.doubts = 0  # how often one has been met
        self.steps, self.most_steps = Budget(), math.inf
        self.refunded = self.refunded_steps = 0.0

    def run(self, steps: Budget) -> Lemma | None:
        self.steps, self.most_steps = steps, steps.work
        steps.work = min(steps.work, _STEPS_PER_WORK * self.budget.work)
        claim = self.claim
        for share in _SHARES:
            self.share = share
            with suppress(Stuck):
                goal = Goal(self, BASES[claim.property], claim.formula, claim.domain)
                lemma = self.solve(goal)
                with goal.trying():
                    return with_property(goal, lemma, claim.property)
            if not self.provisional:
                break
            while self.provisional:
                del self.results[self.provisional.pop()]
        return None

    def solve(self, goal: Goal) -> Lemma:
        key = goal.kind, goal.formula, goal.domain
        is_deep = goal.depth > max(_MAX_DEPTH, self.claim.formula.depth + _MAX_DEPTH // 4)
        if is_deep and key not in self.results:
            raise Stuck
        if (lemma := self._once(key, partial(self._prove, goal))) is None:
            raise Stuck
        return lemma

    def _once(self, key: Hashable, attempt: Callable[[], Lemma | None]) -> Lemma | None:
        """An attempt that is under way counts as failed, which breaks circles."""
        if key in self.results:
            self.doubts += key in self.provisional
            return self.results[key]
        if self.used > self.ceiling:
            raise _Postponed
        self.results[key], doubts = None, self.doubts
        try:
            self.results[key] = attempt()
        except _Postponed:
            del self.results[key]
            raise
        if not self.results[key] and self.doubts > doubts:
            self.provisional.add(key)
        return self.results[key]

    def _prove(self, goal: Goal) -> Lemma | None:
        key = goal.kind, goal.formula, goal.domain
        work, steps = self.used, self.steps.spent - self.refunded_steps
        if not self.guesses:
            self.needed[key] = None
        lemma = None
        for tactic in BY_SPELLING[goal.kind]:  # a generator would cost each level one more frame
            if lemma := _by(tactic, goal):
                break
        if not lemma and (not goal.depth or self.is_plausible(*key)):
            with goal.trying():
                found = self._once((goal.kind, goal.form, goal.domain), lambda: self._guess(goal))
                lemma = found and goal.finish(found)
        if lemma and not self.guesses:
            self._refund(work, steps)
        return lemma

    def _refund(self, work: float, steps: float) -> None:
        """A part that is proved leaves the others as much as they would have had without it."""
        work = self.used - work
        steps = self.steps.spent - self.refunded_steps - steps
        self.refunded, self.refunded_steps = self.refunded + work, self.refunded_steps + steps
        self.budget.work += work
        self.steps.work = min(self.steps.work + steps, self.most_steps)

    def _guess(self, goal: Goal) -> Lemma | None:
        is_first = not self.guesses
        tactics = [(tactic, 1.0) for tactic in BY_FORM[goal.kind]]
        afresh = [(tactic, _SHARES_AFRESH) for tactic in LAST_RESORTS] * is_first
        tactics = [*tactics, *afresh] if self.share == _SHARES[0] else [*afresh, *tactics]
        shares = 1 if goal in self.composed else _SHARES_OF_A_PART if goal.depth else math.inf
        self.guesses += 1
        try:
            with self.within(shares) if is_first else nullcontext():
                for tactic, own in tactics:
                    with self.within(own) if is_first else nullcontext():
                        key = tactic, goal.kind, goal.form, goal.domain
                        if lemma := self._once(key, partial(_by, tactic, goal)):
                            return lemma
        finally:
            self.guesses -= 1
        return None

    @contextmanager
    def within(self, shares: float) -> Iterator[None]:
        """Leave the block for a later round once it has used this many shares in vain."""
        outer = self.ceiling
        self.ceiling = min(outer, self.used + self.share * shares)
        try:
            yield
        except _Postponed:
            if self.used > outer:
                raise
            self.doubts += 1
        finally:
            self.ceiling = outer

    @property
    def used(self) -> float:
        return self.budget.spent - self.refunded

    def note(self, goal: Goal, refusal: Refusal) -> None:
        """Keep the unmet condition that is about the least, as it says the most."""
        key = goal.kind, goal.formula, goal.domain
        # Otherwise it says only that a guess did not fit.
        if refusal.culprit not in (None, goal.formula) and not isinstance(refusal, NotDefined):
            known = self.refusals.get(key, refusal)
            self.refusals[key] = min(known, refusal, key=lambda r: (r.culprit or goal.formula).size)

    def is_plausible(self, kind: Kind, formula: Expr, domain: Domain) -> bool:
        key = kind, formula, domain
        if key not in self.plausible:
            if (domain.dimension or least_dimension(formula)) > MAX_SCREENED_DIMENSION:
                return True
            if self.used > self.ceiling:
                raise _Postponed
            self.checker.budget.spend(_SCREEN_COST + formula.size)
            assumptions = self.checker.context(domain).assumptions
            if formula.has_unknowns:
                claim = with_typical_instances(Claim(formula, domain, assumptions))
                if claim is None:
                    return self.plausible.setdefault(key, True)
                formula, domain, assumptions = claim.formula, claim.domain, claim.assumptions
            tested = tree.negate(formula) if kind == "cnd" else formula
            screens = (fails_on_a_crowd, looks_indefinite) if self.prune else ()
            self.plausible[key] = looks_symmetric(formula, domain, assumptions) and not any(
                fails(tested, domain, assumptions, kind == "cnd") for fails in screens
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
            if not self.results.get(key) and key[1] in parts and self.plausible.get(key, True)
        )
        return min(failed, key=lambda key: key[1].size, default=next(iter(self.needed)))

    def obstacle(self) -> str:
        whole = next(iter(self.needed))
        if self.results.get(whole):
            return shortfall(self.claim.property)
        key = self.unproved_part()
        wanted = "a kernel" if key[0] == "psd" else "conditionally negative definite"
        blocked = f"no rule shows that {short_text(key[1])} is {wanted}"
        try:
            require_defined(context_of(key[2], self.claim.assumptions, Budget(_WORK // 20)), key[1])
        except Refusal as refusal:
            return f"{blocked}: it is not shown that {refusal.condition}"
        except (*EXHAUSTION, TooLarge):
            pass
        if key in self.refusals:
            return f"{blocked}: the nearest could not show that {self.refusals[key].condition}"
        return f"{blocked}: none of them was found to fit it"


def _by(tactic: Tactic, goal: Goal) -> Lemma | None:
    with goal.trying():
        if lemma := tactic(goal):
            return goal.finish(lemma)
    return None


def _is_worth_keeping(node: Expr) -> bool:
    """Whether the typed spelling says more than the normal form's: a sum, or a norm."""
    is_sum = len(tree.operands(node, "+")) > 1
    return is_sum or any(isinstance(part, tree.Reduce) for part in (node, *node.children[:1]))
