"""Tokens to a tree, by recursive descent. No text is ever evaluated.

sum     = signed product, {("+" | "-"), signed product}
product = inner, {("*" | "/" | nothing), inner}
inner   = power, [("." | "@" | "'" | "^T"), power]
power   = postfix, ["^", signed power]
postfix = atom, {"[" index "]"}
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kernelproof.budget import count_step
from kernelproof.errors import FormulaError
from kernelproof.formula import names, tree, unknowns
from kernelproof.formula.caching import cached_property
from kernelproof.formula.conditions import Chain, ConditionReader, where
from kernelproof.formula.cursor import Cursor
from kernelproof.formula.limits import (
    MAX_DEPTH,
    MAX_DIGITS,
    MAX_DIMENSION,
    MAX_NESTING,
    MAX_NODES,
    MAX_SELECTED,
)
from kernelproof.formula.numbers import read_number
from kernelproof.formula.printing import compact_text, short_text
from kernelproof.formula.shapes import length, reach, shortfall
from kernelproof.formula.tokens import Token, tokenize
from kernelproof.formula.tree import Expr

_TRANSPOSES = (("'",), ("^", "T"), ("^", "{", "T", "}"), (".", "T"))
_MAX_RETRIES = 20_000  # tokens that are read again with "||" as two bars; nesting multiplies them


def parse_term(
    text: str, dimension: int | None = None, declared: unknowns.Declared | None = None
) -> Expr:
    """Any expression, such as a feature or a proof step's argument. `y` is a parameter here."""
    return Parser(text, tokenize(text), dimension, declared).whole()


def require_readable_text(expr: Expr) -> None:
    """Refuse a tree whose own text is beyond the limits, as no saved result could be read back.

    Its text may have more brackets than were typed, or a number that a search has worked out.
    """
    numbers = (node.value for node in tree.walk(expr) if isinstance(node, tree.Number))
    bits = max((max(value.as_integer_ratio()).bit_length() for value in numbers), default=0)
    if expr.depth > MAX_NESTING // 2 or bits > MAX_DIGITS // 2:
        try:
            parse_term(compact_text(expr), declared=unknowns.kinds_in(expr))
        except FormulaError as error:
            raise FormulaError(f"when it is written out in full, {error.cause}") from None


