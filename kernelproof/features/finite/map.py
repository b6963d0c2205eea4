"""A feature map with finitely many features, whose inner product is the kernel exactly."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from numpy.typing import ArrayLike

from kernelproof.algebra.points import rows_in_domain
from kernelproof.budget import Budget
from kernelproof.errors import InputError
from kernelproof.features.claims import with_values
from kernelproof.features.constants import Constants
from kernelproof.features.finite.base import FeatureMap, bounded
from kernelproof.features.finite.derivation import (
    FIRST,
    READABLE,
    Derivation,
    Step,
    count_text,
    numbered_steps,
)
from kernelproof.features.finite.evaluation import Evaluator
from kernelproof.features.finite.general import general_term
from kernelproof.features.finite.listing import WORK, Expanded, Listing
from kernelproof.features.finite.points import PointCheck
from kernelproof.features.finite.symmetric import symmetric_listing
from kernelproof.features.finite.writing import (
    Variables,
    Writer,
    named_inputs,
    numbered,
    variables_of,
    with_coordinates,
)
from kernelproof.formula import tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.formula.printing import to_text
from kernelproof.render.document import Block, plain_lines
from kernelproof.render.python import features_source

MAX_LISTED = 25_000  # in JSON, in generated code and in a check at points
_MAX_HELD = 1_000_000  # in memory at once
_BYTES_PER_FEATURE = 400  # while it is derived and written


class FiniteMap(FeatureMap):
    """`exact` is the kernel that the features give: the claim's own, unless they approach it."""

    count: int
    error_bound: float | None = 0.0
    radius = math.inf  # within which that bound holds
    _SUBJECT = "k"

    def __init__(self, claim: Claim, exact: Claim | None = None) -> None:
        super().__init__(claim)
        self.exact = exact or claim
        self._constants = Constants(self.exact)
        with bounded(claim):
            found = symmetric_listing(self._constants, Budget(WORK))
            self.listing: Listing = found or Expanded(self._constants, Budget(WORK))
        self.count, self.is_minimal = self.listing.count, self.listing.is_minimal

    @property
    def is_listable(self) -> bool:
        return self.count <= MAX_LISTED

    def __iter__(self) -> Iterator[str]:
        with bounded(self.claim):
            yield from map(self.writer().text, self.listing)

    def trees(self) -> Iterator[tree.Expr]:
        """The features as formulas, one at a time."""
        return map(self.writer().feature, self.listing)

    @property
    def features(self) -> list[str]:
        return self.features_in(None)

    def features_in(self, names: Sequence[str] | None) -> list[str]:
        """The features, with these names for the inputs."""
        self.require_at_most(_MAX_HELD)
        with bounded(self.claim):
            return list(map(self.writer(named_inputs(names)).text, self.listing))

    @property
    def general_term(self) -> list[str] | None:
        blocks = general_term(self.listing, self._constants) if self.count else None
        return (blocks and plain_lines(blocks)) or None

    def transform(self, X: ArrayLike, /, **params: float) -> Floats:
        claim, values = with_values(self.claim, params)
        if missing := tree.parameters(claim.formula):
            raise InputError(f"transform needs a value for {missing[0]}, as in {missing[0]}=1")
        rows = rows_in_domain(X, claim, "X")
        return (self._evaluator_for(values) if values else self.evaluator)(rows)

    @cached_property
    def evaluator(self) -> Evaluator:
        """For a map without symbols."""
        return self._evaluator_for({})

    def _evaluator_for(self, values: Mapping[str, Fraction]) -> Evaluator:
        self.require_at_most(_MAX_HELD)
        with bounded(self.claim):
            return Evaluator(self.listing, self.listing.functions, self._constants, values)

    def writer(self, named: Variables = numbered, within: Variables | None = None) -> Writer:
        return Writer(
            self._constants, variables_of(self.dim, self.listing.functions, named, within)
        )

    def require_at_most(self, limit: int) -> None:
        if self.count > limit:
            gibibytes = self.count * _BYTES_PER_FEATURE >> 30
            memory = f", which would take {count_text(gibibytes)} GiB" if gibibytes else ""
            raise InputError(
                f"the map has {count_text(self.count)} features{memory}, and the limit here is "
                f"{limit:,}; iterate over the map to get them one at a time, or use the kernel "
                "itself, which needs none of them"
            )

    @property
    def size(self) -> str:
        plural = "" if self.count == 1 else "s"
        return f"{'' if self.is_minimal else 'at most '}{count_text(self.count)} feature{plural}"

    def _steps(self, points: Sequence[Sequence[Fraction]], full: bool) -> list[Step]:
        if full:
            self.require_at_most(_MAX_HELD)
        listed = self.count if full or self.count <= READABLE else FIRST
        derivation = Derivation(self._constants, self.listing, self.writer(), self._SUBJECT, listed)
        steps = list(derivation.steps())
        if points and self.is_listable:
            check = PointCheck(self._constants, self.listing, points)
            steps.append(check.blocks(self.claim.formula, listed))
        return steps

    def _blocks(self, points: Sequence[Sequence[Fraction]], full: bool) -> list[Block]:
        blocks = numbered_steps(self._steps(points, full))
        if self.count > self.kernel_cost and self.count > 2 * FIRST:
            blocks.append(
                f"One inner product of the features takes {count_text(self.count)} "
                f"multiplications. One value of the kernel takes about {self.kernel_cost:,} "
                "operations."
            )
        if not full and READABLE < self.count <= _MAX_HELD:
            blocks.append("To list every feature, give `--all`, or `full=True` in Python.")
        return blocks

    def _entries(self, points: Sequence[Sequence[Fraction]], full: bool) -> dict[str, object]:
        data: dict[str, object] = {"features": self.features if full or self.is_listable else None}
        if points and self.is_listable:
            check = PointCheck(self._constants, self.listing, points)
            data["at"] = [list(map(to_text, check.values(side))) for side in "xz"[: len(points)]]
        return data

    def _source(self) -> str:
        self.require_at_most(MAX_LISTED)
        size, functions = self.dim, self.listing.functions
        names = [tree.Param(f"_f{i + 1}") for i in range(len(functions))]
        write = Writer(
            self._constants, lambda i, x: numbered(i, x) if i < size else names[i - size]
        )
        shared = {
            name.name: with_coordinates(function, size, numbered)
            for name, function in zip(names, functions, strict=True)
        }
        return features_source(
            self.claim, self.size, shared, list(map(write.feature, self.listing))
        )
