"""A formula with the proved bounds of its parameters: what an exported kernel computes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kernelproof.algebra.kernel import Kernel
from kernelproof.algebra.parameters import require_known
from kernelproof.algebra.points import rows_in_domain
from kernelproof.errors import InputError
from kernelproof.exports.box import Box, proved_box, with_fixed
from kernelproof.exports.opening import Opening
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.numeric.gradients import Direction, gram_with_derivatives, pairs_with_derivatives
from kernelproof.unsaid.steady import steadied

_MARGIN = 1e-12  # that is kept from an end which the proof leaves out


@dataclass(frozen=True)
class Family:
    """`claim` is proved for all values in `box`. `start` has the fixed parameters too."""

    claim: Claim
    box: Box
    start: Mapping[str, float]

    @staticmethod
    def of(kernel: Kernel) -> "Family":
        opening = Opening(kernel)
        box = proved_box(opening, kernel.domain)
        claim = Claim(with_fixed(opening, box), kernel.domain) if box else kernel.claim
        start = {name: float(value) for name, value in opening.values.items()}
        return Family(claim, {name: box[name] for name in start if name in box}, start)

    @property
    def is_stationary(self) -> bool:
        """Whether the points are written only as x - z."""
        lag = tree.subtract(tree.X, tree.Z)
        return not tree.substitute(self.claim.formula, {lag: tree.ZERO}).inputs

    def ends(self, name: str) -> tuple[float, float]:
        """The least and greatest values that a trainable parameter is given."""
        bounds, start = self.box[name], self.start[name]
        low, high = bounds.low, bounds.high
        if math.isfinite(low) and not bounds.closed[0]:
            low = min(start, low + _MARGIN * max(1, abs(low)))
        if math.isfinite(high) and not bounds.closed[1]:
            high = max(start, high - _MARGIN * max(1, abs(high)))
        return low, high

    def require(self, name: str, value: float) -> None:
        require_known([name], list(self.start))
        if name not in self.box:
            if value != self.start[name]:
                raise InputError(
                    f"{name} is fixed at {self.start[name]:g}; "
                    "change it with with_parameters, and export that kernel"
                )
            return
        low, high = self.ends(name)
        if not (low <= value <= high and math.isfinite(value)):
            proved = " and ".join(self.box[name].conditions(name))
            raise InputError(f"the kernel is proved for {proved}, not for {name} = {value}")

    def along_parameters(self) -> list[Direction]:
        return [(tree.Param(name), np.ones(1)) for name in self.box]

    def evaluate(
        self,
        X: ArrayLike,
        Z: ArrayLike | None,
        values: Mapping[str, float],
        directions: Sequence[Direction] = (),
        paired: bool = False,
    ) -> list[Floats]:
        """The Gram matrix, or its diagonal if `paired`, and its derivative in each direction."""
        x = rows_in_domain(X, self.claim, "X")
        z = x if Z is None else rows_in_domain(Z, self.claim, "Z")
        if x.shape[1] != z.shape[1]:
            raise InputError(f"X has {x.shape[1]} column(s), but Z has {z.shape[1]}")
        formula = steadied(self.claim.formula, self.claim.domain)
        if paired:
            found = pairs_with_derivatives(formula, x, z, values, directions)
        else:
            found = gram_with_derivatives(formula, x, None if Z is None else z, values, directions)
        if not all(np.isfinite(each).all() for each in found):
            at = "".join(f" at {name} = {values[name]:g}," for name in self.box)
            raise InputError(f"the kernel overflows{at} so scale the data down")
        return found
