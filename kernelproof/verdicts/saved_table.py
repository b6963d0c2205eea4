"""What checking a table's saved refutation gives."""

from dataclasses import dataclass
from typing import Literal

from kernelproof.logic.tables.excerpt import Excerpt
from kernelproof.logic.tables.similarities import TableWitness
from kernelproof.render.table_distances import distance_witness_paragraphs
from kernelproof.render.table_text import report
from kernelproof.render.table_witness import witness_paragraphs

_SCOPE = "The check covers the entries in this file. Any table that contains them fails too."


@dataclass(frozen=True, repr=False)
class ExcerptVerdict:
    """The entries that `table --save` kept are not PSD, or not Euclidean. Printing it says why."""

    status: Literal["not_psd"]
    excerpt: Excerpt

    @property
    def witness(self) -> TableWitness:
        return self.excerpt.witness

    def __bool__(self) -> bool:
        raise TypeError("a verdict is not true or false; read its status")

    def __repr__(self) -> str:
        return f"<ExcerptVerdict {self.status}, {len(self.witness.rows)} item(s)>"

    def __str__(self) -> str:
        entries, power = self.excerpt.entries, self.excerpt.power
        if power is None:
            title, why = "NOT PSD", witness_paragraphs(self.witness, entries)
        else:
            title, why = "NOT EUCLIDEAN", distance_witness_paragraphs(self.witness, entries, power)
        return report(f"{title}  the saved entries fail", [*why, _SCOPE])
