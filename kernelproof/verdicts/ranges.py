"""The values of a parameter, or the dimensions, for which a formula is a kernel."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kernelproof.display import shown
from kernelproof.errors import EvidenceError, InputError
from kernelproof.formula.claim import Claim, read_claim
from kernelproof.formula.printing import compact_text
from kernelproof.logic.ranges.division import STANDINGS, Piece, Standing, checked_division
from kernelproof.logic.ranges.files import piece_to_dict, read_pieces
from kernelproof.logic.ranges.spans import Family
from kernelproof.render.ranges import conditions_of, range_headline, range_report

FORMAT = 1  # shared with verdicts, as `check` reads both
_CUT_SHORT = "The timeout cut the search short. A longer one may decide more."


@dataclass(frozen=True, repr=False)
class Range:
    """The admitted values, divided into valid, invalid and open pieces. It prints as the report.

    `valid_range` and `check` return one. It cannot be made unless the checker accepts the evidence
    of every piece, and finds that the pieces divide the admitted values.

    Attributes:
        claim: What was asked: the `formula` as a tree, the `domain` and the `assumptions`.
        vary: The name of the parameter, or "n" for the dimension.
        pieces: From left to right. Each has a `standing`, the ends `low` and `high` as text, and
            `closed`, which says whether each end belongs to it.
        seconds: How long it took.
        timed_out: Whether the clock cut the search short. If not, it ended by counted work.
        notes: What was read into the text beyond what it says, one sentence each.
        family: The claim with `vary`, and the names that ends depend on as `held`.

    Examples:
        >>> from kernelproof import valid_range
        >>> found = valid_range("exp(-abs(x-z)^a)", assume="a > 0")
        >>> found.valid, found.invalid, found.exact
        ([(0, 2]], [(2, inf)], True)
    """

    claim: Claim
    vary: str
    pieces: tuple[Piece, ...]
    seconds: float = 0.0
    timed_out: bool = False
    notes: tuple[str, ...] = ()
    family: Family = field(init=False, compare=False)

    def __post_init__(self) -> None:
        family, pieces = checked_division(self.claim, self.vary, self.pieces)
        object.__setattr__(self, "family", family)
        object.__setattr__(self, "pieces", tuple(pieces))

    @property
    def valid(self) -> list[Piece]:
        """The pieces on which it is proved, for all admitted values of the other parameters."""
        return self._having("valid")

    @property
    def invalid(self) -> list[Piece]:
        """The pieces on which it is refuted or undefined, for some values of the others."""
        return self._having("invalid")

    @property
    def open(self) -> list[Piece]:
        """The pieces that are neither proved nor refuted."""
        return self._having("open")

    @property
    def exact(self) -> bool:
        """Whether nothing is open."""
        return not self.open

    @property
    def formula(self) -> str:
        """The formula as it was read."""
        return compact_text(self.claim.formula)

    @property
    def domain(self) -> str:
        """The domain, as text."""
        return str(self.claim.domain)

    @property
    def condition(self) -> str:
        """The valid values in words, such as "0 < a <= 2". It is empty if none is proved."""
        return conditions_of(self.family, self.pieces, "valid")

    @property
    def headline(self) -> str:
        """The first line of the report."""
        return range_headline(self.family, self.pieces)

    @property
    def remarks(self) -> list[str]:
        """The paragraphs that follow the evidence in a report."""
        return [*self.notes, *[_CUT_SHORT] * self.timed_out]

    def to_dict(self) -> dict[str, Any]:
        """The pieces with their evidence, in values that JSON can hold."""
        return {
            "format": FORMAT,
            "formula": self.formula,
            "domain": self.domain,
            "assume": list(self.claim.assumptions.texts),
            "property": self.claim.property,
            "vary": self.vary,
            "exact": self.exact,
            **{name: list(map(piece_to_dict, self._having(name))) for name in STANDINGS},
            "seconds": round(self.seconds, 3),
            **({"notes": list(self.notes)} if self.notes else {}),
            **({"timed_out": True} if self.timed_out else {}),
        }

    def to_json(self) -> str:
        """The text of a file that `check` replays."""
        return json.dumps(self.to_dict(), indent=1)

    def to_html(self) -> str:
        """One self-contained page, which draws the pieces on a line."""
        return shown("range as a page", self)

    def to_latex(self) -> str:
        """A proposition and its proof, case by case. See `Verdict.to_latex`."""
        from kernelproof.render.paper.document import range_paper

        return range_paper(self.family, self.pieces, self.notes)

    def _repr_html_(self) -> str:
        return shown("range as HTML", self)

    def _having(self, standing: Standing) -> list[Piece]:
        return [piece for piece in self.pieces if piece.standing == standing]

    def __bool__(self) -> bool:
        raise TypeError("a range is not true or false; look at its valid pieces, or at exact")

    def __repr__(self) -> str:
        return f"<Range {self.headline}>"

    def __str__(self) -> str:
        return range_report(self.family, self.pieces, self.remarks)


def checked_range(data: Mapping[str, Any]) -> Range:
    """A saved range, if all that it states is established."""
    match data:
        case {"formula": str(formula), "domain": str(domain), "vary": str(vary)}:
            claim = read_claim(formula, domain, data.get("assume", ()), data.get("property", "psd"))
        case _:
            raise InputError("this is not a saved range: it needs a formula, a domain and vary")
    found = Range(claim, vary, tuple(read_pieces(claim, vary, data)))
    if data.get("exact") is not found.exact:
        raise EvidenceError("a range is exact if, and only if, no piece is open")
    return found
