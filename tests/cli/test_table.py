import json

import pytest

from kernelproof import check

CHAIN = ",cat,lynx,dog\ncat,1,0.9,0.1\nlynx,0.9,1,0.9\ndog,0.1,0.9,1\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "table.csv").write_text(CHAIN)
    return tmp_path / "table.csv"


def test_a_refutation_exits_1_with_its_witness(cli, file):
    outcome = cli("table", file, "--json")
    assert (outcome.code, outcome.json["format"], outcome.json["verdict"]) == (1, 1, "not_psd")
    assert (outcome.json["size"], outcome.json["jitter"]) == (3, None)
    assert outcome.json["min_eigenvalue"] == pytest.approx(-0.224, abs=5e-4)
    assert outcome.json["witness"] == {
        "kind": "negative",
        "rows": [0, 1, 2],
        "labels": ["cat", "lynx", "dog"],
        "coefficients": ["1", "-1", "1"],
        "value": "-0.4",
    }
    assert "K(cat, dog)" in cli("table", file).out


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("1,0.1\n0.1,0.01\n", "psd"), ("1,0.6667\n0.6667,0.4444\n", "psd_within_rounding")],
)
def test_both_passes_exit_0(cli, file, text, verdict):
    file.write_text(text)
    outcome = cli("table", file, "--json")
    assert (outcome.code, outcome.json["verdict"], outcome.json["witness"]) == (0, verdict, None)


def test_a_tolerance_can_accept_a_failure(cli, file):
    assert cli("table", file, "--tolerance", "0.3").code == 0


def test_a_saved_refutation_holds_the_exact_entries(cli, file, tmp_path):
    assert cli("table", file, "--save", tmp_path / "saved.json").code == 1
    saved = json.loads((tmp_path / "saved.json").read_text())
    assert saved["submatrix"][0] == ["1", "0.9", "0.1"]
    assert "lynx" in str(check(saved))


def test_saving_a_pass_warns_that_there_is_nothing_to_check(cli, file, tmp_path):
    file.write_text("1,0\n0,1\n")
    assert "nothing to check" in cli("table", file, "--save", tmp_path / "saved.json").err


def test_saving_never_overwrites_the_table(cli, file):
    assert cli("table", file, "--save", file).code == 2
    assert file.read_text() == CHAIN


def test_a_missing_file_is_bad_input(cli, tmp_path):
    outcome = cli("table", tmp_path / "absent.csv")
    assert (outcome.code, outcome.out) == (2, "")
    assert "cannot read" in outcome.err


@pytest.mark.parametrize("method", ["clip", "shift", "flip", "correlation"])
@pytest.mark.parametrize("name", ["out.csv", "out.npy"])
def test_a_repair_exits_0_and_passes_when_read_back(cli, file, tmp_path, method, name):
    outcome = cli("table", file, "--repair", method, "-o", tmp_path / name, "--json")
    assert (outcome.code, outcome.json["verdict"], outcome.json["repair"]) == (0, "not_psd", method)
    assert outcome.json["distance"] > 0.22
    assert ("no labels" in outcome.err) == (name == "out.npy")
    assert cli("table", tmp_path / name, "--json").json["verdict"] == "psd"


def test_a_repair_keeps_the_labels_and_names_what_moved(cli, file, tmp_path):
    outcome = cli("table", file, "--repair", "correlation", "-o", tmp_path / "out.csv")
    assert "K(cat, lynx)" in outcome.out.partition("REPAIRED")[2]
    assert (tmp_path / "out.csv").read_text().startswith("label,cat,lynx,dog\ncat,1.0,")


@pytest.mark.parametrize(("method", "constant"), [("cailliez", 2**0.5), ("lingoes", 1)])
def test_repaired_distances_are_euclidean_when_read_back(cli, file, tmp_path, method, constant):
    file.write_text("0,1,2,1\n1,0,1,2\n2,1,0,1\n1,2,1,0\n")
    out, html = tmp_path / "out.csv", tmp_path / "out.html"
    options = ["--distances", "--repair", method, "-o", out, "--html", html, "--json"]
    outcome = cli("table", file, *options)
    assert (outcome.code, outcome.json["constant"]) == (0, pytest.approx(constant))
    assert f"c = {constant:.10g}" in html.read_text(encoding="utf-8")
    assert cli("table", out, "--distances", "--json").json["verdict"] == "psd"


def test_a_covariance_is_pointed_to_the_repair_that_keeps_its_variances(cli, file, tmp_path):
    file.write_text("100,9,-0.9\n9,1,0.09\n-0.9,0.09,0.01\n")
    out = tmp_path / "out.csv"
    assert "--repair covariance" in cli("table", file, "--repair", "correlation", "-o", out).err
    assert cli("table", file, "--repair", "covariance", "-o", out).code == 0
    assert out.read_text().startswith("100.0,")
    assert cli("table", out, "--json").json["verdict"] == "psd"


def test_a_fault_beyond_the_digits_of_floats_is_not_written_back(cli, file, tmp_path):
    file.write_text("2,1\n1.00000000000000000001,2\n")
    cli("table", file, "--repair", "shift", "-o", tmp_path / "out.csv")
    assert cli("table", tmp_path / "out.csv", "--json").json["verdict"] == "psd"


def test_a_table_that_needs_no_repair_keeps_its_exact_entries(cli, file, tmp_path):
    file.write_text("1,1/3\n1/3,1/9\n")
    assert "UNCHANGED" in cli("table", file, "--repair", "clip", "-o", tmp_path / "out.csv").out
    assert (tmp_path / "out.csv").read_text() == file.read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--repair", "clip"], "go together"),
        (["-o", "out.csv"], "go together"),
        (["--repair", "clip", "-o", "table.csv"], "overwrite the table"),
        (["--repair", "clip", "-o", "out.xlsx"], "not as .xlsx"),
        (["--repair", "clip", "-o", "out.csv", "--distances"], "does not go with"),
        (["--repair", "lingoes", "-o", "out.csv"], "needs --distances"),
        (["--save", "out", "--html", "out"], "overwrite --save"),
        (["--distances"], "similarities?"),
        (["--diagonal", "one"], "'one' is not"),
        (["--sheet", "first"], "not a workbook"),
    ],
)
def test_options_that_cannot_be_met_write_nothing(cli, file, monkeypatch, options, cause):
    monkeypatch.chdir(file.parent)
    outcome = cli("table", file, *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
    assert (list(file.parent.iterdir()), file.read_text()) == ([file], CHAIN)


@pytest.mark.parametrize(
    ("far", "code", "verdicts"),
    [(2, 0, ["psd", "psd"]), (3, 1, ["not_psd", "psd"]), (5, 1, ["not_psd", "not_psd"])],
)
def test_distances_get_two_verdicts(cli, file, tmp_path, far, code, verdicts):
    file.write_text(f"  a b\nb 1\nc {far} 1\n")
    outcome = cli("table", file, "--distances", "--json", "--save", tmp_path / "saved.json")
    assert outcome.code == code
    assert [test["verdict"] for test in outcome.json["distances"].values()] == verdicts
    assert cli("check", tmp_path / "saved.json").code == 1 - code


def test_the_page_holds_the_explanation_with_labels_as_text(cli, file, tmp_path):
    file.write_text(CHAIN.replace("cat", "<script>"))
    assert cli("table", file, "--html", tmp_path / "page.html").code == 1
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "K(&lt;script&gt;, dog) must be at least 0.62" in page
    assert "<script>" not in page
