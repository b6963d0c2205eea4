"""Necessary conditions to try, as arguments that the checker may accept for part of a span."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

from kernelproof.formula import tree
from kernelproof.formula.domain import SPHERE
from kernelproof.formula.interval import REALS
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import Refusal, require_defined
from kernelproof.logic.ranges.division import FAILURES, Argument
from kernelproof.logic.ranges.points import Asymmetric, Diagonal, Negative, Undefined
from kernelproof.logic.ranges.profile import angle_profile, off_zero, whole_profile
from kernelproof.logic.ranges.roughness import Rough, isotropic_profile, uneven_exponents
from kernelproof.logic.ranges.scope import Point, Scope
from kernelproof.logic.ranges.series import Series
from kernelproof.logic.ranges.spectrum import (
    MOST_LAGS,
    Integral,
    Lags,
    Spectrum,
    Tail,
    lag_sum,
    whole_transform,
)
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import context_of, rebuild
from kernelproof.logic.symbolic.poly import Atom, Poly, of, symbol
from kernelproof.logic.transforms.isotropy import DISTANCE
from kernelproof.prove.trees import Writer
from kernelproof.ranges.places import Places
from kernelproof.ranges.roots import case_tests, exact_roots, factors_with

Condition = Argument | Callable[[Scope], Argument]  # a function fits it to each part of the span
Row = Mapping[Point, int]

_MOST_AXES = 4
_FREQUENCY = symbol("the frequency")


def gaps_and_asymmetries(scope: Scope) -> Iterator[Condition]:
    places = Places(scope.domain, scope.small)
    others = [point for axis in _axes(scope, places) for point in places.along(axis)]
    pairs = [(p, p) for p in (places.centre, *others)] + [(p, places.centre) for p in others]
    pairs += list(combinations(others[:4], 2))
    claim = scope.claim
    at = context_of(claim.domain, claim.assumptions, scope.at.budget)
    try:
        require_defined(at, claim.formula)
    except Refusal:
        near = [(places.moved(places.centre, {a: 1}), places.centre) for a in places.axes[:1]]
        yield from map(Undefined, [*pairs, *near])
    if claim.property == "variogram":
        yield from (Diagonal(pair) for pair in pairs if pair[0] == pair[1])
    if not same_function(at, claim.formula, tree.swap_inputs(claim.formula)):
        yield from (Asymmetric(pair) for pair in pairs if pair[0] != pair[1])


def first_conditions(scope: Scope) -> Iterator[Condition]:
    """One or two points, and the first two derivatives."""
    places = Places(scope.domain, scope.small)
    centre, axes = places.centre, _axes(scope, places)
    yield _negative({centre: 1})
    for axis in axes:
        yield _negative(_difference(places, centre, axis, 1))
        yield _negative(_difference(places, centre, axis, 2))
        others = places.along(axis)
        if not _is_stationary(scope):
            yield from (_negative({point: 1}) for point in others)
            yield _negative({centre: 1}, _difference(places, centre, axis, 1))
        pairs = [(centre, point) for point in others[:1] + others[-2:]]
        for x, z in dict.fromkeys([*pairs, *combinations(others[-2:], 2)]):
            yield from (_negative({x: 1, z: side}) for side in (1, -1))


def further_conditions(scope: Scope) -> Iterator[Condition]:
    """Higher derivatives, several directions, and whole figures."""
    places = Places(scope.domain, scope.small)
    centre, axes = places.centre, _axes(scope, places)
    corners = places.corners()
    if 2 < len(corners) <= 16:
        yield _negative(dict.fromkeys(corners, 1))
        yield _negative({c: (-1) ** position.bit_count() for position, c in enumerate(corners)})
        yield _negative({c: 1 if 2 * i < len(corners) else -1 for i, c in enumerate(corners)})
    if scope.domain.shape == SPHERE and len(corners) > 4:  # four points on a great circle
        yield _negative({corner: 1 if i < 2 else -1 for i, corner in enumerate(corners[:4])})
    for pair in combinations(axes if len(axes) > 1 else places.axes[:2], 2):
        square = [dict(zip(pair, (i, j), strict=True)) for i in (0, 1) for j in (0, 1)]
        yield _negative({places.moved(centre, s): (-1) ** sum(s.values()) for s in square})
    if 0 < len(places.axes) <= 8:
        around = [places.moved(centre, {axis: side}) for axis in places.axes for side in (1, -1)]
        yield _negative({centre: 1}, {**dict.fromkeys(around, 1), centre: -len(around)})
    for axis in axes:
        others, slope = places.along(axis), _difference(places, centre, axis, 1)
        for point in others[:1] if _is_stationary(scope) else others[:4]:
            yield _negative({centre: 1}, {point: 1})
            yield _negative(slope, _difference(places, point, axis, 1))
            if not _is_stationary(scope):
                yield _negative({point: 1}, _difference(places, point, axis, 1))
        for x, z in combinations(others, 2) if not _is_stationary(scope) else ():
            yield _negative({x: 1}, {z: 1})
        third, fourth = (_difference(places, centre, axis, order) for order in (3, 4))
        yield from (_negative(third), _negative(slope, third), _negative(fourth))


def radial_conditions(scope: Scope) -> Iterator[Condition]:
    """For an isotropic formula: its breaks, its limit, and its spectrum."""
    is_round, write = scope.claim.domain.shape == SPHERE, Writer(scope.at, {})
    profile = angle_profile(scope) if is_round else whole_profile(scope, on_integers=True)
    tests = case_tests(off_zero(scope, profile))
    breaks = [root for test in tests for root in exact_roots(scope.at, test, DISTANCE) if root]
    yield from (partial(_rough, write(distance)) for distance in dict.fromkeys(breaks))
    if is_round:
        return
    yield from (Integral(write(distance)) for distance in dict.fromkeys(breaks))
    yield Tail()
    reach = max((math.floor(b.value) for b in breaks if b.value), default=0)
    if scope.dimension == 1 and 0 < reach <= MOST_LAGS and scope.domain.integer:
        with suppress(*FAILURES):
            troughs = _troughs(scope, lag_sum(scope, reach, of(_FREQUENCY)))
            yield from (Lags(reach, u) for u in (tree.ONE, tree.number(-1), *troughs))
    yield Spectrum(tree.ZERO)
    yield Spectrum(tree.divide(tree.ONE, scope.small))
    with suppress(*FAILURES):
        yield from map(Spectrum, _troughs(scope, whole_transform(scope, of(_FREQUENCY))))


def marginal_conditions(scope: Scope) -> Iterator[Condition]:
    """For space and time: what is left after an integral over a block of coordinates."""
    places, size = Places(scope.domain, scope.small), scope.domain.least_dimension
    blocks = [n.indices for n in tree.walk(scope.formula) if isinstance(n, tree.Select)]
    blocks += [tuple(range(size - 1))] * any(
        isinstance(n, tree.Slice) for n in tree.walk(scope.formula)
    )
    for axes in dict.fromkeys(tuple(sorted({i % size for i in block})) for block in blocks):
        for other in [axis for axis in places.axes if axis not in axes][:1]:
            for order in range(3):
                plain = _negative(_difference(places, places.centre, other, order))
                yield Negative(plain.points, plain.weights, axes)


def _rough(distance: Expr, scope: Scope) -> Rough:
    start = rebuild(scope.at, isotropic_profile(scope), {DISTANCE: of(scope.t)})
    for expander in scope.asymptotics.expanders:
        series = expander.expand(start)
        if uneven := uneven_exponents(series):
            order = expander.first_term(Series({e: series.terms[e] for e in uneven}))[0]
            return Rough(distance, Writer(scope.at, {})(order))
    return Rough(
        distance, Writer(scope.at, {})(series.errors[0]) if series.errors else tree.number(1000)
    )


def _troughs(scope: Scope, spectrum: Poly) -> list[Expr]:
    """Frequencies at which it may touch 0, first those that do not depend on the parameter."""
    line, vary = Line(scope.at, _FREQUENCY, REALS), symbol(scope.family.vary)
    found: list[Poly] = []
    for factor in factors_with(spectrum, _FREQUENCY):
        with suppress(*FAILURES):
            slope = line.derivative(factor)
            match Line(scope.at, vary, REALS).coefficients(factor):
                case [a, b]:
                    found += _roots(scope, line.derivative(a) * b - a * line.derivative(b))
            found += _roots(scope, slope)
    return list(map(Writer(scope.at, {}), dict.fromkeys(found)))


def _roots(scope: Scope, form: Poly, variable: Atom = _FREQUENCY) -> list[Poly]:
    return exact_roots(scope.at, form, variable) if form else []


def _axes(scope: Scope, places: Places) -> Sequence[int]:
    """One is enough if the formula and the domain treat all alike."""
    picks = any(isinstance(node, tree.Select | tree.Slice) for node in tree.walk(scope.formula))
    if not picks and len(scope.domain.factors) == 1:
        return places.axes[:1]
    return list(dict.fromkeys([*places.axes[: _MOST_AXES - 1], *places.axes[-1:]]))


def _is_stationary(scope: Scope) -> bool:
    """As far as its spelling shows."""
    formula = tree.substitute(scope.formula, {tree.subtract(tree.X, tree.Z): tree.ZERO})
    return not formula.inputs


def _difference(places: Places, base: Point, axis: int, order: int) -> Row:
    """Centred, unless the points are whole numbers."""
    start = 0 if places.owners[axis][0].integer else -(order // 2)
    steps = range(order + 1)
    return {places.moved(base, {axis: start + j}): (-1) ** j * math.comb(order, j) for j in steps}


def _negative(*rows: Row) -> Negative:
    points = tuple(dict.fromkeys(point for row in rows for point in row))
    return Negative(
        points, tuple(tuple(tree.number(row.get(p, 0)) for p in points) for row in rows)
    )
