"""Tables as other programs and papers write them."""

import bz2
import gzip
import io
import lzma
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import kernelproof as kp
from kernelproof.files import source
from kernelproof.files.source import Reading
from kernelproof.files.table_file import read_table
from kernelproof.tables.entries import as_table

pytestmark = pytest.mark.filterwarnings("ignore::kernelproof.errors.KernelproofWarning")

CASES = Path(__file__).with_name("cases")
K = [[1, 0.5, 0.2], [0.5, 1, 0.1], [0.2, 0.1, 1]]
D = [[0, 0.3, 0.4], [0.3, 0, 0.5], [0.4, 0.5, 0]]
LABELLED = ",a,b,c\na,1,0.5,0.2\nb,0.5,1,0.1\nc,0.2,0.1,1\n"
MARKET = "%%MatrixMarket matrix "


@pytest.fixture
def read(tmp_path):
    def from_content(content, part=None, **options):
        if not isinstance(path := content, Path):
            path = tmp_path / "table"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        entries, labels, _ = read_table(path, Reading(part=part), **options)
        return as_table(entries)[0].floats.tolist(), labels

    return from_content


def written(save, *arguments, **options):
    save(file := io.BytesIO(), *arguments, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CASES / "long_pairs.csv",
        CASES / "r_print_matrix.txt",
        "> m\n  a b\na 1 0.5\nb 0.5 1\nc 0.2 0.1\n  c\na 0.2\nb 0.1\nc 1\n",
        "  [,1] [,2]\n[1,] 1 0.5\n[2,] 0.5 1\n[3,] 0.2 0.1\n  [,3]\n[1,] 0.2\n[2,] 0.1\n[3,] 1\n",
        ",a,b,c\na,1,,\nb,.50**,1,\nc,.20†,.10,1\n* p < .05\n",
        "  1 2\n1 1 0.5\n2 0.5 1\n3 0.2 0.1\n  3\n1 0.2\n2 0.1\n3 1\n> \n",
        "##   a b\n## a 1 0.5\n## b 0.5 1\n## c 0.2 0.1\n##   c\n## a 0.2\n## b 0.1\n## c 1\n",
        "  El Paso b\nEl Paso 1 0.5\nb 0.5 1\nc d 0.2 0.1\n  c d\nEl Paso 0.2\nb 0.1\nc d 1\n",
        "3 3\na 1 0.5 0.2\nb 0.5 1 0.1\nc 0.2 0.1 1\n",
        "Scale,M,SD,1,2,3\n1. a,3.1,0.4,1,,\n2. b,2.5,1.1,.50**,1,\n3. c,4,0.9,.20,.10,1\n",
        ",a,b,c,All\na,1,0.5,0.2,1.7\nb,0.5,1,0.1,1.6\nc,0.2,0.1,1,1.3\nAll,1.7,1.6,1.3,4.6\n",
        "100%,50%,20%\n50%,100%,10%\n20%,10%,100%\n",
        "| | a | b | c |\n|--|---|---|---|\n|a|1|.5|.2|\n|b|.5|1|.1|\n|c|.2|.1|1|\n",
        LABELLED + "Total,1.7,1.6,1.3\n",
        LABELLED + "Mean,3,4,5\nSD,1,1,2\n",
        LABELLED.replace("\n", "\n,-,-,-\n", 1),
        ",a,b,c,Total\na,1,0.5,0.2,1.7\nb,0.5,1,0.1,1.6\nc,0.2,0.1,1,1.3\n",
        re.sub("([abc])", r"#\1", LABELLED),
        "1 0:2 1:0.5 2:1 3:0.1\n1 0:1 1:1 2:0.5 3:0.2\n0 0:3 1:0.2 2:0.1 3:1\n",
        MARKET + "array real symmetric\n% a note\n3 3\n1\n0.5\n0.2\n1\n0.1\n1\n",
        written(scipy.io.mmwrite, scipy.sparse.coo_array(K)),
        written(np.savez, sigma=0.5, K=K),
        written(np.savez_compressed, K),
        written(scipy.sparse.save_npz, scipy.sparse.csr_array(K)),
        written(scipy.io.savemat, {"data": {"K": K, "name": "text"}, "sigma": 0.5}),
        written(pd.DataFrame(K, list("abc"), list("abc"), dtype="f4").to_parquet),
    ],
    ids=lambda content: str(content)[-30:],
)
def test_every_source_gives_the_same_table(read, content):
    assert read(content)[0] == K


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_packed_file_is_read_within_the_limit_on_its_content(read, monkeypatch, pack):
    assert read(pack(LABELLED.encode())) == (K, list("abc"))
    assert read(pack(written(np.save, K)))[0] == K
    with pytest.raises(kp.InputError, match="damaged or cut short"):
        read(pack(LABELLED.encode())[:-9])
    monkeypatch.setattr(source, "MAX_BYTES", 1000)
    with pytest.raises(kp.InputError, match="limit"):
        read(pack(b"1," * 1000))


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        (CASES / "phylip_name_with_space.dist", ["Red fox", "Wolf", "Sea otter"]),
        (CASES / "phylip_ten_letters.dist", ["Antelope01", "Wolf", "Otter"]),
        ("3\na\nb 0.3\nc 0.4 0.5\n", "abc"),
        ("3\na 0.3 0.4\nb 0.5\nc\n", "abc"),
        ("3\na\t0\nb\t0.3\t0\nc\t0.4\t0.5\t0\n", "abc"),
        ("3\na 0.0 0.3\n 0.4\nb 0.3 0.0\n 0.5\nc 0.4 0.5\n 0.0\n", "abc"),
        ("3\nFox 1\nFox 2     0.3\nFox 3     0.4 0.5\n", ["Fox 1", "Fox 2", "Fox 3"]),
        (
            "3\nAntelope010.0\nAntelope020.3 0.0\nAntelope030.4 0.5 0.0\n",
            ["Antelope01", "Antelope02", "Antelope03"],
        ),
        (
            "3\nThe long red fox 0.0 0.3 0.4\nWolf 0.3 0.0 0.5\nNC_000913.3 0.4 0.5 0.0\n",
            ["The long red fox", "Wolf", "NC_000913.3"],
        ),
    ],
)
def test_phylip_distances_are_read_in_each_variant(read, content, labels):
    assert read(content, diagonal="0") == (D, list(labels))


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("x y 0.5\nx z 0.2\ny z 0.1\n", None),
        ("1 1 90 1\n2 1 90 0.5\n2 2 90 1\n3 1 90 0.2\n3 2 90 0.1\n3 3 90 1\n", None),
        (",Var1,Var2,value\n1,x,y,0.5\n2,x,z,0.2\n3,z,y,0.1\n", None),
        ("FID1 IID1 FID2 IID2 Z0 PI_HAT\nf 1 f 2 0 0.5\nf 1 g 3 0 0.2\nf 2 g 3 0 0.1\n", None),
        ("#IID1\tIID2\tNSNP\tKINSHIP\nx\ty\t9\t0.5\nx\tz\t9\t0.2\ny\tz\t9\t0.1\n", None),
        ("from,to,p,score\nx,y,0,0.5\nx,z,0,0.2\ny,z,0,0.1\n", "score"),
    ],
)
def test_a_list_of_pairs_is_a_table(read, text, part):
    assert read(text, part, diagonal="1")[0] == K


