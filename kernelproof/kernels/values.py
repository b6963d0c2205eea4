"""Numbers in place of a claim's parameters."""

from collections.abc import Mapping
from dataclasses import replace

from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.numbers import exact_number, number_expr
from kernelproof.formula.tree import Expr
from kernelproof.kernels.arrays import with_arrays


def bind(claim: Claim, values: Mapping[str, object] | None = None) -> Claim:
    """Put in a value for every parameter and array: the given one, or what assumptions fix."""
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
    if claim.unknowns:
        claim = with_arrays(claim, values or {}, numbers)
    return replace(claim, formula=with_numbers(claim.formula, known), assumptions=Assumptions())


def known_values(claim: Claim, given: Mapping[str, object]) -> dict[str, object]:
    """The given values, and those that the assumptions fix."""
    names = claim.parameters
    settable = (*names, *claim.unknowns)
    for name in sorted(given.keys() - set(settable)):
        known = f"its parameters are {', '.join(settable)}" if settable else "it has none"
        raise InputError(f"{name} is not a parameter of the formula; {known}")
    values = {name: given.get(name, claim.assumptions.interval(name).only_value) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def with_numbers(formula: Expr, values: Mapping[str, object]) -> Expr:
    return tree.substitute(formula, {tree.Param(n): number_expr(v, n) for n, v in values.items()})
