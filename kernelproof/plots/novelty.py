"""A novelty detector: the region of usual rows, or their scores. Below 0, a row is flagged."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from kernelproof.formula.functions import Floats
from kernelproof.plots.boundary import STEPS, finish_plane, span
from kernelproof.plots.fit_view import BOUNDARY, COLOURS, INK, FitView, add_legend, shortened

_USUAL, _NOVEL = COLOURS[:2]
_MARKERS = {"training": "o", "test": "^"}
_BINS = 50


def draw_region(axes: Axes, view: FitView) -> None:
    """Two features."""
    points = {name: view.filled(rows) for name, rows in _parts(view).items()}
    xs, ys = (span(column, STEPS) for column in np.vstack(list(points.values())).T)
    scores = view.scores_at(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    surface = scores.reshape(STEPS, STEPS)
    if (surface > 0).any():
        axes.contourf(xs, ys, surface, [0, np.nanmax(surface)], colors=[(_USUAL, 0.12)])
        axes.contour(xs, ys, surface, [0], colors=INK, linewidths=BOUNDARY["linewidth"])
    entries = [*_draw_rows(axes, view, points), (Line2D([], [], **BOUNDARY), "boundary")]
    finish_plane(axes, view, xs, ys, scores, entries)


def draw_line(axes: Axes, view: FitView) -> None:
    """One feature."""
    values = {name: view.filled(rows) for name, rows in _parts(view).items()}
    xs = span(np.vstack(list(values.values()))[:, 0], 4 * STEPS)
    (line,) = axes.plot(xs, view.scores_at(xs[:, None])[:, 0], color=INK, linewidth=0.8, zorder=1)
    points = {name: np.hstack([rows, view.scores_at(rows)]) for name, rows in values.items()}
    boundary = axes.axhline(0, **BOUNDARY)
    axes.set(xlabel=shortened(view.layout.feature_name(0)), ylabel="score")
    add_legend(axes, [*_draw_rows(axes, view, points), (line, "score"), (boundary, "boundary")])


def draw_histogram(axes: Axes, view: FitView) -> None:
    """As shares, since the two files may differ much in size."""
    scores = {name: view.model.decision_function(rows) for name, rows in _parts(view).items()}
    joined = np.concatenate([[0], *scores.values()])
    step = (np.ptp(joined) or 1) / _BINS
    edges = step * np.arange(np.floor(joined.min() / step) - 1, joined.max() / step + 2)  # one at 0
    entries: list[tuple[Any, str]] = []
    for (name, values), colour in zip(scores.items(), COLOURS[::2], strict=False):
        shares = 100 * np.histogram(values, edges)[0] / len(values)
        steps = axes.stairs(shares, edges, fill=True, color=colour, alpha=0.55)
        flagged = view.model.predict(_parts(view)[name]) < 0
        entries.append((steps, f"{name} rows, {flagged.mean():.1%} flagged"))
    region = axes.axvspan(edges[0], 0, color=_NOVEL, alpha=0.1, linewidth=0, zorder=0)
    axes.axvline(0, **BOUNDARY)
    axes.set(xlabel="score", ylabel="% of the rows", xlim=edges[[0, -1]])
    add_legend(axes, [*entries, (region, "novel")])


def _parts(view: FitView) -> dict[str, Any]:
    parts = {"training": view.rows, "test": view.test_rows}
    return {name: rows for name, rows in parts.items() if rows is not None}


def _draw_rows(axes: Axes, view: FitView, points: dict[str, Floats]) -> list[tuple[Any, str]]:
    entries = []
    for name, rows in _parts(view).items():
        is_novel, marker = view.model.predict(rows) < 0, _MARKERS[name]
        for kind, chosen, colour in ("usual", ~is_novel, _USUAL), ("flagged", is_novel, _NOVEL):
            face = colour if name == "training" else "none"
            across, up = points[name][chosen].T
            axes.scatter(across, up, view.dot_size, face, marker=marker, edgecolors=colour, lw=0.8)
            handle = Line2D([], [], linestyle="", marker=marker, color=colour, markerfacecolor=face)
            entries.append((handle, f"{name}, {kind} ({chosen.sum():,})"))
    return entries
