"""A classifier's recall of each class, and its accuracy beside the majority baseline."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from kernelproof.estimators.scoring import Tally
from kernelproof.plots.fit_view import COLOURS, INK, add_legend

_MOST_NAMED, _MOST_NUMBERED = 30, 24  # classes, and bars
# Apart from the colours of the classes. The last, which is the best evidence, stands out.
_SHADES = "#c9ccd1", "#a897d6", "#5b3fa0"
_PLATE = {"facecolor": "w", "linewidth": 0, "pad": 1.5}


def draw_recalls(axes: Axes, classes: Sequence[str], tallies: Mapping[str, Tally]) -> None:
    """`tallies` are under the names of their rows."""
    draw = _draw_bars if len(classes) <= _MOST_NAMED else _draw_ranked
    add_legend(axes, draw(axes, classes, tallies))
    axes.set_title("Recall: the share of each class that is found")


def _draw_bars(
    axes: Axes, classes: Sequence[str], tallies: Mapping[str, Tally]
) -> list[tuple[Any, str]]:
    entries: list[tuple[Any, str]] = []
    height = 0.8 / len(tallies)
    groups = np.append(-0.4, np.arange(len(classes)) + 1)
    for number, (name, tally) in enumerate(tallies.items()):
        places = groups + (number + 0.5) * height - 0.4
        values = np.append(tally.accuracy, tally.recalls[:-1])
        bars = axes.barh(
            places, np.nan_to_num(values), height, color=_SHADES[number - len(tallies)]
        )
        entries.append((bars, name))
        if len(values) * len(tallies) <= _MOST_NUMBERED:
            both = f"{tally.accuracy:.1%}, baseline {tally.baseline:.1%}"
            axes.text(0.02, places[0], both, va="center", size=9, bbox=_PLATE)
            for place, value in zip(places[1:], values[1:], strict=True):
                text = "no rows" if np.isnan(value) else f"{value:.1%}"
                axes.text(np.nan_to_num(value) + 0.015, place, text, va="center", size=9)
        mark = axes.vlines(
            tally.baseline, places[0] - height / 2, places[0] + height / 2, COLOURS[1], lw=3
        )
    axes.set_yticks(groups, ["accuracy", *classes])
    axes.get_yticklabels()[0].set_fontweight("bold")
    axes.axhline(0.3, color=INK, linewidth=0.5)
    axes.set(xlim=(0, 1.14), ylim=(len(classes) + 0.6, -1), xticks=np.linspace(0, 1, 6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return [*entries, (mark, "majority baseline")]


def _draw_ranked(
    axes: Axes, classes: Sequence[str], tallies: Mapping[str, Tally]
) -> list[tuple[Any, str]]:
    """Too many classes to name: each line is sorted by itself."""
    entries: list[tuple[Any, str]] = []
    for number, (name, tally) in enumerate(tallies.items()):
        recalls = np.sort(tally.recalls[:-1][tally.rows[:-1] > 0])
        colour = _SHADES[number - len(tallies)]
        steps = axes.stairs(recalls, baseline=None, color=colour, linewidth=2)
        entries.append(
            (steps, f"{name}: accuracy {tally.accuracy:.1%}, baseline {tally.baseline:.1%}")
        )
    axes.set(xlabel=f"the {len(classes):,} classes, from the lowest recall", ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return entries
