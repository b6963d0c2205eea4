import pytest

from kernelproof.budget import Budget
from kernelproof.features.constants import Constants
from kernelproof.features.finite.listing import Expanded
from kernelproof.formula.claim import read_claim


def test_a_weight_that_may_be_zero_in_disguise_is_not_counted():
    claim = read_claim("x1*z1 + (cos(1)^2 + sin(1)^2 - 1)*x2*z2", "R^2")
    with pytest.raises(ValueError, match="could not be settled"):
        Expanded(Constants(claim), Budget())
