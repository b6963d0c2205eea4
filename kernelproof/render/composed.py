"""Feature maps that are put together from other maps, as plain text and as LaTeX."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kernelproof.formula import tree
from kernelproof.formula.printing import to_text
from kernelproof.formula.tree import Expr
from kernelproof.render.latex import to_latex


@dataclass(frozen=True)
class Own:
    """The map of the unknown kernel with this name."""

    name: str


@dataclass(frozen=True)
class Formula:
    expr: Expr


@dataclass(frozen=True)
class Joined:
    parts: tuple["Features", ...]


@dataclass(frozen=True)
class Tensor:
    parts: tuple["Features", ...]


@dataclass(frozen=True)
class Power:
    base: "Features"
    exponent: Expr


@dataclass(frozen=True)
class Series:
    """All tensor powers, each times the root of 1/m!, or else of a coefficient c_m."""

    base: "Features"
    is_exponential: bool


@dataclass(frozen=True)
class Scaled:
    factor: Expr
    base: "Features"


@dataclass(frozen=True)
class At:
    base: "Features"
    point: Expr


@dataclass(frozen=True)
class Added:
    """Maps into one space, each with its weight."""

    terms: tuple[tuple[Expr, "Features"], ...]


Features = Added | Own | Formula | Joined | Tensor | Power | Series | Scaled | At


class Written(NamedTuple):
    plain: str
    latex: str


def written(features: Features, point: Expr = tree.X, levels: int = 0) -> Written:
    """`levels` counts the series around it, each of which has an index of its own."""

    def operand(part: Features, inner: int = levels) -> Written:
        text = written(part, point, inner)
        return text if _is_whole(part) else _bracketed(text)

    match features:
        case Own(name):
            subscript = to_latex(tree.Param(name))
            return Written(
                f"φ_{name}({to_text(point)})",
                rf"\varphi_{{{subscript}}}\left({to_latex(point)}\right)",
            )
        case Formula(expr):
            value = tree.substitute(expr, {tree.X: point})
            return Written(to_text(value), to_latex(value))
        case At(base, inner_point):
            return written(base, tree.substitute(inner_point, {tree.X: point}), levels)
        case Added(terms):
            plain, latex = _listed((_signed(*term, point, levels) for term in terms), " ", " ")
            return Written(plain.removeprefix("+ "), latex.removeprefix("+ "))
        case Joined():
            return _bracketed(_listed(blocks(features, point, levels), ", ", r",\; "))
        case Tensor(parts):
            return _listed(map(operand, parts), " ⊗ ", r" \otimes ")
        case Scaled(factor, base):
            return _listed([operand(Formula(factor)), operand(base)], "*", r"\,")
        case Power(base, exponent):
            text, times = operand(base), operand(Formula(exponent))
            return Written(
                f"{text.plain}^⊗{times.plain}", rf"{text.latex}^{{\otimes {times.latex}}}"
            )
        case Series(base, is_exponential):
            text, m = operand(base, levels + 1), "m" + "'" * levels
            plain, latex = f"{text.plain}^⊗{m}", rf"{text.latex}^{{\otimes {m}}}"
            if is_exponential:
                plain, latex = f"{plain}/sqrt({m}!)", rf"\frac{{{latex}}}{{\sqrt{{{m}!}}}}"
            else:
                plain, latex = f"sqrt(c_{m})*{plain}", rf"\sqrt{{c_{{{m}}}}}\,{latex}"
            return Written(
                f"({plain} for {m} = 0, 1, ...)", rf"\left({latex}\right)_{{{m} \geq 0}}"
            )


def blocks(features: Features, point: Expr = tree.X, levels: int = 0) -> list[Written]:
    """The parts that are concatenated."""
    if isinstance(features, Joined):
        return [block for part in features.parts for block in blocks(part, point, levels)]
    return [written(features, point, levels)]


def _signed(weight: Expr, part: Features, point: Expr, levels: int) -> Written:
    is_negated = isinstance(weight, tree.Call) and weight.name == "neg"
    size = weight.children[0] if is_negated else weight
    texts = written(part if size == tree.ONE else Scaled(size, part), point, levels)
    return Written(*(f"{'-' if is_negated else '+'} {text}" for text in texts))


def _is_whole(features: Features) -> bool:
    """Whether it needs no brackets as a factor or a base."""
    match features:
        case At(Formula(), _):
            return False
        case At(base, _):
            return _is_whole(base)
        case Formula(tree.Call(name)):
            return name.isalpha() and name != "neg"
        case Formula(expr):
            return not (isinstance(expr, tree.Unknown) and expr.is_matrix)
    return isinstance(features, Own | Joined | Series)


def _bracketed(text: Written) -> Written:
    return Written(f"({text.plain})", rf"\left({text.latex}\right)")


def _listed(texts: Iterable[Written], plain: str, latex: str) -> Written:
    plains, latexes = zip(*texts, strict=True)
    return Written(plain.join(plains), latex.join(latexes))
