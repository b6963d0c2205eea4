"""The page of a range: its pieces on a line, each linked to its evidence."""

import base64
import json
from collections.abc import Sequence
from html import escape

from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.proof import Proof
from kernelproof.logic.ranges.division import Part, Piece, Standing, subject_of
from kernelproof.logic.ranges.spans import Family
from kernelproof.logic.witness import Witness
from kernelproof.render.ranges import BADGES, UNDECIDED, part_sentence, scope_lines, span_condition
from kernelproof.report.mathml import typeset
from kernelproof.report.page import Tone, folded, fragment, header, page, paragraphs, section
from kernelproof.report.proof_view import proof_section
from kernelproof.report.prose import with_signs
from kernelproof.report.witness_view import witness_section
from kernelproof.verdicts.ranges import Range

_TONES: dict[Standing, Tone] = {"valid": "holds", "invalid": "fails", "open": "doubt"}
_LEGEND = "Not to scale. A dot has the colour of the piece that its value belongs to."


def range_page(found: Range) -> str:
    """One HTML file, which needs no network and runs no script."""
    saved = json.dumps(found.to_dict(), separators=(",", ":"))
    address = "data:application/json;base64," + base64.b64encode(saved.encode()).decode()
    replay = section(
        "Check it yourself",
        f'<p>Save <a download="range.json" href="{address}">range.json</a>, which this page '
        "carries. The checker replays it without any search.</p>",
        "<pre>kernelproof check range.json</pre>",
    )
    return page(f"Range: {short_text(found.claim.formula, 80)}", *_parts(found), replay)


def range_fragment(found: Range) -> str:
    return fragment(*_parts(found))


def _parts(found: Range) -> list[str]:
    family = found.family
    tone: Tone = "doubt" if found.open else "holds" if found.valid else "fails"
    source = escape(short_text(found.claim.formula, 2000))
    scope = "; ".join(scope_lines(family))
    return [
        header(
            tone,
            "EXACT RANGE" if found.exact else "PARTLY OPEN",
            f'<span class="kp-subject">{typeset(found.claim.formula)}</span> '
            f'<span class="kp-finding">{_prose(found.headline)}</span>',
            f'<p class="kp-scope">{_prose(scope)}</p>' * bool(scope),
            f'<p class="kp-source"><code>{source}</code></p>',
        ),
        _line(family, found.pieces),
        f"<aside>{paragraphs(found.remarks)}</aside>" if found.remarks else "",
        *(_piece(family, piece, number) for number, piece in enumerate(found.pieces, 1)),
    ]


def _line(family: Family, pieces: Sequence[Piece]) -> str:
    """Ends and spans take turns. Pieces that meet at a value share its dot."""
    cells: list[str] = []
    last: Expr | None = None
    for number, piece in enumerate(pieces, 1):
        span, title = piece.span, f"{BADGES[piece.standing]}: {span_condition(family, piece.span)}"
        link = f'href="#piece-{number}" title="{escape(title)}"'
        tone = f"kp-{_TONES[piece.standing]}"
        low, high = (
            _end(end, side, f'{link} class="kp-dot {tone}"' if is_closed else "")
            for end, is_closed, side in zip((span.low, span.high), span.closed, "−+", strict=True)
        )
        if last is None or last != span.low:
            cells += ['<span class="kp-skip"></span>'] * bool(cells) + [low]
        elif span.closed[0]:
            cells[-1] = low
        if not span.only_value:
            cells += [f'<a {link} class="kp-span {tone}">{BADGES[piece.standing]}</a>', high]
        last = span.high
    return (
        f'<div class="kp-scroll"><nav class="kp-line" aria-label="The pieces">'
        f'{"".join(cells)}</nav></div><p class="kp-note">{_LEGEND}</p>'
    )


def _end(value: Expr | None, side: str, attributes: str) -> str:
    dot = f"<a {attributes}></a>" if attributes else '<span class="kp-dot"></span>'
    label = typeset(value) if value else f"{side}∞"
    return f'<span class="kp-end">{dot * bool(value)}<span class="kp-label">{label}</span></span>'


def _piece(family: Family, piece: Piece, number: int) -> str:
    body = [_part(family, part, len(piece.parts) > 1) for part in piece.parts]
    return (
        f'<section id="piece-{number}" class="kp-piece kp-{_TONES[piece.standing]}"><h3>'
        f'<span class="kp-badge">{BADGES[piece.standing]}</span> '
        f"{_prose(span_condition(family, piece.span))}</h3>"
        f"{''.join(body) or paragraphs([UNDECIDED])}</section>"
    )


def _part(family: Family, part: Part, names_span: bool) -> str:
    sentence = f"<p>{_prose(part_sentence(family, part, names_span))}</p>"
    if isinstance(part.evidence, Proof):
        return sentence + folded("Show the proof", proof_section(part.evidence))
    if isinstance(part.evidence, Witness):
        claim = subject_of(family, part.span, part.dimension)
        return sentence + folded("Show the witness", witness_section(claim, part.evidence))
    return sentence


def _prose(text: str) -> str:
    return with_signs(escape(text))
