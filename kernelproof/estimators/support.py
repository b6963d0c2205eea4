"""What the support vector classifier and regressor share."""

import sys
from collections.abc import Sequence

import numpy as np
from sklearn.utils.validation import check_is_fitted

from kernelproof.estimators import diagnostics
from kernelproof.estimators.base import KernelEstimator
from kernelproof.formula import tree
from kernelproof.formula.functions import Floats
from kernelproof.solver.problem import Expansion, Settings, Watcher
from kernelproof.tiles.gram import Indexes
from kernelproof.tiles.points import Rows


class SupportVectorEstimator(KernelEstimator):
    tol: float
    max_iter: int
    shrinking: bool
    cache_size: float
    verbose: bool

    @property
    def coef_(self) -> Floats:
        """The normal of each hyperplane, for the linear kernel."""
        check_is_fitted(self)
        if not self._is_linear():
            raise AttributeError("coef_ exists only for the linear kernel")
        return np.asarray(self._support_weights() @ self.support_vectors_)

    def _support_weights(self) -> Floats:
        """One row for each fitted function, with a weight for every support vector."""
        raise NotImplementedError

    def _is_linear(self) -> bool:
        linear = tree.dot(tree.X, tree.Z), tree.dot(tree.Z, tree.X), tree.multiply(tree.X, tree.Z)
        return self.verdict_ is not None and self.verdict_.claim.formula in linear

    def _settings(self, watcher: Watcher | None) -> Settings:
        limit = None if self.max_iter < 0 else self.max_iter
        return Settings(self.tol, limit, self.shrinking, self.cache_size, watcher)

    def _log(self, name: str, fit: Expansion) -> None:
        if self.verbose:
            outcome = f"{fit.status} in {fit.steps:,} steps, gap {fit.duality_gap:.3g}"
            print(f"{name}: {outcome}", file=sys.stderr)

    def _finish(self, fits: Sequence[Expansion], rows: Rows, support: Indexes) -> None:
        self.shape_fit_ = rows.shape
        self.dual_objective_ = sum(fit.dual_objective for fit in fits)
        self.duality_gap_ = sum(fit.duality_gap for fit in fits)
        self.converged_ = all(fit.status == "converged" for fit in fits)
        self.fit_status_ = int(not self.converged_)
        self._keep_support(rows, support)
        diagnostics.check_status([fit.status for fit in fits], self.duality_gap_)
