"""The equations of a derivation, each as rows in plain text or in LaTeX."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from kernelproof.formula import tree
from kernelproof.formula.printing import to_text
from kernelproof.formula.tree import Expr
from kernelproof.render.latex import to_latex

Row = tuple[str, str, list[str]]  # a left side, a relation, and pieces that must stay whole

_MAX_EXACT_LENGTH = 70  # characters, beyond which a value shows only its decimals


@dataclass(frozen=True)
class Pair:
    """A weight times two brackets."""

    weight: Expr
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Sum:
    """`subject` is a formula, or the name of a kernel. `more` says what is left out."""

    subject: str | Expr
    terms: Sequence[Expr | Pair]
    more: str = ""


@dataclass(frozen=True)
class FeatureList:
    features: Sequence[Expr]
    more: str = ""


@dataclass(frozen=True)
class Definition:
    """name(argument) = formula"""

    name: Expr
    argument: str | None
    formula: Expr


@dataclass(frozen=True)
class GeneralTerm:
    """factor * sqrt(weight) * prod(vector^exponents), and lines that define the weight.

    With a `degree`, the weight is a function of that, times the multinomial coefficient.
    """

    factor: Expr
    vector: Expr
    exponents: Expr
    weight: Expr
    degree: Expr | None
    weights: Sequence[Definition]


@dataclass(frozen=True)
class ErrorBound:
    formula: Expr
    decimal: str | None


@dataclass(frozen=True)
class Value:
    exact: Expr
    decimal: str | None

    @property
    def is_too_long(self) -> bool:
        """To be worth reading, when there are decimals to show instead."""
        return self.decimal is not None and len(to_text(self.exact)) > _MAX_EXACT_LENGTH


@dataclass(frozen=True)
class Values:
    """The point called `name`, and its features."""

    name: str
    point: Sequence[Expr]
    features: Sequence[Value]
    has_more: bool


@dataclass(frozen=True)
class Agreement:
    """The inner product of the features of x and of `other`, beside the kernel's own value."""

    other: str
    inner: Value
    direct: Value
    difference: str | None


@dataclass(frozen=True)
class Composition:
    """A kernel, and its features in both notations."""

    kernel: Expr
    plain: str
    latex: str


Display = (
    Composition | Sum | FeatureList | Definition | GeneralTerm | ErrorBound | Values | Agreement
)


@dataclass(frozen=True)
class Notation:
    show: Callable[[Expr], str]
    decimal: Callable[[str], str]
    phi: str
    numbered: str
    indexed: str
    dot: str
    times: str
    brackets: str
    words: str
    dots: str
    about: str
    at_most: str
    by_degree: str
    by_pattern: str


PLAIN = Notation(
    show=to_text,
    decimal=str,
    phi="φ",
    numbered="φ{}",
    indexed="φ_{}",
    dot="·",
    times="*",
    brackets="({})",
    words="{}",
    dots="...",
    about="≈",
    at_most="≤",
    by_degree="sqrt({w}({j})*{j}!/prod({a}!))*prod({x}^{a})",
    by_pattern="sqrt({w}({a}))*prod({x}^{a})",
)
TYPESET = Notation(
    show=to_latex,
    decimal=lambda text: re.sub(r"e\+?(-?)0*([0-9]+)", r" \\cdot 10^{\1\2}", text),
    phi=r"\varphi",
    numbered=r"\varphi_{{{}}}",
    indexed=r"\varphi_{{{}}}",
    dot=r" \cdot ",
    times=r"\,",
    brackets=r"\left({}\right)",
    words=r"\text{{ {}}}",
    dots=r"\cdots",
    about=r"\approx",
    at_most=r"\leq",
    by_degree=r"\sqrt{{\frac{{{w}({j})\,{j}!}}{{\prod_i {{{a}}}_i!}}}}"
    r"\,\prod_i {{{x}}}_i^{{{{{a}}}_i}}",
    by_pattern=r"\sqrt{{{w}({a})}}\,\prod_i {{{x}}}_i^{{{{{a}}}_i}}",
)


def equation(subject: str, formula: Expr) -> Sum:
    return Sum(subject, tree.operands(formula, "+"))


