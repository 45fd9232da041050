"""Piecewise aggregate approximation."""

from typing import Any

import numpy as np

from warpfold.data import DataError, Series
from warpfold.kernels.transforms.segments import segment_means
from warpfold.transforms.base import SeriesTransformer, Transformed, by_matrix
from warpfold.transforms.sampling import Sampling
from warpfold.transforms.validation import check_choice, check_count

REMAINDERS = ("share", "drop")


class PAA(SeriesTransformer):
    """Shorten each series to the means of equal segments.

    This is the piecewise aggregate approximation (Keogh et al. 2001).

    Parameters
    ----------
    n_segments : int
        Samples in the output.
    remainder : {"share", "drop"}
        Where the segments do not divide the length, "share" shares a sample on a boundary between
        both. "drop" rounds the segments down, and leaves out the tail.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.PAA(2).fit_transform([[1, 3, 5, 7]]).tolist()
    [[2.0, 6.0]]
    """

    def __init__(self, n_segments: int = 8, remainder: str = "share") -> None:
        self.n_segments = n_segments
        self.remainder = remainder

    def sampling_after(self, sampling: Sampling, series: Series) -> Sampling:
        length, count = series.lengths[0], self.n_segments
        width = length // count if self.remainder == "drop" else length / count
        return sampling.at((np.arange(count) + 0.5) * width - 0.5, series)

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X[:1]).transform(X) if self._reads_once(X) else super().fit_transform(X)

    def transform(self, X: Any) -> Any:
        if self._reads_once(X):
            self._accept(X[:1])
            means = self._output_like(Series.from_block(X.reshape(len(X), -1, X.shape[-1])), X)
            if np.isfinite(means).all():
                return means
        return super().transform(X)

    def _reads_once(self, X: Any) -> bool:
        """Whether to look for NaN and infinity in the means, which any in X would reach.

        Averaging is as fast as reading, so a first pass over a large X would double the time.
        """
        is_large = type(X) is np.ndarray and X.dtype == float and X.ndim > 1 and X.size > 100_000
        return is_large and self.remainder == "share"

    def _check_parameters(self) -> None:
        check_count("n_segments", self.n_segments)
        check_choice("remainder", self.remainder, REMAINDERS)

    def _apply(self, series: Series) -> Transformed:
        return Transformed.from_block(average_segments(series, self.n_segments, self.remainder))

    _traced = by_matrix


def average_segments(
    series: Series, n_segments: int, remainder: str, *, normalize: bool = False
) -> np.ndarray:
    """The `(n_series, n_channels, n_segments)` means, of z-scores if `normalize`."""
    check_segments(series, n_segments, remainder)
    out = np.empty((len(series), series.n_channels, n_segments))
    segment_means(series.values, series.offsets, remainder == "drop", normalize, out)
    return out


def check_segments(series: Series, n_segments: int, remainder: str) -> None:
    if remainder == "drop" and series.lengths.min() < n_segments:
        raise DataError(
            f"series {series.lengths.argmin()} has {series.lengths.min()} samples, too few for "
            f'{n_segments} segments with remainder="drop"; use fewer, or remainder="share"'
        )
