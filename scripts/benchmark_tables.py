"""Time the verdicts on tables, the nearest correlation matrix and the reader, beside their peers.

    .venv/bin/python scripts/benchmark_tables.py [DATA_FOLDER] [--only rbf reading] [--repeats 3]

The cases `bccd16` and `usgs13` need the matrices of those names in DATA_FOLDER/matrices. A ratio is
the peer's time over ours, each the best of its repeats, on the same input in the same run.
The case `streaming` measures memory instead.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

import kernelproof as kp
from kernelproof.files.table_file import read_table
from kernelproof.formula.functions import Floats

PROJECTION_TOLERANCE = 1e-8  # on the relative change in one round


class Case(NamedTuple):
    name: str
    ours: Callable[[], Any]
    peer_name: str
    peer: Callable[[], Any]
    describe: Callable[[Any, Any], str]


def alternating_projections(matrix: Floats) -> tuple[Floats, int]:
    """The nearest correlation matrix with Dykstra's correction, and how many rounds it took."""
    unit, correction, rounds = matrix, np.zeros_like(matrix), 0
    while True:
        values, vectors = np.linalg.eigh(corrected := unit - correction)
        factor = vectors[:, values > 0] * np.sqrt(values[values > 0])
        semidefinite = factor @ factor.T
        correction, previous, unit = semidefinite - corrected, unit, semidefinite.copy()
        np.fill_diagonal(unit, 1)
        rounds += 1
        change = max(np.linalg.norm(unit - previous), np.linalg.norm(unit - semidefinite))
        if change <= PROJECTION_TOLERANCE * np.linalg.norm(unit):
            return unit, rounds


def verdict_case(name: str, matrix: Floats) -> Case:
    def describe(verdict: Any, eigenvalues: Floats) -> str:
        text = f"{verdict.status}; smallest eigenvalue {eigenvalues[0]:.2g}"
        if witness := verdict.witness:
            largest = max(map(abs, witness.coefficients))
            return f"{text}; {len(witness.rows)} items, weights up to {largest}"
        return text

    ours, peer = partial(kp.verify_table, matrix), partial(np.linalg.eigvalsh, matrix)
    return Case(name, ours, "eigvalsh", peer, describe)


def correlation_case(name: str, matrix: Floats) -> Case:
    def describe(repair: Any, projected: tuple[Floats, int]) -> str:
        theirs = np.linalg.norm(projected[0] - matrix)
        return f"distance {repair.distance:.6f}; theirs {theirs:.6f} in {projected[1]} rounds"

    ours = partial(kp.repair_table, matrix, "correlation")
    return Case(name, ours, "projections", partial(alternating_projections, matrix), describe)


def rbf_cases(_: Path | None) -> Iterator[Case]:
    """In 2 dimensions the table is singular in floats; in 10 it is definite."""
    for dimension in 2, 10:
        points = np.random.default_rng(0).normal(size=(4000, dimension))
        yield verdict_case(f"RBF 4000, {dimension} dimensions", rbf_kernel(points))


def bccd16_cases(folder: Path | None) -> Iterator[Case]:
    if folder:
        matrix = np.array(read_table(folder / "matrices/higham_bccd16.mat")[0])
        yield verdict_case("bccd16", matrix)


def usgs13_cases(folder: Path | None) -> Iterator[Case]:
    if folder:
        entries = read_table(folder / "matrices/higham_usgs13.csv").entries
        yield correlation_case("correlation, usgs13", np.array(entries, dtype=float))


def correlation_cases(_: Path | None) -> Iterator[Case]:
    upper = np.triu(np.random.default_rng(0).uniform(-1, 1, (500, 500)), 1)
    yield correlation_case("correlation, random 500", upper + upper.T + np.eye(500))


def reading_cases(_: Path | None) -> Iterator[Case]:
    """The peer keeps no exact digits and proves nothing, so this shows what those cost."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        points = np.random.default_rng(0).normal(size=(1000, 10))
        for form in "%.15g", "%.18e", "%.6f":
            np.savetxt(path, rbf_kernel(points), form, ",")
            yield Case(
                f"CSV 1000, {form}",
                lambda: kp.verify_table(read_table(path).entries),
                "loadtxt, eigvalsh",
                lambda: np.linalg.eigvalsh(np.loadtxt(path, delimiter=",")),
                lambda verdict, _: verdict.status,
            )


def streaming(rows: int) -> str:
    """The peak memory of `predict` on a large file, beside that on a small one. Needs Unix."""
    points = np.random.default_rng(0).normal(size=(1000, 10))
    np.savetxt(block := io.StringIO(), points, "%.6f", ",")
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        model, data, labels = (Path(folder) / name for name in ("model", "data", "labels"))
        kp.save(kp.SVC().fit(points[:100], points[:100, 0] > 0), model)
        for count in len(points), rows:
            with data.open("w") as file:
                file.writelines([block.getvalue()] * (count // len(points)))
            command = [sys.executable, "-c", COMMAND, "predict", model, data]
            peak = int(subprocess.check_output([sys.executable, "-c", MEASURE, labels, *command]))
            megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
            count_printed = labels.read_bytes().count(b"\n") - 1
            peaks.append(f"{count_printed:,} labels in {megabytes:.0f} MB")
    return "predict, 10 columns: " + "; ".join(peaks)


CASES = {
    "rbf": rbf_cases,
    "bccd16": bccd16_cases,
    "usgs13": usgs13_cases,
    "correlation": correlation_cases,
    "reading": reading_cases,
}
NAMES = [*CASES, "streaming"]
STREAMED_ROWS = 2_000_000
COMMAND = "from kernelproof.cli.main import main; main()"
# A process counts its parent's memory in its own peak, so a small one starts the command.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[2:], stdout=open(sys.argv[1], "w"), check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    kp.verify_table(kp.repair_table([[1, 2], [2, 1]], "correlation").matrix)  # loads the modules
    print(f"{'case':28}{'ours':>8}  {'peer':18}{'theirs':>8}{'ratio':>7}  result")
    for name in options.only:
        if name == "streaming":
            print(streaming(STREAMED_ROWS))
            continue
        for case in CASES[name](options.folder):
            ours, result = timed(case.ours, options.repeats)
            theirs, reference = timed(case.peer, options.repeats)
            times = f"{ours:7.3f}s  {case.peer_name:18}{theirs:7.3f}s{theirs / ours:7.1f}"
            print(f"{case.name:28}{times}  {case.describe(result, reference)}", flush=True)


if __name__ == "__main__":
    main()
