"""Code may take other paths for `k(X)` and `k(X, X)`. A proof needs those traced too."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

import numpy as np

from kernelproof.errors import FormulaError
from kernelproof.formula import reals, tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.functions import Floats
from kernelproof.formula.shapes import least_dimension
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import Cells, Traced
from kernelproof.trace.calling import Caller
from kernelproof.trace.code.scope import run_traced
from kernelproof.trace.net.calls import takes_one_argument
from kernelproof.trace.net.points import telling_sets
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tensors.optional import running_with_torch

_ROUNDING = 1e-13  # of a value, as rounded constants and points on a sphere leave
_EXAMINED = 12  # pairs at which the floats differ


def require_same_on_one_argument(
    caller: Caller,
    domain: Domain,
    formula: Expr,
    argument: Callable[[], Traced],
    may_ask_identity: bool,
) -> None:
    """The diagonal may be raised, as by a nugget. That keeps a kernel one."""
    counts = {"k(X, X)": 2} if may_ask_identity else {}
    if caller.style == "matrices" and takes_one_argument(caller.function):
        counts["k(X)"] = 1
    rows = len(cells.LEFT_ROWS) if caller.style == "matrices" else 1
    for name, count in counts.items():
        with running_with_torch(domain):
            table = run_traced(caller.function, *[argument()] * count).unpacked().cells
        if table.size == rows**2:
            require_same_square(table.reshape(rows, rows), formula, domain, name)


def require_same_square(table: Cells, formula: Expr, domain: Domain, name: str) -> None:
    """`table` is the trace of the call `name`, on the left rows alone."""
    rows, on_diagonal = cells.LEFT_ROWS, tree.substitute(formula, {tree.Z: tree.X})
    for (i, j), cell in np.ndenumerate(table):
        entry = tree.substitute(cell, {rows[j]: tree.Z, rows[i]: tree.X})
        usual = on_diagonal if i == j else formula
        is_comparable = entry.inputs <= {"x", "z"}
        if is_comparable and entry != usual and _differs(entry, usual, domain, may_exceed=i == j):
            raise Untraceable(f"it computes other values when it is called as {name}")


def _differs(entry: Expr, usual: Expr, domain: Domain, may_exceed: bool) -> bool:
    """Floats give leads, on both sides of each condition, and exact values confirm them."""
    both = tree.subtract(entry, usual)
    dimension = domain.dimension or max(least_dimension(both), domain.least_dimension) + 1
    sets = telling_sets(both, domain, dimension, is_wide=True)
    pairs = np.broadcast_arrays(sets[:, :, None], sets[:, None])
    left, right = (side.reshape(-1, dimension) for side in pairs)
    ours, theirs = (evaluate_floats(formula, left, right) for formula in (entry, usual))
    with np.errstate(all="ignore"):
        gaps = (theirs - ours) / (abs(ours) + abs(theirs))
    leads = np.flatnonzero((gaps if may_exceed else abs(gaps)) > _ROUNDING)
    spread = leads[:: max(len(leads) // _EXAMINED, 1)]
    return any(_differs_at(entry, usual, left[i], right[i]) for i in spread)


def _differs_at(entry: Expr, usual: Expr, x: Floats, z: Floats) -> bool:
    points = [list(map(Fraction, point.tolist())) for point in (x, z)]
    with suppress(reals.Undefined, reals.Undecided, FormulaError), reals.precision(384):
        a, b = (reals.ball(evaluate_exact(f, points[0], points[1], {})) for f in (entry, usual))
        return bool(abs(a - b) > _ROUNDING * (abs(a) + abs(b)))
    return False
