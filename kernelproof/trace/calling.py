"""Call a user's function on plain numbers, in the way that probing shows it to expect."""

import inspect
import math
import re
import reprlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from kernelproof.errors import InputError
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import space_of

Style = Literal["numbers", "vectors", "matrices"]

_STYLES: tuple[Style, ...] = ("numbers", "vectors", "matrices")
_USUAL_DIMENSIONS = (2, 3, 4, 5, 6, 7, 8)
_LARGEST_GUESS = 5_000
_TRIES = 4  # pairs of points, as the function may raise at some
_UNDER: ContextVar[Literal["ignore", "raise"]] = ContextVar("under", default="ignore")


class Fault(Exception):
    """A call gave no real number. The text completes "k(x, z) ..."."""


def name_of(function: Any) -> str:
    if type(function).__module__.startswith("sklearn."):
        return str(function)
    for _ in range(2):  # a partial, perhaps inside the adapter for tensors
        function = getattr(function, "func", function)
    name = getattr(function, "__name__", type(function).__name__)
    return "the function" if name == "<lambda>" else name


@contextmanager
def underflow_raised() -> Iterator[None]:
    """Inside, a call in which NumPy underflows is a `Fault`."""
    token = _UNDER.set("raise")
    try:
        yield
    finally:
        _UNDER.reset(token)


def outputs(function: Callable[..., Any], *args: Any, wary: bool = False) -> Floats:
    """What a call returns, as floats; inf if it raises for an overflow.

    With `wary`, any overflow inside NumPy gives inf, as a later division may hide it.
    """
    try:
        with np.errstate(all="ignore", over="raise" if wary else "ignore", under=_UNDER.get()):
            result = function(*args)
    except (Exception, SystemExit) as error:
        is_numpy_overflow = isinstance(error, FloatingPointError) and "overflow" in str(error)
        if is_numpy_overflow or isinstance(error, OverflowError):
            return np.array(math.inf)
        raise Fault(f"raised {type(error).__name__}: {error}") from error
    if isinstance(result, float):
        return np.array(result)
    try:
        array = np.asarray(result)
        if (
            result is None
            or array.dtype.kind in "US"
            or (np.iscomplexobj(array) and array.imag.any())
        ):
            raise TypeError
        return np.asarray(array.real, dtype=float)
    except OverflowError:
        return np.array(math.inf)
    except (TypeError, ValueError):
        raise Fault(f"returned {reprlib.repr(result)}, which is not a real number") from None


def one_number(result: Floats) -> float:
    if result.size != 1:
        raise Fault(f"returned an array of shape {result.shape}, not one number")
    return float(result.item())


@dataclass(frozen=True)
class Caller:
    """A function of two points, of two numbers, or of two matrices of rows."""

    function: Callable[..., Any]
    style: Style
    dtype: type = float

    def argument(self, point: Floats) -> Any:
        if self.style == "numbers":
            return self.dtype(point[0])
        return np.array([point] if self.style == "matrices" else point, dtype=self.dtype)

    def __call__(self, x: Floats, z: Floats, wary: bool = True) -> float:
        return one_number(outputs(self.function, self.argument(x), self.argument(z), wary=wary))

    def table(self, left: Floats, right: Floats) -> Floats:
        """All the values from one call of a function of matrices."""
        result = outputs(self.function, left.astype(self.dtype), right.astype(self.dtype))
        if result.shape != (len(left), len(right)):
            raise Fault(f"returned shape {result.shape} for {len(left)} and {len(right)} rows")
        return result

    def fault_in(self, domain: Domain, dimension: int) -> str | None:
        """None if the function takes points of this dimension, else a failing call."""
        if not domain.has_dimension(dimension):
            return f"{domain} has no points of {dimension} coordinate(s)"
        points = space_of(domain, dimension).sample(2 * _TRIES + 4)
        faults = []
        for x, z in zip(points[:_TRIES], points[_TRIES:], strict=False):
            try:
                self(x, z, wary=False)
                if self.style == "matrices":
                    self.table(points[:2], points[2:5])
                return None
            except Fault as fault:
                shown = (reprlib.repr(np.asarray(self.argument(p)).tolist()) for p in (x, z))
                faults.append(f"k({', '.join(shown)}) {fault}")
        return faults[0]


def probe(function: Callable[..., Any], domain: Domain) -> tuple[Caller, int]:
    """How to call a function, and a dimension in which that works."""
    faults: list[str] = []
    if found := _first_way(function, _STYLES, domain, faults):
        return found
    if "torch" in sys.modules:
        from kernelproof.trace.tensors.real import OnTensors

        faults, on_arrays = [], faults
        if found := _first_way(OnTensors(function), _STYLES[::-1], domain, faults):
            return found
        faults = faults if "Tensor" in on_arrays[0] else on_arrays
    raise InputError(
        f"{name_of(function)} must return a number for two points of {domain}, or a matrix for "
        f"two matrices of rows, but {faults[0]}. For inputs of another kind, give samples=[...]"
    )


def _first_way(
    function: Callable[..., Any], styles: tuple[Style, ...], domain: Domain, faults: list[str]
) -> tuple[Caller, int] | None:
    for dimension in _dimensions(domain, faults):
        for style in (style for style in styles if style != "numbers" or dimension == 1):
            for dtype in (float, int) if domain.integer else (float,):
                caller = Caller(function, style, dtype)
                if (fault := caller.fault_in(domain, dimension)) is None:
                    return _as_meant(caller, domain, dimension), dimension
                faults.append(fault)
    return None


def _as_meant(caller: Caller, domain: Domain, dimension: int) -> Caller:
    """Arguments such as X and Y are matrices, if the function takes those too."""
    if caller.style == "matrices" or not has_capital_arguments(caller.function):
        return caller
    of_matrices = replace(caller, style="matrices")
    return caller if of_matrices.fault_in(domain, dimension) else of_matrices


def has_capital_arguments(function: Callable[..., Any]) -> bool:
    try:
        names = list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return False
    return all(name[0].isupper() for name in names[:2])


def _dimensions(domain: Domain, faults: list[str]) -> Iterator[int]:
    """1 comes last, because it broadcasts against a constant array of any length."""
    if domain.dimension:
        yield domain.dimension
        return
    yield from (size + max(domain.least_dimension - 2, 0) for size in _USUAL_DIMENSIONS)
    # An error about shapes or indexes usually names the size that is wanted.
    messages = " ".join(fault.partition(" raised ")[2] for fault in faults)
    sizes = {int(size) + more for size in re.findall(r"\b\d{1,4}\b", messages) for more in (0, 1)}
    yield from sorted(s for s in sizes if _USUAL_DIMENSIONS[-1] < s <= _LARGEST_GUESS)[:8]
    yield 1
