"""What kernel estimators share: verifying the kernel, checking rows, and making Gram matrices."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from kernelproof.algebra.kernel import Kernel
from kernelproof.bridges.recognition import bridged
from kernelproof.errors import InputError
from kernelproof.estimators import diagnostics, verified
from kernelproof.estimators.arguments import as_input_errors, check_parameters
from kernelproof.estimators.black_box import CalledKernel, called_kernel, refuse
from kernelproof.estimators.kernel_arguments import (
    holds_parameters,
    require_assumed_values_used,
    shared_values,
    with_values,
)
from kernelproof.estimators.objects import are_objects, as_objects, lists_objects
from kernelproof.estimators.outside import ScaledRange, scaled_range
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.numeric.floats import ROUNDING_SLACK
from kernelproof.numeric.underflow import SPOILED, spoiled_row
from kernelproof.tiles.gram import Gram, Indexes, TableGram, formula_gram
from kernelproof.tiles.points import Rows, as_rows, dense
from kernelproof.tiles.rows import RowError
from kernelproof.tiles.workers import Workers, start_workers
from kernelproof.trace.refusal import Untraceable
from kernelproof.unsaid.steady import steadied
from kernelproof.verdicts.verdict import Verdict


class KernelEstimator(BaseEstimator):  # type: ignore[misc]
    _KERNEL_NAMES: tuple[str, ...] = verified.NAMES

    kernel: Kernel | str | Callable[..., Any]
    degree: int
    gamma: float | str | None
    coef0: float
    kernel_params: Mapping[str, float] | None
    domain: str | None
    assume: str | Iterable[str]
    allow_unverified: bool
    timeout: float
    n_jobs: int | None

    verdict_: Verdict | None  # None for a precomputed table
    verified_: bool
    support_: Indexes
    support_vectors_: Rows
    _called: CalledKernel | None = None  # for a function that has no formula
    _scaled: ScaledRange | None = None

    def set_params(self, **params: Any) -> Self:
        """Change arguments of the constructor.

        Args:
            **params: The new values. `kernel__g` sets the parameter g of a formula, a function or
                an object.
        """
        prefix = "kernel__"
        nested = {
            key[len(prefix) :]: params.pop(key) for key in [*params] if key.startswith(prefix)
        }
        super().set_params(**params)
        if holds_parameters(self.kernel):
            self.kernel = with_values(self.kernel, nested)
        elif nested:
            self.kernel_params = {**(self.kernel_params or {}), **nested}
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep)
        own = self.kernel.parameters if isinstance(self.kernel, Kernel) else self.kernel_params
        if deep and isinstance(own, Mapping):
            params |= {f"kernel__{name}": value for name, value in own.items()}
        return params

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _begin(self, X: ArrayLike, y: ArrayLike | None, **checks: bool) -> tuple[Any, NDArray[Any]]:
        """Check the parameters and the data of a fit. Only an estimator without targets lacks y."""
        if hasattr(self, "support_"):
            del self.support_  # so that a failed fit does not leave half of an older one usable
        check_parameters(self.get_params(deep=False))
        if self._has_function() and lists_objects(X):
            rows = as_objects(X)
            with as_input_errors():
                _, y = self._validated(np.zeros((len(rows), 1)), y, **checks)
                del self.n_features_in_
                if hasattr(X, "columns"):
                    validate_data(self, X, skip_check_array=True)
            return rows, np.asarray(y)
        with as_input_errors():
            X, y = self._validated(X, y, accept_sparse="csr", dtype=[float, np.float32], **checks)
        return X, np.asarray(y)

    def _validated(self, X: Any, y: Any, **checks: Any) -> tuple[Any, Any]:
        checked = validate_data(self, X, y, **checks)
        return (checked, ()) if y is None else checked

    def _has_function(self) -> bool:
        """Whether the kernel is the user's own code, which may take rows of any kind."""
        kernel = self.kernel
        return callable(kernel) and not isinstance(kernel, Kernel) and bridged(kernel) is kernel

    def _verify(self, X: Any, weights: Floats) -> Rows:
        """Set `verdict_` and `verified_`, and return the validated X as rows.

        A black box that is allowed gets its verdict in `_training_gram`, from the same calls.
        """
        rows, self._called = X if are_objects(X) else self._as_rows(X), None
        kernel, values = self._kernel_for(rows, weights)
        if kernel == "precomputed":
            self.verdict_ = None
            # The rounding that is forgiven depends on the precision that the table came in.
            table = X if isinstance(X, np.ndarray) else rows
            self.verified_ = verified.require_psd_table(table, self.allow_unverified)
            return rows if np.array_equal(rows, rows.T) else (rows + rows.T) / 2
        if are_objects(rows):
            if self.domain is not None:
                raise InputError("X is not a table of numbers, so it has no domain; leave that out")
            return self._take_black_box(kernel, rows, "X is not a table of numbers")
        try:
            self.verdict_ = verified.verdict_for(
                kernel, rows, self.domain, self.assume, values, self.timeout
            )
        except Untraceable as error:
            obstacle = str(error)
        except InputError:
            if not self._has_function() or self.domain is not None:
                raise
            obstacle = "it does not take other points than the rows"  # it may look them up, say
        else:
            self.verified_ = verified.require_verified(self.verdict_, rows, self.allow_unverified)
            self._scaled = scaled_range(rows, self.verdict_.claim.domain)
            return rows
        return self._take_black_box(kernel, dense(rows), obstacle)

    def _take_black_box(self, kernel: Any, rows: Rows, obstacle: str) -> Rows:
        self._called = called_kernel(kernel, rows, obstacle)
        if not self.allow_unverified:
            refuse(self._called.search(rows, self.timeout))
        return rows

    def _kernel_for(self, rows: Rows, weights: Floats) -> tuple[Any, Mapping[str, float]]:
        """The kernel with every argument applied, and the values of a formula's parameters."""
        kernel, values = self.kernel, dict(self.kernel_params or {})
        is_named = isinstance(kernel, str) and kernel in self._KERNEL_NAMES
        if (self.assume and (is_named or not isinstance(kernel, str))) or (values and is_named):
            raise InputError(
                f"the kernel {kernel} is not a formula with parameters to give values to"
            )
        if not is_named:
            if isinstance(kernel, str):
                require_assumed_values_used(kernel, self.assume, values)
            values |= shared_values(self, lambda: self._gamma_for(rows, weights))
            return (
                (kernel, values) if isinstance(kernel, str) else (with_values(kernel, values), {})
            )
        if kernel == "precomputed":
            if self.domain is not None:
                raise InputError("a precomputed table has no domain; leave that argument out")
            return kernel, {}
        # Under scikit-learn's name, which is the only way to read what "scale" stood for.
        self._gamma = 1.0 if kernel == "linear" else self._gamma_for(rows, weights)
        return verified.named_kernel(str(kernel), self._gamma, self.degree, self.coef0), {}

    def _gamma_for(self, rows: Rows, weights: Floats) -> float:
        if are_objects(rows):
            raise InputError(f"gamma={self.gamma!r} needs a table of numbers; give gamma a number")
        if self.gamma == "scale":
            return verified.scale_gamma(rows, weights)
        return float(1 / rows.shape[1] if self.gamma in (None, "auto") else self.gamma)

    def _training_gram(self, rows: Rows, kept: Indexes, workers: Workers) -> Gram:
        """Warns if the kernel does not suit the rows that are `kept`."""
        if self._called:
            with workers.lent_to_blas():
                table = self._called.table(rows, rows)
            self.verdict_ = self._called.search(rows, self.timeout, table)
            self.verified_ = verified.require_verified(self.verdict_, rows, self.allow_unverified)
            gram: Gram = TableGram((table + table.T) / 2, workers, symmetric=True)
        elif self.verdict_ is None:
            gram = TableGram(rows, workers, symmetric=True)
        else:
            gram = _claim_gram(self.verdict_.claim, rows, rows, self.verified_, workers)
            diagnostics.check_spreads(rows)
        diagnostics.check_contrast(gram, kept)
        return gram

    def _keep_support(self, rows: Rows, support: Indexes) -> None:
        self.support_vectors_ = np.empty((0, 0)) if self.verdict_ is None else rows[support]
        self.support_ = support

    def _weighted_sums(self, rows: Rows, weights: Floats) -> Floats:
        """For each column of weights on the support vectors, the sum of kernels at each row."""
        with start_workers(self.n_jobs) as workers:
            gram = self._support_gram(rows, workers)
            return gram.product(np.arange(len(weights)), weights, np.arange(rows.shape[0]))

    def _new_rows(self, X: Any) -> Rows:
        check_is_fitted(self)
        if self._called and (self._called.dtype is object or lists_objects(X)):
            if hasattr(X, "columns"):
                with as_input_errors():
                    validate_data(self, X, skip_check_array=True, reset=False)
            return as_objects(X)
        shape: tuple[int, ...] = getattr(X, "shape", ())
        if self.verdict_ is None and len(shape) == 2 and shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input: a precomputed table must be "
                f"{shape[0]} × {self.n_features_in_}, with a column for each training row"
            )
        with as_input_errors():
            X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        return dense(X) if self._called else self._as_rows(X)

    def _as_rows(self, X: Any) -> Rows:
        return dense(X) if self.kernel == "precomputed" else as_rows(X)

    def _support_gram(self, rows: Rows, workers: Workers) -> Gram:
        """The kernel between the support vectors and new rows, which a proof must cover."""
        if self._called:
            with workers.lent_to_blas():
                table = self._called.table(self.support_vectors_, rows, self.support_)
            return TableGram(table, workers, symmetric=False)
        if self.verdict_ is None:
            return TableGram(rows[:, self.support_].T, workers, symmetric=False)
        covered = self.verified_ and verified.require_verified(
            self.verdict_, rows, self.allow_unverified, self._scaled
        )
        return _claim_gram(self.verdict_.claim, self.support_vectors_, rows, covered, workers)


def _claim_gram(claim: Claim, left: Rows, right: Rows, is_proved: bool, workers: Workers) -> Gram:
    """Where a proof covers the rows, they lie in its domain and the formula has a value."""
    if (row := spoiled_row(claim.formula, right)) is not None:
        raise RowError("{} " + SPOILED, [row])
    if is_proved:
        return formula_gram(steadied(claim.formula, claim.domain), left, right, np.inf, workers)
    return formula_gram(claim.formula, left, right, ROUNDING_SLACK, workers)
