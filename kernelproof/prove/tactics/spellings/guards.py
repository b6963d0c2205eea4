"""Guards that keep a formula from dividing by 0: tests of one point, and tests for x = z."""

from collections.abc import Iterator
from itertools import pairwise

from kernelproof.formula import tree
from kernelproof.formula.domain import usual_domains
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.context import ANY_SIGN, Context, Signs
from kernelproof.logic.defined import Refusal, require_defined
from kernelproof.logic.rules import closure, inputs, parts
from kernelproof.logic.rules.rule import at_z, diagonal
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import ONE, Poly
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import is_positive, signs
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import multiplicative_parts
from kernelproof.prove.tactics.cases import zero_case
from kernelproof.prove.trees import quotient, typed_factors, typed_terms

Test = tuple[Expr, Expr, Signs]  # two sides in x alone, and the signs of their difference that pass


def of_one_point(goal: Goal) -> Lemma | None:
    """A test sorts the points into two classes, and between the classes the formula is constant."""
    for left, right, holds in dict.fromkeys(one_point_tests(goal)):
        with goal.trying():
            sides, gap = (holds, ANY_SIGN - holds), tree.subtract(left, right)
            across = given(goal, gap, *sides)
            if across.inputs:
                continue
            lemmas = [goal.by(closure.constant, value=across)] if goal.normal(across) else []
            for side in sides:
                k = given(goal, gap, side, side)
                k = tree.subtract(k, across) if goal.normal(across) else k
                if k.inputs or goal.normal(k):
                    lemmas.append(guarded(goal, k, (left, right, side)))
            return goal.finish(goal.added(lemmas))
    return None


def one_point_tests(goal: Goal, least_inputs: int = 2) -> Iterator[Test]:
    """Comparisons of x alone that choose a formula of so many points, or halves of joint ones."""
    for node in tree.walk(goal.formula):
        if not isinstance(node, tree.Where) or len(node.relations) > 1:
            continue
        if len(node.inputs) < least_inputs:
            continue
        left, right = node.operands
        holds = tree.RELATIONS[node.relations[0]]
        if left.inputs | right.inputs == {"x"}:
            halves = [left]
        elif right.inputs or not (halves := _halves(left)):
            continue
        if length(tree.subtract(halves[0], right), goal.domain.dimension) == 1:
            yield halves[0], right, holds


def _halves(joint: Expr) -> list[Expr]:
    """[f(x)] for f(x)*f(z), for its root, and for min(f(x), f(z))."""
    match joint:
        case tree.Call("sqrt", (inner,)):
            return _halves(inner)
        case tree.Call("*" | "min", args) if all(len(arg.inputs) < 2 for arg in args):
            own = [arg for arg in args if "x" in arg.inputs]
            return [tree.multiply(*own)] * bool(own)
    return []


def given(goal: Goal, gap: Expr, of_x: Signs, of_z: Signs) -> Expr:
    """The formula where a function of one point has these signs at x and at z."""
    at = parts.passing(goal.at, goal.normal(gap), of_x)
    at = parts.passing(at, goal.normal(at_z(gap)), of_z)
    return tree.rewrite(goal.formula, lambda node: decided(at, node))


def decided(at: Context, node: Expr) -> Expr:
    """The branch of a `where` that is taken, if that is known."""
    if not isinstance(node, tree.Where) or length(node, at.domain.dimension) != 1:
        return node
    is_certain = True
    for relation, (a, b) in zip(node.relations, pairwise(node.operands), strict=True):
        possible = signs(at, normal(at, tree.subtract(a, b)))
        if not possible & tree.RELATIONS[relation]:
            return node.otherwise
        is_certain &= possible <= tree.RELATIONS[relation]
    return node.then if is_certain else node


