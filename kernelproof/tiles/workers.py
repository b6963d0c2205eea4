"""Threads for compiled code, within the limits that the caller has set."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")
_GLANCE = 0.1  # seconds between looks at whether the work is cancelled


class Workers:
    """Runs tasks on `count` threads, of which the calling thread is one."""

    def __init__(self, count: int = 1, pool: ThreadPoolExecutor | None = None) -> None:
        self.count, self._pool = count, pool
        self._busy = self._cancelled = False

    @property
    def idle(self) -> int:
        """The threads that a `map` would use now."""
        return 1 if self._busy else self.count

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """Calls from inside a task run in that task's thread, and notice an interruption."""
        if self._pool is None or self._busy or len(tasks) < 2:
            return [self._unless_cancelled(function, task) for task in tasks]
        queue = iter(range(len(tasks)))
        results: dict[int, Result] = {}

        def work() -> None:
            try:
                for position in queue:
                    results[position] = self._unless_cancelled(function, tasks[position])
            except CancelledError:
                pass  # another thread has the error to report
            except BaseException:
                self._cancelled = True
                raise

        self._busy = True
        helpers = [self._pool.submit(work) for _ in range(min(self.count, len(tasks)) - 1)]
        try:
            work()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        finally:
            self._cancelled = True
            wait([helper for helper in helpers if not helper.cancel()])
            self._busy = self._cancelled = False
        return [results[position] for position in range(len(tasks))]

    def wait_for(self, earlier: Future[Result]) -> Result:
        """What an earlier task of this `map` gives. That may never run, if another one fails."""
        while not earlier.done():
            self._unless_cancelled(lambda future: wait([future], _GLANCE), earlier)
        return earlier.result()

    @contextmanager
    def lent_to_blas(self) -> Iterator[None]:
        """For one large call of a library that has threads of its own."""
        with _ONE_BLAS_THREAD.lifted(self.idle):
            yield

    def _unless_cancelled(self, function: Callable[[Task], Result], task: Task) -> Result:
        if self._cancelled:
            raise CancelledError
        return function(task)


@contextmanager
def start_workers(n_jobs: int | None = None) -> Iterator[Workers]:
    """With no `n_jobs`, take as many threads as BLAS may, which follows threadpoolctl and joblib.

    A negative `n_jobs` counts back from there, as in joblib: -1 is all of them.
    """
    with _ONE_BLAS_THREAD.held() as allowed:
        count = max(1, allowed + 1 + n_jobs if n_jobs and n_jobs < 0 else n_jobs or allowed)
        with ThreadPoolExecutor(max(1, count - 1), "kernelproof") as pool:
            yield Workers(count, pool if count > 1 else None)


class _BlasLimit:
    """BLAS's limit is global, so of several fits the first sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._restore = ExitStack()
        self._holders = self._allowed = 0

    @contextmanager
    def held(self) -> Iterator[int]:
        """Yields the number of threads that were allowed before."""
        with self._lock:
            if not self._holders:
                limits = [library["num_threads"] for library in _blas().info()]
                self._allowed = min(limits, default=os.cpu_count() or 1)
                self._restore.enter_context(_blas().limit(limits=1))
            self._holders += 1
        try:
            yield self._allowed
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._restore.close()

    @contextmanager
    def lifted(self, threads: int) -> Iterator[None]:
        with _blas().limit(limits=threads) if self._holders == 1 else nullcontext():
            yield


@cache
def _blas() -> Any:
    import_module("scipy.linalg")  # SciPy has a BLAS of its own, which must be loaded to be found
    return ThreadpoolController().select(user_api="blas")


_ONE_BLAS_THREAD = _BlasLimit()
