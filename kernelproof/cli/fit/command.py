"""The fit command."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kernelproof.cli.cluster import Scheduler
from kernelproof.cli.common import (
    NOT_CONVERGED,
    AsJson,
    Assume,
    Domain,
    Timeout,
    show,
    show_json,
    tell,
)
from kernelproof.cli.fit.grid_option import parse_grid
from kernelproof.cli.reading import DecimalMark, Encoding, Header, Sheet
from kernelproof.errors import InputError, VerdictError
from kernelproof.files.atomic import require_destinations

AllowUnverified = Annotated[
    bool, typer.Option("--allow-unverified", help="Go ahead where no proof covers the kernel.")
]
Jobs = Annotated[int | None, typer.Option("--jobs", metavar="N", min=1, help="Cores to use.")]

_FOLDS = 5
_PICTURES = (".png", ".svg", ".pdf")


class Task(StrEnum):
    CLASSIFY = "classify"
    REGRESS = "regress"


class Scale(StrEnum):
    NONE = "none"
    STANDARD = "standard"
    MINMAX = "minmax"


class Missing(StrEnum):
    IMPUTE = "impute"
    DROP = "drop"


def fit(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="CSV, xlsx, ARFF, Parquet or LIBSVM.")
    ],
    kernel: Annotated[
        str | None,
        typer.Option(
            metavar="FORMULA",
            help='A formula, or rbf, poly or linear. Give parameters values with --assume "g = 1".',
        ),
    ] = None,
    domain: Domain = None,
    assume: Assume = None,
    label: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Its name, or its number from 1. Default: the last."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column to leave out. May be repeated."),
    ] = None,
    categorical: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column of codes, not amounts. May be repeated."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column to use though it looks like identifiers."),
    ] = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
    missing: Annotated[
        Missing, typer.Option(help="Fill in missing values, or leave out the rows that have any.")
    ] = Missing.IMPUTE,
    task: Annotated[Task, typer.Option(help="Predict a class, or a quantity.")] = Task.CLASSIFY,
    penalty: Annotated[
        float | None,
        typer.Option(
            "-C",
            metavar="C",
            help="The cost of a mistake; inf for a hard margin. "
            "Default: 1, or in regression the labels' standard deviation.",
        ),
    ] = None,
    epsilon: Annotated[
        float | None,
        typer.Option(
            metavar="E",
            help="In regression, the error that costs nothing. "
            "Default: 2% of the labels' standard deviation.",
        ),
    ] = None,
    scale: Annotated[
        Scale | None, typer.Option(help="Default: standard without --kernel, and none with it.")
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option("--cv", metavar="K", min=2, help="Cross-validate in K folds; 5 with --grid."),
    ] = None,
    grid: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=V1,V2",
            help="Values to try for C, epsilon or a parameter of the kernel. May be repeated.",
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=2**32 - 1, help="Seed of the split into folds."),
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labelled rows to score the model on.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="MODEL", help="Save the model, for predict."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Draw the model, and the grid's scores.")
    ] = None,
    equation: Annotated[
        bool, typer.Option("--equation", help="Print the model as a formula in the columns.")
    ] = False,
    tolerance: Annotated[
        float | None,
        typer.Option(
            "--tol",
            metavar="T",
            help="The solver's stopping tolerance. "
            "Default: 0.001, in regression times the labels' standard deviation.",
        ),
    ] = None,
    allow_unverified: AllowUnverified = False,
    allow_unconverged: Annotated[
        bool, typer.Option("--allow-unconverged", help="Keep a fit that did not converge.")
    ] = False,
    timeout: Timeout = 10,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Verify a kernel, and fit a support vector classifier or regressor with it."""
    values = parse_grid(grid or ())
    folds = folds or (_FOLDS if values else None)
    if task != Task.REGRESS and epsilon is not None:
        raise InputError("--epsilon goes with --task regress")
    if scheduler is not None and folds is None:
        raise InputError("--scheduler spreads the fits of --cv and --grid; give one of those")
    if seed is not None and folds is None:
        tell("warning: --seed splits the folds of --cv and --grid; nothing else here is random")
    numbers = {"C": penalty, "epsilon": epsilon, "tol": tolerance}
    given = {name: value for name, value in numbers.items() if value is not None}
    for name in sorted(given.keys() & values.keys() - {"tol"}):
        raise InputError(f"{name} has both a value and a --grid; give one of them")
    if plot is not None and plot.suffix.lower() not in _PICTURES:
        raise InputError(f"the name of the plot must end in one of {', '.join(_PICTURES)}")
    require_destinations(
        {"the model": output, "the plot": plot}, {"the data": data, "the test rows": test}
    )

    from kernelproof.cli.fit.advice import advice, not_converged
    from kernelproof.cli.fit.fitting import Recipe, SearchPlan, fit_and_score
    from kernelproof.cli.fit.precomputed import as_kernel_table
    from kernelproof.cli.fit.preparation import imputed_lines
    from kernelproof.cli.fit.text import fit_to_dict, fit_to_text
    from kernelproof.estimators.classifier import SVC
    from kernelproof.estimators.regressor import SVR
    from kernelproof.files.datasets import Choice, read_training
    from kernelproof.files.new_rows import read_like
    from kernelproof.files.source import Reading
    from kernelproof.models.file import save

    mark = decimal.character if decimal else None
    choice = Choice(label, ignore or (), categorical or (), keep or ())
    training = read_training(data, choice, Reading(header, sheet, encoding, mark), missing.value)
    if kernel == "precomputed" or training.layout.precomputed:
        for_features = {
            "--kernel": kernel not in (None, "precomputed"),
            "--scale": scale not in (None, Scale.NONE),
            "--plot": plot,
            "--equation": equation,
        }
        training = as_kernel_table(training, for_features)
        kernel, missing = "precomputed", Missing.DROP
    testing = None
    if test is not None:
        reading = Reading(header, None, encoding, mark)
        [testing] = read_like(test, training.layout, reading, missing.value)
    estimator = (SVR if task == Task.REGRESS else SVC)(
        kernel="rbf" if kernel is None else kernel,
        domain=domain,
        assume=tuple(assume or ()),
        allow_unverified=allow_unverified,
        timeout=timeout,
        n_jobs=jobs,
    ).set_params(**given)
    has_numbers = len(training.layout.categories) < training.layout.width
    if scale not in (None, Scale.NONE) and not has_numbers:
        raise InputError(f"--scale is for numbers, and every feature of {data} is text")
    scale = scale or (Scale.STANDARD if kernel is None and has_numbers else Scale.NONE)
    recipe = Recipe(estimator, numbers.keys() - given.keys(), scale.value, missing.value)
    plan = SearchPlan(values, folds, seed or 0, scheduler) if folds else None
    with _explaining_failures(as_json):
        result = fit_and_score(recipe, training, testing, plan)
    if not (result.estimator.converged_ or allow_unconverged):
        if as_json:
            show_json(fit_to_dict(result))
        tell(f"error: {not_converged(result)}")
        raise typer.Exit(NOT_CONVERGED)
    for warning in advice(result):
        tell(f"warning: {warning}")
    if output is not None:
        save(result.model, output, layout=training.layout)
    if plot is not None:
        from kernelproof.plots.fit_figure import save_fit_figure
        from kernelproof.plots.fit_view import FitView

        view = FitView(result.model, result.rows, result.targets, training.layout)
        save_fit_figure(plot, view, result.search)
    spelled = None
    if equation:
        from kernelproof.cli.fit.equation import equation_of

        spelled = equation_of(result.model, training.layout, bool(imputed_lines(training)))
    if as_json:
        equations = spelled and [asdict(score) for score in spelled.scores]
        show_json(fit_to_dict(result) | ({"equations": equations} if equation else {}))
    else:
        show(fit_to_text(result, output, plot) + (f"\n\n{spelled}" if spelled else ""))


@contextmanager
def _explaining_failures(as_json: bool) -> Iterator[None]:
    try:
        yield
    except VerdictError as error:
        if as_json:
            show_json(error.verdict.to_dict())
        advice = "--domain chooses another domain, and --allow-unverified fits regardless."
        message = f"only a proved kernel is fitted.\n\n{error}\n\n{advice}"
        raise type(error)(message, error.verdict) from None
    except MemoryError:
        raise InputError(
            "the fit ran out of memory; a sparse file stays sparse only with a kernel made of "
            "inner products and Euclidean distances"
        ) from None
