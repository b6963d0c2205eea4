"""A domain: its members, the domains that include it, and what is known of its points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from kernelproof.formula.domain.ends import Bound
from kernelproof.formula.domain.shapes import BOX, NAMED_SHAPES, NONZERO, Shape
from kernelproof.formula.interval import REALS, Interval
from kernelproof.formula.numbers import distinct


@dataclass(frozen=True)
class Domain:
    """Points whose every coordinate lies in `coordinates`, cut down further by `shape`.

    A `dimension` of None means every dimension at once, each taken by itself.

    With an irrational end, `ends` is set and `coordinates` is a little too wide. Rules read only
    that, so a proof covers the true domain. A witness has to lie in `certain`, which is inside it.
    """

    coordinates: Interval = REALS
    shape: Shape = BOX
    integer: bool = False
    dimension: int | None = None
    ends: tuple[Bound, Bound] | None = None

    @property
    def certain(self) -> Interval:
        """Values of a coordinate that are surely between the ends."""
        if self.ends is None:
            return self.coordinates
        return replace(self.coordinates, low=self.ends[0].high, high=self.ends[1].low)

    @property
    def is_binary(self) -> bool:
        """Whether every coordinate is 0 or 1."""
        return self.integer and self.coordinates.within(Interval(0, 1))

    @property
    def is_solid(self) -> bool:
        """Whether it holds a small ball of its own dimension."""
        return not (self.integer or self.shape.unit_power) and self.coordinates.only_value is None

    @property
    def avoids_origin(self) -> bool:
        return self.shape.avoids_origin or 0 not in self.coordinates

    def with_dimension(self, dimension: int | None) -> "Domain":
        return replace(self, dimension=dimension)

    def coordinate(self) -> "Domain":
        """A domain of numbers that holds every coordinate."""
        return replace(self, shape=BOX, dimension=1)

    def contains(self, point: Sequence[Fraction]) -> bool:
        """Exact membership."""
        if not point or self.dimension not in (None, len(point)):
            return False
        values = distinct(point)
        if not all(map(self.certain.__contains__, values)):
            return False
        if self.integer and any(value.denominator != 1 for value in values):
            return False
        return self.shape.contains(point)

    def within(self, other: "Domain") -> bool:
        """True only if `other` holds every point of this domain, with irrational ends widened."""
        if other.dimension not in (None, self.dimension):
            return False
        if not self.coordinates.within(other.coordinates) or (other.integer and not self.integer):
            return False
        return other.shape in (BOX, self.shape) or (other.shape == NONZERO and self.avoids_origin)

    def __str__(self) -> str:
        if self.shape != BOX:
            return f"{self.shape.name}^{self.dimension or 'n'}"
        names = {domain: name for name, domain in NAMED.items()}
        base = names.get(self.with_dimension(None), str(self.coordinates))
        if self.ends is not None:
            base = f"{base[0]}{self.ends[0]},{self.ends[1]}{base[-1]}"
        return base if self.dimension == 1 else f"{base}^{self.dimension or 'n'}"


NAMED = {
    "R": Domain(),
    "Z": Domain(integer=True),
    "N": Domain(Interval(1), integer=True),
    "{0,1}": Domain(Interval(0, 1), integer=True),
    **{shape.name: Domain(shape.coordinates, shape) for shape in NAMED_SHAPES},
}
