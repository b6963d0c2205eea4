"""Which symbols of a formula stand for its inputs, their lag or their distance."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from kernelproof.formula.inputs import DISTANCE_AS_VECTOR, REDUCTIONS
from kernelproof.latex.shape.layout import has, spelling, split
from kernelproof.latex.shape.parser import parse
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.statement import Statement
from kernelproof.latex.shape.syntax import Node, Symbol, base_of, symbols, walk

_POINTS = ("x", "s", "t", "u", "y", "z")  # letters that are taken for inputs without a head
_DISTANCES = ("r", "d", "h", "tau")
_ENTRIES = ("r_ij", "d_ij", "D_ij", "h_ij")  # of a matrix of distances


@dataclass(frozen=True)
class Role:
    """`symbol` means `plain`: "x", "z", "lag" or "distance", of the whole point or a `part`."""

    symbol: Symbol
    plain: str
    part: str = ""  # "space" or "time"


def roles_in(statement: Statement, declared: Collection[str]) -> list[Role]:
    """`declared` holds the names that are known to be parameters."""
    definitions = statement.clauses.definitions
    nodes = [statement.formula, *(d.body for d in definitions if not d.arguments)]
    defined = {(d.name.key, d.name.bold) for d in definitions if not d.arguments}
    orders = [
        parse(s.script, s) for s in symbols(*nodes) if s.text in "JKIY" and has(s.script, "-")
    ]
    used = [s for s in symbols(*nodes, *orders) if (s.key, s.bold) not in defined]
    pairs = [head.inputs for head in statement.heads if head.inputs]
    letters = {symbol.text for symbol in used}
    inputs = next((pair for pair in pairs if letters & {s.text for s in pair}), ())
    lags = next((head.lags for head in statement.heads if head.lags), ())
    tested = {t.text for node in nodes for n in walk(node) if _is_test(n) for t in n.script}
    lags = lags if (letters | tested) & {lag.text for lag in lags} else ()
    is_free = not lags and all(head.is_moment for head in statement.heads if head.inputs)
    if not inputs and is_free:
        inputs = _without_head(used, nodes)
    if not inputs and not lags:
        names = set(_DISTANCES if pairs else ("r",)) - _nuggets(nodes)
        found = {
            s.text: s for s in used if s.is_bare and s.text in names and s.text not in declared
        }
        if len(found) > 1 and "r" not in found:
            cause = f"{' or '.join(found)} may be the distance; say which with a head, as in k(r) ="
            raise refusal(cause, next(iter(found.values())))
        found = found or {s.text: s for s in used if str(s).replace(",", "") in _ENTRIES}
        lags = (found["r"],) if "r" in found else tuple(found.values())
    inputs = inputs or (pairs[0] if pairs else ())
    sides = ("x", "z") if len(inputs) == 2 else ("x", "x", "z", "z")
    parts = ("", "") if len(inputs) == 2 else ("space", "time") * 2
    roles = [Role(*fields) for fields in zip(inputs, sides, parts, strict=False)]
    for lag, part in zip(lags, ("space", "time") if len(lags) == 2 else ("",), strict=False):
        is_lag = part == "time" or _is_lag(lag, used, nodes)
        roles.append(Role(lag, "lag" if is_lag else "distance", part))
    return roles


def _is_test(node: Node) -> bool:
    """Whether it may be Kronecker's delta or an indicator, with a condition in its subscript."""
    return bool(node.script) and (node.text == "delta" or base_of(node).kind == "blackboard")


def _nuggets(nodes: Sequence[Node]) -> set[str]:
    """The letters that multiply a test of equality. No distance does, as the product would be 0."""
    products = (part.parts for node in nodes for part in walk(node) if part.kind == "product")
    return {
        str(base_of(left))
        for factors in products
        for left, right in pairwise(factors)
        if _is_test(right) and (right.text == "delta" or any(t.is_a("=") for t in right.script))
    }


def index_of(big: Node) -> str:
    """The letter that a sum or product runs over."""
    return spelling(split(big.script, "=", "∈")[0])


