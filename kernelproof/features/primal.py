"""A fitted model with a finite feature map, as weights on named features and as an equation."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from kernelproof.errors import InputError
from kernelproof.features import equation
from kernelproof.features.claims import in_dimension
from kernelproof.features.finite import MAX_LISTED, FiniteMap
from kernelproof.features.maps import map_of
from kernelproof.features.scaling import Scaling, scaling_of
from kernelproof.features.writing import named_inputs, product
from kernelproof.formula import tree
from kernelproof.formula.floats import evaluate_floats
from kernelproof.formula.functions import Floats
from kernelproof.formula.printing import short_text, to_text
from kernelproof.svm import pairs
from kernelproof.svm.classifier import SVC
from kernelproof.svm.regressor import SVR
from kernelproof.svm.ridge import KernelRidge
from kernelproof.tiles.points import dense

_TOLERANCE = 1e-4  # of an equation's rounding, as a share of the range of its scores
_NEGLIGIBLE = 1e-9  # of the largest score: a feature that adds less gets the weight 0
_CANCELLED = 1e-14  # of the terms that make up a weight: less is rounding
_BLOCK_VALUES = 1 << 22
_SHOWN_WEIGHTS = 30


@dataclass(frozen=True)
class Score:
    """One fitted function: `intercept` plus the sum of weight * feature.

    `formula` is the same function in the unscaled columns. With `classes`, it is positive for the
    second, and `shape` names the boundary between them if it has a name.
    """

    weights: dict[str, float]
    intercept: float
    formula: str
    equation: str
    classes: tuple[Any, Any] | None
    shape: str | None

    def __str__(self) -> str:
        lines = []
        if self.classes:
            shape = f" is {self.shape}" if self.shape else ""
            lines.append(f"The boundary between {self.classes[0]} and {self.classes[1]}{shape}:")
        lines += textwrap.wrap(
            self.equation.replace("+ ", "+\0").replace("- ", "-\0"),
            96,
            initial_indent="  ",
            subsequent_indent="      ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        if self.classes:
            lines.append(f"The left side is positive for {self.classes[1]}.")
        largest = sorted(self.weights, key=lambda name: -abs(self.weights[name]))[:_SHOWN_WEIGHTS]
        rows = [(f"{w:.6g}", name) for name, w in self.weights.items() if name in largest]
        if hidden := len(self.weights) - len(rows):
            rows.append(("...", f"and {hidden:,} with smaller weights"))
        rows = [("weight", "feature"), *rows, (f"{self.intercept:.6g}", "(intercept)")]
        lines += ["", *(f"  {weight:>12}  {name}" for weight, name in rows)]
        return "\n".join(lines).replace("\0", " ")


@dataclass(frozen=True)
class SpelledOut:
    """`scores` has one entry for each pair of classes, or for each target.

    Where there is only one, `weights`, `intercept` and `equation` are its own.
    """

    features: list[str]
    scores: list[Score]
    notes: list[str]

    @property
    def weights(self) -> dict[str, float]:
        return self._only().weights

    @property
    def intercept(self) -> float:
        return self._only().intercept

    @property
    def equation(self) -> str:
        return self._only().equation

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.scores), *self.notes])

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _only(self) -> Score:
        if len(self.scores) != 1:
            raise InputError(f"the model has {len(self.scores)} functions; take one from .scores")
        return self.scores[0]


def spell_out(model: Any, names: Sequence[str] | None = None) -> SpelledOut:
    """w = Σ αᵢyᵢφ(xᵢ) by feature name, and the boundary or the prediction as an equation.

    `model` is a fitted `SVC`, `SVR` or `KernelRidge`, a pipeline that ends in one, or a search
    that chose one. `names` are those of the columns: by default a data frame's, or x1, x2, ...

    >>> rings = [[1, 0], [-1, 0], [0, 1], [0, -1], [3, 0], [-3, 0], [0, 3], [0, -3]]
    >>> model = SVC(kernel="(dot(x,z) + 1)^2", C=10).fit(rings, [-1] * 4 + [1] * 4)
    >>> spell_out(model).equation
    '0.25*x1^2 + 0.25*x2^2 - 1.25 = 0'
    """
    model = getattr(model, "best_estimator_", model)
    steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    *before, fitted = steps
    phi = _map_of(fitted)
    scaling = scaling_of(before, fitted, names)
    features = phi.features_in(scaling.names)
    duals, intercepts, classes = _functions(fitted)
    rows = dense(fitted.support_vectors_)
    weights, values = _primal(phi, rows, duals)
    scores = []
    for i, (w, b, pair) in enumerate(zip(weights, intercepts, classes, strict=True)):
        spread = np.ptp(values[i]) if values.size else 0
        tolerance = _TOLERANCE * (1.0 if pair else spread or abs(b))
        formula, shape = _formula(phi, w, b, scaling, rows, tolerance)
        text = f"{formula} = 0" if pair else f"y{i + 1 if len(duals) > 1 else ''} = {formula}"
        named = dict(zip(features, w.tolist(), strict=True))
        scores.append(Score(named, float(b), formula, text, pair, shape if pair else None))
    notes = ["Each pair of classes casts one vote."] * (len(scores) > 1 and isinstance(fitted, SVC))
    return SpelledOut(features, scores, notes + scaling.notes)


def _map_of(fitted: Any) -> FiniteMap:
    if not isinstance(fitted, SVC | SVR | KernelRidge):
        raise InputError(
            "spell_out takes kernelproof's SVC, SVR or KernelRidge, or a pipeline that ends in "
            f"one, not {type(fitted).__module__}.{type(fitted).__name__}"
        )
    try:
        check_is_fitted(fitted)
    except NotFittedError:
        raise InputError("the model must be fitted before it can be spelled out") from None
    if fitted.verdict_ is None:
        raise InputError("a model of a precomputed table has no features to spell out")
    claim = in_dimension(fitted.verdict_.claim, fitted.n_features_in_)
    if not fitted.verified_:
        raise InputError("the model's kernel was not proved for its data, so it has no features")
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
    if isinstance(fitted, SVC):
        labels = fitted.classes_.tolist()
        couples = pairs.class_pairs(len(labels))
        # With several pairs, scikit-learn's layout is positive for the first class of each.
        sign = 1 if len(labels) == 2 else -1
        duals = sign * pairs.pair_weights(fitted.dual_coef_, fitted.n_support_)
        return duals, sign * fitted.intercept_ + 0.0, [(labels[a], labels[b]) for a, b in couples]
    if isinstance(fitted, SVR):
        return fitted.dual_coef_, fitted.intercept_, [None]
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


def _formula(
    phi: FiniteMap, w: Floats, b: float, scaling: Scaling, rows: Floats, tolerance: float
) -> tuple[str, str | None]:
    evaluator = phi.evaluator
    polynomial = dict(zip(evaluator.monomials, evaluator.in_monomials(w).tolist(), strict=True))
    polynomial[()] += b
    polynomial = equation.substituted(polynomial, scaling.slopes, scaling.offsets)
    functions = [evaluate_floats(f, rows, rows, slack=np.inf) for f in evaluator.functions]
    variables = np.column_stack([(rows - scaling.offsets) / scaling.slopes, *functions])
    terms = equation.rounded(polynomial, abs(variables).max(axis=0, initial=0), tolerance)
    plain = named_inputs(scaling.names)

    def scaled(index: int, side: str) -> tree.Expr:
        slope, offset = (Fraction(f"{v[index]:.12g}") for v in (scaling.slopes, scaling.offsets))
        value = product([tree.number(slope), plain(index, side)])
        return tree.add(value, tree.number(offset)) if offset else value

    write = phi.writer(plain, scaled)
    return to_text(equation.formula_of(terms, write)), equation.shape_of(terms, phi.dim)
