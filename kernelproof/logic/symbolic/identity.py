"""Are two formulas the same function? True is certain; False only means that it was not shown."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, count

from kernelproof.formula.tree import Expr, X, Z
from kernelproof.logic.context import ANY_SIGN, Context, Signs
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.equivalents import more_basic
from kernelproof.logic.symbolic.factoring import collect, factorise
from kernelproof.logic.symbolic.normal import apply, normal, rebuild
from kernelproof.logic.symbolic.poly import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Poly,
    TooLarge,
    as_base,
    of,
    term,
    total,
)
from kernelproof.logic.symbolic.rearranged import summand
from kernelproof.logic.symbolic.signs import is_positive, signs

_MAX_STEPS = 400
MAX_WRITTEN_OUT = 64  # coordinates


def same_function(at: Context, a: Expr, b: Expr) -> bool:
    """Whether they are equal wherever both are defined."""
    if a == b:
        return True
    for context in readings(at):
        try:
            if is_zero(context, normal(context, a) - normal(context, b)):
                return True
        except TooLarge:
            continue
    return False


def readings(at: Context) -> list[Context]:
    """With sums over coordinates kept whole, and then, if they are few, written out."""
    return [at, at.written_out()] if 1 < (at.domain.dimension or 0) <= MAX_WRITTEN_OUT else [at]


def is_zero(at: Context, value: Poly) -> bool:
    return _ZeroTest().holds(at, value)


class _ZeroTest:
    def __init__(self) -> None:
        self.steps = count()

    def holds(self, at: Context, value: Poly) -> bool:
        if value.value is not None or next(self.steps) > _MAX_STEPS:
            return not value
        at.budget.spend(10 * len(value.terms))
        if _cancels(at, value):
            return True
        for simpler in (self._with_equal_parts_merged, by_definitions, with_roots_split):
            if (changed := simpler(at, value)) != value:
                return self.holds(at, changed)
        entry, rest = summand(at, value)
        for share in _shares(at) if rest else [ZERO]:
            if entry.running and self.holds(at.for_all_coordinates(), entry + rest * share):
                return True
        return self._holds_by_cases(at, value)

    def _with_equal_parts_merged(self, at: Context, value: Poly) -> Poly:
        """f(u) is f(v), and w^u is w^v, if u is v."""
        for a, b in combinations([atom for atom in value.atoms() if atom.args], 2):
            inner = at.for_all_coordinates() if a.kind in forms.REDUCTIONS else at
            orders = [b.args, b.args[::-1]] if a.kind in ("min", "max") else [b.args]
            if (a.kind, a.label, a.inputs) == (b.kind, b.label, b.inputs) and any(
                all(self._is_equal(inner, u, v) for u, v in zip(a.args, args, strict=True))
                for args in orders
            ):
                return _replace_factors(value, {(b, e): (a, e) for _, e in value.factors()})
        for (a, u), (b, v) in combinations(dict.fromkeys(value.factors()), 2):
            if a == b and self._is_equal(at, u, v):
                return _replace_factors(value, {(a, v): (a, u)})
        return value

    def _is_equal(self, at: Context, u: Poly, v: Poly) -> bool:
        gap = u - v
        is_plain = all(not atom.args and atom.kind != "e" for atom in gap.atoms())
        return not gap if is_plain else self.holds(at, gap)

    def _holds_by_cases(self, at: Context, value: Poly) -> bool:
        for atom in value.walk(into_reductions=False):
            if atom.kind == "bit":
                return all(self.holds(at, rebuild(at, value, {atom: bit})) for bit in (ZERO, ONE))
        # In a branch that is not taken, a test may have no value, and then no sign either.
        for atom in sorted(_evaluated_atoms(value), key=_split_order):
            if possible := [case for case in cases(atom) if signs(at, case[0]) & case[1]]:
                return all(self._holds_given(at, value, atom, *case) for case in possible)
        return False

    def _holds_given(
        self, at: Context, value: Poly, atom: Atom, test: Poly, allowed: Signs, result: Poly
    ) -> bool:
        inside = at.given_signs(test, allowed)
        value = rebuild(inside, value, {atom: rebuild(inside, result)})
        if allowed == {0}:
            for unknown in test.atoms():
                slope = test.terms.get(((unknown, ONE),))
                rest = test - of(unknown) * (slope or 0)
                if slope and unknown not in rest.walk() and unknown.running >= rest.running:
                    solved = rebuild(at, value, {unknown: rest * (-1 / slope)})
                    return self.holds(at, solved) or self.holds(inside, value)
        return self.holds(inside, value)


def _shares(at: Context) -> Iterator[Poly]:
    """Functions of the running coordinate that add up to 1."""
    if at.domain.dimension:
        yield forms.constant(Fraction(1, at.domain.dimension))
    if at.domain.shape.unit_power == 1:
        yield (normal(at, X) + normal(at, Z)) * HALF


def cases(atom: Atom) -> Iterator[tuple[Poly, Signs, Poly]]:
    """A test, signs of it that cover every point between them, and the atom's value for those."""
    match atom.kind, atom.args:
        case "abs", (value,):
            yield value, frozenset([0, 1]), value
            yield value, frozenset([-1]), -value
        case "sign", (value,):
            for sign in (-1, 0, 1):
                yield value, frozenset([sign]), forms.constant(sign)
        case "min" | "max", (a, b):
            larger, smaller = (a, b) if atom.kind == "max" else (b, a)
            yield a - b, frozenset([0, 1]), larger
            yield a - b, frozenset([-1]), smaller
        case "where", (test, then, otherwise):
            yield test, frozenset(atom.label), then
            yield test, ANY_SIGN - set(atom.label), otherwise


