"""Limits as t falls to 0, from the order at which each factor vanishes or grows."""

from contextlib import suppress

from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.poly import ONE, ZERO, Factor, Poly, of, term, total
from kernelproof.logic.symbolic.powers import exponential, logarithm, power
from kernelproof.logic.symbolic.signs import is_integer, is_nonnegative, is_positive, signs

_MAX_REFINEMENTS = 6

Leading = tuple[Poly, Poly]  # (c, p) such that f/t^p tends to c, which may be 0


def limit_at_zero(line: Line, f: Poly) -> Poly:
    """The finite limit, on an interval that starts at 0. Raises `NotSmooth` if none is found."""
    with suppress(NotSmooth):
        c, order = _leading(line, f, _MAX_REFINEMENTS)
        if is_positive(line.outer, order):
            return ZERO
        if not order:
            return c
    return line.limit(f)


def _leading(line: Line, f: Poly, attempts: int) -> Leading:
    line.at.budget.spend(5 * len(f.terms))
    by_order: dict[Poly, list[Poly]] = {}
    for monomial, c in line.terms(f).items():
        parts = [_of_factor(line, factor, attempts) for factor in monomial]
        for size, _ in parts:
            c *= size
        by_order.setdefault(total(order for _, order in parts), []).append(c)
    for order, sizes in by_order.items():
        if all(is_positive(line.outer, other - order) for other in by_order if other != order):
            if not total(sizes) and attempts:
                with suppress(NotSmooth):
                    finer = _by_slope if is_nonnegative(line.outer, order) else _by_factors
                    c, own = finer(line, f, attempts)
                    if is_nonnegative(line.outer, own - order):
                        return c, own
            return total(sizes), order
    raise NotSmooth


def _by_factors(line: Line, f: Poly, attempts: int) -> Leading:
    """For a sum whose growing terms cancel."""
    common, rest = common_factor(f)
    if not common:
        raise NotSmooth
    (a, p), (b, q) = (_leading(line, each, attempts - 1) for each in (term(common), rest))
    return a * b, p + q


def _by_slope(line: Line, f: Poly, attempts: int) -> Leading:
    """L'Hôpital's rule, for an f that tends to 0."""
    if not attempts:
        raise NotSmooth
    c, order = _leading(line, line.derivative(f), attempts - 1)
    if not is_positive(line.outer, order + 1):
        raise NotSmooth
    return c * power(line.outer, order + 1, -ONE), order + 1


def _of_factor(line: Line, factor: Factor, attempts: int) -> Leading:
    at, (atom, exponent) = line.outer, factor
    base = of(atom)
    if exponent.has(line.t):
        if not is_positive(line.at, base):
            raise NotSmooth
        return exponential(at, limit_at_zero(line, exponent * logarithm(line.at, base))), ZERO
    if atom == line.t:
        return ONE, exponent
    if atom.kind == "group":
        c, order = _leading(line, base, attempts)
    elif c := line.limit(base):
        order = ZERO
    else:
        c, order = _by_slope(line, base, attempts)
    has_whole_power = is_nonnegative(at, exponent) or 0 not in signs(at, c)
    if not (is_positive(at, c) or (is_integer(at, exponent) and has_whole_power)):
        raise NotSmooth
    return power(at, c, exponent), order * exponent
