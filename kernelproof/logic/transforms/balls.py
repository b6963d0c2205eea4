"""Normal forms as holomorphic functions on complex balls, and their rigorous integrals."""

from collections.abc import Callable, Mapping, Sequence

from flint import acb, arb

from kernelproof.budget import EXHAUSTION, count_step
from kernelproof.formula.reals import rational
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.poly import Atom, Poly

_NO_VALUE = acb(arb.nan(), arb.nan())
# Balls that hold a pole of one of these get no finite value.
_MEROMORPHIC = ("sin", "cos", "tan", "sinc", "sinh", "cosh", "tanh", "erf", "erfc", "gamma")
_BESSEL = {"besselj": acb.bessel_j, "besselk": acb.bessel_k, "besseli": acb.bessel_i}


def on_ball(form: Poly, given: Mapping[Atom, acb]) -> acb:
    """Encloses a function that is holomorphic on the balls, and is `form` at their real points.

    The result is not finite unless that is shown. So it is not across a kink, a jump or a cut.
    """
    return _Evaluation(given).of(form)


def constant_ball(form: Poly) -> arb:
    """The value of a form without parameters; not finite for any other."""
    value = on_ball(form, {})
    return value.real if value.is_finite() else arb.nan()


def integral(integrand: Callable[[acb, bool], acb], end: arb, tolerance: arb) -> arb:
    """From 0 to `end`. If its flag is set, the integrand must be holomorphic or not finite."""
    stops: list[BaseException] = []

    def guarded(t: acb, analytic: bool) -> acb:
        try:
            return acb(0) if stops else integrand(t, analytic)
        except (*EXHAUSTION, KeyboardInterrupt) as stop:  # flint cannot pass an exception on
            stops.append(stop)
            return acb(0)

    result = acb.integral(guarded, 0, end, abs_tol=tolerance)
    if stops:
        raise stops[0]
    return result.real


class _Evaluation:
    def __init__(self, given: Mapping[Atom, acb]) -> None:
        self.known = dict(given)

    def of(self, form: Poly) -> acb:
        count_step(0.2 * len(form.terms))
        total = acb(0)
        for monomial, coefficient in form.terms.items():
            product = acb(rational(coefficient))
            for atom, exponent in monomial:
                factor = self._power(atom, exponent)
                if not factor.is_finite():
                    return _NO_VALUE
                product *= factor
            total += product
        return total

    def _power(self, atom: Atom, exponent: Poly) -> acb:
        if atom == forms.E:
            return self.of(exponent).exp()
        if atom not in self.known:
            self.known[atom] = self._atom(atom)
        base = self.known[atom]
        if not base.is_finite() or exponent.whole == 1:
            return base
        if exponent.whole is not None:
            return base**exponent.whole
        power = self.of(exponent)
        if base.is_zero() and power.real > 0:
            return base
        return (base.log() * power).exp() if base.real > 0 else _NO_VALUE

    def _atom(self, atom: Atom) -> acb:
        if atom == forms.PI:
            return acb.pi()
        if atom.kind == "number":
            return acb(atom.label)
        if atom.kind == "where":
            sign = _sign(self.of(atom.args[0]))
            return self.of(atom.args[1 if sign in atom.label else 2]) if sign else _NO_VALUE
        args = [self.of(arg) for arg in atom.args]
        is_finite = bool(args) and all(arg.is_finite() for arg in args)
        return _applied(atom.kind, args) if is_finite else _NO_VALUE


def _sign(value: acb) -> int:
    """That of the whole real part, or else 0."""
    return int(value.real > 0) - int(value.real < 0) if value.is_finite() else 0


def _applied(name: str, args: Sequence[acb]) -> acb:
    u = args[-1]
    if name == "group":
        return u
    if name == "abs" and (sign := _sign(u)):
        return u * sign
    if name in ("min", "max") and (sign := _sign(args[0] - u)):
        return args[0] if (sign > 0) == (name == "max") else u
    if name in _BESSEL and u.real > 0:
        return _BESSEL[name](u, args[0])
    is_off_the_cuts = (
        name in _MEROMORPHIC
        or (name == "log" and u.real > 0)
        or (name in ("asin", "acos", "atanh") and abs(u.real) < 1)
        or (name in ("atan", "asinh") and abs(u.imag) < 1)
    )
    value: acb = getattr(u, name)() if is_off_the_cuts else _NO_VALUE
    return value
