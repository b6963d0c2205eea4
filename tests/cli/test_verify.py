import json

import pytest

KEYS = "format verdict formula domain assume property proof witness hints reason seconds"


@pytest.mark.parametrize(
    ("arguments", "code", "start"),
    [
        (["min(x,z)", "--domain", "[0,inf)"], 0, "PROVED  min(x, z) is a kernel on [0,inf)\n"),
        (["min(x,z)"], 1, "REFUTED  min(x, z) is not a kernel on R\n"),
        (["gamma(gcd(x,z)+1)", "--domain", "N", "--timeout", "0.3"], 3, "UNKNOWN"),
        (["x*z*(x*z)^-1", "--timeout", "1"], 4, "UNDEFINED"),
        (["-log(1-x*z)", "--domain", "(-1,1)"], 0, "PROVED  -log(1 - x*z)"),
        (
            ["--assume", "-1 > c", "-c*x*z"],
            0,
            "PROVED  -c*x*z is a kernel on R\n        for all -1 > c",
        ),
    ],
)
def test_the_verdict_comes_first_and_sets_the_exit_code(cli, arguments, code, start):
    outcome = cli("verify", *arguments)
    assert (outcome.code, outcome.err) == (code, "")
    assert outcome.out.startswith(start)


def test_a_hint_is_a_command_that_can_be_pasted(cli):
    assert "kernelproof verify 'min(x,z)' --domain '[0,inf)'" in cli("verify", "min(x,z)").out


def test_json_has_the_fixed_keys_and_an_exact_witness(cli):
    result = cli("verify", "tanh(x*z)", "--json").json
    assert list(result) == KEYS.split()
    assert result["witness"] == {
        "kind": "negative",
        "basis": "exact",
        "points": [["1"], ["2"]],
        "params": {},
        "coefficients": ["1", "-1"],
        "value": "-0.1671",
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["exp(x*z"], "column 8"),
        (["x*z", "--domain", "Q"], "unknown domain"),
        (["a*x*z", "--assume", "a>1", "--assume", "a<1"], "contradict"),
        (["x*z", "--timeout", "0"], "timeout"),
        (["x*z", "--seed", "-1"], "seed"),
        ([], "formula"),
        (["--batch", "missing.jsonl"], "cannot read"),
        (["x*z", "-o", "missing/proof.json"], "cannot write"),
        (["x*z", "-o", "result", "--html", "result"], "--html would overwrite -o"),
        (["--batch", "b.jsonl", "-o", "b.jsonl"], "would overwrite the batch"),
        (["--batch", "b.jsonl", "--html", "page"], "does not go with --batch"),
        (["--batch", "b.jsonl", "--latex", "a.tex"], "does not go with --batch"),
        (["x*z", "-o", "result", "--latex", "result"], "--latex would overwrite -o"),
        (["x*z", "--property", "pd"], "one of psd, strict, cnd, variogram"),
        (["x*z", "--scheduler", "cluster"], "goes with --batch"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, arguments, cause):
    outcome = cli("verify", *arguments)
    assert outcome.code == 2
    assert cause in outcome.err
    assert "Traceback" not in outcome.err


def test_latex_is_written_for_the_property_that_was_asked(cli, tmp_path):
    outcome = cli("verify", "abs(x-z)", "--property", "variogram", "--latex", tmp_path / "a.tex")
    assert outcome.out.startswith("PROVED  abs(x - z) is a variogram on R")
    assert "is a variogram on" in " ".join((tmp_path / "a.tex").read_text().split())


def test_html_is_written_beside_the_usual_result(cli, tmp_path):
    outcome = cli("verify", "min(x,z)", "--html", tmp_path / "page.html")
    assert (outcome.code, outcome.out[:7]) == (1, "REFUTED")
    assert "<math" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_warnings_go_to_stderr(cli):
    outcome = cli("verify", "exp(-|x-z|)", "--json")
    assert outcome.json["verdict"] == "proved"
    assert outcome.err.startswith("warning: |x - z| is read as one-dimensional")


def test_a_crash_never_looks_like_a_refutation(cli, monkeypatch):
    monkeypatch.setattr("kernelproof.falsify.search.Falsifier.quick", None)
    assert cli("verify", "x*z").code == 70


@pytest.mark.parametrize("formula", ["exp(x*z)", "tanh(x*z)", "x*z^2", "x*z*(x*z)^-1"])
def test_check_accepts_what_verify_saved_and_rejects_it_for_another_formula(cli, tmp_path, formula):
    path = tmp_path / "result.json"
    cli("verify", formula, "-o", path, "--timeout", "1")
    assert cli("check", path).code == 0
    path.write_text(json.dumps(json.loads(path.read_text()) | {"formula": "2*x*z"}))
    outcome = cli("check", path)
    assert outcome.code == 1
    assert outcome.out.startswith("REJECTED")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format": 1, "verdict"', "not valid JSON"),
        (b"\xff\x00\xfe", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[]", "no format number"),
        (b'{"format": 2}', "has format 2"),
        (b'{"format": 1}', "not a saved verdict"),
    ],
    ids=range(6),
)
def test_check_explains_a_file_that_is_not_a_result(cli, tmp_path, content, cause):
    (tmp_path / "f.json").write_bytes(content)
    outcome = cli("check", tmp_path / "f.json")
    assert outcome.code == 2
    assert cause in outcome.err


def batch(cli, tmp_path, lines, *options):
    path = tmp_path / "batch.jsonl"
    texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    path.write_text("\r\n".join(texts), encoding="utf-8-sig")
    outcome = cli("verify", "--batch", path, "--json", *options)
    return outcome.code, [json.loads(line) for line in outcome.out.splitlines()]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_batch_keeps_its_order_and_goes_on_after_a_bad_line(cli, tmp_path, jobs):
    lines = [
        {"id": "a", "formula": "g*x*z", "domain": "R", "assume": ["g > 0"]},
        "not json",
        "",
        {"id": 7, "formula": "x*"},
        {"id": "d", "formula": "min(x,z)"},
    ]
    code, results = batch(cli, tmp_path, lines, "--jobs", jobs)
    assert code == 2
    assert [(r["id"], r["verdict"]) for r in results] == [
        ("a", "proved"),
        (2, "error"),
        (7, "error"),
        ("d", "refuted"),
    ]


@pytest.mark.parametrize(
    ("formulas", "code"),
    [(["x*z"], 0), (["x*z", "x*z*(x*z)^-1"], 4), (["x*z*(x*z)^-1", "-x*z"], 1)],
)
def test_a_batch_exits_with_its_gravest_verdict(cli, tmp_path, formulas, code):
    assert (
        batch(cli, tmp_path, [{"formula": formula} for formula in formulas], "--timeout", 1)[0]
        == code
    )


def test_a_batch_has_hints_only_on_request(cli, tmp_path):
    lines = [{"formula": "min(x,z)"}]
    assert batch(cli, tmp_path, lines)[1][0]["hints"] == []
    assert batch(cli, tmp_path, lines, "--hints")[1][0]["hints"][0]["domain"] == "[0,inf)"


def test_the_catalog_lists_names_and_shows_one_with_its_evidence(cli):
    assert "\n  matern32 " in cli("catalog").out
    assert "REFUTED" in cli("catalog", "sigmoid").out
    (entry,) = cli("catalog", "rbf", "--json").json
    assert (entry["verdict"], entry["elsewhere"]) == ("proved", {"scikit-learn": "rbf_kernel"})
    assert cli("catalog", "nothing").code == 2
