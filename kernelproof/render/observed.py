"""A black box's witness, in words and figures."""

import textwrap

from kernelproof.formula.numbers import number_text
from kernelproof.logic.observed import ObservedWitness, object_text
from kernelproof.render.blocks import Block, Grid, blocks_text
from kernelproof.render.witness import MOST_IN_MATRIX, MOST_LISTED, is_sum

_INLINE_WIDTH = 24  # of a point inside k(., .)
_POINT_WIDTH = 72


def observed_reason(witness: ObservedWitness) -> str:
    """One sentence on what fails."""
    gram, size = witness.gram, len(witness.points)
    if witness.kind == "undefined":
        return f"{_call(witness, 0, 1)} {witness.fault.rstrip('.')}."
    if witness.kind == "asymmetric":
        return (
            f"{_call(witness, 0, 1)} = {gram[0][1]:.7g} and {_call(witness, 1, 0)} = "
            f"{gram[1][0]:.7g}, but a kernel is symmetric."
        )
    if size == 1:
        return (
            f"{_call(witness, 0, 0)} = {gram[0][0]:.4g}, "
            "but a kernel's value at (x, x) is a squared length."
        )
    return (
        f"The Gram matrix of {size} {'points' if witness.indices is None else 'samples'} has a "
        f"negative eigenvalue: a weighted sum of its entries is {witness.value}, but for a kernel "
        "every such sum is a squared length."
    )


def observed_report(witness: ObservedWitness) -> str:
    """The reason, and the figures behind it."""
    blocks: list[Block] = [observed_reason(witness)]
    if is_sum(witness) or not _is_inline(witness):
        blocks.append(observed_grid(witness, MOST_LISTED))
    if is_sum(witness) and len(witness.points) <= MOST_IN_MATRIX:
        names = _names(witness)
        rows = zip(names, witness.gram, strict=True)
        entries = ([name, *(f"{value:.6g}" for value in row)] for name, row in rows)
        blocks.append(Grid([["k", *names], *entries]))
    return blocks_text(blocks)


def observed_grid(witness: ObservedWitness, most: int) -> Grid:
    columns = [["point", *_names(witness)]]
    if is_sum(witness):
        columns.append(["weight a", *map(number_text, witness.coefficients)])
    if witness.indices is not None:
        columns.append(["index", *map(str, witness.indices)])
    rows = list(zip(*columns, ["x", *_texts(witness)], strict=True))
    more = len(witness.points) - most
    note = f"... and {more} more in the witness" * (more > 0)
    return Grid(rows[: most + 1], note, ends_in_text=True)


def _names(witness: ObservedWitness) -> list[str]:
    return [f"x_{i + 1}" for i in range(len(witness.points))]


def _texts(witness: ObservedWitness) -> list[str]:
    if witness.indices is not None:
        return [object_text(item) for item in witness.points]
    listed = [", ".join(map(number_text, point)) for point in witness.points]
    return listed if len(witness.points[0]) == 1 else [f"[{_shortened(text)}]" for text in listed]


def _shortened(text: str) -> str:
    return textwrap.shorten(text, _POINT_WIDTH, placeholder=" ...")


def _is_inline(witness: ObservedWitness) -> bool:
    return all(len(text) <= _INLINE_WIDTH for text in _texts(witness))


def _call(witness: ObservedWitness, i: int, j: int) -> str:
    texts = _texts(witness) if _is_inline(witness) else ["x_1", "x_2"]
    return f"k({texts[i]}, {texts[j]})"
