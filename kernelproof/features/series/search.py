"""Find the parts g(x) * g(z) * F(s) of a kernel, each a power series in a finite kernel s.

The search is free to guess. A result stands only if the parts give the kernel back, each s and
whatever else is left are proved kernels, and each F passes the checker's own rule for power series.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kernelproof.budget import Budget, OutOfBudget
from kernelproof.errors import InputError
from kernelproof.features.constants import Constants
from kernelproof.features.finite.listing import WORK, Expanded
from kernelproof.features.forms import Forms, by_varying_part, unused_name
from kernelproof.features.separation import beyond_polynomials
from kernelproof.features.series.product import Product, Series
from kernelproof.features.series.taylor import INNER_PRODUCT, Part
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import Refusal
from kernelproof.logic.rules.rule import Fact
from kernelproof.logic.rules.series import series
from kernelproof.logic.symbolic import poly as forms_of
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor, is_constant, primitive
from kernelproof.logic.symbolic.identity import as_single_angles
from kernelproof.logic.symbolic.normal import apply
from kernelproof.logic.symbolic.poly import (
    ONE,
    ZERO,
    Factor,
    Monomial,
    Poly,
    TooLarge,
    of,
    term,
    total,
)
from kernelproof.logic.symbolic.powers import exponential, power
from kernelproof.prove.separation import additive_parts, multiplicative_parts
from kernelproof.prove.trees import quotient
from kernelproof.verdicts.attempts import prove_claim

_MAX_FACTORS = 32  # series in one product; each is searched for and proved by itself


def find_series(claim: Claim, timeout: float) -> Series | None:
    if _is_finite_as_typed(claim.formula):
        return None
    with suppress(TooLarge, OutOfBudget):
        return _as_sum(claim, timeout) or _as_products(claim, timeout)
    return None


def _is_finite_as_typed(formula: Expr) -> bool:
    return all(len(node.inputs) == 1 for node in beyond_polynomials(formula))


def _as_products(claim: Claim, timeout: float) -> Series | None:
    """Each typed term is finite, or a product of a finite kernel and of series."""
    forms, products, rest = Forms(claim), [], []
    for summand in tree.operands(claim.formula, "+"):
        factors = [part for factor in forms.factors(summand) for part in _unfolded(factor, forms)]
        if sum(len(factor.inputs) == 2 for factor in factors) > _MAX_FACTORS:
            return None
        parts, others = [], []
        for factor in factors:
            is_new = factor != claim.formula and not _is_finite_as_typed(factor)
            match _as_sum(replace(claim, formula=factor), timeout) if is_new else None:
                case Series(_, [Product([part])], tree.ZERO):
                    parts.append(part)
                case _:
                    others.append(factor)
        if parts:
            products.append(Product(parts, quotient(others)))
        else:
            rest.append(summand)
    finite = {tree.add(*rest), *(product.cofactor for product in products)} - {tree.ZERO, tree.ONE}
    if products and all(_is_finite_kernel(claim, formula, timeout) for formula in finite):
        return Series(claim, products, tree.add(*rest))
    return None


def _unfolded(factor: Expr, forms: Forms) -> list[Expr]:
    """A product over few coordinates as its factors."""
    size = forms.claim.least_dimension
    if isinstance(factor, tree.Reduce) and factor.name == "prod" and size <= _MAX_FACTORS:
        return forms.factors(in_coordinates(factor, size))
    return [factor]


def _is_finite_kernel(claim: Claim, formula: Expr, timeout: float) -> bool:
    claim = replace(claim, formula=formula)
    try:
        Expanded(Constants(claim), Budget(WORK))
    except InputError:
        return False
    return prove_claim(claim, timeout) is not None


def _as_sum(claim: Claim, timeout: float) -> Series | None:
    reductions = {node.name for node in tree.walk(claim.formula) if isinstance(node, tree.Reduce)}
    # Writing sums out is slow, and only helps to look inside one.
    for forms in Forms(claim).readings() if reductions & {"sum", "prod"} else [Forms(claim)]:
        with suppress(TooLarge, OutOfBudget, NotSmooth):
            if found := _Search(forms, timeout).series():
                return found
    return None


class _Search:
    def __init__(self, forms: Forms, timeout: float) -> None:
        self.forms, self.at, self.claim, self.timeout = forms, forms.at, forms.claim, timeout
        self.variable = unused_name("t", self.claim)
        self.t = forms.of(self.variable)

    def series(self) -> Series | None:
        forms, parts = self.forms, []
        rest = forms.of(self.claim.formula)
        for candidate in dict.fromkeys(self._candidates(rest)):
            for s in (candidate, -candidate):
                if (inner := self._as_kernel(s)) is not None:
                    found, rest = self._parts_in(rest, s, inner)
                    parts += found
                    break
        if not parts:
            return None
        remainder = forms.write(rest)
        whole = tree.add(*(part.formula for part in parts), remainder)
        is_valid = not rest or _is_finite_kernel(self.claim, remainder, self.timeout)
        if is_valid and forms.same(whole, self.claim.formula):
            return Series(self.claim, [Product([part]) for part in parts], remainder)
        return None

    def _candidates(self, form: Poly) -> Iterator[Poly]:
        """What joins x and z inside a function or an exponent, innermost first."""
        for atom, exponent in dict.fromkeys(form.factors()):
            is_function = atom.kind not in (*forms_of.REDUCTIONS, "where")
            for inside in (exponent, *(atom.args if is_function else ())):
                if mixed := additive_parts(as_single_angles(self.at, inside)).mixed:
                    yield from self._candidates(mixed)
                    common, core = common_factor(mixed)
                    yield primitive(term(f for f in common if not is_constant(f)) * core)[1]

    def _as_kernel(self, s: Poly) -> Expr | None:
        inner = self.forms.write(s)
        if self.forms.same(inner, INNER_PRODUCT):
            return INNER_PRODUCT
        return inner if _is_finite_kernel(self.claim, inner, self.timeout) else None

    def _parts_in(self, form: Poly, s: Poly, inner: Expr) -> tuple[list[Part], Poly]:
        """The parts that are series in s, and what is left."""
        profiles: dict[Poly, Poly] = defaultdict(lambda: ZERO)
        sources: dict[Poly, Poly] = defaultdict(lambda: ZERO)
        for monomial, value in form.ordered:
            match self._lifted_term(monomial, s).ordered:
                case [(lifted, share)]:
                    split = multiplicative_parts(lifted, share * value)
                    mirrored = tree.swap_inputs(self.forms.write(split.of_x))
                    is_apart = split.mixed == ONE and not _has(split.of_x * split.of_z, self.t)
                    if is_apart and self.forms.of(mirrored) == split.of_z:
                        profiles[split.of_x] += split.constant
                        sources[split.of_x] += term(monomial, value)
        parts = []
        for factor, profile in profiles.items():
            part = Part(self.forms, self.forms.write(factor), inner, profile, self.variable)
            if not part.is_polynomial and self._has_positive_series(part):
                parts.append(part)
                form -= sources[factor]
        return parts, form

    def _has_positive_series(self, part: Part) -> bool:
        premise = Fact("psd", part.inner, self.claim.domain)
        try:
            series.derive(self.at, premise, profile=part.function, variable=self.variable)
            part.coefficient(1)
        except (Refusal, NotSmooth):
            return False
        return True

    def _lifted(self, form: Poly, s: Poly) -> Poly:
        """With t in place of s."""
        form = as_single_angles(self.at, form)
        mixed = additive_parts(form).mixed
        shares, own = by_varying_part(mixed), by_varying_part(s)
        key, divisor = next(iter(own.items()))
        ratio = shares.get(key, ZERO) * divisor**-1
        if ratio and ratio * s == mixed:
            return form - mixed + ratio * self.t
        return total(self._lifted_term(monomial, s) * value for monomial, value in form.ordered)

    def _lifted_term(self, monomial: Monomial, s: Poly) -> Poly:
        if len(s.terms) == 1 and len(wanted := dict(s.factors())) > 1:  # such as x*z
            own = dict(monomial)
            times = min((own.get(a, ZERO).whole or 0) // (e.whole or 1) for a, e in wanted.items())
            if times > 0:
                ((monomial, value),) = (term(monomial) * s**-times).ordered
                return self._lifted_term(monomial, s) * self.t**times * value
        return forms_of.product(self._lifted_factor(factor, s) for factor in monomial)

    def _lifted_factor(self, factor: Factor, s: Poly) -> Poly:
        atom, exponent = factor
        if len(atom.inputs | exponent.inputs) < 2:
            return term([factor])
        base = of(atom)
        if base == s:
            base = self.t
        elif atom.args and atom.kind not in (*forms_of.REDUCTIONS, "where"):
            args = [self._lifted(arg, s) for arg in atom.args]
            base = args[0] if atom.kind == "group" else apply(self.at, atom.kind, args)
        exponent = self._lifted(exponent, s)
        return (
            exponential(self.at, exponent) if atom == forms_of.E else power(self.at, base, exponent)
        )


def _has(form: Poly, t: Poly) -> bool:
    return any(form.has(atom) for atom in t.atoms())
