"""Using a window's neighbours in time, by a hidden Markov model over any classifier's scores.

The transitions are counted from the training labels. A window's evidence is its probabilities over
their means (Bourlard and Morgan, 1994), raised to a power below 1, since neighbours repeat each
other's errors. The forward-backward algorithm (Rabiner, 1989) sums a fixed number of windows on
each side, so an answer is final after a known time, and memory is bounded.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from warpfold.data import Dataset
from warpfold.models.out_of_fold import OutOfFold, class_positions, tested
from warpfold.models.stages import Batch, Predictions, Stage
from warpfold.models.training import TrainingSet
from warpfold.stats.episodes import Track
from warpfold.stats.metrics import METRICS, Metric, are_probabilities
from warpfold.transforms.validation import check_count, expect

MOST_CLASSES = 50
_POWERS, _WEIGHT_POWERS = (0.5, 1.0, 0.25), (1.0, 0.5)
_SHARPNESSES = 0.8 ** np.arange(10)
# Held-out scores that need more flattening say next to nothing. Smoothing would then learn to
# ignore the model, however well it does once it is trained on everything.
_LEAST_SHARPNESS = 0.15
_LEAST_PROBABILITY = 1e-3  # So that no one window overrules all of its neighbours.
_FEWEST_AHEAD, _MOST_AHEAD, _BACK_PER_AHEAD = 4, 32, 3
_MOST_WINDOWS, _CHUNKS, _FOLDS = 6000, 60, 3  # Enough to choose three numbers by.
_MOST_LOST = 0.02  # of the metric on windows, for a greater gain on episodes


@dataclass(frozen=True, eq=False)
class Smoother:
    """`shares` are the classes' in training, and `means` those of their held-out scores.

    A window's answer rests on `back` earlier and `ahead` later ones. `sharpness` calibrates its
    probabilities, and it is the class whose probability times its weight is highest.
    """

    transitions: np.ndarray
    shares: np.ndarray
    means: np.ndarray
    weights: np.ndarray
    power: float
    sharpness: float
    back: int
    ahead: int

    def __post_init__(self) -> None:
        size = len(self.shares)
        expect(self.transitions, np.float64, (size, size), low=1e-300, high=1)
        for values in (self.shares, self.means, self.weights):
            expect(values, np.float64, (size,), low=1e-300, high=1e300)
        expect(np.array([self.power, self.sharpness], float), np.float64, (2,), low=0, high=1)
        for count in (self.back, self.ahead):
            check_count("a number of neighbours", count, high=_MOST_AHEAD * _BACK_PER_AHEAD)

    def probabilities(self, scores: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """Windows are neighbours where their `numbers` differ by 1."""
        return self._calibrated(self._likelihoods(scores, numbers))

    def _calibrated(self, likelihoods: np.ndarray) -> np.ndarray:
        joint = self.shares * likelihoods**self.sharpness
        return joint / joint.sum(axis=1, keepdims=True)

    def _likelihoods(self, scores: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """How much likelier each class makes the scores around each window."""
        order, n = numbers.argsort(kind="stable"), len(numbers)
        evidence = ((scores[order] + _LEAST_PROBABILITY) / self.means).T ** self.power
        runs = np.append(0, np.cumsum(np.diff(numbers[order]) != 1))
        # Each pass brings every window's sum one neighbour nearer to it.
        past, future = np.repeat(self.shares[:, None], n, axis=1), np.ones_like(evidence)
        for lag in range(min(self.back, n - 1), 0, -1):
            moved = self.transitions.T @ (past[:, lag:] * evidence[:, :-lag])
            np.copyto(past[:, lag:], moved / moved.sum(axis=0), where=runs[lag:] == runs[:-lag])
        for lag in range(min(self.ahead, n - 1), 0, -1):
            moved = self.transitions @ (future[:, :-lag] * evidence[:, lag:])
            np.copyto(future[:, :-lag], moved / moved.sum(axis=0), where=runs[lag:] == runs[:-lag])
        likelihoods = np.empty(scores.shape)
        likelihoods[order] = (past * evidence * future).T / self.shares
        return likelihoods

    def answers(self, scores: np.ndarray, numbers: np.ndarray, classes: np.ndarray) -> Predictions:
        smoothed = self.probabilities(scores, numbers)
        return classes[(smoothed * self.weights).argmax(axis=1)], smoothed


@dataclass(frozen=True, eq=False)
class Smoothing(Stage):
    """Revises the answers of the `estimator` before it. Those for plain arrays stay."""

    smoother: Smoother
    needs_scores = True

    def apply(self, batch: Batch) -> None:
        if batch.window_numbers is not None:
            classes = self.estimator.classes_
            answers = self.smoother.answers(batch.scores, batch.window_numbers, classes)
            batch.predictions, batch.scores = answers

    def trace(self, batch: Batch) -> None:
        pass

    def choices(self) -> list[str]:
        return [
            f"Smooths each window with the {self.smoother.back} before it and the "
            f"{self.smoother.ahead} after it."
        ]


class SmoothingGoal(NamedTuple):
    """Smoothing must help by `metric` on windows, and by F1 on episodes of the `listed` classes."""

    metric: Metric
    positive: int | None
    listed: tuple[bool, ...]

    def merits(self, truth: np.ndarray, predicted: np.ndarray, track: Track) -> np.ndarray:
        listed, size = np.array(self.listed), len(self.listed)
        windows = self.metric.tallies(truth, predicted, size, np.zeros_like(truth), 1)[0]
        true, found = (track.episodes(labels, listed) for labels in (truth, predicted))
        episodes = track.tallies(true, found, (1, 1), size).sum(axis=0)
        figures = [self.metric.formula(windows, self.positive)]
        return np.nan_to_num([*figures, METRICS["episode_f1"].formula(episodes, None)])


def label_changes(data: Dataset) -> bool:
    """Whether these are regular windows, and some neighbours among them differ in label."""
    if data.window_numbers is None or data.y is None:
        return False
    return bool(((np.diff(data.window_numbers) == 1) & (data.y[1:] != data.y[:-1])).any())


def rows_to_learn_from(rows: np.ndarray) -> np.ndarray:
    """All of them, or evenly spaced runs if they are many."""
    if len(rows) <= _MOST_WINDOWS:
        return rows
    size = _MOST_WINDOWS // _CHUNKS
    firsts = np.linspace(0, len(rows) - size, _CHUNKS).astype(int)
    return rows[(firsts[:, None] + np.arange(size)).ravel()]


def learn_smoother(
    folds: OutOfFold, training: TrainingSet, data: Dataset, goal: SmoothingGoal, seed: int
) -> Smoother | None:
    """From the scores that `folds` of the `training` set get. None where it does not help.

    The `data` is all that the training set was taken from. Only its rows' labels are used.
    """
    assert data.window_numbers is not None and folds.classes is not None
    classes, rows = folds.classes, training.cache.rows
    labels, numbers = class_positions(training.y, classes), data.window_numbers[rows]
    splits = [pair for pair in training.splits(_FOLDS, seed) if len(set(labels[pair[0]])) > 1]
    if not splits:
        return None
    held_out = tested(splits)
    if folds.neighbors:  # Its one search is of all the data.
        splits = [(rows[train], rows[test]) for train, test in splits]
    predictions, scores = folds.predict(splits)
    if scores is None or not are_probabilities(scores):
        return None
    window = data.reading["schema"]
    ahead = int(np.clip(window["segment"] // window["step"], _FEWEST_AHEAD, _MOST_AHEAD))
    counted = _counted(labels, numbers, scores, ahead)
    raw = class_positions(predictions, classes)
    return _best(counted, labels[held_out], raw, scores, numbers[held_out], goal)


def _counted(labels: np.ndarray, numbers: np.ndarray, scores: np.ndarray, ahead: int) -> Smoother:
    """With the classes' shares and transitions. Each class gets one more window than was seen."""
    size, order = scores.shape[1], numbers.argsort(kind="stable")
    pairs = (labels[order[:-1]] * size + labels[order[1:]])[np.diff(numbers[order]) == 1]
    counts = np.bincount(pairs, minlength=size**2).reshape(size, size) + 1 / size
    shares = (np.bincount(labels, minlength=size) + 1) / (len(labels) + size)
    transitions = counts / counts.sum(axis=1, keepdims=True)
    means = scores.mean(axis=0) + _LEAST_PROBABILITY
    return Smoother(transitions, shares, means, np.ones(size), 1, 1, _BACK_PER_AHEAD * ahead, ahead)


