"""Platt's sigmoid for each pair of classes, fitted to the scores of rows that were held out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.utils import check_random_state

from kernelproof.formula.functions import Floats
from kernelproof.solver.margin import fit_margin
from kernelproof.solver.nu import filled
from kernelproof.solver.pairs import FittedPair
from kernelproof.solver.problem import Settings
from kernelproof.tiles.gram import Gram, Indexes

FOLDS = 5
_NEWTON_STEPS, _HALVINGS = 100, 40
_SETTLED = 1e-14  # what a Newton step may still promise to take off the mean loss


def deal_folds(codes: Indexes, kept: Indexes, random_state: Any) -> Indexes:
    """The fold that holds each row out. A class's only row is in none, as every fit needs it."""
    if not isinstance(random_state, np.random.Generator):
        random_state = check_random_state(random_state or 0)
    shuffled = random_state.permutation(kept)
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    fold_of = np.full(len(codes), -1)
    fold_of[by_class] = np.arange(len(kept)) % FOLDS
    fold_of[kept[np.bincount(codes[kept])[codes[kept]] == 1]] = -1
    return fold_of


def pair_sigmoids(
    gram: Gram,
    fits: Sequence[FittedPair],
    fold_of: Indexes,
    weights: Floats,
    settings: Sequence[Settings],
) -> tuple[Floats, Floats]:
    """A and B for each pair: its first class has the probability 1 / (1 + exp(A*score + B)).

    `weights` are the rows' own, without those of their classes.
    `settings` has an entry for each fold of each pair.
    """
    scores = [np.empty(len(fit.pair.points)) for fit in fits]

    def score_fold(task: int) -> None:
        number, fold = divmod(task, FOLDS)
        held_out = fold_of[fits[number].pair.points] == fold
        scores[number][held_out] = _scores_without(gram, fits[number], held_out, settings[task])

    gram.workers.map(score_fold, range(len(fits) * FOLDS))
    sigmoids = []
    for fit, own in zip(fits, scores, strict=True):
        points, margin = fit.pair.points, fit.margin
        if (alone := fold_of[points] < 0).any():
            sums = gram.product(margin.points, margin.weights[:, None], points[alone])
            own[alone] = sums[0] + margin.bias
        labelled = own, fit.pair.signs > 0, weights[points]
        factors = fit.pair.weights / weights[points]
        is_even = np.allclose(factors / factors[0], 1)
        sigmoids.append(fit_sigmoid(*labelled) if is_even else fit_weighted(*labelled, factors))
    slopes, intercepts = 0.0 - np.array(sigmoids).T
    return slopes, intercepts


def _scores_without(
    gram: Gram, fit: FittedPair, held_out: NDArray[np.bool_], settings: Settings
) -> Floats:
    """The scores of the rows that are held out, by a margin that is fitted to the others."""
    pair, rest = fit.pair, ~held_out
    if rest.all():
        return np.empty(0)
    if not fit.cost:
        return np.full(held_out.sum(), fit.margin.bias)
    start = np.zeros(len(rest))
    start[np.isin(pair.points, fit.margin.points)] = fit.margin.weights
    penalties, start = fit.cost * pair.weights[rest], _balanced(start[rest])
    margin = fit_margin(gram, pair.points[rest], pair.signs[rest], penalties, settings, start)
    sums = gram.product(margin.points, margin.weights[:, None], pair.points[held_out])
    return np.asarray(sums[0] + margin.bias)


def _balanced(weights: Floats) -> Floats:
    """With sum 0. The heavier class gives up its least weights, so most stay on their bounds."""
    surplus = weights.sum()
    heavier = np.flatnonzero(weights * surplus > 0)
    sizes, balanced = abs(weights[heavier]), weights.copy()
    balanced[heavier] = np.sign(surplus) * filled(sizes, sizes.sum() - abs(surplus), -sizes)
    return balanced


def fit_sigmoid(scores: Floats, is_first: NDArray[np.bool_], weights: Floats) -> Floats:
    """The slope, 0 or more, and the intercept of the first class's log odds."""
    targets, shares = _targets(is_first, weights), weights / weights.sum()
    flat = np.array([0.0, logit(shares @ targets)])
    centre = shares @ scores
    spread = np.sqrt(shares @ (scores - centre) ** 2)
    # Few rows can make held-out scores point the wrong way, which says nothing of the whole fit.
    if spread <= 1e-9 * abs(centre) or (shares * targets) @ (scores - centre) <= 0:
        return flat
    design = np.column_stack([(scores - centre) / spread, np.ones(len(scores))])
    slope, intercept = _logistic_fit(design, targets, shares, flat)
    return np.array([slope / spread, intercept - slope * centre / spread])


def fit_weighted(
    scores: Floats, is_first: NDArray[np.bool_], weights: Floats, factors: Floats
) -> Floats:
    """Like `fit_sigmoid`, but each row counts by the factor of its class, and the intercept is 0.

    Class weights move the boundary away from where the plain odds are even. The predicted class
    must stay the likeliest, so plain probabilities would jump to 1/2 there, and stay at it.
    """
    targets, shares = _targets(is_first, weights), weights * factors / (weights @ factors)
    if (shares * (targets - 0.5)) @ scores <= 0:
        return np.zeros(2)
    size = np.sqrt(shares @ scores**2)
    (slope,) = _logistic_fit(scores[:, None] / size, targets, shares, np.zeros(1))
    return np.array([slope / size, 0.0])


def _targets(is_first: NDArray[np.bool_], weights: Floats) -> Floats:
    """Platt's stop short of 0 and 1, by Laplace's rule, so separable scores get a finite slope."""
    weights = weights / min(1.0, weights.mean())  # shares that sum to 1 are not a single row
    first, second = weights[is_first].sum(), weights[~is_first].sum()
    return np.asarray(np.where(is_first, (first + 1) / (first + 2), 1 / (second + 2)))


def _logistic_fit(design: Floats, targets: Floats, shares: Floats, line: Floats) -> Floats:
    """Newton's method from `line`, with steps that are halved until they lower the loss."""

    def loss(line: Floats) -> float:
        odds = design @ line
        return float(shares @ (np.logaddexp(0, odds) - targets * odds))

    for _ in range(_NEWTON_STEPS):
        chances = expit(design @ line)
        gradient = (shares * (chances - targets)) @ design
        curvature = (design.T * (shares * chances * (1 - chances))) @ design
        step, before = np.linalg.lstsq(curvature, gradient)[0], loss(line)
        if gradient @ step < _SETTLED:
            return np.asarray(line - step)
        trials = (line - step / 2**halvings for halvings in range(_HALVINGS))
        if (better := next((trial for trial in trials if loss(trial) < before), None)) is None:
            break
        line = better
    return line
