"""Following the episodes of one recording, a window at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from warpfold.prediction.episodes import Detector
from warpfold.stats.episodes import boundary


@dataclass
class _Run:
    """Consecutive windows of one class. A clock is the `start_time` and `start` of a window."""

    label: int
    start: float
    start_clock: Any
    end: float = 0.0
    end_clock: Any = None
    total: float = 0.0
    count: int = 0
    is_open: bool = False


class EpisodeFollower:
    """Finds what `episode_table` would. An episode opens once it is sure to last long enough.

    Windows are `step` apart and `length` long, in the unit of their `start`.
    """

    def __init__(self, detector: Detector, classes: np.ndarray, step: float, length: float) -> None:
        self.detector, self.classes, self.step, self.length = detector, classes, step, length
        self._positions = {label: at for at, label in enumerate(classes.tolist())}
        self._run: _Run | None = None

    def add(self, predictions: Any, scores: Any, places: dict[str, Any]) -> list[dict[str, Any]]:
        """The episodes that these windows open or close."""
        changes, times = list[dict[str, Any]](), places.get("start_time")
        bounds = zip(
            predictions.tolist(), places["start"].tolist(), places["end"].tolist(), strict=True
        )
        for row, (prediction, start, end) in enumerate(bounds):
            label, run = self._positions[prediction], self._run
            clock = None if times is None else (times[row], start)
            if run and run.label != label:
                run.end = start = boundary(run.end, start, self.step, self.length)
                changes += self.finish()
            run = self._run = self._run or _Run(label, start, clock)
            run.end, run.end_clock, run.count = end, clock, run.count + 1
            run.total += np.nan if scores is None else scores[row, label]
            # The next window may yet claim half of their overlap.
            if not run.is_open and self._is_listed(run, end - max(self.length - self.step, 0) / 2):
                run.is_open = True
                changes.append(self._row(run, True))
        return changes

    def finish(self) -> list[dict[str, Any]]:
        """Close any episode, as at a pause."""
        run, self._run = self._run, None
        return (
            [self._row(run, False)]
            if run and (run.is_open or self._is_listed(run, run.end))
            else []
        )

    def _is_listed(self, run: _Run, end: float) -> bool:
        return (
            self.detector.listed[run.label] and end - run.start >= self.detector.min_duration - 1e-9
        )

    def _row(self, run: _Run, is_open: bool) -> dict[str, Any]:
        row = {"label": self.classes[run.label], "start": float(run.start), "end": float(run.end)}
        row["score"] = run.total / run.count
        for name, clock in (
            (("start", run.start_clock), ("end", run.end_clock)) if run.end_clock else ()
        ):
            row[f"{name}_time"] = clock[0] + np.timedelta64(
                round((row[name] - clock[1]) * 1e6), "us"
            )
        return row | {"open": is_open}
