"""The report on a table of distances."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from itertools import permutations

from kernelproof.logic.matrices import Matrix, quadratic_form
from kernelproof.logic.tables.distances import Power, excess
from kernelproof.logic.tables.similarities import Ruling, Table, TableWitness
from kernelproof.render.table import (
    Spectrum,
    method_text,
    notes_on_asymmetry,
    notes_on_slightness,
    spectrum_text,
)
from kernelproof.render.table_text import exactly_or_about, short_label, short_number
from kernelproof.render.table_witness import (
    asymmetry_text,
    bounded_sum_text,
    items_listing,
    witness_entries,
)

_HOLDS = {
    2: "Some points of a Euclidean space are at these distances, and exp(-g*d^2) is PSD for "
    "every g > 0",
    1: "exp(-g*d) is PSD for every g > 0",
}
_FAILS = {
    2: "No points of any Euclidean space are at these distances.",
    1: "There is a g for which exp(-g*d) is not PSD.",
}
_QUESTIONS = {2: "the distances are Euclidean", 1: "exp(-g*d) is PSD for every g"}
_KERNELS = {2: "exp(-g*d^2)", 1: "exp(-g*d)"}
_TERMS = {2: "d(i, j)^2", 1: "d(i, j)"}


def distance_summary(size: int, euclidean: Ruling, exponential: Ruling) -> tuple[str, str]:
    """The title and the headline."""
    subject = f"the distances between {size} items"
    if euclidean.witness and euclidean.witness.kind == "asymmetric":
        return "NOT EUCLIDEAN", f"{subject} are not symmetric"
    title, first = {
        "psd": ("EUCLIDEAN", "are Euclidean"),
        "psd_within_rounding": ("EUCLIDEAN WITHIN ROUNDING", "are Euclidean up to rounding"),
        "not_psd": ("NOT EUCLIDEAN", "are not Euclidean"),
        "unknown": ("UNKNOWN", "may or may not be Euclidean"),
    }[euclidean.status]
    second = {
        "psd": "is PSD for every g",
        "psd_within_rounding": "is PSD for every g, up to rounding",
        "not_psd": "fails for some g",
        "unknown": "was not decided",
    }[exponential.status]
    return title, f"{subject} {first}; exp(-g*d) {second}"


def distance_paragraphs(
    table: Table,
    euclidean: Ruling,
    exponential: Ruling,
    rounding: str | None,
    spectrum: Spectrum | None,
) -> list[str]:
    if (witness := euclidean.witness) and witness.kind == "asymmetric":
        names = list(map(short_label, witness.labels))
        text = asymmetry_text("d", names, table.submatrix(witness.rows))
        return [f"{text} A distance is the same in either direction.", *notes_on_asymmetry(table)]
    paragraphs = [*_test(table, euclidean, 2, rounding), *_test(table, exponential, 1, rounding)]
    if euclidean.witness:
        paragraphs += notes_on_slightness(spectrum)
    paragraphs.append(spectrum_text(euclidean, spectrum))
    if exponential.jitter is not None:
        paragraphs.append("A pass covers these items only: others could still fail.")
    return paragraphs


def distance_witness_paragraphs(witness: TableWitness, entries: Matrix, power: Power) -> list[str]:
    """`entries` is empty for a witness that is too long to sum exactly."""
    if entries:
        value = excess(entries, witness, power)
        total, reach = exactly_or_about(value), _reach(witness, entries, power, value)
    else:
        total, reach = bounded_sum_text(str(witness.value).removeprefix("-")), "small enough g"
    argument = (
        f"The weights add up to 0, and the sum of a_i a_j {_TERMS[power]} is {total}, where a "
        f"pass needs 0 or less. The same weights refute {_KERNELS[power]} for every {reach}."
    )
    names = list(map(short_label, witness.labels))
    detour = _detour(names, entries, power) if len(names) == 3 else ""
    return [_FAILS[power], items_listing(witness, entries), f"{argument} {detour}".rstrip()]


def _test(table: Table, ruling: Ruling, power: Power, rounding: str | None) -> list[str]:
    if witness := ruling.witness:
        return distance_witness_paragraphs(witness, witness_entries(table, witness), power)
    if ruling.status == "unknown":
        return [f"Neither a proof nor a witness was found for whether {_QUESTIONS[power]}."]
    if ruling.status == "psd":
        return [f"{_HOLDS[power]}. Shown {method_text(ruling)}, for the numbers as given."]
    if not ruling.jitter:
        tidied = "rounding in the table's symmetry, signs or diagonal is set aside"
        return [f"{_HOLDS[power]}, once {tidied}. Shown {method_text(ruling)}."]
    mean = "" if table.asymmetric_pair is None else ", and mirror entries are averaged"
    return [
        f"{_HOLDS[power]}, once {float(ruling.jitter)!r} is added to {_TERMS[power]} for every two "
        f"items{mean}. That is within the allowance for {rounding or 'the rounding in the proof'}. "
        f"Shown {method_text(ruling)}."
    ]


def _reach(witness: TableWitness, entries: Matrix, power: Power, value: Fraction) -> str:
    """For t >= 0, exp(-t) lies between 1 - t and 1 - t + t²/2.

    So the sum for exp(-g f) is at most -g * value + g²/2 * (the positive terms of a_i a_j f²).
    """
    if any(d < 0 for row in entries for d in row):
        return "small enough g"
    weights = witness.coefficients
    curvature = sum(
        quadratic_form([[d ** (2 * power) for d in row] for row in entries], side)
        for side in ([max(a, Fraction(0)) for a in weights], [min(a, Fraction(0)) for a in weights])
    )
    if not curvature:
        return "g > 0"
    bound = 2 * value / curvature
    return f"g in (0, {Context(2, ROUND_FLOOR).divide(bound.numerator, bound.denominator):g})"


def _detour(names: Sequence[str], entries: Matrix, power: Power) -> str:
    subject = "The three" if power == 2 else "Even their square roots"
    for i, j, k in permutations(range(3)):
        gap = entries[i][k] - entries[i][j] - entries[j][k]
        if gap > 0 and (power == 2 or gap**2 > 4 * entries[i][j] * entries[j][k] >= 0):
            first, second, direct = map(short_number, (entries[i][j], entries[j][k], entries[i][k]))
            return (
                f"{subject} break the triangle inequality: d({names[i]}, {names[k]}) = {direct}, "
                f"but the way through {names[j]} is only {first} + {second}."
            )
    return ""
