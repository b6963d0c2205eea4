"""The result of a fit, as text and as JSON."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kernelproof.cli.fit.fitting import Accuracy, Fit, Residuals
from kernelproof.cli.fit.preparation import imputed_lines, with_lines
from kernelproof.estimators.selection import Search, Trial, describe, value_text
from kernelproof.files.layout import Dataset
from kernelproof.files.source import by_reason
from kernelproof.formula.printing import short_text
from kernelproof.models.fields import plain

_SCALINGS = {"none": "as given", "standard": "standardised", "minmax": "scaled to [0, 1]"}
_NAMES_SHOWN = 12
_TRIALS_SHOWN = 25


def fit_to_dict(fit: Fit) -> dict[str, Any]:
    model, layout, search = fit.estimator, fit.data.layout, fit.search
    classifies, verdict = isinstance(fit.train, Accuracy), model.verdict_
    return {
        "format": 1,
        "task": "classify" if classifies else "regress",
        "formula": "precomputed" if verdict is None else verdict.formula,
        "domain": None if verdict is None else verdict.domain,
        "verdict": None if verdict is None else verdict.status,
        "verified": model.verified_,
        "rows": len(fit.data.lines),
        "lines_left_out": list(fit.data.incomplete),
        "skipped": _skipped(fit.data),
        "test_skipped": fit.testing and _skipped(fit.testing),
        "missing": fit.recipe.missing,
        "lines_imputed": imputed_lines(fit.data),
        "columns": layout.width,
        "text_columns": list(map(layout.feature_name, layout.categories)),
        "features": model.n_features_in_,
        "scale": fit.recipe.scale,
        "classes": model.classes_.tolist() if classifies else None,
        "C": plain(model.C),
        **({} if classifies else {"epsilon": model.epsilon}),
        "support_vectors": len(model.support_),
        "intercept": model.intercept_.tolist(),
        **_scores("train", fit.train, classifies),
        **_scores("test", fit.test, classifies),
        "best_params": search and plain(search.best.setting),
        "cv_accuracy" if classifies else "cv_r2": search and _finite(search.best.mean),
        "cv": search and _search_to_dict(fit, search),
        "dual_objective": _finite(model.dual_objective_),
        "duality_gap": _finite(model.duality_gap_),
        "converged": model.converged_,
        "seconds": round(fit.seconds, 3),
    }


def _skipped(data: Dataset) -> list[dict[str, Any]]:
    return by_reason({**data.skipped, **dict.fromkeys(data.incomplete, "a missing value")})


def _scores(part: str, score: Accuracy | Residuals | None, classifies: bool) -> dict[str, Any]:
    value = _finite(score.value) if score else None
    if classifies:
        return {f"{part}_accuracy": value}
    rmse = _finite(score.rmse) if isinstance(score, Residuals) else None
    return {f"{part}_accuracy": None, f"{part}_r2": value, f"{part}_rmse": rmse}


def _search_to_dict(fit: Fit, search: Search) -> dict[str, Any]:
    results = [
        {
            "params": plain(trial.setting),
            "mean": _finite(trial.mean),
            "scores": list(map(_finite, trial.scores)),
            "converged": trial.converged and not trial.error,
            "error": trial.error and with_lines(trial.error, fit.data),
        }
        for trial in search.trials
    ]
    return {"folds": search.folds, "seed": search.seed, "metric": search.metric, "results": results}


def fit_to_text(fit: Fit, saved: Path | None, plot: Path | None) -> str:
    model, data, search = fit.estimator, fit.data, fit.search
    pairs = len(model.intercept_)
    summed = f", summed over {pairs:,} pairs of classes" if pairs > 1 else ""
    status = "converged" if model.converged_ else "NOT converged"
    measure = "accuracy" if isinstance(fit.train, Accuracy) else "RMSE"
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
        f"train {measure}": fit.train,
        "cross-validated": search and _validation(search),
        f"test {measure}": fit.test,
        "saved to": saved,
        "plotted in": plot,
    }
    summary = "\n".join(f"{name:<17}{value}" for name, value in lines.items() if value)
    return f"{_table(search)}\n\n{summary}" if search and len(search.trials) > 1 else summary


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


def _task(fit: Fit) -> dict[str, str]:
    model, layout = fit.estimator, fit.data.layout
    source = ""
    if layout.label_position is not None:
        column = repr(layout.label_name) if layout.label_name else layout.label_position + 1
        source = f" (from column {column})"
    if isinstance(fit.train, Accuracy):
        return {
            "classes": _listed(list(map(str, model.classes_))) + source,
            "margin": "hard" if math.isinf(model.C) else f"soft, C = {model.C:g}",
        }
    return {
        "labels": f"{fit.targets.min():.6g} to {fit.targets.max():.6g}{source}",
        "regression": f"C = {model.C:g}, epsilon = {model.epsilon:g}",
    }


def _validation(search: Search) -> str:
    name = "R² " if search.metric == "r2" else ""
    return f"{name}{_result(search, search.best)} over {search.folds:,} folds"


def _table(search: Search) -> str:
    """Every setting in the order of the grid, or of a large grid the best ones."""
    trials = search.trials
    if len(trials) > _TRIALS_SHOWN:
        ranked = sorted((t for t in trials if not t.error), key=Trial.rank, reverse=True)
        trials = tuple(ranked[:_TRIALS_SHOWN])
    best = search.best
    rows = [[*search.grid, "R²" if search.metric == "r2" else "accuracy", ""]]
    for trial in trials:
        note = "best" if trial is best else "" if trial.converged else "not converged"
        rows.append([*map(value_text, trial.setting.values()), _result(search, trial), note])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if rest := len(search.trials) - len(trials):
        lines.append(f"and {rest:,} more, which --json lists")
    return "\n".join(lines)


def _result(search: Search, trial: Trial) -> str:
    if trial.error:
        return "failed"
    if search.metric == "r2":
        return f"{trial.mean:.4f} ± {trial.deviation:.4f}"
    return f"{trial.mean:.2%} ± {100 * trial.deviation:.2f}"


def _listed(names: Sequence[str]) -> str:
    rest = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
