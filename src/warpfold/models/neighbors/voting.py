"""From lists of neighbours to predictions and graded class scores."""

import numpy as np

WEIGHTS = ("uniform", "distance")
# What the distance terms of all classes add up to: just short of one vote.
DISTANCE_TERM = 0.99
_TIE_BREAK = 1e-12


def _closeness(distances: np.ndarray) -> np.ndarray:
    """Inverse distances, with each row's nearest at 1. An exact match leaves the others at 0."""
    nearest = distances.min(axis=1, keepdims=True)
    return np.divide(nearest, distances, out=np.ones_like(distances), where=distances > nearest)


def weigh(distances: np.ndarray, weights: str) -> np.ndarray:
    """Each neighbour's vote. The votes of k neighbours add up to k."""
    if weights == "uniform":
        return np.ones_like(distances)
    closeness = _closeness(distances)
    return closeness * (distances.shape[1] / closeness.sum(axis=1, keepdims=True))


def average(distances: np.ndarray, targets: np.ndarray, weights: str) -> np.ndarray:
    return (weigh(distances, weights) * targets).mean(axis=1)


def vote(
    distances: np.ndarray, labels: np.ndarray, n_classes: int, weights: str
) -> tuple[np.ndarray, np.ndarray]:
    """The winning classes and all votes. A tie goes to the class with the nearest neighbour."""
    rows = np.arange(len(labels))
    places = (rows[:, None] * n_classes + labels).ravel()
    votes = np.bincount(places, weigh(distances, weights).ravel(), len(rows) * n_classes)
    winners = labels[rows, votes[places].reshape(labels.shape).argmax(axis=1)]
    return winners, votes.reshape(-1, n_classes)


def grade(winners: np.ndarray, votes: np.ndarray, class_distances: np.ndarray) -> np.ndarray:
    """Votes plus a term for each class's nearest series, as probabilities that the winner tops."""
    closeness = _closeness(class_distances)
    behind = votes.max(axis=1, keepdims=True) - votes
    # Weighted votes can differ by less than one, and the term must not reverse them.
    room = np.where(behind > 0, behind, 1).min(axis=1, keepdims=True, initial=1)
    scores = votes + closeness * (DISTANCE_TERM * room / closeness.sum(axis=1, keepdims=True))
    scores[np.arange(len(winners)), winners] *= 1 + _TIE_BREAK
    return scores / scores.sum(axis=1, keepdims=True)
