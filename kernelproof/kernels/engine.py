"""`verify`, for each of the things that a kernel may be given as."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain, parse_domain
from kernelproof.kernels.catalog import named_claim
from kernelproof.kernels.functions import verify_function
from kernelproof.logic.proof import replay
from kernelproof.verdicts.black_boxes import verify_on_samples
from kernelproof.verdicts.decision import read_and_verify
from kernelproof.verdicts.verdict import Verdict

Subject = str | Kernel | Callable[..., Any]


def verify(
    formula: Subject,
    domain: str | None = None,
    assume: str | Iterable[str] = (),
    *,
    samples: Iterable[Any] | None = None,
    timeout: float = 10,
    seed: int = 0,
) -> Verdict:
    """Prove that a formula in x and z, or a catalog name, is a kernel; or refute it.

    A proof covers every point of `domain` and all parameter values that `assume` admits.

    A Python function, or a Gaussian-process kernel of scikit-learn, is traced into a formula. One
    that has none is only searched for a counterexample: among `samples`, if they are given.

    >>> verify("(dot(x,z) + c)^d", assume=["c >= 0", "d in N"]).status
    'proved'
    >>> verify("dot(x,z) - 1").witness.value
    '-1'
    >>> verify(lambda x, z: (x @ z + 1) ** 2)
    <Verdict PROVED  (dot(x, z) + 1)^2 is a kernel on R^n>
    """
    if samples is not None:
        if not callable(formula) or isinstance(formula, Kernel) or domain is not None or assume:
            raise InputError("samples go with a Python function, and without domain or assume")
        return verify_on_samples(formula, samples, timeout, seed)
    if isinstance(formula, Kernel):
        if not assume and (domain is None or parse_domain(domain).within(formula.domain)):
            proof = (formula if domain is None else formula.on(domain)).proof
            replay(proof)
            return Verdict.of_proof(proof)
        domain, formula = domain or str(formula.domain), formula.formula
    if callable(formula):
        if assume:
            raise InputError("assume is for a formula's parameters; a function has fixed values")
        return verify_function(formula, domain, timeout, seed)
    if not isinstance(formula, str):
        raise InputError(
            "verify takes a formula such as 'dot(x,z)', a Kernel or a function, "
            f"not {type(formula).__name__}"
        )
    return read_and_verify(partial(read_with_warnings, formula, domain, assume), timeout, seed)


def read_with_warnings(
    formula: str,
    domain: str | Domain | None,
    assume: str | Iterable[str],
    values: Mapping[str, object] | None = None,
) -> Claim:
    """A formula or a catalog name. See `named_claim` for `values`."""
    claim = named_claim(formula, domain, assume, values)
    for doubt in claim.warnings:
        warnings.warn(doubt, KernelproofWarning, stacklevel=4)
    return claim
