"""A witness in sentences."""

from fractions import Fraction
from functools import reduce

from flint import fmpq

from kernelproof.formula import reals, tree
from kernelproof.formula.claim import Claim
from kernelproof.logic.singular import SingularWitness
from kernelproof.logic.transforms.witness import SpectralWitness
from kernelproof.logic.witness import WEIGHTED, Point, Witness
from kernelproof.render.blocks import Grid
from kernelproof.render.latex import name_latex, typeset_length
from kernelproof.render.paper.formulas import inline
from kernelproof.render.paper.prose import prose
from kernelproof.render.spectral import spectral_definition, spectral_finding, spectral_theorem
from kernelproof.render.witness import (
    MOST_IN_MATRIX,
    exact_entries,
    gram_blocks,
    gram_entry,
    points_of,
    undefined_cause,
)

_MOST_NUMBERS = 1_500  # coordinates and weights: about two pages
_WIDTH = 60  # characters of a matrix
_BITS = 256
_ENCLOSED = "The sign was established in interval arithmetic."


def witness_paragraphs(claim: Claim, witness: Witness, k: str) -> list[str]:
    """`k` is the formula's name."""
    settings = [
        f"${name_latex(name)}{points_of(value)} = {inline(value)}$"
        for name, value in sorted(witness.instances.items())
    ]
    settings += [f"${name_latex(n)} = {_number(v)}$" for n, v in sorted(witness.params.items())]
    is_spectral = isinstance(witness, SpectralWitness)
    size = witness.dimension if isinstance(witness, SpectralWitness) else len(witness.points[0])
    settings += [f"$n = {size}$"] * (not claim.domain.dimension)
    start = f"Let {', '.join(settings)}. " if settings else ""
    if is_spectral:
        return [start + _spectral(witness)]
    return [f"{start}{_points(witness)} {_failure(claim, witness, k)}"]


def _spectral(witness: Witness) -> str:
    assert isinstance(witness, SpectralWitness)
    finding = spectral_finding(witness).partition(", but ")[0]
    finding = finding.replace(f" is {witness.value}", f" is about {witness.value}")
    supposed = "a kernel" if witness.sill is None else "CND"
    return prose(
        f"Suppose that the function is {supposed}. In interval arithmetic, {finding}. "
        f"{spectral_definition(witness)} By {spectral_theorem(witness)}'s theorem that number "
        "cannot be negative, which is a contradiction."
    )


def _points(witness: Witness) -> str:
    points, weights = witness.points, witness.coefficients
    if len(points) * (len(points[0]) + 1) > _MOST_NUMBERS:
        return (
            f"Take the {len(points)} points $x_i$ and weights $a_i$ that the saved result lists, "
            "as they are too many to print."
        )
    listed = [f"$x_{{{i}}} = {_point(witness, point)}$" for i, point in enumerate(points, 1)]
    if witness.kind not in WEIGHTED or len(points) == 1:
        return f"Take {' and '.join(listed)}."
    each = ", ".join(f"${_number(weight)}$" for weight in weights)
    balance = ", which add up to $0$" * (witness.kind == "positive")
    distinct = "distinct " * (witness.kind == "singular")
    return (
        f"Take the {distinct}points {', '.join(listed)}, and the weights $a_i =$ {each}{balance}."
    )


def _failure(claim: Claim, witness: Witness, k: str) -> str:
    value = prose(witness.value or "").strip("$")
    if witness.kind == "undefined":
        cause = prose(undefined_cause(claim, witness))
        return f"Then ${k}(x_1,x_2)$ has no real value: {cause}."
    is_exact = witness.kind == "singular" or _is_exact(claim, witness)
    sign = "=" if is_exact else r"\approx"
    ending = "" if is_exact else f" {_ENCLOSED}"
    if witness.kind == "asymmetric":
        gap = f"{k}(x_1,x_2) - {k}(x_2,x_1)"
        return f"Then ${gap} {sign} {value}$, so ${k}$ is not symmetric.{ending}"
    fault = {"negative": "negative", "positive": "positive", "diagonal": "not $0$"}
    fact = fault.get(witness.kind, "not positive")
    if len(witness.points) == 1:
        square = witness.coefficients[0] ** 2 if witness.coefficients else 1
        factor = "" if square == 1 else rf"{_number(Fraction(square))}\,"
        return f"Then ${factor}{k}(x_1,x_1) {sign} {value}$, which is {fact}.{ending}"
    total = rf"\sum_{{i,j}} a_i a_j\, {k}(x_i,x_j) {sign} {value}"
    return f"Then{_matrix(claim, witness, k)} ${total}$, which is {fact}.{ending}"


def _matrix(claim: Claim, witness: Witness, k: str) -> str:
    if len(witness.points) > MOST_IN_MATRIX:
        return ""
    if isinstance(witness, SingularWitness):
        rows, sign = [list(map(inline, row)) for row in exact_entries(claim, witness)], "="
    else:
        grids = [block for block in gram_blocks(claim, witness) if isinstance(block, Grid)]
        cells = [row[1:] for grid in grids for row in grid.rows[1:]]
        rows = [[prose(cell).strip("$") for cell in row] for row in cells]
        entries = [entry for row in _entries(claim, witness) for entry in row]
        shown = [cell for row in cells for cell in row]
        sign = "=" if all(map(_equals, entries, shown)) else r"\approx"
    if not rows or max(typeset_length("&&".join(row)) for row in rows) > _WIDTH:
        return ""
    body = " \\\\\n".join(" & ".join(row) for row in rows)
    matrix = f"\\begin{{pmatrix}}\n{body}\n\\end{{pmatrix}}"
    return f"\n\\[ \\bigl({k}(x_i,x_j)\\bigr)_{{i,j}} {sign} {matrix}, \\]\nand so"


def _entries(claim: Claim, witness: Witness) -> list[list[reals.Real]]:
    span = range(len(witness.points))
    return [[gram_entry(claim, witness, i, j) for j in span] for i in span]


def _is_exact(claim: Claim, witness: Witness) -> bool:
    """Whether the witness's `value` is not rounded."""
    if len(witness.points) > MOST_IN_MATRIX:
        return False
    with reals.precision(_BITS):
        if witness.kind == "asymmetric":
            there, back = (gram_entry(claim, witness, i, 1 - i) for i in (0, 1))
            return _equals(reals.add(there, reals.negate(back)), witness.value)
        weights = [reals.rational(a) for a in witness.coefficients or [1]]
        terms = (
            reals.multiply(a * b, entry)
            for a, row in zip(weights, _entries(claim, witness), strict=True)
            for b, entry in zip(weights, row, strict=True)
        )
        return _equals(reduce(reals.add, terms), witness.value)


def _equals(value: reals.Real, shown: str | None) -> bool:
    is_short = shown is not None and len(shown.partition("e")[2]) < 4
    return isinstance(value, fmpq) and is_short and reals.to_fraction(value) == Fraction(shown or 0)


def _point(witness: Witness, point: Point) -> str:
    if isinstance(witness, SingularWitness):
        coordinates = list(map(inline, witness.coordinates(point)))
    else:
        coordinates = list(map(_number, point))
    listed = r", \allowbreak ".join(coordinates)
    return f"({listed})" if len(point) > 1 else listed


def _number(value: Fraction) -> str:
    return inline(tree.number(value))
