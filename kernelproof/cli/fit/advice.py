"""Warnings that take the scores of a fit to notice. The estimators give those about the kernel."""

from collections.abc import Iterator

import numpy as np

from kernelproof.cli.fit.fitting import Accuracy, Fit
from kernelproof.cli.fit.preparation import with_lines
from kernelproof.estimators.selection import Search, describe, value_text

_ACCURACY_GAP, _R2_GAP = 0.15, 0.3
_POOR_R2 = 0.5
_SPREAD_OVER_C = 10


def advice(fit: Fit) -> Iterator[str]:
    if fit.search:
        yield from _about_trials(fit, fit.search)
        yield from _about_edges(fit.search)
    yield from _about_overfitting(fit)
    if not isinstance(fit.train, Accuracy):
        yield from _about_units(fit)


def not_converged(fit: Fit) -> str:
    remedy = "scale the columns with --scale standard"
    if fit.recipe.scale != "none":
        remedy = "the columns are scaled already, so lower -C or the kernel's parameters"
    return (
        f"the fit did not converge, so there is no model; {remedy}. "
        "--allow-unconverged keeps the fit as it is"
    )


def _about_trials(fit: Fit, search: Search) -> Iterator[str]:
    if failed := [(trial.setting, trial.error) for trial in search.trials if trial.error]:
        setting, error = failed[0]
        yield (
            f"{len(failed):,} setting(s) could not be fitted and are passed over, such as "
            f"{describe(setting)}: {with_lines(error, fit.data)}"
        )
    if stalled := [trial for trial in search.trials if not trial.converged]:
        example = f", such as {describe(stalled[0].setting)}" if search.grid else ""
        yield f"the solver did not converge in some folds of {len(stalled):,} setting(s){example}"


def _about_edges(search: Search) -> Iterator[str]:
    """Only where the score is still rising as the values run out."""
    best = search.best
    for name, listed in search.grid.items():
        values = sorted(value for value in listed if not isinstance(value, str))
        if len(values) < 3 or best.setting[name] in (0, np.inf):
            continue
        for edge, inner, side in (values[0], values[1], "smaller"), (*values[:-3:-1], "larger"):
            rival = next(t for t in search.trials if t.setting == {**best.setting, name: inner})
            if best.setting[name] == edge and best.mean > rival.mean + best.deviation / 2:
                yield f"the best {name}, {value_text(edge)}, ends its grid; try {side} values too"


def _about_overfitting(fit: Fit) -> Iterator[str]:
    if fit.search:
        held_out, place = fit.search.best.mean, "in cross-validation"
    elif fit.test:
        held_out, place = fit.test.value, "on the test rows"
    else:
        return
    is_accuracy = isinstance(fit.train, Accuracy)
    if fit.train.value - held_out > (_ACCURACY_GAP if is_accuracy else _R2_GAP):
        name, form = ("accuracy", ".1%") if is_accuracy else ("R²", ".2f")
        yield (
            f"the training {name}, {fit.train.value:{form}}, is far above the {held_out:{form}} "
            f"{place}, so the model overfits; try a smaller C or gamma, or more rows"
        )


def _about_units(fit: Fit) -> Iterator[str]:
    """C and epsilon are in the units of the labels, which values copied from elsewhere miss."""
    spread, model = float(fit.targets.std()), fit.estimator
    too_small = spread > _SPREAD_OVER_C * model.C
    if spread and fit.train.value < _POOR_R2 and (too_small or model.epsilon > spread):
        yield (
            f"the labels have a standard deviation of {spread:.3g}, and C and epsilon are in their "
            "units; without -C and --epsilon they follow that"
        )
