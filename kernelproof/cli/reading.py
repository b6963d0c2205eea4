"""The options that say how to read a file, which `table`, `fit` and `predict` share."""

from enum import StrEnum
from typing import Annotated

import typer


class Mark(StrEnum):
    POINT = "point"
    COMMA = "comma"

    @property
    def character(self) -> str:
        return "." if self is Mark.POINT else ","


Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Whether the first row names the columns."),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of DATA to read.")]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of text that is not UTF-8, such as cp1252 or shift_jis."),
]
DecimalMark = Annotated[
    Mark | None, typer.Option(help="The decimal mark, where the numbers leave it in doubt.")
]
