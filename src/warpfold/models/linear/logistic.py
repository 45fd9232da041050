"""Logistic regression: scikit-learn's, with its penalty chosen on all folds at once."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy

from warpfold.kernels import threads
from warpfold.models.base import MostProbable
from warpfold.models.calibration import one_hot, soft_truth
from warpfold.models.linear.base import Folds, SampleWeigher, centred
from warpfold.models.training import TrainingSet
from warpfold.tracing import softmax
from warpfold.transforms.validation import check_number

# Values of C for features with a mean squared norm of one.
STRENGTHS = np.logspace(-1, 5, 7)
_TUNING_ROWS = 2000
_PAST_THE_BEST = 1.1


class Logistic(NamedTuple):
    """A fitted model: probabilities are the softmax of `features @ weights.T + intercept`."""

    weights: np.ndarray
    intercept: np.ndarray
    C: float


class LogisticClassifier(MostProbable, SampleWeigher):
    """Logistic regression on the standardised samples, with an L2 penalty.

    It suits series in which each sample always means the same, such as spectra or a table of
    features. All series must have one length.

    Parameters
    ----------
    C : float, optional
        The inverse of the penalty, as in scikit-learn. By default it is one of seven, chosen by log
        loss in five-fold cross-validation.
    random_state : int
        Draws the folds.

    Attributes
    ----------
    C_ : float
        The value that is used.
    coef_ : ndarray of shape (n_classes, n_channels, length)
        The weight of each sample, in the data's units.
    intercept_ : ndarray of shape (n_classes,)
        What is added to each class's weighted sum, before the softmax.

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> spectra, y = np.random.default_rng(0).normal(size=(40, 50)), np.arange(40) % 2
    >>> spectra[y == 1, 20:25] += 4  # class 1 has a peak
    >>> wf.LogisticClassifier().fit(spectra[4:], y[4:]).predict(spectra[:4]).tolist()
    [0, 1, 0, 1]
    """

    def __init__(self, C: float | None = None, *, random_state: Any = 0) -> None:
        self.C = C
        self.random_state = random_state

    def _learn(self, training: TrainingSet, labels: np.ndarray) -> None:
        check_number("C", self.C, above=0, optional=True)
        table, centre, gain = centred(self._table(training.series), scale=True)
        with threads.one_library_thread():
            if self.C:
                model = fit_logistic(table, labels, self.C)
            else:
                model = tune_logistic(table, labels, Folds.of(training, labels, self.random_state))
        self._keep(model.weights * gain, model.intercept, centre)
        self.C_ = model.C

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each series' probabilities, with a column for each of `classes_`."""
        return softmax(self._scores(X))

    def choices(self, positions: np.ndarray) -> dict[str, Any]:
        """What was chosen in training."""
        return {} if self.C else {"C": self.C_}


def fit_logistic(
    features: np.ndarray, labels: np.ndarray, C: float, start: np.ndarray | None = None
) -> Logistic:
    """`start` is a guess at scikit-learn's weights, with the intercept as their last column."""
    if not labels.any():
        return Logistic(np.zeros((1, features.shape[1])), np.zeros(1), C)
    from sklearn.linear_model import LogisticRegression  # Slow to import, and only for fitting.

    model = LogisticRegression(max_iter=10_000, warm_start=start is not None)
    if start is not None:
        model.coef_, model.intercept_ = start[:, :-1], start[:, -1]
    # Weights of C do what the parameter C does, which scikit-learn 1.10 renames.
    model.fit(features, labels, sample_weight=np.full(len(labels), C, float))
    contrasts = _contrasts(len(model.classes_))
    return Logistic(contrasts @ model.coef_, contrasts @ model.intercept_, C)


