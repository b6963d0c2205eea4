"""The table command."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kernelproof.cli.common import EXIT_CODES, AsJson, show, show_json, tell
from kernelproof.cli.reading import DecimalMark, Encoding, Header
from kernelproof.errors import InputError
from kernelproof.files.atomic import require_destinations, write_atomically

if TYPE_CHECKING:
    from kernelproof.tables.result import Explained

_EXIT_CODES = {
    "psd": EXIT_CODES["proved"],
    "psd_within_rounding": EXIT_CODES["proved"],
    "not_psd": EXIT_CODES["refuted"],
    "unknown": EXIT_CODES["unknown"],
}


class Method(StrEnum):
    CLIP = "clip"
    SHIFT = "shift"
    FLIP = "flip"
    CORRELATION = "correlation"
    COVARIANCE = "covariance"
    CAILLIEZ = "cailliez"
    LINGOES = "lingoes"


class Side(StrEnum):
    LOWER = "lower"
    UPPER = "upper"


def table(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A square table, or a list of pairs.")
    ],
    as_json: AsJson = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Keep a refutation for `check`.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the result as a web page.")
    ] = None,
    repair: Annotated[
        Method | None,
        typer.Option(
            metavar="METHOD",
            help="Write a valid table close to this one to -o: by clip, shift, flip, correlation "
            "or covariance, or with --distances by cailliez or lingoes.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="OUT.csv", help="Where to write the repair."),
    ] = None,
    distances: Annotated[
        bool,
        typer.Option(
            "--distances",
            help="The entries are distances. Are they Euclidean, and is exp(-g*d) always PSD?",
        ),
    ] = False,
    tolerance: Annotated[
        float | None,
        typer.Option(
            metavar="T",
            help="The largest jitter to put down to rounding. Default: from the digits shown.",
        ),
    ] = None,
    labelled: Annotated[
        bool | None,
        typer.Option(
            "--labelled/--unlabelled",
            help="Whether the first column, and a row above the entries, are labels.",
        ),
    ] = None,
    header: Header = None,
    triangle: Annotated[
        Side | None, typer.Option(help="Read only this side of the diagonal, and mirror it.")
    ] = None,
    diagonal: Annotated[
        str | None, typer.Option(metavar="V", help="The diagonal, if the file leaves it out.")
    ] = None,
    part: Annotated[
        str | None,
        typer.Option(
            "--sheet", "--variable", metavar="NAME", help="The sheet, matrix or column to read."
        ),
    ] = None,
    pairs: Annotated[
        bool | None,
        typer.Option("--pairs/--no-pairs", help="Whether each line has two items and a value."),
    ] = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
) -> None:
    """Decide whether a table of similarities is positive semidefinite, or repair it.

    Exit codes: 0 PSD (as given or within rounding) or repaired, 1 not PSD, 2 bad input, 3 unknown.
    """
    from kernelproof.files.source import Reading, by_reason
    from kernelproof.files.table_file import read_table
    from kernelproof.files.writing import require_writable_format, write_repair
    from kernelproof.tables.decide import verify_table
    from kernelproof.tables.distances import verify_distances
    from kernelproof.tables.repair import FOR_DISTANCES, repair_table

    if (repair is None) != (output is None):
        raise InputError("--repair and -o go together, as in --repair clip -o repaired.csv")
    if repair and distances and repair not in FOR_DISTANCES:
        raise InputError(
            f"--repair {repair} is for similarities, so it does not go with --distances; "
            f"use {' or '.join(FOR_DISTANCES)}"
        )
    if repair in FOR_DISTANCES and not distances:
        raise InputError(f"--repair {repair} is for distances, so it needs --distances")
    if output:
        require_writable_format(output)
    require_destinations({"--save": save, "--html": html, "-o": output}, {"the table": file})
    entries, labels, skipped = read_table(
        file,
        Reading(header, part, encoding, decimal.character if decimal else None),
        labelled=labelled,
        pairs=pairs,
        triangle=triangle.value if triangle else None,
        diagonal="0" if distances and diagonal is None else diagonal,
    )
    verify = verify_distances if distances else verify_table
    verdict = verify(entries, labels, tolerance=tolerance)
    repaired = repair_table(entries, repair.value, labels) if repair else None
    if repaired and output:
        write_repair(output, repaired)
    if save:
        _save(verdict, save)
    if html:
        from kernelproof.report.table_page import table_page

        write_atomically(html, table_page(verdict, repaired))
    if as_json:
        result = verdict.to_dict() | {"skipped": by_reason(skipped)}
        show_json(result | (repaired.to_dict() if repaired else {}))
    else:
        show(f"{verdict}\n\n{repaired}\n\n  Written to {output}." if repaired else str(verdict))
    raise typer.Exit(0 if repaired else _EXIT_CODES[verdict.status])


def _save(verdict: "Explained", path: Path) -> None:
    from kernelproof.tables.saved import saved_form

    saved = saved_form(verdict)
    write_atomically(path, json.dumps(saved, indent=1) + "\n")
    if saved["submatrix"] is None:
        cause = (
            "the witness has too many items" if saved["witness"] else "the table was not refuted"
        )
        tell(f"warning: {cause}, so {path} holds nothing to check")
