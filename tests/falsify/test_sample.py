from fractions import Fraction
from itertools import pairwise

from kernelproof.falsify.sample import number_cost


def test_numbers_are_ordered_as_a_person_would_try_them():
    ordered = [Fraction(text) for text in ["0", "1", "-1", "2", "-2", "0.5", "3", "0.1", "0.37"]]
    assert all(number_cost(a) < number_cost(b) for a, b in pairwise(ordered))
