"""The MiniRocket, MultiRocket, Hydra and shapelet estimators: each feature map under a ridge."""

import math
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from warpfold.features.hydra import Hydra
from warpfold.features.rocket import MiniRocket, MultiRocket
from warpfold.features.shapelets import Shapelets
from warpfold.models.base import Cost, Model, MostProbable, Shape, standard_targets
from warpfold.models.calibration import (
    calibrated_losses,
    inverse_temperature,
    learnable_rows,
    one_hot,
)
from warpfold.models.features.ridge import (
    LinearFit,
    Losses,
    apply_linear,
    check_linear,
    fit_linear,
    ridge_cost,
    squared_errors,
)
from warpfold.models.fold_cache import FoldCache
from warpfold.models.training import TrainingSet
from warpfold.splits import units_of
from warpfold.tracing import softmax


class _Ridge(Model):
    """A ridge on the features of `_feature_map`, which has the estimator's own parameters.

    Attributes
    ----------
    transformer_ : feature map
        The fitted features.
    penalty_ : float
        The ridge's penalty, chosen by leaving out one series, or group, at a time.
    """

    _feature_map: type
    n_jobs: int | None

    def _fit_ridge(
        self, cache: FoldCache, targets: np.ndarray, units: np.ndarray, losses: Losses
    ) -> LinearFit:
        unfitted = self._feature_map(**self.get_params(deep=False))
        labels = targets.argmax(axis=1) if self._feature_map is Shapelets else None
        self.transformer_ = cache.learned(unfitted, labels)
        describe, key = self.transformer_.features, id(self.transformer_)
        fitted = fit_linear(describe, cache, targets, units, losses, self.n_jobs, key)
        self.linear_, self.penalty_ = fitted.linear, fitted.penalty
        return fitted

    def _outputs(self, X: Any) -> np.ndarray:
        series = self._accept(X)
        return apply_linear(self.transformer_, self.linear_, series, self.n_jobs)

    def _check_state(self, n_outputs: int) -> None:
        self._check_nested(self.transformer_, self._feature_map)
        check_linear(self.transformer_, self.linear_, n_outputs)


class _Classifier(MostProbable, _Ridge):
    """A ridge on one-hot classes, with calibrated outputs.

    Attributes
    ----------
    sharpness_ : float
        The factor on the ridge's outputs that calibrates them. It changes no prediction.
    """

    def _learn(self, training: TrainingSet, labels: np.ndarray) -> None:
        cache, units = training.cache.for_learning(), units_of(training.series, training.groups)
        targets = one_hot(labels, len(self.classes_))
        *_, rows, held_out = self._fit_ridge(cache, targets, units, calibrated_losses)
        learnable = learnable_rows(labels[rows], units[rows])
        self.sharpness_ = inverse_temperature(held_out[learnable], labels[rows][learnable])

    def predict_proba(self, X: Any) -> np.ndarray:
        """The softmax of each class's ridge output times `sharpness_`."""
        return softmax(self._outputs(X) * self.sharpness_)

    def blind_proba(self, shares: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness_ * shares)

    def decision_function(self, X: Any) -> np.ndarray:
        """Log odds of `classes_[1]` for two classes; otherwise a score per class."""
        scores = self._outputs(X) * self.sharpness_
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _restore(self) -> None:
        self._check_state(len(self.classes_))


class _Regressor(RegressorMixin, _Ridge):
    def _learn(self, training: TrainingSet, values: np.ndarray) -> None:
        cache, units = training.cache.for_learning(), units_of(training.series, training.groups)
        targets = standard_targets(self, values, cache)
        self._fit_ridge(cache, targets[:, None], units, squared_errors)

    def predict(self, X: Any) -> np.ndarray:
        """The ridge's output for each series, in the target's units."""
        return self._outputs(X)[:, 0] * self.target_scale_ + self.target_centre_

    def _restore(self) -> None:
        self._check_state(1)


class _OnMiniRocket(_Ridge):
    _feature_map, exports = MiniRocket, True

    def __init__(
        self, n_kernels: int = 10_000, *, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_kernels = n_kernels
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _cost(self, shape: Shape, n: int) -> Cost:
        describe = _convolving(shape, 2.5e-11 * self.n_kernels)
        return ridge_cost(shape, n, self.n_kernels, describe)


class _OnMultiRocket(_Ridge):
    _feature_map, exports = MultiRocket, True

    def __init__(
        self, n_kernels: int = 6_250, *, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_kernels = n_kernels
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _cost(self, shape: Shape, n: int) -> Cost:
        describe = 2 * _convolving(shape, 6e-11 * self.n_kernels)
        return ridge_cost(shape, n, 8 * self.n_kernels, describe)


class _OnHydra(_Ridge):
    _feature_map, exports = Hydra, True

    def __init__(
        self, n_groups: int = 64, *, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_groups = n_groups
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _cost(self, shape: Shape, n: int) -> Cost:
        groups = self.n_groups * max(1, math.log2(shape.length / 4))
        return ridge_cost(shape, n, 16 * groups, _convolving(shape, 1e-9 * groups))


class _OnShapelets(_Ridge):
    _feature_map = Shapelets

    def __init__(
        self,
        n_shapelets: int = 10_000,
        length: int = 11,
        *,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_shapelets = n_shapelets
        self.length = length
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _cost(self, shape: Shape, n: int) -> Cost:
        describe = self.n_shapelets * (2e-8 + 4e-11 * self.length * shape.values)
        return ridge_cost(shape, n, 3 * self.n_shapelets, describe)


def _convolving(shape: Shape, per_sample: float) -> float:
    """The seconds for one series. Mixing channels adds to the time for each sample."""
    return shape.length * (per_sample + 4e-7 * math.log2(min(shape.channels, 9)))


class MiniRocketClassifier(_OnMiniRocket, _Classifier):
    """A ridge classifier with calibrated probabilities, on `MiniRocket` features.

    It is fast, and a good first choice. Series may have any lengths, and the units of channels do
    not matter.
    """


class MiniRocketRegressor(_OnMiniRocket, _Regressor):
    """Ridge regression on `MiniRocket` features.

    It is fast, and a good first choice. Series may have any lengths, and the units of channels do
    not matter.
    """


class MultiRocketClassifier(_OnMultiRocket, _Classifier):
    """A ridge classifier with calibrated probabilities, on `MultiRocket` features.

    It has five times the features of MiniRocket, and takes longer. Series may have any lengths, and
    the units of channels do not matter.
    """


class MultiRocketRegressor(_OnMultiRocket, _Regressor):
    """Ridge regression on `MultiRocket` features.

    It has five times the features of MiniRocket, and takes longer. Series may have any lengths, and
    the units of channels do not matter.
    """


class HydraClassifier(_OnHydra, _Classifier):
    """A ridge classifier with calibrated probabilities, on `Hydra` features.

    It counts which of many random patterns fit each stretch best. Series may have any lengths, and
    the units of channels do not matter.
    """


class HydraRegressor(_OnHydra, _Regressor):
    """Ridge regression on `Hydra` features.

    It counts which of many random patterns fit each stretch best. Series may have any lengths, and
    the units of channels do not matter.
    """


class ShapeletClassifier(_OnShapelets, _Classifier):
    """A ridge classifier with calibrated probabilities, on `Shapelets` features.

    It looks for short shapes that were seen in training, wherever they occur. Series may have any
    lengths, and the units of channels do not matter.
    """


class ShapeletRegressor(_OnShapelets, _Regressor):
    """Ridge regression on `Shapelets` features.

    It looks for short shapes that were seen in training, wherever they occur. Series may have any
    lengths, and the units of channels do not matter.
    """
