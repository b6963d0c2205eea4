from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, strategies as st

import kernelproof as kp
from kernelproof.errors import FormulaError
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import compact_text, to_text
from tests.strategies import enclosure

POINTS = list(product(map(Fraction, (-1, 0, 2)), repeat=2))
COMPARISONS = {
    "x > 0": lambda x, z: x > 0,
    "(x + z)*2 <= 0": lambda x, z: x + z <= 0,
    "(x) == (z)": lambda x, z: x == z,
    "-1 < z < 2": lambda x, z: -1 < z < 2,
}
conditions = st.recursive(
    st.sampled_from(list(COMPARISONS.items())),
    lambda parts: st.one_of(
        st.builds(lambda a: (f"not ({a[0]})", lambda *p: not a[1](*p)), parts),
        st.builds(
            lambda a, b: (f"({a[0]}) and ({b[0]})", lambda *p: a[1](*p) and b[1](*p)), parts, parts
        ),
        st.builds(
            lambda a, b: (f"{a[0]} or {b[0]}", lambda *p: a[1](*p) or b[1](*p)), parts, parts
        ),
    ),
    max_leaves=6,
)


@given(conditions)
def test_a_condition_means_what_it_does_in_python_and_reads_back(condition):
    text, holds = condition
    expr = parse_term(f"where({text}, 1, 0)")
    assert parse_term(compact_text(expr)) == expr
    for x, z in POINTS:
        assert enclosure(expr, [x], [z], {})[0] == holds(x, z)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("x>0 and z>0 or x<0 and z<0", "(x > 0 and z > 0) or (x < 0 and z < 0), 1, 2"),
        ("x>0 and (z>0 or z<x) and x<3", "x > 0 and (z > 0 or z < x) and x < 3, 1, 2"),
        ("not x>0", "x > 0, 2, 1"),
    ],
)
def test_a_condition_is_shown_with_its_grouping(typed, shown):
    assert to_text(parse_term(f"where({typed}, 1, 2)")) == f"where({shown})"


def test_a_later_comparison_need_only_be_defined_where_it_matters():
    factor = "where({0} != 0 and 1/{0} > 1, 1, 0)"
    assert kp.verify(f"{factor.format('x')}*{factor.format('z')}", timeout=60).status == "proved"


@pytest.mark.parametrize(
    "condition",
    [
        "x > 0 and z",
        "x > 0 or",
        "not",
        "(x > 0 and z > 0",
        " or ".join(["x > 0"] * 500),
        "not " * 99,
    ],
)
def test_a_broken_or_endless_condition_is_an_error(condition):
    with pytest.raises(FormulaError):
        parse_term(f"where({condition}, 1, 0)")
