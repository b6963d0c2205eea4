"""The precompiled evaluator: it covers a block of the Gram matrix with tiles.

A tile pairs a strip of left points with a panel of `WIDTH` right points, and is used up while it is
still in the cache. All work happens in one array `v` of rows of that width, which holds in turn:

- the panel's dense features, which instructions read as registers, and the other registers;
- for each point of the strip, its pairings, last one first;
- a partial sum for each column of weights.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.functions import Floats
from kernelproof.tiles import lanes, pairings
from kernelproof.tiles.code import WIDTH, Code, Features, Indexes, Pairing, Reals
from kernelproof.tiles.instructions import evaluate
from kernelproof.tiles.interim import leave_to_caller
from kernelproof.tiles.jit import compiled


@compiled(entry=True, stand_in=leave_to_caller)
def run(
    code: Code,
    left: Features,
    rows: Indexes,
    right: Features,
    columns: Indexes,
    span: Indexes,
    weights: Reals,
    sums: Floats,
    values: Reals,
) -> None:
    """With K the kernel at `rows` and `columns`, add `weights.T @ K` to `sums`, and store K in
    `values` unless that is empty. Given pairings are read from there first, one below the other.

    `span` holds the first column that is still to do, and the one to stop at. Threads that run this
    together take panels from it, so that they end together however late each one starts.
    """
    instructions, numbers, sums_over, registers, height, sparse_width = code
    dense, starts, indexes, entries, _ = left
    step, result = len(sums_over), instructions[-1, 1]
    partial = registers + height * step
    used, depth = partial + weights.shape[1], min(sparse_width, WIDTH * right.longest) + 1
    space = np.empty((used + depth + 1) * WIDTH, numbers.dtype)
    space = space[-np.intp(space.ctypes.data) % lanes.LINE_BYTES // space.itemsize :]  # aligned
    v = space[: used * WIDTH].reshape(used, WIDTH)
    sparse = space[v.size : v.size + depth * WIDTH].reshape(-1, lanes.count(lanes.four_lines(v)))
    v[:] = 0
    slots = np.empty(sparse_width, np.uint32)
    while True:
        first = _take_panel(span)
        if first >= span[1]:
            return
        points = columns[first : first + WIDTH]
        _pack_dense(right.dense, points, v)
        _pack_sparse(right.starts, right.indexes, right.values, points, sparse, slots)
        for top in range(0, len(rows), height):
            strip = rows[top : top + height]
            for k in range(step):
                kind, low, high = sums_over[k, 0], sums_over[k, 1], sums_over[k, 2]
                row, norm = registers + step - 1 - k, sums_over[k, 3]
                if kind == Pairing.DOT:
                    pairings.dots(dense, strip, low, high, v, row, step)
                elif kind == Pairing.GIVEN:
                    for i in range(len(strip)):
                        given = k * len(rows) + top + i
                        _copy(values, given, first, v, row + i * step, 0 * first, len(points))
                elif kind == Pairing.SPARSE_DOT:
                    pairings.sparse_dots(
                        starts[low], indexes, entries, strip, sparse, slots, v, row, step
                    )
                else:
                    pairings.gaps(
                        dense, strip, low, high, kind == Pairing.SQUARED_GAPS, v, row, step
                    )
                for i in range(len(strip) if norm >= 0 else 0):
                    trusted = pairings.to_distances(dense[strip[i], norm], norm, v, row + i * step)
                    for j in range(len(points) if trusted >= 0 else 0):
                        if v[row + i * step, j] >= trusted:
                            continue
                        if kind == Pairing.DOT:
                            v[row + i * step, j] = pairings.dense_distance(
                                dense, strip[i], right.dense, points[j], low, high
                            )
                        else:
                            v[row + i * step, j] = pairings.sparse_distance(
                                left, strip[i], right, points[j], low
                            )
            for i in range(len(strip)):
                evaluate(instructions, numbers, dense, strip[i], registers + (i + 1) * step, v)
                _deliver(v, result, weights, top + i, partial, values, first, len(points))
            _flush(v, partial, sums, first, len(points))


@lanes.intrinsic
def _take_panel(_: Any, span: Any) -> Any:
    """span[0], to which `WIDTH` is added in the same indivisible step."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = context.make_array(span)(context, builder, args[0]).data
        return builder.atomic_rmw(
            "add", first, context.get_constant(span.dtype, WIDTH), "monotonic"
        )

    return span.dtype(span), generate


@compiled()
def _pack_dense(features: Reals, points: Indexes, v: Reals) -> None:
    for j in range(len(points)):
        point = np.uintp(points[j])
        for f in range(features.shape[1]):
            v[f, j] = features[point, f]


@compiled()
def _pack_sparse(
    starts: Indexes,
    indexes: NDArray[np.uint32],
    entries: Reals,
    points: Indexes,
    sparse: Reals,
    slots: NDArray[np.uint32],
) -> None:
    """Give a row of `sparse` to each feature that these points have. The rest share row 0.

    The rows are cut into pieces, and those for the same points lie together, as they are used.
    """
    zeros = lanes.four_lines(sparse)
    size = lanes.count(zeros)
    depth, used = len(sparse) * size // WIDTH, 0
    for f in range(len(slots)):
        slots[f] = 0
    for row in range(0, len(sparse), depth):
        lanes.store(zeros, sparse, row, 0)
    for j in range(len(points)):
        point, piece, lane = points[j], np.uintp(j // size * depth), np.uintp(j % size)
        for segment in range(len(starts)):
            for k in range(np.uintp(starts[segment, point]), np.uintp(starts[segment, point + 1])):
                if slots[indexes[k]] == 0:
                    slots[indexes[k]] = used = used + 1
                    for row in range(used, len(sparse), depth):
                        lanes.store(zeros, sparse, row, 0)
                sparse[piece + slots[indexes[k]], lane] = entries[k]


@compiled()
def _deliver(
    v: Reals,
    result: int,
    weights: Reals,
    row: int,
    partial: int,
    values: Reals,
    first: int,
    size: int,
) -> None:
    like = lanes.four_lines(v)
    if len(values):
        _copy(v, result, 0 * first, values, row, first, size)
    for k in range(weights.shape[1]):
        weight = weights[np.uintp(row), k]
        for j in range(0, WIDTH if weight != 0 else 0, lanes.count(like)):
            total = lanes.load(like, v, partial + k, j)
            total = lanes.multiply_add(weight, lanes.load(like, v, result, j), total)
            lanes.store(total, v, partial + k, j)


@compiled(inline=True)
def _copy(source: Reals, i: int, j: int, target: Reals, row: int, column: int, size: int) -> None:
    like = lanes.one_line(source)
    whole = size - size % lanes.count(like)
    for k in range(0, whole, lanes.count(like)):
        lanes.store(lanes.load(like, source, i, j + k), target, row, column + k)
    for k in range(whole, size):
        target[row, column + k] = source[i, j + k]


@compiled()
def _flush(v: Reals, partial: int, sums: Floats, first: int, size: int) -> None:
    """Rough values are added up for one strip only, which keeps their rounding small."""
    for k in range(len(sums)):
        for j in range(np.uintp(size)):
            sums[k, np.uintp(first) + j] += v[np.uintp(partial + k), j]
            v[np.uintp(partial + k), j] = 0
