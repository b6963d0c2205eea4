"""The page of a fitted model."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from kernelproof.render.blocks import Grid
from kernelproof.report.page import Tone, grid_table, header, page, paragraphs, section


class Finding(NamedTuple):
    """What the reader must know first."""

    tone: Tone
    badge: str
    sentences: Sequence[str]


def fit_page(
    data: str,
    finding: Finding,
    warnings: Sequence[str],
    scores: Grid,
    pictures: Sequence[bytes],
    fields: Mapping[str, str],
    trials: Grid | None,
) -> str:
    """One HTML file, which holds its PNG `pictures`. `data` is the name of the training file."""
    title = f"A model of {data}"
    terms = "".join(f"<dt>{escape(name)}</dt><dd>{escape(v)}</dd>" for name, v in fields.items())
    images = "".join(
        f'<img alt="Plot {number}" src="data:image/png;base64,{b64encode(png).decode()}">'
        for number, png in enumerate(pictures, 1)
    )
    return page(
        f"{title}: {finding.badge}",
        header(finding.tone, finding.badge.upper(), escape(title), paragraphs(finding.sentences)),
        section("Warnings", paragraphs(f"{text[0].upper()}{text[1:]}." for text in warnings)),
        section("Scores", grid_table(scores, folds=False)),
        section("Pictures", f'<div class="kp-plots">{images}</div>'),
        section("The model", f'<dl class="kp-fields">{terms}</dl>'),
        section("Settings tried", grid_table(trials), paragraphs([trials.note])) if trials else "",
    )
