"""Whether a library's kernel stays valid for every value that training can reach."""

from dataclasses import dataclass, replace

from kernelproof.falsify.rounded import RoundedSource
from kernelproof.formula.claim import Claim
from kernelproof.render.properties import NOUNS
from kernelproof.render.ranges import conditions_of
from kernelproof.verdicts.decision import verify_claim
from kernelproof.verdicts.dividing import find_range
from kernelproof.verdicts.verdict import Verdict

_MOST_RANGES = 2  # that are sought for one report


@dataclass(frozen=True)
class Unread:
    """For a kernel whose hyperparameters could not be made the parameters of a formula."""

    obstacle: str

    def verdict(self, current: Verdict) -> Verdict:
        assert current.origin
        reason = f"Its hyperparameters could not be left open, as {self.obstacle}."
        origin = replace(current.origin, notes=(), training=None)
        return Verdict("unknown", current.claim, reason, origin=origin)

    def summary(self, current: Verdict, trained: Verdict) -> str:
        return f"Nothing is known of other values of its hyperparameters, as {self.obstacle}."


@dataclass(frozen=True)
class WithinBounds:
    """The claim for all hyperparameters within their bounds. `shapes` are those that are no mere
    scales, and so may have a range of valid values."""

    claim: Claim
    notes: tuple[str, ...]
    shapes: tuple[str, ...]
    provisos: tuple[str, ...] = ()  # on which it depends that training keeps to the bounds

    def verdict(self, current: Verdict) -> Verdict:
        claim = replace(self.claim, domain=current.claim.domain, property=current.claim.property)
        notes = (*self.notes, *self.provisos)
        return replace(verify_claim(claim, current.timeout, 0, RoundedSource), notes=notes)

    def summary(self, current: Verdict, trained: Verdict) -> str:
        noun = NOUNS[trained.claim.property]
        if trained.proof:
            reach = "within their bounds" if self.provisos else "that training can reach"
            holds = f"It is {noun} for every value of its hyperparameters {reach}."
            return " ".join((holds, *self.provisos))
        if not trained.witness:
            return f"It is not known whether it is {noun} for every value that training can reach."
        if ranges := self._ranges(trained):
            return f"Training can reach values for which it is not {noun}. {ranges}"
        if current.witness:
            return "This is for the current values of its hyperparameters."
        values = trained.witness.to_dict()["params"]
        example = ", ".join(f"{name} = {value}" for name, value in values.items())
        return f"Training can reach values for which it is not {noun}, such as {example}."

    def _ranges(self, trained: Verdict) -> str:
        sentences = []
        for name in self.shapes[:_MOST_RANGES]:
            found = find_range(trained.claim, name, trained.timeout)
            if found.valid:
                invalid = conditions_of(found.family, found.pieces, "invalid")
                failing = f", and can fail when {invalid}" if invalid else ""
                sentences.append(f"It stays valid while {found.condition}{failing}.")
        return " ".join(sentences)
