"""Proofs as data, and their replay. A proof names rules; it never states a conclusion."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from kernelproof.budget import Budget
from kernelproof.display import shown
from kernelproof.errors import EvidenceError, InputError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain, parse_domain
from kernelproof.formula.limits import MAX_ARGUMENT_NODES, MAX_CONCLUSION_NODES, MAX_STEPS
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import compact_text, short_text
from kernelproof.formula.tree import Expr
from kernelproof.formula.unknowns import Declared
from kernelproof.logic.checker import Checker, Lemma
from kernelproof.logic.defined import Refusal
from kernelproof.logic.rules import RULES, closure
from kernelproof.logic.rules.unknowns import LISTS

_MOST_ARGUMENTS = max(len(rule.arguments) for rule in RULES.values())


@dataclass(frozen=True)
class Step:
    """`premises` are the numbers of other steps, which count from 1."""

    rule: str
    domain: Domain
    premises: tuple[int, ...] = ()
    arguments: tuple[tuple[str, Expr], ...] = ()


@dataclass(frozen=True)
class Proof:
    """Steps whose last conclusion is the claim. Printing it shows them for a reader.

    A step names a rule and never states its conclusion, which the checker works out for itself.

    Attributes:
        claim: What is proved: its `formula`, `domain`, `assumptions` and `property`.
        steps: In order. Each has a `rule`, a `domain`, the numbers of its `premises`, counted
            from 1, and the rule's `arguments`.

    Examples:
        >>> from kernelproof import verify
        >>> [step.rule for step in verify("exp(x*z)").proof.steps]
        ['features', 'exp']
    """

    claim: Claim
    steps: tuple[Step, ...]
    _accepted_for: Claim | None = field(default=None, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, claim: Claim, conclusion: Lemma) -> "Proof":
        """Number the lemmas that lead to a conclusion. Equal ones become one step.

        Args:
            claim: What the proof is to be of.
            conclusion: The checker's lemma that states it.
        """
        numbers: dict[Step, int] = {}
        placed: dict[Lemma, int] = {}
        pending = [conclusion]
        while pending:
            lemma = pending[-1]
            if missing := [premise for premise in lemma.premises if premise not in placed]:
                pending += reversed(missing)
                continue
            premises = tuple(placed[premise] for premise in lemma.premises)
            step = Step(lemma.rule, lemma.domain, premises, lemma.arguments)
            placed[pending.pop()] = numbers.setdefault(step, len(numbers) + 1)
        return cls(claim, tuple(numbers))

    @cached_property
    def hypotheses(self) -> tuple[str, ...]:
        """The Python functions that are taken to be fixed and defined everywhere."""
        arguments = tuple(value for step in self.steps for _, value in step.arguments)
        return tree.opaque_functions(tree.Vector(arguments))

    def to_dict(self) -> dict[str, Any]:
        """The `proof` of a saved verdict. Raises `InputError` if there are `hypotheses`."""
        if self.hypotheses:
            raise InputError(
                f"this proof rests on the Python function {self.hypotheses[0]}, so it cannot be "
                "saved; give the function as a formula instead"
            )
        return {
            "domain": str(self.claim.domain),
            "assume": list(self.claim.assumptions.texts),
            "steps": [
                {
                    "rule": step.rule,
                    "domain": str(step.domain),
                    "premises": list(step.premises),
                    "arguments": {name: compact_text(value) for name, value in step.arguments},
                }
                for step in self.steps
            ],
        }

    @classmethod
    def from_dict(cls, claim: Claim, data: object) -> "Proof":
        """Read a saved proof. It is not checked until it is replayed.

        Args:
            claim: What it must be a proof of.
            data: The result of `to_dict`.
        """
        match data:
            case {"domain": str(domain), "assume": list(assume), "steps": list(steps)}:
                pass
            case _:
                raise EvidenceError("a proof needs a domain, a list of assumptions and steps")
        if len(steps) > MAX_STEPS:
            raise EvidenceError(f"the proof has more than {MAX_STEPS:,} steps")
        try:
            if parse_domain(domain) != claim.domain:
                raise EvidenceError(f"the proof was made for {domain[:60]}, not for {claim.domain}")
            if set(parse_assumptions(assume).texts) != set(claim.assumptions.texts):
                raise EvidenceError("the proof was made under other assumptions")
            lists = {name: kind for name, kind in LISTS.items() if name not in claim.parameters}
            return cls(claim, tuple(_read_steps(steps, {**lists, **claim.unknowns})))
        except InputError as error:
            raise EvidenceError(f"the proof cannot be read: {error}") from None

    def __str__(self) -> str:
        return shown("proof as text", self)

    def _repr_html_(self) -> str:
        return shown("proof as HTML", self)


def _read_steps(steps: list[object], declared: Declared) -> Iterator[Step]:
    room = MAX_ARGUMENT_NODES
    for step in (_read_step(data, declared) for data in steps):
        for _, term in step.arguments:
            selections = (node for node in tree.walk(term) if isinstance(node, tree.Select))
            room -= term.size + sum(len(node.indices) for node in selections)
        room -= len(step.premises)
        if room < 0:
            raise EvidenceError(f"the proof's steps have more than {MAX_ARGUMENT_NODES:,} parts")
        yield step


def _read_step(data: object, declared: Declared) -> Step:
    match data:
        case {"rule": str(rule), "domain": str(domain), "premises": list(premises), **rest}:
            arguments = rest.pop("arguments", None)
            if not rest and isinstance(arguments, Mapping) and {*map(type, premises)} <= {int}:
                if len(arguments) > _MOST_ARGUMENTS:
                    raise EvidenceError("a step has more arguments than any rule takes")
                names = sorted(arguments, key=str)
                terms = tuple(
                    (name, parse_term(arguments[name], declared=declared)) for name in names
                )
                return Step(rule, parse_domain(domain), tuple(premises), terms)
    raise EvidenceError("a step is a rule, a domain, a list of premises and its arguments")


def replay(proof: Proof, budget: Budget | None = None) -> list[Lemma]:
    """Apply every step afresh and return the conclusions, or raise `EvidenceError`."""
    claim = proof.claim
    checker = Checker(claim.assumptions, claim.domain.dimension, budget)
    lemmas: dict[int, Lemma] = {}
    room = MAX_CONCLUSION_NODES
    for number in _order(proof.steps):
        step = proof.steps[number - 1]
        if step.rule not in RULES:
            raise EvidenceError(f"step {number} uses the unknown rule {step.rule[:40]!r}")
        if not {name for name, _ in step.arguments} <= set(RULES[step.rule].arguments):
            raise EvidenceError(f"step {number} has an argument that {step.rule} does not take")
        premises = [lemmas[premise] for premise in step.premises]
        try:
            lemmas[number] = checker.apply(
                RULES[step.rule], step.domain, *premises, **dict(step.arguments)
            )
        except Refusal as refusal:
            raise EvidenceError(f"step {number} ({step.rule}) fails: {refusal}") from None
        if (room := room - lemmas[number].formula.size) < 0:
            raise EvidenceError(
                f"the proof's conclusions have more than {MAX_CONCLUSION_NODES:,} parts"
            )
    _require_claim(checker, claim, lemmas[len(proof.steps)])
    object.__setattr__(proof, "_accepted_for", claim)  # a changed copy does not inherit it
    return [lemmas[number] for number in sorted(lemmas)]


def _order(steps: tuple[Step, ...]) -> list[int]:
    graph = nx.DiGraph()
    graph.add_nodes_from(range(1, len(steps) + 1))
    graph.add_edges_from((p, number) for number, s in enumerate(steps, 1) for p in s.premises)
    if not steps or len(graph) != len(steps):
        raise EvidenceError("the proof cites a step that it does not have")
    if not nx.is_directed_acyclic_graph(graph):
        raise EvidenceError("the proof is circular")
    if len(nx.ancestors(graph, len(steps))) != len(steps) - 1:
        raise EvidenceError("the proof has a step that does not lead to its last one")
    return list(nx.lexicographical_topological_sort(graph))


def _require_claim(checker: Checker, claim: Claim, last: Lemma) -> None:
    if last.fact.kind != claim.property:
        wanted = "is a kernel" if claim.property == "psd" else f"has the property {claim.property}"
        raise EvidenceError(f"the last step does not conclude that anything {wanted}")
    if last.domain != claim.domain or last.fact.least > claim.least_dimension:
        raise EvidenceError(f"the last step does not cover the whole of {claim.domain}")
    if last.formula != claim.formula:
        try:
            checker.apply(closure.rewrite, claim.domain, last, to=claim.formula)
        except Refusal as refusal:
            raise EvidenceError(f"the proof is of {short_text(last.formula)}: {refusal}") from None
