"""The left side of a formula, which says what its inputs are called."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from kernelproof.errors import FormulaError
from kernelproof.formula.inputs import SPECTRUM, names_spectrum
from kernelproof.latex.shape.layout import Tokens, has, levels, spelling, split, trimmed
from kernelproof.latex.shape.parser import parse
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.syntax import Node, Symbol, symbols
from kernelproof.latex.shape.tokens import Token

_MOMENTS = ("cov", "corr", "cor", "e")
_LAGS = ("h", "r", "d", "tau")
_TIME_LAGS = ("u", "t", "tau")


@dataclass(frozen=True)
class Head:
    """It may name nothing, as `K_{ij}` does."""

    name: str
    inputs: tuple[Symbol, ...] = ()  # two, or the place and the time of each
    lags: tuple[Symbol, ...] = ()  # one, or those in space and in time
    is_moment: bool = False  # whether the inputs were found as in Cov(W_s, W_t)
    setting: tuple[Token, ...] = ()  # a subscript such as nu = 3/2


def read_head(tokens: Tokens) -> Head | None:
    """None if it is not a name with its scripts and arguments."""
    head = _without_setting(tokens)
    script = [token for _, token in takewhile(lambda pair: pair[0] >= 0, levels(tokens[3:]))]
    is_setting = len(script) > 2 and tokens[1].is_a("_") and script[1].is_a("=")
    if (
        head
        and is_setting
        and all(token.kind != "letter" for token in script[2:])
        and not has(script, ",")
    ):
        return replace(head, setting=tuple(script))
    return head


def _without_setting(tokens: Tokens) -> Head | None:
    outer = [(i, t) for i, (depth, t) in enumerate(levels(tokens)) if depth == 0]
    shape = "".join(t.text[-1] if t.kind == "symbol" else t.kind[0].upper() for _, t in outer)
    shape = re.sub(r"[_^]\{\}|'|e", "", shape)  # scripts and spaces
    if shape == "⟨⟩":
        shape, name = "P()", "e"
    elif re.fullmatch(r"A?([NPB]|L{1,3})(\(\)|\[\]|\{\})?", shape):
        name = "".join(t.text for _, t in outer if t.kind not in ("symbol", "accent"))
    else:
        return None
    brackets = [i for i, token in outer if token.is_a("(", "[", r"\{", "⟨", ")", "]", r"\}", "⟩")]
    raised = [i for i, token in outer if token.is_a("^")]
    if any(re.match(r"\{-?[0-9]", "".join(t.text for t in tokens[i + 1 :])) for i in raised):
        return None  # a power of the kernel
    if not brackets or brackets[-1] < len(tokens) - 1:
        return Head(name) if not brackets or tokens[brackets[-1] + 1].is_a("_") else None
    inside = tokens[brackets[0] + 1 : brackets[1]]
    if name.lower() in _MOMENTS and (found := _of_moment(name, inside)):
        return found
    return _of_arguments(name, inside) if inside else None


def _of_moment(name: str, inside: Tokens) -> Head | None:
    """The inputs of Cov(W_s, W_t), E[B_H(s) B_H(t)] or cov(f(x), f(x'))."""
    parts = [parse(trimmed(part), inside[0]) for part in split(inside, ",") if part]
    factors = [f for part in parts for f in (part.parts if part.kind == "product" else [part])]
    places = [factor.parts[0] for factor in factors if factor.kind == "fence"]
    if not places:
        places = [parse(factor.script, factor) for factor in factors if factor.script]
    named = tuple(place for place in places if isinstance(place, Symbol))
    if len(named) == len(places) == 2 and named[0].key != named[1].key:
        return Head(name, named, is_moment=True)
    if len(places) == 2 and len(named) == 1:  # as in Cov(X_t, X_{t+h})
        shifted = next(place for place in places if place is not named[0])
        ends = symbols(shifted)
        if (
            shifted.kind == "sum"
            and len(ends) == len(shifted.parts) == 2
            and ends[0].key == named[0].key
        ):
            return Head(name, lags=(ends[1],))
    if places:
        raise refusal("name the two inputs, as in Cov(X_s, X_t) or k(s, t)", inside[0])
    return None


def _of_arguments(name: str, inside: Tokens) -> Head | None:
    try:
        is_difference = spelling(inside).count("-") == 1 and len(split(inside, ",")) == 1
        sections = split(inside, ";") if is_difference else split(inside, ";", "|")
        first, second, *_ = [*(_listed(section) for section in sections[:2]), []]
    except FormulaError:
        return None
    if len(first) == 1 and (ends := _ends_of_difference(first[0])):
        return Head(name, ends)
    if len(first) == 1 and first[0].kind == "power" and first[0].parts[1].text == "2":
        first = [first[0].parts[0]]
    if len(first) == 1 and first[0].kind == "fence" and first[0].text in ("(|", "(‖"):
        first = list(first[0].parts)
    if len(first) == 2 and all(part.kind == "fence" and len(part.parts) == 2 for part in first):
        first, second = list(first[0].parts), list(first[1].parts)
    given = [part for part in first if isinstance(part, Symbol)]
    later = [part for part in second if isinstance(part, Symbol)]
    if not given or len(given) < len(first):
        return None
    if len(given) == 2 and [s.text for s in given] == [s.text for s in later]:
        return Head(name, (*given, *later))
    after = [*given, *later][1:2]
    if after and given[0].text in ("h", "r") and after[0].text in _TIME_LAGS:
        if after[0].text != "u" and not given[0].bold:
            raise refusal(f"{after[0]} may be the lag in time or not; call that lag u", after[0])
        return Head(name, lags=(given[0], after[0]))
    if len(given) == 1 and names_spectrum(name, given[0].text):
        raise refusal(SPECTRUM, given[0])
    if len(given) == 1:
        is_pair = later and later[0].text == given[0].text
        return Head(name, (given[0], later[0])) if is_pair else Head(name, lags=(given[0],))
    if given[0].key == given[1].key:
        raise refusal(f"both inputs are called {given[0]}", given[1])
    if given[0].text in _LAGS and given[1].text not in (given[0].text, "s"):
        cause = f"{given[1]} may be an input or a parameter; write ({given[0]}) or (x, x')"
        raise refusal(cause, given[1])
    if len(given) > 2 and given[2].text in (given[0].text, given[1].text):
        raise refusal("write inputs that have two parts as in k((x, t), (x', t'))", given[2])
    return Head(name, (given[0], given[1]))


def _listed(tokens: Tokens) -> list[Node]:
    return [parse(trimmed(part), part[0]) for part in split(tokens, ",") if part]


def _ends_of_difference(node: Node) -> tuple[Symbol, ...]:
    """The inputs of k(x - y) and of k(|x - y|)."""
    node = node.parts[0] if node.kind == "fence" and len(node.parts) == 1 else node
    is_difference = node.kind == "sum" and node.marks == ("+", "-")
    ends = tuple(symbols(node))
    return ends if is_difference and ends == node.parts else ()
