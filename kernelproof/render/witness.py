"""Witnesses in words and figures that a reader can check by hand."""

from functools import reduce
from itertools import groupby

from flint import arb, fmpq

from kernelproof.budget import Budget
from kernelproof.formula import reals, tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.numbers import number_text
from kernelproof.formula.printing import short_text
from kernelproof.formula.reals import Real, Undecided, Undefined
from kernelproof.formula.shapes import length
from kernelproof.logic.singular import SingularWitness
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import Poly
from kernelproof.logic.transforms.witness import SpectralWitness
from kernelproof.logic.witness import WEIGHTED, Point, Witness, value_text, with_enough_precision
from kernelproof.render.blocks import WIDTH, Block, Grid, blocks_text
from kernelproof.render.properties import SUBJECTS
from kernelproof.render.spectral import spectral_finding, spectral_working

MOST_IN_MATRIX = 6  # points
MOST_LISTED = 16  # points
_POINT_WIDTH = 56
_INLINE_WIDTH = 16  # of a point inside k(., .)
_QUOTED_WIDTH = 60  # of a sub-expression in the messages of `formula.exact`
_DIGITS = 4
_MOST_DIGITS = 40


def witness_reason(claim: Claim, witness: Witness) -> str:
    """One sentence on what fails."""
    finding = _finding(claim, witness)
    return (
        f"With {settings_text(witness)}, {finding}"
        if settings_text(witness)
        else _capitalised(finding)
    )


def witness_report(claim: Claim, witness: Witness) -> str:
    """The reason, and the figures behind it."""
    blocks: list[Block] = [witness_reason(claim, witness)]
    if isinstance(witness, SpectralWitness):
        return blocks_text([*blocks, *spectral_working(witness)])
    if is_sum(witness) or not _is_inline(witness):
        blocks.append(point_grid(witness, MOST_LISTED))
    if is_sum(witness):
        blocks += [*gram_blocks(claim, witness), sum_sentence(witness)]
    return blocks_text(blocks)


def is_sum(witness: Witness) -> bool:
    """Whether the weights matter."""
    return witness.kind in WEIGHTED and len(witness.points) > 1


def point_grid(witness: Witness, most: int) -> Grid:
    rows = [["point", "x"]]
    rows += [
        [f"x_{i}", _point_text(witness, point)] for i, point in enumerate(witness.points[:most], 1)
    ]
    if is_sum(witness):
        weights = (_shortened(number_text(weight), 30) for weight in witness.coefficients)
        rows = [[*row, text] for row, text in zip(rows, ["weight a", *weights], strict=False)]
    more = len(witness.points) - most
    return Grid(rows, f"... and {more} more points, which the JSON output lists" * (more > 0))


def sum_sentence(witness: Witness) -> str:
    total = f"{witness.value}, which is {witness.kind}" if witness.value else witness.kind
    total = "exactly 0" if witness.kind == "singular" else total
    return f"The sum of a_i*a_j*{_name(witness)}(x_i, x_j) over all i and j is {total}."


def settings_text(witness: Witness) -> str:
    """The instances and the parameters, if there are any."""
    settings = [
        f"{name}{points_of(value)} = {short_text(value)}"
        for name, value in sorted(witness.instances.items())
    ]
    settings += [f"{name} = {number_text(v)}" for name, v in sorted(witness.params.items())]
    return ", ".join(settings)


def points_of(instance: tree.Expr) -> str:
    return "(x, z)" if "z" in instance.inputs else "(x)" * bool(instance.inputs)


