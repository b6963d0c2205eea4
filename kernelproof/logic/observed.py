"""What a function without a formula was seen to return."""

import reprlib
from dataclasses import dataclass, replace
from typing import Any

from kernelproof.logic.witness import Witness

_REPR = reprlib.Repr()
_REPR.maxstring = _REPR.maxother = 200
_REPR.maxlist = _REPR.maxtuple = _REPR.maxset = _REPR.maxfrozenset = _REPR.maxdict = 30


@dataclass(frozen=True, eq=False)
class ObservedWitness(Witness):
    """A failure among floating-point outputs. It is evidence, but the checker does not accept it.

    For a search among samples, `points` holds the objects themselves, and `indices` their places.
    """

    basis: str = "float_outputs"
    gram: tuple[tuple[float, ...], ...] = ()
    fault: str = ""  # for the kind `undefined`: "returned nan", or "raised ..."
    indices: tuple[int, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        if self.indices is None:
            return super().to_dict()
        return {
            **Witness.to_dict(replace(self, points=())),
            "points": [[object_text(item)] for item in self.points],
            "indices": list(self.indices),
        }


def object_text(item: object) -> str:
    return " ".join(line.strip() for line in _REPR.repr(item).splitlines())
