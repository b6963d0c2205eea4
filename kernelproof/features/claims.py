"""What a feature map is asked for: a proved kernel in one dimension, its parameters and points."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from kernelproof.errors import InputError
from kernelproof.formula.assumptions import parse_assumptions, require_satisfiable
from kernelproof.formula.claim import Claim
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.limits import MAX_DIMENSION
from kernelproof.formula.numbers import exact_number, number_text, read_number
from kernelproof.formula.shapes import require_scalar
from kernelproof.kernels.front_door import KernelLike, subject_of
from kernelproof.kernels.subject import Request
from kernelproof.kernels.values import bind, known_values, with_numbers
from kernelproof.trace.refusal import Untraceable
from kernelproof.verdicts.attempts import prove_claim


def proved_claim(
    kernel: KernelLike,
    dim: int | None,
    domain: str | None,
    assume: str | Iterable[str],
    params: Mapping[str, object],
    timeout: float,
) -> Claim:
    """The claim in `dim` dimensions, with fixed parameters put in. Raises unless it is proved."""
    if dim is not None:
        if isinstance(dim, bool) or not isinstance(dim, Integral) or not 1 <= dim <= MAX_DIMENSION:
            raise InputError(f"dim must be a whole number from 1 to {MAX_DIMENSION:,}, not {dim!r}")
        dim = int(dim)
    try:
        reading = subject_of(kernel).read(Request(domain, assume, params, dim))
    except Untraceable as obstacle:
        raise InputError(f"features need a formula, and there is none, as {obstacle}") from None
    claim = reading.claim
    if params.keys() & claim.unknowns.keys():
        claim, params = bind(claim, params), {}
    if dim or not claim.unknowns:
        claim = in_dimension(claim, dim)
    if reading.proof:
        return claim
    claim, _ = with_values(claim, {} if reading.origin else params)  # code was called with them
    verdict = replace(reading, claim=claim).verify(timeout)
    if verdict.status != "unknown" or not _is_proved_in_every_dimension(claim, timeout):
        verdict.require_proved()
    return claim


def with_values(claim: Claim, given: Mapping[str, object]) -> tuple[Claim, dict[str, Fraction]]:
    """Put in the given parameters, and those that the assumptions fix. Others stay symbols."""
    chosen = known_values(claim, given)
    values = {name: exact_number(value, name) for name, value in chosen.items()}
    if not values:
        return claim, values
    texts = claim.assumptions.texts
    equations = [f"{name} = {number_text(value)}" for name, value in values.items()]
    assumptions = parse_assumptions([*texts, *equations])
    require_satisfiable(assumptions, claim.domain.dimension, claim.least_dimension)
    # A condition that ties a value to a symbol still needs the equation beside it.
    mentioned = {text: parse_assumptions(text, assumptions.declared).names for text in texts}
    if all(names <= values.keys() or names.isdisjoint(values) for names in mentioned.values()):
        assumptions = parse_assumptions([t for t in texts if mentioned[t].isdisjoint(values)])
    return Claim(with_numbers(claim.formula, chosen), claim.domain, assumptions), values


def exact_point(point: ArrayLike, claim: Claim) -> list[Fraction]:
    entries = np.asarray(point, dtype=object).ravel()
    values = [
        read_number(entry) if isinstance(entry, str) else exact_number(entry, "a coordinate")
        for entry in entries
    ]
    shown = f"({', '.join(map(number_text, values[:8]))}{', ...' * (len(values) > 8)})"
    if len(values) != claim.least_dimension:
        raise InputError(
            f"the point {shown} has {len(values)} coordinate(s), "
            f"but the map takes {claim.least_dimension}"
        )
    if not claim.domain.contains(values):
        raise InputError(f"the point {shown} is outside {claim.domain}")
    return values


def in_dimension(claim: Claim, dim: int | None) -> Claim:
    own = claim.domain.dimension
    if dim is None and own is None:
        raise InputError(
            "the features depend on the number of inputs: give it as dim=2 in Python, or --dim 2"
        )
    if own is not None and dim in (None, own):
        return replace(claim, formula=from_the_start(claim.formula, own))
    if own is not None or dim is None or dim < claim.least_dimension:
        needed = own or f"at least {claim.least_dimension}"
        raise InputError(f"the kernel on {claim.domain} takes {needed} input(s), not {dim}")
    require_scalar(claim.formula, dim)
    require_satisfiable(claim.assumptions, dim, dim)
    formula = from_the_start(claim.formula, dim)
    return replace(claim, formula=formula, domain=claim.domain.with_dimension(dim))


def _is_proved_in_every_dimension(claim: Claim, timeout: float) -> bool:
    """The wider claim can be the easier one to prove, as its sums are not written out."""
    try:
        require_scalar(claim.formula, None)
        wider = replace(claim, domain=claim.domain.with_dimension(None))
    except InputError:
        return False
    return prove_claim(wider, timeout) is not None
