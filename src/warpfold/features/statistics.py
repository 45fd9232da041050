"""A few dozen familiar statistics of each channel."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from warpfold.data import Series
from warpfold.features.base import FeatureMap, fill_in_batches
from warpfold.tracing import Traced
from warpfold.transforms.base import map_blocks
from warpfold.transforms.resample import at_ranks
from warpfold.transforms.validation import check_series

_PERCENTS = (5, 25, 75, 95)
_LAGS = (1, 2, 4, 8, 16)
_OCTAVES = 6

Columns = dict[str, Any]


class Statistics(FeatureMap):
    """41 readable statistics of each channel: of its level, spread, changes and spectrum.

    They are in the channel's own unit. Slopes, lags and frequencies count samples, and times are
    shares of the length. Series may differ in length. `get_feature_names_out(channel_names)` names
    the columns. `FeaturesClassifier` and `FeaturesRegressor` add trees.

    Attributes
    ----------
    <n_features_out_>

    Examples
    --------
    >>> import warpfold as wf
    >>> table = wf.Statistics().set_output(transform="pandas").fit_transform([[1, 2, 6, 3]])
    >>> table.loc[0, ["mean", "maximum", "largest_change"]].tolist()
    [3.0, 6.0, 4.0]
    """

    n_jobs = None

    def transform(self, X: Any) -> np.ndarray:
        """The `(n_series, n_features_out_)` statistics, one channel after another."""
        series = check_series(self, X, reset=False)
        return map_blocks(series, self._table).values.reshape(len(series), -1)

    def reduce(
        self, series: Series, step: Callable, out: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        def describe(some: Series) -> np.ndarray:
            table = map_blocks(some, self._standard_table)
            return step(table.values.reshape(len(some), -1).astype(np.float32))

        return fill_in_batches(out, describe, series, n_jobs)

    def _standard_table(self, block: Any) -> Any:
        return self._table(self.standardize(block, np.arange(block.shape[1])), True)

    def _traced(self, block: Any) -> Any:
        return self._standard_table(block).reshape(len(block), -1)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        names = self._names()
        if self.n_channels_in_ == 1:
            return np.array(names, object)
        given = range(self.n_channels_in_) if input_features is None else input_features
        channels = [*given, *self._added_channels()]
        return np.array([f"{channel}_{name}" for channel in channels for name in names], object)

    def _names(self) -> list[str]:
        return NAMES

    def _added_channels(self) -> list[str]:
        return []

    def _columns(self, rows: np.ndarray) -> Columns:
        return _describe(rows)

    def _table(self, block: np.ndarray, is_standard: bool = False) -> np.ndarray:
        columns = self._columns(block.reshape(-1, block.shape[2]))
        return _side_by_side([*columns.values()]).reshape(*block.shape[:2], -1)

    def _learn(self, series: Series) -> int:
        return self._checked_width()

    def _checked_width(self) -> int:
        return (self.n_channels_in_ + len(self._added_channels())) * len(self._names())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64"]
        return tags


def _side_by_side(columns: list[Any]) -> Any:
    # `np.stack` takes five times as long over so many small arrays.
    return np.stack(columns, 1) if isinstance(columns[1], Traced) else np.array(columns).T


def _describe(rows: np.ndarray) -> Columns:
    length = rows.shape[1]
    centred = rows - rows[:, :1]  # Leaves a constant row exactly 0.
    centred -= (offset := centred.mean(axis=1, keepdims=True))
    mean, deviation = rows[:, 0] + offset[:, 0], np.sqrt(_dot(centred, centred) / length)
    z = centred * _ratio(1, deviation)[:, None]
    squares, time = z * z, np.arange(length) - (length - 1) / 2
    moments = {
        "length": np.full(len(rows), length),
        "mean": mean,
        "deviation": deviation,
        "rms": np.hypot(mean, deviation),
        "skewness": _dot(squares, z) / length,
        "kurtosis": _dot(squares, squares) / length - 3,
        "crest_factor": np.sqrt(squares.max(axis=1)),
        "slope": _dot(centred, time) / (_dot(time, time) or 1),
    }
    return moments | _levels(rows) | _changes(rows, z) | _spectrum(z)


def _levels(rows: np.ndarray) -> Columns:
    ordered, last = np.sort(rows), rows.shape[1] - 1
    quantiles = at_ranks(ordered, np.array([50, *_PERCENTS]) * last / 100)
    median, *others = (quantiles[:, place] for place in range(1 + len(_PERCENTS)))
    return {
        "minimum": ordered[:, 0],
        "median": median,
        "maximum": ordered[:, -1],
        **{f"percentile_{percent}": row for percent, row in zip(_PERCENTS, others, strict=True)},
        "range": ordered[:, -1] - ordered[:, 0],
        "interquartile_range": others[2] - others[1],
        "first": rows[:, 0],
        "last": rows[:, -1],
        "time_of_minimum": rows.argmin(axis=1) / (last or 1),
        "time_of_maximum": rows.argmax(axis=1) / (last or 1),
    }


def _changes(rows: np.ndarray, z: np.ndarray) -> Columns:
    length, steps = rows.shape[1], rows[:, 1:] - rows[:, :-1]
    is_above, is_rising, sizes = z > 0, steps > 0, np.abs(steps)
    return {
        "mean_change": sizes.sum(axis=1) / max(length - 1, 1),
        "largest_change": sizes.max(axis=1, initial=0),
        "share_above_mean": is_above.sum(axis=1) / length,
        "crossing_rate": (is_above[:, 1:] != is_above[:, :-1]).sum(axis=1) / length,
        "turning_rate": (is_rising[:, 1:] != is_rising[:, :-1]).sum(axis=1) / length,
        **{f"autocorrelation_{lag}": _dot(z[:, lag:], z[:, :-lag]) / length for lag in _LAGS},
    }


def _spectrum(z: np.ndarray) -> Columns:
    spectrum, frequencies = np.fft.rfft(z), np.fft.rfftfreq(z.shape[1])
    shares = spectrum.real**2 + spectrum.imag**2
    shares *= _ratio(1, shares.sum(axis=1))[:, None]
    mean = _dot(shares, frequencies)
    # The first octave is the highest, and the last takes all that is lower.
    edges = np.searchsorted(frequencies, 0.5 ** np.arange(1, _OCTAVES + 1), "right").tolist()
    octaves = zip([*edges[1:], 0], edges, strict=True)
    return {
        "peak_frequency": shares.argmax(axis=1) * (1 / z.shape[1]),
        "mean_frequency": mean,
        "frequency_spread": np.sqrt(np.maximum(_dot(shares, frequencies**2) - mean**2, 0)),
        "spectral_entropy": -_dot(shares, np.log(shares + 1e-300)) / np.log(len(frequencies) + 1),
        **{
            f"share_in_octave_{number}": shares[:, low:high].sum(axis=1)
            for number, (low, high) in enumerate(octaves, 1)
        },
    }


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...t,...t->...", a, b)


def _ratio(a: float, b: np.ndarray) -> np.ndarray:
    return np.divide(a, b, out=np.zeros_like(b), where=b > 0)


NAMES = list(_describe(np.zeros((1, 1))))
