"""The immutable tree of a formula.

Build trees with the functions below rather than the classes: they keep one shape for each
spelling, so that printing a tree and parsing the text gives the same tree back.
"""

from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import Any, ClassVar, TypeVar

from kernelproof.budget import count_step
from kernelproof.formula.caching import cached_property

_REDUCTION_DEPTH = 5  # norm(u, p) is evaluated as sum(abs(u)^p)^(1/p)

T = TypeVar("T")


class Expr:
    """A node. Hash, size and depth are cached because subtrees are shared heavily."""

    __match_args__: ClassVar[tuple[str, ...]] = ()

    @property
    def children(self) -> tuple["Expr", ...]:
        return ()

    def with_children(self, children: Sequence["Expr"]) -> "Expr":
        return self

    @cached_property
    def size(self) -> int:
        return 1 + sum(child.size for child in self.children)

    @cached_property
    def depth(self) -> int:
        own = _REDUCTION_DEPTH if isinstance(self, Reduce | MatVec | Unknown) else 1
        return own + max((child.depth for child in self.children), default=0)

    @cached_property
    def inputs(self) -> frozenset[str]:
        """Which of x and z occur."""
        if isinstance(self, Input):
            return frozenset([self.name])
        return frozenset().union(*(child.inputs for child in self.children))

    @cached_property
    def has_unknowns(self) -> bool:
        return isinstance(self, Unknown) or any(child.has_unknowns for child in self.children)

    @cached_property
    def _fields(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    @cached_property
    def _hash(self) -> int:
        return hash((type(self), self._fields))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Expr) or type(self) is not type(other):
            return False
        return self._hash == other._hash and self._fields == other._fields

    def __reduce__(self) -> tuple[Any, ...]:
        # A cached hash is only valid in the process that computed it.
        return type(self), self._fields


@dataclass(frozen=True, eq=False)
class Number(Expr):
    """A nonnegative number with a finite decimal expansion."""

    value: Fraction


@dataclass(frozen=True, eq=False)
class Constant(Expr):
    """`pi`, `e`, or the dimension `n`."""

    name: str


@dataclass(frozen=True, eq=False)
class Input(Expr):
    """`x` or `z`."""

    name: str


@dataclass(frozen=True, eq=False)
class Param(Expr):
    """A real parameter."""

    name: str


@dataclass(frozen=True, eq=False)
class Call(Expr):
    """An operator or function that acts per coordinate. `+` and `*` take two or more arguments."""

    name: str
    args: tuple[Expr, ...]

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.args

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return call(self.name, *children)


@dataclass(frozen=True, eq=False)
class Reduce(Expr):
    """`sum`, `prod`, `dot`, `norm`, or `maxnorm` (which is written `norm(u, inf)`)."""

    name: str
    args: tuple[Expr, ...]

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.args

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return Reduce(self.name, tuple(children))


@dataclass(frozen=True, eq=False)
class Where(Expr):
    """`then` where each of `relations` holds between neighbouring `operands`, else `otherwise`."""

    relations: tuple[str, ...]
    operands: tuple[Expr, ...]
    then: Expr
    otherwise: Expr

    @property
    def children(self) -> tuple[Expr, ...]:
        return (*self.operands, self.then, self.otherwise)

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return Where(self.relations, tuple(children[:-2]), children[-2], children[-1])


@dataclass(frozen=True, eq=False)
class Vector(Expr):
    """A list of scalars."""

    items: tuple[Expr, ...]

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.items

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return Vector(tuple(children))


@dataclass(frozen=True, eq=False)
class Select(Expr):
    """Some coordinates of a vector, counted from 0, or back from -1. One of them is a scalar."""

    vector: Expr
    indices: tuple[int, ...]

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.vector,)

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return Select(children[0], self.indices)


@dataclass(frozen=True, eq=False)
class Slice(Expr):
    """A vector without its first `start` and last `cut` coordinates, however long it is."""

    vector: Expr
    start: int
    cut: int

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.vector,)

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return Slice(children[0], self.start, self.cut)


@dataclass(frozen=True, eq=False)
class MatVec(Expr):
    """The matrix with these `rows`, times a vector."""

    rows: tuple[Expr, ...]
    vector: Expr

    @property
    def children(self) -> tuple[Expr, ...]:
        return (*self.rows, self.vector)

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return MatVec(tuple(children[:-1]), children[-1])


@dataclass(frozen=True, eq=False)
class Opaque(Expr):
    """A Python function of one point. It has no text form, so nothing that holds it is saved."""

    name: str
    function: Callable[[Any], Any]
    argument: Expr
    returns: int | None  # how many values, if that is known

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.argument,)

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return Opaque(self.name, self.function, children[0], self.returns)


@dataclass(frozen=True, eq=False)
class Unknown(Expr):
    """Any kernel at two points, any function at one, any vector, or any matrix times a vector.

    `kind` is "kernel", "function", "vector" or one of `MATRIX_KINDS`. Vectors and matrices have the
    dimension of the inputs. A matrix's `form` is "", "transpose" or "inverse".
    """

    name: str
    kind: str
    args: tuple[Expr, ...] = ()
    form: str = ""

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.args

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return Unknown(self.name, self.kind, tuple(children), self.form)

    @property
    def is_matrix(self) -> bool:
        return self.kind in MATRIX_KINDS

    @property
    def takes_points(self) -> bool:
        return self.kind in ("kernel", "function")


MATRIX_KINDS = ("matrix", "symmetric", "psd", "pd")

X, Z = Input("x"), Input("z")
PI, E, N = Constant("pi"), Constant("e"), Constant("n")
ZERO, ONE, TWO = (Number(Fraction(value)) for value in range(3))

