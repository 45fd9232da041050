"""What the linear models share: weights on samples, and tuning folds as masks."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from warpfold.data import DataError, Series
from warpfold.features.base import draw_seed
from warpfold.kernels import threads
from warpfold.models.base import Cost, Model, Shape
from warpfold.models.training import TrainingSet
from warpfold.splits import units_of
from warpfold.tracing import Traced
from warpfold.transforms.validation import expect


class Folds(NamedTuple):
    """Two `(n_folds, n_series)` masks, so that one array operation serves all folds."""

    train: np.ndarray
    test: np.ndarray

    @classmethod
    def of(cls, training: TrainingSet, y: np.ndarray, random_state: Any) -> Folds:
        """Five folds that keep groups whole. Whole-number `y` are classes, and a series is not
        tested where training lacks its class. With too little data, nothing is tested.
        """
        if training.groups is not None and not units_of(training.series, training.groups).any():
            # A lone group cannot be left out, so its series are.
            training = replace(training, groups=None, timeline=None)
        if training.groups is None and not units_of(training.series).any():
            return cls(np.ones((1, len(y)), bool), np.zeros((1, len(y)), bool))
        pairs = training.splits(5, draw_seed(random_state))
        folds = cls(*np.zeros((2, max(len(pairs), 1), len(y)), bool))
        for fold, (train, test) in enumerate(pairs):
            folds.train[fold, train] = True
            folds.test[fold, test] = y.dtype.kind == "f" or np.isin(y[test], y[train])
        return folds

    @property
    def tested(self) -> Any:
        return self.test.any(axis=0)

    def sample(self, most: int) -> tuple[np.ndarray, Folds]:
        """Up to `most` random rows, and the folds of those."""
        rows = np.sort(np.random.default_rng(0).permutation(self.train.shape[1])[:most])
        return rows, Folds(self.train[:, rows], self.test[:, rows])


class SampleWeigher(Model):
    """Scores a series by `intercept_` plus its samples times `coef_`.

    That has the shape `(n_outputs, n_channels, length)`, so all series need one length.
    """

    exports = True

    def _cost(self, shape: Shape, n: int) -> Cost:
        return linear_cost(shape, n)

    def _table(self, series: Series) -> np.ndarray:
        return series.block(type(self).__name__).reshape(len(series), -1)

    def _keep(self, weights: np.ndarray, intercept: np.ndarray, centre: np.ndarray) -> None:
        """Store `(n_outputs, n_samples)` weights that apply to samples less their `centre`."""
        self.coef_ = weights.reshape(len(weights), self.n_channels_in_, -1)
        self.intercept_ = intercept - np.einsum("kp,p->k", weights, centre)

    def _scores(self, X: Any) -> np.ndarray:
        series, length = self._accept(X), self.coef_.shape[2]
        block = series if isinstance(series, Traced) else series.block(type(self).__name__)
        if block.shape[2] != length:
            raise DataError(
                f"X has series of {block.shape[2]:,} samples, but {type(self).__name__} was "
                f"fitted on {length:,}; put Resample(length) first"
            )
        table = block.reshape(len(block), -1)
        with threads.one_library_thread():
            return table @ self.coef_.reshape(len(self.coef_), -1).T + self.intercept_

    def _restore(self) -> None:
        n_outputs = len(getattr(self, "classes_", [0]))
        expect(self.coef_, np.float64, (n_outputs, self.n_channels_in_, None))
        expect(self.intercept_, np.float64, (n_outputs,))


def linear_cost(shape: Shape, n: int) -> Cost:
    """A hundred passes over the table, and its inner products."""
    size = n * shape.values
    passes = 100 * (1e-4 + size * (1e-9 + 2e-10 * shape.outputs))
    return Cost(0, passes + 2e-10 * size * min(n, shape.values), 1e-8 * shape.values, 40 * size)


def centred(table: np.ndarray, *, scale: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The table less its column means and times a gain; those means; and that gain.

    The gain gives each column, or without `scale` the average one, a deviation of 1.
    """
    table = table - (first := table[0])  # Leaves a constant column exactly 0.
    table -= (mean := table.mean(axis=0))
    variance = np.einsum("ij,ij->j", table, table) / len(table)
    spread = np.sqrt(variance if scale else np.full_like(variance, variance.mean()))
    table *= (gain := np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0))
    return table, first + mean, gain
