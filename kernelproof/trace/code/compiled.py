"""Run a function as Python compiled it: one with no source, or with syntax that is not modelled.

A copy of it runs, in which every outside name leads to a stand-in. It is one step, so it is run
again from the start for each of its paths, and its loops need a fixed dimension.
"""

import builtins
import traceback
import types
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

from kernelproof.trace.code.paths import evaluated
from kernelproof.trace.code.source import nested_code
from kernelproof.trace.code.state import is_unchanged
from kernelproof.trace.refusal import PENDING, Untraceable, unmodelled
from kernelproof.trace.run import current

KEEPS_STATE = "it keeps state between calls"
_MOST_RUNS = 128  # enough for six conditions that are independent
_RAISED_AS_IN_PYTHON = ArithmeticError | ValueError | AssertionError


def run_compiled(
    function: types.FunctionType,
    borrow: Callable[[Any], Any],
    safe_builtins: Mapping[str, Any],
    args: tuple[Any, ...],
    options: dict[str, Any],
) -> Any:
    run, codes = current(), list(nested_code(function.__code__))
    names = {name for code in codes for name in code.co_names}
    outside = {name: borrow(function.__globals__[name]) for name in names & {*function.__globals__}}
    outside["__builtins__"] = safe_builtins
    enclosing = [borrow(cell.cell_contents) for cell in function.__closure__ or ()]
    errors = [vars(builtins).get(name) for name in names if any(c.co_exceptiontable for c in codes)]
    handlers = [e for e in errors if isinstance(e, type) and issubclass(e, BaseException)]
    has_booleans = any(isinstance(value, bool) for code in codes for value in code.co_consts)

    paths = count()
    run.may_ask_identity = True

    def call() -> Any:
        if next(paths) > _MOST_RUNS:
            raise Untraceable("it has too many paths for code that is run without its source")
        scope, cells = dict(outside), tuple(map(types.CellType, enclosing))
        copy = types.FunctionType(
            function.__code__, scope, None, borrow(function.__defaults__), cells
        )
        copy.__kwdefaults__ = borrow(function.__kwdefaults__)
        with run.changed(handlers=(*run.handlers, *handlers), needs_real_booleans=has_booleans):
            result = _located(copy, args, options)
        contents = [cell.cell_contents for cell in cells]
        if not is_unchanged(scope, outside) or not is_unchanged(contents, enclosing):
            raise Untraceable(KEEPS_STATE)
        return result

    return evaluated(call, *args, *options.values())


def _located(copy: types.FunctionType, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    try:
        result = copy(*args, **options)
    except Exception:
        if swallowed := PENDING.get():
            error = swallowed
        elif isinstance(error, _RAISED_AS_IN_PYTHON):
            current().throw(error)
        elif isinstance(error, TypeError | AttributeError | LookupError | NameError):
            error = unmodelled(error).with_traceback(error.__traceback__)
        file = copy.__code__.co_filename
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            if isinstance(error, Untraceable) and frame.f_code.co_filename == file:
                error.locate(file, line)
        raise error from None
    if swallowed := PENDING.get():
        if isinstance(swallowed, Untraceable):
            swallowed.locate(copy.__code__.co_filename, copy.__code__.co_firstlineno)
        raise swallowed
    return result
