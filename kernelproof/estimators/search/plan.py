"""What a search is asked to fit, and the plain way to make one of its fits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from kernelproof.errors import InputError
from kernelproof.estimators.arguments import check_parameters
from kernelproof.estimators.clipping import fit_and_loosen
from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Indexes
from kernelproof.tiles.rows import RowError


class Place(NamedTuple):
    """Which fit: the number of its path, of its cost in that path, and of its fold."""

    path: int
    cost: int
    fold: int


@dataclass(frozen=True)
class Path:
    """An `SVC` or an `SVR`, or a pipeline that ends in one, to be fitted with each of `costs`."""

    model: Any
    costs: Sequence[float]


@dataclass(frozen=True)
class Plan:
    """`judge` gets a fitted model, the rows that were held out from it, and their numbers.

    Unless `needs_models`, the model may be a stand-in that ignores the rows that it is given, and
    has only `predict`, `decision_function`, `score`, `classes_` and `converged_`.
    """

    paths: Sequence[Path]
    rows: Any
    targets: NDArray[Any]
    splits: Sequence[tuple[Indexes, Indexes]]
    judge: Callable[[Any, Any, Indexes], Any]
    weights: Floats | None = None
    needs_models: bool = False


@dataclass(frozen=True)
class Outcome:
    """What the judge said of a fit, or the error that it ended in."""

    judgement: Any = None
    error: InputError | None = None
    converged: bool = True
    fit_seconds: float = 0.0
    score_seconds: float = 0.0


def paths_of(
    settings: Sequence[Mapping[str, Any]], model_for: Callable[[Mapping[str, Any]], Any]
) -> tuple[list[Path], list[tuple[int, int]]]:
    """Settings that differ in C alone form a path. Also returns the place of each in those."""
    numbers: dict[object, int] = {}
    models: list[Any] = []
    places = []
    costs: list[list[float]] = []
    for setting in settings:
        key = tuple((name, id(value)) for name, value in setting.items() if name != "C")
        if (path := numbers.setdefault(key, len(numbers))) == len(models):
            models.append(model_for(setting))
            costs.append([])
        costs[path].append(setting.get("C", estimator_of(models[path]).C))
        check_parameters({"C": costs[path][-1]})
        places.append((path, len(costs[path]) - 1))
    return list(map(Path, models, costs)), places


def estimator_of(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def fit_weighted(model: Any, rows: Any, targets: Any, weights: Floats | None) -> None:
    name = f"{model.steps[-1][0]}__" if isinstance(model, Pipeline) else ""
    given = {} if weights is None else {f"{name}sample_weight": weights}
    fit_and_loosen(model, rows, targets, **given)


def fit_plainly(plan: Plan, place: Place) -> Outcome:
    """Fit one model from nothing. A kernel that is not proved raises, and ends the search."""
    path, (train, test), start = plan.paths[place.path], plan.splits[place.fold], perf_counter()
    model, rows, in_use = clone(path.model), plan.rows, train
    estimator_of(model).set_params(C=path.costs[place.cost])
    if estimator_of(model).kernel == "precomputed":
        rows = _safe_indexing(rows, train, axis=1)  # a table has a column for each training row
    try:
        weights = None if plan.weights is None else plan.weights[train]
        fit_weighted(model, _safe_indexing(rows, train), plan.targets[train], weights)
        in_use = test
        return judged(plan, model, _safe_indexing(rows, test), test, perf_counter() - start)
    except RowError as error:
        return Outcome(error=RowError(error.template, in_use[error.rows]))
    except InputError as error:
        return Outcome(error=error)


def judged(plan: Plan, model: Any, rows: Any, test: Indexes, fit_seconds: float) -> Outcome:
    start, converged = perf_counter(), bool(estimator_of(model).converged_)
    judgement = plan.judge(model, rows, test)
    return Outcome(judgement, None, converged, fit_seconds, perf_counter() - start)
