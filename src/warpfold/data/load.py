"""`load`: from a file, folder or data frame in any layout to a `Dataset`."""

import copy
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from warpfold.data.build.long import read_long
from warpfold.data.build.wide import read_wide
from warpfold.data.dataset import Dataset
from warpfold.data.errors import DataError
from warpfold.data.formats import folder, npz
from warpfold.data.formats.arff import read_arff
from warpfold.data.formats.files import File
from warpfold.data.formats.frames import open_table
from warpfold.data.formats.table import Table
from warpfold.data.formats.train_test import dataset_name, train_and_test
from warpfold.data.formats.ts import read_ts
from warpfold.data.infer.columns import find_roles
from warpfold.data.infer.headerless import headerless_roles, is_headerless, read_plain
from warpfold.data.infer.layout import is_long, known_layout
from warpfold.data.labels import as_labels
from warpfold.data.options import Names, Options, Parts
from warpfold.data.prepare.channels import match_channels
from warpfold.data.prepare.gaps import Gaps
from warpfold.data.prepare.regrid import DRIFT
from warpfold.data.prepare.windows import cut

_MOST_CLASSES = 1000


def load(
    source: Any,
    *,
    label: str | int | None = None,
    id: Names = None,
    time: Names = None,
    group: str | int | None = None,
    channels: Names = None,
    ignore: Names = None,
    layout: str | None = None,
    labels: str | Path | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    missing: str | None = None,
    max_gap: int | None = None,
    time_step: float | None = None,
    segment: int | None = None,
    step: int | None = None,
    labelled: bool = True,
    like: dict[str, Any] | None = None,
) -> Dataset:
    """Read series from a file, a folder of recordings, or a pandas or Polars frame.

    Columns are named in any letter case, or by position from 1. Obvious names need no option,
    and "none" says that there is no such column. The result's `notes` tell what was assumed.

    Args:
        label: The column to predict.
        id: The column or columns that tell series apart.
        time: The time column of a long table, or a date column and a clock column.
        group: The subject, whose series stay on one side of every split.
        channels: The channels, or columns, that hold samples.
        ignore: Columns to leave out.
        layout: "wide" if a row is a series, "long" if it is a time point.
        labels: For a folder, the table that lists its files with their labels.
        header: Whether the table has a row of column names.
        sheet: The sheet of a workbook.
        encoding: The encoding of text files; UTF-8 by default.
        decimal: The decimal mark, "." or ",".
        dates: "day-first" or "month-first".
        missing: "interpolate" (the default for series) or "error".
        max_gap: The longest gap to fill, in samples.
        time_step: The step to put all series on, in the time column's unit or in seconds.
        segment: Cut recordings into windows of this many samples.
        step: The distance between the starts of windows; by default, their length.
        labelled: False lets data without labels through, for prediction.
        like: The `reading` of training data, whose channels, time step and windows to match.
    """
    options = {name: value for name, value in locals().items() if name != "source"}
    return load_with(source, Options.given_as(options))


def load_with(source: Any, options: Options) -> Dataset:
    if isinstance(source, Dataset):
        return _aligned(source, options.like)
    if hasattr(source, "columns"):
        table = open_table(source, **options.table_options())
        return _finish(_read_table(table, options), "data", table.source, options)
    if not isinstance(source, str | Path):
        raise DataError(
            f"load takes a path or a data frame, not {type(source).__name__}; "
            "for arrays, use Dataset(X, y)"
        )
    path = Path(source).expanduser()
    found = train_and_test(path)
    half = found[-1 if options.like else 0]
    name = dataset_name(half if half.is_file() else path)
    return _finish(_read_path(half, options), name, str(half), options)


def _aligned(data: Dataset, like: dict[str, Any]) -> Dataset:
    """A data set that is loaded already, with its channels in the training data's order."""
    steps = data.step, like.get("time_step")
    windows = data.reading.get("segment"), like.get("segment")
    other_step = steps[0] and steps[1] and abs(steps[0] / steps[1] - 1) > DRIFT
    other_windows = (
        windows[1] and windows[0] != windows[1] and data.series.lengths.max() > windows[1]
    )
    if other_step or other_windows:
        raise DataError(
            f"{data.name} has another time step or window length than the training data; "
            "pass its path or frame, or load it with like=train.reading"
        )
    parts = Parts(data.series, channels=data.channels)
    match_channels(parts, Options(like=like))
    if parts.series is not data.series:
        data = copy.copy(data)
        data.series, data.channels = parts.series, parts.channels
    return data