def _finding(claim: Claim, witness: Witness) -> str:
    if isinstance(witness, SpectralWitness):
        return spectral_finding(witness)
    size = len(witness.points)
    if witness.kind == "undefined":
        return f"{_call(witness, 0, 1)} has no real value: {undefined_cause(claim, witness)}."
    if witness.kind == "asymmetric":
        there, back = _distinguished(
            gram_entry(claim, witness, 0, 1), gram_entry(claim, witness, 1, 0)
        )
        return (
            f"{_call(witness, 0, 1)} = {there} and {_call(witness, 1, 0)} = {back}, "
            f"but {SUBJECTS[claim.property]} is symmetric."
        )
    if isinstance(witness, SingularWitness):
        if size == 1:
            return f"{_call(witness, 0, 0)} = 0, but a strict kernel is positive at (x, x)."
        return (
            f"the Gram matrix of {size} distinct points{_place(claim, witness)} is not positive "
            "definite: a weighted sum of its entries is exactly 0."
        )
    if witness.kind == "diagonal":
        value = _text(gram_entry(claim, witness, 0, 0), _DIGITS)
        return f"{_call(witness, 0, 0)} = {value}, but a variogram is 0 where x = z."
    if witness.kind == "positive":
        return (
            f"weights that add up to 0 at {size} points{_place(claim, witness)} give the sum "
            f"{witness.value}, but for {SUBJECTS[claim.property]} no such sum is positive."
        )
    if size <= 2:
        for i in range(size):
            if reals.ball(diagonal := gram_entry(claim, witness, i, i)) < 0:
                return (
                    f"{_call(witness, i, i)} = {_text(diagonal, _DIGITS)}, "
                    "but a kernel's value at (x, x) is a squared length."
                )
    if size == 2 and (violation := _cauchy_schwarz(claim, witness)):
        return violation
    return (
        f"the Gram matrix of {size} points{_place(claim, witness)} has a negative eigenvalue: "
        f"a weighted sum of its entries is {witness.value or 'negative'}, but for a kernel every "
        "such sum is a squared length."
    )


def _cauchy_schwarz(claim: Claim, witness: Witness) -> str | None:
    first, there, back, second = (gram_entry(claim, witness, i, j) for i in (0, 1) for j in (0, 1))
    with reals.precision(_bits(_MOST_DIGITS)):
        if not reals.ball(there).overlaps(reals.ball(back)):
            return None
        square, bound = _distinguished(reals.multiply(there, there), reals.multiply(first, second))
    return (
        f"{_call(witness, 0, 1)}^2 = {square} exceeds {_call(witness, 0, 0)}*"
        f"{_call(witness, 1, 1)} = {bound}, but a kernel obeys the Cauchy–Schwarz inequality."
    )


def gram_blocks(claim: Claim, witness: Witness) -> list[Block]:
    """With enough digits that the sum of the printed entries is right to about a percent."""
    if len(witness.points) > MOST_IN_MATRIX:
        return []
    span = range(len(witness.points))
    if isinstance(witness, SingularWitness):
        return _exact_blocks(claim, witness)
    gram = [[gram_entry(claim, witness, i, j) for j in span] for i in span]
    weights = [reals.rational(weight) for weight in witness.coefficients]
    with reals.precision(_bits(_MOST_DIGITS)):
        terms = [weights[i] * weights[j] * reals.ball(gram[i][j]) for i in span for j in span]
        total, size = abs(reduce(arb.__add__, terms)), reduce(arb.__add__, map(abs, terms))
        enough = (d for d in range(_DIGITS, _MOST_DIGITS) if total * 10 ** (d - 3) > size / 2)
        digits = next(enough, None)
    if digits is not None:
        cells = [[f"x_{i + 1}", *(_text(value, digits) for value in gram[i])] for i in span]
        table = Grid([[_name(witness), *(f"x_{j + 1}" for j in span)], *cells])
        if max(map(len, str(table).splitlines())) <= WIDTH:
            return [table]
    return ["The entries of the Gram matrix cancel to more digits than fit here."]


def exact_entries(claim: Claim, witness: SingularWitness) -> list[list[tree.Expr]]:
    """The Gram matrix in closed form, since rounded entries would not add up to 0."""
    at = context_of(Domain(dimension=1), Assumptions(), Budget())
    span = range(len(witness.points))
    spellings: dict[Poly, tree.Expr] = {}

    def spelled(entry: tree.Expr) -> tree.Expr:
        form = normal(at, entry) if length(entry, 1) == 1 else None
        if form is not None and form.value is not None:
            return tree.number(form.value)
        inner = entry.children if isinstance(entry, tree.Call) else ()
        plain = entry.with_children(list(map(spelled, inner))) if inner else entry
        return plain if form is None else spellings.setdefault(form, plain)

    return [[spelled(witness.entry(claim, i, j)) for j in span] for i in span]


