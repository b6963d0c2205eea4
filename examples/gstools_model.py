"""Check a covariance model of your own in each dimension, and the bounds for fitting it."""

import gstools as gs
import numpy as np

import kernelproof as kp


class Wave(gs.CovModel):
    def cor(self, h):
        return np.cos(h)


class Powered(gs.CovModel):
    def default_opt_arg_bounds(self):
        return {"shape": [0.5, 3]}

    def cor(self, h):
        return np.exp(-(h**self.shape))


for dimension in (1, 2):
    print(f"Wave in {dimension} dimensions: {kp.verify(Wave(dim=dimension), timeout=60).status}")
print(kp.verify(Powered(dim=1, shape=1.5), timeout=60))
