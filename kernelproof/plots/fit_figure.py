"""The picture of a fit: the model, and beside it any grid that it was chosen from."""

import io
import textwrap
import warnings
from collections.abc import Callable
from pathlib import Path

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

from kernelproof.errors import KernelproofWarning
from kernelproof.estimators.selection import Search
from kernelproof.files.atomic import write_atomically
from kernelproof.formula.printing import short_text
from kernelproof.plots.boundary import draw_boundary, draw_curve
from kernelproof.plots.fit_scores import draw_confusion, draw_predictions, draw_scores
from kernelproof.plots.fit_view import FitView
from kernelproof.plots.search_grid import draw_search
from kernelproof.tiles.rows import RowError

_STYLE = {"text.parse_math": False, "axes.titlesize": 11}  # a label's $ is a dollar
_PANEL = 6.4, 6.0  # inches
_DPI = 140


def save_fit_figure(path: Path, view: FitView, search: Search | None) -> None:
    """The suffix of `path` gives the format."""
    content = io.BytesIO()
    with warnings.catch_warnings(record=True, action="always") as caught:
        figure = fit_figure(view, search)
        with style.context(_STYLE, after_reset=True):  # ticks are made as they are drawn
            figure.savefig(content, format=path.suffix[1:].lower(), dpi=_DPI, bbox_inches="tight")
    write_atomically(path, content.getvalue())
    if any("missing from" in str(warning.message) for warning in caught):
        message = f"{path}: Matplotlib's font lacks some letters of the labels"
        warnings.warn(message, KernelproofWarning, stacklevel=2)


def fit_figure(view: FitView, search: Search | None) -> Figure:
    panels = 2 if search and len(search.trials) > 1 else 1
    with style.context(_STYLE, after_reset=True):
        figure = Figure((panels * _PANEL[0], _PANEL[1]), layout="constrained")
        axes = figure.subplots(1, panels, squeeze=False)[0]
        try:
            _picture_of(view, over_features=True)(axes[0], view)
        except RowError:  # the kernel overflows, or has no value, away from the rows
            _picture_of(view, over_features=False)(axes[0], view)
        axes[0].set_title(_title(view))
        if search and panels == 2:
            draw_search(axes[1], search)
    return figure


def _picture_of(view: FitView, over_features: bool) -> Callable[[Axes, FitView], None]:
    """No plane through more than two features would show where the rows really lie."""
    width = view.layout.width if over_features and not view.layout.categories else None
    if width == 2:
        return draw_boundary
    if width == 1 and len(view.classes) <= 2:
        return draw_curve
    return {0: draw_predictions, 2: draw_scores}.get(len(view.classes), draw_confusion)


def _title(view: FitView) -> str:
    model = view.estimator
    kernel = short_text(model.verdict_.claim.formula, 100)
    parts = view.model.get_params().values()
    if any(isinstance(part, StandardScaler | MinMaxScaler | MaxAbsScaler) for part in parts):
        kernel += " after scaling"
    doubt = "" if model.verified_ else ", UNVERIFIED"
    return textwrap.fill(f"{kernel}, C = {model.C:g}{doubt}", 62)
