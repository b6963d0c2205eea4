"""A formula's float values with its derivatives, by the chain rule from the leaves up.

Where a function has no finite slope, as a root has none at 0, it passes no change on. That is
exact wherever its argument stands still, as a distance does at x = z under any parameter.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
from scipy import special
from scipy.spatial.distance import cdist

from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS, Floats
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import Evaluation, evaluate_floats

# A parameter, or x or z, with the change in it: [1] for a parameter, and a vector for a point.
Direction = tuple[Expr, Floats]
_Slope = Callable[..., Any]  # of the function's value, and then its arguments

_BLOCK_ENTRIES = 1 << 15  # so that a block's arrays stay in the processor's cache
_DISTANCE = tree.Reduce("norm", (tree.subtract(tree.X, tree.Z),))
_psi = special.digamma

# Slopes that the table of functions lacks, in the last argument or in each.
_LAST_SLOPES = {
    "besselj": "(besselj(v - 1, t) - besselj(v + 1, t))/2",
    "besselk": "-(besselk(v - 1, t) + besselk(v + 1, t))/2",
    "legendre": "gegenbauer(m - 1, 1.5, t)",
    "chebyshev": "m*gegenbauer(m - 1, 1, t)",
    "gegenbauer": "2*a*gegenbauer(m - 1, a + 1, t)",
    "hermite": "2*m*hermite(m - 1, t)",
    "bernoulli": "m*bernoulli(m - 1, t)",
}
_SLOPES: Mapping[str, tuple[_Slope, ...]] = {
    "/": (lambda f, a, b: 1 / b, lambda f, a, b: f * (-1 / b)),
    "^": (
        lambda f, a, b: b * a ** (b.item() - 1 if b.size == 1 else b - 1),
        lambda f, a, b: f * np.log(a),
    ),
    "sqrt": (lambda f, t: 0.5 / f,),
    "abs": (lambda f, t: np.sign(t),),
    "min": (lambda f, a, b: (1 + np.sign(b - a)) / 2, lambda f, a, b: (1 + np.sign(a - b)) / 2),
    "max": (lambda f, a, b: (1 + np.sign(a - b)) / 2, lambda f, a, b: (1 + np.sign(b - a)) / 2),
    "relu": (lambda f, t: (1 + np.sign(t)) / 2,),
    "mod": (lambda f, a, b: np.ones(1), lambda f, a, b: -np.floor(a / b)),
    "frac": (lambda f, t: np.ones(1),),
    "exp": (lambda f, t: f,),
    "expm1": (lambda f, t: np.exp(t),),
    "log1p": (lambda f, t: 1 / (1 + t),),
    "sigmoid": (lambda f, t: f * special.expit(-t),),
    "sinc": (lambda f, t: -np.sign(t) * special.spherical_jn(1, abs(t)),),
    "gamma": (lambda f, t: f * _psi(t),),
    "factorial": (lambda f, t: f * _psi(t + 1),),
    "beta": (
        lambda f, a, b: f * (_psi(a) - _psi(a + b)),
        lambda f, a, b: f * (_psi(b) - _psi(a + b)),
    ),
}


def without_derivative(formula: Expr) -> set[str]:
    """The parameters in an argument that has no slope, such as a Bessel function's order."""
    barred: list[Expr] = []
    for node in tree.walk(formula):
        if isinstance(node, tree.Call) and node.name not in ("+", "*", "neg"):
            barred += [arg for i, arg in enumerate(node.args) if not _slope(node.name, i)]
    return {name for part in barred for name in tree.parameters(part)}


