"""The features of a kernel with a finite map, found by multiplying out and completing squares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress

from kernelproof.budget import Budget
from kernelproof.errors import InputError
from kernelproof.features.constants import Coefficient, Constants
from kernelproof.features.finite.independence import find_relations
from kernelproof.features.finite.squares import Feature, NotSquares, features_of
from kernelproof.features.forms import Forms, readable
from kernelproof.features.separation import beyond_polynomials, separated
from kernelproof.formula import tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import follows_inputs
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import Refusal
from kernelproof.logic.maps.expansion import Expansion
from kernelproof.logic.maps.functions import Functions
from kernelproof.logic.maps.sparse import Monomial, graded

WORK = 2_000_000  # products of coefficients in one stage: a few seconds
# Inputs of a formula that goes over them all: for a polynomial, and for any other.
_MAX_EXPANDED, _MAX_SEPARATED = 25_000, 1000

Term = tuple[Monomial, Monomial, Coefficient]


class Listing(ABC):
    """Features, by rising degree. Their variables are the coordinates, and then `functions`."""

    count: int
    term_count: int  # in the kernel when it is multiplied out
    functions: Sequence[Expr]
    is_minimal = True
    is_multiplied_out = True  # to check it

    @abstractmethod
    def __iter__(self) -> Iterator[Feature]: ...

    @abstractmethod
    def terms(self) -> Iterator[Term]:
        """Those of the kernel: a monomial in x, one in z, and their coefficient."""


class Expanded(Listing):
    def __init__(self, constants: Constants, budget: Budget) -> None:
        claim = constants.claim
        if any(map(_spans_inputs, tree.walk(claim.formula))):
            limit = _MAX_SEPARATED if any(beyond_polynomials(claim.formula)) else _MAX_EXPANDED
            Budget(limit).spend(claim.least_dimension)
        functions = Functions(claim, separated, readable)
        self._constants, self._budget = constants, Budget(budget.work)
        self._matrix = Expansion(
            claim, claim.least_dimension, constants, budget, functions
        ).of_claim()
        self.functions = self._matrix.functions
        try:
            self._features = self._with_functions() if self.functions else self._squares()
        except NotSquares:
            raise InputError(
                f"{short_text(claim.formula)} is a kernel, but its features rest on an identity "
                "between its functions that was not found; write it as a sum of terms f(x)*f(z)"
            ) from None
        self.count, self.term_count = len(self._features), len(self._matrix.entries)

    def __iter__(self) -> Iterator[Feature]:
        return iter(self._features)

    def terms(self) -> Iterator[Term]:
        entries = self._matrix.entries
        for x, z in sorted(entries, key=lambda key: tuple(map(graded, key))):
            yield x, z, self._constants.coefficient(entries[x, z])

    def _squares(self) -> list[Feature]:
        return features_of(self._matrix, self._constants, self._budget)

    def _with_functions(self) -> list[Feature]:
        monomials = {monomial for key in self._matrix.entries for monomial in key}
        relations = find_relations(self._constants.claim, self.functions, monomials)
        self.is_minimal = relations.complete
        merged = self._matrix.merged(relations.combinations, self._constants, self._budget)
        features = features_of(merged, self._constants, self._budget)
        if not relations.complete:
            self._require_positive(features)
        # The functions as they were typed read better, unless an identity saves features.
        if relations.combinations:
            with suppress(InputError, Refusal):
                if len(typed := self._squares()) == len(features):
                    self._require_positive(typed)
                    return typed
        self._matrix = merged
        return features

    def _require_positive(self, features: list[Feature]) -> None:
        """Among dependent functions, the kernel's proof says nothing of a weight's sign."""
        forms = Forms(self._constants.claim)
        for weight in {feature.weight for feature in features}:
            if -1 in forms.signs(self._constants.as_tree(weight)):
                raise NotSquares


def _spans_inputs(node: Expr) -> bool:
    return isinstance(node, tree.Reduce) and any(map(follows_inputs, node.args))
