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
from kernelproof.transformers.transformer import KernelTransformer


class ExactFeatures(KernelTransformer):
    """The features of `feature_map`, for the number of columns that `fit` sees.

    A power series needs an `order`. Then `error_bound_` is proved for all rows within `radius_`
    of the origin, which is `radius` or else just covers the training rows. For a finite map they
    are 0 and inf. See `KernelTransformer` for the other parameters and attributes.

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
