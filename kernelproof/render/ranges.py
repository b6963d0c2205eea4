"""A range in words: where the formula is a kernel, and why each piece stands as it does."""

import textwrap
from collections.abc import Sequence

from kernelproof.formula import tree
from kernelproof.formula.printing import compact_text, short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.proof import Proof
from kernelproof.logic.ranges.division import Argument, Part, Piece, Refutation, subject_of
from kernelproof.logic.ranges.points import Asymmetric, Diagonal, Negative, Undefined
from kernelproof.logic.ranges.roughness import Rough
from kernelproof.logic.ranges.scope import Point, small_name
from kernelproof.logic.ranges.spans import Family, Span, names_in
from kernelproof.logic.ranges.spectrum import Integral, Lags, Spectrum, Tail
from kernelproof.render.properties import NOUNS
from kernelproof.render.scope import stated_conditions, unknowns_by_kind
from kernelproof.render.witness import witness_reason

BADGES = {"valid": "PROVED", "invalid": "REFUTED", "open": "OPEN"}
UNDECIDED = "Neither proved nor refuted."

_WIDTH = 96
_MOST_LISTED = 9  # points


def span_condition(family: Family, span: Span) -> str:
    """Such as 0 < a <= 2. That a dimension is at least 1 goes without saying."""
    name, (from_low, to_high) = family.vary, span.closed
    if span.only_value:
        return f"{name} = {short_text(span.only_value)}"
    low = None if name == "n" and span.low == tree.ONE and from_low and span.high else span.low
    if span.high is None:
        return f"{name} {'>=' if from_low else '>'} {short_text(low)}" if low else f"{name} is real"
    start = f"{short_text(low)} {'<=' if from_low else '<'} " if low else ""
    return f"{start}{name} {'<=' if to_high else '<'} {short_text(span.high)}"


def conditions_of(family: Family, pieces: Sequence[Piece], standing: str) -> str:
    """With the assumptions that the ends do not show, as the evidence may rest on them."""
    spans = [span_condition(family, p.span) for p in pieces if p.standing == standing]
    either = " or ".join(spans)
    if not spans or not family.unshown or standing == "open":
        return either
    return " and ".join([f"({either})" if len(spans) > 1 else either, *map(str, family.unshown)])


def range_headline(family: Family, pieces: Sequence[Piece]) -> str:
    """What stays open is named, so that the end of a proof is never taken for the limit."""
    valid, invalid, undecided = (conditions_of(family, pieces, s) for s in BADGES)
    domain, every = family.claim.domain, "dimension" if family.vary == "n" else family.vary
    noun = NOUNS[family.claim.property]
    start = f"{noun[0].upper()}{noun[1:]} on {domain}"
    admitted = "admitted " * (family.vary in family.claim.assumptions.names)
    if not undecided:
        if valid and invalid:
            return f"{start} exactly when {valid}"
        return f"{start} for {'every' if valid else 'no'} {admitted}{every}"
    if valid:
        return f"{start} when {valid}; open when {undecided}"
    if invalid:
        return f"Not {noun} on {domain} when {invalid}; open when {undecided}"
    return f"Neither proved nor refuted on {domain} for any {admitted}{every}"


def scope_lines(family: Family) -> list[str]:
    """The assumptions, and how the other names are read."""
    claim = family.claim
    lines = [f"with {', '.join(stated)}" for stated in [stated_conditions(claim)] if stated]
    if family.held:
        lines.append(f"for each {' and '.join(sorted(family.held))}")
    if others := other_names(family):
        lines.append(f"for all {', '.join(others)} at once")
    return lines


def other_names(family: Family) -> list[str]:
    """What a valid value must serve every choice of."""
    claim = family.claim
    unknowns = [f"{kind} {' and '.join(names)}" for kind, names in unknowns_by_kind(claim).items()]
    names = [*claim.parameters, *["n"] * (not claim.domain.dimension)]
    return [*unknowns, *(name for name in names if name not in (family.vary, *family.held))]


def range_report(family: Family, pieces: Sequence[Piece], remarks: Sequence[str]) -> str:
    scope = "; ".join(scope_lines(family))
    blocks = [
        "\n".join(filter(None, [f"k(x, z) = {short_text(family.claim.formula, 400)}", scope]))
    ]
    for piece in pieces:
        lines = [f"{BADGES[piece.standing]:8} {span_condition(family, piece.span)}"]
        texts = [part_sentence(family, part, len(piece.parts) > 1) for part in piece.parts]
        lines += [textwrap.indent(_filled(text, 9), " " * 9) for text in texts or [UNDECIDED]]
        blocks.append("\n".join(lines))
    blocks += [_filled(remark, 0) for remark in remarks]
    return "\n\n".join(
        [range_headline(family, pieces), *(textwrap.indent(b, "  ") for b in blocks)]
    )


