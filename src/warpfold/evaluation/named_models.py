"""The models of a comparison: catalogue specs and users' estimators, in one form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import sklearn
from sklearn.base import clone

from warpfold import stats
from warpfold.data import Dataset
from warpfold.evaluation.problem import Problem
from warpfold.kernels.devices import check_device
from warpfold.models.catalogue.defaults import suited_pipelines
from warpfold.models.catalogue.entries import DEFAULT_MODELS
from warpfold.models.catalogue.estimator import CatalogueModel, sampling_of
from warpfold.models.catalogue.specs import Spec, parse_spec, parse_specs
from warpfold.models.neighbors.knn import KNeighborsClassifier, KNeighborsRegressor, move_to
from warpfold.models.smoothing import MOST_CLASSES, SmoothingGoal, label_changes
from warpfold.models.training import TrainingSet
from warpfold.prediction.episode_options import episode_rules
from warpfold.splits import forward_splits, nested, seeded
from warpfold.splits.routing import is_ours, pipeline_steps
from warpfold.summary.diagnosis import check_prevalence
from warpfold.summary.episodes import EpisodeRules, positive_against
from warpfold.transforms.validation import check_choice

BASELINE = "majority"


@dataclass(frozen=True)
class Settings:
    """What `compare`, `benchmark` and `fit` take beside the models and the data."""

    seed: int = 0
    metric: str | None = None
    positive: Any = None
    task: str | None = None
    level: float = 0.95
    normalize: bool = False
    scale_channels: bool = True
    prevalence: float | None = None
    by: str | Sequence[str] | None = None
    smooth: str = "auto"
    min_duration: Any = None
    tolerance: Any = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or not 0 <= self.seed < 2**32:
            raise ValueError(f"seed={self.seed!r} is not a whole number from 0 to {2**32 - 1}")
        stats.check_level(self.level)
        stats.find_metric(self.metric)
        check_choice("smooth", self.smooth, ("auto", "none"))
        check_device(self.device, is_here=False)
        episode_rules([0], self.tolerance, self.min_duration, None, True)

    def settled(self, problem: Problem) -> Settings:
        """With the task, metric and positive class decided, so that no run stops on them midway."""
        task, y = problem.task, problem.data.y
        background = _background(problem.data)
        positive = positive_against(background, problem.classes.tolist(), self.positive)
        positive = None if task == "regression" else stats.positive_class(y, positive)
        self.episodes(problem)
        metric = stats.find_metric(self.metric, task).name
        check_prevalence(self.prevalence, positive is not None)
        by = list(problem.attributes(self.by)) or None
        return replace(self, task=task, metric=metric, positive=stats.plain(positive), by=by)

    def episodes(self, problem: Problem, asked: bool = False) -> EpisodeRules | None:
        """The rules for episodes, if labels change within recordings or the settings ask."""
        data = problem.data
        asked |= stats.find_metric(self.metric).reads == "episodes"
        asked |= self.tolerance is not None or self.min_duration is not None
        if problem.task == "regression" or data.window_numbers is None or data.spans is None:
            if asked:
                raise ValueError("episodes need classes, and windows cut by --segment")
            return None
        if not (asked or data.schema.background or label_changes(data)):
            return None
        options = self.tolerance, self.min_duration, _background(data), bool(data.rate)
        return episode_rules(np.diff(data.spans), *options)

    def smoothing(self, problem: Problem) -> SmoothingGoal | None:
        """Of settled settings: what smoothing is to serve, if it is to be tried."""
        rules, classes = self.episodes(problem), problem.classes.tolist()
        if not (rules and label_changes(problem.data)) or self.smooth == "none":
            return None
        metric = stats.find_metric(self.metric).on_windows
        metric = stats.find_metric(None) if metric.needs_scores else metric
        positive = None if self.positive is None else classes.index(self.positive)
        goal = SmoothingGoal(metric, positive, tuple(rules.listed(classes, positive).tolist()))
        return goal if len(classes) <= MOST_CLASSES else None


def _background(data: Dataset) -> str | None:
    """The class that was named so, as the labels spell it, if any window has it."""
    name = data.schema.background and data.reading.get("background", data.schema.background)
    return name if data.y is not None and name in np.unique(data.y).astype(str) else None


@dataclass(frozen=True, eq=False)
class NamedModel:
    """A named, seeded, unfitted estimator. `description` is a phrase for a methods paragraph."""

    name: str
    estimator: Any
    description: str
    seed: int
    smoothing: SmoothingGoal | None = None

    @classmethod
    def of(cls, name: str, model: Any, problem: Problem, settings: Settings) -> NamedModel:
        """Of the `settings`, only the seed and smoothing apply to other libraries' models."""
        seed = settings.seed
        smoothing = None if name == BASELINE else settings.smoothing(problem)
        if isinstance(model, Spec):
            estimator = model.build(problem.task, seed, **_parameters(model, problem, settings))
            return cls(name, estimator, model.description, seed, smoothing)
        estimator = clone(model, safe=False)
        for part in nested(estimator):
            parameters = part.get_params(deep=False) if hasattr(part, "get_params") else {}
            if parameters.get("random_state", seed) is None:
                part.set_params(random_state=seed)
            if "cv" in parameters:
                part.set_params(cv=seeded(parameters["cv"], seed))
            move_to(settings.device, part)
        return cls(name, estimator, " ".join(repr(model).split()), seed, smoothing)

    def build(self, n_jobs: int | None) -> Any:
        """A fresh estimator. Only our own get threads: their results never depend on them."""
        if self.is_catalogue:  # Its parameters are plain values, and `clone` is slow.
            estimator = copy(self.estimator)
            estimator.n_jobs = n_jobs
            return estimator
        estimator = clone(self.estimator, safe=False)
        for part in _threaded_parts(estimator) if self.is_threaded else ():
            part.set_params(n_jobs=n_jobs)
        return estimator

    @property
    def is_catalogue(self) -> bool:
        return isinstance(self.estimator, CatalogueModel)

    @property
    def is_baseline(self) -> bool:
        return self.is_catalogue and self.estimator.spec == BASELINE

    @property
    def shares_work(self) -> bool:
        return self.is_catalogue and parse_spec(self.estimator.spec).uses_common_rows

    @cached_property
    def is_ours(self) -> bool:
        """Whether it is made of warpfold's estimators alone."""
        return all(
            is_ours(part) or type(part) is sklearn.pipeline.Pipeline
            for part in nested(self.estimator)
        )

    @cached_property
    def is_threaded(self) -> bool:
        return any(True for _ in _threaded_parts(self.estimator))

    @cached_property
    def tunes_forward(self) -> bool:
        """Whether some part of it has a splitter that is meant for time."""
        splitters = (getattr(part, "cv", None) for part in nested(self.estimator))
        return any(forward_splits(cv, 10_000) for cv in splitters)

    def training_set(self, problem: Problem, rows: np.ndarray) -> TrainingSet:
        """What it learns from on these rows. A splitter for time sees only their order."""
        if self.tunes_forward and problem.grouping.has_times:
            rows = rows[np.argsort(problem.grouping.timeline.starts[rows], kind="stable")]
        return problem.training_set(rows, with_table=not self.is_catalogue)

    def advice(self, data: Dataset) -> str:
        """The likely way out, if a user's estimator refused these series."""
        if not self.is_catalogue and not data.series.equal_length and data.table is None:
            return " (The series differ in length; if it needs one, put wf.Resample() first.)"
        if not self.is_catalogue and data.series.n_channels > 1:
            return " (X is 3-D; if it needs a table, put wf.Quant() or wf.MiniRocket() first.)"
        return ""

    def is_fixed_neighbors(self, data: Dataset) -> bool:
        """Whether it ends in a k-NN of ours, with nothing tuned."""
        if self.is_catalogue:
            return self.estimator.is_fixed_neighbors(bool(data.covariates))
        return type(pipeline_steps(self.estimator)[-1]) in (
            KNeighborsClassifier,
            KNeighborsRegressor,
        )


