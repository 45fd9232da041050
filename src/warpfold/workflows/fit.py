"""`fit` and `fit_best`: train a model, or a comparison's leader, on all of the data."""

import logging
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from warpfold.data import DataError, Dataset
from warpfold.data.schema import Schema
from warpfold.data.user_paths import user_path
from warpfold.docstrings import fill_docstring
from warpfold.evaluation.cross_validation import following_dependence
from warpfold.evaluation.named_models import NamedModel, Settings, one_model
from warpfold.evaluation.problem import Problem, pool
from warpfold.evaluation.smoothing import smoother_of
from warpfold.io.held_out import load_split
from warpfold.io.loading import load
from warpfold.kernels.devices import check_device
from warpfold.models.stages import head_of, stages_of
from warpfold.prediction.assurance import CONFIDENCE
from warpfold.prediction.conformal import Conformal, check_coverage
from warpfold.prediction.familiarity import Familiarity
from warpfold.prediction.predictor import Predictor
from warpfold.prediction.threshold import ThresholdClassifier
from warpfold.results.loading import load_result
from warpfold.results.records import Result
from warpfold.splits.routing import is_ours
from warpfold.workflows.fit_episodes import EpisodeTraining, smoothed_by

_CARRIED: tuple[str, ...] = ("task", "metric", "positive", "normalize", "scale_channels")
_CARRIED += ("smooth", "min_duration", "tolerance")


@fill_docstring()
def fit(
    spec: Any,
    data: Any,
    *,
    task: str | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    false_alarms: str | float | None = None,
    confidence: float | None = CONFIDENCE,
    coverage: float | None = None,
    positive: Any = None,
    seed: int = 0,
    metric: str | None = None,
    normalize: bool = False,
    scale_channels: bool = True,
    smooth: str = "auto",
    min_duration: str | float | None = None,
    tolerance: Any = None,
    n_jobs: int | None = None,
    device: str = "cpu",
) -> Predictor:
    """Train one model on all the data, to predict with or to save.

    Parameters
    ----------
    spec : str or estimator
        A model with its options, after any steps: "minirocket", "dtw:k=1/3/5" or
        "savgol:deriv=1+pls". Values between slashes are tuned. `warpfold models` lists all names.
        Or any scikit-learn estimator, which is seeded and given the series as in `compare`.
    data : Dataset, path or DataFrame
        Labelled series. To give reading options, pass what `load` returns.
    task : {"classification", "regression"}, optional
        By default the data says, or else its labels: fractional numbers mean regression.
    sensitivity, specificity : float, optional
        Give one, such as 0.95, to predict by a threshold that reaches it. That takes ten more fits.
    false_alarms : str or float, optional
        Or give this, such as "1/h" or "2/day", to list episodes by a threshold that keeps to it.
    confidence : float or None
        How surely that rate must hold on new data. With None, it need only hold on the folds.
    coverage : float, optional
        With it, tables have sets of classes, or intervals, that hold this share of the truths. That
        takes ten more fits, or five with over 300 series.
    positive : label, optional
        The class to detect. Of two, it is by default true, yes, positive, or 1 beside 0 or -1, and
        else the rarer. Of more, it must be named for a threshold.
    seed : int
        Fixes everything that is drawn at random.
    metric : str, optional
        What to tune for; by default balanced accuracy, or RMSE.
    normalize : bool
        Whether to z-normalise each channel of each series, which discards its level and size.
    scale_channels : bool
        Whether to standardise several channels by their training mean and deviation, for the models
        that would feel their units. `normalize` takes its place.
    <smooth>
    <min_duration>
    <tolerance>
    <n_jobs>
    <device>

    Returns
    -------
    Predictor
        The model, with how its data was read.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> predictor = wf.fit("dtw:k=1/3", generate(40, 32, noise=0.1))
    >>> predictor.predict(generate(2, 32, noise=0.1, seed=1)).tolist()
    ['plateau', 'rise']
    """
    check_coverage(coverage)
    check_device(device)
    (name, unfitted), train = one_model(spec), load(data, task=task)
    problem = following_dependence(Problem.of(train, task))
    options: dict[str, Any] = {"normalize": normalize, "scale_channels": scale_channels}
    options["device"] = device
    options |= {"smooth": smooth, "min_duration": min_duration, "tolerance": tolerance}
    settings = Settings(seed, metric, positive, task, **options).settled(problem)
    has_threshold = sensitivity is not None or specificity is not None
    episodes = EpisodeTraining.of(problem, settings, false_alarms, confidence, has_threshold)
    named = NamedModel.of(name, unfitted, problem, settings)
    is_regression = problem.task == "regression"
    model = plain = named.build(n_jobs)
    if has_threshold:
        if is_regression:
            raise ValueError("a sensitivity or specificity needs classes, but this is regression")
        rates: dict[str, Any] = {"sensitivity": sensitivity, "specificity": specificity}
        rates |= {"confidence": confidence, "positive": settings.positive}
        model = ThresholdClassifier(plain, **rates, random_state=seed)
    training = named.training_set(problem, np.arange(len(train)))
    if not is_regression:  # A comparison may number the classes, but predictions must name them.
        training = replace(training, y=train.y[training.cache.rows])
    if smoother := smoother_of(problem, named, np.arange(len(train)), n_jobs):
        training = smoothed_by(smoother, training, problem)
    try:
        training.fit(model)
    except ValueError as error:
        error.args = (f"{error}{named.advice(train)}",)
        raise
    if hasattr(model, "classes_") == is_regression:
        raise ValueError(
            f"{name} does not do {problem.task}; use another estimator, or another task"
        )
    if train.covariates and not named.is_catalogue:
        logging.getLogger("warpfold").warning("Only catalogue models use the covariates.")
    n_units = len(train) if training.groups is None else len(np.unique(training.groups))
    targets = train.y if is_regression else None
    familiarity = Familiarity.of(train.series, n_units, targets, normalize and named.is_catalogue)
    familiarity = familiarity.with_prototypes(training, normalize and named.is_catalogue)
    ids, y = (
        (train.ids[training.cache.rows], training.y)
        if hasattr(head_of(model), "series_")
        else (None, None)
    )
    conformal = None
    if coverage is not None:
        conformal = Conformal.of(named.build(n_jobs), model, training, seed, coverage)
    takes_frame = train.table is not None and not is_ours(stages_of(model)[0].estimator)
    columns = list(train.table) if takes_frame else None  # type: ignore[arg-type]
    detector = episodes.detector(named.build(n_jobs), model, training) if episodes else None
    parts = familiarity, conformal, columns, smoother, detector
    return Predictor(model, train.reading, ids, y, *parts)


