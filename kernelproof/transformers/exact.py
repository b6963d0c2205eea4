"""The derived feature map, as a scikit-learn transformer."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.features.finite.evaluation import Evaluator
from kernelproof.features.finite.map import FiniteMap
from kernelproof.features.maps import map_of
from kernelproof.features.series.map import SeriesMap, require_truncation
from kernelproof.formula.functions import Floats
from kernelproof.tiles.points import dense
from kernelproof.transformers.transformer import KernelTransformer


class ExactFeatures(KernelTransformer):
    """The features of `feature_map`, for the number of columns that `fit` sees.

    Their inner product is the kernel, or for a power series within a proved bound of it.

    Args:
        kernel: "rbf", "poly" or "linear"; or a `Kernel`, a formula, a catalog name, a Python
            function that can be traced, or a Gaussian-process kernel.
        order: The last power to keep of a power series, which needs one. A finite map takes none.
        radius: Within what distance of the origin the series' error bound must hold. By default it
            just covers the training rows.
        degree: The power of "poly", or the value of any other kernel's parameter `degree`.
        gamma: The coefficient of "rbf" and "poly", or the value of any other kernel's parameter
            `gamma`. "scale" is 1/(columns × variance), and "auto" 1/columns.
        coef0: The constant of "poly", or the value of any other kernel's parameter `coef0`.
        kernel_params: Values for the kernel's parameters, by name. `set_params(kernel__NAME=...)`
            sets one.
        domain: Where to prove the kernel, such as "[0,inf)^n". By default, the widest usual domain
            that holds the rows and has a proof.
        assume: Conditions on a formula's parameters. One such as "g = 0.5" gives a value.
        timeout: Seconds to spend on verifying the kernel.

    Attributes:
        verdict_: The kernel's proof.
        n_components_: The number of features.
        error_: The Frobenius norm of ΦΦᵀ - K over that of K, on up to 300 of the rows.
        max_error_: The largest entry of |ΦΦᵀ - K| on those rows.
        error_bound_: A proved bound on the error of any inner product; 0 for a finite map.
        radius_: Where that bound holds; inf for a finite map.

    Example:
        >>> features = ExactFeatures("dot(x,z)^2").fit([[1, 2], [-1, 3]])
        >>> features.get_feature_names_out(["a", "b"]).tolist()
        ['a^2', 'sqrt(2)*a*b', 'b^2']
    """

    def __init__(
        self,
        kernel: Kernel | str | Callable[..., Any] = "poly",
        *,
        order: int | None = None,
        radius: float | None = None,
        degree: int = 2,
        gamma: float | str = 1.0,
        coef0: float = 1.0,
        kernel_params: Mapping[str, float] | None = None,
        domain: str | None = None,
        assume: str | Iterable[str] = (),
        timeout: float = 10,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.domain = domain
        self.assume = assume
        self.timeout = timeout
        self.order = order
        self.radius = radius

    def _as_rows(self, X: Any) -> Floats:
        return dense(X)

    def _keep_sample(self, rows: Floats) -> None:
        super()._keep_sample(rows)
        try:
            self._sample_errors()  # which shows an overflow at once
        except InputError:
            del self._sample
            raise

    def _prepare(self, rows: Floats) -> None:
        require_truncation(self.order, self.radius)
        radius = self.radius
        if radius is None and self.order is not None:
            radius = float(np.linalg.norm(rows, axis=1).max()) * (1 + 1e-12) or 1.0
        found = map_of(self._claim, self.order, radius, self.timeout)
        if isinstance(found, SeriesMap):
            found.refuse()
        if self.order is not None and found.radius == np.inf:
            raise InputError("the kernel's map is finite, so it takes no order and no radius")
        # The map itself holds caches that need not be pickled, and is quick to derive again.
        self._evaluator: Evaluator = found.evaluator
        self._exact = found.exact
        self.n_components_ = found.count
        self.error_bound_, self.radius_ = found.error_bound, found.radius

    def _features(self, rows: Floats) -> Floats:
        return self._evaluator(rows)

    def _names(self, inputs: list[str] | None) -> list[str]:
        return FiniteMap(self._exact).features_in(inputs)
