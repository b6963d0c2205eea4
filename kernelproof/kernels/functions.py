"""Verdicts on Python functions: about the traced formula if there is one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from kernelproof.blackbox.outputs import search_domain
from kernelproof.bridges.bridge import Bridge
from kernelproof.budget import now
from kernelproof.errors import InputError
from kernelproof.falsify.rounded import RoundedSource
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim, read_property
from kernelproof.formula.domain import Domain, parse_domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.printing import short_text
from kernelproof.formula.reading import default_domain
from kernelproof.formula.shapes import least_dimension
from kernelproof.kernels.objects import trace_object, training_of
from kernelproof.kernels.subject import Reading
from kernelproof.trace.calling import Caller, name_of, probe
from kernelproof.trace.net.comparison import Disagreement
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.tracing import trace_kernel
from kernelproof.verdicts.black_boxes import black_box_verdict, unsearched_verdict
from kernelproof.verdicts.decision import require_limits
from kernelproof.verdicts.training import Unread
from kernelproof.verdicts.verdict import Origin, Verdict

_SEPARATE_DIMENSIONS = 3  # that are traced one by one, for a function that needs to know which
_OTHER_DIMENSIONS = (*range(3, 33), 1)  # for an object that does not say which it takes
_LEAST_SECONDS = 0.05
_FULL_DIGITS = 10**14  # a float with a numerator this long was computed, not typed


def verify_function(
    function: Callable[..., Any],
    domain: str | None,
    timeout: float,
    seed: int,
    property: str = "psd",
) -> Verdict:
    require_limits(timeout, seed)
    if isinstance(function, type):
        raise InputError(f"{function.__name__} is a class; give an instance, {function.__name__}()")
    start = now()
    verdict = _Inquiry(function, domain, start + timeout, int(seed), property).verdict()
    return replace(verdict, seconds=now() - start)


def read_function(function: Callable[..., Any], domain: Domain) -> Reading:
    """Raises `Untraceable` for a function that has no formula on this domain."""
    training = None
    if isinstance(function, Bridge):
        trace, training = trace_object(function, domain), training_of(function, domain)
    else:
        trace = trace_kernel(probe(function, domain)[0], domain)
    name, kind = name_of(function), np.dtype(trace.net.caller.dtype).name
    note = (
        f"The verdict is about this formula, which was traced from {name} "
        f"and agrees with it on samples of {kind}."
    )
    return Reading(
        Claim(trace.formula, domain),
        origin=Origin(name, True, (note, *trace.notes), training=training),
        source=RoundedSource,
        check_witness=trace.net.check_witness,
    )


def _probed(function: Callable[..., Any], domain: Domain) -> tuple[Caller, int]:
    if not isinstance(function, Bridge):
        return probe(function, domain)
    caller = Caller(function, "matrices")
    usual = domain.dimension or max(2, function.least_dimension, domain.least_dimension)
    if (fault := caller.fault_in(domain, usual)) is None:
        return caller, usual
    for size in () if domain.dimension else _OTHER_DIMENSIONS:
        if caller.fault_in(domain, size) is None:
            return caller, size
    raise InputError(f"{function.__name__} has no values on {domain}: {fault}")


class _Inquiry:
    def __init__(
        self,
        function: Callable[..., Any],
        domain: str | None,
        deadline: float,
        seed: int,
        property: str,
    ) -> None:
        self.function, self.deadline, self.seed = function, deadline, seed
        self.property = read_property(property)
        self.is_open = domain is None
        self.domain = Domain() if domain is None else parse_domain(domain)
        if isinstance(function, Bridge):
            function.require_fit(self.domain)
            self._narrow(function.dimension)
        self.caller, self.dimension = _probed(function, self.domain)
        if self.domain.dimension is None and self._takes_one_dimension(self.caller):
            self._narrow(self.dimension)

    def _takes_one_dimension(self, caller: Caller) -> bool:
        others = self.dimension + 1, 2 * self.dimension
        return self.dimension == 1 or all(caller.fault_in(self.domain, size) for size in others)

    def _narrow(self, dimension: int | None) -> None:
        if dimension is None or self.domain.dimension is not None:
            return
        narrow = self.domain.with_dimension(dimension)
        if not self.is_open:
            raise InputError(
                f"{name_of(self.function)} gives a number only for points with {dimension} "
                f"coordinate(s), so it does not apply on {self.domain}; {narrow} would fit"
            )
        self.domain = narrow

    def verdict(self) -> Verdict:
        try:
            try:
                return self._traced(self.domain)
            except NeedsDimension as need:
                return self._by_dimension(need.where)
        except Untraceable as obstacle:
            note = f"It could not be traced, as {obstacle}, so it cannot be proved."
            return self._searched(
                note, obstacle.points if isinstance(obstacle, Disagreement) else None
            )

    def _traced(self, domain: Domain, share: float = 1) -> Verdict:
        reading = read_function(self.function, domain).asking(self.property)
        claim, origin = reading.claim, reading.origin
        assert origin
        nodes = list(tree.walk(claim.formula))
        is_indexed = any(isinstance(node, tree.Select) for node in nodes)
        is_reduced = any(isinstance(node, tree.Reduce) or node == tree.N for node in nodes)
        if self.is_open and domain.dimension is None and is_indexed and not is_reduced:
            claim = replace(claim, domain=default_domain(claim.formula))
        seconds = max(share * (self.deadline - now()), _LEAST_SECONDS)
        verdict = replace(reading, claim=claim).verify(seconds, self.seed)
        long = [n for n in nodes if isinstance(n, tree.Number) and n.value.numerator > _FULL_DIGITS]
        if verdict.status == "unknown" and long:
            advice = (
                f"Python rounded {short_text(long[0])} before the trace saw it; a proof may need "
                "the exact number, as in 5*r/3 for 5/3*r, or np.sqrt(3) inside the function."
            )
            origin = replace(origin, notes=(*origin.notes, advice))
        verdict = replace(verdict, origin=origin)
        is_open = claim.domain.dimension is None
        return self._with_fewer(verdict) if verdict.proof and is_open else verdict

    def _with_fewer(self, verdict: Verdict) -> Verdict:
        """Python cuts `x[:3]` short on two coordinates, where the formula does not apply."""
        least, unproved = least_dimension(verdict.claim.formula), []
        taken = (n for n in range(1, least) if self.caller.fault_in(self.domain, n) is None)
        for place, size in enumerate(taken):
            if place == _SEPARATE_DIMENSIONS:
                unproved.append(size)
                break
            other = None
            with suppress(Untraceable):
                other = self._traced(self.domain.with_dimension(size), 1 / _SEPARATE_DIMENSIONS)
            if other is not None and other.witness:
                return other
            if other is None or not other.proof:
                unproved.append(size)
        if not unproved:
            return verdict
        assert verdict.origin
        note = (
            f"The proof is for points of {least} or more coordinates, though the code takes fewer."
        )
        return replace(verdict, origin=replace(verdict.origin, notes=(*verdict.origin.notes, note)))

    def _by_dimension(self, place: str) -> Verdict:
        """A counterexample in one dimension settles it; proofs in a few do not."""
        proved = []
        sizes = range(1, self.dimension + _SEPARATE_DIMENSIONS)
        taken = [size for size in sizes if self.caller.fault_in(self.domain, size) is None]
        for domain in map(self.domain.with_dimension, taken[:_SEPARATE_DIMENSIONS]):
            verdict = self._traced(domain, share=1 / _SEPARATE_DIMENSIONS)
            if verdict.witness:
                return verdict
            if verdict.proof:
                proved.append(str(domain))
        note = (
            f"It needs the number of coordinates{place}, so it is traced one dimension at a time."
        )
        if proved:
            note += f" It is proved on {', '.join(proved)}."
        return self._searched(f"{note} For a proof, give a domain with a fixed dimension.")

    def _searched(self, note: str, lead: Floats | None = None) -> Verdict:
        is_trainable = isinstance(self.function, Bridge) and self.function.is_trainable
        training = Unread("it has no formula here") if is_trainable else None
        origin = Origin(name_of(self.function), False, (note,), training=training)
        if self.property != "psd":
            return unsearched_verdict(self.function, self.domain, self.property, origin)
        outcome = search_domain(
            self.caller, self.domain, self.dimension, self.seed, self.deadline, lead
        )
        return black_box_verdict(self.function, self.domain, outcome, origin)
