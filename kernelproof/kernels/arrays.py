"""Arrays of numbers in place of a claim's vectors and matrices."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from kernelproof.algebra.parameters import is_array
from kernelproof.errors import EvidenceError, FormulaError, InputError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import listed_assumptions, parse_assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.instances import Rows, matrix_of, rows_of, vector_of
from kernelproof.formula.numbers import exact_number
from kernelproof.formula.shapes import require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.formula.unknowns import PHRASES, declaration_text
from kernelproof.logic.instances import require_instance, require_met
from kernelproof.logic.matrices import asymmetric_pair

_ROUNDING = 1e-12  # of the largest entry: the asymmetry that inverting a covariance may leave


def with_declarations(assume: str | Iterable[str], values: Mapping[str, object]) -> list[str]:
    """A parameter that is given an array is a vector or a matrix, without being declared."""
    texts = listed_assumptions(assume)
    arrays = {name: value for name, value in values.items() if is_array(value)}
    declared = parse_assumptions(texts).declared if arrays else {}
    for name, value in arrays.items():
        if name not in declared:
            texts.append(declaration_text(name, _kind_of(_array(name, value))))
    return texts


def with_arrays(
    claim: Claim, values: Mapping[str, object], numbers: Mapping[str, Fraction]
) -> Claim:
    """Put in every vector and matrix, in their dimension. `numbers` are the other parameters."""
    arrays = {}
    for name, kind in claim.unknowns.items():
        if kind in ("kernel", "function"):
            raise InputError(f"{name} is an unknown {kind}; write a formula in its place")
        if name not in values:
            example = "[1, 2]" if kind == "vector" else "[[2, 1], [1, 2]]"
            raise InputError(
                f"{name} needs a value, such as {name}={example} in Python; "
                f"on the command line, write {example} in its place"
            )
        arrays[name] = _array(name, values[name])
    dimension = claim.domain.dimension or len(next(iter(arrays.values())).children)
    for name, array in arrays.items():
        if (size := len(array.children)) != dimension or size < claim.least_dimension:
            wanted = max(dimension, claim.least_dimension)
            raise InputError(f"{name} is for {size} coordinate(s), but the points have {wanted}")
        try:
            require_instance(claim, name, array, dimension)
        except EvidenceError:
            raise InputError(_not_of_kind(name, claim.unknowns[name])) from None
    for condition in claim.assumptions.conditions:
        try:
            require_met(claim, condition, arrays, numbers, dimension)
        except (EvidenceError, FormulaError):
            raise InputError(f"the values do not satisfy {condition}") from None
    bound = _with_float_inverses(claim, arrays).with_instances(arrays, dimension)
    require_scalar(bound.formula, dimension)
    return bound


def _array(name: str, value: object) -> Expr:
    entries = np.asarray(value, dtype=object)
    is_square = entries.ndim == 2 and entries.shape[0] == entries.shape[1]
    if not entries.size or not (entries.ndim == 1 or is_square):
        raise InputError(f"{name} must be a list of numbers, or a square matrix of them")
    rows = [
        [exact_number(a, f"each entry of {name}") for a in row] for row in np.atleast_2d(entries)
    ]
    return matrix_of(_symmetrised(rows)) if is_square else vector_of(rows[0])


def _symmetrised(rows: Rows) -> Rows:
    """With the upper triangle mirrored, if the lower differs from it only by rounding."""
    span = range(len(rows))
    slack = Fraction(_ROUNDING) * max(abs(entry) for row in rows for entry in row)
    if any(abs(rows[i][j] - rows[j][i]) > slack for i in span for j in range(i)):
        return rows
    return [[rows[min(i, j)][max(i, j)] for j in span] for i in span]


def _kind_of(array: Expr) -> str:
    rows = rows_of(array)
    if rows is None:
        return "vector"
    if asymmetric_pair(rows):
        return "matrix"
    eigenvalues = np.linalg.eigvalsh(np.array(rows, dtype=float))
    return "pd" if eigenvalues[0] > _ROUNDING * eigenvalues[-1] else "symmetric"


def _not_of_kind(name: str, kind: str) -> str:
    advice = "; if only rounding is at fault, add a little to its diagonal" * (
        kind in ("psd", "pd")
    )
    return f"{name} must be {PHRASES[kind]}, and the given array is not{advice}"


def _with_float_inverses(claim: Claim, arrays: dict[str, Expr]) -> Claim:
    """The exact inverse of a matrix of floats has entries of hundreds of digits."""

    def inverted(node: Expr) -> Expr:
        if not (isinstance(node, tree.Unknown) and node.form == "inverse"):
            return node
        inverse = np.linalg.inv(np.array(rows_of(arrays[node.name]), dtype=float))
        rows = _array(node.name, (inverse + inverse.T) / 2).children
        return tree.MatVec(rows, node.args[0])

    return replace(claim, formula=tree.rewrite(claim.formula, inverted))
