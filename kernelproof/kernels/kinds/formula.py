"""A formula in the plain language."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from kernelproof.algebra.kernel import Kernel, Proved
from kernelproof.algebra.parameters import unchangeable
from kernelproof.budget import now
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import Claim, read_claim
from kernelproof.formula.domain import Domain, parse_domain
from kernelproof.kernels.arrays import with_declarations
from kernelproof.kernels.subject import Reading, Request, Subject, proof_of, warn_of_doubts
from kernelproof.kernels.values import bind
from kernelproof.unsaid.readings import as_meant


class Formula(Subject):
    """Other kinds of text derive from it, and override `accepts`, `is_general` and `parse`."""

    is_general = True

    @staticmethod
    def accepts(value: object) -> bool:
        return isinstance(value, str)

    def parse(self, request: Request) -> Reading:
        """The claim exactly as it is written."""
        claim = read_claim(self.value, self.domain_for(request), request.assume)
        return Reading(claim, claim.notes)

    def domain_for(self, request: Request) -> Domain | None:
        if request.domain is not None:
            return parse_domain(request.domain)
        return Domain(dimension=request.dimension) if request.dimension else None

    def read(self, request: Request) -> Reading:
        """The claim as it is meant. With `request.values`, the caller must put those in."""
        if request.values:
            request = replace(request, assume=with_declarations(request.assume, request.values))
        reading = self.parse(request)
        if request.warns:
            warn_of_doubts(reading.claim)
        claim, notes = as_meant(reading.claim, request.positive, request.values)
        return replace(reading, claim=claim, notes=(*reading.notes, *notes))

    def to_kernel(self, request: Request) -> Kernel:
        start, given = now(), {k: unchangeable(v) for k, v in (request.values or {}).items()}
        request = replace(request, assume=parse_assumptions(request.assume).texts, values=given)
        reading = self.read_in_time(request)
        bound = replace(reading, claim=bind(reading.claim, given))
        proof = proof_of(bound.verify(request.timeout, request.seed, start))
        template, own = self.opened(request)
        remake, reread = partial(template._remade, request), partial(template._reread, request)
        return Proved(proof, tuple({**own, **given}.items()), remake, reread)

    def opened(self, request: Request) -> tuple["Formula", Mapping[str, Any]]:
        """The text without the values that it gives to parameters itself, and those values."""
        return self, {}

    def _remade(self, request: Request, /, **values: Any) -> Kernel:
        return self.to_kernel(replace(request, values=values))

    def _reread(self, request: Request, /, **values: Any) -> Claim:
        return self.read(replace(request, values=values, warns=False)).claim
