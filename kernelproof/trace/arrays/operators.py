"""Operators on Python's own numbers, where those differ from NumPy's."""

from typing import Any

from kernelproof.formula import tree
from kernelproof.trace.arrays.array import Form, Traced, traced
from kernelproof.trace.arrays.elementwise import cast, elementwise
from kernelproof.trace.conditions import choice
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

_KEEP_TRUTHS = ("bitwise_and", "bitwise_or", "bitwise_xor")  # in Python, as they do in NumPy
_DIVISIONS = ("divide", "floor_divide", "remainder")


def operate(name: str, *values: Any) -> Any:
    """An operator that acts on each entry, by the name of its ufunc."""
    arrays = [traced(value) for value in values]
    forms = {array.form for array in arrays}
    if forms & {"numpy", "array"}:
        return elementwise(name, *arrays)
    form: Form = "either" if "either" in forms else "python"
    if all(array.kind is bool for array in arrays) and name not in _KEEP_TRUTHS:
        if name == "invert" or (form == "either" and name == "add"):
            raise Untraceable("it uses + or ~ on truth values that may be Python's own")
        arrays = [cast(array, int) for array in arrays] if form == "python" else arrays
    if name in (*_DIVISIONS, "power") and current().catches(ZeroDivisionError):
        fails = arrays[1] == 0 if name != "power" else (arrays[1] < 0) and (arrays[0] == 0)
        raise_if(fails, ZeroDivisionError("division by zero"), is_certain=form == "python")
    if name == "power" and not isinstance(arrays[1].cells.item(), tree.Number):
        arrays[0] = cast(arrays[0], float)
    with current().changed(multiplies_integers=False):  # Python's have no fixed width
        result = elementwise(name, *arrays)
    if name in (*_DIVISIONS, "power"):
        current().need(result.cells.item())
    return as_python_gives(result.formed(form))


def raise_if(condition: Any, error: Exception, is_certain: bool = True) -> None:
    """Python raises where NumPy would give nan or inf, and some handler is waiting for that."""
    run, test = current(), choice(traced(condition).cells.item(), tree.ONE, tree.ZERO)
    if isinstance(test, tree.Where) and test.otherwise == tree.ZERO:
        condition = not run.is_impossible(test, True) and condition
    if not condition:
        return
    if not is_certain:
        raise Untraceable("it catches an error that depends on the type of a number")
    run.throw(error)


def as_python_gives(value: Any) -> Any:
    """A real `True` or `False`, for code in which `is True` cannot be seen."""
    if not isinstance(value, Traced) or value.kind is not bool or not current().needs_real_booleans:
        return value
    if value.form == "either":
        raise Untraceable("it may test a value with `is True`, and its source cannot be read")
    return bool(value) if value.form == "python" else value
