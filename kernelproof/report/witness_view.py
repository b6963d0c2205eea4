"""A witness: its points, its Gram matrix and the spectrum."""

from html import escape

from kernelproof.formula.claim import Claim
from kernelproof.logic.observed import ObservedWitness
from kernelproof.logic.transforms.witness import SpectralWitness
from kernelproof.logic.witness import Witness
from kernelproof.render.blocks import Grid
from kernelproof.render.observed import observed_grid
from kernelproof.render.witness import gram_blocks, is_sum, point_grid, sum_sentence
from kernelproof.report.gram import Gram, exact_gram, exact_spectrum
from kernelproof.report.heat_map import heat_figure
from kernelproof.report.page import folded, grid_table, section, side_by_side
from kernelproof.report.prose import with_signs, with_subscripts
from kernelproof.report.spectrum import spectrum_figure
from kernelproof.report.transform_view import transform_section

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_CAPTIONS = {
    "asymmetric": "The two entries off the diagonal differ.",
    "undefined": "A kernel has a real value at every pair of points.",
}
_UNSEEN = "The negative one is among those; the weights show that it is there."


def witness_section(claim: Claim, witness: Witness) -> str:
    if isinstance(witness, SpectralWitness):
        return transform_section(witness.covariance(claim), witness)
    figures = []
    if isinstance(witness, ObservedWitness):
        gram = Gram.of_floats(witness.gram) if witness.gram else None
    else:
        gram = exact_gram(claim, witness)
    if gram:
        labels = [f"x{i + 1}".translate(_SUBSCRIPTS) for i in range(len(witness.points))]
        title = "Gram matrix" if claim.property in ("psd", "strict") else "Values"
        caption = _CAPTIONS.get(witness.kind, "")
        figures.append(heat_figure(title, gram, labels, caption))
    if gram and witness.kind == "negative":
        is_exact = witness.basis == "exact"
        spectrum = exact_spectrum(claim, witness, gram) if is_exact else gram.spectrum()
        remark = "" if spectrum.shows_negative else _UNSEEN
        figures.append(spectrum_figure("Spectrum", spectrum, remark))
    return section(
        "Witness", points_view(witness), side_by_side(*figures), *_working(claim, witness)
    )


def points_view(witness: Witness) -> str:
    size = len(witness.points)
    if isinstance(witness, ObservedWitness):
        grid = observed_grid(witness, size)
    else:
        grid = point_grid(witness, size)
    headings, *rows = grid.rows
    named = [[name.replace("_", "").translate(_SUBSCRIPTS), *rest] for name, *rest in rows]
    table = grid_table(Grid([headings, *named], ends_in_text=grid.ends_in_text))
    if witness.basis == "exact":
        table = with_signs(table)
    if not is_sum(witness) or witness.value is None:  # only a checked witness has a value
        return table
    return f"{table}<p>{with_subscripts(escape(sum_sentence(witness)))}</p>"


def _working(claim: Claim, witness: Witness) -> list[str]:
    if witness.basis != "exact" or not is_sum(witness):
        return []
    return [
        folded("The entries, to enough digits to check the sum", with_subscripts(grid_table(block)))
        for block in gram_blocks(claim, witness)
        if isinstance(block, Grid)
    ]
