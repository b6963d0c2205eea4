"""Workbooks, and NumPy and MATLAB files: sound, damaged and oversized."""

import io
import struct
import zipfile
import zlib
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings, strategies as st

import kernelproof as kp
from kernelproof.files import formats, source
from kernelproof.files.source import Reading
from kernelproof.files.table_file import read_table
from kernelproof.files.writing import write_repair

ARRAY = np.array([[1, 0.75, 0.125], [0.5, 1, 0], [0.25, 0, 1]])
ROWS = [[None, "a", "b"], ["a", 1, 0.9], ["b", "0.9", 1.0]]
TABLE = [["1", "0.9"], ["0.9", "1"]], ["a", "b"]
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / "table"

    def from_bytes(data, part=None, **options):
        path.write_bytes(data)
        return read_table(path, Reading(part=part), **options)[:2]

    return from_bytes


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_part(workbook, name, change):
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for part in old.namelist():
            new.writestr(part, change(old.read(part)) if part == name else old.read(part))
    return file.getvalue()


def mat(compress=False, **variables):
    scipy.io.savemat(file := io.BytesIO(), variables, do_compression=compress)
    return file.getvalue()


def npy_bytes(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def npy_header(shape, kind="<f8"):
    header = {"descr": kind, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


WORKBOOK = xlsx(data=ROWS)


def test_a_workbook_may_have_titles_margins_and_one_triangle(read):
    assert read(WORKBOOK) == TABLE
    assert read(xlsx(data=[[None, "Wave 2"], [], *([None, *row] for row in ROWS)])) == TABLE
    assert read(xlsx(data=[["# a note"], ROWS[0], ["a", 1], ROWS[2]])) == TABLE


def test_a_faulty_cell_is_named_by_its_place_in_the_sheet(read):
    with pytest.raises(kp.InputError, match="line 4, column 2 holds '#DIV/0!'"):
        read(xlsx(data=[[], *ROWS[:2], ["b", "#DIV/0!", 1]]))


def test_the_first_sheet_with_numbers_is_read_unless_one_is_named(read):
    data = xlsx(about=[["Read me"], ["first"]], data=ROWS, more=[[7]])
    with pytest.warns(kp.KernelproofWarning, match="3 sheets; reading 'data'"):
        assert read(data) == TABLE
    assert read(data, part="More") == ([["7"]], None)
    with pytest.raises(kp.InputError, match=r"no sheet 'less'.*'more'"):
        read(data, part="less")


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "f4", "i2", "u8"])
@pytest.mark.parametrize("save", [npy_bytes, lambda a: mat(K=a), lambda a: mat(True, K=a)])
@pytest.mark.parametrize("order", "CF")
def test_an_array_keeps_its_values_and_its_precision(read, dtype, save, order):
    array = (8 * ARRAY).astype(dtype, order=order)
    entries, labels = read(save(array))
    assert (entries.tolist(), entries.dtype.name, labels) == (
        array.tolist(),
        array.dtype.name,
        None,
    )
    assert kp.verify_table(entries).witness.kind == "asymmetric"


def test_the_one_square_matrix_of_a_matlab_file_is_found(read):
    others = {"n": 3, "title": "text", "y": np.ones(3), "about": {"year": 1}}
    for matrix in ARRAY, scipy.sparse.csc_array(ARRAY):
        assert read(mat(**others, similarities=matrix))[0].tolist() == ARRAY.tolist()
    assert read(mat(A=np.eye(2), B=ARRAY), part="B")[0].tolist() == ARRAY.tolist()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: mat(A=np.eye(2), B=ARRAY), r"--variable.*A \(2 x 2\), B \(3 x 3\)"),
        (lambda: mat(X=np.ones((2, 3))), "no square matrix"),
        (lambda: mat(K=1j * ARRAY), "complex"),
        (lambda: mat(K=ARRAY)[:-8], "damaged"),
        (lambda: mat(K=ARRAY)[:124] + b"\0\2IM", "7.3"),
        (lambda: mat(K=scipy.sparse.csc_array((30_000, 30_000))), "limit"),
        (
            lambda: (
                mat() + struct.pack("<II", 15, 16) + zlib.compress(b"\x0e\0\0\0\0\0\0\xf0", 0)[:16]
            ),
            "limit",
        ),
        (lambda: npy_header((2, 2), "|O") + b"pickled", "Object arrays cannot be loaded"),
        (lambda: npy_header((10**6, 10**6)), "cut short"),
        (lambda: npy_header((-1, -1)) + bytes(8), "damaged"),
        (lambda: npy_bytes(np.ones(4)), r"no square matrix.*\(4\)"),
        (lambda: npy_bytes(ARRAY)[:30], "damaged"),
        (lambda: WORKBOOK[:-30], "damaged"),
        (lambda: with_part(WORKBOOK, "xl/styles.xml", lambda _: bytes(2**25)), "limit of 32 MiB"),
        (
            lambda: with_part(WORKBOOK, SHEET, lambda x: x.replace(b'r="3"', b'r="99999999999"')),
            "limit",
        ),
        (lambda: xlsx(data=[{1: 1, 16_384: 1}] * 700), "limit"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(9), "save it as xlsx"),
    ],
)
def test_an_unusable_or_oversized_file_is_refused_with_the_cause(read, make, cause):
    with pytest.raises(kp.InputError, match=cause):
        read(make())


