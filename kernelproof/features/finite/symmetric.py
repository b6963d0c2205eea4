"""Recognise g(x) * g(z) * P for a symmetric polynomial P in the products x[i]*z[i], and list it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache

from kernelproof.budget import Budget, OutOfBudget
from kernelproof.features.constants import Coefficient, Constants, plain
from kernelproof.features.finite.independence import keeps_independence
from kernelproof.features.finite.listing import Listing, Term
from kernelproof.features.finite.squares import Feature, as_squares, split_root
from kernelproof.features.finite.weights import (
    Binomial,
    CoordinateProduct,
    Exponents,
    InnerProduct,
    PowerSums,
    Weights,
)
from kernelproof.features.forms import Forms, is_polynomial
from kernelproof.features.separation import is_thin
from kernelproof.formula import tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Call, Expr, Reduce
from kernelproof.logic.maps.expansion import Expansion
from kernelproof.logic.maps.factors import factors_of
from kernelproof.logic.maps.functions import NotSeparable
from kernelproof.logic.maps.sparse import Monomial
from kernelproof.logic.maps.symmetry import MAX_POWER, SLOTS, require_weights, slot
from kernelproof.logic.symbolic.poly import Monomial as Form, Poly, TooLarge, term
from kernelproof.prove.trees import quotient, raised, typed_factors

_ONE = Fraction(1)
_MAX_CHECKED_INPUTS = 16


class Symmetric(Listing):
    """`profile` is P, with sums written as slots. The factor g is the one function, if any."""

    def __init__(self, weights: Weights, factor: Expr, profile: Expr, constants: Constants) -> None:
        self.weights, self.factor, self._profile = weights, factor, profile
        self._constants = constants
        self.count = self.term_count = weights.count
        self.functions = [] if factor == tree.ONE else [factor]

    def __iter__(self) -> Iterator[Feature]:
        self.is_multiplied_out  # noqa: B018 - raises unless the identity holds
        size = self.weights.size
        return self._features(self.weights.monomials(size), (size,) * len(self.functions))

    def terms(self) -> Iterator[Term]:
        return ((f.terms[0][0], f.terms[0][0], f.weight) for f in self)

    def _features(self, monomials: Iterator[Monomial], suffix: Monomial) -> Iterator[Feature]:
        @cache
        def scales(exponents: Exponents) -> tuple[Coefficient, ...]:
            weight = plain(self.weights.of(exponents))
            return weight, *split_root(weight)

        for monomial in monomials:
            exponents = tuple(sorted(map(monomial.count, set(monomial)), reverse=True))
            weight, outside, inside = scales(exponents)
            yield Feature(weight, outside, inside, ((monomial + suffix, _ONE),))

    @cached_property
    def is_multiplied_out(self) -> bool:  # type: ignore[override]
        """Multiply out in as many inputs as one monomial can have: by symmetry, that covers all.

        Where even that is too large, the weights rest on the multinomial theorem alone.
        """
        size = max(1, self.weights.most_variables)
        if size > _MAX_CHECKED_INPUTS:
            return False
        claim, constants = self._constants.claim, self._constants
        with suppress(OutOfBudget):
            squares = as_squares(self._features(self.weights.monomials(size), ()), constants)
            require_weights(claim, self.factor, self._profile, size, squares, constants)
            return True
        return False


def symmetric_listing(constants: Constants, budget: Budget) -> Symmetric | None:
    claim = constants.claim
    if is_thin(claim.domain):
        return None
    forms = Forms(claim)
    factors = factors_of(forms.at, claim.formula)
    g, of_z = (tree.multiply(*(f for f in factors if f.inputs == {name})) for name in "xz")
    rest = tree.multiply(*(f for f in factors if len(f.inputs) != 1))
    with suppress(NotSeparable, TooLarge):
        profile = _in_slots(rest, forms)
        # As one fraction, since (1 - t^4)/(1 - t) is a polynomial only as a whole.
        sign, top, bottom = typed_factors(profile)
        if any(factor.inputs for factor in bottom):
            profile = quotient([tree.number(sign), *top], bottom)
        if g == of_z == tree.ONE or (
            forms.same(tree.swap_inputs(g), of_z) and _is_factor(g, claim)
        ):
            return Symmetric(_weights(profile, constants, budget), g, profile, constants)
    return None


def _is_factor(g: Expr, claim: Claim) -> bool:
    """A polynomial g reads better when it is multiplied out."""
    return not is_polynomial(Forms(claim).of(g)) and keeps_independence(g, claim)


def _in_slots(node: Expr, forms: Forms) -> Expr:
    size = forms.claim.least_dimension
    if not node.inputs:
        return _constant(node, forms)
    match node:
        case Reduce("dot", (tree.Input() as left, tree.Input() as right)) if left != right:
            return slot(1)
        case Call("*", (tree.Input() as left, tree.Input() as right)) if left != right:
            return slot(1)
        case Call():
            return node.with_children([_in_slots(child, forms) for child in node.children])
        case Reduce("prod") if size > 1:
            atom = forms.of(node).atom
            if atom is not None and atom.kind == "prod":
                return Reduce("prod", (_polynomial(atom.args[0], forms),))
        case Reduce("dot" | "sum") if size > 1:
            return _polynomial(forms.of(node), forms)
    raise NotSeparable


def _constant(node: Expr, forms: Forms) -> Expr:
    if any(isinstance(part, Reduce) for part in tree.walk(node)):
        return forms.tidied(node)
    return tree.substitute(node, {tree.N: tree.number(forms.claim.least_dimension)})


def _polynomial(form: Poly, forms: Forms) -> Expr:
    terms = []
    for monomial, value in form.ordered:
        constant = forms.write(term([f for f in monomial if not term([f]).inputs], value))
        varying = tuple(f for f in monomial if term([f]).inputs)
        match varying:
            case ():
                terms.append(constant)
            case ((atom, exponent),) if atom.kind == "sum" and exponent.whole == 1:
                terms.append(tree.multiply(constant, slot(_power(atom.args[0].ordered[0][0]))))
            case _:
                terms.append(tree.multiply(constant, raised(slot(0), tree.number(_power(varying)))))
    return tree.add(*terms)


def _power(monomial: Form) -> int:
    """k, for (x*z)^k in the running coordinate."""
    match monomial:
        case ((x, k), (z, same)) if (x.label, z.label) == (("x", None), ("z", None)) and k == same:
            if k.whole is not None and 1 <= k.whole <= MAX_POWER:
                return k.whole
    raise NotSeparable


def _weights(profile: Expr, constants: Constants, budget: Budget) -> Weights:
    size = constants.claim.least_dimension

    def expanded(*factors: Expr) -> dict[Monomial, Coefficient]:
        found = Expansion(constants.claim, SLOTS, constants, budget).of(tree.multiply(*factors))
        return {slots: value for (slots, _), value in constants.coefficients(found).items()}

    def nonzero(values: Sequence[Coefficient]) -> bool:
        for value in values:
            constants.require_nonzero(value)
        return all(value != 0 for value in values)

    factors = tree.operands(profile, "*")
    scale = expanded(*(f for f in factors if not f.inputs)).get((), Fraction(0))
    match [factor for factor in factors if factor.inputs]:
        case [Reduce("prod", (inner,))]:
            entry = expanded(inner)
            is_plain = () in entry and {k for slots in entry for k in slots} == {0}
            if is_plain and nonzero([scale, *entry.values()]):
                return CoordinateProduct(size, scale, {len(k): v for k, v in entry.items()})
        case [Call("^", (base, tree.Number(degree)))] if degree.denominator == 1 and degree > 0:
            line = {} if _has_product(base) else expanded(base)
            if line.keys() - {()} == {(1,)} and nonzero([scale, *line.values()]):
                return Binomial(size, scale, line[1,], line.get((), Fraction(0)), int(degree))
    if _has_product(profile):
        raise NotSeparable
    polynomial = expanded(profile)
    if all(set(slots) <= {1} for slots in polynomial):
        nonzero(list(polynomial.values()))
        return InnerProduct(size, {len(slots): value for slots, value in polynomial.items()})
    return PowerSums(size, polynomial, constants, budget)


def _has_product(profile: Expr) -> bool:
    return any(isinstance(node, Reduce) for node in tree.walk(profile))
