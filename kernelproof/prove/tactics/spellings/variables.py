"""Changes of variable that bring a formula to a form which other tactics know."""

from kernelproof.formula import tree
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import Interval
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.defined import bounds, is_whole, require_defined
from kernelproof.logic.rules import closure, distances, inputs, parts
from kernelproof.logic.rules.rule import at_z
from kernelproof.logic.symbolic.factoring import primitive
from kernelproof.logic.symbolic.normal import apply, rebuild
from kernelproof.logic.symbolic.poly import ONE, ZERO, Poly, term, total
from kernelproof.logic.symbolic.powers import logarithm, power
from kernelproof.logic.symbolic.signs import is_positive
from kernelproof.prove.abstraction import Variable
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.landmarks import landmarks, rounded
from kernelproof.prove.separation import mixed_atoms, multiplicative_parts, swapped
from kernelproof.prove.squares import expansions
from kernelproof.prove.tactics.order import where_x_is_smaller
from kernelproof.prove.trees import quotient, raised


def through_number(goal: Goal) -> Lemma | None:
    """If x occurs only inside one scalar, such as x[2] or log(x), prove the kernel of that."""
    dimension = goal.domain.dimension
    if tree.N in tree.walk(goal.formula) and not dimension:
        return None
    formula = tree.substitute(goal.formula, {tree.N: tree.number(dimension or 0)})
    for map in _first_path(formula):
        both = map, at_z(map)
        is_all = not tree.substitute(formula, dict.fromkeys(both, tree.ZERO)).inputs
        if is_all and length(map, dimension) == 1 and map != tree.X:
            is_coordinate = isinstance(map, tree.Select) and map.vector == tree.X
            points = Domain(rounded(bounds(goal.at, map)), dimension=1)
            if is_whole(goal.at, map):
                points = goal.domain.coordinate() if is_coordinate else points
            plain = tree.substitute(formula, dict(zip(both, (tree.X, tree.Z), strict=True)))
            return goal.by(inputs.map_inputs, goal.show(goal.kind, plain, points), map=map)
    return None


def _first_path(formula: Expr) -> list[Expr]:
    """The first part in x alone, and those inside it that lead to its first x."""
    node, path = next((n for n in tree.walk(formula) if n.inputs == {"x"}), None), []
    while node is not None:
        path.append(node)
        node = next((child for child in node.children if child.inputs), None)
    return path


def of_distance(goal: Goal) -> Lemma | None:
    """A symmetric function of x - z is one of abs(x - z), though its parts may not be."""
    if goal.domain.dimension != 1 or any(a.kind == "abs" for a in mixed_atoms(goal.form)):
        return None
    t = Variable.fresh(goal)
    profile = t.normal(tree.substitute(goal.formula, {tree.X: tree.add(tree.Z, t.expr)}))
    if profile.inputs:
        return None
    gap = tree.call("abs", tree.subtract(tree.X, tree.Z))
    return goal.show(goal.kind, tree.substitute(goal.write(profile), {t.expr: gap}))


def in_exponentials(goal: Goal) -> Lemma | None:
    """Sums of exponentials of min(x, z) and max(x, z) are polynomials in one exponential."""
    if goal.domain.dimension != 1 or len(goal.form.terms) < 2:
        return None
    x = goal.normal(tree.X)
    below = where_x_is_smaller(goal, x, goal.form)
    if below == goal.form or any(atom.inputs for atom in below.atoms()):
        return None
    split = [multiplicative_parts(monomial, c) for monomial, c in below.ordered]
    pairs = [(each.of_x, swapped(goal, each.of_z)) for each in split]
    rates = [[primitive(logarithm(goal.at, side)) for side in pair] for pair in pairs]
    if len({core for row in rates for _, core in row if core}) != 1:
        return None
    sides = zip((s for pair in pairs for s in pair), (r for row in rates for r in row), strict=True)
    unit, (step, _) = min((s for s in sides if s[1][1]), key=lambda side: abs(side[1][0]))
    rises = is_positive(goal.at, rebuild(goal.at, logarithm(goal.at, unit), {x.atoms()[0]: ONE}))
    first, second = (tree.call(f, tree.X, tree.Z) for f in ("min", "max")[:: 1 if rises else -1])
    terms = []
    for each, row in zip(split, rates, strict=True):
        exponents = (tree.number(size / step if core else 0) for size, core in row)
        powers = [
            raised(u, e) for u, e in zip((first, second), exponents, strict=True) if e != tree.ZERO
        ]
        terms.append(quotient([goal.write(each.constant), *powers]))
    map = goal.write(unit)
    points = Domain(rounded(bounds(goal.at, map)) | Interval.point(0), dimension=1)
    return goal.by(inputs.map_inputs, goal.show(goal.kind, tree.add(*terms), points), map=map)


