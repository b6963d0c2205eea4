"""Random features for a kernel that is a function of x - z."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.features.finite.evaluation import require_room
from kernelproof.formula.functions import Floats
from kernelproof.tiles.points import Rows
from kernelproof.transformers.phasors import phasors
from kernelproof.transformers.spectra import spectrum_of
from kernelproof.transformers.transformer import KernelTransformer, generator, require_components

_LARGE_ANGLE = 1e8
_BLOCK_VALUES, _CACHED_VALUES = 1 << 20, 1 << 14  # features at a time: for BLAS, and for the cache


class RandomFourierFeatures(KernelTransformer):
    """Cosines and sines at frequencies drawn from the kernel's spectrum (Bochner's theorem).

    Their inner product is an unbiased estimate of the kernel, whose error falls as
    1/sqrt(n_components). The features are `scale_ * cos(X @ random_weights_ + random_offset_)`.

    Args:
        kernel: A function of x - z: "rbf", a `Kernel`, a formula, a catalog name, a Python function
            that can be traced, or a Gaussian-process kernel.
        n_components: The number of features.
        random_state: A seed or a generator for the frequencies. None draws new ones at each fit.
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

    Example:
        >>> rows = np.random.default_rng(0).normal(size=(50, 2))
        >>> features = RandomFourierFeatures("matern32(l=2)", n_components=5000, random_state=0)
        >>> features.fit(rows).error_ < 0.05
        True
    """

    def __init__(
        self,
        kernel: Kernel | str | Callable[..., Any] = "rbf",
        *,
        n_components: int = 100,
        random_state: Any = None,
        degree: int = 3,
        gamma: float | str = "scale",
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
        self.n_components = n_components
        self.random_state = random_state

    def _prepare(self, rows: Rows) -> None:
        count = require_components(self.n_components)
        require_room(rows.shape[1], count)
        spectrum, random = spectrum_of(self._claim), generator(self.random_state)
        frequencies = np.zeros((-(-count // 2), rows.shape[1]))
        with np.errstate(all="ignore"):
            spectrum.draw(random, np.arange(len(frequencies)), frequencies)
        if not np.isfinite(frequencies).all():
            raise InputError("the kernel's frequencies are beyond the range of floats")
        # Phases a quarter turn apart give cos(w·(x - z)) exactly, and an odd one out on average.
        self._phases = random.uniform(0, 2 * math.pi, len(frequencies))
        self._frequencies = np.ascontiguousarray(frequencies.T)
        self.random_offset_ = (self._phases[:, None] - [0, math.pi / 2]).ravel()[:count]
        self.scale_, self.n_components_ = math.sqrt(2 * spectrum.mass / count), count

    @property
    def random_weights_(self) -> Floats:
        """A column of frequencies for each feature."""
        return np.repeat(self._frequencies, 2, axis=1)[:, : self.n_components_]

    def _features(self, rows: Rows) -> Floats:
        count = self.n_components_
        require_room(rows.shape[0], count)
        features = np.empty((rows.shape[0], count))
        turns, size = self.scale_ * np.exp(1j * self._phases), 1 + _CACHED_VALUES // count
        for start in range(0, len(features), block := 1 + _BLOCK_VALUES // count):
            part = slice(start, start + block)
            angles, out = self._angles(rows[part], start), features[part]
            for first in range(0, len(angles), size):
                pairs = phasors(angles[first : first + size])
                pairs *= turns
                out[first : first + size] = pairs.view(float)[:, :count]
        return features

    def _angles(self, rows: Rows, start: int) -> Floats:
        """`start` is the number of the first row."""
        with np.errstate(all="ignore"):
            angles: Floats = rows @ self._frequencies
            # A heavy tail gives angles so large that they would all count as whole turns.
            if not max(angles.max(), -angles.min()) <= _LARGE_ANGLE:
                np.fmod(angles, 2 * math.pi, out=angles, where=abs(angles) > _LARGE_ANGLE)
                if not (finite := np.isfinite(angles).all(axis=1)).all():
                    row = start + finite.argmin()
                    raise InputError(f"row {row} is too large; scale the data down")
        return angles
