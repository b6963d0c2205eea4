"""The kernels that `to_sklearn` and `to_gpytorch` make, which hold their own formula."""

import copy
from typing import Any

import numpy as np

from kernelproof.bridges.bridge import Bridge
from kernelproof.bridges.hyperparameters import Hyperparameters
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr


def is_exported(value: object) -> bool:
    """Not for a subclass, which may compute anything."""
    kind = type(value)
    return kind.__name__ == "ProvedKernel" and kind.__module__.startswith("kernelproof.exports.")


def exported_formula(kernel: Any, path: str, hyperparameters: Hyperparameters) -> Expr:
    family, values = kernel.proved_family, kernel.values
    taken: dict[Expr, Expr] = {
        tree.Param(name): hyperparameters.take(path + name, values[name], bounds).cells.item()
        for name, bounds in family.box.items()
    }
    return tree.substitute(family.claim.formula, taken)


class ExportedBridge(Bridge):
    def __init__(self, kernel: Any) -> None:
        self.kernel, self.__name__ = copy.deepcopy(kernel), type(kernel).__name__
        claim = kernel.proved_family.claim
        self.dimension, self.least_dimension = claim.domain.dimension, claim.least_dimension
        self.why_dimension = f"was proved on {claim.domain}"

    def __call__(self, X: Any, Z: Any, /) -> Any:
        if not hasattr(self.kernel, "forward"):
            return self.kernel(X, Z)
        from kernelproof.trace.tensors.real import call_on_tensors

        return call_on_tensors(self.kernel, np.asarray(X), np.asarray(Z))

    @property
    def is_trainable(self) -> bool:
        return bool(self.kernel.proved_family.box)

    def formula(self, domain: Domain, hyperparameters: Hyperparameters) -> Expr:
        return exported_formula(self.kernel, "", hyperparameters)
