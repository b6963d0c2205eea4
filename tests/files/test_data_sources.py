"""Data sets as people and other programs write them. No row may vanish."""

import gzip
import math
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from kernelproof.errors import InputError
from kernelproof.files import new_rows
from kernelproof.files.datasets import Choice, read_training
from kernelproof.files.labels import quantities
from kernelproof.files.layout import Layout
from kernelproof.files.source import Reading

pytestmark = pytest.mark.filterwarnings("ignore::kernelproof.errors.KernelproofWarning")

CASES = Path(__file__).with_name("cases")
ARFF = "@relation t\n@attribute u numeric\n@attribute tint {red,None}\n@attribute kind {a,b}\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def from_content(content, choice=None, **reading):
        if not isinstance(path := content, Path):
            path = tmp_path_factory.getbasetemp() / "data"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_training(path, choice, Reading(**reading), "impute")

    return from_content


@pytest.mark.parametrize(
    ("name", "rows", "names", "texts"),
    [
        ("hash_comma_train.csv", 12, ("note", "a", "b"), [0]),
        ("hash_train.csv", 4, ("a", "b"), []),
        ("preamble_comma_space.csv", 90, None, [0, 1, 2, 3]),
        ("arff_comments.arff", 4, ("height", "width"), []),
        ("arff_commented_row.arff", 8, ("colour", "size"), [0]),
        ("arff_nominal_codes.arff", 12, ("site", "size"), [0]),
        ("row_number.csv", 40, ("u", "v"), []),
    ],
)
def test_a_file_gives_all_its_rows_with_their_names_and_types(read, name, rows, names, texts):
    for content in CASES / name, gzip.compress((CASES / name).read_bytes()):
        data = read(content)
        assert (len(data.lines), data.layout.names, [*data.layout.categories]) == (
            rows,
            names,
            texts,
        )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CASES / "shift_jis.csv", "line 2: .*--encoding"),
        ("x,y\n1,été\n2,hiver".encode() + b"\xff\n", "line 3: .*--encoding"),
        (CASES / "thousands.csv", "line 4.* 1.2 with --decimal point, or 1200 with"),
        ("950\ta\n1.200\tb\n", "1200 with --decimal comma"),
        (CASES / "detection_limit.csv", "line 2, column 'conc': '<0.1' is not a number"),
        ("c,k\nND,a\nND,a\nND,a\nND,b\n1.5,b\n2.25,b\n", "'ND' is not a number"),
        (CASES / "libsvm_multilabel_rare.txt", "line 3: .*multi-label"),
        ("".join(f"1 0:{i} 1:1 2:1 3:1 4:1 5:1\n" for i in (1, 2, 3, 5)), "5 items has 4 rows"),
        (ARFF + "@data\n1,red,a\n2,tan,b\n", "line 7: this is not valid ARFF: .*tan"),
        (ARFF + "@data\n1,red\n", "line 6: this is not valid ARFF"),
        (b"PAR1\x15 and no more", "Parquet"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_what_is_in_doubt_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_an_encoding_is_stated_or_shown_by_a_byte_order_mark(read):
    assert set(read(CASES / "shift_jis.csv", encoding="shift_jis").labels) == {
        "西田",
        "松田",
        "山田",
    }
    assert read("1,été\n2,b\n".encode("cp1252"), encoding="cp1252").labels == ["été", "b"]
    assert read("1,été\n2,b\n".encode("utf-8-sig"), encoding="cp1252").labels == ["été", "b"]
    for name in "klingon", "hex":
        with pytest.raises(InputError, match="not a known encoding"):
            read("1,a\n", encoding=name)


@pytest.mark.parametrize(("mark", "value"), [(".", 1.2), (",", 1200)])
def test_the_decimal_mark_can_be_stated(read, mark, value):
    assert read(CASES / "thousands.csv", decimal=mark).rows[1:3, 0].tolist() == [980, value]


def test_three_decimals_alone_raise_no_doubt(read):
    assert read("1.125,a\n2,b\n").rows.tolist() == [[1.125], [2]]


def test_labels_are_numbers_as_features_are(read):
    assert quantities(read(CASES / "prices.csv"))[:2].tolist() == [1200.5, 2200.5]
    assert quantities(read("1;12,5%\n2;(3)\n")).tolist() == [0.125, -3]
    with pytest.raises(InputError, match="1200 with --decimal comma"):
        quantities(read("1;950\n2;1.200\n"))


@pytest.mark.parametrize(
    ("name", "stays"),
    [
        *((name, False) for name in ["ID", "PassengerId", "row_number", "No.", "#", "index"]),
        *((name, True) for name in ["x", "year", "humid", "atomic number", "price index"]),
    ],
)
def test_a_column_that_numbers_the_rows_is_left_out_but_a_quantity_stays(read, name, stays):
    text = f"{name},u,kind\n" + "".join(f"{i},{i % 3},{i // 4}\n" for i in range(1, 9))
    assert read(text).layout.width == 1 + stays
    assert read(text, Choice(keep=["1"])).layout.width == 2


def test_a_count_without_a_name_is_left_out_unless_nothing_else_is_there(read):
    assert read("".join(f"{i},0.5,a\n" for i in range(8))).layout.positions == (1,)
    assert read("".join(f"{i},a\n" for i in range(8))).layout.positions == (0,)


@pytest.mark.parametrize(
    "text",
    [
        "# u v kind\n1 2 0\n3 4 1\n",
        "# made by hand\n#u,v,kind\n1,2,0\n3,4,1\n",
        "# a note, of three, cells\nu,v,kind\n1,2,0\n# 5,6,1\n3,4,1\n",
        "sizes,,class\nu,v,kind\n1,2,0\n3,4,1\n",
    ],
)
def test_the_header_is_found_among_comments_and_titles(read, text):
    data = read(text)
    assert (data.rows.tolist(), data.layout.names) == ([[1, 2], [3, 4]], ("u", "v"))


def test_arff_may_be_sparse_and_as_loose_as_weka_allows(read):
    loose = ARFF.replace("u numeric", "'u 1'\tINTEGER [0,9] % a note").replace("@a", "@A")
    data = read(loose + "@data\n{0 1.5, 2 b}\n{1 None}\n?, ?, b\n")
    assert str(data.rows.tolist()) == "[[1.5, 'red'], [0.0, 'None'], [nan, '']]"
    assert (data.labels, data.lines, data.layout.names[0]) == (["b", "a", "b"], [6, 7, 8], "u 1")


@pytest.mark.parametrize("row", ["2 'red'\tb", "2 , 'red' , b % it's a note", "2,red,b,"])
def test_arff_values_may_stand_between_spaces_and_before_a_comment(read, row):
    assert read(ARFF + f"@data\n{row}\n1,None,a\n").rows.tolist() == [[2, "red"], [1, "None"]]


def test_a_nominal_attribute_that_is_mostly_missing_is_kept(read):
    assert read(ARFF + "@data\n1,red,a\n2,?,b\n3,?,a\n").layout.names == ("u", "tint")


@pytest.mark.parametrize(("name", "first"), [("born", 25_000), ("t", 45_300)])
def test_dates_as_serial_numbers_get_a_warning(read, name, first):
    text = f"{name},y\n" + "".join(f"{first + 7 * (i % 5)},{i % 2}\n" for i in range(8))
    with pytest.warns(UserWarning, match=f"column '{name}' may hold dates"):
        assert read(text).layout.names == (name,)


def test_an_arff_string_is_text_whatever_it_looks_like(read):
    text = ARFF.replace("u numeric", "u string") + "@data\n7,red,a % a note\n8,red,b\nA7,red,a\n"
    assert read(text).layout.categories[0] == ("7", "8", "A7")


def test_parquet_keeps_its_values_and_gaps(read):
    frame = pd.DataFrame({"u": [0.1, math.nan], "tint": ["red", "tan"], "kind": [0, 1]}, [7, 3])
    data = read(frame.to_parquet())
    assert (str(data.rows.tolist()), data.labels) == ("[[0.1, 'red'], [nan, 'tan']]", ["0", "1"])


NUMBERS = st.sampled_from(["1", "-2.5", "30", "", "NA", "unknown"])
NAMES = st.sampled_from(["Al", "#1001", "Sum", "Total", "%5", '"a, b"', ""])
ROWS = st.tuples(NAMES, NUMBERS, NUMBERS, st.sampled_from(["a", "b", ""])).map(",".join)
ASIDES = st.sampled_from(["", "  ", "# a note", "% a, b", ",,,"])
FULL = ["Bo,1,2,a", "Cy,3,4,b"] * 4


@settings(max_examples=200)
@given(
    st.lists(ASIDES | st.just("A title"), max_size=2),
    st.lists(ROWS | ASIDES, max_size=7),
    st.lists(ROWS | ASIDES | st.just("Source: a survey"), max_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_every_line_is_used_or_reported_and_never_both(read, above, rows, below, end):
    lines = [*above, "name,u,v,kind", *rows, *FULL, *below]
    data = read(end.join(lines) + end, Choice("kind", ["name"]))
    accounted = [len(above) + 1, *data.lines, *data.incomplete, *data.skipped]
    assert sorted(accounted) == list(range(1, len(lines) + 1))
    for number, row in enumerate(rows, len(above) + 2):
        assert number in data.lines or not row.endswith((",a", ",b"))


@settings(max_examples=200)
@given(
    st.lists(ROWS, min_size=1, max_size=9), st.integers(1, 40), st.sampled_from(["impute", "drop"])
)
def test_every_row_to_predict_is_in_one_batch_in_its_place(tmp_path_factory, rows, size, missing):
    (path := tmp_path_factory.getbasetemp() / "new").write_text("\n".join(["name,u,v,kind", *rows]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(new_rows, "BATCH_CELLS", size)
        batches = list(
            new_rows.read_like(path, Layout(2, ("v", "u")), None, missing, in_batches=True)
        )
    lines = [line for data in batches for line in sorted([*data.lines, *data.incomplete])]
    assert lines == list(range(2, len(rows) + 2))
    assert all(len(data.lines) <= size // 4 + 1 for data in batches)
    for data in batches:
        for line, (v, _) in zip(data.lines, data.rows, strict=True):
            assert math.isnan(v) or v == float(rows[line - 2].split(",")[-2])


@pytest.mark.parametrize(
    "rows",
    [
        ["a,2024-01-05 12:30", "b,2024-01-05 12:30", "a,2024-01-06 08:15"],
        ["ND,1,0", "NE,2,1", "SD,3,0"],
        ["Al,1,a", "Bo,2,b", "Sum,3,a"],
        ["&,1,a", "#,2,b", "%,3,a"],
        ["1,0", "2,1", "3,unknown"],
    ],
)
def test_rows_that_look_like_something_else_are_rows(read, rows):
    assert read("\n".join(rows), has_header=False).lines == [1, 2, 3]
