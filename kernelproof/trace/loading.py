"""Load the function that `FILE.py:FUNCTION` names. This runs the file, as importing it would."""

import importlib.util
import operator
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from kernelproof.errors import InputError


def load_function(reference: str) -> Callable[..., Any]:
    file, _, name = reference.rpartition(":")
    if not file or not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"expected FILE.py:FUNCTION, such as kernels.py:rbf, not {reference!r}")
    module = _run_file(Path(file))
    try:
        function: Callable[..., Any] = operator.attrgetter(name)(module)
    except AttributeError:
        own = (
            k for k, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        )
        raise InputError(
            f"{file} has no {name}; it defines {', '.join(own) or 'no functions'}"
        ) from None
    if not callable(function) and not hasattr(function, "covariance"):  # as GSTools' models have
        raise InputError(
            f"{name} in {file} is not a function, but of type {type(function).__name__}"
        )
    return function


def _run_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"cannot read {path}: there is no such file")
    # A name of its own, so that a file called numpy.py or kernels.py replaces no module.
    loader = SourceFileLoader(f"_kernelproof_file_{path.stem}", str(path))
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the file's own imports
    try:
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"running {path} raised {type(error).__name__}: {error}") from error
    return module
