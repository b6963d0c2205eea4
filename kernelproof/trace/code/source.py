"""The syntax tree of a function, if its source can be found and is what Python is running."""

import __future__

import ast
import functools
import linecache
import sys
import threading
import types
import warnings
from collections.abc import Iterator
from contextlib import suppress

Definition = ast.FunctionDef | ast.Lambda

_POSTPONED = __future__.annotations.compiler_flag
_QUIET = threading.Lock()  # Python has warned of this text before, and the filters are global


def definition_of(function: types.FunctionType) -> Definition | None:
    """A file may have changed since it was imported, so its text must compile to the same code."""
    code = function.__code__
    texts = []
    with suppress(IndexError):  # doctest looks for the function among its current examples
        texts.append("".join(linecache.getlines(code.co_filename, function.__globals__)))
    if code.co_filename == "<string>" and "-c" in sys.orig_argv[:-1]:
        texts.append(sys.orig_argv[sys.orig_argv.index("-c") + 1])
    return next(filter(None, (_definition_in(text, code) for text in texts)), None)


@functools.lru_cache(maxsize=512)
def _definition_in(text: str, code: types.CodeType) -> Definition | None:
    if (module := _parsed(text)) is None:
        return None
    line = code.co_firstlineno
    own = [s for s in module.body if _first_line(s) <= line <= (s.end_lineno or 0)]
    # A notebook compiles each statement by itself, which may give other code than a file does.
    for unit in (tuple(module.body), *((statement,) for statement in own)):
        if same := next(
            (c for c in _compiled(unit, code.co_flags & _POSTPONED) if c == code), None
        ):
            nodes = (node for statement in own for node in ast.walk(statement))
            found = [n for n in nodes if isinstance(n, Definition) and _first_line(n) == line]
            return _chosen(found, same)
    return None


@functools.lru_cache(maxsize=32)
def _parsed(text: str) -> ast.Module | None:
    try:
        with _QUIET, warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return None


@functools.lru_cache(maxsize=32)
def _compiled(statements: tuple[ast.stmt, ...], flags: int) -> list[types.CodeType]:
    """Nothing is run."""
    module = ast.Module(list(statements), [])
    try:
        with _QUIET, warnings.catch_warnings(action="ignore"):
            return list(nested_code(compile(module, "", "exec", flags, dont_inherit=True)))
    except SyntaxError:
        return []


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested_code(constant)


def _first_line(node: ast.stmt | ast.expr) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _chosen(found: list[Definition], code: types.CodeType) -> Definition | None:
    """Of the lambdas on one line, the innermost whose body holds some of the code."""
    found = [node for node in found if getattr(node, "name", "<lambda>") == code.co_name]
    if len(found) == 1:
        return found[0]
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]
    for node in reversed(found):  # `ast.walk` gives outer nodes first
        if isinstance(body := node.body, ast.expr):
            start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
            if any(start <= first and last <= end for first, last in spans):
                return node
    return None