def _best(
    counted: Smoother,
    truth: np.ndarray,
    unsmoothed: np.ndarray,
    scores: np.ndarray,
    numbers: np.ndarray,
    goal: SmoothingGoal,
) -> Smoother | None:
    """The power and the class weights by the goal, and the sharpness by the log loss."""
    track, rows = Track.of(0 * numbers, numbers, numbers + 1), np.arange(len(truth))
    plain = goal.merits(truth, unsmoothed, track)
    best, most = None, plain.sum()
    for power in _POWERS:
        likelihoods = replace(counted, power=power)._likelihoods(scores, numbers)
        options = [replace(counted, power=power, sharpness=s) for s in _SHARPNESSES.tolist()]
        smoother = max(options, key=lambda s: np.log(s._calibrated(likelihoods)[rows, truth]).sum())
        if smoother.sharpness < _LEAST_SHARPNESS:
            continue
        smoothed = smoother._calibrated(likelihoods)
        for weights in (counted.shares**-exponent for exponent in _WEIGHT_POWERS):
            merits = goal.merits(truth, (smoothed * weights).argmax(axis=1), track)
            if merits.sum() > most + 1e-9 and merits[0] >= plain[0] - _MOST_LOST:
                best, most = replace(smoother, weights=weights), merits.sum()
    return best
