"""The scores of a cross-validated grid."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from kernelproof.estimators.scoring import SHARES, TITLES
from kernelproof.estimators.selection import Search, describe, value_text
from kernelproof.plots.fit_view import COLOURS, INK, MARGIN, add_legend

_MOST_NUMBERED, _MOST_TICKS = 11, 15
_CLEAR_LEAD = 0.2  # of the way from the baseline to a perfect score
_DOTS, _BEST = COLOURS[:2]


def draw_search(axes: Axes, search: Search) -> None:
    """Of more than two parameters, those with the fewest values are held at their best."""
    varied = [name for name, values in search.grid.items() if len(values) > 1]
    widest = sorted(varied, key=lambda name: -len(search.grid[name]))[:2]
    shown = [name for name in varied if name in widest]
    measure = TITLES[search.metric]
    if len(shown) == 2:
        _draw_table(axes, search, shown[0], shown[1], measure)
    else:
        _draw_line(axes, search, shown[0], measure)
    held = {name: search.best.setting[name] for name in varied if name not in shown}
    baseline = format(search.baseline, ".1%" if search.metric in SHARES else "z.3f")
    title = f"Cross-validated {measure}, {search.folds} folds; baseline {baseline}"
    axes.set_title(title + (f"\nat {describe(held)}" if held else ""))


def _ordered(search: Search, name: str) -> list[float | str]:
    return sorted(search.grid[name], key=lambda value: (isinstance(value, str), value))


def _draw_line(axes: Axes, search: Search, name: str, measure: str) -> None:
    values = _ordered(search, name)
    trials = sorted(search.trials, key=lambda trial: values.index(trial.setting[name]))
    (line,) = axes.plot([trial.mean for trial in trials], color=INK, marker="o", zorder=3)
    places = [place for place, trial in enumerate(trials) for _ in trial.scores]
    scores = [score for trial in trials for score in trial.scores]
    dots = axes.scatter(places, scores, s=16, color=_DOTS, alpha=0.5, linewidths=0)
    place = values.index(search.best.setting[name])
    best = axes.scatter(place, search.best.mean, s=200, facecolors="none", edgecolors=_BEST, lw=2)
    _name_ticks(axes, "x", name, values)
    axes.set(ylabel=measure, xlim=(-0.5, len(values) - 0.5))
    if search.metric in SHARES:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    entries = [(dots, "each fold"), (line, "mean"), (best, "chosen")]
    if search.baseline > min(scores) - np.ptp(scores) - 0.01:  # further off, it flattens the line
        entries.append((axes.axhline(search.baseline, **MARGIN), "baseline"))
    add_legend(axes, entries)


def _draw_table(axes: Axes, search: Search, down: str, across: str, measure: str) -> None:
    rows, columns, best = _ordered(search, down), _ordered(search, across), search.best.setting
    means = np.empty((len(rows), len(columns)))
    for trial in search.trials:
        setting = trial.setting
        if {**setting, down: best[down], across: best[across]} == best:
            means[rows.index(setting[down]), columns.index(setting[across])] = trial.mean
    # One very poor setting must not flatten the differences between the good ones.
    low = max(np.nanmin(means), min(0, np.nanmedian(means)))
    # Nor must settings that all fail to beat the baseline look good.
    high = np.nanmax([*means.flat, search.baseline + _CLEAR_LEAD * (1 - search.baseline)])
    image = axes.imshow(means, cmap="Blues", origin="lower", aspect="auto", vmin=low, vmax=high)
    is_share = search.metric in SHARES
    if max(means.shape) <= _MOST_NUMBERED:
        size = 10 if len(columns) < 8 else 7
        for (row, column), mean in np.ndenumerate(means):
            text = "failed" if np.isnan(mean) else f"{mean:.1%}" if is_share else f"{mean:.3g}"
            colour = "w" if mean > low + 0.6 * (high - low) else INK
            axes.text(column, row, text, ha="center", va="center", color=colour, size=size)
    else:
        form = PercentFormatter(1) if is_share else None
        axes.figure.colorbar(image, ax=axes, label=measure, format=form, shrink=0.8)
    corner = columns.index(best[across]) - 0.5, rows.index(best[down]) - 0.5
    frame = Rectangle(corner, 1, 1, fill=False, edgecolor=_BEST, lw=3, clip_on=False, zorder=3)
    axes.add_patch(frame)
    _name_ticks(axes, "x", across, columns)
    _name_ticks(axes, "y", down, rows)
    add_legend(axes, [(frame, "chosen")])


def _name_ticks(axes: Axes, side: str, name: str, values: list[float | str]) -> None:
    axis = axes.xaxis if side == "x" else axes.yaxis
    places = range(0, len(values), 1 + (len(values) - 1) // _MOST_TICKS)
    labels = [value_text(values[place]) for place in places]
    axis.set_ticks(places, labels)
    axis.set_label_text(name)
    if side == "x" and len(labels) * max(map(len, labels)) > 50:
        axis.set_tick_params(labelsize=7, rotation=25)
