"""A similarity formula as people type it, with guards against reading it as another formula."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.inputs import with_standard_inputs
from kernelproof.formula.parser import Parser, require_readable_text
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import (
    FixedDimensionError,
    counts_from_end,
    follows_inputs,
    least_dimension,
    length,
    require_scalar,
    shortfall,
)
from kernelproof.formula.tokens import Token, tokenize
from kernelproof.formula.tree import Expr
from kernelproof.formula.unknowns import Declared, point_lengths, usual_kind


@dataclass(frozen=True)
class Reading:
    formula: Expr
    domain: Domain
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    roles: Mapping[str, str]


def read_formula(
    text: str, domain: Domain | None = None, declared: Declared | None = None
) -> Reading:
    """Parse k(x, z), and choose its domain if none is given."""
    renamed = with_standard_inputs(text, tokenize(text), domain)
    tokens = renamed.tokens
    if tokens[0].kind == "end":
        raise FormulaError("the formula is empty")
    _refuse_mixed_numbering(text, tokens)
    parser = Parser(text, tokens, domain.dimension if domain else None, declared)
    formula = parser.whole()
    require_readable_text(formula)
    _require_inputs(formula)
    chosen = domain or default_domain(formula)
    for expr, token in parser.barred.values():
        if length(expr, chosen.dimension) != 1:
            inner = short_text(expr.children[0])
            raise parser.error(
                f"|{inner}| of a vector is ambiguous; write norm({inner}) for its length, "
                f"norm({inner}, 1) for the sum of absolute values, or abs({inner}) per coordinate",
                token,
            )
    require_scalar(formula, chosen.dimension)
    warnings = _doubts(formula)
    if domain is None:
        warnings += _doubts_about_default(
            formula, chosen, [expr for expr, _ in parser.barred.values()]
        )
    return Reading(formula, chosen, tuple(warnings), renamed.notes, renamed.roles)


def read_function(text: str) -> Expr:
    """Parse a scalar or vector function of the one point x."""
    tokens = tokenize(text)
    _refuse_mixed_numbering(text, tokens)
    parser = Parser(text, tokens)
    expr = parser.whole()
    if expr.has_unknowns:
        raise FormulaError(f"unknown function {tree.unknowns(expr)[0].name}; write its formula")
    if "z" in expr.inputs:
        raise FormulaError(f"{short_text(expr)} must be a function of x alone")
    for barred, token in parser.barred.values():
        if shortfall(barred) is not None:
            raise parser.error("|...| of a vector is ambiguous; write norm(...) or abs(...)", token)
    return expr


def default_domain(formula: Expr) -> Domain:
    """R^n if vectors are reduced or counted from the end; else the least dimension that fits."""
    try:
        length(formula, None)
    except FixedDimensionError as error:
        return Domain(dimension=error.dimension)
    if counts_from_end(formula) or (_reduces_inputs(formula) and not _indexes_inputs(formula)):
        return Domain()
    if formula.has_unknowns and not _indexes_inputs(formula):
        with suppress(FormulaError):
            require_scalar(formula, None)
            point_lengths(formula, (), None)
            return Domain()
    return Domain(dimension=least_dimension(formula))


def _reduces_inputs(formula: Expr) -> bool:
    reductions = (node for node in tree.walk(formula) if isinstance(node, tree.Reduce))
    return any(follows_inputs(arg) for node in reductions for arg in node.args)


def _indexes_inputs(formula: Expr) -> bool:
    return any(isinstance(n, tree.Select) and follows_inputs(n.vector) for n in tree.walk(formula))


def _refuse_mixed_numbering(text: str, tokens: list[Token]) -> None:
    numbered = next((t for t in tokens if re.fullmatch("[xz]_?0*[1-9][0-9]{0,8}", t.text)), None)
    indexed = any(a.text in ("x", "z") and b.text == "[" for a, b in pairwise(tokens))
    if numbered and indexed:
        letter, position = numbered.text[0], int(numbered.text[1:].lstrip("_"))
        raise FormulaError(
            f"{numbered.text} counts from 1 and {letter}[...] from 0, so mixing them is "
            f"ambiguous; write {letter}[{position - 1}] or {letter}[{position}]",
            text,
            numbered.column,
        )


def _require_inputs(formula: Expr) -> None:
    names = tree.parameters(formula)
    if not names or formula.inputs:
        return
    if kernels := [name for name in names if usual_kind(name) == "kernel"]:
        raise FormulaError(
            f"the formula uses neither x nor z; for an unknown kernel, write {kernels[0]}(x, z)"
        )
    distance = tree.Reduce("norm", (tree.subtract(tree.X, tree.Z),))
    meant: list[Expr] = [tree.X, tree.Z] if len(names) > 1 else [distance]
    chosen = names[-len(meant) :]
    guess = tree.substitute(formula, dict(zip(map(tree.Param, chosen), meant, strict=True)))
    raise FormulaError(
        f"the formula uses neither input, x or z, so {', '.join(names)} would be constant; "
        f"did you mean {short_text(guess)}?"
    )


def _doubts(formula: Expr) -> list[str]:
    doubts = []
    for node in tree.walk(formula):
        if isinstance(node, tree.Call) and node.name == "gamma" and _is_difference(node.args[0]):
            inner = short_text(node.args[0])
            doubts.append(
                f"gamma({inner}) is read as Euler's gamma function; "
                f"for a parameter, write gamma*({inner})"
            )
    if len(formula.inputs) == 1:
        (missing,) = {"x", "z"} - formula.inputs
        doubts.append(f"the formula does not use {missing}; the two inputs are x and z")
    if "y" in tree.parameters(formula):
        doubts.append("y is read as a parameter, because z occurs too")
    return doubts


def _is_difference(expr: Expr) -> bool:
    subtracted = [
        t for t in tree.operands(expr, "+") if isinstance(t, tree.Call) and t.name == "neg"
    ]
    return any(term.inputs for term in subtracted) or isinstance(expr, tree.Reduce)


def _doubts_about_default(formula: Expr, domain: Domain, barred: list[Expr]) -> list[str]:
    for expr in barred:
        if follows_inputs(expr):
            inner = short_text(expr.children[0])
            return [
                f"|{inner}| is read as one-dimensional, on R; "
                f"for vectors write norm({inner}), or give a domain"
            ]
    if domain.dimension and _reduces_inputs(formula) and _indexes_inputs(formula):
        return [f"the domain is {domain}, the smallest that fits the indexes; R^n covers them all"]
    return []
