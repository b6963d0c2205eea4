"""Kernels on the nodes of a graph.

An undirected graph with no negative weight has a PSD Laplacian L, and the eigenvalues of its
normalised Laplacian lie in [0, 2]. Each kernel here applies a nonnegative function to those
eigenvalues, so it is PSD. Rows and columns are in the order of `list(graph)`.
"""

import math
import numbers
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import connected_components

from kernelproof.errors import InputError
from kernelproof.formula.functions import Floats
from kernelproof.tables.limits import LARGEST_ENTRY, require_few_items, within_memory
from kernelproof.tables.spectral import from_spectrum


def diffusion_kernel(
    graph: Any, beta: float = 1.0, *, normalized: bool = False, weight: str | None = "weight"
) -> Floats:
    """exp(-beta·L), for beta >= 0: how much heat passes between two nodes in the time beta.

    Args:
        graph: An undirected NetworkX graph, whose weights are finite and 0 or more.
        beta: The time, 0 or more. The longer it is, the more alike distant nodes become.
        normalized: Whether L is the normalised Laplacian.
        weight: The edges' attribute. An edge without it counts 1, as all do with None.

    Returns:
        The kernel's table on the nodes, in the order of `list(graph)`.

    Raises:
        InputError: If an argument breaks its condition, so that the table might not be PSD.

    >>> diffusion_kernel(nx.path_graph(2), beta=0.5).round(4).tolist()
    [[0.6839, 0.3161], [0.3161, 0.6839]]
    """
    time = _at_least(0, beta, "beta")
    return _of_laplacian(graph, weight, normalized, lambda values: np.exp(-time * values))


def regularized_laplacian_kernel(
    graph: Any, beta: float = 1.0, *, normalized: bool = False, weight: str | None = "weight"
) -> Floats:
    """The inverse of I + beta·L, for beta >= 0.

    Args:
        graph: An undirected NetworkX graph, whose weights are finite and 0 or more.
        beta: How far likeness spreads along the edges: 0 or more.
        normalized: Whether L is the normalised Laplacian.
        weight: The edges' attribute. An edge without it counts 1, as all do with None.

    Returns:
        The kernel's table on the nodes, in the order of `list(graph)`.

    Raises:
        InputError: If an argument breaks its condition, so that the table might not be PSD.

    >>> regularized_laplacian_kernel(nx.path_graph(2), beta=0.5).round(4).tolist()
    [[0.75, 0.25], [0.25, 0.75]]
    """
    reach = _at_least(0, beta, "beta")
    return _of_laplacian(graph, weight, normalized, lambda values: 1 / (1 + reach * values))


def random_walk_kernel(
    graph: Any, steps: int = 2, a: float = 2.0, *, weight: str | None = "weight"
) -> Floats:
    """(a·I - L)^steps with the normalised Laplacian, for a >= 2 and a whole number of steps.

    It relates nodes that a lazy random walk joins within so many steps.

    Args:
        graph: An undirected NetworkX graph, whose weights are finite and 0 or more.
        steps: The length of the walk: a whole number, 0 or more.
        a: At least 2. The larger it is, the more often the walk stays where it is.
        weight: The edges' attribute. An edge without it counts 1, as all do with None.

    Returns:
        The kernel's table on the nodes, in the order of `list(graph)`.

    Raises:
        InputError: If an argument breaks its condition, so that the table might not be PSD.

    >>> random_walk_kernel(nx.path_graph(2), steps=2, a=3).round(4).tolist()
    [[5.0, 4.0], [4.0, 5.0]]
    """
    if not isinstance(steps, numbers.Integral):
        raise InputError(f"steps must be a whole number, not {steps!r}")
    count = _at_least(0, steps, "steps")
    top = _at_least(2, a, "a", ", the bound on the normalised Laplacian's eigenvalues")
    if count * math.log(top) > math.log(LARGEST_ENTRY):
        raise InputError(f"a^steps is beyond {LARGEST_ENTRY:g}; take fewer steps")
    return _of_laplacian(graph, weight, True, lambda values: np.maximum(top - values, 0) ** count)


def _at_least(least: float, value: Any, name: str, reason: str = "") -> float:
    if not _is_within(least, value):
        raise InputError(
            f"{name} must be a finite number that is at least {least}{reason}, not {value!r}"
        )
    return float(value)


def _is_within(least: float, value: Any) -> bool:
    try:
        return isinstance(value, numbers.Real) and least <= float(value) <= LARGEST_ENTRY
    except OverflowError:
        return False


@within_memory()
def _of_laplacian(
    graph: Any, weight: str | None, normalized: bool, function: Callable[[Floats], Floats]
) -> Floats:
    adjacency = _adjacency(graph, weight)
    degrees = adjacency.sum(axis=1)
    np.fill_diagonal(adjacency, 0)  # a loop cancels in L, and a heavy one would swamp the rest
    laplacian = np.diag(adjacency.sum(axis=1)) - adjacency
    if normalized:
        roots = np.sqrt(np.where(degrees > 0, degrees, 1))
        laplacian = laplacian / roots / roots[:, None]
    values, vectors = np.linalg.eigh(laplacian)
    # Each component has an eigenvalue of exactly 0, whose rounding a large beta would magnify.
    components, parts = connected_components(adjacency > 0, directed=False)
    values[:components] = 0
    with np.errstate(over="ignore"):
        kernel = from_spectrum(function(np.maximum(values, 0)), vectors)
    kernel[parts != parts[:, None]] = 0
    return kernel


def _adjacency(graph: Any, weight: str | None) -> Floats:
    if not isinstance(graph, nx.Graph):
        raise InputError(
            f"a NetworkX graph is needed, not {type(graph).__name__}; "
            "networkx.from_numpy_array makes one from an adjacency matrix"
        )
    if graph.is_directed():
        raise InputError("a kernel is symmetric, so the graph must be too: use to_undirected()")
    if not graph:
        raise InputError("the graph has no nodes")
    require_few_items(len(graph))
    for first, second, attributes in graph.edges(data=True):
        if not _is_within(0, size := attributes.get(weight, 1)):
            raise InputError(
                f"the edge {first!r} - {second!r} has the weight {size!r}; the Laplacian is "
                "known to be PSD only if every weight is a finite number, 0 or more"
            )
    return np.asarray(nx.to_numpy_array(graph, weight=weight, dtype=float))
