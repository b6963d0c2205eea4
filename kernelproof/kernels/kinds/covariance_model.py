"""A GSTools model. It cannot be called, and is otherwise taken as a function is."""

from kernelproof.bridges.recognition import is_geostatistical
from kernelproof.kernels.kinds.function import Function


class CovarianceModel(Function):
    is_general = False

    @staticmethod
    def accepts(value: object) -> bool:
        return is_geostatistical(value)