def rows_of(block: Display, style: Notation) -> list[Row]:
    show, phi = style.show, style.phi
    match block:
        case Sum(subject, terms, more):
            pieces = [_signed(term, style) for term in terms] or ["0"]
            pieces[0] = pieces[0].removeprefix("+ ")
            left = f"{subject}(x, z)" if isinstance(subject, str) else show(subject)
            return [(left, "=", pieces + ["+ " + _omitted(more, style)] * bool(more))]
        case Composition(kernel, plain, latex):
            ((_, _, pieces),) = rows_of(equation("", kernel), style)
            return [
                (f"{phi}(x)", "=", [plain if style is PLAIN else latex]),
                (f"{phi}(x){style.dot}{phi}(z)", "=", pieces),
            ]
        case FeatureList(features, more):
            rows: list[Row] = []
            for position, feature in enumerate(features, 1):
                ((_, _, pieces),) = rows_of(equation("", feature), style)
                rows.append((f"{style.numbered.format(position)}(x)", "=", pieces))
            rows += [("", "", [_omitted(more, style)])] * bool(more)
            return rows or [(f"{phi}(x)", "=", ["()"])]
        case Definition(name, argument, formula):
            is_list = isinstance(formula, tree.Vector)
            pieces = _listed(map(show, formula.children)) if is_list else [show(formula)]
            return [(show(name) + ("" if argument is None else f"({argument})"), "=", pieces)]
        case GeneralTerm(factor, vector, exponents, weight, degree, weights):
            names = {"w": show(weight), "a": show(exponents), "x": show(vector)}
            template = style.by_degree if degree else style.by_pattern
            text = template.format(j=degree and show(degree), **names)
            text = text if factor == tree.ONE else f"{_factor(factor, style)}{style.times}{text}"
            first = f"{style.indexed.format(names['a'])}(x)", "=", [text]
            return [first, *(row for line in weights for row in rows_of(line, style))]
        case ErrorBound(formula, decimal):
            ((_, _, pieces),) = rows_of(equation("", formula), style)
            right = pieces if decimal is None else [style.decimal(decimal)]
            return [("|k(x, z) - p(x, z)|", style.at_most, right)]
        case Values(name, point, features, has_more):
            texts = (
                style.decimal(str(v.decimal)) if v.is_too_long else show(v.exact) for v in features
            )
            sign = style.about if any(value.is_too_long for value in features) else "="
            return [
                (name, "=", _listed(map(show, point))),
                (f"{phi}({name})", sign, _listed([*texts, *[style.dots] * has_more])),
            ]
        case Agreement(other, inner, direct, difference):
            rows = _valued(f"{phi}(x){style.dot}{phi}({other})", inner, style)
            rows += _valued(f"k(x, {other})", direct, style)
            if difference is not None:
                left = style.words.format("difference")
                rows.append((left, style.about, [style.decimal(difference)]))
            return rows


def _omitted(more: str, style: Notation) -> str:
    return f"{style.dots} {style.words.format(f'({more})')}"


def _listed(texts: Iterable[str]) -> list[str]:
    pieces = [text + "," for text in texts] or [","]
    pieces[-1] = pieces[-1][:-1] + ")"
    return ["(" + pieces[0], *pieces[1:]]


def _valued(left: str, value: Value, style: Notation) -> list[Row]:
    exact = style.show(value.exact)
    if value.decimal is None:
        return [(left, "=", [exact])]
    about = style.decimal(value.decimal)
    if value.is_too_long:
        return [(left, style.about, [about])]
    return [(left, "=", [exact, f"{style.about} {about}"])]


def _factor(expr: Expr, style: Notation) -> str:
    is_sum = isinstance(expr, tree.Call) and expr.name in ("+", "neg", "/")
    return style.brackets.format(style.show(expr)) if is_sum else style.show(expr)


def _signed(term: Expr | Pair, style: Notation) -> str:
    if isinstance(term, Pair):
        weight = "" if term.weight == tree.ONE else _factor(term.weight, style) + style.times
        sides = (style.brackets.format(style.show(side)) for side in (term.left, term.right))
        return f"+ {weight}{''.join(sides)}"
    if isinstance(term, tree.Call) and term.name == "neg":
        return "- " + style.show(term).removeprefix("-")
    return "+ " + style.show(term)
