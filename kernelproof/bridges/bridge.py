"""What is needed of another library's kernel: its own values, and its formula."""

from abc import ABC, abstractmethod
from typing import Any

from kernelproof.bridges.hyperparameters import Hyperparameters
from kernelproof.errors import InputError
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.trace.calling import Caller
from kernelproof.trace.net.check import Net
from kernelproof.trace.net.comparison import Comparison


class Bridge(ABC):
    """A function of two matrices of rows, whose values the library itself computes."""

    __name__: str
    dimension: int | None = None  # the only one that fits
    why_dimension = ""  # follows the name, as in "has 2 length scales"
    least_dimension = 1
    avoids_zero_distance = False
    notes: tuple[str, ...] = ()  # on how it is read, for the report
    training_notes: tuple[str, ...] = ()

    @abstractmethod
    def __call__(self, X: Any, Z: Any, /) -> Any: ...

    @abstractmethod
    def formula(self, domain: Domain, hyperparameters: Hyperparameters) -> Expr:
        """Raises `Untraceable`. Nothing has compared the result with the real values yet."""

    @property
    @abstractmethod
    def is_trainable(self) -> bool: ...

    def net(self, formula: Expr, domain: Domain) -> Net:
        return Net(Caller(self, "matrices"), Comparison(formula, domain), is_vectorised=False)

    def require_fit(self, domain: Domain) -> None:
        size = domain.dimension
        if size and (self.dimension not in (None, size) or size < self.least_dimension):
            raise InputError(
                f"{self.__name__} {self.why_dimension}, so it does not apply on {domain}"
            )
