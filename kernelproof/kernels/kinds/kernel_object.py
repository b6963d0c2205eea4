"""A `Kernel`, which carries its proof."""

from dataclasses import replace

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.formula.domain import parse_domain
from kernelproof.kernels.kinds.formula import Formula
from kernelproof.kernels.subject import Reading, Request, Subject
from kernelproof.verdicts.verdict import Verdict


class KernelObject(Subject):
    value: Kernel

    @staticmethod
    def accepts(value: object) -> bool:
        return isinstance(value, Kernel)

    def read(self, request: Request) -> Reading:
        if request.assume or request.values:
            raise InputError("a Kernel has no parameters left to give values or assumptions")
        kernel = self.value if request.domain is None else self.value.on(request.domain)
        return Reading(kernel.claim, proof=kernel.proof)

    def verify(self, request: Request) -> Verdict:
        """What its own proof does not cover is asked of its formula."""
        domain, own = request.domain, self.value.domain
        if not request.assume and (domain is None or parse_domain(domain).within(own)):
            return super().verify(request)
        return Formula(self.value.formula).verify(replace(request, domain=domain or str(own)))

    def to_kernel(self, request: Request) -> Kernel:
        changed = KernelObject(self.value.with_parameters(**request.values or {}))
        return Subject.to_kernel(changed, replace(request, values=None))
