import pickle

import numpy as np
import pytest
import torch
from gpytorch import kernels as gpy
from gpytorch.constraints import Interval, Positive

import kernelproof as kp
from kernelproof.kernels.front_door import subject_of
from kernelproof.kernels.subject import Request
from kernelproof.trace.refusal import Untraceable

ROWS = np.random.default_rng(0).normal(size=(5, 3))


class Stable(gpy.Kernel):
    def __init__(self, constraint=None):
        super().__init__()
        self.register_parameter("raw_alpha", torch.nn.Parameter(torch.zeros(1)))
        self.register_constraint("raw_alpha", constraint or Positive())

    @property
    def alpha(self):
        return self.raw_alpha_constraint.transform(self.raw_alpha)

    def forward(self, x1, x2, **params):
        return self.covar_dist(x1, x2, **params).pow(self.alpha).neg().exp_()


class Sinc(gpy.Kernel):
    def forward(self, x1, x2, **params):
        r = self.covar_dist(x1, x2, **params)
        return r.sin() / r


def shaken(kernel):
    generator = torch.Generator().manual_seed(0)
    for raw in kernel.parameters():
        raw.data += torch.rand(raw.shape, generator=generator)
    return kernel


def own_values(kernel, rows):
    return kernel(torch.tensor(rows, dtype=torch.float32)).to_dense().detach().numpy()


@pytest.mark.parametrize(
    "kernel",
    [
        gpy.ScaleKernel(gpy.MaternKernel(1.5, ard_num_dims=2, active_dims=[0, 2])),
        gpy.RBFKernel() * gpy.PeriodicKernel(ard_num_dims=3) + gpy.LinearKernel(ard_num_dims=3),
        gpy.RQKernel() + gpy.PolynomialKernel(2) + gpy.CosineKernel(active_dims=[1]),
        gpy.PiecewisePolynomialKernel(1) * gpy.ConstantKernel(),
        gpy.SpectralMixtureKernel(2, 2, active_dims=[1, 2]),
    ],
    ids=["ard", "product", "sum", "piecewise", "mixture"],
)
def test_a_stock_kernel_is_proved_now_and_under_training_with_its_own_values(kernel):
    verdict = kp.verify(shaken(kernel), "R^3", timeout=120)
    assert (verdict.status, verdict.trainable.status) == ("proved", "proved")
    read = kp.kernel(verdict.formula, "R^3")
    assert read(ROWS, ROWS) == pytest.approx(own_values(kernel, ROWS), abs=1e-4)


def test_the_cosine_kernel_is_refuted_in_the_plane_at_points_where_it_really_fails():
    kernel = gpy.CosineKernel()
    points = np.array(kp.verify(kernel, "R^2", timeout=120).witness.points, dtype=float)
    assert np.linalg.eigvalsh(own_values(kernel, points))[0] < -1e-2


def test_the_report_says_which_values_training_must_keep_to():
    verdict = pickle.loads(pickle.dumps(kp.verify(Stable(), "R", timeout=120)))
    assert (verdict.status, verdict.trainable.status) == ("proved", "refuted")
    assert "It stays valid while 0 < alpha <= 2" in verdict.remarks[-1]
    saved = verdict.to_dict(hints=True)
    assert (kp.check(saved).status, kp.check(saved["trainable"]).status) == ("proved", "refuted")


def test_a_constraint_bounds_a_hyperparameter_and_a_frozen_one_is_a_number():
    bounded = kp.verify(Stable(Interval(0.1, 2)), "R", timeout=120).trainable
    assert (bounded.status, bounded.claim.assumptions.texts) == (
        "proved",
        ("alpha > 0.1", "alpha < 2"),
    )
    assert kp.verify(Stable().requires_grad_(False), "R", timeout=120).trainable is None


def test_a_parameter_that_is_also_read_raw_is_not_taken_for_two():
    class Tied(Stable):
        def forward(self, x1, x2, **params):
            return (self.alpha - self.raw_alpha) * (x1 @ x2.T)

    verdict = kp.verify(Tied(), "R", timeout=120)
    assert (verdict.status, verdict.trainable.status) == ("proved", "unknown")


def test_a_quotient_that_the_clamped_distance_keeps_finite_has_its_limit():
    assert kp.verify(Sinc(), "R^3", timeout=120).status == "proved"


def test_a_failed_call_loses_no_active_dims_and_the_users_kernel_is_untouched():
    class OnlyPairs(gpy.CosineKernel):
        def forward(self, x1, x2, **params):
            if x1.shape[-1] != 2:
                raise ValueError
            return super().forward(x1, x2, **params)

    kernel = gpy.ScaleKernel(OnlyPairs(active_dims=[0, 2]))
    before = {name: value.clone() for name, value in kernel.state_dict().items()}
    verdict = kp.verify(kernel, "R^3", timeout=120)
    assert (verdict.status, verdict.trainable.status) == ("refuted", "refuted")
    assert "x[[0,2]]" in verdict.trainable.formula
    torch.testing.assert_close(dict(kernel.state_dict()), before, rtol=0, atol=0)


