"""A goal of the search, with the few operations that tactics need."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Checker, Lemma
from kernelproof.logic.context import Context
from kernelproof.logic.defined import Refusal
from kernelproof.logic.rules import closure
from kernelproof.logic.rules.rule import Kind, Rule
from kernelproof.logic.symbolic.factoring import common_factor, factorise
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import Poly, TooLarge, as_base, constant, of, term
from kernelproof.prove.trees import Writer, quotient, raised


class Stuck(Exception):
    """A tactic does not apply, or one of its subgoals could not be proved."""


class Prover(Protocol):
    claim: Claim
    checker: Checker
    composed: set["Goal"]

    def solve(self, goal: "Goal") -> Lemma: ...
    def is_plausible(self, kind: Kind, formula: Expr, domain: Domain) -> bool: ...
    def within(self, shares: float) -> AbstractContextManager[None]: ...
    def writer(self, at: Context) -> Writer: ...
    def note(self, goal: "Goal", refusal: Refusal) -> None: ...


@dataclass(frozen=True)
class Goal:
    prover: Prover
    kind: Kind
    formula: Expr
    domain: Domain
    depth: int = 0

    @cached_property
    def at(self) -> Context:
        return self.prover.checker.context(self.domain)

    @cached_property
    def form(self) -> Poly:
        return self.normal(self.formula)

    def normal(self, expr: Expr) -> Poly:
        return normal(self.at, expr)

    def write(self, poly: Poly) -> Expr:
        return self.prover.writer(self.at)(poly)

    def show(self, kind: Kind, claim: Expr | Poly, domain: Domain | None = None) -> Lemma:
        """Prove a subgoal, or raise `Stuck`."""
        formula = self.write(claim) if isinstance(claim, Poly) else claim
        return self.prover.solve(
            Goal(self.prover, kind, formula, domain or self.domain, self.depth + 1)
        )

    def may_be(self, kind: Kind, claim: Expr | Poly) -> bool:
        formula = self.write(claim) if isinstance(claim, Poly) else claim
        return self.prover.is_plausible(kind, formula, self.domain)

    def by(self, rule: Rule, *premises: Lemma, **arguments: Expr | Poly) -> Lemma:
        terms = {k: self.write(v) if isinstance(v, Poly) else v for k, v in arguments.items()}
        try:
            return self.prover.checker.apply(rule, self.domain, *premises, **terms)
        except Refusal as refusal:
            if "profile" not in terms or not premises:
                raise
            variable, inner = short_text(terms["variable"]), short_text(premises[0].formula, 60)
            raise type(refusal)(
                f"{refusal.condition}, for {variable} = {inner}", refusal.culprit
            ) from None

    def scaled(self, lemma: Lemma, by: Expr | Poly) -> Lemma:
        with suppress(TooLarge):  # a huge factor, whose sign may still be plain
            if (by if isinstance(by, Poly) else self.normal(by)).whole == 1:
                return lemma
        return self.by(closure.scale, lemma, by=by)

    def added(self, lemmas: list[Lemma]) -> Lemma:
        return lemmas[0] if len(lemmas) == 1 else self.by(closure.sum_, *lemmas)

    def multiplied(self, lemmas: list[Lemma]) -> Lemma:
        return lemmas[0] if len(lemmas) == 1 else self.by(closure.product, *lemmas)

    def with_rest(self, lemma: Lemma) -> Lemma:
        """Add a proof of whatever the goal has beyond this lemma."""
        rest = self.form - self.normal(lemma.formula)
        return self.added([lemma, self.show(self.kind, rest)]) if rest else lemma

    def cancelled(self, poly: Poly) -> Poly:
        """With the factors that its numerator and denominator share taken out."""
        common, rest = common_factor(poly)
        scale, factors = factorise(rest, fully=True)
        below = {of(atom): atom for atom, _ in common if atom.kind == "group"}
        above = []
        for base, k in factors:
            side = -1 if -base in below else 1
            above.append((below.get(base * side) or as_base(base), constant(k)))
            scale *= side**k
        return term([*common, *above], scale)

    def factored(self, poly: Poly) -> Expr:
        """Over one denominator, as a product."""
        common, rest = common_factor(self.cancelled(poly))
        scale, factors = factorise(rest, fully=True)
        written = [raised(self.write(base), tree.number(k)) for base, k in factors]
        return quotient([self.write(term(common, scale)), *written])

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Go on after the block if what it attempts does not work."""
        try:
            yield
        except Refusal as refusal:
            self.prover.note(self, refusal)
        except (Stuck, TooLarge, FormulaError):
            pass

    def finish(self, lemma: Lemma) -> Lemma:
        """Restate a lemma as this goal."""
        if lemma.formula == self.formula:
            return lemma
        return self.by(closure.rewrite, lemma, to=self.formula)


# A tactic proves a function that is equal to the goal's, or gives up with None or `Stuck`.
Tactic = Callable[[Goal], Lemma | None]
