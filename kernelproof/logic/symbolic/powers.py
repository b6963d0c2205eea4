"""Normal forms of powers, exponentials, logarithms and absolute values.

These split over a product only as far as the signs of its factors allow.
"""

from fractions import Fraction

from flint import fmpz

from kernelproof.logic.context import Context
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.factoring import common_factor, factorise, primitive
from kernelproof.logic.symbolic.poly import ONE, Atom, Factor, Poly, as_base, constant, of, term
from kernelproof.logic.symbolic.signs import is_integer, is_nonnegative, is_positive, signs


def power(at: Context, base: Poly, exponent: Poly) -> Poly:
    if exponent.whole is not None and exponent.whole >= 0:
        return base**exponent.whole
    if not base:
        return base if is_positive(at, exponent) else term([(as_base(base), exponent)])
    if is_integer(at, exponent):
        content, factors = _factors(at, base)
        factors += _primes(abs(content)) + [(Atom("number", -1), ONE)] * (content < 0)
    else:
        factors, rest = _nonnegative_factors(at, base)
        if rest != ONE:
            factors.append((as_base(rest), ONE))
    return term([(atom, own * exponent) for atom, own in factors])


def exponential(at: Context, exponent: Poly) -> Poly:
    """Turns each term c * log(u) of the exponent into the factor u^c."""
    result, plain = ONE, {}
    for monomial, c in exponent.ordered:
        match [factor for factor in monomial if factor[0].kind == "log"]:
            case [(atom, own)] if own == ONE:
                rest = term([factor for factor in monomial if factor[0] != atom], c)
                result *= power(at, atom.args[0], rest)
            case _:
                plain[monomial] = c
    return result * term([(forms.E, Poly(plain))])


def logarithm(at: Context, value: Poly) -> Poly:
    factors, rest = _nonnegative_factors(at, value) if value else ([], value)
    # A factor of a positive product is positive, unless its exponent may be 0.
    if any(e.value is None and not is_positive(at, of(atom)) for atom, e in factors):
        factors, rest = [], value
    logs = [
        e if atom == forms.E else e * of(Atom("log", args=(_bare(atom),))) for atom, e in factors
    ]
    return forms.total(logs if rest == ONE else [*logs, of(Atom("log", args=(rest,)))])


def absolute(at: Context, value: Poly) -> Poly:
    possible = signs(at, value)
    if not {-1, 1} <= possible:
        return -value if -1 in possible else value
    content, factors = _factors(at, value)
    return term([(_magnitude(at, atom), own) for atom, own in factors], abs(content))


def _factors(at: Context, value: Poly) -> tuple[Fraction, list[Factor]]:
    """A number and factors with this product. A sum is turned nonnegative where it can be."""
    common, rest = common_factor(value)
    content, sums = factorise(rest)
    factors = list(common)
    for base, multiplicity in sums:
        if 1 not in signs(at, base):
            base, content = -base, content * (-1) ** multiplicity
        factors.append((as_base(base), constant(multiplicity)))
    return content, factors


def _nonnegative_factors(at: Context, value: Poly) -> tuple[list[Factor], Poly]:
    """Factors with nonnegative bases, and a rest. Unless that is 1, the factors are positive."""
    content, factors = _factors(at, value)
    known, doubtful = _primes(abs(content)), []
    for atom, own in factors:
        is_even = own.whole is not None and own.whole % 2 == 0
        needs_nonnegative_base = own.value is not None and own.whole is None
        if needs_nonnegative_base or is_nonnegative(at, _bare(atom)):
            known.append((atom, own))
        elif is_even:
            known.append((_magnitude(at, atom), own))
        elif own.whole is not None and 1 not in signs(at, _bare(atom)):
            known.append((_magnitude(at, atom), own))
            content = -content
        else:
            doubtful.append((atom, own))
    if content > 0 and not doubtful:
        return known, ONE
    positive = [factor for factor in known if is_positive(at, _bare(factor[0]))]
    rest = [factor for factor in known if factor not in positive] + doubtful
    return positive, term(rest, 1 if content > 0 else -1)


def _magnitude(at: Context, atom: Atom) -> Atom:
    value = _bare(atom)
    possible = signs(at, value)
    if -1 not in possible:
        return atom
    if 1 not in possible:
        return as_base(-value)
    return Atom("abs", args=(value if primitive(value)[0] > 0 else -value,))


def _bare(atom: Atom) -> Poly:
    return atom.args[0] if atom.kind == "group" else of(atom)


def _primes(value: Fraction) -> list[Factor]:
    """A positive rational as powers of primes. A part too large to factor at once stays whole."""
    return [
        (Atom("number", int(prime)), constant(int(count) * side))
        for part, side in ((value.numerator, 1), (value.denominator, -1))
        for prime, count in (fmpz(part).factor() if part < 2**64 else [(fmpz(part), 1)])
    ]
