import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.metrics import brier_score_loss, log_loss
from sklearn.utils.estimator_checks import check_estimator

import warpfold as wf
from warpfold.data import load_split
from warpfold.models.features import ridge

CLASSIFIERS = [
    wf.MiniRocketClassifier(840, random_state=0),
    wf.MultiRocketClassifier(168, random_state=0),
    wf.HydraClassifier(16, random_state=0),
    wf.QuantClassifier(50, random_state=0),
    wf.EnsembleClassifier(random_state=0),
]
REGRESSORS = [
    wf.MiniRocketRegressor(840, random_state=0),
    wf.MultiRocketRegressor(168, random_state=0),
    wf.HydraRegressor(16, random_state=0),
    wf.QuantRegressor(50, random_state=0),
]


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


def waves(cycles, seed, noise=0.3, lengths=(60, 61)):
    """A wave in the second channel, beside noise in far larger units."""
    rng = np.random.default_rng(seed)
    X = []
    for count in cycles:
        phase = np.linspace(0, count, rng.integers(*lengths)) + rng.random()
        first, second = rng.normal(size=(2, len(phase)))
        X.append(np.array([1000 * first, np.sin(2 * np.pi * phase) + noise * second]))
    return X


@each(CLASSIFIERS + REGRESSORS)
def test_scikit_learn_checks(model):
    check_estimator(model, on_skip=None)


@each(CLASSIFIERS)
def test_classifies_channels_of_unequal_lengths(model):
    cycles = np.resize([2, 5, 11], 45)
    y = pd.Series(cycles).map({2: "slow", 5: "NA", 11: "fast"})
    fitted = clone(model).fit(waves(cycles, 0, lengths=(50, 70)), y)
    predictions, proba = fitted.predict_with_proba(waves(cycles, 1, lengths=(45, 75)))
    assert (predictions == y).mean() > 0.9
    assert (proba > 0).all()
    assert len(np.unique(proba)) > 15


@each(REGRESSORS)
def test_regresses_targets_in_any_unit(model):
    cycles = np.linspace(2, 8, 60)
    y = 1e40 + 1e31 * cycles
    assert clone(model).fit(waves(cycles, 0), y).score(waves(cycles, 1), y) > 0.8


@each(CLASSIFIERS + REGRESSORS)
def test_a_seed_repeats_exactly_whatever_the_threads(model):
    X, y = waves(np.resize([3, 4], 40), 0, noise=2), np.arange(40) % 2
    method = "predict_proba" if is_classifier(model) else "predict"
    first, threaded, reseeded = (
        getattr(clone(model).set_params(**change).fit(X[:30], y[:30]), method)(X[30:])
        for change in ({}, {"n_jobs": 3}, {"random_state": 1})
    )
    np.testing.assert_array_equal(first, threaded)
    assert (first != reseeded).any()


@each(CLASSIFIERS)
@pytest.mark.parametrize("y", [["a"], ["a", "a"], ["a", "b"], ["a", "b", "c", "c"]])
@pytest.mark.parametrize("length", [1, 2, 30])
def test_the_smallest_training_sets_are_learned(model, y, length):
    X = np.random.default_rng(0).normal(size=(len(y), length))
    predictions, proba = clone(model).fit(X, y).predict_with_proba(X)
    np.testing.assert_allclose(proba.sum(axis=1), 1)
    assert length < 30 or list(predictions) == y


def test_probabilities_are_calibrated_and_beat_certainty():
    y = np.arange(400) % 2
    draws = (waves(3 + y, seed, noise=2) for seed in range(5))
    model = clone(CLASSIFIERS[0])
    proba = np.vstack([model.fit(X[:200], y[:200]).predict_proba(X[200:]) for X in draws])
    predictions, truth = proba.argmax(axis=1), np.tile(y[200:], 5)
    assert proba.max(axis=1).mean() == pytest.approx((predictions == truth).mean(), abs=0.05)
    assert brier_score_loss(truth, proba[:, 1]) < 0.8 * brier_score_loss(truth, predictions)
    assert log_loss(truth, proba) < np.log(2)


