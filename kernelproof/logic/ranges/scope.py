"""The claim for one span, at the values that some evidence gives to the other parameters."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import count

from kernelproof.budget import Budget
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.comparison import Comparison, symbol_named, with_values
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import Interval, is_infinite
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length, require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context, Guard, Signs
from kernelproof.logic.defined import NotDefined, require_defined
from kernelproof.logic.instances import require_instances
from kernelproof.logic.ranges.expansion import Asymptotics
from kernelproof.logic.ranges.padding import need_dimensions_from
from kernelproof.logic.ranges.signs import Doubt, Stretch
from kernelproof.logic.ranges.spans import Family, Span, names_in
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import Poly, of, symbol
from kernelproof.logic.symbolic.signs import is_integer, signs

Point = tuple[Expr, ...]

MOST_COORDINATES = 64
_SMALL = Interval(0, Fraction(1, 1000), True, True)


def small_name(claim: Claim) -> str:
    """What evidence calls its small number: t, unless that is taken."""
    names = (f"t{number or ''}" for number in count())
    return next(name for name in names if name not in (*claim.parameters, *claim.unknowns))


class Scope:
    """What it shows holds at each value in the span, for all small enough t.

    `values` may depend on t and on the varied and held names. A name that it leaves out keeps all
    of its admitted values. n is given as a whole number, or as 1/t for every large dimension.
    """

    def __init__(self, family: Family, span: Span, values: Mapping[str, Expr]) -> None:
        claim = family.within(span)
        need(not tree.opaque_functions(claim.formula), "the formula has no Python function")
        self.family, self.span, self.claim = family, span, claim
        self.small = tree.Param(small_name(family.claim))
        self.t = symbol(self.small.name)
        self.dimension = claim.domain.dimension
        self._given: dict[Expr, Expr] = {}
        if self.dimension:
            self._given[tree.N] = tree.number(self.dimension)
        if span.only_value:
            self._given[symbol_named(family.vary)] = tree.substitute(span.only_value, self._given)
        chosen = {name: value for name, value in values.items() if name not in claim.unknowns}
        if "n" in chosen:
            self._choose_dimension(chosen)
        own = {family.vary, *family.held}
        others = {*claim.parameters, *["n"] * (not claim.domain.dimension)} - own
        need(chosen.keys() <= others, "only the other parameters are given values")
        self._names = (own | others | {self.small.name}) - chosen.keys()
        self._know([c for c in claim.assumptions.comparisons if c.names.isdisjoint(chosen)])
        for name, value in chosen.items():
            form = self.constant(value)
            is_whole = name == "n" or is_integer(self.at, form)
            need(is_whole or not claim.assumptions.is_integer(name), f"{name} is a whole number")
        self._given |= {symbol_named(name): self.given(value) for name, value in chosen.items()}
        for c in claim.assumptions.comparisons:
            if not c.names.isdisjoint(chosen):
                self.need_signs(self.constant(self.given(c.gap)), c.relation, f"{c} holds")
        instances = {name: value for name, value in values.items() if name in claim.unknowns}
        self.formula = self.given(self._particular(instances) if claim.unknowns else claim.formula)

    def _particular(self, instances: Mapping[str, Expr]) -> Expr:
        claim, size = self.claim, self.domain.least_dimension
        is_free = not any(condition.names for condition in claim.assumptions.conditions)
        need(is_free, "no condition ties an unknown to a parameter")
        need(not any(map(tree.parameters, instances.values())), "the instances have no parameters")
        require_instances(claim, instances, {}, size)
        return claim.with_instances(instances, size).formula

    def _choose_dimension(self, chosen: dict[str, Expr]) -> None:
        claim, is_own = self.claim, "n" in (self.family.vary, *self.family.held)
        if chosen["n"] == tree.divide(tree.ONE, self.small):
            return  # t then runs through the reciprocals of whole numbers
        size = tree.as_rational(chosen["n"])
        fits = size is not None and size.denominator == 1 and size <= MOST_COORDINATES
        need(fits, f"the dimension is 1/t or a whole number up to {MOST_COORDINATES}")
        dimension = int(size or 0)
        need(dimension >= self.family.claim.least_dimension, "the dimension is not too low")
        if is_own:
            need_dimensions_from(self.family, self.span, dimension)
            del chosen["n"]
        else:
            need(not claim.domain.dimension, "the domain leaves the dimension open")
        self.dimension = dimension

    def _know(self, comparisons: Sequence[Comparison]) -> None:
        family, span, dimension = self.family, self.span, self.claim.domain.dimension
        sized: dict[Expr, Expr] = {tree.N: tree.number(dimension)} if dimension else {}
        known = [with_values(c, sized) for c in comparisons]
        integers = self.claim.assumptions.integers

        def context(kept: Sequence[Comparison], whole: frozenset[str]) -> Context:
            return context_of(Domain(), Assumptions((), tuple(kept), whole), Budget())

        self.at = context(known, integers)
        self._stretch = None
        if family.vary != "n" and not span.only_value:
            outer = context(
                [c for c in known if family.vary not in c.names], integers - {family.vary}
            )
            low, high = (normal(outer, self.given(e)) if e else None for e in (span.low, span.high))
            self._stretch = Stretch(outer, symbol(family.vary), low, high, span.closed)
            self.at = self.at.given(Guard(of(symbol(family.vary)), self._stretch.hull))
        self.at = self.at.given(Guard(of(self.t), _SMALL))
        self.asymptotics = Asymptotics(self.at, self.signs, self.t)

    @property
    def is_conditional(self) -> bool:
        """Whether the claim is that -k is a kernel for weights that add up to 0."""
        return self.claim.property in ("cnd", "variogram")

    def need_wrong_sign(self, value: Poly, what: str, factors: int = 1) -> None:
        """Of a product of sums that the claim says are not negative, or else not positive."""
        is_turned = self.is_conditional and factors % 2 == 1
        self.need_signs(value, ">" if is_turned else "<", f"{what} has the wrong sign")

    def signs(self, form: Poly) -> Signs:
        """Those that a form without t may have."""
        possible = signs(self.at, form)
        if len(possible) > 1 and self._stretch:
            possible &= self._stretch.signs(form)
        return possible

    def given(self, expr: Expr) -> Expr:
        return tree.substitute(expr, self._given)

    def constant(self, expr: Expr) -> Poly:
        """The normal form of a number in the evidence, which must have a value."""
        is_plain = not (expr.inputs or expr.has_unknowns) and names_in(expr) <= {*self._names, "n"}
        need(is_plain, f"{short_text(expr)} depends only on t and on parameters without a value")
        require_scalar(expr, None)
        need(
            tree.N not in tree.walk(expr) or "n" in self._names or tree.N in self._given,
            "n is known",
        )
        try:
            require_defined(self.at, self.given(expr))
        except NotDefined as refusal:
            if refusal.culprit and refusal.culprit.children:
                is_power = isinstance(refusal.culprit, tree.Call) and refusal.culprit.name == "^"
                raise Doubt(normal(self.at, refusal.culprit.children[is_power - 1])) from None
            raise
        return normal(self.at, self.given(expr))

    def has_signs(self, form: Poly, relation: str) -> bool:
        """Whether it stands in this relation to 0. Raises `Doubt` if that may vary."""
        allowed = tree.RELATIONS[relation]
        if form.has(self.t):
            return self.asymptotics.sign(form) in allowed
        possible = self.signs(form)
        if possible & allowed and possible - allowed:
            raise Doubt(form)
        return possible <= allowed

    def need_signs(self, form: Poly, relation: str, condition: str) -> None:
        need(self.has_signs(form, relation), condition)

    @cached_property
    def domain(self) -> Domain:
        need(self.dimension is not None, "the evidence has a fixed dimension")
        need((self.dimension or 0) <= MOST_COORDINATES, "the dimension is low enough for formulas")
        return self.family.claim.domain.with_dimension(self.dimension)

    @cached_property
    def _written_out(self) -> Expr:
        # An n that is left came with an end or a value. It is the piece's, which may be higher.
        formula = tree.substitute(self.formula, {tree.N: tree.Param("n")})
        return in_coordinates(formula, self.domain.least_dimension)

    def between(self, x: Point, z: Point) -> Expr:
        """The formula at two points."""
        places: dict[Expr, Expr] = {}
        for name, point in ((tree.X, x), (tree.Z, z)):
            for index, value in enumerate(map(self.given, point)):
                places[tree.Select(name, (index,)) if len(point) > 1 else name] = value
        return tree.substitute(self._written_out, places)

    def need_inside(self, point: Point) -> None:
        need(len(point) == self.domain.dimension, "each point has the domain's dimension")
        start, inside = 0, f"each point lies in {self.domain}"
        for factor in self.domain.factors:
            block, start = (
                point[start : start + factor.least_dimension],
                start + factor.least_dimension,
            )
            for value in dict.fromkeys(block):
                need(is_integer(self.at, self.constant(value)) or not factor.integer, inside)
                for relation, end in bounds_of(factor):
                    self.need_signs(self.constant(tree.subtract(value, end)), relation, inside)
            conditions = factor.shape.conditions(self.given(tree.Vector(block)))
            need(conditions is not None, inside)
            for left, relation, right in conditions or ():
                size = length(gap := tree.subtract(left, right), None)
                for index in range(size if isinstance(size, int) else 1):
                    self.need_signs(normal(self.at, gap, index), relation, inside)


def bounds_of(factor: Domain) -> list[tuple[str, Expr]]:
    """The relations in which every coordinate stands to the exact ends."""
    bounds, exact = factor.coordinates, [end.expr for end in factor.ends or ()] or [None, None]
    sides = (bounds.low, ">", bounds.low_open), (bounds.high, "<", bounds.high_open)
    return [
        (relation + "=" * (not is_open), expr or tree.number(Fraction(end)))
        for (end, relation, is_open), expr in zip(sides, exact, strict=True)
        if not is_infinite(end)
    ]
