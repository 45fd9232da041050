"""Estimators as plain JSON and raw arrays, and back, without running code from the file.

An estimator is stored as its public name, its parameters and its public fitted attributes.
Only warpfold's own estimators and scikit-learn's `Pipeline` can be named.
"""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import sklearn
from sklearn.base import is_classifier

from warpfold.data import Series
from warpfold.models.catalogue.options import PUBLIC, estimator_class
from warpfold.splits.routing import is_ours, is_pipeline
from warpfold.transforms.validation import check_count, check_number, expect

_FITTED = re.compile(r"[a-zA-Z]\w*[a-zA-Z0-9]_|[a-zA-Z]_")
_DTYPE = re.compile(r"\|[biu]1|<[iuf][248]|<c(8|16)|<[Mm]8\[[a-zA-Z]+\]")


def encode(value: Any, buffers: list[np.ndarray]) -> Any:
    """The JSON form of `value`. Numeric arrays are added to `buffers`, and named by position."""
    if isinstance(value, np.ndarray):
        return _encode_array(value, buffers)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "float", "value": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [encode(item, buffers) for item in value]
    if isinstance(value, tuple):
        return {"type": "tuple", "items": encode(list(value), buffers)}
    if isinstance(value, dict):
        return {"type": "dict", "items": encode(list(map(list, value.items())), buffers)}
    if isinstance(value, Series):
        parts = [value.values, value.lengths, value.n_channels]
        return {"type": "series", "items": encode(parts, buffers)}
    if isinstance(value, np.random.RandomState):
        return None  # Only fitting draws from it.
    return _encode_estimator(value, buffers)


def _encode_array(array: np.ndarray, buffers: list[np.ndarray]) -> dict[str, Any]:
    if array.dtype.kind in "OUT":
        kind = "objects" if array.dtype == object else "texts"
        return {
            "type": kind,
            "items": encode(array.ravel().tolist(), buffers),
            "shape": array.shape,
        }
    stored = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
    if not _DTYPE.fullmatch(stored.dtype.str):
        raise ValueError(f"a model file cannot hold an array of {array.dtype}")
    buffers.append(stored)
    index = len(buffers) - 1
    return {"type": "array", "index": index, "dtype": stored.dtype.str, "shape": array.shape}


def _encode_estimator(model: Any, buffers: list[np.ndarray]) -> dict[str, Any]:
    if is_pipeline(model) and type(model) is sklearn.pipeline.Pipeline:
        return {"type": "pipeline", "items": encode(list(map(tuple, model.steps)), buffers)}
    name = type(model).__name__
    if name not in PUBLIC or not is_ours(model):
        hint = ", or save its best_estimator_" if hasattr(model, "best_estimator_") else ""
        raise ValueError(
            f"a model file holds no code, and so only warpfold's estimators and pipelines of them, "
            f"not {name}; store this model with pickle or joblib.dump{hint}"
        )
    if hasattr(model, "_complete") and hasattr(model, "classes_"):
        model._complete()  # What it would otherwise learn on first use.
    fitted = {key: value for key, value in vars(model).items() if _FITTED.fullmatch(key)}
    parameters = model.get_params(deep=False)
    parameters.pop("device", None)  # The file must open where there is no GPU.
    return {
        "type": "estimator",
        "name": name,
        "parameters": {key: encode(value, buffers) for key, value in parameters.items()},
        "fitted": {key: encode(value, buffers) for key, value in fitted.items()},
    }


def decode(node: Any, read: Callable[[int], bytes]) -> Any:
    """The inverse of `encode`, given the bytes of each buffer. Raises if anything is amiss."""
    if isinstance(node, list):
        return [decode(item, read) for item in node]
    if not isinstance(node, dict):
        return node
    match node["type"]:
        case "float":
            return float(node["value"])
        case "array":
            if not _DTYPE.fullmatch(node["dtype"]):
                raise ValueError(f"{node['dtype']!r} is not a type of array")
            stored = np.frombuffer(read(node["index"]), node["dtype"]).reshape(node["shape"])
            return stored.astype(stored.dtype.newbyteorder("="))
        case "texts" | "objects":
            items = np.fromiter(decode(node["items"], read), object).reshape(node["shape"])
            return items.astype(str) if node["type"] == "texts" else items
        case "estimator":
            return _decode_estimator(node, read)
    return _CONTAINERS[node["type"]](decode(node["items"], read))


def _decode_estimator(node: dict[str, Any], read: Callable[[int], bytes]) -> Any:
    kind = estimator_class(node["name"])
    model = kind(**{key: decode(value, read) for key, value in node["parameters"].items()})
    for key, value in node["fitted"].items():
        if not _FITTED.fullmatch(key):
            raise ValueError(f"{key!r} is not a fitted attribute")
        vars(model)[key] = decode(value, read)
    if node["fitted"]:
        _check_shared(model)
        if hasattr(model, "_restore"):
            model._restore()
    return model


def _check_shared(model: Any) -> None:
    """Check what many estimators have. Each one's `_restore` checks the rest."""
    for name in vars(model).keys() & {"n_channels_in_", "n_features_in_"}:
        check_count(name, getattr(model, name))
    for name in vars(model).keys() & {"sharpness_", "target_centre_", "target_scale_"}:
        check_number(name, getattr(model, name))
    check_count("n_jobs", getattr(model, "n_jobs", None), low=-10_000, high=10_000, optional=True)
    if is_classifier(model) and (model.classes_.ndim != 1 or not set(model.classes_)):
        raise ValueError("the classes are missing")


def _series(parts: list[Any]) -> Series:
    values, lengths, n_channels = parts
    expect(values, np.float64, (None,))
    expect(lengths, np.int64, (None,), low=1, high=len(values))
    if type(n_channels) is not int or not 0 < n_channels * sum(lengths.tolist()) == len(values):
        raise ValueError("the lengths of the series do not add up")
    return Series(values, np.concatenate([[0], np.cumsum(lengths)]), n_channels)


_CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "dict": dict,
    "series": _series,
    "pipeline": lambda steps: sklearn.pipeline.Pipeline(steps),
}
