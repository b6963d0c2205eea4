"""The steps from a kernel to its power series and their general terms, for a reader."""

from collections.abc import Iterator
from dataclasses import replace

from kernelproof.features.finite.derivation import Step
from kernelproof.features.finite.general import by_degree, degree_name
from kernelproof.features.finite.map import FiniteMap
from kernelproof.features.finite.writing import renumbered
from kernelproof.features.forms import unused_name
from kernelproof.features.series.closed_form import general_coefficient
from kernelproof.features.series.taylor import Taylor
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.series import INNER_PRODUCT, Part, Product, Series
from kernelproof.render.equations import Definition, Sum, equation

_SHOWN_DEGREES = range(6)


def series_steps(series: Series) -> Iterator[Step]:
    if series.formula != series.claim.formula:
        action = "Split off what depends on x alone or on z alone."
        if all(part.factor == tree.ONE for part in series.parts):
            action = "Write the kernel in terms of simpler ones."
        yield [action, equation("k", renumbered(series.formula))]
    for part in series.parts:
        t = part.variable
        terms = tree.operands(Product([part]).polynomial(_SHOWN_DEGREES, [t]), "+")
        yield [
            f"Expand `{_text(part.function)}` in powers of the kernel "
            f"`{t.name} = {_text(part.inner)}`. It is proved that no coefficient is negative.",
            Sum(part.function, terms, "and so on"),
        ]


def general_steps(series: Series) -> Iterator[Step]:
    for product in series.products:
        sources = [f"`{_text(product.cofactor)}`"] * (product.cofactor != tree.ONE)
        if len(product.parts) > 1:
            sources.append(f"each of the next {len(product.parts)} series")
        elif sources:
            sources.append("the next series")
        if sources:
            yield [f"Multiply one feature of {' and one of '.join(sources)}, in every way."]
        yield from (_general_term(series.claim, part) for part in product.parts)
    if series.rest != tree.ZERO:
        yield [f"The features of `{_text(series.rest)}` come in addition."]


def _general_term(claim: Claim, part: Part) -> Step:
    closed = general_coefficient(Taylor(claim, part), degree_name(claim))
    known = [] if closed else [(j, part.coefficient(j)) for j in _SHOWN_DEGREES]
    span = "is any whole number"
    if not closed:
        span += (
            f" (the weight is the derivative of that order of `{_text(part.function)}` at 0, "
            "over its factorial)"
        )
    if part.inner == INNER_PRODUCT:
        return by_degree(claim, part.factor, tree.X, closed, known, span)
    u = unused_name("u", claim)
    inner = tree.Vector(tuple(FiniteMap(replace(claim, formula=part.inner)).trees()))
    return [
        *by_degree(claim, part.factor, u, closed, known, span),
        f"Here `{u.name}` holds the features of `{_text(part.inner)}`.",
        Definition(u, None, inner),
    ]


def _text(expr: Expr) -> str:
    return short_text(renumbered(expr))
