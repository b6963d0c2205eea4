"""The range command."""

from typing import Annotated

import typer

from kernelproof.cli.common import (
    EXIT_CODES,
    AsJson,
    Assume,
    Domain,
    Html,
    Latex,
    Positive,
    Property,
    SavedResult,
    show,
    show_json,
)
from kernelproof.files.atomic import require_destinations, write_atomically


def valid_range(
    formula: Annotated[
        str, typer.Argument(metavar="FORMULA", help="Such as exp(-r^a); LaTeX; a catalog name.")
    ],
    vary: Annotated[
        str | None, typer.Option(metavar="NAME", help="A parameter, or n for the dimension.")
    ] = None,
    domain: Domain = None,
    assume: Assume = None,
    positive: Positive = False,
    property: Property = "psd",
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds to spend at most.")] = 60,
    as_json: AsJson = False,
    output: SavedResult = None,
    html: Html = None,
    latex: Latex = None,
) -> None:
    """Find the parameter values, or dimensions, for which a formula is a kernel.

    Exits 0 if every value is decided, and 3 if some stay open.
    """
    require_destinations({"-o": output, "--html": html, "--latex": latex}, {})

    from kernelproof.kernels import ranges

    found = ranges.valid_range(
        formula, vary, domain, assume or (), positive=positive, property=property, timeout=timeout
    )
    # Files come first, since a closed pipe ends the command.
    if output is not None:
        write_atomically(output, found.to_json() + "\n")
    if html is not None:
        write_atomically(html, found.to_html())
    if latex is not None:
        write_atomically(latex, found.to_latex())
    if as_json:
        show_json(found.to_dict())
    else:
        show(str(found))
    raise typer.Exit(0 if found.exact else EXIT_CODES["unknown"])
