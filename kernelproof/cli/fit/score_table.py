"""The table of scores, baselines and recalls, with a column for each set of rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from kernelproof.cli.fit.baseline import PLACES
from kernelproof.cli.fit.novelty import Flagged
from kernelproof.cli.fit.performance import Classified, Performance, Regressed, score_text
from kernelproof.render.blocks import Grid

Result = Performance | Flagged

HEADINGS = {"train": "train", "cv": "cross-validated", "test": "test", "given": "these rows"}
_MOST_CLASSES, _FEW_CLASSES = 30, 10  # of more than the most, only a few are listed
_LONGEST_LABEL = 30


def score_table(results: Mapping[str, Result], is_whole: bool = False) -> Grid:
    """Of very many classes, it has the notable ones unless it `is_whole`."""
    parts = list(results.values())
    best = results[next(place for place in PLACES if place in results)]
    if isinstance(best, Classified):
        classified = [part for part in parts if isinstance(part, Classified)]
        rows, note = _of_classes(classified, best, is_whole)
    elif isinstance(best, Regressed):
        rows, note = _of_regression([part for part in parts if isinstance(part, Regressed)]), ""
    else:
        rows, note = _of_novelty([part for part in parts if isinstance(part, Flagged)], is_whole)
    # Wider gaps than a grid's own, since the cells hold spaces.
    table = [["", *map(HEADINGS.__getitem__, results)], *rows]
    return Grid([[first, *(f"  {cell}" for cell in cells)] for first, *cells in table], note)


def _of_classes(
    parts: Sequence[Classified], best: Classified, is_whole: bool
) -> tuple[list[list[str]], str]:
    name, labels = best.metric.name, best.labels
    rows = [
        ["accuracy", *(f"{part.accuracy:.2%}" for part in parts)],
        ["majority baseline", *(f"{part.majority:.2%}" for part in parts)],
    ]
    if name != "accuracy":
        rows[:0] = [
            [best.title, *(score_text(name, part.value) for part in parts)],
            ["its baseline", *(score_text(name, part.baseline) for part in parts)],
        ]
    codes, note = list(range(len(labels))), ""
    if len(codes) > _MOST_CLASSES and not is_whole:
        recalls = best.tally.recalls[:-1]
        codes = np.argsort(recalls, kind="stable")[:_FEW_CLASSES].tolist()
        note = f"These are the lowest recalls of {len(labels):,} classes"
        if np.isfinite(recalls).any():
            note += f"; the median is {np.nanmedian(recalls):.2%}"
        note += ". fit --json and --html list all."
    for code in codes:
        counts = ((part.tally.right[code], part.tally.rows[code]) for part in parts)
        rows.append([f"recall of {_short(labels[code])}", *(_ratio(*pair) for pair in counts)])
    if any(part.tally.rows[-1] for part in parts):
        rows.append(["labels never seen", *(_ratio(0, part.tally.rows[-1]) for part in parts)])
    return rows, note


def _of_regression(parts: Sequence[Regressed]) -> list[list[str]]:
    return [
        ["RMSE", *(f"{part.rmse:.4g}" for part in parts)],
        ["baseline: the mean", *(f"{part.spread:.4g}" for part in parts)],
        ["R²", *(score_text("r2", part.value) for part in parts)],
    ]


def _of_novelty(parts: Sequence[Flagged], is_whole: bool) -> tuple[list[list[str]], str]:
    rows = [["flagged as novel", *(_ratio(len(part.lines), part.rows) for part in parts)]]
    counts = {label: pair for part in parts for label, pair in part.by_label.items()}
    labels, note = list(counts), ""
    if len(labels) > _MOST_CLASSES and not is_whole:
        labels = sorted(labels, key=lambda label: -counts[label][0])[:_FEW_CLASSES]
        note = f"These are the most flagged of {len(counts):,} labels. fit --json lists all."
    for label in labels:
        pairs = (part.by_label.get(label, (0, 0)) for part in parts)
        rows.append([f"of label {_short(label)}", *(_ratio(*pair) for pair in pairs)])
    return rows, note


def _ratio(count: int, rows: int) -> str:
    return f"{count:,}/{rows:,} = {count / rows:7.2%}" if rows else "no rows"


def _short(label: str) -> str:
    label = " ".join(label.split())
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 3] + "..."
