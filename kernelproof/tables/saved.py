"""A table's refutation as data, and its replay without the table or any search."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from kernelproof.errors import EvidenceError, InputError
from kernelproof.formula.numbers import number_text, read_number
from kernelproof.logic.tables.distances import Power, excess
from kernelproof.logic.tables.similarities import MAX_EXACT_WITNESS, TableWitness, witness_value
from kernelproof.render.table_distances import distance_witness_paragraphs
from kernelproof.render.table_text import report
from kernelproof.render.table_witness import witness_entries, witness_paragraphs
from kernelproof.tables.distances import DistanceVerdict
from kernelproof.tables.result import FORMAT, Explained

_LARGEST = 10**300  # beyond any table that is accepted, and within the floats of the report


def saved_form(verdict: Explained) -> dict[str, Any]:
    """The JSON result, with the exact entries on the witness's items as `submatrix`.

    That is None if there is no witness, or one of too many items to be summed exactly.
    """
    data, witness = verdict.to_dict(), verdict.witness
    if isinstance(verdict, DistanceVerdict):
        # Euclidean distances pass the other test too, so a witness against that one says more.
        witness = verdict.exponential.witness or witness
        power = 1 if verdict.exponential.witness else 2
        del data["distances"]
        data["power"] = power
        if witness:
            data |= (verdict.exponential if power == 1 else verdict.euclidean).to_dict()
    entries = witness_entries(verdict.table, witness) if witness else []
    return {**data, "submatrix": [list(map(_entry_text, row)) for row in entries] or None}


def check_table(data: dict[str, Any]) -> str:
    """Confirm a saved refutation and return its report, or raise `EvidenceError`."""
    if type(data.get("format")) is not int or data["format"] != FORMAT:
        raise EvidenceError(
            f"the file has format {str(data.get('format'))[:20]}, "
            f"and this version of kernelproof reads format {FORMAT}"
        )
    if data.get("verdict") != "not_psd":
        raise EvidenceError(
            "the file holds no evidence: only a not_psd result can be checked without its table"
        )
    witness = _witness(data.get("witness"), data.get("size"))
    if len(witness.rows) > MAX_EXACT_WITNESS:
        raise EvidenceError(f"a saved witness may have at most {MAX_EXACT_WITNESS} items")
    entries = _entries(data.get("submatrix"), len(witness.rows))
    if "power" not in data or witness.kind == "asymmetric":
        witness_value(entries, witness)
        title, paragraphs = "NOT PSD", witness_paragraphs(witness, entries)
    elif type(data["power"]) is int and data["power"] in (1, 2):
        power: Power = 1 if data["power"] == 1 else 2
        excess(entries, witness, power)
        title, paragraphs = "NOT EUCLIDEAN", distance_witness_paragraphs(witness, entries, power)
    else:
        raise EvidenceError("the power of the distances must be 1 or 2")
    scope = "The check covers the entries in this file. Any table that contains them fails too."
    return report(f"{title}  the saved entries fail", [*paragraphs, scope])


def _entries(rows: object, size: int) -> list[tuple[Fraction, ...]]:
    if not isinstance(rows, list):
        raise EvidenceError("the submatrix must be a list of rows")
    if len(rows) != size or any(isinstance(row, list) and len(row) != size for row in rows):
        raise EvidenceError("the submatrix needs one row and one column for each item")
    entries = list(map(_numbers, rows))
    if any(abs(entry) > _LARGEST for row in entries for entry in row):
        raise EvidenceError("an entry of the submatrix is larger than any table may hold")
    return entries


def _entry_text(entry: Fraction) -> str:
    """A float's binary value has up to 767 digits, which `Decimal` writes out far faster."""
    nearest = float(entry)
    return str(Decimal(nearest)).lower() if nearest == entry else number_text(entry)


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
