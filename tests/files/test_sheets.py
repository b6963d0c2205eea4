from types import SimpleNamespace

import pytest
from hypothesis import given, strategies as st

from kernelproof.errors import InputError
from kernelproof.files.formats import sheets
from kernelproof.files.numerals import Numerals
from kernelproof.files.source import Reading, opened
from kernelproof.tables.entries import nearest_floats

pytestmark = pytest.mark.filterwarnings("ignore:.*comments")


def read_cells(path, **options):
    with opened(path, Reading(**options)) as source:
        [sheet] = sheets(source)
    rows = [row for row in sheet.rows if any(row.cells)]
    return SimpleNamespace(
        rows=[row.cells for row in rows],
        lines=[row.line for row in rows],
        number_text=sheet.numerals.exact,
    )


@pytest.fixture
def read(tmp_path):
    def from_content(content, **options):
        path = tmp_path / "cells.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_cells(path, **options)

    return from_content


@pytest.mark.parametrize(
    "content",
    [
        "1.50,-2\n3,4e-1\n",
        "1.50, -2\r\n3, 4e-1",
        "1.50,\t-2\r3,\t4e-1\r",
        "1,50;−2\n3;4e-1\n",
        "sep=;\n1,50;-2\n;\n3;4e-1\n",
        "1,50\t-2\n3\t4e-1\n",
        "  1.50   -2\n  3   4e-1\n",
        "1,50 -2\n3 4e-1\n",
        '"1,50","-2"\n"3","4e-1"\n',
        "\ufeff# a note, with a comma\n\n1.50,-2\n# another\n3,4e-1\n",
        "1.50\t-2\n3\t4e-1\n".encode("utf-16"),
    ],
)
def test_every_spelling_gives_the_same_digits(read, content):
    cells = read(content)
    numbers = [[cells.number_text(cell) for cell in row] for row in cells.rows]
    assert numbers == [["1.50", "-2"], ["3", "4e-1"]]


def test_rows_keep_their_line_numbers(read):
    assert read('# note\na,"b\nc"\n\n1,2\n').lines == [2, 5]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_accents_survive_each_encoding(read, encoding):
    assert read("größe;é\n1;2\n".encode(encoding)).rows[0] == ["größe", "é"]


def test_a_row_that_starts_with_a_spreadsheet_error_is_not_a_comment(read):
    assert read("1,2\n#N/A,3\n").rows[1] == ["#N/A", "3"]
    assert read("#DIV/0!,3\n1,2\n").lines == [1, 2]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1,234\t0.5\n", "1234"),
        ("1,234\t0,5\n", "1.234"),
        ("1,234;5\n", "1.234"),
        ("1.234,5;5\n", "1234.5"),
        ("1,234\t5\n", None),
        ("1.234;0,5\n", None),
        ("nan,1\n", None),
        ("1_000,1\n", None),
    ],
)
def test_a_separator_is_read_only_as_the_rest_of_the_file_shows(read, content, expected):
    cells = read(content)
    assert cells.number_text(cells.rows[0][0]) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x00\x01\x02\x03" * 9, "not a text file"),
        (b"PK\x03\x04", "workbook"),
        ('1,2\n3,"4\n5,6\n', "line 2: a quote"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent"):
        read_cells(tmp_path / "absent.csv")


@given(st.lists(st.text("0123456789+-−.,eE_ ", max_size=5), min_size=1, max_size=3))
def test_the_fast_way_reads_a_row_as_the_slow_way_does(row):
    for numerals in Numerals("."), Numerals(","), Numerals(None, "presumed"):
        if (floats := nearest_floats(numerals.with_points(row))) is not None:
            assert floats.tolist() == list(map(numerals.value, row))
