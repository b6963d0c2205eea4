"""The sets of points on which a claim is made."""

from kernelproof.formula.domain.points import Domain
from kernelproof.formula.domain.product import Product, product
from kernelproof.formula.domain.reading import parse_domain
from kernelproof.formula.domain.shapes import BALL, BOX, NONZERO, SIMPLEX, SPHERE, Shape
from kernelproof.formula.domain.usual import usual_domains, usual_parts

__all__ = [
    "BALL",
    "BOX",
    "NONZERO",
    "SIMPLEX",
    "SPHERE",
    "Domain",
    "Product",
    "Shape",
    "parse_domain",
    "product",
    "usual_domains",
    "usual_parts",
]
