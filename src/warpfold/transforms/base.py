"""The base class of the steps, which turn series into series, and how their output is built."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Callable
from importlib import import_module
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from warpfold.data import Series, as_series
from warpfold.data.passes import changed
from warpfold.docstrings import fill_docstring
from warpfold.transforms.sampling import Sampling
from warpfold.transforms.validation import check_count, check_series

_DOC_ENTRIES = """
rate : float
    Samples a second. It must be given.
frame : float
    The length of a frame, in seconds.
hop : float
    The time from one frame to the next, in seconds.
start, stop : float, optional
    The ends of the stretch, both included: positions on `axis`; without one, seconds at `rate`;
    without either, sample numbers from 0. `start` alone is the least position, and `stop` alone
    the greatest.
axis : array, optional
    The position of each sample, such as its wavelength or its time from an event. It may fall.
"""
_MOST_WEIGHTS = 2**24
_CHUNK_VALUES = 1 << 15


class Transformed(NamedTuple):
    """Transformed series, laid out as in `Series`, but writable and of any dtype."""

    values: np.ndarray
    offsets: np.ndarray
    equal_length: bool

    @classmethod
    def from_block(cls, block: np.ndarray) -> Transformed:
        return cls(block.reshape(-1), np.arange(len(block) + 1) * block.shape[2], True)

    @classmethod
    def from_offsets(cls, values: np.ndarray, offsets: np.ndarray) -> Transformed:
        return cls(values, offsets, not np.diff(offsets, 2).any())

    @classmethod
    def from_list(cls, rows: list[np.ndarray]) -> Transformed:
        offsets = np.cumsum([0, *(row.shape[1] for row in rows)])
        return cls.from_offsets(np.concatenate(rows, axis=None), offsets)

    @property
    def n_channels(self) -> int:
        return len(self.values) // int(self.offsets[-1])

    def arrange(self, as_list: bool = False) -> Any:
        """A 3-D array or, where lengths differ, a list of 2-D ones."""
        n_channels = self.n_channels
        if not as_list and self.equal_length:
            return self.values.reshape(len(self.offsets) - 1, n_channels, -1)
        spans = pairwise((self.offsets * n_channels).tolist())
        return [self.values[start:stop].reshape(n_channels, -1) for start, stop in spans]

    def like(self, X: Any, as_list: bool = False) -> Any:
        """The public form, in which a lone channel has an axis only if it had one in X."""
        arranged = self.arrange(as_list)
        first = X[0] if isinstance(X, list | tuple) else ()
        if self.n_channels > 1 or getattr(X, "ndim", 0) == 3 or np.ndim(first) == 2:
            return arranged
        return [row[0] for row in arranged] if isinstance(arranged, list) else arranged[:, 0]


# scikit-learn would wrap every output in a frame, though only a 2-D one can be.
class SeriesTransformer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A transformer from series to series, such as a filter.

    A subclass writes `_apply`, and where it needs them `_check_parameters`, `_learn`,
    `sampling_after`, and `_restore`, which checks the fitted state that a model file gave.
    """

    n_channels_in_: int
    _length_is_predictable = True  # Whether an output's length follows from its input's.
    _fixed_width = True  # Whether the outputs have one length, whatever the inputs'.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__(auto_wrap_output_keys=None)
        fill_docstring(_DOC_ENTRIES)(cls)

    def set_output(self, *, transform: str | None = None) -> Self:
        """With "pandas" or "polars", a 2-D output of real numbers comes as a data frame."""
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # `clone` copies this name.
        return self

    def learns_from(self, series: Series) -> bool:
        """Whether the output depends on which of these series are trained on."""
        return False

    def sampling_after(self, sampling: Sampling, series: Series) -> Sampling:
        """The rate and axis of the output, once fitted on these series with this sampling."""
        return Sampling()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters, and learn from the series if there is anything to learn."""
        self._check_parameters()
        self._learn(check_series(self, X, reset=True))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        self._check_parameters()
        series = check_series(self, X, reset=True)
        self._learn(series)
        return self._output_like(series, X)

    def transform(self, X: Any) -> Any:
        """The transformed series: an array, or a list where lengths differ or may."""
        return self._output_like(self._accept(X), X)

    def transform_series(self, X: Any) -> Series:
        """As `transform`, but in the container that the next estimator need not check again."""
        # Lazy series keep the step, so they get one that no later fit can change.
        return changed(self._accept(X), copy.copy(self)._to_series, self._length_is_predictable)

    def _to_series(self, series: Series) -> Series:
        output = self._apply(series)
        if not np.isfinite(output.values).all():  # Whoever gets a `Series` trusts it.
            raise ValueError(
                f"{type(self).__name__} gave values that are not finite; choose milder options, "
                "or rescale the data"
            )
        if output.values.dtype.kind == "c":
            return as_series(output.arrange(), allow_complex=True)
        return Series(output.values, output.offsets, output.n_channels)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names for the output's columns, after fitting on a table."""
        check_is_fitted(self, "n_features_in_")
        blank = Series.from_block(np.zeros((1, 1, self.n_features_in_)))
        return self._names(self._apply(blank).values[None])

    def _accept(self, X: Any) -> Series:
        series = check_series(self, X, reset=False)
        self._check_parameters()
        return series

    def _output_like(self, series: Series, X: Any) -> Any:
        """The output in the form that the caller expects: like X, or as `set_output` asks."""
        # A 2-D array would bind the next estimator to one width, which a list does not.
        as_list = isinstance(X, list | tuple) and isinstance(X[0], np.ndarray)
        output = self._in_batches(series).like(X, as_list and not self._fixed_width)
        wanted = getattr(self, "_sklearn_output_config", {}).get("transform")
        wanted = wanted or get_config()["transform_output"]
        if wanted == "default" or getattr(output, "ndim", 0) != 2 or output.dtype.kind == "c":
            return output
        frame = import_module(wanted).DataFrame(
            dict(zip(self._names(output), output.T, strict=True))
        )
        return frame.set_axis(X.index) if wanted == "pandas" and hasattr(X, "iloc") else frame

    def _in_batches(self, series: Series) -> Transformed:
        """`_apply`, without ever holding all of lazy series."""
        if series.source is None:
            return self._apply(series)
        values, offsets, _ = zip(*map(self._apply, series.batches()), strict=True)
        lengths = np.concatenate([[0], *map(np.diff, offsets)])
        return Transformed.from_offsets(np.concatenate(values), lengths.cumsum())

    def _names(self, output: np.ndarray) -> np.ndarray:
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{column}" for column in range(output.shape[1])], object)

    def _restore(self) -> None:
        self._check_parameters()
        check_count("n_channels_in_", self.n_channels_in_)

    def _check_parameters(self) -> None:
        pass

    def _learn(self, series: Series) -> None:
        pass

    def _apply(self, series: Series) -> Transformed:
        raise NotImplementedError