def name_models(models: Any) -> dict[str, Any]:
    """Each `Spec` or estimator by its name, with the baseline last unless it is among them."""
    if isinstance(models, Mapping):
        named = {str(name): _checked(model) for name, model in models.items()}
    else:
        models = DEFAULT_MODELS if models is None else models
        single = isinstance(models, str | Spec) or hasattr(models, "fit")
        single = single or not isinstance(models, Iterable)
        named = {}
        for item in [models] if single else models:
            if isinstance(item, str):
                named |= {spec.name: spec for spec in parse_specs(item)}
            else:
                named[_free_name(item, named)] = _checked(item)
    if not named:
        raise ValueError("no model is named; `warpfold models` lists them")
    if getattr(named.setdefault(BASELINE, parse_spec(BASELINE)), "name", None) != BASELINE:
        raise ValueError(f"the name {BASELINE!r} is the baseline's; give your model another")
    return named


def one_model(model: Any) -> tuple[str, Any]:
    """The name of one spec or estimator, and its `Spec` or itself."""
    model = _checked(model)
    return _free_name(model, {}), model


def _parameters(spec: Spec, problem: Problem, settings: Settings) -> dict[str, Any]:
    """A model is told the metric only if it matters, so a study reuses the rest under another."""
    parameters = sampling_of(problem.data)
    parameters |= {"normalize": settings.normalize, "scale_channels": settings.scale_channels}
    parameters["device"] = settings.device
    if spec.model == "ensemble":
        train = problem.data.take(np.arange(problem.n_train))
        parameters["pipelines"] = suited_pipelines(spec, train, problem.task)
    metric = stats.find_metric(settings.metric).on_windows
    weighs_otherwise = spec.entry.weighs_classes and metric.class_weight_power != 1
    if not (spec.tuned or weighs_otherwise or problem.task == "regression"):
        return parameters
    is_positive = problem.data.y == settings.positive
    positive = problem.target[is_positive.argmax()] if is_positive.any() else None
    return parameters | {
        "metric": settings.metric and metric.name,
        "positive": stats.plain(positive),
    }


def _checked(model: Any) -> Any:
    if isinstance(model, str | Spec):
        return parse_spec(model) if isinstance(model, str) else model
    # Some meta-estimators show `predict` only once they are fitted.
    predicts = hasattr(model, "predict") or hasattr(type(model), "predict")
    if isinstance(model, type) or not (hasattr(model, "fit") and predicts):
        raise ValueError(
            f"{repr(model)[:80]} is not a model; give catalogue names such as 'dtw', estimator "
            "objects with fit and predict, or a dict of them by name"
        )
    try:
        clone(model, safe=False)
    except (AttributeError, RuntimeError) as error:
        raise ValueError(
            f"{type(model).__name__} cannot be cloned ({error}); its __init__ must store each "
            "parameter unchanged, under the parameter's name"
        ) from error
    return model


def _free_name(model: Any, taken: Mapping[str, Any]) -> str:
    if isinstance(model, Spec):
        return model.name
    name = type(pipeline_steps(model)[-1]).__name__
    names = (name if number == 1 else f"{name}-{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _threaded_parts(estimator: Any) -> Iterator[Any]:
    for part in nested(estimator):
        if is_ours(part) and part.get_params(deep=False).get("n_jobs", 1) is None:
            yield part
