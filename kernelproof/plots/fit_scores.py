"""How a model does on its training rows, for more features than a plane can show."""

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import confusion_matrix

from kernelproof.plots.fit_view import BOUNDARY, INK, MARGIN, FitView, add_legend

_BINS = 50
_UNEVEN = 3  # times as many rows in one class as in the other
_MOST_NUMBERED, _MOST_NAMED = 12, 40


def draw_scores(axes: Axes, view: FitView) -> None:
    """Two classes: the boundary is at 0, and the support vectors reach to their class's margin."""
    scores, codes = view.model.decision_function(view.rows), view.codes
    edges = np.linspace(min(scores.min(), -1) - 0.1, max(scores.max(), 1) + 0.1, _BINS + 1)
    entries, sizes = [], np.bincount(codes)
    in_shares = sizes.max() > _UNEVEN * sizes.min()  # or the rare class would not show
    for code, (label, colour) in enumerate(zip(view.classes, view.colours, strict=True)):
        counts = np.histogram(scores[codes == code], edges)[0] * (
            100 / sizes[code] if in_shares else 1
        )
        entries.append((axes.stairs(counts, edges, fill=True, color=colour, alpha=0.55), label))
    boundary = axes.axvline(0, **BOUNDARY)
    margins = [axes.axvline(level, **MARGIN) for level in (-1, 1)]
    axes.set(
        xlabel="score", ylabel="% of each class's training rows" if in_shares else "training rows"
    )
    axes.locator_params(axis="y", integer=True)
    add_legend(axes, [*entries, (boundary, "boundary"), (margins[0], "margin")])


def draw_confusion(axes: Axes, view: FitView) -> None:
    """Each row is shaded by its own shares, so that a small class shows too."""
    predicted = view.model.predict(view.rows)
    counts = confusion_matrix(view.targets, predicted, labels=view.estimator.classes_)
    shares = counts / counts.sum(axis=1, keepdims=True)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    places, labels = range(len(counts)), view.classes
    if len(counts) <= _MOST_NAMED:
        is_crowded = len(counts) * max(map(len, labels)) > 45
        angle, side = (40, "right") if is_crowded else (0, "center")
        axes.set_xticks(places, labels, rotation=angle, ha=side, rotation_mode="anchor")
        axes.set_yticks(places, labels)
    if len(counts) <= _MOST_NUMBERED:
        for (row, column), count in np.ndenumerate(counts):
            colour = "w" if shares[row, column] > 0.6 else INK
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=9)
    else:
        axes.figure.colorbar(image, ax=axes, label="share of the class", shrink=0.8)
    axes.set(xlabel="predicted", ylabel=f"{view.label_name} of the training rows")


def draw_predictions(axes: Axes, view: FitView) -> None:
    """Regression: the support vectors are the rows that are not inside the tube."""
    predicted, epsilon = view.model.predict(view.rows), view.estimator.epsilon
    dots = axes.scatter(
        view.targets, predicted, s=view.dot_size, color=view.colours[0], alpha=0.6, linewidths=0
    )
    ends = np.array([view.targets.min(), view.targets.max()])
    (exact,) = axes.plot(ends, ends, **BOUNDARY)
    edges = axes.plot(ends, ends - epsilon, ends, ends + epsilon, **MARGIN)
    axes.set(xlabel=view.label_name, ylabel="predicted")
    entries = [(dots, "training rows"), (exact, "exact"), (edges[0], f"± epsilon, {epsilon:g}")]
    add_legend(axes, entries)
