"""From samples that look wrong to witnesses that the checker has accepted."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from kernelproof.budget import EXHAUSTION
from kernelproof.falsify import margins
from kernelproof.falsify.precise import BITS, precise_weights
from kernelproof.falsify.sample import Sample
from kernelproof.falsify.settings import Settings
from kernelproof.falsify.source import GramSource
from kernelproof.falsify.weights import float_weights
from kernelproof.formula import reals
from kernelproof.formula.functions import Floats
from kernelproof.logic.witness import Kind, Witness
from kernelproof.numeric.spaces import significant

_UNDEFINED_TRIES = 30  # most nans after that many false alarms are overflows too
_PRECISE_CHECK_WORK = 1_000_000  # a negative pivot is nearly always right, so see it through
_TIDY_DIGITS = 6  # lattices need no more, and rounding would spoil their regularity
_LARGE = 40  # points, from which a false lead is costly enough to take more care
_SPOT_CHECKED = 5  # points, from which a few exact values cost less than a failed check


@dataclass(frozen=True)
class Finding:
    """A checked witness, and its points as the search holds them."""

    sample: Sample
    witness: Witness
    in_floats: bool = True  # whether float64 sees the failure


class Examiner:
    def __init__(self, source: GramSource, settings: Settings) -> None:
        self.source, self.settings, self.budget = source, settings, source.budget
        self.undefined: Witness | None = None
        self._undefined_tries = 0

    @contextmanager
    def allowance(self, work: float) -> Iterator[None]:
        """Run a block until it ends, has done this much work, or runs out of time or room."""
        outer, self.budget.work = self.budget.work, self.budget.spent + work
        try:
            with suppress(*EXHAUSTION):
                yield
        finally:
            self.budget.work = outer

    def gram(self, sample: Sample) -> Floats:
        gram = self.source.grams(sample.points, sample.params)
        self.watch(sample, gram)
        return gram

    def margin(self, sample: Sample) -> float:
        return float(margins.margins(margins.prepared(self.gram(sample)), self.budget))

    def looks_wrong(self, sample: Sample) -> bool:
        """For a large sample, a cheaper test than its margin."""
        return margins.is_indefinite(margins.prepared(self.gram(sample)), self.budget)

    def watch(self, sample: Sample, gram: Floats) -> None:
        """Look out for the first pair at which the formula has no value."""
        if self.undefined is None and (missing := np.isnan(gram)).any():
            pairs = np.argwhere(missing)
            self.suspect_undefined(sample, *pairs[pairs.max(axis=1).argmin()])

    def suspect_undefined(self, sample: Sample, i: int, j: int) -> None:
        if self.undefined is not None or self._undefined_tries >= _UNDEFINED_TRIES:
            return
        self._undefined_tries += 1
        pair = sample.moved(sample.points[[i, j]])
        for rounded in self.roundings(pair):
            if np.isnan(self.source.grams(rounded.points, pair.params)[0, 1]).any():
                pair = rounded
                break
        if found := self._check("undefined", pair):
            self.undefined = found.witness

    def pursue(self, lead: Sample) -> Finding | None:
        """Round a sample whose float Gram matrix looks wrong, and confirm it."""
        gram = self.gram(lead)
        if (differs := margins.asymmetry(gram)).any():
            pair = lead.moved(lead.points[np.argwhere(differs)[0]])
            for rounded in self.roundings(pair):
                if margins.asymmetry(self.gram(rounded)).any():
                    if found := self.asymmetric(rounded):
                        return found
                    break
        usable = margins.usable_points(gram)
        if not usable.any():
            return None
        lead, gram = lead.moved(lead.points[usable]), gram[np.ix_(usable, usable)]
        unit = margins.prepared(gram)
        if len(lead) >= _LARGE and abs(unit).max() > 1 + margins.tolerance(len(lead)):
            # Two points are enough, and if they are a rounding error it shows at little cost.
            worst = np.unravel_index(abs(unit).argmax(), unit.shape)
            return self.pursue(lead.moved(lead.points[list(worst)]))
        margin, direction = margins.lowest_direction(unit, self.budget)
        if margin >= -margins.tolerance(len(lead)):
            return None
        if len(lead) >= _SPOT_CHECKED and self._is_noise(lead, margin, direction):
            return None
        tidy = lead.space.finest(lead.points)
        if lead.space.is_flat and np.array_equal(tidy, significant(tidy, _TIDY_DIGITS)):
            return self.negative(lead.moved(tidy))
        for rounded in self.roundings(lead):
            if self.margin(rounded) < margin / 2:
                return self.negative(rounded)
        return None

    def roundings(self, sample: Sample) -> Iterator[Sample]:
        """The sample on ever finer decimal grids."""
        space, points = sample.space, sample.points
        extent = float(np.ptp(points, axis=0).max() or abs(points).max() or 1)
        if not 1e-280 < extent < 1e280:
            return
        coarsest = -math.floor(math.log10(extent)) + (len(points) > 20)
        for places in (0, 1, 2, 3, 5):
            self.budget.spend(60 + points.size / 20)
            yield sample.moved(space.snap(points, 10.0 ** (coarsest + places)))
        for digits in (2, 4, 8) if space.is_flat else ():
            yield sample.moved(space.confine(significant(points, digits)))
        yield sample.moved(space.finest(points))

    def negative(self, sample: Sample) -> Finding | None:
        """Confirm a rounded sample with weights from its float Gram matrix."""
        gram = self.gram(sample)
        weights = float_weights(gram, self.budget) if np.isfinite(gram).all() else None
        return None if weights is None else self._weighted(sample, weights)

    def negative_precisely(self, sample: Sample) -> Finding | None:
        """Confirm a rounded sample without floats."""
        if not sample.space.contains(sample.points).all():
            return None
        weights = precise_weights(
            self.source.entries(sample.exact, sample.params),
            len(sample),
            self.budget,
            lambda i, j: self.suspect_undefined(sample, i, j),
        )
        if weights is None:
            return None
        found = None
        with self.allowance(_PRECISE_CHECK_WORK):
            found = self._weighted(sample, weights)
        if found is None:
            return None
        visible = self.margin(found.sample) < -margins.tolerance(len(found.sample))
        return (visible and self.negative(found.sample)) or Finding(
            found.sample, found.witness, False
        )

    def asymmetric(self, pair: Sample, in_floats: bool = True) -> Finding | None:
        """Confirm a rounded pair. Its whole Gram matrix must exist, so that it can be shown."""
        found = self._check("asymmetric", pair)
        if found is None:
            return None
        entry = self.source.entries(pair.exact, pair.params)
        try:
            with reals.precision(BITS):
                entry(0, 0), entry(1, 1)
        except (reals.Undefined, reals.Undecided):
            return None
        return Finding(pair, found.witness, in_floats)

    def _weighted(self, sample: Sample, weights: Sequence[int]) -> Finding | None:
        """Check the points that have weight, in rising order, so that the result reads easily."""
        rows = sample.points.tolist()
        order = sorted((i for i, weight in enumerate(weights) if weight), key=rows.__getitem__)
        sign = 1 if weights[order[0]] > 0 else -1
        coefficients = tuple(Fraction(sign * weights[i]) for i in order)
        return self._check("negative", sample.moved(sample.points[order]), coefficients)

    def _check(
        self, kind: Kind, sample: Sample, coefficients: tuple[Fraction, ...] = ()
    ) -> Finding | None:
        if not sample.space.contains(sample.points).all():
            return None
        witness = self.source.check(Witness(kind, sample.exact, sample.params, coefficients))
        return None if witness is None else Finding(sample, witness)

    def _is_noise(self, lead: Sample, margin: float, direction: Floats) -> bool:
        """Whether the float errors at the heaviest points could account for the margin."""
        heaviest = np.argsort(-abs(direction))[: 2 if len(lead) < _LARGE else 6]
        spot = lead.moved(lead.space.finest(lead.points[heaviest]))
        if not spot.space.contains(spot.points).all():
            return True
        entry, span = self.source.entries(spot.exact, spot.params), range(len(spot))
        try:
            with reals.precision(BITS // 4):
                exact = [[float(reals.ball(entry(i, j))) for j in span] for i in span]
        except (reals.Undefined, reals.Undecided):
            return True
        gram = self.gram(spot)
        scale = margins.scales(gram)
        error = abs(gram - np.array(exact)) / np.outer(scale, scale)
        return not (error < np.minimum(-margin, 1 + abs(margins.normalised(gram))) / 4).all()