def _is_lag(lag: Symbol, used: Sequence[Symbol], nodes: Sequence[Node]) -> bool:
    """Whether it is used as a vector: in bold, in a norm or an inner product, or with an index."""
    everything = [part for node in nodes for part in walk(node)]
    indexes = {index_of(node) for node in everything if node.kind == "big"}
    mine = [symbol for symbol in used if symbol.text == lag.text]
    if lag.bold or any(symbol.bold or symbol.subscript in indexes - {""} for symbol in mine):
        return True
    if not lag.script and {symbol.subscript for symbol in mine} == {"1", "2"}:
        return True
    for node in everything:
        for left, right in pairwise(node.parts if node.kind == "product" else ()):
            is_row = left.kind == "transposed" or (
                left.kind == "power" and str(left.parts[1]) == "T"
            )
            if is_row and isinstance(right, Symbol) and right.key == lag.key:
                return True
        is_norm = node.kind == "fence" and node.text in ("(|", "(‖", "⟨")
        is_transposed = node.kind == "power" and str(node.parts[1]) == "T"
        if is_norm or is_transposed or node.kind == "transposed":
            inside = node.parts[:1] if is_transposed else node.parts
            if any(isinstance(f, Symbol) and f.key == lag.key for f in _factors(inside)):
                return True
    reductions = [n for n in everything if n.kind == "function" and n.text in REDUCTIONS]
    reduced = [symbol for symbol in symbols(*reductions) if symbol.key == lag.key]
    if reduced and lag.text in ("r", "d"):
        raise refusal(f"{lag} {DISTANCE_AS_VECTOR}", reduced[0])
    return bool(reduced)


def _factors(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield from _factors(node.parts) if node.kind in ("product", "frac") else [node]


def _without_head(used: Sequence[Symbol], nodes: Sequence[Node]) -> tuple[Symbol, ...]:
    everything = [part for node in nodes for part in walk(node)]
    indexes = {index_of(node) for node in everything if node.kind == "big"}
    points = [_without_index(s, indexes) for s in used if s.text in _POINTS]
    letters = {point.text for point in points}

    def plain(*names: str) -> tuple[Symbol, ...]:
        return tuple(Symbol("letter", 1, text=name) for name in names)

    if "z" in letters or {"x", "y"} <= letters:
        return plain("x", "z" if "z" in letters else "y")
    for letter in ["x"] if "x" in letters else sorted(letters):
        forms = list({point.key: point for point in points if point.text == letter}.values())
        if any(form.primes for form in forms) and not any(f.subscript.isalpha() for f in forms):
            _refuse_transposing_prime(everything)
            return (*plain(letter), Symbol("letter", 1, text=letter, primes=1))
        if len(forms) == 2 and _are_points(forms, everything):
            return tuple(sorted(forms, key=str))
    return plain("x", "z") if "x" in letters else plain("s", "t") if {"s", "t"} <= letters else ()


def _without_index(symbol: Symbol, indexes: Collection[str]) -> Symbol:
    kept = tuple(t for t in symbol.script if t.text not in (*indexes, ",", "space"))
    return replace(symbol, script=kept, tag="" if symbol.tag[1:-1] in indexes else symbol.tag)


def _are_points(forms: Sequence[Symbol], everything: Sequence[Node]) -> bool:
    """x_1 and x_2 may be coordinates, unless they are bold or one is taken from the other."""
    if not any(form.subscript.isdigit() for form in forms):
        return True
    keys = {form.key for form in forms}
    differences = (node for node in everything if node.kind == "sum" and node.marks == ("+", "-"))
    is_lag = any({s.key for s in symbols(node)} == keys for node in differences)
    return all(form.script for form in forms) and (forms[0].bold or is_lag)


def _refuse_transposing_prime(everything: Sequence[Node]) -> None:
    pairs = (pair for node in everything if node.kind == "product" for pair in pairwise(node.parts))
    for left, right in pairs:
        is_primed = isinstance(left, Symbol) and left.primes and not left.script
        right = base_of(right)
        if (
            is_primed
            and isinstance(right, Symbol)
            and (right.text == left.text or right.text[0].isupper())
        ):
            cause = (
                f"{left} may be the second input or a transpose; start with "
                rf"k({left.text}, {left}) =, or write {left.text}^\top"
            )
            raise refusal(cause, left)
