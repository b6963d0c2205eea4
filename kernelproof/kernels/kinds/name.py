"""A name from the catalog, such as `matern` or `matern(nu=1.5)`."""

from collections.abc import Mapping
from typing import Any

from kernelproof.formula.domain import Domain
from kernelproof.formula.numbers import plain_number
from kernelproof.kernels.catalog import is_name, named_claim, with_open_parameters
from kernelproof.kernels.kinds.formula import Formula
from kernelproof.kernels.subject import Reading, Request


class CatalogName(Formula):
    is_general = False

    @staticmethod
    def accepts(value: object) -> bool:
        return isinstance(value, str) and is_name(value)

    def parse(self, request: Request) -> Reading:
        domain: str | Domain | None = request.domain
        if domain is None and request.chooses_domain:
            domain = Domain(dimension=request.dimension)
        return Reading(named_claim(self.value, domain, request.assume, request.values))

    def opened(self, request: Request) -> tuple[Formula, Mapping[str, Any]]:
        template, own = with_open_parameters(self.value, request.assume)
        return CatalogName(template), {name: plain_number(value) for name, value in own.items()}
