"""The plain text for each shape of formula."""

from dataclasses import replace

from kernelproof.formula.limits import MAX_DEPTH
from kernelproof.latex.meaning import cases, functions, products, reductions, values
from kernelproof.latex.meaning.scope import Scope
from kernelproof.latex.meaning.values import Value
from kernelproof.latex.shape.source import MAX_LATEX_CHARACTERS, refusal, too_deep
from kernelproof.latex.shape.statement import Definition
from kernelproof.latex.shape.syntax import Node, Symbol

_MAX_STEPS = 10_000  # definitions and written-out sums multiply the work


class Interpreter:
    """The one `Reader`."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._steps = self._depth = 0
        self._expanding: list[Definition] = []

    def value(self, node: Node) -> Value:
        self._steps += 1
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_deep(node)
        value = self._symbol(node) if isinstance(node, Symbol) else self._compound(node)
        self._depth -= 1
        if self._steps > _MAX_STEPS or len(value.text) > 5 * MAX_LATEX_CHARACTERS:
            raise refusal("the formula is too large when it is written out", node)
        return value

    def entry(self, node: Node) -> Value:
        value = self.value(node)
        if value.is_vector and self.scope.vectors and not self.scope.per_coordinate:
            raise refusal(
                "a number is needed here, but this is a vector; use a norm, an inner product or "
                "a sum over coordinates, or give a one-dimensional domain such as R",
                node,
            )
        if value.shape == "row" and not self.scope.per_coordinate:
            raise refusal("a transposed vector must be followed by another vector", node)
        return value

    def expanded(self, definition: Definition, arguments: list[Value]) -> Value:
        if definition in self._expanding:
            raise refusal(f"{definition.name} is defined by itself", definition.name)
        bound = dict(zip((symbol.key for symbol in definition.arguments), arguments, strict=True))
        self._expanding.append(definition)
        self.scope.expanded.add(definition)
        with self.scope.changed(bound=bound, per_coordinate=False):
            value = self.value(definition.body)
        self._expanding.pop()
        return value

    def _symbol(self, symbol: Symbol) -> Value:
        scope = self.scope
        if symbol.key in scope.bound:
            return scope.bound[symbol.key]
        if any(symbol.text == key[0] for key in scope.bound):
            whole = scope.bound.get(replace(symbol, script=()).key)
            if whole is None or not scope.is_position(symbol.subscript):
                raise refusal(f"{symbol} is unclear beside the definition's arguments", symbol)
            return scope.selected(whole, symbol.subscript)
        if definition := scope.definition_of(symbol):
            return self.expanded(definition, [])
        definition = scope.definition_of(replace(symbol, script=()))
        if definition and symbol.subscript in scope.indexes:
            return scope.selected(self.expanded(definition, []), symbol.subscript)
        return scope.point(symbol) or cases.kronecker(self, symbol) or scope.constant(symbol)

    def _compound(self, node: Node) -> Value:
        match node.kind:
            case "number":
                return Value(node.text)
            case "sum":
                return self._sum(node)
            case "product":
                return products.product(self, node)
            case "frac":
                return values.quotient(self.value(node.parts[0]), self.entry(node.parts[1]))
            case "root" if len(node.parts) == 2:
                order, inside = map(self.entry, node.parts)
                if inside.signed and not (order.text.isdigit() and int(order.text[-1]) % 2 == 0):
                    size = values.raised(values.applied("abs", inside), _inverse(order))
                    if order.text.isdigit():  # an odd root keeps the sign
                        return values.multiplied([values.applied("sign", inside), size])
                return values.raised(inside, _inverse(order))
            case "root" | "binom" | "factorial":
                name = {"root": "sqrt", "binom": "binomial"}.get(node.kind, node.kind)
                return values.applied(name, *map(self.entry, node.parts))
            case "positive":
                return values.applied("max", self.entry(node.parts[0]), values.ZERO)
            case "power":
                return self._power(node)
            case "transposed":
                return products.transposed(self, node.parts[0])
            case "function" | "bare":
                return functions.function(self, node)
            case "call":
                return functions.call(self, node)
            case "cases":
                return cases.piecewise(self, node)
            case "fence" | "indexed" | "big" | "matrix":
                return reductions.reduction(self, node)
            case "blackboard":
                raise refusal("this is only read as a set, or as an indicator of a condition", node)
        found = "infinity" if node.kind == "infinity" else "a condition"
        raise refusal(f"expected a value, not {found}", node)

    def _sum(self, node: Node) -> Value:
        terms = [self.value(part) for part in node.parts]
        if any(term.shape == "matrix" for term in terms):
            raise refusal("a sum of matrices is not part of the language; name it", node)
        shapes = {term.shape for term in terms}
        if {"row", "column"} <= shapes:
            raise refusal("a transposed vector is added to one that is not", node)
        if self.scope.vectors and len(shapes) > 1:
            for term in terms:
                if not term.is_vector and term.text.isidentifier():
                    self.scope.note(f"{term.text} is one number, the same for each coordinate.")
        text = " ".join(
            f"- {term.at(values.PRODUCT)}" if mark == "-" else f"+ {term.text}"
            for mark, term in zip(node.marks, terms, strict=True)
        )
        value = values.made_of(text.removeprefix("+ "), values.SUM, terms)
        return replace(value, signed=value.signed or "-" in node.marks)

    def _power(self, node: Node) -> Value:
        below, above = node.parts
        if products.is_transpose(self, node):
            return products.transposed(self, below)
        base, exponent = self.value(below), self.entry(above)
        if below.kind == "positive" and exponent.text == "0":  # a truncated power is 0 below 0
            zero = Node("number", node.column, text="0")
            test = Node("chain", node.column, (below.parts[0], zero), marks=(">",))
            return cases.indicator(self, test)
        if str(above) == "n" and "n" in self.scope.declared and "n" not in self.scope.dimensions:
            raise refusal("n is the dimension; use another letter for a degree", above)
        if base.is_vector and self.scope.vectors and not self.scope.per_coordinate:
            if exponent.text == "2":
                self.scope.note("The square of a vector is its squared length.")
                return values.raised(values.applied("norm", base), exponent)
        elif base.shape != "matrix":
            return values.raised(base, exponent)
        raise refusal(r"a power of a vector is unclear; write \|v\|^p, or a sum", node)


def _inverse(value: Value) -> Value:
    return values.quotient(values.ONE, value)
