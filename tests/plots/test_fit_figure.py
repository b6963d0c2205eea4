import numpy as np
import pytest
from matplotlib.contour import ContourSet
from matplotlib.image import imread

import kernelproof as kp
from kernelproof.estimators.scoring import Tally
from kernelproof.estimators.selection import Search, Trial
from kernelproof.files.layout import Layout
from kernelproof.plots.fit_figure import fit_figure, fit_panels
from kernelproof.plots.fit_view import FitView

RINGS = np.array([[1.0, 0], [-1, 0], [0, 1], [0, -1], [3, 0], [-3, 0], [0, 3], [0, -3]])
SIDES = np.repeat(["in", "out"], 4)
X = np.random.default_rng(0).uniform(size=(30, 3))


def panels(model, rows, targets, search=None):
    view = FitView(model.fit(rows, targets), rows, targets, Layout(rows.shape[1]))
    return fit_figure(fit_panels(view, search, {})).axes


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def lines_at(axes, level):
    contours = [c for c in axes.collections if isinstance(c, ContourSet) and not c.filled]
    return np.vstack([c.get_paths()[0].vertices for c in contours if c.levels[0] == level])


def test_the_two_rings_have_their_boundary_margins_and_support_vectors():
    model = kp.SVC(gamma=0.5, C=10)
    (axes,) = panels(model, RINGS, SIDES)
    radii = np.hypot(*lines_at(axes, 0).T)
    assert (radii.min(), radii.max()) == pytest.approx((1.84, 2.07), abs=0.01)
    assert abs(model.decision_function(lines_at(axes, 1))) == pytest.approx(1, abs=0.01)
    assert sorted(axes.collections[-1].get_offsets().tolist()) == sorted(RINGS.tolist())
    assert legend(axes) == ["in", "out", "boundary", "margin", "support vectors (8)"]


def test_nothing_is_drawn_where_the_kernel_is_not_proved():
    (axes,) = panels(kp.SVC(kernel="sum(min(x,z))", C=100), X[:, :2], X[:, 0] > X[:, 1])
    assert lines_at(axes, 0).min() >= 0 > axes.get_xlim()[0]
    assert "not in the domain" in legend(axes)


@pytest.mark.parametrize(
    ("model", "width", "targets", "labels"),
    [
        (kp.SVC(), 1, X[:, 0] > 0.5, ("feature 1", "score")),
        (kp.SVC(), 2, (3 * X[:, 0]).astype(int), ("feature 1", "feature 2")),
        (kp.SVC(), 3, X[:, 0] > 0.5, ("score", "training rows")),
        (kp.SVC(), 3, (3 * X[:, 0]).astype(int), ("predicted", "label of the training rows")),
        (kp.SVR(), 1, X[:, 0], ("feature 1", "label")),
        (kp.SVR(), 2, X[:, 0], ("feature 1", "feature 2")),
        (kp.SVR(), 3, X[:, 0], ("label", "predicted")),
    ],
)
def test_the_picture_suits_the_task_and_the_number_of_features(model, width, targets, labels):
    axes = panels(model, X[:, :width], targets)[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == labels


def test_the_grid_is_in_order_with_further_parameters_at_their_best():
    grid = {"C": [10, 1], "g": [1, 2], "c": [0, 1]}
    trials = tuple(
        Trial({"C": C, "g": g, "c": c}, (C / 100 + g / 10 + c / 2,))
        for C in grid["C"]
        for g in grid["g"]
        for c in grid["c"]
    )
    axes = panels(kp.SVC(), RINGS, SIDES, Search(grid, 5, 0, "accuracy", trials))[1]
    assert [text.get_text() for text in axes.texts] == ["61.0%", "71.0%", "70.0%", "80.0%"]
    assert axes.get_title().endswith("at c = 1")


def test_the_command_draws_labels_as_text(cli, tmp_path):
    names = [r"$\frac{$", "_<b>"]
    rows = "".join(f"{u},{v},{names[i // 4]}\n" for i, (u, v) in enumerate(RINGS))
    (tmp_path / "d.csv").write_text("$x^$,$y_$,kind\n" + rows)
    command = "fit", tmp_path / "d.csv", "--cv", 2, "--grid", "C=1,10", "--plot"
    assert cli(*command, tmp_path / "p.png").code == cli(*command, tmp_path / "p.svg").code == 0
    height, width, _ = imread(tmp_path / "p.png").shape
    assert width > 1.5 * height
    drawing = (tmp_path / "p.svg").read_text()
    assert all(text in drawing for text in [names[0], "_&lt;b&gt;", "$x^$"])


def test_the_recalls_stand_under_the_accuracy_and_its_baseline():
    tally = Tally.of(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]), 2)
    view = FitView(kp.SVC().fit(RINGS, SIDES), RINGS, SIDES, Layout(2))
    figure = fit_figure(fit_panels(view, None, {"test": tally}), "No better")
    axes = figure.axes[-1]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["accuracy", "in", "out"]
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([3 / 4, 2 / 3, 1])
    assert (axes.texts[0].get_text(), figure.get_suptitle()) == (
        "75.0%, baseline 75.0%",
        "No better",
    )


@pytest.mark.parametrize(
    ("width", "entry"),
    [(1, "test, flagged (1)"), (2, "test, flagged (1)"), (3, "test rows, 50.0% flagged")],
)
def test_a_novelty_detector_is_drawn_with_the_test_rows_that_it_flags(width, entry):
    rows, model = X[:, :width], kp.OneClassSVM(nu=0.2, gamma=1)
    new = np.array([[0.5], [3]]).repeat(width, axis=1)
    view = FitView(model.fit(rows), rows, None, Layout(width), new)
    (axes,) = fit_figure(fit_panels(view, None, {})).axes
    assert entry in legend(axes)
    if width == 2:
        assert model.decision_function(lines_at(axes, 0)) == pytest.approx(0, abs=0.01)
