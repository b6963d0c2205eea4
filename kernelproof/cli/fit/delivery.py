"""Write the files of a fit, and print its report."""

from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import typer

from kernelproof.cli.common import NOT_CONVERGED, show, show_json, tell
from kernelproof.cli.fit.advice import advice, not_converged
from kernelproof.cli.fit.document import fit_to_dict
from kernelproof.cli.fit.fitting import Fit
from kernelproof.cli.fit.preparation import imputed_lines
from kernelproof.cli.fit.text import fit_to_text
from kernelproof.models.file import save


class Outputs(NamedTuple):
    model: Path | None
    plot: Path | None
    page: Path | None
    equation: bool
    as_json: bool


def deliver(fit: Fit, outputs: Outputs, allow_unconverged: bool) -> None:
    """That a model is of no use is the first thing said."""
    if not (fit.estimator.converged_ or allow_unconverged):
        if outputs.as_json:
            show_json(fit_to_dict(fit))
        tell(f"error: {not_converged(fit)}")
        raise typer.Exit(NOT_CONVERGED)
    warnings = list(advice(fit))
    _write(fit, outputs, warnings)
    if (shortfall := fit.shortfall) and outputs.as_json:
        tell(f"warning: {shortfall.line}")
    elif shortfall:
        show(f"{shortfall}\n")
    for warning in warnings:
        tell(f"warning: {warning}")
    spelled = None
    if outputs.equation:
        from kernelproof.cli.fit.equation import equation_of

        spelled = equation_of(fit.model, fit.data.layout, bool(imputed_lines(fit.data)))
    if outputs.as_json:
        equations = spelled and [asdict(score) for score in spelled.scores]
        show_json(fit_to_dict(fit) | ({"equations": equations} if outputs.equation else {}))
    else:
        written = {"saved to": outputs.model, "plotted in": outputs.plot, "page": outputs.page}
        show(fit_to_text(fit, written) + (f"\n\n{spelled}" if spelled else ""))


def _write(fit: Fit, outputs: Outputs, warnings: list[str]) -> None:
    if outputs.model:
        save(fit.model, outputs.model, layout=fit.data.layout)
    if outputs.plot or outputs.page:
        from kernelproof.cli.fit.illustrated import write_page, write_plot  # slow to import

        if outputs.plot:
            write_plot(outputs.plot, fit)
        if outputs.page:
            write_page(outputs.page, fit, warnings)
