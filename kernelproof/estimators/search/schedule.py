"""Make all the fits of a plan: in which order, from which neighbours, and on which threads."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import product
from threading import Lock
from time import perf_counter
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy.sparse import issparse

from kernelproof.errors import InputError, VerdictError
from kernelproof.estimators.search.held_out import Task, task_for
from kernelproof.estimators.search.matrices import Matrices, Matrix, alike_kernels
from kernelproof.estimators.search.plan import (
    Outcome,
    Place,
    Plan,
    estimator_of,
    fit_plainly,
    judged,
)
from kernelproof.estimators.search.views import Verified, View, views_of
from kernelproof.solver import warm
from kernelproof.solver.dual import SMALL
from kernelproof.solver.warm import Solved
from kernelproof.tiles.workers import Workers, start_workers

MEGABYTES = 512  # which stores the matrix of 11,000 rows, and keeps a process below 1 GB
_LOOSEST = 0.01  # tolerance at which fits start from each other, also as a share of their spread
Outcomes = dict[Place, Outcome]
Report = Callable[[int], None]  # gets the number of fits that are done
_Starts = dict[int, Solved]  # by the problem's number, for those that others may start from


def fit_all(
    plan: Plan, megabytes: float = MEGABYTES, report: Report = lambda done: None
) -> Outcomes:
    """On the threads that the first estimator's `n_jobs` allows."""
    return _Search(plan, megabytes, report).run(range(len(plan.paths)), range(len(plan.splits)))


def fit_all_apart(plan: Plan, jobs: int, report: Report = lambda done: None) -> Outcomes:
    """As joblib's tasks, which run where the caller's `parallel_config` says.

    A task is a whole path, unless that would leave workers idle.
    """
    folds = range(len(plan.splits))
    is_enough = len(plan.paths) >= 2 * effective_n_jobs(jobs)
    parts = product([folds] if is_enough else [[fold] for fold in folds], range(len(plan.paths)))
    tasks = (delayed(_fit_part)(plan, path, own) for own, path in parts)
    outcomes: Outcomes = {}
    for part in Parallel(jobs, return_as="generator")(tasks):
        outcomes |= part
        report(len(outcomes))
    return outcomes


def _fit_part(plan: Plan, path: int, folds: Sequence[int]) -> Outcomes:
    return _Search(plan, MEGABYTES, lambda done: None).run([path], folds)