def _finish(parts: Parts, name: str, source: str, options: Options) -> Dataset:
    """Choose channels, fill gaps and cut windows, whichever reader the parts came from."""
    if options.given("label") == []:
        parts.y = parts.timeline = None
    elif parts.y is None and parts.timeline is None and options.labelled:
        raise DataError(f"{source} has no labels, which are needed to train or score a model")
    if options.given("group") and parts.groups is None and not options.like:
        raise DataError(f"{source} has no columns, so --group has none to name; leave it out")
    if options.time_step and parts.time_step is None and not options.like:
        raise DataError(f"{source} has no time column for --time-step; name one with --time")
    if options.predicting and parts.ids is None and len(parts.series) == 1:
        parts.ids = np.array([name]) if parts.reading.get("layout") == "long" else None
    try:
        match_channels(parts, options)
        data = _fill(parts, name, options)
        length = data.reading["length"]
        if options.segment:
            data = cut(data, parts, options.segment, options)
    except DataError as error:
        raise DataError(f"{source}: {error}") from None
    data.step, data.columns = parts.time_step, parts.columns
    classes = None if data.y is None or data.y.dtype.kind == "f" else np.unique(data.y)
    data.reading |= parts.reading | {
        "length": length,
        "classes": None if classes is None else classes[:_MOST_CLASSES].tolist(),
        "time_step": parts.time_step,
        **{name: getattr(options, name) for name in ("segment", "step", "missing", "max_gap")},
    }
    return data


def _read_path(path: Path, options: Options) -> Parts:
    if path.is_dir():
        return _read_table(*folder.open_folder(path, options))
    file = File(path, options.encoding)
    if file.suffix in npz.SUFFIXES:
        return npz.read_arrays(file, options)
    start = file.start(2**14).lower()
    if file.suffix == ".arff" or re.search(rb"^@relation\s", start, re.MULTILINE):
        return read_arff(file, options)
    if file.suffix == ".ts" or re.search(rb"^@problemname\s", start, re.MULTILINE):
        return read_ts(file, options)
    about_columns = (
        "label",
        "id",
        "time",
        "group",
        "channels",
        "ignore",
        "header",
        "layout",
        "decimal",
    )
    plain = all(getattr(options, name) is None for name in about_columns)
    if plain and not options.predicting and (parts := read_plain(file)):
        return parts
    table = open_table(file, **options.table_options())
    return _read_table(*(folder.open_list(table, path, options) or (table, options)))


def _read_table(table: Table, options: Options) -> Parts:
    layout = known_layout(table, options)
    if is_headerless(table):
        roles = headerless_roles(table, replace(options, layout=layout))
        long = layout == "long" if layout else bool(roles.time)
    else:
        roles = find_roles(table, options)
        long = layout == "long" if layout else is_long(table, roles, options)
    parts = (read_long if long else read_wide)(table, roles, options)
    if parts.channels and all(re.fullmatch(r"column \d+", name) for name in parts.channels):
        parts.channels = None
    return parts


def _fill(parts: Parts, name: str, options: Options) -> Dataset:
    missing = options.missing or "interpolate"
    series, notes, count = parts.series, parts.notes, 0
    if parts.interpolated is not None and parts.interpolated.any():
        ids = np.arange(len(series)) if parts.ids is None else parts.ids
        holes = Gaps.find(series, ids, parts.channels, parts.interpolated)
        holes.check(missing, options.max_gap)
        notes, count = notes + holes.notes(), len(holes.starts)
    data = Dataset(
        series,
        parts.y,
        groups=parts.groups,
        ids=parts.ids,
        name=name,
        notes=notes,
        channels=parts.channels,
        task=parts.task,
        attributes=parts.attributes,
        missing=missing,
        max_gap=options.max_gap,
        full_length=options.like.get("length"),
    )
    data.gaps += count
    return data


def load_split(source: Any, test: Any = None, **options: Any) -> tuple[Dataset, Dataset | None]:
    """Read training data and any test data, with the same classes, channels and time step.

    Either may be a `Dataset`. `source` may be a folder that holds a _TRAIN and a _TEST file or
    folder, or an .npz file with X_train and X_test. The options are those of `load`.
    """
    settings = Options.given_as(options)
    train = load_with(source, settings)
    if test is None and isinstance(source, str | Path):
        path = Path(source).expanduser()
        test = path if len(train_and_test(path)) > 1 or npz.holds_test(path) else None
    if test is None:
        return train, None
    is_folder = (
        isinstance(test, str | Path) and train_and_test(Path(test).expanduser())[-1].is_dir()
    )
    test = load_with(test, replace(settings, like=train.reading))
    train, test = copy.copy(train), copy.copy(test)
    if is_folder or "id" not in test.columns.values():
        _name_apart(train, test)
    if train.y is not None and test.y is not None and _spelled_apart(train.y, test.y):
        train.y, test.y = as_labels(train.y, test.y)
    if train.groups is not None and test.groups is not None:
        both = np.concatenate([train.groups, test.groups])  # Text, if either is.
        train.groups, test.groups = both[: len(train)], both[len(train) :]
    return train, test


def _spelled_apart(one: np.ndarray, other: np.ndarray) -> bool:
    worded = [labels.dtype.kind == "U" for labels in (one, other)]
    return any(worded) and not (all(worded) and np.isin(other, one).all())


def _name_apart(train: Dataset, test: Dataset) -> None:
    """Recordings that only share a row number or a file name are not the same ones."""
    if train.recordings is None or test.recordings is None or test.groups is None:
        return
    if np.isin(test.recordings.astype(str), train.recordings.astype(str)).any():
        are_groups = np.array_equal(test.groups, test.recordings)
        test.ids = np.char.add("test/", test.ids.astype(str))
        test.recordings = np.char.add("test/", test.recordings.astype(str))
        test.groups = test.recordings if are_groups else test.groups
