"""What the maps from series to tables of features share."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state

from warpfold.data import Series
from warpfold.data.passes import sampled
from warpfold.docstrings import fill_docstring
from warpfold.kernels import threads
from warpfold.kernels.features.convolution import LIMIT
from warpfold.transforms.normalize import without_outliers
from warpfold.transforms.validation import check_series, expect

_SAMPLE = 256
_DOC_ENTRIES = """
n_features_out_ : int
    Features for each series.
centre_, spread_ : ndarray of shape (n_channels,)
    Each channel's training median and mean deviation, by which it is standardised first.
"""


class FeatureMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Maps series to float32 features, which depend on no channel's unit or origin.

    A subclass writes `_learn`, `_checked_width`, and either `reduce` or `features` and `project`.
    """

    n_jobs: int | None
    n_channels_in_: int

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        fill_docstring(_DOC_ENTRIES)(cls)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the channels' scales, and what the features need, from the series."""
        series = check_series(self, X, reset=True)
        rows = np.linspace(0, len(series) - 1, min(len(series), _SAMPLE)).astype(int)
        sample = sampled(series.view(rows))
        self.centre_ = np.median(sample, axis=1)
        pairs = zip(sample, self.centre_, strict=True)
        spread = np.array([np.abs(without_outliers(row) - centre).mean() for row, centre in pairs])
        self.spread_ = np.where(spread > 0, spread, 1.0)
        self.n_features_out_ = self._learn(series)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The `(n_series, n_features_out_)` features."""
        return self.features(check_series(self, X, reset=False), self.n_jobs)

    def _restore(self) -> None:
        expect(self.centre_, np.float64, (self.n_channels_in_,))
        expect(self.spread_, np.float64, (self.n_channels_in_,), low=np.finfo(float).tiny)
        if self.n_features_out_ != self._checked_width():
            raise ValueError("the number of features does not fit the rest")

    def _checked_width(self) -> int:
        """The number of features; ValueError if the fitted state is unsafe for the kernels."""
        raise NotImplementedError

    def features(self, series: Series, n_jobs: int | None) -> np.ndarray:
        """`transform` for validated series; always a new array, whatever `set_output` says."""
        out = np.empty((len(series), self.n_features_out_), np.float32)
        return self.reduce(series, lambda features: features, out, n_jobs)

    def project(
        self, series: Series, centre: np.ndarray, weights: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        """`(features - centre) @ weights`, without ever holding all the features."""
        out, precise = np.empty((len(series), weights.shape[1])), weights.astype(np.float64)
        with threads.one_library_thread():
            return self.reduce(series, lambda features: (features - centre) @ precise, out, n_jobs)

    def reduce(
        self, series: Series, step: Callable, out: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        """Fill `out`, a row per series, with `step` of the features of each batch; return it."""
        raise NotImplementedError

    def _learn(self, series: Series) -> int:
        """Fit the map, and return its number of features."""
        raise NotImplementedError

    def standardize(self, values: np.ndarray, channels: np.ndarray) -> np.ndarray:
        """Values of the given channels, with time on the last axis, moved to float32's range."""
        values = values - self.centre_[channels, None]
        values /= self.spread_[channels, None]
        return values.clip(-LIMIT, LIMIT, out=values)

    @property
    def _n_features_out(self) -> int:
        return self.n_features_out_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def draw_seed(random_state: Any) -> int:
    """A seed from anything that scikit-learn takes as `random_state`."""
    return int(check_random_state(random_state).randint(2**31 - 1))


def fill_in_batches(
    out: np.ndarray,
    describe: Callable[[Series], np.ndarray],
    series: Series,
    n_jobs: int | None,
    most_values: int = 50_000,
) -> np.ndarray:
    """Set each row of `out` to what `describe` gives for its series, and return it."""
    if len(series) <= (size := max(1, most_values * len(series) // series.size)):
        out[:] = describe(series.loaded())
        return out

    def work(start: int, stop: int) -> None:
        for first in range(start * size, stop * size, size):
            rows = np.arange(first, min(first + size, len(series)))
            out[first : first + size] = describe(series.take(rows).loaded())

    threads.run(work, -(-len(series) // size), n_jobs)
    return out
