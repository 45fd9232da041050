"""Extra trees on quantiles of intervals (QUANT, Dempster et al. 2024), and on statistics."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from warpfold.features.base import draw_seed
from warpfold.features.quant import Quant
from warpfold.features.statistics import Statistics
from warpfold.models.base import Cost, GroupsAreOptional, Model, MostProbable, Shape
from warpfold.models.calibration import fit_factors, learnable_rows
from warpfold.models.features.forest import (
    Bundles,
    TreeGrower,
    check_forest,
    count_votes,
    forest_cost,
    tree_predictions,
)
from warpfold.models.fold_cache import FoldCache
from warpfold.models.training import TrainingSet
from warpfold.splits.plans import deal
from warpfold.splits.units import numbered, strata_of, units_to_leave_out, with_copies
from warpfold.tracing import Traced, softmax
from warpfold.transforms.validation import check_count

_HALVINGS, _MOST_HELD_OUT = 12, 1000


class _OnQuant(GroupsAreOptional, Model):
    """Extra trees on the features of `_feature_map`.

    Parameters
    ----------
    n_trees : int
        Trees in the forest.

    Attributes
    ----------
    transformer_ : feature map
        The fitted features.
    forest_ : dict
        The nodes of the trees, as arrays.
    """

    _feature_map: type = Quant
    exports = True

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

    def grow(self, cache: FoldCache, targets: np.ndarray) -> tuple[TreeGrower, int]:
        """Fit the forest. Return what grows further trees on these series, and the seed."""
        check_count("n_trees", self.n_trees, high=100_000)
        self.n_channels_in_, cache = cache.pool.n_channels, cache.for_learning()
        self.transformer_: Any = cache.learned(self._transformer())
        if self._feature_map is Quant:
            self.resampled_to_ = None if cache.series.equal_length else self.transformer_.length_
        seed, describe = draw_seed(self.random_state), self.transformer_.reduce
        width = self.transformer_.n_features_out_

        def bundle(n_jobs: int | None) -> Bundles:
            return Bundles.of(
                partial(describe, cache.pool, n_jobs=n_jobs), len(cache.pool), width, seed
            )

        bundles = cache.once(["bundles", id(self.transformer_), seed], bundle, self.n_jobs)
        grower = TreeGrower(
            bundles, cache.rows, targets, isinstance(self, MostProbable), self.n_jobs
        )
        self.forest_ = grower.grow([np.arange(len(targets))] * self.n_trees, seed)
        return grower, seed

    def _cost(self, shape: Shape, n: int) -> Cost:
        width = 6 * shape.values * self.depth / self.divisor
        return forest_cost(n, width, self.n_trees + _HALVINGS, 4e-8 * shape.values * self.depth)

    def _transformer(self) -> Any:
        return Quant(self.depth, self.divisor)

    def _pooled(self, X: Any, pool: Callable, *shape: int) -> np.ndarray:
        """`pool` of the trees' predictions, which gives each series a result of this shape."""
        if isinstance(series := self._accept(X), Traced):
            return pool(tree_predictions(self.forest_, self.transformer_._traced(series)))
        return self.transformer_.reduce(
            series,
            lambda features: pool(tree_predictions(self.forest_, features)),
            np.empty((len(series), *shape)),
            self.n_jobs,
        )

    def _restore(self) -> None:
        self._check_nested(self.transformer_, self._feature_map)
        check_forest(self.forest_, self.transformer_.n_features_out_)


class QuantClassifier(MostProbable, _OnQuant):
    """A vote of extremely randomised trees on `Quant` features, with calibrated probabilities.

    It suits classes that differ in the values at particular times. Series are resampled to the
    median training length, and the units of channels do not matter.

    Attributes
    ----------
    sharpness_ : float
        The power on the shares of the vote that calibrates them. It changes no prediction.
    """

    def _learn(self, training: TrainingSet, labels: np.ndarray) -> None:
        units = with_copies(training.series, units_to_leave_out(training.groups, len(labels)))
        grower, seed = self.grow(training.cache, labels)
        self.sharpness_ = self._inverse_temperature(grower, labels, units, seed)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shares of the votes to the power `sharpness_`, normalised."""
        series, n_classes = self._accept(X), len(self.classes_)
        votes = self._pooled(series, lambda labels: count_votes(labels, n_classes), n_classes)
        shares = _shares(votes)
        return shares if self.sharpness_ == 1 else softmax(self.sharpness_ * np.log(shares))

    def blind_proba(self, shares: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness_ * np.log(shares))

    def _calibration(self) -> dict[str, Any]:
        return {"sharpness_": self.sharpness_}

    def _inverse_temperature(
        self, grower: TreeGrower, labels: np.ndarray, units: np.ndarray, seed: int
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
        votes = grower.votes([rows[side] for side in sides], rows, seed)
        learnable = learnable_rows(labels, units)
        held_out = np.where(sides.T, -1, votes)[learnable]
        halves = [count_votes(held_out[:, first::2], n_classes) for first in (0, 1)]

        def factor(*votes: np.ndarray) -> float:
            scores = np.log(_shares(np.vstack(votes)))
            return float(fit_factors(scores[None], np.tile(labels[learnable], len(votes)))[0])

        # Few votes are noisy, which blunts the fit. What halving them loses, more would gain.
        whole = factor(halves[0] + halves[1])
        return whole * float(np.clip(whole / factor(*halves), 1, 1.5))

    def _restore(self) -> None:
        super()._restore()
        if not self.sharpness_ > 0:
            raise ValueError("the sharpness is not above 0")


def _shares(votes: np.ndarray) -> np.ndarray:
    """With one more vote spread over all classes, so that none is 0."""
    return (votes + 1 / votes.shape[1]) / (votes.sum(axis=1, keepdims=True) + 1)


class QuantRegressor(RegressorMixin, _OnQuant):
    """The mean of extremely randomised trees on `Quant` features.

    It never predicts outside the range of the training targets. Series are resampled to the median
    training length, and the units of channels do not matter.
    """

    def _learn(self, training: TrainingSet, values: np.ndarray) -> None:
        self.grow(training.cache, values)

    def predict(self, X: Any) -> np.ndarray:
        """The mean of the trees, for each series."""
        return self._pooled(X, lambda values: values.mean(axis=1))


class _OnStatistics:
    """Puts `Statistics` in the place of `Quant`, under the same trees."""

    _feature_map: type = Statistics

    def __init__(
        self, n_trees: int = 200, *, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_trees = n_trees
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _transformer(self) -> Any:
        return Statistics()

    def _cost(self, shape: Shape, n: int) -> Cost:
        return forest_cost(n, 40 * shape.channels, self.n_trees + 12, 5e-8 * shape.values)


class FeaturesClassifier(_OnStatistics, QuantClassifier):
    """A vote of extremely randomised trees on `Statistics`, with calibrated probabilities.

    It suits sensors whose level, spread or rhythm tells more than their shape. Series may have any
    lengths, and the units of channels do not matter.
    """


class FeaturesRegressor(_OnStatistics, QuantRegressor):
    """The mean of extremely randomised trees on `Statistics`.

    It suits sensors whose level, spread or rhythm tells more than their shape. Series may have any
    lengths, and the units of channels do not matter.
    """
