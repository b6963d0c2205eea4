"""A Python function, or any other callable: traced into a formula, or else a black box."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from kernelproof.algebra.kernel import Kernel, Proved
from kernelproof.bridges.recognition import bridged
from kernelproof.errors import InputError
from kernelproof.formula.domain import BOX, parse_domain
from kernelproof.kernels.functions import read_function, verify_function
from kernelproof.kernels.subject import Reading, Request, Subject, proof_of
from kernelproof.trace.refusal import Untraceable
from kernelproof.verdicts.black_boxes import verify_on_samples
from kernelproof.verdicts.verdict import Verdict


class Function(Subject):
    is_general = True

    @staticmethod
    def accepts(value: object) -> bool:
        return callable(value)

    def read(self, request: Request) -> Reading:
        domain = parse_domain("R^n" if request.domain is None else request.domain)
        domain = domain.with_dimension(domain.dimension or request.dimension)
        function = self._applied(request)
        boxes = [each for each in request.candidates if each.shape == BOX]
        *wider, narrowest = boxes if request.domain is None and boxes else [domain]
        for each in wider:
            with suppress(Untraceable, InputError):  # it may refuse negative numbers, say
                return read_function(function, each)
        return read_function(function, narrowest)

    def verify(self, request: Request) -> Verdict:
        function = self._applied(request)
        limits = request.timeout, request.seed
        return verify_function(function, request.domain, *limits, request.property)

    def verify_on_samples(self, request: Request) -> Verdict:
        if request.samples is None or request.domain is not None or request.assume:
            return super().verify_on_samples(request)
        if request.property != "psd":
            raise InputError("samples are tried for the property psd alone; give a domain")
        return verify_on_samples(self.value, request.samples, request.timeout, request.seed)

    def to_kernel(self, request: Request) -> Kernel:
        given = request.values or {}
        proof = proof_of(self.verify(request))
        numbers = tuple(
            (name, value)
            for name, value in given.items()
            if isinstance(value, Real) and not isinstance(value, bool)
        )
        if not numbers:
            return Proved(proof)
        return Proved(proof, numbers, partial(_retraced, _picklable(self.value), request))

    def _applied(self, request: Request) -> Callable[..., Any]:
        if request.assume:
            raise InputError("assume is for a formula's parameters; a function has fixed values")
        function: Callable[..., Any] = bridged(self.value)
        if request.values and function is not self.value:
            name = next(iter(request.values))
            raise InputError(f"set {name} on the {type(self.value).__name__} itself")
        return partial(function, **request.values) if request.values else function


def _retraced(wrapped: Any, request: Request, /, **values: float) -> Kernel:
    changed = replace(request, values={**(request.values or {}), **values})
    return Function(wrapped.func).to_kernel(changed)


def _picklable(function: Callable[..., Any]) -> Any:
    """Even a lambda, so that a kernel which may have to trace it again can still be pickled.

    The wrapper passes attributes on, so `func` of the partial gives the function itself back.
    """
    from joblib import wrap_non_picklable_objects  # slow to import, and seldom needed

    return wrap_non_picklable_objects(partial(function), keep_wrapper=True)
