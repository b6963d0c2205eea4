import re
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import kernelproof as kp
from kernelproof.errors import FormulaError, InputError
from tests.latex.test_readings import CASES, as_written

LINES = Path(__file__).with_name("refusals.txt").read_text(encoding="utf-8").splitlines()
LINE = re.compile(r"(.*) ==> (.*?)(?: on (sphere.*))?")
REFUSED = [LINE.fullmatch(line).groups() for line in LINES if line and not line.startswith("#")]


@pytest.mark.parametrize(("text", "words", "domain"), REFUSED)
def test_what_cannot_be_read_for_certain_is_refused(text, words, domain):
    with pytest.raises(InputError, match=re.escape(words)):
        as_written(text, domain)


def test_a_refusal_points_at_the_place():
    text = r"k(x,y) = \exp(-\|x-y\|) + \foo"
    with pytest.raises(FormulaError) as caught:
        kp.verify(text)
    assert (caught.value.text, caught.value.column) == (text, text.index(r"\foo") + 1)


@pytest.mark.parametrize("text", ["k(x,y) = \frac{x}{y}", "\\exp(-|x-y|/\tau)", "\\phi\nu xy"])
def test_a_backslash_that_python_has_eaten_is_named(text):
    with pytest.raises(FormulaError, match="backslash was lost"):
        kp.verify(text)


@pytest.mark.parametrize(
    "text",
    [
        "$" + "{" * 5000 + "x" + "}" * 5000 + "$",
        "$" + "(" * 5000 + "x" + ")" * 5000 + "$",
        r"\sqrt" * 3000 + " x",
        r"\sin" * 3000 + " x",
        r"\mathbf" * 2000 + " x",
        "$" + "x^{" * 3000 + "x" + "}" * 3000 + "$",
        "$" + "|" * 9000 + "x$",
        r"x\cdot y+" * 9000 + "1",
        r"k(x,y) = a_1 xy \quad "
        + "".join(f", a_{{{i}}} = a_{{{i + 1}}}a_{{{i + 1}}}" for i in range(40)),
        "".join(rf"\sum_{{{i}=1}}^{{30}}\left(" for i in "abcfg") + "x" + r"\right)" * 5,
    ],
    ids=lambda text: text[:12],
)
def test_absurd_latex_is_refused_for_its_size(text):
    with pytest.raises(FormulaError, match=r"deep|longer than|too large"):
        as_written(text)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.data())
def test_damaged_latex_is_read_or_refused_but_never_crashes(data):
    first, second = (
        re.findall(r"\\[A-Za-z]+ ?|.", data.draw(st.sampled_from(CASES))[0]) for _ in "12"
    )
    start, place = (data.draw(st.integers(0, len(words))) for words in (first, second))
    cut, added = data.draw(st.integers(0, 3)), data.draw(st.integers(0, 3))
    try:
        claim = as_written(
            "".join(first[:start] + second[place : place + added] + first[start + cut :])
        )
    except InputError as error:
        assert str(error)
    else:
        assert claim.formula.size
