"""A proof as numbered steps that a student can follow."""

import re
import textwrap
from collections.abc import Mapping, Sequence

from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.proof import Proof, Step, replay
from kernelproof.logic.rules import RULES
from kernelproof.render.blocks import WIDTH, blocks_text
from kernelproof.render.properties import NOUNS
from kernelproof.render.tidy import tidied

PREDICATES = {kind: f"is {noun}" for kind, noun in NOUNS.items()} | {"cnd": "is CND"}
_CND = (
    "CND means conditionally negative definite, like a squared distance: the sum of "
    "a_i a_j k(x_i, x_j) is at most 0 whenever the weights a_i add up to 0."
)


def proof_text(proof: Proof) -> str:
    lemmas = replay(proof)
    margin = len(str(len(lemmas))) + 2
    indent = " " * (margin + 2)
    lines = []
    for number, (step, lemma) in enumerate(zip(proof.steps, lemmas, strict=True), 1):
        where = "" if step.domain == proof.claim.domain else f" on {step.domain}"
        statement = (
            f"{short_text(statement_of(proof, lemma), 240)} {PREDICATES[lemma.fact.kind]}{where}"
        )
        lines.append(f"{number}. ".rjust(margin) + statement)
        lines += textwrap.wrap(
            _reason(step), WIDTH, initial_indent=indent, subsequent_indent=indent
        )
    if notes := proof_notes(proof, lemmas):
        lines += ["", blocks_text(notes)]
    return "\n".join(lines)


def statement_of(proof: Proof, lemma: Lemma) -> Expr:
    """The claim, and a formula that a step was given, stay as they were typed."""
    is_given = lemma.formula in (proof.claim.formula, *(value for _, value in lemma.arguments))
    return lemma.formula if is_given else tidied(lemma.formula)


def proof_notes(proof: Proof, lemmas: Sequence[Lemma]) -> list[str]:
    """What a reader must be told besides the steps."""
    return [_CND] * any(lemma.fact.kind == "cnd" for lemma in lemmas) + [
        f"This assumes that {name} is a fixed function, defined at every point."
        for name in proof.hypotheses
    ]


def filled_reason(because: str, cited: Sequence[str], arguments: Mapping[str, str]) -> str:
    """A rule's reason, with a step's premises and arguments in it."""
    listed = " and ".join(filter(None, [", ".join(cited[:-1]), *cited[-1:]]))
    if any(re.search(r"\bf(?:\\left)?\(", text) for text in arguments.values()):
        # The claim has an f of its own.
        is_same = arguments.get("factor") in ("f(x)", r"f\left(x\right)")
        because = because.partition(", with")[0] if is_same else re.sub(r"\bf\b", "F", because)
    return because.format(*cited, all=listed, **arguments)


def _reason(step: Step) -> str:
    cited = [f"({number})" for number in step.premises]
    arguments = {name: short_text(tidied(value)) for name, value in step.arguments}
    return filled_reason(RULES[step.rule].because, cited, arguments)
