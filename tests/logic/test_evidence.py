from dataclasses import replace
from fractions import Fraction

import pytest

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.logic import evidence
from kernelproof.logic.evidence import status_of

ORIGIN = (Fraction(0),)


@pytest.mark.parametrize(
    ("formula", "witness", "status"),
    [
        ("x*z - 1", kp.Witness("negative", (ORIGIN,), {}, (Fraction(1),)), "refuted"),
        ("x", kp.Witness("asymmetric", (ORIGIN, (Fraction(1),))), "refuted"),
        ("1/(x*z)", kp.Witness("undefined", (ORIGIN, ORIGIN)), "undefined"),
    ],
)
def test_a_witness_gives_a_status_only_to_a_claim_that_it_holds_against(formula, witness, status):
    assert status_of(read_claim(formula), witness) == status
    with pytest.raises(kp.EvidenceError):
        status_of(read_claim("x*z"), witness)


def test_a_verdict_cannot_have_a_status_without_evidence_for_it():
    proved, refuted = kp.verify("exp(x*z)"), kp.verify("-x*z")
    forgeries = [
        lambda: kp.Verdict("proved", refuted.claim, ""),
        lambda: replace(refuted, status="proved"),
        lambda: replace(refuted, status="undefined"),
        lambda: replace(refuted, claim=proved.claim),
        lambda: replace(refuted, witness=replace(refuted.witness, points=(ORIGIN,))),
        lambda: replace(proved, claim=refuted.claim),
        lambda: replace(proved, proof=replace(proved.proof, steps=proved.proof.steps[:1])),
        lambda: kp.Verdict.of_proof(replace(proved.proof, claim=refuted.claim)),
    ]
    for forge in forgeries:
        with pytest.raises(kp.EvidenceError):
            forge()


def test_accepted_evidence_is_not_checked_twice(monkeypatch):
    verdicts = kp.verify("exp(x*z)"), kp.verify("-x*z")
    monkeypatch.delattr(evidence, "replay")
    monkeypatch.delattr(evidence, "check_witness")
    assert [replace(verdict).status for verdict in verdicts] == ["proved", "refuted"]
