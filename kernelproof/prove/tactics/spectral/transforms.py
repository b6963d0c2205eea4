"""Functions of a distance, by their exact spectrum or as mixtures of the overlaps of balls."""

from kernelproof.formula import tree
from kernelproof.formula.interval import POSITIVE
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import transforms
from kernelproof.logic.rules.profile import read_pieces
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.identity import by_definitions
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.powers import absolute, power
from kernelproof.logic.transforms.pieces import is_continuous
from kernelproof.prove.embedding import Radial
from kernelproof.prove.goal import Goal
from kernelproof.prove.tactics.spectral.breaks import (
    arguments_of,
    breaks_of,
    coordinates_of,
    cutoffs,
)

_MOST_SMOOTHNESS = 8


def ball_mixture(goal: Goal, reading: Radial) -> Lemma | None:
    """Take as many steps down as the profile's smoothness at 0 allows."""
    if not any(cutoffs(reading)):
        return None
    d, breaks = coordinates_of(goal, reading), breaks_of(goal, reading)
    pieces, steps = read_pieces(goal.at, reading.profile, reading.t.expr, breaks).pieces, 0
    with goal.trying():
        while steps < _MOST_SMOOTHNESS and not pieces[0].slope().at_end(-1):
            pieces = [piece.descended() for piece in pieces]
            if not is_continuous(pieces):
                break
            steps += 1
    for s in range(steps, max(steps - 2, -1), -1):  # the last step may have led to a pole
        with goal.trying():
            counts = {"dimension": tree.number((d + 2 * s) | 1), "smoothness": tree.number(s)}
            arguments = arguments_of(goal, reading)
            return goal.by(transforms.ball_mixture, map=reading.map, **arguments, **counts)
        if not any(
            e.whole is None for atom, e in pieces[0].form.factors() if atom == pieces[0].line.t
        ):
            break
    return None


def hyperspherical(goal: Goal, reading: Radial) -> Lemma | None:
    """The order is in the hypergeometric function, or else belongs to an even dimension."""
    atoms = list(reading.form.walk())
    orders = [-atom.args[atom.args[0] == forms.HALF] for atom in atoms if atom.kind == "hyp2f1"]
    if any(atom.kind in ("asin", "acos") for atom in atoms):
        least = (coordinates_of(goal, reading) - 1) // 2
        orders += [forms.HALF + whole for whole in range(least, least + 3)]
    for order in dict.fromkeys(orders) if any(cutoffs(reading)) else ():
        with goal.trying():
            arguments = arguments_of(goal, reading)
            return goal.by(transforms.hyperspherical, map=reading.map, order=order, **arguments)
    return None


def exact_spectrum(goal: Goal, reading: Radial) -> Lemma | None:
    if not any(cutoffs(reading)) and forms.E not in reading.form.walk():
        return None
    d = coordinates_of(goal, reading)
    line = reading.t.line.on(POSITIVE)
    has_pole = any(atom == line.t and e.constant_term < 0 for atom, e in _factors(reading))
    dimension = tree.number(max(d | 1, 3 * has_pole))
    arguments = arguments_of(goal, reading)
    return goal.by(transforms.exact_spectrum, map=reading.map, dimension=dimension, **arguments)


def _factors(reading: Radial) -> list[forms.Factor]:
    """At every depth, with sinc as a quotient."""
    form = by_definitions(reading.t.line.on(POSITIVE).at, reading.form)
    return [
        f
        for part in [form, *(a for atom in form.walk() for a in atom.args)]
        for f in part.factors()
    ]


def band_limited(goal: Goal, reading: Radial) -> Lemma | None:
    """The unit of distance is the one that makes the frequencies rational."""
    line = reading.t.line.on(POSITIVE)
    form = by_definitions(line.at, rebuild(line.at, reading.form))
    waves = [a for a in form.atoms() if a.kind in ("sin", "cos") and a.args[0].has(line.t)]
    if not waves or not line.as_quotient(form)[0] or forms.E in form.atoms():
        return None
    rate = absolute(goal.at, waves[0].args[0] * reading.t.form**-1)
    return goal.by(
        transforms.band_limited,
        map=reading.map,
        dimension=tree.number(coordinates_of(goal, reading) | 1),
        breaks=power(goal.at, rate, -forms.ONE),
        **reading.t.arguments(reading.profile),
    )
