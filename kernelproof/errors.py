"""The errors that kernelproof raises on purpose. Anything else that escapes is a bug."""

import warnings
from typing import Any


class KernelproofError(Exception):
    """The base of every deliberate error. Catch it to handle them all."""


class InputError(KernelproofError, ValueError):
    """A formula, domain, argument or file that cannot be used as given. It is a `ValueError`."""


class FormulaError(InputError):
    """Text that is not a formula, or that could be read in more than one way.

    Args:
        cause: What is wrong, without the place.
        text: The text that was being read.
        column: Where in it, counted from 1. None if the fault has no one place.

    Examples:
        >>> print(FormulaError("a bracket is not closed", "exp(x*z", 4))
        column 4: a bracket is not closed
          exp(x*z
             ^
    """

    def __init__(self, cause: str, text: str = "", column: int | None = None) -> None:
        super().__init__(cause, text, column)
        self.cause, self.text, self.column = cause, text, column

    def __str__(self) -> str:
        if self.column is None:
            return self.cause
        start = max(0, self.column - 50)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : self.column + 25])
        pointer = " " * (self.column - 1 - start) + "^"
        return f"column {self.column}: {self.cause}\n  {shown}\n  {pointer}"


class ClosureError(InputError, TypeError):
    """An operation on kernels whose result need not be a kernel, such as a difference.

    `verify` can still decide the particular formula.
    """


class EvidenceError(KernelproofError, ValueError):
    """A proof or witness that does not establish its claim, or a saved result that has neither."""


class VerdictError(KernelproofError, ValueError):
    """A kernel was needed, and the formula was not proved.

    Args:
        message: The report.
        verdict: The `Verdict`, or a table's result, kept as the attribute `verdict`.
    """

    def __init__(self, message: str, verdict: Any = None) -> None:
        super().__init__(message)
        self.verdict = verdict


class NotAKernelError(VerdictError):
    """The formula is refuted, or undefined somewhere on its domain.

    Attributes:
        verdict: The `Verdict`, or a table's result. Its `witness` shows where.
    """


class UnprovedKernelError(VerdictError):
    """The formula was neither proved nor refuted.

    Attributes:
        verdict: The `Verdict`, whose `reason` says what blocked a proof, or a table's result.
    """


class KernelproofWarning(UserWarning):
    """Something worked, but perhaps not as the caller meant."""


def warn(message: str) -> None:
    """Attributed to the caller of the function that warns."""
    warnings.warn(message, KernelproofWarning, stacklevel=3)
