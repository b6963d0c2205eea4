"""A run that knows torch if the user has imported it, and otherwise leaves it unloaded."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from kernelproof.formula.domain import Domain
from kernelproof.trace.arrays.library import running
from kernelproof.trace.run import Run


@contextmanager
def running_with_torch(domain: Domain) -> Iterator[Run]:
    with running(domain) as run:
        if "torch" in sys.modules:
            from kernelproof.trace.tensors.library import allow_torch

            allow_torch(run)
        yield run


def takes_tensors(function: object) -> bool:
    if "torch" not in sys.modules:
        return False
    from kernelproof.trace.tensors.real import OnTensors

    return isinstance(function, OnTensors)
