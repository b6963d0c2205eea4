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


class Op(IntEnum):
    """`a`, `b` and `c` are an instruction's integers; `p`, `q` and `r` are its floats."""

    CONSTANT = 0  # p
    LEFT = 1  # feature a of the left point
    # These two are read in place, and so never run.
    RIGHT = 2  # feature a of the right point
    PAIRING = 3  # pairing number a
    # From here on, a, b and c are registers.
    AFFINE = 4  # p*a + q
    EXP = 5  # exp(p*a + q)
    ADD = 6
    MULTIPLY = 7
    DIVIDE = 8
    MIN = 9
    MAX = 10
    ABS = 11
    SQRT = 12
    CONFINE = 13  # a, moved into [p, q] if it is within r of it, else nan
    COMPARE = 14  # p, q or r as a is below, at or above b
    CHOOSE = 15  # b where a is 1, c where it is 0
    LOG = 16
    POWER = 17
    SIGN = 18
    FLOOR = 19
    SIN = 20
    COS = 21
    TAN = 22
    SINH = 23
    COSH = 24
    TANH = 25
    ASIN = 26
    ACOS = 27
    ATAN = 28
    ERF = 29
    SINC = 30
    ERFC = 31
    ASINH = 32
    ACOSH = 33
    ATANH = 34
    EXPM1 = 35
    LOG1P = 36
    MOD = 37


class Pairing(IntEnum):
    """A sum over a range of features u of the left point and v of the right one."""

    DOT = 0
    SPARSE_DOT = 1
    SQUARED_GAPS = 2
    GAPS = 3


class Code(NamedTuple):
    """The formula's value is in the target of the last instruction.

    The first registers are the right point's dense features, and register -1 - k is pairing k.
    A pairing's row is (kind, first, end, norm), and for a sparse one `first` is its segment. Unless
    `norm` is -1, that feature holds |u|^2, and the inner product becomes the squared distance.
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
