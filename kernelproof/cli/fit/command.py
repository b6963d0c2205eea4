"""The fit command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from kernelproof.cli.cluster import Scheduler
from kernelproof.cli.common import (
    AsJson,
    Assume,
    Domain,
    Timeout,
    show_json,
    tell,
)
from kernelproof.cli.fit import options
from kernelproof.cli.fit.grid_option import parse_grid
from kernelproof.cli.fit.options import (
    Missing,
    Scale,
    Score,
    Task,
    parse_class_weight,
    require_task,
)
from kernelproof.cli.reading import DecimalMark, Encoding, Header, Sheet
from kernelproof.errors import InputError, VerdictError
from kernelproof.files.atomic import require_destinations

AllowUnverified = Annotated[
    bool, typer.Option("--allow-unverified", help="Go ahead where no proof covers the kernel.")
]
Jobs = Annotated[int | None, typer.Option("--jobs", metavar="N", min=1, help="Cores to use.")]

_FOLDS = 5
_PICTURES = (".png", ".svg", ".pdf")


def fit(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="CSV, xlsx, ARFF, Parquet or LIBSVM.")
    ],
    kernel: options.Kernel = None,
    domain: Domain = None,
    assume: Assume = None,
    label: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="Its name, or its number from 1. Default: the last, but novelty needs none.",
        ),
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
        typer.Option(
            metavar="COLUMN", help="A column to use though it looks like names or labels."
        ),
    ] = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
    missing: Annotated[
        Missing, typer.Option(help="Fill in missing values, or leave out the rows that have any.")
    ] = Missing.IMPUTE,
    task: Annotated[
        Task, typer.Option(help="Predict a class or a quantity, or flag unusual rows.")
    ] = Task.CLASSIFY,
    penalty: options.Penalty = None,
    epsilon: options.Epsilon = None,
    nu: options.Nu = None,
    class_weight: options.ClassWeight = None,
    score: Annotated[
        Score | None,
        typer.Option(help="What to choose and judge a classifier by. Default: accuracy."),
    ] = None,
    positive_class: options.PositiveClass = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Calibrate, for predict --probabilities.")
    ] = False,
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
        Path | None, typer.Option(metavar="FILE", help="Other rows to score the model on.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="MODEL", help="Save the model, for predict."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Draw the model and its scores.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Write the report as a page.")
    ] = None,
    equation: Annotated[
        bool, typer.Option("--equation", help="Print the model as a formula in the columns.")
    ] = False,
    tolerance: options.Tolerance = None,
    allow_unverified: AllowUnverified = False,
    allow_unconverged: Annotated[
        bool, typer.Option("--allow-unconverged", help="Keep a fit that did not converge.")
    ] = False,
    timeout: Timeout = 10,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Verify a kernel, and fit a classifier, a regressor or a novelty detector with it."""
    values = parse_grid(grid or ())
    folds = folds or (_FOLDS if values else None)
    of_some_tasks = {
        "-C": penalty,
        "--grid": grid or None,
        "--epsilon": epsilon,
        "--nu": nu,
        "--class-weight": class_weight or None,
        "--score": score,
        "--positive-class": positive_class,
        "--probabilities": probabilities or None,
    }
    require_task(task, of_some_tasks)
    weights = parse_class_weight(class_weight or ())
    if positive_class is not None and score not in (Score.F1, Score.AUC):
        raise InputError("--positive-class goes with --score f1 or --score auc")
    if nu is not None and not 0 < nu < 1:
        raise InputError(f"--nu is a share above 0 and below 1, such as 0.05, not {nu:g}")
    if scheduler is not None and folds is None:
        raise InputError("--scheduler spreads the fits of --cv and --grid; give one of those")
    if seed is not None and folds is None and not probabilities:
        tell("warning: --seed splits the folds of --cv and --grid; nothing else here is random")
    numbers = {"C": penalty, "epsilon": epsilon, "tol": tolerance}
    given = {name: value for name, value in numbers.items() if value is not None}
    for name in sorted(given.keys() & values.keys() - {"tol"}):
        raise InputError(f"{name} has both a value and a --grid; give one of them")
    if plot is not None and plot.suffix.lower() not in _PICTURES:
        raise InputError(f"the name of the plot must end in one of {', '.join(_PICTURES)}")
    require_destinations(
        {"the model": output, "the plot": plot, "the page": html},
        {"the data": data, "the test rows": test},
    )

    from kernelproof.cli.fit.delivery import Outputs, deliver
    from kernelproof.cli.fit.fitting import Recipe, SearchPlan, fit_and_score
    from kernelproof.cli.fit.precomputed import as_kernel_table
    from kernelproof.cli.progress import announcing_compiles
    from kernelproof.files.datasets import Choice, read_training
    from kernelproof.files.new_rows import read_like
    from kernelproof.files.source import Reading

    mark = decimal.character if decimal else None
    choice = Choice(label, ignore or (), categorical or (), keep or ())
    reading, needs_labels = Reading(header, sheet, encoding, mark), task != Task.NOVELTY
    training = read_training(data, choice, reading, missing.value, needs_labels)
    if kernel == "precomputed" or training.layout.precomputed:
        for_features = {
            "--kernel": kernel not in (None, "precomputed"),
            "--scale": scale not in (None, Scale.NONE),
            "--equation": equation,
        }
        training = as_kernel_table(training, for_features)
        kernel, missing = "precomputed", Missing.DROP
    testing = None
    if test is not None:
        reading = Reading(header, None, encoding, mark)
        [testing] = read_like(test, training.layout, reading, missing.value, False, needs_labels)
    estimator = _estimator(task, nu or options.NU, seed or 0).set_params(
        kernel="rbf" if kernel is None else kernel,
        domain=domain,
        assume=tuple(assume or ()),
        allow_unverified=allow_unverified,
        timeout=timeout,
        n_jobs=jobs,
        **given,
    )
    has_numbers = len(training.layout.categories) < training.layout.width
    if scale not in (None, Scale.NONE) and not has_numbers:
        raise InputError(f"--scale is for numbers, and every feature of {data} is text")
    scale = scale or (Scale.STANDARD if kernel is None and has_numbers else Scale.NONE)
    unset = numbers.keys() - given.keys()
    if task == Task.NOVELTY and kernel is None:
        unset.add("gamma")
    recipe = Recipe(
        task,
        estimator,
        unset,
        scale.value,
        missing.value,
        (score or Score.ACCURACY).value,
        positive_class,
        weights,
        probabilities,
    )
    plan = SearchPlan(values, folds, seed or 0, scheduler) if folds else None
    with announcing_compiles():
        with _explaining_failures(as_json):
            result = fit_and_score(recipe, training, testing, plan)
        deliver(result, Outputs(output, plot, html, equation, as_json), allow_unconverged)


def _estimator(task: Task, nu: float, seed: int) -> Any:
    import kernelproof as kp

    if task == Task.NOVELTY:
        return kp.OneClassSVM(nu=nu)
    return kp.SVR() if task == Task.REGRESS else kp.SVC(random_state=seed)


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
