"""Cutting continuous recordings into windows."""

import copy

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from warpfold.data.dataset import Dataset
from warpfold.data.errors import DataError
from warpfold.data.recording import Recordings, Timeline
from warpfold.data.series import Series
from warpfold.phrases import counted, listing

MOST_VALUES = 1_000_000_000


def cut(data: Dataset, source: Recordings, length: int, step: int, predicting: bool) -> Dataset:
    """Windows of `length` samples, which keep their recording as their group.

    A recording that is too short is left out, except in prediction, where it is one window.
    """
    counts = np.maximum((data.series.lengths - length) // step + 1, int(predicting))
    _check_size(data, counts, length)
    owner = np.repeat(np.arange(len(data)), counts)
    starts = (np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)) * step
    sizes = np.minimum(data.series.lengths, length)
    offsets = np.concatenate([[0], np.cumsum(sizes[owner])])
    values = np.empty(offsets[-1] * data.series.n_channels)
    start = 0
    for index in np.flatnonzero(counts).tolist():
        view = sliding_window_view(data.series[index], sizes[index], axis=1)[:, ::step]
        view = view.transpose(1, 0, 2)
        values[start : start + view.size].reshape(view.shape)[:] = view
        start += view.size

    windows = copy.copy(data)
    windows.series = Series(values, offsets, data.series.n_channels)
    windows.recordings = data.ids[owner]
    windows.attributes = data.attributes.iloc[owner].reset_index(drop=True)
    origins = data.starts[owner] if data.step and data.starts is not None else 0
    windows.starts = starts * (data.step or 1.0) + origins
    windows.axis = None
    firsts = (starts + _lead(data)[owner]).astype(str)
    windows.ids = np.char.add(np.char.add(windows.recordings.astype(str), ":"), firsts)
    windows.groups = windows.recordings if data.groups is None else data.groups[owner]
    windows.y = None if data.y is None else data.y[owner]
    recordings = counted(len(set(data.ids)), "recording")
    windows.notes = [*data.notes, f"Cut {recordings} into windows of {length:,}, every {step:,}."]
    if len(short := np.unique(data.ids[sizes < length])):
        verb = "Kept whole" if predicting else "Left out"
        windows.notes.append(f"{verb} what is shorter than a window: {listing(short)}.")
    if source.timeline is None:
        return windows
    return _labelled_over_time(
        windows, source.timeline, source.series.offsets[owner] + starts, sizes[owner], predicting
    )


def _lead(data: Dataset) -> np.ndarray:
    """How many samples of the same recording come before each series, where pauses divide it."""
    lengths = pd.Series(data.series.lengths)
    return (lengths.groupby(data.ids).cumsum() - lengths).to_numpy()


def _check_size(data: Dataset, counts: np.ndarray, length: int) -> None:
    if not counts.any():
        raise DataError(
            f"windows of {length:,} samples (--segment) are longer than every recording; "
            f"the longest has {data.series.lengths.max():,}"
        )
    if int(counts.sum()) * length * data.series.n_channels > MOST_VALUES:
        raise DataError(
            f"{counts.sum():,} windows of {length:,} samples would exceed the limit of "
            f"{MOST_VALUES:,} values; use a larger --step"
        )


def _labelled_over_time(
    windows: Dataset, timeline: Timeline, starts: np.ndarray, lengths: np.ndarray, keep_all: bool
) -> Dataset:
    """Label each window by most of its samples, or by their mean if targets are fractional."""
    codes, labels = timeline.codes, timeline.labels
    changes = np.concatenate([[0], np.cumsum(codes[1:] != codes[:-1])])
    mixed = np.flatnonzero(changes[starts + lengths - 1] > changes[starts])
    chosen = codes[starts]
    y = labels[chosen]
    for index in mixed:
        inside = codes[starts[index] : starts[index] + lengths[index]]
        if labels.dtype.kind == "f":
            chosen[index], y[index] = inside.max(), labels[inside[inside >= 0]].mean()
        else:
            # A tie goes to the label that comes first, so renaming labels changes nothing.
            chosen[index] = inside[np.bincount(inside + 1)[inside + 1].argmax()]
            y[index] = labels[chosen[index]]
    if keep_all and (chosen < 0).any():
        return windows
    if (chosen < 0).all():
        raise DataError("no window is mostly labelled; label more samples, or shorten --segment")
    windows.y = y
    if len(mixed) and labels.dtype.kind != "f":
        windows.notes.append(
            f"The label changes within {counted(len(mixed), 'window')}; each took its commonest."
        )
    if (chosen < 0).any():
        windows.notes.append(f"Left out {counted((chosen < 0).sum(), 'unlabelled window')}.")
        return windows.take(chosen >= 0)
    return windows
