"""Time feature maps beside SymPy and scikit-learn, on the same input in the same run.

    .venv/bin/python scripts/benchmark_features.py [--repeats 5] [--only exact|approximate|pairs]

Each pair's results are compared first, so that a wrong answer cannot look fast. A ratio is our
time over the peer's. Contenders take turns, and each one's best time is reported.
"""

import argparse
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
import scipy.special
import sympy
from sklearn.decomposition import KernelPCA
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import PolynomialFeatures
from sympy.core.cache import clear_cache

import kernelproof as kp

INPUTS, DEGREE = 20, 3
SHAPES = [(10_000, INPUTS, DEGREE), (100, INPUTS, DEGREE), (200_000, 4, 2), (2_000, 100, 2)]
APPROXIMATED = [  # rows, columns, the share of entries that are not 0, features
    (10_000, 10, 1, 300),
    (200, 5, 1, 100),
    (2_000, 20, 1, 100),
    (100_000, 20, 1, 100),
    (5_000, 784, 1, 500),
    (4_000, 10, 1, 1_000),
    (5_000, 20_000, 0.002, 300),
]
UNSEEN = 500


def race(name: str, ours: Callable[[], object], peer: Callable[[], object], repeats: int) -> None:
    times: list[list[float]] = [[], []]
    for _ in range(repeats):
        for taken, contender in zip(times, (ours, peer), strict=True):
            clear_cache()  # or SymPy would only look its last answer up
            start = time.perf_counter()
            contender()
            taken.append(time.perf_counter() - start)
    own, other = map(min, times)
    print(f"{name:<58}{own * 1e3:>10.2f}{other * 1e3:>10.2f}{own / other:>8.3f}", flush=True)


def derivation(repeats: int) -> None:
    """Ours includes proving the formula, checking the map and writing every feature as text."""
    x, z = (sympy.symbols(f"{name}1:{INPUTS + 1}") for name in "xz")

    def derive() -> list[str]:
        return kp.feature_map(f"(dot(x,z) + 1)^{DEGREE}", dim=INPUTS).features

    def expand() -> sympy.Expr:
        return sympy.expand((sum(a * b for a, b in zip(x, z, strict=True)) + 1) ** DEGREE)

    assert len(derive()) == len(expand().args)
    race(f"derive, degree {DEGREE} in {INPUTS} inputs / sympy.expand", derive, expand, repeats)


def transform(count: int, inputs: int, degree: int, repeats: int) -> None:
    rows = np.random.default_rng(0).normal(size=(count, inputs))
    ours = kp.ExactFeatures(kp.Polynomial(degree)).fit(rows)
    scales = ours.transform(np.ones((1, inputs)))
    for order in "CF":
        peer = PolynomialFeatures(degree, order=order).fit(rows)
        np.testing.assert_allclose(ours.transform(rows[:50]), scales * peer.transform(rows[:50]))
        race(
            f"transform {count:,} x {inputs}, degree {degree} / PolynomialFeatures({order})",
            lambda: ours.transform(rows),
            lambda peer=peer: peer.transform(rows),
            repeats,
        )


def sample(count: int, width: int, density: float) -> Any:
    random = np.random.default_rng(0)
    if density < 1:
        return scipy.sparse.random_array((count, width), density=density, format="csr", rng=random)
    return random.normal(size=(count, width))


def approximations(count: int, width: int, density: float, components: int, repeats: int) -> None:
    """Each fit has a new gamma, so that ours includes proving the kernel."""
    table = sample(count + UNSEEN, width, density)
    rows, unseen, gamma = table[:count], table[count:], 0.5 / (width * density)
    gram = rbf_kernel(unseen, gamma=gamma)
    options = {"gamma": gamma, "n_components": components, "random_state": 0}
    print(f"{count:,} x {width:,}{', sparse' * (density < 1)}, to {components} features")
    for pair in (
        (kp.RandomFourierFeatures(**options), RBFSampler(**options)),
        (kp.NystromFeatures(**options), Nystroem(**options)),
    ):
        maps = (each.fit(rows).transform(unseen) for each in pair)
        errors = [np.linalg.norm(f @ f.T - gram) / np.linalg.norm(gram) for f in maps]
        names = " / ".join(type(each).__name__ for each in pair)
        fits = (partial(refit, each, rows) for each in pair)
        race(f"  fit_transform, {names}", *fits, repeats)
        race("    transform", *(partial(each.transform, rows) for each in pair), repeats)
        print(f"{'    relative error on unseen rows':<58}{errors[0]:>10.4f}{errors[1]:>10.4f}")


def refit(transformer: Any, rows: Any) -> object:
    return transformer.set_params(gamma=transformer.gamma * 1.001).fit_transform(rows)


def pair_by_pair(repeats: int) -> None:
    """scikit-learn calls a kernel that it does not know once for each pair of rows."""

    def matern(x: np.ndarray, z: np.ndarray) -> float:
        u = np.sqrt(1.6) * np.linalg.norm(x - z)
        return 2**0.2 / math.gamma(0.8) * u**0.8 * scipy.special.kv(0.8, u) if u else 1.0

    def chi2(x: np.ndarray, z: np.ndarray) -> float:
        return np.exp(-np.sum(np.where(x + z == 0, 0, (x - z) ** 2 / (x + z))))

    rows = np.random.default_rng(0).random((200, 10))
    for name, kernel, by_hand in (
        ("RBF", kp.RBF(0.5), lambda x, z: np.exp(-0.5 * np.sum((x - z) ** 2))),
        ("cubic", kp.Polynomial(3), lambda x, z: (np.dot(x, z) + 1) ** 3),
        ("intersection", kp.Intersection(), lambda x, z: np.minimum(x, z).sum()),
        ("periodic", kp.Periodic(), lambda x, z: np.exp(-2 * np.sum(np.sin(np.pi * (x - z)) ** 2))),
        ("Matern(0.8)", kp.Matern(0.8), matern),
        ("chi2", kp.Chi2(), chi2),
    ):
        fits = [partial(KernelPCA(2, kernel=k).fit, rows) for k in (kernel, by_hand)]
        np.testing.assert_allclose(*(fit().eigenvalues_ for fit in fits))
        race(f"KernelPCA on 200 x 10, {name} / a NumPy function", *fits, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=["exact", "approximate", "pairs"])
    options = parser.parse_args()
    repeats = options.repeats
    print(f"{'task / peer':<58}{'ours, ms':>10}{'peer, ms':>10}{'ratio':>8}")
    if options.only in (None, "exact"):
        derivation(repeats)
        for shape in SHAPES:
            transform(*shape, repeats)
    if options.only in (None, "approximate"):
        for job in APPROXIMATED:
            approximations(*job, repeats)
    if options.only in (None, "pairs"):
        pair_by_pair(repeats)


if __name__ == "__main__":
    main()
