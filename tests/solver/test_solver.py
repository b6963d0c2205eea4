from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from kernelproof.formula.claim import read_claim
from kernelproof.numeric.floats import gram_floats
from kernelproof.solver import dual
from kernelproof.solver.dual import solve
from kernelproof.solver.problem import Problem, Settings, duality_gap, objective
from kernelproof.tiles.gram import formula_gram
from kernelproof.tiles.workers import Workers

RBF = "exp(-norm(x-z)^2)"


def random_problem(formula, size, penalty, seed, regression=False, spread=1.0):
    """A problem with repeated rows and a bound of its own for each variable, and its matrix."""
    random = np.random.default_rng(seed)
    x = spread * random.normal(size=(size, 2)).round(1)
    expr = read_claim(formula).formula
    points, signs = np.arange(size), np.resize([1.0, -1.0], size)
    x[:, 0] += spread * signs / 2
    linear = -signs
    if regression:
        points, signs = np.tile(points, 2), np.repeat([1.0, -1.0], size)
        linear = 0.1 * signs - np.sin(x[points, 1])
    bounds = penalty * signs * random.uniform(0.1, 1, len(signs))
    gram = formula_gram(expr, x, x, np.inf, Workers())
    problem = Problem(gram, points, linear, np.minimum(bounds, 0), np.maximum(bounds, 0))
    return problem, gram_floats(expr, x[points], x[points])


def violation(problem, matrix, weights):
    gradient = matrix @ weights + problem.linear
    return gradient[weights > problem.lower].max() - gradient[weights < problem.upper].min()


@settings(max_examples=50)
@given(
    st.sampled_from([RBF, "dot(x,z)", "(dot(x,z)+1)^2", "exp(-norm(x-z,1))", "0*dot(x,z)"]),
    st.sampled_from([2, 3, 10, 80, 513, 900]),
    st.sampled_from([0.01, 1, 100]),
    st.integers(0, 999),
    st.booleans(),
    st.sampled_from([1e-3, 1e-8]),
    st.booleans(),
)
def test_a_solution_meets_the_kkt_conditions(
    formula, size, penalty, seed, regression, tolerance, shrinking
):
    problem, matrix = random_problem(formula, size, penalty, seed, regression)
    solution = solve(problem, Settings(tolerance, shrinking=shrinking))
    weights = solution.weights
    assert solution.status == "converged"
    assert ((problem.lower <= weights) & (weights <= problem.upper)).all()
    assert abs(weights.sum()) <= 1e-10 * penalty
    assert violation(problem, matrix, weights) <= 1.1 * tolerance
    assert solution.gradient == pytest.approx(matrix @ weights + problem.linear, abs=tolerance / 10)


def test_the_gap_is_the_primal_objective_less_the_dual():
    problem, matrix = random_problem(RBF, 700, 10, seed=1)
    solution = solve(problem, Settings(0.1))
    weights, signs = solution.weights, -problem.linear
    losses = np.maximum(0, 1 - signs * (matrix @ weights + solution.bias))
    primal = weights @ matrix @ weights / 2 + (problem.upper - problem.lower) @ losses
    dual = -objective(problem, weights, solution.gradient)
    assert duality_gap(problem, solution) == pytest.approx(primal - dual, abs=1e-8)
    assert primal > dual


def test_a_step_limit_is_kept_and_is_not_called_convergence():
    solution = solve(random_problem(RBF, 700, 10, seed=1)[0], Settings(max_steps=25))
    assert (solution.status, solution.steps) == ("step_limit", 25)


def test_a_tolerance_below_rounding_is_not_called_convergence():
    assert (
        solve(random_problem(RBF, 100, 10, seed=1)[0], Settings(1e-30)).status == "lost_precision"
    )


@pytest.mark.parametrize("size", [40, 700])
def test_a_badly_scaled_linear_problem_converges(size):
    problem, matrix = random_problem("dot(x,z)", size, 1, seed=2, spread=1000)
    solution = solve(problem, Settings(1e-3))
    assert solution.status == "converged"
    assert violation(problem, matrix, solution.weights) <= 1e-3


@settings(max_examples=40)
@given(
    st.sampled_from([RBF, "dot(x,z)", "(dot(x,z)+1)^2"]),
    st.sampled_from([2, 10, 80, 700]),
    st.sampled_from([0.01, 1, 100]),
    st.sampled_from([0.05, 0.5, 1]),
    st.integers(0, 999),
    st.booleans(),
    st.booleans(),
)
def test_each_group_keeps_the_sum_that_it_starts_with_and_is_optimal(
    formula, size, penalty, share, seed, regression, grouped
):
    problem, matrix = random_problem(formula, size, penalty, seed, regression)
    start = share * (problem.lower + problem.upper)
    groups = (start < 0).astype(np.intp) * grouped
    problem = replace(problem, start=start, groups=groups if grouped else None)
    solution = solve(problem, Settings(1e-6))
    assert solution.status == "converged"
    weights = solution.weights
    assert ((problem.lower <= weights) & (weights <= problem.upper)).all()
    np.testing.assert_allclose(solution.gradient, matrix @ weights + problem.linear, atol=1e-6)
    for group, bias in enumerate(solution.biases):
        own = groups == group
        assert weights[own].sum() == pytest.approx(start[own].sum(), abs=1e-9 * penalty)
        slope = solution.gradient + bias
        assert (slope[own & (weights < problem.upper)] >= -1e-6).all()
        assert (slope[own & (weights > problem.lower)] <= 1e-6).all()
    assert abs(duality_gap(problem, solution)) <= 1e-6 * penalty * len(weights)


@pytest.mark.parametrize("regression", [False, True])
def test_repeated_rows_are_merged_and_each_gets_its_share(regression):
    problem, matrix = random_problem(RBF, 1500, 3, 0, regression, spread=0.7)
    assert len(np.unique(problem.gram.twins)) < 0.9 * len(problem.gram.twins)
    solution = solve(problem, Settings())
    weights = solution.weights
    assert solution.status == "converged" and violation(problem, matrix, weights) <= 1e-3
    assert solution.gradient == pytest.approx(matrix @ weights + problem.linear, abs=1e-9)
    assert ((problem.lower <= weights) & (weights <= problem.upper)).all()
    assert abs(weights.sum()) < 1e-9


def test_sweeps_among_violators_end_at_the_optimum_with_fewer_kernel_values(monkeypatch):
    random = np.random.default_rng(0)
    x, signs = random.normal(size=(8000, 3)), np.resize([1.0, -1.0], 8000)
    x[:, 0] += signs / 2
    gram = formula_gram(read_claim(RBF).formula, x, x, np.inf, Workers())
    problem = Problem(gram, np.arange(8000), -signs, np.minimum(signs, 0), np.maximum(signs, 0))
    sizes, accumulate = [], gram.rough.accumulate

    def counted(rows, weights, columns, sums):
        sizes[-1] += len(rows) * len(columns)
        accumulate(rows, weights, columns, sums)

    monkeypatch.setattr(gram.rough, "accumulate", counted)
    objectives = []
    for blocks in (dual._SWEPT_BLOCKS, 8000):
        monkeypatch.setattr(dual, "_SWEPT_BLOCKS", blocks)
        sizes.append(0)
        objectives.append(solve(problem, Settings()).objective)
    assert objectives[0] == pytest.approx(objectives[1], rel=1e-6)
    assert sizes[0] < sizes[1]
