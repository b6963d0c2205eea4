"""Make distances Euclidean by adding one constant: Cailliez's to d, or twice Lingoes's to d².

Write B(F) for -JFJ/2, where J centres. Distances d are Euclidean exactly when B(d²) is PSD, and
adding 1 to F off its diagonal adds J/2 to B(F). Every constant above the least one works too.
"""

import numpy as np
from scipy.linalg import eigh

from kernelproof.errors import InputError
from kernelproof.formula.functions import Floats
from kernelproof.logic.tables.distances import Anchored, rule_on_distances
from kernelproof.logic.tables.similarities import Table, rule_by_cholesky
from kernelproof.tables.distances import LARGEST_DISTANCE, central_item, centred

_EPSILON = float(np.finfo(float).eps)
_MAX_STEPS = 50  # of an iteration that converges quadratically, and takes about six


def made_euclidean(table: Table, method: str) -> tuple[Floats, float]:
    """Distances that are proved Euclidean, and the constant that gave them.

    The least constant leaves B singular, so it is raised until the proof can see the result. The
    proof allows for rounding the entries, so it also covers their shortest decimals.
    """
    distances = np.maximum(table.symmetric_floats, 0)
    np.fill_diagonal(distances, 0)
    if not (largest := float(distances.max())):
        return distances, 0.0
    _require_within_reach(largest)
    if method == "cailliez":
        least, unit = _cailliez(distances / largest), largest
    else:
        least, unit = max(-_lowest(centred((distances / largest) ** 2))[0], 0.0), largest**2
    margin = len(distances) * _EPSILON
    while True:
        constant = (least + margin) * unit
        moved = (
            distances + constant if method == "cailliez" else np.sqrt(distances**2 + 2 * constant)
        )
        np.fill_diagonal(moved, 0)
        _require_within_reach(float(moved.max()))
        if _is_proved(Table(moved)):
            return moved, constant
        margin *= 4


def _require_within_reach(largest: float) -> None:
    if not 1 / LARGEST_DISTANCE <= largest <= LARGEST_DISTANCE:
        raise InputError(
            f"the largest distance comes to {largest:g}, but a repair needs it between "
            f"{1 / LARGEST_DISTANCE:g} and {LARGEST_DISTANCE:g}; use another unit"
        )


def _is_proved(distances: Table) -> bool:
    table = Anchored.of(distances, 2, central_item(distances, 2))
    ruling = rule_by_cholesky(table)
    return ruling is not None and rule_on_distances(table, ruling).status == "psd"


def _cailliez(distances: Floats) -> float:
    """The least c >= 0 for which B((d + c)²) = B(d²) + 2c B(d) + c² J/2 is PSD.

    Along its lowest eigenvector that is a quadratic in c, whose larger root is a better lower
    bound. A few such steps cost less than the usual unsymmetric eigenproblem of twice the size.
    """
    size = len(distances)
    squares, lengths = centred(distances**2), centred(distances)
    ones = centred(1 - np.eye(size))
    constant = 0.0
    for _ in range(_MAX_STEPS):
        value, vector = _lowest(squares + 2 * constant * lengths + constant**2 * ones)
        if value > -size * _EPSILON * (1 + constant) ** 2:
            break
        slope = float(vector @ lengths @ vector) + constant / 2
        constant += 2 * (float(np.sqrt(slope**2 - value / 2)) - slope)
    return constant


def _lowest(matrix: Floats) -> tuple[float, Floats]:
    values, vectors = eigh(matrix, subset_by_index=(0, 0))
    return float(values[0]), vectors[:, 0]
