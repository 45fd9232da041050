from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeCV
from threadpoolctl import threadpool_info, threadpool_limits

from tests.naive import features as naive
from warpfold.models.features import ridge


def fit(features, targets, groups, n_jobs):
    return ridge.fit_ridge(features, targets, groups, ridge.squared_errors, n_jobs)


def problem(n, width, seed=0):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(n, width)) / width**0.5
    features = (features - features.mean(axis=0)).astype(np.float32)
    return features, features @ rng.normal(size=(width, 2)) + 0.3 * rng.normal(size=(n, 2)) + 1


@given(st.integers(6, 30), st.integers(2, 60), st.integers(2, 30), st.integers(0, 99))
def test_solution_and_held_out_predictions_equal_refitting(n, width, n_groups, seed):
    features, targets = problem(n, width, seed)
    groups = np.r_[0, 1, np.random.default_rng(seed).integers(n_groups, size=n - 2)]
    fitted = fit(features, targets, groups, None)
    weights, intercept = naive.ridge(features, targets, fitted.penalty)
    held_out = naive.ridge_held_out(features, targets, groups, fitted.penalty)
    np.testing.assert_allclose(fitted.weights, weights, atol=5e-3)
    np.testing.assert_allclose(fitted.intercept, intercept, atol=1e-3)
    np.testing.assert_allclose(fitted.held_out, held_out, atol=5e-3)


@pytest.mark.parametrize(("n", "width"), [(40, 300), (300, 40), (80, 80)])
def test_the_penalty_is_scikit_learn_s(n, width):
    features, targets = problem(n, width)
    expected = RidgeCV(alphas=ridge.PENALTIES).fit(features.astype(float), targets).alpha_
    assert fit(features, targets, np.arange(n), None).penalty == expected


def test_a_lone_group_is_left_out_one_row_at_a_time():
    features, targets = problem(20, 30)
    alone = fit(features, targets, np.zeros(20, int), None)
    singly = fit(features, targets, np.arange(20), None)
    np.testing.assert_array_equal(alone.held_out, singly.held_out)


def test_many_rows_are_solved_exactly_and_alike_on_any_threads():
    features, targets = problem(1100, 200)
    groups = np.arange(1100) % 7
    with threadpool_limits(1):
        fitted = fit(features, targets, groups, 1)
        held_out = naive.ridge_held_out(features, targets, groups, fitted.penalty)
    np.testing.assert_allclose(fitted.held_out, held_out, atol=1e-3)
    with threadpool_limits(2):
        threaded = fit(features, targets, groups, 3)
    for ours, theirs in zip(fitted, threaded, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_rounding_cannot_break_the_factorisation_of_many_equal_rows(monkeypatch):
    monkeypatch.setattr(ridge, "PENALTIES", [1e-6])  # As the smallest is at ten thousand rows.
    rng = np.random.default_rng(0)
    patterns = problem(20, 3)[0] @ problem(3, 100)[0]
    features = patterns[np.arange(1100) % 20]
    targets = features @ rng.normal(size=(100, 1))
    fitted = fit(features, targets, np.arange(1100), None)
    np.testing.assert_allclose(fitted.held_out, targets, atol=1e-3)


def test_a_step_is_the_ridge_on_the_residuals():
    features, targets = problem(30, 50)
    start, offset = np.ones((50, 2), np.float32), np.array([3.0, -1.0])
    earlier = ridge.Solution(start, offset, penalty=0.1, held_out=None)
    weights, intercept, *_ = ridge.refine_ridge(features, targets, earlier, None)
    step, shift = naive.ridge(features, targets - features @ start - offset, 0.1)
    np.testing.assert_allclose(weights, start + step, atol=1e-4)
    np.testing.assert_allclose(intercept, offset + shift, atol=1e-4)


def test_overlapping_fits_leave_the_blas_threads_as_they_were():
    features, targets = problem(100, 100)
    with threadpool_limits(2), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        list(pool.map(lambda _: fit(features, targets, np.arange(100), 1), range(12)))
        assert threadpool_info() == before
