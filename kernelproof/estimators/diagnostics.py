"""Warnings about fits that run, but are unlikely to be what was wanted."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kernelproof.errors import KernelproofWarning
from kernelproof.solver.problem import Status
from kernelproof.tiles.gram import Gram, Indexes
from kernelproof.tiles.points import Rows, dense

_SPREAD_RATIO = 100
_SAMPLED_ENTRIES, _SAMPLED_ROWS = 1 << 16, 256
_WIDEST = 10_000  # data with more columns is counts of words, whose spreads always differ
_PROBES, _GLANCE = 32, 1024  # rows of the Gram matrix that are looked at, and columns at first
_ALIKE, _UNRELATED = 0.95, 0.01
_SCALE = "scale the columns (--scale standard, or StandardScaler in Python)"


class NotConvergedWarning(KernelproofWarning, ConvergenceWarning):  # type: ignore[misc]
    """The solver stopped before the optimality conditions held."""


def check_spreads(rows: Rows) -> None:
    """Both measures must agree: a rare flag has a small deviation, an outlier a large range."""
    if rows.shape[1] > _WIDEST:
        return
    size = max(_SAMPLED_ROWS, _SAMPLED_ENTRIES // rows.shape[1])
    rows = dense(rows[:: 1 + rows.shape[0] // size])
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
    """Compare a few rows with a sample of the others, and with all of them before warning."""
    sample = points[:: 1 + len(points) // _GLANCE]
    if len(points) > 1 and _flaw(gram, sample) and (flaw := _flaw(gram, points)):
        _warn(flaw)


def _flaw(gram: Gram, points: Indexes) -> str | None:
    probes = np.arange(0, len(points), 1 + len(points) // _PROBES)
    lengths = np.sqrt(abs(gram.diagonal[points]))
    values = gram.block(points[probes], points)
    if values.min() > _ALIKE * values.max():
        return (
            "all points look alike to this kernel: the Gram matrix is nearly all ones (up to a "
            "factor), so it can hardly tell them apart; try a larger gamma"
        )
    if not lengths.all():
        return None
    values /= lengths[probes, None]
    values /= lengths
    values[np.arange(len(probes)), probes] = 0
    if np.median(abs(values).max(axis=1)) >= _UNRELATED:
        return None
    return (
        "the Gram matrix is nearly the identity: no point resembles another, so the model "
        f"can only memorise; try a smaller gamma, or {_SCALE}"
    )


def check_status(statuses: list[Status], gap: float, max_iter: int, remedy: str) -> None:
    """`remedy` is the change of a parameter that makes the problem easier."""
    if "lost_precision" in statuses:
        cause = "rounding errors in the kernel's values exceed the tolerance"
    elif "step_limit" in statuses:
        cause = "it reached its limit of steps"
    else:
        return
    message = f"the solver did not converge: {cause} (duality gap {gap:.3g}); {remedy}, or {_SCALE}"
    if "step_limit" in statuses and max_iter >= 0:  # programs filter on scikit-learn's words
        message = (
            f"Solver terminated early (max_iter={max_iter}).  Consider pre-processing your data "
            f"with StandardScaler or MinMaxScaler. It did not converge: {cause} (duality gap "
            f"{gap:.3g})."
        )
    warnings.warn(message, NotConvergedWarning, stacklevel=4)


def check_margins(unparted: list[tuple[object, object]]) -> None:
    if unparted:
        (first, second), more = unparted[0], len(unparted) - 1
        others = f" (and {more:,} more pair(s))" if more else ""
        message = (
            f"the classes {first} and {second}{others} overlap too much for any margin at this nu, "
            "so the model does not tell them apart; raise nu, or change the kernel"
        )
        warnings.warn(message, KernelproofWarning, stacklevel=3)


def check_region(is_clear: bool) -> None:
    if not is_clear:
        message = (
            "the rows surround the origin of this kernel's feature space, so all scores are near 0 "
            "and their signs mean nothing; raise nu, or use a kernel such as 'rbf'"
        )
        warnings.warn(message, KernelproofWarning, stacklevel=3)


def check_solved(solved: bool) -> None:
    if not solved:
        message = f"the solver did not converge; raise alpha, or {_SCALE}"
        warnings.warn(message, NotConvergedWarning, stacklevel=3)


def _warn(message: str) -> None:
    warnings.warn(message, KernelproofWarning, stacklevel=5)