def _exact_blocks(claim: Claim, witness: SingularWitness) -> list[Block]:
    rows = exact_entries(claim, witness)
    names = [f"x_{i + 1}" for i in range(len(rows))]
    cells = [[name, *map(short_text, row)] for name, row in zip(names, rows, strict=True)]
    table = Grid([[_name(witness), *names], *cells])
    return [table] * (max(map(len, str(table).splitlines())) <= WIDTH)


def gram_entry(claim: Claim, witness: Witness, i: int, j: int) -> Real:
    """To `_MOST_DIGITS` digits, or as well as it can be known: a true zero never gets any."""
    best: list[Real] = []

    def compute() -> Real:
        x, z = witness.points[i], witness.points[j]
        value = evaluate_exact(witness.formula_for(claim), x, z, witness.params)
        best.append(value)
        if isinstance(value, arb) and value.rel_accuracy_bits() < 3.4 * _MOST_DIGITS:
            raise Undecided("too few digits are known")
        return value

    try:
        return with_enough_precision(compute)
    except Undecided:
        return best[-1]


def undefined_cause(claim: Claim, witness: Witness) -> str:
    try:
        gram_entry(claim, witness, 0, 1)
    except Undefined as error:
        message = str(error).replace(" is division", " is a division")
        if witness.points[0] == witness.points[1]:
            # On the diagonal the evaluator writes x for z; quote the formula as it was typed.
            for node in tree.walk(witness.formula_for(claim)):
                renamed = short_text(tree.substitute(node, {tree.Z: tree.X}), _QUOTED_WIDTH)
                if message.startswith(f"{renamed} is "):
                    return short_text(node, _QUOTED_WIDTH) + message.removeprefix(renamed)
        return message
    raise ValueError("the formula has a value at this witness")


def _distinguished(a: Real, b: Real) -> tuple[str, str]:
    """Two different numbers, with enough digits to show it."""
    texts = ((_text(a, digits), _text(b, digits)) for digits in range(_DIGITS, _MOST_DIGITS))
    first, second = next((t for t in texts if t[0] != t[1]), (_text(a, _DIGITS),) * 2)
    if first == second:
        second += f" (they differ after more than {_MOST_DIGITS} digits)"
    return first, second


def _text(value: Real, digits: int) -> str:
    with reals.precision(_bits(digits)):
        if isinstance(value, arb) and value.contains(0):
            value = fmpq(0)
        return value_text(value, digits)


def _bits(digits: int) -> int:
    return 4 * digits + 64


def _call(witness: Witness, i: int, j: int) -> str:
    k = _name(witness)
    if not _is_inline(witness):
        return f"{k}(x_{i + 1}, x_{j + 1})"
    return f"{k}({', '.join(_point_text(witness, witness.points[p]) for p in (i, j))})"


def _name(witness: Witness) -> str:
    """That of the whole formula, which none of its unknowns has."""
    return next((name for name in "kK" if name not in witness.instances), "formula")


def _is_inline(witness: Witness) -> bool:
    return all(len(_point_text(witness, point)) <= _INLINE_WIDTH for point in witness.points)


def _point_text(witness: Witness, point: Point) -> str:
    if isinstance(witness, SingularWitness) and witness.in_pi:
        listed = _shortened(", ".join(map(short_text, witness.coordinates(point))), _POINT_WIDTH)
        return f"[{listed}]" if len(point) > 1 else listed
    if len(point) == 1:
        return _shortened(number_text(point[0]), _POINT_WIDTH)
    parts: list[str] = []
    for value, run in groupby(point):
        count = len(list(run))
        parts += (
            [f"{number_text(value)} ({count} times)"] if count > 4 else [number_text(value)] * count
        )
    return f"[{_shortened(', '.join(parts), _POINT_WIDTH - 2)}]"


def _place(claim: Claim, witness: Witness) -> str:
    dimension = len(witness.points[0])
    return "" if claim.domain.dimension else f" in {dimension} dimension{'s' * (dimension > 1)}"


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def _capitalised(sentence: str) -> str:
    return sentence if sentence.startswith("k(") else sentence[0].upper() + sentence[1:]
