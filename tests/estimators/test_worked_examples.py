"""Textbook cases whose answers are known in closed form."""

import itertools
import math

import numpy as np
import pytest

import kernelproof as kp
from kernelproof.solver.margin import NotSeparableError

AXES = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
RINGS, SIDES = np.vstack([AXES, 3 * AXES]), np.repeat([-1, 1], 4)
TWO_POINTS = [[0, 0], [2, 0]], [-1, 1]
RBF = kp.RBF(gamma=0.5)

pytestmark = pytest.mark.filterwarnings("error")


def score(model, radius, degrees=0):
    angle = math.radians(degrees)
    return model.decision_function([[radius * math.cos(angle), radius * math.sin(angle)]])[0]


@pytest.mark.parametrize("penalty", [10, math.inf])
def test_two_rings_with_rbf_have_equal_weights(penalty):
    model = kp.SVC(kernel=RBF, C=penalty).fit(RINGS, SIDES)
    assert round(SIDES @ RBF.gram(RINGS) @ SIDES, 4) == 10.2922
    assert model.dual_coef_[0].round(5).tolist() == (0.77729 * SIDES).tolist()
    assert round(model.intercept_[0], 5) == 0.33845
    assert model.converged_
    assert 0 <= model.duality_gap_ < 1e-6


def test_two_rings_scores_on_the_diagonal_and_far_away():
    model = kp.SVC(kernel=RBF, C=10).fit(RINGS, SIDES)
    assert round(score(model, 1, 45), 4) == -1.0148
    assert round(score(model, 3, 45), 4) == 0.3612
    assert score(model, 100, 45) == model.intercept_[0]


@pytest.mark.parametrize(("degrees", "radius"), [(0, 1.84), (90, 1.84), (45, 2.07)])
def test_two_rings_boundary(degrees, radius):
    model = kp.SVC(kernel=RBF, C=10).fit(RINGS, SIDES)
    assert score(model, radius - 0.005, degrees) < 0 < score(model, radius + 0.005, degrees)


def test_a_line_cannot_tell_the_rings_apart():
    model = kp.SVC(kernel="linear", C=10).fit(RINGS, SIDES)
    assert model.coef_.tolist() == [[0, 0]]
    assert -1 <= model.intercept_[0] <= 1
    assert len(set(model.predict(np.random.default_rng(0).normal(size=(300, 2))))) == 1
    assert model.score(RINGS, SIDES) == 4 / 8


def test_a_hard_linear_margin_fails_with_a_point_in_both_hulls():
    with pytest.raises(NotSeparableError, match=r"not separable.*share the point \(") as caught:
        kp.SVC(kernel="linear", C=math.inf).fit(RINGS, SIDES)
    for side, mixture in zip((-1, 1), caught.value.mixtures, strict=True):
        rows, shares = list(mixture), np.array(list(mixture.values()))
        assert set(SIDES[rows]) == {side}
        assert shares.min() > 0
        assert shares.sum() == pytest.approx(1)
        assert shares @ RINGS[rows] == pytest.approx(caught.value.point, abs=1e-5)


def test_a_hard_rbf_margin_fits_every_labelling():
    for labels in itertools.product([-1, 1], repeat=8):
        if len(set(labels)) == 2:
            assert kp.SVC(kernel=RBF, C=math.inf).fit(RINGS, labels).score(RINGS, labels) == 1


@pytest.mark.parametrize("degrees", [0, 30, 45])
def test_the_squared_radius_as_a_feature_gives_a_circle(degrees):
    model = kp.SVC(kernel=kp.FeatureKernel(["x1^2 + x2^2"]), C=math.inf).fit(RINGS, SIDES)
    assert score(model, math.sqrt(5), degrees) == pytest.approx(0, abs=1e-9)
    assert score(model, 2.2355, degrees) < 0 < score(model, 2.2365, degrees)


def test_a_tiny_gamma_makes_all_points_look_alike():
    kernel = kp.RBF(gamma=0.001)
    others = kernel.gram(RINGS)[~np.eye(8, dtype=bool)]
    assert (others.min().round(3), others.max().round(3)) == (0.965, 0.998)
    with pytest.warns(kp.KernelproofWarning, match="all points look alike"):
        kp.SVC(kernel=kernel).fit(RINGS, SIDES)


def test_a_huge_gamma_gives_nearly_the_identity():
    kernel = kp.RBF(gamma=50)
    assert kernel.gram(RINGS)[~np.eye(8, dtype=bool)].max() < 1e-43
    with pytest.warns(kp.KernelproofWarning, match="nearly the identity"):
        kp.SVC(kernel=kernel).fit(RINGS, SIDES)


@pytest.mark.parametrize("penalty", [1.1566, 10, math.inf])
def test_two_points_meet_halfway_and_the_boundary_goes_to_the_second_class(penalty):
    model = kp.SVC(kernel=RBF, C=penalty).fit(*TWO_POINTS)
    assert abs(model.dual_coef_[0]) == pytest.approx([1 / (1 - math.exp(-2))] * 2)
    assert model.intercept_[0] == 0
    assert round(score(model, 1.5), 4) == 0.6452
    assert score(model, 1) == 0
    assert model.predict([[1, 0], [-10, 0]]).tolist() == [1, -1]


def test_a_small_penalty_caps_both_weights():
    assert kp.SVC(kernel=RBF, C=0.5).fit(*TWO_POINTS).dual_coef_.tolist() == [[-0.5, 0.5]]
