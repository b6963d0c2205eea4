"""The one place that decides what kind of thing a user has called a kernel."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from numpy.typing import ArrayLike

from kernelproof.algebra.kernel import Kernel
from kernelproof.budget import uncounted
from kernelproof.errors import InputError
from kernelproof.kernels import kinds
from kernelproof.kernels.subject import Request, Subject
from kernelproof.verdicts.verdict import Verdict

KernelLike = str | Kernel | Callable[..., Any]


def verify(
    formula: KernelLike,
    domain: str | None = None,
    assume: str | Iterable[str] = (),
    *,
    property: str = "psd",
    positive: bool = False,
    samples: Iterable[Any] | None = None,
    timeout: float = 10,
    seed: int = 0,
) -> Verdict:
    """Prove that a function is a kernel, or refute it with an exact counterexample.

    A proof covers every finite set of points in `domain`, and all parameter values that `assume`
    admits. Code is traced into a formula. If it has none, it is only searched for a counterexample.

    Args:
        formula: A formula in x and z, such as `"exp(-g*norm(x-z)^2)"`, or one in LaTeX; a catalog
            name, such as `"matern(nu=1.5)"`; a `Kernel`; a Python function of two points or of two
            arrays of rows, in NumPy or torch; or a kernel of scikit-learn, GPyTorch or GSTools.
        domain: Where x and z lie, such as `"R^3"`, `"[0,inf)"` or `"sphere^n"`. By default it is
            the own domain of a name or a `Kernel`, and otherwise all real points that the formula
            takes.
        assume: Conditions on a formula's parameters: one, such as `"g > 0"`, or a list. A parameter
            without any ranges over all real numbers.
        property: What is claimed. "psd" says that it is a kernel; "strict", that the Gram matrix
            of distinct points is positive definite; "cnd", that it is conditionally negative
            definite; and "variogram", that it is "cnd" and 0 where x = z.
        positive: Whether to assume that every parameter without an assumption is positive.
        samples: Objects of any type on which to try a Python function, in place of a domain. They
            can refute it, but never prove it.
        timeout: Seconds after which to stop. The searches end by counted work, usually well before
            that, and a verdict that the clock cut short has `timed_out` set.
        seed: Of the search for a counterexample. The same seed gives the same witness.

    Returns:
        A `Verdict`, whose `status` is "proved", "refuted", "undefined" or "unknown".

    Raises:
        InputError: If an argument cannot be used as given. Text that is no formula, or that could
            be read in two ways, raises the subclass `FormulaError`.

    Examples:
        >>> verify("(dot(x,z) + c)^d", assume=["c >= 0", "d in N"]).status
        'proved'
        >>> verify("dot(x,z) - 1").witness.value
        '-1'
        >>> verify(lambda x, z: (x @ z + 1) ** 2)
        <Verdict PROVED  (dot(x, z) + 1)^2 is a kernel on R^n>
    """
    subject = subject_of(formula)
    request = Request(
        domain,
        assume,
        samples=samples,
        timeout=timeout,
        seed=seed,
        positive=positive,
        property=property,
    )
    return subject.verify(request) if samples is None else subject.verify_on_samples(request)


def kernel(
    formula: KernelLike,
    /,
    domain: str | None = None,
    assume: str | Iterable[str] = (),
    *,
    positive: bool = False,
    **params: ArrayLike,
) -> Kernel:
    """Prove a formula, a catalog name or a function, and return it as a `Kernel`.

    Args:
        formula: Anything that `verify` takes.
        domain: As for `verify`. The kernel refuses points outside it.
        assume: Conditions that the values must meet. An equation such as `"c = 1"` gives a value.
        positive: Require a positive value for each parameter that has no assumption.
        **params: A number for each parameter of a formula and an array for each vector or matrix,
            or keyword arguments for a function. A catalog name has defaults.
            `Kernel.with_parameters` changes them later.

    Returns:
        A `Kernel`, which can be called, combined with others, and given to an estimator.

    Raises:
        NotAKernelError: If it is refuted, or undefined somewhere. The error has the `verdict`.
        UnprovedKernelError: If it is neither proved nor refuted. This has the `verdict` too.
        InputError: If a parameter has no value, or an argument cannot be used as given.

    Examples:
        >>> kernel("(x*z + c)^2", c=1)(1, 2)
        9.0
        >>> kernel("(x*z + c)^2", c=1).with_parameters(c=2)(1, 2)
        16.0
    """
    return subject_of(formula).to_kernel(Request(domain, assume, params, positive=positive))


def subject_of(value: object) -> Subject:
    for kind in _kinds():
        if kind.accepts(value):
            return kind(value)
    raise InputError(
        "a kernel is given as a formula such as 'dot(x,z)', a Kernel or a function, "
        f"not {type(value).__name__}"
    )


@cache
def _kinds() -> list[type[Subject]]:
    return sorted(_defined_kinds(), key=lambda kind: kind.is_general)


def _defined_kinds() -> Iterator[type[Subject]]:
    for file in pkgutil.iter_modules(kinds.__path__, f"{kinds.__name__}."):
        for item in vars(uncounted(importlib.import_module)(file.name)).values():
            if isinstance(item, type) and item.__module__ == file.name and Subject in item.__mro__:
                yield item
