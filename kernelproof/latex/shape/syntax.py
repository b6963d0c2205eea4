"""The shape of a formula as it is printed, before any letter has a meaning."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from kernelproof.latex.shape.layout import spelling
from kernelproof.latex.shape.tokens import Token

Key = tuple[str, str, int, str, str]


@dataclass(frozen=True)
class Node:
    """One of these, by its `kind`:

    number, blackboard   `text`
    infinity             as the end of a range
    sum, product         `parts`, each after one of `marks`; "" and "space" are side by side
    chain                `parts`, with the relations in `marks` between them
    and, or, not, in     conditions; the set of `in` is its `script`
    frac, binom, root, power, transposed, factorial, positive
    fence                `parts` listed in the bracket `text`
    indexed              `parts[0]` with the subscript `script`
    function, bare       the function `text` of `parts`; a bare one has a product, and no brackets
    call                 the symbol `parts[0]`, applied to the others
    big                  the operator `text` on `parts[0]`, from `script` up to any `parts[1]`
    cases                a value and a condition for each case, or a last value by itself
    matrix               `parts` are its rows
    """

    kind: str
    column: int = field(compare=False)
    parts: tuple["Node", ...] = ()
    text: str = ""
    marks: tuple[str, ...] = ()
    script: tuple[Token, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Symbol(Node):
    """The letter `text`, with the subscript `script`. A `tag` is a raised `*` or `(i)`."""

    bold: bool = False
    accent: str = ""
    primes: int = 0
    tag: str = ""

    @cached_property
    def subscript(self) -> str:
        return spelling(self.script)

    @cached_property
    def key(self) -> Key:
        """What tells it from other symbols. Writers are careless with bold type."""
        return self.text, self.accent, self.primes, self.subscript, self.tag

    @property
    def is_bare(self) -> bool:
        return self.key == (self.text, "", 0, "", "")

    def __str__(self) -> str:
        letter = f"{self.accent}({self.text})" if self.accent else self.text
        lowered = f"_{self.subscript}" if self.script else ""
        return letter + "'" * self.primes + lowered + (f"^{self.tag}" if self.tag else "")


def walk(node: Node) -> Iterator[Node]:
    yield node
    for part in node.parts:
        yield from walk(part)


def symbols(*nodes: Node) -> list[Symbol]:
    return [part for node in nodes for part in walk(node) if isinstance(part, Symbol)]


def base_of(node: Node) -> Node:
    """What is left without exponents and other scripts."""
    scripted = ("power", "transposed", "factorial", "positive", "indexed")
    return base_of(node.parts[0]) if node.kind in scripted else node


def with_base(node: Node, base: Node) -> Node:
    if base_of(node) is node:
        return base
    return replace(node, parts=(with_base(node.parts[0], base), *node.parts[1:]))
