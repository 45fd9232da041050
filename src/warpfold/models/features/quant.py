"""The QUANT estimators: extremely randomised trees on quantiles of intervals."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from warpfold.data import Series
from warpfold.models.base import FeatureModel, MostProbable, check_labels, check_values
from warpfold.models.calibration import fair_rows, fit_factors, units_to_leave_out
from warpfold.models.features.forest import check_forest, count_votes, grow_forest, tree_predictions
from warpfold.representations.base import check_count
from warpfold.representations.features import draw_seed
from warpfold.representations.quant import Quant
from warpfold.representations.validation import check_series
from warpfold.splits.plans import deal
from warpfold.splits.units import numbered, strata_of

_HALVINGS, _MOST_HELD_OUT = 12, 1000


class _OnQuant(FeatureModel):
    _kind: type = Quant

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

    def _fit(
        self, series: Series, targets: np.ndarray, *, classify: bool
    ) -> tuple[np.ndarray, int]:
        """Return the features and the seed."""
        check_count("n_trees", self.n_trees, high=100_000)
        self._fit_transformer(series)
        features = self.transformer_.features(series, self.n_jobs)
        samples, seed = [np.arange(len(series))] * self.n_trees, draw_seed(self.random_state)
        self.forest_ = grow_forest(
            features, targets, samples, classify=classify, seed=seed, n_jobs=self.n_jobs
        )
        return features, seed

    def _fit_transformer(self, series: Series) -> None:
        self.transformer_: Any = Quant(self.depth, self.divisor).fit(series)
        self.resampled_to_ = None if series.equal_length else self.transformer_.length_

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
        self._check_part(self.transformer_, self._kind)
        check_forest(self.forest_, self.transformer_.n_features_out_)


class QuantClassifier(MostProbable, _OnQuant):
    """A vote of `n_trees` trees on `Quant` features, with calibrated probabilities."""

    groups_only_calibrate = True
    __metadata_request__fit = {"groups": False}  # noqa: RUF012

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit; groups are left out whole when calibrating, and change no prediction."""
        labels, features, seed = self.grow(X, y)
        units = units_to_leave_out(groups, len(labels))
        self.sharpness_ = self._fit_sharpness(features, labels, units, seed)
        return self

    def grow(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, int]:
        """Fit without calibrating. Return the class numbers, the features and the seed."""
        series = check_series(self, X, reset=True)
        labels, self.sharpness_ = check_labels(self, y, len(series)), 1.0
        return labels, *self._fit(series, labels, classify=True)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shares of the votes to the power `sharpness_`, normalised."""
        check_is_fitted(self)
        n_classes = len(self.classes_)
        votes = self._pooled(X, lambda labels: count_votes(labels, n_classes), n_classes)
        shares = _shares(votes)
        return shares if self.sharpness_ == 1 else softmax(self.sharpness_ * np.log(shares), axis=1)

    def blind_proba(self, shares: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness_ * np.log(shares))

    def _calibration(self) -> dict[str, Any]:
        return {"sharpness_": self.sharpness_}

    def _fit_sharpness(
        self, features: np.ndarray, labels: np.ndarray, units: np.ndarray, seed: int
    ) -> float:
        """From a few more trees, each grown on half of the units and voting on the others."""
        rng, n_classes = np.random.default_rng(seed), len(self.classes_)
        rows = np.sort(rng.permutation(len(labels))[:_MOST_HELD_OUT])
        labels, units = labels[rows], numbered(units[rows])
        if not units.any() or n_classes < 2:
            return 1.0
        strata = strata_of(labels, units)
        sides = np.array([deal(strata, 2, rng)[units] == 1 for _ in range(_HALVINGS)])
        sides = np.vstack([sides, ~sides])
        features, samples = features[rows], list(map(np.flatnonzero, sides))
        forest = grow_forest(
            features, labels, samples, classify=True, seed=seed, n_jobs=self.n_jobs
        )
        fair = fair_rows(labels, units)
        said = np.where(sides.T, -1, tree_predictions(forest, features))[fair]
        halves = [count_votes(said[:, first::2], n_classes) for first in (0, 1)]

        def sharpness(*votes: np.ndarray) -> float:
            scores = np.log(_shares(np.vstack(votes)))
            return float(fit_factors(scores[None], np.tile(labels[fair], len(votes)))[0])

        # Few votes are noisy, which blunts the fit. What halving them loses, more would gain.
        whole = sharpness(halves[0] + halves[1])
        return whole * float(np.clip(whole / sharpness(*halves), 1, 1.5))

    def _restore(self) -> None:
        super()._restore()
        if not self.sharpness_ > 0:
            raise ValueError("the sharpness is not above 0")


def _shares(votes: np.ndarray) -> np.ndarray:
    """With one more vote spread over all classes, so that none is 0."""
    return (votes + 1 / votes.shape[1]) / (votes.sum(axis=1, keepdims=True) + 1)


class QuantRegressor(RegressorMixin, _OnQuant):
    """The mean of `n_trees` trees on `Quant` features."""

    def fit(self, X: Any, y: Any) -> Self:
        series = check_series(self, X, reset=True)
        self._fit(series, check_values(self, y, len(series)), classify=False)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._pooled(X, lambda values: values.mean(axis=1))
