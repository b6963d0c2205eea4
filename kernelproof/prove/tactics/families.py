"""Tactics for functions of a distance that are valid only up to some dimension."""

from collections.abc import Iterator

from kernelproof.formula import tree
from kernelproof.formula.domain import SPHERE, Domain
from kernelproof.formula.interval import Interval
from kernelproof.formula.shapes import length
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure, inputs, radial, spectra
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.factoring import common_factor, factorise
from kernelproof.logic.symbolic.identity import by_definitions, is_zero
from kernelproof.logic.symbolic.normal import normal, rebuild
from kernelproof.logic.symbolic.poly import ONE, ZERO, Poly, of, term
from kernelproof.logic.symbolic.powers import absolute, power
from kernelproof.prove.abstraction import Variable, distance_variable
from kernelproof.prove.embedding import Radial, radial_readings
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import swapped
from kernelproof.prove.tactics.spectral import series, transforms, walks
from kernelproof.prove.tactics.spectral.breaks import cutoffs

_BALLS = ((1, 0), (2, 0), (3, 0), (5, 0), (7, 0), (9, 0), (3, 1), (5, 1), (7, 1), (7, 2))


def radial_family(goal: Goal) -> Lemma | None:
    for reading in radial_readings(goal):
        for family in _FAMILIES:
            with goal.trying():
                if lemma := family(goal, reading):
                    return goal.finish(lemma)
    return None


def compactly_supported(goal: Goal) -> Lemma | None:
    """No series or mixture is cut off at a distance, so trying those first would be wasted."""
    if not any(
        atom.kind in ("max", "where") and ZERO in atom.args and atom.label != (0,)
        for atom in goal.form.walk(into_reductions=False)
    ):
        return None
    with goal.trying():
        if lemma := geodesic(goal):
            return lemma
    return radial_family(goal)


def _compact(goal: Goal, reading: Radial) -> Lemma | None:
    t = reading.t
    near = t.line.on(Interval(0, 1, True, True))
    for cutoff in dict.fromkeys(cutoffs(reading)):
        inside = rebuild(near.at, reading.form, {t.line.t: t.form * cutoff})
        height = rebuild(goal.at, inside, {t.line.t: ZERO})
        where = {"map": reading.map, "scale": goal.write(power(goal.at, cutoff, -ONE))}
        for exponent in _exponents_at_one(inside, t.form):
            for s in range(4):
                candidate = radial.wendland_function(s, goal.write(exponent), t.expr)
                if is_zero(near.at, inside - height * normal(near.at, candidate)):
                    with goal.trying():
                        lemma = goal.by(
                            radial.wendland, smoothness=tree.number(s), exponent=exponent, **where
                        )
                        return goal.scaled(lemma, height)
        for dimension, s in _BALLS:
            candidate = radial.overlap_function(dimension, s, t.expr)
            if is_zero(near.at, inside - height * normal(near.at, candidate)):
                counts = {"dimension": tree.number(dimension), "smoothness": tree.number(s)}
                return goal.scaled(goal.by(radial.ball_overlap, **counts, **where), height)
    return None


def _truncated_power(goal: Goal, reading: Radial) -> Lemma | None:
    line = reading.t.line
    match reading.form.ordered:
        case [(((atom, exponent),), 1)] if atom.kind == "max" and ZERO in atom.args:
            inner = dict(forms.total(atom.args).factors()).get(line.t, ONE)
            for cutoff in cutoffs(reading) if inner != ONE else ():
                scale = power(goal.at, cutoff, -ONE)
                powers = {"inner": inner, "outer": exponent}
                return goal.by(radial.truncated_power, map=reading.map, scale=scale, **powers)
    return None


def _exponents_at_one(form: Poly, t: Poly) -> Iterator[Poly]:
    """The power of 1 - t that divides the form."""
    common, rest = common_factor(form)
    exponent = forms.total(e for atom, e in common if of(atom) in (ONE - t, t - 1))
    exponent += sum(k for base, k in factorise(rest, fully=True)[1] if base in (ONE - t, t - 1))
    if exponent:
        yield exponent


def _rate(reading: Radial, argument: Poly) -> Poly:
    """c, for an argument c*t."""
    match reading.t.line.coefficients(argument):
        case [offset, slope] if not offset:
            return slope
    raise Stuck


def _bessel(goal: Goal, reading: Radial) -> Lemma | None:
    for atom in reading.form.walk():
        if atom.kind in ("besselj", "sinc", "sin") and atom.args[-1].has(reading.t.line.t):
            order = atom.args[0] if atom.kind == "besselj" else forms.HALF
            scale = absolute(goal.at, _rate(reading, atom.args[-1]))
            lemma = goal.by(radial.bessel, map=reading.map, scale=scale, order=order)
            own = goal.normal(tree.substitute(lemma.formula, {tree.Z: tree.X}))
            height = rebuild(goal.at, reading.form, {reading.t.line.t: ZERO})
            return goal.scaled(lemma, height * power(goal.at, own, -ONE))
    return None


