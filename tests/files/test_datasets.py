import openpyxl
import pytest

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.files import datasets, new_rows
from kernelproof.files.labels import labels_among, quantities, training_labels
from kernelproof.files.source import Reading
from kernelproof.tiles.points import dense

ROWS = [[1.5, 2], [3, -4], [5, 6], [7, 8]]
BODY = "1.5,2,a\n3,-4,b\n5,6,a\n7,8,b\n"

pytestmark = pytest.mark.filterwarnings("ignore:.*(title|row names|notes|part of the header)")


def read_training(path, has_header=None, sheet=None, missing="drop", **choice):
    reading = Reading(has_header, sheet)
    return datasets.read_training(path, datasets.Choice(**choice), reading, missing)


def read_like(path, layout, **options):
    [data] = new_rows.read_like(path, layout, **options)
    return data


@pytest.fixture
def file(tmp_path):
    def write(text):
        path = tmp_path / "data.txt"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (BODY, {}),
        ("u,v,kind\n" + BODY, {}),
        ("0,1,kind\n" + BODY, {}),
        ("400,410,kind\n" + BODY, {"has_header": True}),
        ("400,410,kind\n" + BODY, {"label": "kind"}),
        ("Survey results,,\n\nu,v,kind\n" + BODY, {}),
        (BODY.replace("\n", ",\n"), {}),
        ("kind;u;v\na;1,5;2\nb;3;−4\na;5;6\nb;7;8\n", {"label": "Kind"}),
        ("a 1.5 2\nb 3 -4\na 5 6\nb 7 8\n", {"label": "1"}),
        (",u,v,kind\n0,1.5,2,a\n1,3,-4,b\n2,5,6,a\n3,7,8,b\n", {}),
        ('"u" "v" "kind"\n"1" 1.5 2 "a"\n"2" 3 -4 "b"\n"3" 5 6 "a"\n"4" 7 8 "b"\n', {}),
        ("id,u,v,kind\np,1.5,2,a\nq,3,-4,b\nr,5,6,a\ns,7,8,b\n", {"ignore": ["id"]}),
        ("Exported 12:30\nu,v,kind\n" + BODY, {}),
        ("u,v,kind\nmm,kg,\n" + BODY, {}),
        ("u,v,kind\n" + BODY + "Total,12,\nSource: a survey\n", {}),
        ("u,v,kind\n$1.50,200%,a\n$3.00,(400%),b\n$5.00,600%,a\n$7.00,800%,b\n", {}),
        ("a 1:1.5 2:2\nb 2:-4 1:3 # a note\n\na qid:1 1:5 2:6\nb 1:7 2:8", {}),
        ("a 0:1.5 1:2\nb 0:3 1:-4\na 0:5 1:6\nb 0:7 1:8\n", {}),
    ],
)
def test_every_layout_gives_the_same_rows(file, text, options):
    data = read_training(file(text), **options)
    assert (dense(data.rows).tolist(), data.labels) == (ROWS, list("abab"))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("u,v,kind\n1,,a\n,3,b\n", {}, "every row has a missing value: lines 2-3"),
        ("1x,2,a\n3,4,b\n5,6,a\n", {}, "line 1, column 1: '1x' is not a number"),
        ("1,1e999,a\n2,3,b\n", {}, "too large"),
        ("1\t1,234\ta\n2\t3\tb\n", {}, "ambiguous"),
        (BODY + "9,a\n", {}, "line 5: the row has 2 cell"),
        ("u,v,note\n1,2,\n3,4,\n5,6,odd\n", {}, "'note' comes last but has no value in most rows"),
        ("u,v,kind\n", {}, "no rows of data"),
        ("a\nb\n", {}, "at least one column of features"),
        ("u,v,kind\n" + BODY, {"label": "kinds"}, "did you mean 'kind'"),
        (BODY, {"label": "0"}, "from 1 to 3"),
        ("1 1:1\n0 1:x\n", {}, "line 2: '1:x' is not an index and a number"),
        ("1 1:1 1:2\n", {}, "index 1 occurs twice"),
        ("1 99999999999:1\n0 1:1\n", {}, "line 1: index 99999999999 is beyond the limit"),
        ("1 1:1\n1:2\n", {}, "line 2: the label is missing"),
        ("".join(f"1,{i}.5\n" for i in range(30)), {}, "hardly name classes"),
    ],
)
def test_a_fault_is_named_with_its_place(file, text, options, cause):
    with pytest.raises(InputError, match=cause):
        training_labels(read_training(file(text), **options))


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("V,note,U\n2,x,1.5\n", None),
        ("kind,v,u\nb,2,1.5\n", ["b"]),
        ("1.5,2\n", None),
        ("1.5,2,b\n", ["b"]),
        ("b 1:1.5 2:2\n", ["b"]),
    ],
)
def test_new_rows_match_by_name_or_else_by_position(file, text, labels):
    layout = read_training(file("u,v,kind\n" + BODY)).layout
    data = read_like(file(text), layout)
    assert (dense(data.rows).tolist(), data.labels) == ([[1.5, 2]], labels)


