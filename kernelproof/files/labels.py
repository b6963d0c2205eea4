"""The labels of a file as classes, or as numbers to regress on."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelproof.errors import InputError, warn
from kernelproof.files.layout import Dataset
from kernelproof.files.numerals import missing_words
from kernelproof.formula.functions import Floats

# A leading zero marks a code, such as 007, which stays text.
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,17})(\.[0-9]*)?([eE][+-]?0*[0-9])?")
_FEW_CLASSES = 20
_LARGEST_TARGET = 1e150  # its square is still a float


def training_labels(data: Dataset) -> NDArray[Any]:
    """Whole numbers if every label is one, so that 1, +1 and 1.0 are one class. Otherwise text."""
    texts = _labels(data)
    counts = Counter(texts)
    numbers = {text: _whole(text) for text in counts}
    are_whole = None not in numbers.values()
    are_measures = not are_whole and all(map(_NUMBER.fullmatch, counts))
    if len(counts) > _FEW_CLASSES and (are_measures or 2 * len(counts) > len(texts)):
        raise InputError(
            f"{data.name}: the labels take {len(counts):,} different values in {len(texts):,} "
            "rows, so they hardly name classes; choose the column of labels with --label, "
            "or predict a quantity with --task regress"
        )
    lone = [text for text, count in counts.items() if count == 1]
    if data.layout.cells and not data.layout.names and lone == texts[:1] and len(counts) > 1:
        warn(
            f"{data.name}: only line {data.lines[0]} has the label {texts[0][:40]!r}; "
            "if that line is a header, give --header"
        )
    if not are_whole:
        warn_of_spellings(counts, data.name, "classes")
    return np.array([numbers[text] for text in texts] if are_whole else texts)


def labels_among(data: Dataset, classes: NDArray[Any]) -> NDArray[np.object_]:
    """The labels of a test file, comparable with a model's predictions."""
    texts = _labels(data)
    known: dict[object, object] = {label: label for label in classes.tolist()}
    values = {text: known.get(text, known.get(_whole(text))) for text in set(texts)}
    unused = [label for label in known if label not in values.values()]
    for text in sorted(text for text, value in values.items() if value is None):
        likely = [label for label in unused if _is_respelled(text, label, known)]
        if len(likely) == 1:
            values[text] = likely[0]
            warn(
                f"{data.name}: the model never saw the label {text[:40]!r}; it is taken for "
                f"{likely[0]!r}, which this file lacks"
            )
    if strangers := [text for text in texts if values[text] is None]:
        warn(
            f"{data.name}: {len(strangers):,} row(s) have a label that the model never saw, such "
            f"as {strangers[0][:40]!r}, and count as mistakes"
        )
    return np.array([values[text] for text in texts], dtype=object)


def plain_labels(data: Dataset) -> list[str]:
    """Labels that need not be there: a missing one is empty, and 1, +1 and 1.0 are all 1."""
    texts = _labels(data)
    plain = {text: text if (number := _whole(text)) is None else str(number) for text in set(texts)}
    plain |= dict.fromkeys(missing_words(plain), "")
    return [plain[text] for text in texts]


def class_named(text: str, classes: NDArray[Any]) -> Any:
    """The class that a user means, or None. Case counts only to break a tie."""
    known = classes.tolist()
    exact = [label for label in known if label in (text, _whole(text))]
    found = exact or [label for label in known if _folded(str(label)) == _folded(text)]
    return found[0] if len(found) == 1 else None


def _is_respelled(text: str, label: object, classes: Iterable[object]) -> bool:
    """Opposite 1, the other class is written as 0 by some and as -1 by others."""
    if set(classes) == {label, 1}:
        return {_whole(text), label} == {0, -1}
    return _folded(text) == _folded(str(label))


def quantities(data: Dataset) -> Floats:
    """The labels as the targets of a regression."""
    if data.labels is None:
        raise InputError(f"{data.name} has no labels")
    values = list(map(data.numerals.value, data.labels))
    for text, value, line in zip(data.labels, values, data.lines, strict=True):
        if value is None or not abs(value) <= _LARGEST_TARGET:
            fault = "is not a number that can be regressed on; choose the labels with --label"
            fault = fault if value else data.numerals.fault(text, fault)
            raise InputError(f"{data.name}, line {line}: the label {text[:40]!r} {fault}")
    return np.array(values)


def as_categories(texts: list[str], known: Collection[str]) -> list[str]:
    """1 and 1.0 are one category, and a text that differs from a `known` one in case is that."""
    spellings = Counter(map(_folded, known))
    usual = {_folded(text): text for text in known if spellings[_folded(text)] == 1}

    def category(text: str) -> str:
        if text in known or not text:
            return text
        return usual.get(_folded(text), text) if (number := _whole(text)) is None else str(number)

    categories = {text: category(text) for text in set(texts)}
    return [categories[text] for text in texts]


def warn_of_spellings(texts: Iterable[str], place: str, kind: str) -> None:
    spellings: dict[str, str] = {}
    for text in texts:
        if (other := spellings.setdefault(_folded(text), text)) != text:
            warn(f"{place}: {other[:40]!r} and {text[:40]!r} are taken as two {kind}")
            return


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def _labels(data: Dataset) -> list[str]:
    if data.labels is None:
        raise InputError(f"{data.name} has no labels")
    plain = {t: data.numerals.plain(t) or unicodedata.normalize("NFC", t) for t in set(data.labels)}
    return [plain[text] for text in data.labels]


def _whole(text: str) -> int | None:
    if not _NUMBER.fullmatch(text):
        return None
    value = Decimal(text)
    return int(value) if value == int(value) and abs(value) < 2**63 else None
