"""One neighbour search that serves every fold, repeat and k."""

from typing import Any

import numpy as np
from sklearn.base import clone

from warpfold.distances import as_distance
from warpfold.distances.search.index import Wanted
from warpfold.kernels.elastic.top_k import NOBODY
from warpfold.models.neighbors import voting
from warpfold.models.neighbors.knn import KNeighborsClassifier, KNeighborsRegressor, check_neighbors

# Of ten folds, one removes a class's whole list about once in a thousand times.
CLASS_DEPTH = 3

Lists = tuple[np.ndarray, np.ndarray]


class SharedNeighbors:
    """Predicts as `knn` would if it were refitted on any part of X.

    Each series keeps a few more neighbours than it needs. Where a fold removes too many of
    them, that series alone is searched again. Give `groups` if folds will hold whole groups.
    """

    def __init__(self, knn: Any, X: Any, y: Any, groups: Any = None) -> None:
        self.knn = clone(knn).fit(X, y)
        self.labels = getattr(self.knn, "labels_", None)
        count = len(self.knn.series_)
        self.groups = np.arange(count) if groups is None else np.unique_inverse(groups)[1]
        self.size = min(count, knn.n_neighbors * 3 // 2 + 3)
        self._lists: dict[bool, Lists] = {}

    @staticmethod
    def applies(knn: Any) -> bool:
        plain = type(knn) in (KNeighborsClassifier, KNeighborsRegressor)
        return plain and not as_distance(knn.distance).learns

    def predict(
        self, train: np.ndarray, test: np.ndarray, n_neighbors: int | None = None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Predictions for `test`, and probabilities of the classes in `train`, which ascends."""
        knn, k = self.knn, n_neighbors or self.knn.n_neighbors
        check_neighbors(k, len(train))
        distances, indices = self._neighbors(train, np.asarray(test), k)
        if self.labels is None:
            return voting.average(distances, knn.targets_[indices], knn.weights), None
        present = np.bincount(self.labels[train], minlength=len(knn.classes_)) > 0
        labels = (present.cumsum() - 1)[self.labels[indices[:, :k]]]
        winners, votes = voting.vote(distances[:, :k], labels, present.sum(), knn.weights)
        proba = voting.grade(winners, votes, np.ascontiguousarray(distances[:, k:][:, present]))
        return knn.classes_[present][winners], proba

    def _neighbors(self, train: np.ndarray, test: np.ndarray, k: int) -> Lists:
        """The k nearest in `train`, then the distance to the nearest of each class."""
        kept = np.zeros(len(self.groups) + 1, bool)
        kept[train] = kept[-1] = True  # The last stands for the end of a complete list.
        shares_groups = bool(np.isin(self.groups[test], self.groups[train], kind="table").any())
        distances, indices = (table[test] for table in self._search(shares_groups))
        usable = kept[indices]
        places = np.argsort(~usable[:, : self.size], axis=1, kind="stable")[:, :k]
        places = np.pad(places, [(0, 0), (0, k - self.size)]) if k > self.size else places
        known = (usable & (indices >= 0))[:, : self.size].sum(axis=1) >= k
        if self.labels is not None:
            by_class = usable[:, self.size :].reshape(len(test), -1, CLASS_DEPTH)
            firsts = np.arange(self.size, usable.shape[1], CLASS_DEPTH) + by_class.argmax(axis=2)
            places = np.hstack([places, firsts])
            known &= by_class.any(axis=2).all(axis=1)
        rows = np.arange(len(test))[:, None]
        distances, indices = distances[rows, places], indices[rows, places]
        if not known.all():
            again = test[~known]
            barred = np.zeros(len(again))
            wanted = Wanted(k, int(self.labels is not None), self.labels, kept[:-1], barred)
            found = self.knn.search(self.knn.series_.take(again), wanted)
            distances[~known], indices[~known] = found
        return distances, indices

    def _search(self, own_group: bool) -> Lists:
        """Every series' lists, with or without its own group. Empty places have index -1."""
        if own_group not in self._lists:
            depth = 0 if self.labels is None else CLASS_DEPTH
            barred = None if own_group else self.groups
            wanted = Wanted(self.size, depth, self.labels, self.groups, barred)
            distances, indices = self.knn.search(self.knn.series_, wanted)
            self._lists[own_group] = distances, np.where(indices == NOBODY, -1, indices)
        return self._lists[own_group]
