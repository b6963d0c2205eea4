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
    """Fail a test unless `verify` proves this to be a kernel.

    Args:
        kernel: Anything that `verify` takes: a formula, a catalog name, a `Kernel` or a function.
        domain: Where x and z lie, such as `"[0,inf)"`. The default is that of `verify`.
        assume: Conditions on a formula's parameters: one, such as `"g > 0"`, or a list.
        samples: Objects on which to try a Python function, in place of a domain.
        allow_unknown: Pass as long as no counterexample is found. A function that cannot be traced,
            or that is tried on `samples`, is never proved, so it needs this.
        timeout: Seconds after which to stop. With `KERNELPROOF_CLOCK=cpu` in the environment they
            are seconds of processor time, so that a busy machine fails no test.
        seed: Of the search for a counterexample.

    Returns:
        The `Verdict`.

    Raises:
        AssertionError: With the report, which shows the witness if there is one.

    Examples:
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
