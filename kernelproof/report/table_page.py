"""The page of a verdict on a table of similarities or distances."""

from html import escape

import numpy as np

from kernelproof.formula.numbers import number_text
from kernelproof.render.blocks import Grid
from kernelproof.report.heat_map import heat_figure
from kernelproof.report.page import (
    Tone,
    figure,
    fragment,
    grid_table,
    header,
    page,
    paragraphs,
    section,
    side_by_side,
)
from kernelproof.report.prose import with_weights
from kernelproof.report.spectrum import float_spectrum, spectrum_figure
from kernelproof.tables.repair import Repair
from kernelproof.tables.result import QUICK_SPECTRUM, Explained

_TONES: dict[str, Tone] = {
    "psd": "holds",
    "psd_within_rounding": "holds",
    "not_psd": "fails",
    "unknown": "doubt",
}
_PAGE_SPECTRUM = 5_000  # rows: whoever asks for a file will wait some seconds


def table_page(verdict: Explained, repair: Repair | None = None) -> str:
    """One HTML file, which needs no network and runs no script."""
    parts = [*_parts(verdict, _PAGE_SPECTRUM), _repair(repair, verdict) if repair else ""]
    return page(f"{verdict.title}: {verdict.headline}", *parts)


def table_fragment(verdict: Explained) -> str:
    return fragment(*_parts(verdict, QUICK_SPECTRUM))


def _parts(verdict: Explained, most_for_spectrum: int) -> list[str]:
    rows = verdict.witness.rows if verdict.witness else ()
    marked = rows if len(rows) < verdict.size else ()
    caption = "The rows of the witness are marked." if marked else ""
    figures = [heat_figure("Entries", verdict.matrix, verdict.labels, caption, marked=set(marked))]
    if verdict.size <= most_for_spectrum:
        figures.append(spectrum_figure(verdict.spectrum_name, float_spectrum(verdict.eigenvalues)))
    headline = verdict.headline[0].upper() + verdict.headline[1:].replace(" x ", " × ", 1)
    return [
        header(_TONES[verdict.status], verdict.title, escape(headline)),
        _witness(verdict),
        section("Explanation", with_weights(paragraphs(verdict.sentences()))),
        section("The whole table", side_by_side(*figures)),
    ]


def _repair(repair: Repair, verdict: Explained) -> str:
    changes = repair.changes()
    summary = f"{changes.title.capitalize()}: {changes.headline}."
    if not changes.moves:
        return section("Repair", paragraphs([summary]))
    return section(
        "Repair",
        paragraphs([summary, changes.effect, changes.conclusion]),
        side_by_side(
            figure("The entries that moved most", grid_table(Grid(changes.grid))),
            heat_figure("The repaired table", repair.matrix, verdict.labels),
        ),
    )


def _witness(verdict: Explained) -> str:
    witness = verdict.witness
    if witness is None:
        return ""
    labels = [verdict.labels[row] for row in witness.rows]
    columns = [["item", *labels], ["row", *(f"{row + 1:,}" for row in witness.rows)]]
    if witness.coefficients:
        weights = (number_text(weight).replace("-", "−") for weight in witness.coefficients)
        columns.append(["weight a", *weights])
    parts = [figure("The items", grid_table(Grid(list(zip(*columns, strict=True)))))]
    if len(labels) < verdict.size:
        entries = verdict.matrix[np.ix_(witness.rows, witness.rows)]
        parts.append(heat_figure("Their entries", entries, labels))
    return section("Witness", side_by_side(*parts))
