"""Warnings that take the scores of a fit to notice. The estimators give those about the kernel."""

from collections.abc import Iterator

import numpy as np

from kernelproof.cli.fit.baseline import BALANCE, PLACES, best_evidence, is_imbalanced
from kernelproof.cli.fit.fitting import Fit
from kernelproof.cli.fit.novelty import Flagged, has_even_diagonal
from kernelproof.cli.fit.performance import Classified, Regressed
from kernelproof.cli.fit.preparation import with_lines
from kernelproof.estimators.scoring import SHARES
from kernelproof.estimators.selection import Search, describe, value_text

_CLASS_GAP, _R2_GAP = 0.15, 0.3
_FEW_ROWS = 5  # of a class, all of which may be missed by chance
_FALSE_ALARMS = 2  # times nu
_POOR_R2 = 0.5
_SPREAD_OVER_C = 10


def advice(fit: Fit) -> Iterator[str]:
    if fit.search:
        yield from _about_trials(fit, fit.search)
        yield from _about_edges(fit.search)
    yield from _about_overfitting(fit)
    if isinstance(train := fit.results["train"], Regressed):
        yield from _about_units(fit, train)
    elif isinstance(train, Flagged) and has_even_diagonal(fit.estimator):
        yield from _about_false_alarms(fit)
    elif isinstance(train, Flagged):
        yield (
            "this kernel's k(x, x) varies, so rows where it is large can pass as usual however far "
            "out they lie; a kernel of the distance, such as rbf, flags them"
        )
    elif not fit.shortfall:
        yield from _about_missed_classes(fit, train)
    if fit.recipe.probabilities and np.ptp(fit.estimator.class_weight_):
        yield (
            "with --class-weight, the probabilities are those of the weighted rows, so they "
            "overstate a class with a high weight; for its true chances, fit without weights"
        )


def not_converged(fit: Fit) -> str:
    remedy = "scale the columns with --scale standard"
    if fit.recipe.scale != "none":
        penalty = "-C or " * hasattr(fit.estimator, "C")
        remedy = f"the columns are scaled already, so lower {penalty}the kernel's parameters"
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
    results = fit.performances
    for place in [place for place in ("cv", "test") if place in results][:1]:
        train, held_out = results["train"], results[place].value
        if train.value - held_out > (_R2_GAP if isinstance(train, Regressed) else _CLASS_GAP):
            form = ".1%" if train.metric.name in SHARES else ".2f"
            yield (
                f"the training {train.title}, {train.value:{form}}, is far above the "
                f"{held_out:{form}} {PLACES[place]}, so the model overfits; try a smaller C or "
                "gamma, or more rows"
            )


def _about_missed_classes(fit: Fit, train: Classified) -> Iterator[str]:
    """A model may beat the baseline on the large classes alone."""
    place = best_evidence(fit.performances) or "train"
    result = fit.performances[place]
    assert isinstance(result, Classified)
    missed = np.flatnonzero(((result.tally.right == 0) & (result.tally.rows >= _FEW_ROWS))[:-1])
    if len(missed):
        names = ", ".join(repr(result.labels[code][:40]) for code in missed[:3])
        rest = f" and {len(missed) - 3:,} more classes" if len(missed) > 3 else ""
        can_balance = fit.estimator.class_weight is None and is_imbalanced(train.tally)
        remedy = f"; to make rare classes count, fit with {BALANCE}" * can_balance
        yield f"{PLACES[place]}, the model finds no row of {names}{rest}{remedy}"


def _about_false_alarms(fit: Fit) -> Iterator[str]:
    """Test rows may well be novel, so only those of the training file count.

    A row that is no support vector would not be flagged by a fit without it, and any other may be.
    """
    model, rows, held_out = fit.estimator, len(fit.data.lines), fit.results.get("cv")
    count = len(held_out.lines if isinstance(held_out, Flagged) else model.support_)
    if count <= _FALSE_ALARMS * model.nu * rows + _FEW_ROWS:
        return
    found = f"{count / rows:.1%} of the rows are flagged in cross-validation"
    if held_out is None:
        found = (
            f"{count / rows:.1%} of the rows are support vectors, so as many usual rows may be "
            "flagged in new data (--cv 5 measures that)"
        )
    example = ""
    if model.kernel == "rbf" and fit.recipe.scale == "standard":
        gamma = (1 / model.n_features_in_ if model.gamma == "scale" else model.gamma) / 4
        example = f', such as --kernel "rbf(gamma={gamma:.1g})" --scale standard'
    yield f"{found}, far more than nu = {model.nu:g}; try more rows, or a wider kernel{example}"


def _about_units(fit: Fit, train: Regressed) -> Iterator[str]:
    """C and epsilon are in the units of the labels, which values copied from elsewhere miss."""
    spread, model = float(fit.targets.std()), fit.estimator
    too_small = spread > _SPREAD_OVER_C * model.C
    if spread and train.value < _POOR_R2 and (too_small or model.epsilon > spread):
        yield (
            f"the labels have a standard deviation of {spread:.3g}, and C and epsilon are in their "
            "units; without -C and --epsilon they follow that"
        )
