"""From a Python function to a formula that the net finds no fault with."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.domain import Domain
from kernelproof.formula.limits import MAX_DEPTH, MAX_NODES
from kernelproof.formula.shapes import least_dimension, length, require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_vectors
from kernelproof.trace import cells
from kernelproof.trace.arrays import shaping
from kernelproof.trace.arrays.array import Cells, Traced
from kernelproof.trace.arrays.library import running
from kernelproof.trace.calling import Caller, Fault, outputs
from kernelproof.trace.code.scope import run_traced
from kernelproof.trace.needs import require_needs
from kernelproof.trace.net.calls import CHANGES_ARGUMENTS
from kernelproof.trace.net.check import Net
from kernelproof.trace.net.comparison import TOLERANCE, Comparison
from kernelproof.trace.net.points import usual_sets
from kernelproof.trace.other_calls import (
    STYLE_NAMES,
    OtherCall,
    other_calls,
    other_reading,
    require_both_answers,
    require_same_steps,
    require_same_table,
)
from kernelproof.trace.refusal import NeedsDimension, Untraceable, when_called_as
from kernelproof.trace.run import Run
from kernelproof.trace.tensors.optional import running_with_torch


@dataclass(frozen=True)
class Trace:
    """A formula that has passed its `net`, which can check a witness too."""

    net: Net
    notes: tuple[str, ...] = ()  # sentences that a reader of the verdict needs

    @property
    def formula(self) -> Expr:
        return self.net.comparison.formula


def point(name: Expr, dimension: int | None, kind: type = float) -> Traced:
    return Traced(np.array([name], dtype=object), None if dimension == 1 else -1, dimension, kind)


def trace_kernel(caller: Caller, domain: Domain) -> Trace:
    """Raises `Untraceable`; `NeedsDimension` if a domain of one dimension might do."""
    formula, run = kernel_formula(caller, domain)
    require_formula(formula, domain)
    comparison = Comparison(formula, domain)
    net = Net(
        caller, comparison, run.possible_sizes, not run.takes_single_rows, run.multiplies_integers
    )
    try:
        _require_calls(
            list(other_calls(caller, domain, formula, run)), caller, domain, formula, run
        )
    except Untraceable:
        # Points at which the values differ say more. A path without a trace may be very slow.
        replace(net, is_vectorised=False).check()
        raise
    return Trace(net, (*net.check(), *_notes_on_other_reading(caller, domain, formula, run)))


def _notes_on_other_reading(caller: Caller, domain: Domain, formula: Expr, usual: Run) -> list[str]:
    """scikit-learn's SVC passes matrices, and its KernelRidge points. A verdict is about one."""
    if call := other_reading(caller, domain, formula):
        try:
            _require_calls([call], caller, domain, formula, usual)
        except (Untraceable, FormulaError):
            own = STYLE_NAMES[caller.style]
            return [f"It was called with {own}; with {call.name} it may give other values."]
    return []


def _require_calls(
    calls: list[OtherCall], caller: Caller, domain: Domain, formula: Expr, usual: Run
) -> None:
    dimension = domain.dimension
    if calls and dimension and usual.has_loop:  # so it was rolled up, and these must be too
        formula, dimension = _kernel_formula(caller, domain, None)[0], None
    within = _as_traced(domain, dimension)
    known: set[Expr] = set()

    def nuggets(call: OtherCall) -> set[Expr]:
        styled = replace(caller, style=call.style)
        arrays = [_argument(styled, dimension, rows) for rows in (call.left, call.right)]
        with running_with_torch(domain) as run:
            run.has_rows, run.answers = call.style == "matrices", usual.answers
            table = run_traced(caller.function, *call.arguments(*arrays)).unpacked().cells
        for entry in table.flat:
            _require_usable(entry)
        raised = require_same_table(table, call.left, call.right, formula, within, known)
        require_same_steps(call, run, usual, formula, within)
        return raised

    for call in calls:
        with when_called_as(call.name):
            fewer = replace(call, left=call.left[::2], right=call.right[::2])
            if (raised := nuggets(call)) and raised != nuggets(fewer):
                raise Untraceable("its diagonal depends on the number of rows")
            known |= set() if call.is_alone else raised
    require_both_answers(usual)


