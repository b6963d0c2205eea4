"""Covariances of derivatives, and Stein kernels: guess the kernel under them, and the score."""

from collections.abc import Iterator

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.context import Context
from kernelproof.logic.rules import operators
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor, is_constant
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import indices, normal, rebuild
from kernelproof.logic.symbolic.partials import partial
from kernelproof.logic.symbolic.poly import HALF, ONE, E, Poly, term
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.rearranged import summand
from kernelproof.prove.goal import Goal, Stuck

_MAX_ORDER = 2
_MAX_COORDINATES = 4  # that are tried one by one


def of_derivative(goal: Goal) -> Lemma | None:
    if len(goal.form.terms) < 2 or not goal.domain.is_solid:
        return None
    for order in range(1, _MAX_ORDER + 1):
        for base in dict.fromkeys(_bases(goal, order)):
            for along in _directions(goal) if goal.may_be("psd", base) else ():
                with goal.trying():
                    return goal.finish(_plain(goal, base, along, order))
                if order == 1:
                    with goal.trying():
                        return _stein(goal, base, along)
    return None


def _bases(goal: Goal, order: int) -> Iterator[Poly]:
    """Differentiating twice keeps an exponential, and lowers any other power by 2."""
    common, _ = common_factor(goal.form)
    shared = [(atom, e) for atom, e in common if len(atom.inputs | e.inputs) == 2]
    if shared and all(atom.kind == "cosh" for atom, _ in shared):  # as tanh hides some powers
        yield term(shared)
    if shared:
        yield term([(atom, e + 2 * order * bool(atom.inputs)) for atom, e in shared])
    if any(atom == E for atom, _ in shared):
        yield term([(atom, e) for atom, e in shared if atom == E])


def _directions(goal: Goal) -> list[Expr]:
    singles: dict[Expr, None] = {
        tree.Select(tree.X, node.indices): None
        for node in tree.walk(goal.formula)
        if isinstance(node, tree.Select) and len(node.indices) == 1
    }
    return [*singles][:_MAX_COORDINATES] or [tree.X]


def _plain(goal: Goal, base: Poly, along: Expr, order: int) -> Lemma:
    stages = [goal.write(base)]
    for _ in range(order):
        at, form = operators.differentiated(goal.at, stages[-1], along, tree.ZERO)
        stages.append(goal.write(form))
    own, other = (goal.normal(diagonal(side)) for side in (goal.formula, stages[-1]))
    if not own or not other:
        raise Stuck
    scale = goal.cancelled(own * power(goal.at, other, -ONE))
    if scale.inputs or not is_zero(at, normal(at, goal.formula) - form * scale):
        raise Stuck
    lemma = goal.show("psd", stages[0])
    for stage in stages[1:]:
        to = goal.formula if stage == stages[-1] and scale == ONE else stage
        lemma = goal.by(operators.derivative, lemma, along=along, score=tree.ZERO, to=to)
    return goal.scaled(lemma, scale)


def scales_of(goal: Goal) -> list[Poly]:
    """Guesses at the variance of the kernel under a Stein kernel."""
    constants = [factor for factor in common_factor(goal.form)[0] if is_constant(factor)]
    outer = term([(atom, e) for atom, e in constants if (e.value or 0) > 0])
    return list(dict.fromkeys([ONE, outer]))


def _stein(goal: Goal, base: Poly, along: Expr) -> Lemma:
    for k in (goal.write(base * scale) for scale in scales_of(goal)):
        for score in _scores(goal, k, along):
            at, form = operators.differentiated(goal.at, k, along, score)
            if is_zero(at, normal(at, goal.formula) - form):
                arguments = {"along": along, "score": score, "to": goal.formula}
                return goal.by(operators.derivative, goal.show("psd", k), **arguments)
    raise Stuck


def signed_root(at: Context, square: Poly) -> Poly:
    """A root with the bars left off, as x^3 for x^6."""
    root = power(at, square, HALF)
    return rebuild(at, root, {atom: atom.args[0] for atom in root.atoms() if atom.kind == "abs"})


def _scores(goal: Goal, k: Expr, along: Expr) -> Iterator[Expr]:
    """Where x = z, the goal exceeds the plain derivative by k*(s^2 + 2*s*l), for l = k'/k."""
    at, plain = operators.differentiated(goal.at, k, along, tree.ZERO)
    index = along.indices[0] if isinstance(along, tree.Select) else indices(at, along)[0]

    def relative(form: Poly) -> Poly:
        top, bottom = (normal(at, diagonal(side)) for side in (goal.write(form), k))
        return top * power(at, bottom, -ONE)

    try:
        slope = relative(partial(at, normal(at, k), "x", index))
    except NotSmooth:
        return
    square = relative(normal(at, goal.formula) - plain)
    if index is None:
        square, rest = summand(at, square)
        square += rest * power(at, goal.normal(tree.N), -ONE)
    square += slope**2
    if square and (root := signed_root(at, square)):
        yield from (goal.write(goal.cancelled(root * side - slope)) for side in (-1, 1))
