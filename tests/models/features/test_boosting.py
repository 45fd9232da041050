import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import log_loss

import warpfold as wf
from tests.hearts import ecg
from warpfold.kernels.forest.boosting import Scratch, grow
from warpfold.kernels.vector import BUNDLE
from warpfold.models.catalogue.defaults import default_models
from warpfold.models.features.forest import Bundles


def wearing(n, seed):
    """Six noisy sensors that share one drift, whose slope and last level make the target."""
    rng = np.random.default_rng(seed)
    slope, end = rng.normal(size=(2, n, 1, 1))
    drift = end + slope * np.linspace(-1, 0, 30)
    X = np.linspace(-1, 1, 6)[:, None] * drift + rng.normal(0, 0.5, (n, 6, 30))
    return X, (end + np.abs(slope)).ravel()


@pytest.mark.parametrize("seed", range(5))
def test_a_stump_is_the_best_of_its_candidates_with_newtons_leaves(seed):
    rng, n, penalty = np.random.default_rng(seed), 50, 3.0
    table = rng.normal(size=(n, 40)).astype(np.float32)
    bundles = Bundles.of_table(table, np.arange(40), seed)
    slopes = np.column_stack([rng.normal(size=n), rng.random(n)]).astype(np.float32)
    tried, draws = np.arange(4), rng.random((1, 4))
    rows, spare = np.empty((2, n), np.int64)
    space = Scratch(rows, spare, np.empty((3, 2), np.int64), np.empty((3, BUNDLE), np.float32))
    feature, value, child = (np.empty(3, dtype) for dtype in (np.int32, np.float64, np.int32))
    search = slopes, tried, draws, penalty
    assert grow(bundles.values, np.arange(n), *search, space, feature, value, child) == 3

    def sums(column, threshold):
        above = table[:, column] > threshold
        sides = np.array([slopes[~above].sum(axis=0), slopes[above].sum(axis=0)])
        return sides[:, 0], sides[:, 1] + penalty

    candidates = [
        (column, table[int(draws[0, bundle] * n), column])
        for bundle in tried
        for column in bundles.columns.reshape(-1, BUNDLE)[bundle]
    ]
    best = max(candidates, key=lambda split: np.sum(sums(*split)[0] ** 2 / sums(*split)[1]))
    assert bundles.columns[feature[0]] == best[0]
    assert best[1] < value[0] < best[1] + 1e-5
    assert np.allclose(value[1:], np.divide(*sums(*best)), atol=1e-5)


def test_it_is_as_good_as_scikit_learns_boosting_on_the_same_features():
    (X, y), (new, truth) = wearing(400, 0), wearing(400, 1)
    trends = wf.Trends().fit(X)
    peer = HistGradientBoostingRegressor(max_iter=60).fit(trends.transform(X), y)
    ours = wf.BoostingRegressor(random_state=0).fit(X, y).score(new, truth)
    assert ours > max(0.9, peer.score(trends.transform(new), truth) - 0.01)


@pytest.mark.parametrize("edges", [[0.8], [0, 0.8, 1.6]])
def test_probabilities_are_calibrated_and_threads_change_nothing(edges):
    (X, y), (new, truth) = wearing(300, 0), wearing(600, 1)
    y, truth = np.digitize(y, edges), np.digitize(truth, edges)
    one, two = (wf.BoostingClassifier(60, random_state=0, n_jobs=n).fit(X, y) for n in (1, 2))
    proba = one.predict_proba(new)
    assert np.array_equal(proba, two.predict_proba(new)) and log_loss(truth, proba) < 0.65
    assert abs(proba.max(axis=1).mean() - one.score(new, truth)) < 0.06


def test_noise_gets_no_confidence():
    X = np.random.default_rng(0).normal(size=(300, 2, 20))
    model = wf.BoostingClassifier(random_state=0).fit(X[:200], np.arange(200) % 2)
    assert np.abs(model.predict_proba(X[200:]) - 0.5).mean() < 0.1


def test_trends_equal_least_squares_and_the_slowest_mix_is_the_drift():
    X = wearing(200, 0)[0]
    trends = wf.Trends().set_output(transform="pandas").fit(X)
    table, line = trends.transform(X), np.polyfit(np.linspace(-1, 1, 30), X[:, 2].T, 1)
    assert np.allclose(table["2_trend_at_end"], line.sum(axis=0))
    assert np.allclose(table["2_mean_of_last_sixth"], X[:, 2, -5:].mean(axis=1))
    assert np.allclose(table["2_deviation"], X[:, 2].std(axis=1))
    weights = trends.mixes_[0] / trends.spread_
    assert abs(np.corrcoef(weights, np.linspace(-1, 1, 6))[0, 1]) > 0.99


@pytest.fixture(scope="module")
def hearts():
    y = np.arange(60) % 2
    X = [ecg(seed, 10 + seed % 3, 200, jitter=(0.02, 0.15)[c])[0] for seed, c in enumerate(y)]
    return wf.Dataset(X, y, rate=200)


@pytest.mark.parametrize("spec", ["rhythm:n_rounds=40", "decimate+rhythm:n_rounds=20/30"])
def test_rhythm_finds_irregular_hearts_at_the_rate_that_steps_leave(hearts, spec):
    predictor = wf.fit(spec, hearts.take(np.arange(40)))
    features = predictor.estimator.estimator_.transformer_
    assert features.are_beats_ and features.period_ == (80 if "decimate" in spec else 160)
    assert (predictor.predict(hearts.take(np.arange(40, 60))) == hearts.y[40:]).mean() >= 0.95


def test_rhythm_is_tried_on_cycles_alone(hearts):
    noise = np.random.default_rng(0).normal(size=(60, 500))
    steps = np.sin(np.arange(500) / 4 + 9 * noise[:, :1]) + 0.3 * noise
    sets = (
        hearts,
        *(wf.Dataset(X, hearts.y, rate=100) for X in (steps, noise, noise.cumsum(axis=1))),
    )
    tried = ["rhythm" in default_models(data, "classification")[0] for data in sets]
    assert tried == [True, True, False, False]
