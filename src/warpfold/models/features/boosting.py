"""Boosted trees on a sensor's trends, and on the rhythm of a cyclic signal."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from warpfold.features.base import draw_seed
from warpfold.features.rhythm import Rhythm
from warpfold.features.trends import Trends
from warpfold.models.base import Cost, Model, MostProbable, Shape
from warpfold.models.calibration import blend_weights, member_factors, one_hot
from warpfold.models.features.boosters import Boosted, boost
from warpfold.models.features.forest import Bundles, check_forest, tree_predictions
from warpfold.models.training import TrainingSet
from warpfold.splits import Pair, units_of
from warpfold.tracing import Traced, softmax
from warpfold.transforms.validation import check_count, check_number, expect

_FOLDS, _FEWEST = 4, 12
_MOST_TREES = 40_000  # Many classes get fewer rounds, each of which goes further.


class _Boosting(Model):
    """Boosted trees on the features of `_feature_map`.

    Parameters
    ----------
    n_rounds : int
        The most rounds of boosting. It stops when series that were left out gain no more.
    depth : int
        Levels of a tree.
    learning_rate : float
        The share of each tree's correction that is taken.

    Attributes
    ----------
    transformer_ : feature map
        The fitted features.
    forest_ : dict
        The nodes of the trees, as arrays. Tree i adds to output i modulo their number.
    baseline_ : ndarray
        The outputs before any tree. Two classes have one, the log odds of the second.
    """

    _feature_map: type = Trends
    exports = True

    def __init__(
        self,
        n_rounds: int = 400,
        depth: int = 4,
        learning_rate: float = 0.08,
        *,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_rounds = n_rounds
        self.depth = depth
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _transformer(self) -> Any:
        return Trends()

    def _cost(self, shape: Shape, n: int) -> Cost:
        describe, width = 7e-8 * shape.values, 53 * shape.channels
        return self._boosting_cost(shape, n, describe, width)

    def _boosting_cost(self, shape: Shape, n: int, describe: float, width: float) -> Cost:
        outputs = shape.outputs if shape.outputs > 2 else 1
        n_trees = min(_FOLDS * outputs * self.n_rounds, _MOST_TREES)
        tree = 4e-5 + self.depth * 1e-9 * (min(n, 4000) * max(4, width / 100) + 4 * n)
        return Cost(
            n * describe, n_trees * tree, describe + 2e-8 * n_trees, 12 * n * (width + 1024)
        )

    def _boost(self, training: TrainingSet, targets: np.ndarray) -> list[Boosted]:
        """On all features, and again on the core ones, which may hold better on new subjects."""
        check_count("n_rounds", self.n_rounds, high=100_000)
        check_count("depth", self.depth, high=12)
        check_number("learning_rate", self.learning_rate, above=0, most=1)
        cache, seed = training.cache.for_learning(), draw_seed(self.random_state)
        self.transformer_: Any = cache.learned(self._transformer())

        def bundle(n_jobs: int | None) -> list[Bundles]:
            features = self.transformer_.features(cache.pool, n_jobs)
            views = np.arange(features.shape[1]), self.transformer_.core
            return [Bundles.of_table(features, view, seed) for view in views]

        rounds = min(self.n_rounds, max(_MOST_TREES // (2 * _FOLDS * targets.shape[1]), 10))
        limits = rounds, self.depth, min(self.learning_rate * (self.n_rounds / rounds) ** 0.5, 1)
        folds, classifies = _folds(training, seed), isinstance(self, MostProbable)
        return [
            boost(bundles, cache.rows, targets, classifies, folds, limits, seed, self.n_jobs)
            for bundles in cache.once(["views", id(self.transformer_), seed], bundle, self.n_jobs)
        ]

    def _keep(self, members: list[Boosted], weights: np.ndarray) -> None:
        self.forest_, self.baseline_ = Boosted.weighed(members, weights)

    def _outputs(self, X: Any) -> np.ndarray:
        series = self._accept(X)
        width, size = len(self.baseline_), max(4_000_000 // len(self.forest_["roots"]), 1)

        def add_up(features: np.ndarray) -> np.ndarray:
            parts = (features[first : first + size] for first in range(0, len(features), size))
            leaves = (tree_predictions(self.forest_, part) for part in parts)
            return np.concatenate(
                [part.reshape(len(part), -1, width).sum(axis=1) for part in leaves], 0
            )

        if isinstance(series, Traced):
            return add_up(self.transformer_._traced(series)) + self.baseline_
        out = np.empty((len(series), width))
        return self.transformer_.reduce(series, add_up, out, self.n_jobs) + self.baseline_

    def _restore(self) -> None:
        self._check_nested(self.transformer_, self._feature_map)
        check_forest(self.forest_, self.transformer_.n_features_out_)
        count = len(getattr(self, "classes_", [0]))
        expect(self.baseline_, np.float64, (1 if count == 2 else count,))
        if len(self.forest_["roots"]) % len(self.baseline_):
            raise ValueError("the trees do not fit the outputs")


def _folds(training: TrainingSet, seed: int) -> list[Pair]:
    """A fold tests no class that it was not trained on. Too little data has none."""
    if len(training) < _FEWEST or not units_of(training.series, training.groups).any():
        return []
    folds, y = training.splits(_FOLDS, seed), training.y
    if y.dtype.kind != "f":
        folds = [(train, test[np.isin(y[test], y[train])]) for train, test in folds]
    return folds if any(len(test) for _, test in folds) else []


class BoostingClassifier(MostProbable, _Boosting):
    """Gradient-boosted trees on `Trends`, with calibrated probabilities.

    It suits sensors whose levels, slopes and spread tell more than their shape. Series may have any
    lengths, and the units of channels do not matter.
    """

    def _learn(self, training: TrainingSet, labels: np.ndarray) -> None:
        count = len(self.classes_)
        members = self._boost(training, one_hot(labels, count)[:, count == 2 :])
        tested, weights = members[0].tested, np.full(len(members), 1 / len(members))
        if count > 1 and tested.any():
            logits = np.array([self._logits(member.held_out[tested]) for member in members])
            weights = member_factors(logits, labels[tested])
        self._keep(members, weights)

    def _logits(self, outputs: np.ndarray) -> np.ndarray:
        return outputs * [-0.5, 0.5] if len(self.classes_) == 2 else outputs

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each series' probabilities, with a column for each of `classes_`."""
        outputs = self._outputs(X)
        return softmax(self._logits(outputs))

    def blind_proba(self, shares: np.ndarray) -> np.ndarray:
        return softmax(self._logits(self.baseline_))


