"""A nearby claim that is proved, as it is offered."""

import shlex
from dataclasses import dataclass
from typing import Any

HINTS_CUT_SHORT = "The timeout cut the search for hints short. A longer one may find more."


@dataclass(frozen=True)
class Hint:
    """A claim that the checker has proved, and a sentence on how it differs."""

    formula: str
    domain: str
    assume: tuple[str, ...]
    text: str

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "assume": list(self.assume)}

    def __str__(self) -> str:
        options = ["--domain", self.domain, *(w for a in self.assume for w in ("--assume", a))]
        return f"{self.text}\n  {shlex.join(['kernelproof', 'verify', self.formula, *options])}"


class Hints(list[Hint]):
    """The hints that were found. With `timed_out`, the clock ended the search for more."""

    timed_out = False
