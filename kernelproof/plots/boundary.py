"""A model of one or two features, drawn over its rows."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from kernelproof.formula.functions import Floats
from kernelproof.plots.fit_view import BOUNDARY, INK, MARGIN, FitView, add_legend, shortened
from kernelproof.solver.pairs import class_pairs

STEPS = 240
_MOST_SCORES = 20_000_000
_MARKERS = "os^Dv"
_OUTSIDE = "#d9d9d9"


def draw_boundary(axes: Axes, view: FitView) -> None:
    """Two features. With several classes, the margin is where the closest pair scores ±1."""
    points = view.points
    steps = min(STEPS, int((_MOST_SCORES / len(view.estimator.intercept_)) ** 0.5) + 2)
    xs, ys = (span(column, steps) for column in points.T)
    scores = view.scores_at(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    if view.classes:
        for lead, colour in zip(_leads(scores, len(view.classes)), view.colours, strict=True):
            _draw_region(axes, xs, ys, lead.reshape(steps, steps), colour)
        entries = _draw_classes(axes, view, points)
        entries += [(Line2D([], [], **BOUNDARY), "boundary"), (Line2D([], [], **MARGIN), "margin")]
    else:
        _draw_surface(axes, view, points, xs, ys, scores.reshape(steps, steps))
        entries = []
    entries.append(_ring_support(axes, view, points))
    finish_plane(axes, view, xs, ys, scores, entries)


def finish_plane(
    axes: Axes,
    view: FitView,
    xs: Floats,
    ys: Floats,
    scores: Floats,
    entries: list[tuple[Any, str]],
) -> None:
    """Grey out the points that have no `scores`, and add the axes' names and the legend."""
    if np.isnan(scores).any():
        outside = np.isnan(scores[:, 0]).reshape(len(ys), len(xs))
        axes.contourf(xs, ys, outside, [0.5, 2], colors=_OUTSIDE)
        entries = [*entries, (Patch(color=_OUTSIDE), "not in the domain")]
    names = [shortened(view.layout.feature_name(index)) for index in (0, 1)]
    axes.set(xlabel=names[0], ylabel=names[1], xlim=xs[[0, -1]], ylim=ys[[0, -1]])
    if 2 / 3 < np.ptp(xs) / np.ptp(ys) < 3 / 2:  # so that a circle looks like one
        axes.set_aspect("equal")
    add_legend(axes, entries)


def draw_curve(axes: Axes, view: FitView) -> None:
    """One feature: the prediction and its tube, or with two classes the score."""
    values = view.points[:, 0]
    xs = span(values, 4 * STEPS)
    curve = view.scores_at(xs[:, None])[:, 0]
    (line,) = axes.plot(xs, curve, **BOUNDARY)
    if view.classes:
        points = np.column_stack([values, view.scores_at(values[:, None])])
        entries = [*_draw_classes(axes, view, points), (line, "score")]
        axes.axhline(0, color=INK, linewidth=0.8)
        margins = [axes.axhline(level, **MARGIN) for level in (-1, 1)]
        entries.append((margins[0], "margin"))
    else:
        points, epsilon = np.column_stack([values, view.targets]), view.estimator.epsilon
        axes.scatter(values, view.targets, s=view.dot_size, color=view.colours[0], linewidths=0)
        edges = axes.plot(xs, curve - epsilon, xs, curve + epsilon, **MARGIN)
        entries = [(line, "prediction"), (edges[0], f"± epsilon, {epsilon:g}")]
    axes.set_xlabel(shortened(view.layout.feature_name(0)))
    axes.set_ylabel("score" if view.classes else view.label_name)
    add_legend(axes, [*entries, _ring_support(axes, view, points)])


def span(values: Floats, steps: int) -> Floats:
    room = np.ptp(values) * 0.12 or max(1, abs(values[0]) * 0.12)
    return np.linspace(values.min() - room, values.max() + room, steps)


def _leads(scores: Floats, classes: int) -> Floats:
    """Each class's worst score against a rival: above 0 where it beats them all."""
    if classes == 2:
        scores = -scores  # scikit-learn turns the sign round when there is only one pair
    scores = np.where(scores == 0, -np.finfo(float).tiny, scores)  # 0 goes to the second class
    leads = np.full((classes, len(scores)), np.inf)
    for (first, second), score in zip(class_pairs(classes), scores.T, strict=True):
        leads[first] = np.minimum(leads[first], score)
        leads[second] = np.minimum(leads[second], -score)
    return leads


def _draw_region(axes: Axes, xs: Floats, ys: Floats, lead: Floats, colour: Any) -> None:
    if not (lead >= 0).any():
        return
    shades = [(colour, 0.1), (colour, 0.22)]
    axes.contourf(xs, ys, lead, [0, 1, 2 + np.nanmax(lead)], colors=shades)
    for level, style in (0, BOUNDARY), (1, MARGIN):
        if np.nanmin(lead) < level < np.nanmax(lead):
            plural = {f"{name}s": value for name, value in style.items()}
            axes.contour(xs, ys, lead, [level], **plural)


def _draw_classes(axes: Axes, view: FitView, points: Floats) -> list[tuple[Any, str]]:
    entries, codes = [], view.codes
    for code, (label, colour) in enumerate(zip(view.classes, view.colours, strict=True)):
        style = {"color": colour, "marker": _MARKERS[code % len(_MARKERS)]}
        across, up = points[codes == code].T
        axes.scatter(across, up, s=view.dot_size, linewidths=0, zorder=1.6, **style)
        entries.append((Line2D([], [], linestyle="", **style), label))
    return entries


def _draw_surface(
    axes: Axes, view: FitView, points: Floats, xs: Floats, ys: Floats, surface: Floats
) -> None:
    """Rows have the colours of their labels, so those that stand out are badly predicted."""
    size, (across, up) = view.dot_size, points.T
    dots = axes.scatter(
        across, up, c=view.targets, s=size, edgecolors="w", linewidths=size / 60, zorder=1.6
    )
    axes.figure.colorbar(dots, ax=axes, label=view.label_name, shrink=0.8)
    axes.pcolormesh(xs, ys, surface, clim=dots.get_clim(), alpha=0.7, rasterized=True)


def _ring_support(axes: Axes, view: FitView, points: Floats) -> tuple[Any, str]:
    support, size = view.estimator.support_, view.dot_size
    across, up = points[support].T
    axes.scatter(across, up, 3.5 * size, "none", edgecolors=INK, lw=0.15 + size / 50, zorder=1.8)
    handle = Line2D([], [], linestyle="", marker="o", markersize=10, fillstyle="none", color=INK)
    return handle, f"support vectors ({len(support):,})"