def in_ratios(goal: Goal) -> Lemma | None:
    """min(a(x)*b(z), b(x)*a(z)) is b(x)*b(z) times the smaller of the ratios a/b."""
    replacements = {}
    for atom in goal.form.atoms():
        if atom.kind in ("min", "max") and len(atom.args[0].terms) == 1:
            sides = multiplicative_parts(*atom.args[0].ordered[0])
            scales = [s for s in (sides.of_x, swapped(goal, sides.of_z)) if is_positive(goal.at, s)]
            if scales and sides.mixed == ONE and sides.of_x.inputs and sides.of_z.inputs:
                both = scales[0] * swapped(goal, scales[0])
                ratios = [side * both**-1 for side in atom.args]
                replacements[atom] = both * apply(goal.at, atom.kind, ratios)
    return goal.show(goal.kind, rebuild(goal.at, goal.form, replacements)) if replacements else None


def normalised(goal: Goal) -> Lemma | None:
    """(f(x)*f(z) - k)^p is f(x)^p*f(z)^p times a power of 1 - k/(f(x)*f(z))."""
    if len(goal.form.terms) > 1:
        return None
    for atom, exponent in goal.form.factors():
        if atom.kind == "group" and len(atom.inputs) == 2 and not exponent.inputs:
            with goal.trying():
                weight, scale, k = _as_product_less(goal, atom.args[0])
                top = goal.write(k * power(goal.at, weight, -ONE))
                ratio = quotient([top], [goal.write(scale), at_z(goal.write(scale))])
                base = tree.power(tree.subtract(tree.ONE, ratio), goal.write(exponent))
                others = [factor for factor in goal.form.factors() if factor[0] != atom]
                rest = term(others, goal.form.ordered[0][1]) * power(goal.at, weight, exponent)
                lemma = goal.show("psd", quotient([goal.write(rest), base]))
                return goal.by(closure.conformal, lemma, factor=power(goal.at, scale, exponent))
    return None


def _as_product_less(goal: Goal, form: Poly) -> tuple[Poly, Poly, Poly]:
    """(w, f, k) such that the form is w*f(x)*f(z) - k, with w > 0 and a varying f > 0."""
    table = expansions(goal, form).get(ONE, {})
    for f, row in table.items():
        if is_positive(goal.at, weight := row.get(f, ZERO)):
            scale = total(g * entry for g, entry in row.items()) * power(goal.at, weight, -ONE)
            if scale.inputs and is_positive(goal.at, scale):
                k = weight * scale * swapped(goal, scale) - form
                if goal.may_be("psd", k):
                    return weight, scale, k
    raise Stuck


def hyperbolic(goal: Goal) -> Lemma | None:
    """acosh(B), where B less its product B(x, o)*B(o, z) at some point o is minus a kernel."""
    for typed in _hyperbolic_cosines(goal):
        is_listed = any(isinstance(node, tree.Select) for node in tree.walk(typed))
        dimension = goal.domain.dimension
        cosh = in_coordinates(typed, dimension) if is_listed and dimension else typed
        for origin, _ in landmarks(goal):
            with goal.trying():
                edge = distances.at_second_points(cosh, origin)[0]
                require_defined(goal.at, edge)
                height = goal.cancelled(goal.normal(edge))
                k = height * swapped(goal, height) - goal.normal(cosh)
                lemma = goal.show("psd", goal.factored(k))
                lemma = goal.by(distances.hyperbolic, lemma, height=height)
                part = lemma.formula.children[0]
                return goal.finish(goal.by(parts.rewrite_part, lemma, part=part, to=typed))
    return None


def _hyperbolic_cosines(goal: Goal) -> list[Expr]:
    match goal.formula:
        case tree.Call("acosh", (cosh,)):
            return [cosh]
        case tree.Call("log", (tree.Call("+", terms),)):
            others = [u for u in terms if not (isinstance(u, tree.Call) and u.name == "sqrt")]
            return [tree.add(*others)] * (len(others) == len(terms) - 1)
    return []