def _damped_cosine(goal: Goal, reading: Radial) -> Lemma | None:
    match reading.form.ordered:
        case [(((wave, own), (forms.E, decay)), 1)] if wave.kind == "cos" and own == ONE:
            scale = -_rate(reading, decay)
            frequency = _rate(reading, wave.args[0]) * power(goal.at, scale, -ONE)
            return goal.by(radial.damped_cosine, map=reading.map, scale=scale, frequency=frequency)
    return None


def _spectrum(goal: Goal, reading: Radial) -> Lemma | None:
    t = reading.t
    exponents = [exponent for atom, exponent in reading.form.factors() if atom == forms.E]
    match exponents and t.line.coefficients(exponents[0]):
        case [_, _]:
            arguments = t.arguments(reading.profile)
            with goal.trying():
                return goal.by(spectra.exponential_spectrum, map=reading.map, **arguments)
            return goal.by(spectra.rational_spectrum, map=reading.map, **arguments)
        case [_, _, _]:
            profile = rebuild(t.line.at, reading.form, {t.line.t: term([(t.line.t, forms.HALF)])})
            return goal.by(spectra.gaussian_spectrum, map=reading.map, **t.arguments(profile))
    return None


def _polya(goal: Goal, reading: Radial) -> Lemma | None:
    if length(reading.map, goal.domain.dimension) != 1:
        return None
    profile, exponent = reading.form, ONE
    match reading.form.ordered:
        case [(((atom, own),), 1)] if atom.kind == "max" and ZERO in atom.args:
            profile, exponent = forms.total(atom.args), own
        case [(((atom, own),), 1)] if atom.kind == "where" and own == ONE and ZERO in atom.args:
            profile = forms.total(atom.args[1:])
    arguments = reading.t.arguments(profile)
    return goal.by(radial.polya, function=reading.map, exponent=exponent, **arguments)


def _plain(goal: Goal, reading: Radial) -> Lemma | None:
    """The formula as a function of the distance alone, in which a disguise may fall away."""
    if length(reading.map, goal.domain.dimension) != 1:
        return None
    t = reading.t
    gap = tree.call("abs", tree.subtract(reading.map, tree.swap_inputs(reading.map)))
    plain = goal.write(by_definitions(t.line.at, reading.form))
    if plain.size >= reading.profile.size:
        return None
    return goal.show("psd", tree.substitute(plain, {t.expr: gap}))


_FAMILIES = (
    *(_compact, _truncated_power, _bessel, _damped_cosine, _spectrum, _polya, series.on_integers),
    *(
        transforms.hyperspherical,
        transforms.exact_spectrum,
        transforms.ball_mixture,
        transforms.band_limited,
    ),
    *(series.on_interval, walks.from_relative, walks.montee, _plain),
)


def geodesic(goal: Goal) -> Lemma | None:
    if goal.domain.shape != SPHERE:
        return None
    t = distance_variable(goal)
    angle = tree.call("acos", tree.dot(tree.X, tree.Z))
    profile = tree.substitute(goal.formula, {angle: t.expr})
    if profile.inputs:
        profile = t.profile(goal.formula, goal.normal(angle))
    with goal.trying():
        return _from_space(goal, t, profile)
    return series.on_sphere(goal, Radial(tree.X, t, profile))


def _from_space(goal: Goal, t: Variable, profile: tree.Expr) -> Lemma:
    if not any(cutoffs(Radial(tree.X, t, profile))):
        raise Stuck
    chord = tree.Reduce("norm", (tree.subtract(tree.X, tree.Z),))
    flat = goal.show("psd", tree.substitute(profile, {t.expr: chord}), Domain(dimension=3))
    return goal.by(radial.geodesic, flat, **t.arguments(profile))


def in_logarithms(goal: Goal) -> Lemma | None:
    """A function of x/z is a function of log(x) - log(z)."""
    if (
        goal.domain.dimension != 1
        or 0 in goal.domain.coordinates
        or goal.domain.coordinates.low < 0
    ):
        return None
    t = distance_variable(goal)
    x, z = (goal.normal(name).atoms()[0] for name in (tree.X, tree.Z))
    height = power(goal.at, goal.normal(diagonal(goal.formula)), forms.HALF)
    if len(height.terms) != 1:
        return None
    factor = term([f for f in height.factors() if f[0].inputs])
    level = goal.form * (factor * swapped(goal, factor)) ** -1
    profile = rebuild(t.line.at, level, {x: of(z) * term([(forms.E, t.form)])})
    if profile.inputs:
        return None
    gap = tree.call("abs", tree.subtract(tree.X, tree.Z))
    line = goal.show(
        "psd", tree.substitute(goal.write(profile), {t.expr: gap}), Domain(dimension=1)
    )
    lemma = goal.by(inputs.map_inputs, line, map=tree.call("log", tree.X))
    return lemma if factor == ONE else goal.by(closure.conformal, lemma, factor=factor)
