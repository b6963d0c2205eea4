"""A domain: its members, the domains that include it, and what is known of its points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.domain.ends import Bound
from kernelproof.formula.domain.shapes import BOX, NAMED_SHAPES, NONZERO, Shape
from kernelproof.formula.interval import REALS, Interval
from kernelproof.formula.numbers import distinct
from kernelproof.formula.tree import Expr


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
    def factors(self) -> tuple["Domain", ...]:
        """The domains that it is the product of, or else itself alone."""
        return (self,)

    @property
    def least_dimension(self) -> int:
        return self.dimension or 1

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

    def has_dimension(self, dimension: int | None) -> bool:
        """Whether `with_dimension` can give this one, as it may not for a product."""
        return True

    def with_dimension(self, dimension: int | None) -> "Domain":
        return replace(self, dimension=dimension)

    def coordinate(self) -> "Domain":
        """A domain of numbers that holds every coordinate."""
        return replace(self, shape=BOX, dimension=1)

    def cut_to(self, bounds: Interval) -> "Domain":
        """For reading signs: with what is known of each coordinate narrowed to `bounds`."""
        return replace(self, coordinates=self.coordinates & bounds)

    def blocks(self, point: Expr) -> list[tuple[Expr, "Domain"]]:
        """Each factor, after the part of a point that belongs to it."""
        return [(point, self)]

    def selected(self, indices: Sequence[int]) -> "Domain":
        """A domain that holds these coordinates of every point."""
        is_whole = len(indices) == self.dimension and tuple(indices) == tuple(range(len(indices)))
        return self if is_whole else self.coordinate().with_dimension(len(indices))

    def holding(self, part: Expr) -> "Domain | None":
        """A domain that holds `part`, if that is a point or some of a point's coordinates."""
        match part:
            case tree.Input():
                return self
            case tree.Select(tree.Input(), indices):
                return self.selected(indices)
            case tree.Slice(tree.Input(), start, cut) if self.dimension:
                return self.selected(range(start, self.dimension - cut))
            case tree.Slice(tree.Input(), start, cut):
                return self._open_slice(start, cut)
        return None

    def leads_into(self, part: Expr, target: "Domain") -> bool:
        """True only if `part` picks coordinates that always make a point of `target`."""
        own = self.holding(part)
        return own is not None and own.within(target)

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
        return other._includes(self)

    def __str__(self) -> str:
        if self.shape != BOX:
            return f"{self.shape.name}^{self.dimension or 'n'}"
        names = {domain: name for name, domain in NAMED.items()}
        base = names.get(self.with_dimension(None), str(self.coordinates))
        if self.ends is not None:
            base = f"{base[0]}{self.ends[0]},{self.ends[1]}{base[-1]}"
        return base if self.dimension == 1 else f"{base}^{self.dimension or 'n'}"

    def _includes(self, inner: "Domain") -> bool:
        if self.dimension not in (None, inner.dimension):
            return False
        if not inner.coordinates.within(self.coordinates) or (self.integer and not inner.integer):
            return False
        return self.shape in (BOX, inner.shape) or (self.shape == NONZERO and inner.avoids_origin)

    def _open_slice(self, start: int, cut: int) -> "Domain":
        return self.coordinate().with_dimension(None)


NAMED = {
    "R": Domain(),
    "Z": Domain(integer=True),
    "N": Domain(Interval(1), integer=True),
    "{0,1}": Domain(Interval(0, 1), integer=True),
    **{shape.name: Domain(shape.coordinates, shape) for shape in NAMED_SHAPES},
}
