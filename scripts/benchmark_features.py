"""Time feature maps beside SymPy and scikit-learn, on the same input in the same run.

    .venv/bin/python scripts/benchmark_features.py [--repeats 5]

Each pair's results are compared first, so that a wrong answer cannot look fast. A ratio is our
time over the peer's. Contenders take turns, and each one's best time is reported.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import sympy
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.preprocessing import PolynomialFeatures
from sympy.core.cache import clear_cache

import kernelproof as kp

INPUTS, DEGREE = 20, 3
SHAPES = [(10_000, INPUTS, DEGREE), (100, INPUTS, DEGREE), (200_000, 4, 2), (2_000, 100, 2)]
COMPONENTS, GAMMA = 300, 0.05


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


def approximations(repeats: int) -> None:
    rows, unseen = np.split(np.random.default_rng(0).normal(size=(10_500, 10)), [10_000])
    gram = kp.RBF(GAMMA).gram(unseen)
    options = {"gamma": GAMMA, "n_components": COMPONENTS, "random_state": 0}
    for ours, peer in (
        (kp.RandomFourierFeatures(**options), RBFSampler(**options)),
        (kp.NystromFeatures(**options), Nystroem(**options)),
    ):
        maps = (each.fit(rows).transform(unseen) for each in (ours, peer))
        errors = [np.linalg.norm(f @ f.T - gram) / np.linalg.norm(gram) for f in maps]
        race(
            f"fit_transform, {type(ours).__name__} / {type(peer).__name__}",
            lambda ours=ours: ours.fit_transform(rows),
            lambda peer=peer: peer.fit_transform(rows),
            repeats,
        )
        print(f"{'  relative error on unseen rows':<58}{errors[0]:>10.4f}{errors[1]:>10.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    print(f"{'task / peer':<58}{'ours, ms':>10}{'peer, ms':>10}{'ratio':>8}")
    derivation(repeats)
    for shape in SHAPES:
        transform(*shape, repeats)
    approximations(repeats)


if __name__ == "__main__":
    main()