def tune_logistic(
    features: np.ndarray, labels: np.ndarray, folds: Folds, by_fold: np.ndarray | None = None
) -> Logistic:
    """Fit on centred features, with the C that has the least log loss on the folds.

    Features that were learned from the labels need `by_fold`: the same, learned in each fold.
    """
    size = np.einsum("ij,ij->", features, features) / len(features) or 1.0
    rows, folds = folds.sample(_TUNING_ROWS)
    if not labels.any() or not folds.test.any():
        return fit_logistic(features, labels, _short(np.median(STRENGTHS) / size))
    n_classes = labels.max() + 1
    scores, axes = _principal(features[rows]) if by_fold is None else (by_fold[:, rows], None)
    truth = soft_truth(labels[rows], n_classes).T * folds.test[:, None]
    best: tuple[float, float, Any] = np.inf, 1.0, None
    for C, weights, log_proba in _path(scores, one_hot(labels[rows], n_classes), folds, size):
        loss = -(truth * log_proba).sum()
        if loss < best[0]:
            best = loss, C, weights.mean(axis=0)
        elif loss > _PAST_THE_BEST * best[0]:
            break
    _, C, weights = best
    start = None if axes is None else np.c_[weights[:, :-1] @ axes, weights[:, -1]]
    return fit_logistic(features, labels, _short(C), start)


def _short(C: float) -> float:
    """Two digits, so that the value that is reported is the one that was used."""
    return float(f"{C:.2g}")


def _contrasts(n_classes: int) -> np.ndarray:
    """From scikit-learn's rows of weights, of which two classes have one, to a row a class."""
    return np.array([[-0.5], [0.5]]) if n_classes == 2 else np.eye(n_classes)


def _principal(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores on the principal axes, and those axes as rows.

    The turn changes no solution, but leaves no more columns than rows, and those uncorrelated.
    """
    is_wide = features.shape[1] > len(features)
    values, vectors = np.linalg.eigh(features @ features.T if is_wide else features.T @ features)
    kept = values > 1e-10 * values[-1]
    lengths, vectors = np.sqrt(values[kept]), vectors[:, kept]
    if is_wide:
        return vectors * lengths, (vectors / lengths).T @ features
    return features @ vectors, vectors.T


def _path(
    scores: np.ndarray, truth: np.ndarray, folds: Folds, size: float
) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """For each C: every fold's weights, and its `(n_classes, n_series)` log probabilities.

    The folds are solved as one problem, in variables scaled to have about equal curvature.
    """
    design = np.concatenate([scores, np.ones((*scores.shape[:-1], 1))], axis=-1)
    contrasts, train = _contrasts(truth.shape[1]), folds.train[:, None]
    weights = np.zeros((len(train), contrasts.shape[1], design.shape[-1]))
    squares = np.square(design).sum(axis=-2)[..., None, :]

    def times(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        if matrix.ndim == 3:
            return rows @ matrix
        return (rows.reshape(-1, len(matrix)) @ matrix).reshape(*rows.shape[:2], -1)

    def log_proba(weights: np.ndarray) -> np.ndarray:
        logits = contrasts @ times(weights, design.mT)
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def loss(scaled: np.ndarray, steps: np.ndarray, penalty: np.ndarray) -> tuple[float, Any]:
        weights = scaled.reshape(-1, *steps.shape[1:]) * steps
        logs, pull = log_proba(weights), penalty * weights
        slope = times(contrasts.T @ ((np.exp(logs) - truth.T) * train), design) + pull
        return np.vdot(weights, pull) / 2 - np.vdot(truth.T * train, logs), (slope * steps).ravel()

    logs = log_proba(weights)
    for C in STRENGTHS / size:
        # A trace of a penalty keeps the intercept of a class that a fold lacks finite.
        penalty = np.append(np.full(scores.shape[-1], 1 / C), 1e-6)
        doubt = (np.exp(logs) * -np.expm1(logs) * train).mean(axis=(1, 2), keepdims=True)
        steps = np.broadcast_to((penalty + doubt * squares) ** -0.5, weights.shape)
        options = {"ftol": 1e-4, "gtol": 0, "maxiter": 50}
        start = (weights / steps).ravel()
        solution = scipy.optimize.minimize(
            loss, start, (steps, penalty), "L-BFGS-B", jac=True, options=options
        )
        weights = solution.x.reshape(weights.shape) * steps
        yield C, weights, (logs := log_proba(weights))
