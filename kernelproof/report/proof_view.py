"""A proof's steps, typeset beside its graph."""

from html import escape

import networkx as nx

from kernelproof.logic.checker import Lemma
from kernelproof.logic.proof import Proof, Step, replay
from kernelproof.logic.rules import RULES
from kernelproof.render.proof import PREDICATES, filled_reason, proof_notes, statement_of
from kernelproof.render.tidy import tidied
from kernelproof.report.claim_view import domain_view
from kernelproof.report.mathml import typeset
from kernelproof.report.page import section
from kernelproof.report.proof_graph import draw_row, drawing_width, lay_out
from kernelproof.report.prose import with_subscripts

_LEGEND = "The graph on the left leads from each step to the steps that use it."


def proof_section(proof: Proof) -> str:
    lemmas = replay(proof)
    graph = nx.DiGraph()
    graph.add_nodes_from(range(1, len(lemmas) + 1))
    graph.add_edges_from((p, n) for n, step in enumerate(proof.steps, 1) for p in step.premises)
    order = list(nx.lexicographical_topological_sort(graph))
    rows = lay_out(order, {number: list(graph[number]) for number in order})
    lanes = 1 + max(max(row.lane, row.leaving or 0) for row in rows)
    items = []
    for number, row in zip(order, rows, strict=True):
        step, lemma = proof.steps[number - 1], lemmas[number - 1]
        drawing = draw_row(row, lanes, number, lemma.fact.kind)
        items.append(f"<li>{drawing}{_step(step, lemma, proof)}</li>")
    indent = drawing_width(lanes) + 14
    return section(
        "Proof",
        f'<p class="kp-note">{_LEGEND}</p>' * (len(items) > 1),
        f'<ol class="kp-proof" style="--kp-indent:{indent}px">',
        *items,
        "</ol>",
        *(
            f'<p class="kp-note">{with_subscripts(escape(note))}</p>'
            for note in proof_notes(proof, lemmas)
        ),
    )


def _step(step: Step, lemma: Lemma, proof: Proof) -> str:
    rule = RULES[step.rule]
    where = "" if step.domain == proof.claim.domain else f" on {domain_view(step.domain)}"
    cited = [f'<span class="kp-cite">({number})</span>' for number in step.premises]
    arguments = {name: typeset(tidied(value)) for name, value in step.arguments}
    reason = filled_reason(escape(rule.because), cited, arguments)
    return (
        f'<div class="kp-fact">{typeset(statement_of(proof, lemma))} '
        f'<span class="kp-finding">{PREDICATES[lemma.fact.kind]}{where}</span></div>'
        f'<div class="kp-reason"><abbr title="{escape(rule.statement)}">{rule.name}</abbr> '
        f"{reason}</div>"
    )
