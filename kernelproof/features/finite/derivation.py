"""The steps from a kernel to its features, for a reader."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from kernelproof.errors import InputError
from kernelproof.features.constants import Constants, symbolic
from kernelproof.features.finite.general import general_term
from kernelproof.features.finite.listing import Listing
from kernelproof.features.finite.writing import Writer, numbered, product, with_coordinates
from kernelproof.features.separation import is_thin
from kernelproof.formula import tree
from kernelproof.formula.printing import to_text
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.render.document import Block
from kernelproof.render.equations import FeatureList, Pair, Sum, equation

Step = Sequence[Block]  # a sentence, and what it shows
_Item = TypeVar("_Item")

READABLE = 100  # features; a longer listing shows only the first few
FIRST = 12
_MAX_WRITTEN_OUT = 12  # inputs, beyond which the formula in coordinates is too long to help
_MAX_TERM_LENGTH = 100  # characters, as a term cannot be broken over lines


def numbered_steps(steps: Sequence[Step]) -> list[Block]:
    return [
        block
        for position, (text, *shown) in enumerate(steps, 1)
        for block in (f"{position}. {text}", *shown)
    ]


def first_of(features: Iterable[_Item], count: int) -> list[_Item]:
    """Fewer if their coefficients or degrees are too large to write."""
    firsts = []
    with suppress(InputError):
        for feature in islice(features, count):
            firsts.append(feature)
    return firsts


def kernel_operations(formula: Expr, size: int) -> int:
    """Roughly, for one pair of points: an operation on vectors counts once for each coordinate."""
    total = 0
    for node in tree.walk(formula):
        if node.inputs and node.children and not isinstance(node, tree.Select | tree.Vector):
            lengths = [length(child, size) for child in node.children]
            longest = max(entry for entry in lengths if isinstance(entry, int))
            total += longest * max(1, len(lengths) - 1)
    return max(total, 1)


def count_text(count: int) -> str:
    digits = str(count)
    return (
        f"{count:,}" if len(digits) <= 18 else f"about {digits[0]}.{digits[1:3]}e{len(digits) - 1}"
    )


class Derivation:
    """`subject` is what the kernel is called, and `listed` how many features to show."""

    def __init__(
        self, constants: Constants, listing: Listing, write: Writer, subject: str, listed: int
    ) -> None:
        self.claim, self.constants, self.listing = constants.claim, constants, listing
        self.write, self.subject = write, subject
        self.features = first_of(listing, listed)

    def steps(self) -> Iterator[Step]:
        if self.features or not self.listing.count:
            yield from self._algebra()
        hidden = self.listing.count - len(self.features)
        shown: list[Block] = []
        if self.features or not hidden:
            shown.append(FeatureList(list(map(self.write.feature, self.features)), _more(hidden)))
        yield [f"Read off the features. {self._assurance()}{self._provisos()}", *shown]
        if hidden and (general := general_term(self.listing, self.constants)):
            yield general

    def _algebra(self) -> Iterator[Step]:
        write, size, subject = self.write, self.claim.least_dimension, self.subject
        if 1 < size <= _MAX_WRITTEN_OUT:
            written = with_coordinates(self.claim.formula, size, numbered)
            if all(len(to_text(t)) <= _MAX_TERM_LENGTH for t in tree.operands(written, "+")):
                yield ["Write the kernel in coordinates.", equation(subject, written)]
        limit = FIRST if self.listing.count > READABLE else 2 * FIRST
        shown = self.features[:limit]
        hidden = _more(self.listing.count - len(shown))
        terms = [
            product([write.constant(value), write.monomial(x, "x"), write.monomial(z, "z")])
            for x, z, value in islice(self.listing.terms(), limit if hidden else 2 * FIRST)
        ]
        action = "Multiply out and merge like terms."
        if self.listing.functions:
            action = "Separate what depends on x from what depends on z, and multiply out."
        if is_thin(self.claim.domain):
            action += " Use the equations that hold on the domain."
        yield [action, Sum(subject, terms, _more(self.listing.term_count - len(terms)))]
        action = "Group each term as a weight times one function of x and the same one of z."
        if any(len(feature.terms) > 1 for feature in self.features):
            action = (
                "Some terms pair one function of x with another of z. Complete the square, which "
                "factorises the matrix of coefficients."
            )
        squares = [
            Pair(write.constant(f.weight), *(write.polynomial(f.terms, side) for side in "xz"))
            for f in shown
        ]
        yield [action, Sum(subject, squares, hidden)]
        if any(feature.weight != 1 for feature in shown):
            halves = [Pair(tree.ONE, write.feature(f, "x"), write.feature(f, "z")) for f in shown]
            yield ["Give each side the square root of the weight.", Sum(subject, halves, hidden)]

    def _assurance(self) -> str:
        kernel = f"`{self.subject}(x, z)`"
        if self.listing.is_multiplied_out:
            return f"Their inner product was multiplied out and equals {kernel} exactly."
        return f"Their inner product equals {kernel} exactly, by the multinomial theorem."

    def _provisos(self) -> str:
        if not self.listing.is_minimal:
            return " They were not shown to be independent, so a shorter map may exist."
        if not tree.parameters(self.claim.formula):
            return " No map has fewer."
        ratios = (symbolic(c) for feature in self.features for _, c in feature.terms)
        if any(ratio.as_numer_denom()[1].free_symbols for ratio in ratios):
            return " They hold wherever no denominator is 0; for such a case, give the values."
        return " At special values of the parameters, fewer may do."


def _more(hidden: int) -> str:
    return f"{count_text(hidden)} more" if hidden else ""