class OwnDistance(gpy.RBFKernel):
    def covar_dist(self, x1, x2, **params):
        return super().covar_dist(x1, x2, **params) ** 2


class OwnCall(gpy.RBFKernel):
    def __call__(self, x1, x2=None, **params):
        return super().__call__(x1, x2, **params).to_dense() - 0.5


class OtherWhenEqual(gpy.RBFKernel):
    def forward(self, x1, x2, **params):
        return super().forward(x1, x2, **params) - 0.5 * torch.equal(x1, x2)


@pytest.mark.parametrize("kind", [OwnDistance, OwnCall, OtherWhenEqual])
def test_what_is_not_modelled_has_no_formula(kind):
    with pytest.raises(Untraceable, match=r"covar_dist|__call__|other values"):
        subject_of(kind()).read(Request("R^2"))


@pytest.mark.parametrize(
    ("kernel", "domain", "message"),
    [
        (gpy.RBFKernel(batch_shape=torch.Size([2])), None, "a batch of kernels"),
        (gpy.ScaleKernel(gpy.RBFKernelGrad()), None, "several outputs"),
        (gpy.GridInterpolationKernel(gpy.RBFKernel(), 8, 1), None, "verify the base kernel"),
        (gpy.RBFKernel(ard_num_dims=2), "R^3", "made for 2 coordinate"),
        (gpy.RBFKernel(active_dims=[4]), "R^3", "uses coordinate 4"),
    ],
)
def test_what_is_no_single_kernel_on_the_domain_is_refused(kernel, domain, message):
    with pytest.raises(kp.InputError, match=message):
        kp.verify(kernel, domain)


def test_a_subclass_may_divide_by_chosen_coordinates():
    class Relative(gpy.Kernel):
        def forward(self, x1, x2, **params):
            a, b = x1[:, None, [0, 2]], x2[None, :, [0, 2]]
            return (1 / (2 + a**2 + b**2)).sum(-1)

    assert kp.verify(Relative(), "R^3", timeout=120).status == "proved"


def test_an_estimator_takes_it():
    kernel = gpy.ScaleKernel(gpy.RBFKernel())
    model = kp.KernelRidge(kernel=kernel, alpha=1, timeout=120).fit(ROWS, ROWS[:, 0])
    gram = own_values(kernel, ROWS)
    expected = gram @ np.linalg.solve(gram + np.eye(len(ROWS)), ROWS[:, 0])
    assert model.predict(ROWS) == pytest.approx(expected, abs=1e-4)


class SparseWithItself(gpy.RBFKernel):
    def __init__(self, is_same):
        super().__init__()
        self.is_same = is_same

    def forward(self, x1, x2, **params):
        values = super().forward(x1, x2, **params)
        return values.masked_fill(values < 1e-9, 0) if self.is_same(x1, x2) else values


@pytest.mark.parametrize(
    "is_same", [lambda a, b: torch.equal(a, b), lambda a, b: a is b, lambda a, b: len(a) == len(b)]
)
def test_a_small_change_on_the_path_that_training_takes_is_seen(is_same):
    with pytest.raises(Untraceable, match=r"other values when it is called as k\(X\)"):
        subject_of(SparseWithItself(is_same)).read(Request("R"))


def test_a_shortcut_for_equal_arguments_keeps_both_proofs():
    class Thrifty(gpy.Kernel):
        has_lengthscale = True

        def forward(self, x1, x2, **params):
            a = x1 / self.lengthscale
            return torch.exp(-torch.cdist(a, a if torch.equal(x1, x2) else x2 / self.lengthscale))

    verdict = kp.verify(Thrifty(), "R^n", timeout=120)
    assert (verdict.status, verdict.trainable.status) == ("proved", "proved")


class StartsAtZero(gpy.MaternKernel):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))


class SignedJitter(StartsAtZero):
    def forward(self, x1, x2, **params):
        values = super().forward(x1, x2, **params)
        return values + self.weight * torch.eye(len(x1)) if torch.equal(x1, x2) else values


class OfSquares(StartsAtZero):
    def forward(self, x1, x2, **params):
        return x1 @ x2.T + self.weight**2 * super().forward(x1, x2, square_dist=True)


@pytest.mark.parametrize("kind", [SignedJitter, OfSquares])
def test_a_weight_that_starts_at_zero_hides_no_invalid_term(kind):
    assert kp.verify(kind(), "R", timeout=0.5).trainable.status == "unknown"


def test_a_softplus_that_lets_negative_values_through_gives_no_bounds():
    leaky = Positive(transform=torch.nn.Softplus(threshold=-5))
    kernel = gpy.ScaleKernel(gpy.RBFKernel(), outputscale_constraint=leaky)
    kernel.raw_outputscale.data += 1
    assert kp.verify(kernel, "R", timeout=120).trainable.status == "unknown"


def test_the_report_promises_nothing_of_training_where_no_transform_keeps_the_bounds():
    kernel = Stable(Interval(0.5, 2, transform=None, initial_value=1.0))
    remark = kp.verify(kernel, "R", timeout=120).remarks[-1]
    assert "within their bounds. GPyTorch does not enforce" in remark
