"""Episodes: runs of one class in time, and how well predicted ones match the true ones.

Matching is by overlap, with a tolerance, as in SzCORE (Dan et al., 2024). A true episode is found
if any predicted one of its class overlaps it, and a predicted one that overlaps none is a false
alarm. SzCORE also merges near episodes and splits long ones, which suits only seizures.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

# The columns of episode tallies.
TRUE, FOUND, FALSE, HOURS, DELAY, SHARE_ERROR, RECORDINGS = range(7)
_JITTER = 0.25  # The share of a step by which a clock may stray without that being a pause.


class Episodes(NamedTuple):
    """For each episode: its class, its times, and its first and last window on the track."""

    label: np.ndarray
    start: np.ndarray
    end: np.ndarray
    first: np.ndarray
    last: np.ndarray


def boundary(end: Any, start: Any, step: float, length: float) -> Any:
    """Between a window's `end` and the next one's `start`: halfway, unless they only just meet."""
    return start - (start - end) / 2 * (abs(step - length) > 0.01 * length)


@dataclass(frozen=True, eq=False)
class Track:
    """Windows in the order of time. Each stands for the time that is nearer to it than to others.

    `order` gives each one's row in the table that it came from, and `follows` says whether it
    goes on from the window before it, with no pause between.
    """

    order: np.ndarray
    recording: np.ndarray
    start: np.ndarray
    end: np.ndarray
    follows: np.ndarray

    @classmethod
    def of(cls, recording: np.ndarray, start: np.ndarray, end: np.ndarray) -> Track:
        """From each window's bounds, and the number of its recording."""
        order = np.lexsort((start, recording))
        recording, start, end = recording[order], 1.0 * start[order], 1.0 * end[order]
        follows = np.append(False, recording[1:] == recording[:-1])
        if follows.any():
            step, length = np.median(np.diff(start)[follows[1:]]), np.median(end - start)
            follows[1:] &= start[1:] - end[:-1] <= max(step - length, 0) + _JITTER * step
            later = np.flatnonzero(follows)
            end[later - 1] = start[later] = boundary(end[later - 1], start[later], step, length)
        return cls(order, recording, start, end, follows)

    def episodes(self, labels: np.ndarray, listed: np.ndarray, shortest: float = 0) -> Episodes:
        """The runs of the `listed` classes among the table's `labels`, which count from 0."""
        labels = labels[self.order]
        first = np.flatnonzero(~self.follows | np.append(True, labels[1:] != labels[:-1]))
        last = np.append(first[1:], len(labels)) - 1
        kept = listed[labels[first]] & (self.end[last] - self.start[first] >= shortest - 1e-9)
        first, last = first[kept], last[kept]
        return Episodes(labels[first], self.start[first], self.end[last], first, last)

    def durations(self, episodes: Episodes, n_classes: int) -> np.ndarray:
        """Shape `(n_recordings, n_classes)`: the time that these episodes take up."""
        totals = np.zeros((self.recording[-1] + 1, n_classes))
        cells = self.recording[episodes.first], episodes.label
        np.add.at(totals, cells, episodes.end - episodes.start)
        return totals

    @property
    def lengths(self) -> np.ndarray:
        """The time that each recording's windows cover."""
        return np.bincount(self.recording, self.end - self.start)

    def matches(
        self, true: Episodes, predicted: Episodes, tolerance: tuple[float, float]
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each true episode, the first predicted one that finds it, and the reverse; or -1."""
        times = [true.start - tolerance[0], true.end + tolerance[1], predicted.start, predicted.end]
        owners = [true, true, predicted, predicted]
        # Ranks put all recordings and classes on one line, where a binary search serves.
        ranks = np.unique(np.concatenate(times).round(6), return_inverse=True)[1]
        lines = [e.label * (self.recording[-1] + 1) + self.recording[e.first] for e in owners]
        keys = np.concatenate(lines).astype(np.int64) * len(ranks) + ranks
        bounds = np.split(keys, np.cumsum([len(part) for part in times[:-1]]))
        return _first_overlap(*bounds), _first_overlap(*bounds[2:], *bounds[:2])

    def tallies(
        self, true: Episodes, predicted: Episodes, tolerance: tuple[float, float], n_classes: int
    ) -> np.ndarray:
        """A row for each of the table's. An episode, or a recording, counts at its first window."""
        finder, target = self.matches(true, predicted, tolerance)
        is_found, tallies = finder >= 0, np.zeros((len(self.order), RECORDINGS + 1))
        found, alarms = self.order[true.first[is_found]], predicted.start[finder[is_found]]
        tallies[self.order[true.first], TRUE] = tallies[found, FOUND] = 1
        tallies[self.order[predicted.first[target < 0]], FALSE] = 1
        tallies[self.order, HOURS] = (self.end - self.start) / 3600
        tallies[found, DELAY] = np.maximum(alarms - true.start[is_found], 0)
        gaps = self.durations(predicted, n_classes) - self.durations(true, n_classes)
        # Time that one class gains, another or the background loses, so each error counts twice.
        errors = (np.abs(gaps).sum(axis=1) + np.abs(gaps.sum(axis=1))) / 2
        present, firsts = np.unique(self.recording, return_index=True)
        tallies[self.order[firsts], SHARE_ERROR] = errors[present] / self.lengths[present]
        tallies[self.order[firsts], RECORDINGS] = 1
        return tallies


def _first_overlap(
    start: np.ndarray, end: np.ndarray, other_start: np.ndarray, other_end: np.ndarray
) -> np.ndarray:
    """For each span, the earliest other that overlaps it, or -1. No other lies within another."""
    order = np.lexsort((other_end, other_start))
    next_to_end = np.append(order, -1)[other_end[order].searchsorted(start, "right")]
    return np.where(np.append(other_start, np.inf)[next_to_end] < end, next_to_end, -1)
