import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import warpfold as wf
from tests.naive import features as naive
from warpfold.features import convolution

SMALL = [
    wf.MiniRocket(500, random_state=0),
    wf.MultiRocket(168, random_state=0),
    wf.Hydra(4, random_state=0),
    wf.Quant(),
]
each_map = pytest.mark.parametrize("transformer", SMALL, ids=lambda each: type(each).__name__)
shapes = given(
    lengths=st.lists(st.integers(1, 45), min_size=1, max_size=4),
    channels=st.sampled_from([1, 1, 2, 11]),
    seed=st.integers(0, 99),
)


def walks(lengths, channels=1, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(channels, length)).cumsum(axis=1) for length in lengths]


def assert_nearly_all_close(ours, expected):
    """Rounding may move a rare response across its bias, or past a rival."""
    assert ours.shape == expected.shape
    assert np.isclose(ours, expected, atol=1e-3).mean() > 0.995


@pytest.mark.parametrize(
    ("kind", "n_kernels", "n_poolings"), [(wf.MiniRocket, 1200, 1), (wf.MultiRocket, 168, 4)]
)
@settings(max_examples=10)
@shapes
def test_rockets_equal_their_twin(kind, n_kernels, n_poolings, lengths, channels, seed):
    fitted = kind(n_kernels, random_state=seed).fit(walks([20, 36, 40], channels))
    X = walks(lengths, channels, seed + 1)
    expected = np.array([naive.rocket(fitted, x, n_poolings) for x in X])
    assert_nearly_all_close(fitted.transform(X), expected)


@settings(max_examples=15)
@shapes
def test_hydra_equals_its_twin(lengths, channels, seed):
    fitted = wf.Hydra(4, random_state=seed).fit(walks([20, 36, 40], channels))
    X = walks(lengths, channels, seed + 1)
    assert_nearly_all_close(fitted.transform(X), np.array([naive.hydra(fitted, x) for x in X]))


@settings(max_examples=20)
@given(st.integers(1, 140), st.integers(1, 2), st.integers(1, 6), st.integers(1, 5))
def test_quant_equals_its_twin(length, channels, depth, divisor):
    X = walks([length] * 2, channels)
    fitted = wf.Quant(depth, divisor).fit(X)
    np.testing.assert_allclose(fitted.transform(X)[1], naive.quant(fitted, X[1]), atol=1e-4)


def distinct_intervals(n):
    """Dempster, Schmidt and Webb (2024), "Intervals": 4 * 2^(d - 1) - 2 - d of them.

    Where the finest are under 1.5 samples long, some shifted ones coincide with their neighbours.
    The finest level then holds every single sample, and two pairs for each sample to spare.
    """
    depth = min(6, int(np.log2(n)) + 1)
    finest = 2 ** (depth - 1)
    in_the_paper = 4 * finest - 2 - depth
    if n >= 1.5 * finest:
        return in_the_paper
    return in_the_paper - (2 * finest - 1) + max(finest, 2 * n - finest - 1)


def test_quant_has_each_interval_of_the_paper_once():
    assert [distinct_intervals(n) for n in (6, 24, 32, 47, 48, 500)] == [11, 57, 89, 118, 120, 120]
    for n in range(3, 101):
        one_quantile_each = wf.Quant(divisor=n).fit(walks([n]))
        views = n, n - 1, n - 2, n // 2 + 1
        assert one_quantile_each.n_features_out_ == sum(map(distinct_intervals, views))


def test_default_sizes_are_those_of_the_papers():
    X = walks([150] * 2)
    widths = [
        kind().fit_transform(X).shape[1] for kind in (wf.MiniRocket, wf.MultiRocket, wf.Hydra)
    ]
    assert widths == [9_996, 49_728, 5 * 64 * 8 * 2]


def test_biases_are_quantiles_of_the_training_responses():
    fitted = wf.MiniRocket(2000, random_state=0).fit(X := walks([200]))
    counts = np.repeat(fitted.banks_[0]["n_biases"], 84)
    level, index = np.divmod(np.arange(len(counts)), 84)
    whole = np.repeat((level + index) % 2 == 0, counts)
    levels = np.arange(1, counts.sum() + 1) * (1 + 5**0.5) / 2 % 1
    np.testing.assert_allclose(fitted.transform(X)[0, whole], 1 - levels[whole], atol=0.011)


@each_map
def test_a_series_is_unaffected_by_its_batch_and_the_threads(transformer):
    X = walks(np.random.default_rng(0).integers(1, 90, 70), channels=2)
    fitted = clone(transformer).fit(X)
    together = fitted.transform(X)
    np.testing.assert_array_equal(together[:9], np.vstack([fitted.transform([x]) for x in X[:9]]))
    np.testing.assert_array_equal(
        together, clone(transformer).set_params(n_jobs=3).fit_transform(X)
    )


