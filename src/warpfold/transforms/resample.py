"""Putting series on one length."""

import math
from functools import partial
from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.data.passes import changed
from warpfold.kernels.transforms.samples import interpolate
from warpfold.transforms.base import SeriesTransformer, Transformed
from warpfold.transforms.sampling import Sampling
from warpfold.transforms.validation import check_count


class Resample(SeriesTransformer):
    """Stretch or shrink each series to one length, by linear interpolation.

    The first and last samples stay. Nothing is filtered, so to shorten noisy series use `PAA` or
    `Decimate`.

    Parameters
    ----------
    length : int, optional
        Samples in the output; by default the median training length, rounded up.

    Attributes
    ----------
    length_ : int
        The length that is used.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.Resample(5).fit_transform([[0, 4], [0, 2, 0]]).tolist()
    [[0.0, 1.0, 2.0, 3.0, 4.0], [0.0, 1.0, 2.0, 1.0, 0.0]]
    """

    def __init__(self, length: int | None = None) -> None:
        self.length = length

    def learns_from(self, series: Series) -> bool:
        return not (self.length or series.equal_length)

    def sampling_after(self, sampling: Sampling, series: Series) -> Sampling:
        return sampling.at(np.linspace(0, series.lengths[0] - 1, self.length_), series)

    def transform_series(self, X: Any) -> Series:
        return resample(self._accept(X), self.length_)

    def _check_parameters(self) -> None:
        check_count("length", self.length, optional=True)

    def _learn(self, series: Series) -> None:
        self.length_ = int(self.length or typical_length(series))

    def _apply(self, series: Series) -> Transformed:
        return Transformed.from_block(_interpolate(series, self.length_))

    def _traced(self, block: Any) -> Any:
        is_same = block.shape[2] == self.length_
        return (
            block if is_same else at_ranks(block, np.linspace(0, block.shape[2] - 1, self.length_))
        )

    def _restore(self) -> None:
        super()._restore()
        check_count("length_", self.length_)


def at_ranks(values: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Interpolate along the last axis, from 0. Of sorted values, that gives quantiles."""
    low, high = (values.take(f(ranks).astype(int), axis=-1) for f in (np.floor, np.ceil))
    return low + (high - low) * (ranks % 1).astype(values.dtype)


def typical_length(series: Series) -> int:
    """The median length, rounded up: one stray recording does not move it."""
    return int(series.lengths[0]) if series.equal_length else math.ceil(np.median(series.lengths))


def resample(series: Series, length: int) -> Series:
    """`Resample` as a function, which returns series of that length as they are."""
    if series.equal_length and series.lengths[0] == length:
        return series
    if series.source is not None:
        return changed(series, partial(resample, length=length))
    return Series.from_block(_interpolate(series, length))


def _interpolate(series: Series, length: int) -> np.ndarray:
    out = np.empty((len(series), series.n_channels, length))
    interpolate(series.values, series.offsets, out, np.empty(length, np.int64), np.empty(length))
    return out
