"""Fit a Gaussian process with our Matérn 5/2 and with each library's own, and compare CPU times."""

import argparse
import time

import gpytorch
import numpy as np
import torch
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import kernelproof as kp


def fit_sklearn(kernel, X, y, iterations):
    def optimizer(objective, theta, bounds):
        found = minimize(objective, theta, jac=True, bounds=bounds, options={"maxiter": iterations})
        return found.x, found.fun

    model = GaussianProcessRegressor(kernel + kernels.WhiteKernel(0.1), optimizer=optimizer)
    return model.fit(X, y).log_marginal_likelihood_value_


class Process(gpytorch.models.ExactGP):
    def __init__(self, X, y, kernel):
        super().__init__(X, y, gpytorch.likelihoods.GaussianLikelihood())
        self.kernel = kernel

    def forward(self, X):
        return gpytorch.distributions.MultivariateNormal(X.new_zeros(len(X)), self.kernel(X))


def fit_gpytorch(kernel, X, y, iterations):
    torch.manual_seed(0)  # the likelihood of many rows is estimated with random probes
    X, y = torch.tensor(X), torch.tensor(y)
    model = Process(X, y, kernel).double()
    objective = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(iterations):
        optimizer.zero_grad()
        loss = -objective(model(X), y)
        loss.backward()
        optimizer.step()
    return -loss.item() * len(y)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--iterations", type=int, default=20)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    X = random.uniform(-3, 3, (options.rows, 3))
    y = np.sin(X).sum(axis=1) + 0.3 * random.normal(size=len(X))

    ours = 1.0 * kp.Matern(nu=2.5)
    torch_own = gpytorch.kernels.ScaleKernel(gpytorch.kernels.MaternKernel(nu=2.5))
    torch_own.outputscale = torch_own.base_kernel.lengthscale = 1.0
    for library, fit, own, export in (
        ("scikit-learn", fit_sklearn, 1.0 * kernels.Matern(nu=2.5), ours.to_sklearn),
        ("GPyTorch", fit_gpytorch, torch_own, ours.to_gpytorch),
    ):
        fit(export(), X[:50], y[:50], 1)  # so that neither side pays for imports
        start = time.process_time()
        theirs = fit(own, X, y, options.iterations)
        middle = time.process_time()
        reached = fit(export(), X, y, options.iterations)
        ratio = (time.process_time() - middle) / (middle - start)
        print(f"{library}: log likelihood {reached:.3f} against {theirs:.3f}, {ratio:.2f}x the CPU")


if __name__ == "__main__":
    main()
