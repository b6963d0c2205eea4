"""What is known about the points and parameters at which a formula is being read."""

from dataclasses import dataclass, field, replace
from typing import Any

from kernelproof.budget import Budget
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.domain import BOX, Domain
from kernelproof.formula.interval import REALS, Interval
from kernelproof.formula.tree import Expr
from kernelproof.logic.symbolic.poly import Poly

Signs = frozenset[int]
ANY_SIGN: Signs = frozenset([-1, 0, 1])
_LONGEST_BLOCK = 64  # that is written out coordinate by coordinate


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

    def coordinate(self, index: int | None) -> Domain:
        """A domain of numbers that holds this coordinate of a point; for None, every one."""
        key = "coordinate", index
        if key not in self.cache:
            domain = self.domain
            self.cache[key] = domain.coordinate() if index is None else domain.selected([index])
        found: Domain = self.cache[key]
        return found

    def shaped_blocks(self, point: Expr) -> list[tuple[Expr, Domain]]:
        """In a product, the parts of a point that lie on a sphere, in a ball and so on."""
        if all(f.shape == BOX or f is self.domain for f in self.domain.factors):
            return []
        blocks = self.domain.blocks(point)
        return [(b, f) for b, f in blocks if f.shape != BOX and f.least_dimension <= _LONGEST_BLOCK]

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
