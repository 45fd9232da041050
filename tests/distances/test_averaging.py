import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import warpfold as wf
from warpfold.data import DataError, as_series
from warpfold.distances.averaging import _Aligner


@given(
    seed=st.integers(0, 999),
    count=st.sampled_from([1, 3, 40]),
    n_channels=st.integers(1, 3),
    spread=st.sampled_from([1, 6]),
    radius=st.sampled_from([0, 2, 99]),
)
def test_a_round_is_the_mean_along_each_pair_s_own_path(seed, count, n_channels, spread, radius):
    rng = np.random.default_rng(seed)
    X = [rng.normal(size=(n_channels, n)) for n in 7 + rng.integers(spread, size=count)]
    aligner = _Aligner(as_series(X), wf.DTW(radius=radius if spread == 1 else 99), 7, None)
    distance = wf.DTW(radius=radius if spread == 1 else 99)
    centre, met = rng.normal(size=(n_channels, 7)), [[] for _ in range(7)]
    for x in X:
        for i, j in distance.path(centre, x):
            met[i].append(x[:, j])
    cost, found = next(aligner.descend(aligner.standard(centre)))
    assert cost * aligner.scale**2 == pytest.approx(sum(distance(centre, x) ** 2 for x in X), 1e-4)
    expected = np.transpose([np.mean(own, axis=0) for own in met])
    assert_allclose(found.T * aligner.scale + aligner.level, expected, atol=1e-4)


def test_it_keeps_the_peak_that_a_mean_blurs_at_any_offset_and_threads():
    time = np.arange(80)
    X = np.exp(-(((time - np.random.default_rng(0).uniform(25, 55, (70, 1))) / 3) ** 2))
    found = wf.barycenter(X)
    assert found.shape == (80,) and X.mean(axis=0).max() < 0.3 and found.max() > 0.9
    costs = np.square(wf.pairwise([found, *X], X)).sum(axis=1)
    assert costs[0] < costs[1:].min()
    assert_array_equal(wf.barycenter(X, n_jobs=2), found)
    assert_allclose(wf.barycenter(X[:, None] + 1e6)[0] - 1e6, found, atol=0.02)
    assert_allclose(wf.barycenter(X, window=0), X.mean(axis=0), atol=1e-6)


def test_a_band_too_wide_to_hold_is_refused():
    with pytest.raises(DataError, match="narrower window"):
        wf.barycenter(np.zeros((2, 20_000)))


def test_one_series_is_its_own_average_and_at_no_distance():
    assert_allclose(wf.barycenter([[1.0, 3, 2]]), [1, 3, 2], atol=1e-6)
    assert wf.pairwise([[1.0, 3, 2]]).tolist() == [[0]]
