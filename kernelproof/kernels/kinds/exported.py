"""A kernel from `to_sklearn` or `to_gpytorch`. Unlike other code, it has a domain of its own."""

from dataclasses import replace

from kernelproof.bridges.exported import is_exported
from kernelproof.kernels.kinds.function import Function
from kernelproof.kernels.subject import Reading, Request
from kernelproof.verdicts.verdict import Verdict


class Exported(Function):
    is_general = False

    @staticmethod
    def accepts(value: object) -> bool:
        return is_exported(value)

    def read(self, request: Request) -> Reading:
        return super().read(self._with_domain(request))

    def verify(self, request: Request) -> Verdict:
        return super().verify(self._with_domain(request))

    def _with_domain(self, request: Request) -> Request:
        return replace(request, domain=request.domain or str(self.value.proved_family.claim.domain))
