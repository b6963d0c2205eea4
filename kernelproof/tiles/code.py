"""A formula as data, so that one precompiled evaluator can run any of them."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating[Any]]  # float64, or float32 for rough values
Indexes = NDArray[np.intp]

# The evaluator pairs one left point with this many right points at a time. A formula's registers
# then stay in the first-level cache, and unlike at a power of two, rows do not collide there.
WIDTH = 192
PADDING = 32  # the most lanes that the solver takes at once, so its rows have a multiple of this


class Op(IntEnum):
    """`a`, `b` and `c` are an instruction's integers; `p`, `q` and `r` are its floats."""

    CONSTANT = 0  # p
    LEFT = 1  # feature a of the left point
    # These two are read in place, and so never run.
    RIGHT = 2  # feature a of the right point
    PAIRING = 3  # pairing number a
    # From here on, a, b and c are registers.
    AFFINE = 4  # p*a + q
    COMBINE = 5  # p*a + q*b + r
    ADD = 6
    MULTIPLY = 7
    MIN = 8
    MAX = 9
    ABS = 10
    SIGN = 11
    FLOOR = 12
    CONFINE = 13  # a, moved into [p, q] if it is within r of it, else nan
    COMPARE = 14  # p, q or r as a is below, at or above b
    CHOOSE = 15  # b where a is 1, c where it is 0
    WAVE = 16  # p*d + q, for the points' squared distance d in features a and a + 1
    TIMES_WAVE = 17  # that, times b
    DIVIDE = 18
    SQRT = 19
    # From here on, functions of p*a + q.
    EXP = 20
    LOG = 21  # r at 0
    EXPM1 = 22
    LOG1P = 23
    SINH = 24
    COSH = 25
    TANH = 26
    ERF = 27
    ERFC = 28
    ASIN = 29
    ACOS = 30
    ATAN = 31
    SIN = 32
    COS = 33
    TAN = 34
    SINC = 35
    # From here on, the C library takes one value at a time.
    ASINH = 36
    ACOSH = 37
    ATANH = 38
    POWER = 39  # to the power b
    MOD = 40  # modulo b


class Pairing(IntEnum):
    """A sum over a range of features u of the left point and v of the right one."""

    DOT = 0
    SQUARED_GAPS = 1
    GAPS = 2
    GIVEN = 3  # computed earlier, and handed to the evaluator


class Code(NamedTuple):
    """The formula's value is that of the last instruction, whose target the evaluator chooses.

    The first registers are the right point's dense features, and register -1 - k is pairing k.
    A pairing's row is (kind, first, end, segment, norm). It covers those dense features, and that
    segment of sparse ones. The feature `norm` holds |u|^2, by which an inner product becomes the
    squared distance. Either of the last two may be -1, for none.
    """

    instructions: Indexes  # rows of (op, target, a, b, c)
    numbers: Reals  # rows of (p, q, r)
    pairings: Indexes
    registers: int
    height: int  # of a strip
    sparse_width: int


class Features(NamedTuple):
    """What is known of each point. Each segment of sparse features is a matrix in CSR form."""

    dense: Reals
    starts: Indexes  # [segment, point], into the next two
    indexes: NDArray[np.uint32]
    values: Reals
    longest: int  # the most sparse features that a point has
