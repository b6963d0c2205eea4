import base64
import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import kernelproof as kp
from kernelproof.report.table_page import table_fragment, table_page
from tests.report.pages import heat_cells, of_class, read, text

LABELS = ["<b>x_1</b>", "[red]", '"&amp;']


@pytest.mark.parametrize("view", [table_page, table_fragment])
def test_labels_stay_text_and_every_sentence_is_there(view):
    entries = [[1, 0.9, 0.1], [0.9, 1, 0.9], [0.1, 0.9, 1]]
    verdict = kp.verify_table(pd.DataFrame(entries, LABELS, LABELS))
    page = read(view(verdict))
    assert [text(cell) for cell in of_class(page, "kp-grid")[0].findall(".//tbody/tr/th")] == LABELS
    assert all(sentence in text(page) for sentence in verdict.sentences()[1:])
    assert heat_cells(page) == [[str(value) for value in row] for row in entries]
    assert [text(bar) for bar in page.iter("rect")] == ["2.324", "0.9", "−0.2238"]


def test_a_witness_is_drawn_by_itself_and_marked_in_the_whole():
    table = np.eye(5)
    table[1, 3] = table[3, 1] = 2
    page = read(table_page(kp.verify_table(table)))
    assert heat_cells(page) == [["1", "2"], ["2", "1"]]
    assert {text(heading) for heading in of_class(page, "kp-marked")} == {"item 2", "item 4"}


def test_a_large_table_becomes_an_image_the_right_way_up():
    table = np.eye(700)
    table[:350, 350:] = -1
    page = read(table_page(kp.verify_table(table)))
    image = imread(io.BytesIO(base64.b64decode(page.find(".//img").get("src").split(",")[1])))
    assert len(image) <= 320
    (red, _, blue, _), plain = image[0, -1], image[-1, 0]
    assert red > 2 * blue and plain.min() > 0.9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [0, 1e-300, 1, 1e285, -1e285])
@pytest.mark.parametrize("size", [1, 3, 70])
def test_any_magnitude_is_drawn(size, scale):
    markup = table_page(kp.verify_table(scale * (np.eye(size) + 1)))
    (chart,) = of_class(read(markup), "kp-spectrum")
    assert not any("nan" in value for part in chart for value in part.attrib.values())


def test_distances_have_their_own_words():
    verdict = kp.verify_distances([[0, 1, 5], [1, 0, 1], [5, 1, 0]])
    assert text(of_class(read(table_page(verdict)), "kp-badge")[0]) == "NOT EUCLIDEAN"
