"""Code may take other paths for `k(X)`, `k(X, X)` or one row. A proof needs those traced too.

Each entry of such a trace must be shown to have the formula's value; samples would miss a cut-off.
Only the diagonal of a square table may be raised, as by a nugget, which keeps a kernel one.
"""

from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelproof.budget import OutOfBudget, limited
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.shapes import least_dimension
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Checker
from kernelproof.logic.context import Context
from kernelproof.logic.defined import signs_of
from kernelproof.logic.symbolic.identity import readings, same_function
from kernelproof.logic.symbolic.poly import TooLarge
from kernelproof.numeric.spaces import space_of
from kernelproof.trace.arrays.array import Cells
from kernelproof.trace.arrays.row_count import LATER_ROWS, MOST_ENTRIES
from kernelproof.trace.calling import Caller, Fault, Style, outputs
from kernelproof.trace.cells import LEFT_ROWS, RIGHT_ROWS, is_total
from kernelproof.trace.needs import require_needs
from kernelproof.trace.net.calls import takes_one_argument
from kernelproof.trace.net.check import MANY_ROWS
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import Run
from kernelproof.trace.tensors.optional import takes_tensors

Rows = tuple[tree.Input, ...]

STYLE_NAMES = {"vectors": "two points", "matrices": "two matrices of rows"}

# With a third row, it shows if an entry depends on more than its own two.
_SQUARE = (tree.X, *RIGHT_ROWS[:2])
_OTHER_SHAPES = ((1, 3), (2, 2), (3, 1), (3, 2))
_STEPS = 20_000


@dataclass(frozen=True)
class OtherCall:
    """`arguments` makes those of the call from two new arrays, of the rows `left` and `right`."""

    name: str
    arguments: Callable[[Any, Any], tuple[Any, ...]]
    left: Rows = _SQUARE
    right: Rows = _SQUARE
    style: Style = "matrices"
    is_alone: bool = False  # as it is given no second array


def other_calls(caller: Caller, domain: Domain, formula: Expr, usual: Run) -> Iterator[OtherCall]:
    """Those that the function accepts, and might tell from the call of the `usual` run."""
    if caller.style != "matrices":
        if usual.may_ask_identity:
            yield OtherCall("k(x, x)", lambda x, _: (x, x), (tree.X,), (tree.X,), caller.style)
    else:
        if usual.may_ask_identity:
            yield OtherCall("k(X, X)", lambda X, _: (X, X))
        yield OtherCall("k(X, X.copy())", lambda *both: both)
        yield OtherCall("k(X[:1], Z)", lambda *both: both, LEFT_ROWS[:1], RIGHT_ROWS[:2])
        yield OtherCall("k(X, Z[:1])", lambda *both: both, LEFT_ROWS, RIGHT_ROWS[:1])
        yield OtherCall("k(X[:1], Z[:1])", lambda *both: both, LEFT_ROWS[:1], RIGHT_ROWS[:1])
        for m, n in _OTHER_SHAPES if usual.tests_count else ():
            rows = (*LEFT_ROWS, RIGHT_ROWS[-1])[:m], RIGHT_ROWS[:n]
            yield OtherCall(f"k(X[:{m}], Z[:{n}])", lambda *both: both, *rows)
    if takes_one_argument(caller.function):
        alone = OtherCall("k(X)", lambda X, _: (X,), is_alone=True)
    else:
        alone = OtherCall("k(X, None)", lambda X, _: (X, None), is_alone=True)
    if _gives_a_square(caller, alone, domain, _trial_dimension(domain, formula)):
        yield alone
        if usual.has_rows:
            yield replace(
                alone, name=alone.name.replace("X", "X[:1]"), left=(tree.X,), right=(tree.X,)
            )


def other_reading(caller: Caller, domain: Domain, formula: Expr) -> OtherCall | None:
    """The call on matrices of a function of points, or the reverse, if it accepts that too."""
    if caller.style == "numbers" or takes_tensors(caller.function):  # torch warns of `x.T` in 1-D
        return None
    if caller.style == "vectors":
        call = OtherCall(STYLE_NAMES["matrices"], lambda *both: both, LEFT_ROWS, RIGHT_ROWS)
    else:
        call = OtherCall(
            STYLE_NAMES["vectors"], lambda *both: both, (tree.X,), (tree.Z,), "vectors"
        )
    fault = replace(caller, style=call.style).fault_in(domain, _trial_dimension(domain, formula))
    return None if fault else call


def _trial_dimension(domain: Domain, formula: Expr) -> int:
    return domain.dimension or max(least_dimension(formula), domain.least_dimension) + 1


