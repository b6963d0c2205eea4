"""A formula in the plain language."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from kernelproof.algebra.kernel import Kernel, Proved
from kernelproof.budget import now
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import Domain
from kernelproof.kernels.subject import Reading, Request, Subject, proof_of, warn_of_doubts
from kernelproof.kernels.values import bind


class Formula(Subject):
    """Other kinds of text derive from it, and override `accepts`, `is_general` and `parse`."""

    is_general = True

    @staticmethod
    def accepts(value: object) -> bool:
        return isinstance(value, str)

    def parse(self, request: Request) -> Reading:
        """The claim exactly as it is written."""
        domain: str | Domain | None = request.domain
        if domain is None and request.dimension:
            domain = Domain(dimension=request.dimension)
        return Reading(read_claim(self.value, domain, request.assume))

    def read(self, request: Request) -> Reading:
        reading = self.parse(request)
        if request.warns:
            warn_of_doubts(reading.claim)
        return reading

    def to_kernel(self, request: Request) -> Kernel:
        start, given = now(), request.values or {}
        request = replace(request, assume=parse_assumptions(request.assume).texts, values=given)
        reading = self.read_in_time(request)
        bound = replace(reading, claim=bind(reading.claim, given))
        proof = proof_of(bound.verify(request.timeout, request.seed, start))
        template, own = self.opened(request)
        return Proved(proof, tuple({**own, **given}.items()), partial(template._remade, request))

    def opened(self, request: Request) -> tuple["Formula", Mapping[str, Any]]:
        """The text without the values that it gives to parameters itself, and those values."""
        return self, {}

    def _remade(self, request: Request, /, **values: Any) -> Kernel:
        return self.to_kernel(replace(request, values=values))
