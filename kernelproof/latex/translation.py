"""A pasted formula, assumption or domain in the plain language."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from kernelproof.errors import FormulaError
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.domain import Domain, parse_domain
from kernelproof.latex.meaning import clauses
from kernelproof.latex.meaning.doubts import require_no_doubt
from kernelproof.latex.meaning.inputs import roles_in
from kernelproof.latex.meaning.interpreter import Interpreter
from kernelproof.latex.meaning.scope import Scope
from kernelproof.latex.meaning.sets import read_set
from kernelproof.latex.shape.layout import trimmed, visible_tokens
from kernelproof.latex.shape.statement import Statement, read_clauses, read_statement
from kernelproof.latex.shape.syntax import Key, Node, Symbol, base_of, symbols, walk

_DECLARATIONS = {"vector": "a vector", "function": "a function", "kernel": "a kernel"}


@dataclass(frozen=True)
class Translation:
    """`assume` holds the assumptions that were given, too. `notes` says what was taken as read."""

    formula: str
    domain: Domain | None
    assume: tuple[str, ...]
    notes: tuple[str, ...]
    roles: Mapping[str, str]  # of the names that stood for an "input", a "lag" or a "distance"


def translate(
    text: str, domain: Domain | None = None, assume: Sequence[str] = (), valued: Iterable[str] = ()
) -> Translation:
    r"""The domain, the plain assumptions and the names that have values show what a symbol is.

    >>> found = translate(r"K(s,t) = \sigma^2 e^{-|s-t|/\ell}, \quad \ell > 0")
    >>> found.formula, found.assume
    ('sigma^2*exp(- abs(x - z)/ell)', ('ell > 0',))
    """
    with _pointing_into(text):
        statement = read_statement(visible_tokens(text))
        declared = dict.fromkeys(valued, "number") | _declared(assume)
        domain = domain or _scope(statement, None, declared, vectors=True)[1]
        read = partial(_translated, statement, domain, assume, declared)
        return read(domain.dimension != 1)[0] if domain else _on_default_domain(read)


def plain_assumptions(text: str) -> list[str]:
    r"""
    >>> plain_assumptions(r"$\alpha \in (0, 2]$ and $\ell, \sigma_f > 0$")
    ['0 < alpha <= 2', 'ell > 0', 'sigma_f > 0']
    """
    with _pointing_into(text):
        found = read_clauses(visible_tokens(text))
        conditions = found.conditions + [
            (Node("chain", d.name.column, (d.name, d.body), marks=("=",)), False)
            for d in found.definitions
        ]
        scope = Scope(None, False, {}, dimensions={"n": "n"})
        scope.declared = {scope.name_of(s): "number" for c, _ in conditions for s in symbols(c)}
        return clauses.assumptions_of(Interpreter(scope), conditions)


def plain_domain(text: str) -> str:
    r"""
    >>> plain_domain(r"\mathbb{S}^2"), plain_domain(r"[0, 2\pi)^d")
    ('sphere^3', '[0,2*pi)^n')
    """
    with _pointing_into(text):
        tokens, reader = trimmed(visible_tokens(text)), Interpreter(Scope(None, False, {}))
        return read_set(tokens, Node("set", 1), lambda end: reader.entry(end).text).text


@contextmanager
def _pointing_into(text: str) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        raise FormulaError(error.cause, error.text or text, error.column) from None


def _declared(assume: Sequence[str]) -> dict[str, str]:
    """What the assumptions make of each name."""
    joined = "; ".join(assume)
    declaring = [text for text in assume if re.search(r"\s(is|are)\s", text)]
    kinds = dict(parse_assumptions(declaring).declarations)
    called = set(re.findall(r"(\w+)\(", joined))
    mentioned = re.findall(
        r"\b[A-Za-z]\w*", re.sub(r"\b(is|are)\s[^;,]*|\bin\s+[RNZ]\b", "", joined)
    )
    return {name: "function" if name in called else "number" for name in mentioned} | kinds


def _on_default_domain(read: Callable[[bool], tuple[Translation, set[str]]]) -> Translation:
    """The inputs are numbers, unless the notation is that of vectors. A dot may be either."""
    try:
        on_line, notation = read(False)
    except FormulaError as error:
        with suppress(FormulaError):  # a matrix has no reading on the line
            return read(True)[0]
        raise error
    try:
        return read(True)[0] if notation else on_line
    except FormulaError:
        if notation != {"dot"}:
            raise
        return on_line


def _scope(
    statement: Statement, domain: Domain | None, declared: dict[str, str], vectors: bool
) -> tuple[Scope, Domain | None]:
    """All that must be known before the formula is read, and the domain that the clauses give."""
    definitions = statement.clauses.definitions
    nodes = [statement.formula, *(definition.body for definition in definitions)]
    scope = Scope(domain, vectors, dict(declared), roles_in(statement, declared), definitions)
    everything = [part for node in nodes for part in walk(node)]
    limits = [node.parts[1] for node in everything if node.kind == "big" and len(node.parts) > 1]
    scope.dimensions = {str(limit): "n" for limit in limits[:1] if isinstance(limit, Symbol)}
    scope.standalone = frozenset(_standalone(everything))
    waves = [node for node in everything if node.text in ("cos", "sin")]
    scope.has_pi_in_wave = "pi" in map(str, symbols(*waves))
    printed = set(map(str, symbols(*nodes)))
    conditions = statement.clauses.conditions
    on_inputs = [pair for pair in conditions if clauses.is_about_inputs(scope, pair[0])]
    for condition, _ in conditions:
        if not clauses.is_about_inputs(scope, condition):
            for symbol in filter(scope.is_parameter, symbols(condition)):
                name = scope.name_of(symbol)
                # A letter that only bounds a parameter, as in nu >= (d + 1)/2, is the dimension.
                if name in ("n", "d", "D") and name not in printed:
                    scope.dimensions[name] = "n"
                elif symbol.key in _standalone(list(walk(condition))):
                    scope.declared.setdefault(name, clauses.kind_given(condition))
    own = clauses.domain_of(Interpreter(scope), on_inputs, any(map(_is_of_vectors, everything)))
    if own and domain and not domain.within(parse_domain(own)):
        scope.note(f"The domain that was given takes the place of the formula's own, {own}.")
    return scope, parse_domain(own) if own else None


def _is_of_vectors(node: Node) -> bool:
    if node.kind == "power":
        return str(node.parts[1]) == "T"
    return node.kind in ("big", "transposed") or (node.kind == "fence" and node.text in ("(‖", "⟨"))


def _standalone(everything: Sequence[Node]) -> set[Key]:
    """The symbols that somewhere have no bracket after them."""
    before_bracket = {
        id(base_of(left))
        for node in everything
        if node.kind == "product"
        for left, mark, right in zip(node.parts, node.marks[1:], node.parts[1:], strict=False)
        if mark in ("", "space") and base_of(right).text in ("(", "[", r"\{")
    }
    return {n.key for n in everything if isinstance(n, Symbol) and id(n) not in before_bracket}


def _translated(
    statement: Statement,
    domain: Domain | None,
    assume: Sequence[str],
    declared: dict[str, str],
    vectors: bool,
) -> tuple[Translation, set[str]]:
    scope, _ = _scope(statement, domain, declared, vectors)
    scope.notation.clear()
    reader = Interpreter(scope)
    value = reader.entry(statement.formula)
    require_no_doubt(scope, statement, value)
    conditions = statement.clauses.conditions
    own = [pair for pair in conditions if not clauses.is_about_inputs(scope, pair[0])]
    texts = [*_renamed(assume, scope), *clauses.assumptions_of(reader, own)]
    texts = [each for text in texts for each in _for_each_number(text, value.text)]
    notes = [*_notes_on_heads(statement, scope), *scope.notes]
    for name in scope.inverted:  # a singular matrix gives the formula no value
        texts = [re.sub(rf"\b{name} is psd\b", f"{name} is pd", text) for text in texts]
    roles = {
        scope.name_of(role.symbol): "input" if role.plain in ("x", "z") else role.plain
        for role in scope.roles
    }
    found = Translation(value.text, domain, (*_declarations(scope), *texts), tuple(notes), roles)
    return found, scope.notation


def _renamed(assume: Sequence[str], scope: Scope) -> list[str]:
    """An assumption may use the formula's own ell_i, or its d for the dimension."""
    names = scope.renamed | {d: n for d, n in scope.dimensions.items() if n == "n"}
    return [re.sub(r"\b[A-Za-z]\w*", lambda m: names.get(m[0], m[0]), text) for text in assume]


