"""Features and coefficients as trees to print, in the coordinates x1, x2, ..."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import groupby

from kernelproof.features.constants import Coefficient, Constants
from kernelproof.features.finite.squares import Feature, Terms
from kernelproof.formula import tree
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.printing import to_text
from kernelproof.formula.tree import Call, Expr
from kernelproof.logic.maps.sparse import Monomial
from kernelproof.prove.trees import quotient, raised

Variables = Callable[[int, str], Expr]  # from a variable's number and "x" or "z"

_MAX_WRITTEN_OUT = 50  # inputs, beyond which a function keeps its sums, as in norm(x)


def numbered(index: int, side: str) -> Expr:
    """Prints as x1, which the parser reads as x[0]. No parameter can have such a name."""
    return tree.Param(f"{side}{index + 1}")


def renumbered(expr: Expr) -> Expr:
    """With x1 for x[0], as in the features, and with sums left whole."""
    names: dict[Expr, Expr] = {}
    for node in tree.walk(expr):
        match node:
            case tree.Select(tree.Input(side), (index,)):
                names[node] = numbered(index, side)
    return tree.substitute(expr, names)


def with_coordinates(expr: Expr, size: int, named: Variables) -> Expr:
    """Written out, with each coordinate of x and z replaced."""
    squares: dict[Expr, Expr] = {
        tree.dot(side, side): tree.Reduce("sum", (tree.power(side, tree.TWO),))
        for side in (tree.X, tree.Z)
    }
    written = in_coordinates(tree.substitute(expr, squares), size)
    names: dict[Expr, Expr] = {}
    for node in tree.walk(written):
        match node:
            case tree.Select(tree.Input(side), (index,)):
                names[node] = named(index, side)
            case tree.Input(side) if size == 1:
                names[node] = named(0, side)
    return tree.substitute(written, names)


def named_inputs(names: Sequence[str] | None) -> Variables:
    """A name that could be misread inside a formula stands in backticks."""
    if names is None:
        return numbered
    return lambda i, _: tree.Param(names[i] if names[i].isidentifier() else f"`{names[i]}`")


def variables_of(
    size: int,
    functions: Sequence[Expr],
    named: Variables = numbered,
    within: Variables | None = None,
) -> Variables:
    """The coordinates, and then the functions of them, `within` which they may read otherwise."""
    inner = within or named

    @cache
    def variable(index: int, side: str) -> Expr:
        if index < size:
            return named(index, side)
        function = tree.substitute(functions[index - size], {tree.X: tree.Input(side)})
        if size > _MAX_WRITTEN_OUT and inner is numbered and _has_sums(function):
            return function
        return with_coordinates(function, size, inner)

    return variable


def product(factors: Iterable[Expr]) -> Expr:
    """Without factors of 1, with one sign in front, and with each factor 1/u as a divisor."""
    top, bottom, negative = [], [], False
    for factor in (part for whole in factors for part in tree.operands(whole, "*")):
        if isinstance(factor, Call) and factor.name == "neg":
            factor, negative = factor.args[0], not negative
        match factor:
            case tree.ZERO:
                return factor
            case Call("/", (above, below)) if tree.parameters(below) or below.inputs:
                top.append(above)
                bottom.append(below)
            case _:
                top.append(factor)
    result = quotient(top, bottom)
    return tree.negate(result) if negative else result


class Writer:
    def __init__(self, constants: Constants, variables: Variables) -> None:
        self.constant = cache(constants.as_tree)
        self._variables, self._size = variables, constants.claim.least_dimension
        self._power_text = cache(lambda i, k: to_text(self._power(i, k, "x")))
        self._scale_text = cache(self._text_before_monomial)

    def monomial(self, monomial: Monomial, side: str) -> Expr:
        return product(self._power(i, len(list(run)), side) for i, run in groupby(monomial))

    def polynomial(self, terms: Terms, side: str) -> Expr:
        return tree.add(*(product([self.constant(c), self.monomial(m, side)]) for m, c in terms))

    def root(self, outside: Coefficient, inside: Coefficient) -> Expr:
        radical = tree.ONE if inside == 1 else tree.call("sqrt", self.constant(inside))
        return product([self.constant(outside), radical])

    def feature(self, feature: Feature, side: str = "x") -> Expr:
        scale = self.root(feature.outside, feature.inside)
        return product([scale, self.polynomial(feature.terms, side)])

    def text(self, feature: Feature) -> str:
        """A plain monomial skips the tree, which would take most of a long listing's time."""
        (monomial, _), *others = feature.terms
        is_plain = not others and monomial and monomial[-1] < self._size
        if is_plain and (scale := self._scale_text(feature.outside, feature.inside)) is not None:
            powers = (self._power_text(i, monomial.count(i)) for i in dict.fromkeys(monomial))
            return scale + "*".join(powers)
        return to_text(self.feature(feature))

    def _text_before_monomial(self, outside: Coefficient, inside: Coefficient) -> str | None:
        text = to_text(product([self.root(outside, inside), tree.X]))
        return text[:-1] if text == "x" or text.endswith("*x") else None

    def _power(self, index: int, exponent: int, side: str) -> Expr:
        return _raised(self._variables(index, side), exponent)


def _raised(base: Expr, exponent: int) -> Expr:
    match base:
        case Call("/", (tree.ONE, below)):
            return tree.divide(tree.ONE, _raised(below, exponent))
        case Call("sqrt", (inner,)) if exponent % 2 == 0:
            return _raised(inner, exponent // 2)
    return raised(base, tree.number(exponent))


def _has_sums(function: Expr) -> bool:
    return any(isinstance(node, tree.Reduce) for node in tree.walk(function))
