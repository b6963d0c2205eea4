"""Code may take other paths for `k(X)`, or where `Z is X`. Those are traced too, if they can be."""

from collections.abc import Callable, Iterator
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
from kernelproof.trace.arrays.array import Traced
from kernelproof.trace.arrays.library import running
from kernelproof.trace.calling import Caller
from kernelproof.trace.code.scope import run_traced
from kernelproof.trace.net.calls import takes_one_argument
from kernelproof.trace.net.points import telling_sets
from kernelproof.trace.refusal import Untraceable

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
    on_diagonal = tree.substitute(formula, {tree.Z: tree.X})
    for name, count in counts.items():
        for entry, is_diagonal in _entries(caller, domain, argument, count):
            usual = on_diagonal if is_diagonal else formula
            if entry != usual and _differs(entry, usual, domain, may_exceed=is_diagonal):
                raise Untraceable(f"it computes other values when it is called as {name}")


def _entries(
    caller: Caller, domain: Domain, argument: Callable[[], Traced], count: int
) -> Iterator[tuple[Expr, bool]]:
    """Each as a formula of x and z, and with whether it is on the diagonal."""
    rows = cells.LEFT_ROWS if caller.style == "matrices" else cells.LEFT_ROWS[:1]
    try:
        with running(domain):
            table = run_traced(caller.function, *[argument()] * count).unpacked().cells
    except Untraceable:
        return  # the net still compares this call
    if table.size == len(rows) ** 2:
        for (i, j), entry in np.ndenumerate(table.reshape(len(rows), -1)):
            renamed = tree.substitute(entry, {rows[j]: tree.Z, rows[i]: tree.X})
            if renamed.inputs <= {"x", "z"}:
                yield renamed, i == j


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
