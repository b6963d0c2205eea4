"""The ways in which files say that a value is missing, and the report of the rows that lack one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")
_AMONG_WORDS = frozenset(["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "<NA>", r"\N"])
# Any of these may be a category, but none is a number.
_AMONG_NUMBERS = frozenset(
    [*map(str.lower, _AMONG_WORDS), "none", "missing", "n.a.", ".", "..", "-", "--", "–", "—"]
)
_DIGITS = re.compile(r"[-+.0-9eE]+")
_RUNS_SHOWN, _COLUMNS_SHOWN = 20, 5


def is_missing(cell: str) -> bool:
    """For a cell where a number belongs."""
    return cell.lower() in _AMONG_NUMBERS or bool(_SPREADSHEET_ERROR.fullmatch(cell))


def missing_words(texts: Iterable[str]) -> set[str]:
    """Those of a column's labels or categories that stand for no value.

    >>> missing_words(["male", "female", "NA", "None"]), missing_words(["EU", "NA", "APAC"])
    ({'NA'}, set())
    """
    distinct = set(texts)
    doubtful = set(filter(is_missing, distinct))
    others = distinct - doubtful
    if len(others) > 1 and all(map(_DIGITS.fullmatch, others)):
        return doubtful
    missing = {text for text in doubtful if text in _AMONG_WORDS or text[0] == "#"}
    are_codes = all(map(str.isupper, others)) and any(len(text) == 2 for text in others)
    return missing - {"NA"} if are_codes else missing


def describe_gaps(lines: Sequence[int], counts: Mapping[str, int]) -> str:
    """`counts` has the number of missing values under each column's title.

    >>> describe_gaps([3, 5, 6, 7], {"column 2": 4})
    'lines 3, 5-7 (4 in column 2)'
    """
    runs = [
        [line for _, line in run] for _, run in groupby(enumerate(lines), lambda p: p[1] - p[0])
    ]
    shown = [str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs[:_RUNS_SHOWN]]
    rest = sum(map(len, runs[_RUNS_SHOWN:]))
    worst = sorted(counts, key=lambda title: -counts[title])
    columns = [f"{counts[title]:,} in {title}" for title in worst[:_COLUMNS_SHOWN]]
    return (
        f"line{'s' * (len(lines) > 1)} {', '.join(shown)}"
        + (f" and {rest:,} more" if rest else "")
        + f" ({', '.join(columns)}{', ...' * (len(worst) > _COLUMNS_SHOWN)})"
    )
