import gstools as gs
import numpy as np
import pytest

import kernelproof as kp

ROWS = np.random.default_rng(0).normal(size=(5, 2))


class FromVariogram(gs.CovModel):
    def variogram(self, r):
        return self.var * (1 - np.exp(-r / self.len_scale)) + self.nugget


@pytest.mark.parametrize(
    "model",
    [
        gs.Spherical(dim=2, var=2, len_scale=[3, 1], angles=0.6, nugget=0.1),
        gs.Matern(dim=2, nu=0.8),
        gs.HyperSpherical(dim=2, len_scale=2) + gs.Gaussian(dim=2),
        FromVariogram(dim=2),
    ],
    ids=lambda model: model.name,
)
def test_a_model_is_proved_now_and_under_fitting_with_its_own_values(model):
    before = repr(model)
    verdict = kp.verify(model, timeout=120)
    assert (verdict.status, verdict.trainable.status) == ("proved", "proved")
    lags = (ROWS[:, None] - ROWS).reshape(-1, 2).T
    own = model.cov_spatial(lags).reshape(5, 5) + model.nugget * np.eye(5)
    assert kp.kernel(verdict.formula, "R^2")(ROWS, ROWS) == pytest.approx(own)
    assert repr(model) == before


def test_latitude_and_longitude_are_degrees_on_the_sphere():
    model = gs.Exponential(latlon=True, geo_scale=gs.KM_SCALE, len_scale=5000)
    quarter = model.cov_yadrenko(gs.KM_SCALE * np.pi / 2)
    assert kp.kernel(model)([0, 10], [0, 100]) == pytest.approx(quarter)


@pytest.mark.filterwarnings("ignore:Dimension")
def test_a_model_above_its_dimension_is_refuted_at_points_where_it_really_fails():
    class Wave(gs.CovModel):
        def cor(self, h):
            return np.cos(h)

    assert kp.verify(Wave(dim=1), timeout=120).status == "proved"
    points = np.array(kp.verify(Wave(dim=2), timeout=120).witness.points, dtype=float)
    own = Wave(dim=2).covariance(np.linalg.norm(points[:, None] - points, axis=-1))
    assert np.linalg.eigvalsh(own)[0] < -1e-2


def test_wider_bounds_let_a_fit_leave_the_valid_values():
    model = gs.Stable(dim=1)
    model.set_arg_bounds(alpha=[0.5, 3])
    verdict = kp.verify(model, timeout=120)
    assert (verdict.status, verdict.trainable.status) == ("proved", "refuted")


def test_a_model_applies_only_in_its_own_dimension():
    with pytest.raises(kp.InputError, match="made for 2 coordinate"):
        kp.verify(gs.Gaussian(dim=2), "R^3")


def test_the_command_and_an_estimator_take_a_model(cli, tmp_path):
    (file := tmp_path / "field.py").write_text("import gstools\nmodel = gstools.Gaussian(dim=2)\n")
    assert cli("verify", "--python", f"{file}:model", "--timeout", "120").code == 0
    fitted = kp.SVR(kernel=gs.Gaussian(dim=2), timeout=120).fit(ROWS, ROWS[:, 0])
    assert fitted.verified_
    kp.save(fitted, tmp_path / "model.json")
    assert kp.load(tmp_path / "model.json").predict(ROWS) == pytest.approx(fitted.predict(ROWS))


class Shifted(gs.Linear):
    def default_opt_arg(self):
        return {"lag": 0.0}

    def default_opt_arg_bounds(self):
        return {"lag": [0, 5]}

    def cor(self, h):
        return super().cor(h - self.lag)


def test_a_stock_correlation_has_its_own_values_at_a_negative_lag():
    model = Shifted(dim=1, lag=0.5)
    assert not kp.verify(model, timeout=120).is_black_box


def test_a_covariance_that_reads_the_ratios_is_not_proved_for_all_of_them():
    class ByRatio(gs.CovModel):
        def cor(self, h):
            return np.exp(-(h ** self.anis[0]))

    verdict = kp.verify(ByRatio(dim=2, anis=0.5), timeout=120)
    assert (verdict.status, verdict.trainable.status) == ("proved", "unknown")


def test_on_a_part_of_the_space_a_fit_may_stretch_an_isotropic_model():
    trained = kp.verify(gs.Exponential(dim=2), "[0,1]^2", timeout=120).trainable
    assert (trained.status, "anis" in trained.formula) == ("proved", True)
