"""A `Kernel` from a formula, by way of a proof."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from kernelproof.algebra.kernel import Kernel, Proved
from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions, parse_assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.numbers import exact_number, number_expr, plain_number
from kernelproof.formula.tree import Expr
from kernelproof.kernels.catalog import with_open_parameters
from kernelproof.kernels.engine import read_with_warnings, verify
from kernelproof.verdicts.decision import read_and_verify


def kernel(
    formula: str | Callable[..., Any],
    /,
    domain: str | None = None,
    assume: str | Iterable[str] = (),
    **params: float,
) -> Kernel:
    """A formula, a catalog name or a function as a `Kernel`, with a value for each parameter.

    Raises `NotAKernelError` if it is refuted or undefined, and `UnprovedKernelError` if that
    is unknown. Both carry the `verdict`.

    >>> kernel("(x*z + c)^2", c=1)(1, 2)
    9.0
    >>> kernel("(x*z + c)^2", c=1).with_parameters(c=2)(1, 2)
    16.0
    """
    assume = parse_assumptions(assume).texts
    values: dict[str, Any]
    if callable(formula):
        verdict = verify(partial(formula, **params) if params else formula, domain, assume)
        values = {
            name: value
            for name, value in params.items()
            if isinstance(value, Real) and not isinstance(value, bool)
        }
        remake = partial(_retraced, _picklable(formula), domain, **params) if values else None
    else:
        verdict = read_and_verify(
            lambda: bind(read_with_warnings(formula, domain, assume, params), params)
        )
        template, own = with_open_parameters(formula, assume)
        values = {name: plain_number(value) for name, value in own.items()} | params
        remake = partial(kernel, template, domain, assume)
    verdict.require_proved()
    assert verdict.proof is not None
    return Proved(verdict.proof, tuple(values.items()), remake)


def _retraced(wrapped: Any, domain: str | None, /, **params: float) -> Kernel:
    return kernel(wrapped.func, domain, (), **params)


def _picklable(function: Callable[..., Any]) -> Any:
    """Even a lambda, so that a kernel which may have to trace it again can still be pickled.

    The wrapper passes attributes on, so `func` of the partial gives the function itself back.
    """
    from joblib import wrap_non_picklable_objects  # slow to import, and seldom needed

    return wrap_non_picklable_objects(partial(function), keep_wrapper=True)


def bind(claim: Claim, values: Mapping[str, object] | None = None) -> Claim:
    """Put in a number for every parameter: the given one, or the one that assumptions fix."""
    assumptions, known = claim.assumptions, known_values(claim, values or {})
    for name in claim.parameters:
        if name not in known:
            raise InputError(
                f"the parameter {name} needs a value: {name}=1 in Python, "
                f'or --assume "{name} = 1" on the command line'
            )
    numbers = {name: exact_number(value, name) for name, value in known.items()}
    if "n" in assumptions.names and claim.domain.dimension is None:
        raise InputError("an assumption on n needs a domain of one dimension here, such as R^3")
    if not assumptions.admits(numbers, claim.least_dimension):
        raise InputError(f"the values do not satisfy {', '.join(assumptions.texts)}")
    return replace(claim, formula=with_numbers(claim.formula, known), assumptions=Assumptions())


def known_values(claim: Claim, given: Mapping[str, object]) -> dict[str, object]:
    """The given values, and those that the assumptions fix."""
    names = claim.parameters
    for name in sorted(given.keys() - set(names)):
        known = f"its parameters are {', '.join(names)}" if names else "it has none"
        raise InputError(f"{name} is not a parameter of the formula; {known}")
    values = {name: given.get(name, claim.assumptions.interval(name).only_value) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def with_numbers(formula: Expr, values: Mapping[str, object]) -> Expr:
    return tree.substitute(formula, {tree.Param(n): number_expr(v, n) for n, v in values.items()})
