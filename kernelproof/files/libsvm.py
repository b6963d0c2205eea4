"""LIBSVM's sparse format: lines such as `+1 3:0.5 7:1`."""

import math
import re
import warnings
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.files.layout import Dataset, Layout
from kernelproof.files.missing import missing_words
from kernelproof.formula.limits import MAX_DIMENSION

_LINE = re.compile(r"^[ \t]*([^\s#:,;]+[ \t]+)?(qid:\S+[ \t]+)?[0-9]+:[^\s:,;]+([ \t]|$)", re.M)
_PAIR = re.compile(r"([0-9]{1,12}):([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)")


def is_libsvm(text: str) -> bool:
    """By a vote of its lines, since a title such as "Exported 12:30" looks like one too."""
    lines = (line.partition("#")[0] for line in islice(text[:100_000].split("\n"), 200))
    votes = [bool(_LINE.match(line)) for line in lines if re.search(r"[:,;|]|\S\s+\S", line)]
    return 2 * sum(votes) > len(votes)


def read_libsvm(text: str, name: str, layout: Layout | None, labelled: bool = True) -> Dataset:
    """With a model's `layout`, its index base and width hold: no other file can tell them."""
    labels: list[str] = []
    lines: list[int] = []
    entries: list[dict[int, float]] = []
    for number, line in enumerate(text.replace("−", "-").split("\n"), 1):
        if words := line.partition("#")[0].split():
            labels.append("" if ":" in words[0] else words.pop(0))
            entries.append(_entries(words, f"{name}, line {number}"))
            lines.append(number)
    owners = np.repeat(np.arange(len(entries)), [len(row) for row in entries])
    indexes = np.array([index for row in entries for index in row], dtype=np.int64)
    values = np.array([value for row in entries for value in row.values()])
    if layout is None:
        base = min(int(indexes.min()), 1)
        layout = Layout(int(indexes.max()) + 1 - base, index_base=base)
        if layout.width > MAX_DIMENSION:
            raise InputError(
                f"{name}, line {lines[owners[indexes.argmax()]]}: index {indexes.max()} is beyond "
                f"the limit of {MAX_DIMENSION:,} columns"
            )
    columns = indexes - layout.index_base
    known = (columns >= 0) & (columns < layout.width)
    if not known.all():
        first = np.argmin(known) if columns.min() >= 0 else np.argmin(columns)
        message = (
            f"{name}, line {lines[owners[first]]}: index {indexes[first]} is not among the "
            f"model's, {layout.index_base} to {layout.index_base + layout.width - 1}"
        )
        if columns.min() < 0 or layout.index_base == 0:
            raise InputError(f"{message}; does this file count from {1 - layout.index_base}?")
        warnings.warn(f"{message}; such indexes are ignored", KernelproofWarning, stacklevel=2)
    places = owners[known].astype(np.int32), columns[known].astype(np.int32)
    rows = csr_array((values[known], places), shape=(len(entries), layout.width))
    if not labelled or not any(labels):
        return Dataset(name, rows, None, lines, layout)
    missing = missing_words(labels)
    for label, number in zip(labels, lines, strict=True):
        if label in missing:
            raise InputError(f"{name}, line {number}: the label is missing")
    return Dataset(name, rows, labels, lines, layout)


def _entries(words: list[str], place: str) -> dict[int, float]:
    entries: dict[int, float] = {}
    for word in words:
        found = _PAIR.fullmatch(word)
        if found is None or math.isinf(value := float(found[2])):
            if word.startswith("qid:"):
                continue
            raise InputError(f"{place}: {word[:40]!r} is not an index and a number, such as 3:0.5")
        if (index := int(found[1])) in entries:
            raise InputError(f"{place}: index {index} occurs twice")
        entries[index] = value
    return entries
