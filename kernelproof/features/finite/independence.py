"""Are the functions in a kernel's expansion linearly independent? Only then is its rank known.

Independence has a witness: exact points at which the matrix of values is shown, in ball
arithmetic, to have full rank. A dependence that the values suggest, such as cos^2 + sin^2 = 1,
is used only once the normal forms confirm it.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

import networkx
from flint import arb, arb_mat

from kernelproof.budget import Budget, OutOfBudget
from kernelproof.features.forms import Forms
from kernelproof.features.samples import general_values, sample_points
from kernelproof.features.separation import is_thin
from kernelproof.formula import reals, tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import BOX
from kernelproof.formula.exact import Point, evaluate_exact
from kernelproof.formula.interval import POSITIVE
from kernelproof.formula.shapes import least_dimension
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.matrix import variable
from kernelproof.logic.maps.sparse import Monomial, Polynomial, graded
from kernelproof.logic.symbolic.poly import TooLarge

_WORK = 3_000_000  # operations on balls: a few seconds
_SPARE_POINTS = 24
_MAX_DENOMINATOR = 10**9


@dataclass
class Relations:
    """Monomials that are combinations of others. If `complete`, those others are independent."""

    combinations: dict[Monomial, Polynomial] = field(default_factory=dict)
    complete: bool = True


def find_relations(claim: Claim, functions: Sequence[Expr], monomials: set[Monomial]) -> Relations:
    size = claim.least_dimension
    factors = {tuple(i - size for i in monomial if i >= size) for monomial in monomials}
    if len(factors) == 1:
        with suppress(OutOfBudget, TooLarge):
            if keeps_independence(tree.multiply(*(functions[i] for i in factors.pop())), claim):
                return Relations()
    search = _Search(claim, functions, monomials)
    for group in search.groups(monomials):
        try:
            is_alone = len(group) == len(monomials)
            search.examine(sorted({*group} if is_alone else {(), *group}, key=graded))
        except (OutOfBudget, reals.Undecided, reals.Undefined, ZeroDivisionError):
            search.relations.complete = False
    return search.relations


def keeps_independence(g: Expr, claim: Claim) -> bool:
    """Monomials times g stay independent if g is never 0 on an open part of the domain."""
    positive = claim.domain.cut_to(POSITIVE)
    is_open = all(f.coordinates.low < f.coordinates.high for f in positive.factors)
    part = positive if is_open else None
    return not is_thin(claim.domain) and 0 not in Forms(claim, part).signs(g)


class _Search:
    def __init__(self, claim: Claim, functions: Sequence[Expr], monomials: set[Monomial]) -> None:
        self.claim, size = claim, claim.least_dimension
        self.variables = {i: variable(i, size, functions) for m in monomials for i in m}
        self.relations, self.budget, self.forms = Relations(), Budget(_WORK), Forms(claim)
        domain = claim.domain
        self._is_box = all(f.shape == BOX for f in domain.factors) and not is_thin(domain)
        if self._is_box:  # later coordinates play no part
            size = max(map(least_dimension, self.variables.values()), default=1)
            domain = domain.selected(range(size))
        self._size, self._points = size, list[Point]()
        self._source = sample_points(Claim(tree.ZERO, domain))

    def groups(self, monomials: set[Monomial]) -> list[list[Monomial]]:
        """On a box, functions of separate coordinates can only be related through a constant."""
        size = self.claim.least_dimension
        if not self._is_box or size == 1:
            return [list(monomials)]
        used = {
            i: {node.indices[0] for node in tree.walk(expr) if isinstance(node, tree.Select)}
            for i, expr in self.variables.items()
        }
        linked = networkx.utils.UnionFind()
        for monomial in monomials:
            linked.union(*(i for v in set(monomial) for i in used[v]))
        groups = defaultdict(list)
        for monomial in sorted(monomials - {()}):
            groups[linked[min(used[monomial[0]])]].append(monomial)
        return [group for group in groups.values() if any(m[-1] >= size for m in group)]

    def examine(self, monomials: list[Monomial]) -> None:
        """Symmetric elimination on the values' Gram matrix: a positive pivot is independence."""
        self.budget.spend(len(monomials) ** 3 // 2)
        with reals.precision(512 + 24 * len(monomials)):
            values = self._values(monomials)
            gram = (values.transpose() * values).tolist()
            rest = [list(row) for row in gram]
            kept: list[int] = []
            for j, pivot_row in enumerate(rest):
                if not pivot_row[j] > 0:
                    self._relate(monomials, j, kept, gram)
                    continue
                kept.append(j)
                for i in range(j + 1, len(rest)):
                    ratio, row = pivot_row[i] / pivot_row[j], rest[i]
                    row[i:] = [a - ratio * b for a, b in zip(row[i:], pivot_row[i:], strict=True)]

    def _values(self, monomials: list[Monomial]) -> arb_mat:
        count = len(monomials) + _SPARE_POINTS
        missing = max(0, count - len(self._points))
        self.budget.spend(10 * missing * self._size)
        self._points += islice(self._source, missing)
        used, params = {i for m in monomials for i in m}, general_values(self.claim)
        self.budget.spend(5 * count * sum(self.variables[i].size for i in used))
        rows = []
        for point in self._points[:count]:
            with suppress(reals.Undecided):
                at = {i: evaluate_exact(self.variables[i], point, point, params) for i in used}
                row = [math.prod((reals.ball(at[i]) for i in m), start=arb(1)) for m in monomials]
                # Scaling a row changes no relation, and keeps a huge value from drowning the rest.
                largest = max(abs(value).upper() for value in row)
                largest = largest if largest > 0 else arb(1)
                rows.append([value / largest for value in row])
        if not rows:
            raise reals.Undecided("no value could be computed")
        return arb_mat(rows)

    def _relate(
        self, monomials: list[Monomial], j: int, kept: list[int], gram: list[list[arb]]
    ) -> None:
        system = arb_mat(len(kept), len(kept), [gram[a][b] for a in kept for b in kept])
        self.budget.spend(len(kept) ** 3 // 20)
        solution = system.solve(arb_mat(len(kept), 1, [gram[a][j] for a in kept])).entries()
        shares = (reals.bounds(s.mid())[0].limit_denominator(_MAX_DENOMINATOR) for s in solution)
        combination = {monomials[a]: c for a, c in zip(kept, shares, strict=True) if c}
        terms = (tree.multiply(tree.number(c), self._tree(m)) for m, c in combination.items())
        if self.forms.same(self._tree(monomials[j]), tree.add(*terms)):
            self.relations.combinations[monomials[j]] = combination
        else:
            self.relations.complete = False

    def _tree(self, monomial: Monomial) -> Expr:
        return tree.multiply(*(self.variables[i] for i in monomial))
