"""Verdicts on functions that have no formula. None of them is `proved`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kernelproof.blackbox.outputs import Outcome, search_samples
from kernelproof.budget import now
from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim, Property
from kernelproof.formula.domain import Domain
from kernelproof.logic.observed import object_text
from kernelproof.trace.calling import Fault, name_of, one_number, outputs
from kernelproof.verdicts.decision import require_limits
from kernelproof.verdicts.verdict import Origin, Verdict

_FLOATS = "This rests on the function's floating-point outputs, so it is evidence and not a proof."
_MAY_BE_ROUNDING = "The cause may lie in the limits of floats rather than in the mathematics."
_TRIED = 20  # samples, before a function that fails on each is taken for a mistake


def black_box_verdict(
    function: Callable[..., Any], domain: Domain, outcome: Outcome, origin: Origin
) -> Verdict:
    claim = _claim_about(function, domain, origin)
    if outcome.witness:
        doubt = [_MAY_BE_ROUNDING] if outcome.witness.kind == "undefined" else []
        origin = replace(origin, notes=(*origin.notes, _FLOATS, *doubt))
        verdict = Verdict.of_witness(claim, outcome.witness)
        return replace(verdict, origin=origin, timed_out=outcome.timed_out)
    reason = f"No counterexample was found in {outcome.calls:,} calls"
    if outcome.timed_out:
        reason += ", when time ran out"
    if outcome.saw_noise:
        reason += "; some outputs looked wrong, but changed with a tiny move or a second call"
    if outcome.rounded_away:
        reason += (
            f". Some calls {outcome.rounded_away.rstrip('.')}, probably through rounding or "
            "underflow, as in arccos(1 + 1e-16) or sqrt(-1e-17)"
        )
    return Verdict("unknown", claim, reason + ".", origin=origin, timed_out=outcome.timed_out)


def unsearched_verdict(
    function: Callable[..., Any], domain: Domain, property: Property, origin: Origin
) -> Verdict:
    claim = replace(_claim_about(function, domain, origin), property=property)
    reason = "A function without a formula is searched for the property psd alone."
    return Verdict("unknown", claim, reason, origin=origin)


def _claim_about(function: Callable[..., Any], domain: Domain, origin: Origin) -> Claim:
    hashable = partial(function)
    return Claim(tree.Opaque(origin.name, hashable, tree.Vector((tree.X, tree.Z)), 1), domain)


def verify_on_samples(
    function: Callable[..., Any], samples: Iterable[Any], timeout: float, seed: int
) -> Verdict:
    require_limits(timeout, seed)
    start = now()
    if isinstance(samples, str | bytes) or not isinstance(samples, Iterable):
        raise InputError(f"samples must be a list of objects, not {type(samples).__name__}")
    is_frame = hasattr(samples, "columns")  # iterating over one gives the names of its columns
    items = list(np.asarray(samples) if is_frame else samples)
    if not items:
        raise InputError("samples is empty")
    outcome = search_samples(_pair_function(function, items), items, int(seed), start + timeout)
    notes = () if outcome.witness else ("Samples can refute a function, but never prove it.",)
    origin = Origin(name_of(function), False, notes, len(items))
    verdict = black_box_verdict(function, Domain(), outcome, origin)
    return replace(verdict, seconds=now() - start)


def _pair_function(function: Callable[..., Any], items: list[Any]) -> Callable[[Any, Any], float]:
    """k(a, b), whether the function takes two objects or two collections of them."""

    def of_objects(a: Any, b: Any) -> float:
        return one_number(outputs(function, _fresh(a), _fresh(b), wary=True))

    def of_collections(a: Any, b: Any) -> float:
        return one_number(outputs(function, _collected([a]), _collected([b]), wary=True))

    faults = []
    for item in items[:_TRIED]:
        try:
            of_objects(item, item)
            return of_objects
        except Fault as fault:
            faults.append(fault)
        try:
            if outputs(function, _collected([item] * 2), _collected([item] * 3)).shape == (2, 3):
                return of_collections
        except Fault:
            continue
    shown = object_text(items[0])
    raise InputError(
        f"{name_of(function)} must return a number for two samples, but "
        f"k({shown}, {shown}) {faults[0]}"
    )


def _fresh(item: Any) -> Any:
    """A copy of a plain container, in case the function changes its arguments."""
    return item.copy() if isinstance(item, np.ndarray | list | set | dict) else item


def _collected(items: list[Any]) -> Any:
    is_numeric = isinstance(items[0], np.ndarray | list | tuple | float | int)
    try:
        return np.array(items, dtype=float).reshape(len(items), -1) if is_numeric else items
    except (TypeError, ValueError):
        return items
