"""The precompiled evaluator: it covers a block of the Gram matrix with tiles.

A tile pairs a strip of left points with a panel of `WIDTH` right points, and is used up while it is
still in the cache. All work happens in one array `v` of rows of that width, which holds in turn:

- the panel's dense features, which instructions read as registers, and the other registers;
- a spare row;
- for each point of the strip, its pairings, last one first. Its kernel values go just before them,
  in a row that is no longer needed.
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

_PACKED = 32  # features at a time, whose rows stay in the first cache while they fill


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
    step = max(1, len(code.pairings))
    used = code.registers + 1 + code.height * step
    depth = min(code.sparse_width, WIDTH * right.longest) + 1
    space = np.empty((used + depth + 1) * WIDTH, code.numbers.dtype)
    space = space[-np.intp(space.ctypes.data) % lanes.LINE_BYTES // space.itemsize :]  # aligned
    v = space[: used * WIDTH].reshape(used, WIDTH)
    v[:] = 0
    piece = 3 * lanes.count(lanes.four_registers(v))  # as `add_sparse_dots` takes them
    sparse = space[v.size : v.size + depth * WIDTH].reshape(-1, piece)
    slots, totals = np.empty(code.sparse_width, np.uint32), np.zeros((len(sums), WIDTH))
    _cover(code, left, rows, right, columns, span, weights, sums, values, v, sparse, slots, totals)


@compiled()
def _cover(
    code: Code,
    left: Features,
    rows: Indexes,
    right: Features,
    columns: Indexes,
    span: Indexes,
    weights: Reals,
    sums: Floats,
    values: Reals,
    v: Reals,
    sparse: Reals,
    slots: NDArray[np.uint32],
    totals: Floats,
) -> None:
    """Apart from `run`, where every slice would count a reference that the threads share."""
    step = max(1, len(code.pairings))
    while True:
        first = _take_panel(span)
        if first >= span[1]:
            return
        points = columns[first : first + WIDTH]
        _pack_dense(right.dense, points, v)
        _pack_sparse(right.starts, right.indexes, right.values, points, sparse, slots)
        for top in range(0, len(rows), code.height):
            strip = rows[top : top + code.height]
            for k in range(len(code.pairings)):
                row = code.registers + step - k
                if code.pairings[k, 0] == Pairing.GIVEN:
                    for i in range(len(strip)):
                        given = k * len(rows) + top + i
                        _copy(values, given, first, v, row + i * step, 0 * first, len(points))
                else:
                    _pair(code.pairings[k], left, strip, right, points, sparse, slots, v, row, step)
            _evaluate(code.instructions, code.numbers, left.dense, strip, code.registers, step, v)
            for i in range(len(strip) if len(values) else 0):
                _copy(v, code.registers + i * step, 0 * first, values, top + i, first, len(points))
            _weigh(v, code.registers, step, weights[top : top + code.height], totals)
        _flush(totals, sums, first, len(points))


@compiled(inline=True)
def _pair(
    pairing: Indexes,
    left: Features,
    strip: Indexes,
    right: Features,
    points: Indexes,
    sparse: Reals,
    slots: NDArray[np.uint32],
    v: Reals,
    row: int,
    step: int,
) -> None:
    kind, low, high, segment, norm = pairing[0], pairing[1], pairing[2], pairing[3], pairing[4]
    pairings.dense_sums(kind, left.dense, strip, low, high, v, row, step)
    if segment >= 0:
        own = left.starts[segment], left.indexes, left.values
        pairings.add_sparse_dots(*own, strip, sparse, slots, v, row, step, high > low)
    for i in range(len(strip) if norm >= 0 else 0):
        trusted = pairings.to_distances(left.dense[strip[i], norm], norm, v, row + i * step)
        for j in range(len(points) if trusted >= 0 else 0):
            if v[row + i * step, j] >= trusted:
                continue
            exact = pairings.dense_distance(left.dense, strip[i], right.dense, points[j], low, high)
            if segment >= 0:
                exact += pairings.sparse_distance(left, strip[i], right, points[j], segment)
            v[row + i * step, j] = exact


@compiled()
def _evaluate(
    instructions: Indexes,
    numbers: Reals,
    left: Reals,
    strip: Indexes,
    first: int,
    step: int,
    v: Reals,
) -> None:
    for i in range(len(strip)):
        result = first + i * step
        evaluate(instructions, numbers, left, strip[i], result + step + 1, result, v)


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
    width, side = features.shape[1], lanes.SQUARE
    whole = len(points) - len(points) % side if width >= side else 0
    for low in range(0, width, _PACKED):
        for j in range(0, whole, side):
            for f in range(low, min(low + _PACKED, width), side):
                lanes.transpose(features, points, min(f, width - side), v, j)
    for j in range(np.uintp(whole), np.uintp(len(points))):
        point = np.uintp(points[j])
        for f in range(width):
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
    size = 3 * lanes.count(lanes.four_registers(sparse))
    depth, used = len(sparse) * size // WIDTH, 0
    for f in range(len(slots)):
        slots[f] = 0
    for row in range(0, len(sparse), depth):
        _clear(sparse, row)
    for j in range(len(points)):
        point, piece, lane = points[j], np.uintp(j // size * depth), np.uintp(j % size)
        for segment in range(len(starts)):
            for k in range(np.uintp(starts[segment, point]), np.uintp(starts[segment, point + 1])):
                if slots[indexes[k]] == 0:
                    slots[indexes[k]] = used = used + 1
                    for row in range(used, len(sparse), depth):
                        _clear(sparse, row)
                sparse[piece + slots[indexes[k]], lane] = entries[k]


@compiled(inline=True)
def _clear(sparse: Reals, row: int) -> None:
    zeros = lanes.four_registers(sparse)
    for part in range(3):
        lanes.store(zeros, sparse, row, part * lanes.count(zeros))


@compiled()
def _weigh(v: Reals, first: int, step: int, weights: Reals, totals: Floats) -> None:
    """Rough values are added up for one strip only, which keeps their rounding small."""
    zeros = lanes.four_lines(v)
    for k in range(weights.shape[1]):
        for j in range(0, WIDTH, lanes.count(zeros)):
            total = zeros
            for i in range(len(weights)):
                if weights[i, k] != 0:
                    values = lanes.load(zeros, v, first + i * step, j)
                    total = lanes.multiply_add(weights[i, k], values, total)
            wide = lanes.widened(total)
            lanes.store(lanes.add(wide, lanes.load(wide, totals, k, j)), totals, k, j)


@compiled(inline=True)
def _copy(source: Reals, i: int, j: int, target: Reals, row: int, column: int, size: int) -> None:
    like = lanes.one_line(source)
    whole = size - size % lanes.count(like)
    for k in range(0, whole, lanes.count(like)):
        lanes.store(lanes.load(like, source, i, j + k), target, row, column + k)
    for k in range(whole, size):
        target[row, column + k] = source[i, j + k]


@compiled()
def _flush(totals: Floats, sums: Floats, first: int, size: int) -> None:
    for k in range(len(sums)):
        for j in range(np.uintp(size)):
            sums[k, np.uintp(first) + j] += totals[k, j]
        for j in range(WIDTH):
            totals[k, j] = 0
