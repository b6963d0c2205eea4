from fractions import Fraction

import numpy as np
import pytest

from kernelproof.budget import Budget
from kernelproof.errors import EvidenceError
from kernelproof.logic.matrices import NegativeDirection
from kernelproof.logic.tables.long_sums import negative_sum
from kernelproof.logic.tables.similarities import (
    Table,
    TableWitness,
    rule_by_cholesky,
    rule_by_witness,
    rule_exactly,
)


def exact_table(rows):
    entries = np.array([list(map(Fraction, row)) for row in rows], dtype=object)
    return Table(entries.astype(float), entries)


def test_an_asymmetric_table_is_never_plain_psd():
    table = Table(np.array([[1, 0.5], [0, 1]]))
    assert rule_by_cholesky(table).status == "psd_within_rounding"
    assert rule_exactly(table, Budget()).status == "psd_within_rounding"


def test_a_failure_that_floats_cannot_see_is_not_passed():
    table = exact_table([[1, 1], [1, 1 - Fraction(1, 10**30)]])
    assert rule_by_cholesky(table) is None
    assert isinstance(rule_exactly(table, Budget()), NegativeDirection)


def test_a_jitter_must_suffice_both_as_a_float_and_as_printed():
    between = (Fraction(0.1) + Fraction("0.1")) / 2
    assert isinstance(rule_exactly(exact_table([[-between]]), Budget(), 0.1), NegativeDirection)


def test_the_checker_computes_a_witness_value_for_itself():
    table = exact_table([[1, 2], [2, 1]])
    claimed = TableWitness("negative", (0, 1), (), (Fraction(1), Fraction(-1)), "-99")
    assert rule_by_witness(table, claimed).witness.value == "-2"
    with pytest.raises(EvidenceError, match="not negative"):
        rule_by_witness(exact_table([[1, 1], [1, 1]]), claimed)


def test_a_float_sum_counts_only_if_it_is_negative_beyond_its_rounding():
    rng, fooled = np.random.default_rng(0), 0
    for _ in range(50):
        # The exact sum is that of a symmetric part that is 0.
        matrix = rng.normal(size=(8, 8))
        matrix, weights = matrix - matrix.T, rng.integers(1, 9, 8).astype(float)
        fooled += weights @ (matrix @ weights) < 0
        assert negative_sum(matrix, weights, abs(matrix)) is None
    assert fooled
    assert negative_sum(-np.eye(2), np.ones(2), np.eye(2)) == -2
    assert negative_sum(-np.eye(2), np.ones(2), np.full((2, 2), 1e16)) is None
    assert negative_sum(-1e308 * np.eye(2), np.ones(2), np.eye(2)) is None


@pytest.mark.parametrize(
    ("sign", "kind", "weights", "cause"),
    [
        (1, "negative", [1] * 501, "not certainly negative"),
        (-1, "negative", [Fraction(1, 3)] * 501, "whole"),
        (-1, "negative", [2**53 + 1] * 501, "whole"),
        (-1, "negative", [1] * 500, "each item"),
        (-1, "asymmetric", [1] * 501, "long witness"),
    ],
)
def test_a_long_witness_is_refused_when_a_condition_fails(sign, kind, weights, cause):
    witness = TableWitness(kind, tuple(range(501)), (), tuple(map(Fraction, weights)))
    with pytest.raises(EvidenceError, match=cause):
        rule_by_witness(Table(sign * np.eye(501)), witness)