def guarded(goal: Goal, k: Expr, test: Test) -> Lemma:
    """k where both points pass the test, and 0 elsewhere."""
    left, right, holds = test
    relation = next(name for name, own in tree.RELATIONS.items() if own == holds)
    indicator = tree.Where((relation,), (left, right), tree.ONE, tree.ZERO)
    inside = parts.passing(goal.at, goal.normal(tree.subtract(left, right)), holds)
    for of_x, rest in _conformal_parts(goal, inside, k):
        with goal.trying():
            factor = indicator.with_children([left, right, of_x, tree.ZERO])
            require_defined(goal.at, rest)
            return goal.by(closure.conformal, goal.show("psd", rest), factor=factor)
    for domain in (goal.domain, *usual_domains(goal.domain.dimension)):
        try:
            inputs.need_image_within(inside, tree.X, domain)
            require_defined(goal.prover.checker.context(domain), k)
        except Refusal:
            continue
        if goal.prover.is_plausible("psd", k, domain):
            return goal.by(parts.guard, goal.show("psd", k, domain), test=indicator)
    raise Stuck


def _conformal_parts(goal: Goal, inside: Context, k: Expr) -> Iterator[tuple[Expr, Expr]]:
    """(f, rest) with k = f(x)*rest*f(z): from the normal form, and then as it was typed."""
    if len((form := normal(inside, k)).terms) == 1:
        sides = multiplicative_parts(*form.ordered[0])
        yield goal.write(sides.of_x), goal.write(sides.constant * sides.mixed)
    sign, top, bottom = typed_factors(k)
    of_x = quotient(*([f for f in side if f.inputs == {"x"}] for side in (top, bottom)))
    if of_x.inputs and sign > 0:
        yield of_x, quotient(*([f for f in side if len(f.inputs) != 1] for side in (top, bottom)))


def around_its_part(goal: Goal) -> Lemma | None:
    """where(u == 0, c, f) needs its special case only for some of the terms or factors of f."""
    _, at_zero, elsewhere = zero_case(goal)
    if at_zero.inputs:
        return None
    value = goal.normal(at_zero)

    def completed(part: Expr, by: Poly) -> Expr:
        branches = {at_zero: goal.write(by), elsewhere: part}
        *test, then, otherwise = goal.formula.children
        return goal.formula.with_children([*test, branches[then], branches[otherwise]])

    match elsewhere:
        case tree.Call("^", (base, tree.Number(m) as exponent)) if m.denominator == 1 and m > 1:
            root = completed(base, power(goal.at, value, ONE * (1 / m)))
            return goal.show(goal.kind, tree.power(root, exponent))
    terms = typed_terms(elsewhere)
    plain = [part for part in terms if _needs_no_guard(goal, part)]
    if 0 < len(plain) < len(terms):
        rest = tree.add(*(part for part in terms if part not in plain))
        inner = completed(rest, value - goal.normal(diagonal(tree.add(*plain))))
        return goal.show(goal.kind, tree.add(inner, *plain))
    sign, top, bottom = typed_factors(elsewhere)
    factors = [*top, *(tree.divide(tree.ONE, factor) for factor in bottom)]
    plain = [part for part in factors if part.inputs and _needs_no_guard(goal, part)]
    height = goal.normal(diagonal(tree.multiply(*plain)))
    if goal.kind == "psd" and 0 < len(plain) < len(factors) and is_positive(goal.at, height):
        above = [factor for factor in top if factor not in plain]
        below = [factor for factor in bottom if tree.divide(tree.ONE, factor) not in plain]
        rest = quotient([*[tree.number(-1)] * (sign < 0), *above], below)
        inner = completed(rest, value * power(goal.at, height, -ONE))
        return goal.show("psd", tree.multiply(inner, *plain))
    return None


def _needs_no_guard(goal: Goal, part: Expr) -> bool:
    try:
        require_defined(goal.at, part)
    except Refusal:
        return False
    return not goal.normal(diagonal(part)).inputs and goal.may_be(goal.kind, part)


def skipped_term(goal: Goal) -> Lemma | None:
    """where(c, a, a + b) is a + where(c, 0, b), as from a loop that skips some of its terms."""
    if not isinstance(goal.formula, tree.Where):
        return None
    *test, then, otherwise = goal.formula.children
    first, second = typed_terms(then), typed_terms(otherwise)
    shared = [part for part in dict.fromkeys(first) if part in second and part.inputs]
    if not shared:
        return None
    for part in shared:
        first.remove(part)
        second.remove(part)
    rest = goal.formula.with_children([*test, tree.add(*first), tree.add(*second)])
    return goal.show(goal.kind, tree.add(*shared, rest))
