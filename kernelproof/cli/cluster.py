"""--scheduler: run joblib's tasks on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from kernelproof import __version__
from kernelproof.cli.common import tell
from kernelproof.errors import InputError

Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on a Dask cluster, such as tcp://10.0.0.5:8786."),
]

_PATIENCE = 10  # seconds to wait for the scheduler, and then for a first worker


@contextmanager
def running_on(scheduler: str | None) -> Iterator[None]:
    """With no scheduler, joblib runs its tasks on this machine."""
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    with _connect(scheduler) as client:
        from distributed import CancelledError, KilledWorker
        from distributed.comm.core import CommClosedError

        try:
            _check_workers(client, scheduler)
            with parallel_config(backend="dask", client=client):
                yield
        except KilledWorker:
            raise InputError(
                f"workers of {scheduler} died at the same task, perhaps for lack of memory"
            ) from None
        except (CancelledError, CommClosedError):
            raise InputError(f"the connection to {scheduler}, or to a worker, was lost") from None


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install "kernelproof[dask]"') from None
    if not scheduler.strip():
        raise InputError("--scheduler needs an address, such as tcp://10.0.0.5:8786")
    try:
        return Client(scheduler, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None


def _check_workers(client: Any, scheduler: str) -> None:
    """A worker with other rules would give other verdicts."""

    # Nested, so that it is sent whole to workers that lack this module.
    def installed() -> str | None:
        try:
            import kernelproof
        except ImportError:
            return None
        return kernelproof.__version__

    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError:
        raise InputError(f"the cluster at {scheduler} has no workers") from None
    for worker, version in client.run(installed).items():
        if version != __version__:
            found = f"version {version}" if version else "none"
            raise InputError(f"worker {worker} needs kernelproof {__version__}, and has {found}")
    threads = client.nthreads()
    if sum(threads.values()) > 1:
        tell(f"running on {len(threads):,} worker(s) of {scheduler}")
    else:
        tell(f"warning: {scheduler} has only one thread, so joblib keeps the work on this machine")
