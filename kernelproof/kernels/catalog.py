"""Named kernels. An entry is only a spelling of a claim: it gets its verdict like any formula."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import Claim, read_claim
from kernelproof.formula.domain import Domain, parse_domain
from kernelproof.formula.numbers import exact_number, number_expr
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import compact_text
from kernelproof.formula.tree import Expr

# A wheel carries the files inside the package; a checkout has them beside it.
_FOLDERS = (Path(__file__).parent / "catalog_files", Path(__file__).parents[2] / "catalog")
_CALL = re.compile(r"\s*([A-Za-z][A-Za-z0-9_]*)\s*(?:\((\s*(?:\w+\s*=[^=].*)?)\))?\s*")


@dataclass(frozen=True)
class Entry:
    """`elsewhere` gives its name in other libraries, whose parameters may be scaled otherwise."""

    name: str
    family: str
    formula: str
    domain: str
    use: str
    assume: list[str] = field(default_factory=list)
    defaults: dict[str, float] = field(default_factory=dict)
    elsewhere: dict[str, str] = field(default_factory=dict)


@cache
def entries() -> Mapping[str, Entry]:
    found = {}
    folder = next(folder for folder in _FOLDERS if folder.is_dir())
    for path in sorted(folder.glob("*.toml")):
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        for name, fields in data["kernels"].items():
            found[name] = Entry(name, data["family"], **fields)
    return found


def entry_named(name: str) -> Entry:
    if name.lower() in entries():
        return entries()[name.lower()]
    nearest = difflib.get_close_matches(name.lower(), entries(), 1)
    advice = f"did you mean {nearest[0]}?" if nearest else "kernelproof catalog lists the names"
    raise InputError(f"{name[:60]!r} is neither a formula in x and z nor in the catalog; {advice}")


def is_name(text: str) -> bool:
    """Whether the text has the form `name` or `name(parameter=value, ...)`, and is no formula."""
    found = _CALL.fullmatch(text) if len(text) < 1000 else None
    return found is not None and len(found[1]) > 2 and not re.match("[xyz]_?[0-9xyz]", found[1])


def named_claim(
    text: str,
    domain: str | Domain | None = None,
    assume: str | Iterable[str] | None = (),
    values: Mapping[str, Any] | None = None,
) -> Claim:
    """The claim of a catalog name.

    A name's parameters range over the entry's assumptions, unless it or `assume` says otherwise.
    With `values`, even none, every parameter that is left free takes its value or its default.
    """
    (entry, fixed), given = _called(text), parse_assumptions(assume)
    if values is not None:
        left = {k: v for k, v in entry.defaults.items() if k not in {*given.names, *values}}
        fixed = {name: number_expr(value) for name, value in left.items()} | fixed
    settled = {*fixed, *given.names, *(values or ())} - {"n"}
    ranges = [text for text in entry.assume if not parse_assumptions(text).names & settled]
    replacements: dict[Expr, Expr] = {tree.Param(name): value for name, value in fixed.items()}
    formula = compact_text(
        tree.rewrite(tree.substitute(parse_term(entry.formula), replacements), _without_ones)
    )
    own = parse_domain(entry.domain)
    claim = read_claim(formula, own if domain is None else domain, [*ranges, *given.texts])
    return replace(claim, warnings=tuple(w for w in claim.warnings if "assumption" in w))


def with_open_parameters(text: str, assume: Iterable[str]) -> tuple[str, dict[str, Fraction]]:
    """A catalog name without the numbers that it gives or defaults to, and those numbers."""
    (entry, arguments), assumed = _called(text), parse_assumptions(assume).names
    numbers = {k: exact_number(v) for k, v in entry.defaults.items() if k not in assumed}
    kept = []
    for name, value in arguments.items():
        if (number := tree.as_rational(value)) is not None:
            numbers[name] = number
        else:
            numbers.pop(name, None)
            kept.append(f"{name}={compact_text(value)}")
    return f"{entry.name}({', '.join(kept)})", numbers


def _without_ones(expr: Expr) -> Expr:
    """Most defaults are 1, and 1*u, u/1 and u^1 only clutter the formula that is shown."""
    match expr:
        case tree.Call("*", factors):
            return tree.multiply(*(factor for factor in factors if factor != tree.ONE))
        case tree.Call("/" | "^", (kept, tree.ONE)) | tree.Call("^", (tree.ONE as kept, tree.TWO)):
            return kept
    return expr


def _called(text: str) -> tuple[Entry, dict[str, Expr]]:
    """The entry and the arguments of a text for which `is_name` holds."""
    found = _CALL.fullmatch(text)
    assert found is not None
    entry, values = entry_named(found[1]), {}
    for argument in filter(str.strip, (found[2] or "").split(",")):
        name, _, value = (part.strip() for part in argument.partition("="))
        if name not in entry.defaults or name in values:
            known = f"it takes {', '.join(entry.defaults)}" if entry.defaults else "it takes none"
            raise InputError(f"{entry.name} cannot take the parameter {name!r} here; {known}")
        values[name] = parse_term(value)
        if values[name].inputs:
            raise InputError(f"the parameter {name} must be a number, not {value}")
    return entry, values
