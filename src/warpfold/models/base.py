"""What all of our estimators share: the way from `fit(X, y, groups)` to a `TrainingSet`."""

import re
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from warpfold.data import DataError
from warpfold.docstrings import inherit_docstring
from warpfold.models.fold_cache import FoldCache
from warpfold.models.training import Inputs, TrainingSet
from warpfold.tracing import Traced
from warpfold.transforms.validation import check_series

_CLASSIFIER_HELP = """
Attributes
----------
classes_ : ndarray
    The labels, sorted as the columns of `predict_proba` are.

Examples
--------
>>> import warpfold as wf
>>> from warpfold.data import generate
>>> data = generate(40, 32, noise=0.1)
>>> model = wf.{call}.fit(data.X[4:], data.y[4:])
>>> model.predict(data.X[:4]).tolist()
['plateau', 'rise', 'plateau', 'rise']
"""
_REGRESSOR_HELP = """
Examples
--------
>>> import warpfold as wf
>>> from warpfold.data import generate
>>> data = generate(60, 32, n_classes=1, noise=0.1, task="regression")
>>> model = wf.{call}.fit(data.X[:40], data.y[:40])
>>> model.score(data.X[40:], data.y[40:]) > 0.5  # R squared
True
"""


class Cost(NamedTuple):
    """What one fit takes, in seconds on one core, as `benchmarks.estimates` measures them."""

    shared: float = 0  # Sibling folds spend these once between them.
    per_fold: float = 0
    per_query: float = 0  # For each series that is predicted.
    memory: float = 0  # Bytes, beside the data.

    def __add__(self, other: Any) -> "Cost":
        return Cost(*(a + b for a, b in zip(self, other, strict=True)))


class Shape(NamedTuple):
    """The channels, the mean length, how far two lengths differ on average, and the outputs."""

    channels: int
    length: float
    spread: float
    outputs: int

    @property
    def values(self) -> float:
        return self.channels * self.length


class Model(BaseEstimator):
    """A classifier or regressor of series. It has `_learn`, and a catalogue model also `_cost`."""

    n_channels_in_: int
    classes_: np.ndarray
    exports = False  # Whether `predict_proba`, or a regressor's `predict`, takes a traced block.
    _example = "random_state=0"  # The arguments in the example of its help.

    def __init_subclass__(cls, **options: Any) -> None:
        """A public estimator's help is completed from its bases', and its feature map's."""
        super().__init_subclass__(**options)
        if cls.__module__.startswith("warpfold.") and re.match(
            "[A-Z].*(Classifier|Regressor)", cls.__name__
        ):
            text = _CLASSIFIER_HELP if issubclass(cls, ClassifierMixin) else _REGRESSOR_HELP
            text = text.format(call=f"{cls.__name__}({cls._example})")
            inherit_docstring(cls, text, getattr(cls, "_feature_map", object))

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit; groups, and copies of a series, are left out whole when tuning and calibrating."""
        return self.fit_on(TrainingSet.of(self._check_inputs(X), y, groups))

    def fit_on(self, training: TrainingSet) -> Self:
        """`fit`, for callers inside warpfold, whose series have been checked."""
        self.n_channels_in_ = training.cache.pool.n_channels
        if isinstance(self, ClassifierMixin):
            self.classes_, targets = _encode_labels(self, training.y, len(training))
            y = self.classes_[targets]
        else:
            y = targets = _checked_values(self, training.y, len(training))
        self._learn(replace(training, y=y), targets)
        return self

    def _check_inputs(self, X: Any) -> Inputs:
        return Inputs(check_series(self, X, reset=True))

    def _learn(self, training: TrainingSet, targets: np.ndarray) -> None:
        """`targets` are positions in `classes_`, or for a regressor finite numbers."""
        raise NotImplementedError

    def _cost(self, shape: Shape, n: int) -> Cost:
        """Of fitting on n series of this shape."""
        return Cost()

    def _accept(self, X: Any) -> Any:
        """The checked series. A traced block passes as it is, for a model that `exports`."""
        return X if isinstance(X, Traced) else check_series(self, X, reset=False)

    def _check_nested(self, nested: Any, kind: type) -> None:
        """Raise ValueError unless a nested estimator, read from a file, fits this one."""
        channels = getattr(nested, "n_channels_in_", None)
        if not isinstance(nested, kind) or channels != self.n_channels_in_:
            raise ValueError(f"a fitted {kind.__name__} is missing")


class GroupsAreOptional:
    """Marks a model whose predictions do not depend on groups, so that any wrapper may hold it."""

    groups_are_optional = True
    __metadata_request__fit = {"groups": False}  # noqa: RUF012


class MostProbable(ClassifierMixin):
    """Predicts the class with the highest `predict_proba`."""

    classes_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each series."""
        return self.predict_with_proba(X)[0]

    def predict_with_proba(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """`predict` and `predict_proba` for the price of one."""
        proba = self.predict_proba(X)
        return self.classes_[proba.argmax(axis=1)], proba

    def blind_proba(self, shares: np.ndarray) -> np.ndarray:
        """The probabilities of a series that tells it nothing, given the classes' `shares`."""
        return shares


def standard_targets(estimator: Any, values: np.ndarray, cache: FoldCache) -> np.ndarray:
    """Record `target_centre_` and `target_scale_`, which sibling folds agree on, and apply them."""
    common = values[cache.common_positions]
    estimator.target_centre_ = float(common.mean())
    estimator.target_scale_ = float(np.ptp(common) or np.ptp(values)) or 1.0
    return (values - estimator.target_centre_) / estimator.target_scale_


def _encode_labels(model: Model, y: Any, n_series: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each series' position among them."""
    # Whole numbers and text need none of these checks, which take longer than a small search.
    if not (type(y) is np.ndarray and y.shape == (n_series,) and y.dtype.kind in "biuU"):
        y = check_array(_column(model, y, n_series), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
    return np.unique(y, return_inverse=True)


def _checked_values(model: Model, y: Any, n_series: int) -> np.ndarray:
    y = _column(model, y, n_series)
    return check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")


def _column(model: Model, y: Any, n_series: int) -> np.ndarray:
    if y is None:
        name = type(model).__name__
        raise DataError(f"{name} requires y to be passed, but the target y is None")
    y = column_or_1d(y, warn=True)
    if len(y) != n_series:
        raise DataError(f"X has {n_series} series but y has {len(y)} entries; give one per series")
    return y