@pytest.mark.parametrize(
    ("text", "cause"), [("u,w\n1,2\n", "no column named 'v'"), ("1\n", "the model takes 2")]
)
def test_new_rows_that_lack_a_column_are_refused(file, text, cause):
    layout = read_training(file("u,v,kind\n" + BODY)).layout
    with pytest.raises(InputError, match=cause):
        read_like(file(text), layout)


def test_a_sparse_file_keeps_the_training_files_index_base_and_width(file):
    from_zero = read_training(file("1 0:1 2:1\n-1 1:1\n")).layout
    assert read_like(file("1 1:5\n"), from_zero).rows.toarray().tolist() == [[0, 5, 0]]
    from_one = read_training(file("1 1:1 2:1\n-1 1:1\n")).layout
    with pytest.raises(InputError, match="count from 0"):
        read_like(file("1 0:5\n"), from_one)
    with pytest.warns(KernelproofWarning, match="index 9"):
        assert read_like(file("1 2:5 9:1\n"), from_one).rows.toarray().tolist() == [[0, 5]]


@pytest.mark.parametrize(
    ("written", "read"),
    [("+1 1.0 -1 -1e0", [1, 1, -1, -1]), ("007 007 7 7", ["007", "007", "7", "7"])],
)
def test_numbers_as_labels_are_compared_by_value_and_codes_as_text(file, written, read):
    data = read_training(file("".join(f"0.5,{label}\n" for label in written.split())))
    assert training_labels(data).tolist() == read


def test_labels_that_look_like_one_class_draw_a_warning(file):
    with pytest.warns(KernelproofWarning, match=r"'yes' and 'Yes\.' are taken as two"):
        training_labels(read_training(file("1,yes\n2,no\n3,Yes.\n")))


def test_a_test_label_that_is_no_class_draws_a_warning(file):
    training = read_training(file("0 1:1\n1 1:2\n"))
    testing = read_like(file("2 1:1\n+1 1:2\n"), training.layout)
    with pytest.warns(KernelproofWarning, match="never saw, such as '2'"):
        assert labels_among(testing, training_labels(training)).tolist() == [None, 1]


@pytest.mark.parametrize(
    ("training", "testing", "read"),
    [
        ("0 1", "-1 +1", [0, 1]),
        ("-1 1", "0 1", [-1, 1]),
        ("low High", "low. high", ["low", "High"]),
    ],
)
def test_test_labels_in_another_spelling_are_matched_with_a_warning(file, training, testing, read):
    first = read_training(file("".join(f"{label} 1:1\n" for label in training.split())))
    second = read_like(file("".join(f"{label} 1:1\n" for label in testing.split())), first.layout)
    with pytest.warns(KernelproofWarning, match="it is taken for"):
        assert labels_among(second, training_labels(first)).tolist() == read


@pytest.mark.parametrize("gap", ["", "NA", "?", "nan", "#DIV/0!", "-", "None"])
def test_rows_with_a_missing_value_are_left_out_and_named(file, gap):
    with pytest.warns(KernelproofWarning, match=r"2 of 6 rows .* lines 2, 7 \(1 in column 'v'"):
        data = read_training(file(f"u,v,kind\n0,{gap},a\n{BODY}0,0,NA\n"))
    assert (data.rows.tolist(), data.lines, data.incomplete) == (ROWS, [3, 4, 5, 6], (2, 7))


