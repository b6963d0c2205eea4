"""Products of domains, such as `sphere^3 x R`, whose coordinates follow one another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import accumulate, groupby, pairwise

from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.domain.points import NAMED, Domain
from kernelproof.formula.domain.shapes import BOX, Shape
from kernelproof.formula.interval import Interval
from kernelproof.formula.limits import MAX_DIMENSION
from kernelproof.formula.tree import Expr


@dataclass(frozen=True)
class Product(Domain):
    """Made by `product`. At most one factor leaves its dimension open.

    `coordinates` and `integer` are true of every coordinate, and `shape` states nothing. So a rule
    that knows of no products reads only what is true.
    """

    parts: tuple[Domain, ...] = ()
    # It was typed with ^n, so its writer may take n for the dimension of that factor alone.
    is_n_unclear: bool = field(default=False, compare=False)

    @property
    def factors(self) -> tuple[Domain, ...]:
        return self.parts

    @property
    def least_dimension(self) -> int:
        return sum(factor.least_dimension for factor in self.parts)

    @property
    def is_solid(self) -> bool:
        return all(factor.is_solid for factor in self.parts)

    @property
    def avoids_origin(self) -> bool:
        return any(factor.avoids_origin for factor in self.parts)

    @cached_property
    def spans(self) -> list[range]:
        """The positions of each factor's coordinates, in the least dimension."""
        starts = accumulate((factor.least_dimension for factor in self.parts), initial=0)
        return [range(start, stop) for start, stop in pairwise(starts)]

    def has_dimension(self, dimension: int | None) -> bool:
        if self.dimension is None and dimension is not None:
            return dimension >= self.least_dimension
        return dimension == self.dimension

    def with_dimension(self, dimension: int | None) -> "Product":
        if not self.has_dimension(dimension):
            own = self.dimension or f"at least {self.least_dimension}"
            raise InputError(f"the points of {self} have {own} coordinates, not {dimension or 'n'}")
        if dimension is None or dimension == self.dimension:
            return self
        size = dimension - self.least_dimension + 1
        return product(factor.with_dimension(factor.dimension or size) for factor in self.parts)

    def coordinate(self) -> Domain:
        hull = Domain(self.coordinates, integer=self.integer)
        # Only the named sets of whole numbers can be written down.
        return (hull if hull in NAMED.values() else Domain(self.coordinates)).with_dimension(1)

    def cut_to(self, bounds: Interval) -> Domain:
        return product(factor.cut_to(bounds) for factor in self.parts)

    def blocks(self, point: Expr) -> list[tuple[Expr, Domain]]:
        blocks: list[tuple[Expr, Domain]] = []
        shift = 0  # past the open factor, positions are counted from the end
        for factor, span in zip(self.parts, self.spans, strict=True):
            if factor.dimension is None:
                shift = self.least_dimension
                blocks.append((tree.Slice(point, span.start, shift - span.stop), factor))
            else:
                blocks.append((tree.Select(point, tuple(i - shift for i in span)), factor))
        return blocks

    def selected(self, indices: Sequence[int]) -> Domain:
        if self.dimension:
            indices = [index % self.dimension for index in indices]
        parts: list[Domain] = []
        position = 0
        while position < len(indices):
            factor, span = self._owner(indices[position])
            is_whole = tuple(indices[position : position + len(span)]) == tuple(span)
            parts.append(factor if factor.dimension and is_whole else factor.coordinate())
            position += parts[-1].least_dimension
        merged = _merged(parts)
        return merged[0] if len(merged) == 1 else product(merged)

    def contains(self, point: Sequence[Fraction]) -> bool:
        if not self.has_dimension(len(point)):
            return False
        fixed = self.with_dimension(len(point))
        pieces = (point[span.start : span.stop] for span in fixed.spans)
        return all(map(Domain.contains, fixed.parts, pieces))

    def __str__(self) -> str:
        # In a formula, n counts all of the coordinates, and so it does here.
        rest = f"^(n-{self.least_dimension - 1})"
        texts = (str(f) if f.dimension else str(f).removesuffix("^n") + rest for f in self.parts)
        return " x ".join(texts)

    def _includes(self, inner: Domain) -> bool:
        if not self.has_dimension(inner.dimension) or inner.least_dimension < self.least_dimension:
            return False
        blocks = self.with_dimension(inner.dimension).blocks(tree.X)
        return all(inner.leads_into(block, factor) for block, factor in blocks)

    def _open_slice(self, start: int, cut: int) -> Domain:
        factor, span = self._owner(self._open_position)
        own = span.start, self.least_dimension - span.stop
        if (start, cut) == own:
            return factor
        is_inside = start >= own[0] and cut >= own[1]
        return (factor if is_inside else self).coordinate().with_dimension(None)

    @cached_property
    def _open_position(self) -> int:
        pairs = zip(self.parts, self.spans, strict=True)
        return next(span.start for factor, span in pairs if factor.dimension is None)

    def _owner(self, index: int) -> tuple[Domain, range]:
        """The factor that a coordinate belongs to, and the indexes of that factor's coordinates."""
        shift = self.least_dimension if index < 0 else 0
        position = index + shift
        if self.dimension is None:
            beyond = position - self._open_position
            if (beyond < 0) if shift else (beyond > 0):
                return self.coordinate(), range(0)  # which factor that is depends on the dimension
        pairs = zip(self.parts, self.spans, strict=True)
        factor, span = next((factor, span) for factor, span in pairs if position in span)
        return factor, range(span.start - shift, span.stop - shift)


def product(domains: Iterable[Domain], is_n_unclear: bool = False) -> Product:
    """The product of two or more domains."""
    parts = tuple(factor for domain in domains for factor in domain.factors)
    unfixed = sum(factor.dimension is None for factor in parts)
    if unfixed > 1:
        raise InputError("only one factor of a domain can have every dimension; fix the others")
    size = sum(factor.least_dimension for factor in parts)
    if size > MAX_DIMENSION:
        raise InputError(f"the domain has more than {MAX_DIMENSION:,} coordinates")
    hull = reduce(Interval.__or__, (factor.coordinates for factor in parts))
    integer = all(factor.integer for factor in parts)
    return Product(hull, Shape(), integer, None if unfixed else size, None, parts, is_n_unclear)


def _merged(parts: list[Domain]) -> list[Domain]:
    """With neighbouring boxes of one kind joined, as R x R is R^2."""
    merged: list[Domain] = []
    for kind, group in groupby(parts, key=lambda part: part.with_dimension(None)):
        if kind.shape == BOX:
            merged.append(kind.with_dimension(sum(part.least_dimension for part in group)))
        else:
            merged.extend(group)
    return merged
