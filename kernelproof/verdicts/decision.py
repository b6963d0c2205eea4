"""Run the falsifier and the prover on a claim, and let the checkers decide."""

from contextlib import suppress
from dataclasses import replace
from numbers import Integral

from kernelproof.budget import EXHAUSTION, limited, now, require_timeout
from kernelproof.errors import InputError
from kernelproof.falsify.frequencies import negative_spectrum
from kernelproof.falsify.source import FormulaSource
from kernelproof.falsify.unknowns import falsifier_for
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain, usual_domains, usual_parts
from kernelproof.logic.evidence import status_of
from kernelproof.logic.witness import Witness
from kernelproof.prove.search import Attempt, search_proof
from kernelproof.verdicts.attempts import checked_attempt
from kernelproof.verdicts.verdict import Verdict

_HUGE = 2_000  # coordinates or nodes
_EFFORT_INSIDE = 0.2  # of the prover's usual work
_GLANCE = 0.05  # of the falsifier's usual work
_BESIDE_SPECTRUM = 0.3  # of that work, for points that would show what a spectrum has shown
_GRACE_SECONDS = 0.5  # past the limit, so that even a hurried verdict has its usual wording


def verify_claim(
    claim: Claim,
    timeout: float = 10,
    seed: int = 0,
    source: type[FormulaSource] = FormulaSource,
    start: float | None = None,
) -> Verdict:
    """`timeout` counts from `start`, which is now unless it is given."""
    require_limits(timeout, seed)
    start = now() if start is None else start
    try:
        verdict = _decide(claim, start + timeout, int(seed), source)
    except EXHAUSTION:
        verdict = Verdict("unknown", claim, "Time or memory ran out, as the formula is very large.")
    seconds = now() - start
    timed_out = verdict.status != "proved" and seconds > timeout
    return replace(verdict, seconds=seconds, timeout=timeout, timed_out=timed_out, is_fresh=True)


def require_limits(timeout: object, seed: object) -> None:
    require_timeout(timeout)
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")


def _decide(claim: Claim, deadline: float, seed: int, source: type[FormulaSource]) -> Verdict:
    with limited(deadline + _GRACE_SECONDS):
        falsifier = falsifier_for(claim, seed, deadline, source)
    # For a huge claim even the quick stages are slow, while a proof may be as short as ever.
    is_huge = max(claim.least_dimension, claim.formula.size) > _HUGE
    witness = None if is_huge else falsifier.quick()
    attempt = Attempt(None)
    if witness is None and falsifier.undefined is None:
        attempt = checked_attempt(claim, deadline)
    if attempt.proof:
        return Verdict.of_proof(attempt.proof)
    if witness is None:
        # Points are the plainer evidence, but the search for them could use up the time.
        spectral = None if falsifier.undefined else negative_spectrum(claim, deadline)
        if falsifier.undefined and _is_kernel_inside(claim, deadline):
            effort = _GLANCE
        else:
            effort = _BESIDE_SPECTRUM if spectral and claim.property in ("cnd", "variogram") else 1
        witness = falsifier.thorough(effort) or falsifier.undefined or spectral
    if witness:
        return _worded(claim, witness, deadline + _GRACE_SECONDS)
    reason = f"{attempt.obstacle}; and no counterexample was found among {falsifier.searched}."
    return Verdict("unknown", claim, reason[0].upper() + reason[1:])


def _is_kernel_inside(claim: Claim, deadline: float) -> bool:
    """Whether it is proved on a usual part of its domain, as the cosine is away from the origin.

    Its only fault is then most likely the pair without a value, and a long search is wasted.
    """
    for part in _wide_parts(claim.domain):
        inner = replace(claim, domain=part)
        falsifier = falsifier_for(inner, 0, deadline)
        if falsifier.quick() is None and falsifier.undefined is None:
            return search_proof(inner, deadline, _EFFORT_INSIDE).proof is not None
    return False


def _wide_parts(domain: Domain) -> list[Domain]:
    """The usual parts that keep every direction in which the points of the domain can move."""
    if domain.integer and len(domain.factors) == 1:
        parts = (replace(u, integer=True) for u in usual_domains(domain.dimension) if u.is_solid)
        return [part for part in parts if part != domain and part.within(domain)]
    solid = [factor.is_solid for factor in domain.factors]
    return [part for part in usual_parts(domain) if [f.is_solid for f in part.factors] == solid]


def _worded(claim: Claim, witness: Witness, deadline: float) -> Verdict:
    """The usual reason quotes values, and working them out again may take too long."""
    with suppress(*EXHAUSTION), limited(deadline):
        return Verdict.of_witness(claim, witness)
    reason = f"The checker accepted a witness of the kind {witness.kind!r}."
    return Verdict(status_of(claim, witness), claim, reason, witness=witness)
