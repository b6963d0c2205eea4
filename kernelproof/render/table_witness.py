"""Why a few items of a table cannot be inner products, in words."""

import math
from collections.abc import Sequence

from kernelproof.formula.numbers import number_text
from kernelproof.logic.matrices import Matrix
from kernelproof.logic.tables.similarities import (
    MAX_EXACT_WITNESS,
    Table,
    TableWitness,
    witness_value,
)
from kernelproof.render.table_text import (
    Listing,
    aligned,
    exactly_or_about,
    short_label,
    short_number,
    wrapped,
)

_SHOWN_ITEMS = 6  # with their entries
_LISTED_ITEMS = 30  # with their weights alone
_LEAST_ANGLE_GAP = 1e-4  # degrees; below this the arc cosines are too inaccurate to argue from


def witness_entries(table: Table, witness: TableWitness) -> Matrix:
    """The table on the witness's items, or nothing if they are too many to sum exactly."""
    return table.submatrix(witness.rows) if len(witness.rows) <= MAX_EXACT_WITNESS else []


def witness_paragraphs(witness: TableWitness, entries: Matrix) -> list[str]:
    names = list(map(short_label, witness.labels))
    if witness.kind == "asymmetric":
        return [
            f"{asymmetry_text('K', names, entries)} An inner product is the same in either order."
        ]
    if len(names) == 1:
        entry = f"K({names[0]}, {names[0]}) = {short_number(entries[0][0])}"
        return [f"{entry}, but a diagonal entry is a squared length."]
    if entries:
        total = exactly_or_about(witness_value(entries, witness))
    else:
        total = bounded_sum_text(witness.value)
    paragraphs = [
        items_listing(witness, entries),
        f"The sum of a_i a_j K(i, j) is {total}. For inner products it would be a squared length, "
        "which is never negative.",
    ]
    if len(names) == 2:
        paragraphs.append(_cauchy_schwarz(names, entries))
    elif len(names) == 3:
        paragraphs.append(_angles(names, entries))
    return [text for text in paragraphs if text]


def asymmetry_text(symbol: str, names: Sequence[str], entries: Matrix) -> str:
    there, back = entries[0][1], entries[1][0]
    return (
        f"{symbol}({names[0]}, {names[1]}) = {short_number(there)}, but "
        f"{symbol}({names[1]}, {names[0]}) = {short_number(back)}: a difference of "
        f"{short_number(abs(there - back))}."
    )


def bounded_sum_text(value: str | None) -> str:
    return f"about {value} (a bound on its rounding error proves the sign)"


def items_listing(witness: TableWitness, entries: Matrix) -> Listing:
    names, weights = list(map(short_label, witness.labels)), witness.coefficients
    if len(names) > _SHOWN_ITEMS:
        listed = [f"{name}: {number_text(a)}" for name, a in zip(names, weights, strict=True)]
        if len(listed) > _LISTED_ITEMS:
            listed[_LISTED_ITEMS:] = [f"and {len(names) - _LISTED_ITEMS} more, listed in the JSON"]
        body = wrapped("; ".join(item.replace(" ", "\u00a0") for item in listed))
    else:
        grid = [["", "a", "|", *names]]
        for name, weight, row in zip(names, weights, entries, strict=True):
            grid.append([name, number_text(weight), "|", *map(short_number, row)])
        body = aligned(grid)
    return Listing(f"These {len(names):,} items fail, with the weights a:\n\n{body}")


def _cauchy_schwarz(names: Sequence[str], entries: Matrix) -> str:
    first, second = names
    square, product = ((entries[0][1] + entries[1][0]) / 2) ** 2, entries[0][0] * entries[1][1]
    if square <= product:
        return ""
    sides = short_number(square), short_number(product)
    excess = f" by {short_number(square - product)}" if sides[0] == sides[1] else ""
    return (
        f"The pair fails Cauchy-Schwarz: K({first}, {second})^2 = {sides[0]} exceeds "
        f"K({first}, {first}) K({second}, {second}) = {sides[1]}{excess}."
    )


def _angles(names: Sequence[str], entries: Matrix) -> str:
    """The triangle inequality on the sphere, for the widest of the three angles."""
    lengths = [math.sqrt(max(float(entries[i][i]), 0.0)) for i in range(3)]
    angles = {}
    for i, j in (0, 1), (1, 2), (0, 2):
        scale = lengths[i] * lengths[j]
        if not scale or entries[i][j] ** 2 > entries[i][i] * entries[j][j]:
            return ""
        cosine = min(1.0, max(-1.0, float(entries[i][j]) / scale))
        angles[i, j] = angles[j, i] = math.degrees(math.acos(cosine))
    i, k = sorted(max(angles, key=angles.__getitem__))
    j = 3 - i - k
    first, second, needed = angles[i, j], angles[j, k], angles[i, k]
    widest = min(first + second, 360 - first - second)
    if needed - widest < _LEAST_ANGLE_GAP:
        return ""
    places = max(1, math.ceil(-math.log10(needed - widest)))
    scale = lengths[i] * lengths[k]
    low, high = (scale * math.cos(math.radians(a)) for a in (widest, first - second))
    low, high = (0.0 if abs(end) < 1e-12 * scale else end for end in (low, high))
    digits = next((d for d in range(4, 16) if f"{low:.{d}g}" != f"{entries[i][k] * 1.0:.{d}g}"), 16)
    return (
        f"As angles between vectors: {names[i]} and {names[j]} are {first:.{places}f}° apart, and "
        f"{names[j]} and {names[k]} are {second:.{places}f}° apart. That allows at most "
        f"{widest:.{places}f}° between {names[i]} and {names[k]}, so K({names[i]}, {names[k]}) "
        f"must be at least {low:.{digits}g} (and at most {high:.{digits}g}) for these three to "
        f"fit. Its value, {short_number(entries[i][k])}, needs {needed:.{places}f}°."
    )