def _split_order(atom: Atom) -> tuple[bool, bool, bool, int, int]:
    """Finer cases first, as they settle the ties of coarser ones: `sign`, then `where`.

    Among those, plainer tests come first, as their signs may settle the others.
    """
    is_nested = any(any(cases(inner)) for inner in atom.args[0].walk()) if atom.args else False
    kinds = is_nested and atom.kind != "where", atom.kind != "sign", atom.kind != "where"
    test = next((case[0] for case in cases(atom)), ZERO)
    return *kinds, len(test.inputs), len(test.key)


def _evaluated_atoms(value: Poly) -> Iterator[Atom]:
    """The atoms that have a value wherever `value` has one, inner ones first."""
    for atom, exponent in dict.fromkeys(value.factors()):
        inside = atom.args[:1] if atom.kind == "where" else atom.args
        for part in (exponent, *(() if atom.kind in forms.REDUCTIONS else inside)):
            yield from _evaluated_atoms(part)
        yield atom


def _replace_factors(value: Poly, replacements: dict[forms.Factor, forms.Factor]) -> Poly:
    return total(term([replacements.get(f, f) for f in m], c) for m, c in value.ordered)


def _cancels(at: Context, value: Poly) -> bool:
    """Clear denominators and roots: each lowest power of a sum must multiply 0."""
    below = {a: e for a, e in value.factors() if a.kind == "sin" and (e.whole or 0) < 0}
    value = as_single_angles(at, value * term((atom, -e) for atom, e in below.items()))
    folded = [atom for atom in value.atoms() if atom.kind in ("group", "abs")]
    for atom in sorted(folded, key=lambda atom: -len(atom.key)):
        classes: dict[Poly, list[tuple[Poly, Poly]]] = {}
        for outer, inner in collect(value, lambda factor: factor[0] == atom).items():  # noqa: B023
            exponent = outer[0][1] if outer else ZERO
            step = 2 if atom.kind == "abs" else 1
            residue = exponent - exponent.constant_term // step * step
            classes.setdefault(residue, []).append((exponent, inner))
        parts = []
        for members in classes.values():
            lowest = min((exponent for exponent, _ in members), key=lambda e: e.constant_term)
            parts.append(total(term([(atom, e - lowest)]) * inner for e, inner in members))
        if parts != [value]:
            at.budget.spend(len(value.terms))
            return all(_cancels(at, part) for part in parts)
    return not value


def as_single_angles(at: Context, value: Poly) -> Poly:
    """Turn products of sines and cosines into sums."""
    done = []
    pending = list(value.ordered)
    while pending:
        monomial, c = pending.pop()
        waves = [
            atom
            for atom, exponent in monomial
            if atom.kind in ("sin", "cos") and (exponent.whole or 0) > 0
            for _ in range(min(2, exponent.whole or 0))
        ]
        if len(waves) < 2:
            done.append(term(monomial, c))
            continue
        at.budget.spend(8)
        if len(done) + len(pending) > _MAX_STEPS:
            raise TooLarge
        a, b = sorted(waves[:2], key=lambda atom: atom.kind, reverse=True)
        name = "cos" if a.kind == b.kind else "sin"
        minus, plus = (apply(at, name, [a.args[0] + b.args[0] * side]) for side in (-1, 1))
        pair = minus - plus if b.kind == "sin" else minus + plus
        pending += (term([*monomial, (a, -ONE), (b, -ONE)], c / 2) * pair).ordered
    return total(done)


def with_roots_split(at: Context, value: Poly) -> Poly:
    """(a*b)^p is a^p*b^p for positive sums a and b, which the normal form keeps together."""

    def split(atom: Atom, exponent: Poly) -> Poly:
        if atom.kind == "group" and exponent.whole is None:
            scale, factors = factorise(atom.args[0], fully=True)
            if scale == 1 and all(is_positive(at, base) for base, _ in factors):
                return term((as_base(base), exponent * k) for base, k in factors)
        return term([(atom, exponent)])

    return total(forms.product(split(*factor) for factor in m) * c for m, c in value.ordered)


def by_definitions(at: Context, value: Poly) -> Poly:
    """Express functions through fewer, more basic ones."""
    replacements = {}
    for atom in value.walk(into_reductions=False):
        if (defined := more_basic(at, atom)) is not None:
            replacements[atom] = defined
    return rebuild(at, value, replacements) if replacements else value
