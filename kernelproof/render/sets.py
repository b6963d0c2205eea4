"""Assumptions and sets of numbers as LaTeX."""

import re

from kernelproof.formula.parser import Parser, parse_term
from kernelproof.formula.tokens import split_outside_brackets, tokenize
from kernelproof.formula.unknowns import Declared
from kernelproof.render.latex import chain_latex, to_latex


def condition_latex(text: str, declared: Declared) -> str:
    name, _, where = text.partition(" in ")
    if where:
        return rf"{to_latex(parse_term(name, declared=declared))} \in {set_latex(where)}"
    chain = Parser(text, tokenize(text), declared=declared).chain()
    return chain_latex(chain.relations, chain.operands)


def set_latex(text: str) -> str:
    if found := re.fullmatch(r"([\[(])(.+)([\])])(?:\^(\w+))?", text):
        opening, ends, closing, exponent = found.groups()
        low, high = split_outside_brackets(ends, ",")
        base = rf"\left{opening}{_end_latex(low)},{_end_latex(high)}\right{closing}"
    else:
        name, _, exponent = text.partition("^")
        base = rf"\left\{{{name[1:-1]}\right\}}" if name[0] == "{" else rf"\mathbb{{{name}}}"
    return f"{base}^{{{exponent}}}" if exponent else base


def _end_latex(text: str) -> str:
    return text.replace("inf", r"\infty") if text.endswith("inf") else to_latex(parse_term(text))
