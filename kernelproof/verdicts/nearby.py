"""Search for nearby claims that are proved, to offer after a refutation."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count, product

from kernelproof.budget import EXHAUSTION, Budget, limited, now, uncounted
from kernelproof.errors import InputError
from kernelproof.falsify.unknowns import falsifier_for
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import Claim, read_claim
from kernelproof.formula.domain import usual_parts
from kernelproof.formula.printing import compact_text, short_text
from kernelproof.logic.ranges.division import FAILURES
from kernelproof.logic.rules.distances import at_second_points
from kernelproof.logic.rules.inputs import acts_per_coordinate
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.prove.trees import Writer
from kernelproof.render.ranges import span_condition
from kernelproof.verdicts.attempts import checked_attempt
from kernelproof.verdicts.hint import Hint, Hints
from kernelproof.verdicts.holding import Holding, assuming, quick_range, unrestricted
from kernelproof.verdicts.ranges import Range

_STEPS = 70_000  # for all hints together: some two seconds
_SHARE = 0.4  # of the steps that are left, for any one proof
_DISTANCE = tree.Reduce("norm", (tree.subtract(tree.X, tree.Z),))
_CONDITIONS = {
    "kernel": ("{}(x, x) > 0", "{}(x, x) <= 1", "{}(x, x) < 1"),
    "function": ("{}(x) != 0", "{}(x) >= 0", "{}(x) > 0"),
    "vector": ("{} != 0", "{} >= 0", "{} > 0"),
    "matrix": ("{} is psd",),
    "symmetric": ("{} is psd",),
    "psd": ("{} is pd",),
}

Test = Callable[[Claim], bool]


def find_hints(claim: Claim, timeout: float, holding: Holding | None) -> Hints:
    hints, deadline = Hints(), now() + timeout
    kinds = (
        _unknowns,
        partial(_values, holding, deadline),
        _chordal,
        partial(_dimension, holding, deadline),
        _product,
        _domain,
        _centred,
        partial(_exponent, deadline),
        _distance,
    )
    with limited(deadline, _STEPS) as budget:
        for kind in kinds:
            with suppress(*EXHAUSTION, *FAILURES, InputError):
                for found, text in kind(claim, partial(_is_proved, budget=budget)):
                    hints.append(_hint(found, text))
    hints.timed_out = budget.timed_out
    return hints


@uncounted
def _hint(found: Claim, text: str) -> Hint:
    """What has been proved is offered, even if the steps have run out since."""
    return Hint(compact_text(found.formula), str(found.domain), found.assumptions.texts, text)


def _is_proved(candidate: Claim, budget: Budget) -> bool:
    budget.spend()
    try:  # through its text, so that the claim that is proved is the one that is offered
        texts = compact_text(candidate.formula), str(candidate.domain)
        candidate = read_claim(*texts, candidate.assumptions.texts)
    except InputError:
        return False
    falsifier = falsifier_for(candidate, 0, budget.deadline)
    if falsifier.quick() or falsifier.undefined:
        return False
    steps = _SHARE * (budget.work - budget.spent)
    return checked_attempt(candidate, budget.deadline, steps).proof is not None


def _values(
    holding: Holding | None, deadline: float, claim: Claim, is_proved: Test
) -> Iterator[tuple[Claim, str]]:
    """Among the admitted values, or else beyond the bounds of one parameter."""
    if holding:
        is_of_values = holding.range.vary != "n"
        for found, condition in _proved_part(holding.range, is_proved) if is_of_values else ():
            own = [condition] * bool(holding.range.invalid or holding.range.open)
            yield found, f"It is a kernel if {' and '.join([*holding.added, *own])}."
        return
    for name in tree.parameters(claim.formula):
        if (wider := unrestricted(claim, name)) != claim:
            for found, condition in _proved_part(quick_range(wider, name, deadline), is_proved):
                yield found, f"It is a kernel if {condition}."
                return


def _proved_part(found: Range | None, is_proved: Test) -> Iterator[tuple[Claim, str]]:
    """A span that `verify` proves by itself, as a claim and in words."""
    pieces = [] if found is None else found.valid
    spans = [span for piece in pieces for span in piece.spans]
    for span in dict.fromkeys(sorted(spans, key=lambda span: bool(span.only_value))):
        assert found is not None
        claim, condition = found.claim, span_condition(found.family, span)
        named = [c.names for c in claim.assumptions.comparisons if found.vary in c.names]
        is_whole = found.exact and not found.invalid
        is_replaced = not is_whole and all(len(names) == 1 for names in named)
        kept = (unrestricted(claim, found.vary) if is_replaced else claim).assumptions.texts
        with suppress(InputError):
            added = [condition] * (not is_whole)
            if is_proved(part := replace(claim, assumptions=parse_assumptions([*kept, *added]))):
                yield part, condition
                return


def _unknowns(claim: Claim, is_proved: Test) -> Iterator[tuple[Claim, str]]:
    """Ask more of one unknown, or of all of one kind."""
    for kind in dict.fromkeys(claim.unknowns.values()):
        names = [name for name in claim.unknowns if claim.unknowns[name] == kind]
        groups = dict.fromkeys([*((name,) for name in names), tuple(names)])
        for condition, group in product(_CONDITIONS.get(kind, ()), groups):
            added = [condition.format(name) for name in group]
            assumptions = parse_assumptions([*claim.assumptions.texts, *added])
            if is_proved(found := replace(claim, assumptions=assumptions)):
                yield found, f"It is a kernel if {' and '.join(added)}."
                return


def _exponent(deadline: float, claim: Claim, is_proved: Test) -> Iterator[tuple[Claim, str]]:
    """Make a parameter of a number that a function of both points is raised to."""
    name = _free_name(claim)
    for node in tree.walk(claim.formula):
        match node:
            case tree.Call("^", (base, tree.Number() as exponent)) if len(base.inputs) == 2:
                general = tree.substitute(claim.formula, {node: tree.power(base, tree.Param(name))})
                positive = assuming(replace(claim, formula=general), [f"{name} > 0"])
                for found, allowed in _proved_part(
                    quick_range(positive, name, deadline), is_proved
                ):
                    change = f"With {name} in place of the exponent {short_text(exponent)}"
                    yield found, f"{change}, it is a kernel if {allowed}."
                    return


def _domain(claim: Claim, is_proved: Test) -> Iterator[tuple[Claim, str]]:
    for domain in usual_parts(claim.domain):
        if is_proved(smaller := replace(claim, domain=domain)):
            yield smaller, f"It is a kernel on {domain}."
            return


def _dimension(
    holding: Holding | None, deadline: float, claim: Claim, is_proved: Test
) -> Iterator[tuple[Claim, str]]:
    """The highest of the lowest dimensions that are proved. It is a limit only if it says so."""
    found, size = holding.range if holding else None, claim.domain.dimension
    if size and size > 1 and len(claim.domain.factors) == 1:
        opened = assuming(
            replace(claim, domain=claim.domain.with_dimension(None)), [f"n <= {size}"]
        )
        found = quick_range(opened, "n", deadline)
    if found is None or found.vary != "n" or found.pieces[0].standing != "valid":
        return
    highest = int(tree.as_rational(found.pieces[0].span.high or tree.ZERO) or 0)
    if highest > bool(claim.domain.shape.unit_power):  # in R^1 those are two points or one
        given = found.claim.assumptions if holding else claim.assumptions
        best = replace(claim, domain=claim.domain.with_dimension(highest), assumptions=given)
        reach = "in dimension 1" if highest == 1 else f"up to dimension {highest}"
        doubt = "" if found.exact else " Some higher dimensions are neither proved nor refuted."
        if is_proved(best):
            yield best, f"It is a kernel {reach}, on {best.domain}.{doubt}"


def _chordal(claim: Claim, is_proved: Test) -> Iterator[tuple[Claim, str]]:
    chords: dict[tree.Expr, tree.Expr] = {}
    for x, _ in claim.domain.blocks(tree.X):
        z = tree.swap_inputs(x)
        if (angle := tree.call("acos", tree.dot(x, z))) in tree.walk(claim.formula):
            chords[angle] = tree.Reduce("norm", (tree.subtract(x, z),))
    chordal = replace(claim, formula=tree.substitute(claim.formula, chords))
    if chords and is_proved(chordal):
        chord = short_text(next(iter(chords.values())))
        yield chordal, f"It is a kernel with chordal distance, {chord}, in place of the angle."


def _product(claim: Claim, is_proved: Test) -> Iterator[tuple[Claim, str]]:
    gap = tree.call("abs", _DISTANCE.args[0])
    norms = [n for n in tree.walk(claim.formula) if n.children[:1] == _DISTANCE.args]
    scalar = tree.substitute(
        claim.formula,
        {n: gap for n in norms if isinstance(n, tree.Reduce) and n.name in ("norm", "maxnorm")},
    )
    if claim.domain.dimension != 1 and scalar.inputs and acts_per_coordinate(scalar):
        product = replace(claim, formula=tree.Reduce("prod", (scalar,)))
        if is_proved(product):
            yield product, "The product over coordinates of its one-dimensional form is a kernel."


def _distance(claim: Claim, is_proved: Test) -> Iterator[tuple[Claim, str]]:
    name = _free_name(claim)
    formula = tree.call("exp", tree.negate(tree.multiply(tree.Param(name), claim.formula)))
    assumptions = parse_assumptions([*claim.assumptions.texts, f"{name} >= 0"])
    if len(formula.inputs) == 2 and is_proved(found := Claim(formula, claim.domain, assumptions)):
        yield found, f"It behaves like a distance: exp(-{name}*k) is a kernel if {name} >= 0."


def _free_name(claim: Claim) -> str:
    names = (f"a{number or ''}" for number in count())
    return next(name for name in names if name not in (*claim.parameters, *claim.unknowns))


def _centred(claim: Claim, is_proved: Test) -> Iterator[tuple[Claim, str]]:
    k = claim.formula
    at = context_of(claim.domain, claim.assumptions, Budget(work=20_000))
    *crossed, both = at_second_points(k, tree.multiply(tree.ZERO, tree.X))
    shift = tree.subtract(both, tree.add(*crossed))
    if not same_function(at, k, tree.swap_inputs(k)) or not normal(at, tree.add(k, shift)):
        return
    write = Writer(at, {})
    spellings = tree.add(k, write(normal(at, shift))), write(normal(at, tree.add(k, shift)))
    centred = replace(claim, formula=min(spellings, key=lambda expr: expr.size))
    if normal(at, shift) and is_proved(centred):
        yield (
            centred,
            "Its negative is conditionally negative definite, so centring it at 0 gives a kernel, "
            "which yields the same SVM.",
        )
