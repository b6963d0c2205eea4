"""From the bridge to a library's object to its formula, now and under training."""

from collections.abc import Collection

import numpy as np

from kernelproof.bridges.bridge import Bridge
from kernelproof.bridges.hyperparameters import Hyperparameters
from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.numbers import number_expr
from kernelproof.formula.shapes import least_dimension
from kernelproof.formula.tree import Expr
from kernelproof.trace.net.calls import calls_of
from kernelproof.trace.net.points import usual_sets
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tracing import Trace, require_formula
from kernelproof.unsaid.readings import as_meant
from kernelproof.verdicts.training import Unread, WithinBounds
from kernelproof.verdicts.verdict import Training

_SCALES = ("length", "len_", "outputscale", "var", "nugget", "noise", "period", "anis", "constant")


def trace_object(bridge: Bridge, domain: Domain) -> Trace:
    bridge.require_fit(domain)
    formula = _without_idle_abs(bridge.formula(domain, Hyperparameters()))
    claim, notes = _completed(bridge, Claim(formula, domain))
    net = bridge.net(claim.formula, domain)
    return Trace(net, (*net.check(), *bridge.notes, *notes))


def training_of(bridge: Bridge, domain: Domain) -> Training | None:
    """It is read at once, as the object may change. The costly part, deciding it, can wait."""
    if not bridge.is_trainable:
        return None
    taken = Hyperparameters(are_free=True)
    try:
        formula = taken.named(bridge.formula(domain, taken))
        used = [free for free in taken.free if free.name in tree.parameters(formula)]
        if not used:
            return None
        formula = _without_idle_abs(formula, [free.name for free in used if free.bounds.low >= 0])
        conditions = [text for free in used for text in free.bounds.conditions(free.name)]
        claim, notes = _completed(bridge, Claim(formula, domain, parse_assumptions(conditions)))
        now: dict[Expr, Expr] = {tree.Param(f.name): number_expr(f.value) for f in used}
        net = bridge.net(tree.substitute(claim.formula, now), domain)
        for rows in usual_sets(domain, _dimension(claim)):
            net.comparison.require(calls_of(net.caller)[0], rows, rows)
    except (Untraceable, InputError) as obstacle:
        return Unread(str(obstacle))
    places = [f"{free.name} is {free.path}" for free in used if free.name != free.path]
    shapes = tuple(free.name for free in used if not free.name.startswith(_SCALES))
    legend = [f"{', '.join(places)}."] if places else []
    return WithinBounds(claim, (*legend, *notes), shapes, bridge.training_notes)


def _without_idle_abs(formula: Expr, nonnegative: Collection[str] = ()) -> Expr:
    """Libraries take the absolute value of a distance, in case it is a signed lag."""

    def is_nonnegative(node: Expr) -> bool:
        match node:
            case tree.Call("*" | "/", args):
                return all(map(is_nonnegative, args))
            case tree.Param(name):
                return name in nonnegative
            case tree.Number(value):
                return value >= 0
            case tree.Call("abs" | "sqrt") | tree.Reduce("norm"):
                return True
        return False

    def is_idle(node: Expr) -> bool:
        return isinstance(node, tree.Call) and node.name == "abs" and is_nonnegative(node.args[0])

    while idle := {node: node.children[0] for node in tree.walk(formula) if is_idle(node)}:
        formula = tree.substitute(formula, idle)
    return formula


def _dimension(claim: Claim) -> int:
    least = max(least_dimension(claim.formula), claim.domain.least_dimension)
    return claim.domain.dimension or least + 1


def _completed(bridge: Bridge, claim: Claim) -> tuple[Claim, list[str]]:
    """sin(r)/r gets its limit at r = 0 if the library keeps r from 0, and so has a value there."""
    require_formula(claim.formula, claim.domain)
    if not bridge.avoids_zero_distance:
        return claim, []
    meant, notes = as_meant(claim)
    if meant.assumptions != claim.assumptions or meant.formula == claim.formula:
        return claim, []
    rows = usual_sets(claim.domain, _dimension(claim))[0]
    table = calls_of(bridge.net(claim.formula, claim.domain).caller)[0].table(rows, rows)
    return (meant, notes) if np.isfinite(table).all() else (claim, [])
