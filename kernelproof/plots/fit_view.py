"""A fitted model and its rows, as the plots of a fit see them."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer

from kernelproof.estimators.search.plan import estimator_of
from kernelproof.files.layout import Layout
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import contains_rows
from kernelproof.tiles.points import dense

INK = "#1d2127"
BOUNDARY: dict[str, Any] = {"color": INK, "linewidth": 1.6}
MARGIN: dict[str, Any] = {"color": INK, "linewidth": 0.8, "linestyle": "--"}
# Told apart with the common kinds of colour blindness too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f52b5", "#777777")
_LONGEST_LABEL = 28
_LEGEND_ENTRIES = 20


@dataclass(frozen=True)
class FitView:
    """`rows` are as the `model` takes them, before any imputation or scaling.

    A novelty detector has no `targets`, and its `test_rows` are drawn too.
    """

    model: Any
    rows: Any
    targets: Any
    layout: Layout
    test_rows: Any = None

    @cached_property
    def estimator(self) -> Any:
        """A copy that scores each pair of classes."""
        estimator = copy.copy(estimator_of(self.model))
        estimator.decision_function_shape = "ovo"
        return estimator

    @cached_property
    def points(self) -> Floats:
        return self.filled(self.rows)

    def filled(self, rows: Any) -> Floats:
        """Rows of numbers in the file's units, with their gaps filled as the model fills them."""
        first = self.model[0] if hasattr(self.model, "steps") else None
        return dense(first.transform(rows) if isinstance(first, SimpleImputer) else rows)

    @property
    def classes(self) -> list[str]:
        """Empty for a regression or a novelty detector."""
        return [shortened(str(label)) for label in getattr(self.estimator, "classes_", ())]

    @property
    def codes(self) -> NDArray[np.intp]:
        return np.asarray(np.searchsorted(self.estimator.classes_, self.targets))

    @property
    def colours(self) -> list[Any]:
        count = len(self.classes)
        if count <= len(COLOURS):
            return list(COLOURS[: count or 1])
        return list(colormaps["turbo"](np.linspace(0.05, 0.95, count)))

    @property
    def label_name(self) -> str:
        return shortened(self.layout.label_name or "label")

    @property
    def dot_size(self) -> float:
        return float(np.clip(6000 / self.rows.shape[0], 3, 36))

    def scores_at(self, points: Floats) -> Floats:
        """A column for each pair of classes, or one of predictions. NaN outside the domain."""
        estimator = self.estimator
        rows = dense(self.model[:-1].transform(points)) if hasattr(self.model, "steps") else points
        inside = contains_rows(estimator.verdict_.claim.domain, rows)
        scores = np.full((len(rows), len(estimator.intercept_)), np.nan)
        if inside.any():
            score = getattr(estimator, "decision_function", estimator.predict)
            scores[inside] = score(rows[inside]).reshape(inside.sum(), -1)
        return scores


def shortened(label: str) -> str:
    label = "".join(c if c.isprintable() else " " for c in label)
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def add_legend(axes: Axes, entries: list[tuple[Any, str]]) -> None:
    """Below the plot, where it hides nothing. Of too many entries, the last are kept."""
    entries = entries if len(entries) <= _LEGEND_ENTRIES else entries[-3:]
    handles, labels = zip(*entries, strict=True)
    legend = axes.legend(
        handles,
        ["-"] * len(labels),  # Matplotlib may drop a label that starts with an underscore
        loc="upper center",
        bbox_to_anchor=(0.5, -0.12),
        ncols=int(np.clip(66 // (max(map(len, labels)) + 7), 1, 5)),
        frameon=False,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
