import warnings
from itertools import product

import pytest

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.files.source import Reading
from kernelproof.files.table_file import read_table

ENTRIES = [["1", "0.9", "0.1"], ["0.9", "1", "0.8"], ["0.1", "0.8", "1"]]
BARE = "1,0.9,0.1\n0.9,1,0.8\n0.1,0.8,1\n"
ROWS = "a,1,0.9,0.1\nb,0.9,1,0.8\nc,0.1,0.8,1\n"
NUMBERED = "0,1,0.9,0.1\n1,0.9,1,0.8\n2,0.1,0.8,1\n"
TIMES = ",0.5,1.5,2.5\n0.5,1,0.9,0.1\n1.5,0.9,1,0.8\n2.5,0.1,0.8,1\n"


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return read_table(tmp_path / "table.csv", **options)[:2]

    return from_text


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (BARE, None),
        (BARE.replace(",", ";").replace(".", ","), None),
        (BARE.replace("\n", ",,\n"), None),
        ("Similarities\n\n" + BARE + "Source: a survey\n", None),
        ("a,b,c\n" + BARE, "abc"),
        ("0,1,2\n" + BARE, "012"),
        (ROWS, "abc"),
        (",a,b,c\n" + ROWS, "abc"),
        ("name,a,b,c\n" + ROWS, "abc"),
        (",V1,V2,V3\n" + ROWS, "abc"),
        ("Wave 2,,,\n,a,b,c\n" + ROWS, "abc"),
        ("# a note\n  a b c\n" + ROWS.replace(",", " "), "abc"),
        ("c,b,a,name\n0.1,0.9,1,a\n0.8,1,0.9,b\n1,0.8,0.1,c\n", "abc"),
        ("\x0b\n\xa0\n" + BARE, None),
        (",0,1,2\n" + NUMBERED, "012"),
        (",a,b,c\n" + NUMBERED, "012"),
        (",c,a,b\na,0.1,1,0.9\nb,0.8,0.9,1\nc,1,0.1,0.8\n", "abc"),
    ],
)
def test_every_layout_gives_the_same_entries(read, text, labels):
    assert read(text) == (ENTRIES, labels and list(labels))


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("1\n0.9,1\n0.1,0.8,1\n", None),
        ("1,,\n0.9,1,\n0.1,0.8,1\n", None),
        ("1,NA,NA\n0.9,1,NA\n0.1,0.8,1\n", None),
        ("1,0.9,0.1\n,1,0.8\n,,1\n", None),
        ("1 0.9 0.1\n    1 0.8\n        1\n", None),
        ("Wave 2\n1\n0.9 1\n0.1 0.8 1\n", None),
        ("1\n0,9;1\n0,1;0,8;1\n", None),
        ("a,b,c\n1\n0.9,1\n0.1,0.8,1\n", "abc"),
        ("Title\na,1\nb,0.9,1\nc,0.1,0.8,1\nSource: a survey\n", "abc"),
        (",a,b,c\na,1,,\nb,0.9,1,\nc,0.1,0.8,1\n", "abc"),
        ("name,a,b,c\na,1,0.9,0.1\nb,-,1,0.8\nc,-,-,1\n", "abc"),
        ("  a b c\na 1\nb 0.9 1\nc 0.1 0.8 1\n", "abc"),
        (",1,2,3\na,1\nb,0.9,1\nc,0.1,0.8,1\n", "abc"),
        (",0,1,2\n0,1\n1,0.9,1\n2,0.1,0.8,1\n", "012"),
        (",0,1,2\n0,1,0.9,0.1\n1,,1,0.8\n2,,,1\n", "012"),
    ],
)
@pytest.mark.parametrize("diagonal", [None, "1"])
def test_one_triangle_is_mirrored(read, text, labels, diagonal):
    assert read(text, diagonal=diagonal) == (ENTRIES, labels and list(labels))


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0.9\n0.1,0.8\n", None),
        ("-\n0.9,-\n0.1,0.8,-\n", None),
        ("0.9,0.1\n,0.8\n", None),
        (",0.9,0.1\n0.9,,0.8\n0.1,0.8,\n", None),
        ("a,b,c\n0.9\n0.1,0.8\n", "abc"),
        ("  a b\nb 0.9\nc 0.1 0.8\n", "abc"),
        ("3\na\nb 0.9\nc 0.1 0.8\n", "abc"),
        (",a,b,c\na,,,\nb,0.9,,\nc,0.1,0.8,\n", "abc"),
        (",a,b,c\na,,0.9,0.1\nb,,,0.8\nc,,,\n", "abc"),
        (",b,c\na,0.9,0.1\nb,,0.8\n", "abc"),
        ("Variable,1,2,3\na,—\nb,0.9,—\nc,0.1,0.8,—\n", "abc"),
        (",1,2,3\n1\n2,0.9\n3,0.1,0.8\n", "123"),
        ("1,2,3\n-,0.9,0.1\n-,-,0.8\n-,-,-\n", "123"),
        ("1,-,-,-\n2,0.9,-,-\n3,0.1,0.8,-\n", "123"),
        ("10,-,-,-\n20,0.9,-,-\n35,0.1,0.8,-\n", ["10", "20", "35"]),
        ("10,20,35\nNA,0.9,0.1\nNA,NA,0.8\nNA,NA,NA\n", ["10", "20", "35"]),
        ("    1   2\n2 0.9\n3 0.1 0.8\n", "123"),
        ("  Le Mans Lyon\nLyon 0.9\nSt Malo 0.1 0.8\n", ["Le Mans", "Lyon", "St Malo"]),
        (",0,1,2\n0,-,0.9,0.1\n1,0.9,-,0.8\n2,0.1,0.8,-\n", "012"),
        (",a,b,c\na,-,0.9,0.1\nb,0.9,-,0.8\nc,0.1,0.8,-\n", "abc"),
    ],
)
def test_a_missing_diagonal_is_never_made_up_in_silence(read, text, labels):
    assert read(text, diagonal="1") == (ENTRIES, labels and list(labels))
    with warnings.catch_warnings(action="error"), pytest.raises((InputError, KernelproofWarning)):
        read(text)


