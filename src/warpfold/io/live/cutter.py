"""Cutting the windows of one live recording, and keeping no more of it than the next ones need."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warpfold.data.windowing import Windowing
from warpfold.io.prepare.matching import WINDOW_LENGTH
from warpfold.io.prepare.regrid import DRIFT, is_even

# A gap is filled once it ends. After so many windows' length, the last value stands in.
MOST_WAITED = 10
# The low-pass filter that files of signals get: its reach in steps, and its Kaiser window.
_REACH, _BETA = 10, 5


class Windows(NamedTuple):
    """Consecutive windows. With `is_last`, a pause or the end of the recording follows."""

    block: np.ndarray
    starts: np.ndarray  # the samples before each, in the recording
    spans: np.ndarray  # each one's start and end, in steps since the recording began
    is_last: bool


class Cutter:
    """Times count the model's steps. A run lasts until they jump by more than `pause`.

    A run's samples are taken as they come while their times are even. From the first window in
    which they are not, they are interpolated onto even steps from the run's start. A signal
    with a `fast_step` of under 1 is filtered as well, so that nothing aliases.
    """

    def __init__(
        self, windowing: Windowing, n_channels: int, pause: float, fast_step: float = 0
    ) -> None:
        assert windowing.step
        self.windowing, self.length, self.step = windowing, windowing.length, windowing.step
        self.pause, self.values, self.times = pause, np.empty((n_channels, 0)), np.empty(0)
        self.fast_step, self._reach = fast_step, _REACH if fast_step else 0
        self._before = 0  # The samples of earlier runs.
        self._restart()

    def _restart(self) -> None:
        self.values, self.times = self.values[:, :0], self.times[:0]
        self._origin, self._is_regridded = 0.0, bool(self.fast_step)
        self._dropped = self._next = 0  # Of this run: the samples let go, and the windows given.

    def push(self, values: np.ndarray, times: np.ndarray | None) -> list[Windows]:
        """Samples as `(n_channels, length)`, with NaN for gaps; with rising times, or never any."""
        if times is None:
            self.values = np.concatenate([self.values, values], axis=1)
            return self._due(False)
        found = []
        jumps = np.diff(times, prepend=self.times[-1] if len(self.times) else times[0])
        for start, stop in pairwise([0, *np.flatnonzero(abs(jumps) > self.pause), len(times)]):
            if start < stop and abs(jumps[start]) > self.pause:
                found += self.finish()
            if start < stop:
                self._origin = self._origin if len(self.times) else times[start]
                self.values = np.concatenate([self.values, values[:, start:stop]], axis=1)
                self.times = np.concatenate([self.times, times[start:stop]])
                found += self._due(False)
        return found

    def finish(self, is_end: bool = False) -> list[Windows]:
        """End the run. Blanks in all channels at the `is_end` of the recording are padding."""
        if is_end:
            kept = np.flatnonzero(~np.isnan(self.values).all(axis=0)).max(initial=-1) + 1
            self.values, self.times = self.values[:, :kept], self.times[:kept]
        found, count = self._due(True), self._available(self.values.shape[1])
        # As in a file, a run that is shorter than a window is one itself, unless far too short.
        if not self._next and count * WINDOW_LENGTH >= self.length and self._filled(True):
            self._is_regridded |= not self._is_even(len(self.times))
            found.append(self._windows(1, count := self._available(self.values.shape[1])))
        self._before += count
        self._restart()
        nothing = np.empty((0, *self.values.shape)), np.empty(0, int), np.empty((0, 2))
        return [*found, Windows(*nothing, True)]

    def _due(self, is_final: bool) -> list[Windows]:
        found, count = [], self.values.shape[1]
        if self._dropped + count < self._end(self._next) and not len(self.times):
            return []
        known = self._filled(is_final or count > (MOST_WAITED + 1) * max(self.length, self.step))
        if not self._is_regridded:
            count = self._count_even(known, int(self.windowing.count(self._dropped + known)))
            found += [self._windows(count, self.length)] if count > self._next else []
            # Slow samples need not fill a window before they show that they are not even.
            is_late = (
                len(self.times)
                and known
                and self._elapsed(known) > self._end(self._next) * (1 + 2 * DRIFT)
            )
            self._is_regridded = bool(self._dropped + known >= self._end(self._next) or is_late)
            self._is_regridded &= not self._is_even(known)
        if (
            self._is_regridded
            and (
                count := int(
                    self.windowing.count(self._available(known) - self._reach * (not is_final))
                )
            )
            > self._next
        ):
            found.append(self._windows(count, self.length))
        self._let_go(known)
        return found

    def _end(self, number: int) -> int:
        return number * self.step + self.length

    def _elapsed(self, count: int) -> float:
        return self.times[count - 1] - self._origin

    def _available(self, count: int) -> int:
        """The run's samples so far, if so many of those in hand can be used."""
        if self._is_regridded and count:
            return int(self._elapsed(count) + 0.01) + 1
        return self._dropped + count

    def _is_even(self, count: int) -> bool:
        if not (count and len(self.times)):
            return True
        elapsed = self._elapsed(count)
        return is_even(self.times[:count], elapsed - (self._dropped + count - 1), elapsed)

    def _count_even(self, known: int, count: int) -> int:
        """How many of the run's first `count` windows lie before its times turn uneven."""
        if count <= self._next or self._is_even(known):
            return count
        low, high = self._next, count
        while low < high:
            middle = (low + high) // 2
            is_good = self._is_even(self._end(middle) - self._dropped)
            low, high = (middle + 1, high) if is_good else (low, middle)
        return low

    def _filled(self, to_the_end: bool) -> int:
        """Draw lines across the gaps that have ended; returns how many samples are then whole."""
        blank, whole = np.isnan(self.values), self.values.shape[1]
        for channel in np.flatnonzero(blank.any(axis=1)) if blank.any() else ():
            if not len(known := np.flatnonzero(~blank[channel])):
                whole = 0
                continue
            stop = blank.shape[1] if to_the_end else known[-1] + 1
            at = self.times if len(self.times) else np.arange(blank.shape[1])
            holes = np.flatnonzero(blank[channel, :stop])
            self.values[channel, holes] = np.interp(
                at[holes], at[known], self.values[channel, known]
            )
            whole = min(whole, stop)
        return whole

    def _windows(self, stop: int, length: int) -> Windows:
        """Those from the next up to number `stop`."""
        starts, self._next = np.arange(self._next, stop) * self.step, stop
        first, end = int(starts[0]), int(starts[-1]) + length
        spans = starts[:, None] + np.array([0.0, length])
        if self._is_regridded:
            grid, elapsed = np.arange(first, end), self.times - self._origin
            lines = (np.interp(grid, elapsed, channel) for channel in self.values)
            stretch = self._filtered(grid - elapsed[0]) if self.fast_step else np.array([*lines])
            # A last step may lie just past the last whole sample.
            stretch[:, -1] = np.where(
                np.isnan(stretch[:, -1]), stretch[:, -2 % len(grid)], stretch[:, -1]
            )
            spans += self._origin
        else:
            stretch = self.values[:, first - self._dropped : end - self._dropped]
            if len(self.times):
                spans = self.times[spans.astype(int) - [self._dropped, self._dropped + 1]] + [0, 1]
        block = stretch[None]
        if len(starts) > 1:
            block = sliding_window_view(stretch, length, axis=1)[:, :: self.step].swapaxes(0, 1)
        return Windows(block, self._before + starts, spans, False)

    def _filtered(self, grid: np.ndarray) -> np.ndarray:
        """At these times since the first sample in hand. Beyond the ends, the last value holds."""
        nearest, reach = np.rint(grid / self.fast_step).astype(int), int(_REACH / self.fast_step)
        sums, total, last = np.zeros((len(self.values), len(grid))), 0, self.values.shape[1] - 1
        size = max(2**16 // sums.size, 1)
        for first in range(-reach, reach + 1, size):
            places = nearest[:, None] + np.arange(first, min(first + size, reach + 1))
            apart = (places * self.fast_step - grid[:, None]).clip(-_REACH, _REACH)
            weights = np.sinc(apart) * np.i0(_BETA * np.sqrt(1 - (apart / _REACH) ** 2))
            sums += np.vecdot(np.nan_to_num(self.values[:, places.clip(0, last)]), weights)
            total += weights.sum(axis=1)
        return sums / total

    def _let_go(self, known: int) -> None:
        """Of what lies before the next window, one whole sample stays, to interpolate from."""
        start = self._next * self.step
        count = start - self._dropped
        if len(self.times):
            by_time = int(self.times.searchsorted(self._origin + start - self._reach, "right"))
            count = by_time if self._is_regridded else min(count, by_time)
        if (count := min(count, known) - 1) > 0:
            self.values, self.times = self.values[:, count:].copy(), self.times[count:].copy()
            self._dropped += count