def confidence_on_noise(model, jitter, groups):
    """The mean top probability for strangers, after four recordings of each of 40 subjects."""
    subjects, found = np.arange(160) // 4, []
    for rng in map(np.random.default_rng, range(4)):
        X = rng.normal(size=(40, 50))[subjects] + jitter * rng.normal(size=(160, 50))
        fitted = clone(model).fit(X, subjects % 2, groups=subjects if groups else None)
        found.append(fitted.predict_proba(rng.normal(size=(50, 50))).max(axis=1))
    return np.mean(found)


def test_recognising_a_subject_or_a_copy_does_not_make_a_model_confident():
    assert confidence_on_noise(CLASSIFIERS[0], jitter=0.05, groups=False) > 0.7
    assert confidence_on_noise(CLASSIFIERS[0], jitter=0.05, groups=True) < 0.6
    assert confidence_on_noise(CLASSIFIERS[0], jitter=0, groups=False) < 0.6


def test_batches_learn_about_as_well_as_the_exact_solution(monkeypatch):
    y, truth = np.arange(600) // 200, np.arange(900) % 3
    X, queries = waves(3 + y, 0, noise=1.5), waves(3 + truth, 1, noise=1.5)
    exact = clone(CLASSIFIERS[0]).fit(X, y).score(queries, truth)
    one_batch = clone(CLASSIFIERS[0]).fit(X[::10], y[::10]).score(queries, truth)
    monkeypatch.setattr(ridge, "MOST_AT_ONCE", 100)
    monkeypatch.setattr(ridge, "BATCH", 60)
    assert clone(CLASSIFIERS[0]).fit(X, y).score(queries, truth) > exact - 0.025 > one_batch


def test_the_ensemble_leaves_groups_out_when_it_weighs_its_members():
    assert confidence_on_noise(CLASSIFIERS[-1], jitter=0.05, groups=True) < 0.6


def test_the_ensemble_leans_on_the_view_that_sees_the_classes():
    X = np.random.default_rng(0).normal(size=(300, 16))
    y = (X[:, 4:8].max(axis=1) > 1).astype(int)  # One split of a tree on one quantile.
    fitted = wf.EnsembleClassifier(random_state=0).fit(X, y)
    assert max(fitted.weights_, key=fitted.weights_.get) == "quant"
    assert sum(fitted.weights_.values()) == pytest.approx(1)


@pytest.mark.parametrize("groups", [np.zeros(120), np.arange(120) // 30])
def test_the_ensemble_learns_in_batches_from_one_group_or_few(monkeypatch, groups):
    monkeypatch.setattr(ridge, "MOST_AT_ONCE", 50)
    monkeypatch.setattr(ridge, "BATCH", 40)
    y = np.arange(120) % 2
    fitted = wf.EnsembleClassifier(random_state=0).fit(waves(3 + y, 0), y, groups=groups)
    assert log_loss(y, fitted.predict_proba(waves(3 + y, 1))) < 0.15


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        (wf.MiniRocketClassifier, "MiniROCKET"),
        (wf.MultiRocketClassifier, "MultiROCKET"),
        (wf.HydraClassifier, "Hydra"),
        (wf.QuantClassifier, "QUANT"),
        (wf.EnsembleClassifier, "MR-Hydra"),
    ],
)
def test_accuracy_is_near_that_of_middlehurst_et_al_2024(public_data, kind, column):
    published = pd.read_csv(public_data / "published/ucr_accuracy_default_split.csv", index_col=0)
    for name in ("GunPoint", "ItalyPowerDemand", "ECG200"):
        train, test = load_split(public_data / "ucr" / name)
        accuracy = kind(random_state=0).fit(train.X, train.y).score(test.X, test.y)
        assert accuracy > published.loc[name, column] - 0.025