def _as_traced(domain: Domain, dimension: int | None) -> Domain:
    return domain if dimension == domain.dimension else Domain(domain.coordinates)


def kernel_formula(caller: Caller, domain: Domain) -> tuple[Expr, Run]:
    """What the tracer reads, before the net has seen it."""
    return _rolled_up(caller, domain) or _kernel_formula(caller, domain, domain.dimension)


def require_formula(formula: Expr, domain: Domain) -> None:
    _require_usable(formula)
    try:
        require_scalar(formula, domain.dimension)
    except FormulaError as error:
        raise Untraceable(f"its trace is not a formula ({error})") from None


def _rolled_up(caller: Caller, domain: Domain) -> tuple[Expr, Run] | None:
    """In a fixed dimension too, a loop over coordinates is best read as a sum or a product."""
    if domain.dimension not in (None, 1):
        with suppress(Untraceable, FormulaError):
            formula, run = _kernel_formula(caller, domain, None)
            if run.has_loop and least_dimension(formula) <= domain.dimension:
                formula = tree.substitute(formula, {tree.N: tree.number(domain.dimension)})
                return from_the_start(formula, domain.dimension), run
    return None


def _argument(caller: Caller, dimension: int | None, names: tuple[tree.Input, ...]) -> Traced:
    if caller.style == "numbers":
        return Traced(names[0], kind=caller.dtype).formed("python")
    rows = [point(name, dimension, caller.dtype) for name in names]
    array = rows[0] if caller.style == "vectors" else shaping.stack(rows)
    array.lock = CHANGES_ARGUMENTS
    return array


def _kernel_formula(caller: Caller, domain: Domain, dimension: int | None) -> tuple[Expr, Run]:
    argument = partial(_argument, caller, dimension)
    with running_with_torch(domain) as run:
        run.has_rows = caller.style == "matrices"
        result = run_traced(caller.function, argument(cells.LEFT_ROWS), argument(cells.RIGHT_ROWS))
        table = result.unpacked().cells
    shape = (len(cells.LEFT_ROWS), len(cells.RIGHT_ROWS)) if caller.style == "matrices" else (1, 1)
    if table.size != shape[0] * shape[1]:
        raise Untraceable(f"its trace has the shape {table.shape}")
    formula = common_formula(table.reshape(shape))
    if run.least_dimension > least_dimension(formula):
        raise NeedsDimension  # a slice is cut short in a dimension that the formula admits
    require_needs(formula, run.needs, _as_traced(domain, dimension))
    return formula, run


def common_formula(table: Cells) -> Expr:
    first: Expr = table[0, 0]
    for (i, j), entry in np.ndenumerate(table):
        _require_usable(entry)
        renamed = tree.substitute(first, {tree.X: cells.LEFT_ROWS[i], tree.Z: cells.RIGHT_ROWS[j]})
        if entry != renamed or not first.inputs <= {"x", "z"}:
            raise Untraceable("an entry of its matrix depends on more than its own two rows")
    return first


def _require_usable(formula: Expr) -> None:
    try:
        is_large = formula.depth > MAX_DEPTH or formula.size > MAX_NODES
    except RecursionError:
        is_large = True
    if is_large:
        raise Untraceable("its formula would be too large")
    if not formula.inputs <= cells.POINTS:
        raise Untraceable("it may read an entry that it has not filled in")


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
    with running(Domain(dimension=dimension)):
        result = shaping.reshape(run_traced(function, point(tree.X, dimension)), -1)
    if result.packed is None or not cells.is_vector(result.cells.item()):
        items = tuple(result.unpacked().cells)
        formula = tree.Vector(items) if len(items) > len(set(items)) else cells.vector(items)
    else:
        formula = result.cells.item()
    _require_usable(formula)
    if returns is not None and result.packed is None and result.cells.size != returns:
        raise Untraceable("it returns another number of values than is needed")
    points = np.vstack(usual_sets(Domain(), dimension or least_dimension(formula) + 1))
    for row, expected in zip(points, evaluate_vectors(formula, points, points), strict=True):
        if np.isfinite(expected).all():
            observed = outputs(function, row.copy()).ravel()
            allowed = TOLERANCE * abs(expected).max() + 1e-14
            if observed.shape != expected.shape or not (abs(observed - expected) <= allowed).all():
                raise Untraceable("its values differ from those of its trace")
    return formula
