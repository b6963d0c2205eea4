"""The page of a verdict on a formula or a function."""

import base64
import json
import re
from html import escape

from kernelproof.formula.claim import read_claim
from kernelproof.formula.printing import short_text
from kernelproof.render.properties import NOUNS
from kernelproof.report.claim_view import claim_parts, domain_view, statement
from kernelproof.report.mathml import typeset
from kernelproof.report.page import Tone, fragment, header, page, paragraphs, section
from kernelproof.report.proof_view import proof_section
from kernelproof.report.prose import with_signs, with_subscripts
from kernelproof.report.witness_view import witness_section
from kernelproof.verdicts.hint import HINTS_CUT_SHORT, Hint
from kernelproof.verdicts.verdict import Verdict

_TONES: dict[str, Tone] = {
    "proved": "holds",
    "refuted": "fails",
    "undefined": "fails",
    "unknown": "doubt",
}
_UNKNOWN = (
    "This says nothing either way. The rules do not cover every kernel, and a search cannot try "
    "every set of points."
)


def verdict_page(verdict: Verdict) -> str:
    """One HTML file, which needs no network and runs no script."""
    subject = verdict.formula if verdict.is_black_box else short_text(verdict.claim.formula, 80)
    return page(f"{verdict.status.capitalize()}: {subject}", *_parts(verdict), _evidence(verdict))


def verdict_fragment(verdict: Verdict) -> str:
    return fragment(*_parts(verdict))


def _parts(verdict: Verdict) -> list[str]:
    reason = escape(verdict.reason)
    if verdict.witness and not verdict.is_black_box:
        reason = with_subscripts(reason)
    return [
        header(_TONES[verdict.status], verdict.status.upper(), *_claim(verdict)),
        _holding(verdict),
        f'<p class="kp-lead">{reason}</p>',
        paragraphs([_UNKNOWN] * (verdict.status == "unknown" and not verdict.is_black_box)),
        f"<aside>{paragraphs(verdict.remarks)}</aside>" if verdict.remarks else "",
        proof_section(verdict.proof) if verdict.proof else "",
        witness_section(verdict.claim, verdict.witness) if verdict.witness else "",
        section("Nearby claims that are proved", *map(_hint, verdict.hints)),
        paragraphs([HINTS_CUT_SHORT] * verdict.hints.timed_out),
    ]


def _holding(verdict: Verdict) -> str:
    if verdict.holding is None:
        return ""
    sentence = f"It is {NOUNS[verdict.claim.property]} {verdict.holding}."
    return f'<p class="kp-lead"><strong>{with_signs(escape(sentence))}</strong></p>'


def _claim(verdict: Verdict) -> tuple[str, ...]:
    if verdict.origin is None or verdict.origin.traced:
        return claim_parts(verdict.claim, verdict.fuller_finding, verdict.quantifier)
    domain = verdict.domain if verdict.origin.samples else domain_view(verdict.claim.domain)
    return (statement(f"<code>{escape(verdict.formula)}</code>", verdict.finding, domain),)


def _hint(hint: Hint) -> str:
    claim = read_claim(hint.formula, hint.domain, hint.assume)
    command = escape(str(hint).removeprefix(hint.text).strip())
    command = re.sub("(?<= )--[a-z]+", r"<span>\g<0></span>", command)  # not broken at a hyphen
    return (
        f'<div class="kp-hint"><p>{with_signs(escape(hint.text))}</p><div class="kp-fact">'
        f'{typeset(claim.formula)} <span class="kp-finding">on {domain_view(claim.domain)}</span>'
        f"</div><pre>{command}</pre></div>"
    )


def _evidence(verdict: Verdict) -> str:
    """The file that `check` replays, inside the page."""
    if verdict.status == "unknown" or verdict.is_black_box:
        return ""
    if verdict.proof and verdict.proof.hypotheses:
        return ""
    saved = json.dumps(verdict.to_dict(hints=True), separators=(",", ":"))
    address = "data:application/json;base64," + base64.b64encode(saved.encode()).decode()
    return section(
        "Check it yourself",
        f'<p>Save <a download="verdict.json" href="{address}">verdict.json</a>, which this page '
        "carries. The checker replays it without any search.</p>",
        "<pre>kernelproof check verdict.json</pre>",
    )
