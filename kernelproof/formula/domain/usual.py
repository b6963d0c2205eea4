"""The domains that are tried when none is given, or when a claim fails on its own."""

from kernelproof.formula.domain.points import Domain
from kernelproof.formula.domain.reading import parse_domain

_NAMES = (
    *["R", "nonzero", "[0,inf)", "(0,inf)", "[-1,1]", "[0,1]", "ball", "(0,1)"],
    *["N", "sphere", "simplex", "{0,1}"],
)
_USUAL = [parse_domain(f"{name}^n") for name in _NAMES]


def usual_domains(dimension: int | None) -> list[Domain]:
    """Widest first: none of them includes an earlier one."""
    return [domain.with_dimension(dimension) for domain in _USUAL]
