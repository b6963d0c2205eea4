"""How the parts of the reader call back for the meaning of a part of the formula."""

from typing import Protocol

from kernelproof.latex.meaning.scope import Scope
from kernelproof.latex.meaning.values import Value
from kernelproof.latex.shape.statement import Definition
from kernelproof.latex.shape.syntax import Node


class Reader(Protocol):
    scope: Scope

    def value(self, node: Node) -> Value:
        """Of any shape."""

    def entry(self, node: Node) -> Value:
        """A number; or a vector, where arithmetic acts on each coordinate."""

    def expanded(self, definition: Definition, arguments: list[Value]) -> Value:
        """What a defined name stands for."""
