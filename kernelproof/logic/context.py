"""What is known about the points and parameters at which a formula is being read."""

from dataclasses import dataclass, field, replace
from typing import Any

from kernelproof.budget import Budget
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import REALS, Interval
from kernelproof.logic.symbolic.poly import Poly

Signs = frozenset[int]
ANY_SIGN: Signs = frozenset([-1, 0, 1])


@dataclass(frozen=True)
class Guard:
    """`poly` lies in `interval`, and is not 0 if `nonzero`."""

    poly: Poly
    interval: Interval = REALS
    nonzero: bool = False

    @classmethod
    def of_signs(cls, poly: Poly, signs: Signs) -> "Guard":
        strict = 0 not in signs
        low, high = (side * float("inf") if side in signs else 0 for side in (-1, 1))
        return cls(poly, Interval(low, high, strict, strict), strict)


@dataclass(frozen=True, eq=False)
class Context:
    """With `explicit`, reductions in a fixed dimension are written out by coordinate."""

    domain: Domain
    assumptions: Assumptions
    budget: Budget
    guards: tuple[Guard, ...] = ()
    explicit: bool = False
    cache: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def given(self, *guards: Guard) -> "Context":
        return self._variant(tuple(dict.fromkeys([*self.guards, *guards])), self.explicit)

    def given_signs(self, poly: Poly, signs: Signs) -> "Context":
        return self.given(Guard.of_signs(poly, signs))

    def for_all_coordinates(self) -> "Context":
        """What is known of one running coordinate says nothing inside another reduction."""
        return self._variant(tuple(g for g in self.guards if not g.poly.running), self.explicit)

    def written_out(self) -> "Context":
        return self._variant(self.guards, True)

    def _variant(self, guards: tuple[Guard, ...], explicit: bool) -> "Context":
        if (guards, explicit) == (self.guards, self.explicit):
            return self
        # Guards can lead back to a question that is still open, and only the cache of the context
        # that asked it can tell. So all variants keep one list, and each exists once.
        variants: dict[tuple[tuple[Guard, ...], bool], Context] = self.cache.setdefault(
            "variants", {(self.guards, self.explicit): self}
        )
        if (guards, explicit) not in variants:
            variant = variants[guards, explicit] = replace(self, guards=guards, explicit=explicit)
            variant.cache["variants"] = variants
        return variants[guards, explicit]
