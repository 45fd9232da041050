"""QUANT (Dempster, Schmidt and Webb 2024)."""

from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.features.base import FeatureMap, fill_in_batches
from warpfold.kernels.features.quantiles import Plan, fill_quantiles
from warpfold.transforms.resample import at_ranks, resample, typical_length
from warpfold.transforms.validation import check_count

# Beyond this length, sorting each interval is quicker than dealing out one sort.
_LONGEST_DEALT = 2048


class Quant(FeatureMap):
    """Quantiles of fixed intervals of each channel, as features for trees (Dempster et al. 2024).

    They are taken of the series, its first and second differences, and its spectrum. Each level of
    intervals is repeated half an interval later, and intervals that then coincide count once.
    `QuantClassifier` and `QuantRegressor` add the trees.

    Parameters
    ----------
    depth : int
        Levels of intervals: the whole series, its halves, their halves, and so on. A short series
        has fewer, down to single samples.
    divisor : int
        An interval has one quantile for every so many samples, rounded up.
    <n_jobs>

    Attributes
    ----------
    <n_features_out_>
    <centre_, spread_>
    length_ : int
        The median training length. Series of other lengths are resampled to it.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> data = generate(10, 32)
    >>> wf.Quant().fit_transform(data.X).shape
    (10, 324)
    """

    def __init__(self, depth: int = 6, divisor: int = 4, *, n_jobs: int | None = None) -> None:
        self.depth = depth
        self.divisor = divisor
        self.n_jobs = n_jobs

    def _learn(self, series: Series) -> int:
        self.length_ = typical_length(series)
        return self._checked_width()

    def _checked_width(self) -> int:
        check_count("depth", self.depth, high=16)
        check_count("divisor", self.divisor)
        check_count("length_", self.length_)
        return self.n_channels_in_ * sum(
            len(starts) * (1 + (width - 1) // self.divisor)
            for length in _view_lengths(self.length_)
            for width, starts in _intervals(length, self.depth)
        )

    def reduce(
        self, series: Series, step: Callable, out: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        def describe(some: Series) -> np.ndarray:
            block = resample(some, self.length_).block()
            if self.length_ > _LONGEST_DEALT:
                return step(self._traced(block))
            features = np.empty((len(block), self.n_features_out_), np.float32)
            plans = _plans(self.length_, block.shape[1], self.depth, self.divisor)
            ends = np.empty(max(len(plan.firsts) for plan in plans), np.int32)
            room = (
                ends,
                np.empty(4 * self.depth * (self.length_ + 1), np.float32),
                np.empty((32, 2)),
            )
            views = _views(self.standardize(block, np.arange(block.shape[1])))
            for view, plan in zip(views, plans, strict=True):
                view = np.ascontiguousarray(view, np.float32)
                fill_quantiles(view, view.argsort(), plan, *room, features)
            return step(features)

        return fill_in_batches(out, describe, series, n_jobs)

    def _traced(self, block: Any) -> Any:
        if block.shape[2] != self.length_:
            block = at_ranks(block, np.linspace(0, block.shape[2] - 1, self.length_))
        block = self.standardize(block, np.arange(block.shape[1]))
        parts = [
            _quantiles(view, width, starts, self.divisor).reshape(len(block), -1)
            for view in (view.astype(np.float32) for view in _views(block))
            for width, starts in _intervals(view.shape[-1], self.depth)
        ]
        return np.hstack(parts)


def _views(block: np.ndarray) -> Iterator[np.ndarray]:
    """The series, its differences smoothed over five samples, second differences and spectrum."""
    yield block
    if block.shape[-1] > 1:
        steps = block[..., 1:] - block[..., :-1]
        first, last = steps[..., :1], steps[..., -1:]
        padded = np.concatenate([first, first, steps, last, last], 2)
        yield reduce(np.add, (padded[..., lag : lag + steps.shape[2]] for lag in range(5))) / 5
    if block.shape[-1] > 2:
        yield steps[..., 1:] - steps[..., :-1]
    yield abs(np.fft.rfft(block))


def _view_lengths(n: int) -> list[int]:
    return [length for length in (n, n - 1, n - 2, n // 2 + 1) if length > 0]


@lru_cache
def _intervals(length: int, depth: int) -> list[tuple[int, np.ndarray]]:
    """Each width, with its intervals' starts. Every level is repeated half an interval later."""
    intervals: set[tuple[int, int]] = set()
    for level in range(min(depth, length.bit_length())):
        edges = np.arange(2 ** (level + 1) + 1) * length // 2 ** (level + 1)
        intervals.update(zip(edges[2:] - edges[:-2], edges[:-2], strict=True))
    widths, starts = np.array(sorted(intervals)).T
    return [(int(width), starts[widths == width]) for width in np.unique(widths)]


def _quantiles(view: np.ndarray, width: int, starts: np.ndarray, divisor: int) -> np.ndarray:
    """Evenly spaced quantiles, every second one less the interval's mean; or else the median."""
    values = np.sort(view.take(starts[:, None] + np.arange(width), axis=-1))
    quantiles = at_ranks(values, _ranks(width, divisor))
    if (count := quantiles.shape[-1]) > 1:
        quantiles -= values.mean(axis=-1, keepdims=True) * (np.arange(count) % 2 == 1)
    return quantiles


def _ranks(width: int, divisor: int) -> np.ndarray:
    count = 1 + (width - 1) // divisor
    return np.linspace(0, width - 1, count) if count > 1 else np.array([(width - 1) / 2])


@lru_cache(maxsize=8)
def _plans(n: int, n_channels: int, depth: int, divisor: int) -> list[Plan]:
    """For each view. Features go by view, width, channel, interval and quantile."""
    plans, column = [], 0
    for length in _view_lengths(n):
        spans, places, ranks = [], [], list[np.ndarray]()
        for width, starts in _intervals(length, depth):
            ranks += [_ranks(width, divisor)] * len(starts)
            size = len(starts) * len(ranks[-1])
            spans += [(start, width) for start in starts]
            places += [(first, size) for first in range(column, column + size, len(ranks[-1]))]
            column += n_channels * size
        widths, counts = np.array(spans)[:, 1], np.array([*map(len, ranks)])
        firsts, flat = np.append(0, widths.cumsum()), np.concatenate(ranks)
        lows = firsts[:-1].repeat(counts) + flat // 1
        numbers = _owners(spans, length), firsts, widths, counts, np.array(places), lows
        fields = [np.ascontiguousarray(x, np.int32) for x in numbers]
        plans.append(Plan._make([*fields, (flat % 1).astype(np.float32)]))
    return plans


def _owners(spans: list[tuple[int, int]], length: int) -> np.ndarray:
    """Deals intervals out to layers in which none overlap, and gives the rest to a spare one."""
    layers: list[np.ndarray] = []
    for (start, width), interval in sorted(zip(spans, range(len(spans)), strict=True)):
        free = next((layer for layer in layers if layer[start] == len(spans)), None)
        if free is None:
            layers.append(free := np.full(length, len(spans), np.int32))
        free[start : start + width] = interval
    return np.transpose(layers)
