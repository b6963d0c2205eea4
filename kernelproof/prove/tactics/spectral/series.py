"""Functions of a distance on the integers, an interval, a circle or a sphere, by their series."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, permutations, product

from kernelproof.formula import tree
from kernelproof.formula.interval import is_infinite
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import periodic, transforms
from kernelproof.logic.rules.rule import difference, filled
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, PI, Poly, constant, of, term
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import enclosure
from kernelproof.logic.transforms.sequences import autocorrelation
from kernelproof.prove.abstraction import distance_variable
from kernelproof.prove.embedding import Radial
from kernelproof.prove.goal import Goal
from kernelproof.prove.separation import half_of_difference, mixed_atoms
from kernelproof.prove.tactics.spectral.breaks import arguments_of, cutoffs

_MAX_REACH = 50
_MOST_ORDERS = 400  # of the weights of a moving average, with their signs


def on_integers(goal: Goal, reading: Radial) -> Lemma | None:
    end = max((enclosure(goal.at, cutoff).high for cutoff in cutoffs(reading)), default=0)
    if not goal.domain.integer or is_infinite(end) or end > _MAX_REACH:
        return None
    match reading.profile:
        case tree.Call("^", (ratio, lag)) if reading.t.normal(lag) == reading.t.form:
            with goal.trying():
                return goal.by(periodic.autoregression, function=reading.map, ratio=ratio)
    reach = max(0, int(end))
    arguments = {"function": reading.map, "reach": tree.number(reach)}
    with goal.trying():
        return goal.by(periodic.fourier_series, **arguments, **reading.t.arguments(reading.profile))
    weights = _moving_average(goal, reading, reach)
    return goal.by(
        periodic.lag_series, weights=weights, **arguments, **reading.t.arguments(reading.profile)
    )


def _moving_average(goal: Goal, reading: Radial, reach: int) -> Expr:
    """Weights whose autocorrelation is the profile beyond 0, from the squares that it has at 0."""
    values = [
        rebuild(goal.at, reading.form, {reading.t.line.t: constant(j)}) for j in range(reach + 1)
    ]
    # An autocorrelation is divided by that sum of squares, and the last lag shows it.
    common = term(factor for factor in common_factor(values[-1])[0] if factor[0].kind == "group")
    sums = [atom.args[0] for atom in common.atoms()]
    unit, squares = (common, sums[0]) if len(sums) == 1 else (ONE, values[0])
    roots = []
    for monomial, c in squares.ordered if len(squares.terms) > 2 else ():
        even = [(atom, e * HALF) for atom, e in monomial if e.whole == 2]
        rest = term([factor for factor in monomial if factor[1].whole != 2], c)
        roots.append(term(even) * power(goal.at, rest * unit, HALF))
    orders = product(permutations(roots, len(values)), product((1, -1), repeat=min(reach, 5)))
    for order, signs in islice(orders, _MOST_ORDERS):
        weights = [w * sign for w, sign in zip(order, (1, *signs), strict=False)]
        if autocorrelation(weights)[1:] == values[1:]:
            return tree.Vector(tuple(map(goal.write, weights))) if reach else tree.ZERO
    return tree.ZERO


def on_interval(goal: Goal, reading: Radial) -> Lemma | None:
    if length(reading.map, goal.domain.dimension) != 1:
        return None
    gap = tree.call("abs", difference(reading.map))
    width = enclosure(goal.at, goal.normal(gap)).high
    if is_infinite(width) or not width:
        return None
    for end in dict.fromkeys(_half_periods(goal, reading, Fraction(width))):
        with goal.trying():
            arguments = arguments_of(goal, reading, end)
            return goal.by(periodic.cosine_series, function=reading.map, gap=gap, **arguments)
    return None


def _half_periods(goal: Goal, reading: Radial, width: Fraction) -> Iterator[Poly]:
    """The width itself, and the distance at which the profile comes back, or turns round."""
    yield constant(width)
    line = reading.t.line
    centres = list(cutoffs(reading))
    insides = [atom.args[0] for atom in reading.form.atoms() if atom.kind in ("cosh", "cos")]
    for part in [reading.form, *insides]:
        match line.coefficients(part):
            case [*lower, below, top] if below:
                centres.append(-below * power(goal.at, top * (len(lower) + 1), -ONE))
    for centre in centres:
        yield from (centre * 2, centre)


def on_circle(goal: Goal) -> Lemma | None:
    """A function of acos(cos(f(x) - f(z)))."""
    for atom in mixed_atoms(goal.form):
        if atom.kind == "acos" and (wave := atom.args[0].atom) and wave.kind == "cos":
            t, function = (
                distance_variable(goal),
                goal.write(half_of_difference(goal, wave.args[0])),
            )
            reading = Radial(function, t, t.profile(goal.formula, of(atom)))
            gap = filled("acos(cos(d))", d=difference(function))
            arguments = arguments_of(goal, reading, of(PI))
            return goal.by(periodic.cosine_series, function=function, gap=gap, **arguments)
    return None


def on_sphere(goal: Goal, reading: Radial) -> Lemma:
    """For a reading whose variable is the angle."""
    if any(cutoffs(reading)):
        with goal.trying():
            return goal.by(transforms.geodesic_mixture, **arguments_of(goal, reading))
    return goal.by(transforms.sphere_series, **arguments_of(goal, reading, of(PI)))