class _Search:
    def __init__(self, plan: Plan, megabytes: float, report: Report) -> None:
        self._plan, self._megabytes, self._report = plan, megabytes, report
        self._outcomes: Outcomes = {}
        self._lock = Lock()  # for the user's judge and kernel, which need not be safe for threads

    def run(self, paths: Sequence[int], folds: Sequence[int]) -> Outcomes:
        """Whatever the shared way cannot do is left to plain fits, which also word the errors."""
        threads = estimator_of(self._plan.paths[paths[0]].model).n_jobs
        with warnings.catch_warnings(action="ignore"):  # the final fit gives those that matter
            views = map(self._after_plain_fits, views_of(self._plan, paths, folds))
            for batch in self._batches(views):
                with start_workers(threads) as workers:
                    self._fit_views(batch, workers)
            self._fit_the_rest(paths, folds)
        return self._outcomes

    def _after_plain_fits(self, view: View) -> View:
        """They come first, so that a kernel with no proof ends the search early."""
        self._fit_the_rest(view.plain, [fold.number for fold in view.folds])
        return view

    def _fit_the_rest(self, paths: Sequence[int], folds: Sequence[int]) -> None:
        for fold, path in product(folds, paths):
            for cost in range(len(self._plan.paths[path].costs)):
                if (place := Place(path, cost, fold)) not in self._outcomes:
                    self._record(place, fit_plainly(self._plan, place))

    def _record(self, place: Place, outcome: Outcome) -> None:
        self._outcomes[place] = outcome
        self._report(len(self._outcomes))

    def _batches(self, views: Iterable[View]) -> Iterator[list[View]]:
        """Views of one fold run side by side, as many as their rows leave room for."""
        batch: list[View] = []
        held: dict[int, int] = {}
        for view in views:
            if len(view.folds) > 1:
                yield [view]
                continue
            batch.append(view)
            for rows in (kernel.rows for kernel in view.kernels):
                held[id(rows)] = (rows.data if issparse(rows) else rows).nbytes
            if sum(held.values()) > self._megabytes * 2**20 / 4:
                yield batch
                batch, held = [], {}
        yield batch

    def _fit_views(self, views: Sequence[View], workers: Workers) -> None:
        megabytes = self._megabytes / max(1, min(len(views), workers.count))
        workers.map(lambda view: self._fit_view(view, megabytes, workers), views)

    def _fit_view(self, view: View, megabytes: float, workers: Workers) -> None:
        groups = list(alike_kernels(view.kernels))
        matrices = Matrices(len(groups), megabytes)
        for kernels in groups:
            costs = sum(len(self._plan.paths[kernel.path].costs) for kernel in kernels)
            with suppress(InputError, VerdictError):
                estimator, rows = kernels[0].estimator, kernels[0].rows
                with self._lock:
                    exact = estimator._training_gram(rows, np.arange(rows.shape[0]), workers)
                matrix = matrices.make(exact, costs * len(view.folds))
                for kernel in kernels:
                    self._fit_path(view, kernel, matrix, workers)
                del exact, matrix  # before the next one takes its share of the memory

    def _fit_path(self, view: View, kernel: Verified, matrix: Matrix, workers: Workers) -> None:
        """A fit starts from its own fold at the cost before, or from the first fold at its cost."""
        costs = self._plan.paths[kernel.path].costs
        rising = sorted((cost, n) for n, cost in enumerate(costs) if math.isfinite(cost))
        tasks = [(task_for(kernel.estimator, matrix, view.targets, f), f) for f in view.folds]
        ready = [(task, fold.number) for task, fold in tasks if task]
        # The first fold keeps one cost ahead, so that the others seldom wait for it.
        order = sorted(product(range(len(rising)), range(len(ready))), key=_turn)
        solved: dict[tuple[int, int], Future[_Starts]] = {key: Future() for key in order}

        def fit(key: tuple[int, int]) -> None:
            (step, f), found = key, {}
            (cost, number), (task, fold) = rising[step], ready[f]
            lower = workers.wait_for(solved[step - 1, f]) if step else {}
            if step and f:
                del solved[step - 1, f]

            def first() -> _Starts:
                return workers.wait_for(solved[step, 0]) if f else {}

            with suppress(InputError):
                found = self._fit(task, cost, lower, first, Place(kernel.path, number, fold))
            solved[key].set_result(found if _forgets_its_start(kernel.estimator) else {})

        if matrix.is_cached or len(ready) == 1:  # the threads then share each product instead
            for key in order:
                fit(key)
        else:
            workers.map(fit, order)

    def _fit(
        self, task: Task, cost: float, lower: _Starts, first: Callable[[], _Starts], place: Place
    ) -> _Starts:
        """A fit that is not recorded here is left to a plain one."""
        start, problems = perf_counter(), task.problems(cost)
        borrows = False
        for number, problem in enumerate(problems):
            below = lower.get(number)
            if (not below or below.is_mostly_bounded) and number in first():
                problems[number] = warm.from_other_fold(problem, cost, first()[number], below)
                borrows = True
            elif below:
                problems[number] = warm.from_lower_cost(problem, cost, below)
        (solutions, model), test = task.fit(problems), self._plan.splits[place.fold][1]
        # What is left of another fold's start may tell of the held-out rows. Without one, a plain
        # fit would only run out of steps again.
        allowed = {"converged"} if borrows else {"converged", "step_limit"}
        if any(solution.status not in allowed for solution in solutions):
            return {}
        starts: _Starts = {}
        for number, (problem, solution) in enumerate(zip(problems, solutions, strict=True)):
            solved = Solved.of(problem, cost, solution)
            # A function that varies by little more than the tolerance would outlast the next fit.
            if task.tolerance <= _LOOSEST * solved.spread:
                starts[number] = solved
            elif np.count_nonzero(solved.room) <= SMALL < len(solved.room):
                return {}  # without the held-out rows it is small, and so solved to more digits
        seconds = perf_counter() - start
        with self._lock:
            self._record(place, judged(self._plan, model, None, test, seconds))
        return starts if model.converged_ else {}


def _forgets_its_start(estimator: Any) -> bool:
    """Else what another fold learnt from the held-out rows could outlast the fit."""
    return bool(estimator.verified_ and estimator.tol <= _LOOSEST)


def _turn(key: tuple[int, int]) -> tuple[int, int]:
    step, fold = key
    return step + (fold > 0), fold
