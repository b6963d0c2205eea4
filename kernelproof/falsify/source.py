"""Where Gram matrices come from. The search sees a kernel only through `GramSource`.

Work is counted in units of about a microsecond on the machine where the prices were set.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Protocol

import numpy as np

from kernelproof.budget import Budget
from kernelproof.errors import EvidenceError
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.functions import FUNCTIONS, Floats
from kernelproof.formula.reals import Real
from kernelproof.formula.shapes import length
from kernelproof.logic.pairs import is_stationary, pair_keys
from kernelproof.logic.witness import Point, Witness, check_witness
from kernelproof.numeric.floats import evaluate_floats, gram_floats, to_float

Params = Mapping[str, Fraction]
Entries = Callable[[int, int], Real]

_NODE_PRICE = 9.0  # Python's overhead for one node, in floats or in exact arithmetic
_COORDINATE_PRICE = 0.004  # one element of one array operation
_MOST_CONSTANTS = 8


class GramSource(Protocol):
    """A function of two points and some parameters. Each call is charged to `budget`."""

    budget: Budget
    stationary: bool  # depends on x - z alone
    constants: tuple[Fraction, ...]  # positive numbers at which its behaviour may change
    axes: tuple[int, ...]  # coordinates that it singles out

    def price(self, pairs: int, dimension: int) -> float:
        """The work of this many values in floats."""

    def values(self, x: Floats, z: Floats, params: Params) -> Floats:
        """k(x, z) for points along the last axis; nan where it is undefined."""

    def grams(self, points: Floats, params: Params | Sequence[Params]) -> Floats:
        """The Gram matrix of each set of rows, under one setting or one for each matrix."""

    def entries(self, points: Sequence[Point], params: Params) -> Entries:
        """Gram entries by position, at the precision that is current when they are asked for."""

    def check(self, witness: Witness) -> Witness | None:
        """The witness with its value, if it holds."""


class FormulaSource:
    """The Gram matrices of a claim's formula."""

    def __init__(self, claim: Claim, budget: Budget) -> None:
        self.claim, self.budget = claim, budget
        self.stationary = is_stationary(claim.formula)
        nodes = list(tree.walk(claim.formula))
        numbers = (node.value for node in nodes if isinstance(node, tree.Number) and node.value)
        self.constants = tuple(dict.fromkeys(numbers))[:_MOST_CONSTANTS]
        chosen = (node.indices for node in nodes if isinstance(node, tree.Select))
        self.axes = tuple(dict.fromkeys(index for indices in chosen for index in indices[:2]))
        listed = sum(len(node.items) for node in nodes if isinstance(node, tree.Vector))
        self._overhead = _NODE_PRICE * (len(nodes) + listed)
        self._scalar_price = self._vector_price = self._special_price = 0.0
        self._vector_nodes = 0
        for node in nodes:
            self._add_price(node)

    def price(self, pairs: int, dimension: int) -> float:
        return self._overhead + pairs * (self._scalar_price + dimension * self._vector_price)

    def values(self, x: Floats, z: Floats, params: Params) -> Floats:
        pairs = np.broadcast(x[..., 0], z[..., 0]).size
        self.budget.spend(self.price(pairs, x.shape[-1]))
        return evaluate_floats(self.claim.formula, x, z, params)

    def grams(self, points: Floats, params: Params | Sequence[Params]) -> Floats:
        size, dimension = points.shape[-2:]
        x, z = points[..., :, None, :], points[..., None, :, :]
        if isinstance(params, Mapping):
            if points.ndim > 2:
                return self.values(x, z, params)
            self.budget.spend(self.price(size * size, dimension))
            return gram_floats(self.claim.formula, points, points, params)
        self.budget.spend(self.price(len(params) * size * size, dimension))
        columns = {
            name: np.array([to_float(setting[name]) for setting in params])[:, None, None]
            for name in params[0]
        }
        grams = evaluate_floats(self.claim.formula, x, z, columns)
        return np.broadcast_to(grams, (len(params), size, size))

    def entries(self, points: Sequence[Point], params: Params) -> Entries:
        self.budget.spend(len(points) * len(points[0]))
        key = pair_keys(self.claim.formula, points)
        known: dict[object, Real] = {}
        price = self._exact_price(len(points[0]))

        def entry(i: int, j: int) -> Real:
            pair = key(i, j)
            if pair not in known:
                self.budget.spend(price)
                known[pair] = evaluate_exact(self.claim.formula, points[i], points[j], params)
            return known[pair]

        return entry

    def check(self, witness: Witness) -> Witness | None:
        size, dimension = len(witness.points), len(witness.points[0])
        # The price of sorting one pair into its class, which `logic.pairs` does in two ways.
        each = 0.4 if self.stationary and dimension <= 8 else 1 + dimension / 10
        self.budget.spend(size * (size * each + 2 * dimension))
        # The checker spends the dimension for each value that it works out.
        rate = self._exact_price(dimension) / dimension
        allowed = Budget((self.budget.work - self.budget.spent) / rate, self.budget.deadline)
        try:
            return check_witness(self.claim, witness, allowed)
        except EvidenceError:
            return None
        finally:
            self.budget.spent += allowed.spent * rate

    def _exact_price(self, dimension: int) -> float:
        # Points of many dimensions repeat their coordinates, and repeats are worked out once.
        distinct = min(dimension, 12)
        vectors = _NODE_PRICE * self._vector_nodes * (distinct - 1) / 2
        return 0.7 * self._overhead + self._special_price + vectors + dimension

    def _add_price(self, node: tree.Expr) -> None:
        function = FUNCTIONS[node.name] if isinstance(node, tree.Call) else None
        self._special_price += function.exact_price if function else 0
        is_vector = length(node, self.claim.domain.dimension) != 1
        self._vector_nodes += is_vector
        if len(node.inputs) < 2:
            return
        price = (function and function.price) or _COORDINATE_PRICE * max(1, len(node.children) - 1)
        if is_vector or isinstance(node, tree.Reduce):
            self._vector_price += price / 2
            self._scalar_price += 2 * _COORDINATE_PRICE  # NumPy's start-up for a short last axis
        else:
            self._scalar_price += price
