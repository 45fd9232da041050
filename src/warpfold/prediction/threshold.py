"""A classifier that decides by a threshold, set on scores of series it was not fitted on."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from warpfold import stats
from warpfold.data import as_series
from warpfold.models.base import Model
from warpfold.models.out_of_fold import OutOfFold, calibration_of, tested
from warpfold.models.stages import Decision, Predictions, Stage, run_stages, stages_of
from warpfold.models.training import Inputs, TrainingSet
from warpfold.prediction.assurance import CONFIDENCE, assurance, check_confidence, rate_limits
from warpfold.splits import units_of
from warpfold.splits.routing import is_ours
from warpfold.splits.units import numbered, with_copies
from warpfold.summary.episodes import alarms
from warpfold.transforms.validation import check_inner, check_series


class Threshold(Decision):
    """Predicts the positive class where its score reaches the threshold, else the best other."""

    def positions(self, scores: Any) -> Any:
        is_positive = np.arange(scores.shape[1]) == self.estimator._column()
        return alarms(scores, is_positive, self.estimator.threshold_)

    def choices(self) -> list[str]:
        return self.estimator.describe()


class ThresholdClassifier(ClassifierMixin, Model):
    """Makes any classifier reach a sensitivity or specificity, by a threshold on its probability.

    It predicts the positive class where that class's probability reaches the threshold, and
    otherwise the likeliest other class. The threshold is set on out-of-fold probabilities: those
    that each training series gets from a model that did not learn from it.

    Parameters
    ----------
    estimator : classifier
        Any that has `predict_proba`, or else `decision_function`, whose scores then take the place
        of probabilities. It is cloned, and fitted once for each fold and once on all.
    sensitivity : float, optional
        The share of positives to find, such as 0.95.
    specificity : float, optional
        The share of negatives to clear. Give this or `sensitivity`, not both.
    confidence : float or None
        How surely that share must hold on new data. With None, it need only hold on the folds.
    positive : label, optional
        The class to detect. Of two, it is by default true, yes, positive, or 1 beside 0 or -1, and
        else the rarer. Of more, it must be named for a threshold.
    n_splits : int
        Folds; fewer if there are fewer series or groups.
    random_state : int
        Draws the folds.

    Attributes
    ----------
    estimator_ : classifier
        The clone that was fitted on all series.
    positive_ : label
        The positive class.
    threshold_ : float
        The least score at which it is predicted.
    sensitivity_, specificity_ : float
        The rates out of fold.
    intervals_ : list
        The 95% limits of each of those two.
    confidence_ : float
        The confidence that was reached. It falls short where there are too few series.
    needed_ : int or None
        If it fell short, how many independent series of that class it would take.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> data = generate(80, 32, noise=1)
    >>> model = wf.ThresholdClassifier(wf.KNeighborsClassifier(), sensitivity=0.9, positive="rise")
    >>> model.fit(data.X, data.y).sensitivity_ >= 0.9
    True
    """

    def __init__(
        self,
        estimator: Any,
        *,
        sensitivity: float | None = None,
        specificity: float | None = None,
        confidence: float | None = CONFIDENCE,
        positive: Any = None,
        n_splits: int = 10,
        random_state: int = 0,
    ) -> None:
        self.estimator = estimator
        self.sensitivity = sensitivity
        self.specificity = specificity
        self.confidence = confidence
        self.positive = positive
        self.n_splits = n_splits
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit on all series, and on each fold. Groups, and copies of a series, share a fold."""
        inputs = Inputs(as_series(X), table=X if isinstance(X, pd.DataFrame) else None)
        self.fit_on(TrainingSet.of(inputs, y, groups))
        if is_ours(self.estimator_):  # It saw only series, and must hold a table to its width.
            check_series(self.estimator_, X, reset=True)
        return self

    def _learn(self, training: TrainingSet, labels: np.ndarray) -> None:
        self._goal()
        y, timeline = training.y, training.timeline
        if training.groups is None:
            training = replace(training, groups=with_copies(training.series, None))
        self.positive_ = stats.positive_class(y, self.positive)
        if self.positive_ is None:
            raise ValueError(
                f"a threshold is for one class against the rest, and there are "
                f"{len(self.classes_)} classes; name one with --positive (positive= in Python)"
            )
        splits = training.splits(self.n_splits, self.random_state)
        self._check_splits(y == self.positive_, splits)
        self.estimator_ = training.fit(clone(self.estimator))
        folds = OutOfFold(self.estimator, training, self.classes_, calibration_of(self.estimator_))
        scores, rows = folds.predict(splits)[1], tested(splits)
        if scores is None:
            raise ValueError(
                f"{type(self.estimator).__name__} has no score for each class to threshold"
            )
        if training.smooth:
            scores = training.smooth(scores, rows)[1]
        units = (
            timeline.stretches(labels) if timeline else units_of(training.series, training.groups)
        )
        self._cut(scores[:, self._column()], y[rows] == self.positive_, numbered(units[rows]))

    def predict(self, X: Any) -> np.ndarray:
        """The positive class where it reaches `threshold_`, and else the likeliest other."""
        return self.predict_with_proba(X)[0]

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities of `estimator_`, which the threshold does not change."""
        return self.predict_with_proba(X)[1]

    def predict_with_proba(self, X: Any) -> Predictions:
        """The predictions and the scores, for the cost of one."""
        return run_stages(self._stages(), X)

    def _stages(self) -> list[Stage]:
        check_is_fitted(self, "estimator_")
        return [*stages_of(self.estimator_), Threshold(self)]

    def _cut(self, scores: np.ndarray, is_positive: np.ndarray, units: np.ndarray) -> None:
        rate, wanted = self._goal()
        curve = stats.roc(is_positive, scores, positive=True)
        side, sign = (is_positive, 1) if rate == "sensitivity" else (~is_positive, -1)
        assured = assurance(sign * scores[side], units[side], wanted, self.confidence)
        point = getattr(curve, f"at_{rate}")(assured.required)
        # Halfway down to the next score: the same rates, with a margin on both sides.
        lower = curve.thresholds[curve.thresholds < point.threshold]
        below = lower.max(initial=min(scores.min(), 0.0))
        halfway = (below + point.threshold) / 2
        self.threshold_ = curve.rounded(halfway if halfway > below else point.threshold, digits=6)
        self.sensitivity_, self.specificity_ = float(point.sensitivity), float(point.specificity)
        self.confidence_, self.needed_ = assured.confidence, assured.needed
        self.intervals_ = rate_limits(is_positive, scores >= self.threshold_, units)

    def describe(self) -> list[str]:
        """Sentences on the threshold, its rates, and how surely the required one holds."""
        rate, wanted = self._goal()
        rates = {"sensitivity": self.sensitivity_, "specificity": self.specificity_}
        texts = [f"{name} {value:.3f}" for name, value in rates.items()]
        for place, (low, high) in enumerate(self.intervals_ or ()):
            texts[place] += f" (95% interval {low:.3f} to {high:.3f})"
        lines = [
            f"Predicts {self.positive_} where score_{self.positive_} is at least "
            f"{self.threshold_}. On held-out series, that gave {' and '.join(texts)}."
        ]
        goal = f"a {rate} of at least {wanted:g} on new data"
        if self.confidence is None:
            return lines
        if self.confidence_ >= self.confidence:
            return [*lines, f"With {self.confidence:.0%} confidence, that gives {goal}."]
        noun = "positives" if rate == "sensitivity" else "negatives"
        needed = (
            f"it takes {self.needed_:,} independent ones" if self.needed_ else "no number would do"
        )
        return [
            *lines,
            f"There are too few {noun} to promise {goal} with {self.confidence:.0%} confidence: "
            f"{needed}. The safest cut was taken, at {self.confidence_:.0%} confidence.",
        ]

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
        check_confidence(self.confidence)
        return name, value

    def _check_splits(self, is_positive: np.ndarray, splits: Any) -> None:
        parts = [tested(splits), *(train for train, _ in splits)]
        if any(len(np.unique(is_positive[rows])) < 2 for rows in parts):
            raise ValueError(
                f"too few series to set a threshold: class {self.positive_} and the rest each "
                "need at least two, from different groups"
            )
