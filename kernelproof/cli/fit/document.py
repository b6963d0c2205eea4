"""The result of a fit as JSON."""

import math
from typing import Any

from kernelproof.cli.fit.baseline import best_evidence
from kernelproof.cli.fit.fitting import Fit
from kernelproof.cli.fit.novelty import Flagged
from kernelproof.cli.fit.options import Task
from kernelproof.cli.fit.performance import Classified, Regressed
from kernelproof.cli.fit.preparation import imputed_lines, with_lines
from kernelproof.cli.fit.score_table import Result
from kernelproof.files.layout import Dataset
from kernelproof.files.source import by_reason
from kernelproof.models.fields import plain

# Each comes after train_, cv_ and test_, and is null where there are no such rows.
_MEASURES = {
    Task.CLASSIFY: ("accuracy", "majority_baseline", "score", "baseline", "recall", "class_rows"),
    Task.REGRESS: ("accuracy", "r2", "rmse", "baseline_rmse"),
    Task.NOVELTY: ("accuracy", "flagged", "flagged_by_label", "lines_flagged"),
}


def fit_to_dict(fit: Fit) -> dict[str, Any]:
    model, layout, search = fit.estimator, fit.data.layout, fit.search
    verdict, task = model.verdict_, fit.recipe.task
    measures = {place: _measures(result) for place, result in fit.results.items()}
    return {
        "format": 1,
        **_against_baseline(fit),
        "task": task.value,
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
        "label_column": None if layout.label_position is None else layout.label_position + 1,
        "text_columns": list(map(layout.feature_name, layout.categories)),
        "features": model.n_features_in_,
        "scale": fit.recipe.scale,
        **_settings(fit),
        "support_vectors": len(model.support_),
        "intercept": model.intercept_.tolist(),
        **{
            f"{place}_{name}": measures.get(place, {}).get(name)
            for place in ("train", "cv", "test")
            for name in _MEASURES[task]
        },
        "best_params": search and plain(search.best.setting),
        "cv": _search(fit),
        "dual_objective": _finite(model.dual_objective_),
        "duality_gap": _finite(model.duality_gap_),
        "converged": model.converged_,
        "seconds": round(fit.seconds, 3),
    }


def _against_baseline(fit: Fit) -> dict[str, Any]:
    if fit.recipe.task == Task.NOVELTY:
        return {}
    place, shortfall = best_evidence(fit.performances), fit.shortfall
    return {
        "beats_baseline": place and shortfall is None,
        "baseline_evidence": place,
        "baseline_warning": shortfall and shortfall.line,
    }


def _settings(fit: Fit) -> dict[str, Any]:
    model, train = fit.estimator, fit.results["train"]
    if isinstance(train, Flagged):
        return {"classes": None, "C": None, "nu": model.nu}
    if isinstance(train, Regressed):
        return {"classes": None, "C": plain(model.C), "epsilon": model.epsilon, "score": "r2"}
    classes, metric = model.classes_.tolist(), train.metric
    has_positive = metric.name in ("f1", "auc") and metric.positive is not None
    return {
        "classes": classes,
        "C": plain(model.C),
        "class_weight": model.class_weight
        and dict(zip(train.labels, model.class_weight_.tolist(), strict=True)),
        "probabilities": fit.recipe.probabilities,
        "score": metric.name,
        "positive_class": classes[metric.positive] if has_positive else None,
    }


def _measures(result: Result) -> dict[str, Any]:
    if isinstance(result, Classified):
        labels, tally = result.labels, result.tally
        return {
            "accuracy": result.accuracy,
            "majority_baseline": result.majority,
            "score": _finite(result.value),
            "baseline": _finite(result.baseline),
            "recall": dict(zip(labels, map(_finite, tally.recalls[:-1].tolist()), strict=True)),
            "class_rows": dict(zip(labels, tally.rows[:-1].tolist(), strict=True)),
        }
    if isinstance(result, Regressed):
        values = {"r2": result.value, "rmse": result.rmse, "baseline_rmse": result.spread}
        return {name: _finite(value) for name, value in values.items()}
    return {
        "flagged": result.share,
        "flagged_by_label": {label: n / rows for label, (n, rows) in result.by_label.items()},
        "lines_flagged": result.lines,
    }


def _skipped(data: Dataset) -> list[dict[str, Any]]:
    return by_reason({**data.skipped, **dict.fromkeys(data.incomplete, "a missing value")})


def _search(fit: Fit) -> dict[str, Any] | None:
    if fit.plan is None:
        return None
    split = {"folds": fit.plan.folds, "seed": fit.plan.seed}
    if fit.search is None:
        return split
    results = [
        {
            "params": plain(trial.setting),
            "mean": _finite(trial.mean),
            "scores": list(map(_finite, trial.scores)),
            "converged": trial.converged and not trial.error,
            "error": trial.error and with_lines(trial.error, fit.data),
        }
        for trial in fit.search.trials
    ]
    return {**split, "metric": fit.search.metric, "results": results}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
