import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import log_loss

from warpfold.models.features.calibration import (
    calibrated_losses,
    fair_rows,
    fit_sharpness,
    fit_weights,
    one_hot,
)


def drawn(factors, n=20_000):
    """Members' scores, and labels drawn from the softmax of their weighted sum."""
    rng = np.random.default_rng(0)
    scores = rng.random((len(factors), n, 3))
    logits = np.tensordot(factors, scores, 1)
    return scores, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def test_the_true_sharpness_is_found():
    scores, labels = drawn([6])
    assert fit_sharpness(scores[0], labels) == pytest.approx(6, rel=0.03)


def test_the_true_weights_are_found():
    assert fit_weights(*drawn([5, 2, 0])) == pytest.approx([5, 2, 0], abs=0.15)


def test_losses_are_log_losses_whatever_the_scale_of_the_scores():
    (scores,), labels = drawn([6])
    candidates = np.array([scores, scores / 5])
    losses = calibrated_losses(candidates, one_hot(labels, 3), np.arange(len(labels)))
    expected = log_loss(labels, softmax(6 * scores, axis=1), normalize=False)
    assert losses == pytest.approx([expected] * 2, rel=0.002)


def test_a_perfect_record_on_eight_series_gives_laplace_s_nine_in_ten():
    labels = np.arange(8) % 2
    sharpness = fit_sharpness(one_hot(labels, 2), labels)
    assert softmax([sharpness, 0])[0] == pytest.approx(0.9, abs=1e-3)


def test_a_class_that_leaves_with_its_group_does_not_count():
    labels = np.array([0, 0, 1, 1, 2, 2])
    assert list(fair_rows(labels, np.array([0, 1, 2, 2, 0, 3]))) == [1, 1, 0, 0, 1, 1]
    assert fair_rows(labels, labels).all()
