"""The timing and the typical shape of a series' cycles: heartbeats, pulses, breaths or steps."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from warpfold.data import Series
from warpfold.data.cycles import (
    BEAT,
    HIGHEST_RATE,
    LOWEST_RATE,
    MOST_CHANNELS,
    TIMES,
    Cycles,
    bandpassed,
    beats_in,
    correlations,
    crests,
    cycles_around,
    qrs_band,
    quick_median,
)
from warpfold.data.readers import groups_of
from warpfold.features.base import FeatureMap, fill_in_batches
from warpfold.transforms.resample import at_ranks
from warpfold.transforms.validation import check_count, check_number

_MOST_INTERVALS, _VALUES_AT_ONCE = 200, 400_000
# Zones of `TIMES`. In an ECG they hold the P wave, the QRS complex, the T wave and what follows.
_ZONES, _PEAK = np.array([0, 24, 39, 66]), 30
_PERCENTS = np.array([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1])
_STEPS = np.array([0.02, 0.04, 0.08, 0.16, 0.32])


class _Cycled(NamedTuple):
    """A series cut into cycles. `others` are its duration and its channels' median cycles."""

    intervals: np.ndarray
    cycles: np.ndarray
    sizes: np.ndarray
    others: np.ndarray


class Rhythm(FeatureMap):
    """How regular a series' cycles are, and what the median cycle looks like.

    It finds the channel that cycles most clearly. In an ECG the cycles are heartbeats, which needs
    the rate; elsewhere they are crests, such as those of a pulse, of breath or of steps. Series may
    differ in length.

    Parameters
    ----------
    rate : float, optional
        Samples a second.

    Attributes
    ----------
    channel_, period_, are_beats_ : int, float, bool
        The channel that times the cycles, their usual samples, and whether they are heartbeats.
    <n_features_out_>

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> breaths = np.sin(2 * np.pi * np.arange(400) / [[40], [40], [44]])
    >>> wf.Rhythm().fit(breaths).period_
    40.0
    """

    n_jobs = None

    def __init__(self, *, rate: float | None = None) -> None:
        self.rate = rate

    @property
    def core(self) -> np.ndarray:
        """The positions of the features that are of the intervals alone."""
        return np.arange(_timing(np.ones((1, 1))).shape[1])

    def reduce(
        self, series: Series, step: Callable, out: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        def describe(some: Series) -> np.ndarray:
            return step(np.nan_to_num(self._describe(some).clip(-1e30, 1e30)).astype(np.float32))

        return fill_in_batches(out, describe, series, n_jobs, _VALUES_AT_ONCE)

    def _describe(self, series: Series) -> np.ndarray:
        found: dict[int, _Cycled] = {}
        for rows, block in series.by_length():
            found.update(zip(rows, self._cycles(block), strict=True))
        # Series with equally many cycles are described together, which is several times faster.
        tables, order = [], []
        for _, rows in groups_of(np.array([len(found[row].cycles) for row in range(len(series))])):
            alike = zip(*(found[row] for row in rows), strict=True)
            intervals, cycles, sizes, others = map(np.array, alike)
            tables.append(np.hstack([_timing(intervals), _shape(cycles, sizes), others]))
            order.append(rows)
        return np.vstack(tables)[np.concatenate(order).argsort()]

    def _cycles(self, block: np.ndarray) -> Iterator[_Cycled]:
        block, period = block[:, :MOST_CHANNELS], self.period_
        block, length = self.standardize(block, np.arange(block.shape[1])), block.shape[2]
        timers, rate = block[:, self.channel_], period / BEAT
        if self.are_beats_:
            found = [beats_in(filtered, rate) for filtered in qrs_band(timers, rate)]
        else:
            found = [crests(timer, period) for timer in timers]
        # The band is 0.5 to 40 Hz in an ECG: without the baseline's wander, and the mains' hum.
        block = bandpassed(block, 0.4 / period, min(32 / period, 0.45))
        sizes = _quantiles(np.abs(block[:, self.channel_, ::4]))[:, 3:]
        for clean, peaks, size in zip(block, found, sizes, strict=True):
            peaks = peaks if len(peaks) else np.array([length // 2])
            intervals = np.diff(peaks) if len(peaks) > 1 else np.array([length])
            cycles = [cycles_around(row, peaks, period) for row in clean]
            medians = [quick_median(own)[2::4] for own in cycles] if len(cycles) > 1 else []
            others = np.concatenate([[length / period], *medians])
            yield _Cycled(intervals / period, cycles[self.channel_], size, others)

    def _learn(self, series: Series) -> int:
        self.channel_, self.period_, self.are_beats_, _ = Cycles.of(series, self.rate)
        return self._checked_width()

    def _checked_width(self) -> int:
        check_count("the channel", self.channel_ + 1, high=min(self.n_channels_in_, MOST_CHANNELS))
        check_number("the period", self.period_, least=BEAT * LOWEST_RATE if self.are_beats_ else 4)
        check_number("the period", self.period_, most=HIGHEST_RATE if self.are_beats_ else 1e9)
        return self._describe(Series.from_block(np.zeros((1, self.n_channels_in_, 8)))).shape[1]


def _timing(intervals: np.ndarray) -> np.ndarray:
    """Of each row of intervals, in periods: their spread, changes, and how often they come back."""
    levels = _quantiles(intervals)
    relative, count = intervals / levels[:, 3:4], intervals.shape[1]
    padded = relative if count > 3 else relative[:, np.arange(4) % count]
    changes = [np.abs(padded[:, lag:] - padded[:, :-lag]) for lag in (1, 2, 3)]
    sizes, centred = changes[0], padded - padded.mean(axis=1, keepdims=True)
    # Early beats in a fixed pattern are irregular at one lag, and fibrillation at all of them.
    usual_changes = [quick_median(change, 1) for change in changes]
    first = padded[:, :_MOST_INTERVALS]
    apart = np.where(np.eye(first.shape[1]), 10, np.abs(first[:, None] - first[:, :, None]))
    pairs_apart = np.maximum(apart[:, 1:, 1:], apart[:, :-1, :-1])
    return np.column_stack(
        [
            levels,
            levels[:, [0, 1, 5, 6]] / levels[:, 3:4],
            intervals.mean(axis=1),
            relative.std(axis=1),
            (levels[:, 4] - levels[:, 2]) / levels[:, 3],
            np.sqrt(np.mean(sizes**2, axis=1)),
            sizes.mean(axis=1),
            *usual_changes,
            np.min(usual_changes, axis=0),
            _quantiles(sizes)[:, [2, 4, 6]],
            (sizes[..., None] > _STEPS).mean(axis=1),
            (np.abs(relative - 1)[..., None] > _STEPS[1:4]).mean(axis=1),
            (centred[:, 1:] * centred[:, :-1]).sum(axis=1) / ((centred**2).sum(axis=1) + 1e-6),
            np.mean(apart < 0.04, axis=(1, 2)),
            *(np.mean(pairs_apart < step, axis=(1, 2)) for step in _STEPS[1:3]),
            quick_median(apart.min(axis=1), 1),
            _quantiles(pairs_apart.min(axis=1))[:, [2, 3, 4]],
        ]
    )


def _shape(cycles: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each series' median cycle with its peak at a height of 1, and how its cycles differ."""
    cycles -= quick_median(cycles, 2)[..., None]
    typical = quick_median(cycles, 1)
    height = np.where(np.abs(typical[:, _PEAK]) > 1e-9, typical[:, _PEAK], 1e-9)[:, None]
    cycles, typical = cycles / height[..., None], typical / height
    spans = np.maximum.reduceat(typical, _ZONES, 1) - np.minimum.reduceat(typical, _ZONES, 1)
    noise = np.add.reduceat(quick_median(np.abs(cycles - typical[:, None]), 1), _ZONES, 1)
    noise /= np.diff(_ZONES, append=len(TIMES))
    likeness = np.sort(correlations(cycles, typical, _ZONES), axis=1)
    before, core, after = np.split(typical, _ZONES[1:3], axis=1)
    slopes = np.abs(np.diff(core))
    return np.column_stack(
        [
            typical[:, ::2],
            spans,
            noise,
            spans / (noise + 1e-3),
            *likeness[:, (_PERCENTS[:4] * (cycles.shape[1] - 1)).astype(int)].swapaxes(0, 1),
            np.mean(likeness < 0.7, axis=1),
            _quantiles(cycles[..., _PEAK])[:, [0, 1, 5, 6]],
            height,
            np.abs(height),
            np.abs(core).sum(axis=1),
            slopes.sum(axis=1) / (slopes.max(axis=1) + 1e-9),
            *(before.argmax(axis=1), before.max(axis=1), core.min(axis=1), after.argmax(axis=1)),
            sizes / np.abs(height),
        ]
    )


def _quantiles(rows: np.ndarray) -> np.ndarray:
    """As NumPy's, in a fraction of the time on short rows."""
    return at_ranks(np.sort(rows), _PERCENTS * (rows.shape[1] - 1))
