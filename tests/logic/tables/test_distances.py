from fractions import Fraction

import numpy as np
import pytest

from kernelproof.errors import EvidenceError
from kernelproof.logic.tables.distances import Anchored, excess, rule_on_distances
from kernelproof.logic.tables.similarities import Ruling, Table, TableWitness

BENT = [[Fraction(d) for d in row] for row in [[0, 1, 3], [1, 0, 1], [3, 1, 0]]]


def witness(*weights, kind="negative"):
    return TableWitness(kind, (0, 1, 2), (), tuple(map(Fraction, weights)))


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("scale", [1, Fraction(1, 10**160), Fraction(1, 10**322), 10**130])
def test_the_floats_of_the_anchored_table_are_within_their_stated_rounding(power, scale):
    numerators = np.random.default_rng(0).integers(-5, 10**6, (9, 9)).astype(object)
    exact = numerators * Fraction(scale, 999_983)
    table = Anchored.of(Table(exact.astype(float), exact), power, anchor=4)
    assert (table.floats == table.floats.T).all()
    for (i, j), size in np.ndenumerate(table.rounded_magnitudes):
        assert abs(Fraction(table.floats[i, j]) - table.entry(i, j)) <= 3 * Fraction(size) / 2**53


def test_the_checker_works_out_the_excess():
    assert excess(BENT, witness(1, -2, 1), 2) == 10


@pytest.mark.parametrize(
    ("claimed", "power", "cause"),
    [
        (witness(1, 1, 1), 2, "add up to 0"),
        (witness(1, -2, 1, kind="asymmetric"), 2, "add up to 0"),
        (witness(1, -2, 1), 1, "not negative"),
        (witness(0, 0, 0), 2, "not negative"),
    ],
)
def test_a_witness_is_refused_when_a_condition_fails(claimed, power, cause):
    with pytest.raises(EvidenceError, match=cause):
        excess(BENT, claimed, power)


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ([["-0", "1"], ["1", "0"]], "psd"),
        ([["0", "1"], ["2", "0"]], "psd_within_rounding"),
        ([["1e-400", "1"], ["1", "0"]], "psd_within_rounding"),
        ([["0", "-1e-400"], ["-1e-400", "0"]], "psd_within_rounding"),
    ],
)
def test_only_true_distances_pass_as_given(rows, status):
    exact = np.array(rows, dtype=object)
    table = Anchored.of(Table(exact.astype(float), exact), 2, anchor=0)
    assert rule_on_distances(table, Ruling("psd", "exact", 0)).status == status
