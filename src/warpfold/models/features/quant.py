"""The QUANT estimators: extremely randomised trees on quantiles of intervals."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from warpfold.data import Series
from warpfold.models.base import FeatureModel, MostProbable, check_labels, check_values
from warpfold.models.features.forest import check_forest, count_votes, grow_forest, tree_predictions
from warpfold.representations.base import check_count
from warpfold.representations.features import draw_seed
from warpfold.representations.quant import Quant
from warpfold.representations.validation import check_series


class _OnQuant(FeatureModel):
    def __init__(
        self,
        n_trees: int = 200,
        depth: int = 6,
        divisor: int = 4,
        *,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_trees = n_trees
        self.depth = depth
        self.divisor = divisor
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, series: Series, targets: np.ndarray, *, classify: bool) -> None:
        check_count("n_trees", self.n_trees, high=100_000)
        self.transformer_ = Quant(self.depth, self.divisor).fit(series)
        self.resampled_to_ = None if series.equal_length else self.transformer_.length_
        self.forest_ = grow_forest(
            self.transformer_.features(series, self.n_jobs),
            targets,
            [np.arange(len(series))] * self.n_trees,
            classify=classify,
            seed=draw_seed(self.random_state),
            n_jobs=self.n_jobs,
        )

    def _pooled(self, X: Any, pool: Callable, *shape: int) -> np.ndarray:
        """`pool` of the trees' predictions, which gives each series a result of this shape."""
        series = check_series(self, X, reset=False)
        return self.transformer_.reduce(
            series,
            lambda features: pool(tree_predictions(self.forest_, features)),
            np.empty((len(series), *shape)),
            self.n_jobs,
        )

    def _restore(self) -> None:
        self._check_part(self.transformer_, Quant)
        check_forest(self.forest_, self.transformer_.n_features_out_)


class QuantClassifier(MostProbable, _OnQuant):
    """A vote of `n_trees` trees on `Quant` features."""

    def fit(self, X: Any, y: Any) -> Self:
        series = check_series(self, X, reset=True)
        self._fit(series, check_labels(self, y, len(series)), classify=True)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shares of the votes, with one more vote spread over all classes, so that none is 0."""
        check_is_fitted(self)
        n_classes = len(self.classes_)
        votes = self._pooled(X, lambda labels: count_votes(labels, n_classes), n_classes)
        return (votes + 1 / n_classes) / (len(self.forest_["roots"]) + 1)


class QuantRegressor(RegressorMixin, _OnQuant):
    """The mean of `n_trees` trees on `Quant` features."""

    def fit(self, X: Any, y: Any) -> Self:
        series = check_series(self, X, reset=True)
        self._fit(series, check_values(self, y, len(series)), classify=False)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._pooled(X, lambda values: values.mean(axis=1))
