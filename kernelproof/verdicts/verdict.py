"""The answer to a claim, with its evidence."""

import json
import textwrap
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

from kernelproof.display import shown
from kernelproof.errors import EvidenceError, NotAKernelError, UnprovedKernelError
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.printing import compact_text, short_text
from kernelproof.logic.evidence import Status, status_of
from kernelproof.logic.observed import ObservedWitness
from kernelproof.logic.proof import Proof
from kernelproof.logic.witness import Witness
from kernelproof.render.observed import observed_reason, observed_report
from kernelproof.render.properties import NOUNS
from kernelproof.render.scope import stated_conditions, unknowns_by_kind
from kernelproof.render.witness import witness_reason, witness_report
from kernelproof.verdicts.hint import Hints

if TYPE_CHECKING:
    from kernelproof.verdicts.holding import Holding

FORMAT = 1
_LEAST_HINT_TIMEOUT = 10
_CUT_SHORT = "The timeout cut the search short. A longer one may give a better answer."
_FINDINGS = {
    "proved": "is {}",
    "refuted": "is not {}",
    "undefined": "has no real value somewhere",
    "unknown": "was neither proved nor refuted",
}


class Training(Protocol):
    """What can be said of a library's kernel under other values of its hyperparameters."""

    def verdict(self, current: "Verdict") -> "Verdict": ...

    def summary(self, current: "Verdict", trained: "Verdict") -> str: ...


@dataclass(frozen=True)
class Origin:
    """The Python function or object that a verdict was asked about."""

    name: str
    traced: bool  # if not, it has no formula, and the verdict's claim only holds the domain
    notes: tuple[str, ...]
    samples: int | None = None  # how many were given in place of a domain
    training: Training | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "traced": self.traced, "notes": list(self.notes)}


