"""A model as one JSON file, which holds its kernel's proof. `docs/formats.md` gives the format."""

import json
import os
import warnings
from dataclasses import asdict, replace
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler

from kernelproof.errors import EvidenceError, InputError
from kernelproof.estimators.outside import ScaledRange
from kernelproof.files.atomic import write_atomically
from kernelproof.files.layout import Layout
from kernelproof.files.source import read_bytes
from kernelproof.formula.limits import MAX_DIMENSION
from kernelproof.models.columns import columns_from_dict, columns_to_dict, text_categories
from kernelproof.models.estimators import estimator_from_dict, estimator_to_dict
from kernelproof.models.fields import naturals
from kernelproof.models.preprocessing import named, step_from_dict, step_to_dict

KIND, FORMAT = "kernelproof model", 3
_IMPLIED = ("categories", "precomputed")  # of a layout, by the preprocessing and the estimator
_DAMAGE = (ValueError, TypeError, AttributeError, IndexError, OverflowError)


def save(model: Any, path: str | os.PathLike[str], *, layout: Layout | None = None) -> None:
    """Save a fitted support vector machine or `KernelRidge`, or a pipeline that ends in one.

    The file is JSON, holds the kernel's proof, and is replaced whole or not at all.

    Args:
        model: The estimator or pipeline, or a search such as `SVCCV`, whose best one is saved.
            Steps before the estimator may be `SimpleImputer`,
            `StandardScaler`, `MinMaxScaler`, `MaxAbsScaler`, or a `ColumnTransformer` of those
            and `OneHotEncoder`, each alone or after a `SimpleImputer`.
        path: Where to write it.
        layout: How the training file was laid out, which `kernelproof fit` passes on. By default,
            the number of columns and a data frame's names for them.

    Raises:
        InputError: The model is not fitted, has a part that the file cannot hold, or has an
            argument that was changed after the fit and contradicts it.

    Example:
        >>> import tempfile
        >>> from kernelproof import SVC
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     save(SVC().fit([[0], [2]], ["no", "yes"]), f"{folder}/model.json")
        ...     load(f"{folder}/model.json").predict([[1.5]]).tolist()
        ['yes']
    """
    model = getattr(model, "best_estimator_", model)
    steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    steps = [step for step in steps[:-1] if step not in (None, "passthrough")] + steps[-1:]
    estimator = estimator_to_dict(steps[-1])
    if not all(hasattr(step, "n_features_in_") for step in steps):
        raise InputError("a step of the pipeline is not fitted yet")
    names = getattr(steps[0], "feature_names_in_", None)
    layout = layout or Layout(steps[0].n_features_in_, None if names is None else tuple(names))
    document = {
        "kind": KIND,
        "format": FORMAT,
        "layout": {key: value for key, value in asdict(layout).items() if key not in _IMPLIED},
        "fitted_on_frame": names is not None,
        "preprocessing": [
            columns_to_dict(step) if type(step) is ColumnTransformer else step_to_dict(step)
            for step in steps[:-1]
        ],
        "estimator": estimator,
    }
    text = json.dumps(document, allow_nan=False, separators=(",", ":"))
    _require_readable(json.loads(text))
    write_atomically(path, text + "\n")


def _require_readable(document: dict[str, Any]) -> None:
    """An argument that was changed after the fit may contradict what the fit left."""
    try:
        with warnings.catch_warnings(action="ignore"):
            _steps(document, _layout(document["layout"]))
    except (EvidenceError, KeyError, *_DAMAGE) as error:
        raise InputError(
            f"the model was not saved, as its file could not be loaded ({str(error)[:300]}); "
            "if an argument was changed after the fit, change it back or fit again"
        ) from None


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` or `kernelproof fit -o` wrote, and replay its kernel's proof.

    A model that is unverified, or whose fit did not converge, warns each time.

    Args:
        path: The model's file, in any format that a release has written.

    Returns:
        The fitted estimator, or a pipeline that ends in it if it has preprocessing.

    Raises:
        InputError: The file is missing, damaged or not a model.
        EvidenceError: Its proof does not hold.
    """
    return load_with_layout(path)[0]


def load_with_layout(path: str | os.PathLike[str]) -> tuple[Any, Layout]:
    document = _document(path)
    try:
        layout = _layout(document["layout"])
        steps = _steps(document, layout)
    except EvidenceError as error:
        raise EvidenceError(f"the evidence in {path} does not hold: {error}") from None
    except KeyError as error:
        raise InputError(f"the model {path} is damaged: it lacks {error}") from None
    except _DAMAGE as error:
        raise InputError(f"the model {path} is damaged: {str(error)[:300]}") from None
    model = make_pipeline(*steps) if len(steps) > 1 else steps[0]
    first = next(step for step in steps if not isinstance(step, SimpleImputer))
    is_table = steps[-1].kernel == "precomputed"
    return model, replace(layout, categories=text_categories(first), precomputed=is_table)


def _steps(document: dict[str, Any], layout: Layout) -> list[Any]:
    steps = []
    width, names = layout.width, layout.names if document["fitted_on_frame"] else None
    for data in document["preprocessing"]:
        if data["kind"] == "columns":
            step = columns_from_dict(data, width, names)
            width = max(part.stop for part in step.output_indices_.values())
        else:
            step = step_from_dict(data, width)
        steps.append(named(step, names))
        names = None  # only the first step sees the frame
    estimator = estimator_from_dict(document["estimator"], width, document["format"])
    if steps and isinstance(steps[-1], MinMaxScaler):
        estimator._scaled = ScaledRange(*steps[-1].feature_range)
    return [*steps, named(estimator, names)]


def _document(path: str | os.PathLike[str]) -> dict[str, Any]:
    content = read_bytes(path)
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        if KIND.encode() in content[:100]:
            raise InputError(f"the model {path} is damaged or cut short") from None
        document = None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise InputError(f"{path} is not a kernelproof model; `kernelproof fit -o` writes one")
    if (version := document.get("format")) not in range(1, FORMAT + 1):
        raise InputError(
            f"{path} has model format {str(version)[:20]}; this version reads up to {FORMAT}"
        )
    return document


def _layout(data: dict[str, Any]) -> Layout:
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in data.items()}
    layout = Layout(**fields)
    numbers: list[object] = [layout.width, layout.index_base]
    if layout.positions is not None:
        label = [] if layout.label_position is None else [layout.label_position]
        numbers += [layout.cells, *label, *layout.positions]
        places = [*layout.positions, *label]
        naturals(places, layout.width + len(label), "positions", layout.cells or 0)
    texts = [layout.label_name or "", *(layout.names or ())]
    if (
        any(type(number) is not int for number in numbers)
        or any(not isinstance(text, str) for text in texts)
        or (layout.names is not None and len(layout.names) != layout.width)
        or not 0 < layout.width <= MAX_DIMENSION
        or layout.index_base not in (0, 1)
    ):
        raise ValueError("its description of the columns is inconsistent")
    return layout
