"""Products in floats whose factors overflow or underflow though the product does not.

The Matérn function is one: for a large order, u^v is tiny just where besselk(v, u) is huge.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce

import numpy as np

from kernelproof.budget import count_step, uncounted
from kernelproof.formula import tree
from kernelproof.formula.functions import Floats
from kernelproof.formula.limits import MAX_BESSEL_ORDER
from kernelproof.formula.tree import Expr

_STEEP = ("gamma", "factorial", "besselk")
_SAFE = 1e100  # three factors within this, and its reciprocal, stay in the range of floats


@lru_cache(maxsize=1024)
@uncounted
def has_steep_factor(expr: Expr) -> bool:
    match expr:
        case tree.Call("*" | "/" | "neg" | "sqrt", parts):
            return any(map(has_steep_factor, parts))
        case tree.Call("^", (base, _)):
            return has_steep_factor(base)
    return isinstance(expr, tree.Call) and expr.name in _STEEP


def rescued(
    node: Expr, args: Sequence[Floats], result: Floats, value: Callable[[Expr], Floats]
) -> Floats:
    """`result`, worked out again by logarithms wherever one of `args` is of an extreme size."""
    extreme = reduce(np.logical_or, ((abs(a) > _SAFE) | (abs(a) < 1 / _SAFE) for a in args))
    if not extreme.any():
        return result
    sign, log = _sign_and_log(node, value)
    return np.where(extreme & np.isfinite(log), sign * np.exp(log), result)


def _sign_and_log(node: Expr, value: Callable[[Expr], Floats]) -> tuple[Floats, Floats]:
    """The logarithm of the size is not finite for a true zero, or where there is no value."""
    from scipy.special import gammaln, gammasgn  # slow to import

    match node:
        case tree.Call("*" | "/" as name, parts):
            signs, logs = zip(*(_sign_and_log(part, value) for part in parts), strict=True)
            return reduce(np.multiply, signs), reduce(np.add if name == "*" else np.subtract, logs)
        case tree.Call("neg", (inner,)):
            sign, log = _sign_and_log(inner, value)
            return -sign, log
        case tree.Call("^" | "sqrt", (base, *rest)):
            exponent = value(rest[0]) if rest else np.array([0.5])
            sign, log = _sign_and_log(base, value)
            return sign**exponent, exponent * log
        case tree.Call("exp", (inner,)):
            return np.ones(1), value(inner)
        case tree.Call("gamma" | "factorial" as name, (inner,)):
            argument = value(inner) + (name == "factorial")
            return gammasgn(argument), gammaln(argument)
        case tree.Call("besselk", (order, inner)):
            return np.ones(1), _log_bessel_k(value(node), abs(value(order)), value(inner))
    return np.sign(value(node)), np.log(abs(value(node)))


def _log_bessel_k(plain: Floats, order: Floats, u: Floats) -> Floats:
    """Where `plain` is out of range, by K(v+1) = K(v-1) + 2v/u K(v), which is stable upwards."""
    from scipy.special import kve

    result = np.log(plain)
    lost = ((plain > _SAFE**3) | (plain < _SAFE**-3)) & (order <= MAX_BESSEL_ORDER)
    steps, start = np.divmod(np.broadcast_to(order, lost.shape)[lost], 1)
    u = np.broadcast_to(u, lost.shape)[lost]
    log = np.log(kve(start, u)) - u
    ratio = kve(start, u) / kve(1 - start, u)  # K(v)/K(v-1), as K is even in v
    for step in range(int(steps.max(initial=0))):
        count_step()
        ratio = 1 / ratio + 2 * (start + step) / u
        log += np.log(ratio) * (step < steps)
    result[lost] = log
    return result