def test_a_triangle_whose_diagonal_is_in_doubt_says_so(read):
    with pytest.warns(KernelproofWarning, match="taken to include the diagonal"):
        assert read("4\n1,9\n")[0] == [["4", "1"], ["1", "9"]]
    with pytest.raises(InputError, match="--triangle lower"):
        read("1\n5,2\n")
    assert read("1\n5,2\n", triangle="lower")[0].tolist() == [["1", "5"], ["5", "2"]]


@pytest.mark.parametrize("text", ["1\n2 1\n3 2 1\n", "1 2 3\n1 2\n1\n"])
def test_whole_distances_that_might_be_labels_are_read_with_a_warning(read, text):
    with pytest.warns(KernelproofWarning, match="taken as entries.*1, 2, 3 along its edge"):
        assert read(text, diagonal="0")[0][0] == ["0", "1", "2", "3"]
    with warnings.catch_warnings(action="error"):
        assert read(text, diagonal="0", labelled=False)[0][0] == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    ("text", "option", "stated"),
    [
        ("10\n20,0.9\n35,0.1,0.8\n", "--labelled", {"labelled": True}),
        ("10 0.9 0.1\n20 0.8\n35\n", "--labelled", {"labelled": True}),
        ("10,20,35\n,0.9,0.1\n,,0.8\n", "--header", {"reading": Reading(has_header=True)}),
    ],
)
def test_an_edge_that_looks_like_labels_is_never_read_as_entries_unasked(
    read, text, option, stated
):
    with warnings.catch_warnings(action="error"), pytest.raises(Exception, match=option):
        read(text, diagonal="1")
    assert read(text, diagonal="1", **stated) == (ENTRIES, ["10", "20", "35"])


def test_whole_distances_around_an_empty_diagonal_are_not_taken_for_labels(read):
    with pytest.raises(InputError, match="--unlabelled"):
        read(",6,3\n6,,5\n3,5,\n", diagonal="0")
    assert read(",6,3\n6,,5\n3,5,\n", diagonal="0", labelled=False)[0][0] == ["0", "6", "3"]


def test_one_entry_beside_a_stated_diagonal_is_a_table_of_two_items(read):
    assert read(",\n0.9,\n", diagonal="1")[0] == [["1", "0.9"], ["0.9", "1"]]


