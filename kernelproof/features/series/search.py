"""Find the parts g(x) * g(z) * F(s) of a kernel, each a power series in a finite kernel s.

The search is free to guess. A result stands only if the checker makes a `Series` of it.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kernelproof.budget import Budget, OutOfBudget
from kernelproof.errors import InputError
from kernelproof.features.constants import Constants
from kernelproof.features.finite.listing import WORK, Expanded
from kernelproof.features.forms import Forms, readable, unused_name
from kernelproof.features.separation import beyond_polynomials
from kernelproof.features.series.taylor import Taylor
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import Refusal
from kernelproof.logic.maps.factors import unfolded_factors
from kernelproof.logic.maps.region import by_varying_part
from kernelproof.logic.maps.series import INNER_PRODUCT, Part, Product, Series
from kernelproof.logic.maps.spelling import context_for
from kernelproof.logic.proof import Proof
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
    with suppress(TooLarge, OutOfBudget, Refusal):
        return _as_sum(claim, timeout) or _as_products(claim, timeout)
    return None


def _is_finite_as_typed(formula: Expr) -> bool:
    return all(len(node.inputs) == 1 for node in beyond_polynomials(formula))


def _as_products(claim: Claim, timeout: float) -> Series | None:
    """Each typed term is finite, or a product of a finite kernel and of series."""
    at, products, rest = context_for(claim), [], []
    proofs: list[Proof] = []
    for summand in tree.operands(claim.formula, "+"):
        factors = unfolded_factors(at, summand)
        if sum(len(factor.inputs) == 2 for factor in factors) > _MAX_FACTORS:
            return None
        parts, typed, others = [], [], []
        for factor in factors:
            is_new = factor != claim.formula and not _is_finite_as_typed(factor)
            match _as_sum(replace(claim, formula=factor), timeout) if is_new else None:
                case Series(_, [Product([part])], tree.ZERO, own):
                    parts.append(part)
                    typed.append(factor)
                    proofs += own
                case _:
                    others.append(factor)
        if parts:
            products.append(Product(parts, quotient(others), typed))
        else:
            rest.append(summand)
    if not products:
        return None
    for formula in {tree.add(*rest), *(p.cofactor for p in products)} - {tree.ZERO, tree.ONE}:
        if (proof := _as_finite_kernel(claim, formula, timeout)) is None:
            return None
        proofs.append(proof)
    return Series(claim, products, tree.add(*rest), proofs)


def _as_finite_kernel(claim: Claim, formula: Expr, timeout: float) -> Proof | None:
    claim = replace(claim, formula=formula)
    try:
        Expanded(Constants(claim), Budget(WORK))
    except (InputError, Refusal):
        return None
    return prove_claim(claim, timeout)


def _as_sum(claim: Claim, timeout: float) -> Series | None:
    reductions = {node.name for node in tree.walk(claim.formula) if isinstance(node, tree.Reduce)}
    # Writing sums out is slow, and only helps to look inside one.
    for forms in Forms(claim).readings() if reductions & {"sum", "prod"} else [Forms(claim)]:
        with suppress(TooLarge, OutOfBudget, NotSmooth, Refusal):
            if found := _Search(forms, timeout).series():
                return found
    return None


class _Search:
    def __init__(self, forms: Forms, timeout: float) -> None:
        self.forms, self.at, self.claim, self.timeout = forms, forms.at, forms.claim, timeout
        self.variable = unused_name("t", self.claim)
        self.t = forms.of(self.variable)
        self.proofs: list[Proof] = []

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
        if rest and not self._is_finite_kernel(remainder):
            return None
        return Series(self.claim, [Product([part]) for part in parts], remainder, self.proofs)

    def _is_finite_kernel(self, formula: Expr) -> bool:
        if proof := _as_finite_kernel(self.claim, formula, self.timeout):
            self.proofs.append(proof)
        return proof is not None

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
        return inner if self._is_finite_kernel(inner) else None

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
            g, function = map(self.forms.write, (factor, profile))
            part = Part(self.at, g, inner, function, self.variable, readable)
            if not Taylor(self.claim, part).is_polynomial and self._has_positive_series(part):
                parts.append(part)
                form -= sources[factor]
        return parts, form

    def _has_positive_series(self, part: Part) -> bool:
        try:
            part.require_series()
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
