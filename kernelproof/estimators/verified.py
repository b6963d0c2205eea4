"""From an estimator's `kernel` argument and its data to a verdict about that kernel."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from scipy.sparse import issparse

from kernelproof.algebra.basic import RBF, Linear, Polynomial
from kernelproof.algebra.kernel import Kernel
from kernelproof.budget import now
from kernelproof.errors import (
    FormulaError,
    InputError,
    KernelproofWarning,
    NotAKernelError,
    UnprovedKernelError,
)
from kernelproof.estimators.domains import domains_holding, proof_by_blocks
from kernelproof.estimators.outside import ScaledRange, clipping_advice, how_far
from kernelproof.falsify.search import Falsifier
from kernelproof.falsify.source import FormulaSource
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import BOX, Domain, parse_domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import require_scalar
from kernelproof.kernels.front_door import KernelLike, subject_of
from kernelproof.kernels.standard import Chi2, Laplacian
from kernelproof.kernels.subject import Reading, Request, Subject
from kernelproof.kernels.values import bind
from kernelproof.logic.proof import Proof
from kernelproof.tables.decide import verify_table
from kernelproof.tiles.points import Rows, dense_chunks, rows_outside
from kernelproof.tiles.rows import RowError
from kernelproof.verdicts.attempts import checked_attempt
from kernelproof.verdicts.decision import verify_claim
from kernelproof.verdicts.verdict import Verdict

NAMES = ("rbf", "poly", "linear", "sigmoid", "precomputed")
PAIRWISE_NAMES = ("polynomial", "laplacian", "cosine", "chi2")  # which KernelRidge takes too


def named_kernel(name: str, gamma: float, degree: int, coef0: float) -> Kernel | str:
    """scikit-learn's kernels. Those that need not be valid become formulas, to be verified."""
    if name == "rbf":
        return RBF(gamma=gamma)
    if name == "linear":
        return Linear()
    if name in ("laplacian", "chi2"):
        return Laplacian(gamma) if name == "laplacian" else Chi2(gamma)
    if name == "cosine":
        return Linear().normalized()  # which is 0 at a row of zeros, as scikit-learn's is
    if name != "sigmoid" and coef0 >= 0:
        return Polynomial(degree, coef0, gamma)
    inner = f"({float(gamma)!r}*dot(x,z) + ({float(coef0)!r}))"
    return f"tanh{inner}" if name == "sigmoid" else f"{inner}^{degree}"


def scale_gamma(rows: Rows, weights: Floats) -> float:
    """1 / (columns * variance), counting a row as often as its weight says."""
    shares = weights / (weights.sum() * rows.shape[1])
    with np.errstate(all="ignore"):
        mean = float(shares @ (rows @ np.ones(rows.shape[1])))
        if issparse(rows):
            variance = shares @ (rows.power(2) @ np.ones(rows.shape[1])) - mean * mean
        else:
            gaps = (chunk - mean for chunk in dense_chunks(rows))
            variance = shares @ np.concatenate([np.einsum("ij,ij->i", g, g) for g in gaps])
        varies = variance > 1e-12 * mean * mean or rows.min() < rows.max()
        gamma = 1 / (rows.shape[1] * variance) if varies else 1.0
    if not 0 < gamma < np.inf:
        raise InputError(
            "the variance of the data is beyond the range of floats; scale the columns"
        )
    return float(f"{gamma:.12g}")  # so that standardised data gives 0.1, not 0.10000000000000002


def verdict_for(
    kernel: KernelLike,
    rows: Rows,
    domain: str | None,
    assume: str | Iterable[str],
    values: Mapping[str, float],
    timeout: float,
) -> Verdict:
    """What has no domain and no proof is tried on each usual domain that holds the rows.

    Raises `Untraceable` for code that has no formula.
    """
    width = rows.shape[1]
    subject = subject_of(kernel)
    request = Request(domain, assume, values, width, chooses_domain=True, timeout=timeout)
    if request.domain is not None:
        _require_width(parse_domain(request.domain), width)
    if domain is None and not isinstance(kernel, Kernel):
        request = replace(request, candidates=tuple(domains_holding(rows)))
    return _verdict(subject, request, rows)


def _verdict(subject: Subject, request: Request, rows: Rows) -> Verdict:
    reading = _read(subject, request)
    claim = _bound(reading.claim, request.values or {})
    reading = replace(reading, claim=claim)
    if request.domain is None and reading.proof is None:
        # A trace holds only on the domain that it was made for.
        domains = [d for d in request.candidates if not reading.origin or d.within(claim.domain)]
        return reading.explained(
            _on_usual_domains(claim, rows, domains, request.timeout, reading.source)
        )
    _require_width(claim.domain, rows.shape[1], claim)
    return reading.verify(request.timeout)


