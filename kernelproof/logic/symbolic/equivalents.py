"""Other ways to write one atom. Each has a value, the same one, wherever the atom has."""

from kernelproof.formula.functions import FUNCTIONS
from kernelproof.logic.context import Context
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.normal import apply, reduction, stated
from kernelproof.logic.symbolic.poly import HALF, ONE, Atom, Poly, of, term
from kernelproof.logic.symbolic.powers import absolute, power
from kernelproof.logic.symbolic.signs import is_nonnegative, is_positive

_PI = of(forms.PI)


def more_basic(at: Context, atom: Atom) -> Poly | None:
    match atom.kind, atom.args:
        case "gamma", (u,) if 1 <= u.constant_term <= 20 and is_positive(at, u - 1):
            return (u - 1) * apply(at, "gamma", [u - 1])
        case "gamma", (u,) if u == HALF:
            return term([(forms.PI, HALF)])
        case "sin" | "cos", (u,) if len(u.inputs) == 2 and (phase := _constant_part(u)):
            return added_angles(at, atom.kind, u - phase, phase)
        case "asin", (u,) if _is_root(u) and is_nonnegative(at, u):
            return (_PI * HALF - apply(at, "asin", [ONE - u**2 * 2])) * HALF
        case "atan", (u,) if _is_root(u):
            return apply(at, "asin", [u * power(at, u**2 + 1, -HALF)])
        case "asin", (u,) if u.atom and u.atom.kind == "cos":
            angle = absolute(at, u.atom.args[0])
            if is_nonnegative(at, _PI * 2 - angle):
                return _PI * HALF - apply(at, "min", [angle, _PI * 2 - angle])
        case "abs", (u,):
            return _as_arc(at, u)
        case "prod", (entry,) if len(entry.terms) == 1:
            inner, ((monomial, c),) = at.for_all_coordinates(), entry.ordered
            parts = [forms.constant(c), *(term([factor]) for factor in monomial)]
            split = forms.product(_over_coordinates(inner, atom, part) for part in parts)
            return None if split == of(atom) else split
        case name, args if name in FUNCTIONS:
            return stated(at, name, args, *FUNCTIONS[name].definitions)
    return None


def _as_arc(at: Context, u: Poly) -> Poly | None:
    """For p > 0, abs(mod(a, p) - p/2) is p/(2*pi) times acos(-cos(2*pi*a/p))."""
    for atom in u.atoms():
        if atom.kind == "mod" and (c := u.terms.get(((atom, ONE),))):
            a, p = atom.args
            if u == (of(atom) - p * HALF) * c and is_positive(at, p):
                radius = p * power(at, _PI * 2, -ONE)
                cosine = apply(at, "cos", [a * power(at, radius, -ONE)])
                return radius * apply(at, "acos", [-cosine]) * abs(c)
    return None


def _over_coordinates(at: Context, product: Atom, part: Poly) -> Poly:
    """The product of one factor. That of exponentials is the exponential of a sum."""
    match list(part.factors()):
        case [(forms.E, exponent)]:
            return term([(forms.E, reduction(at, "sum", product.label, exponent))])
    return ONE if part == ONE else reduction(at, "prod", product.label, part)


def added_angles(at: Context, name: str, first: Poly, second: Poly) -> Poly:
    """sin or cos of a sum, by the addition formulas."""
    (s, c), (t, d) = ([apply(at, f, [u]) for f in ("sin", "cos")] for u in (first, second))
    return s * d + c * t if name == "sin" else c * d - s * t


def _constant_part(value: Poly) -> Poly:
    return Poly({m: c for m, c in value.terms.items() if not term(m).inputs})


def _is_root(value: Poly) -> bool:
    """Whether it is one term, whose square is plainer than itself."""
    factors = list(value.factors())
    has_root = any(e.whole is None or atom.kind == "abs" for atom, e in factors if atom.inputs)
    return len(value.terms) == 1 and has_root and all((e * 2).whole for _, e in factors)
