"""Conditions on the parameters, on the dimension n, and on unknowns."""

import itertools
import math
import re
import reprlib
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction

from kernelproof.budget import Budget
from kernelproof.errors import FormulaError, InputError
from kernelproof.formula import tree, unknowns
from kernelproof.formula.caching import cached_property
from kernelproof.formula.comparison import (
    Comparison,
    Values,
    allowed_by,
    enclosure_of,
    symbol_named,
    with_values,
    without_bars,
)
from kernelproof.formula.domain import BOX, parse_domain
from kernelproof.formula.interval import NONNEGATIVE, REALS, Interval, is_infinite
from kernelproof.formula.limits import MAX_ASSUMPTION_CHARACTERS
from kernelproof.formula.parser import Parser, parse_term, require_readable_text
from kernelproof.formula.printing import chain_text, to_text
from kernelproof.formula.shapes import require_scalar
from kernelproof.formula.tokens import split_outside_brackets, tokenize
from kernelproof.formula.tree import Expr, Unknown
from kernelproof.formula.unknowns import read_declaration

_SEARCH_WORK = 400_000  # nodes that are evaluated, or values that are listed: about a second
_SIMPLE_VALUES = tuple(
    map(Fraction, ["1", "2", ".5", "3", "0", "-1", ".1", "10", "-2", "-.5", ".001", "1000", "-10"])
)
_BY_ENTRY = (tree.Number, tree.Constant, tree.Param, tree.Call, tree.Where, Unknown)
_OFFSETS = tuple(map(Fraction, ["0", "1", "-1", "1/10", "-1/10"]))


