from hypothesis import given, strategies as st

from kernelproof.report.proof_graph import lay_out


@st.composite
def graphs(draw):
    size = draw(st.integers(1, 25))
    later = (
        st.sets(st.integers(step + 1, size), min_size=1, max_size=3) for step in range(1, size)
    )
    return {step: sorted(draw(users)) for step, users in enumerate(later, 1)} | {size: []}


@given(graphs())
def test_following_the_lines_gives_exactly_the_premises(users):
    carried = {}  # the steps from which a lane's line comes
    for step, row in zip(users, lay_out(list(users), users), strict=True):
        arriving = [*row.tapped, *[row.lane] * row.is_reached]
        reached = set().union(*(carried[lane] for lane in arriving))
        assert reached == {premise for premise in users if step in users[premise]}
        assert row.lane not in (*row.passing, *row.tapped)
        carried = {lane: carried[lane] for lane in row.passing}
        if row.leaving is not None:
            carried[row.leaving] = carried.get(row.leaving, set()) | {step}
    assert not carried


def test_fifty_terms_with_a_common_lemma_need_three_lanes():
    users = {1: list(range(2, 52)), **{term: [52] for term in range(2, 52)}, 52: []}
    assert {row.lane for row in lay_out(list(users), users)} == {0, 1, 2}
