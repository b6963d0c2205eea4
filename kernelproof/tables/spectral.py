"""Matrices built as B Bᵀ, exactly symmetric, and PSD but for the last bits."""

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.logic.tables.similarities import with_mirror


def gram_of_rows(factor: Floats) -> Floats:
    return with_mirror(np.maximum, factor @ factor.T)


def from_spectrum(values: Floats, vectors: Floats) -> Floats:
    """The matrix with these eigenvectors and eigenvalues, each negative one taken as 0."""
    kept = values > 0
    return gram_of_rows(vectors[:, kept] * np.sqrt(values[kept]))
