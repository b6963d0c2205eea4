"""A domain in floats: which rows belong to it, and how to draw, move and round its points."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.domain import BALL, BOX, NONZERO, SIMPLEX, SPHERE, Domain, Shape
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces.box import DIGITS, Space, significant
from kernelproof.numeric.spaces.product import ProductSpace
from kernelproof.numeric.spaces.shaped import BallSpace, NonzeroSpace, SimplexSpace, SphereSpace

__all__ = ["DIGITS", "Space", "contains_rows", "significant", "space_of"]

_SPACES: Mapping[Shape, type[Space]] = {
    BOX: Space,
    NONZERO: NonzeroSpace,
    BALL: BallSpace,
    SPHERE: SphereSpace,
    SIMPLEX: SimplexSpace,
}


def space_of(domain: Domain, dimension: int) -> Space:
    """The points of a domain that have this many coordinates."""
    if len(domain.factors) > 1:
        factors = domain.with_dimension(dimension).factors
        parts = tuple(space_of(factor, factor.least_dimension) for factor in factors)
        return ProductSpace(domain, dimension, parts)
    return _SPACES[domain.shape](domain, dimension)


def contains_rows(domain: Domain, rows: Floats) -> NDArray[np.bool_]:
    """Which rows of data belong. Within rounding of the sphere or simplex counts as on it."""
    if domain.dimension not in (None, rows.shape[1]) or rows.shape[1] < domain.least_dimension:
        return np.zeros(len(rows), dtype=bool)
    return space_of(domain, rows.shape[1]).admits(rows)
