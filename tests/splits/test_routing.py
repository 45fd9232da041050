import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    RandomizedSearchCV,
    StratifiedShuffleSplit,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, TargetEncoder

from warpfold.splits import fit_with_groups, grouped_splits, inner_splits

GROUPS = np.repeat(np.arange(12), 3)[np.random.default_rng(0).permutation(36)]
Y = GROUPS % 2
X = np.c_[GROUPS, np.random.default_rng(0).normal(size=(36, 30))]
EVENTS = []


class Spy(ClassifierMixin, BaseEstimator):
    """Records whether it is asked about a group (the first column) that it trained on."""

    def __init__(self, option=0):
        self.option = option

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), set(X[:, 0])
        return self

    def predict_proba(self, X):
        EVENTS.append("leak" if self.seen_ & set(X[:, 0]) else "clean")
        return np.full((len(X), 2), 0.5)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Tuner(Spy):
    def fit(self, X, y, groups=None):
        EVENTS.append("grouped" if np.array_equal(groups, X[:, 0]) else "ungrouped")
        return super().fit(X, y)


def search(estimator, cv=None):
    return GridSearchCV(estimator, {"option": [0, 1]}, cv=cv, error_score="raise")


def piped(estimator):
    return Pipeline([("first", FunctionTransformer()), ("last", estimator)])


def choice(first, candidates):
    return GridSearchCV(piped(first), {"last": candidates}, cv=2, error_score="raise")


@pytest.mark.parametrize(
    ("estimator", "events"),
    [
        (Tuner(), {"grouped"}),
        (piped(make_pipeline("passthrough", Tuner())), {"grouped"}),
        (VotingClassifier([("a", Tuner()), ("b", Spy())]), {"grouped"}),
        (search(Spy()), {"clean"}),
        (search(Spy(), KFold(3, shuffle=True, random_state=0)), {"clean"}),
        (search(Spy(), StratifiedShuffleSplit(2, test_size=0.4, random_state=0)), {"clean"}),
        (search(Spy(), GroupKFold(3)), {"clean"}),
        (search(Spy(), LeaveOneOut()), {"clean"}),
        (piped(search(Spy(), 3)), {"clean"}),
        (search(Tuner(), 2), {"clean", "grouped"}),
        (GridSearchCV(piped(Tuner()), {"last__option": [1]}, cv=2), {"clean", "grouped"}),
        (RandomizedSearchCV(search(Spy(), 2), {"refit": [True]}, n_iter=1, cv=2), {"clean"}),
        (CalibratedClassifierCV(Spy(), cv=2), {"clean"}),
        (StackingClassifier([("a", Spy())], LogisticRegression(), cv=2), {"clean"}),
        (StackingClassifier([("a", Tuner()), ("b", Spy())], cv=2), {"clean", "grouped"}),
        (StackingClassifier([("a", search(Spy(), 2))], LogisticRegression(), cv=2), {"clean"}),
        (choice(Spy(), [Spy(), Tuner()]), {"clean", "grouped"}),
        (choice(Tuner(), [Spy(), search(Spy(), 2)]), {"clean"}),
    ],
)
def test_groups_reach_every_part_that_tunes_itself(estimator, events):
    EVENTS.clear()
    assert fit_with_groups(estimator, X, Y, GROUPS) is estimator
    assert set(EVENTS) == events


def test_the_same_search_leaks_when_fitted_plainly():
    EVENTS.clear()
    fit_with_groups(search(Spy()), X, Y)
    assert "leak" in EVENTS


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (StackingClassifier([("a", Spy())], LogisticRegression(), cv=2), {}),
        (CalibratedClassifierCV(Spy(), cv=2), {"estimator": [Tuner()]}),
    ],
)
def test_a_part_that_groups_cannot_reach_is_refused(estimator, grid):
    with pytest.raises(ValueError, match="a group could fall on both sides"):
        fit_with_groups(GridSearchCV(estimator, grid, cv=2, error_score="raise"), X, Y, GROUPS)


def test_fixed_splits_lose_the_training_series_of_tested_groups():
    units = np.array([0, 0, 1, 1, 2, 2])
    [(train, test)] = grouped_splits([([0, 1, 2], [3, 4, 5])], None, units % 2, units)
    assert (train.tolist(), test.tolist()) == ([0, 1], [3, 4, 5])


def test_inner_splits_keep_copies_together_even_across_groups():
    series, groups = np.r_[X, X[:4]], np.r_[GROUPS, 100:104]
    for train, test in inner_splits(series, np.r_[Y, Y[:4]], groups, 4, seed=0):
        assert not set(series[train, 0]) & set(series[test, 0])


def test_inner_splits_cope_with_tiny_classes():
    y = np.array(["a", "a", "b", "b"])
    splits = inner_splits(X[:4], y, None, 10, seed=0)
    assert sorted(test.tolist() for _, test in splits) == [[0], [1], [2], [3]]
    with pytest.raises(ValueError, match="one group"):
        inner_splits(X[:4], y, np.zeros(4), 2, seed=0)


def test_a_ridge_that_stores_its_leave_one_out_results_is_tuned_on_groups():
    ridge = fit_with_groups(RidgeClassifierCV(store_cv_results=True), X, Y, GROUPS)
    assert all(not set(GROUPS[a]) & set(GROUPS[b]) for a, b in ridge.cv.split(X, Y))


def test_a_step_that_takes_no_splitter_is_refused_with_the_reason():
    class OldEncoder(TargetEncoder):  # As in scikit-learn 1.6.
        _parameter_constraints = TargetEncoder._parameter_constraints | {"cv": [int]}

    with pytest.raises(ValueError, match="OldEncoder draws its own folds"):
        fit_with_groups(make_pipeline(OldEncoder(), LogisticRegression()), X, Y, GROUPS)
