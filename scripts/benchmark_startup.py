"""Time whole commands: beside importing SymPy, NumPy and NetworkX, and just after installing.

    .venv/bin/python scripts/benchmark_startup.py [DATA] [--runs 7] [--parts imports install]

Exits 1 if an easy `verify` takes more than twice as long as those imports, or a job on DATA more
than twice as long with Numba's cache empty as it does later. With no DATA, the rows are synthetic.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

LIMIT = 2.0
PROGRAM = str(Path(sys.executable).with_name("kernelproof"))
PEER = "import sympy, numpy, networkx"
EASY = {
    "verify, proved": ["verify", "exp(-g*norm(x-z)^2)", "--assume", "g > 0"],
    "verify, refuted, with hints": ["verify", "min(x,z)"],
    "verify --html": ["verify", "(dot(x,z)+1)^2", "--html", "page.html"],
}


def seconds(command: list[str], folder: str, **variables: str) -> float:
    # Users have compiled modules. A cache of our own gives them to both sides, and to no one else.
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
    environment |= {"KERNELPROOF_COMPILE": "", **variables}
    start = time.perf_counter()
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    elapsed = time.perf_counter() - start
    if ended.returncode not in (0, 1) or "Traceback" in ended.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{ended.stderr}")
    return elapsed


def medians(rounds: list[list[float]]) -> list[float]:
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def beside_imports(folder: str, runs: int) -> float:
    """Prints its table, and returns the worst ratio. So does the next."""
    commands = {
        PEER: [sys.executable, "-c", PEER],
        "--help": [PROGRAM, "--help"],
        **{name: [PROGRAM, *arguments] for name, arguments in EASY.items()},
    }
    # Taking turns spreads other load evenly. The first round only fills the cache.
    rounds = [[seconds(c, folder) for c in commands.values()] for _ in range(runs + 1)][1:]
    times = dict(zip(commands, medians(rounds), strict=True))
    for name, median in times.items():
        print(f"{name:32} {median:5.2f} s  {median / times[PEER]:5.2f} x")
    return max(times[name] for name in EASY) / times[PEER]


def after_installing(folder: str, runs: int, data: str) -> float:
    """A small job leaves nothing compiled, so the first run is also held against one that finds
    all the compiled code that it can use."""
    jobs = {
        "fit": ["fit", data],
        "fit --test --plot -o": ["fit", data, "--test", data, "--plot", "fit.png", "-o", "model"],
        "predict": ["predict", "model", data],
        "fit --grid, 30 fits": ["fit", data, "--grid", "C=0.1,1,10", "--grid", "g=0.01,0.1"],
        "fit --task regress": ["fit", data, "--task", "regress"],
    }
    full, worst = tempfile.mkdtemp(dir=folder), 0.0
    print(f"{'':24}{'first':>9}{'second':>9}{'compiled':>10}  first / the quicker")
    for name, arguments in jobs.items():
        command = [PROGRAM, *arguments]
        seconds(command, folder, NUMBA_CACHE_DIR=full, KERNELPROOF_COMPILE="always")
        rounds = [
            [seconds(command, folder, NUMBA_CACHE_DIR=cache) for cache in (empty, empty, full)]
            for empty in (tempfile.mkdtemp(dir=folder) for _ in range(runs))
        ]
        first, second, compiled = medians(rounds)
        ratio = first / min(second, compiled)
        print(f"{name:24}{first:7.2f} s{second:7.2f} s{compiled:8.2f} s  {ratio:5.2f} x")
        worst = max(worst, ratio)
    return worst


def synthetic(folder: str) -> Path:
    """The size of LIBSVM's heart_scale."""
    rows, path = np.random.default_rng(0).normal(size=(270, 14)), Path(folder, "data.csv")
    rows[:, -1] = rows[:, 0] + rows[:, -1] > rows[:, 1] ** 2
    np.savetxt(path, rows, "%g", delimiter=",")
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, help="a small file with numbers as labels")
    parser.add_argument("--runs", type=int, default=7)
    parts = ["imports", "install"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options, ratios = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        if "imports" in options.parts:
            ratios.append(beside_imports(folder, options.runs))
        if "install" in options.parts:
            data = (options.data or synthetic(folder)).resolve()
            ratios.append(after_installing(folder, options.runs, str(data)))
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
