"""A proved kernel for scikit-learn's Gaussian processes."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.gaussian_process import kernels

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.exports.family import Family
from kernelproof.formula.functions import Floats
from kernelproof.formula.printing import to_text

_REACH = 1e5  # restarts need finite bounds, and scikit-learn's own are 1/this and this


def export(kernel: Kernel) -> "ProvedKernel":
    return ProvedKernel(Family.of(kernel))


class ProvedKernel(kernels.Kernel):  # type: ignore[misc]
    """What `Kernel.to_sklearn` returns.

    `theta` holds the logarithm of a positive parameter, and any other parameter as it is.
    """

    def __init__(self, proved_family: Family, **values: float) -> None:
        self.proved_family = proved_family
        self.values = dict(proved_family.start)
        self.set_params(**values)

    def __sklearn_clone__(self) -> "ProvedKernel":
        return type(self)(self.proved_family, **self.values)

    def __getattr__(self, name: str) -> float:
        if name not in vars(self).get("values", ()):
            raise AttributeError(name)
        return self.values[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("values", ()) and not hasattr(type(self), name):
            self.set_params(**{name: value})
        else:
            super().__setattr__(name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"proved_family": self.proved_family, **self.values}

    def set_params(self, **params: Any) -> "ProvedKernel":
        family = params.pop("proved_family", self.proved_family)
        values = (self.values if family == self.proved_family else dict(family.start)) | params
        for name, value in values.items():
            family.require(name, value)
        self.__dict__.update(proved_family=family, values=values)
        return self

    @property
    def hyperparameters(self) -> list[Any]:
        box = self.proved_family.box
        return [
            kernels.Hyperparameter(name, "numeric", self._ends(name) if name in box else "fixed")
            for name in self.values
        ]

    def _ends(self, name: str) -> tuple[float, float]:
        (low, high), start = self.proved_family.ends(name), self.proved_family.start[name]
        reach = max(_REACH, 10 * abs(start))
        least = min(1 / _REACH, start / 10) if self._is_logarithmic(name) else -reach
        return max(low, least), min(high, reach)

    def _is_logarithmic(self, name: str) -> bool:
        return self.proved_family.start[name] > 0 and self.proved_family.box[name].low >= 0

    def _coded(self, name: str, value: float) -> float:
        return math.log(value) if self._is_logarithmic(name) else value

    @property
    def theta(self) -> Floats:
        return np.array([self._coded(name, self.values[name]) for name in self.proved_family.box])

    @theta.setter
    def theta(self, theta: Floats) -> None:
        """An optimiser that ignores the bounds is held at the ends of the proved range."""
        family = self.proved_family
        if len(theta) != len(family.box):
            raise InputError(f"theta needs {len(family.box)} entries, not {len(theta)}")
        values = {
            name: float(np.clip(np.exp(t) if self._is_logarithmic(name) else t, *family.ends(name)))
            for name, t in zip(family.box, theta, strict=True)
        }
        self.set_params(**values)

    @property
    def bounds(self) -> Floats:
        names = self.proved_family.box
        return np.array([[self._coded(name, end) for end in self._ends(name)] for name in names])

    def __call__(
        self, X: ArrayLike, Y: ArrayLike | None = None, eval_gradient: bool = False
    ) -> Any:
        family = self.proved_family
        if not eval_gradient:
            return family.evaluate(X, Y, self.values)[0]
        directions = [
            (moved, by * self.values[name] if self._is_logarithmic(name) else by)
            for name, (moved, by) in zip(family.box, family.along_parameters(), strict=True)
        ]
        gram, *slopes = family.evaluate(X, Y, self.values, directions)
        return gram, np.stack(slopes, axis=-1) if slopes else np.empty((*gram.shape, 0))

    def diag(self, X: ArrayLike) -> Floats:
        return self.proved_family.evaluate(X, None, self.values, paired=True)[0]

    def is_stationary(self) -> bool:
        return self.proved_family.is_stationary

    def __repr__(self) -> str:
        values = "".join(f", {name}={self.values[name]:.3g}" for name in self.proved_family.box)
        return f"ProvedKernel({to_text(self.proved_family.claim.formula)!r}{values})"
