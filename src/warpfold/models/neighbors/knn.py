"""Exact k-nearest-neighbour estimators."""

from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from warpfold.data import Series
from warpfold.distances import Distance, as_distance
from warpfold.distances.elastic import Elastic
from warpfold.distances.search.index import Wanted
from warpfold.models.base import GroupsAreOptional, Model
from warpfold.models.neighbors import voting
from warpfold.models.training import Inputs, TrainingSet
from warpfold.splits.units import units_to_leave_out, with_copies
from warpfold.transforms.validation import check_choice, check_count, check_series, expect


class Neighbors(Model):
    """The training series, and the search among them.

    Results are those of a float64 brute-force search; equal distances go to the lower index.

    Attributes
    ----------
    series_ : Series
        A copy of the training series.
    distance_ : distance
        The distance that is used.
    """

    n_neighbors: int
    weights: str
    n_jobs: int | None
    device: str

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Distances and indices, nearest first. With no X, of each training series to the rest."""
        check_is_fitted(self)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        check_neighbors(k, len(self.series_) - (X is None))
        if X is None:
            rows = np.arange(len(self.series_))
            nearest = self.search(self.series_, Wanted(k, groups=rows, barred=rows))
        else:
            nearest = self.search(self._accept(X), Wanted(k))
        return nearest if return_distance else nearest[1]

    def search(self, queries: Series, wanted: Wanted) -> tuple[np.ndarray, np.ndarray]:
        """The search behind `kneighbors`, which can also look in each class, or bar groups."""
        return self._index.on(self.device).nearest(queries, wanted, self.n_jobs)

    def _keep(self, series: Series, distance: Distance) -> None:
        self._check_parameters(len(series))
        # Copies, so that later changes to the caller's objects leave the model as fitted.
        self.series_ = Series(series.values.copy(), series.offsets, series.n_channels)
        self.distance_ = distance.fit(self.series_)
        self._index = self.distance_.index(self.series_)
        self._index.on(self.device)  # A device that cannot be used is refused now.

    def _check_parameters(self, n_series: int) -> None:
        check_neighbors(self.n_neighbors, n_series)
        check_choice("weights", self.weights, voting.WEIGHTS)

    def _accept(self, X: Any) -> Series:
        if not hasattr(self, "series_"):
            check_is_fitted(self, "series_")
        self._check_parameters(len(self.series_))
        return check_series(self, X, reset=False, allow_complex=self.distance_.takes_complex)

    def _nearest(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Enough to predict: a lone neighbour's distance is left out where that saves time."""
        queries, k = self._accept(X), self.n_neighbors
        return self.search(queries, Wanted(k, winner_only=k == 1))

    def _restore(self) -> None:
        if not isinstance(self.series_, Series) or not isinstance(self.distance_, Distance):
            raise ValueError("the training series or their distance are missing")
        if self.series_.n_channels != self.n_channels_in_:
            raise ValueError("the training series have the wrong number of channels")
        self._check_parameters(len(self.series_))
        self._index = self.distance_.index(self.series_)

    def __getstate__(self) -> dict[str, Any]:
        # The index is laid out for this processor.
        return {name: value for name, value in super().__getstate__().items() if name != "_index"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "distance_" in state:
            self._index = self.distance_.index(self.series_)


def move_to(device: str, model: Any) -> None:
    """Have a model use this GPU, if it is one that searches by an elastic distance."""
    is_search = device != "cpu" and isinstance(model, Neighbors)
    if is_search and isinstance(as_distance(getattr(model, "distance", None)), Elastic):
        model.device = device


def check_neighbors(k: Any, available: int) -> None:
    check_count("n_neighbors", k)
    if k > available:
        raise ValueError(
            f"k={k} neighbours were asked for, but there are only {available} training series "
            f"to pick from (n_samples={available}); lower n_neighbors (k), or add series"
        )


class Voting(ClassifierMixin, Neighbors):
    """Neighbours that vote.

    Attributes
    ----------
    powers_ : list of float
        What calibrates the probabilities. That takes a search, so it is empty until they are first
        asked for.
    """

    def _keep_labels(self, labels: np.ndarray, groups: Any) -> None:
        self.labels_, self._units = labels, units_to_leave_out(groups, len(labels))
        self.powers_: list[float] = []

    def held_out(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The neighbours and each class's nearest, for these training series, in other groups."""
        units = with_copies(self.series_, self._units)
        wanted = Wanted(self.n_neighbors, 1, self.labels_, units, units[rows])
        return self.search(self.series_.take(rows), wanted)

    def _complete(self) -> None:
        if not self.powers_:
            rows = voting.held_out_rows(self.labels_)
            distances, indices = self.held_out(rows)
            labels = self.labels_.take(indices[:, : self.n_neighbors], mode="clip")
            self.powers_[:] = voting.fit_powers(distances, labels, self.weights, self.labels_[rows])

    def _calibration(self) -> dict[str, Any]:
        self._complete()
        return {"powers_": self.powers_}

    def predict(self, X: Any) -> np.ndarray:
        """The majority class. A tied vote goes to the class that holds the nearest neighbour."""
        distances, indices = self._nearest(X)
        labels = self.labels_[indices]
        if self.n_neighbors == 1:
            return self.classes_[labels[:, 0]]
        return self.classes_[voting.vote(distances, labels, len(self.classes_), self.weights)[0]]

    def predict_with_proba(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """`predict` and `predict_proba`, from one search."""
        queries, k = self._accept(X), self.n_neighbors
        distances, indices = self.search(queries, Wanted(k, depth=1, classes=self.labels_))
        self._complete()
        labels = self.labels_[indices[:, :k]]
        winners, proba = voting.probabilities(distances, labels, self.weights, self.powers_)
        return self.classes_[winners], proba

    def predict_proba(self, X: Any) -> np.ndarray:
        """Votes, graded by the distance to each class's nearest series, and calibrated."""
        return self.predict_with_proba(X)[1]

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores that rank as `predict_proba` does; of two classes, positive for `classes_[1]`."""
        proba = self.predict_proba(X)
        return proba[:, 1] - 0.5 if len(self.classes_) == 2 else proba

    def _restore(self) -> None:
        super()._restore()
        expect(self.labels_, np.int64, (len(self.series_),), low=0, high=len(self.classes_) - 1)
        if len(np.unique(self.labels_)) != len(self.classes_):
            raise ValueError("a class has no training series")
        expect(np.array(self.powers_), np.float64, (2,), low=0)


class KNeighbors(GroupsAreOptional, Neighbors):
    """Neighbours under a distance, and in a number, that the user sets.

    Parameters
    ----------
    n_neighbors : int
        How many of the nearest training series count.
    distance : distance or str, optional
        An object such as `DTW(window=0.1)`, or a name such as "euclidean" for its defaults. By
        default it is DTW with no band.
    weights : {"uniform", "distance"}
        Whether neighbours count equally, or by the inverse of their distance.
    """

    _example = "3, wf.DTW(window=0.1)"

    def __init__(
        self,
        n_neighbors: int = 1,
        distance: Distance | str | None = None,
        weights: str = "uniform",
        n_jobs: int | None = None,
        device: str = "cpu",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.distance = distance
        self.weights = weights
        self.n_jobs = n_jobs
        self.device = device

    def set_params(self, **params: Any) -> Self:
        # So that `distance__window` also works where the distance is a name, or the default.
        if any(name.startswith("distance__") for name in params):
            params["distance"] = clone(as_distance(params.get("distance", self.distance)))
        return super().set_params(**params)

    def _check_inputs(self, X: Any) -> Inputs:
        takes_complex = as_distance(self.distance).takes_complex
        return Inputs(check_series(self, X, reset=True, allow_complex=takes_complex))


class KNeighborsClassifier(Voting, KNeighbors):
    """Classifies a series by the vote of the nearest training series.

    The search is exact, and equal distances go to the earlier training series. Values are used as
    given, so put `ZNormalize` or `ChannelScaler` first where scale should not count.
    """

    def _learn(self, training: TrainingSet, labels: np.ndarray) -> None:
        self._keep(training.series, copy(as_distance(self.distance)))
        self._keep_labels(labels, training.groups)

    def backwards(self) -> Self:
        """A copy with the training series in reverse order, so that ties fall the other way."""
        rows = np.arange(len(self.labels_))[::-1]
        return copy(self).fit(self.series_.take(rows), self.classes_[self.labels_[rows]])


class KNeighborsRegressor(RegressorMixin, KNeighbors):
    """Predicts the mean target of the nearest training series.

    The search is exact, and equal distances go to the earlier training series. Values are used as
    given, so put `ZNormalize` or `ChannelScaler` first where scale should not count.

    Attributes
    ----------
    targets_ : ndarray
        The training targets.
    """

    def _learn(self, training: TrainingSet, values: np.ndarray) -> None:
        self._keep(training.series, copy(as_distance(self.distance)))
        self.targets_ = values.copy()

    def predict(self, X: Any) -> np.ndarray:
        """The mean target of each series' neighbours."""
        distances, indices = self._nearest(X)
        return voting.average(distances, self.targets_[indices], self.weights)

    def _restore(self) -> None:
        super()._restore()
        expect(self.targets_, np.float64, (len(self.series_),))
