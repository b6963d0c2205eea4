"""A `Kernel`'s formula, with parameters in place of its numbers."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from kernelproof.algebra import basic, kernel as algebra
from kernelproof.algebra.kernel import Kernel
from kernelproof.algebra.maps import read_map
from kernelproof.algebra.parameters import is_array
from kernelproof.formula import tree
from kernelproof.formula.interval import Interval
from kernelproof.formula.numbers import number_expr
from kernelproof.formula.reading import read_formula
from kernelproof.formula.tree import Expr
from kernelproof.kernels import standard
from kernelproof.kernels.arrays import with_arrays
from kernelproof.logic.rules import closure
from kernelproof.logic.rules.rule import diagonal

_MATERN = {
    0.5: "exp(-{r})",
    1.5: "(1 + sqrt(3)*{r})*exp(-sqrt(3)*{r})",
    2.5: "(1 + sqrt(5)*{r} + 5/3*({r})^2)*exp(-sqrt(5)*{r})",
    math.inf: "exp(-({r})^2/2)",
}
_ANY_MATERN = (
    "where(norm(x - z) == 0, 1, "
    "2^(1 - nu)/gamma(nu)*(sqrt(2*nu)*{r})^nu*besselk(nu, sqrt(2*nu)*{r}))"
)


class Opening:
    """`values` has every number, by name; one that is not in `formula` cannot be changed.

    `limits` holds what the user assumed of a parameter.
    """

    def __init__(self, kernel: Kernel) -> None:
        self.values: dict[str, Any] = {}
        self.limits: dict[str, Interval] = {}
        self._taken = set(kernel.parameters)
        self._names = iter(kernel.parameters)
        self.formula = self._opened(kernel)

    def _opened(self, kernel: Kernel) -> Expr:
        parts = {name: self._part(value) for name, value in kernel._adjustable().items()}
        if isinstance(kernel, algebra.Proved):
            return self._of_text(kernel, parts)
        if text := _text_of(kernel):
            return _filled(text, kernel, parts)
        return _composed(kernel, parts)

    def _part(self, value: Any) -> Any:
        if isinstance(value, Kernel):
            return self._opened(value)
        if not isinstance(value, Real) and not is_array(value):
            return [self._opened(operand) for operand in value]
        name = next(self._names)
        if np.ndim(value) == 0:
            self.values[name] = value
            return tree.Param(name)
        if np.ndim(value) > 1:
            return None
        while any(f"{name}_{place}" in self._taken for place in range(len(value))):
            name += "_entry"
        entries = {f"{name}_{place}": entry for place, entry in enumerate(value)}
        self.values |= entries
        self._taken |= entries.keys()
        return tree.Vector(tuple(map(tree.Param, entries)))

    def _of_text(self, kernel: algebra.Proved, parts: Mapping[str, Any]) -> Expr:
        if kernel.reread is None or not parts:
            return kernel.expr
        values = dict(kernel.values)
        claim = kernel.reread(**values)
        assumptions = claim.assumptions
        replacements: dict[Expr, Expr] = {}
        for name in claim.parameters:
            interval = assumptions.interval(name)
            if name in parts and not assumptions.is_integer(name):
                replacements[tree.Param(name)] = parts[name]
                self.limits[parts[name].name] = interval
            else:
                replacements[tree.Param(name)] = number_expr(values.get(name, interval.only_value))
        arrays = tree.arrays(claim.formula)
        if any(node.is_matrix for node in arrays):
            numbers = {name: values[name] for name in claim.parameters if name in values}
            return tree.substitute(with_arrays(claim, values, numbers).formula, replacements)
        for node in arrays:
            replacements[node] = parts[node.name]
            for entry in parts[node.name].items:
                self.limits[entry.name] = assumptions.values_of(node)
        return tree.substitute(claim.formula, replacements)


def _text_of(kernel: Kernel) -> str | None:
    """For a standard kernel, in terms of its fields."""
    is_ard = any(map(is_array, kernel._adjustable().values()))
    r = "norm((x - z)/length_scale)" if is_ard else "(norm(x - z)/length_scale)"
    match kernel:
        case algebra.Constant():
            return "c"
        case basic.Polynomial():
            return "(gamma*dot(x, z) + c)^degree"
        case basic.RBF(sigma=None):
            return "exp(-sum(gamma*(x - z)^2))" if is_ard else "exp(-gamma*norm(x - z)^2)"
        case basic.RBF():
            return _MATERN[math.inf].format(r=r.replace("length_scale", "sigma"))
        case standard.Laplacian():
            return "exp(-sum(gamma*abs(x - z)))" if is_ard else "exp(-gamma*norm(x - z, 1))"
        case standard.Matern():
            return _MATERN.get(kernel.nu, _ANY_MATERN).format(r=r)
        case standard.RationalQuadratic():
            return f"(1 + {r}^2/(2*alpha))^(-alpha)"
        case standard.Periodic():
            return "exp(-2*sum(sin(pi*(x - z)/period)^2/length_scale^2))"
        case standard.Chi2():
            return "exp(-gamma*sum(where(x + z == 0, 0, (x - z)^2/(x + z))))"
    return None


def _filled(text: str, kernel: Kernel, parts: Mapping[str, Expr]) -> Expr:
    if text in parts:
        return parts[text]
    formula = read_formula(text, kernel.domain, {}).formula
    fixed = {"degree", "nu"}.intersection(tree.parameters(formula))
    known = {**parts, **{name: number_expr(getattr(kernel, name)) for name in fixed}}
    return tree.substitute(formula, {tree.Param(name): part for name, part in known.items()})


def _composed(kernel: Kernel, parts: Mapping[str, Any]) -> Expr:
    inner: Expr = parts.get("kernel", kernel.expr)
    match kernel:
        case algebra.Sum():
            return tree.add(*parts["operands"])
        case algebra.Product():
            return tree.multiply(*parts["operands"])
        case algebra.Scaled():
            return tree.multiply(parts["scale"], inner)
        case algebra.Power():
            return tree.power(inner, number_expr(kernel.exponent))
        case algebra.Exp():
            return tree.call("exp", inner)
        case algebra.Restricted():
            return inner
        case algebra.Conformal():
            return _between(read_map(kernel.factor, returns=1), inner)
        case algebra.Normalized():
            factor = closure.inverse_root(diagonal(inner))
            if _cases(kernel.expr) - _cases(kernel.kernel.expr):  # k(x, x) may be 0
                factor = tree.Where((">",), (diagonal(inner), tree.ZERO), factor, tree.ZERO)
            return _between(factor, inner)
        case algebra.Mapped() if tree.N not in tree.walk(inner):
            return _mapped(read_map(kernel.map, returns=kernel.kernel.domain.dimension), inner)
        case algebra.Columns():
            inner = tree.substitute(inner, {tree.N: tree.number(len(kernel.indices))})
            return _mapped(tree.Select(tree.X, kernel.indices), inner)
    return kernel.expr


def _cases(formula: Expr) -> set[Expr]:
    return {node for node in tree.walk(formula) if isinstance(node, tree.Where)}


def _between(factor: Expr, inner: Expr) -> Expr:
    return tree.multiply(factor, inner, tree.swap_inputs(factor))


def _mapped(map: Expr, inner: Expr) -> Expr:
    return tree.substitute(inner, {tree.X: map, tree.Z: tree.swap_inputs(map)})
