"""The picture of a fit: the model, any grid that it was chosen from, and its recalls."""

import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

from kernelproof.errors import warn
from kernelproof.estimators.scoring import Tally
from kernelproof.estimators.selection import Search
from kernelproof.formula.printing import short_text
from kernelproof.plots import novelty
from kernelproof.plots.boundary import draw_boundary, draw_curve
from kernelproof.plots.fit_scores import draw_confusion, draw_predictions, draw_scores
from kernelproof.plots.fit_view import FitView
from kernelproof.plots.recalls import draw_recalls
from kernelproof.plots.search_grid import draw_search
from kernelproof.tiles.rows import RowError

_STYLE = {"text.parse_math": False, "axes.titlesize": 11}  # a label's $ is a dollar
_PANEL = 6.4, 6.0  # inches
_DPI = 140
_ALERT = "#bf3f1c"


Panel = Callable[[Axes], None]


def fit_panels(view: FitView, search: Search | None, tallies: Mapping[str, Tally]) -> list[Panel]:
    """`tallies` are a classifier's, each under the name of its rows."""
    panels: list[Panel] = [partial(_draw_model, view=view)]
    if search and len(search.trials) > 1:
        panels.append(partial(draw_search, search=search))
    if tallies:
        panels.append(partial(draw_recalls, classes=view.classes, tallies=tallies))
    return panels


def fit_figure(panels: Sequence[Panel], alert: str = "") -> Figure:
    """The panels side by side, under any `alert`."""
    with style.context(_STYLE, after_reset=True):
        figure = Figure((len(panels) * _PANEL[0], _PANEL[1]), layout="constrained")
        for axes, draw in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
        ):
            draw(axes)
        if alert:
            figure.suptitle(textwrap.fill(alert, 64 * len(panels)), color=_ALERT, weight="bold")
    return figure


def picture(panels: Sequence[Panel], kind: str, alert: str = "") -> bytes:
    """The content of a file of the `kind` png, svg or pdf."""
    content = io.BytesIO()
    with warnings.catch_warnings(record=True, action="always") as caught:
        figure = fit_figure(panels, alert)
        with style.context(_STYLE, after_reset=True):  # ticks are made as they are drawn
            figure.savefig(content, format=kind, dpi=_DPI, bbox_inches="tight")
    if any("missing from" in str(warning.message) for warning in caught):
        warn("Matplotlib's font lacks some letters of the labels in the plot")
    return content.getvalue()


def _draw_model(axes: Axes, view: FitView) -> None:
    try:
        _picture_of(view, over_features=not view.layout.precomputed)(axes, view)
    except RowError:  # the kernel overflows, or has no value, away from the rows
        _picture_of(view, over_features=False)(axes, view)
    axes.set_title(_title(view))


def _picture_of(view: FitView, over_features: bool) -> Callable[[Axes, FitView], None]:
    """No plane through more than two features would show where the rows really lie."""
    width = view.layout.width if over_features and not view.layout.categories else 0
    if view.targets is None:
        return {1: novelty.draw_line, 2: novelty.draw_region}.get(width, novelty.draw_histogram)
    if width == 2:
        return draw_boundary
    if width == 1 and len(view.classes) <= 2:
        return draw_curve
    return {0: draw_predictions, 2: draw_scores}.get(len(view.classes), draw_confusion)


def _title(view: FitView) -> str:
    model, is_formula = view.estimator, not view.layout.precomputed
    kernel = short_text(model.verdict_.claim.formula, 100) if is_formula else "precomputed"
    parts = view.model.get_params().values()
    if any(isinstance(part, StandardScaler | MinMaxScaler | MaxAbsScaler) for part in parts):
        kernel += " after scaling"
    setting = f"nu = {model.nu:g}" if view.targets is None else f"C = {model.C:g}"
    doubt = "" if model.verified_ else ", UNVERIFIED"
    return textwrap.fill(f"{kernel}, {setting}{doubt}", 62)