class Leader(NamedTuple):
    """A comparison's leading model, and the settings of `fit` that it ran under."""

    result: Result
    spec: Any  # Its text, or a user's estimator.
    settings: dict[str, Any]

    @classmethod
    def of(cls, results: Any) -> "Leader":
        result = load_result(results) if isinstance(results, str | PathLike) else results
        if not isinstance(result, Result) or "models" not in result.run.settings:
            raise ValueError(
                "these are not the results of compare, so they have no one model to train; "
                "name it with --model"
            )
        run, name = result.run, result.summary.leader
        model = run.specs.get(name) or (result.explainer and result.explainer.named.estimator)
        if model is None:
            why = "is not from the catalogue" if run.specs else "was saved without its spec"
            raise ValueError(
                f"the leader, {name}, {why}, and saved results hold no estimators; pass it to "
                "wf.fit, or give fit_best what compare returned"
            )
        settings = {name: run.settings[name] for name in _CARRIED if name in run.settings}
        return cls(result, model, settings | {"seed": run.seed})

    def was_compared(self, train: Dataset) -> bool:
        """Whether the verdict speaks of this data. If not, the log says so."""
        run = self.result.run
        if train is self.result.train or train.digest() in (run.digest, run.training_digest):
            return True
        with suppress(DataError, OSError):  # The source may have a test part, which was pooled.
            test = run.source and load_split(run.source, schema=train.schema)[1]
            if test and pool(train, test, distinct_ids=False).digest() == run.digest:
                return True
        is_known = run.training_digest or run.settings["cv"]
        logging.getLogger("warpfold").warning(
            "The data %s since the comparison, whose figures therefore may not hold for this "
            "model. To know, run compare on it again.",
            "has changed" if is_known else "may have changed",
        )
        return False

    def read(
        self, data: Any = None, schema: Any = None, task: str | None = None, **options: Any
    ) -> Dataset:
        """`data`, or else what was compared, by the comparison's schema unless one is given."""
        run = self.result.run
        if data is None and self.result.train is not None and not (schema or options):
            return self.result.train
        if data is None and not (run.source and user_path(run.source).exists()):
            where = f"{run.source} is not there" if run.source else "the results name no file"
            raise DataError(f"{where}; name the data to train on")
        train = load(
            run.source if data is None else data,
            schema=schema or Schema.given(**run.schema or {}),
            task=task or self.settings["task"],
            **options,
        )
        is_other = (
            data is not None and not isinstance(data, Dataset) and not _same(data, run.source)
        )
        if is_other and train.is_labelled_by_row and not (schema or options.get("labels")):
            raise DataError(
                f"the rows of {train.schema.labels} label {run.source}, and not this data; "
                "name its own with --labels"
            )
        return train


def fit_best(results: Any, data: Any = None, **settings: Any) -> Predictor:
    """Train the leader of a comparison, with the settings that it ran under.

    Saved results hold no estimators, so from a folder the leader must be a catalogue model.

    Parameters
    ----------
    results : Result or path
        What `compare` returned, or the folder that it was saved in.
    data : Dataset, path or DataFrame, optional
        What to train on, read as the comparison's data was. By default that data itself, without
        any test set.
    **settings
        Those of `fit`, such as `sensitivity` or `coverage`. They override the comparison's.

    Returns
    -------
    Predictor
        The trained model, ready for `predict` and `save_model`.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> result = wf.compare(["euclidean", "dtw:window=0.1"], generate(60, 32))
    >>> predictor = wf.fit_best(result)
    >>> predictor.predict(generate(4, 32, seed=1).X).tolist()
    ['plateau', 'rise', 'plateau', 'rise']
    """
    leader = Leader.of(results)
    train = leader.read(data, task=settings.get("task"))
    if data is None:
        leader.was_compared(train)
    return fit(leader.spec, train, **leader.settings | settings)


def _same(data: Any, source: str | None) -> bool:
    if not (source and isinstance(data, str | PathLike)):
        return False
    return user_path(data).resolve() == user_path(source).resolve()
