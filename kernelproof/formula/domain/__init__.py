"""The sets of points on which a claim is made."""

from kernelproof.formula.domain.points import Domain
from kernelproof.formula.domain.reading import parse_domain
from kernelproof.formula.domain.shapes import BALL, BOX, NONZERO, SIMPLEX, SPHERE, Shape
from kernelproof.formula.domain.usual import usual_domains

__all__ = [
    "BALL",
    "BOX",
    "NONZERO",
    "SIMPLEX",
    "SPHERE",
    "Domain",
    "Shape",
    "parse_domain",
    "usual_domains",
]
