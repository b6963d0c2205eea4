import sys

import pytest

import kernelproof as kp
from kernelproof.kernels import front_door, kinds

NEW_KIND = """
from dataclasses import replace

from kernelproof.kernels.kinds.formula import Formula


class Shouted(Formula):
    is_general = False

    @staticmethod
    def accepts(value):
        return isinstance(value, str) and value.endswith("!")

    def parse(self, request):
        reading = Formula(self.value[:-1].lower()).parse(request)
        return replace(reading, notes=("It was read in <lower> case.",))
"""


@pytest.fixture
def new_kind(tmp_path, monkeypatch):
    (tmp_path / "shouted.py").write_text(NEW_KIND)
    monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(tmp_path)])
    front_door._kinds.cache_clear()
    yield
    front_door._kinds.cache_clear()
    del sys.modules[f"{kinds.__name__}.shouted"]


def test_one_new_file_adds_a_kind_of_input_everywhere(new_kind, cli, tmp_path):
    text, note = "(DOT(X,Z) + 1)^2!", "It was read in <lower> case."
    verdict = kp.verify(text)
    assert (verdict.status, verdict.to_dict()["notes"]) == ("proved", [note])
    assert note in str(verdict)
    assert "read in &lt;lower&gt; case" in verdict.to_html()
    assert kp.kernel("C*X*Z!", c=1).with_parameters(c=2)(1, 3) == 6
    assert kp.feature_map(text, dim=2).size == "6 features"
    assert kp.KernelRidge(kernel=text).fit([[0], [1]], [0, 1]).verdict_.notes == (note,)
    (batch := tmp_path / "batch.jsonl").write_text(f'{{"formula": "{text}"}}')
    assert cli("verify", "--batch", batch, "--json").json["notes"] == [note]


@pytest.mark.parametrize("given", ["dot(x,z)", "linear", kp.Linear(), lambda x, z: x @ z])
def test_every_kind_is_taken_wherever_a_kernel_is(given):
    assert kp.verify(given).status == "proved"
    assert kp.kernel(given)([1, 2], [3, 4]) == 11
    assert kp.feature_map(given, dim=2).size == "2 features"


@pytest.mark.parametrize("use", [kp.verify, kp.kernel, kp.feature_map])
def test_anything_else_gets_the_same_message_everywhere(use):
    with pytest.raises(kp.InputError, match="a Kernel or a function, not int"):
        use(3)


def test_a_doubt_about_the_text_points_at_the_caller():
    with pytest.warns(kp.KernelproofWarning, match="not in the formula") as caught:
        kp.verify("x*z", assume="a > 0")
    assert caught[0].filename == __file__


def test_a_question_about_an_untraced_map_is_left_open():
    kernel = kp.RBF().map_inputs(lambda point: sorted(point.tolist(), key=hash))
    verdict = kp.verify(kernel, property="strict", timeout=1)
    assert verdict.status == "unknown"
    assert "cannot read the Python function" in verdict.reason
