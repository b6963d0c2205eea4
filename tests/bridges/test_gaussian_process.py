import subprocess
import sys

import numpy as np
import pytest
from sklearn.gaussian_process import kernels as gp

import kernelproof as kp


def test_the_stock_periodic_kernel_is_proved_on_a_line_and_refuted_in_the_plane():
    assert kp.verify(gp.ExpSineSquared(), "R").status == "proved"
    verdict = kp.verify(gp.ExpSineSquared(), "R^2")
    points = np.array(verdict.witness.points, dtype=float)
    assert kp.check(verdict.to_dict()).status == "refuted"
    assert np.linalg.eigvalsh(gp.ExpSineSquared()(points))[0] < -1e-3


@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        (2 * gp.RBF([1, 0.3]) + gp.WhiteKernel(0.1), "R^2"),
        (gp.Matern(0.3, nu=0.5) + gp.RationalQuadratic(0.3, 2.5), "R^n"),
        (gp.Matern(nu=1.5) * gp.DotProduct(0.1) ** 2, "R^n"),
        (gp.Matern(2, nu=2.5) + gp.Matern(nu=np.inf), "R^n"),
        (gp.Matern([1, 0.3], nu=0.8), "R^2"),
        (gp.RBF() ** 0.5 + gp.PairwiseKernel(0.5, metric="laplacian"), "R^n"),
    ],
    ids=str,
)
def test_a_composite_becomes_a_kernel_with_the_same_gram_matrix(kernel, domain):
    proved = kp.kernel(kernel)
    points = np.random.default_rng(0).normal(size=(6, 2))
    assert str(proved.domain) == domain
    np.testing.assert_allclose(proved.gram(points), kernel(points), rtol=1e-9)


def test_the_report_says_how_white_noise_is_read():
    assert "equality kernel" in " ".join(str(kp.verify(gp.WhiteKernel())).split())


def test_a_fractional_power_may_be_refuted():
    assert kp.verify(gp.DotProduct() ** 0.5).status == "refuted"


def test_a_subclass_is_not_taken_for_its_parent():
    class Lowered(gp.RBF):
        def __call__(self, X, Y=None, eval_gradient=False):
            return super().__call__(X, Y) - 0.5

    verdict = kp.verify(2 * Lowered())
    assert (verdict.status, verdict.witness.basis) == ("refuted", "float_outputs")
    assert "Lowered" in str(verdict)


def test_length_scales_must_fit_the_domain():
    with pytest.raises(kp.InputError, match="2 length scales"):
        kp.verify(gp.RBF([1, 2]), "R^3")


def test_verifying_a_function_does_not_import_scikit_learn():
    code = "import sys, kernelproof as kp; kp.verify(lambda x, z: x @ z);"
    code += "print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_trainable_verdict_covers_the_bounds_and_leaves_fixed_values():
    kernel = gp.ConstantKernel(2, "fixed") * gp.RBF([1, 3], [(0.1, 10), (1, 5)])
    trained = kp.verify(kernel, timeout=120).trainable
    assert (trained.status, trained.formula[:2]) == ("proved", "2*")
    assert trained.claim.assumptions.texts[2:] == ("length_scale_1 >= 1", "length_scale_1 <= 5")
    assert kp.verify(gp.RBF(1, "fixed")).trainable is None
    assert kp.verify("x*z").trainable is None


def test_fitting_never_reaches_a_bound_of_zero():
    kernel = gp.RBF(0.5, length_scale_bounds=(0.0, 10.0))
    assert kp.verify(kernel, timeout=120).trainable.status == "proved"
