"""For your own test suite."""

from collections.abc import Iterable
from typing import Any

from kernelproof.kernels.front_door import KernelLike, verify
from kernelproof.verdicts.verdict import Verdict

__all__ = ["assert_kernel"]


def assert_kernel(
    kernel: KernelLike,
    domain: str | None = None,
    assume: str | Iterable[str] = (),
    *,
    samples: Iterable[Any] | None = None,
    allow_unknown: bool = False,
    timeout: float = 10,
    seed: int = 0,
) -> Verdict:
    """Raise `AssertionError`, with the witness, unless `verify` proves this to be a kernel.

    A function that cannot be traced, or that is tried on `samples`, is never proved. With
    `allow_unknown` it passes as long as no counterexample is found.

    >>> assert_kernel(lambda x, z: min(x, z), "[0,inf)").status
    'proved'
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    verdict = verify(kernel, domain, assume, samples=samples, timeout=timeout, seed=seed)
    if verdict.witness:
        raise AssertionError(str(verdict))
    if verdict.status != "proved" and not allow_unknown:
        raise AssertionError(f"{verdict}\n\n  To accept this, pass allow_unknown=True.")
    return verdict
