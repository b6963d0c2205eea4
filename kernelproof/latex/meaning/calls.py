"""Whether a letter before a bracket is a function or a factor."""

from dataclasses import replace

from kernelproof.errors import FormulaError
from kernelproof.latex.meaning import cases
from kernelproof.latex.meaning.scope import Scope
from kernelproof.latex.shape.parser import parse
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.syntax import Node, Symbol, base_of, symbols, with_base

BESSEL = {"J": "besselj", "K": "besselk", "I": "besseli", "Y": "bessely"}
VECTOR_VALUED = "an unknown function gives one number; write k_1(x, y) for a product of features"
_FEATURES = ("phi", "varphi", "Phi", "psi", "Psi")
# Before a bracket, these letters are as likely to be functions as factors.
_FUNCTIONS = (*_FEATURES, *"fgFGHKW", "Theta", "Lambda", "Pi", "chi", "zeta")
_FUNCTIONS_IF_BARE = (*"hkpquCENPR", "sigma", "theta", "rho", "kappa")
_FUNCTIONS_IF_NUMBERED = (*"jBCDEHLMPQTU",)


def with_calls(scope: Scope, product: Node) -> tuple[list[str], list[Node]]:
    """The marks and factors, with each function and its bracket made one factor."""
    marks, factors = [""], [product.parts[0]]
    for mark, factor in zip(product.marks[1:], product.parts[1:], strict=True):
        name, bracket = base_of(factors[-1]), base_of(factor)
        is_metric = len(factors) > 1 and _is_transposed(factors[-2]) and name.text[:1].isupper()
        is_metric = (
            is_metric and bracket.kind == "fence" and _is_difference(scope, bracket.parts[0])
        )
        is_before = not is_metric and mark in ("", "space") and bracket.kind == "fence"
        if (
            is_before
            and bracket.text in ("(", "[", r"\{")
            and _is_call(scope, factors[-1], factor, mark)
        ):
            callee = factors[-1].parts[0] if factors[-1].kind == "power" else factors[-1]
            call = Node("call", name.column, (callee, *bracket.parts))
            if factors[-1].kind == "power":
                if factors[-1].parts[1].kind != "number":
                    raise refusal("this script on a function is not understood", factors[-1])
                call = replace(factors[-1], parts=(call, factors[-1].parts[1]))
            if _is_transposed(factor):
                _require_defined(scope, name)
            factors[-1] = with_base(factor, call)
        else:
            if mark == "·" and name.kind == "call" and name.parts[0].text in _FEATURES:
                _require_defined(scope, name.parts[0])
            marks.append(mark)
            factors.append(factor)
    return marks, factors


def _is_transposed(node: Node) -> bool:
    return node.kind == "transposed" or (node.kind == "power" and str(node.parts[1]) == "T")


def _require_defined(scope: Scope, name: Node) -> None:
    """For a function that is used as if its value were a vector."""
    if not (isinstance(name, Symbol) and scope.definition_of(name, is_called=True)):
        raise refusal(VECTOR_VALUED, name)


def _is_call(scope: Scope, before: Node, after: Node, mark: str) -> bool:
    name, bracket = base_of(before), base_of(after)
    argument = bracket.parts[0]
    if name.kind == "blackboard" or (before.kind == "indexed" and name.text == "1"):
        is_complete = before.kind == "indexed" and cases.is_condition(script_of(before))
        return not is_complete or isinstance(argument, Symbol)
    if before.kind == "number":
        return before.text == "1" and cases.is_condition(argument)
    if not isinstance(name, Symbol) or before.kind not in ("power", name.kind):
        return False
    if scope.definition_of(name, is_called=True):
        return True
    if cases.is_condition(argument):
        return bracket.text == "(" or name.text in ("I", "chi", "delta")
    if len(bracket.parts) > 1:
        return mark == "" or name.text in ("d", "delta", "k", "K")
    if not scope.is_parameter(name) or name.text == "n":
        return False
    is_special = _is_special(name)
    is_lone = isinstance(argument, Symbol) and bracket.text == "("
    if is_lone and (is_special or _varies(scope, argument)):
        return True
    if scope.is_number(name):
        return str(name) == "Gamma" and not (mark or _varies(scope, argument))
    is_squared_lag = after.kind == "power" and argument.marks == ("+", "-")
    if str(name) in ("Gamma", "delta") and is_squared_lag and _is_difference(scope, argument):
        raise _function_or_product(name)
    if is_special or (name.text == "f" and not mark):
        return True
    is_in_norm = scope.vectors and scope.per_coordinate and _is_difference(scope, argument)
    is_matrix = name.text[0].isupper() and (name.bold or is_in_norm)
    is_of_lag = before is name and after is bracket and _is_lag_argument(scope, name, argument)
    is_likely = is_lone or is_of_lag or _looks_like_function(name, before, after)
    if not mark and not is_matrix and is_likely:
        raise _function_or_product(name)
    return False


def _is_lag_argument(scope: Scope, name: Symbol, argument: Node) -> bool:
    """As in k_0(x - y), or in m(|x - y|/l), where a product would need no brackets."""
    if name.text in ("k", "kappa", "rho", "R") and _is_difference(scope, argument):
        return True
    first = argument.parts[0] if argument.kind in ("product", "frac") else argument
    if isinstance(first, Symbol):
        return any(
            role.plain == "distance" and role.symbol.key == first.key for role in scope.roles
        )
    return first.kind == "fence" and first.text in ("(|", "(‖") and _varies(scope, first)


def _function_or_product(name: Symbol) -> FormulaError:
    cause = (
        rf"{name}(...) may be a function or a product; write {name} \cdot (...) for a product, "
        "or define the function after a comma"
    )
    return refusal(cause, name)


def _is_special(name: Symbol) -> bool:
    has_order = bool(name.script) and name.text in (*BESSEL, "P", "chi")
    is_gegenbauer = name.text == "C" and bool(name.tag)
    return has_order or is_gegenbauer or str(name) in ("Gamma", "delta", "delta_0")


def _looks_like_function(name: Symbol, before: Node, after: Node) -> bool:
    """`before` and `after` are the name and its bracket, with any exponents."""
    if name.kind == "name" or name.text in _FUNCTIONS:
        return True
    if name.script:
        return name.text in _FUNCTIONS_IF_NUMBERED and before is name
    return name.text in _FUNCTIONS_IF_BARE and before is name and after.kind == "fence"


def script_of(node: Node) -> Node:
    """An interval is no formula, and stands for itself here."""
    is_interval = any(token.is_a(",") for token in node.script)
    return node if is_interval else parse(node.script, node)


def _varies(scope: Scope, node: Node) -> bool:
    return any(symbol.key in scope.bound or scope.point(symbol) for symbol in symbols(node))


def _is_difference(scope: Scope, node: Node) -> bool:
    """Whether it is a sum of inputs, on which a capital letter may act as a matrix."""
    are_inputs = all(isinstance(part, Symbol) and scope.point(part) for part in node.parts)
    return node.kind == "sum" and are_inputs
