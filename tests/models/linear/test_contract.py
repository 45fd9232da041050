import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import warpfold as wf

CLASSIFIERS = [
    wf.PLSClassifier(n_segments=3),
    wf.LogisticClassifier(),
    wf.CovarianceClassifier(),
    wf.CovarianceClassifier("patterns"),
]
REGRESSORS = [wf.PLSRegressor(n_segments=3), wf.CovarianceRegressor()]


@pytest.mark.parametrize("model", CLASSIFIERS[:3] + REGRESSORS, ids=repr)
def test_scikit_learn_checks(model):
    check_estimator(model, on_skip=None)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", CLASSIFIERS + REGRESSORS, ids=repr)
@pytest.mark.parametrize("y", [[0], [1, 1], [0, 1], [0, 1, 2, 2]])
@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (3, 30)])
def test_the_smallest_training_sets_and_flat_ones(model, y, shape):
    for X in np.random.default_rng(0).normal(size=(len(y), *shape)), np.ones((len(y), *shape)):
        fitted = clone(model).fit(X, y, groups=np.zeros(len(y)))
        assert np.isfinite(getattr(fitted, "predict_proba", fitted.predict)(X)).all()


@pytest.mark.parametrize("model", CLASSIFIERS, ids=repr)
def test_recognising_a_subject_does_not_make_it_confident(model):
    subjects = np.arange(120) // 4

    def confidence(groups):
        found = []
        for rng in map(np.random.default_rng, range(3)):
            X = rng.normal(size=(30, 12, 20))[subjects] + 0.05 * rng.normal(size=(120, 12, 20))
            fitted = clone(model).fit(X, subjects % 2, groups=groups)
            found.append(fitted.predict_proba(rng.normal(size=(50, 12, 20))).max(axis=1))
        return np.mean(found)

    assert confidence(subjects) < 0.65 < confidence(None)
