"""The result of a fit as text."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from kernelproof.cli.fit.fitting import Fit
from kernelproof.cli.fit.options import Task
from kernelproof.cli.fit.performance import score_text
from kernelproof.cli.fit.preparation import imputed_lines
from kernelproof.cli.fit.score_table import score_table
from kernelproof.estimators.scoring import SHARES, TITLES
from kernelproof.estimators.selection import Search, Trial, describe, value_text
from kernelproof.formula.printing import short_text

_SCALINGS = {"none": "as given", "standard": "standardised", "minmax": "scaled to [0, 1]"}
_MEASURES = {Task.CLASSIFY: "accuracy", Task.REGRESS: "RMSE", Task.NOVELTY: "flagged"}
_NAMES_SHOWN = 12
_TRIALS_SHOWN = 25


def fit_to_text(fit: Fit, written: Mapping[str, Path | None]) -> str:
    """`written` has the files, each under the words that introduce it."""
    lines = summary(fit) | {words: str(path) for words, path in written.items() if path}
    blocks = ["\n".join(f"{name:<17}{value}" for name, value in lines.items())]
    if fit.search and len(fit.search.trials) > 1:
        blocks.insert(0, _search_text(fit, fit.search))
    if fit.recipe.task != Task.NOVELTY or fit.data.labels or (fit.testing and fit.testing.labels):
        blocks.append(str(score_table(fit.results)))
    return "\n\n".join(blocks)


def summary(fit: Fit) -> dict[str, str]:
    model, data, search = fit.estimator, fit.data, fit.search
    pairs = len(model.intercept_)
    summed = f", summed over {pairs:,} pairs of classes" if pairs > 1 else ""
    status = "converged" if model.converged_ else "NOT converged"
    measure = _MEASURES[fit.recipe.task]
    imputed = len(imputed_lines(data))
    kernel, verdict = (
        "precomputed",
        f"the table is {'' if model.verified_ else 'not shown to be '}PSD",
    )
    if model.verdict_ is not None:
        kernel = short_text(model.verdict_.claim.formula, 400)
        verdict = f"{model.verdict_.status} on {model.verdict_.domain}"
    lines = {
        "kernel": kernel,
        "verdict": verdict + ("" if model.verified_ else "; the model is UNVERIFIED"),
        "data": _data(fit),
        "text columns": _text_columns(fit),
        "left out": data.incomplete and f"{len(data.incomplete):,} row(s) with a missing value",
        "imputed": imputed and f"the missing values of {imputed:,} row(s)",
        **_task(fit),
        "chosen": search and describe(search.best.setting),
        "support vectors": f"{len(model.support_):,}",
        "intercept": f"{model.intercept_[0]:.4g}" if pairs == 1 else None,
        "dual objective": f"{model.dual_objective_:.6g}{summed}",
        "duality gap": f"{model.duality_gap_:.2g}, {status}",
        f"train {measure}": fit.results["train"],
        "cross-validated": fit.plan and f"{_validation(fit)} over {fit.plan.folds:,} folds",
        f"test {measure}": fit.results.get("test"),
    }
    return {name: str(value) for name, value in lines.items() if value}


def search_rows(search: Search, trials: Sequence[Trial]) -> list[list[str]]:
    best = search.best
    rows = [[*search.grid, TITLES[search.metric], ""]]
    for trial in trials:
        note = "best" if trial is best else "" if trial.converged else "not converged"
        rows.append([*map(value_text, trial.setting.values()), _result(search, trial), note])
    return rows


def baseline_note(fit: Fit) -> str:
    result = fit.performances["cv"]
    score = score_text(result.metric.name, result.baseline)
    return f"baseline: {score}, by always answering {result.constant}"


def _data(fit: Fit) -> str:
    layout = fit.data.layout
    numbers = layout.width - len(layout.categories)
    size = f"{len(fit.data.lines):,} rows"
    return f"{size}, {numbers:,} column(s) {_SCALINGS[fit.recipe.scale]}" if numbers else size


def _text_columns(fit: Fit) -> str:
    layout = fit.data.layout
    count = fit.estimator.n_features_in_ - layout.width + len(layout.categories)
    names = _listed(list(map(layout.feature_name, layout.categories)))
    return names and f"{names}: one-hot, {count:,} more column(s)"


def _task(fit: Fit) -> dict[str, str | None]:
    model, layout = fit.estimator, fit.data.layout
    column = source = ""
    if layout.label_position is not None:
        name = repr(layout.label_name) if layout.label_name else layout.label_position + 1
        column = f"column {name}"
        source = f" (from {column})"
    if fit.recipe.task == Task.NOVELTY:
        names = (
            _listed(list(map(layout.feature_name, range(layout.width)))) if layout.names else None
        )
        labels = f"{column or 'the first word of each line'}, with no part in the fit"
        return {
            "features": names,
            "labels": labels if fit.data.labels else "none",
            "novelty": f"nu = {model.nu:g}, the largest share of the training rows to flag",
        }
    if fit.recipe.task == Task.REGRESS:
        return {
            "labels": f"{fit.targets.min():.6g} to {fit.targets.max():.6g}{source}",
            "regression": f"C = {model.C:g}, epsilon = {model.epsilon:g}",
        }
    weights = zip(model.classes_, model.class_weight_, strict=True)
    return {
        "classes": _listed(list(map(str, model.classes_))) + source,
        "class weights": model.class_weight and _listed([f"{c} = {w:.4g}" for c, w in weights]),
        "margin": "hard" if math.isinf(model.C) else f"soft, C = {model.C:g}",
        "probabilities": "calibrated on held-out rows" if fit.recipe.probabilities else None,
    }


def _validation(fit: Fit) -> str:
    if fit.search is None:
        return f"{fit.results['cv']} flagged"
    name = "" if fit.search.metric == "accuracy" else f"{fit.performances['cv'].title} "
    return name + _result(fit.search, fit.search.best)


def _search_text(fit: Fit, search: Search) -> str:
    """Every setting in the order of the grid, or of a large grid the best ones."""
    trials = search.trials
    if len(trials) > _TRIALS_SHOWN:
        ranked = sorted((t for t in trials if not t.error), key=Trial.rank, reverse=True)
        trials = tuple(ranked[:_TRIALS_SHOWN])
    rows = search_rows(search, trials)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if rest := len(search.trials) - len(trials):
        lines.append(f"and {rest:,} more, which --json lists")
    return "\n".join([*lines, baseline_note(fit)])


def _result(search: Search, trial: Trial) -> str:
    if trial.error:
        return "failed"
    if search.metric in SHARES:
        return f"{trial.mean:.2%} ± {100 * trial.deviation:.2f}"
    return f"{trial.mean:.4f} ± {trial.deviation:.4f}"


def _listed(names: Sequence[str]) -> str:
    rest = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")
