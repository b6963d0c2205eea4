"""What `verify_table` returns."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernelproof.display import shown
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats
from kernelproof.logic.tables.similarities import Ruling, Status, Table, TableWitness
from kernelproof.render.table import Spectrum, table_headline, table_paragraphs
from kernelproof.render.table_text import Listing, report

FORMAT = 1
QUICK_SPECTRUM = 1500  # rows up to which the eigenvalues take well under a second


@dataclass(frozen=True, eq=False, repr=False)
class Explained(ABC):
    """A ruling on a table, with its report. Printing it gives the report.

    `allowance` is the largest jitter that would be put down to `rounding`, which is None for
    exact entries.
    """

    table: Table
    ruling: Ruling
    allowance: float
    rounding: str | None

    @property
    def status(self) -> Status:
        return self.ruling.status

    @property
    def size(self) -> int:
        return len(self.table)

    @property
    def matrix(self) -> Floats:
        view = self.table.floats.view()
        view.flags.writeable = False
        return view

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(self.table.label, range(self.size)))

    @property
    def jitter(self) -> float | None:
        """What had to be added to prove a pass. None if the table did not pass."""
        return self.ruling.jitter

    @property
    def witness(self) -> TableWitness | None:
        return self.ruling.witness

    @cached_property
    def eigenvalues(self) -> Floats:
        """Float estimates, from the smallest up, computed when first read."""
        values = np.linalg.eigvalsh(self._inner_products()).astype(float)
        return np.maximum(values, 0.0) if self.status == "psd" else values

    @property
    def min_eigenvalue(self) -> float:
        return float(self.eigenvalues[0])

    @property
    def rank(self) -> int:
        """How many eigenvalues are too large for rounding to explain."""
        sizes = abs(self.eigenvalues)
        noise = self.size * np.finfo(float).eps * sizes.max()
        return int((sizes > max(self.allowance, noise)).sum())

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def headline(self) -> str: ...

    @property
    @abstractmethod
    def spectrum_name(self) -> str: ...

    @abstractmethod
    def _inner_products(self) -> Floats: ...

    @abstractmethod
    def _paragraphs(self, spectrum: Spectrum | None) -> list[str]: ...

    def paragraphs(self) -> list[str]:
        if self.size > QUICK_SPECTRUM and "eigenvalues" not in vars(self):
            return self._paragraphs(None)
        return self._paragraphs(Spectrum(self.spectrum_name, self.eigenvalues, self.rank))

    def sentences(self) -> list[str]:
        """The report's paragraphs, without the witness's grid."""
        return [text for text in self.paragraphs() if not isinstance(text, Listing)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "size": self.size,
            **self.ruling.to_dict(),
            "min_eigenvalue": self.min_eigenvalue,
            "rank": self.rank,
            "allowance": self.allowance,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    def __bool__(self) -> bool:
        raise TypeError("a table's verdict has four values, not two; read its status")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.status}, {self.size} x {self.size}>"

    def __str__(self) -> str:
        return report(f"{self.title}  {self.headline}", self.paragraphs())

    def _repr_html_(self) -> str:
        return shown("table as HTML", self)


@dataclass(frozen=True, eq=False, repr=False)
class TableVerdict(Explained):
    """Whether a table is PSD. Adding `jitter` to the diagonal makes its symmetric part so.

    The eigenvalues are those of the symmetric part.
    """

    @property
    def title(self) -> str:
        return self.status.upper().replace("_", " ")

    @property
    def headline(self) -> str:
        return table_headline(self.size, self.ruling)

    @property
    def spectrum_name(self) -> str:
        return "Eigenvalues" + " of the symmetric part" * (self.table.asymmetric_pair is not None)

    def _inner_products(self) -> Floats:
        return self.table.symmetric_floats

    def _paragraphs(self, spectrum: Spectrum | None) -> list[str]:
        return table_paragraphs(self.table, self.ruling, self.allowance, self.rounding, spectrum)
