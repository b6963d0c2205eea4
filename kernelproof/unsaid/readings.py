"""The claim that a writer means, from the one that was written."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Real

from kernelproof.budget import EXHAUSTION, Budget
from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions, parse_assumptions, require_satisfiable
from kernelproof.formula.claim import Claim
from kernelproof.formula.numbers import exact_number, number_text
from kernelproof.formula.parser import require_readable_text
from kernelproof.formula.printing import short_text
from kernelproof.logic.context import Context
from kernelproof.logic.symbolic.normal import context_of
from kernelproof.logic.symbolic.poly import TooLarge
from kernelproof.unsaid.limits import Completion
from kernelproof.unsaid.parameters import Need, unmet_needs
from kernelproof.unsaid.series import NoExpansion

_WORK = 60_000  # for each reading; the Matérn function takes about a hundredth
_MAX_SIZE = 5_000  # nodes
_MAX_TURNS = 4  # a condition may only follow from others, as nu != 0 does from nu >= 0
_GIVING_UP = (*EXHAUSTION, TooLarge, InputError)


def as_meant(
    claim: Claim, positive: bool = False, values: Mapping[str, object] | None = None
) -> tuple[Claim, list[str]]:
    """The claim, and a sentence for each thing that was read into it.

    With `values`, the result is only meant for those values of the parameters.
    """
    notes = []
    given = {
        name: f"{name} = {number_text(exact_number(value, name))}"
        for name, value in (values or {}).items()
        if name in claim.parameters and isinstance(value, Real)
    }
    if positive and (signs := _positive(claim)):
        claim = _assuming(claim, signs)
        notes.append(f"Parameters without an assumption are positive: {', '.join(signs)}.")
    if claim.formula.size > _MAX_SIZE:
        return claim, notes
    with suppress(*_GIVING_UP):
        if needs := _needed(claim, given.values()):
            claim = _assuming(claim, needs)
            notes.append(
                f"The formula has a value only if {' and '.join(needs)}, so that is assumed."
            )
    try:
        claim, stated = _with_limits(claim, given.values())
    except NoExpansion:
        stated = [] if given else _advice(claim)
    except _GIVING_UP:
        stated = []
    return claim, [*notes, *stated]


def _positive(claim: Claim) -> list[str]:
    bounded = {node.name for c in claim.assumptions.conditions for node in c.unknowns}
    vectors = [name for name, kind in claim.unknowns.items() if kind == "vector"]
    free = [n for n in (*claim.parameters, *vectors) if n not in claim.assumptions.names | bounded]
    return [f"{name} > 0" for name in free]


def _with_texts(claim: Claim, texts: Iterable[str]) -> Assumptions:
    return parse_assumptions([*claim.assumptions.texts, *texts])


def _assuming(claim: Claim, texts: Iterable[str]) -> Claim:
    assumptions = _with_texts(claim, texts)
    require_satisfiable(assumptions, claim.domain.dimension, claim.least_dimension)
    return replace(claim, assumptions=assumptions)


def _context(claim: Claim, texts: Iterable[str]) -> Context:
    return context_of(claim.domain, _with_texts(claim, texts), Budget(_WORK))


def _needed(claim: Claim, given: Iterable[str]) -> list[str]:
    """Raises `InputError` if they contradict what is given. The verdict then shows the gap."""
    found: dict[tuple[tree.Expr, tree.Expr], Need] = {}
    for _ in range(_MAX_TURNS if claim.parameters or claim.unknowns else 0):
        needs = unmet_needs(_context(claim, [*given, *map(str, found.values())]), claim.formula)
        # One on a single parameter may settle those on products of it.
        for need in [n for n in needs if not n.expr.children] or needs:
            signs = found.get((need.expr, need.bound), need).signs & need.signs
            if not signs - {0}:
                raise InputError("the formula has a value for no or almost no parameters")
            found[need.expr, need.bound] = replace(need, signs=signs)
        if not needs:
            break
    texts = list(map(str, found.values()))
    if texts:
        _assuming(claim, [*given, *texts])
    return texts


def _with_limits(claim: Claim, texts: Iterable[str]) -> tuple[Claim, list[str]]:
    completion = Completion(_context(claim, texts))
    formula = completion.of(claim.formula)
    if not completion.limits:
        return claim, []
    require_readable_text(formula)
    notes = [
        f"Where x = z, {'the formula' if part == claim.formula else short_text(part, 60)} "
        f"has no value, and is read as its limit, {short_text(limit)}."
        for part, limit in completion.limits.items()
    ]
    return replace(claim, formula=formula), notes


def _advice(claim: Claim) -> list[str]:
    """For a formula whose limit depends on the sign of a parameter."""
    doubtful = [name for name in claim.parameters if -1 in claim.assumptions.interval(name).signs]
    signs = [f"{name} > 0" for name in doubtful]
    with suppress(NoExpansion, *_GIVING_UP):
        if signs and _with_limits(_assuming(claim, signs), ())[1]:
            return [f"With {' and '.join(signs)} it would be read with its limit where x = z."]
    return []
