"""What the support vector machines share: the solver's settings, and the fitted attributes."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.utils.validation import check_is_fitted

from kernelproof.errors import InputError
from kernelproof.estimators import diagnostics
from kernelproof.estimators.arguments import row_weights
from kernelproof.estimators.base import KernelEstimator
from kernelproof.formula import tree
from kernelproof.formula.functions import Floats
from kernelproof.solver.problem import Expansion, Settings, Watcher
from kernelproof.tiles.gram import Indexes
from kernelproof.tiles.points import Rows


class SupportVectorEstimator(KernelEstimator):
    _REMEDY = "lower C"  # for a fit that does not converge

    tol: float
    max_iter: int
    shrinking: bool
    cache_size: float
    verbose: bool

    # What predictions use: dense, and with LIBSVM's signs. The names are scikit-learn's, since
    # programs that export its models read them.
    _dual_coef_: Floats
    _n_support: Indexes

    @property
    def coef_(self) -> Any:
        """The normal of each hyperplane, for the linear kernel. Sparse if the rows were."""
        check_is_fitted(self)
        if not self._is_linear():
            raise AttributeError("coef_ exists only for the linear kernel")
        normals = self._like_the_rows(self._support_weights()) @ self.support_vectors_
        if issparse(normals):
            normals.sum_duplicates()  # which SciPy could not do later
        (normals.data if issparse(normals) else normals).flags.writeable = False  # it is a copy
        return normals

    @property
    def n_support_(self) -> Indexes:
        """The number of support vectors, for each class if there are classes."""
        check_is_fitted(self)
        return self._n_support

    @property
    def _orientation(self) -> float:
        """scikit-learn turns LIBSVM's signs round for a classifier with only two classes."""
        return 1.0

    def _support_weights(self) -> Floats:
        """One row for each fitted function, with a weight for every support vector."""
        return self._dual_coef_

    def _is_linear(self) -> bool:
        linear = tree.dot(tree.X, tree.Z), tree.dot(tree.Z, tree.X), tree.multiply(tree.X, tree.Z)
        return self.verdict_ is not None and self.verdict_.claim.formula in linear

    def _like_the_rows(self, values: Floats) -> Any:
        rows = self.support_vectors_
        return type(rows)(values) if issparse(rows) else values

    def _row_weights(self, sample_weight: Any, rows: int) -> Floats:
        return row_weights(sample_weight, rows, drops_negative=True)

    def _settings(self, watcher: Watcher | None) -> Settings:
        limit = None if self.max_iter < 0 else self.max_iter
        return Settings(self.tol, limit, self.shrinking, self.cache_size, watcher)

    def _log(self, name: str, fit: Expansion) -> None:
        if self.verbose:
            outcome = f"{fit.status} in {fit.steps:,} steps, gap {fit.duality_gap:.3g}"
            print(f"{name}: {outcome}", file=sys.stderr)

    def _finish_one(self, name: str, fit: Expansion, rows: Rows) -> None:
        """`_finish`, for a model that is a single function."""
        self._log(name, fit)
        self.n_iter_: Any = int(fit.steps)
        self._finish([fit], rows, fit.points, fit.weights[None], np.array([len(fit.points)]))

    def _finish(
        self,
        fits: Sequence[Expansion],
        rows: Rows,
        support: Indexes,
        coefficients: Floats,
        counts: Indexes,
    ) -> None:
        self.shape_fit_ = rows.shape
        self.dual_objective_ = sum(fit.dual_objective for fit in fits)
        self.duality_gap_ = sum(fit.duality_gap for fit in fits)
        self.converged_ = all(fit.status == "converged" for fit in fits)
        self.fit_status_ = int(not self.converged_)
        self._keep_support(rows, support)
        sign, biases = self._orientation, np.array([fit.bias for fit in fits])
        self._keep_functions(sign * coefficients, sign * biases + 0.0, counts)
        statuses = [fit.status for fit in fits]
        diagnostics.check_status(statuses, self.duality_gap_, self.max_iter, self._REMEDY)

    def _keep_functions(self, coefficients: Floats, intercepts: Floats, counts: Indexes) -> None:
        """The arguments have scikit-learn's signs."""
        self.dual_coef_, self.intercept_ = self._like_the_rows(coefficients), intercepts
        self._dual_coef_, self._n_support = self._orientation * coefficients, counts

    def _new_rows(self, X: Any) -> Rows:
        rows = super()._new_rows(X)
        # Compiled code would read beyond the arrays.
        stored = self.support_ if self.verdict_ is None else self.support_vectors_
        if not self._n_support.sum() == self._dual_coef_.shape[1] == stored.shape[0]:
            raise InputError(
                f"The internal representation of {type(self).__name__} was altered: its support "
                "vectors, their counts and their coefficients do not match"
            )
        return rows

    def _values(self, X: ArrayLike) -> Floats:
        """Of a model that is a single function."""
        rows = self._new_rows(X)
        return np.asarray(self._weighted_sums(rows, self._dual_coef_.T)[0] + self.intercept_[0])
