"""Fit the polynomials of the compiled elementary functions, and write them to their module.

    .venv/bin/python scripts/write_coefficients.py

Each is close to the best in the relative error of the function that it serves, by Lawson's
reweighted least squares. That error is printed, in units of the precision's epsilon.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, ctx

TARGET = Path(__file__).parents[1] / "kernelproof" / "tiles" / "functions" / "coefficients.py"
HEADER = '''"""Polynomials, highest power first, as `scripts/write_coefficients.py` wrote them."""

from kernelproof.tiles.functions.vectors import ByPrecision

# fmt: off
'''


class Fit(NamedTuple):
    """`parts` gives f, a and b at a point u, such that f = a + b*P(u)."""

    meaning: str
    parts: Callable[[arb], tuple[arb, arb, arb]]
    spans: tuple[tuple[float, float], ...]  # of u: one, or one for float32 and one for float64
    terms: tuple[int, int]


def odd(function: Callable[[arb], arb]) -> Callable[[arb], tuple[arb, arb, arb]]:
    return lambda u: (function(u.sqrt()), u.sqrt(), u * u.sqrt())


def erf_parts(t: arb) -> tuple[arb, arb, arb]:
    """To first order in the error of P."""
    root = t.erfc() ** -0.125
    slope = 8 * t.erfc() / root
    return t.erf(), t.erf() - slope * (root - 1), slope * t


def erfc_parts(u: arb) -> tuple[arb, arb, arb]:
    t = 3 * u / (1 - u)
    return t.erfc() * (t * t).exp(), 1 - u, u * (1 - u)


FITS = {
    "EXPM1": Fit(
        "exp(t) - 1 = t + t^2*P(t) for |t| <= log(2)/2",
        lambda t: (t.expm1(), t, t * t),
        ((-0.347, 0.347),),
        (5, 10),
    ),
    "ATANH": Fit(
        "atanh(t) = t + t^3*P(t^2) for |t| <= 0.172", odd(arb.atanh), ((0, 0.0295),), (3, 7)
    ),
    "SIN": Fit("sin(t) = t + t^3*P(t^2) for |t| <= pi/4", odd(arb.sin), ((0, 0.62),), (3, 6)),
    "COS": Fit(
        "cos(t) = 1 + t^2*P(t^2) for |t| <= pi/4",
        lambda u: (u.sqrt().cos(), arb(1), u),
        ((0, 0.62),),
        (3, 6),
    ),
    "ASIN": Fit("asin(t) = t + t^3*P(t^2) for |t| <= 1/2", odd(arb.asin), ((0, 0.25),), (5, 12)),
    "ATAN": Fit("atan(t) = t + t^3*P(t^2) for |t| <= 1", odd(arb.atan), ((0, 1),), (8, 19)),
    "ERF": Fit(
        "erfc(t)^(-1/8) = 1 + t*P(t), as closely as erf needs, up to where that rounds to 1",
        erf_parts,
        ((0, 4), (0, 6)),
        (8, 22),
    ),
    "ERFC": Fit(
        "erfc(t)*exp(t^2) = (1 - u)*(1 + u*P(u)) for u = t/(t + 3), up to where erfc underflows",
        erfc_parts,
        ((0, 0.77), (0, 0.902)),
        (9, 21),
    ),
}


def fitted(fit: Fit, span: tuple[float, float], terms: int) -> tuple[list[float], float]:
    """The coefficients, and the largest relative error."""
    middle, radius, count = sum(span) / 2, (span[1] - span[0]) / 2, 6 * terms
    nodes = [arb(middle + radius * math.cos(math.pi * (i + 0.5) / count)) for i in range(count)]
    parts = [(u, *fit.parts(u)) for u in nodes]
    basis = arb_mat([[b / f * u**k for k in reversed(range(terms))] for u, f, _, b in parts])
    wanted = arb_mat([[(f - a) / f] for _, f, a, _ in parts])
    weights = np.ones(count)
    for _ in range(20):
        weighted = basis.transpose() * arb_mat(np.diag(weights).tolist())
        solution = (weighted * basis).solve(weighted * wanted, algorithm="approx")
        errors = np.array([abs(float(e)) for e in (basis * solution - wanted).entries()])
        weights = weights * errors / (weights * errors).max() + 1e-9
    return [float(c) for c in solution.entries()], errors.max()


def main() -> None:
    ctx.prec = 500
    lines = []
    for name, fit in FITS.items():
        lines += [f"# {fit.meaning}", f"{name} = ByPrecision("]
        for real, span, terms in zip(
            (np.float32, np.float64), (fit.spans[0], fit.spans[-1]), fit.terms, strict=True
        ):
            coefficients, error = fitted(fit, span, terms)
            print(f"{name:<8}{real.__name__:<10}{error / np.finfo(real).eps:.3f}")
            texts = [str(real(c)) for c in coefficients]
            rows = [", ".join(texts[i : i + 3]) for i in range(0, terms, 3)]
            lines.append("    (" + ",\n     ".join(rows) + "),")
        lines.append(")")
    TARGET.write_text(HEADER + "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