def _gives_a_square(caller: Caller, call: OtherCall, domain: Domain, dimension: int) -> bool:
    count = 4 if dimension == 3 else 3  # so that the rows themselves are no square
    for scale in (1, 0.1):
        rows: Any = space_of(domain, dimension).sample(count, scale).astype(caller.dtype)
        with suppress(Fault):
            if outputs(caller.function, *call.arguments(rows, None)).shape == (count, count):
                return True
    return False


def require_both_answers(run: Run) -> None:
    """A test of a row's position with one answer in all traces hides the path of the other."""
    for (place, _), answers in run.answers.items():
        if len(answers) == 1:
            refusal = Untraceable(LATER_ROWS)
            refusal.place = place
            raise refusal


def require_same_steps(
    call: OtherCall, run: Run, usual: Run, formula: Expr, domain: Domain
) -> None:
    """What the run of another call meets on its way, beside the values that it returns."""
    is_told_apart = call.is_alone or usual.may_ask_identity
    has_large_blocks = is_told_apart and max(run.sizes, default=0) >= MANY_ROWS
    if has_large_blocks or max(run.sizes - usual.sizes, default=0) > MOST_ENTRIES:
        raise Untraceable("it may treat many rows in another way")  # which the net does not try
    if run.least_dimension > max(usual.least_dimension, domain.least_dimension):
        raise Untraceable("it takes a slice that may be cut short")
    require_needs(_at_each_pair(formula), run.needs, domain)


def require_same_table(
    table: Cells,
    left: Rows,
    right: Rows,
    formula: Expr,
    domain: Domain,
    known: Set[Expr] = frozenset(),
) -> set[Expr]:
    """`table` is the trace of a call on these rows. Gives its diagonal, if that is raised.

    `known` is the raised diagonal for equal matrices, which code may tell by their shapes alone.
    """
    if table.size != len(left) * len(right):
        raise Untraceable(f"its trace has the shape {table.shape}")
    entries: dict[tuple[Expr, bool], None] = {}
    for (i, j), cell in np.ndenumerate(table.reshape(len(left), len(right))):
        if not cell.inputs <= {left[i].name, right[j].name}:
            raise Untraceable("an entry of its matrix depends on more than its own two rows")
        entry = tree.substitute(cell, {right[j]: tree.Z, left[i]: tree.X})
        may_be_equal = len(left) == len(right) and i == j and left[i] != right[j]
        if not (may_be_equal and any(_has_nugget(entry, formula, own, domain) for own in known)):
            entries[entry, left[i] == right[j]] = None
    is_raised = False
    for entry, is_diagonal in entries:
        usual = tree.substitute(formula, {tree.Z: tree.X}) if is_diagonal else formula
        if entry == usual:
            continue
        if not is_total(entry):
            require_needs(_at_each_pair(formula), [((), entry)], domain)
        if not _is_shown(same_function, domain, entry, usual):
            is_raised = is_diagonal and _is_shown(_is_at_least, domain, entry, usual)
            if not is_raised:
                raise Untraceable("it may compute other values")
    return {entry for entry, is_diagonal in entries if is_diagonal and is_raised}


def _has_nugget(entry: Expr, formula: Expr, diagonal: Expr, domain: Domain) -> bool:
    """Whether on each of its own paths it is the formula, or that raised as the diagonal is."""
    shared = set(tree.walk(formula))
    cases = (node for node in tree.walk(entry) if isinstance(node, tree.Where))
    if case := next((node for node in cases if node not in shared), None):
        sides = (tree.substitute(entry, {case: side}) for side in (case.then, case.otherwise))
        return all(_has_nugget(side, formula, diagonal, domain) for side in sides)
    nugget = tree.subtract(diagonal, tree.substitute(formula, {tree.Z: tree.X}))
    allowed = (formula, tree.add(formula, nugget))
    return any(_is_shown(same_function, domain, entry, value) for value in allowed)


def _at_each_pair(formula: Expr) -> Expr:
    """A formula that has a value only if this one has, at all four pairs of x and z."""
    pairs = [(x, z) for x in (tree.X, tree.Z) for z in (tree.X, tree.Z)]
    return tree.add(*(tree.substitute(formula, {tree.X: x, tree.Z: z}) for x, z in pairs))


def _is_at_least(at: Context, a: Expr, b: Expr) -> bool:
    return any(-1 not in signs_of(reading, tree.subtract(a, b)) for reading in readings(at))


def _is_shown(
    relation: Callable[[Context, Expr, Expr], bool], domain: Domain, a: Expr, b: Expr
) -> bool:
    with suppress(TooLarge, OutOfBudget), limited(steps=_STEPS):
        return relation(Checker().context(domain), a, b)
    return False
