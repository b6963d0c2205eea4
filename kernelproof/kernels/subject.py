"""What every kind of input has to offer, and what callers ask of it."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from kernelproof.algebra.kernel import Kernel, Proved
from kernelproof.budget import OutOfBudget, limited, now
from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.falsify.source import FormulaSource
from kernelproof.formula.assumptions import listed_assumptions
from kernelproof.formula.claim import Claim, read_property
from kernelproof.formula.domain import Domain
from kernelproof.latex.marks import has_latex_marks
from kernelproof.logic.proof import Proof
from kernelproof.logic.witness import Witness
from kernelproof.verdicts.decision import require_limits, verify_claim
from kernelproof.verdicts.verdict import Origin, Verdict

_LEAST_READING_SECONDS = 2


@dataclass(frozen=True)
class Request:
    """All that a caller says beside the kernel itself."""

    domain: str | None = None
    assume: str | Iterable[str] = ()
    # None leaves a catalog name's parameters open. With any mapping, they take their defaults.
    values: Mapping[str, Any] | None = None
    dimension: int | None = None  # of the caller's points, for where no domain says otherwise
    chooses_domain: bool = False  # the caller will try domains in place of a catalog name's own
    candidates: tuple[Domain, ...] = ()  # those domains, widest first; code may fit only some
    samples: Iterable[Any] | None = None
    timeout: float = 10
    seed: int = 0
    positive: bool = False  # whether a text's parameters are, unless they have an assumption
    warns: bool = True  # if not, the caller shows the claim's `warnings` itself
    property: str = "psd"  # `read_in_time` puts it into the claim

    def __post_init__(self) -> None:
        """From here on, the domain and the assumptions are in the plain language."""
        read_property(self.property)
        texts = listed_assumptions(self.assume)
        if any(map(has_latex_marks, [self.domain, *texts])):
            from kernelproof.latex.translation import plain_assumptions, plain_domain

            listed = (plain_assumptions(t) if has_latex_marks(t) else [t] for t in texts)
            texts = [text for part in listed for text in part]
            if self.domain and has_latex_marks(self.domain):
                object.__setattr__(self, "domain", plain_domain(self.domain))
        object.__setattr__(self, "assume", tuple(texts))


@dataclass(frozen=True)
class Reading:
    """The claim that an input stands for, and how it came to be read so."""

    claim: Claim
    notes: tuple[str, ...] = ()  # sentences for the report, on what was read into a text
    origin: Origin | None = None  # the code that it was traced from
    source: type[FormulaSource] = FormulaSource  # of the falsifier's Gram matrices
    proof: Proof | None = None  # if the input carries its own
    check_witness: Callable[[Witness], None] | None = None  # raises `Untraceable` if code differs

    def verify(self, timeout: float = 10, seed: int = 0, start: float | None = None) -> Verdict:
        """`timeout` counts from `start`, which is now unless it is given."""
        if self.proof:
            return self.explained(Verdict.of_proof(self.proof))
        return self.explained(verify_claim(self.claim, timeout, seed, self.source, start))

    def asking(self, property: str) -> "Reading":
        """For this property. An input's own proof shows only that it is a kernel."""
        if property == self.claim.property:
            return self
        claim = replace(self.claim, property=read_property(property))
        return replace(self, claim=claim, proof=None)

    def explained(self, verdict: Verdict) -> Verdict:
        if verdict.witness and self.check_witness:
            self.check_witness(verdict.witness)
        return replace(verdict, notes=self.notes, origin=self.origin)


@dataclass(frozen=True)
class Subject(ABC):
    """Something that a user calls a kernel. Each file under `kinds/` defines one subclass."""

    value: Any

    # A general kind, as any text or any callable is, gets what no other kind accepts.
    is_general: ClassVar[bool] = False

    @staticmethod
    @abstractmethod
    def accepts(value: object) -> bool:
        """Whether the value is of this kind. It is asked of every input, so it imports nothing."""

    @abstractmethod
    def read(self, request: Request) -> Reading:
        """Raises `InputError`, or `Untraceable` for code that has no formula."""

    def verify(self, request: Request) -> Verdict:
        start = now()
        return self.read_in_time(request).verify(request.timeout, request.seed, start)

    def verify_on_samples(self, request: Request) -> Verdict:
        raise InputError("samples go with a Python function, and without domain or assume")

    def to_kernel(self, request: Request) -> Kernel:
        """Raises a `VerdictError` unless it is proved."""
        if request.values:
            raise InputError(f"{next(iter(request.values))} is not a parameter that can be set")
        return Proved(proof_of(self.verify(request)))

    def read_in_time(self, request: Request) -> Reading:
        require_limits(request.timeout, request.seed)
        allowed = max(request.timeout, _LEAST_READING_SECONDS)
        try:
            with limited(now() + allowed):
                return self.read(request).asking(request.property)
        except OutOfBudget:
            raise InputError(
                f"the claim is too large to read in {allowed:g} seconds; give a longer timeout"
            ) from None


def proof_of(verdict: Verdict) -> Proof:
    verdict.require_proved()
    assert verdict.proof is not None
    return verdict.proof


def warn_of_doubts(claim: Claim) -> None:
    """Each is attributed to the nearest caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("kernelproof."):
        level, frame = level + 1, frame.f_back
    for doubt in claim.warnings:
        warnings.warn(doubt, KernelproofWarning, stacklevel=level)
