"""Other scales for a number: the units of an irrational end, and Lamperti's exponential time."""

from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import POSITIVE, Interval, is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure, inputs, parts
from kernelproof.logic.rules.rule import at_z, difference
from kernelproof.logic.symbolic.identity import by_definitions
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import ONE, E, Poly, term
from kernelproof.logic.symbolic.powers import absolute, power
from kernelproof.prove.goal import Goal
from kernelproof.prove.separation import mixed_atoms, multiplicative_parts

_HALF_LINE = Domain(POSITIVE, dimension=1)


def in_units_of_end(goal: Goal) -> Lemma | None:
    """x/(2*pi) takes [0,2*pi] to [0,1], where signs are known up to the very end."""
    ends = goal.domain.ends
    if goal.domain.dimension != 1 or not ends or any(is_infinite(end.low) for end in ends):
        return None
    exact = [goal.normal(end.expr or tree.number(Fraction(end.low))) for end in ends]
    unit = absolute(goal.at, exact[1] or exact[0])
    low, high = ((end * power(goal.at, unit, -ONE)).value for end in exact)
    if low is None or high is None:
        return None
    stretched: dict[Expr, Expr] = {v: tree.multiply(goal.write(unit), v) for v in (tree.X, tree.Z)}
    points = Domain(Interval(low, high), dimension=1)
    lemma = goal.show(goal.kind, tree.substitute(goal.formula, stretched), points)
    return goal.by(inputs.in_units, lemma, unit=unit)


def lamperti(goal: Goal) -> Lemma | None:
    """A power of exp(c*x) - exp(c*z) comes from a self-similar process, at the times exp(c*x)."""
    if goal.domain.dimension != 1 or len(goal.form.terms) < 2:
        return None
    form = by_definitions(goal.at, goal.form)
    gaps = [atom.args[0] for atom in mixed_atoms(form) if atom.kind in ("abs", "group")]
    gap = next((gap for gap in gaps if gap.atoms() == [E] and len(gap.terms) == 2), None)
    if gap is None:
        return None
    if any(atom.kind == "abs" for atom in gap.walk()):
        return goal.show("psd", tree.rewrite(goal.formula, _with_bars_around_bases))
    first, second = (term(monomial) for monomial, _ in gap.ordered)
    time = multiplicative_parts(*(first * second**-1).ordered[0]).of_x
    rate = goal.normal(tree.divide(tree.call("log", goal.write(time)), tree.X))
    if rate.inputs or not rate:
        return None
    if rate.ordered[0][1] < 0:
        time, rate = time**-1, -rate
    clock = tree.divide(tree.call("log", tree.X), goal.write(rate))
    at = goal.prover.checker.context(_HALF_LINE)
    timed = normal(at, tree.substitute(goal.write(form), {tree.X: clock, tree.Z: at_z(clock)}))
    split = (multiplicative_parts(monomial) for monomial in timed.terms)
    sides = next((each for each in split if each.mixed != ONE), None)
    if sides is None:
        return None
    write = goal.prover.writer(at)
    lemma = goal.show("psd", write(timed * (sides.of_x * sides.of_z) ** -1), _HALF_LINE)
    lemma = _with_gap(goal, goal.by(inputs.map_inputs, lemma, map=time), time, gap)
    factor = goal.normal(tree.substitute(write(sides.of_x), {tree.X: goal.write(time)}))
    return lemma if factor == ONE else goal.by(closure.conformal, lemma, factor=factor)


def _with_gap(goal: Goal, lemma: Lemma, time: Poly, gap: Poly) -> Lemma:
    """With the time between the points as a multiple of abs(gap), which normal forms keep apart."""
    lapse = difference(goal.write(time))
    size = goal.normal(tree.call("abs", lapse))
    nodes = (n for n in tree.walk(lemma.formula) if isinstance(n, tree.Call) and n.name == "abs")
    part = next((node for node in nodes if goal.normal(node) == size), None)
    if part is None or size == absolute(goal.at, gap):
        return lemma
    scales = (time * term(monomial, c) ** -1 for monomial, c in gap.ordered)
    scale = next((each for each in scales if each * gap == goal.normal(lapse)), None)
    if scale is None:
        return lemma
    signed = tree.multiply(tree.call("sign", difference(tree.X)), lapse)
    # As a power, the product stays one node that the next step can replace.
    between = tree.power(signed, tree.ONE)
    lemma = goal.by(parts.rewrite_part, lemma, part=part, to=between)
    multiple = absolute(goal.at, scale) * absolute(goal.at, gap)
    return goal.by(parts.rewrite_part, lemma, part=between, to=multiple)


def _with_bars_around_bases(node: Expr) -> Expr:
    """An even function of a gap needs bars only on a base that changes sign with it."""
    match node:
        case tree.Call("abs", (inner,)):
            return inner
        case tree.Call("^", (base, exponent)) if len(base.inputs) == 2:
            return tree.power(tree.call("abs", base), exponent)
    return node
