"""A counterexample to strictness alone: distinct points, and weights whose sum is exactly 0."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from kernelproof.budget import Budget
from kernelproof.errors import EvidenceError, FormulaError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.domain import BOX, Domain
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import require_defined
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.images import PI_RANGE
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import TooLarge, total
from kernelproof.logic.witness import Point, Witness, require_admitted

MOST_POINTS = 64
_PI = "*pi"


@dataclass(frozen=True)
class SingularWitness(Witness):
    """Distinct points, and weights that are not all 0, for which the sum is exactly 0.

    Attributes:
        in_pi: Whether each coordinate in `points` stands for that multiple of pi. A saved witness
            then spells them so, as in "2*pi".

    Examples:
        >>> from kernelproof import verify
        >>> verify("cos(x - z)", property="strict").witness.to_dict()["points"]
        [['0'], ['1*pi']]
    """

    in_pi: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The `witness` of a saved verdict, with each number as exact text."""
        saved = super().to_dict()
        if self.in_pi:
            saved["points"] = [[c + _PI * (c != "0") for c in point] for point in saved["points"]]
        return saved

    def coordinates(self, point: Point) -> list[Expr]:
        """A point's coordinates as formulas.

        Args:
            point: One of `points`.
        """

        def scaled(value: Fraction) -> Expr:
            return tree.PI if value == 1 else tree.multiply(tree.number(value), tree.PI)

        return [scaled(c) if self.in_pi and c else tree.number(c) for c in point]

    def entry(self, claim: Claim, i: int, j: int) -> Expr:
        """k(x_i, x_j), as a formula of numbers alone.

        Args:
            claim: What it is a witness against.
            i: The position of the first point, from 0.
            j: That of the second.
        """
        values: dict[Expr, Expr] = {tree.N: tree.number(len(self.points[i]))}
        values |= {tree.Param(name): tree.number(value) for name, value in self.params.items()}
        for name, point in ((tree.X, self.points[i]), (tree.Z, self.points[j])):
            items = tuple(self.coordinates(point))
            values[name] = tree.Vector(items) if len(items) > 1 else items[0]
        return tree.substitute(from_the_start(self.formula_for(claim), len(items)), values)


def read_singular(claim: Claim, data: dict[str, Any]) -> SingularWitness:
    """Read a saved witness, without checking it."""
    points = data.get("points")
    if not isinstance(points, list) or not all(isinstance(point, list) for point in points):
        raise EvidenceError("the witness's points must be lists of numbers")
    texts = [c for point in points for c in point if c != "0"]
    in_pi = bool(texts) and all(isinstance(c, str) and c.endswith(_PI) for c in texts)
    if in_pi:
        points = [[c.removesuffix(_PI) for c in point] for point in points]
    plain = Witness.from_dict({**data, "points": points}, claim.unknowns)
    return SingularWitness(
        "singular",
        plain.points,
        plain.params,
        plain.coefficients,
        basis=plain.basis,
        instances=plain.instances,
        in_pi=in_pi,
    )


def check_singular(
    claim: Claim, witness: SingularWitness, budget: Budget | None = None
) -> SingularWitness:
    """Return the witness with its `value` filled in, or raise `EvidenceError`."""
    if witness.kind != "singular" or len(witness.points) > MOST_POINTS:
        raise EvidenceError(f"a singular witness has that kind, and up to {MOST_POINTS} points")
    for rational in _enclosing(claim, witness):
        require_admitted(claim, rational)
    if not any(witness.coefficients):
        raise EvidenceError("the witness's weights are all 0")
    at = context_of(Domain(dimension=1), Assumptions(), budget or Budget())
    terms = []
    try:
        for i, a in enumerate(witness.coefficients):
            for j, b in enumerate(witness.coefficients):
                entry = witness.entry(claim, i, j)
                require_defined(at, entry)
                terms.append(normal(at, entry) * (a * b))
        if not is_zero(at, total(terms)):
            raise EvidenceError("the witness's sum is not shown to be exactly 0")
    except (TooLarge, FormulaError):
        raise EvidenceError("the witness's sum is too large to work out exactly") from None
    params, instances = dict(witness.params), dict(witness.instances)
    result = replace(witness, params=params, instances=instances, value="0")
    object.__setattr__(result, "_accepted_for", claim)  # a changed copy does not inherit it
    return result


def _enclosing(claim: Claim, witness: SingularWitness) -> list[Witness]:
    """With pi rounded each way. A box that holds both of those holds what lies between."""
    if not witness.in_pi:
        return [witness]
    if any(factor.shape != BOX or factor.integer for factor in claim.domain.factors):
        raise EvidenceError(f"multiples of pi are not shown to lie in {claim.domain}")
    return [
        replace(witness, points=tuple(tuple(c * Fraction(end) for c in p) for p in witness.points))
        for end in (PI_RANGE.low, PI_RANGE.high)
    ]
