"""The feature map of a power series, and its truncations."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from numbers import Integral
from typing import NoReturn

from numpy.typing import ArrayLike

from kernelproof.errors import InputError
from kernelproof.features.finite.base import FeatureMap, bounded
from kernelproof.features.finite.derivation import FIRST, Step, first_of, numbered_steps
from kernelproof.features.finite.map import FiniteMap
from kernelproof.features.series.infinite_rank import is_infinite
from kernelproof.features.series.remainder import Bound, NoBound, error_bound
from kernelproof.features.series.steps import general_steps, series_steps
from kernelproof.formula import tree
from kernelproof.formula.numbers import exact_number, number_text
from kernelproof.formula.printing import short_text, to_text
from kernelproof.logic.maps.series import Series
from kernelproof.render.document import Block, plain_lines
from kernelproof.render.equations import ErrorBound, FeatureList

MAX_ORDER = 200


class SeriesMap(FeatureMap):
    """A map without end. Iterate over it, or keep its first terms with `truncated`."""

    def __init__(self, series: Series) -> None:
        super().__init__(series.claim)
        self.series, self.count, self.is_minimal = series, math.inf, is_infinite(series)

    def truncated(self, order: int, radius: float | None = None) -> "TruncatedMap":
        """The first terms of the series, as a finite map with a proved `error_bound`.

        Args:
            order: The highest power to keep, from 0 to 200.
            radius: How far from the origin the bound must hold. By default 1, or what the series
                and the domain allow.

        Returns:
            The map of those terms.

        Raises:
            InputError: If no bound is found within the radius.
        """
        return TruncatedMap(self.series, order, radius)

    def __iter__(self) -> Iterator[str]:
        for piece in self._pieces():
            yield from piece

    @property
    def features(self) -> NoReturn:
        self.refuse()

    @property
    def general_term(self) -> list[str]:
        with bounded(self.claim):
            return plain_lines(block for step in general_steps(self.series) for block in step)

    def transform(self, X: ArrayLike, /, **params: float) -> NoReturn:
        self.refuse()

    def _pieces(self) -> Iterator[FiniteMap]:
        """The maps of the finite rest, and then of each power in turn."""
        if self.series.rest != tree.ZERO:
            yield FiniteMap(replace(self.claim, formula=self.series.rest))
        for degree in range(MAX_ORDER + 1):
            for product in self.series.products:
                with bounded(self.claim):
                    formula = product.terms([degree])
                if formula != tree.ZERO:
                    yield FiniteMap(replace(self.claim, formula=formula))
        raise InputError(f"features are derived up to the power {MAX_ORDER}, and no further")

    def refuse(self) -> NoReturn:
        extent = "its feature space is infinite" if self.is_minimal else "it is a power series"
        raise InputError(
            f"{short_text(self.claim.formula)} is a kernel, but {extent}, so no list of features "
            "gives it exactly. Keep the first terms with --order 3, or order=3 in Python"
        )

    @property
    def size(self) -> str:
        return "infinitely many features" if self.is_minimal else "a power series of features"

    def _blocks(self, points: Sequence[Sequence[Fraction]], full: bool) -> list[Block]:
        if points or full:
            self.refuse()
        firsts = first_of((f for piece in self._pieces() for f in piece.trees()), FIRST)
        steps: list[Step] = [
            *series_steps(self.series),
            *general_steps(self.series),
            ["Read off the first features.", FeatureList(firsts, "and so on")],
        ]
        advice = (
            "For a finite map with a proved bound on its error, give `--order 3`, or `order=3` in "
            "Python. `--radius` says how far from the origin the bound must hold."
        )
        return [*numbered_steps(steps), advice]

    def _entries(self, points: Sequence[Sequence[Fraction]], full: bool) -> dict[str, object]:
        if points or full:
            self.refuse()
        return {"features": None, "infinite": self.is_minimal or None}

    def _source(self) -> NoReturn:
        self.refuse()


class TruncatedMap(FiniteMap):
    """|k(x, z) - φ(x)·φ(z)| <= `error_bound` for all x and z whose norms are at most `radius`.

    Attributes:
        order: The highest power that is kept.
        radius: Within which of the origin the bound holds.
        error_bound: The bound, or None if parameters are symbols.
        error_formula: The bound as a formula, which may hold those symbols.
    """

    _SUBJECT = "p"

    def __init__(self, series: Series, order: int, radius: float | None) -> None:
        require_truncation(order, radius)
        self.series, self.order = series, int(order)
        with bounded(series.claim):
            super().__init__(series.claim, series.truncated(self.order))
            self._bound = self._find_bound(radius)
        self.radius, self.error_bound = float(self._bound.radius), self._bound.value
        self.error_formula = to_text(self._bound.formula)

    def _find_bound(self, radius: float | None) -> Bound:
        if radius is not None:
            return error_bound(self.series, self.order, exact_number(radius, "the radius"))
        nearest = abs(self.claim.domain.coordinates).low * math.sqrt(self.dim)
        usual = Fraction(math.ceil(2 * nearest) or 1)
        with suppress(NoBound):
            return error_bound(self.series, self.order, usual)
        return error_bound(self.series, self.order, usual / 2)

    @property
    def size(self) -> str:
        return f"{super().size} up to order {self.order}"

    def _steps(self, points: Sequence[Sequence[Fraction]], full: bool) -> list[Step]:
        bound = self._bound
        is_joint = any(len(product.parts) > 1 for product in self.series.products)
        powers = "the terms whose powers add up to at most" if is_joint else "the powers up to"
        cut: Step = [
            f"Keep {powers} {self.order}, and call that kernel `p`. The terms left out "
            "form a kernel too, so they are largest where z = x. This bound is proved for all "
            f"x and z within distance {number_text(bound.radius)} of the origin.",
            ErrorBound(bound.formula, None if bound.value is None else f"{bound.value:.3g}"),
        ]
        return [*series_steps(self.series), cut, *super()._steps(points, full)]

    def _entries(self, points: Sequence[Sequence[Fraction]], full: bool) -> dict[str, object]:
        return super()._entries(points, full) | {
            "order": self.order,
            "radius": self.radius,
            "error_bound": self.error_bound,
            "error_formula": self.error_formula,
        }


def require_truncation(order: object, radius: object) -> None:
    if order is None and radius is not None:
        raise InputError("a radius goes with an order: it says where the error bound must hold")
    is_whole = isinstance(order, Integral) and not isinstance(order, bool)
    if order is not None and not (is_whole and order in range(MAX_ORDER + 1)):
        raise InputError(f"the order must be a whole number from 0 to {MAX_ORDER}, not {order!r}")
    if radius is not None and not 0 < exact_number(radius, "the radius") <= 10**100:
        raise InputError(f"the radius must be positive and at most 1e100, not {radius!r}")
