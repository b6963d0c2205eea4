"""A claim, typeset."""

from html import escape

from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import BOX, Domain
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Param
from kernelproof.render.latex import to_latex
from kernelproof.render.scope import stated_conditions, unknowns_by_kind
from kernelproof.render.sets import condition_latex, set_latex
from kernelproof.report.mathml import typeset, typeset_latex

_MOST_CHARACTERS = 2_000


def statement(subject_markup: str, finding: str, domain_markup: str) -> str:
    return (
        f'<span class="kp-subject">{subject_markup}</span> '
        f'<span class="kp-finding">{escape(finding)} on {domain_markup}</span>'
    )


def domain_view(domain: Domain) -> str:
    if len(domain.factors) > 1:
        return " × ".join(
            _factor_view(factor, domain.least_dimension - 1) for factor in domain.factors
        )
    if domain.shape != BOX:
        return f"{domain.shape.phrase} {domain_view(Domain(dimension=domain.dimension))}"
    return typeset_latex(set_latex(str(domain)))


def _factor_view(factor: Domain, others: int) -> str:
    """`others` counts the coordinates that a factor of every dimension leaves to the rest."""
    box = factor if factor.shape == BOX else Domain(dimension=factor.dimension)
    latex = set_latex(str(box))
    view = typeset_latex(latex if factor.dimension else latex.removesuffix("}") + f"-{others}}}")
    return view if factor.shape == BOX else f"({factor.shape.phrase} {view})"


def conditions(claim: Claim, quantifier: str) -> str:
    """The parameters, so that a mistyped name does not pass unseen."""
    assumptions = claim.assumptions
    free = [name for name in claim.parameters if name not in assumptions.names]
    listed = [
        *(condition_latex(text, assumptions.declared) for text in stated_conditions(claim)),
        *(rf"{to_latex(Param(name))} \in \mathbb{{R}}" for name in free),
    ]
    if claim.domain.dimension is None and claim.least_dimension > 1:
        listed.append(rf"n \geq {claim.least_dimension}")
    parts = [
        f"{noun} {' and '.join(typeset(Param(name)) for name in names)}"
        for noun, names in unknowns_by_kind(claim).items()
    ]
    parts += map(typeset_latex, listed)
    if not parts:
        return ""
    return f'<p class="kp-scope">{quantifier} {", ".join(parts)}</p>'


def _as_read(claim: Claim) -> str:
    """The formula in the form that can be pasted into a command."""
    text = escape(short_text(claim.formula, _MOST_CHARACTERS))
    return f'<p class="kp-source"><code>{text}</code></p>'


def claim_parts(claim: Claim, finding: str, quantifier: str) -> tuple[str, str, str]:
    """The heading and the lines below it."""
    heading = statement(typeset(claim.formula), finding, domain_view(claim.domain))
    return heading, conditions(claim, quantifier), _as_read(claim)
