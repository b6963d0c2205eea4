"""The statement of a result, and the file around it."""

import re
import textwrap
from collections.abc import Sequence

from kernelproof.formula import tree
from kernelproof.formula.claim import Claim, Property
from kernelproof.logic.proof import Proof
from kernelproof.logic.ranges.division import Part, Piece, Refutation, subject_of
from kernelproof.logic.ranges.spans import Family
from kernelproof.logic.witness import Witness
from kernelproof.render.latex import name_latex
from kernelproof.render.paper.formulas import Names, domain_words
from kernelproof.render.paper.prose import prose, text
from kernelproof.render.paper.refutation import witness_paragraphs
from kernelproof.render.paper.steps import Narration
from kernelproof.render.paper.theorems import Theorems
from kernelproof.render.properties import NOUNS
from kernelproof.render.ranges import conditions_of, part_sentence, span_condition
from kernelproof.render.scope import stated_conditions, unknowns_by_kind
from kernelproof.render.sets import condition_latex

# After \begin{document}, LaTeX has made \@nodocument harmless. That tells the two uses apart.
_OPENING = r"""% Compile this as it is, or \input it into a paper that loads amsmath and amsthm.
\expandafter\ifx\csname @nodocument\endcsname\relax
\def\kernelproofend{}
\else
\documentclass{article}
\usepackage{amsmath,amsthm}
\def\kernelproofend{\end{document}}
\begin{document}
\fi
\providecommand{\mathbb}{\mathbf}
\ifcsname proposition\endcsname\else\newtheorem{proposition}{Proposition}\fi
\begingroup\sloppy\allowdisplaybreaks"""
_CLOSING = r"\par\endgroup\kernelproofend"
_SUM = r"$\sum_{i,j} a_i a_j\, NAME(x_i,x_j)$"
_MEANINGS: dict[Property, str] = {
    "psd": f"a \\emph{{kernel}} if {_SUM} is never negative, for any points $x_i$ and reals $a_i$",
    "strict": f"\\emph{{strictly positive definite}}, or \\emph{{strict}}, if {_SUM} is positive "
    "whenever the $x_i$ are distinct and the $a_i$ are not all $0$",
    "cnd": f"\\emph{{conditionally negative definite}} (CND) if {_SUM} is never positive when the "
    "$a_i$ add up to $0$",
    "variogram": "a \\emph{variogram} if it is CND and $NAME(x,x) = 0$",
}
_MENTIONS: dict[Property, str] = {
    "psd": "kernel",
    "strict": "strict",
    "cnd": "CND|conditionally negative|variogram",
    "variogram": "a variogram",
}
_OPERATORS = re.compile(r"\\operatorname\{(exp|log|min|max|gcd|sinh?|cosh?|tanh?)\}(?![a-z])")
_SUBSCRIPTED = re.compile(r"\\mathit\{([A-Za-z]+)\\_([A-Za-z0-9]+)\}")
_WIDTH = 100


def verdict_paper(claim: Claim, evidence: Proof | Witness, notes: Sequence[str]) -> str:
    names, theorems = Names(claim), Theorems()
    noun, place = NOUNS[claim.property], _place(claim)
    definition = _definition(claim, names)
    scope = _scope(claim)
    if isinstance(evidence, Proof):
        given = f" for all {scope}" if scope else ""
        finding = f"Then ${names.whole}$ is {noun} on {place}{given}."
        body = Narration(evidence, names, theorems, claim.domain).paragraphs()
        notes = [*notes, *(_hypothesis(name) for name in evidence.hypotheses)]
    else:
        fault = "is not defined everywhere" if evidence.kind == "undefined" else f"is not {noun}"
        start = f"Then there are {scope} for which" if scope else "Then"
        finding = f"{start} ${names.whole}$ {fault} on {_place(claim, 'some')}."
        body = witness_paragraphs(claim, evidence, names.whole)
    return _document(f"{definition}{finding}", [*theorems.listed(), *body], notes)


def range_paper(family: Family, pieces: Sequence[Piece], notes: Sequence[str]) -> str:
    claim = family.claim
    names, theorems = Names(claim), Theorems()
    parts = [part for piece in pieces for part in piece.parts]
    valid, invalid, undecided = (
        prose(conditions_of(family, pieces, standing)) for standing in ("valid", "invalid", "open")
    )
    if not parts:
        return remark_paper(claim, f"No value of {family.vary} was decided.", notes)
    fixed = {family.vary, *family.held}
    stated = [f"${c}$" for c in _conditions(claim)]
    assumed = f"Assume that {', '.join(stated)}. " if stated else ""
    others = [f"${name_latex(n)}$" for n in claim.parameters if n not in fixed] + _unknowns(claim)
    others += ["$n$"] * (not claim.domain.dimension and "n" not in fixed)
    every = f" for all {'such ' * bool(stated)}{', '.join(others)}" if others else ""
    holds = f"${names.whole}$ is {NOUNS[claim.property]} on {domain_words(claim.domain)}{every}"
    if valid and invalid and not undecided:
        finding = f"Then {holds} if and only if {valid}."
    elif valid:
        finding = f"Then {holds} if {valid}." + f" That fails if {invalid}." * bool(invalid)
    else:
        finding = f"If {invalid}, then it is false that {holds}."
    if undecided:
        finding += f" Nothing is claimed if {undecided}."
    cases = []
    for part in parts:
        first, *rest = _case(family, part, names, theorems)
        cases += [rf"\emph{{Case {prose(span_condition(family, part.span))}.}} {first}", *rest]
    statement = f"{_definition(claim, names)}{assumed}{finding}"
    return _document(statement, [*theorems.listed(), *cases], notes)


