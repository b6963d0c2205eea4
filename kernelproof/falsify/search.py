"""The search for a witness: stages from cheap to dear, each with its own share of the work."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kernelproof.budget import Budget, limited
from kernelproof.falsify.examiner import Examiner, Finding
from kernelproof.falsify.sample import Sample
from kernelproof.falsify.sections import Section, sections
from kernelproof.falsify.settings import Settings
from kernelproof.falsify.shrink import shrink
from kernelproof.falsify.source import FormulaSource, GramSource
from kernelproof.falsify.stages import clouds, descent, digits, figures, simple, simplices, spectrum
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.logic.witness import Witness


@dataclass(frozen=True)
class Stage:
    """`leads` gives samples that look wrong in floats, or findings that it has confirmed itself."""

    subject: str
    leads: Callable[[Examiner, np.random.Generator], Iterator[Sample | Finding]]
    work: float  # in the units of `source`: about microseconds


QUICK = (
    Stage("simple points", simple.simple_points, 60_000),
    Stage("simple points", simple.special_values, 10_000),
    Stage("random clouds", clouds.small_clouds, 18_000),
)
THOROUGH = (
    Stage("simple points", simple.unit_vectors, 1_000_000),
    Stage("grids and circles", figures.figures, 600_000),
    Stage("simplices", simplices.simplices, 250_000),
    Stage("random clouds", clouds.clouds, 600_000),
    Stage("evenly spaced points at 230 digits", digits.many_digits, 700_000),
    Stage("lattices", spectrum.negative_frequencies, 1_000_000),
    Stage("lattices", figures.crowds, 600_000),
    Stage("local descent", descent.descents, 500_000),
)

_CONFIRMING_WORK = 3_500_000  # for all leads together: enough for a lattice of 1,200 points
_LEAST_CONFIRMING_WORK = 200_000  # for a lead that comes after false ones have used that up
_SHARED_EFFORT = 0.4  # for each factor of a domain and for the whole, where all are searched
_TRIVIAL_WORK = 100  # a stage that did less than this did not apply to the claim


class Falsifier:
    """Looks for a witness against a claim. Whatever it returns, the checker has accepted.

    `deadline` is on the clock of `budget.now`. `source` replaces the claim's formula as the
    origin of Gram matrices.
    """

    def __init__(
        self,
        claim: Claim,
        seed: int = 0,
        deadline: float = math.inf,
        source: Callable[[Claim, Budget], GramSource] = FormulaSource,
    ) -> None:
        self.claim, self.seed, self._source = claim, seed, source
        self.timed_out = False
        self._is_opaque = bool(tree.opaque_functions(claim.formula) or claim.unknowns)
        self._budget = Budget(deadline=deadline)
        grams = source(claim, self._budget)
        self._examiner = Examiner(grams, Settings(claim, grams.constants, self._budget))
        self._started: list[Stage] = []
        self._subjects: list[str] = []
        self._reserve: float = _CONFIRMING_WORK
        self._witness: Witness | None = None

    def quick(self) -> Witness | None:
        """The stages that take milliseconds."""
        return self._run(QUICK)

    def thorough(self, effort: float = 1) -> Witness | None:
        """Every stage that has not run yet, with this share of its usual work."""
        parts = [] if self._is_opaque else list(sections(self.claim))
        if parts and not self.quick():
            effort *= _SHARED_EFFORT
            self._witness = self._in_sections(parts, effort)
        return self._run((*QUICK, *THOROUGH), effort)

    @property
    def undefined(self) -> Witness | None:
        """A pair of points at which the formula has no value, if one was seen."""
        return self._examiner.undefined

    @property
    def searched(self) -> str:
        """What was tried, as a phrase."""
        subjects = list(dict.fromkeys(self._subjects))
        if not subjects:
            return "nothing" + ", as the time had run out" * self.timed_out
        listed = " and ".join(filter(None, [", ".join(subjects[:-1]), subjects[-1]]))
        return listed + ", until the time ran out" * self.timed_out

    def _run(self, stages: Sequence[Stage], effort: float = 1) -> Witness | None:
        if self._is_opaque:
            return None  # the checker has no exact value for a Python function or an unknown
        with np.errstate(all="ignore"), limited(self._budget.deadline):
            for position, stage in enumerate(stages):
                if self._witness is not None or self.timed_out:
                    break
                if stage not in self._started:
                    self._witness = self._search(stage, position, effort)
                    self.timed_out = self._budget.timed_out
        return self._witness

    def _in_sections(self, parts: Sequence[Section], effort: float) -> Witness | None:
        for section in parts:
            inner = Falsifier(section.claim, self.seed, self._budget.deadline, self._source)
            witness = inner.thorough(effort)
            self.timed_out = inner.timed_out
            self._subjects.append("each factor by itself")
            with self._examiner.allowance(_CONFIRMING_WORK), limited(self._budget.deadline):
                if witness and (lifted := self._examiner.source.check(section.lifted(witness))):
                    return lifted
        return None

    def _search(self, stage: Stage, position: int, effort: float) -> Witness | None:
        examiner = self._examiner
        rng = np.random.default_rng([self.seed % 2**64, position])
        found: Finding | None = None
        start = self._budget.spent
        self._started.append(stage)
        # In a huge fixed dimension even the simplest points cost more than the usual allowance.
        with examiner.allowance(max(effort * stage.work, self.claim.least_dimension)):
            self._budget.spend(0)
            for lead in stage.leads(examiner, rng) if examiner.settings.spaces else ():
                if found := lead if isinstance(lead, Finding) else self._pursue(lead):
                    break
        if self._budget.spent > start + _TRIVIAL_WORK or found:
            self._subjects.append(stage.subject)
        return None if found is None else shrink(examiner, found, rng).witness

    def _pursue(self, lead: Sample) -> Finding | None:
        found, start = None, self._budget.spent
        with self._examiner.allowance(max(self._reserve, _LEAST_CONFIRMING_WORK)):
            found = self._examiner.pursue(lead)
        self._reserve -= self._budget.spent - start
        return found
