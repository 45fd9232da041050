"""Learning DTW's band: on all the training series, or on as much as is practical."""

import math
from typing import Any, NamedTuple

import numpy as np

from warpfold.data import DataError, Series
from warpfold.distances.search.radii import right_at_every_radius
from warpfold.models.base import Shape
from warpfold.models.fold_cache import FoldCache
from warpfold.splits.plans import stratified_sample
from warpfold.splits.units import check_groups, numbered

# Of comparing all pairs with the widest band. With nothing pruned, some 20 seconds of one core,
# and 90 where the series are too long, or have too many channels, for int16.
MOST_CELLS = 250_000_000_000
FEWEST_SERIES = 100
_CELL_SECONDS = 4e-11


class Limits(NamedTuple):
    """The most series, and the widest radius, that a band is learned with. None is no limit."""

    sample: int | None = None
    widest: int | None = None

    @classmethod
    def practical(cls, n_series: int, length: float, n_channels: int) -> "Limits":
        """Fewer series first, and then narrower bands."""
        sample = max(_rounded(math.sqrt(MOST_CELLS / n_channels) / length), FEWEST_SERIES)
        width = MOST_CELLS / (min(sample, n_series) ** 2 * length * n_channels)
        # A radius is half of a width, and series that need a limit cost four times as much a cell.
        return cls(
            sample if sample < n_series else None, _rounded(width / 8) if width < length else None
        )

    def sentence(self) -> str:
        limits = [f"on a sample of up to {self.sample:,} series"] if self.sample else []
        limits += [] if self.widest is None else [f"among radii up to {self.widest:,}"]
        return f"The band was learned {' and '.join(limits)}; the option sample sets another limit."


def dtw_seconds(shape: Shape, radius: float) -> float:
    """For one pair in this band, with nothing pruned."""
    return _CELL_SECONDS * shape.values * min(shape.length, 2 * radius + 1 + shape.spread)


def _rounded(number: float) -> int:
    """Down to two digits, so that training parts of nearly one size get the same."""
    unit = 10 ** max(len(str(int(number))) - 2, 0)
    return int(number) // unit * unit


def accuracy_by_radius(
    cache: FoldCache,
    labels: np.ndarray,
    groups: Any,
    cost: str,
    limits: Limits,
    n_jobs: int | None,
    device: str = "cpu",
) -> np.ndarray:
    """The accuracy of 1-NN DTW when each training series, or group, is left out in turn."""
    units = _units(groups, len(labels))
    if limits == Limits() and (shared := _with_all_folds(cache, cost, device)) is not None:
        return shared[: cache.series.lengths.max()]
    cache = FoldCache.alone(cache.series) if limits == Limits() else cache.for_learning()
    labels, units = labels[cache.common_positions], units[cache.common_positions]
    rows = np.sort(
        stratified_sample(labels, limits.sample or len(labels), np.random.default_rng(0))
    )
    labels, units = np.unique_inverse(labels[rows])[1], np.unique_inverse(units[rows])[1]

    def search(n_threads: int | None) -> np.ndarray:
        left_out = units if units.any() else np.arange(len(rows))
        series = cache.take(cache.common_rows[rows])
        return _accuracies(series, labels, left_out[None], cost, limits.widest, n_threads, device)[
            0
        ]

    return cache.once(["band", cost, limits, labels, units], search, n_jobs)


def _units(groups: Any, n_series: int) -> np.ndarray:
    units = np.arange(n_series) if groups is None else numbered(check_groups(groups, n_series))
    if not units.any():
        raise DataError(
            "the band cannot be learned from 1 sample or one group, since none is left to "
            "compare it with; add series of other groups, or set a window"
        )
    return units


def _with_all_folds(cache: FoldCache, cost: str, device: str) -> np.ndarray | None:
    """From one search for all folds, where that is less work than one for each."""
    if (shared := cache.all_folds) is None:
        return None
    folds, count = shared.folds, len(cache.pool)
    sizes = [len(fold) for fold in folds]
    if 2 * min(sizes) < count or 1.5 * count**2 > sum(size * size for size in sizes):
        return None

    def search() -> np.ndarray:
        groups, y = np.full((len(folds), count), -1), np.zeros(count, folds[0].y.dtype)
        for units, fold in zip(groups, folds, strict=True):
            units[fold.cache.rows], y[fold.cache.rows] = _units(fold.groups, len(fold)), fold.y
        return _accuracies(
            cache.pool, np.unique_inverse(y)[1], groups, cost, None, shared.n_jobs, device
        )

    position = [fold.cache.rows is cache.rows for fold in folds].index(True)
    return shared.once([cache.steps, "band", cost], search)[position]


def _accuracies(
    series: Series,
    labels: np.ndarray,
    groups: np.ndarray,
    cost: str,
    widest: Any,
    n_jobs: Any,
    device: str,
) -> np.ndarray:
    last = int(series.lengths.max()) - 1
    widest = last if widest is None else min(widest, last)
    right = right_at_every_radius(series, labels, groups, cost, widest, n_jobs, device)
    return right / (groups >= 0).sum(axis=1, keepdims=True)
