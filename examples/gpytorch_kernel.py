"""Find out that training can make a GPyTorch kernel invalid, and mend its constraint."""

import torch
from gpytorch.constraints import Interval, Positive
from gpytorch.kernels import Kernel

import kernelproof as kp


class Cauchy(Kernel):
    """1 / (1 + r^alpha), with a trainable alpha."""

    def __init__(self, constraint):
        super().__init__()
        self.register_parameter("raw_alpha", torch.nn.Parameter(torch.zeros(1)))
        self.register_constraint("raw_alpha", constraint)

    def forward(self, x1, x2, **params):
        alpha = self.raw_alpha_constraint.transform(self.raw_alpha)
        return 1 / (1 + self.covar_dist(x1, x2, **params) ** alpha)


print(kp.verify(Cauchy(Positive()), "R^2", timeout=60), end="\n\n")
print(kp.verify(Cauchy(Interval(0, 2)), "R^2", timeout=60).trainable)
