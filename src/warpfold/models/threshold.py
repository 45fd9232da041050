"""A classifier that decides by a threshold, set on scores of series it was not fitted on."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from warpfold import stats
from warpfold.data import as_series
from warpfold.models.base import check_labels
from warpfold.models.out_of_fold import OutOfFold
from warpfold.representations.state import check_inner
from warpfold.splits import fit_with_groups, inner_splits


class ThresholdClassifier(ClassifierMixin, BaseEstimator):
    """Predicts the `positive` class where its probability reaches `threshold_`.

    Give either the `sensitivity` or the `specificity` to reach. The threshold is the best one
    that reaches it on out-of-fold probabilities, with groups and copies kept in one fold;
    `sensitivity_` and `specificity_` are what it gave there. Below the threshold, the likeliest
    of the other classes is predicted.
    """

    classes_: np.ndarray

    def __init__(
        self,
        estimator: Any,
        *,
        sensitivity: float | None = None,
        specificity: float | None = None,
        positive: Any = None,
        n_splits: int = 10,
        random_state: int = 0,
    ) -> None:
        self.estimator = estimator
        self.sensitivity = sensitivity
        self.specificity = specificity
        self.positive = positive
        self.n_splits = n_splits
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        rate, wanted = self._goal()
        series = as_series(X)
        labels = check_labels(self, y, len(series))
        y = self.classes_[labels]
        self.positive_ = stats.positive_class(y, self.positive)
        if self.positive_ is None:
            raise ValueError(
                f"a threshold is for one class against the rest, and there are "
                f"{len(self.classes_)} classes; name one with --positive (positive= in Python)"
            )
        splits = inner_splits(series, y, groups, self.n_splits, self.random_state)
        self._check_splits(y == self.positive_, splits)
        proba: Any = OutOfFold(self.estimator, series, y, groups).predict(splits)[1]
        curve = stats.roc(y == self.positive_, proba[:, self._column()], positive=True)
        point = getattr(curve, f"at_{rate}")(wanted)
        # Halfway down to the next score: the same rates, with a margin on both sides.
        below = curve.thresholds[curve.thresholds < point.threshold].max(initial=0.0)
        halfway = (below + point.threshold) / 2
        self.threshold_ = float(halfway if halfway > below else point.threshold)
        self.sensitivity_, self.specificity_ = float(point.sensitivity), float(point.specificity)
        self.estimator_ = fit_with_groups(clone(self.estimator), X, y, groups)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_with_proba(X)[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "estimator_")
        return self.estimator_.predict_proba(X)

    def predict_with_proba(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """`predict` and `predict_proba`, for the cost of one."""
        proba, column = self.predict_proba(X), self._column()
        ranks = proba.copy()
        ranks[:, column] = np.where(proba[:, column] >= self.threshold_, np.inf, -np.inf)
        return self.classes_[ranks.argmax(axis=1)], proba

    def _restore(self) -> None:
        check_inner(self, self.estimator_)
        self._column()
        if not self.threshold_ >= 0:
            raise ValueError("the threshold is not a probability")

    def _column(self) -> int:
        return self.classes_.tolist().index(self.positive_)

    def _goal(self) -> tuple[str, float]:
        wanted = {"sensitivity": self.sensitivity, "specificity": self.specificity}
        given = {name: value for name, value in wanted.items() if value is not None}
        if len(given) != 1:
            raise ValueError("a threshold needs a sensitivity or a specificity, and not both")
        [(name, value)] = given.items()
        if not 0 < value <= 1:
            raise ValueError(f"{name}={value} is not above 0 and at most 1; for 95%, give 0.95")
        if not hasattr(self.estimator, "predict_proba"):
            raise ValueError(f"{type(self.estimator).__name__} has no probabilities to threshold")
        return name, value

    def _check_splits(self, is_positive: np.ndarray, splits: Any) -> None:
        if any(len(np.unique(is_positive[train])) < 2 for train, _ in splits):
            raise ValueError(
                f"too few series to set a threshold: class {self.positive_} and the rest each "
                "need at least two, from different groups"
            )