def remark_paper(claim: Claim | None, reason: str, notes: Sequence[str]) -> str:
    """Where nothing is established there is no proposition. `claim` is None without a formula."""
    subject = _definition(claim, Names(claim)) if claim else ""
    paragraphs = [f"\\noindent\\emph{{Nothing is proved.}} {subject}{prose(reason)}"]
    return _file([*paragraphs, *_remarks(notes)])


def _case(family: Family, part: Part, names: Names, theorems: Theorems) -> list[str]:
    evidence = part.evidence
    if isinstance(evidence, Refutation):
        sentence = part_sentence(family, part)
        return [prose(re.sub(r"\bk\(", "\ue000(", sentence), [names.whole])]
    if isinstance(evidence, Proof):
        paragraphs = Narration(evidence, names, theorems, family.claim.domain).paragraphs()
    else:
        subject = subject_of(family, part.span, part.dimension)
        paragraphs = witness_paragraphs(subject, evidence, names.whole)
    if part.dimension is not None:
        paragraphs[0] = f"Let $n = {part.dimension}$. {paragraphs[0]}"
        if part.span.only_value != tree.number(part.dimension):
            side = "lower" if isinstance(evidence, Proof) else "higher"
            paragraphs[-1] += (
                f" That carries over to {side} dimensions, as the points of a lower dimension "
                "are among those of a higher one, with the same values."
            )
    return paragraphs


def _definition(claim: Claim, names: Names) -> str:
    return f"Let {names.equation(f'{names.whole}(x,z)', [claim.formula], '.')} "


def _place(claim: Claim, quantifier: str = "every") -> str:
    words = domain_words(claim.domain)
    if claim.domain.dimension:
        uses_n = tree.N in tree.walk(claim.formula) or "n" in claim.assumptions.names
        return words + f" (so $n = {claim.domain.dimension}$)" * uses_n
    admitted = "admitted " * ("n" in claim.assumptions.names)
    return rf"{words}, in {quantifier} {admitted}dimension $n \geq {claim.least_dimension}$" + (
        "," * bool(quantifier == "every" and _scope(claim))
    )


def _scope(claim: Claim) -> str:
    """What follows "for all" or "there are"."""
    numbers = [f"${name_latex(name)}$" for name in claim.parameters]
    listed = [f"real {', '.join(numbers)}"] * bool(numbers) + _unknowns(claim)
    listed += ["$n$"] * (not listed and bool(stated_conditions(claim)))
    conditions = ", ".join(f"${condition}$" for condition in _conditions(claim))
    at_points = " at all points" * bool(claim.assumptions.conditions)
    return " and ".join(listed) + f" with {conditions}{at_points}" * bool(conditions)


def _unknowns(claim: Claim) -> list[str]:
    return [
        f"{noun} {', '.join(f'${name_latex(name)}$' for name in names)}"
        for noun, names in unknowns_by_kind(claim).items()
    ]


def _conditions(claim: Claim) -> list[str]:
    declared = claim.assumptions.declared
    return [condition_latex(condition, declared) for condition in stated_conditions(claim)]


def _hypothesis(name: str) -> str:
    return f"This assumes that {name} is a fixed function, defined at every point."


def _document(statement: str, proof: Sequence[str], notes: Sequence[str]) -> str:
    body = "\n\n".join(proof)
    used = [p for p, pattern in _MENTIONS.items() if re.search(pattern, statement + body)]
    meanings = "; and ".join(_MEANINGS[each] for each in used).replace("NAME", "h")
    definitions = [rf"\noindent A symmetric real function $h$ is {meanings}."] * bool(used)
    environments = [
        f"\\begin{{proposition}}\n{statement}\n\\end{{proposition}}",
        f"\\begin{{proof}}\n{body}\n\\end{{proof}}",
    ]
    return _file([*definitions, *environments, *_remarks(notes)])


def _remarks(notes: Sequence[str]) -> list[str]:
    """They may quote what the user typed, or cut a formula short. Those are set as plain text."""
    sentences = [text(note) if "\\" in note or "..." in note else prose(note) for note in notes]
    return [r"\noindent\emph{Remark.} " + " ".join(sentences)] * bool(notes)


def _with_subscript(name: re.Match[str]) -> str:
    """A name such as sigma_f, as it was probably typed."""
    stem = name_latex(name[1])
    return name[0] if "mathit" in stem else f"{{{stem}_{{{name[2]}}}}}"


def _file(blocks: Sequence[str]) -> str:
    source = re.sub(r" +\n|\n +", "\n", "\n\n".join(blocks))
    source = _OPERATORS.sub(r"\\\1", _SUBSCRIPTED.sub(_with_subscript, source))
    source = re.sub(r"[^\x00-\x7f]", lambda found: rf"\text{{{text(found[0])}}}", source)
    lines = [
        textwrap.fill(line, _WIDTH, break_long_words=False, break_on_hyphens=False)
        for line in source.split("\n")
    ]
    return "\n".join([_OPENING, "", *lines, "", _CLOSING, ""])
