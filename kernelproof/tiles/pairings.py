"""Inner products and distances between a strip of left points and a panel of right points.

A panel has one row per feature and one column per point. The values for the strip's point number i
go to row `first + i * step` of `v`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelproof.tiles import lanes
from kernelproof.tiles.code import WIDTH, Features, Indexes, Pairing, Reals
from kernelproof.tiles.jit import compiled

GROUP = 6  # left points are taken six at a time, so a strip is padded to a multiple of it
_DEPTH = 96  # features of a panel, of which a part two registers wide stays in the first cache


@compiled()
def dense_sums(
    kind: int, left: Reals, strip: Indexes, low: int, high: int, v: Reals, first: int, step: int
) -> None:
    """Over the features from `low` to `high`. Each kind gets loops of its own."""
    for start in range(low, high, _DEPTH):
        span = start, min(start + _DEPTH, high), start > low
        if kind == Pairing.DOT:
            _sums(Pairing.DOT, left, strip, span, v, first, step)
        elif kind == Pairing.SQUARED_GAPS:
            _sums(Pairing.SQUARED_GAPS, left, strip, span, v, first, step)
        else:
            _sums(Pairing.GAPS, left, strip, span, v, first, step)


@compiled(inline=True)
def _sums(
    kind: Pairing,
    left: Reals,
    strip: Indexes,
    span: tuple[int, int, bool],
    v: Reals,
    first: int,
    step: int,
) -> None:
    """Six totals share each load, and are enough to hide each other's latency."""
    zeros, last = lanes.two_registers(v), len(strip) - 1
    low, high, goes_on = span
    for j in range(0, WIDTH, lanes.count(zeros)):
        for i in range(0, len(strip), GROUP):
            p0, p1 = np.uintp(strip[i]), np.uintp(strip[min(i + 1, last)])
            p2, p3 = np.uintp(strip[min(i + 2, last)]), np.uintp(strip[min(i + 3, last)])
            p4, p5 = np.uintp(strip[min(i + 4, last)]), np.uintp(strip[min(i + 5, last)])
            rows = first + i * step
            t0 = t1 = t2 = t3 = t4 = t5 = zeros
            if goes_on:
                t0, t1 = lanes.load(zeros, v, rows, j), lanes.load(zeros, v, rows + step, j)
                t2 = lanes.load(zeros, v, rows + 2 * step, j)
                t3 = lanes.load(zeros, v, rows + 3 * step, j)
                t4 = lanes.load(zeros, v, rows + 4 * step, j)
                t5 = lanes.load(zeros, v, rows + 5 * step, j)
            for f in range(np.uintp(low), np.uintp(high)):
                right = lanes.load(zeros, v, f, j)
                t0, t1 = _plus(kind, t0, left[p0, f], right), _plus(kind, t1, left[p1, f], right)
                t2, t3 = _plus(kind, t2, left[p2, f], right), _plus(kind, t3, left[p3, f], right)
                t4, t5 = _plus(kind, t4, left[p4, f], right), _plus(kind, t5, left[p5, f], right)
            lanes.store(t0, v, rows, j)
            lanes.store(t1, v, rows + step, j)
            lanes.store(t2, v, rows + 2 * step, j)
            lanes.store(t3, v, rows + 3 * step, j)
            lanes.store(t4, v, rows + 4 * step, j)
            lanes.store(t5, v, rows + 5 * step, j)


@compiled(inline=True)
def _plus(kind: Pairing, total: Any, own: float, right: Any) -> Any:
    if kind == Pairing.DOT:
        return lanes.multiply_add(own, right, total)
    gap = lanes.subtract(right, own)
    if kind == Pairing.SQUARED_GAPS:
        return lanes.multiply_add(gap, gap, total)
    return lanes.add(total, lanes.absolute(gap))


@compiled()
def add_sparse_dots(
    starts: Indexes,
    indexes: NDArray[np.uint32],
    entries: Reals,
    strip: Indexes,
    sparse: Reals,
    slots: NDArray[np.uint32],
    v: Reals,
    first: int,
    step: int,
    goes_on: bool,
) -> None:
    """`sparse` is the panel of sparse features, in pieces, and `slots` gives each one's row."""
    zeros, size = lanes.four_registers(v), sparse.shape[1]
    second, third = lanes.count(zeros), 2 * lanes.count(zeros)
    depth = len(sparse) * size // WIDTH
    for j in range(0, WIDTH, size):
        piece = j // size * depth
        for i in range(len(strip)):
            point, row = np.uintp(strip[i]), first + i * step
            a = b = c = zeros
            if goes_on:
                a, b = lanes.load(a, v, row, j), lanes.load(b, v, row, j + second)
                c = lanes.load(c, v, row, j + third)
            for k in range(np.uintp(starts[point]), np.uintp(starts[point + np.uintp(1)])):
                own, slot = entries[k], piece + slots[indexes[k]]
                a = lanes.multiply_add(own, lanes.load(a, sparse, slot, 0), a)
                b = lanes.multiply_add(own, lanes.load(b, sparse, slot, second), b)
                c = lanes.multiply_add(own, lanes.load(c, sparse, slot, third), c)
            lanes.store(a, v, row, j)
            lanes.store(b, v, row, j + second)
            lanes.store(c, v, row, j + third)


@compiled(inline=True)
def to_distances(own: float, norm: int, v: Reals, row: int) -> float:
    """Turn a row of inner products into squared distances.

    Returns the least value that can be trusted if there is one below it, and else -1. From there
    on, |u|^2 - 2<u, v> + |v|^2 keeps 11 digits in float64, and 5 in float32.
    """
    doubts = like = lanes.one_line(v)
    trusted = own * (2.0**-7 if lanes.are_rough(like) else 2.0**-16)
    for j in range(0, WIDTH, lanes.count(like)):
        norms = lanes.add(own, lanes.load(like, v, norm, j))
        value = lanes.multiply_add(-2, lanes.load(like, v, row, j), norms)
        lanes.store(value, v, row, j)
        doubts = lanes.if_less(trusted, value, doubts, 1)
    return trusted if lanes.largest(doubts) else -1.0


@compiled("contract", "reassoc")
def dense_distance(left: Reals, i: int, right: Reals, j: int, low: int, high: int) -> float:
    total = left.dtype.type(0)
    for f in range(np.uintp(low), np.uintp(high)):
        gap = left[i, f] - right[j, f]
        total += gap * gap
    return float(total)


@compiled()
def sparse_distance(left: Features, i: int, right: Features, j: int, segment: int) -> float:
    a, a_end = left.starts[segment, i], left.starts[segment, i + 1]
    b, b_end = right.starts[segment, j], right.starts[segment, j + 1]
    total = 0.0
    while a < a_end or b < b_end:
        in_left = b == b_end or (a < a_end and left.indexes[a] <= right.indexes[b])
        in_right = a == a_end or (b < b_end and right.indexes[b] <= left.indexes[a])
        gap = (left.values[a] if in_left else 0.0) - (right.values[b] if in_right else 0.0)
        total, a, b = total + gap * gap, a + in_left, b + in_right
    return total
