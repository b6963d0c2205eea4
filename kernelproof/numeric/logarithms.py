"""Products in floats whose factors overflow or underflow though the product does not.

The Matérn function is one: for a large order, u^v is tiny just where besselk(v, u) is huge.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce

import numpy as np

from kernelproof.budget import count_step, uncounted
from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS, Floats
from kernelproof.formula.limits import MAX_BESSEL_ORDER
from kernelproof.formula.tree import Expr

SAFE = 1e100  # three factors within this, and its reciprocal, stay in the range of floats


@lru_cache(maxsize=1024)
@uncounted
def has_steep_factor(expr: Expr) -> bool:
    calls = (node for node in tree.walk(expr, _factors) if isinstance(node, tree.Call))
    return any(FUNCTIONS[call.name].is_steep for call in calls)


def _factors(node: Expr) -> Sequence[Expr]:
    match node:
        case tree.Call("*" | "/" | "neg" | "sqrt", parts):
            return parts
        case tree.Call("^", (base, _)):
            return [base]
    return []


def rescued(
    node: Expr, args: Sequence[Floats], result: Floats, value: Callable[[Expr], Floats]
) -> Floats:
    """`result`, worked out again by logarithms wherever one of `args` is of an extreme size."""
    extreme = reduce(np.logical_or, ((abs(a) > SAFE) | (abs(a) < 1 / SAFE) for a in args))
    if not extreme.any():
        return result
    sign, log = tree.fold(node, partial(_sign_and_log, value), _factors)
    return np.where(extreme & np.isfinite(log), sign * np.exp(log), result)


def _sign_and_log(
    value: Callable[[Expr], Floats], node: Expr, factors: list[tuple[Floats, Floats]]
) -> tuple[Floats, Floats]:
    """The logarithm of the size is not finite for a true zero, or where there is no value."""
    from scipy.special import gammaln, gammasgn, ive, log_ndtr  # slow to import

    match node:
        case tree.Call("*" | "/" as name):
            signs, logs = zip(*factors, strict=True)
            return reduce(np.multiply, signs), reduce(np.add if name == "*" else np.subtract, logs)
        case tree.Call("neg"):
            sign, log = factors[0]
            return -sign, log
        case tree.Call("^" | "sqrt", (_, *rest)):
            exponent = value(rest[0]) if rest else np.array([0.5])
            sign, log = factors[0]
            return sign**exponent, exponent * log
        case tree.Call("exp", (inner,)):
            return np.ones(1), value(inner)
        case tree.Call("gamma" | "factorial" as name, (inner,)):
            argument = value(inner) + (name == "factorial")
            return gammasgn(argument), gammaln(argument)
        case tree.Call("erfc", (inner,)):
            return np.ones(1), np.log(2) + log_ndtr(-np.sqrt(2) * value(inner))
        case tree.Call("besseli", (order, inner)):
            scaled = ive(value(order), value(inner))
            return np.sign(scaled), np.log(abs(scaled)) + abs(value(inner))
        case tree.Call("besselk", (order, inner)):
            return np.ones(1), _log_bessel_k(value(node), abs(value(order)), value(inner))
    return np.sign(value(node)), np.log(abs(value(node)))


def _log_bessel_k(plain: Floats, order: Floats, u: Floats) -> Floats:
    """Where `plain` is out of range, by K(v+1) = K(v-1) + 2v/u K(v), which is stable upwards."""
    from scipy.special import kve

    result = np.log(plain)
    lost = ((plain > SAFE**3) | (plain < SAFE**-3)) & (order <= MAX_BESSEL_ORDER)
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
