"""Warnings about fits that run, but are unlikely to be what was wanted."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kernelproof.errors import KernelproofWarning
from kernelproof.formula.functions import Floats
from kernelproof.svm.problem import Status
from kernelproof.tiles.gram import Gram, Indexes

_SPREAD_RATIO = 100
_PROBES = 32  # rows of the Gram matrix that are looked at
_ALIKE, _UNRELATED = 0.95, 0.01
_SCALE = "scale the columns (--scale standard, or StandardScaler in Python)"


class NotConvergedWarning(KernelproofWarning, ConvergenceWarning):  # type: ignore[misc]
    """The solver stopped before the optimality conditions held."""


def check_spreads(rows: Floats) -> None:
    """Both measures must agree: a rare flag has a small deviation, an outlier a large range."""
    with np.errstate(all="ignore"):
        ranges = np.ptp(rows, axis=0)
        ranges, varying = ranges[ranges > 0], ranges > 0
        if not len(ranges) or ranges.max() <= _SPREAD_RATIO * ranges.min():
            return
        deviations = rows.std(axis=0)[varying]
    if deviations.max() > _SPREAD_RATIO * deviations.min():
        _warn(
            f"the columns' standard deviations run from {deviations.min():.3g} to "
            f"{deviations.max():.3g}, so the kernel barely sees the narrow ones; {_SCALE}"
        )


def check_contrast(gram: Gram, points: Indexes) -> None:
    """Compare a few rows with all the others."""
    probes = np.arange(0, len(points), 1 + len(points) // _PROBES)
    lengths = np.sqrt(abs(gram.diagonal[points]))
    values = gram.block(points[probes], points)
    if values.min() > _ALIKE * values.max():
        _warn(
            "all points look alike to this kernel: the Gram matrix is nearly all ones (up to a "
            "factor), so it can hardly tell them apart; try a larger gamma"
        )
    elif lengths.all():
        values /= lengths[probes, None]
        values /= lengths
        values[np.arange(len(probes)), probes] = 0
        if np.median(abs(values).max(axis=1)) < _UNRELATED:
            _warn(
                "the Gram matrix is nearly the identity: no point resembles another, so the model "
                f"can only memorise; try a smaller gamma, or {_SCALE}"
            )


def check_status(statuses: list[Status], gap: float) -> None:
    if "lost_precision" in statuses:
        cause = "rounding errors in the kernel's values exceed the tolerance"
    elif "step_limit" in statuses:
        cause = "it reached its limit of steps"
    else:
        return
    message = f"the solver did not converge: {cause} (duality gap {gap:.3g}); lower C, or {_SCALE}"
    warnings.warn(message, NotConvergedWarning, stacklevel=4)


def check_solved(solved: bool) -> None:
    if not solved:
        message = f"the solver did not converge; raise alpha, or {_SCALE}"
        warnings.warn(message, NotConvergedWarning, stacklevel=3)


def _warn(message: str) -> None:
    warnings.warn(message, KernelproofWarning, stacklevel=5)
