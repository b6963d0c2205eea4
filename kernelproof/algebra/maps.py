"""Functions of one point, given as formulas in x or as Python callables."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from kernelproof.errors import ClosureError, FormulaError, InputError
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain, parse_domain, usual_domains
from kernelproof.formula.numbers import number_expr
from kernelproof.formula.printing import short_text
from kernelproof.formula.reading import read_function
from kernelproof.formula.shapes import FixedDimensionError, follows_inputs, length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.trace.tracing import trace_map

Map = str | Sequence[str | float] | Callable[[Any], Any]


def frozen(map: Map) -> Map:
    """A list becomes a tuple, so that the kernel that holds it can be hashed."""
    return tuple(map) if isinstance(map, list) else map


def read_map(map: Map, returns: int | None = None) -> Expr:
    """One formula, a list of scalar formulas, or a Python function of a 1-D array.

    A function becomes a formula if it can be traced, and otherwise stays opaque.
    """
    if callable(map):
        if (traced := trace_map(map, returns)) is not None:
            return traced
        name = getattr(map, "__name__", "")
        return tree.Opaque(name if name.isidentifier() else "phi", map, tree.X, returns)
    if isinstance(map, str):
        expr = read_function(map)
    elif isinstance(map, Sequence) and map:
        items = (
            read_function(m) if isinstance(m, str) else number_expr(m, "a feature") for m in map
        )
        expr = tree.Vector(tuple(items))
    else:
        raise InputError(f"expected a formula in x, a list of them, or a function, not {map!r}")
    if names := tree.parameters(expr):
        raise InputError(f"{short_text(expr)} has the parameter {names[0]}; write in its value")
    return expr


def where_defined(
    build: Callable[[Domain], Lemma], expr: Expr, domain: str | None, target: Domain | None = None
) -> Lemma:
    """Build on the domain that is given, or else on the widest usual one that works."""
    if domain is not None:
        return build(parse_domain(domain))
    errors = []
    for candidate in _candidates(expr, target or Domain()):
        try:
            return build(candidate)
        except ClosureError as error:
            errors.append(error)
    raise ClosureError(f"{errors[0]}; give a domain on which it holds")


def dimension_for(expr: Expr, scalar: bool = False) -> int | None:
    """None if every dimension fits."""
    try:
        return 1 if length(expr, None) != 1 and scalar else None
    except FixedDimensionError as error:
        return error.dimension
    except FormulaError:
        length(expr, 1)  # as in ["x", "x^2"], where x has to be a number
        return 1


def _candidates(expr: Expr, target: Domain) -> Iterator[Domain]:
    """`target` is where the map must lead. One that acts per coordinate keeps the dimension."""
    dimension = dimension_for(expr) or (target.dimension if follows_inputs(expr) else None)
    yield from (domain for domain in usual_domains(dimension) if domain.is_solid)
    yield target.with_dimension(dimension) if target.has_dimension(dimension) else target
