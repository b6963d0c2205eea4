"""Truth values as formulas that are 0 or 1, and choices between formulas."""

from collections import Counter
from collections.abc import Mapping

from kernelproof.formula import tree
from kernelproof.formula.limits import MAX_NODES
from kernelproof.formula.tree import ONE, ZERO, Expr, Where
from kernelproof.trace.cells import is_total
from kernelproof.trace.refusal import Untraceable

Signs = frozenset[int]
Known = Mapping[tuple[Expr, ...], Signs]  # for a pair (a, b), the signs that a - b may have

ANY_SIGN: Signs = frozenset([-1, 0, 1])
_MOST_NESTED = 24  # factors of a truth value that become nested choices
_LARGEST_NARROWED = 20_000  # nodes


def indicator(relation: str, left: Expr, right: Expr) -> Expr:
    if left == right and is_total(left):  # as in `(X == Z).all()`, when Z is X
        return ONE if 0 in tree.RELATIONS[relation] else ZERO
    return Where((relation,), (left, right), ONE, ZERO)


def is_truth(expr: Expr) -> bool:
    match expr:
        case Where():
            return is_truth(expr.then) and is_truth(expr.otherwise)
        case tree.Call("*", factors) | tree.Reduce("prod", factors):
            return all(map(is_truth, factors))
    return expr in (ZERO, ONE)


def truth(expr: Expr) -> Expr:
    return expr if is_truth(expr) else choice(expr, ONE, ZERO)


def choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    """`then` where `condition` is not zero. Each `Where` of the result makes one comparison."""
    if max(condition.size, then.size, otherwise.size) > MAX_NODES:
        raise Untraceable("its formula would be too large")
    match condition:
        case tree.Number(value):
            return then if value else otherwise
        case Where() if is_truth(condition):
            first, second = (choice(c, then, otherwise) for c in condition.children[-2:])
            return _by_test(condition, first, second)
        case tree.Call("*", (first, *rest)) if len(rest) < _MOST_NESTED and is_truth(condition):
            return choice(first, choice(tree.multiply(*rest), then, otherwise), otherwise)
        case tree.Reduce("prod", (Where(("==",), pair, tree.ONE, tree.ZERO),)) | tree.Reduce(
            "prod", (Where(("!=",), pair, tree.ZERO, tree.ONE),)
        ):
            gap = pair[0] if pair[1] == ZERO else tree.subtract(*pair)
            return choice(indicator("==", tree.Reduce("norm", (gap,)), ZERO), then, otherwise)
    return _by_test(Where(("!=",), (condition, ZERO), ONE, ZERO), then, otherwise)


def _by_test(test: Where, then: Expr, otherwise: Expr, known: Known | None = None) -> Expr:
    then = narrowed(then, learned(known or {}, test, True))
    otherwise = narrowed(otherwise, learned(known or {}, test, False))
    return then if then == otherwise else Where(test.relations, test.operands, then, otherwise)


def learned(known: Known, test: Where, holds: bool) -> Known:
    """What is known once the comparison at the head of `test` has been answered."""
    signs = tree.RELATIONS[test.relations[0]]
    signs = known.get(test.operands, ANY_SIGN) & (signs if holds else ANY_SIGN - signs)
    return {**known, test.operands: signs, test.operands[::-1]: frozenset(-s for s in signs)}


def answer(known: Known, test: Where) -> bool | None:
    signs = tree.RELATIONS[test.relations[0]]
    answers = {sign in signs for sign in known.get(test.operands, ANY_SIGN)}
    return answers.pop() if len(answers) == 1 else None


def narrowed(expr: Expr, known: Known) -> Expr:
    """Without those of its leading choices that are already made."""
    if not isinstance(expr, Where) or expr.size > _LARGEST_NARROWED:
        return expr
    if (holds := answer(known, expr)) is not None:
        return narrowed(expr.then if holds else expr.otherwise, known)
    return _by_test(expr, expr.then, expr.otherwise, known)


def implied(known: Known, guard: Expr) -> Known:
    """What is known where a truth value is 1, as far as there is just one way for it to be so."""
    while isinstance(guard, Where) and ZERO in (guard.then, guard.otherwise):
        holds = guard.otherwise == ZERO
        known, guard = learned(known, guard, holds), guard.then if holds else guard.otherwise
    return known


def joined(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    """Like `choice`, with what both sides share in front, so that a running sum stays a sum."""
    for operator in "+*" if then != otherwise else "":
        sides = [tree.operands(side, operator) for side in (then, otherwise)]
        shared = Counter(sides[0]) & Counter(sides[1])
        if any(part.inputs for part in shared):
            rests = (tree.call(operator, *(Counter(side) - shared).elements()) for side in sides)
            return tree.call(operator, *shared.elements(), choice(condition, *rests))
    return choice(condition, then, otherwise)
