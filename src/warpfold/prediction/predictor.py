"""A fitted model together with how its data was read: from a user's files to predictions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from warpfold.data import DataError, Dataset, as_series
from warpfold.data.arrays import as_pandas
from warpfold.data.reading import Reading
from warpfold.data.schema import Schema
from warpfold.io.live.source import Source
from warpfold.io.loading import is_source, load_like
from warpfold.io.prepare.matching import check_lengths
from warpfold.kernels import threads
from warpfold.models.smoothing import Smoother, Smoothing
from warpfold.models.stages import (
    Batch,
    Predictions,
    Stage,
    Step,
    head_of,
    notes_of,
    run_stages,
    stages_of,
)
from warpfold.models.training import Inputs
from warpfold.phrases import listing
from warpfold.prediction.conformal import Conformal
from warpfold.prediction.episode_options import duration_of
from warpfold.prediction.episodes import Alarm, Detector, episode_table
from warpfold.prediction.familiarity import Familiarity, describe
from warpfold.prediction.stream import Stream
from warpfold.prediction.threshold import Threshold
from warpfold.stats.labels import find_label
from warpfold.transforms.validation import check_choice, check_count

_BATCH_VALUES = 2**23
_NO_EPISODES = "episodes need a model of classes, and windows cut by --segment"


@dataclass(frozen=True, repr=False, eq=False)
class Predictor:
    """A fitted model that reads new data as its training data was read. `fit` returns one.

    `table` gives what `warpfold predict` writes, and `predict` and `predict_proba` give arrays.
    `save_model` stores it, and `load_model` brings it back. One that holds another library's
    estimator can be pickled instead.

    Parameters
    ----------
    estimator : estimator
        The fitted model.
    reading : dict, optional
        How the training data was read: its schema, channels, axis and lengths.
    ids, targets : ndarray, optional
        Those of the training series, to name the nearest by. Only neighbour models have them.
    familiarity : Familiarity, optional
        Bounds on what the training series were like, to mark new ones that are unlike them.
    conformal : Conformal, optional
        Out-of-fold scores, from which sets and intervals with any coverage are made.
    frame_columns : list of str, optional
        The columns of the data frame that another library's estimator was fitted on, if it was.
    smoother : Smoother, optional
        How a window's answer draws on its neighbours, where that helped in training.
    detector : Detector, optional
        Where labels changed within recordings: which classes have episodes, and any threshold.

    Attributes
    ----------
    task : {"classification", "regression"}
        What the model does.
    classes_ : ndarray
        The labels, sorted as the columns of `predict_proba` are.
    stages : list
        What happens to a series once it is read, in order: steps, the estimator, and decisions.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> predictor = wf.fit("dtw", generate(40, 32, noise=0.1))
    >>> table = predictor.table(generate(2, 32, noise=0.1, seed=1))
    >>> list(table)
    ['id', 'prediction', 'score_plateau', 'score_rise', 'unfamiliar']
    >>> table["prediction"].tolist()
    ['plateau', 'rise']
    """

    estimator: Any
    reading: dict[str, Any] | None = None
    ids: np.ndarray | None = None
    targets: np.ndarray | None = None
    familiarity: Familiarity | None = None
    conformal: Conformal | None = None
    frame_columns: list[str] | None = None
    smoother: Smoother | None = None
    detector: Detector | None = None

    def __post_init__(self) -> None:
        if self.reading is not None:
            Reading.of(self.reading)
        n_training = len(getattr(head_of(self.estimator), "series_", ()))
        for name, values in (("ids", self.ids), ("targets", self.targets)):
            if values is not None and getattr(values, "shape", None) != (n_training,):
                raise ValueError(f"{name} must be an array with one value per training series")
        n_outputs = len(getattr(self.estimator, "classes_", [0]))
        by_class: list[Any] = [
            self.conformal and self.conformal.misfits,
            self.smoother and self.smoother.shares,
        ]
        by_class += [self.detector and self.detector.listed]
        if any(values is not None and len(values) != n_outputs for values in by_class):
            raise ValueError("what was learned out of fold does not fit the classes")

    def __repr__(self) -> str:
        return f"Predictor({self.estimator!r})"

    @cached_property
    def stages(self) -> list[Stage]:
        stages = stages_of(self.estimator)
        if self.smoother:
            place = len(stages) - isinstance(stages[-1], Threshold)
            stages.insert(place, Smoothing(self.estimator, self.smoother))
        if self.detector and self.detector.threshold is not None:
            stages.append(Alarm(self.estimator, self.detector))
        return stages

    @cached_property
    def _reading(self) -> Reading:
        return Reading.of(self.reading or implied_reading(self.estimator))

    @property
    def task(self) -> str:
        return "classification" if hasattr(self.estimator, "classes_") else "regression"

    @property
    def classes_(self) -> np.ndarray:
        return self.estimator.classes_

    def predict(self, X: Any) -> np.ndarray:
        """Predictions for what `read` takes, or for arrays with channels in the training order."""
        return self._answers(X, wants_scores=False)[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each series' probabilities, with a column for each of `classes_`."""
        if not hasattr(self.estimator, "predict_proba"):
            raise AttributeError(f"{type(self.estimator).__name__} has no probabilities")
        return self._answers(X)[1]

    def read(self, source: Any, **options: Any) -> Dataset:
        """Load series, labelled or not, to match the training data. Options are those of `load`.

        Of a folder with a training and a test part, the test part is taken.
        """
        if self.frame_columns:
            return self._read_frame(source, self.frame_columns)
        like = self.reading or implied_reading(self.estimator)
        return load_like(source, like, labelled=False, **options)

    def table(
        self,
        source: Any,
        *,
        nearest: int = 0,
        truth: bool = False,
        coverage: float | None = None,
        smooth: str = "auto",
        **options: Any,
    ) -> pd.DataFrame:
        """A row for each series, in order, with its id, prediction and scores.

        A column `unfamiliar` is true of series that are unlike the training data. Any sentences
        on those, or on the coverage, are in the frame's `attrs["notes"]`.

        Parameters
        ----------
        source : what `load` takes
            The new series, with or without labels. Windows get their `recording`, `start`, `end`
            and any `start_time`.
        nearest : int
            For a neighbour model, adds the id, label and distance of so many training series.
        truth : bool
            Adds the source's own labels and groups, for `score`.
        coverage : float, optional
            Adds a `set` of classes, or `low` and `high`, that holds this share of the truths. The
            model must have been fitted with a coverage, which is the default.
        smooth : "auto" or "none"
            With "none", windows are judged alone, even if the model learned to use neighbours.
        **options
            Reading options, as for `load`.
        """
        coverage = self._check_options(coverage, smooth)
        data = self.read(source, **options)
        if truth and data.y is None:
            raise DataError(f"{data.name} has no labels to add; name their column with --label")
        neighbors = self._nearest(data, nearest) if nearest else {}
        predictions, proba = self._in_time(data, smooths=smooth == "auto")
        extras = {"truth": data.y, "group": data.groups} if truth else {}
        extras = {name: values for name, values in extras.items() if values is not None}
        extras |= data.places() | neighbors
        columns, notes = self._columns(data.ids, predictions, proba, extras, coverage), []
        if self.smoother and (smooth == "none" or not self._has_own_windows(data)):
            notes += ["These windows were not smoothed, so rates from training may not hold."]
        if self.conformal and coverage is not None:
            notes += self.conformal.notes(coverage, None if proba is None else self.classes_)
        if self.familiarity:
            reasons = pd.DataFrame(self._marks(Inputs.of(data), predictions))
            columns["unfamiliar"] = reasons.any(axis=1).to_numpy()
            notes += [describe(reasons, data.ids)] if columns["unfamiliar"].any() else []
        table = pd.DataFrame(columns)
        table.attrs["notes"] = notes
        return table

    def stream(
        self,
        *,
        name: str = "stream",
        coverage: float | None = None,
        smooth: str = "auto",
        min_duration: Any = None,
        **options: Any,
    ) -> Stream:
        """Predict a live recording: its `push` takes samples, and gives the rows that are due.

        Parameters
        ----------
        name : str
            Of the recording, in the rows.
        coverage : float, optional
            As for `table`.
        smooth : "auto" or "none"
            A smoothed row is due only after the windows that it draws on.
        min_duration : str or float, optional
            As for `episodes`.
        **options
            Where the samples differ from the training data: `channels`, `time`, `time_unit`,
            `rate`, `dates`, `id`, `missing`, `max_gap` or `bad_cells`, as for `load`. A model that
            was not trained on windows gets them of its series' length, or by `segment` and `step`.
        """
        coverage = self._check_options(coverage, smooth)
        source = Source(self._reading, Schema.given(**options), name)
        detector = None
        if self.task == "classification" or min_duration is not None:
            detector = self._detector(source.given, source.rate, min_duration)
        return Stream(self, source, detector, coverage, smooth == "auto")

    def _check_options(self, coverage: float | None, smooth: str) -> float | None:
        """Refuse what this model cannot give a table for; returns the coverage to use."""
        if not hasattr(self.estimator, "predict"):
            raise ValueError(
                f"{type(self.estimator).__name__} transforms series; it cannot predict"
            )
        if coverage is not None and self.conformal is None:
            raise ValueError(
                "this model has no out-of-fold scores to reach a coverage by; fit it again with "
                f"--coverage {coverage} (coverage= in Python)"
            )
        check_choice("smooth", smooth, ("auto", "none"))
        return self.conformal.coverage if self.conformal and coverage is None else coverage

    def _columns(
        self, ids: Any, predictions: Any, proba: Any, extras: dict[str, Any], coverage: float | None
    ) -> dict[str, Any]:
        """Those of a table, but for `unfamiliar`."""
        columns, classes = {"id": ids, "prediction": predictions}, None
        if proba is not None:
            classes = self.classes_
            columns |= {f"score_{name}": proba[:, i] for i, name in enumerate(classes)}
        columns |= extras
        if self.conformal and coverage is not None:
            columns |= self.conformal.columns(coverage, predictions, proba, classes)
        return columns

    def _marks(self, inputs: Inputs, predictions: Any) -> dict[str, np.ndarray]:
        """For each way to be unfamiliar, whether each series is."""
        marks = self.familiarity.marks(inputs.series, predictions) if self.familiarity else {}
        for stage in self.stages:
            marks |= stage.unfamiliar(inputs)
        return marks

    def episodes(
        self, source: Any, *, min_duration: Any = None, smooth: str = "auto", **options: Any
    ) -> pd.DataFrame:
        """A row for each run of one class in long recordings, as `predict --episodes` writes it.

        The columns are `recording`, `label`, `start`, `end`, `score`, and `start_time` and
        `end_time` if the clock is known. The background is not listed.

        Parameters
        ----------
        source : what `load` takes
            The new recordings.
        min_duration : str or float, optional
            Leaves out shorter episodes: `"30s"`, or a number in the unit of `start`. By default as
            the model was fitted.
        smooth : "auto" or "none"
            As for `table`.
        **options
            Reading options, as for `load`.
        """
        data = self.read(source, **options)
        detector = self.detector_for(data, min_duration)
        return episode_table(self.table(data, smooth=smooth), self.classes_, detector)

    def detector_for(self, data: Dataset, min_duration: Any = None) -> Detector:
        """Which episodes of these windows to list. A model that knows of none lists all classes."""
        if data.window_numbers is None:
            raise ValueError(_NO_EPISODES)
        return self._detector(data.schema, data.rate, min_duration)

    def _detector(self, schema: Schema, rate: float | None, min_duration: Any) -> Detector:
        if self.task != "classification":
            raise ValueError(_NO_EPISODES)
        detector = self.detector or Detector(np.ones(len(self.classes_), bool))
        if schema.is_given("background") and detector.listed.all():
            quiet = find_label(self.classes_.tolist(), schema.background, "the background")
            detector = replace(detector, listed=np.arange(len(self.classes_)) != quiet)
        if min_duration is None:
            return detector
        shortest = duration_of(min_duration, "--min-duration", bool(rate))
        return replace(detector, min_duration=shortest)

    def notes(self, data: Dataset) -> list[str]:
        """Sentences on what the model does to these series, such as resampling them."""
        return notes_of(self.stages, data.series)

    def choices(self) -> list[str]:
        """Sentences on what was chosen in training: tuned options, and the threshold."""
        return [sentence for stage in self.stages for sentence in stage.choices()]

    def _answers(self, X: Any, wants_scores: bool = True) -> Predictions:
        # A frame is read as a file is: as an array, its ids would be taken for samples.
        if is_source(X):
            data = self.read(X)
            if self.smoother:
                return self._in_time(data)
            return run_stages(self.stages, Inputs.of(data), wants_scores)
        if self.reading:
            series = as_series(X)
            check_lengths(series, np.arange(len(series)), self._reading, "X")
        return run_stages(self.stages, X, wants_scores)

    def _in_time(self, data: Dataset, smooths: bool = True) -> Predictions:
        """Batches would cut windows off from their neighbours, so smoothing comes after them."""
        numbers = data.window_numbers if smooths and self._has_own_windows(data) else None
        return self._together(*self._alone(Inputs.of(data)), numbers)

    @cached_property
    def _n_alone(self) -> int:
        return [*(isinstance(stage, Smoothing) for stage in self.stages), True].index(True)

    def _alone(self, inputs: Inputs) -> Predictions:
        """The answers of the stages before any smoothing."""
        return _in_batches(self.stages[: self._n_alone], inputs)

    def _together(self, predictions: Any, scores: Any, numbers: np.ndarray | None) -> Predictions:
        """Those answers after the remaining stages, given any `Dataset.window_numbers`."""
        batch = Batch(None, None, True, predictions, scores, numbers)
        for stage in self.stages[self._n_alone :]:
            stage.apply(batch)
        return batch.predictions, batch.scores

    def _has_own_windows(self, data: Dataset) -> bool:
        """Whether the windows are as far apart as in training, which the smoother counts on."""
        trained = (self.reading or {}).get("schema", {}).get("step")
        return data.window_numbers is not None and data.reading["schema"].get("step") == trained

    def _read_frame(self, source: Any, columns: list[str]) -> Dataset:
        """The estimator picks columns by name, so the frame must reach it as it is."""
        frame = source.table if isinstance(source, Dataset) else source
        if missing := [name for name in columns if name not in getattr(frame, "columns", ())]:
            raise DataError(
                f"this model was fitted on a data frame; give it one that has {listing(missing)}"
            )
        known = vars(source) if isinstance(source, Dataset) else {}
        facts: dict[str, Any] = {name: known.get(name) for name in ("y", "groups", "ids")}
        return Dataset(as_pandas(frame)[columns], **facts)

    def _nearest(self, data: Dataset, count: int) -> dict[str, np.ndarray]:
        model = head_of(self.estimator)
        if not hasattr(model, "series_"):
            raise ValueError(
                f"{type(model).__name__} keeps no training series, so it has no nearest ones; "
                "fit a neighbour model such as dtw"
            )
        check_count("nearest", count, high=len(model.series_))
        X = data.series
        for step in (stage.estimator for stage in self.stages if isinstance(stage, Step)):
            X = step.transform(X)
        distances, indices = model.kneighbors(X, n_neighbors=count)
        columns = {}
        for rank, rows in enumerate(indices.T, start=1):
            columns[f"nearest_{rank}_id"] = rows if self.ids is None else self.ids[rows]
            if self.targets is not None:
                columns[f"nearest_{rank}_label"] = self.targets[rows]
            columns[f"nearest_{rank}_distance"] = distances[:, rank - 1]
        return columns


def _in_batches(stages: list[Stage], inputs: Inputs) -> Predictions:
    """So that steps hold little at a time, and the time left is known."""
    count = len(inputs.series)
    size = min(_BATCH_VALUES * count // inputs.series.size, 8192)
    if count <= size or count <= (size := max(size, 2 * effective_n_jobs(None))):
        return run_stages(stages, inputs)
    batches, answers = np.array_split(np.arange(count), -(-count // size)), list[Any]()

    def work(start: int, stop: int) -> None:
        answers.extend(run_stages(stages, inputs.take(rows)) for rows in batches[start:stop])

    threads.run(work, len(batches), n_jobs=1)
    predictions, scores = zip(*answers, strict=True)
    return np.concatenate(predictions), None if scores[0] is None else np.concatenate(scores)


def implied_reading(model: Any) -> dict[str, Any]:
    """What an estimator fitted on arrays knows of its data: enough to tell labels from samples."""
    first = stages_of(model)[0].estimator
    return {
        "n_channels": getattr(first, "n_channels_in_", 1),
        "length": getattr(first, "n_features_in_", 0),
        "classes": model.classes_.tolist() if hasattr(model, "classes_") else None,
    }
