"""Which bridge an object needs. A library is imported only if the object is from it."""

from typing import Any

from kernelproof.bridges.exported import ExportedBridge, is_exported
from kernelproof.bridges.gaussian_process import ProcessBridge, is_process_kernel


def is_geostatistical(value: object) -> bool:
    """GSTools' models are the only kernels that cannot be called."""
    return _derives(value, "gstools", "CovModel")


def bridged(value: Any) -> Any:
    """Its bridge, or else the value itself."""
    if is_exported(value):
        return ExportedBridge(value)
    if is_process_kernel(value):
        return ProcessBridge(value)
    if _derives(value, "gpytorch", "Kernel"):
        from kernelproof.bridges.gpytorch_kernels import GPyTorchBridge

        return GPyTorchBridge(value)
    if is_geostatistical(value):
        from kernelproof.bridges.gstools_models import GSToolsBridge

        return GSToolsBridge(value)
    return value


def _derives(value: object, library: str, name: str) -> bool:
    bases = type(value).__mro__
    return any(base.__name__ == name and base.__module__.startswith(library) for base in bases)
