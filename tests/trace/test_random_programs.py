"""Random NumPy programs are refused, or traced to their own values. The net is taken away."""

import linecache
import math
import random
import re

import numpy as np
import pytest

from kernelproof.formula.domain import parse_domain
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.trace.calling import Caller
from kernelproof.trace.net.check import Net
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tracing import trace_kernel

HEAD = """
def doubled(v):
    v *= 2
    return v
def capped(v, most):
    if v.sum() > most:
        return v / 2
    return v
def same(v):
    return v
def k(x, z):
    a, b, c = x * 1, z * 1, x - z
    s, t, items = x @ z, 0.5, []
"""
# In a template, V is a vector, S a number, C a constant, T a test, v and s are variables.
VECTORS = [
    *("v", "v", "v[:]", "v.copy()", "v.ravel()", "v.reshape(-1)", "v.T", "v[None][0]", "same(V)"),
    *("np.asarray(V)", "np.array(V)", "v.astype(float)", "v.astype(float, copy=False)", "v.real"),
    *("np.atleast_2d(v)[0]", "v[:, None].T[0]", "np.squeeze(v[None])", "np.einsum('i->i', v)"),
    *(
        "(V + V)",
        "(V * S)",
        "abs(V)",
        "(+V)",
        "np.maximum(V, V)",
        "np.clip(V, -C, C)",
        "doubled(V)",
    ),
    *("capped(V, C)", "np.where(V > C, V, S)", "(V if T else V)", "np.ones_like(v)", "v.flatten()"),
    *("np.array([p * q for p, q in zip(V, V)])", "np.full(len(x), S, dtype=float)"),
    *("((V > C) + (V > 0)).astype(float)", "np.ascontiguousarray(v)"),
]
FIXED_VECTORS = ["v[::-1]", "np.flip(v)", "v[[1, 0, 2]]", "np.roll(v, 1)", "np.cumsum(v)"]
NUMBERS = [
    *("s", "s", "C", "V.sum()", "(V @ V)", "v[0]", "(S + S)", "(S * S)", "float(S)", "max(S, S)"),
    *("np.asarray(S * 1.0)", "np.where(T, S, 0.5)", "(S if T else S)", "(S or S)", "v[..., 0]"),
    *("((S > C) + (S > 0)) * 1.0", "v[v > C].sum()", "sum(p for p in V if p > C)", "same(s)"),
    *("sum(items)", "len(items) * 1.0", "math.fabs(S)", "float(T)"),
]
TESTS = [
    *("(S > C)", "(S <= S)", "(v[0] == 0)", "(T and T)", "(T or T)", "(not T)", "(-C < S < C)"),
    *("np.any(V > C)", "all(p < C for p in V)", "((float(S) > C) is True)", "((S > C) is True)"),
]
STATEMENTS = [
    *("v = V", "v = V", "s = S", "v += V", "v *= S", "s += S", "s *= S", "v[:] = V", "V.fill(S)"),
    *("V[V > C] = S", "v[x > z] *= 2", "np.add(V, S, out=V)", "doubled(V)", "v, v = V, V"),
    *("items.append(S * 1.0)", "np.copyto(v, 2.0)", "np.multiply(V, 2, out=v, where=V > 0)"),
]
FIXED_STATEMENTS = ["V[1] = S", "v[:2] += S", "v[1:][0] = S", "v[1:] = v[:2]"]
BLOCKS = [
    "if T:\nB",
    "if T:\nB\nelse:\nB",
    "if T:\n    return S",
    "for p, q in zip(V, V):\n    if p > q + C:\n        continue\n    s = s + p * q",
    "for i in range(len(x)):\n    if x[i] > C:\n        s *= z[i]",
    "for i in range(len(x)):\n    v[i] = v[i] + S",
    "for p in V:\n    if p > C:\n        return S",
    "for p in V:\n    if p < C:\n        items.append(p)",
    "for p in V:\nB",
    "for p in V:\n    if p > C:\n        s = 2.5\n        break\nB",
    "for _ in range(2):\nB\n    if T:\n        break\nB",
    "try:\n    s = 1 / float(x[0])\nB\nexcept ZeroDivisionError:\nB",
]


def program(seed, is_fixed):
    rng = random.Random(seed)
    choices = {
        "V": VECTORS + FIXED_VECTORS * is_fixed,
        "S": NUMBERS,
        "T": TESTS,
        "C": [f"1.37e{power}" for power in range(-6, 7, 2)],
        "v": "abc",
        "s": "st",
    }
    leaves = {"V": "v", "S": "s", "T": "(S > C)"}

    def filled(text, depth):
        def part(found):
            name = found[0]
            is_leaf = name in leaves and rng.random() < depth / 2.5
            choice = leaves[name] if is_leaf else rng.choice(choices[name])
            return choice if name in "vsC" else filled(choice, depth + 1)

        return re.sub(r"(?<![\w.])[VSTCvs]\b", part, text)

    def lines(count, depth):
        for _ in range(count):
            is_block = depth < 2 and rng.random() < 0.3
            text = rng.choice(BLOCKS if is_block else STATEMENTS + FIXED_STATEMENTS * is_fixed)
            for line in text.splitlines():
                inner = lines(rng.randint(1, 2), depth + 1) if line == "B" else None
                yield from ("    " + row for row in inner) if inner else [filled(line, 0)]

    ending = filled("return v.sum() + 3 * (v @ z) + 5 * s + sum(items)", 0)
    return HEAD + "".join(f"    {line}\n" for line in [*lines(rng.randint(2, 5), 0), ending])


def is_traced_rightly(seed, has_source):
    """False for a program that is refused."""
    is_fixed = seed % 2 == 0
    text, file = program(seed, is_fixed), f"<program {seed} {has_source}>"
    if has_source:
        linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    names = {"np": np, "math": math}
    exec(compile(text, file, "exec"), names)  # noqa: S102
    try:
        domain = parse_domain("R^3" if is_fixed else "R^n")
        formula = trace_kernel(Caller(names["k"], "vectors"), domain).formula
    except Untraceable:
        return False
    rng = np.random.default_rng(seed)
    for scale in 10.0 ** np.arange(-6, 7):
        x, z = scale * rng.normal(size=(2, 3 if is_fixed else 4))
        x[0] *= rng.random() < 0.7
        with np.errstate(all="ignore"):
            real = float(names["k"](x.copy(), z.copy()))
        if abs(real) < 1e100:
            assert evaluate_floats(formula, x, z) == pytest.approx(real, rel=1e-6), text
    return True


@pytest.mark.parametrize(("has_source", "count"), [(True, 100), (False, 16)])
def test_a_program_is_refused_or_traced_to_its_own_values(monkeypatch, has_source, count):
    monkeypatch.setattr(Net, "check", lambda net: [])
    traced = sum(is_traced_rightly(seed, has_source) for seed in range(count))
    assert traced > count / 3
