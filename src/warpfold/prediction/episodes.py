"""From a model's answers for windows to a list of episodes, and each recording's totals."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from warpfold.models.stages import Decision
from warpfold.stats.episodes import Episodes, Track
from warpfold.summary.episodes import alarms, track_of
from warpfold.transforms.validation import check_number, expect


@dataclass(frozen=True, eq=False)
class Detector:
    """What a model knows of episodes: the classes that are `listed`, and the shortest to list.

    Any `threshold` is on those classes' summed scores. `sentences` say how it was set.
    """

    listed: np.ndarray
    min_duration: float = 0.0
    threshold: float | None = None
    sentences: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        expect(self.listed, np.bool_, (None,))
        check_number("min_duration", self.min_duration)
        check_number("threshold", self.threshold or 0)
        if not all(isinstance(sentence, str) for sentence in self.sentences):
            raise ValueError("a sentence is no text")


@dataclass(frozen=True, eq=False)
class Alarm(Decision):
    """Predicts by the threshold that limits false alarms."""

    detector: Detector

    def positions(self, scores: Any) -> Any:
        assert self.detector.threshold is not None
        return alarms(scores, self.detector.listed, self.detector.threshold)

    def choices(self) -> list[str]:
        return list(self.detector.sentences)


def episode_table(windows: pd.DataFrame, classes: np.ndarray, detector: Detector) -> pd.DataFrame:
    """A row for each episode in a predictor's table. Its score is the mean over its windows."""
    track, found = _found(windows, classes, detector)
    first = windows.iloc[track.order[found.first]]
    scores = windows.reindex(columns=[f"score_{name}" for name in classes]).to_numpy(float)
    totals = np.vstack([np.zeros(len(classes)), scores[track.order].cumsum(axis=0)])
    summed = totals[found.last + 1, found.label] - totals[found.first, found.label]
    table = {"recording": first["recording"].to_numpy(), "label": classes[found.label]}
    table |= {"start": found.start.round(6), "end": found.end.round(6)}
    table["score"] = (summed / (found.last + 1 - found.first)).round(6)
    if "start_time" in windows:
        for name, at in (("start", found.first), ("end", found.last)):
            window = windows.iloc[track.order[at]]
            later = pd.to_timedelta((table[name] - window["start"].to_numpy()).round(6), "s")
            table[f"{name}_time"] = window["start_time"].to_numpy() + later.to_numpy()
    return pd.DataFrame(table)


def recording_totals(
    windows: pd.DataFrame, classes: np.ndarray, detector: Detector
) -> pd.DataFrame:
    """A row for each recording, with each class's episodes, their duration and their share."""
    track, found = _found(windows, classes, detector)
    durations, table = track.durations(found, len(classes)), {"id": windows["recording"].unique()}
    table["duration"] = track.lengths.round(6)
    for index in np.flatnonzero(detector.listed):
        owners, name = track.recording[found.first[found.label == index]], classes[index]
        table[f"episodes_{name}"] = np.bincount(owners, minlength=len(durations))
        table[f"duration_{name}"] = durations[:, index].round(6)
        table[f"share_{name}"] = (durations[:, index] / track.lengths).round(6)
    if "unfamiliar" in windows:
        marked = windows.groupby("recording", sort=False)["unfamiliar"].mean()
        table["unfamiliar"] = marked.to_numpy() >= 0.5
    return pd.DataFrame(table)


def _found(
    windows: pd.DataFrame, classes: np.ndarray, detector: Detector
) -> tuple[Track, Episodes]:
    track, labels = track_of(windows), pd.Index(classes).get_indexer(windows["prediction"])
    return track, track.episodes(labels, detector.listed, detector.min_duration)
