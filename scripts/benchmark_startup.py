"""Time whole commands, beside importing SymPy, NumPy and NetworkX.

    .venv/bin/python scripts/benchmark_startup.py [--runs 7]

Exits 1 if an easy `verify` takes more than twice as long as those imports.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIMIT = 2.0
PEER = "import sympy, numpy, networkx"
EASY = {
    "verify, proved": ["verify", "exp(-g*norm(x-z)^2)", "--assume", "g > 0"],
    "verify, refuted, with hints": ["verify", "min(x,z)"],
    "verify --html": ["verify", "(dot(x,z)+1)^2", "--html", "page.html"],
}


def seconds(command: list[str], folder: str) -> float:
    # Users have compiled modules. A cache of our own gives them to both sides, and to no one else.
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    elapsed = time.perf_counter() - start
    if ended.returncode not in (0, 1) or ended.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{ended.stderr}")
    return elapsed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=7)
    runs = parser.parse_args().runs
    program = str(Path(sys.executable).with_name("kernelproof"))
    commands = {
        PEER: [sys.executable, "-c", PEER],
        "--help": [program, "--help"],
        **{name: [program, *arguments] for name, arguments in EASY.items()},
    }
    with tempfile.TemporaryDirectory() as folder:
        # Taking turns spreads other load evenly. The first round only fills the cache.
        rounds = [[seconds(c, folder) for c in commands.values()] for _ in range(runs + 1)][1:]
    medians = dict(zip(commands, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    for name, median in medians.items():
        print(f"{name:32} {median:5.2f} s  {median / medians[PEER]:5.2f} x")
    return int(any(medians[name] > LIMIT * medians[PEER] for name in EASY))


if __name__ == "__main__":
    sys.exit(main())