def test_three_pairs_of_numbered_items_need_saying(read):
    with pytest.raises(kp.InputError, match="may be a list of pairs"):
        read(CASES / "three_pairs.csv")
    assert read(CASES / "three_pairs.csv", pairs=True, diagonal="1") == (K, list("123"))
    assert read(CASES / "three_pairs.csv", pairs=False)[0][0] == [1, 2, 0.5]


def test_a_matrix_market_file_is_judged_by_its_decimals(read):
    assert read(CASES / "mm_2x2_diagonal.mtx")[0] == [[4.5, 0], [0, 1.5]]
    assert kp.verify_table(read_table(CASES / "mm_coordinate.mtx").entries).status == "psd"
    repeated = MARKET + "coordinate real general\n2 2 3\n1 1 1\n1 1 2\n2 2 1\n"
    assert read(repeated)[0] == [[3, 0], [0, 1]]


def test_repeated_entries_of_a_sparse_matlab_matrix_add_up(read):
    matrix = scipy.sparse.csc_array(([1.0, 2.0, 1.0], [0, 0, 1], [0, 2, 3]), shape=(2, 2))
    assert read(written(scipy.io.savemat, {"K": matrix}))[0] == [[3, 0], [0, 1]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x y 0.5\nx z 0.2\ny z 0.1\n", "no value for x and x; .*--diagonal"),
        ("x x 1\ny y 1\nz z 1\nx y 0.5\nx z 0.2\n", "no value for y and z"),
        ("x y 0.5\nx z 0.2\ny z 0.1\nx y 0.4\n", "line 4 gives x and y a second"),
        ("a,b,p,q\nx,y,0,0.5\nx,z,0,0.2\ny,z,0,0.1\n", "--variable: column 'p', column 'q'"),
        ("1 1:1 2:0\n0 1:0 2:1\n", "only if index 0"),
        (MARKET + "array real general\n1 1\n0,5\n", "'0,5' is not"),
        (MARKET + "array integer general\n1 1\n1.5\n", "'1.5' is not"),
        (MARKET + "array real general\n2 2\n1\n", "cut short"),
        (MARKET + "coordinate real general\n900000 900000 1\n1 1 1\n", "limit"),
        (written(scipy.io.savemat, {"X": np.ones((2, 3)), "sigma": 0.5}), "no square matrix"),
        (written(scipy.io.savemat, {"name": "text", "sigma": 0.5}), "no square matrix"),
        (written(np.savez, A=K, B=K), r"--variable.*A \(3 x 3\), B"),
        (written(np.savez, A=np.array([[None]])), "Object arrays"),
        (",a,b,c\na,9\nb,3,9\nc,6,0\n", "line 4 has 2 entries"),
        (",a,b,c,d\na,1\nb,0.5,1\n", "not labels or notes"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_nothing_is_made_up_or_chosen_at_random(read, content, cause):
    with pytest.raises(kp.InputError, match=cause):
        read(content)


def test_every_line_of_a_table_is_used_or_reported(tmp_path):
    (path := tmp_path / "table").write_text(f"# a note\nWave 2\n\n{LABELLED}Source: a survey\n")
    with pytest.warns(kp.KernelproofWarning, match=r"line 1 \(comments\); line 2 \(a title\)"):
        skipped = read_table(path).skipped
    assert skipped == {1: "comments", 2: "a title", 3: "blank", 8: "notes or totals"}


def test_digits_beyond_a_float_still_decide(tmp_path):
    (path := tmp_path / "table").write_text("1,1.00000000000000000001\n1.00000000000000000001,1\n")
    assert kp.verify_table(read_table(path).entries, tolerance=0).status == "not_psd"


@pytest.mark.parametrize(
    ("header", "row", "labels"),
    [
        ("#IID1 IID2 NSNP IBS0 KINSHIP", "{1} {3} 900 0.01 {4}", ["1", "2", "3"]),
        ("#CHROM_A ID_A CHROM_B ID_B UNPHASED_R2", "7 rs{1} 7 rs{3} {4}", ["rs1", "rs2", "rs3"]),
        ("", "f{0} i{1} f{2} i{3} {4}", ["i1", "i2", "i3"]),
        ("FID1 IID1 FID2 IID2 PI_HAT", "f{1} {0} f{3} {2} {4}", ["f1 1", "f2 1", "2"]),
    ],
)
def test_pairs_of_genetics_tools_keep_their_items_apart(read, header, row, labels):
    pairs = [(1, 1, 1, 2, 0.5), (1, 1, 2, 3, 0.2), (1, 2, 2, 3, 0.1)]
    lines = [header, *(row.format(*pair) for pair in pairs)]
    entries, names = read("\n".join(lines).strip().replace(" ", "\t"), diagonal="1")
    order = list(map(names.index, labels))
    assert np.array(entries)[np.ix_(order, order)].tolist() == K


def test_a_named_index_of_a_parquet_file_labels_the_rows(read):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(K, pd.Index([7, 8, 9], name="id"), list("789"))
    assert read(frame.to_parquet()) == (K, list("789"))


def test_a_papers_triangle_with_stars_is_a_table(read):
    entries, labels = read(CASES / "paper_stars.csv")
    assert (len(labels), kp.verify_table(entries).status) == (3, "psd")