def _read(subject: Subject, request: Request) -> Reading:
    try:
        return subject.read(request)
    except FormulaError as error:
        if request.domain is not None:
            raise
        # A fault of the formula alone is reported as it is.
        subject.read(Request(assume=request.assume, warns=False))
        raise InputError(f"the data has {request.dimension} column(s), and {error.cause}") from None


def _on_usual_domains(
    claim: Claim, rows: Rows, usual: list[Domain], timeout: float, source: type[FormulaSource]
) -> Verdict:
    timed_out = False

    def prove(domain: Domain) -> Proof | None:
        nonlocal timed_out
        deadline, own = now() + timeout, replace(claim, domain=domain)
        if not domain.within(usual[0]):
            return None
        if domain != usual[0]:  # the first mostly has a proof; the others often fail at a glance
            falsifier = Falsifier(own, 0, deadline)
            if falsifier.quick() or falsifier.undefined:
                return None
        proof = checked_attempt(own, deadline).proof
        timed_out |= proof is None and now() > deadline  # a wider domain may have been missed
        return proof

    proof = next(filter(None, map(prove, usual)), None)
    if proof := proof or proof_by_blocks(claim.formula, rows, prove):
        verdict = Verdict.of_proof(proof)
    else:
        verdict = _failure([replace(claim, domain=domain) for domain in usual], timeout, source)
    return replace(verdict, timed_out=timed_out or verdict.timed_out)


def _bound(claim: Claim, values: Mapping[str, float]) -> Claim:
    """`bind`, with advice that fits an estimator."""
    for name in claim.parameters:
        if name not in values and claim.assumptions.interval(name).only_value is None:
            raise InputError(
                f'the parameter {name} needs a value: --assume "{name} = 1" on the command line, '
                f'or kernel_params={{"{name}": 1}} in Python'
            )
    return bind(claim, values)


def _failure(claims: list[Claim], timeout: float, source: type[FormulaSource]) -> Verdict:
    """A witness on the narrowest box rules out every wider one too."""
    boxes = [claim for claim in claims if claim.domain.shape == BOX]
    verdict = verify_claim(boxes[-1], timeout, source=source)
    if verdict.status == "undefined" and claims[-1] is not boxes[-1]:
        return verify_claim(claims[-1], timeout, source=source)
    return verdict


def _require_width(domain: Domain, width: int, claim: Claim | None = None) -> None:
    if domain.dimension not in (None, width):
        advice = (
            f"; {domain.with_dimension(width)} would fit" if domain.has_dimension(width) else ""
        )
        raise InputError(
            f"the data has {width} column(s), but the kernel's domain {domain} has "
            f"{domain.dimension}{advice}"
        )
    if claim is not None:
        if width < claim.least_dimension:
            raise InputError(
                f"the data has {width} column(s), but the kernel needs {claim.least_dimension}"
            )
        require_scalar(claim.formula, width)


def require_verified(
    verdict: Verdict, rows: Rows, allow_unverified: bool, scaled: ScaledRange | None = None
) -> bool:
    """Whether a proof covers these rows. If not, raise, or warn if that is allowed."""
    if not allow_unverified:
        verdict.require_proved()
    formula = verdict.formula if verdict.is_black_box else short_text(verdict.claim.formula)
    if verdict.status != "proved":
        _warn_unverified(f"the verdict on {formula} is {verdict.status!r}")
        return False
    domain = verdict.claim.domain
    outside = rows_outside(domain, rows)
    if not len(outside):
        return True
    where = f"outside {verdict.domain}, where {formula} is proved to be a kernel"
    if not allow_unverified:
        strays = rows[outside]
        detail = how_far(domain, strays) + clipping_advice(domain, strays, scaled)
        others = f" (and so are {len(outside) - 1:,} more)" if len(outside) > 1 else ""
        raise RowError(f"{{}} is {where}{others}, {detail}", outside[:1])
    _warn_unverified(f"{len(outside):,} row(s) are {where}")
    return False


def require_square(table: Rows) -> None:
    if table.shape[0] != table.shape[1]:
        raise InputError(
            f"a precomputed table must be square, not {table.shape[0]} × {table.shape[1]}"
        )


def require_psd_table(table: Floats, allow_unverified: bool) -> bool:
    """Like `require_verified`, for a precomputed Gram matrix."""
    require_square(table)
    verdict = verify_table(table)
    if verdict.status in ("psd", "psd_within_rounding"):
        return True
    if not allow_unverified:
        error = NotAKernelError if verdict.status == "not_psd" else UnprovedKernelError
        raise error(str(verdict), verdict)
    _warn_unverified(f"the verdict on the precomputed table is {verdict.status!r}")
    return False


def _warn_unverified(cause: str) -> None:
    message = f"going ahead unverified: {cause}, so the model may not be a maximum-margin one"
    warnings.warn(message, KernelproofWarning, stacklevel=4)
