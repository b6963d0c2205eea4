"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from kernelproof.cli.common import tell

COMPILING = "compiling the solver for this machine, which later runs will not have to do"
_FIRST_PAUSE, _LONGEST_PAUSE = 5.0, 60.0  # seconds between the lines of a log


@contextmanager
def progress(activity: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share of the work that is done."""
    if not sys.stderr.isatty():
        yield _logger(activity)
        return
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # results for the same terminal go above the bar
    ) as bar:
        task = bar.add_task(activity, total=1)
        yield lambda share: bar.update(task, completed=share)


@contextmanager
def announcing_compiles() -> Iterator[None]:
    """Compiling may begin at any point of a job, and would look like a hang."""
    from kernelproof.tiles.jit import on_compiling

    with on_compiling(lambda: tell(COMPILING)):
        yield


def _logger(activity: str) -> Callable[[float], None]:
    start = time.monotonic()
    due = _FIRST_PAUSE

    def log(share: float) -> None:
        nonlocal due
        if (elapsed := time.monotonic() - start) >= due and share < 1:
            due = elapsed + min(elapsed, _LONGEST_PAUSE)
            tell(f"{activity}: {int(100 * share)}% after {elapsed:.0f} s")

    return log