def gram_with_derivatives(
    formula: Expr,
    x: Floats,
    z: Floats | None,
    params: Mapping[str, float],
    directions: Sequence[Direction] = (),
) -> list[Floats]:
    """The Gram matrix, and its derivative in each direction.

    Without z, one triangle is computed and mirrored, so the directions must be parameters.
    """
    right = x if z is None else z
    results = [np.empty((len(x), len(right))) for _ in range(1 + len(directions))]
    has_distance = _DISTANCE in tree.walk(formula)
    start = 0
    while start < len(x):
        first = start if z is None else 0
        stop = start + max(8, _BLOCK_ENTRIES // max(1, len(right) - first))
        rows, columns = x[start:stop], right[first:]
        block = _Differentiation(rows[:, None], columns[None], params, math.inf)
        if has_distance:
            block.values[_DISTANCE] = cdist(rows, columns)[..., None]
        for result, part in zip(results, block.results(formula, directions), strict=True):
            result[start:stop, first:] = part
            if z is None:
                square = result[start:stop, start:stop]
                square[:] = np.triu(square) + np.triu(square, 1).T
                result[stop:, start:stop] = result[start:stop, stop:].T
        start = stop
    return results


def pairs_with_derivatives(
    formula: Expr,
    x: Floats,
    z: Floats,
    params: Mapping[str, float],
    directions: Sequence[Direction] = (),
) -> list[Floats]:
    """The same for k(x[i], z[i]) alone."""
    parts = _Differentiation(x, z, params, math.inf).results(formula, directions)
    return [np.broadcast_to(part, len(x)).copy() for part in parts]


@cache
def _slope(name: str, place: int) -> _Slope | None:
    function = FUNCTIONS[name]
    if name in _SLOPES:
        return _SLOPES[name][place]
    text = function.derivative.text if function.derivative else _LAST_SLOPES.get(name)
    if text is None or place != function.arity - 1:
        return None
    slope, origin = parse_term(text), np.zeros(1)
    return lambda f, *args: evaluate_floats(
        slope, origin, origin, dict(zip(function.names, args, strict=True))
    )


class _Differentiation(Evaluation):
    """A change is None where it is 0 whatever the points are."""

    def results(self, formula: Expr, directions: Sequence[Direction]) -> list[Floats]:
        self._slopes: dict[tuple[Expr, int], Floats] = {}
        with np.errstate(all="ignore"):
            found = [self.value(formula)]
            for moved, by in directions:
                known: dict[Expr, Floats | None] = {moved: by}
                change = tree.fold(formula, self._change, known=known)
                found.append(np.zeros(1) if change is None else change)
        return [each[..., 0] for each in found]

    def value(self, node: Expr) -> Floats:
        if node not in self.values:
            self.values[node] = super().value(node)
        return self.values[node]

    def _change(self, node: Expr, changes: list[Floats | None]) -> Floats | None:
        moving = {place: change for place, change in enumerate(changes) if change is not None}
        if not moving:
            return None
        args = [self.value(child) for child in node.children]
        match node:
            case tree.Call("neg"):
                return -moving[0]
            case tree.Call("+"):
                return reduce(np.add, moving.values())
            case tree.Call("sign" | "floor" | "ceil"):
                return None
            case tree.Call():
                return reduce(np.add, (self._partial(node, i, args) * c for i, c in moving.items()))
            case tree.Reduce():
                return self._of_reduction(node, args, moving)
            case tree.Where():
                then, otherwise = (np.zeros(1) if c is None else c for c in changes[-2:])
                return self.step(node, [*args[:-2], then, otherwise])
            case tree.Vector() | tree.Select() | tree.Slice():
                return self.step(node, list(_filled(args, moving)))
            case tree.MatVec():
                *rows, vector = _filled(args, moving)
                by_rows = self.step(node, [*rows, args[-1]])
                return by_rows + self.step(node, [*args[:-1], vector])
        raise InputError(f"{short_text(node)} has no known derivative")

    def _partial(self, node: tree.Call, place: int, args: list[Floats]) -> Floats:
        if (node, place) not in self._slopes:
            if node.name == "*":
                others = sorted([*args[:place], *args[place + 1 :]], key=np.size)
                self._slopes[node, place] = reduce(np.multiply, others)
            elif slope := _slope(node.name, place):
                self._slopes[node, place] = _finite(slope(self.value(node), *args))
            else:
                raise InputError(f"{short_text(node)} has no known derivative")
        return self._slopes[node, place]

    def _of_reduction(
        self, node: tree.Reduce, args: list[Floats], moving: Mapping[int, Floats]
    ) -> Floats:
        first, value = args[0], self.value(node)
        changes = list(_filled(args, moving))

        def weighted(weights: Floats, change: Floats = changes[0]) -> Floats:
            return np.asarray(np.einsum("...i,...i->...", weights, change))[..., None]

        if node.name == "sum":
            return np.asarray(changes[0].sum(axis=-1, keepdims=True))
        if node.name == "dot":
            return reduce(np.add, (weighted(args[1 - i], changes[i]) for i in moving))
        if node.name == "prod":
            others = [np.delete(first, i, axis=-1).prod(axis=-1) for i in range(first.shape[-1])]
            return weighted(np.stack(others, axis=-1))
        if node.name == "maxnorm":
            is_largest = abs(first) == value
            return weighted(np.sign(first) * is_largest / is_largest.sum(axis=-1, keepdims=True))
        if len(args) == 1:
            return _finite(weighted(first) / value)
        shares, order = abs(first) / value, args[1]
        change = weighted(_finite(np.sign(first) * shares ** (order - 1)))
        if 1 in moving:
            entropy = _finite(shares**order * np.log(shares)).sum(axis=-1, keepdims=True)
            change = change + value * entropy / order * moving[1]
        return change


def _filled(args: list[Floats], moving: Mapping[int, Floats]) -> Iterator[Floats]:
    """Each argument's change, with as many coordinates as the argument has."""
    for place, arg in enumerate(args):
        change = moving.get(place, np.zeros(1))
        yield np.broadcast_to(change, (*change.shape[:-1], arg.shape[-1]))


def _finite(slope: Floats) -> Floats:
    is_finite = np.isfinite(slope)
    return slope if is_finite.all() else np.where(is_finite, slope, 0)
