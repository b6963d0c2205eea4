"""From a kernel to the kind of feature map that it has."""

import re
from collections.abc import Iterable

from kernelproof.errors import InputError
from kernelproof.features.claims import proved_claim
from kernelproof.features.composed import ComposedMap
from kernelproof.features.finite.base import FeatureMap
from kernelproof.features.finite.map import FiniteMap
from kernelproof.features.series.infinite_rank import is_infinite
from kernelproof.features.series.map import SeriesMap, require_truncation
from kernelproof.features.series.search import find_series
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.printing import short_text
from kernelproof.kernels.front_door import KernelLike
from kernelproof.kernels.subject import proof_of
from kernelproof.logic.maps.functions import NotSeparable
from kernelproof.verdicts.decision import verify_claim


def feature_map(
    kernel: KernelLike,
    /,
    dim: int | None = None,
    domain: str | None = None,
    assume: str | Iterable[str] = (),
    *,
    order: int | None = None,
    radius: float | None = None,
    timeout: float = 10,
    **params: float,
) -> FeatureMap:
    """The map φ with dot(φ(x), φ(z)) = k(x, z), on `dim` inputs.

    Args:
        kernel: A formula, a catalog name, a `Kernel`, or anything else that `verify` reads as a
            formula. It is proved first.
        dim: The number of inputs. Needed unless the formula or the domain fixes it.
        domain: Where the inputs lie, as for `verify`. On bits, a sphere or a simplex the map may be
            shorter, and then holds only there.
        assume: Conditions on the parameters, such as "c >= 0".
        order: For a power series, the highest power to keep, up to 200. A finite map ignores it.
        radius: How far from the origin a truncation's `error_bound` must hold. By default 1, or
            what the series and the domain allow.
        timeout: The most seconds for each proof.
        **params: Values of parameters. Those that get none stay in the features as symbols.

    Returns:
        A `FeatureMap`. That of a series without `order` has no last feature: iterate over it, or
        call `truncated`. With unknowns, its `features` are written in terms of their own maps.

    Raises:
        NotAKernelError: If the kernel is refuted.
        UnprovedKernelError: If it is neither proved nor refuted.
        InputError: If no closed form or no bound is found, or the map is too large to derive.

    >>> feature_map("(dot(x,z) + c)^2", dim=2, assume="c >= 0").features
    ['c', 'sqrt(2*c)*x1', 'sqrt(2*c)*x2', 'x1^2', 'sqrt(2)*x1*x2', 'x2^2']
    >>> feature_map("(dot(x,z) + 1)^3", dim=100).count
    176851
    >>> feature_map("cos(x - z)").features
    ['cos(x1)', 'sin(x1)']
    >>> feature_map("exp(x*z)", order=2, radius=0.5).error_bound
    0.00278
    """
    # A formula's own parameter of one of these names comes first.
    words = re.findall(r"[A-Za-z]\w*", kernel) if isinstance(kernel, str) else []
    if order is not None and "order" in words:
        params["order"], order = order, None
    if radius is not None and "radius" in words:
        params["radius"], radius = radius, None
    require_truncation(order, radius)
    claim = proved_claim(kernel, dim, domain, assume, params, timeout)
    if claim.unknowns:
        return ComposedMap(proof_of(verify_claim(claim, timeout)))
    return map_of(claim, order, radius, timeout)


def map_of(
    claim: Claim, order: int | None, radius: float | None, timeout: float
) -> FiniteMap | SeriesMap:
    """For a claim in one dimension that is already proved."""
    if claim.unknowns:
        raise InputError(f"the features have no values while {min(claim.unknowns)} may be anything")
    if names := tree.opaque_functions(claim.formula):
        raise InputError(f"{names[0]} is a Python function, which has no formula to expand")
    _require_known_degree(claim)
    series = find_series(claim, timeout)
    if not (series and is_infinite(series)):
        try:
            return FiniteMap(claim)
        except InputError as error:
            if not series and not isinstance(error, NotSeparable):
                raise
    if series:
        whole = SeriesMap(series)
        return whole if order is None else whole.truncated(order, radius)
    raise InputError(
        f"{short_text(claim.formula)} is a kernel, but no closed form was found for its features: "
        "neither a finite sum of products f(x)*f(z) nor a power series in one. In Python, "
        "kernelproof.NystromFeatures approximates any kernel, and "
        "kernelproof.RandomFourierFeatures a function of x - z"
    )


def _require_known_degree(claim: Claim) -> None:
    for node in tree.walk(claim.formula):
        match node:
            case tree.Call("^", (base, exponent)) if len(base.inputs) == 2 and not exponent.inputs:
                for name in filter(claim.assumptions.is_integer, tree.parameters(exponent)):
                    raise InputError(
                        f"the features of {short_text(claim.formula)} depend on the exponent "
                        f'{short_text(exponent)}; give it a value, as in --assume "{name} = 2"'
                    )
