"""A table's saved refutation: a witness, and the exact entries on its items."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from kernelproof.errors import EvidenceError, InputError
from kernelproof.formula.numbers import read_number
from kernelproof.logic.tables.distances import Power
from kernelproof.logic.tables.similarities import MAX_EXACT_WITNESS, TableWitness

_LARGEST = 10**300  # beyond any table that is accepted, and within the floats of the report


@dataclass(frozen=True)
class Excerpt:
    """With a `power`, the entries are distances, and the witness is against that power of them."""

    witness: TableWitness
    entries: list[tuple[Fraction, ...]]
    power: Power | None

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Excerpt":
        """Read it from a saved result. `evidence.status_of_excerpt` checks it."""
        if data.get("verdict") != "not_psd":
            raise EvidenceError(
                "the file holds no evidence: only a not_psd result can be checked without its table"
            )
        witness = _witness(data.get("witness"), data.get("size"))
        if len(witness.rows) > MAX_EXACT_WITNESS:
            raise EvidenceError(f"a saved witness may have at most {MAX_EXACT_WITNESS} items")
        entries = _entries(data.get("submatrix"), len(witness.rows))
        if "power" not in data or witness.kind == "asymmetric":
            return cls(witness, entries, None)
        if type(data["power"]) is not int or data["power"] not in (1, 2):
            raise EvidenceError("the power of the distances must be 1 or 2")
        return cls(witness, entries, 1 if data["power"] == 1 else 2)


def _entries(rows: object, size: int) -> list[tuple[Fraction, ...]]:
    if not isinstance(rows, list):
        raise EvidenceError("the submatrix must be a list of rows")
    if len(rows) != size or any(isinstance(row, list) and len(row) != size for row in rows):
        raise EvidenceError("the submatrix needs one row and one column for each item")
    entries = list(map(_numbers, rows))
    if any(abs(entry) > _LARGEST for row in entries for entry in row):
        raise EvidenceError("an entry of the submatrix is larger than any table may hold")
    return entries


def _witness(data: object, size: object) -> TableWitness:
    match data:
        case {
            "kind": "negative" | "asymmetric" as kind,
            "rows": list(rows),
            "labels": list(labels),
            "coefficients": coefficients,
        }:
            if type(size) is not int or not all(type(i) is int and 0 <= i < size for i in rows):
                raise EvidenceError("the witness's rows must lie within the table's size")
            if len(set(rows)) != len(rows) or len(labels) != len(rows):
                raise EvidenceError("the witness needs distinct rows, and a label for each")
            if isinstance(coefficients, list) and len(coefficients) > len(rows):
                raise EvidenceError("the witness needs one coefficient for each item")
            return TableWitness(kind, tuple(rows), tuple(map(str, labels)), _numbers(coefficients))
    raise EvidenceError(
        "a table's witness needs rows, labels, coefficients, and a kind: negative or asymmetric"
    )


def _numbers(texts: object) -> tuple[Fraction, ...]:
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise EvidenceError("entries and weights must be lists of decimal or fraction strings")
    try:
        return tuple(map(read_number, texts))
    except InputError as error:
        raise EvidenceError(f"in the saved witness, {error}") from None
