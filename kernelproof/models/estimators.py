"""A fitted estimator as JSON data, and back."""

import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.estimators.arguments import check_parameters
from kernelproof.estimators.classifier import SVC
from kernelproof.estimators.diagnostics import NotConvergedWarning
from kernelproof.estimators.kernel_arguments import shared_defaults
from kernelproof.estimators.novelty import OneClassSVM
from kernelproof.estimators.nu import NuSVC, NuSVR
from kernelproof.estimators.one_against_one import OneAgainstOne
from kernelproof.estimators.regressor import SVR
from kernelproof.estimators.ridge import KernelRidge
from kernelproof.formula.claim import read_claim
from kernelproof.formula.shapes import require_scalar
from kernelproof.models.fields import floats, matrix, naturals, plain
from kernelproof.tiles.points import dense, rows_outside
from kernelproof.verdicts.saved import check_verdict
from kernelproof.verdicts.verdict import Verdict

_KINDS = {kind.__name__: kind for kind in (SVC, NuSVC, SVR, NuSVR, OneClassSVM, KernelRidge)}
# Each kind has some of these.
_FITTED = (
    "shape_fit_",
    "dual_objective_",
    "duality_gap_",
    "converged_",
    "classes_",
    "class_weight_",
    "support_",
    "n_support_",
    "support_vectors_",
    "dual_coef_",
    "intercept_",
    "n_iter_",
    "probA_",
    "probB_",
    "epsilon_",
)


def estimator_to_dict(model: Any) -> dict[str, Any]:
    kind = next((name for name, known in _KINDS.items() if isinstance(model, known)), None)
    if kind is None:
        raise InputError(f"save takes one of kernelproof's {', '.join(_KINDS)}; not {type(model)}")
    if not hasattr(model, "support_"):
        raise InputError("the model is not fitted yet")
    if hasattr(model, "predict_proba") and not len(model.probA_):
        raise InputError("the model was fitted before probability was set to True; fit it again")
    if model.verdict_ is not None and model.verdict_.is_black_box:
        raise InputError(
            "the model's kernel is a Python function that has no formula, and a model file holds "
            "no code; keep the model with pickle or joblib instead"
        )
    parameters = model.get_params(deep=False)
    del parameters["n_jobs"]  # which does not bear on the model
    if not isinstance(parameters.get("random_state"), Integral):
        parameters.pop("random_state", None)
    if not isinstance(model.kernel, str):
        parameters["kernel"] = parameters["kernel_params"] = None  # the verdict holds both
    if isinstance(weights := parameters.get("class_weight"), Mapping):
        parameters["class_weight"] = list(weights.items())  # JSON's keys are only text
    verdict = None if model.verdict_ is None else model.verdict_.to_dict()
    fitted = {name: getattr(model, name) for name in _FITTED if hasattr(model, name)}
    fitted["dual_coef_"] = dense(fitted["dual_coef_"])
    return {
        "kind": kind,
        "parameters": plain(parameters),
        "verdict": verdict and {**verdict, "seconds": 0},
        "verified": model.verified_,
        "fitted": plain(fitted),
    }


def estimator_from_dict(data: dict[str, Any], width: int, version: int) -> Any:
    if data["kind"] not in _KINDS:
        raise ValueError(f"this version has no estimator {data['kind']!r}")
    verdict = None if data["verdict"] is None else _replayed(data["verdict"], width)
    model = _KINDS[data["kind"]](**_parameters(data["parameters"], verdict))
    model.verdict_, model.verified_ = verdict, data["verified"] is True
    # gamma and the like are already in an object's formula. Before format 3 they reached only
    # scikit-learn's names.
    kernel = data["parameters"]["kernel"]
    if kernel is None or (version < 3 and kernel not in model._KERNEL_NAMES):
        model.set_params(**shared_defaults(model))
    _restore(model, data["fitted"], width)
    if not model.verified_:
        warnings.warn("the model's kernel is unverified", KernelproofWarning, stacklevel=4)
    elif verdict is not None:
        outside = rows_outside(verdict.claim.domain, model.support_vectors_)
        if verdict.status != "proved" or len(outside):
            raise ValueError("it is marked as verified, but no proof covers its support vectors")
    if not model.converged_:
        message = "the model's fit did not converge, so its predictions may be far from the best"
        warnings.warn(message, NotConvergedWarning, stacklevel=4)
    return model


