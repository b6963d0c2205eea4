"""The ways in which a function can be asked for a table of its values."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.trace.calling import Caller, Fault, one_number, outputs
from kernelproof.trace.refusal import Untraceable

CHANGES_ARGUMENTS = "it changes its arguments"


@dataclass(frozen=True)
class Call:
    """`table` takes two arrays of rows, and gives nan where the function gives no number.

    A call that `is_square` uses the first array only. One that `may_add_noise` is of a kind to
    which Gaussian-process code adds a nugget, which no pair of points shows.
    """

    name: str
    table: Callable[[Floats, Floats], Floats]
    is_square: bool = False
    may_add_noise: bool = False


def calls_of(caller: Caller) -> list[Call]:
    """The usual one comes first."""
    if caller.style != "matrices":
        twice = partial(_diagonal_with_one_object, caller)
        return [Call("", partial(_by_pairs, caller)), Call("k(x, x)", twice, is_square=True)]
    function, kind = caller.function, caller.dtype
    calls = [
        Call("", partial(_by_matrices, caller)),
        Call("k(X, X)", partial(_square, lambda X: function(X, X), kind), is_square=True),
    ]
    if takes_one_argument(function):
        calls.append(Call("k(X)", partial(_square, function, kind), True, may_add_noise=True))
    if callable(diagonal := getattr(function, "diag", None)):
        spread = partial(_square, lambda X: _on_diagonal(np.asarray(diagonal(X))), kind)
        calls.append(Call("k.diag(X)", spread, True, may_add_noise=True))
    return calls


def takes_one_argument(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):
        return False
    return True


def _watched(function: Callable[..., Any], *args: Any) -> Floats:
    before = [np.array(arg) for arg in args]
    result = outputs(function, *args, wary=True)
    if not all(map(np.array_equal, before, args)):
        raise Untraceable(CHANGES_ARGUMENTS)
    return result


def _one_value(caller: Caller, x: Any, z: Any) -> float:
    try:
        return one_number(_watched(caller.function, x, z))
    except Fault:
        return np.nan


def _by_pairs(caller: Caller, left: Floats, right: Floats) -> Floats:
    argument = caller.argument
    return np.array([[_one_value(caller, argument(x), argument(z)) for z in right] for x in left])


def _diagonal_with_one_object(caller: Caller, rows: Floats, _: Floats) -> Floats:
    return _on_diagonal(np.array([_one_value(caller, x, x) for x in map(caller.argument, rows)]))


def _on_diagonal(values: Floats) -> Floats:
    return np.where(np.eye(len(values), dtype=bool), values, np.nan)


def _by_matrices(caller: Caller, left: Floats, right: Floats) -> Floats:
    shape = len(left), len(right)
    try:
        result = _watched(caller.function, left.astype(caller.dtype), right.astype(caller.dtype))
        if result.size == len(left) * len(right):
            return result.reshape(shape)
    except Fault:
        pass
    is_small = len(left) * len(right) <= 100  # then one bad pair need not hide the others
    return _by_pairs(caller, left, right) if is_small else np.full(shape, np.nan)


def _square(function: Callable[..., Any], kind: type, rows: Floats, _: Floats) -> Floats:
    shape = len(rows), len(rows)
    try:
        return _watched(function, rows.astype(kind)).reshape(shape)
    except (Fault, ValueError):
        return np.full(shape, np.nan)
