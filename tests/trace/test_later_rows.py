"""A trace has three rows at most. A path that only later rows or blocks take must end it."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import kernelproof as kp
from kernelproof.formula.domain import parse_domain
from kernelproof.trace.calling import probe
from kernelproof.trace.net.check import Net
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tracing import trace_kernel

B = 64


@pytest.fixture
def traced(monkeypatch):
    """Samples are left out, as they would miss a small enough cut-off."""
    monkeypatch.setattr(Net, "check", lambda _: [])

    def formula(function, text="R^n"):
        domain = parse_domain(text)
        return trace_kernel(probe(function, domain)[0], domain).formula

    return formula


def gaussian(X, Z):
    return np.exp(-cdist(X, Z, "sqeuclidean"))


def cut(K, least=1e-8):
    return K * (least <= K)


def in_tiles(change):
    def k(X, Z):
        K = np.zeros((len(X), len(Z)))
        for i in range(0, len(X), B):
            for j in range(0, K.shape[1], B):
                K[i : i + B, j : j + B] = change(gaussian(X[i : i + B], Z[j : j + B]), i, j)
        return K

    return k


def by_rows(change):
    return lambda X, Z: np.vstack([change(gaussian(x[None], Z), i) for i, x in enumerate(X)])


def afterwards(change):
    def k(X, Z):
        K = gaussian(X, Z)
        change(K)
        return K

    return k


def off_the_diagonal(block, i, j):
    if i != j:
        block[block < 1e-8] = 0
    return block


def tail_cut(K):
    K[100:] *= K[100:] > 1e-8


def cut_in_a_loop(K):
    for start in range(B, len(K), B):
        K[start : start + B] = cut(K[start : start + B])


def cut_after_continue(K):
    for start in np.arange(0, len(K), B):
        if start == 0:
            continue
        K[start : start + B] = cut(K[start : start + B])


def cut_after_break(K):
    for b in range(math.ceil(len(K) / B)):
        if (b + 1) * B >= len(K):
            break
        K[b * B : (b + 1) * B] = cut(K[b * B : (b + 1) * B])


def cut_after_a_flag(K):
    is_first = True
    for start in range(0, len(K), B):
        if not is_first:
            K[start : start + B] = cut(K[start : start + B])
        is_first = False


def cut_by_a_counter(K):
    done = 0
    for row in K:
        if done > 5:
            row[row < 1e-8] = 0
        done += 1  # noqa: SIM113


def cut_after_a_record(K):
    seen = set()
    for start in range(0, len(K), B):
        if seen:
            K[start : start + B] = cut(K[start : start + B])
        seen.add(start)


def cut_below_the_diagonal(K):
    for start in range(0, len(K), B):
        K[start : start + B, :start] = cut(K[start : start + B, :start])


def first_block_only(X, Z):
    K = cut(gaussian(X, Z))
    for start in range(0, len(X), B):
        K[start : start + B] = gaussian(X[start : start + B], Z)
        break
    return K


def with_a_list_so_far(X, Z):
    parts = []
    for start in range(0, len(X), B):
        block = gaussian(X[start : start + B], Z)
        parts.append(cut(block) if parts else block)
    return np.vstack(parts)


def with_numbered_blocks(X, Z):
    blocks = [gaussian(X[i : i + B], Z) for i in range(0, len(X), B)]
    return np.vstack([cut(block) if b else block for b, block in enumerate(blocks)])


def with_a_mask(X, Z):
    K = gaussian(X, Z)
    return np.where(np.arange(len(X))[:, None] > 50, cut(K), K)


def cut_if(test):
    return lambda X, Z: cut(gaussian(X, Z)) if test(len(X), len(Z)) else gaussian(X, Z)


@pytest.mark.parametrize(
    "function",
    [
        in_tiles(off_the_diagonal),
        in_tiles(lambda K, i, j: cut(K) if i > 0 else K),
        in_tiles(lambda K, i, j: cut(K) if j else K),
        in_tiles(lambda K, i, j: cut(K) if abs(i - j) else K),
        in_tiles(lambda K, i, j: K if i in (0, B) else cut(K)),
        in_tiles(lambda K, i, j: K - min(i, 1) * (K - cut(K))),
        in_tiles(lambda K, i, j: K - np.sign(i) * (K - cut(K))),
        in_tiles(lambda K, i, j: K * np.exp(-1e-15 * i)),
        in_tiles(lambda K, i, j: [K, cut(K)][i // B % 2]),
        in_tiles(lambda K, i, j: K + (0, 1e-9)[i // B % 2]),
        by_rows(lambda K, i: cut(K) if i == 7 else K),
        by_rows(lambda K, i: K - i // 9 * 1e-12),
        *map(afterwards, [tail_cut, cut_in_a_loop, cut_after_continue, cut_after_break]),
        *map(afterwards, [cut_after_a_flag, cut_by_a_counter]),
        *map(afterwards, [cut_after_a_record, cut_below_the_diagonal]),
        lambda X, Z: gaussian(X, Z) - 1e-9 * np.triu(gaussian(X, Z), 100),
        first_block_only,
        with_a_list_so_far,
        with_numbered_blocks,
        with_a_mask,
        lambda X, Z: gaussian(X, Z) * (1 - 1e-9 * (np.arange(len(X)) // 50))[:, None],
        lambda X, Z: gaussian(X, Z) - 1e-9 * np.floor(np.arange(len(Z)) / 50),
        lambda X, Z: np.where(np.arange(len(Z)) // 50, cut(gaussian(X, Z)), gaussian(X, Z)),
        cut_if(lambda m, n: m // 100),
        cut_if(lambda m, n: math.ceil(m / B) != 1),
    ],
)
def test_a_path_for_later_rows_ends_the_trace(traced, function):
    with pytest.raises(Untraceable, match="number of rows"):
        traced(function)


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (3, 1)])
def test_a_path_for_one_small_shape_is_traced(traced, shape):
    with pytest.raises(Untraceable, match="other values"):
        traced(cut_if(lambda m, n: (m, n) == shape))


def test_one_row_alone_is_traced(traced):
    def k(X, Z=None):
        return gaussian(X, Z) if Z is not None else gaussian(X, X) - 1e-9 * (len(X) == 1)

    with pytest.raises(Untraceable, match="other values"):
        traced(k)


def mirrored(X, Z=None):
    is_square, Z = Z is None, X if Z is None else Z
    K = np.empty((len(X), len(Z)))
    for i in range(len(X)):
        for j in range(len(Z)):
            if not is_square or j >= i:
                K[i, j] = np.exp(-np.sum((X[i] - Z[j]) ** 2))
            else:
                K[i, j] = K[j, i]
    return K


def upper_triangle(X, Z=None):
    if Z is not None:
        return gaussian(X, Z)
    K = np.ones((len(X), len(X)))
    for i in range(len(X)):
        for j in range(i + 1, len(X)):
            K[i, j] = K[j, i] = np.exp(-np.sum((X[i] - X[j]) ** 2))
    return K


def with_an_offset(X, Z):
    K, done = np.empty((len(X), len(Z))), 0
    for b in range((len(X) + B - 1) // B):
        block = gaussian(X[b * B : (b + 1) * B], Z)
        if b % 10 == 9:
            print(f"{done} of {len(X)}")
        K[done : done + len(block)] = block
        done += len(block)
    return K


@pytest.mark.parametrize(
    "function",
    [
        in_tiles(lambda K, i, j: K),
        by_rows(lambda K, i: K),
        mirrored,
        upper_triangle,
        with_an_offset,
    ],
)
def test_loops_that_treat_all_rows_alike_are_traced(traced, function):
    assert traced(function) == traced(gaussian)


@pytest.mark.parametrize("domain", ["R", "R^2"])
def test_the_index_of_a_feature_may_enter_a_value(traced, domain):
    def k(X, Z):
        F, G, K = np.hstack([X, X**2]), np.hstack([Z, Z**2]), 0
        for d in range(F.shape[1]):
            K = K + np.outer(F[:, d], G[:, d]) / (d + 1)
        return K

    assert traced(k, domain).inputs == {"x", "z"}


def test_the_report_names_the_line_of_the_test():
    verdict = kp.verify(in_tiles(off_the_diagonal), "R^2", timeout=0.2)
    assert verdict.is_black_box
    assert f"line {off_the_diagonal.__code__.co_firstlineno + 1})" in str(verdict.origin.notes)
