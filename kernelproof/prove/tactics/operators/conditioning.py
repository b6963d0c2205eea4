"""A kernel less what observations at fixed points explain of it: a Schur complement."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import operators
from kernelproof.logic.rules.distances import at_second_points
from kernelproof.logic.symbolic.identity import by_definitions, is_zero
from kernelproof.logic.symbolic.poly import ONE, ZERO, Poly, term, total
from kernelproof.logic.symbolic.powers import power
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.landmarks import landmarks
from kernelproof.prove.separation import multiplicative_parts
from kernelproof.prove.squares import Coefficients, expansions
from kernelproof.prove.trees import is_negated, typed_terms


def conditioned(goal: Goal) -> Lemma | None:
    for prior in dict.fromkeys(_priors(goal)):
        explained = goal.normal(prior) - goal.form
        tables = expansions(goal, _split(goal, explained))
        if set(tables) != {ONE} or not goal.may_be("psd", prior):
            continue
        points = list(landmarks(goal))
        for chosen in [*combinations(points, 1), *combinations(points, 2)]:
            with goal.trying():
                weights = _weights(goal, prior, [point for point, _ in chosen], explained)
                hull = chosen[0][1].coordinates | chosen[-1][1].coordinates
                wide = replace(goal, domain=Domain(hull, dimension=goal.domain.dimension))
                lemma = wide.show("psd", prior)
                for (point, _), weight in zip(chosen, weights, strict=True):
                    on = goal if point == chosen[-1][0] else wide
                    lemma = on.by(operators.condition, lemma, point=point, weight=weight)
                return goal.finish(lemma)
    return None


def _priors(goal: Goal) -> Iterator[Expr]:
    """The terms that are added as typed, and those that are no product f(x)*g(z)."""
    terms = typed_terms(goal.formula)
    added = [part for part in terms if not is_negated(part)]
    if 0 < len(added) < len(terms):
        yield tree.add(*added)
    joint = [term(m, c) for m, c in goal.form.ordered if multiplicative_parts(m).mixed != ONE]
    if 0 < len(joint) < len(goal.form.terms):
        yield goal.write(total(joint))


def _split(goal: Goal, form: Poly) -> Poly:
    """With a product over coordinates, such as prod(x*z), taken apart."""
    has_products = any(atom.kind == "prod" for atom in form.atoms())
    return by_definitions(goal.at, form) if has_products else form


def _weights(goal: Goal, prior: Expr, points: list[Expr], explained: Poly) -> list[Poly]:
    """Those of conditioning on each point in turn, if that explains just so much."""
    sides = [[goal.normal(side) for side in at_second_points(prior, p)[:2]] for p in points]
    products = [a[0] * a[1] for a in sides]
    products += [a[0] * b[1] + b[0] * a[1] for a, b in combinations(sides, 2)]
    wanted, *tables = (_entries(goal, form) for form in (explained, *products))
    found = []
    for table in tables:
        own = (key for key in table if sum(key in other for other in tables) == 1)
        if (key := next(own, None)) is None:
            raise Stuck
        found.append(wanted.get(key, ZERO) * power(goal.at, table[key], -ONE))
    rest = explained - total(c * form for c, form in zip(found, products, strict=True))
    if not all(found[: len(points)]) or not is_zero(goal.at, rest):
        raise Stuck
    if len(points) == 2:
        first, second, shared = found
        found = [first - shared**2 * power(goal.at, second, -ONE), second]
    return [goal.cancelled(weight) for weight in found]


def _entries(goal: Goal, form: Poly) -> dict[tuple[Poly, Poly], Poly]:
    table: Coefficients = expansions(goal, _split(goal, form)).get(ONE, {})
    return {(f, g): c for f, row in table.items() for g, c in row.items()}
