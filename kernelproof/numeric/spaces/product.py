"""Float points of a product of domains, handled factor by factor."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice, zip_longest

import numpy as np

from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces.box import Mask, Space


@dataclass(frozen=True)
class ProductSpace(Space):
    """The axes of a figure go to the factors in turn, or first of all to the factor `lead`."""

    parts: tuple[Space, ...]
    lead: int | None = None

    @property
    def factors(self) -> tuple[Space, ...]:
        return self.parts

    @property
    def is_flat(self) -> bool:
        return all(part.is_flat for part in self.parts)

    @property
    def is_round(self) -> bool:
        return self.parts[self.lead or 0].is_round

    @cached_property
    def unit(self) -> float:
        return min(part.unit for part in self.parts)

    @property
    def plainest(self) -> Floats:
        return np.concatenate([part.plainest for part in self.parts])

    @property
    def freedom(self) -> int:
        return sum(part.freedom for part in self.parts)

    def turned(self, rng: np.random.Generator) -> Space:
        lead = int(rng.integers(len(self.parts) + 1))
        return replace(self, lead=lead if lead < len(self.parts) else None)

    def split(self, points: Floats) -> Iterator[tuple[Space, Floats]]:
        return zip(self.parts, np.split(points, self._starts[1:], axis=-1), strict=True)

    def admits(self, rows: Floats) -> Mask:
        return np.asarray(np.all([part.admits(own) for part, own in self.split(rows)], axis=0))

    def sample(
        self, count: int, scale: float = 1, rng: np.random.Generator | None = None, steps: int = 100
    ) -> Floats:
        rng = rng or np.random.default_rng(0)
        return np.hstack([part.sample(count, scale, rng, steps) for part in self.parts])

    def folded(self, offsets: Floats, from_top: Mask) -> Floats:
        return self._each(offsets, lambda part, own: part.folded(own, from_top))

    def padded(self, points: Floats, fill: float | None = None) -> Floats:
        values = self.plainest if fill is None else fill
        full = np.full((*points.shape[:-1], self.dimension), values, dtype=float)
        used = points.shape[-1]
        shares = self._shares(used, [part.dimension for part in self.parts])
        pairs = zip(self._starts, shares, strict=True)
        full[..., [start + i for start, share in pairs for i in range(share)]] = points
        return full

    def confine(self, points: Floats, gap: float | None = None) -> Floats:
        return self._each(points, lambda part, own: part.confine(own, gap))

    def fit(self, shape: Floats) -> Floats:
        shares = self._shares(shape.shape[-1], [part.freedom for part in self.parts])
        figures = np.split(shape, np.cumsum(shares), axis=-1)
        blocks = [
            part.fit(figure) if figure.size else np.tile(part.plainest, (*shape.shape[:-1], 1))
            for part, figure in zip(self.parts, figures, strict=False)
        ]
        return np.concatenate(blocks, axis=-1)

    def snap(self, points: Floats, per_unit: float) -> Floats:
        return self._each(points, lambda part, own: part.snap(own, per_unit))

    def finest(self, points: Floats) -> Floats:
        return self._each(points, lambda part, own: part.finest(own))

    def exact(self, points: Floats) -> tuple[tuple[Fraction, ...], ...]:
        blocks = (part.exact(own) for part, own in self.split(points))
        return tuple(tuple(chain(*pieces)) for pieces in zip(*blocks, strict=True))

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *np.cumsum([part.dimension for part in self.parts[:-1]]).tolist()]

    def _each(self, points: Floats, change: Callable[[Space, Floats], Floats]) -> Floats:
        return np.concatenate([change(*pair) for pair in self.split(points)], axis=-1)

    def _shares(self, used: int, room: list[int]) -> list[int]:
        """How many of a figure's axes each factor takes, if it has room for so many."""
        queues = [[position] * min(size, used) for position, size in enumerate(room)]
        first = [] if self.lead is None else queues.pop(self.lead)
        in_turn = (position for row in zip_longest(*queues) for position in row)
        owners = list(islice((p for p in chain(first, in_turn) if p is not None), used))
        return [owners.count(position) for position in range(len(room))]
