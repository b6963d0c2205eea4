"""The only way to obtain a fact: apply a rule to facts."""

from dataclasses import dataclass, replace
from typing import cast

from kernelproof.budget import Budget, count_step
from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.domain import Domain
from kernelproof.formula.limits import MAX_DEPTH, MAX_NODES
from kernelproof.formula.shapes import least_dimension, length, require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import Refusal
from kernelproof.logic.rules import FOR_ANY_PROPERTY, FOR_ANY_SET, inputs
from kernelproof.logic.rules.rule import Fact, Kind, Rule, need
from kernelproof.logic.symbolic.normal import context_of
from kernelproof.logic.symbolic.poly import TooLarge


@dataclass(frozen=True, eq=False)
class Lemma:
    """A fact, with the step that gave it."""

    fact: Fact
    rule: str
    premises: tuple["Lemma", ...]
    arguments: tuple[tuple[str, Expr], ...]

    @property
    def formula(self) -> Expr:
        return self.fact.formula

    @property
    def domain(self) -> Domain:
        return self.fact.domain


class Checker:
    """Applies rules under one set of assumptions, whose `n` is the `dimension` of the claim."""

    def __init__(
        self,
        assumptions: Assumptions | None = None,
        dimension: int | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.assumptions = assumptions or Assumptions()
        self.dimension = dimension
        self.budget = budget or Budget()
        self._contexts: dict[Domain, Context] = {}

    def context(self, domain: Domain) -> Context:
        if domain not in self._contexts:
            assumptions = self.assumptions
            if domain.dimension != self.dimension:
                kept = tuple(c for c in assumptions.comparisons if "n" not in c.names)
                assumptions = replace(assumptions, comparisons=kept)
            self._contexts[domain] = context_of(domain, assumptions, self.budget)
        return self._contexts[domain]

    def apply(self, rule: Rule, domain: Domain, *premises: Lemma, **arguments: Expr) -> Lemma:
        """The rule's conclusion on `domain`, or a `Refusal`."""
        self.budget.spend()
        facts = [premise.fact for premise in premises]
        kind = _kind_concluded(rule, facts)
        wanted = ", ".join(rule.arguments) or "none"
        need(set(arguments) == set(rule.arguments), f"the arguments are the rule's: {wanted}")
        for fact in facts:
            count_step()
            need(rule.moves or fact.domain == domain, f"each premise holds on {domain}")
            leaves_n = fact.domain.dimension == self.dimension != domain.dimension
            need(
                not (leaves_n and "n" in self.assumptions.names), "the assumptions on n still hold"
            )
            if rule.moves and fact.stops_at_ends:
                _need_same_ends(rule, domain, fact, arguments)
        _need_unknowns_arbitrary(rule, facts, arguments)
        # Checked first, as a sum of many large premises could not even be built.
        need(sum(fact.formula.size for fact in facts) <= 3 * MAX_NODES, "it is within the limits")
        try:
            formula = rule.derive(self.context(domain), *facts, **arguments)
            need(
                formula.size <= MAX_NODES and formula.depth <= MAX_DEPTH, "it is within the limits"
            )
            require_scalar(formula, domain.dimension)
        except FormulaError as error:
            raise Refusal(f"the shapes fit ({error})") from None
        except (TooLarge, RecursionError):
            raise Refusal("the step is small enough to check") from None
        least = domain.dimension or _least(rule, formula, facts, arguments)
        stops = rule is inputs.in_units or any(fact.stops_at_ends for fact in facts)
        fact = Fact(kind, formula, domain, max(least, domain.least_dimension), stops)
        return Lemma(fact, rule.name, premises, tuple(sorted(arguments.items())))


def _need_same_ends(rule: Rule, domain: Domain, fact: Fact, arguments: dict[str, Expr]) -> None:
    """Rules widen irrational ends, so the fact moves only to coordinates within the exact ones."""
    source = None
    if rule is inputs.map_inputs:
        source = domain.holding(arguments["map"])
    elif rule in (inputs.restrict, inputs.coordinate_sum, inputs.coordinate_product):
        source = domain
    own = fact.domain
    condition = f"the points stay within the exact ends of {own}"
    if source is None or own.ends is None:
        raise Refusal(condition)
    need(source.ends == own.ends or source.coordinates.within(own.certain), condition)


def _need_unknowns_arbitrary(rule: Rule, facts: list[Fact], arguments: dict[str, Expr]) -> None:
    has_unknowns = any(fact.formula.has_unknowns for fact in facts)
    need(rule in FOR_ANY_SET or not has_unknowns, "its premises have no unknowns")
    if variable := arguments.get("variable"):
        # Their values are atoms, which the calculus would take for constants.
        parts = (node for term in arguments.values() for node in tree.walk(term))
        nodes = (node for node in parts if isinstance(node, tree.Unknown | tree.Opaque))
        need(all(variable not in tree.walk(n) for n in nodes), "no unknown takes the variable")


def _least(rule: Rule, formula: Expr, facts: list[Fact], arguments: dict[str, Expr]) -> int:
    """The lowest dimension in which everything that led to the formula makes sense."""
    own = least_dimension(tree.Vector((formula, *arguments.values())))
    if rule is inputs.map_inputs:
        size = length(arguments["map"], None)
        if isinstance(size, int):
            return own  # the premise needs coordinates of φ(x), and the rule has counted those
        return max(own, facts[0].least + size.less)
    return max([own, *(fact.least for fact in facts if fact.domain.dimension is None)])


def _kind_concluded(rule: Rule, facts: list[Fact]) -> Kind:
    wanted = list(rule.premises)
    if wanted[-1:] == ["..."]:
        wanted = wanted[:-1] + wanted[-2:-1] * (len(facts) - len(wanted) + 1)
    need(len(facts) == len(wanted), f"there are {len(wanted)} premise(s)")
    same = facts[0].kind if facts else None
    # A factor of 0, say, keeps a kernel a kernel, but not a strict one.
    is_kept = same in ("psd", "cnd") or "same" not in wanted or rule in FOR_ANY_PROPERTY
    need(is_kept, "each premise is of the right kind")
    for fact, kind in zip(facts, wanted, strict=True):
        need(fact.kind == (same if kind == "same" else kind), "each premise is of the right kind")
    return cast(Kind, same if rule.concludes == "same" else rule.concludes)
