"""Inner products and distances between a strip of left points and a panel of right points.

A panel has one row per feature and one column per point. The values for the strip's point number i
go to row `first + i * step` of `v`.
"""

import numpy as np
from numpy.typing import NDArray

from kernelproof.tiles import lanes
from kernelproof.tiles.code import WIDTH, Features, Indexes, Reals
from kernelproof.tiles.jit import compiled

GROUP = 6  # `dots` takes left points six at a time, so a strip is padded to a multiple of it


@compiled()
def gaps(
    left: Reals,
    strip: Indexes,
    low: int,
    high: int,
    squared: bool,
    v: Reals,
    first: int,
    step: int,
) -> None:
    zeros = lanes.four_lines(v)
    for j in range(0, v.shape[1], lanes.count(zeros)):
        for i in range(len(strip)):
            point, total = np.uintp(strip[i]), zeros
            if squared:
                for f in range(np.uintp(low), np.uintp(high)):
                    gap = lanes.subtract(left[point, f], lanes.load(zeros, v, f, j))
                    total = lanes.multiply_add(gap, gap, total)
            else:
                for f in range(np.uintp(low), np.uintp(high)):
                    gap = lanes.subtract(left[point, f], lanes.load(zeros, v, f, j))
                    total = lanes.add(total, lanes.absolute(gap))
            lanes.store(total, v, first + i * step, j)


@compiled()
def dots(left: Reals, strip: Indexes, low: int, high: int, v: Reals, first: int, step: int) -> None:
    """Six totals share each load, so this runs at full speed on a panel of any depth."""
    zeros, last = lanes.one_line(v), len(strip) - 1
    for i in range(0, len(strip), GROUP):
        p0, p1 = np.uintp(strip[i]), np.uintp(strip[min(i + 1, last)])
        p2, p3 = np.uintp(strip[min(i + 2, last)]), np.uintp(strip[min(i + 3, last)])
        p4, p5 = np.uintp(strip[min(i + 4, last)]), np.uintp(strip[min(i + 5, last)])
        for j in range(0, v.shape[1], lanes.count(zeros)):
            t0 = t1 = t2 = t3 = t4 = t5 = zeros
            for f in range(np.uintp(low), np.uintp(high)):
                right = lanes.load(zeros, v, f, j)
                t0 = lanes.multiply_add(left[p0, f], right, t0)
                t1 = lanes.multiply_add(left[p1, f], right, t1)
                t2 = lanes.multiply_add(left[p2, f], right, t2)
                t3 = lanes.multiply_add(left[p3, f], right, t3)
                t4 = lanes.multiply_add(left[p4, f], right, t4)
                t5 = lanes.multiply_add(left[p5, f], right, t5)
            lanes.store(t0, v, first + i * step, j)
            lanes.store(t1, v, first + (i + 1) * step, j)
            lanes.store(t2, v, first + (i + 2) * step, j)
            lanes.store(t3, v, first + (i + 3) * step, j)
            lanes.store(t4, v, first + (i + 4) * step, j)
            lanes.store(t5, v, first + (i + 5) * step, j)


@compiled()
def sparse_dots(
    starts: Indexes,
    indexes: NDArray[np.uint32],
    entries: Reals,
    strip: Indexes,
    sparse: Reals,
    slots: NDArray[np.uint32],
    v: Reals,
    first: int,
    step: int,
) -> None:
    """`sparse` is the panel of sparse features, in pieces, and `slots` gives each one's row."""
    zeros = lanes.four_lines(v)
    depth = len(sparse) * lanes.count(zeros) // WIDTH
    for j in range(0, v.shape[1], lanes.count(zeros)):
        piece = j // lanes.count(zeros) * depth
        for i in range(len(strip)):
            point, total = strip[i], zeros
            for k in range(np.uintp(starts[point]), np.uintp(starts[point + 1])):
                right = lanes.load(zeros, sparse, piece + slots[indexes[k]], 0)
                total = lanes.multiply_add(entries[k], right, total)
            lanes.store(total, v, first + i * step, j)


@compiled()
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
