"""Time one entry of a Gram matrix for kernels with elementary functions, beside the RBF's.

    .venv/bin/python scripts/benchmark_entries.py [--columns 1 3 10] [--repeats 7] [--only cos]

Each figure is a kernel's time over the RBF's, on the same rows, in the same precision and on one
thread: for a block of the matrix, and for its product with a column of weights. The RBF's own line
is in nanoseconds. Values are compared with NumPy's first.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np

from kernelproof.formula.claim import read_claim
from kernelproof.numeric.floats import gram_floats
from kernelproof.tiles.gram import Gram, formula_gram
from kernelproof.tiles.workers import Workers
from kernelproof.unsaid.steady import steadied

ROWS, COLUMNS = 192, 1920
RBF = "exp(-norm(x-z)^2/n)"
COSINE = "(dot(x,z) + 1)/sqrt((dot(x,x) + 2)*(dot(z,z) + 2))"
KERNELS = {
    "periodic": "exp(-2*sum(sin(pi*(x-z)/3)^2)/n)",
    "periodic, by cos": "exp(sum(cos(x-z) - 1)/n)",
    "locally periodic": f"exp(-2*sum(sin(pi*(x-z)/3)^2)/n)*{RBF}",
    "cos of a sum": "cos(sum(x-z))",
    "sum of cos": "sum(cos(x-z))",
    "product of cos": "prod(cos(x-z))",
    "spectral, one part": f"{RBF}*cos(2*sum(x-z))",
    "spectral, by coordinate": "prod(exp(-(x-z)^2/n)*cos(2*(x-z)))",
    "cos of the distance": "cos(norm(x-z))",
    "sin of the product": "sin(dot(x,z))",
    "sinc": "sinc(norm(x-z))",
    "sigmoid": "tanh(dot(x,z)/n + 1)",
    "erf": "erf(dot(x,z)/n)",
    "erfc": "erfc(norm(x-z))",
    "tan": "tan(dot(x,z)/(9*n))",
    "sinh": "sinh(dot(x,z)/n)",
    "sech": "1/cosh(norm(x-z))",
    "atan": "atan(dot(x,z))",
    "arc-cosine": f"1 - acos({COSINE})/pi",
    "neural network": f"asin({COSINE})",
    "rational quadratic": "(1 + norm(x-z)^2)^(-0.7)",
    "powered exponential": "exp(-norm(x-z)^1.3)",
}


def tasks(formula: str, points: np.ndarray) -> list[Callable[[], object]]:
    claim = read_claim(formula, f"R^{points.shape[1]}")
    expr = steadied(claim.formula, claim.domain)
    gram = formula_gram(expr, points, points, np.inf, Workers())
    rows, columns, weights = np.arange(ROWS), np.arange(COLUMNS), np.ones((ROWS, 1))
    expected = gram_floats(expr, points[:20], points, slack=np.inf)
    np.testing.assert_allclose(gram.block(rows[:20], columns), expected, rtol=1e-9, atol=1e-12)

    def both(own: Gram) -> list[Callable[[], object]]:
        values = np.empty((ROWS, COLUMNS), own.real)
        return [
            lambda: own.fill(rows, columns, values),
            lambda: own.product(rows, weights, columns),
        ]

    return both(gram) + both(gram.rough or gram)


def best_times(contenders: list[Callable[[], object]], repeats: int) -> np.ndarray:
    times = np.empty((repeats, len(contenders)))
    for turn, place in np.ndindex(times.shape):
        start = time.thread_time()
        contenders[place]()
        times[turn, place] = time.thread_time() - start
    return times.min(axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--columns", type=int, nargs="+", default=[1, 3, 10])
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--only", default="", help="kernels whose name holds this")
    options = parser.parse_args()
    for width in options.columns:
        points = np.random.default_rng(0).normal(size=(COLUMNS, width))
        titles = "block, 64", "product, 64", "block, 32", "product, 32"
        print(f"\n{f'{width} column(s)':<26}" + "".join(f"{title:>13}" for title in titles))
        peer = tasks(RBF, points)
        show("RBF, ns", best_times(peer, options.repeats) * 1e9 / (ROWS * COLUMNS))
        for name, formula in KERNELS.items():
            if options.only in name:
                times = best_times(tasks(formula, points) + peer, options.repeats)
                show(name, np.divide(*np.split(times, 2)))


def show(name: str, figures: np.ndarray) -> None:
    print(f"{name:<26}" + "".join(f"{figure:>13.2f}" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
