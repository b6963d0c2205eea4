"""An object's hyperparameters in its formula: as numbers, or as parameters with bounds."""

import math
import re
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.claim import read_claim
from kernelproof.formula.numbers import exact_number, number_text
from kernelproof.formula.tree import Expr
from kernelproof.trace.arrays.array import Traced, traced
from kernelproof.trace.refusal import Untraceable

_MOST_FREE = 64


@dataclass(frozen=True)
class Bounds:
    low: float = -math.inf
    high: float = math.inf
    closed: tuple[bool, bool] = (True, True)

    def conditions(self, name: str) -> list[str]:
        ends = zip((self.low, self.high), "><", self.closed, strict=True)
        return [
            f"{name} {relation}{'=' * is_closed} {number_text(exact_number(end))}"
            for end, relation, is_closed in ends
            if math.isfinite(end)
        ]


@dataclass(frozen=True)
class Free:
    """One number that training can change. `path` is where the object keeps it."""

    name: str
    path: str
    value: float
    bounds: Bounds

    @property
    def cell(self) -> Expr:
        """To the tracer it is one more input, so that no step can take it for a constant."""
        return tree.Select(tree.Input(f"free {self.name}"), (0,))


class Hyperparameters:
    """With `are_free`, each trainable one that a bridge takes becomes a parameter."""

    def __init__(self, are_free: bool = False) -> None:
        self.are_free = are_free
        self.free: list[Free] = []
        self._stems: set[str] = set()

    def take(self, path: str, value: Any, bounds: Bounds | None) -> Traced:
        """What stands for a number or an array. Without `bounds` it is fixed. The ends of the
        bounds may be arrays too."""
        if bounds is None or not self.are_free:
            return traced(value)
        values = np.asarray(value, dtype=float)
        if len(self.free) + values.size > _MOST_FREE:
            raise Untraceable(f"it has more than {_MOST_FREE} hyperparameters")
        stem = self._stem(re.split(r"\.|__", path)[-1])
        lows, highs = (np.broadcast_to(end, values.shape).flat for end in (bounds.low, bounds.high))
        taken = [
            Free(
                f"{stem}_{place}" if values.size > 1 else stem,
                path,
                float(number),
                replace(bounds, low=float(low), high=float(high)),
            )
            for place, number, low, high in zip(count(), values.flat, lows, highs)
        ]
        self.free += taken
        self._stems.update(free.name for free in taken)
        content = np.array([free.cell for free in taken], dtype=object)
        return Traced(content.reshape(values.shape))

    def named(self, formula: Expr) -> Expr:
        """With ordinary parameters, once the trace is over."""
        return tree.substitute(formula, {free.cell: tree.Param(free.name) for free in self.free})

    def _stem(self, name: str) -> str:
        name = next(filter(_is_parameter, (name, f"{name}_value")), "theta")
        names = (f"{name}{number}" if number > 1 else name for number in count(1))
        stem = next(
            new
            for new in names
            if not any(old == new or re.fullmatch(rf"{new}_\d+", old) for old in self._stems)
        )
        self._stems.add(stem)
        return stem


def _is_parameter(name: str) -> bool:
    """Whether the formula language would read this name as one."""
    try:
        return read_claim(f"{name}*dot(x, z)").parameters == (name,)
    except InputError:
        return False
