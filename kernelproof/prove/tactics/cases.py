"""Tactics for formulas that use `where`."""

from kernelproof.formula import tree
from kernelproof.formula.interval import POSITIVE
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.defined import require_defined
from kernelproof.logic.rules import closure, mixtures, series
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.symbolic.factoring import common_factor, factorise
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import apply, rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Poly, of, product, term, total
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import enclosure, signs
from kernelproof.prove.abstraction import Variable
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import mixed_atoms
from kernelproof.prove.tactics.profiles import readings
from kernelproof.prove.trees import quotient, typed_factors, typed_terms


def zero_case(goal: Goal) -> tuple[Poly, Expr, Expr]:
    """(u, a, b) if the formula is a where u is 0, and b elsewhere."""
    match goal.formula:
        case tree.Where((relation,), (left, right), then, otherwise):
            test = goal.normal(tree.subtract(left, right))
            possible = signs(goal.at, test)
            holds = tree.RELATIONS[relation] & possible
            if holds == {0}:
                return test, then, otherwise
            if possible - holds == {0}:
                return test, otherwise, then
    raise Stuck


def completed_at_zero(goal: Goal) -> Lemma | None:
    _, at_zero, elsewhere = zero_case(goal)
    if at_zero.inputs:
        return None
    t = Variable.fresh(goal, POSITIVE)
    for lemma, profile in readings(goal, elsewhere, mixtures.completed_at_zero, t):
        with goal.trying():
            lemma = goal.by(
                mixtures.completed_at_zero, lemma, at_zero=at_zero, **t.arguments(profile)
            )
            return goal.finish(lemma)
    return None


def ratio(goal: Goal) -> Lemma | None:
    _, at_zero, elsewhere = zero_case(goal)
    if len(typed_terms(elsewhere)) > 1:
        elsewhere = _over_one_divisor(goal, elsewhere)
    sign, top, bottom = typed_factors(elsewhere)
    mixed = [factor for factor in bottom if len(factor.inputs) == 2]
    if len(mixed) != 1 or sign < 0:
        return None
    k = goal.show("psd", quotient(top, [factor for factor in bottom if factor not in mixed]))
    distance = goal.show("cnd", mixed[0])
    above, below = (goal.normal(diagonal(lemma.formula)) for lemma in (k, distance))
    share = ONE if is_zero(goal.at, above - below) else above * power(goal.at, below, -ONE)
    lemma = goal.by(mixtures.ratio, k, distance, on_diagonal=share)
    if not goal.normal(at_zero):
        return lemma
    return goal.added([lemma, goal.scaled(goal.by(mixtures.equality, distance), at_zero)])


def _over_one_divisor(goal: Goal, terms: Expr) -> Expr:
    """a + b/u as (a*u + b)/u."""
    below = (factor for part in typed_terms(terms) for factor in typed_factors(part)[2])
    match list({factor for factor in below if len(factor.inputs) == 2}):
        case [divisor]:
            top = total(goal.normal(_times(part, divisor)) for part in typed_terms(terms))
            return tree.divide(goal.write(top), divisor)
    raise Stuck


def _times(part: Expr, divisor: Expr) -> Expr:
    sign, top, bottom = typed_factors(part)
    if divisor not in bottom:
        return tree.multiply(part, divisor)
    bottom.remove(divisor)
    return quotient([tree.number(sign), *top], bottom)


def jump_at_zero(goal: Goal) -> Lemma | None:
    """where(u == 0, a, b) is b, plus a - b times the kernel that tests u."""
    test, at_zero, elsewhere = zero_case(goal)
    require_defined(goal.at, elsewhere)
    rest = [goal.show("psd", elsewhere)] if goal.normal(elsewhere) else []
    lemma, jump = _equality(goal, test), goal.normal(at_zero) - goal.normal(elsewhere)
    if not jump.inputs:
        return goal.added([goal.scaled(lemma, jump), *rest])
    with goal.trying():
        return goal.finish(goal.added([goal.multiplied([lemma, goal.show("psd", jump)]), *rest]))
    height = power(goal.at, goal.normal(diagonal(goal.write(jump))), HALF)
    return goal.added([goal.by(closure.conformal, lemma, factor=height), *rest])


def _equality(goal: Goal, test: Poly) -> Lemma:
    for distance in (test, -test, test**2):
        with goal.trying():
            return goal.by(mixtures.equality, goal.show("cnd", distance))
    raise Stuck


def divided_series(goal: Goal) -> Lemma | None:
    test, at_zero, elsewhere = zero_case(goal)
    t = Variable.fresh(goal)
    order, top = t.line.as_quotient(t.normal(t.profile(elsewhere, test)))
    if not order:
        return None
    arguments = {"order": tree.number(order), "at_zero": at_zero, **t.arguments(top)}
    return goal.by(series.divided_series, goal.show("psd", test), **arguments)


def as_sinc(goal: Goal) -> Lemma | None:
    """In terms of sinc, sin(u)/u and (1 - cos(u))/u^2 need no special case."""
    form = goal.normal(zero_case(goal)[2])
    replacements = {}
    for atom in mixed_atoms(form):
        if atom.kind in ("sin", "cos"):
            u = atom.args[0] * (ONE if atom.kind == "sin" else HALF)
            sine = u * apply(goal.at, "sinc", [u])
            replacements[atom] = sine if atom.kind == "sin" else ONE - sine**2 * 2
    if not replacements:
        return None
    smooth = goal.write(goal.cancelled(rebuild(goal.at, form, replacements)))
    require_defined(goal.at, smooth)
    return goal.show("psd", smooth)


def by_signs(goal: Goal) -> Lemma | None:
    """Whether a product is positive is a polynomial in the signs of its factors."""
    replacements = {}
    for atom in goal.form.atoms():
        if atom.kind == "where" and (sign := _sign_of_product(goal, atom.args[0])):
            test, then, otherwise = atom.args
            shares = {-1: (sign**2 - sign) * HALF, 0: ONE - sign**2, 1: (sign**2 + sign) * HALF}
            replacements[atom] = total(
                rebuild(goal.at.given_signs(test, frozenset([side])), branch) * share
                for side, share in shares.items()
                for branch in [then if side in atom.label else otherwise]
            )
    return goal.show(goal.kind, rebuild(goal.at, goal.form, replacements)) if replacements else None


def _sign_of_product(goal: Goal, test: Poly) -> Poly | None:
    """For a test of both points whose factors each hold only one."""
    if len(test.inputs) < 2:
        return None
    common, rest = common_factor(test)
    scale, factors = factorise(rest, fully=True)
    bases = [*(term([factor]) for factor in common), *(base for base, _ in factors)]
    if any(len(base.inputs) == 2 for base in bases):
        return None
    signed = [(term(common, scale), 1), *factors]
    return product(apply(goal.at, "sign", [base]) ** k for base, k in signed)


def inside_branches(goal: Goal) -> Lemma | None:
    """Carry everything around a `where` into its branches."""
    choices = [atom for atom in goal.form.atoms() if atom.kind == "where"]
    if len(choices) != 1 or goal.form.atom:
        return None
    (atom,) = choices
    test, *branches = atom.args
    values = [rebuild(goal.at, goal.form, {atom: branch}) for branch in branches]
    if atom.label == (0,):
        at_zero = goal.at.given_signs(test, frozenset([0]))
        values[0] = ZERO if enclosure(at_zero, values[0]).only_value == 0 else values[0]
    shell = goal.write(of(atom))
    branched = [*shell.children[:-2], *(goal.factored(value) for value in values)]
    return goal.show(goal.kind, shell.with_children(branched))