def part_sentence(family: Family, part: Part, names_span: bool = False) -> str:
    evidence, clauses = part.evidence, []
    size = None if part.dimension is None else tree.number(part.dimension)
    if isinstance(evidence, Proof):
        count = len(evidence.steps)
        rules = ", ".join(dict.fromkeys(step.rule for step in evidence.steps))
        text = f"a proof of {count} step{'s' * (count > 1)}: {rules}."
    elif isinstance(evidence, Refutation):
        size = evidence.values.get("n")
        chosen = [f"{n} = {short_text(v)}" for n, v in evidence.values.items() if n != "n"]
        clauses += [f"with {' and '.join(chosen)}"] * bool(chosen)
        is_conditional = family.claim.property in ("cnd", "variogram")
        if top := evidence.octave and tree.as_rational(evidence.octave):
            half = Span(tree.number(top / 2), evidence.octave, (True, False))
            reached = span_condition(family, half)
            clauses.insert(0, f"squaring would carry the claim to some {reached}; but there")
        small = small_name(family.claim)
        if small in names_in(*evidence.values.values(), *_terms(evidence.argument)):
            clauses.append(f"for all small {small} > 0")
        text = _argument_text(evidence.argument, "positive" if is_conditional else "negative")
    else:
        text = witness_reason(subject_of(family, part.span, part.dimension), evidence)
    if size and size != part.span.only_value:
        clauses.insert(0, f"in dimension {short_text(size)}")
        if "n" in (family.vary, *family.held):
            text += (
                f" That carries to {'lower' if part.standing == 'valid' else 'higher'} dimensions."
            )
    sentence = ", ".join([*clauses, text])
    if names_span:
        return f"{span_condition(family, part.span)}: {sentence}"
    return sentence if sentence.startswith("k(") else sentence[0].upper() + sentence[1:]


def _terms(argument: Argument) -> list[Expr]:
    def flat(value: object) -> list[Expr]:
        if isinstance(value, tuple):
            return [term for item in value for term in flat(item)]
        return [value] if isinstance(value, Expr) else []

    return flat(tuple(vars(argument).values()))


def _argument_text(argument: Argument, wrong: str) -> str:
    match argument:
        case Undefined((x, z)):
            return f"{_value(x, z)} has no real value."
        case Asymmetric((x, z)):
            return f"{_value(x, z)} differs from {_value(z, x)}."
        case Diagonal((x, z)):
            return f"{_value(x, z)} is not 0."
        case Negative():
            return _negative_text(argument, wrong)
        case Spectrum(square):
            where = "0" if square == tree.ZERO else f"sqrt({short_text(square)})"
            return f"the Fourier transform is {wrong} at the frequency {where} (Bochner's theorem)."
        case Lags(_, cosine):
            where = f"cos(w) = {short_text(cosine)}"
            return f"the sum of k(j, 0)*cos(j*w) is {wrong} where {where} (Herglotz's theorem)."
        case Integral():
            return f"its integral over all of space is {wrong} (Bochner's theorem)."
        case Tail():
            return "far points have values below a negative number, so many have a negative sum."
        case Rough(distance, order):
            b, power = short_text(order), short_text(tree.power(tree.Param("r"), order))
            return (
                f"it is too rough at the distance {short_text(distance)}. Near 0 it is an even "
                f"polynomial plus O({power.removesuffix('^1')}), so in d dimensions it would have "
                f"a Taylor expansion there to every order below {b} + (d - 1)/2."
            )
    raise TypeError(f"no words for {argument!r}")


def _negative_text(argument: Negative, wrong: str) -> str:
    points, rows = argument.points, argument.weights
    axes = ", ".join(f"x[{axis}]" for axis in argument.axes)
    how = "an integral" if argument.square == tree.ZERO else "a Fourier transform"
    start = f"after {how} over {axes}, " * bool(axes)
    if len(points) == 1:
        return f"{start}{_value(points[0], points[0])} is negative."
    is_listed = len(points) <= _MOST_LISTED
    listed = (
        f"the points {', '.join(map(_point, points))}" if is_listed else f"{len(points)} points"
    )
    if all(w == tree.number(int(i == j)) for i, row in enumerate(rows) for j, w in enumerate(row)):
        return f"{start}the Gram matrix of {listed} has a negative determinant."
    weights = " and ".join(map(_point, rows)) if is_listed else "that the saved file lists"
    if len(rows) == 1:
        return f"{start}{listed} with the weights {weights} have a {wrong} sum."
    return f"{start}at {listed}, the sums with the weights {weights} break Cauchy-Schwarz."


def _value(x: Point, z: Point) -> str:
    return f"k({_point(x)}, {_point(z)})"


def _point(point: Point) -> str:
    listed = ",".join(map(compact_text, point))
    return listed if len(point) == 1 else f"({listed})"


def _filled(text: str, indent: int) -> str:
    return textwrap.fill(text, _WIDTH - indent, break_on_hyphens=False)
