"""What a traced function gets in place of an array or a number."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.trace import cells
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.row_count import RowCount

Cells = NDArray[Any]

_MOST_CELLS = 50_000
_METHODS = frozenset(
    [
        "all",
        "any",
        "astype",
        "clip",
        "conj",
        "copy",
        "cumsum",
        "dot",
        "flatten",
        "item",
        "max",
        "mean",
        "min",
        "prod",
        "ravel",
        "reshape",
        "squeeze",
        "std",
        "sum",
        "swapaxes",
        "tolist",
        "trace",
        "transpose",
        "var",
    ]
)


class Traced(NDArrayOperatorsMixin):
    """An array of formulas.

    One axis may be *packed*: it has length 1 in `cells`, and each formula there stands for all its
    `width` entries (None: the dimension n). That keeps a trace short, and valid in every dimension.
    `packed` counts from the last axis, as broadcasting does, so it is negative.
    """

    __slots__ = ("cells", "is_boolean", "packed", "width")

    def __init__(
        self,
        content: Cells | Expr,
        packed: int | None = None,
        width: int | None = None,
        is_boolean: bool = False,
    ) -> None:
        self.cells: Cells = np.asarray(content, dtype=object)
        self.packed, self.width, self.is_boolean = packed, width, is_boolean
        require_room(self.cells.size)

    def like(self, content: Cells | Expr, packed: int | None) -> "Traced":
        return Traced(content, packed, self.width, self.is_boolean)

    def unpacked(self) -> "Traced":
        if self.packed is None:
            return self
        if self.width is None:
            raise NeedsDimension
        require_room(self.cells.size * self.width)
        parts = [each(cells.coordinates, self.cells, fixed=((i,),)) for i in range(self.width)]
        return self.like(np.concatenate(parts, axis=self.packed), None)

    @property
    def is_constant(self) -> bool:
        if self.packed is not None and self.width is None:
            return False
        return not any(cell.inputs or tree.N in tree.walk(cell) for cell in self.cells.flat)

    def value(self, use: str = "turns a value into a plain number or array") -> Any:
        """The floats that a constant stands for."""
        if any(cell.inputs for cell in self.cells.flat):
            raise Untraceable(f"it {use}")
        if not self.is_constant:
            raise NeedsDimension
        nowhere = np.zeros(1)
        floats = each(lambda c: float(evaluate_floats(c, nowhere, nowhere)), self.unpacked().cells)
        array = floats.astype(bool if self.is_boolean else float)
        return array if array.ndim else array.item()

    @property
    def shape(self) -> tuple[Any, ...]:
        sizes: list[Any] = list(self.cells.shape)
        if any(cell.inputs - {"x", "z"} for cell in self.cells.flat[-1:]):
            sizes = list(map(RowCount, sizes))  # it holds more rows than the first of each matrix
        if self.packed is not None:
            sizes[self.packed] = self.width or Traced(tree.N)
        return tuple(sizes)

    @property
    def ndim(self) -> int:
        return self.cells.ndim

    @property
    def size(self) -> Any:
        return math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(bool if self.is_boolean else float)

    @property
    def T(self) -> Any:
        return _numpy("transpose")(self)

    @property
    def real(self) -> "Traced":
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in _METHODS:
            raise Untraceable(f"it uses .{name}, which has no formula")
        return lambda *args, **options: _numpy(name)(self, *args, **options)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        from kernelproof.trace.library import apply_ufunc

        return apply_ufunc(ufunc, method, *args, **options)

    def __array_function__(self, function: Any, _: Any, args: Any, options: Any) -> Any:
        from kernelproof.trace.library import call_library

        return call_library(function, *args, **options)

    def __getitem__(self, key: Any) -> "Traced":
        from kernelproof.trace.shaping import get_item

        return get_item(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        from kernelproof.trace.shaping import set_item

        set_item(self, key, value)

    def __len__(self) -> int:
        return int(self.shape[0])

    def __iter__(self) -> Iterator["Traced"]:
        return iter([self[i] for i in range(len(self))])

    def __bool__(self) -> bool:
        if (
            self.cells.size == 1
            and (holds := cells.in_every_dimension(self.cells.item())) is not None
        ):
            return holds
        return bool(self.value("branches on the values of its inputs"))

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self.value(), dtype=dtype)

    def __float__(self) -> float:
        return float(self.value())

    def __int__(self) -> int:
        return int(self.value())

    def __index__(self) -> int:
        value = self.value("uses a value as an index or a count")
        if value != int(value):
            raise TypeError(f"{value} is not a whole number")
        return int(value)

    def __round__(self, digits: int | None = None) -> Any:
        return round(self.value("rounds a value"), digits)

    def __hash__(self) -> int:
        return hash(self.value("uses a value as a key"))

    def __format__(self, spec: str) -> str:
        return format(self.value("turns a value into text"), spec)

    def __repr__(self) -> str:
        return format(self)


def _numpy(name: str) -> Callable[..., Any]:
    from kernelproof.trace.numpy_functions import NUMPY

    return NUMPY[name]


def require_room(count: int) -> None:
    if count > _MOST_CELLS:
        raise Untraceable(f"it makes an array of more than {_MOST_CELLS:,} formulas")


def each(function: Callable[..., Any], *arrays: Cells, fixed: tuple[Any, ...] = ()) -> Cells:
    """`function` of corresponding cells, followed by the `fixed` arguments."""
    together = np.broadcast(*arrays)
    require_room(together.size)
    result = np.empty(together.size, dtype=object)
    result[:] = [function(*row, *fixed) for row in together]
    return result.reshape(together.shape)


def traced(value: Any) -> Traced:
    """A number, an array or a nested list, any part of which may be traced already."""
    if isinstance(value, Traced):
        return value
    if isinstance(value, list | tuple) and traced_parts(value):
        from kernelproof.trace.shaping import stack

        return stack(value)
    array = np.asarray(value)
    return Traced(each(cells.constant, array.astype(object)), is_boolean=array.dtype == bool)


def traced_parts(value: Any) -> list[Traced]:
    """The traced arrays in nested lists."""
    if isinstance(value, list | tuple):
        return [part for item in value for part in traced_parts(item)]
    return [value] if isinstance(value, Traced) else []
