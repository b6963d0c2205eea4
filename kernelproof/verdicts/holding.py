"""For a claim that fails: the values or the dimensions for which it holds, on a small budget."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from kernelproof.budget import EXHAUSTION, limited, now, uncounted
from kernelproof.errors import InputError
from kernelproof.falsify.unknowns import falsifier_for
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions, require_satisfiable
from kernelproof.formula.claim import Claim
from kernelproof.logic.ranges.division import FAILURES, Piece
from kernelproof.logic.ranges.spans import Family, Span
from kernelproof.ranges.search import divided, has_valid_span
from kernelproof.render.ranges import conditions_of, other_names
from kernelproof.verdicts.ranges import Range

_STEPS = 70_000  # for all names together: under two seconds
_STEPS_FOR_ONE = 40_000
_MOST_NODES = 300
_MOST_NAMES = 6
_TYPICAL = tuple(map(Fraction, ["1/2", "1/8", "3/2", "17/2", "-1/2", "1", "2", "8"]))


@dataclass(frozen=True)
class Holding:
    """The range of one name, once the conditions in `added` are assumed too."""

    range: Range
    added: tuple[str, ...] = ()

    def __str__(self) -> str:
        """The words that follow "is a kernel on R^n". Only a limit is given as one."""
        found = self.range
        if self.added:
            own = f"({found.condition})" if len(found.valid) > 1 else found.condition
            return f"when {' and '.join([*self.added, *[own] * bool(found.invalid or found.open)])}"
        if found.exact:
            # Beyond the limit it may still hold for some values of the others.
            others = ", ".join(name for name in other_names(found.family) if name != "n")
            return f"{f'for all {others} ' * bool(others)}exactly when {found.condition}"
        undecided = conditions_of(found.family, found.pieces, "open")
        return f"when {found.condition}; open when {undecided}"


def find_holding(claim: Claim, timeout: float) -> Holding | None:
    """The first that is found: one parameter; one, with the others positive; the dimension."""
    if claim.formula.size > _MOST_NODES or len(claim.parameters) > _MOST_NAMES:
        return None
    deadline = now() + timeout
    with suppress(*EXHAUSTION), limited(deadline, _STEPS) as budget:
        for name, added in _attempts(claim):
            budget.spend()
            with suppress(InputError, *FAILURES):
                narrower = assuming(claim, added)
                if not _is_promising(narrower, name, deadline):
                    continue
                if (found := quick_range(narrower, name, deadline)) is not None:
                    return Holding(found, tuple(added))
    return None


def exact_ranges(claim: Claim, timeout: float) -> list[Range]:
    """Of each parameter, beyond its own bounds but within the others'; and of the dimension."""
    deadline, found = now() + timeout, []
    asked = [(unrestricted(claim, name), name) for name in claim.parameters[:_MOST_NAMES]]
    if len(claim.domain.factors) == 1 and claim.domain.dimension != 1:
        asked.append((replace(claim, domain=claim.domain.with_dimension(None)), "n"))
    for wider, name in asked:
        with suppress(InputError, *FAILURES, *EXHAUSTION):
            pieces = tuple(divided(wider, name, deadline, 2 * _STEPS_FOR_ONE))
            if {piece.standing for piece in pieces} == {"valid", "invalid"}:
                found.append(Range(wider, name, pieces))
    return found


def quick_range(claim: Claim, vary: str, deadline: float) -> Range | None:
    """None unless a dimension, or more than single values of a parameter, are proved."""
    pieces = divided(claim, vary, deadline, _STEPS_FOR_ONE)
    is_discrete = claim.assumptions.is_integer(vary)
    if has_valid_span(pieces) or (is_discrete and any(p.standing == "valid" for p in pieces)):
        return _checked(claim, vary, tuple(pieces))
    return None


@uncounted
def _checked(claim: Claim, vary: str, pieces: tuple[Piece, ...]) -> Range:
    """What has been found is kept, even if the steps have run out since."""
    return Range(claim, vary, pieces)


def assuming(claim: Claim, texts: Sequence[str]) -> Claim:
    assumptions = parse_assumptions([*claim.assumptions.texts, *texts])
    if texts:
        require_satisfiable(assumptions, claim.domain.dimension, claim.least_dimension)
    return replace(claim, assumptions=assumptions)


def unrestricted(claim: Claim, name: str) -> Claim:
    """Without the bounds on one parameter."""
    texts, declared = claim.assumptions.texts, claim.assumptions.declared
    each = ((text, parse_assumptions(text, declared)) for text in texts)
    kept = [text for text, own in each if name not in own.names or own.integers]
    return replace(claim, assumptions=parse_assumptions(kept))


def _attempts(claim: Claim) -> Iterator[tuple[str, list[str]]]:
    powers = (n for n in tree.walk(claim.formula) if isinstance(n, tree.Call) and n.name == "^")
    exponents = {name for node in powers for name in tree.parameters(node.args[1])}
    names = sorted(tree.parameters(claim.formula), key=lambda name: name not in exponents)
    bounds = {name: claim.assumptions.interval(name) for name in names}
    signs = {name: f"{name} > 0" for name in names if bounds[name].low < 0 < bounds[name].high}

    def positive_but(name: str) -> list[str]:
        return [text for other, text in signs.items() if other != name]

    yield from ((name, []) for name in names)
    yield from ((name, positive_but(name)) for name in names if positive_but(name))
    for name in (name for name in names if name in exponents):
        if not claim.assumptions.is_integer(name):
            yield name, [f"{name} in N"]
            yield from [(name, [*positive_but(name), f"{name} in N"])] * bool(positive_but(name))
    if not claim.domain.dimension:
        yield "n", []
        yield from [("n", list(signs.values()))] * bool(signs)


def _is_promising(claim: Claim, name: str, deadline: float) -> bool:
    """Whether a typical value survives the quick search for a witness."""
    assumptions = claim.assumptions
    bounds = assumptions.interval(name)
    if name == "n":
        lowest = max(claim.least_dimension, 1 + bool(claim.domain.shape.unit_power), bounds.low)
        values = [Fraction(lowest)]
    else:
        # A span of real values holds more than whole numbers.
        is_whole = assumptions.is_integer(name)
        values = [*_TYPICAL, *assumptions.candidates(name, {})[-4:]]
        values = [v for v in values if v and v in bounds and (v.denominator == 1) == is_whole]
    for value in dict.fromkeys(values):
        fixed = Family.of(claim, name).within(Span.point(tree.number(value)))
        falsifier = falsifier_for(fixed, 0, deadline)
        if not (falsifier.quick() or falsifier.undefined):
            return True
    return False
