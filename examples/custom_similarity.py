"""Certify a similarity written in NumPy, and see what one careless edit does to it.

Run it with: python examples/custom_similarity.py
"""

import tempfile
from pathlib import Path

import numpy as np

import kernelproof as kp


def overlap(x, z):
    """What two histograms share, discounted by how far apart they are."""
    return np.minimum(x, z).sum() * np.exp(-np.abs(x - z).sum())


def sharper_overlap(x, z):
    return np.minimum(x, z).sum() * np.exp(-(np.abs(x - z).sum() ** 3))


def main() -> None:
    verdict = kp.verify(overlap, domain="[0,inf)^n")
    print(verdict, end="\n\n")

    # The saved proof can be checked by anyone, without the search that found it.
    with tempfile.TemporaryDirectory() as folder:
        certificate = Path(folder, "overlap.json")
        certificate.write_text(verdict.to_json(), encoding="utf-8")
        print("replayed:", kp.check(certificate).status, end="\n\n")

    print(kp.verify(sharper_overlap, domain="[0,inf)^n"))


if __name__ == "__main__":
    main()
