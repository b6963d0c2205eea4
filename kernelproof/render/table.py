"""The report on a table."""

from dataclasses import dataclass

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.logic.tables.similarities import Ruling, Table
from kernelproof.render.table_text import short_label
from kernelproof.render.table_witness import witness_entries, witness_paragraphs

_LISTED_EIGENVALUES = 8
_SLIGHT = 1e-6  # of the largest eigenvalue: a failure this small may be rounding that went unseen
_NOT_A_KERNEL = (
    "One table that passes does not make the function behind it a kernel: other items could "
    "still fail. To prove the function, give its formula to kernelproof verify."
)


@dataclass(frozen=True)
class Spectrum:
    name: str
    eigenvalues: Floats
    rank: int


def table_headline(size: int, ruling: Ruling) -> str:
    is_asymmetric = ruling.witness is not None and ruling.witness.kind == "asymmetric"
    outcome = {
        "psd": "is symmetric and positive semidefinite",
        "psd_within_rounding": "is positive semidefinite up to rounding",
        "not_psd": "is not symmetric" if is_asymmetric else "is not positive semidefinite",
        "unknown": "was not decided",
    }
    return f"the {size} x {size} table {outcome[ruling.status]}"


def table_paragraphs(
    table: Table, ruling: Ruling, allowance: float, rounding: str | None, spectrum: Spectrum | None
) -> list[str]:
    estimates = spectrum_text(ruling, spectrum)
    if witness := ruling.witness:
        body = witness_paragraphs(witness, witness_entries(table, witness))
        if witness.kind == "negative":
            return [*body, *_notes_on_failure(table, len(witness.rows), spectrum), estimates]
        return [*body, *notes_on_asymmetry(table), estimates]
    if ruling.status == "unknown":
        searched = (
            f"It is too large for exact arithmetic. No jitter up to {allowance:g} could be proved "
            "to make it PSD, and no weights were found for which it certainly fails."
        )
        return [searched, estimates]
    method = method_text(ruling)
    if ruling.status == "psd":
        grounds = f"Shown {method}, for the numbers as given."
    else:
        grounds = _jitter_text(table, ruling.jitter or 0, method, allowance, rounding)
    return [grounds, estimates, _NOT_A_KERNEL]


def method_text(ruling: Ruling) -> str:
    if ruling.method == "exact":
        return "in exact arithmetic"
    return "by a Cholesky factorisation with a proved bound on its rounding error"


def notes_on_asymmetry(table: Table) -> list[str]:
    for empty, kept, half in ("above", "lower", table.floats.T), ("below", "upper", table.floats):
        if len(table) > 2 and not np.tril(half, -1).any():
            return [
                f"Every entry {empty} the diagonal is 0. If only the {kept} triangle is meant, "
                f"mirror it, as --triangle {kept} does for a file."
            ]
    return []


def notes_on_slightness(spectrum: Spectrum | None) -> list[str]:
    if spectrum is None or -spectrum.eigenvalues[0] >= _SLIGHT * spectrum.eigenvalues[-1]:
        return []
    return [
        "The failure is slight. If the entries are less accurate than their digits or type "
        "suggest, give the jitter that you would accept as the tolerance."
    ]


def _jitter_text(
    table: Table, jitter: float, method: str, allowance: float, rounding: str | None
) -> str:
    symmetric = table.asymmetric_pair is None
    text = "" if symmetric else "Some entries differ from their mirror images, within rounding. "
    if not jitter:
        return f"{text}The symmetric part, (K + K')/2, is PSD, shown {method}."
    mended = "it" if symmetric else "the symmetric part"
    text += (  # with every digit, since less jitter might not do
        f"Adding {float(jitter)!r} to the diagonal makes {mended} "
        f"PSD, shown {method}. That is within the {float(allowance)!r} allowed for "
        f"{rounding or 'the rounding in that factorisation'}."
    )
    diagonal = abs(table.floats.diagonal())
    if (small := (diagonal > 0) & (diagonal < 100 * jitter)).any():
        name = short_label(table.label(int(small.argmax())))
        text += (
            f" It is not small beside the diagonal entry of {name}; "
            "to judge each item at its own scale, normalise the table to a unit diagonal."
        )
    return text


def _notes_on_failure(table: Table, items: int, spectrum: Spectrum | None) -> list[str]:
    notes = []
    floats, diagonal = table.symmetric_floats, table.floats.diagonal()
    if floats.min() >= -(noise := _SLIGHT * floats.max()) and abs(diagonal).max() <= noise:
        notes.append(
            "With zeros on the diagonal and no negative entry, the table may hold distances. "
            "A kernel's table holds similarities. To test it as distances, use --distances or "
            "verify_distances."
        )
    elif diagonal.min() >= 0 and len(table) > 2:
        roots = np.sqrt(diagonal)
        # The slack keeps the rounding of the roots from failing a pair that meets the bound.
        failing = int((abs(floats) > np.outer(roots, roots) * (1 + 1e-15)).sum()) // 2
        pairs = len(table) * (len(table) - 1) // 2
        if failing:
            notes.append(f"Pairs that fail Cauchy-Schwarz: {failing:,} of {pairs:,}.")
        elif items > 2:
            notes.append("Every pair passes Cauchy-Schwarz, so no two items show the fault.")
    return notes + notes_on_slightness(spectrum)


def spectrum_text(ruling: Ruling, spectrum: Spectrum | None) -> str:
    if spectrum is None:
        return "The eigenvalues take long at this size; the JSON has the smallest, and the rank."
    values = spectrum.eigenvalues
    if ruling.status != "psd_within_rounding":
        values = np.where(abs(values) < len(values) * 2.0**-52 * abs(values).max(), 0, values)
    shown = [_eigenvalue_text(value) for value in values]
    if len(shown) > _LISTED_EIGENVALUES:
        shown = [*shown[:3], "...", *shown[-2:]]
    return (
        f"{spectrum.name}, in floating point: {', '.join(shown)}. "
        f"Numerical rank: {spectrum.rank} of {len(values)}."
    )


def _eigenvalue_text(value: float) -> str:
    return f"{value:.3f}".rstrip("0").rstrip(".") if 0.1 <= abs(value) < 1e5 else f"{value:.3g}"