def test_a_first_row_with_few_values_is_not_taken_for_a_title(file):
    with pytest.warns(KernelproofWarning, match="left out: line 1 "):
        read_training(file("p,,,\np,1,2,a\nq,3,4,b\n"))


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        ("red green red blue", ("blue", "green", "red")),
        ("EU NA NA APAC", ("APAC", "EU", "NA")),
        ("None some None all", ("None", "all", "some")),
        ("2 2 3 4 4 4 more more more", ("2", "3", "4", "more")),
        ("1.2.2020 1.2.2020 3.4.2021", ("1.2.2020", "3.4.2021")),
    ],
)
def test_a_column_of_words_holds_categories(file, cells, categories):
    data = read_training(file("".join(f"0.5,{cell},a\n" for cell in cells.split())))
    assert data.layout.categories == {1: categories}
    assert data.rows.tolist() == [[0.5, cell] for cell in cells.split()]


def test_numbers_are_categories_on_request(file):
    data = read_training(file("zip,kind\n10,a\n10.0,b\n007,a\n"), categorical=["zip"])
    assert data.rows.tolist() == [["10"], ["10"], ["007"]]


@pytest.mark.parametrize("first", ["", "colour,shape,kind\n"])
def test_a_file_of_words_alone_has_a_header_if_its_first_row_does_not_recur(file, first):
    data = read_training(file(first + "red,flat,a\nred,round,b\ntan,flat,b\ntan,flat,a\n"))
    assert (len(data.rows), data.layout.names is not None) == (4, bool(first))


def test_known_categories_are_not_taken_for_a_header(file):
    layout = read_training(file("red,flat,a\nred,round,b\ntan,flat,b\ntan,flat,a\n")).layout
    assert read_like(file("red,flat\ntan,round\n"), layout).lines == [1, 2]


def test_columns_of_names_or_of_rare_remarks_are_left_out(file):
    lines = "".join(f"id{i},{i / 2},{'odd' * (i == 3)},{i % 2}\n" for i in range(8))
    with pytest.warns(KernelproofWarning) as caught:
        data = read_training(file("name,u,remark,kind\n" + lines))
    assert (data.layout.names, len(data.rows)) == (("u",), 8)
    assert "'name' is left out, since it holds 8 different texts" in str(caught[0].message)
    assert "'remark' is left out, since it has no value in 7 of 8" in str(caught[1].message)


def test_a_new_category_draws_a_warning_and_a_new_spelling_does_not(file):
    layout = read_training(file("u,tint,kind\n1,red,a\n2,tan,b\n")).layout
    with pytest.warns(KernelproofWarning, match="1 row.* never saw, such as 'blue' on line 3"):
        data = read_like(file("tint,u\nRED,1\nblue,2\n"), layout)
    assert data.rows.tolist() == [[1, "red"], [2, "blue"]]


def test_a_workbook_gives_the_same_rows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([1, 2])
    sheet = book.create_sheet("Data")
    for row in [["Survey"], [], ["u", "v", "kind"], *map(list.__add__, ROWS, [["a"], ["b"]] * 2)]:
        sheet.append(row)
    book.save(tmp_path / "data.xlsx")
    data = read_training(tmp_path / "data.xlsx", sheet="Data")
    assert (data.rows.tolist(), data.labels, data.lines) == (ROWS, list("abab"), [4, 5, 6, 7])


def test_the_labels_of_a_regression_are_numbers(file):
    assert quantities(read_training(file("1;2,5\n2;−3\n"))).tolist() == [2.5, -3]
    with pytest.raises(InputError, match="line 1: the label 'a' is not a number"):
        quantities(read_training(file(BODY)))


def test_rows_that_lack_a_feature_stay_to_be_imputed(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("size,colour,kind\n1,red,a\n?,red,b\n3,,a\n4,blue,\n5,blue,b\n")
    with pytest.warns(UserWarning, match="1 of 5 rows"):
        data = read_training(path, missing="impute")
    assert (data.lines, data.incomplete) == ([2, 3, 4, 6], (5,))
    assert str(data.rows[1:3].tolist()) == "[[nan, 'red'], [3.0, '']]"
    assert data.layout.categories == {1: ("blue", "red")}
    assert read_like(
        path, data.layout, in_batches=True, needs_labels=False, missing="impute"
    ).lines == [2, 3, 4, 5, 6]
