"""Fit a LIBSVM file that holds a kernel's table in place of features."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kernelproof.errors import InputError
from kernelproof.files.layout import Dataset
from kernelproof.tables.decide import verify_table
from kernelproof.tables.entries import as_shortest_decimals


def as_kernel_table(data: Dataset, options: Mapping[str, object]) -> Dataset:
    """The file's table, raised on its diagonal by any jitter that its printed digits excuse.

    The estimator sees only floats, so it would take their rounding for a fault. `options` are
    those that need features, by their names.
    """
    if not data.layout.precomputed:
        raise InputError(
            f"{data.name} holds no precomputed kernel: that is a LIBSVM file in which index 0 "
            "numbers the rows, as in '+1 0:1 1:4.0 2:0.5'"
        )
    for name in (name for name, value in options.items() if value):
        raise InputError(f"{data.name} holds a precomputed kernel, so {name} does not apply")
    verdict = verify_table(as_shortest_decimals(data.rows))
    if not verdict.jitter:
        return data
    return replace(
        data, rows=(data.rows + data.rows.T) / 2 + verdict.jitter * np.eye(len(data.rows))
    )