@pytest.mark.parametrize(
    ("module", "limit"), [(source, "MAX_BYTES"), (formats, "MAX_CELLS"), (formats, "MAX_LINES")]
)
def test_text_beyond_a_limit_is_refused(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(kp.InputError, match="limit"):
        read(b"1 0 0\n0 1 0\n0 0 1\n")


@given(
    st.lists(
        st.sampled_from(["0.5", "1", "NA", "#a", "=1+1", "--.", "-x", "label"])
        | st.text('ab1 ,;|"é#.-', min_size=1).map(str.strip).filter(bool),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from(["csv", "tsv"]),
)
def test_a_written_repair_reads_back_with_its_labels(tmp_path_factory, labels, suffix):
    path = tmp_path_factory.getbasetemp() / f"repaired.{suffix}"
    repair = kp.repair_table(2 - np.eye(len(labels)), labels=labels)
    write_repair(path, repair)
    entries, names, _ = read_table(path)
    assert (np.array(entries, dtype=float).tolist(), names) == (repair.matrix.tolist(), labels)
    assert kp.verify_table(entries).status == "psd"
    assert '"=' not in path.read_text(encoding="utf-8")


EDITS = st.lists(
    st.tuples(st.integers(0, 999), st.integers(0, 3), st.binary(max_size=3)), max_size=4
)
SOUND = [npy_bytes(ARRAY), mat(K=ARRAY), mat(True, K=ARRAY), mat(K=scipy.sparse.csc_array(ARRAY))]
CELLS = ["", "0", "1", "2", "-1", "0.5", "0,5", "1,234", "0.9999", "1/3", "1/0", "1e-320", "1e289"]
CELLS += ["1e999", "1e-999", "9" * 40, "a", "b", "NA", "-", "−1", '"', "#", "²", "1_0", "nan"]


def edited(data, edits):
    for place, dropped, added in edits:
        place %= len(data) + 1
        data = data[:place] + added + data[place + (dropped and len(added)) :]
    return data


def use(read, data, **options):
    """Anything but our own errors fails the test."""
    for action in kp.verify_table, kp.verify_distances, kp.repair_table:
        with suppress(kp.InputError):
            entries, labels = read(data, **options)
            result = action(entries, labels=labels)
            assert str(result)
            assert result.to_dict()


@pytest.mark.filterwarnings(
    "ignore::kernelproof.errors.KernelproofWarning", "error::RuntimeWarning"
)
class TestOnlyOurOwnErrorsComeOut:
    @settings(max_examples=300)
    @given(
        st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=5),
        st.sampled_from(",;\t |"),
        st.fixed_dictionaries(
            {},
            optional={
                "labelled": st.just(True),
                "diagonal": st.just("0"),
                "triangle": st.just("lower"),
            },
        ),
    )
    def test_of_ragged_text(self, read, rows, delimiter, options):
        use(read, "\n".join(map(delimiter.join, rows)).encode(), **options)

    @settings(max_examples=150)
    @given(st.lists(st.sampled_from(CELLS[1:16]), min_size=6, max_size=6), st.booleans())
    def test_of_extreme_entries(self, read, entries, is_hollow):
        a, b, c, *diagonal = entries
        d, e, f = "000" if is_hollow else diagonal
        use(read, f"{d};{a};{b}\n{a};{e};{c}\n{b};{c};{f}".encode())

    @settings(max_examples=300)
    @given(st.sampled_from([*SOUND, b",a,b\na,1,0.9\nb,0.9,1\n"]), EDITS)
    def test_of_damaged_bytes(self, read, data, edits):
        use(read, edited(data, edits))

    @settings(max_examples=30)
    @given(st.sampled_from([SHEET, "xl/workbook.xml", "[Content_Types].xml"]), EDITS)
    def test_of_damaged_workbooks(self, read, part, edits):
        use(read, with_part(WORKBOOK, part, lambda content: edited(content, edits)))
