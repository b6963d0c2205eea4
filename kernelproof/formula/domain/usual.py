"""The domains that are tried when none is given, or when a claim fails on its own."""

from collections.abc import Iterator

from kernelproof.formula.domain.points import Domain
from kernelproof.formula.domain.product import product
from kernelproof.formula.domain.reading import parse_domain
from kernelproof.formula.domain.shapes import BALL

_NAMES = (
    *["R", "nonzero", "[0,inf)", "(0,inf)", "[-1,1]", "[0,1]", "ball", "(0,1)"],
    *["N", "sphere", "simplex", "{0,1}"],
)
_USUAL = [parse_domain(f"{name}^n") for name in _NAMES]


def usual_domains(dimension: int | None) -> list[Domain]:
    """Widest first: none of them includes an earlier one."""
    return [domain.with_dimension(dimension) for domain in _USUAL]


def usual_parts(domain: Domain) -> Iterator[Domain]:
    """The usual domains inside this one, widest first. In a product, one factor is narrowed."""
    factors = domain.factors
    for usual in _USUAL:
        for position, factor in enumerate(factors):
            part = usual.with_dimension(factor.dimension)
            if part.dimension == 1 and (part.shape.unit_power or part.is_binary):
                continue  # two points or one
            if part.dimension == 1 and part.shape == BALL:
                part = part.coordinate()
            if part != factor and part.within(factor):
                others = [*factors[:position], part, *factors[position + 1 :]]
                yield product(others) if len(others) > 1 else part