class BoostingRegressor(RegressorMixin, _Boosting):
    """Gradient-boosted trees on `Trends`.

    It suits sensors whose levels and slopes tell an amount, such as a machine's remaining life.
    Series may have any lengths, and the units of channels do not matter.
    """

    def _learn(self, training: TrainingSet, values: np.ndarray) -> None:
        centre, unit = values.mean(), np.ptp(values) or 1.0  # Gradients are float32.
        targets = (values[:, None] - centre) / unit
        members = self._boost(training, targets)
        tested, weights = members[0].tested, np.full(len(members), 1 / len(members))
        if tested.any():
            outputs = np.array([member.held_out[tested] for member in members])
            n_units = len(np.unique(units_of(training.series, training.groups)))
            weights = blend_weights(outputs, targets[tested], n_units)
        self._keep(members, weights * unit)
        self.baseline_ += centre

    def predict(self, X: Any) -> np.ndarray:
        """The sum of the trees, for each series."""
        return self._outputs(X)[:, 0]


class _OnRhythm(_Boosting):
    """Puts `Rhythm` in the place of `Trends`, under the same trees."""

    _feature_map: type = Rhythm
    exports = False

    def __init__(
        self,
        n_rounds: int = 400,
        depth: int = 4,
        learning_rate: float = 0.08,
        *,
        rate: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_rounds, depth, learning_rate, random_state=random_state, n_jobs=n_jobs)
        self.rate = rate

    def _transformer(self) -> Any:
        return Rhythm(rate=self.rate)

    def _cost(self, shape: Shape, n: int) -> Cost:
        return self._boosting_cost(shape, n, 6e-4 + 1e-7 * shape.values, 110 + 20 * shape.channels)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        (tags.classifier_tags or tags.regressor_tags).poor_score = True  # A table has no cycles.
        return tags


class RhythmClassifier(_OnRhythm, BoostingClassifier):
    """Gradient-boosted trees on `Rhythm`, with calibrated probabilities.

    It suits series that hold several heartbeats, pulses, breaths or steps, and whose class shows in
    their timing or their typical shape. Give the `rate` of an ECG. Series may have any lengths.

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> y, jitter = np.arange(40) % 2, np.random.default_rng(0).normal(size=(40, 600))
    >>> X = np.sin(np.cumsum(0.2 + 0.12 * y[:, None] * jitter, axis=1))  # class 1 is irregular
    >>> wf.RhythmClassifier(random_state=0).fit(X[4:], y[4:]).predict(X[:4]).tolist()
    [0, 1, 0, 1]
    """


class RhythmRegressor(_OnRhythm, BoostingRegressor):
    """Gradient-boosted trees on `Rhythm`.

    It suits series that hold several heartbeats, pulses, breaths or steps, and whose target shows
    in their timing or their typical shape. Give the `rate` of an ECG. Series may have any lengths.

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> pace = np.linspace(0.15, 0.25, 60)
    >>> X = np.sin(pace[:, None] * np.arange(600))
    >>> wf.RhythmRegressor(random_state=0).fit(X[::2], pace[::2]).score(X[1::2], pace[1::2]) > 0.9
    True
    """
