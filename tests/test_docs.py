"""Each page of the manual is run from top to bottom, in an empty folder."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest

from scripts import write_rules

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_python(block, names):
    example = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
    result = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(
        example, clear_globs=False
    )
    assert result.attempted and not result.failed
    names.update(example.globs)


def run_commands(block, cli):
    """`cat` makes the file that it shows. A command that shows nothing has only to succeed."""
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, shown = example.split("\n", 1)
        program, *arguments = shlex.split(command)
        if program == "cat":
            Path(*arguments).write_text(shown, encoding="utf-8")
            continue
        assert program == "kernelproof"
        outcome = cli(*arguments)
        if not shown.strip():
            assert outcome.code == 0, outcome.err
            continue
        printed = (outcome.out or outcome.err).strip()
        assert doctest.OutputChecker().check_output(shown.strip(), printed, doctest.ELLIPSIS), (
            printed
        )


@each_page
def test_examples_give_what_they_show(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        # `sh` is for installing, benchmarks and clusters.
        assert language in ("pycon", "console", "sh", "toml")
        if language == "pycon":
            run_python(block, names)
        elif language == "console":
            run_commands(block, cli)


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("custom_similarity.py", "REFUTED"),
        ("verified_svm.py", "test accuracy 9"),
        ("gpytorch_kernel.py", "It stays valid while 0 < alpha <= 2"),
        ("gstools_model.py", "2 dimensions: refuted"),
        ("sklearn_kernel.py", "R^2: refuted"),
    ],
)
def test_example_scripts_run(script, shown, capsys):
    runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")
    assert shown in capsys.readouterr().out


def test_the_page_of_rules_is_what_the_code_says():
    assert write_rules.PAGE.read_text(encoding="utf-8") == write_rules.page()


@each_page
def test_links_lead_to_files_and_headings(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, heading in re.findall(r"\]\(([\w/.-]*)(?:#([\w-]+))?\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-").lower() for t in titles]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
