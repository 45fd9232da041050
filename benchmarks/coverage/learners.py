"""Learners that predict all folds at once. Each scores every class, or predicts the target."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax


def nearest_neighbour(X, y, rows, split, trains):
    """Scores of `rows`, each fitted on the training part `trains[split]`."""
    used = np.flatnonzero(trains.any(axis=0))
    tested, again = np.unique(rows, return_inverse=True)
    distances = cdist(X[tested], X[used])[again]
    distances[~trains[:, used][split]] = np.inf
    if y.dtype.kind == "f":
        return y[used][distances.argmin(axis=1)][:, None]
    reach = [distances[:, y[used] == k].min(axis=1, initial=1e9) for k in range(y.max() + 1)]
    return _probabilities(-4 * np.log(np.transpose(reach) + 1e-9))


def ridge(X, y, rows, split, trains):
    """As `nearest_neighbour`, for a ridge with a penalty of a tenth of the variance."""
    used = np.flatnonzero(trains.any(axis=0))
    X = X - X[used].mean(axis=0)
    penalty = np.diag([*[0.1 * np.square(X[used]).sum() / X.shape[1]] * X.shape[1], 0])
    X = np.c_[X, np.ones(len(X))]
    targets = y[:, None] if y.dtype.kind == "f" else np.eye(y.max() + 1)[y]
    parts = (trains[:, used, None] * X[used]).swapaxes(1, 2)
    weights = np.linalg.solve(parts @ X[used] + penalty, parts @ targets[used])
    outputs = np.einsum("if,ifk->ik", X[rows], weights[split])
    return outputs if y.dtype.kind == "f" else _probabilities(3 * outputs)


def _probabilities(scores):
    return 0.998 * softmax(scores, axis=1) + 0.002 / scores.shape[1]


LEARNERS = {"1-NN": nearest_neighbour, "ridge": ridge}
