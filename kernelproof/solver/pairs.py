"""One-against-one: a margin for each pair of classes, in LIBSVM's layout.

Support vectors are grouped by class. Those of class c have one row of coefficients for each other
class, in order. A pair's score is positive for its first class.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.functions import Floats
from kernelproof.solver.problem import Expansion
from kernelproof.tiles.gram import Gram, Indexes

_EPSILON = float(np.finfo(float).eps)
_NEAR_ZERO = 1e-9  # the margin is at 1


@dataclass(frozen=True)
class Pair:
    """The rows of two classes. `signs` is 1 for those of the first, and -1 for the others."""

    labels: tuple[Any, Any]
    points: Indexes
    signs: Floats
    weights: Floats


@dataclass(frozen=True)
class FittedPair:
    """`margin` is the best one when a row's mistake costs `cost` times its weight.

    A cost of 0 stands for classes that no margin parts, so that the score is a constant.
    """

    pair: Pair
    margin: Expansion
    cost: float


def class_pairs(classes: int) -> list[tuple[int, int]]:
    return list(combinations(range(classes), 2))


def split(labels: NDArray[Any], codes: Indexes, weights: Floats) -> list[Pair]:
    """`codes` holds each row's place in `labels`. Rows of weight 0 are left out."""
    members = [np.flatnonzero((codes == code) & (weights > 0)) for code in range(len(labels))]
    found = []
    for first, second in class_pairs(len(labels)):
        points = np.concatenate([members[first], members[second]])
        signs = np.where(codes[points] == first, 1.0, -1.0)
        found.append(Pair((labels[first], labels[second]), points, signs, weights[points]))
    return found


def gather(margins: list[Expansion], codes: Indexes, classes: int) -> tuple[Indexes, Floats]:
    """The rows that are support vectors, and their coefficients. `codes` holds each row's class."""
    support = np.unique(np.concatenate([margin.points for margin in margins]))
    support = support[np.argsort(codes[support], kind="stable")]
    position = np.zeros(len(codes), dtype=np.intp)
    position[support] = np.arange(len(support))
    coefficients = np.zeros((classes - 1, len(support)))
    for (first, second), margin in zip(class_pairs(classes), margins, strict=True):
        rival = np.where(codes[margin.points] == first, second - 1, first)
        coefficients[rival, position[margin.points]] = margin.weights
    return support, coefficients


def pair_weights(coefficients: Floats, counts: Indexes) -> Floats:
    """One row for each pair of classes, with a weight for every support vector."""
    weights = np.zeros((len(class_pairs(len(counts))), coefficients.shape[1]))
    for members, pairs in _groups(counts):
        weights[np.array(pairs)[:, None], members] = coefficients[:, members]
    return weights


def pair_scores(
    gram: Gram, size: int, coefficients: Floats, counts: Indexes, biases: Floats
) -> Floats:
    """One row of scores for each pair of classes. `gram` pairs support vectors with new points."""
    scores = np.zeros((len(biases), size))
    # With two classes both groups feed the one score, and a single call has less overhead.
    groups = _groups(counts) if len(counts) > 2 else [(np.arange(counts.sum()), [0])]
    for members, pairs in groups:
        scores[pairs] += gram.product(members, coefficients[:, members].T, np.arange(size))
    scores += biases[:, None]
    # A point on the boundary must not get its label from the sign of a rounding error.
    doubtful = np.flatnonzero(((scores != 0) & (abs(scores) < _NEAR_ZERO)).any(axis=0))
    if len(doubtful):
        sizes = abs(pair_weights(coefficients, counts))
        for columns in np.array_split(doubtful, 1 + len(doubtful) // 256):
            noise = 4 * _EPSILON * sizes @ abs(gram.block(np.arange(counts.sum()), columns))
            scores[:, columns] = np.where(abs(scores[:, columns]) > noise, scores[:, columns], 0.0)
    return scores


def votes(scores: Floats, classes: int) -> Floats:
    """Each point's wins for each class. A score of 0 goes to the pair's second class."""
    wins = np.zeros((classes, scores.shape[1]))
    for (first, second), score in zip(class_pairs(classes), scores, strict=True):
        wins[first] += score > 0
        wins[second] += score <= 0
    return wins.T


def class_scores(scores: Floats, classes: int) -> Floats:
    """Votes, plus a third of the confidences, which so only break ties."""
    return votes(scores, classes) + confidences(scores, classes) / 3


def confidences(scores: Floats, classes: int) -> Floats:
    """Each point's summed scores for each class, squeezed into (-1, 1)."""
    totals = np.zeros((classes, scores.shape[1]))
    for (first, second), score in zip(class_pairs(classes), scores, strict=True):
        totals[first] += score
        totals[second] -= score
    return (totals / (abs(totals) + 1)).T


def _groups(counts: Indexes) -> list[tuple[Indexes, list[int]]]:
    """For each class: its support vectors, and the pairs that it is in."""
    members = np.split(np.arange(counts.sum()), np.cumsum(counts)[:-1])
    pairs: list[list[int]] = [[] for _ in counts]
    for number, pair in enumerate(class_pairs(len(counts))):
        for code in pair:
            pairs[code].append(number)
    return list(zip(members, pairs, strict=True))
