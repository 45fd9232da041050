"""Episodes in a table of windows: the rules that make them, and what each model finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from warpfold.stats.episodes import FALSE, FOUND, HOURS, TRUE, Episodes, Track
from warpfold.stats.labels import find_label
from warpfold.summary.cases import Cases
from warpfold.summary.predictions import ModelOutput, has_column

_THRESHOLDS = 60


@dataclass(frozen=True)
class EpisodeRules:
    """How windows become episodes, and how those are matched. Times are in the windows' unit.

    A detection may be `early` or `late` by so much, and must last `min_duration`.
    """

    early: float
    late: float
    min_duration: float = 0.0
    background: str | None = None
    in_seconds: bool = True

    def listed(self, classes: Sequence[Any], positive: int | None) -> np.ndarray:
        """Whether each class has episodes: the positive one, or else all but the background."""
        if positive is not None:
            return np.arange(len(classes)) == positive
        return np.array([str(label) != self.background for label in classes])


def positive_against(background: Any, classes: Sequence[Any], positive: Any) -> Any:
    """Of two classes, the positive one is by default that which is not the background."""
    if background is None or positive is not None or len(classes) != 2:
        return positive
    return classes[1 - find_label(list(classes), background, "the background")]


def track_of(windows: pd.DataFrame) -> Track:
    """Each recording counts anew in each repeat."""
    keys = [name for name in ("repeat", "recording") if has_column(windows, name)]
    recordings = windows.groupby(keys, sort=False, observed=True, dropna=False).ngroup()
    bounds = (windows[name].to_numpy(float) for name in ("start", "end"))
    return Track.of(recordings.to_numpy(), *bounds)


def looks_continuous(windows: pd.DataFrame, truth: pd.Series) -> bool:
    """Whether windows cover their recordings and change label, unlike those around events."""
    track, labels = track_of(windows), pd.factorize(truth)[0]
    start, end = (windows[name].to_numpy(float)[track.order] for name in ("start", "end"))
    if not (later := np.flatnonzero(track.follows)).size:
        return False
    steps, gaps = start[later] - start[later - 1], start[later] - end[later - 1]
    before, after = labels[track.order][later - 1], labels[track.order][later]
    is_regular = np.isclose(steps, np.median(steps)) | np.isclose(gaps, 0, atol=1e-6)
    # Labels that are drawn anew for each event change as often as their shares imply.
    shares = np.bincount(after) / len(after)
    lasts = np.mean(before != after) < (1 - shares @ shares) / 2
    is_covered = np.median(gaps) <= 0.1 * np.median(steps)
    return bool((before != after).any() and (lasts or (is_covered and is_regular.mean() > 0.5)))


@dataclass(frozen=True, eq=False)
class EpisodeScorer:
    """The true episodes of the `cases`, against which any predictions are tallied."""

    rules: EpisodeRules
    cases: Cases
    track: Track

    @cached_property
    def listed(self) -> np.ndarray:
        return self.rules.listed(self.cases.classes, self.cases.positive)

    @cached_property
    def true(self) -> Episodes:
        return self.track.episodes(self.cases.truth, self.listed)

    def predicted(self, prediction: np.ndarray) -> Episodes:
        return self.track.episodes(prediction, self.listed, self.rules.min_duration)

    def tallies(self, prediction: np.ndarray) -> np.ndarray:
        """A row for each row of the cases."""
        predicted, tolerance = self.predicted(prediction), (self.rules.early, self.rules.late)
        tallies = self.track.tallies(self.true, predicted, tolerance, len(self.listed))
        tallies[:, HOURS] *= self.rules.in_seconds
        return tallies

    def counts(self, output: ModelOutput) -> tuple[float, float, float]:
        """The true episodes, those found, and the false alarms, in one repeat on average."""
        assert output.episodes is not None
        return tuple(output.episodes[:, [TRUE, FOUND, FALSE]].sum(axis=0) / self.cases.n_repeats)

    def by_recording(self, output: ModelOutput, recordings: pd.Series) -> pd.DataFrame:
        """Each recording's episodes and false alarms, and the shares of its time that they take."""
        assert output.episodes is not None and output.prediction is not None
        track, size = self.track, len(self.listed)
        tallies = pd.DataFrame(output.episodes[track.order]).groupby(track.recording).sum()
        table = tallies[[TRUE, FOUND, FALSE]].set_axis(
            ["episodes", "found", "false_alarms"], axis=1
        )
        if not self.listed.all():
            for name, found in (
                ("true", self.true),
                ("predicted", self.predicted(output.prediction)),
            ):
                table[f"share_{name}"] = track.durations(found, size).sum(axis=1) / track.lengths
        firsts = track.order[np.unique(track.recording, return_index=True)[1]]
        return table.groupby(recordings.iloc[firsts].to_numpy(), sort=False).mean()

    def curve(self, output: ModelOutput) -> pd.DataFrame:
        """Sensitivity and false alarms as the threshold falls, while alarms are still distinct."""
        if output.scores is None or self.listed.all() or not len(self.true.first):
            return pd.DataFrame(columns=["threshold", "found", "false_alarms", "hours"])
        scores, points = np.transpose(output.scores[: len(self.listed)]), []
        for threshold in thresholds_of(scores, self.listed, self.cases.truth, _THRESHOLDS):
            total = self.tallies(alarms(scores, self.listed, threshold)).sum(axis=0)
            points.append((threshold, total[FOUND] / total[TRUE], total[FALSE], total[HOURS]))
        return pd.DataFrame(points, columns=["threshold", "found", "false_alarms", "hours"])


# An alarm that never stops counts only once, so thresholds that flag more than this share of the
# background would look better than they are.
MOST_FLAGGED = 0.2


def alarms(scores: np.ndarray, listed: np.ndarray, threshold: float) -> np.ndarray:
    """The likeliest `listed` class where their summed score reaches the threshold, else another."""
    is_alarm = scores.take(np.flatnonzero(listed), axis=1).sum(axis=1) >= threshold
    return np.where(is_alarm[:, None] == listed, scores, -np.inf).argmax(axis=1)


def thresholds_of(scores: np.ndarray, listed: np.ndarray, truth: np.ndarray, count: int) -> Any:
    """At most about `count` for `alarms`, from the highest down, each between two scores."""
    total, is_event = scores[:, listed].sum(axis=1), listed[truth]
    quiet = np.sort(total[~is_event])[::-1]
    if not len(quiet):
        return np.zeros(0)
    ranks = np.geomspace(1, max(MOST_FLAGGED * len(quiet), 1), 3 * count // 4).astype(int) - 1
    high = np.sort(total[is_event & (total > quiet[0])])
    passed = np.append(quiet[ranks], high[:: 1 + 4 * len(high) // count])
    distinct = np.unique(np.append(total, total.max() + 2e-6))
    places = np.unique(distinct.searchsorted(passed))[::-1]
    return (distinct[places] + distinct[places + 1]) / 2
