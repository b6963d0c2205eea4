"""A fitted model with a finite feature map, as weights on named features and as an equation."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from kernelproof.equations import equation
from kernelproof.equations.scaling import Scaling, scaling_of
from kernelproof.equations.spelled import Score, SpelledOut
from kernelproof.errors import InputError
from kernelproof.estimators.base import KernelEstimator
from kernelproof.estimators.novelty import OneClassSVM
from kernelproof.estimators.one_against_one import OneAgainstOne
from kernelproof.estimators.support import SupportVectorEstimator
from kernelproof.features.claims import in_dimension
from kernelproof.features.finite.map import MAX_LISTED, FiniteMap
from kernelproof.features.finite.writing import Writer, named_inputs, product
from kernelproof.features.maps import map_of
from kernelproof.formula import tree
from kernelproof.formula.functions import Floats
from kernelproof.formula.printing import short_text, to_text
from kernelproof.logic.maps.sparse import Polynomial
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.solver import pairs
from kernelproof.tiles.points import dense

_TOLERANCE = 1e-4  # of an equation's rounding, as a share of the range of its scores
_NEGLIGIBLE = 1e-9  # of the largest score: a feature that adds less gets the weight 0
_CANCELLED = 1e-14  # of the terms that make up a weight: less is rounding
_BLOCK_VALUES = 1 << 22
_CANCELLING = (
    "The terms of an equation nearly cancel, as the data lie far from 0. Evaluate it with more "
    "digits than a float has, or use the weights."
)


def spell_out(model: Any, names: Sequence[str] | None = None) -> SpelledOut:
    """w = Σ αᵢyᵢφ(xᵢ) by feature name, and the boundary or the prediction as an equation.

    Scalers before the estimator are undone, so the equation is in the columns as they came. Its
    notes give the values that an imputer fills in.

    Args:
        model: A fitted support vector machine or `KernelRidge`, a pipeline that ends in one, or a
            search that chose one.
        names: A name for each column. By default a data frame's, or x1, x2, ...

    Returns:
        A `SpelledOut`, with `weights`, `intercept` and `equation`. With several pairs of classes
        or several targets, its `scores` have those for each.

    Raises:
        InputError: The model is not fitted or not verified, or its kernel has no finite map.

    Example:
        >>> from kernelproof import SVC
        >>> rings = [[1, 0], [-1, 0], [0, 1], [0, -1], [3, 0], [-3, 0], [0, 3], [0, -3]]
        >>> model = SVC(kernel="(dot(x,z) + 1)^2", C=10).fit(rings, [-1] * 4 + [1] * 4)
        >>> spell_out(model).equation
        '0.25*x1^2 + 0.25*x2^2 - 1.25 = 0'
    """
    *before, fitted = _steps_of(model)
    phi = _map_of(fitted)
    scaling = scaling_of(before, fitted, names)
    features = phi.features_in(scaling.names)
    duals, intercepts, classes = _functions(fitted)
    rows = dense(fitted.support_vectors_)
    weights, values = _primal(phi, rows, duals)
    scores, cancels, has_margin = [], False, isinstance(fitted, OneAgainstOne)
    for i, (w, b, pair) in enumerate(zip(weights, intercepts, classes, strict=True)):
        spread = np.ptp(values[i]) if values.size else 0
        tolerance = _TOLERANCE * (1.0 if has_margin else spread or abs(b))
        terms = _terms(phi, w, b, scaling, rows, tolerance)
        cancels |= equation.outgrows_floats(terms)
        formula = to_text(equation.formula_of(terms, _writer(phi, scaling)))
        shape = equation.shape_of(terms, phi.dim) if pair else None
        text = f"{formula} = 0" if pair else f"y{i + 1 if len(duals) > 1 else ''} = {formula}"
        named = dict(zip(features, w.tolist(), strict=True))
        scores.append(Score(named, float(b), formula, text, pair, shape))
    notes = ["Each pair of classes casts one vote."] * (len(scores) > 1 and has_margin)
    return SpelledOut(features, scores, notes + scaling.notes + [_CANCELLING] * cancels)


def _steps_of(model: Any) -> list[Any]:
    """With searches replaced by their choices, and pipelines within pipelines opened."""
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, Pipeline) and model.steps:
        return [inner for _, step in model.steps for inner in _steps_of(step)]
    return [model]


def _map_of(fitted: Any) -> FiniteMap:
    if not isinstance(fitted, KernelEstimator):
        raise InputError(
            "spell_out takes one of kernelproof's estimators, or a pipeline that ends in "
            f"one, not {type(fitted).__module__}.{type(fitted).__name__}"
        )
    try:
        check_is_fitted(fitted)
    except NotFittedError:
        raise InputError("the model must be fitted before it can be spelled out") from None
    if fitted.verdict_ is None:
        raise InputError("a model of a precomputed table has no features to spell out")
    if not fitted.verified_:
        raise InputError("the model's kernel was not proved for its data, so it has no features")
    claim = in_dimension(fitted.verdict_.claim, fitted.n_features_in_)
    phi = map_of(claim, None, None, fitted.timeout)
    if not isinstance(phi, FiniteMap):
        raise InputError(
            f"only a kernel with a finite map can be spelled out, and {short_text(claim.formula)} "
            f"has {phi.size}"
        )
    phi.require_at_most(MAX_LISTED)
    return phi


def _functions(fitted: Any) -> tuple[Floats, Floats, list[tuple[Any, Any] | None]]:
    """For each: a weight for every support vector, an intercept, and the classes that it parts."""
    if isinstance(fitted, OneAgainstOne):
        labels = fitted.classes_.tolist()
        couples = pairs.class_pairs(len(labels))
        # With several pairs, scikit-learn's layout is positive for the first class of each.
        sign = 1 if len(labels) == 2 else -1
        duals = sign * pairs.pair_weights(dense(fitted.dual_coef_), fitted.n_support_)
        return duals, sign * fitted.intercept_ + 0.0, [(labels[a], labels[b]) for a, b in couples]
    if isinstance(fitted, SupportVectorEstimator):
        sides = ("outliers", "inliers") if isinstance(fitted, OneClassSVM) else None
        return dense(fitted.dual_coef_), fitted.intercept_, [sides]
    duals = fitted.dual_coef_.reshape(fitted.support_vectors_.shape[0], -1).T
    return duals, np.zeros(len(duals)), [None] * len(duals)


def _primal(phi: FiniteMap, rows: Floats, duals: Floats) -> tuple[Floats, Floats]:
    """The weights of each function, and its values at the support vectors without intercept."""
    step = max(1, _BLOCK_VALUES // max(1, phi.count))
    blocks = [slice(start, start + step) for start in range(0, len(rows), step)]
    weights, sizes = np.zeros((2, len(duals), phi.count))
    reach, values = np.zeros(phi.count), np.empty(duals.shape)
    for block in blocks:
        features = phi.evaluator(rows[block])
        weights += duals[:, block] @ features
        sizes += abs(duals[:, block]) @ abs(features)
        reach = np.maximum(reach, abs(features).max(axis=0))
    for block in blocks:
        values[:, block] = weights @ phi.evaluator(rows[block]).T
    noise = _NEGLIGIBLE * abs(values).max(axis=1, keepdims=True, initial=0)
    weights[(abs(weights) <= _CANCELLED * sizes) | (abs(weights) * reach <= noise)] = 0
    return weights, values


def _terms(
    phi: FiniteMap, w: Floats, b: float, scaling: Scaling, rows: Floats, tolerance: float
) -> Polynomial:
    """The function in the unscaled columns, to within `tolerance` around the `rows`."""
    evaluator = phi.evaluator
    polynomial = dict(zip(evaluator.monomials, evaluator.in_monomials(w).tolist(), strict=True))
    polynomial[()] += b
    unscaled = equation.substituted(polynomial, scaling.slopes, scaling.offsets)
    functions = [evaluate_floats(f, rows, rows, slack=np.inf) for f in evaluator.functions]
    # A column that is 0 in every support vector still matters, once it has been shifted.
    shifted = scaling.offsets != 0
    rows = np.vstack([rows, *(np.where(shifted, end, scaling.offsets) for end in (-1, 1))])
    columns = ((rows - scaling.offsets) / scaling.slopes).T
    reach = [abs(values).max(initial=0) for values in (*columns, *functions)]
    return equation.rounded(unscaled, reach, tolerance)


def _writer(phi: FiniteMap, scaling: Scaling) -> Writer:
    """Monomials are in the unscaled columns. Any other function does the scaling itself."""
    plain = named_inputs(scaling.names)

    def scaled(index: int, side: str) -> tree.Expr:
        slope, offset = (Fraction(f"{v[index]:.15g}") for v in (scaling.slopes, scaling.offsets))
        value = product([tree.number(slope), plain(index, side)])
        return tree.add(value, tree.number(offset)) if offset else value

    return phi.writer(plain, scaled)
