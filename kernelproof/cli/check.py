"""The check command."""

from pathlib import Path
from typing import Annotated

import typer

from kernelproof.cli.common import show
from kernelproof.errors import EvidenceError


def check(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE.json", help="Saved by verify -o, range -o or table --save."),
    ],
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds to spend at most.")] = 60,
) -> None:
    """Replay a saved proof or counterexample, without any search.

    Exits 0 if the evidence holds, and 1 if it fails or there is none.
    """
    from kernelproof.verdicts import saved

    try:
        report = str(saved.check(file, timeout=timeout))
    except EvidenceError as error:
        show(f"REJECTED  {error}")
        raise typer.Exit(1) from None
    show(f"The evidence holds.\n\n{report}")
