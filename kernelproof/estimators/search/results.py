"""A search's outcomes, in the layout of scikit-learn's `cv_results_`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.exceptions import FitFailedWarning

from kernelproof.errors import KernelproofWarning
from kernelproof.estimators.diagnostics import NotConvergedWarning
from kernelproof.estimators.search.plan import Outcome


class FailedFitsWarning(KernelproofWarning, FitFailedWarning):  # type: ignore[misc]
    """Some settings of a search could not be fitted."""


def tabulate(
    settings: Sequence[Mapping[str, Any]], outcomes: Sequence[Sequence[Outcome]]
) -> dict[str, Any]:
    """`outcomes` has a row of folds for each setting. A judgement maps score names to scores."""
    every = [outcome for row in outcomes for outcome in row]
    _check(every)
    results: dict[str, Any] = {}
    for part in "fit", "score":
        seconds = np.reshape([getattr(o, f"{part}_seconds") for o in every], (len(outcomes), -1))
        results |= {f"mean_{part}_time": seconds.mean(1), f"std_{part}_time": seconds.std(1)}
    for name in dict.fromkeys(name for setting in settings for name in setting):
        results[f"param_{name}"] = _column(settings, name)
    results["params"] = list(settings)
    for name in next(outcome.judgement for outcome in every if not outcome.error):
        scores = [[np.nan if o.error else o.judgement[name] for o in row] for row in outcomes]
        results |= {f"split{f}_test_{name}": part for f, part in enumerate(np.transpose(scores))}
        means = np.mean(scores, axis=1)
        results |= {f"mean_test_{name}": means, f"std_test_{name}": np.std(scores, axis=1)}
        ranks = rankdata(np.where(np.isnan(means), np.inf, -means), method="min")
        results[f"rank_test_{name}"] = ranks.astype(np.int32)
    results["converged"] = np.array([all(o.converged for o in row) for row in outcomes])
    return results


def _check(outcomes: Sequence[Outcome]) -> None:
    errors = [outcome.error for outcome in outcomes if outcome.error]
    if len(errors) == len(outcomes):
        raise errors[0]
    if errors:
        message = f"{len(errors)} of {len(outcomes)} fits failed, and score nan: {errors[0]}"
        warnings.warn(message, FailedFitsWarning, stacklevel=4)
    if count := sum(not outcome.converged for outcome in outcomes):
        message = f"{count} of {len(outcomes)} fits did not converge; see cv_results_['converged']"
        warnings.warn(message, NotConvergedWarning, stacklevel=4)


def _column(settings: Sequence[Mapping[str, Any]], name: str) -> Any:
    """Masked where a setting lacks the name."""
    given = [setting[name] for setting in settings if name in setting]
    are_numbers = all(isinstance(value, int | float | np.number) for value in given)
    column = np.zeros(len(settings), np.result_type(*given) if are_numbers else object)
    for row, setting in enumerate(settings):
        if name in setting:
            column[row] = setting[name]
    return np.ma.MaskedArray(column, [name not in setting for setting in settings])
