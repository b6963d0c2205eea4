"""Count verdicts on labelled formulas, beside the usual check of random Gram matrices.

    .venv/bin/python scripts/benchmark_verdicts.py [FILE.jsonl ...]

Each line has formula, domain, assume and truth ("psd" or "not_psd"). The default is the catalog.
scripts/data/survey.jsonl has 100 model-labelled formulas from many fields.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from kernelproof.budget import Budget
from kernelproof.falsify.settings import Settings
from kernelproof.formula.claim import Claim, read_claim
from kernelproof.kernels.catalog import entries
from kernelproof.numeric.floats import gram_floats
from kernelproof.numeric.spaces import contains_rows
from kernelproof.verdicts.decision import verify_claim

MATRICES, POINTS, TOLERANCE = 100, 20, 1e-9


def random_matrices_object(claim: Claim) -> bool:
    """Whether one of some random Gram matrices is asymmetric or has a negative eigenvalue."""
    rng = np.random.default_rng(0)
    settings = Settings(claim, (), Budget())
    spaces = [space for space in settings.spaces if space.dimension <= 5] or settings.spaces[:1]
    for _ in range(MATRICES):
        space = spaces[rng.integers(len(spaces))]
        points = space.fit(rng.normal(size=(POINTS, space.freedom)))
        points = points[contains_rows(claim.domain, points)]
        gram = gram_floats(claim.formula, points, points, settings.draw(space.dimension, rng))
        if len(gram) and np.isfinite(gram).all():
            slack = TOLERANCE * abs(gram).max()
            if abs(gram - gram.T).max() > slack or np.linalg.eigvalsh(gram)[0] < -slack:
                return True
    return False


def read_cases(paths: list[Path]) -> list[dict[str, Any]]:
    if paths:
        return [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    return [
        {**vars(entry), "truth": "not_psd" if "not kernels" in entry.family else "psd"}
        for entry in entries().values()
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path)
    cases = read_cases(parser.parse_args().files)
    wrong = 0
    for truth, expected in (("psd", "proved"), ("not_psd", "refuted")):
        claims = [
            read_claim(c["formula"], c["domain"], c["assume"]) for c in cases if c["truth"] == truth
        ]
        if not claims:
            continue
        verdicts = [verify_claim(claim) for claim in claims]
        right = [verdict for verdict in verdicts if verdict.status == expected]
        unknown = sum(verdict.status == "unknown" for verdict in verdicts)
        faults = len(claims) - len(right) - unknown
        wrong += faults
        seconds = [verdict.seconds for verdict in verdicts]
        print(f"{len(claims)} formulas labelled {truth}")
        print(f"  {expected} {len(right)}, unknown {unknown}, wrong {faults}")
        print(f"  seconds: median {statistics.median(seconds):.3f}, longest {max(seconds):.2f}")
        if sizes := [(len(v.witness.points), v.seconds) for v in right if v.witness]:
            small = [time for size, time in sizes if size <= 3] or [0]
            print(f"  median witness {statistics.median(size for size, _ in sizes):g} points")
            print(f"  {len(small)} have up to 3 points, and took at most {max(small):.3f} s")
        flagged = sum(map(random_matrices_object, claims))
        print(f"  {MATRICES} random Gram matrices of {POINTS} points object to {flagged}")
    return int(wrong > 0)


if __name__ == "__main__":
    with threadpool_limits(1), np.errstate(all="ignore"):
        sys.exit(main())
