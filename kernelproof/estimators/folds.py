"""Split rows into the folds of a cross-validation."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import KFold, StratifiedKFold

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.tiles.gram import Indexes


def assign_folds(targets: NDArray[Any], folds: int, seed: int, stratified: bool) -> Indexes:
    """The fold in which each row is held out."""
    if stratified:
        _check_classes(targets, folds)
    elif len(targets) < folds:
        raise InputError(f"{len(targets)} row(s) cannot fill {folds} folds")
    splitter = (StratifiedKFold if stratified else KFold)(folds, shuffle=True, random_state=seed)
    fold_of = np.empty(len(targets), np.intp)
    with warnings.catch_warnings(action="ignore"):  # of rare classes, which have been reported
        for fold, (_, held_out) in enumerate(splitter.split(targets, targets)):
            fold_of[held_out] = fold
    return fold_of


def _check_classes(labels: NDArray[Any], folds: int) -> None:
    classes, counts = np.unique(labels, return_counts=True)
    if counts.max() < folds:
        raise InputError(f"the largest class has {counts.max()} row(s), too few for {folds} folds")
    rarest = f"class {str(classes[counts.argmin()])[:40]!r} has only {counts.min()} row(s)"
    if len(classes) == 2 and counts.min() == 1:
        raise InputError(f"{rarest}, so one fold would have to be fitted without it")
    if counts.min() < folds:
        message = f"{rarest}, so not all of the {folds} folds test it"
        warnings.warn(message, KernelproofWarning, stacklevel=4)
