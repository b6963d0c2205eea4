import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.nn import functional

import kernelproof as kp
from kernelproof.formula.domain import Domain
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.trace.arrays.array import traced
from kernelproof.trace.arrays.library import running
from kernelproof.trace.calling import probe
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tensors.operations import ENTRYWISE
from kernelproof.trace.tensors.tensor import Tensor
from kernelproof.trace.tracing import trace_kernel

METRIC = torch.tensor([[2, 0.5], [0.5, 1]])


def mixture(x, y):
    n, m, d = x.size(0), y.size(0), x.size(1)
    squares = ((x.unsqueeze(1).expand(n, m, d) - y.unsqueeze(0).expand(n, m, d)) ** 2).sum(2)
    return sum(torch.exp(-squares / width) for width in (1, 4))


def masked(x, y):
    distances = torch.cdist(x, y)
    values, near = torch.zeros_like(distances), distances < 1
    values[near] = (1 - distances[near]) ** 2
    return values


def through_a_view(x, y):
    values = x @ y.T
    values.t().neg_()
    return values


class Embedded(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.net = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Tanh())

    def forward(self, x, y):
        return self.net(x) @ self.net(y).mT


@pytest.mark.parametrize(
    ("function", "domain", "status"),
    [
        (mixture, "R^n", "proved"),
        (masked, "R^3", "proved"),
        (Embedded(), "R^2", "proved"),
        (lambda x, y: x.float() @ METRIC @ y.float().T, "R^2", "proved"),
        (lambda x, y: functional.normalize(x) @ functional.normalize(y).T, "R^n", "proved"),
        (lambda x, y: torch.min(x[:, None], y).sum(-1), "[0,inf)^n", "proved"),
        (lambda x, y: torch.tanh(x.dot(y) + 1), "R^2", "refuted"),
        (lambda x, y: (x[:, None] * y).max(dim=-1).values, "R^2", "refuted"),
        (through_a_view, "R^2", "refuted"),
    ],
)
def test_a_function_of_tensors_is_traced_and_decided(function, domain, status):
    verdict = kp.verify(function, domain, timeout=120)
    assert (verdict.status, verdict.is_black_box, verdict.trainable) == (status, False, None)


@pytest.mark.parametrize("name", [name for name in ENTRYWISE if hasattr(torch.Tensor, name)])
def test_each_entrywise_method_has_torchs_values(name):
    rows = np.array([[-1.5, 0.25, 2.5, 0.5], [0.75, 2, 1.5, -2]])
    real = list(torch.tensor(rows))
    others = {"masked_fill": lambda t: (t > 1, 3), "clamp": lambda t: (0, 1)}
    for extra in (others.get(name, lambda t: ()), lambda t: (t,)):
        try:
            expected = getattr(real[0], name)(*extra(real[1])).numpy()
        except (TypeError, RuntimeError):
            continue
        with running(Domain()):
            first, second = (Tensor(traced(row)) for row in rows)
            cells = getattr(first, name)(*extra(second)).array.cells
        values = [float(evaluate_floats(cell, np.zeros(1), np.zeros(1))) for cell in cells]
        assert values == pytest.approx(expected.astype(float), nan_ok=True)
        return
    pytest.fail("it was not called")


def hooked():
    module = Embedded()
    module.register_forward_hook(lambda module, arguments, result: result)
    return module


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x, y: torch.exp(-torch.cdist(x, y) / torch.cdist(x, y).mean()), "own two rows"),
        (lambda x, y: x.mul_(2) @ y.T, "changes its arguments"),
        (lambda x, y: x.mm(y.T) * (1 if x.dtype == torch.float64 else -1), "type"),
        (lambda x, y: x.half().double() @ y.T, "half"),
        (lambda x, y: torch.add(x @ y.T, x @ y.T, alpha=-2), "alpha"),
        (hooked(), "hooks"),
    ],
)
def test_what_is_not_modelled_has_no_formula(function, cause):
    plane = Domain(dimension=2)
    with pytest.raises(Untraceable, match=cause):
        trace_kernel(probe(function, plane)[0], plane)


def test_a_formula_and_a_numpy_function_are_proved_without_torch():
    code = (
        "import sys, kernelproof as kp; kp.verify('x*z'); kp.verify(lambda x, z: x @ z);"
        "sys.exit('torch' in sys.modules or 'gstools' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def sparse_if(is_same):
    def kernel(X, Z):
        values = torch.exp(-(torch.cdist(X, Z) ** 2))
        return values * (values > 1e-9) if is_same(X, Z) else values

    return kernel


@pytest.mark.parametrize(
    "is_same", [torch.equal, lambda X, Z: X is Z, lambda X, Z: X.shape == Z.shape]
)
def test_the_path_for_one_matrix_given_twice_is_traced_too(is_same):
    plane = Domain(dimension=2)
    with pytest.raises(Untraceable, match=r"other values when it is called as k\(X, X\)"):
        trace_kernel(probe(sparse_if(is_same), plane)[0], plane)