def _replayed(data: dict[str, Any], width: int) -> Verdict:
    if data["verdict"] == "unknown":
        claim = read_claim(data["formula"], data["domain"])
        verdict = Verdict("unknown", claim, str(data["reason"]))
    else:
        verdict = check_verdict(data)
    if data.get("property", "psd") != "psd":
        raise ValueError("its verdict is about another property than being a kernel")
    claim = verdict.claim
    fits = claim.domain.dimension in (None, width) and width >= claim.least_dimension
    if claim.parameters or claim.assumptions.texts or not fits:
        raise ValueError("its kernel does not apply to its columns as it stands")
    require_scalar(claim.formula, width)
    return verdict


def _parameters(saved: dict[str, Any], verdict: Verdict | None) -> dict[str, Any]:
    parameters = dict(saved)
    if "C" in parameters:
        parameters["C"] = float(parameters["C"])
    if not isinstance(parameters["assume"], str):
        parameters["assume"] = tuple(parameters["assume"] or ())
    if isinstance(parameters.get("class_weight"), list):
        parameters["class_weight"] = dict(parameters["class_weight"])
    if parameters["kernel"] is None and verdict is not None:
        proof = verdict.proof
        parameters["kernel"] = Kernel.from_proof(proof) if proof else verdict.formula
    if (parameters["kernel"] == "precomputed") != (verdict is None):
        raise ValueError("a verdict belongs with every kernel but a precomputed table")
    check_parameters(parameters)
    return parameters


def _restore(model: Any, fitted: dict[str, Any], width: int) -> None:
    size = len(fitted["support_"])
    rows = size if isinstance(model, KernelRidge) else int(fitted["shape_fit_"][0])
    is_table = model.verdict_ is None
    model.n_features_in_, model.converged_ = width, fitted["converged_"] is True
    model.support_ = naturals(fitted["support_"], size, "support_", width if is_table else rows)
    shape = (0, 0) if is_table else (size, width)
    model.support_vectors_ = matrix(fitted["support_vectors_"], shape, "support_vectors_")
    if isinstance(model, KernelRidge):
        outputs = np.shape(fitted["dual_coef_"])[1:2]
        if not size or 0 in outputs:
            raise ValueError("it has no coefficients")
        model.dual_coef_ = floats(fitted["dual_coef_"], (size, *outputs), "dual_coef_")
        return
    if isinstance(model, OneAgainstOne):
        groups = _restore_classes(model, fitted)
        rivals, pairs = groups - 1, groups * (groups - 1) // 2
        model.n_iter_ = naturals(fitted["n_iter_"], pairs, "n_iter_")
        _restore_sigmoids(model, fitted, pairs)
    else:
        groups = rivals = pairs = 1
        model.n_iter_ = int(fitted["n_iter_"])
    if isinstance(model, NuSVR):
        model.epsilon_ = float(floats([fitted["epsilon_"]], (1,), "epsilon_")[0])
    counts = naturals(fitted["n_support_"], groups, "n_support_")
    if counts.sum() != size:
        raise ValueError("n_support_ does not add up to the number of support vectors")
    coefficients = floats(fitted["dual_coef_"], (rivals, size), "dual_coef_")
    model._keep_functions(
        coefficients, floats(fitted["intercept_"], (pairs,), "intercept_"), counts
    )
    model.dual_objective_ = float(fitted["dual_objective_"])
    model.duality_gap_ = float(fitted["duality_gap_"])
    model.shape_fit_, model.fit_status_ = (rows, width), int(not model.converged_)


def _restore_classes(model: OneAgainstOne, fitted: dict[str, Any]) -> int:
    classes = np.array(fitted["classes_"])
    if classes.ndim != 1 or len(classes) < 2 or not (classes[:-1] < classes[1:]).all():
        raise ValueError("it does not list two or more classes in order")
    model.classes_ = classes
    model.class_weight_ = floats(fitted["class_weight_"], (len(classes),), "class_weight_")
    return len(classes)


def _restore_sigmoids(model: OneAgainstOne, fitted: dict[str, Any], pairs: int) -> None:
    model.probA_, model.probB_ = np.empty((2, 0))
    if hasattr(model, "predict_proba") or fitted.get("probA_"):
        model.probA_ = floats(fitted["probA_"], (pairs,), "probA_")
        model.probB_ = floats(fitted["probB_"], (pairs,), "probB_")
