import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg

import warpfold as wf
from warpfold.data import as_series

METHODS = pytest.mark.parametrize("method", ["tangent", "patterns"])
MIXING = np.random.default_rng(9).normal(size=(8, 8)) * np.logspace(-6, 3, 8)[:, None]


def epochs(gains, seed):
    """Eight sources mixed into channels of very different units. The first has this gain."""
    rng = np.random.default_rng(seed)
    sources = [rng.normal(size=(8, rng.integers(150, 200))) for _ in gains]
    return [
        MIXING @ (own * np.c_[[gain, *[1] * 7]]) + 5
        for own, gain in zip(sources, gains, strict=True)
    ]


@METHODS
def test_it_finds_a_source_that_no_channel_shows_alone(method):
    y = np.arange(60) % 3
    model = wf.CovarianceClassifier(method).fit(epochs(1.4**y, 0), y)
    assert model.score(epochs(1.4**y, 1), y) > 0.9
    target = np.linspace(-1, 1, 60)
    regressor = wf.CovarianceRegressor(method).fit(epochs(2**target, 0), 100 + target)
    assert regressor.score(epochs(2**target, 1), 100 + target) > 0.9


def test_tangent_vectors_are_as_long_as_the_riemannian_distance_to_the_mean():
    y = np.arange(10) % 2
    X = epochs(2.0**y, 0)
    model = wf.CovarianceClassifier(shrinkage=0).fit(X, y)
    matrices = [np.cov(x / model.scale_[:, None], bias=True) for x in X]
    mean = linalg.expm(np.mean([linalg.logm(own) for own in matrices], axis=0))
    distances = [linalg.norm(np.log(linalg.eigvalsh(own, mean))) for own in matrices]
    assert_allclose(linalg.norm(model._describe(as_series(X)), axis=1), distances, rtol=1e-5)


def test_the_filters_of_two_classes_are_the_common_spatial_patterns():
    y = np.arange(11) % 2
    X = epochs(2.0**y, 0)
    model = wf.CovarianceClassifier("patterns", shrinkage=0, n_patterns=1).fit(X, y)
    matrices = np.array([np.cov(x / model.scale_[:, None], bias=True) for x in X])
    expected = linalg.eigh(matrices[y == 1].mean(axis=0), matrices[y == 0].mean(axis=0))[1].T
    for ours, theirs in zip(model.filters_, expected[[0, -1]], strict=True):
        assert_allclose(ours / ours[0], theirs / theirs[0], rtol=1e-5)


def test_patterns_that_fit_noise_do_not_make_it_confident():
    y, found = np.arange(40) % 2, []
    for rng in map(np.random.default_rng, range(4)):
        X = rng.normal(size=(80, 30, 50))
        model = wf.CovarianceClassifier("patterns").fit(X[:40], y)
        found.append(model.predict_proba(X[40:]).max(axis=1))
    assert np.mean(found) < 0.62


@METHODS
@pytest.mark.parametrize("shrinkage", [0, 0.001])
def test_dead_and_copied_channels_and_a_flat_series(method, shrinkage):
    y = np.arange(30) % 2
    X = [np.vstack([x, x[:1], 0 * x[:1]]) for x in epochs(3.0**y, 0)]
    X[0] = np.ones((10, 4))
    proba = wf.CovarianceClassifier(method, shrinkage).fit(X, y).predict_proba(X)
    assert np.isfinite(proba).all()
    assert not shrinkage or np.mean(proba.argmax(axis=1) == y) > 0.9
