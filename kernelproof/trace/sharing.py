"""Where NumPy's arrays would share entries and the traced ones cannot, changes end the trace."""

from typing import Any

from numpy.typing import NDArray

from kernelproof.formula import tree
from kernelproof.trace.refusal import Untraceable

STALE = tree.Input("stale")
SHARES_ENTRIES = "it changes an array that shares its entries with a slice or another view"


def owner(cells: NDArray[Any]) -> NDArray[Any]:
    return cells if cells.base is None else cells.base


def freeze(*arrays: NDArray[Any]) -> None:
    """For a copy that stands for a view, and its source. It holds for every view of either."""
    for cells in arrays:
        owner(cells).flags.writeable = False


def retire(cells: NDArray[Any]) -> None:
    """An array has moved to new cells. Its views still have these, and must not be believed."""
    cells[...] = STALE
    freeze(cells)


def require_writable(cells: NDArray[Any]) -> None:
    if not owner(cells).flags.writeable:
        raise Untraceable(SHARES_ENTRIES)
