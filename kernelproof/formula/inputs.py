"""Whatever a plain formula calls its inputs, their lag or their distance, as x and z."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from kernelproof.errors import FormulaError
from kernelproof.formula.domain import Domain
from kernelproof.formula.names import NUMBERED_INPUT
from kernelproof.formula.tokens import Token, tokenize

_HEAD = re.compile(r"N\((N'?(?:[,;]N'?)*|N\(N'?\),N\(N'?\))\)=")
_LONGEST_HEAD = 30  # tokens
_LAGS = ("h", "r", "d", "tau")
_PRIMES = "'′’"  # the other characters of this token are transposes
REDUCTIONS = ("norm", "dot", "sum", "prod")
DISTANCE_AS_VECTOR = "is the distance, but is used as a vector here; call a lag h"
SPECTRUM = "this seems to be a spectral density; give the kernel itself, as in k(r) ="


@dataclass(frozen=True)
class Renamed:
    """`notes` says what was taken for what, where that is more than a change of letters."""

    tokens: list[Token]
    notes: tuple[str, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)  # "input", "lag" or "distance", by name


def names_spectrum(function: str, argument: str) -> bool:
    """Whether a head such as S(f) is that of a spectral density."""
    return argument == "omega" or (function == "S" and argument not in (*_LAGS, "t", "x"))


def with_standard_inputs(text: str, tokens: list[Token], domain: Domain | None) -> Renamed:
    """Drop a head such as `k(s,t) =`, and write what it names in terms of x and z."""
    shape = "".join("N" if _is_name(t) else t.text[:1] for t in tokens[:_LONGEST_HEAD])
    head = _HEAD.match(shape)
    if head is None or tokens[head.end() - 1].text != "=":
        return _without_head(text, tokens)
    inside = "".join(token.text for token in tokens[2 : head.end() - 2])
    named, body = re.split("[,;]", inside), tokens[head.end() :]
    if "(" in inside or tokens[0].text.lower() in ("cov", "corr"):
        places = [re.sub(r"^\w+?[_(]|\)", "", name) for name in named]
        is_used = any(token.text in named for token in body) and "(" not in inside
        named = named if is_used else places
    if named[0] in ("h", "r") and named[1:2] == ["u"]:
        return _with_lags(text, body, named[:2], domain)
    is_listed = "," in inside.partition(";")[0]
    is_radial = len(named) > 1 and named[0] in _LAGS and named[1][0] not in (named[0][0], "s")
    if is_radial and (is_listed or named[1] in ("t", "tau")):
        cause = f"{named[1]} may be an input, a lag or a parameter; write ({named[0]}) or (h;u)"
        raise FormulaError(cause, text, tokens[4].column)
    if is_listed or named[1:] == [named[0] + "'"]:
        return _with_inputs(text, body, *named[:2])
    if names_spectrum(tokens[0].text, named[0]):
        raise FormulaError(SPECTRUM, text, tokens[2].column)
    return _with_lags(text, body, named[:1], domain)


def _is_name(token: Token) -> bool:
    return token.kind in ("name", "greek")


def _input_letter(token: Token) -> str | None:
    is_input = token.text in ("x", "y", "z") or NUMBERED_INPUT.fullmatch(token.text)
    return token.text[0] if is_input else None


def _is_prime(text: str, token: Token) -> bool:
    return token.text == "'" and text[token.column - 1] in _PRIMES


def _without_head(text: str, tokens: list[Token]) -> Renamed:
    letters = set(map(_input_letter, tokens))
    if "z" in letters:
        return Renamed(tokens)
    if "y" in letters:
        return Renamed([_renamed(token, {"y": "z"}) for token in tokens], roles={"y": "input"})
    if "x" not in letters and all(token.text != "r" for token in tokens):
        return Renamed(_with_kernels_applied(tokens))
    if "x" not in letters:
        return _with_lags(text, tokens, ["r"], None, may_be_lag=False)
    primes = [
        i for i, t in enumerate(tokens) if _is_prime(text, t) and _input_letter(tokens[i - 1])
    ]
    transposes = [i for i in primes if _starts_vector(tokens[i + 1 : i + 3])]
    if len(transposes) == len(primes):
        return Renamed(tokens)
    if transposes:
        cause = "x' may be the second input or a transpose here; start with k(x,x') =, or use z"
        raise FormulaError(cause, text, tokens[transposes[0]].column)
    return _with_inputs(text, tokens, "x", "x'")


def _with_kernels_applied(tokens: list[Token]) -> list[Token]:
    """Where no input is written, k1 + k2 is k1(x, z) + k2(x, z)."""
    done, inputs = list[Token](), tokenize("(x,z)")[:-1]
    for token, following in pairwise(tokens):
        done.append(token)
        if re.fullmatch("[kK]_?[0-9]+", token.text) and following.text != "(":
            done += [part._replace(column=token.column) for part in inputs]
    return [*done, tokens[-1]]


def _starts_vector(tokens: list[Token]) -> bool:
    first, *rest = tokens[1:] if tokens[0].text in ("*", "@") else tokens
    is_matrix = first.text[:1].isupper() or (first.text == "[" and rest and rest[0].text == "[")
    return bool(_input_letter(first) or is_matrix or tokens[0].text == "(")


def _with_inputs(text: str, tokens: list[Token], first: str, second: str) -> Renamed:
    if first == second:
        raise FormulaError(f"both inputs are called {first}")
    stems = {first.rstrip("'"), second.rstrip("'")}
    either = "|".join(map(re.escape, stems))
    renaming, done = {first: "x", second: "z"}, list[Token]()
    for place, token in enumerate(tokens):
        letter = _input_letter(token)
        is_stray = letter and not {token.text, letter} & stems
        is_joined = re.fullmatch(rf"({either})(_?[0-9]+|{either})", token.text) and not letter
        if is_stray or (is_joined and token.text not in stems):
            cause = f"the inputs are {first} and {second}, so {token.text} is unclear"
            raise FormulaError(cause, text, token.column)
        before = tokens[place - 1]
        stem = before.text if before.text in stems else _input_letter(before)
        if place and _is_prime(text, token) and f"{stem}'" in renaming:
            done[-1] = _renamed(before, {str(stem): renaming[f"{stem}'"]})
        else:
            done.append(_renamed(token, renaming))
    if not any(map(_input_letter, done)):
        return _with_lags(text, done, ["r"], None, may_be_lag=False)
    return Renamed(done, roles=dict.fromkeys(stems, "input"))


def _renamed(token: Token, names: Mapping[str, str]) -> Token:
    if token.text in names:
        return token._replace(kind="name", text=names[token.text])
    letter = _input_letter(token)
    if letter and letter in names:
        return token._replace(text=names[letter] + token.text[1:])
    return token


def _with_lags(
    text: str, tokens: list[Token], lags: list[str], domain: Domain | None, may_be_lag: bool = True
) -> Renamed:
    """The first is the lag if it is used as a vector, or else the distance. A second is in time."""
    for token in tokens:
        if _input_letter(token) and token.text not in lags:
            cause = f"the formula is a function of {lags[0]}, so {token.text} is unclear"
            raise FormulaError(cause, text, token.column)
    size = domain.dimension if domain else None
    space, time = (f"[0:{size - 1}]", f"[{size - 1}]") if size else ("[:-1]", "[-1]")
    if len(lags) > 1 and size == 1:
        raise FormulaError("space and time need a domain with two or more coordinates")
    lag = f"x{space} - z{space}" if len(lags) > 1 else "x - z"
    places = [i for i, token in enumerate(tokens) if token.text == lags[0] and _is_name(token)]
    is_barred = all(tokens[i - 1].text == "|" == tokens[i + 1].text for i in places)
    is_lag = may_be_lag and any(_is_in_norm(tokens, place) for place in places)
    # Between single bars only its length is used, and those are not for vectors.
    is_lag = is_lag and not (is_barred and not any(tokens[i + 2].text == "|" for i in places))
    if may_be_lag and (vectors := [i for i in places if _is_vector(tokens, i)]):
        if lags[0] in ("r", "d") and not is_lag:
            cause = f"{lags[0]} {DISTANCE_AS_VECTOR}"
            raise FormulaError(cause, text, tokens[vectors[0]].column)
        is_lag = True
    meanings = {lags[0]: ("lag", lag) if is_lag else ("distance", f"norm({lag})")}
    meanings |= dict.fromkeys(lags[1:], ("lag", f"x{time} - z{time}"))
    if meanings[lags[0]][0] == "distance" and lags[0] not in ("r", "h") and "sphere" in str(domain):
        raise FormulaError(f"{lags[0]} may be acos(dot(x,z)), dot(x,z) or norm(x-z); write that")
    done, notes = list[Token](), dict[str, None]()
    for token in tokens:
        if _is_name(token) and token.text in meanings:
            role, meaning = meanings[token.text]
            notes[f"{token.text} is the {role} {meaning}."] = None
            first, *rest = tokenize(f"({meaning})")[:-1]
            done += [
                t._replace(column=token.column)
                for t in (first._replace(spaced=token.spaced), *rest)
            ]
        else:
            done.append(token)
    roles = {name: role for name, (role, _) in meanings.items() if notes}
    return Renamed(done, tuple(notes), roles)


def _is_vector(tokens: list[Token], place: int) -> bool:
    """Whether it has an index, or stands anywhere in what takes a vector."""
    around: list[str] = []
    for position, token in enumerate(tokens[:place]):
        if token.text == "(":
            around.append(tokens[position - 1].text)
        elif token.text == ")":
            del around[-1:]
    is_reduced = any(name in REDUCTIONS for name in around)
    return is_reduced or tokens[place + 1].text == "[" or tokens[place - 1].text == "@"


def _is_in_norm(tokens: list[Token], place: int) -> bool:
    before = "".join(token.text + " " for token in tokens[max(place - 2, 0) : place])
    after = [token.text for token in tokens[place + 1 : place + 3]]
    is_fenced = before.endswith(("| ", "‖ ", "norm ( ", "abs ( ", "dot ( "))
    is_transposed = after[0] == "'" or after == ["^", "T"]
    return (is_fenced and after[0] in ("|", "‖", ")", ",", "/")) or is_transposed
