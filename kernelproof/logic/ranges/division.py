"""A parameter's values, divided into valid, invalid and open pieces; and its checker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from kernelproof.errors import EvidenceError, FormulaError, InputError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Expr
from kernelproof.logic.evidence import status_of
from kernelproof.logic.proof import Proof
from kernelproof.logic.ranges.padding import need_dimensions_from, need_nested
from kernelproof.logic.ranges.points import Asymmetric, Diagonal, Negative, Undefined
from kernelproof.logic.ranges.powers import octave
from kernelproof.logic.ranges.roughness import Rough
from kernelproof.logic.ranges.scope import Scope
from kernelproof.logic.ranges.spans import Family, Span
from kernelproof.logic.ranges.spectrum import Integral, Lags, Spectrum, Tail
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.poly import TooLarge
from kernelproof.logic.witness import Witness

Standing = Literal["valid", "invalid", "open"]
Argument = Negative | Asymmetric | Diagonal | Undefined | Spectrum | Integral | Tail | Lags | Rough

STANDINGS: tuple[Standing, ...] = ("valid", "invalid", "open")
FAILURES = (EvidenceError, FormulaError, TooLarge, NotSmooth)


@dataclass(frozen=True)
class Refutation:
    """An argument for a whole span, at these `values` of the other parameters and unknowns.

    With `octave`, it is for the exponents from half of that up to it, and carries down to the span.
    """

    argument: Argument
    values: Mapping[str, Expr] = field(default_factory=dict, hash=False)
    octave: Expr | None = None


@dataclass(frozen=True)
class Part:
    """A span with one piece of evidence.

    A `Witness` serves for one value. With `dimension`, it or a `Proof` is about that dimension, and
    carries to the span by monotonicity.
    """

    span: Span
    evidence: Proof | Witness | Refutation
    dimension: int | None = None

    @property
    def standing(self) -> Standing:
        return "valid" if isinstance(self.evidence, Proof) else "invalid"


@dataclass(frozen=True)
class Piece:
    """Values of one parameter that have one standing.

    Attributes:
        standing: "valid", "invalid" or "open".
        span: Its ends as formula trees, and whether each is closed. It prints as `(0, 2]`.
        parts: Spans that divide it, each with its evidence. An open piece has none.
    """

    standing: Standing
    span: Span
    parts: tuple[Part, ...] = ()

    @property
    def low(self) -> str:
        """The lower end as an exact formula, or "-inf"."""
        return self.span.texts[0]

    @property
    def high(self) -> str:
        """The upper end as an exact formula, or "inf"."""
        return self.span.texts[1]

    @property
    def closed(self) -> tuple[bool, bool]:
        """Whether each end belongs to it."""
        return self.span.closed

    @property
    def spans(self) -> list[Span]:
        """Its own span, and then those of its parts."""
        return [self.span, *(part.span for part in self.parts)]

    def __repr__(self) -> str:
        return str(self.span)


def family_of(claim: Claim, vary: str, spans: Sequence[Span]) -> Family:
    """With every name held that an end depends on."""
    if vary not in claim.parameters and (vary != "n" or claim.domain.dimension):
        raise EvidenceError(f"{vary[:40]} is neither a parameter nor an open dimension")
    return Family.of(claim, vary, [end for span in spans for end in span.ends])


def checked_division(
    claim: Claim, vary: str, pieces: Sequence[Piece]
) -> tuple[Family, list[Piece]]:
    """The pieces from left to right, if they divide the admitted values and the evidence holds."""
    spans = [span for piece in pieces for span in piece.spans]
    try:
        family = family_of(claim, vary, spans)
        for span in spans:
            family.require_readable(span)
        order = family.ordered([piece.span for piece in pieces], family.admitted)
        for piece in pieces:
            if piece.standing != "open":
                family.ordered([part.span for part in piece.parts], [piece.span])
            for part in piece.parts:
                _check_in_piece(family, piece, part)
    except (InputError, TooLarge) as error:
        raise EvidenceError(f"a piece cannot be read: {error}") from None
    return family, [pieces[position] for position in order]


def _check_in_piece(family: Family, piece: Piece, part: Part) -> None:
    try:
        need(
            part.standing == piece.standing, f"it is evidence for a piece that is {piece.standing}"
        )
        check_part(family, part)
    except FAILURES as error:
        cause = str(error) or "it is too large to check"
        raise EvidenceError(
            f"the evidence for {family.vary} in {part.span} fails: {cause}"
        ) from None


def subject_of(family: Family, span: Span, dimension: int | None) -> Claim:
    """The claim that a proof or a witness for this span must be about."""
    if dimension is None:
        return family.within(span)
    claim = family.claim
    need(family.vary == "n" and dimension >= claim.least_dimension, "the dimension is varied")
    # What is assumed in one dimension would say nothing of the others.
    tied = [c for c in claim.assumptions.comparisons if "n" in c.names]
    need(all(c.names == {"n"} for c in tied), "no assumption ties a parameter to n")
    texts, declared = claim.assumptions.texts, claim.assumptions.declared
    parts = [(text, parse_assumptions(text, declared).names) for text in texts]
    need(all(names == {"n"} for _, names in parts if "n" in names), "n has its own assumptions")
    kept = parse_assumptions([text for text, names in parts if "n" not in names])
    return replace(claim, domain=claim.domain.with_dimension(dimension), assumptions=kept)


def check_part(family: Family, part: Part) -> None:
    """Raises one of `FAILURES` unless the evidence holds for every value in the span."""
    evidence, span, dimension = part.evidence, part.span, part.dimension
    if isinstance(evidence, Refutation):
        shown = octave(family, span, evidence.octave) if evidence.octave else (family, span)
        evidence.argument.check(Scope(*shown, evidence.values))
        return
    claim = subject_of(family, span, dimension)
    if isinstance(evidence, Proof):
        if dimension is not None:
            highest = family.within(span).assumptions.interval("n").high
            need(highest <= dimension, f"no dimension of the piece is above {dimension}")
            need_nested(family.claim)
    else:
        need(evidence.basis == "exact", "the witness is exact")
        need(not family.held, "no end depends on a parameter, as a witness fixes them all")
        if dimension is not None:
            need_dimensions_from(family, span, dimension)
        else:
            value = span.only_value and tree.as_rational(span.only_value)
            need(value is not None, "a witness of numbers is for one rational value")
    status_of(claim, evidence)
