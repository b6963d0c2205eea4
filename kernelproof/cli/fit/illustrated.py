"""The result of a fit with its pictures: as a plot, and as a page."""

from collections.abc import Sequence
from pathlib import Path

from kernelproof.cli.fit.baseline import PLACES, best_evidence, comparison
from kernelproof.cli.fit.fitting import Fit
from kernelproof.cli.fit.performance import Classified
from kernelproof.cli.fit.preparation import rows_for
from kernelproof.cli.fit.score_table import HEADINGS, score_table
from kernelproof.cli.fit.text import baseline_note, search_rows, summary
from kernelproof.files.atomic import write_atomically
from kernelproof.plots.fit_figure import Panel, fit_panels, picture
from kernelproof.plots.fit_view import FitView
from kernelproof.render.blocks import Grid
from kernelproof.report.fit_page import Finding, fit_page


def write_plot(path: Path, fit: Fit) -> None:
    """The suffix of `path` gives the format."""
    poor = fit.shortfall
    alert = f"{poor.headline.capitalize()}. {poor.evidence}" if poor else ""
    write_atomically(path, picture(_panels(fit), path.suffix[1:].lower(), alert))


def write_page(path: Path, fit: Fit, warnings: Sequence[str]) -> None:
    trials = None
    if fit.search and len(fit.search.trials) > 1:
        trials = Grid(search_rows(fit.search, fit.search.trials), baseline_note(fit), True)
    page = fit_page(
        Path(fit.data.name).name,
        _finding(fit),
        warnings,
        score_table(fit.results, is_whole=True),
        [picture([panel], "png") for panel in _panels(fit)],
        summary(fit),
        trials,
    )
    write_atomically(path, page)


def _panels(fit: Fit) -> list[Panel]:
    test_rows = rows_for(fit.model, fit.testing) if fit.testing else None
    view = FitView(fit.model, fit.rows, fit.targets, fit.data.layout, test_rows)
    tallies = {HEADINGS[p]: r.tally for p, r in fit.results.items() if isinstance(r, Classified)}
    return fit_panels(view, fit.search, tallies)


def _finding(fit: Fit) -> Finding:
    if poor := fit.shortfall:
        return Finding("fails", poor.headline, [poor.evidence, poor.remedy])
    if not fit.performances:
        shares = [f"Flagged {PLACES[place]}: {result}." for place, result in fit.results.items()]
        return Finding("holds", "novelty detector", shares)
    if (place := best_evidence(fit.performances)) is None:
        return Finding("doubt", "not judged", ["The labels do not vary."])
    sentences = [comparison(fit.performances[place], place)]
    if place == "train":
        return Finding("doubt", "not validated", [*sentences, "--cv 5 scores it on held-out rows."])
    return Finding("holds", "better than the baseline", sentences)