def _for_each_number(assumption: str, formula: str) -> list[str]:
    """If the formula has w_1 and w_2, and no w_i, then w_i > 0 is said of each."""
    names = re.findall(r"\w+", formula)
    for stem, index in re.findall(r"\b(\w+)_([ijklmq])\b", assumption):
        numbers = [name[len(stem) + 1 :] for name in names if re.fullmatch(rf"{stem}_\d+", name)]
        if numbers and f"{stem}_{index}" not in names:
            return [re.sub(rf"_{index}\b", f"_{k}", assumption) for k in dict.fromkeys(numbers)]
    return [assumption]


def _declarations(scope: Scope) -> Iterator[str]:
    for name, kind in scope.kinds.items():
        given = scope.declared.get(name, "number")
        if name in scope.inverted and given == "number":
            yield f"{name} is pd"
        elif kind == "matrix" and given == "number":
            yield f"{name} is psd" if name.startswith("Sigma") else f"{name} is a matrix"
        elif kind in _DECLARATIONS and (given != kind or kind != "vector"):
            yield f"{name} is {_DECLARATIONS[kind]}"


def _notes_on_heads(statement: Statement, scope: Scope) -> Iterator[str]:
    points = [role for role in scope.roles if role.plain in ("x", "z") and not role.part]
    names = [str(role.symbol) for role in points]
    if names and names != ["x", "z"]:
        yield f"The inputs {' and '.join(names)} are x and z."
    if statement.skips_sides:
        yield "Of the sides of the equation, the last is read."
    if any(head.name == "gamma" and head.lags for head in statement.heads):
        yield "It is taken for a covariance, though gamma often names a variogram."
