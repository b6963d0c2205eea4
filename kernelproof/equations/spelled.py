"""A model that has been spelled out, and how it prints."""

import re
import textwrap
from dataclasses import dataclass
from typing import Any

from kernelproof.errors import InputError
from kernelproof.formula.numbers import DECIMAL
from kernelproof.render.blocks import WIDTH

_SHOWN_WEIGHTS = 30


@dataclass(frozen=True)
class Score:
    """One fitted function: `intercept` plus the sum of weight * feature.

    `formula` is the same function in the unscaled columns. With `classes`, it is positive for the
    second, and `shape` names the boundary between them if it has a name.
    """

    weights: dict[str, float]
    intercept: float
    formula: str
    equation: str
    classes: tuple[Any, Any] | None
    shape: str | None

    def __str__(self) -> str:
        if self.classes and re.fullmatch(f"-?{DECIMAL}", self.formula):
            first, second = self.classes
            return f"No boundary parts {first} and {second}: the score is always {self.formula}."
        lines = []
        if self.classes:
            shape = f" is {self.shape}" if self.shape else ""
            lines.append(f"The boundary between {self.classes[0]} and {self.classes[1]}{shape}:")
        # A line may break before a sign, but not after it.
        lines += textwrap.wrap(
            self.equation.replace("+ ", "+\0").replace("- ", "-\0"),
            WIDTH,
            initial_indent="  ",
            subsequent_indent="      ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        if self.classes:
            lines.append(f"The left side is positive for {self.classes[1]}.")
        largest = sorted(self.weights, key=lambda name: -abs(self.weights[name]))[:_SHOWN_WEIGHTS]
        rows = [(f"{w:.6g}", name) for name, w in self.weights.items() if name in largest]
        if hidden := len(self.weights) - len(rows):
            rows.append(("...", f"and {hidden:,} with smaller weights"))
        rows = [("weight", "feature"), *rows, (f"{self.intercept:.6g}", "(intercept)")]
        lines += ["", *(f"  {weight:>12}  {name}" for weight, name in rows)]
        return "\n".join(lines).replace("\0", " ")


@dataclass(frozen=True)
class SpelledOut:
    """`scores` has one entry for each pair of classes, or for each target.

    Where there is only one, `weights`, `intercept` and `equation` are its own.
    """

    features: list[str]
    scores: list[Score]
    notes: list[str]

    @property
    def weights(self) -> dict[str, float]:
        return self._only().weights

    @property
    def intercept(self) -> float:
        return self._only().intercept

    @property
    def equation(self) -> str:
        return self._only().equation

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.scores), *self.notes])

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _only(self) -> Score:
        if len(self.scores) != 1:
            raise InputError(f"the model has {len(self.scores)} functions; take one from .scores")
        return self.scores[0]
