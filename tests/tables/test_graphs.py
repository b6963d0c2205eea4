import networkx as nx
import numpy as np
import pytest
from scipy.linalg import expm

import kernelproof as kp

CLUB = nx.karate_club_graph()
KERNELS = [kp.diffusion_kernel, kp.regularized_laplacian_kernel, kp.random_walk_kernel]
SCATTERED = nx.MultiGraph([("b", "a"), ("b", "a"), ("a", "a"), ("a", "e"), ("c", "d")])
SCATTERED.add_node("alone")


@pytest.mark.parametrize("graph", [CLUB, SCATTERED])
@pytest.mark.parametrize("weight", ["weight", None])
def test_each_kernel_is_its_formula(graph, weight):
    plain = nx.laplacian_matrix(graph, weight=weight).toarray()
    normal = nx.normalized_laplacian_matrix(graph, weight=weight).toarray()
    identity = np.eye(len(graph))
    for laplacian, normalized in (plain, False), (normal, True):
        options = {"beta": 0.3, "normalized": normalized, "weight": weight}
        assert kp.diffusion_kernel(graph, **options) == pytest.approx(expm(-0.3 * laplacian))
        inverse = np.linalg.inv(identity + 0.3 * laplacian)
        assert kp.regularized_laplacian_kernel(graph, **options) == pytest.approx(inverse)
    walks = np.linalg.matrix_power(2.5 * identity - normal, 3)
    assert kp.random_walk_kernel(graph, 3, a=2.5, weight=weight) == pytest.approx(walks)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("graph", [CLUB, SCATTERED, nx.cycle_graph(8), nx.empty_graph(1)])
def test_each_kernel_passes_as_a_table(kernel, graph):
    for size in 0, 1, 50:
        assert kp.verify_table(kernel(graph, size)).status in ("psd", "psd_within_rounding")


def test_heat_spreads_evenly_over_a_component_in_the_end():
    assert kp.diffusion_kernel(CLUB, beta=1e30) == pytest.approx(np.full((34, 34), 1 / 34))


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_kernel_classifies_the_other_nodes(kernel):
    table, clubs = kernel(CLUB, 2), np.array([club for _, club in CLUB.nodes(data="club")])
    known = [0, 1, 32, 33]
    model = kp.SVC(kernel="precomputed", C=1000).fit(table[np.ix_(known, known)], clubs[known])
    assert model.score(table[:, known], clubs) > 0.8


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (nx.DiGraph([(0, 1)]), "to_undirected"),
        (nx.Graph(), "no nodes"),
        (np.eye(2), "NetworkX graph"),
        *((nx.Graph([(0, 1, {"weight": w})]), "edge 0 - 1") for w in (-1, np.nan, np.inf, "1")),
    ],
)
def test_a_graph_that_breaks_a_condition_is_refused(kernel, graph, cause):
    with pytest.raises(kp.InputError, match=cause):
        kernel(graph)


@pytest.mark.parametrize(
    ("kernel", "options", "cause"),
    [
        (kp.diffusion_kernel, {"beta": np.nan}, "beta"),
        (kp.regularized_laplacian_kernel, {"beta": -1}, "beta"),
        (kp.random_walk_kernel, {"a": 1.9}, "at least 2"),
        (kp.random_walk_kernel, {"steps": 1.5}, "whole"),
        (kp.random_walk_kernel, {"steps": -1}, "at least 0"),
        (kp.random_walk_kernel, {"steps": 10**6}, "fewer steps"),
    ],
)
def test_a_parameter_that_breaks_a_condition_is_refused(kernel, options, cause):
    with pytest.raises(kp.InputError, match=cause):
        kernel(CLUB, **options)


def test_a_loop_of_any_weight_leaves_the_laplacian_as_it_is():
    graph = nx.path_graph(3)
    plain = kp.diffusion_kernel(graph)
    graph.add_edge(1, 1, weight=1e20)
    assert kp.diffusion_kernel(graph) == pytest.approx(plain)
