"""Pieces and their evidence as JSON. What is read is not checked until it is replayed."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, get_args

from kernelproof.errors import EvidenceError, InputError
from kernelproof.formula.claim import Claim
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import compact_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.proof import Proof
from kernelproof.logic.ranges.division import (
    STANDINGS,
    Argument,
    Part,
    Piece,
    Refutation,
    family_of,
    subject_of,
)
from kernelproof.logic.ranges.spans import Family, Span
from kernelproof.logic.singular import read_singular
from kernelproof.logic.symbolic.poly import TooLarge
from kernelproof.logic.transforms.witness import read_spectral
from kernelproof.logic.witness import Witness

_MOST_PARTS = 500
_KINDS: Mapping[str, type[Argument]] = {kind.__name__.lower(): kind for kind in get_args(Argument)}


def piece_to_dict(piece: Piece) -> dict[str, Any]:
    parts = [{**_span_to_dict(part.span), **_evidence_to_dict(part)} for part in piece.parts]
    return {**_span_to_dict(piece.span), **({"evidence": parts} if parts else {})}


def _span_to_dict(span: Span) -> dict[str, Any]:
    return {"low": span.texts[0], "high": span.texts[1], "closed": list(span.closed)}


def _evidence_to_dict(part: Part) -> dict[str, Any]:
    evidence = part.evidence
    if isinstance(evidence, Refutation):
        argument = evidence.argument
        return {
            "kind": type(argument).__name__.lower(),
            "values": {name: _saved(value) for name, value in sorted(evidence.values.items())},
            **({"octave": _saved(evidence.octave)} if evidence.octave else {}),
            **{field.name: _saved(getattr(argument, field.name)) for field in fields(argument)},
        }
    kind = "proof" if isinstance(evidence, Proof) else "witness"
    return {"kind": kind, "dimension": part.dimension, kind: evidence.to_dict()}


def _saved(value: object) -> Any:
    if isinstance(value, tuple):
        return list(map(_saved, value))
    return compact_text(value) if isinstance(value, Expr) else value


def read_pieces(claim: Claim, vary: str, data: Mapping[str, Any]) -> list[Piece]:
    listed = [(standing, saved) for standing in STANDINGS for saved in _list(data.get(standing))]
    try:
        spans = [_read_span(saved) for _, saved in listed]
        parts = [_list(saved.get("evidence", [])) for _, saved in listed]
        if len(spans) + sum(map(len, parts)) > _MOST_PARTS:
            raise EvidenceError(f"the range has more than {_MOST_PARTS} pieces and parts")
        family = family_of(claim, vary, [])
        return [
            Piece(standing, span, tuple(_read_part(family, saved) for saved in own))
            for (standing, _), span, own in zip(listed, spans, parts, strict=True)
        ]
    except (InputError, TooLarge) as error:
        raise EvidenceError(f"a piece cannot be read: {error}") from None


def _read_span(saved: object) -> Span:
    match saved:
        case {"low": str(low), "high": str(high), "closed": [bool(first), bool(last)]}:
            if low != "inf" and high != "-inf":
                ends = (None if end in ("-inf", "inf") else parse_term(end) for end in (low, high))
                return Span(next(ends), next(ends), (first, last))
    raise EvidenceError("a piece needs a low end, a high end, and whether each is closed")


def _read_part(family: Family, saved: Any) -> Part:
    span = _read_span(saved)
    family.require_readable(span)
    match saved:
        case {"kind": "proof" | "witness" as kind, "dimension": None | int() as dimension}:
            claim, content = subject_of(family, span, dimension), saved.get(kind)
            if kind == "proof":
                return Part(span, Proof.from_dict(claim, content), dimension)
            if isinstance(content, dict) and content.get("kind") == "spectral":
                return Part(span, read_spectral(content), dimension)
            if isinstance(content, dict) and content.get("kind") == "singular":
                return Part(span, read_singular(claim, content), dimension)
            return Part(span, Witness.from_dict(content, claim.unknowns), dimension)
        case {"kind": str(kind), "values": dict(values)} if kind in _KINDS:
            given = {f.name: _field(f.name, saved.get(f.name)) for f in fields(_KINDS[kind])}
            chosen = {name: _term(value) for name, value in values.items()}
            octave = _term(saved["octave"]) if "octave" in saved else None
            return Part(span, Refutation(_KINDS[kind](**given), chosen, octave))
    raise EvidenceError("a part's evidence is of no known kind, or lacks a key")


def _field(name: str, saved: object) -> Any:
    if name in ("points", "weights"):
        return tuple(tuple(map(_term, _list(row))) for row in _list(saved))
    if name == "axes":
        return tuple(map(_whole, _list(saved)))
    return _whole(saved) if name == "reach" else _term(saved)


def _list(saved: object) -> list[Any]:
    if not isinstance(saved, list) or len(saved) > _MOST_PARTS:
        raise EvidenceError(f"a list of up to {_MOST_PARTS} entries is missing from the range")
    return saved


def _term(saved: object) -> Expr:
    if not isinstance(saved, str):
        raise EvidenceError("the numbers of a range's evidence must be formulas, as text")
    return parse_term(saved)


def _whole(saved: object) -> int:
    if type(saved) is not int:
        raise EvidenceError("axes and lags are counted in whole numbers")
    return saved
