"""From the scores of all pairs of classes to probabilities that favour the predicted class.

A sigmoid may cross 1/2 away from the boundary, as it must to suit classes of unequal size. Only
where they then disagree with the prediction are the probabilities moved, and by the least amount.
"""

import numpy as np
from scipy.special import expit

from kernelproof.formula.functions import Floats
from kernelproof.solver import pairs
from kernelproof.tiles.gram import Indexes

_LEAD = 1e-3  # of the predicted class, so that a tie stays broken when printed with four digits
_LEAST_PAIRWISE = 1e-7  # keeps the coupling's equations well conditioned
_LEAST = 1e-300
_BLOCK_VALUES = 1 << 20


def class_probabilities(
    scores: Floats, sigmoids: tuple[Floats, Floats], winners: Indexes, classes: int
) -> Floats:
    """A row for each point, whose entry for the point's winner is strictly the largest."""
    slopes, intercepts = sigmoids
    odds = -(slopes * scores.T + intercepts)  # the log odds of each pair's first class
    if classes == 2:
        free = expit(odds * [1, -1])
    else:
        blocks = np.array_split(odds, 1 + len(odds) * classes**2 // _BLOCK_VALUES)
        free = np.concatenate([_coupled(block, classes) for block in blocks])
    chances = with_winner_on_top(free.clip(min=_LEAST), winners)
    # The lead grows with the score, so that rows which were tied keep their order.
    at_winner = np.arange(len(winners)), winners
    chances[at_winner] *= 1 + _LEAD * (2 + pairs.confidences(scores, classes)[at_winner])
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def with_winner_on_top(chances: Floats, winners: Indexes) -> Floats:
    """The nearest rows in which no entry exceeds the winner's, by squares and by log loss alike.

    The winner shares equally with the largest of the others, as many as raise their mean.
    """
    at_winner = np.arange(len(winners)), winners
    ranked = chances.copy()
    ranked[at_winner] = np.inf
    ranked = -np.sort(-ranked, axis=1)
    ranked[:, 0] = chances[at_winner]
    level = (ranked.cumsum(axis=1) / np.arange(1, chances.shape[1] + 1)).max(axis=1)
    nearest = np.minimum(chances, level[:, None])
    nearest[at_winner] = level
    return np.asarray(nearest)


def _coupled(odds: Floats, classes: int) -> Floats:
    """The second method of Wu, Lin and Weng, as in LIBSVM, but solved exactly.

    With r[i, j] the probability of class i against j, it finds the p of sum 1 that minimises the
    sum of (r[j, i] p[i] - r[i, j] p[j])^2. That is p'Qp, and so (Q + 1)p is constant.
    """
    first, second = np.array(pairs.class_pairs(classes)).T
    wins = expit(odds).clip(_LEAST_PAIRWISE, 1 - _LEAST_PAIRWISE)
    against = np.zeros((len(odds), classes, classes))
    against[:, first, second], against[:, second, first] = wins, 1 - wins
    form, diagonal = -against * against.transpose(0, 2, 1), np.arange(classes)
    form[:, diagonal, diagonal] = (against**2).sum(axis=1)
    solved = np.linalg.solve(form + 1, np.ones((len(odds), classes, 1)))[:, :, 0]
    return np.asarray(solved / solved.sum(axis=1, keepdims=True))
