"""1-NN DTW that learns its band."""

from typing import Any, Self

import numpy as np

from warpfold.data import DataError
from warpfold.distances import DTW
from warpfold.distances.search.radii import right_at_every_radius
from warpfold.models.base import check_labels
from warpfold.models.neighbors.knn import Voting
from warpfold.representations.validation import check_series


class DTWClassifierCV(Voting):
    """1-NN DTW with the radius that does best under leave-one-out on the training series.

    `loo_accuracy_` holds the exact accuracy at every radius from 0 to the longest length less
    one, and `radius_` is the smallest of the best. Given `groups`, each is left out whole.
    """

    n_neighbors = 1
    weights = "uniform"

    def __init__(self, cost: str = "squared", n_jobs: int | None = None) -> None:
        self.cost = cost
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        series = check_series(self, X, reset=True)
        self.labels_ = check_labels(self, y, len(series))
        units = np.arange(len(series)) if groups is None else np.unique_inverse(groups)[1]
        if units.shape != self.labels_.shape:
            raise DataError(f"X has {len(series)} series but groups has shape {units.shape}")
        if not units.any():
            raise DataError(
                "the band cannot be learned from 1 sample or one group, since none is left to "
                "compare it with; add series of other groups, or set a window"
            )
        right = right_at_every_radius(series, self.labels_, units, self.cost, self.n_jobs)
        self.loo_accuracy_ = right / len(series)
        self.radius_ = int(right.argmax())
        self._keep(series, DTW(radius=self.radius_, cost=self.cost))
        self._keep_groups(groups)
        return self
