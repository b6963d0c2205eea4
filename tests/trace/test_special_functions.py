import numpy as np
import pytest
from scipy import special

import kernelproof as kp


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x, z: special.eval_legendre(3, x @ z), "sphere^3"),
        (lambda x, z: special.hyp1f1(1, 2, -np.sum((x - z) ** 2)), "R^n"),
        (lambda x, z: special.beta(x + z, 2), "(0,inf)"),
        (lambda x, z: special.spence(1 - x @ z), "ball^n"),
        (lambda x, z: special.erfcx(np.linalg.norm(x - z)), "R^n"),
        (lambda x, z: special.ive(abs(x - z), 2.0), "Z"),
        (lambda x, z: special.i0e(np.sum((x - z) ** 2)), "R^n"),
        (lambda x, z: 1 - special.gammainc(0.5, np.sum((x - z) ** 2)), "R^n"),
        (lambda x, z: special.j0(1 + abs(x - z)) ** 2 + special.y0(1 + abs(x - z)) ** 2, "R"),
    ],
)
def test_code_that_calls_scipys_special_functions_is_proved(function, domain):
    assert kp.verify(function, domain, timeout=60).status == "proved"
