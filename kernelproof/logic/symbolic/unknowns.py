"""Atoms for the values of unknown kernels, functions, vectors and matrices.

Such an atom has no `args`, so nothing substitutes into it or differentiates it. Its key holds the
normal forms of its points, so it is seen to depend on every symbol and input that they do.
"""

from dataclasses import dataclass

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, REALS, Interval
from kernelproof.logic.context import Context
from kernelproof.logic.symbolic.factoring import collect
from kernelproof.logic.symbolic.poly import ONE, Atom, Poly, constant, of, term, total

Point = tuple[Poly, ...]  # each coordinate, or only the running one


@dataclass(frozen=True)
class Value:
    """The label of an atom: an unknown at some points. An array's has the `index` of an entry."""

    unknown: tree.Unknown  # without its arguments
    points: tuple[Point, ...]
    index: int | None

    @property
    def inputs(self) -> frozenset[str]:
        return frozenset().union(*(part.inputs for point in self.points for part in point))

    @property
    def is_diagonal(self) -> bool:
        return len(self.points) == 2 and self.points[0] == self.points[1]

    @property
    def form(self) -> Poly:
        name, kind, form = self.unknown.name, self.unknown.kind, self.unknown.form
        return of(Atom("unknown", self, key=f"{kind}:{name} {form}{self.points}[{self.index}]"))


def unknown_form(at: Context, node: tree.Unknown, points: list[Point], index: int | None) -> Poly:
    """A kernel is symmetric in its points, and a matrix is linear in its vector."""
    bare = tree.Unknown(node.name, node.kind, (), node.form)
    if node.is_matrix and len(points[0]) == 1:
        parts = collect(points[0][0], lambda factor: factor[0].running or factor[1].running)
        return total(Value(bare, ((term(v),),), index).form * c for v, c in parts.items())
    value = Value(bare, tuple(sorted(points, key=str)), index)
    only = at.assumptions.values_of(bare, value.is_diagonal).only_value
    return value.form if only is None else constant(only)


def values(at: Context, value: Value) -> Interval:
    if value.unknown.is_matrix and at.domain.dimension == 1 and value.points == ((ONE,),):
        return {"psd": NONNEGATIVE, "pd": POSITIVE}.get(value.unknown.kind, REALS)
    return at.assumptions.values_of(value.unknown, value.is_diagonal)


def in_standard_order(summand: Poly) -> Poly:
    """For a symmetric A, the sum of u*(A@v) over coordinates is that of v*(A@u): choose one."""
    match _bilinear(summand):
        case (u, matrix, v) if matrix.kind != "matrix" and v.key < u.key:
            return v * Value(matrix, ((u,),), None).form
    return summand


def is_square(summand: Poly) -> bool:
    """Whether it is u*(A@u) for a PSD matrix A, so that its sum is not negative."""
    found = _bilinear(summand)
    return found is not None and found[0] == found[2] and found[1].kind in ("psd", "pd")


def _bilinear(summand: Poly) -> tuple[Poly, tree.Unknown, Poly] | None:
    products = [
        (atom, exponent)
        for atom, exponent in summand.factors()
        if atom.kind == "unknown" and atom.running and atom.label.unknown.is_matrix
    ]
    match products:
        case [(atom, exponent)] if len(summand.terms) == 1 and exponent == ONE:
            (point,) = atom.label.points
            if len(point) == 1:
                return summand * term([(atom, -ONE)]), atom.label.unknown, point[0]
    return None
