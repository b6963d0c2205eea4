"""Fill in missing values so that the rows stay inside a domain."""

import math
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer

from kernelproof.errors import InputError
from kernelproof.formula.domain import SIMPLEX, SPHERE, Domain, parse_domain
from kernelproof.formula.functions import Floats
from kernelproof.tiles.points import dense, rows_outside


class DomainImputer(SimpleImputer):  # type: ignore[misc]
    """Fills each gap with its column's median, and then moves the filled values into `domain`.

    They are rounded if it holds whole numbers. On a simplex or a sphere they share what the row's
    other values leave, in the proportions of the medians. A value that was given never moves.
    """

    def __init__(self, domain: str = "R^n") -> None:
        super().__init__(strategy="median", keep_empty_features=True)
        self.domain = domain

    def transform(self, X: Any) -> Any:
        rows, gaps, start = dense(super().transform(X)), np.isnan(dense(X)), 0
        for factor in parse_domain(self.domain).with_dimension(rows.shape[1]).factors:
            block = slice(start, start := start + (factor.dimension or 0))
            rows[:, block] = _moved_into(factor, rows[:, block], gaps[:, block])
        return rows


def domain_to_keep(stated: str | None, rows: Floats) -> str | None:
    """The domain that medians could leave: as stated, or the surface that holds the whole rows."""
    width, whole = rows.shape[1], rows[~np.isnan(rows).any(axis=1)]
    if stated is None:
        surfaces = (Domain(s.coordinates, s, dimension=width) for s in (SIMPLEX, SPHERE))
        is_telling = len(whole) > 1 and width > 1 and bool((whole[:100] % 1).any())
        found = (d for d in surfaces if is_telling and not len(rows_outside(d, whole)))
        return next(map(str, found), None)
    try:
        domain = parse_domain(stated).with_dimension(width)
    except InputError:
        return None  # the estimator says what is wrong with it
    return str(domain) if any(f.integer or f.shape.weights for f in domain.factors) else None


def _moved_into(factor: Domain, rows: Floats, gaps: Any) -> Floats:
    if (weights := factor.shape.weights) is None:
        return np.where(gaps & factor.integer, rows.round(), rows)
    sizes = abs(rows) ** weights.power
    room = np.maximum(1 - (sizes * ~gaps).sum(axis=1, keepdims=True), 0)
    wanted = (sizes * gaps).sum(axis=1, keepdims=True)
    if not factor.shape.unit_power:  # a ball, whose edge does not belong to it
        room = np.where(wanted < room, wanted, room / 2)
    shares = np.where(wanted > 0, sizes, 1.0) * gaps
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), math.ulp(0))
    return np.where(gaps, np.copysign((shares * room) ** (1 / weights.power), rows), rows)
