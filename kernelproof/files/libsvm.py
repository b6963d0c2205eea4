"""LIBSVM's sparse format: lines such as `+1 3:0.5 7:1`, or rows of a precomputed kernel."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse
from statistics import mode

import numpy as np

from kernelproof.errors import InputError
from kernelproof.files.formats import is_text
from kernelproof.files.layout import Dataset, Layout
from kernelproof.files.numerals import PLAIN, missing_words
from kernelproof.files.source import Source
from kernelproof.formula.limits import MAX_DIMENSION

_LINE = re.compile(r"\s*(([^\s#:,;]+|[0-9,]+)\s+)?(qid:\S+\s+)?[0-9]+:[^\s:,;]+(\s|$)")
_PAIRS = re.compile(f"(?:[0-9]{{1,12}}:(?>{PLAIN.pattern})(?: |$))*+")
_FEW_ROWS = 3  # so few serial numbers may be a coincidence

Line = tuple[int, str, dict[int, float]]


def is_libsvm(source: Source) -> bool:
    """By a vote of its lines, since a title such as "Exported 12:30" looks like one too."""
    lines = [line[:200].partition("#")[0] for line in source.opening] if is_text(source) else []
    votes = [bool(_LINE.match(line)) for line in lines if re.search(r"[:,;|]|\S\s+\S", line)]
    return 2 * sum(votes) > len(votes)


def read_libsvm(
    source: Source, layout: Layout | None, batch: int | None, needs_labels: bool
) -> Iterator[Dataset]:
    """With a model's `layout`, its index base and width hold: no other file can tell them.

    Batches, of about so many entries, are for predicting. With `needs_labels`, either every row
    has one label or none has.
    """
    if layout and layout.categories:
        raise InputError("this is a LIBSVM file, but the model takes columns of text")
    lines, count = list[Line](), 0
    for number, text in source.lines():
        if not (words := text.replace("−", "-").partition("#")[0].split()):
            source.skipped[number] = "comments" if text.strip() else "blank"
            continue
        if layout and batch and count > batch:
            yield _dataset(source, lines, layout, needs_labels)
            lines, count, source.held = [], 0, 0
        label = "" if ":" in words[0] else words.pop(0)
        lines.append((number, label, _entries(words, number)))
        count += len(words) + (layout.row_cost if layout else 0)
    data = _dataset(source, lines, layout, needs_labels)
    yield data if layout else _as_precomputed(data) or data


def _entries(words: list[str], line: int) -> dict[int, float]:
    if not _PAIRS.fullmatch(text := " ".join(words)):
        words = [word for word in words if not word.startswith("qid:") and word != "0:?"]
        for word in filterfalse(_PAIRS.fullmatch, words):
            raise InputError(f"line {line}: {word[:40]!r} is not an index and a number, like 3:0.5")
        text = " ".join(words)
    parts = text.replace(":", " ").split()
    entries = dict(zip(map(int, parts[::2]), map(float, parts[1::2]), strict=True))
    if len(entries) < len(words):
        raise InputError(f"line {line}: index {mode(map(int, parts[::2]))} occurs twice")
    if any(map(math.isinf, entries.values())):
        raise InputError(f"line {line}: a value is too large for a float")
    return entries


def _dataset(
    source: Source, read: list[Line], layout: Layout | None, needs_labels: bool
) -> Dataset:
    from scipy.sparse import csr_array  # slow to import

    lines, labels, entries = map(list, zip(*read, strict=True))
    owners = np.repeat(np.arange(len(entries), dtype=np.int32), list(map(len, entries)))
    indexes = np.array([index for row in entries for index in row], dtype=np.int64)
    values = np.array([value for row in entries for value in row.values()])
    base = layout.index_base if layout else int(indexes.min(initial=1))
    width = layout.width if layout else min(int(indexes.max(initial=1)) + 1 - base, MAX_DIMENSION)
    known = (indexes >= base) & (indexes < base + width)
    if (odd := ~known & (indexes >= bool(layout and layout.precomputed))).any():
        index = indexes[odd].min()
        place = f"line {lines[owners[np.argmax(indexes == index)]]}: index {index} is"
        if layout is None:
            raise InputError(f"{place} beyond the limit of {MAX_DIMENSION:,} columns")
        message = f"{place} not among the model's, {base} to {base + width - 1}"
        if index < base or base == 0:
            raise InputError(f"{message}; does this file count from {1 - base}?")
        source.warn(f"{message}; such indexes are ignored")
    places = owners[known], (indexes[known] - base).astype(np.int32)
    rows = csr_array((values[known], places), shape=(len(lines), width))
    missing, is_labelled = missing_words(labels), any(labels)
    for line, label in zip(lines, labels if is_labelled and needs_labels else (), strict=False):
        if label in missing or "," in label:
            cause = "is missing" if label in missing else f"{label[:40]!r} is a multi-label one"
            raise InputError(f"line {line}: the label {cause}, and each row needs exactly one")
    layout = layout or Layout(width, index_base=base)
    return Dataset(
        source.name, rows, labels if is_labelled else None, lines, layout, (), source.skipped
    )


def _as_precomputed(data: Dataset) -> Dataset | None:
    """A kernel's table, with its rows in order, if index 0 holds their serial numbers."""
    size, serials = len(data.lines), data.rows[:, [0]].toarray().ravel()
    if (
        data.layout.index_base
        or size < 2
        or len(set(serials) & set(range(1, data.layout.width))) < size
    ):
        return None
    if data.layout.width > size + 1:
        if size > _FEW_ROWS and data.rows.nnz == size * data.layout.width:
            raise InputError(
                f"a precomputed kernel of {data.layout.width - 1} items has {size} rows"
            )
        return None
    table = data.rows[order := serials.argsort(), 1:].toarray()
    labels, lines = data.labels and [data.labels[i] for i in order], [data.lines[i] for i in order]
    kernel = replace(
        data, rows=table, labels=labels, lines=lines, layout=Layout(size, precomputed=True)
    )
    return kernel if size > _FEW_ROWS or (table == table.T).all() else None
