"""The errors that kernelproof raises on purpose. Anything else that escapes is a bug."""

import warnings
from typing import Any


class KernelproofError(Exception):
    """The base of every deliberate error."""


class InputError(KernelproofError, ValueError):
    """A formula, domain, argument or file that cannot be used as given."""


class FormulaError(InputError):
    """Text that is not a formula, or that could be read in more than one way."""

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
    """An operation on kernels whose result need not be a kernel."""


class EvidenceError(KernelproofError, ValueError):
    """A proof or witness that does not establish its claim."""


class VerdictError(KernelproofError, ValueError):
    """A kernel was needed, and the formula was not proved. `verdict` holds the evidence."""

    def __init__(self, message: str, verdict: Any = None) -> None:
        super().__init__(message)
        self.verdict = verdict


class NotAKernelError(VerdictError):
    """The formula is refuted, or undefined somewhere on its domain."""


class UnprovedKernelError(VerdictError):
    """The formula was neither proved nor refuted."""


class KernelproofWarning(UserWarning):
    """Something worked, but perhaps not as the caller meant."""


def warn(message: str) -> None:
    """Attributed to the caller of the function that warns."""
    warnings.warn(message, KernelproofWarning, stacklevel=3)