@each_map
@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e200, 0), (1, 1e9)])
def test_a_channel_s_unit_and_origin_do_not_matter(transformer, scale, offset):
    X = np.array(walks([50] * 6, channels=2))
    changed = X * [[scale], [1]] + [[offset], [0]]
    assert_nearly_all_close(
        clone(transformer).fit_transform(changed), clone(transformer).fit_transform(X)
    )


@each_map
def test_constant_training_series_and_huge_queries_give_finite_features(transformer):
    fitted = clone(transformer).fit(np.ones((3, 20)))
    assert np.isfinite(fitted.transform(np.array(walks([20] * 3)) * 1e100)).all()


@pytest.mark.parametrize(
    "transformer",
    [wf.MiniRocket(0), wf.MultiRocket(1.5), wf.Hydra("a"), wf.Quant(0), wf.Quant(6, -1)],
)
def test_a_bad_size_is_named(transformer):
    with pytest.raises(ValueError, match=r"(n_kernels|n_groups|depth|divisor)=.* whole number"):
        transformer.fit(np.ones((3, 20)))


@each_map
def test_scikit_learn_checks(transformer):
    check_estimator(transformer, on_skip=None)


def test_results_do_not_depend_on_the_number_of_lanes():
    code = (
        "import numpy as np, warpfold as wf;"
        "X = [np.random.default_rng(n).normal(size=(2, n)) for n in [*range(10, 50), 5000]];"
        "print(wf.MultiRocket(84, random_state=0).fit_transform(X).tolist())"
    )
    narrow = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    output = subprocess.check_output([sys.executable, "-c", code], env=narrow)
    X = [np.random.default_rng(n).normal(size=(2, n)) for n in [*range(10, 50), 5000]]
    expected = wf.MultiRocket(84, random_state=0).fit_transform(X)
    assert np.isclose(json.loads(output), expected, atol=1e-4).mean() > 0.999


each_convolution = pytest.mark.parametrize(
    "transformer", SMALL[:3], ids=lambda each: type(each).__name__
)


@each_convolution
@settings(max_examples=8)
@given(st.integers(2, 2300), st.sampled_from([1, 3]), st.integers(0, 99))
def test_lanes_of_time_give_the_features_of_lanes_of_series(transformer, length, channels, seed):
    fitted = clone(transformer).fit(walks([1500] * 2, channels))
    X = walks([length, 1024 + length], channels, seed)
    X[1][:, length // 2 : length] = 0
    expected = fitted.transform(X)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(convolution, "LONG", 1)
        np.testing.assert_allclose(fitted.transform(X), expected, rtol=1e-4, atol=1e-4)


@each_convolution
def test_a_long_series_is_unaffected_by_its_batch_and_the_threads(transformer):
    X = walks([70_000, 30, 4096, 4095, 66_000], channels=2)
    fitted = clone(transformer).fit(X)
    alone = np.vstack([fitted.transform([x]) for x in X])
    np.testing.assert_array_equal(fitted.set_params(n_jobs=3).transform(X), alone)


def test_biases_from_parts_of_a_long_series_are_its_quantiles():
    X = np.random.default_rng(0).normal(size=(1, 2, 50_000)) * np.linspace(1, 3, 50_000)
    fitted = wf.MiniRocket(840, random_state=0).fit(X)
    levels = np.arange(1, 841) * (1 + 5**0.5) / 2 % 1
    whole = np.add(*np.divmod(np.arange(840), 84)) % 2 == 0
    np.testing.assert_allclose(fitted.transform(X)[0, whole], 1 - levels[whole], atol=0.04)


@pytest.mark.parametrize("length", [1, 2, 3, 9, 47, 128, 131, 600, 2500])
@pytest.mark.parametrize(("depth", "divisor"), [(6, 4), (1, 1), (9, 7)])
def test_quantiles_are_numpys_to_the_last_bit(length, depth, divisor):
    X = np.random.default_rng(length).normal(size=(4, 3, length)).cumsum(axis=2)
    X[0], X[1] = 0.1, X[1].round()
    quant = wf.Quant(depth, divisor).fit(X)
    np.testing.assert_array_equal(quant.transform(X), quant._traced(X))


@pytest.mark.parametrize(("channels", "length"), [(1, 1), (1, 9), (3, 128), (11, 301)])
def test_a_lone_series_gets_the_bits_that_it_would_among_many(channels, length):
    X = np.random.default_rng(0).normal(size=(20, channels, length)).cumsum(axis=2)
    model = wf.MiniRocketClassifier(840, random_state=0).fit(X, np.arange(20) % 3)
    alone = [model.decision_function(x[None])[0] for x in X]
    np.testing.assert_array_equal(alone, model.decision_function(X))
