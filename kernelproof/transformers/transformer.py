"""What the scikit-learn transformers share: a verified kernel, checked rows, a measured error."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from kernelproof.errors import InputError
from kernelproof.estimators import verified
from kernelproof.estimators.arguments import as_input_errors, check_parameters
from kernelproof.estimators.base import KernelEstimator
from kernelproof.features.claims import in_dimension
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.tiles.plain import PlainBlocks
from kernelproof.tiles.points import Rows, rows_outside
from kernelproof.unsaid.steady import steadied

_MEASURED_ROWS = 300
_MEASURED_VALUES = 1 << 23  # of features, so that a long map measures fewer rows


@dataclass
class _Sample:
    """Training rows, until their errors are first asked for: measuring can outlast a small fit."""

    rows: Rows
    table: Floats | None  # their Gram matrix, if it was precomputed
    errors: tuple[float, float] | None = None


class KernelTransformer(TransformerMixin, KernelEstimator):  # type: ignore[misc]
    """Rows to features whose inner products give a kernel, exactly or nearly."""

    _KERNEL_NAMES = tuple(name for name in verified.NAMES if name != "precomputed")
    allow_unverified = False  # what is not a kernel has no features

    n_components_: int
    _sample: _Sample

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Verify the kernel, and make its features.

        Args:
            X: Rows, dense or sparse. For "precomputed", their Gram matrix.
            y: Unused; a pipeline passes it.

        Returns:
            The transformer itself.

        Raises:
            InputError: An argument or the data cannot be used.
            NotAKernelError: The kernel is refuted, or undefined on its domain.
            UnprovedKernelError: It is neither proved nor refuted.
        """
        rows = self._verified_rows(X)
        self._prepare(rows)
        self._keep_sample(rows)
        return self

    @property
    def error_(self) -> float:
        """The Frobenius norm of ΦΦᵀ - K over that of K, on up to 300 of the rows."""
        return self._sample_errors()[1]

    @property
    def max_error_(self) -> float:
        """The largest entry of |ΦΦᵀ - K| on those rows."""
        return self._sample_errors()[0]

    def transform(self, X: ArrayLike) -> Floats:
        """Map rows to their features.

        Args:
            X: Rows in the domain of the proof, with the training columns. For "precomputed", the
                kernel between them and the training rows.

        Returns:
            A row of `n_components_` features for each.
        """
        return self._features(self._rows(X))

    def measure_error(self, X: ArrayLike) -> float:
        """Compare the features with the kernel on other rows, such as a test set.

        Args:
            X: The rows. It takes len(X)² values of the kernel.

        Returns:
            The figure of `error_` for these rows.
        """
        rows = self._rows(X)
        if self.verdict_ is None:
            raise InputError(
                "measure_error needs the kernel among the new rows, which a precomputed table lacks"
            )
        return self._errors(rows, self._gram_of(rows))[1]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the features.

        Args:
            input_features: Names of the columns. By default, those of the data frame that was
                fitted.

        Returns:
            A name for each feature.
        """
        check_is_fitted(self)
        fitted = getattr(self, "feature_names_in_", None)
        names = fitted if input_features is None else list(input_features)
        # scikit-learn's checks look for the opening words of these messages.
        if fitted is not None and names is not None and list(fitted) != list(names):
            raise InputError("input_features is not equal to feature_names_in_")
        if names is not None and len(names) != self.n_features_in_:
            raise InputError(
                "input_features should have length equal to number of features "
                f"({self.n_features_in_}), got {len(names)}"
            )
        return np.array(self._names(None if names is None else list(names)), dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_sample")

    def __getstate__(self) -> Any:
        if self.__sklearn_is_fitted__():
            self._sample_errors()  # so that no stored transformer holds the sample's rows
        return super().__getstate__()

    def _verified_rows(self, X: ArrayLike) -> Rows:
        if hasattr(self, "_sample"):
            del self._sample  # so that a failed fit does not leave half of an older one usable
        check_parameters(self.get_params(deep=False))
        if self.kernel == "precomputed" and self.kernel not in self._KERNEL_NAMES:
            raise InputError(
                "these features need the kernel itself; NystromFeatures takes a precomputed table"
            )
        with as_input_errors():
            table = validate_data(self, X, accept_sparse="csr", dtype=[float, np.float32])
        rows = self._verify(table, np.ones(table.shape[0]))
        if self.verdict_ is not None:
            self._claim: Claim = in_dimension(self.verdict_.claim, rows.shape[1])
        return rows

    @property
    def _formula(self) -> Expr:
        return steadied(self._claim.formula, self._claim.domain)

    def _rows(self, X: ArrayLike) -> Rows:
        rows = self._new_rows(X)
        if self.verdict_ is not None and len(outside := rows_outside(self._claim.domain, rows)):
            where = f"{self._claim.domain}, where the kernel is proved"
            raise InputError(f"row {outside[0]} of X is outside {where}")
        return rows

    def _keep_sample(self, rows: Rows) -> None:
        size = min(_MEASURED_ROWS, max(2, _MEASURED_VALUES // max(1, self.n_components_)))
        chosen = np.random.default_rng(0).permutation(rows.shape[0])[:size]
        own = rows[chosen]
        self._sample = _Sample(own, own[:, chosen] if self.verdict_ is None else None)

    def _sample_errors(self) -> tuple[float, float]:
        sample = self._sample
        rows, table = sample.rows, sample.table
        if sample.errors is None:
            sample.errors = self._errors(rows, self._gram_of(rows) if table is None else table)
            sample.rows = sample.table = None
        return sample.errors

    def _gram_of(self, rows: Rows) -> Floats:
        every = np.arange(rows.shape[0])
        gram = np.empty((len(every), len(every)))
        PlainBlocks(self._formula, rows, rows, np.inf).fill(every, every, gram)
        return gram

    def _errors(self, rows: Rows, gram: Floats) -> tuple[float, float]:
        """The largest error, and the relative one."""
        if not np.isfinite(gram).all():
            raise InputError("the kernel overflows on these rows; scale the data down")
        scale = float(abs(gram).max()) or 1.0  # so that squares do not overflow
        features = self._features(rows)
        gap = (features @ features.T - gram) / scale
        relative = np.linalg.norm(gap) / (np.linalg.norm(gram / scale) or 1.0)
        return float(abs(gap).max() * scale), float(relative)

    def _names(self, inputs: list[str] | None) -> list[str]:
        return [f"{type(self).__name__.lower()}{i}" for i in range(self.n_components_)]

    def _prepare(self, rows: Rows) -> None:
        """Set `n_components_`, and whatever `_features` needs."""
        raise NotImplementedError

    def _features(self, rows: Rows) -> Floats:
        raise NotImplementedError


def require_components(count: object) -> int:
    if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < 1:
        raise InputError(f"n_components must be a whole number, 1 or more, not {count!r}")
    return int(count)


def generator(random_state: Any) -> np.random.Generator:
    """From whatever scikit-learn takes as a `random_state`, or a generator."""
    if isinstance(random_state, np.random.Generator):
        return random_state
    with as_input_errors():
        return np.random.default_rng(check_random_state(random_state).randint(2**31, size=4))
