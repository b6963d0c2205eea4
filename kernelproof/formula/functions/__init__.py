"""Each function of the language, described once. `entry.Function` lists what can be said."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.functions import arithmetic, elementary, polynomials, special
from kernelproof.formula.functions.entry import Function

Floats = NDArray[np.float64]

FUNCTIONS: Mapping[str, Function] = {
    **arithmetic.ENTRIES,
    **elementary.ENTRIES,
    **special.ENTRIES,
    **polynomials.ENTRIES,
}

# For a routine such as "scipy.special.kv", the function that it computes from the same arguments.
PYTHON_NAMES: Mapping[str, str] = {
    routine: name
    for name, function in FUNCTIONS.items()
    for routine in (function.routine, *function.python)
    if "." in routine
}
