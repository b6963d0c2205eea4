"""What a normal form does as its variable grows without bound, for fixed parameters."""

from enum import IntEnum

from kernelproof.formula.interval import POSITIVE
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import cases
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import ZERO, Atom, Factor, Monomial, Poly, of
from kernelproof.logic.symbolic.signs import is_integer, is_nonnegative, is_positive, signs


class _Size(IntEnum):
    RAPID = 0  # smaller than every power
    VANISHING = 1
    BOUNDED = 2
    TEMPERED = 3  # smaller than some power
    ANY = 4


# Of these functions, as their last argument grows at least like a positive power.
_FAR = {
    "besselk": _Size.RAPID,
    "erfc": _Size.RAPID,
    "besselj": _Size.VANISHING,
    "sinc": _Size.VANISHING,
}


def settled(line: Line, f: Poly) -> Poly:
    """A form that equals f from some t on, with the cases that this decides taken."""
    line = line.on(POSITIVE)
    f = rebuild(line.at, f)
    for atom in f.walk(into_reductions=False):
        for test, allowed, value in cases(atom):
            if test.has(line.t) and _last_sign(line, test) in allowed:
                return settled(line, rebuild(line.at, f, {atom: value}))
    return f


def far_limit(line: Line, f: Poly) -> Poly | None:
    """The finite limit as t grows, if one is shown."""
    line = line.on(POSITIVE)
    terms = line.terms(settled(line, f))
    vanish = all(_of_monomial(line, monomial) <= _Size.VANISHING for monomial in terms if monomial)
    return terms.get((), ZERO) if vanish else None


def _last_sign(line: Line, u: Poly) -> int | None:
    return next((sign for sign in (1, -1) if _grows(line, u * sign)), None)


def _grows(line: Line, u: Poly) -> bool:
    """Whether u lies between two positive powers of t, from some t on."""
    varying = {monomial: c for monomial, c in line.terms(u).items() if monomial}
    return any(is_positive(line.at, c) for c in varying.values()) and all(
        is_nonnegative(line.at, c)
        and all(_is_growing(line, atom, e) and is_positive(line.at, e) for atom, e in monomial)
        for monomial, c in varying.items()
    )


def _is_growing(line: Line, base: Atom, exponent: Poly) -> bool:
    if exponent.has(line.t):
        return False
    return base == line.t or (base.kind == "group" and _grows(line, base.args[0]))


def _of_monomial(line: Line, monomial: Monomial) -> _Size:
    sizes = [_of_factor(line, factor) for factor in monomial] or [_Size.BOUNDED]
    least, most = min(sizes), max(sizes)
    wins = most <= _Size.BOUNDED or (least == _Size.RAPID and most == _Size.TEMPERED)
    return least if wins else most


def _of_factor(line: Line, factor: Factor) -> _Size:
    at, (atom, exponent) = line.at, factor
    if atom == forms.E:
        return _Size.RAPID if _grows(line, -exponent) else _Size.ANY
    if _is_growing(line, atom, exponent):
        return _Size.VANISHING if is_positive(at, -exponent) else _Size.TEMPERED
    if exponent.has(line.t) or not of(atom).has(line.t):
        return _Size.ANY
    if atom.kind == "cosh" and signs(at, exponent) == {-1} and _grows(line, atom.args[0]):
        return _Size.RAPID
    if not is_positive(at, exponent):
        return _Size.ANY
    if atom.kind in ("sin", "cos") and is_integer(at, exponent):
        return _Size.BOUNDED
    if atom.kind == "group":
        return max(_of_monomial(line, monomial) for monomial in line.terms(atom.args[0]))
    is_far = atom.kind in _FAR and line.varies_in_last(atom) and _grows(line, atom.args[-1])
    return _FAR[atom.kind] if is_far else _Size.ANY
