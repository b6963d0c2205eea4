"""The rows as each fold's kernel sees them, and the verified kernels that folds have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse, vstack
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from kernelproof.errors import InputError, VerdictError
from kernelproof.estimators.clipping import Clip, loosest_clip
from kernelproof.estimators.search.plan import Plan, estimator_of
from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Indexes
from kernelproof.tiles.points import Rows


@dataclass(frozen=True)
class Fold:
    """`weights` is 0 outside the training rows, and `test` counts within the view."""

    number: int
    weights: Floats
    test: Indexes


@dataclass(frozen=True)
class Verified:
    """A path's estimator, whose kernel has been verified on these `rows`."""

    path: int
    estimator: Any
    rows: Rows


@dataclass(frozen=True)
class View:
    """Folds that have the same rows and kernels. `plain` lists paths that cannot be shared."""

    folds: Sequence[Fold]
    targets: NDArray[Any]
    kernels: Sequence[Verified]
    plain: Sequence[int]


def views_of(plan: Plan, paths: Sequence[int], folds: Sequence[int]) -> Iterator[View]:
    """The paths differ in their estimators only, and not in the steps before those."""
    model = plan.paths[paths[0]].model
    steps = model[:-1] if isinstance(model, Pipeline) and len(model) > 1 else None
    if steps is not None and not _changes_nothing(steps, plan.rows):
        yield from (_prepared_view(plan, paths, fold, steps) for fold in folds)
        return
    whole = [_fold(plan, number) for number in folds]
    # "scale" depends on the training rows.
    own = [path for path in paths if _uses_scale(estimator_of(plan.paths[path].model))]
    if shared := [path for path in paths if path not in own]:
        yield _view(plan, shared, whole, plan.rows, plan.targets)
    for fold in whole if own else ():
        yield _view(plan, own, [fold], plan.rows, plan.targets)


def _uses_scale(estimator: Any) -> bool:
    """Any other kernel keeps its own gamma while the estimator's is at this default."""
    return estimator.gamma == "scale" and estimator.kernel in ("rbf", "poly", "sigmoid")


def _changes_nothing(steps: Pipeline, rows: Any) -> bool:
    def only_fills(step: Any) -> bool:
        is_imputer = type(step) is SimpleImputer
        return is_imputer and step.missing_values is np.nan and not step.add_indicator

    values = rows.data if issparse(rows) else rows
    is_whole = (
        isinstance(values, np.ndarray) and values.dtype == float and np.isfinite(values).all()
    )
    return bool(is_whole) and all(map(only_fills, steps))


def _fold(plan: Plan, number: int) -> Fold:
    train, test = plan.splits[number]
    counts = np.bincount(train, minlength=len(plan.targets)).astype(float)
    return Fold(number, counts if plan.weights is None else counts * plan.weights, test)


def _prepared_view(plan: Plan, paths: Sequence[int], number: int, steps: Pipeline) -> View:
    """The training rows and then the held-out ones, after steps that saw only the former."""
    train, test = plan.splits[number]
    weights = np.ones(len(train)) if plan.weights is None else plan.weights[train]
    fold = Fold(number, np.r_[weights, np.zeros(len(test))], len(train) + np.arange(len(test)))
    clips = isinstance(steps[-1], Clip)
    steps, targets = clone(steps[:-1] if clips else steps), plan.targets[np.r_[train, test]]
    try:
        parts = [
            steps.fit_transform(_safe_indexing(plan.rows, train), plan.targets[train]),
            steps.transform(_safe_indexing(plan.rows, test)),
        ]
    except ValueError:  # the plain fits raise it again, unless the rows are a precomputed table
        return View([fold], targets, [], paths)
    rows = vstack(parts, format="csr") if issparse(parts[0]) else np.concatenate(parts)
    return _view(plan, paths, [fold], rows, targets, clips)


def _view(
    plan: Plan,
    paths: Sequence[int],
    folds: Sequence[Fold],
    rows: Any,
    targets: NDArray[Any],
    clips: bool = False,
) -> View:
    """The held-out rows are verified too, since they have to lie in the domain of the proof."""
    kernels: list[Verified] = []
    plain, weights = [], folds[0].weights
    for path in paths:
        estimator = clone(estimator_of(plan.paths[path].model))
        is_table = estimator.kernel == "precomputed"
        if plan.needs_models or estimator.max_iter >= 0 or (is_table and rows is not plan.rows):
            plain.append(path)  # a fit that is cut short would keep part of its neighbour's start
            continue
        try:
            seen, _ = estimator._begin(Clip().fit_transform(rows) if clips else rows, targets)
            seen = estimator._verify(seen, weights)
        except (InputError, VerdictError):  # the plain fits find whose fault it is
            plain.append(path)
            continue
        if clips:
            seen = loosest_clip(estimator).fit_transform(rows)
        same = (kernel.rows for kernel in kernels[-1:] if _are_equal(kernel.rows, seen))
        kernels.append(Verified(path, estimator, next(same, seen)))
    return View(folds, targets, kernels, plain)


def _are_equal(first: Rows, second: Rows) -> bool:
    if first is second:
        return True
    if issparse(first) or issparse(second):
        return bool(issparse(first) and issparse(second) and not (first != second).nnz)
    return first.dtype == second.dtype == float and np.array_equal(first, second)
