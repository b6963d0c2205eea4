"""Normal forms: rational combinations of products of atoms, each raised to a normal form.

Every operation here and in `normal` keeps one promise: at any point where its operands have
real values, every factor of the result has one too, and the result is equal. So x/x may become
1, which is why `defined` looks at a formula as it was typed.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from kernelproof.budget import count_step, uncounted
from kernelproof.formula.caching import cached_property

_MAX_PAIRS = 10_000  # of terms in one multiplication
_MAX_EXPANSION = 600  # terms; a larger power of a sum stays folded
_MAX_BITS = 14_000
_MAX_KEY = 2_000_000
_NOUGHT = Fraction(0)


class TooLarge(Exception):
    """A normal form would be too large to compute."""


class Atom:
    """Something that is not taken apart. `kind` is the name of a function, or one of these:

    symbol         a parameter, pi or n, named by `label`
    e, number      the base of an exponential; `label` is a prime, another whole number or -1
    input, bit     a coordinate; `label` is ("x" or "z", index); a bit is 0 or 1
    part           the running coordinate of `label`, a slice of x, z or an unknown vector
    opaque         a coordinate of a Python function's result; `label` is (its node, index)
    unknown        a value of an unknown kernel, function, vector or matrix; `label` says which
    length         the number of those coordinates
    group          a sum that is raised to a power
    sum, prod, maxnorm   a reduction over all coordinates; `label` is how many there are
    where          args[1] if the sign of args[0] is in `label`, else args[2]

    An index of None stands for the running coordinate of the reduction around the atom.
    """

    def __init__(
        self, kind: str, label: Any = None, args: tuple["Poly", ...] = (), key: str = ""
    ) -> None:
        self.kind, self.label, self.args = kind, label, args
        self.key = key or f"{kind}:{label}({','.join(arg.key for arg in args)})"
        if len(self.key) > _MAX_KEY:
            raise TooLarge
        self.inputs: frozenset[str] = frozenset().union(*(arg.inputs for arg in args))
        self.running: bool = kind not in REDUCTIONS and any(arg.running for arg in args)
        if kind in ("input", "bit"):
            self.inputs, self.running = frozenset(label[0]), label[1] is None
        elif kind == "part":
            self.inputs, self.running = label.inputs, True
        elif kind == "unknown":
            self.inputs, self.running = label.inputs, label.index is None
        elif kind == "opaque":
            self.inputs, self.running = label[0].inputs, label[1] is None

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Atom) and self.key == other.key

    def __repr__(self) -> str:
        return self.key


REDUCTIONS = ("sum", "prod", "maxnorm")
Factor = tuple[Atom, "Poly"]
Monomial = tuple[Factor, ...]  # sorted by key, with each atom once


class Poly:
    """`value` is the rational number that it is, if it is one, and `whole` that as an int."""

    def __init__(self, terms: Mapping[Monomial, Fraction]) -> None:
        self.terms = terms
        self.value = None if any(terms) else self.constant_term
        self.whole = None if self.value is None or self.value.denominator > 1 else int(self.value)

    @cached_property
    def ordered(self) -> list[tuple[Monomial, Fraction]]:
        return sorted(self.terms.items(), key=lambda term: monomial_key(term[0]))

    @cached_property
    def key(self) -> str:
        return "{" + "+".join(f"{c}{monomial_key(m)}" for m, c in self.ordered) + "}"

    @cached_property
    def inputs(self) -> frozenset[str]:
        return frozenset().union(*(a.inputs | e.inputs for a, e in self.factors()))

    @cached_property
    def running(self) -> bool:
        """Whether it depends on the running coordinate."""
        return any(atom.running or exponent.running for atom, exponent in self.factors())

    @property
    def constant_term(self) -> Fraction:
        return self.terms.get((), _NOUGHT)

    @property
    def atom(self) -> Atom | None:
        """The atom that it is, if it is just one."""
        match self.ordered:
            case [(((atom, exponent),), 1)] if exponent.whole == 1:
                return atom
        return None

    def factors(self) -> Iterator[Factor]:
        return (factor for monomial, _ in self.ordered for factor in monomial)

    def atoms(self) -> list[Atom]:
        return list(dict.fromkeys(atom for atom, _ in self.factors()))

    def has(self, symbol: Atom) -> bool:
        """Whether a symbol occurs at any depth."""
        return symbol.key in self.key

    def walk(self, into_reductions: bool = True) -> Iterator[Atom]:
        """Its atoms at every depth, inner ones first."""
        count_step()
        for atom, exponent in dict.fromkeys(self.factors()):
            inside = atom.args if into_reductions or atom.kind not in REDUCTIONS else ()
            for part in (*inside, exponent):
                yield from part.walk(into_reductions)
            yield atom

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.key == other.key

    def __repr__(self) -> str:
        return self.key

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __neg__(self) -> "Poly":
        return self * -1

    def __add__(self, other: "Poly | Fraction | int") -> "Poly":
        other = other if isinstance(other, Poly) else constant(other)
        if self.value is not None and other.value is not None:
            return constant(self.value + other.value)
        return total([self, other])

    def __sub__(self, other: "Poly | Fraction | int") -> "Poly":
        return self + -other

    def __mul__(self, other: "Poly | Fraction | int") -> "Poly":
        if not isinstance(other, Poly):
            return self if other == 1 else _checked({m: c * other for m, c in self.terms.items()})
        if other.value is not None:
            return self * other.value
        if self.value is not None:
            return other * self.value
        if len(self.terms) * len(other.terms) > _MAX_PAIRS:
            raise TooLarge
        return total(
            term([*first, *second], a * b)
            for first, a in self.terms.items()
            for second, b in other.terms.items()
        )

    def __pow__(self, exponent: int) -> "Poly":
        if len(self.terms) != 1:
            return term([(as_base(self), constant(exponent))])
        ((monomial, coefficient),) = self.terms.items()
        if abs(coefficient) != 1 and _bits(coefficient) * abs(exponent) > _MAX_BITS:
            raise TooLarge
        return term([(atom, e * exponent) for atom, e in monomial], coefficient**exponent)


def monomial_key(monomial: Monomial) -> str:
    return "".join(f"*{atom.key}^{exponent.key}" for atom, exponent in monomial)


@lru_cache(maxsize=1024)
@uncounted
def constant(value: Fraction | int) -> Poly:
    return _checked({(): Fraction(value)})


def of(atom: Atom) -> Poly:
    return term([(atom, ONE)])


def symbol(name: str) -> Atom:
    return Atom("symbol", name)


def as_base(poly: Poly) -> Atom:
    return poly.atom or Atom("group", args=(poly,))


def total(polys: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Fraction] = {}
    for poly in polys:
        for monomial, coefficient in poly.terms.items():
            known = terms.get(monomial)
            terms[monomial] = coefficient if known is None else known + coefficient
    return _checked(terms)


def product(polys: Iterable[Poly]) -> Poly:
    result = ONE
    for poly in polys:
        result = poly * result
    return result


def term(factors: Iterable[Factor], coefficient: Fraction | int = 1) -> Poly:
    """A product, using u^a u^b = u^(a+b), which holds wherever the left side is defined."""
    count_step()
    exponents: dict[Atom, Poly] = {}
    for atom, exponent in factors:
        known = exponents.get(atom)
        exponents[atom] = exponent if known is None else known + exponent
    kept, simplified = [], []
    for atom in sorted(exponents, key=lambda atom: atom.key):
        if exponent := exponents[atom]:
            simpler = _simpler(atom, exponent)
            if simpler is None:
                kept.append((atom, exponent))
            else:
                simplified.append(simpler)
    result = Poly({tuple(kept): Fraction(coefficient)} if coefficient else {})
    for simpler in simplified:
        result = result * simpler
    return result


def _simpler(atom: Atom, exponent: Poly) -> Poly | None:
    whole = exponent.whole
    match atom.kind:
        case "number" if shift := math.floor(exponent.constant_term):
            return term([(atom, exponent - shift)]) * constant(atom.label) ** shift
        case "bit" if whole != 1 and exponent.value is not None and exponent.value > 0:
            return of(atom)
        case "abs" if whole is not None and whole % 2 == 0:
            return atom.args[0] ** whole
        case "group" if whole is not None and len(atom.args[0].terms) == 1:
            return atom.args[0] ** whole
        case "group" if whole is not None and 0 < whole <= 64:
            base = atom.args[0]
            if whole == 1 or math.comb(len(base.terms) + whole - 1, whole) <= _MAX_EXPANSION:
                return product([base] * whole)
    return None


def _bits(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _checked(terms: dict[Monomial, Fraction]) -> Poly:
    # Python refuses to print whole numbers of more than 4,300 digits, and keys print them.
    count_step()
    kept = {}
    for monomial, c in terms.items():
        if top := c.numerator:
            if top.bit_length() > _MAX_BITS or c.denominator.bit_length() > _MAX_BITS:
                raise TooLarge
            kept[monomial] = c
    return Poly(kept)


ZERO, ONE, HALF = constant(0), constant(1), constant(Fraction(1, 2))
E, PI, N = Atom("e"), symbol("pi"), symbol("n")