def test_one_side_of_a_whole_table_can_be_chosen(read):
    assert read("1,0.9,0.1\n0,1,0.8\n0,0,1\n", triangle="upper")[0].tolist() == ENTRIES


@pytest.mark.parametrize("text", [BARE, ROWS, ",a,b,c\n" + ROWS, "1,2,3\n2,5,4\n3,4,9\n"])
@pytest.mark.parametrize("gap", [[], [""], ["NA"]])
def test_no_lost_entry_goes_unnoticed(read, text, gap):
    rows = [line.split(",") for line in text.splitlines()]
    for i, j in product(range(len(rows) - 3, len(rows)), range(len(rows[0]) - 3, len(rows[0]))):
        damaged = [*rows[:i], rows[i][:j] + gap + rows[i][j + 1 :], *rows[i + 1 :]]
        if text[:3] == "1,2" and i == 0 and (j == 0 or (j == 2 and gap != ["NA"])):
            continue  # what is left is a header of whole numbers above a labelled 2 x 2 table
        with pytest.raises(InputError):
            read("\n".join(map(",".join, damaged)))


def test_a_column_of_remarks_is_left_out_with_a_warning(read):
    text = ",note,a,b\na,fine,1,0.9\nb,odd,0.9,1\n"
    with pytest.warns(KernelproofWarning, match="column 2 of the table"):
        assert read(text) == ([["1", "0.9"], ["0.9", "1"]], ["a", "b"])
    with pytest.warns(KernelproofWarning), pytest.raises(InputError, match="line 3, column 3"):
        read(text.replace("odd,0.9", "odd,O.9"))


def test_fractions_and_single_entries_are_tables(read):
    assert read("1,1/3\n1/3,1\n") == ([["1", "1/3"], ["1/3", "1"]], None)
    assert read("5\n") == ([["5"]], None)


def test_labels_that_could_be_entries_need_saying(read):
    with pytest.raises(InputError, match="--labelled"):
        read(TIMES)
    assert read(TIMES, labelled=True) == (ENTRIES, ["0.5", "1.5", "2.5"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\nc,d\n", "no line holds a row of numbers"),
        ("1,2,3\n4,5,6\n", "2 row.* 3 column"),
        ("1,0.5\n0.5,1\n0.2,0.3\n", "3 row.* 2 column"),
        (BARE.replace("0.9,1,0.8", "0.9,1"), "line 2 has 2 entries"),
        (BARE.replace("0.9,1,0.8", "0.9,NA,0.8"), "line 2, column 2 holds 'NA'"),
        (BARE.replace("0.9,1,0.8", "0.9,,0.8"), "line 2, column 2 holds an empty cell"),
        (BARE.replace("1,0.9,0.1", "1,O.9,0.1"), "line 1, column 2"),
        ("l" + BARE[1:], "line 1 starts with 'l'"),
        (BARE[1:], "line 1 starts with an empty cell"),
        (",a,b,c,d\n" + ROWS.replace("\n", ",7\n"), "3 row.* 4 column"),
        ("1\n0.9,1\n0.1,O.8,1\n", "line 3, column 2 holds 'O.8'"),
        (",b,a,c\na,1\nb,0.9,1\nc,0.1,0.8,1\n", "order of its rows"),
        ("a,1\nb,0.9,1\nc,NA,NA,NA\n", "entries"),
        ("1\n0.9,1\n0.1,1\n0.1,0.2,0.3,1\n", "line 3 has 2 entries.* triangle needs 3"),
        (",a,b,c\na,about 1\nb,0.9,1\nc,0.1,0.8,1\n", "line 2, column 2 holds 'about 1'"),
        (",a,b,c\na,NaN\nb,0.9,1\nc,0.1,0.8,1\n", "line 2, column 2 holds 'NaN'"),
        ("1 2 3\n1 0.9 0.1\n0.9 1 0.8\n", "--header"),
        (",a,b\na,2,1\nb,1,2\nSumme,3,3\n", "3 row.* 2 column"),
        ("a b c\n5 6\n5 9 4\n6 4 9\n", "line 2 has 2 entries"),
        ("b NA 1 0.8\nc NA NA 1\n", "without its diagonal"),
        ("2\na 0 1\nb 1 0\n2\na 0 2\nb 2 0\n", "line 4: a second matrix"),
        (",b,a,d\n" + ROWS, "same items"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
