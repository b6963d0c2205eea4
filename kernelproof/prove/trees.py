"""Normal forms back to trees that a person would write, and typed trees taken apart."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.factoring import common_factor, factorise, primitive
from kernelproof.logic.symbolic.poly import HALF, ONE, Atom, Monomial, Poly, term
from kernelproof.logic.symbolic.rearranged import summand
from kernelproof.logic.symbolic.signs import is_nonnegative
from kernelproof.logic.symbolic.unknowns import Value


class Writer:
    """`typed` maps normal forms to the user's own spelling of them, which is preferred."""

    def __init__(self, at: Context, typed: Mapping[Poly, Expr]) -> None:
        self.at, self.typed = at, typed

    def __call__(self, poly: Poly) -> Expr:
        if poly.value is not None:
            return tree.number(poly.value)
        if poly in self.typed:
            return self.typed[poly]
        if len(poly.terms) > 1:
            for spelling in (self._as_multiple, self._as_squared_norm, self._as_powers):
                if expr := spelling(poly):
                    return expr
        terms = sorted(poly.ordered, key=lambda item: (item[1] < 0, not item[0]))
        return tree.add(*(self._term(monomial, c) for monomial, c in terms))

    def _as_multiple(self, poly: Poly) -> Expr | None:
        common, rest = common_factor(poly)
        scale, core = primitive(rest)
        for side in (1, -1):
            if core * side in self.typed:
                return self._term(common, scale * side, [self.typed[core * side]])
        return None

    def _as_squared_norm(self, poly: Poly) -> Expr | None:
        entry, rest = summand(self.at, poly)
        if entry.running and len(entry.terms) > 1:
            common, core = common_factor(entry)
            scale, factors = factorise(core)
            if len(factors) == 1 and factors[0][1] == 2 and not term(common).running:
                square = tree.power(tree.Reduce("norm", (self(factors[0][0]),)), tree.TWO)
                return tree.add(self._term(common, scale, [square]), *[self(rest)] * bool(rest))
        return None

    def _as_powers(self, poly: Poly) -> Expr | None:
        common, core = common_factor(poly)
        scale, factors = factorise(core)
        if all(multiplicity == 1 for _, multiplicity in factors):
            return None
        return self._term(common, scale, [raised(self(p), tree.number(k)) for p, k in factors])

    def _term(self, monomial: Monomial, c: Fraction, more: Iterable[Expr] = ()) -> Expr:
        size = abs(c)
        is_short = tree.is_decimal(size) and size.numerator > 1 and 1000 % size.denominator == 0
        top = [tree.number(size if is_short else size.numerator)]
        bottom = [] if is_short else [tree.number(size.denominator)]
        for atom, exponent in sorted(monomial, key=lambda f: len(f[0].inputs | f[1].inputs)):
            if atom.kind != "e" and exponent.value is not None and exponent.value < 0:
                bottom.append(self._factor(atom, -exponent))
            else:
                top.append(self._factor(atom, exponent))
        result = quotient([*top, *more], bottom)
        return result if c > 0 else tree.negate(result)

    def _factor(self, atom: Atom, exponent: Poly) -> Expr:
        if atom.kind == "e":
            return tree.E if exponent == ONE else tree.call("exp", self(exponent))
        if term([(atom, exponent)]) in self.typed:
            return self.typed[term([(atom, exponent)])]
        base = self._atom(atom)
        if exponent.whole is None:
            match base:
                case tree.Call("^", (tree.Reduce("norm") as norm, tree.TWO)):
                    return raised(norm, self(exponent * 2))
                case tree.Reduce("dot", (left, right)) if left == right:
                    return raised(tree.Reduce("norm", (left,)), self(exponent * 2))
        return tree.call("sqrt", base) if exponent == HALF else raised(base, self(exponent))

    def _atom(self, atom: Atom) -> Expr:
        args = [self(arg) for arg in atom.args]
        match atom.kind:
            case "symbol":
                is_constant = atom in (forms.PI, forms.N)
                return tree.Constant(atom.label) if is_constant else tree.Param(atom.label)
            case "number":
                return tree.number(atom.label)
            case "input" | "bit":
                name, index = atom.label
                whole = index is None or self.at.domain.dimension == 1
                return tree.Input(name) if whole else tree.Select(tree.Input(name), (index,))
            case "part":
                part: Expr = atom.label
                return part
            case "unknown":
                return self._unknown(atom.label)
            case "group":
                return args[0]
            case "sum" if args[0] == tree.multiply(tree.X, tree.Z):
                return tree.dot(tree.X, tree.Z)
            case "sum" if args[0] in (tree.power(v, tree.TWO) for v in (tree.X, tree.Z)):
                return tree.dot(args[0].children[0], args[0].children[0])
            case "sum" | "prod" | "maxnorm":
                return tree.Reduce(atom.kind, (args[0],))
            case "where":
                relation = next(r for r, s in tree.RELATIONS.items() if s == set(atom.label))
                if relation == "==" and is_nonnegative(self.at, -atom.args[0]):
                    args[0] = self(-atom.args[0])
                return tree.Where((relation,), (args[0], tree.ZERO), args[1], args[2])
        return tree.call(atom.kind, *args)

    def _unknown(self, value: Value) -> Expr:
        points = (tuple(map(self, point)) for point in value.points)
        node = value.unknown.with_children(
            [p[0] if len(p) == 1 else tree.Vector(p) for p in points]
        )
        if value.unknown.takes_points or value.index is None or self.at.domain.dimension == 1:
            return node
        return tree.Select(node, (value.index,))


def raised(base: Expr, exponent: Expr) -> Expr:
    return base if exponent == tree.ONE else tree.power(base, exponent)


def quotient(top: Iterable[Expr], bottom: Iterable[Expr] = ()) -> Expr:
    above, below = ([f for f in factors if f != tree.ONE] for factors in (top, bottom))
    product = tree.multiply(*above)
    return tree.divide(product, tree.multiply(*below)) if below else product


def opposite(expr: Expr) -> Expr:
    match expr:
        case tree.Call("neg", (inner,)):
            return inner
        case tree.Call("+", terms):
            return tree.add(*sorted(map(opposite, terms), key=is_negated))
    return tree.negate(expr)


def is_negated(expr: Expr) -> bool:
    return isinstance(expr, tree.Call) and expr.name == "neg"


def typed_terms(expr: Expr) -> list[Expr]:
    """The terms of a sum, with minus signs carried into brackets."""
    if is_negated(expr):
        return [opposite(part) for part in typed_terms(expr.children[0])]
    parts = tree.operands(expr, "+")
    return [expr] if len(parts) == 1 else [t for part in parts for t in typed_terms(part)]


def typed_factors(expr: Expr) -> tuple[int, list[Expr], list[Expr]]:
    """The sign, the factors above the line and those below it."""
    match expr:
        case tree.Call("neg", (inner,)):
            sign, top, bottom = typed_factors(inner)
            return -sign, top, bottom
        case tree.Call("*" | "/" as operator, parts):
            sign, top, bottom = 1, [], []
            for position, part in enumerate(parts):
                own, above, below = typed_factors(part)
                if operator == "/" and position:
                    above, below = below, above
                sign, top, bottom = sign * own, top + above, bottom + below
            return sign, top, bottom
    return 1, [] if expr == tree.ONE else [expr], []
