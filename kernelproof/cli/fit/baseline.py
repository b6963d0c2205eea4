"""Notice a model that does no better than one answer for every row, and say what to try."""

import math
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelproof.cli.fit.performance import Classified, Performance, score_text
from kernelproof.estimators.scoring import Tally

# From the best evidence to the worst.
PLACES = {
    "given": "on these rows",
    "test": "on the test rows",
    "cv": "in cross-validation",
    "train": "on the training rows",
}
BALANCE = "--class-weight balanced --score balanced"
# Shares of the way from the baseline to a perfect score. A gain that is large passes even on so
# few rows that it may be chance.
_SMALL_GAIN, _LARGE_GAIN = 0.05, 0.5
_IMBALANCE = 2  # times as many rows in the largest class as in the smallest
_ROUNDING = 1e-9
_WIDTH = 96


@dataclass(frozen=True)
class Shortfall:
    """`place` is a key of `PLACES`."""

    place: str
    headline: str
    evidence: str
    remedy: str

    def __str__(self) -> str:
        evidence = textwrap.fill(self.evidence, _WIDTH, break_on_hyphens=False)
        return f"{self.headline.upper()}\n\n" + textwrap.indent(f"{evidence}\n{self.remedy}", "  ")

    @property
    def line(self) -> str:
        return f"the model does {self.headline}. {self.evidence} {self.remedy}"


def best_evidence(results: Mapping[str, Performance]) -> str | None:
    return next((place for place in PLACES if place in results and results[place].can_judge), None)


def shortfall(
    results: Mapping[str, Performance], estimator: Any, is_unscaled: bool, is_searched: bool
) -> Shortfall | None:
    """None if the model clearly beats the baseline on the best evidence at hand."""
    if (place := best_evidence(results)) is None:
        return None
    # A few rows to predict were not chosen as a test, so they may well be too few for one.
    if (doubt := _doubt(result := results[place], minds_luck=place != "given")) is None:
        return _only_ranks(result, place, estimator)
    sentences = [
        comparison(result, place),
        doubt,
        _weakest_class(result) if isinstance(result, Classified) else "",
    ]
    remedy = _about_classes(results.get("train"), result, estimator)
    return Shortfall(
        place,
        f"{'hardly' if doubt else 'no'} better than the baseline",
        " ".join(filter(None, sentences)),
        remedy or _about_settings(estimator, is_unscaled, is_searched),
    )


def comparison(result: Performance, place: str) -> str:
    value, baseline = (score_text(result.metric.name, v) for v in (result.value, result.baseline))
    return (
        f"Its {result.title} {PLACES[place]} is {value}, and always answering {result.constant} "
        f"scores {baseline}."
    )


def is_imbalanced(tally: Tally) -> bool:
    sizes = tally.rows[:-1][tally.rows[:-1] > 0]
    return bool(sizes.size and sizes.max() >= _IMBALANCE * sizes.min())


def _doubt(result: Performance, minds_luck: bool = True) -> str | None:
    """Why a lead counts for little. It is empty if there is no lead, and None if that is clear."""
    if (lead := result.value - result.baseline) <= _ROUNDING:
        return ""
    gain = lead / (1 - result.baseline)
    if minds_luck and gain < _LARGE_GAIN and lead <= result.luck:
        return f"That lead is no better than chance could give on {result.rows:,} rows."
    if gain < _SMALL_GAIN:
        return f"That is only {gain:.1%} of the way to a perfect score."
    return None


def _only_ranks(result: Performance, place: str, estimator: Any) -> Shortfall | None:
    """An AUC can be good while every score falls on one side of the boundary."""
    if not (isinstance(result, Classified) and result.metric.needs_scores):
        return None
    if np.count_nonzero(result.tally.called) > 1:
        return None
    weights = "--class-weight balanced" if estimator.class_weight is None else "other weights"
    return Shortfall(
        place,
        "no better than the baseline in its labels",
        f"{_weakest_class(result)} Only its scores tell the classes apart: the {result.title} "
        f"{PLACES[place]} is {score_text(result.metric.name, result.value)}.",
        f"Rank rows with predict --scores, or fit with {weights} or a larger C",
    )


def _weakest_class(result: Classified) -> str:
    tally, labels = result.tally, result.labels
    if np.count_nonzero(tally.called) == 1:
        return f"It calls every row {labels[tally.called.argmax()][:40]!r}."
    code = np.nan_to_num(tally.recalls[:-1], nan=np.inf).argmin()
    return (
        f"It finds {tally.right[code]:,} of the {tally.rows[code]:,} row(s) of "
        f"{labels[code][:40]!r}."
    )


def _about_classes(training: Performance | None, result: Performance, estimator: Any) -> str | None:
    if not isinstance(result, Classified):
        return None
    if (unseen := result.tally.rows[-1]) > result.rows / 2:
        return f"{unseen:,} row(s) have a label that is none of its classes; check their spelling"
    if isinstance(training, Classified):
        has_rare_class = is_imbalanced(training.tally)
    else:  # a saved model does not know its training rows, but its answers hint at them
        has_rare_class = is_imbalanced(result.tally) or np.count_nonzero(result.tally.called) == 1
    by_accuracy = result.metric.name == "accuracy"
    if estimator.class_weight is None and has_rare_class:
        options = BALANCE if by_accuracy else "--class-weight balanced"
        return f"To make rare classes count, fit with {options}"
    recalls = result.tally.recalls
    balanced = replace(
        result,
        metric=replace(result.metric, name="balanced"),
        value=float(np.nanmean(recalls)),
        baseline=1 / np.count_nonzero(result.tally.rows),
    )
    if estimator.class_weight is not None and by_accuracy and _doubt(balanced) is None:
        return "Class weights give up accuracy for recall, so judge them with --score balanced"
    return None


def _about_settings(estimator: Any, is_unscaled: bool, is_searched: bool) -> str:
    if is_unscaled:
        return "The columns are used as given; try --scale standard"
    if is_searched:
        return "Try other values in --grid, another --kernel, or more telling columns"
    # A regression's C is in the units of its labels.
    is_scaled = hasattr(estimator, "epsilon") and math.isfinite(estimator.C)
    unit = 10 ** round(math.log10(estimator.C)) if is_scaled else 1
    penalties = ",".join(f"{unit * factor:g}" for factor in (0.1, 1, 10, 100))
    widths = " --grid gamma=0.001,0.01,0.1,1" if estimator.kernel == "rbf" else ""
    return f"Try a search, such as --grid C={penalties}{widths}"
