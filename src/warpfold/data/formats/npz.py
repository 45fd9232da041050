"""NumPy's `.npz` and `.npy` files, never unpickled."""

import zipfile
from pathlib import Path

import numpy as np

from warpfold.data.errors import DataError
from warpfold.data.formats.files import File, damaged, suffix_of
from warpfold.data.infer.names import find_name, key, role_of
from warpfold.data.labels import as_labels
from warpfold.data.options import Options, Parts
from warpfold.data.series import as_series
from warpfold.phrases import listing, shown

SUFFIXES = {".npz", ".npy"}
_HALVES = ("train", "test")
_SERIES = ("x", "data", "series", "signals", "samples", "arr0")


def open_arrays(file: File) -> dict[str, np.ndarray]:
    file.check_archive()
    with file.open() as stream, damaged(file.path, "NumPy file"):
        try:
            loaded = np.load(stream, allow_pickle=False)
            return (
                {"X": loaded}
                if isinstance(loaded, np.ndarray)
                else {n: np.asarray(loaded[n]) for n in loaded}
            )
        except ValueError as error:
            if "Object arrays" not in str(error):
                raise
    raise DataError(
        f"{file.path} holds pickled objects, and reading them can run any code in the file; "
        "save labels with y.astype(str), and pad series of unequal length with NaN"
    )


def holds_test(path: Path) -> bool:
    """Whether names such as X_train and X_test divide an .npz file in two."""
    if suffix_of(path) != ".npz" or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return all(any(half in key(name) for name in archive.namelist()) for half in _HALVES)


def _one_half(arrays: dict[str, np.ndarray], options: Options) -> dict[str, np.ndarray]:
    """The training arrays, or the test arrays when reading like training data."""
    for half in reversed(_HALVES) if options.like else _HALVES:
        if found := {key(n).replace(half, ""): x for n, x in arrays.items() if half in key(n)}:
            return found
    return arrays


def read_arrays(file: File, options: Options) -> Parts:
    source, arrays = str(file.path), _one_half(open_arrays(file), options)
    blocks = [name for name, array in arrays.items() if array.ndim > 1 and array.shape[1:] != (1,)]
    found = [name for name in arrays if key(name) in _SERIES] or blocks
    if len(found) != 1:
        raise DataError(f"{source} has arrays {listing(arrays)}; save the series as X, labels as y")
    X = arrays.pop(found[0])
    try:
        series = as_series(X[None] if X.ndim == 1 else X, allow_nan=True)
    except (DataError, TypeError) as error:
        raise DataError(f"{source}: {error}") from None
    if X.ndim == 3 and X.shape[1] > max(32, 4 * X.shape[2]) and options.layout != "wide":
        series = as_series(X.transpose(0, 2, 1), allow_nan=True)
    parts = Parts(series, columns={found[0]: "samples"} | dict.fromkeys(arrays, "left out"))
    if X.ndim == 3 and series.n_channels != X.shape[1]:
        parts.notes.append(
            f"The shape {X.shape} was read as series, time, channels; "
            "--layout wide reads it as series, channels, time."
        )
    for part, field in (("label", "y"), ("id", "ids"), ("group", "groups")):
        if name := _find(arrays, part, source, options):
            setattr(
                parts, field, _per_series(arrays[name], len(series), f"{source}: {shown(name)}")
            )
            parts.columns[name] = part
    if parts.y is not None:
        parts.y = as_labels(parts.y)[0]
    name = find_name(list(arrays), "channels") or find_name(list(arrays), "channel_names")
    if name and arrays[name].shape == (series.n_channels,):
        parts.channels, parts.columns[name] = arrays[name].astype(str).tolist(), "channel names"
    if left_out := [name for name, part in parts.columns.items() if part == "left out"]:
        parts.notes.append(f"Left out the arrays {listing(left_out)}.")
    return parts


def _find(arrays: dict[str, np.ndarray], part: str, source: str, options: Options) -> str | None:
    if (given := options.given(part)) is not None:
        name = find_name(list(arrays), given[0], positions=False) if given else None
        if given and not name:
            raise DataError(f"{source} has no array {listing(given)}, only {listing(arrays)}")
        return name
    found = [name for name in arrays if part in (role_of(name), role_of(name.removesuffix("s")))]
    if part == "label":
        plain = [name for name in arrays if key(name) in ("y", "arr1")]
        found = plain or found or [name for name in arrays if role_of(name) == "outcome"]
    if len(found) > 1 and part != "id":
        raise DataError(f"{source}: the {part} could be {listing(found)}; choose with --{part}")
    return found[0] if found else None


def _per_series(array: np.ndarray, count: int, name: str) -> np.ndarray:
    if array.ndim == 2 and array.shape[1] > 1 and array.dtype.kind in "biuf":
        one_hot = np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all()
        array = array.argmax(axis=1) if one_hot else array
    if array.shape not in ((count,), (count, 1)):
        raise DataError(f"{name} has shape {array.shape}, but there are {count} series")
    return array.reshape(count)
