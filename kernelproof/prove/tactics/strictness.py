"""Make a proof that a formula is a kernel into a proof that it is strict, step by step."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure, inputs, strict
from kernelproof.logic.rules.rule import Rule, filled
from kernelproof.prove.embedding import radial_readings
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.tactics import order, profiles

# Rules with a strict form, which takes the same arguments. A premise that is a kernel of the same
# points must then be strict.
_COUNTERPARTS: Mapping[str, Rule] = {
    "scale": strict.strict_scale,
    "power": strict.strict_power,
    "conformal": strict.strict_conformal,
    "map_inputs": strict.strict_map,
    "coordinate_product": strict.strict_coordinate_product,
    "metric": strict.strict_metric,
    "minimum": strict.strict_minimum,
    "markov": strict.strict_markov,
    "schoenberg": strict.strict_schoenberg,
    "exp": strict.strict_exp,
    "completely_monotone": strict.strict_mixture,
    "rewrite": closure.rewrite,
    "restrict": inputs.restrict,
}
_JOINED: Mapping[str, Rule] = {"sum": strict.strict_sum, "product": strict.strict_product}


def made_strict(goal: Goal, kernel: Lemma) -> Lemma:
    """A strict lemma of the same function as `kernel`, or `Stuck`."""
    return _Strengthening(goal).of(kernel)


class _Strengthening:
    def __init__(self, whole: Goal) -> None:
        self.whole = whole
        self.done: dict[tuple[Expr, Domain], Lemma | None] = {}

    def of(self, kernel: Lemma) -> Lemma:
        key = kernel.formula, kernel.domain
        if key not in self.done:
            self.done[key] = None
            goal = replace(self.whole, formula=kernel.formula, domain=kernel.domain)
            for way in (self._by_its_rule, _radial, self._tensor, self._respelled):
                with self.whole.trying():
                    self.done[key] = goal.finish(way(goal, kernel))
                    break
        if (lemma := self.done[key]) is None:
            raise Stuck
        return lemma

    def _by_its_rule(self, goal: Goal, kernel: Lemma) -> Lemma:
        premises, arguments = kernel.premises, dict(kernel.arguments)
        if rule := _COUNTERPARTS.get(kernel.rule):
            needs_strict = rule.premises[:1] in (("strict",), ("same",))
            return goal.by(
                rule, *(map(self.of, premises) if needs_strict else premises), **arguments
            )
        if kernel.rule == "equality":
            return goal.by(strict.nugget, test=premises[0].formula)
        if kernel.rule == "rewrite_part":
            return self.of(premises[0])
        for place, part in enumerate(premises) if kernel.rule in _JOINED else ():
            with self.whole.trying():
                others = premises[:place] + premises[place + 1 :]
                return goal.by(_JOINED[kernel.rule], self.of(part), *others)
        raise Stuck

    def _tensor(self, goal: Goal, kernel: Lemma) -> Lemma:
        """A product of a kernel of some coordinates and a kernel of the others."""
        if kernel.rule != "product" or len(kernel.premises) != 2:
            raise Stuck
        for first, k in self._on_own_points(kernel.premises[0]):
            for second, other in self._on_own_points(kernel.premises[1]):
                with self.whole.trying():
                    return goal.by(strict.strict_tensor, k, other, first=first, second=second)
        raise Stuck

    def _on_own_points(self, kernel: Lemma) -> Iterator[tuple[Expr, Lemma]]:
        """Maps φ, each with a strict kernel that gives this one at φ(x) and φ(z)."""
        while kernel.rule == "rewrite":
            kernel = kernel.premises[0]
        with self.whole.trying():
            if kernel.rule == "map_inputs":
                yield dict(kernel.arguments)["map"], self.of(kernel.premises[0])
        yield from _radial_parts(replace(self.whole, formula=kernel.formula, domain=kernel.domain))

    def _respelled(self, goal: Goal, kernel: Lemma) -> Lemma:
        """By a rule that has a strict form, where the proof took another way."""
        tactics = [order.markov, *[profiles.completely_monotone] * (kernel.rule == "series")]
        for tactic in tactics:
            with self.whole.trying():
                if other := tactic(goal):
                    return self._by_its_rule(goal, other)
        raise Stuck


def _radial(goal: Goal, kernel: Lemma) -> Lemma:
    for map, lemma in _radial_parts(goal):
        with goal.trying():
            if map != tree.X:
                return goal.by(strict.strict_map, lemma, map=map)
            return lemma if lemma.domain == goal.domain else goal.by(inputs.restrict, lemma)
    raise Stuck


def _radial_parts(goal: Goal) -> Iterator[tuple[Expr, Lemma]]:
    if len(goal.formula.inputs) < 2:
        return
    for reading in radial_readings(goal):
        with goal.trying():
            size = length(reading.map, goal.domain.dimension)
            space = Domain(dimension=size if isinstance(size, int) else None)
            formula = tree.substitute(reading.profile, {reading.t.expr: filled("norm(x - z)")})
            if (reading.map, space) == (tree.X, goal.domain):
                formula = goal.formula
            inner = replace(goal, formula=formula, domain=space)
            kernel = goal.show("psd", formula, space)
            arguments = reading.t.arguments(reading.profile)
            yield reading.map, inner.by(strict.strict_radial, kernel, **arguments)
