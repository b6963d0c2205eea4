"""A formula may drop only those parts of a computation that always have a value.

Python raises at 1/0 though nothing uses the result, and nan fails both `t < 0` and `t >= 0`. So
each such part must be shown to have a value, or leave the formula without one where it has none.
"""

from collections.abc import Collection, Iterator

from kernelproof.budget import OutOfBudget, limited
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Checker
from kernelproof.logic.defined import Refusal, always_evaluated, require_defined
from kernelproof.logic.symbolic.poly import TooLarge
from kernelproof.trace import cells
from kernelproof.trace.conditions import Known, answer, choice, learned
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import Need

_STEPS = 20_000


def require_needs(formula: Expr, needs: Collection[Need], domain: Domain) -> None:
    always = set(map(_risk, always_evaluated(formula))) if needs else set()
    for guards, need in needs:
        if any(part.inputs & cells.OTHER_ROWS for part in (need, *guards)):
            continue  # the first pair of rows has the same need
        if all(_risk(node) in always for node, _ in _risky(_of_all_rounds(need), {})):
            continue
        guarded = need
        for guard in reversed(guards):
            guarded = choice(guard, guarded, tree.ZERO)
        whole = _of_all_rounds(guarded)
        if all(_reaches(formula, _risk(node), known) for node, known in _risky(whole, {})):
            continue
        if len({node.indices for node in _running(guarded)}) > 1 or not _has_value(
            whole, formula, domain
        ):
            shown = short_text(_of_all_rounds(need), 60)
            raise Untraceable(f"it computes {shown} where that may have no value")


def _running(expr: Expr) -> list[tree.Select]:
    selects = (node for node in tree.walk(expr) if isinstance(node, tree.Select))
    return [node for node in selects if node.indices[0] >= cells.running_index(0)]


def _of_all_rounds(expr: Expr) -> Expr:
    return tree.substitute(expr, {node: node.vector for node in _running(expr)})


def _risk(node: Expr) -> Expr:
    """Whether a quotient has a value does not depend on its top."""
    is_quotient = isinstance(node, tree.Call) and node.name == "/"
    return tree.Call("/", (tree.ONE, node.children[1])) if is_quotient else node


def _risky(expr: Expr, known: Known) -> Iterator[tuple[Expr, Known]]:
    """The calls that may have no value, each with what is known where it is made."""
    if cells.may_fail(expr):
        yield expr, known
    for part in expr.operands if isinstance(expr, tree.Where) else expr.children:
        yield from _risky(part, known)
    for side, further in _sides(expr, known):
        yield from _risky(side, further)


def _sides(expr: Expr, known: Known) -> list[tuple[Expr, Known]]:
    if not isinstance(expr, tree.Where):
        return []
    sides = (True, expr.then), (False, expr.otherwise)
    given = answer(known, expr)
    return [(side, learned(known, expr, holds)) for holds, side in sides if given in (None, holds)]


def _reaches(expr: Expr, risk: Expr, known: Known) -> bool:
    """Whether evaluating a formula is sure to make this call, given what is known."""
    parts = expr.operands if isinstance(expr, tree.Where) else expr.children
    if _risk(expr) == risk or any(_reaches(part, risk, known) for part in parts):
        return True
    sides = _sides(expr, known)
    return bool(sides) and all(_reaches(side, risk, further) for side, further in sides)


def _has_value(expr: Expr, formula: Expr, domain: Domain) -> bool:
    """Wherever the formula has one."""
    if not (expr.inputs | formula.inputs) <= {"x", "z"}:
        return False
    try:
        with limited(steps=_STEPS):
            require_defined(Checker().context(domain), expr, formula)
    except (Refusal, TooLarge, OutOfBudget):
        return False
    return True
