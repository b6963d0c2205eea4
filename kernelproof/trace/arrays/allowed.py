"""Which library functions a trace may call, and what stands in for each."""

import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from kernelproof.trace.arrays import distances
from kernelproof.trace.arrays.linear_algebra import LINALG, matmul
from kernelproof.trace.arrays.numpy_functions import NUMPY
from kernelproof.trace.arrays.python_functions import BUILTINS, MATH
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

Function = Callable[..., Any]


def _error_state(**modes: str) -> AbstractContextManager[None]:
    if not set(modes.values()) <= {"ignore", "warn"}:
        current().raises_on_floats = True
        if current().handlers:
            raise Untraceable("it catches NumPy's floating-point errors")
    return nullcontext()


def _filter_warnings(action: str, *args: Any, **options: Any) -> None:
    _error_state(all="raise" if action == "error" else "warn")


ERROR_STATE: Mapping[str, Function] = dict.fromkeys(["errstate", "seterr"], _error_state)
SILENT: Mapping[str, Function] = {
    "catch_warnings": lambda: nullcontext(),
    "simplefilter": _filter_warnings,
    "filterwarnings": _filter_warnings,
}
STAND_INS: Mapping[str, Mapping[str, Function]] = {
    "builtins": BUILTINS,
    "warnings": SILENT,
    "statistics": {"fmean": NUMPY["mean"]},
    "math": MATH,
    "numpy": {**NUMPY, **ERROR_STATE},
    "numpy.linalg": LINALG,
    "scipy.linalg": LINALG,
    "scipy.special": {},
    "scipy.spatial.distance": distances.SCIPY,
    # Before `pairwise`, which imports this function and would be taken for its home.
    "sklearn.utils.extmath": {"safe_sparse_dot": lambda a, b, dense_output=False: matmul(a, b)},
    "sklearn.metrics.pairwise": distances.SKLEARN,
}
# Only their stand-ins may be called. The other modules' functions depend on their arguments alone,
# so on constants they may simply run; in NumPy, those that `_is_pure` admits.
IMPURE = ("builtins", "warnings", "statistics", "sklearn.utils.extmath")
_CONSTRUCTORS = frozenset(
    """arange asarray_chkfinite asfortranarray bartlett blackman broadcast_shapes diag_indices eye
    fromfunction hamming hanning identity indices isscalar iterable issubdtype kaiser ndenumerate
    ndindex tri tril_indices triu_indices""".split()  # noqa: SIM905
)


def home_of(function: Any) -> str | None:
    """The known module that this very function belongs to. Nothing is imported to find out."""
    name = getattr(function, "__name__", None)
    for home, stand_ins in STAND_INS.items() if isinstance(name, str) else ():
        if getattr(sys.modules.get(home), "__dict__", {}).get(name) is function:
            is_pure = home not in IMPURE and (home != "numpy" or _is_pure(function))
            if is_pure or name in stand_ins:
                return home
    return None


def takes_iterators(home: str | None, name: str) -> bool:
    """To the rest of NumPy an iterator is one object, so `np.all(a == b for ...)` is true."""
    is_python = home in ("builtins", "math", "statistics")
    return is_python or (home == "numpy" and name in ("fromiter", "sum"))


def _is_pure(function: Any) -> bool:
    """A function of arrays, a type of number, or one that builds an array from its arguments."""
    if isinstance(function, type) and issubclass(function, np.generic | np.dtype):
        return True
    is_of_arrays = isinstance(function, np.ufunc | type(np.sum))
    return is_of_arrays or function in (np.finfo, np.iinfo) or function.__name__ in _CONSTRUCTORS
