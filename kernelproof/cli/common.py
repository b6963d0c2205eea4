"""Options, output and exit codes that the commands share."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

EXIT_CODES = {"proved": 0, "refuted": 1, "error": 2, "unknown": 3, "undefined": 4}
NOT_CONVERGED = 5
INTERNAL_ERROR = 70

Domain = Annotated[
    str | None,
    typer.Option("--domain", metavar="D", help="Where x and z lie: R, R^3, R^n, [0,inf)^n, ..."),
]
Assume = Annotated[
    list[str] | None,
    typer.Option("--assume", metavar="A", help="A condition such as 'g > 0'. May be repeated."),
]
Positive = Annotated[
    bool, typer.Option("--positive", help="Parameters without an assumption are positive.")
]
Property = Annotated[
    str,
    typer.Option("--property", metavar="P", help="psd (a kernel), strict, cnd or variogram."),
]
Timeout = Annotated[
    float, typer.Option("--timeout", metavar="S", help="Seconds to spend on verifying a formula.")
]
SavedResult = Annotated[
    Path | None, typer.Option("-o", "--output", metavar="FILE", help="Save the result, for check.")
]
Html = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Write the result as one web page.")
]
Latex = Annotated[
    Path | None,
    typer.Option("--latex", metavar="FILE.tex", help="Write a proposition and its proof."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str) -> None:
    """Print a result. Text is never read as markup, and cannot carry terminal escapes."""
    print(_printable(text), flush=True)


def show_json(data: Any) -> None:
    print(json.dumps(data, allow_nan=False), flush=True)


def tell(text: str) -> None:
    """Print progress, a warning or an error."""
    print(_printable(text), file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
