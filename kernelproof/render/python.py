"""A feature map as the source of a NumPy function."""

import inspect
import keyword
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.numbers import number_text
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Call, Expr
from kernelproof.numeric.routines import resolve

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_PRECEDENCE = {"+": _SUM, "neg": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_MODULES = {"numpy": "np", "scipy.special": "special"}
_MOST_OPERANDS = 150  # in a row: Python's compiler recurses once for each
_LARGEST = 10**300
_OWN_NAMES = ("np", "special", "result", "float", "len", "ValueError")


def features_source(
    claim: Claim, size: str, shared: Mapping[str, Expr], features: Sequence[Expr]
) -> str:
    """The formulas are in the claim's parameters, in x1, x2, ..., and in the `shared` names."""
    width, parameters = claim.least_dimension, tree.parameters(claim.formula)
    arguments = {name: _argument(name, parameters) for name in parameters}
    signature = ", ".join(["X", "*", *arguments.values()] if arguments else ["X"])
    conditions = "".join(f", {text}" for text in claim.assumptions.texts)
    printer = _Printer({"pi": "np.pi", "e": "np.e", **arguments})
    code = printer.code
    steps = [f"        {name} = {code(function)}" for name, function in shared.items()]
    body = [
        f"def features({signature}):",
        f'    """{short_text(claim.formula)} on {claim.domain}{conditions}: {size}."""',
        "    X = np.asarray(X, dtype=float)",
        f"    if X.ndim != 2 or X.shape[1] != {width}:",
        f'        raise ValueError("X must be a 2-D array with {width} column(s)")',
        f"    {', '.join(f'x{i + 1}' for i in range(width))}{',' * (width == 1)} = X.T",
        # np.where evaluates both branches, even one that has no value.
        *(['    with np.errstate(all="ignore"):', *steps] if steps else []),
        f"    result = np.empty((len(X), {len(features)}))",
        *(f"    result[:, {i}] = {code(feature)}" for i, feature in enumerate(features)),
        "    return result",
    ]
    needs_scipy = any("special." in line for line in body[2:])
    imports = ["import numpy as np", *["from scipy import special"] * needs_scipy]
    return "\n".join([*imports, "", "", *printer.copied.values(), *body])


def _argument(name: str, taken: Sequence[str]) -> str:
    """`lambda` is a fine parameter, and becomes `lambda_`."""
    argument = name
    while keyword.iskeyword(argument) or argument in _OWN_NAMES or name != argument in taken:
        argument += "_"
    return argument


def _folded(expr: Call) -> float | None:
    """The value of a fraction or its root, if a part of it is beyond floats, as in sqrt(1/200!)."""
    is_root = expr.name == "sqrt"
    value = tree.as_rational(expr.args[0] if is_root else expr)
    if value is None or value < 0 or max(value.numerator, value.denominator) < _LARGEST:
        return None
    exact = Decimal(value.numerator) / value.denominator
    result = float(exact.sqrt() if is_root else exact)
    return result if math.isfinite(result) else None


class _Printer:
    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names
        self.copied: dict[str, str] = {}  # the source of each routine that no library has

    def code(self, expr: Expr, at_least: int = _SUM) -> str:
        precedence = _PRECEDENCE.get(expr.name, _ATOM) if isinstance(expr, Call) else _ATOM
        return self._bare(expr) if precedence >= at_least else f"({self._bare(expr)})"

    def _bare(self, expr: Expr) -> str:
        code = self.code
        match expr:
            case tree.Number(value):
                text = number_text(value)
                # NumPy's functions take no whole number beyond 64 bits.
                return f"{text}.0" if text.isdigit() and len(text) > 18 else text
            case Call("sqrt" | "/") if (folded := _folded(expr)) is not None:
                return repr(folded)
            case Call("+" | "*" as operator, args) if len(args) > _MOST_OPERANDS:
                starts = range(0, len(args), _MOST_OPERANDS)
                groups = (tree.call(operator, *args[i : i + _MOST_OPERANDS]) for i in starts)
                return f" {operator} ".join(code(group, _ATOM) for group in groups)
            case tree.Constant(name) | tree.Param(name):
                return self.names.get(name, name)
            case Call("+", terms):
                return " + ".join(map(code, terms)).replace(" + -", " - ")
            case Call("neg", (inner,)):
                return "-" + code(inner, _PRODUCT)
            case Call("*" | "/" as operator, (first, *rest)):
                return operator.join([code(first, _PRODUCT), *(code(f, _POWER) for f in rest)])
            case Call("^", (tree.Number(value), exponent)) if value.denominator == 1:
                # A whole power could pass 64 bits too.
                return f"float({code(expr.args[0])})**{code(exponent, _ATOM)}"
            case Call("^", (base, exponent)):
                return f"{code(base, _ATOM)}**{code(exponent, _ATOM)}"
            case Call("min" | "max" as name, (first, *rest)) if len(rest) > 1:
                return code(tree.call(name, first, tree.call(name, *rest)))
            case Call(name, args):
                return self._call(name, [code(arg) for arg in args])
            case tree.Where(relations, compared, then, otherwise):
                links = zip(relations, pairwise(map(code, compared)), strict=True)
                test = " & ".join(f"({a} {relation} {b})" for relation, (a, b) in links)
                return f"np.where({test}, {code(then)}, {code(otherwise)})"
        raise TypeError(f"not a formula in coordinates: {expr!r}")

    def _call(self, name: str, args: Sequence[str]) -> str:
        function = FUNCTIONS[name]
        if function.code:
            return function.code.format_map(dict(zip(function.names, args, strict=True)))
        module, _, routine = function.routine.rpartition(".")
        if not module:
            # No parameter's name starts with an underscore.
            self.copied[name] = (
                inspect.getsource(resolve(routine)).replace("def ", "def _", 1) + "\n"
            )
        return f"{_MODULES[module] + '.' if module else '_'}{routine}({', '.join(args)})"