@dataclass(frozen=True, repr=False)
class Verdict:
    """The answer to a claim, with its evidence. Printing it gives the command's report.

    `verify` and `check` return one. It cannot be made with a status that its evidence does not
    establish, and it is neither true nor false: test its `status`.

    Attributes:
        status: "proved", with a `proof`; "refuted" or "undefined", with a `witness`; or "unknown".
        claim: What was asked: the `formula` as a tree, the `domain`, the `assumptions` and the
            `property`.
        reason: One sentence on why. For "unknown" it says what blocked a proof.
        proof: The `Proof`, or None.
        witness: The `Witness`, or None.
        seconds: How long it took.
        origin: For a Python function or object, its `name`, whether it was `traced`, and `notes`.
        timeout: The seconds that were allowed.
        timed_out: Whether the clock cut the search short. If not, it ended by counted work.
        notes: What was read into the text beyond what it says, one sentence each.
        is_fresh: Whether it comes from a search, and not from a file. Only then does its report
            search for the values for which a failed claim holds, and for a variogram.

    Examples:
        >>> from kernelproof import verify
        >>> verdict = verify("min(x, z)")
        >>> verdict.status, verdict.hints[0].text
        ('refuted', 'It is a kernel on [0,inf).')
    """

    status: Status
    claim: Claim
    reason: str
    proof: Proof | None = None
    witness: Witness | None = None
    seconds: float = 0.0
    origin: Origin | None = None
    timeout: float = 10
    timed_out: bool = False
    notes: tuple[str, ...] = ()
    is_fresh: bool = False

    def __post_init__(self) -> None:
        if self.status not in ("unknown", status_of(self.claim, self.proof or self.witness)):
            raise EvidenceError(f"there is no evidence for the verdict {self.status!r}")

    @classmethod
    def of_proof(cls, proof: Proof) -> "Verdict":
        """The verdict that a proof establishes. Raises `EvidenceError` if it does not hold.

        Args:
            proof: It is replayed, unless it has been already.
        """
        count = len(proof.steps)
        reason = f"The checker accepted a proof of {count} step{'s' * (count > 1)}."
        return cls(status_of(proof.claim, proof), proof.claim, reason, proof=proof)

    @classmethod
    def of_witness(cls, claim: Claim, witness: Witness) -> "Verdict":
        """The verdict that a witness establishes. Raises `EvidenceError` if it does not hold.

        Args:
            claim: What it is a witness against.
            witness: It is checked, unless it has been already.
        """
        status = status_of(claim, witness)
        if isinstance(witness, ObservedWitness):
            return cls(status, claim, observed_reason(witness), witness=witness)
        return cls(status, claim, witness_reason(claim, witness), witness=witness)

    @property
    def is_black_box(self) -> bool:
        """Whether it is about a function's floating-point outputs, and not about a formula."""
        return self.origin is not None and not self.origin.traced

    @property
    def formula(self) -> str:
        """The formula as it was read or traced; for a black box, its name."""
        if self.origin and self.is_black_box:
            return self.origin.name
        return compact_text(self.claim.formula)

    @property
    def domain(self) -> str:
        """The domain that the verdict is about, as text."""
        if self.origin and self.origin.samples:
            return "the samples"
        return str(self.claim.domain)

    @property
    def finding(self) -> str:
        """What was found, in the words that stand between the formula and the domain."""
        noun = NOUNS[self.claim.property]
        if self.status == "unknown" and self.claim.property != "psd":
            return f"may or may not be {noun}"
        return _FINDINGS[self.status].format(noun)

    @cached_property
    def fuller_finding(self) -> str:
        """The `finding`, led by the news that a refuted kernel is a variogram, if that is proved.

        The first use searches for up to about a second.
        """
        is_asked = (self.status, self.claim.property) == ("refuted", "psd")
        if not (is_asked and self.is_fresh) or self.is_black_box:
            return self.finding
        from kernelproof.verdicts.variograms import is_variogram  # so that `check` loads no search

        holds = is_variogram(self.claim, max(self.timeout, _LEAST_HINT_TIMEOUT))
        return "is a variogram but not a kernel" if holds else self.finding

    @property
    def quantifier(self) -> str:
        """The words that lead to the conditions on the parameters."""
        return "for all" if self.status == "proved" else "for some" if self.witness else "with"

    @property
    def remarks(self) -> list[str]:
        """The paragraphs that follow the evidence in a report."""
        traced = [" ".join(self.origin.notes)] if self.origin else []
        return [*self.notes, *[_CUT_SHORT] * self.timed_out, *traced, *self._on_training]

    @cached_property
    def trainable(self) -> "Verdict | None":
        """For a library's kernel, the verdict for all hyperparameters within their bounds.

        It is None if there are none to train, and is worked out on first use.
        """
        if self.origin is None or (training := self.origin.training) is None:
            return None
        return training.verdict(self)

    @cached_property
    def _on_training(self) -> list[str]:
        training, trained = self.origin and self.origin.training, self.trainable
        return [training.summary(self, trained)] if training and trained is not None else []

    @cached_property
    def holding(self) -> "Holding | None":
        """If it fails only for some values or dimensions: those for which it holds.

        It prints as they stand in the report, and has their `range`. The first use searches for up
        to some two seconds.
        """
        if not self.witness or self.is_black_box:
            return None
        from kernelproof.verdicts.holding import find_holding  # so that `check` loads no search

        return find_holding(self.claim, max(self.timeout, _LEAST_HINT_TIMEOUT))

    @cached_property
    def hints(self) -> Hints:
        """Nearby claims that are proved. The first use takes up to some two seconds."""
        if not self.witness or self.is_black_box or self.claim.property != "psd":
            return Hints()
        from kernelproof.verdicts.nearby import find_hints  # so that `check` loads no search

        return find_hints(self.claim, max(self.timeout, _LEAST_HINT_TIMEOUT), self.holding)

    def require_proved(self) -> None:
        """Raise `NotAKernelError` or `UnprovedKernelError`, unless the status is "proved"."""
        if self.status != "proved":
            error = UnprovedKernelError if self.status == "unknown" else NotAKernelError
            raise error(str(replace(self, is_fresh=False)), self)

    def to_dict(self, hints: bool = False) -> dict[str, Any]:
        """The verdict with its evidence, in values that JSON can hold.

        Args:
            hints: Whether to search for hints, and include them and `trainable`.
        """
        trained = self.trainable if hints else None
        return {
            "format": FORMAT,
            "verdict": self.status,
            "formula": self.formula,
            "domain": self.domain,
            "assume": list(self.claim.assumptions.texts),
            "property": self.claim.property,
            "proof": self.proof.to_dict() if self.proof else None,
            "witness": self.witness.to_dict() if self.witness else None,
            "hints": [hint.to_dict() for hint in self.hints] if hints else [],
            "reason": self.reason,
            "seconds": round(self.seconds, 3),
            **({"notes": list(self.notes)} if self.notes else {}),
            **({"timed_out": True} if self.timed_out else {}),
            **({"hints_timed_out": True} if hints and self.hints.timed_out else {}),
            **({"function": self.origin.to_dict()} if self.origin else {}),
            **({"trainable": trained.to_dict()} if trained is not None else {}),
        }

    def to_json(self) -> str:
        """The text of a file that `check` replays."""
        return json.dumps(self.to_dict(hints=True), indent=1)

    def to_html(self) -> str:
        """One self-contained page, with the evidence typeset and drawn."""
        return shown("verdict as a page", self)

    def to_latex(self) -> str:
        r"""A proposition and its proof, which need only amsmath and amsthm.

        The text compiles as it is, and a paper can `\input` it. Where nothing is established, it
        says so and holds no proposition.
        """
        from kernelproof.render.paper.document import remark_paper, verdict_paper

        evidence = self.proof or self.witness
        if self.is_black_box:
            return remark_paper(None, f"{self._headline()}. {self.reason}", self.remarks)
        if evidence is None:
            return remark_paper(self.claim, self.reason, self.remarks)
        traced = self.origin.notes if self.origin else ()
        return verdict_paper(self.claim, evidence, [*self.notes, *traced])

    def _repr_html_(self) -> str:
        return shown("verdict as HTML", self)

    def __bool__(self) -> bool:
        raise TypeError('a verdict is not true or false; test verdict.status == "proved"')

    def __repr__(self) -> str:
        return f"<Verdict {self._headline(self.finding)}>"

    def __str__(self) -> str:
        if self.proof:
            body = str(self.proof)
        elif isinstance(self.witness, ObservedWitness):
            body = observed_report(self.witness)
        elif self.witness:
            body = witness_report(self.claim, self.witness)
        else:
            body = textwrap.fill(self.reason, 96)
        for remark in self.remarks:
            body += "\n\n" + textwrap.fill(remark, 96, break_on_hyphens=False)
        return "\n\n".join([self._opening(), textwrap.indent(body, "  ")])

    def _opening(self) -> str:
        """Where a failed claim does hold comes first."""
        if self.fuller_finding != self.finding or not (self.is_fresh and self.holding):
            return self._headline() + self._scope()
        formula, noun = short_text(self.claim.formula, 400), NOUNS[self.claim.property]
        scope = self._scope().strip() or "in some dimensions"
        return (
            f"{self.status.upper()}  {formula} is {noun} on {self.domain} {self.holding}\n"
            f"{' ' * len(self.status)}  but it {self.finding} {scope}"
        )

    def _headline(self, finding: str = "") -> str:
        claim = self.claim
        domain = self.domain
        if claim.domain.dimension is None and claim.least_dimension > 1:
            domain += f" (n >= {claim.least_dimension})"
        formula = self.formula if self.is_black_box else short_text(claim.formula, 400)
        return f"{self.status.upper()}  {formula} {finding or self.fuller_finding} on {domain}"

    def _scope(self) -> str:
        """The parameters, so that a mistyped name does not pass unseen."""
        assumptions = self.claim.assumptions
        free = [f"{name} real" for name in self.claim.parameters if name not in assumptions.names]
        unknowns = [f"{k} {' and '.join(v)}" for k, v in unknowns_by_kind(self.claim).items()]
        conditions = ", ".join([*unknowns, *stated_conditions(self.claim), *free])
        return f"\n{' ' * len(self.status)}  {self.quantifier} {conditions}" if conditions else ""
