"""A table's refutation as data, which `check` replays without the table."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from kernelproof.formula.numbers import number_text
from kernelproof.render.table_witness import witness_entries
from kernelproof.tables.distances import DistanceVerdict
from kernelproof.tables.result import Explained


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


def _entry_text(entry: Fraction) -> str:
    """A float's binary value has up to 767 digits, which `Decimal` writes out far faster."""
    nearest = float(entry)
    return str(Decimal(nearest)).lower() if nearest == entry else number_text(entry)