# The signs of (left - right) for which each relation holds.
RELATIONS: Mapping[str, frozenset[int]] = {
    "==": frozenset([0]),
    "!=": frozenset([-1, 1]),
    "<": frozenset([-1]),
    "<=": frozenset([-1, 0]),
    ">": frozenset([1]),
    ">=": frozenset([0, 1]),
}


def is_decimal(value: Fraction) -> bool:
    """Whether the decimal expansion ends."""
    return pow(10, value.denominator.bit_length(), value.denominator) == 0


def number(value: Fraction | int) -> Expr:
    value = Fraction(value)
    if value < 0:
        return negate(number(-value))
    if is_decimal(value):
        return Number(value)
    return divide(number(value.numerator), number(value.denominator))


def as_rational(expr: Expr) -> Fraction | None:
    """The value of a literal such as `2`, `-0.5` or `1/3`."""
    match expr:
        case Number(value):
            return value
        case Call("neg", (inner,)):
            magnitude = as_rational(inner)
            return None if magnitude is None else -magnitude
        case Call("/", (top, Number(bottom))) if bottom:
            numerator = as_rational(top)
            return None if numerator is None else numerator / bottom
    return None


def call(name: str, *args: Expr) -> Expr:
    if name not in ("+", "*"):
        return Call(name, args)
    flat = tuple(part for arg in args for part in operands(arg, name))
    if len(flat) > 1:
        return Call(name, flat)
    return flat[0] if flat else ZERO if name == "+" else ONE


def operands(expr: Expr, operator: str) -> tuple[Expr, ...]:
    """The terms of a sum or the factors of a product; anything else is its own only operand."""
    return expr.args if isinstance(expr, Call) and expr.name == operator else (expr,)


def add(*terms: Expr) -> Expr:
    return call("+", *terms)


def multiply(*factors: Expr) -> Expr:
    return call("*", *factors)


def negate(expr: Expr) -> Expr:
    return Call("neg", (expr,))


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, negate(right))


def divide(top: Expr, bottom: Expr) -> Expr:
    return Call("/", (top, bottom))


def power(base: Expr, exponent: Expr) -> Expr:
    return Call("^", (base, exponent))


def dot(left: Expr, right: Expr) -> Expr:
    return Reduce("dot", (left, right))


def as_sum(expr: Reduce) -> Expr:
    """The definition of `dot` or `norm` in terms of `sum`."""
    first, *rest = expr.args
    if expr.name == "dot":
        return Reduce("sum", (multiply(first, rest[0]),))
    if not rest or rest[0] == TWO:
        return call("sqrt", Reduce("sum", (power(first, TWO),)))
    total = Reduce("sum", (power(call("abs", first), rest[0]),))
    return power(total, divide(ONE, rest[0]))


def defining_part(node: Expr, index: int) -> tuple[Expr, int] | None:
    """For a node that only picks out or abbreviates: which coordinate of what its own one is."""
    match node:
        case Reduce("dot" | "norm"):
            return as_sum(node), 0
        case Vector(items):
            return items[index], 0
        case Slice(vector, start, cut):
            return vector, index - cut if index < 0 else start + index
        case Select(vector, indices):
            return vector, indices[index]
        case MatVec(rows, vector):
            return dot(rows[index], vector), 0
    return None


Parts = Callable[[Expr], Sequence[Expr]]
_children: Parts = attrgetter("children")


def broadcast_parts(node: Expr) -> Sequence[Expr]:
    """The children of a node that acts per coordinate, and none of any other."""
    return node.children if isinstance(node, Call | Where) else ()


def walk(expr: Expr, parts: Parts = _children) -> Iterator[Expr]:
    """Every distinct node that `parts` leads to, parents first and from left to right."""
    seen: set[Expr] = set()
    stack = [expr]
    while stack:
        node = stack.pop()
        if node not in seen:
            if not len(seen) % 64:
                count_step()
            seen.add(node)
            yield node
            stack.extend(reversed(parts(node)))


def fold(
    expr: Expr,
    combine: Callable[[Expr, list[T]], T],
    parts: Parts = _children,
    known: MutableMapping[Expr, T] | None = None,
) -> T:
    """`combine(node, the results for its parts)`, from the leaves up, once for each node.

    `known` holds results that are given, and gains the others.
    """
    done = {} if known is None else known

    def visit(node: Expr) -> T:
        if node in done:
            return done[node]
        count_step()
        result = done[node] = combine(node, [visit(part) for part in parts(node)])
        return result

    return visit(expr)


def rewrite(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Change each node, after its children."""
    return fold(expr, lambda node, children: change(node.with_children(children)))


def substitute(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """Replace subtrees, all at once."""
    return fold(expr, lambda node, children: node.with_children(children), known=dict(replacements))


def swap_inputs(expr: Expr) -> Expr:
    return substitute(expr, {X: Z, Z: X})


def parameters(expr: Expr) -> tuple[str, ...]:
    return tuple(sorted(node.name for node in walk(expr) if isinstance(node, Param)))


def unknowns(expr: Expr) -> tuple[Unknown, ...]:
    nodes = walk(expr) if expr.has_unknowns else ()
    return tuple(node for node in nodes if isinstance(node, Unknown))


def arrays(expr: Expr) -> tuple[Unknown, ...]:
    """The unknown vectors and matrices."""
    return tuple(node for node in unknowns(expr) if not node.takes_points)


def opaque_functions(expr: Expr) -> tuple[str, ...]:
    return tuple(sorted({node.name for node in walk(expr) if isinstance(node, Opaque)}))
