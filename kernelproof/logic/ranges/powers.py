"""Monotonicity in powers: the square of a kernel is one, so if k^p fails, k^(p/2) does too."""

from dataclasses import replace

from kernelproof.budget import Budget
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import require_defined
from kernelproof.logic.ranges.spans import Family, Span
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import context_of


def octave(family: Family, span: Span, top: Expr) -> tuple[Family, Span]:
    """The values from top/2 up to `top`. Doubling leads there from every value in the span."""
    claim, name = family.claim, family.vary
    need(claim.property in ("psd", "strict"), "the property is kept by products")
    need(not family.is_integer and not family.held, "the exponent is real, and tied to nothing")
    need(tree.as_rational(top) is not None, "the top of the octave is a rational number")
    is_inside = span.low is not None and family.order(span.low, tree.ZERO) <= {
        1,
        int(span.closed[0]),
    }
    is_inside = is_inside and span.high is not None and family.order(top, span.high) <= {1}
    need(is_inside, "the span lies between 0 and the top of the octave")
    # A doubled value need not be admitted, so nothing that is assumed of the exponent is used.
    texts, declared = claim.assumptions.texts, claim.assumptions.declared
    each = [(text, parse_assumptions(text, declared).names) for text in texts]
    need(all(names == {name} for _, names in each if name in names), "its bounds stand alone")
    is_free = not any(name in condition.names for condition in claim.assumptions.conditions)
    need(is_free, "no condition ties an unknown to the exponent")
    kept = [text for text, names in each if name not in names]
    claim = replace(claim, assumptions=parse_assumptions([*kept, f"{name} > 0"]))
    at = context_of(claim.domain, claim.assumptions, Budget())
    require_defined(at, claim.formula)
    exponent = tree.Param(name)
    doubled = tree.substitute(claim.formula, {exponent: tree.multiply(tree.TWO, exponent)})
    is_power = same_function(at, doubled, tree.power(claim.formula, tree.TWO))
    need(is_power, f"doubling {name} squares the formula")
    return replace(family, claim=claim), Span(tree.divide(top, tree.TWO), top, (True, False))