class Parser(Cursor):
    def __init__(
        self,
        text: str,
        tokens: list[Token],
        dimension: int | None = None,
        declared: unknowns.Declared | None = None,
    ) -> None:
        self.declared = declared or {}
        super().__init__(text, unknowns.with_matrices_apart(tokens, self.declared))
        self.dimension = dimension
        # Each |u|, which is only safe for a scalar u. The key is its id: abs(u) is an equal tree.
        self.barred: dict[int, tuple[Expr, Token]] = {}
        self._nesting = self._retries = self._selected = 0
        self._numbers: dict[str, Expr] = {}
        self._closer = ""  # what ends the innermost bracket

    def whole(self) -> Expr:
        expr = self._sum()
        if self.peek().kind != "end":
            raise self.unexpected("an operator or the end")
        return expr

    def chain(self) -> Chain:
        with self._inside("comparison"):
            relations, compared = [], [self._sum()]
            while self.peek().text in (*tree.RELATIONS, "="):
                relation = self.advance().text
                relations.append("==" if relation == "=" else relation)
                compared.append(self._sum())
        if not relations:
            raise self.unexpected("a comparison such as ==, < or >=")
        return Chain(tuple(relations), tuple(compared))

    @contextmanager
    def _inside(self, closer: str) -> Iterator[None]:
        if self._nesting >= MAX_NESTING:
            raise self.error(f"the formula is nested more than {MAX_NESTING} levels deep")
        outer, self._closer = self._closer, closer
        self._nesting += 1
        try:
            yield
        finally:
            self._closer = outer
            self._nesting -= 1

    def _bounded(self, expr: Expr) -> Expr:
        if expr.depth > MAX_DEPTH:
            raise self.error(f"the formula is too deeply nested: over {MAX_DEPTH} operations")
        if expr.size > MAX_NODES:
            raise self.error(f"the formula has more than {MAX_NODES:,} parts")
        return expr

    def _sum(self) -> Expr:
        terms: list[Expr] = []
        while not terms or self.at("+") or self.at("-"):
            negative = self._signs()
            term = self._product()
            terms.append(tree.negate(term) if negative else term)
        return self._bounded(tree.add(*terms))

    def _signs(self) -> bool:
        negative = False
        while self.at("+") or self.at("-"):
            negative ^= self.advance().text == "-"
        return negative

    def _product(self) -> Expr:
        factors = [self._inner()]
        divided = False
        while True:
            token = self.peek()
            if self.accept("/"):
                quotient = tree.divide(tree.multiply(*factors), self._signed_inner(divisor=True))
                factors = [self._bounded(quotient)]
            elif self.accept("*") or self.accept("."):
                factors.append(self._signed_inner())
            elif self._starts_factor():
                factors.append(self._inner())
                if divided:
                    raise self._ambiguous_divisor(factors, token)
            else:
                return tree.multiply(*factors)
            divided = token.text == "/"

    def _ambiguous_divisor(self, factors: list[Expr], token: Token) -> FormulaError:
        top, bottom = factors[0].children
        below = tree.divide(top, tree.multiply(bottom, factors[1]))
        readings = f"{short_text(below)} or {short_text(tree.multiply(*factors))}"
        return self.error(f"a product without * after / is ambiguous; write {readings}", token)

    def _starts_factor(self) -> bool:
        token = self.peek()
        if token.kind in ("name", "greek"):
            return token.text not in ("in", "and", "or")
        if token.text in ("|", "‖"):
            return self._closer != token.text
        if token.text == "<":
            return self._closer != "comparison"
        return token.text in ("(", "{", "√")

    def _signed_inner(self, divisor: bool = False) -> Expr:
        negative = self._signs()
        factor = self._inner(divisor)
        return tree.negate(factor) if negative else factor

    def _inner(self, divisor: bool = False) -> Expr:
        """A power, or two joined by an infix inner product."""
        if self.at("[", "[") and self._matrix_follows():
            return self._matrix_product()
        if self._at_unknown_matrix():
            return self._unknown_product()
        left, left_raised = self._power()
        token, start = self.peek(), self.position
        if token.text not in ("@", ".", "'", "^"):
            return left
        transposed = any(self.accept(*words) for words in _TRANSPOSES)
        if not (self.accept("@") or self.accept(".") or transposed):
            return left
        if transposed and not self.accept("*") and not (self._starts_factor() or self.at("[")):
            raise self.error("the second input is called z; an inner product is dot(x,z)", token)
        may_be_product = token.text == "." and not transposed
        if may_be_product and (not self._is_vector(left) or self.at("-")):
            self.position = start
            return left
        right, right_raised = self._right_operand()
        if may_be_product and not self._is_vector(right):
            if divisor or (isinstance(right, tree.Param) and right.name[0].isupper()):
                raise self.error("write * for a product, or dot(u,v) for an inner product", token)
            return tree.multiply(left, right)
        self._require_plain_operands(left, right, token)
        if right_raised:
            base, exponent = right.children
            readings = tree.power(tree.dot(left, base), exponent), tree.dot(left, right)
            raise self.error(
                "a power after an infix inner product is ambiguous; "
                f"write {short_text(readings[0])} or {short_text(readings[1])}",
                token,
            )
        if left_raised or divisor:
            raise self.error(
                "an infix inner product after ^ or / is ambiguous; write dot(u,v)", token
            )
        return unknowns.balanced_dot(left, right)

    def _require_plain_operands(self, left: Expr, right: Expr, token: Token) -> None:
        for side in (left, right):
            if not side.inputs and tree.parameters(side) and not self._is_vector(side):
                raise self.error(
                    f"{short_text(side)} is used as a matrix, but a parameter is one number; "
                    f"assume '{tree.parameters(side)[0]} is psd' (or 'a matrix', 'a vector'), "
                    "write the entries, as in dot(x, [[2,1],[1,2]]@z), or * for a product",
                    token,
                )
            if not self._is_vector(side):
                raise self.error(
                    f"{short_text(side)} is not a vector; write * for a product", token
                )

    def _is_vector(self, expr: Expr) -> bool:
        if id(expr) in self.barred:
            return False
        if isinstance(expr, tree.Call | tree.Where):
            return any(map(self._is_vector, expr.children))
        if isinstance(expr, tree.Select):
            return len(expr.indices) > 1
        if isinstance(expr, tree.Unknown):
            return not expr.takes_points
        return isinstance(expr, tree.Input | tree.Slice | tree.Vector | tree.MatVec)

    def _matrix_follows(self) -> bool:
        """Tell `[[1,2],[3,4]]@x` from a vector whose first entry starts with a bracket."""
        ahead = self._closing.get(self.position, len(self.tokens) - 2) + 1 - self.position
        return self.peek(ahead - 2).text == "]" and self.peek(ahead).text != ","

    @cached_property
    def _closing(self) -> dict[int, int]:
        """For the position of each "[", that of its "]"."""
        opened, closing = [], {}
        for position, token in enumerate(self.tokens):
            if token.text == "[":
                opened.append(position)
            elif token.text == "]" and opened:
                closing[opened.pop()] = position
        return closing

    def _matrix_product(self) -> Expr:
        start = self.peek()
        rows = self._atom().children
        widths = {len(row.items) if isinstance(row, tree.Vector) else 0 for row in rows}
        if len(widths) > 1 or 0 in widths:
            raise self.error("the rows of a matrix must be lists of one length", start)
        if not (self.accept("@") or self.peek().kind == "name"):
            raise self.error("a matrix must multiply a vector, as in [[2,1],[1,2]]@z", start)
        return tree.MatVec(rows, self._multiplied(start))

    def _multiplied(self, start: Token) -> Expr:
        """The vector that the matrix at `start` multiplies."""
        with self._inside(self._closer):
            vector, raised = self._right_operand()
        if raised:
            raise self.error("a power after @ is ambiguous; write (A@x)^2 or A@(x^2)", start)
        return vector

    def _right_operand(self) -> tuple[Expr, bool]:
        is_product = self.at("[", "[") or self._at_unknown_matrix()
        return (self._inner(), False) if is_product else self._power()

    def _at_unknown_matrix(self) -> bool:
        is_inverted = self.peek().text.rpartition(".")[2] == "inv" and self.peek(1).text == "("
        return self.declared.get(self.peek(2 * is_inverted).text) in tree.MATRIX_KINDS

    def _unknown_product(self) -> Expr:
        start, form = self.advance(), ""
        name = start.text
        if name not in self.declared:
            self.expect("(")
            name, form = self.advance().text, "inverse"
            self.expect(")")
        elif any(self.accept(*words) for words in _TRANSPOSES):
            form = "transpose"
        elif (count := unknowns.inverse_sign(self.tokens[self.position :][:5])) > 0:
            self.position, form = self.position + count, "inverse"
        if not (self.accept("@") or self.accept("*") or self._starts_factor() or self.at("[")):
            raise self.error(f"the matrix {name} must multiply a vector, as in x^T {name} z", start)
        with self.blaming(start):
            return unknowns.times(name, self.declared[name], form, self._multiplied(start))

    def _power(self) -> tuple[Expr, bool]:
        """The expression, and whether it is a power with no brackets around it."""
        base = self._postfix()
        if self.peek().kind == "superscript":
            token = self.advance()
            with self.blaming(token):
                return tree.power(base, tree.number(read_number(token.text))), True
        if not self.at("^") or any(self.at(*words) for words in _TRANSPOSES):
            return base, False
        self.advance()
        negative = self._signs()
        with self._inside(self._closer):
            exponent = self._power()[0]
        bracketed = self.peek(-1).text in (")", "}")
        if not bracketed and self._starts_factor() and self._may_continue_exponent(base):
            raise self.error("write * or brackets to show where the exponent ends")
        return tree.power(base, tree.negate(exponent) if negative else exponent), True

    def _may_continue_exponent(self, base: Expr) -> bool:
        """True for e^2x and |x|^2H, but not for x^2z^2 or s^2 exp(x*z)."""
        following = self.peek()
        is_input = following.text in ("x", "z") or names.NUMBERED_INPUT.fullmatch(following.text)
        is_plain = is_input or following.kind == "symbol" or self._at_call()
        if following.spaced:
            return base == tree.E
        return not base.inputs or not is_plain or following.kind == "greek"

    def _at_call(self) -> bool:
        word = self.peek().text
        return names.is_reserved(word) or (names.is_function(word) and self.peek(1).text == "(")

    def _postfix(self) -> Expr:
        expr = self._atom()
        while True:
            if self.at("[") and not self.peek().spaced:
                expr = self._bounded(self._selection(expr))
            elif self.at(".", "dot", "("):
                self.position += 2
                expr = self._bounded(tree.dot(expr, self._atom()))
            else:
                return expr

    def _selection(self, vector: Expr) -> Expr:
        """Indexes and slices as in Python, except that none may reach outside the vector."""
        self.expect("[")
        if self.accept("["):
            indices = [self._index()]
            while self.accept(","):
                indices.append(self._index())
            self.expect("]")
            chosen = self._chosen(vector, indices)
        else:
            first = 0 if self.at(":") else self._index()
            if self.accept(":"):
                chosen = self._slice(vector, first, None if self.at("]") else self._index())
            else:
                chosen = self._chosen(vector, [first])
        self.expect("]")
        return chosen

    def _slice(self, vector: Expr, first: int, stop: int | None) -> Expr:
        if stop is not None and (first < 0) == (stop < 0):
            return self._chosen(vector, range(first, stop))
        if first < 0 and stop is None:
            return self._chosen(vector, range(first, 0))
        size = self._length_of(vector)
        if size is None and first < 0:
            raise self.error("a slice from the end needs an end that is counted back too")
        if size is None:
            return tree.Slice(vector, first, -(stop or 0)) if first or stop else vector
        stop = size if stop is None else stop + size * (stop < 0)
        if first < -size:
            raise self.error(f"{short_text(vector)} has only {size} coordinate(s)")
        return self._chosen(vector, range(first + size * (first < 0), stop))

    def _chosen(self, vector: Expr, indices: Sequence[int]) -> Expr:
        if not indices:
            raise self.error("the slice is empty")
        self._selected += len(indices)
        if self._selected > MAX_SELECTED:
            raise self.error(f"the indexes and slices pick more than {MAX_SELECTED:,} coordinates")
        size = self._length_of(vector) if min(indices) < 0 else None
        if size is not None and reach(indices) <= size:
            indices = [index % size for index in indices]
        return tree.Select(vector, tuple(indices))

    def _index(self) -> int:
        sign = -1 if self.accept("-") else 1
        text = self.peek().text
        if not (text.isdigit() and len(text) < 10 and int(text) <= MAX_DIMENSION):
            raise self.unexpected(f"an index from 0 to {MAX_DIMENSION:,}, or back from -1")
        self.advance()
        return sign * int(text)

    def _length_of(self, vector: Expr) -> int | None:
        if shortfall(vector) is not None and not self.dimension:
            return None
        size = length(vector, self.dimension)
        return size if isinstance(size, int) else None

    def _atom(self) -> Expr:
        count_step()
        token = self.peek()
        if token.kind == "number":
            if token.text not in self._numbers:
                with self.blaming(token):
                    self._numbers[token.text] = tree.number(read_number(token.text))
            return self._numbers[self.advance().text]
        if token.kind in ("name", "greek"):
            with self.blaming(self.advance()):
                return self._named(token)
        if self.accept("(") or self.accept("{"):
            return self._enclosed(")" if token.text == "(" else "}")
        if self.accept("["):
            return tree.Vector(tuple(self._list("]")))
        if self.accept("<"):
            with self.blaming(token):
                return names.apply_function("dot", self._list(">"))
        if self.accept("√"):
            with self._inside(self._closer):
                root = tree.call("sqrt", self._postfix())
            is_raised = self.at("^") or self.peek().kind == "superscript"
            runs_on = self._starts_factor() and not self.peek().spaced and not self.at("√")
            if self.peek(-1).text != ")" and (is_raised or runs_on):
                raise self.error("write * or brackets to show where the root ends")
            return root
        if self.accept("‖"):
            return self._norm(self._enclosed("‖"))
        if self.at("|"):
            return self._bars()
        raise self.unexpected("a number, a name or a bracket")

    def _enclosed(self, *closers: str) -> Expr:
        with self._inside(closers[0]):
            expr = self._sum()
        self.expect(*closers)
        return expr

    def _list(self, closer: str) -> list[Expr]:
        with self._inside(closer):
            items = [self._sum()]
            while self.accept(","):
                items.append(self._sum())
        self.expect(closer)
        return items

    def _bars(self) -> Expr:
        token, start, barred = self.peek(), self.position, len(self.barred)
        if self.accept("|", "|"):
            try:
                return self._norm(self._enclosed("|", "|"))
            except FormulaError as as_norm:
                self._retries += self.position - start
                if self._retries > _MAX_RETRIES:
                    raise
                self.position = start
                while len(self.barred) > barred:
                    self.barred.popitem()
                try:
                    return self._absolute(token)  # as in ||x| - |z||
                except FormulaError:
                    raise as_norm from None
        return self._absolute(token)

    def _absolute(self, token: Token) -> Expr:
        self.expect("|")
        expr = tree.call("abs", self._enclosed("|"))
        self.barred[id(expr)] = expr, token
        return expr

    def _norm(self, vector: Expr) -> Expr:
        if self.peek().kind == "subscript":
            with self.blaming(self.peek()):
                return tree.Reduce("norm", (vector, tree.number(read_number(self.advance().text))))
        if not self.accept("_"):
            return tree.Reduce("norm", (vector,))
        if self.accept("inf") or self.accept("{", "inf", "}"):
            return tree.Reduce("maxnorm", (vector,))
        with self._inside(self._closer):
            return tree.Reduce("norm", (vector, self._atom()))

    def _named(self, token: Token) -> Expr:
        is_called, is_inside = self.at("("), self.position > 1
        if kind := self.declared.get(token.text) or (is_called and unknowns.usual_kind(token.text)):
            args = self._list(")") if self.accept("(") else []
            return unknowns.applied(token.text, kind, args, token.text in self.declared, is_inside)
        if is_called and self.peek(1).text in ("x", "z") and self.peek(2).text in (")", ","):
            unknowns.refuse_undeclared(
                token.text, "kernel" if self.peek(2).text == "," else "function"
            )
        if not self.at("(") or token.text in ("pi", "x", "z"):
            value = names.value_of_name(token.text)
            is_letter = token.text.lower() in ("beta", "gamma")
            if names.is_function(token.text) and not is_letter and self._starts_factor():
                raise FormulaError(
                    f"write {token.text}(...) for the function, or {token.text}*... for a product"
                )
            return value
        if token.kind == "greek" and token.text == "gamma":
            raise FormulaError(
                "γ(...) is ambiguous; write γ*(...) for a product, gamma(...) for Euler's gamma"
            )
        name = names.function_name(token.text)
        self.expect("(")
        if name == "where":
            condition = ConditionReader(self, self.chain, lambda: self._inside(")")).read()
            self.expect(",")
            branches = self._list(")")
            if len(branches) != 2:
                raise FormulaError("where takes a condition and two values")
            return where(condition, *branches)
        if name == "norm":
            return self._norm_call()
        return self._bounded_call(name, self._list(")"))

    def _bounded_call(self, name: str, args: list[Expr]) -> Expr:
        if len(args) > MAX_DEPTH:
            raise FormulaError(f"{name} has more than {MAX_DEPTH} arguments")
        return names.apply_function(name, args)

    def _norm_call(self) -> Expr:
        with self._inside(")"):
            vector = self._sum()
        if self.accept(")"):
            return tree.Reduce("norm", (vector,))
        if not self.accept(","):
            raise self.unexpected("')'")
        self.accept("ord", "=")
        if any(self.accept(word, ")") for word in ("inf", "np.inf", "numpy.inf", "math.inf")):
            return tree.Reduce("maxnorm", (vector,))
        return tree.Reduce("norm", (vector, self._enclosed(")")))
