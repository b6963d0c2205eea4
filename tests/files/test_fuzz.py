"""Whatever a file holds, only our own errors come out of the loaders."""

import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from kernelproof.cli.main import run
from kernelproof.errors import KernelproofError
from kernelproof.files.datasets import Choice, read_training
from kernelproof.files.labels import labels_among, quantities, training_labels
from kernelproof.files.new_rows import read_like
from kernelproof.models.file import load_with_layout

pytestmark = pytest.mark.filterwarnings("ignore")

SAMPLES = [path.read_text() for path in sorted(Path(__file__).parents[1].glob("models/*.json"))]
LEAVES = st.sampled_from(
    [None, True, False, 0, 1, 2, -1, 0.5, 1e308, 10**400, float("nan"), "", "a", "inf", "drop"]
)
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("data"), inner)
)
CELLS = st.sampled_from(
    re.split("/", '0/1/2.5/1,5/-3/1e999//NA/?/a/b/u/Total/5%/"/#/1:1/0:2/3:x/qid:1/1,234/²/ /(1)/$')
)


@st.composite
def damaged_models(draw):
    """A sample with one value replaced or removed."""
    document = json.loads(draw(st.sampled_from(SAMPLES)))
    parent, key = draw(st.sampled_from(list(places(document))))
    if draw(st.integers(0, 5)):
        parent[key] = draw(VALUES)
    else:
        del parent[key]
    return document


def places(parent):
    for key in parent if isinstance(parent, dict) else range(len(parent)):
        yield parent, key
        if isinstance(parent[key], dict | list) and key != "steps":
            yield from places(parent[key])


@st.composite
def data_files(draw):
    width, mark = draw(st.integers(1, 4)), draw(st.sampled_from(",;\t "))
    rows = st.lists(CELLS, min_size=width, max_size=width) | st.lists(CELLS, max_size=5)
    return "\n".join(map(mark.join, draw(st.lists(rows, max_size=7)))).encode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@settings(max_examples=200)
@given(damaged_models())
def test_a_damaged_model_is_refused_or_predicts(folder, document):
    model, data = folder / "model.json", folder / "rows.csv"
    model.write_text(json.dumps(document))
    with suppress(KernelproofError):
        layout = load_with_layout(model)[1]
        data.write_text(",".join(["1"] * layout.width))
        assert run(["predict", str(model), str(data), "--scores", "--no-header"]) != 70


@given(st.sampled_from(SAMPLES), st.integers(0, 500))
def test_a_model_that_is_cut_short_is_refused(folder, sample, length):
    (folder / "model.json").write_text(sample[:length])
    with pytest.raises(KernelproofError, match=r"cut short|not a kernelproof model"):
        load_with_layout(folder / "model.json")


@settings(max_examples=300)
@given(data_files() | st.binary(max_size=30), data_files(), st.sampled_from([None, "1", "u"]))
def test_a_data_file_is_refused_or_gives_a_row_for_each_line(folder, first, second, label):
    (folder / "first").write_bytes(first)
    (folder / "second").write_bytes(second)
    with suppress(KernelproofError):
        training = read_training(folder / "first", Choice(label))
        assert training.rows.shape == (len(training.lines), training.layout.width)
        with suppress(KernelproofError):
            quantities(training)
        classes = training_labels(training)
        [testing] = read_like(folder / "second", training.layout)
        assert testing.rows.shape == (len(testing.lines), training.layout.width)
        assert len(labels_among(testing, classes)) == len(testing.lines)