class Pointwise(SeriesTransformer):
    """A transformer that leaves every sample in its place."""

    _fixed_width = False

    def sampling_after(self, sampling: Sampling, series: Series) -> Sampling:
        return sampling


def by_matrix(step: SeriesTransformer, block: Any) -> Any:
    """The traced form of a linear step: the product with what it makes of each lone sample."""
    length, rows = block.shape[2], list[np.ndarray]()
    for first in range(0, length, 256):
        rows.append(step._apply(Series.from_block(np.eye(256, length, first)[:, None])).arrange())
        if rows[0].shape[2] * length > _MOST_WEIGHTS:
            raise ValueError(f"{type(step).__name__} of {length:,} samples is too large to export")
    return block @ np.concatenate(rows)[:length, 0]


def blank_like(block: Any) -> Series:
    """One series of zeros, of a traced block's shape."""
    return Series.from_block(np.zeros((1, *block.shape[1:])))


def chunk_rows(width: int) -> int:
    """How many rows of this width stay in the processor's cache, and fill the FFT's vectors."""
    return 8 * max(1, _CHUNK_VALUES // (8 * width))


def map_blocks(series: Series, function: Callable[[np.ndarray], np.ndarray]) -> Transformed:
    """Apply a function of `(n_series, n_channels, length)` blocks to series of any lengths."""
    if series.equal_length:
        return Transformed.from_block(_in_chunks(series.block(), function))
    arrays, places = list(series), defaultdict(list)
    for index, array in enumerate(arrays):
        places[array.shape[1]].append(index)
    for indices in places.values():
        same = [arrays[index] for index in indices]
        block = np.array(same) if len(same) > 1 else same[0][None]
        for index, array in zip(indices, _in_chunks(block, function), strict=True):
            arrays[index] = array
    return Transformed.from_list(arrays)


def _in_chunks(block: np.ndarray, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    size = chunk_rows(block[0].size)
    first = function(block[:size])
    if len(block) <= size and not np.may_share_memory(first, block):
        return first
    out = np.empty((len(block), *first.shape[1:]), first.dtype)
    out[:size] = first
    for start in range(size, len(block), size):
        out[start : start + size] = function(block[start : start + size])
    return out
