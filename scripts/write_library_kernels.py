"""Write docs/library-kernels.md: the verdict on every kernel that the three libraries ship."""

import inspect
import textwrap
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import gstools
import torch
from gpytorch import kernels as gpy
from sklearn.gaussian_process import kernels as skl

import kernelproof as kp
from kernelproof.files.atomic import write_atomically

PAGE = Path(__file__).parents[1] / "docs" / "library-kernels.md"
DIMENSIONS = (1, 2, 3, 4)
NO_FORMULA = "no formula"
TIMEOUT = 300  # so that only counted work ends a search

INTRODUCTION = """# The kernels that libraries ship

Each cell is the verdict of `kp.verify` at the library's default hyperparameters. Where the verdict
for all values within their bounds, `v.trainable`, is another, it follows in brackets.

A kernel that is built for one dimension at a time has a dash for R^n. One with "no formula" could
not be traced, so it was only searched for a counterexample, in the highest dimension, and none was
found. `scripts/write_library_kernels.py` writes this page.

To verify your own, see [GPyTorch](gpytorch.md), [GSTools](gstools.md) and
[scikit-learn](scikit-learn.md).
"""
# These have no verdict of their own.
LEFT_OUT = {
    "are abstract": ["Kernel", "KernelOperator", "CovModel", "DistributionalInputKernel"],
    "combine other kernels, and are read with them": [
        *["Sum", "Product", "Exponentiation", "SumModel"],
        *["AdditiveKernel", "ProductKernel", "ScaleKernel"],
    ],
    "have several outputs for each point, and are refused": [
        *["CompoundKernel", "LCMKernel", "MultitaskKernel", "Matern52KernelGrad"],
        *["PolynomialKernelGrad", "RBFKernelGrad", "RBFKernelGradGrad"],
    ],
    "approximate or distribute another kernel, so verify that one": [
        *["GridKernel", "GridInterpolationKernel", "InducingPointKernel", "MultiDeviceKernel"],
    ],
    "take indexes or one-hot codes, which are no domain here": ["IndexKernel", "HammingIMQKernel"],
}

Make = Callable[..., Any]  # with the argument `n`, it is called anew for each dimension


def _classes(module: Any, base: type) -> Iterator[tuple[str, type]]:
    left_out = {name for names in LEFT_OUT.values() for name in names}
    for name, value in sorted(vars(module).items()):
        if inspect.isclass(value) and issubclass(value, base) and name not in left_out:
            yield name, value


def _scikit_learn() -> Iterator[tuple[str, Make]]:
    for name, kind in _classes(skl, skl.Kernel):
        if kind is skl.PairwiseKernel:
            for metric in ("linear", "poly", "rbf", "laplacian", "cosine", "sigmoid"):
                yield f'{name}(metric="{metric}")', partial(kind, metric=metric)
        else:
            yield name, kind


def _gpytorch() -> Iterator[tuple[str, Make]]:
    rbf = gpy.RBFKernel
    variants: dict[str, dict[str, Make]] = {
        "AdditiveStructureKernel": {"RBFKernel(), n": lambda kind, n: kind(rbf(), n)},
        "ArcKernel": {"RBFKernel()": lambda kind, n: kind(rbf())},
        "CylindricalKernel": {"2, RBFKernel()": lambda kind, n: kind(2, rbf())},
        "GaussianSymmetrizedKLKernel": {"": lambda kind, n: kind()},
        "MaternKernel": {str(nu): lambda kind, nu=nu: kind(nu) for nu in (0.5, 1.5, 2.5)},
        "NewtonGirardAdditiveKernel": {"RBFKernel(), n": lambda kind, n: kind(rbf(), n)},
        "PiecewisePolynomialKernel": {str(q): lambda kind, n, q=q: kind(q) for q in range(4)},
        "PolynomialKernel": {"3": lambda kind: kind(3)},
        "ProductStructureKernel": {"RBFKernel(), n": lambda kind, n: kind(rbf(), n)},
        "RFFKernel": {"4, n": lambda kind, n: kind(4, n)},
        "SpectralDeltaKernel": {"n, 4": lambda kind, n: kind(n, 4)},
        "SpectralMixtureKernel": {"2, n": lambda kind, n: kind(2, n)},
    }
    for name, kind in _classes(gpy, gpy.Kernel):
        for arguments, make in variants.get(name, {"": lambda kind: kind()}).items():
            yield f"{name}({arguments})" if arguments else name, partial(make, kind)


def _gstools() -> Iterator[tuple[str, Make]]:
    for name, kind in _classes(gstools, gstools.CovModel):
        nugget = float(kind is gstools.Nugget)
        yield name, partial(lambda kind, nugget, n: kind(dim=n, nugget=nugget), kind, nugget)


LIBRARIES = {"scikit-learn": _scikit_learn, "GPyTorch": _gpytorch, "GSTools": _gstools}


def _cell(kernel: Any, domain: str) -> str:
    try:
        verdict = kp.verify(kernel, domain, timeout=TIMEOUT)
    except kp.InputError:
        return "does not apply"
    if verdict.is_black_box and not verdict.witness:
        return NO_FORMULA
    trained = verdict.trainable
    is_same = trained is None or trained.status == verdict.status
    status = f"**{verdict.status}**" if verdict.witness else verdict.status
    return status if is_same or verdict.is_black_box else f"{status} ({trained.status})"


def row(name: str, make: Make) -> str:
    torch.manual_seed(0)
    space = "ball" if name.startswith("Cylindrical") else "R"
    if "n" in inspect.signature(make).parameters:
        *lower, highest = (partial(_cell, make(n), f"{space}^{n}") for n in DIMENSIONS)
        last = highest()
        cells = [*("–" if last == NO_FORMULA else cell() for cell in lower), last, "–"]
    elif (everywhere := _cell(make(), "R^n")) == "proved":
        cells = [everywhere] * (len(DIMENSIONS) + 1)
    else:
        cells = [*(_cell(make(), f"R^{n}") for n in DIMENSIONS), everywhere]
    label = f"`{name}`" + " on the unit ball" * (space == "ball")
    return f"| {' | '.join([label, *cells])} |"


def page() -> Iterator[str]:
    yield INTRODUCTION
    for library, listed in LIBRARIES.items():
        yield f"## {library} {version(library)}\n"
        yield f"| Kernel | {' | '.join(f'R^{n}' for n in DIMENSIONS)} | R^n |"
        yield "|---" * (len(DIMENSIONS) + 2) + "|"
        for name, make in listed():
            yield (line := row(name, make))
            print(line, flush=True)
        yield ""
    yield "## Without a verdict of their own\n"
    for reason, names in LEFT_OUT.items():
        sentence = f"- {', '.join(f'`{name}`' for name in names)} {reason}."
        yield textwrap.fill(sentence, 100, subsequent_indent="  ")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # GSTools warns of a model above its dimension
    write_atomically(PAGE, "\n".join(page()) + "\n")