@dataclass(frozen=True)
class Assumptions:
    """`texts` holds one normalised condition each, and the other fields what they say.

    `comparisons` are between numbers. `conditions` have unknowns in them, and hold at all points
    and for every entry.
    """

    texts: tuple[str, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    integers: frozenset[str] = frozenset()
    declarations: tuple[tuple[str, str], ...] = ()
    conditions: tuple[Comparison, ...] = ()

    @cached_property
    def names(self) -> frozenset[str]:
        """The parameters that are mentioned, and n if it is."""
        return self.integers.union(*(c.names for c in (*self.comparisons, *self.conditions)))

    @cached_property
    def declared(self) -> unknowns.Declared:
        """The kind of each unknown that is mentioned."""
        return unknowns.kinds_in(*(c.gap for c in self.conditions)) | dict(self.declarations)

    @cached_property
    def of_numbers(self) -> "Assumptions":
        """Without what is said of unknowns."""
        texts = (t for t in self.texts if not parse_assumptions(t, self.declared).declared)
        return Assumptions(tuple(texts), self.comparisons, self.integers)

    def values_of(self, unknown: Unknown, on_diagonal: bool = False) -> Interval:
        """Holds its value at any points, or any entry, judging by its comparisons with numbers."""
        everywhere = self._bounds.interval(_place(unknown, False))
        if unknown.kind != "kernel":
            return everywhere
        squares = everywhere & self._bounds.interval(_place(unknown, True)) & NONNEGATIVE
        # By the Cauchy-Schwarz inequality, a kernel is largest on its diagonal.
        return squares if on_diagonal else everywhere & (squares | -squares)

    def excludes_zero(self, unknown: Unknown, on_diagonal: bool) -> bool:
        places = (tree.Param(_place(unknown, diagonal)) for diagonal in {False, on_diagonal})
        return any(Comparison(p, "!=", tree.ZERO) in self._bounds.comparisons for p in places)

    @cached_property
    def _bounds(self) -> "Assumptions":
        """The conditions on one value of an unknown, with a parameter in place of that value."""
        found = []
        for condition in self.conditions:
            node, *others = condition.unknowns
            if not others and unknowns.is_plain(node) and not node.is_matrix:
                value = tree.Param(_place(node, len(node.args) == 2 and len(node.inputs) == 1))
                found += without_bars(with_values(condition, {node: value}))
        return Assumptions(comparisons=tuple(found))

    def is_integer(self, name: str) -> bool:
        return name == "n" or name in self.integers

    def interval(self, name: str) -> Interval:
        """Holds every admitted value of `name`, judging by its comparisons with numbers."""
        return self._intervals.get(name, REALS)

    @cached_property
    def _intervals(self) -> dict[str, Interval]:
        return {name: self._interval(name) for name in {*self.names, "n"}}

    def _interval(self, name: str) -> Interval:
        interval = Interval(1) if name == "n" else REALS
        for comparison in self._about.get(name, []):
            if comparison.names == {name}:
                for signs, other in comparison.sides_facing(name):
                    interval &= allowed_by(signs, enclosure_of(other, {}))
        return interval.integers() if self.is_integer(name) else interval

    def admits(self, params: Values, dimension: int) -> bool:
        """True only if these values certainly satisfy every condition."""
        values = {**params, "n": Fraction(dimension)}
        return (
            self.names <= values.keys()
            and all(values[name].denominator == 1 for name in self.integers)
            and all(comparison.holds(values) for comparison in self.comparisons)
        )

    def examples(
        self, names: Sequence[str], known: Values, budget: Budget | None = None
    ) -> Iterator[dict[str, Fraction]]:
        """Admitted values of `names`, simple ones first, from a bounded search.

        `known` fixes values, such as "n". The search ends quietly when `budget` is spent.
        """
        budget = budget or Budget(_SEARCH_WORK)

        def extend(
            values: dict[str, Fraction], rest: Sequence[str], changed: Sequence[Comparison]
        ) -> Iterator[dict[str, Fraction]]:
            for comparison in changed:
                if comparison.names <= values.keys():
                    budget.spent += comparison.size
                    if not comparison.holds(values):
                        return
            if not rest:
                yield {name: values[name] for name in names}
                return
            about = self._about.get(rest[0], [])
            budget.spent += len(_SIMPLE_VALUES) + sum(2 * c.size for c in about)
            for value in self.candidates(rest[0], values):
                if budget.spent > budget.work:
                    return
                yield from extend({**values, rest[0]: value}, rest[1:], about)

        # A name that is defined in terms of others must come after them.
        derived = {c.left for c in self.comparisons if c.relation == "==" and len(c.names) > 1}
        order = sorted(names, key=lambda name: symbol_named(name) in derived)
        return extend(dict(known), order, self.comparisons)

    @cached_property
    def _about(self) -> dict[str, list[Comparison]]:
        """The comparisons that mention each name."""
        found: dict[str, list[Comparison]] = {}
        for comparison in self.comparisons:
            for name in comparison.names:
                found.setdefault(name, []).append(comparison)
        return found

    def candidates(
        self, name: str, known: Values, extra: Sequence[Fraction] = ()
    ) -> list[Fraction]:
        """Values worth trying for `name`: round ones, and ones at and near its bounds."""
        edges = sorted(
            Fraction(enclosure.low)
            for comparison in self._about.get(name, [])
            if comparison.names - {name} <= known.keys()
            for _, other in comparison.sides_facing(name)
            if not is_infinite((enclosure := enclosure_of(other, known)).low)
        )
        values = [*_SIMPLE_VALUES, *extra]
        values += [_rounded_between(a, b) for a, b in itertools.pairwise(edges) if a < b]
        for edge, step in itertools.product(edges, _OFFSETS):
            values.append((edge if edge.denominator < 10**20 else round(edge, 2)) + step)
        if self.is_integer(name):
            values = [Fraction(rounded(v)) for v in values for rounded in (math.ceil, math.floor)]
        interval = self.interval(name)
        return [value for value in dict.fromkeys(values) if value in interval]


def parse_assumptions(
    assume: str | Iterable[str] | None, declared: unknowns.Declared | None = None
) -> Assumptions:
    """Read conditions such as `0 < a <= 2`, `d in N` and `A is psd`. One text may list several.

    `declared` gives the unknowns that are declared elsewhere.
    """
    statements = {text: _statements(text) for text in listed_assumptions(assume)}
    own: dict[str, str] = {}
    for text, listed in statements.items():
        with _blaming(text):
            own = unknowns.merged([*own.items(), *filter(None, map(read_declaration, listed))])
    parts: list[Assumptions] = []
    for text, listed in statements.items():
        with _blaming(text):
            found = [_parse_one(statement, {**(declared or {}), **own}) for statement in listed]
            _refuse_shared_bounds(text, found)
            parts += found
    return Assumptions(
        tuple(dict.fromkeys(text for part in parts for text in part.texts)),
        tuple(dict.fromkeys(c for part in parts for c in part.comparisons)),
        frozenset().union(*(part.integers for part in parts)),
        tuple(own.items()),
        tuple(dict.fromkeys(c for part in parts for c in part.conditions)),
    )


def _statements(text: str) -> list[str]:
    """In `k1, k2 are kernels`, each of the names gets the predicate."""
    parts = [part for part in split_outside_brackets(text, r"[,;]|\band\b") if part.strip()]
    for position in reversed(range(len(parts) - 1)):
        predicate = re.search(r"\sare\s.*", parts[position + 1])
        if predicate and parts[position].strip().isidentifier():
            parts[position] += predicate[0]
    return parts


@contextmanager
def _blaming(text: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in the assumption {text[:60]!r}, {error}") from None


def listed_assumptions(assume: str | Iterable[str] | None) -> list[str]:
    """The texts that were given, without the empty ones."""
    given = [assume] if isinstance(assume, str) else [] if assume is None else assume
    if not isinstance(given, Iterable) or isinstance(given, Mapping):
        raise InputError("assumptions must be a list of texts such as 'g > 0'")
    texts, room = [], MAX_ASSUMPTION_CHARACTERS
    for text in given:
        if not isinstance(text, str):
            found = reprlib.repr(text)
            raise InputError(f"an assumption must be text such as 'g > 0', not {found}")
        if (room := room - max(len(text), 1)) < 0:
            raise InputError(
                f"the assumptions are longer than {MAX_ASSUMPTION_CHARACTERS:,} characters in all"
            )
        texts.append(text)
    return [text for text in texts if text.strip()]


def require_satisfiable(assumptions: Assumptions, dimension: int | None, least: int) -> None:
    """Refuse assumptions that nothing satisfies, since anything at all follows from them."""
    listed = textwrap.shorten(", ".join(assumptions.texts), 400, placeholder=" ...")
    assumptions = _for_constants(assumptions)
    names = sorted(assumptions.names - {"n"})
    extra = [Fraction(least)]
    sizes = [Fraction(dimension)] if dimension else assumptions.candidates("n", {}, extra)
    sizes = [size for size in sizes if size >= least][: None if "n" in assumptions.names else 1]
    for size in sizes:
        share = Budget(_SEARCH_WORK / len(sizes))
        if next(assumptions.examples(names, {"n": size}, share), None) is not None:
            return
    if any(assumptions.interval(name).is_empty for name in assumptions.names):
        raise InputError(f"the assumptions contradict each other: {listed}")
    raise InputError(
        f"the assumptions seem to contradict each other or the domain: no rational values were "
        f"found that satisfy {listed}"
    )


def _for_constants(assumptions: Assumptions) -> Assumptions:
    """The same conditions, on unknowns that have one value everywhere.

    One that meets them does so with every point sent to a single one. Conditions that tell a
    vector's entries apart are left out, as no rule uses them.
    """
    found: list[Comparison] = []
    for condition in assumptions.conditions:
        nodes = condition.unknowns
        by_entry = set(tree.walk(condition.gap, tree.broadcast_parts))
        is_entrywise = all(isinstance(n, _BY_ENTRY) for n in by_entry)
        if all(n.takes_points for n in nodes) or (is_entrywise and all(not n.args for n in nodes)):
            values: dict[Expr, Expr] = {node: tree.Param(node.name) for node in nodes}
            found += without_bars(with_values(condition, values))
            found += [Comparison(values[n], ">=", tree.ZERO) for n in nodes if n.kind == "kernel"]
    return replace(assumptions, comparisons=(*assumptions.comparisons, *found), conditions=())


def _place(unknown: Unknown, on_diagonal: bool) -> str:
    """A name for its values, which no parameter has."""
    return f"{unknown.kind} {unknown.name}{' on the diagonal' * on_diagonal}"


def _refuse_shared_bounds(text: str, listed: list[Assumptions]) -> None:
    """In `0 < a, b < 1`, both bounds may be meant for both names."""
    for first, second in itertools.pairwise(listed if "," in text else []):
        match first.comparisons, second.comparisons:
            case [Comparison(_, "<" | "<=", tree.Param(a))], [
                Comparison(tree.Param(b), "<" | "<=", _)
            ] if a != b:
                raise InputError(f"it is unclear whether {a} and {b} share their bounds; use 'and'")


def _parse_one(text: str, declared: unknowns.Declared) -> Assumptions:
    if declaration := read_declaration(text):
        return Assumptions((unknowns.declaration_text(*declaration),))
    membership = re.split(r"\bin\b|∈", text, maxsplit=1)
    if len(membership) == 2:
        return _membership(parse_term(membership[0], declared=declared), membership[1])
    parser = Parser(text, tokenize(text), declared=declared)
    chain = parser.chain()
    if parser.peek().kind != "end":
        raise parser.unexpected("the end")
    for side in chain.operands:
        unknowns.require_condition(side)
        if not any(node.kind == "vector" for node in tree.unknowns(side)):
            require_scalar(side, None)
        require_readable_text(side)
    links = zip(chain.operands, chain.relations, chain.operands[1:], strict=False)
    comparisons = [Comparison(*link) for link in links]
    return _stating(chain_text(chain.relations, chain.operands), comparisons)


def _stating(text: str, comparisons: Sequence[Comparison]) -> Assumptions:
    conditions = tuple(c for c in comparisons if c.unknowns)
    if any("n" in condition.names for condition in conditions):
        raise FormulaError("a condition on an unknown cannot depend on n")
    numeric = tuple(c for c in comparisons if not c.unknowns)
    return Assumptions((text,), numeric, conditions=conditions)


def _membership(symbol: Expr, where: str) -> Assumptions:
    if not (isinstance(symbol, tree.Param | Unknown) or symbol == tree.N):
        raise FormulaError("only a parameter can stand before 'in'; the domain restricts x and z")
    name = symbol.name if isinstance(symbol, tree.Param) else "n"
    domain = parse_domain(where)
    if domain.dimension != 1 or domain.shape != BOX:
        raise InputError("a parameter is one number: use an interval, R, N or Z")
    bounds = domain.coordinates
    ends = (bounds.low, ">", bounds.low_open), (bounds.high, "<", bounds.high_open)
    exact = [end.expr for end in domain.ends] if domain.ends else [None, None]
    comparisons = tuple(
        Comparison(symbol, relation + "=" * (not is_open), expr or tree.number(Fraction(end)))
        for (end, relation, is_open), expr in zip(ends, exact, strict=True)
        if not is_infinite(end)
    )
    if isinstance(symbol, Unknown):
        unknowns.require_condition(symbol)
        if domain.integer:
            raise InputError("the values of an unknown cannot be restricted to whole numbers")
        return _stating(f"{to_text(symbol)} in {domain}", comparisons)
    return Assumptions((f"{name} in {domain}",), comparisons, frozenset([name] * domain.integer))


def _rounded_between(low: Fraction, high: Fraction) -> Fraction:
    middle = (low + high) / 2
    # A narrow gap needs many places, and is not worth trying them one by one.
    gap = high - low
    needed = int((gap.denominator.bit_length() - gap.numerator.bit_length()) * math.log10(2))
    counts = itertools.count(needed if needed > 20 else 0)
    return next(v for places in counts if low < (v := round(middle, places)) < high)
