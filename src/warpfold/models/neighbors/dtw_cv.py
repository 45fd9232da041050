"""1-NN DTW that learns its band by leave-one-out (Ratanamahatana and Keogh 2005)."""

import numpy as np

from warpfold.distances import DTW
from warpfold.models.neighbors.band import Limits, accuracy_by_radius
from warpfold.models.neighbors.knn import Voting
from warpfold.models.training import TrainingSet
from warpfold.splits.units import with_copies


class DTWClassifierCV(Voting):
    """The nearest neighbour under DTW, with a band that is learned from the training series.

    Every radius is scored exactly, by leaving out one series, or group, at a time. The time grows
    with the square of both the number of series and their length.

    Parameters
    ----------
    cost : {"squared", "absolute"}
        "squared" gives the root of the summed squared differences, and "absolute" the sum of the
        absolute differences.

    Attributes
    ----------
    radius_ : int
        The smallest of the best radii, in samples.
    loo_accuracy_ : ndarray
        The accuracy at each radius, from 0 to the longest length less one. Its peak chose the
        radius, and so is optimistic: use `compare` for a figure to report.
    """

    n_neighbors = 1
    weights = "uniform"
    _example = ""

    def __init__(
        self, cost: str = "squared", n_jobs: int | None = None, device: str = "cpu"
    ) -> None:
        self.cost = cost
        self.n_jobs = n_jobs
        self.device = device

    def _learn(self, training: TrainingSet, labels: np.ndarray) -> None:
        groups = with_copies(training.series, training.groups)
        self.loo_accuracy_ = accuracy_by_radius(
            training.cache, labels, groups, self.cost, Limits(), self.n_jobs, self.device
        )
        self.radius_ = int(self.loo_accuracy_.argmax())
        self._keep(training.series, DTW(radius=self.radius_, cost=self.cost))
        self._keep_labels(labels, groups)
