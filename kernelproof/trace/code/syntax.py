"""The syntax that the interpreter models, and the names that a definition binds."""

import ast
import functools
import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from kernelproof.trace.code.source import Definition

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

_ARITHMETIC = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
}
IN_PLACE = {node: getattr(operator, f"__i{name}__") for node, name in _ARITHMETIC.items()}
OPERATORS: Mapping[type[ast.AST], Callable[..., Any]] = {
    **{node: getattr(operator, f"__{name}__") for node, name in _ARITHMETIC.items()},
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
_STATEMENTS = """AnnAssign Assert Assign AugAssign Break Continue Delete Expr For FunctionDef If
    Import ImportFrom Pass Raise Return Try While With"""
_EXPRESSIONS = """Attribute BinOp BoolOp Call Compare Constant Dict DictComp FormattedValue
    GeneratorExp IfExp JoinedStr Lambda List ListComp Name NamedExpr Set SetComp Slice Starred
    Subscript Tuple UnaryOp"""
_MODELLED = frozenset(f"{_STATEMENTS} {_EXPRESSIONS}".split())


@functools.lru_cache(maxsize=512)
def is_modelled(definition: Definition) -> bool:
    for node in ast.walk(definition):
        if isinstance(node, ast.stmt | ast.expr) and type(node).__name__ not in _MODELLED:
            return False
        name = getattr(node, "attr", None) or getattr(node, "id", "")
        is_mangled = name.startswith("__") and not name.endswith("__")
        if is_mangled or getattr(node, "finalbody", None):
            return False
    return True


@functools.lru_cache(maxsize=512)
def own_names(node: Definition | Comprehension) -> frozenset[str]:
    if isinstance(node, Comprehension):
        return frozenset(name for part in node.generators for name in _bound(part.target))
    body = node.body if isinstance(node.body, list) else [node.body]
    args = node.args
    parameters = [*args.posonlyargs, *args.args, *args.kwonlyargs, args.vararg, args.kwarg]
    return frozenset([*(p.arg for p in parameters if p), *(n for s in body for n in _bound(s))])


@functools.lru_cache(maxsize=512)
def assigned_names(loop: ast.For) -> frozenset[str]:
    return frozenset(name for statement in loop.body for name in _bound(statement))


def _bound(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
            yield name
            return
        case ast.Lambda():
            return
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case ast.ExceptHandler(_, str(name)):
            yield name
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.comprehension) and child is node.target):
            yield from _bound(child)
