"""From a Python function to a formula that agrees with it on samples."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.limits import MAX_DEPTH, MAX_NODES
from kernelproof.formula.shapes import least_dimension, length, require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_vectors, gram_floats
from kernelproof.trace import cells, shaping
from kernelproof.trace.array import Traced, traced
from kernelproof.trace.branches import on_other_branches
from kernelproof.trace.calling import Caller, Fault, outputs, sample_points
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.scope import run_traced
from kernelproof.trace.sharing import SHARES_ENTRIES, STALE

_TOLERANCE = 1e-6  # a square root or an arc cosine turns rounding into 1e-8
_SCALES = (1, 0.1, 8)
_POINTS = 6
_OTHER_ROWS = {tree.Input("x'"): tree.X, tree.Input("z'"): tree.Z, tree.Input("z''"): tree.Z}


@dataclass(frozen=True)
class Trace:
    formula: Expr
    notes: tuple[str, ...] = ()  # sentences that a reader of the verdict needs


def point(name: Expr, dimension: int | None) -> Traced:
    return Traced(np.array([name], dtype=object), None if dimension == 1 else -1, dimension)


def trace_kernel(caller: Caller, domain: Domain) -> Trace:
    """Raises `Untraceable`; `NeedsDimension` if a domain of one dimension might do."""
    formula = _kernel_formula(caller, domain.dimension)
    _require_usable(formula)
    try:
        require_scalar(formula, domain.dimension)
    except FormulaError as error:
        raise Untraceable(f"its trace is not a formula ({error})") from None
    notes = []
    least = domain.dimension or least_dimension(formula)
    for dimension in [least] if domain.dimension else [least + 1, least + 2, least + 6]:
        usual = [sample_points(domain, dimension, _POINTS, scale) for scale in _SCALES]
        if caller.style == "matrices":
            _require_alike_for_any_rows(caller, usual[0], formula)
        for points in on_other_branches(formula, domain, usual):
            observed, expected = _observed(caller, points), gram_floats(formula, points, points)
            _require_no_conflict(observed, expected)
        for points in usual:
            expected = gram_floats(formula, points, points)
            observed = _observed(caller, points)
            require_agreement(observed, expected)
            for i, j in np.argwhere(np.isnan(observed) & np.isfinite(expected)):
                x, z = points[i].tolist(), points[j].tolist()
                notes.append(
                    f"In floats it gives no number at {x} and {z}, though the formula does."
                )
    return Trace(formula, (*notes[:1], *_other_reading(caller, domain, dimension, formula)))


def _require_alike_for_any_rows(caller: Caller, points: Floats, formula: Expr) -> None:
    """Functions of matrices often treat one row specially, or one matrix that is given twice."""
    for rows in (points, points[:1]):
        shared: Any = rows.astype(caller.dtype)
        with suppress(Fault):
            observed, expected = (
                outputs(caller.function, shared, shared),
                gram_floats(formula, rows, rows),
            )
            if np.array_equal(shared, rows) and observed.size == expected.size:
                observed = observed.reshape(expected.shape)
                _require_no_conflict(observed, expected)


def _other_reading(caller: Caller, domain: Domain, dimension: int, formula: Expr) -> list[str]:
    """A note if a function of two points also takes matrices, and then means another thing."""
    points = sample_points(domain, dimension, 5)
    left, right = points[:2], points[2:]
    try:
        if caller.style == "vectors":
            require_agreement(caller.table(left, right), gram_floats(formula, left, right))
    except Fault:
        pass
    except Untraceable:
        return ["It was called with two points; with two matrices of rows it gives other values."]
    return []


def _kernel_formula(caller: Caller, dimension: int | None) -> Expr:
    if caller.style != "matrices":
        inputs = (
            Traced(name) if caller.style == "numbers" else point(name, dimension)
            for name in (tree.X, tree.Z)
        )
        formula: Expr = _entries(run_traced(caller.function, *inputs), 1).item()
        return formula
    names = [[side, *(k for k, v in _OTHER_ROWS.items() if v == side)] for side in (tree.X, tree.Z)]
    left, right = (shaping.stack([point(name, dimension) for name in side]) for side in names)
    table = _entries(run_traced(caller.function, left, right), 6).reshape(2, 3)
    first: Expr = table[0, 0]
    _require_usable(first)
    for (i, j), entry in np.ndenumerate(table):
        renamed = tree.substitute(first, {tree.X: names[0][i], tree.Z: names[1][j]})
        if entry != renamed or not first.inputs <= {"x", "z"}:
            raise Untraceable("an entry of its matrix depends on more than its own two rows")
    return first


def _entries(result: Any, count: int) -> Any:
    content = traced(result).unpacked().cells
    if content.size != count:
        raise Untraceable(f"its trace has the shape {content.shape}")
    return content


def _require_usable(formula: Expr) -> None:
    try:
        is_large = formula.depth > MAX_DEPTH or formula.size > MAX_NODES
    except RecursionError:
        is_large = True
    if is_large:
        raise Untraceable("its formula would be too large")
    if STALE.name in formula.inputs:
        raise Untraceable(SHARES_ENTRIES)


def _observed(caller: Caller, points: Floats) -> Floats:
    if caller.style == "matrices":
        try:
            return caller.table(points, points.copy())
        except Fault:
            pass  # one bad pair must not hide the others
    gram = np.full((len(points), len(points)), np.nan)
    for i, j in np.ndindex(gram.shape):
        x = caller.argument(points[i])
        # One object twice shows a function that tests `x is z`. Not for arrays that it may change.
        is_shared = i == j and (caller.style == "numbers" or _leaves_alone(caller, points[i]))
        try:
            z = x if is_shared else caller.argument(points[j])
            gram[i, j] = outputs(caller.function, x, z).item()
        except (Fault, ValueError):
            continue
    return gram


def _leaves_alone(caller: Caller, place: Floats) -> bool:
    x, z = caller.argument(place), caller.argument(place)
    x.flags.writeable = z.flags.writeable = False
    try:
        outputs(caller.function, x, z)
    except Fault:
        return False
    return True


def _require_no_conflict(observed: Floats, expected: Floats) -> None:
    """For unusual points, at which floats may well give no number at all."""
    require_agreement(observed, np.where(np.isnan(observed), np.nan, expected))


def require_agreement(observed: Floats, expected: Floats) -> None:
    """Rounding may spoil a few values, as in sqrt(-1e-17), but may not change any."""
    defined = np.isfinite(expected)
    both = defined & np.isfinite(observed)
    size = abs(expected[both]).max(initial=0)
    differs = abs(observed[both] - expected[both]) > _TOLERANCE * size + 1e-14
    if differs.any() or np.isnan(observed[defined]).sum() > defined.sum() / 2:
        raise Untraceable("its values differ from those of its trace")


def trace_map(function: Callable[[Any], Any], returns: int | None = None) -> Expr | None:
    """The formula of a function of one 1-D array, if it has one that says which dimensions fit."""
    try:
        try:
            return _map_formula(function, None, returns)
        except NeedsDimension as need:
            if need.dimension is None:
                raise
            formula = _map_formula(function, need.dimension, returns)
        try:
            length(formula, None)
        except FormulaError:
            return formula  # it fixes the dimension, as the function does
    except (Untraceable, Fault, FormulaError):
        pass
    return None


def _map_formula(
    function: Callable[[Any], Any], dimension: int | None, returns: int | None
) -> Expr:
    result = shaping.reshape(run_traced(function, point(tree.X, dimension)), -1)
    if result.packed is None or not cells.is_vector(result.cells.item()):
        items = tuple(result.unpacked().cells)
        formula = tree.Vector(items) if len(items) > len(set(items)) else cells.vector(items)
    else:
        formula = result.cells.item()
    _require_usable(formula)
    if returns is not None and result.packed is None and result.cells.size != returns:
        raise Untraceable("it returns another number of values than is needed")
    points = sample_points(Domain(), dimension or least_dimension(formula) + 1, 2 * _POINTS)
    for row, expected in zip(points, evaluate_vectors(formula, points, points), strict=True):
        if np.isfinite(expected).all():
            observed = outputs(function, row.copy()).ravel()
            if observed.shape != expected.shape:
                raise Untraceable("its values differ from those of its trace")
            require_agreement(observed, expected)
    return formula
