"""Fitting a model's steps, and choosing its options and its band, on training series alone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from warpfold import stats
from warpfold.models.catalogue.options import Options
from warpfold.models.catalogue.specs import Spec
from warpfold.models.catalogue.steps import STEPS
from warpfold.models.class_weights import weighed
from warpfold.models.fold_cache import FoldCache
from warpfold.models.neighbors.band import Limits, accuracy_by_radius
from warpfold.models.neighbors.voting import UNCALIBRATED
from warpfold.models.out_of_fold import OutOfFold, tested
from warpfold.models.stages import Predictions
from warpfold.models.training import TrainingSet
from warpfold.splits import Pair
from warpfold.transforms.base import SeriesTransformer
from warpfold.transforms.sampling import Sampling

Curve = dict[str, Any]

INNER_FOLDS = 5
REGRESSION_WINDOWS = (0.0, 0.02, 0.05, 0.1, 0.2, 1.0)
MAX_STRETCH = 100


@dataclass
class Chain:
    """Fitted steps, with the training series and their sampling as the last step leaves them."""

    cache: FoldCache
    sampling: Sampling
    steps: list[SeriesTransformer] = field(default_factory=list)

    def add(self, step: SeriesTransformer) -> None:
        before = self.cache.series
        step, self.cache = self.cache.through(step)
        self.steps.append(step)
        self.sampling = step.sampling_after(self.sampling, before)

    def add_named(self, steps: Iterable[tuple[str, Options]]) -> None:
        for name, values in steps:
            try:
                for option, value in values.items():
                    self._check_stretch(option, value, STEPS[name].options[option].counts)
                self.add(STEPS[name].build(values, self.sampling))
            except ValueError as error:
                error.args = (f"{name}: {error}",)
                raise

    def _check_stretch(self, name: str, value: Any, unit: str | None) -> None:
        """A slip of a few zeros would fill the memory with samples that were never measured."""
        per_unit = (self.sampling.rate or 1) if unit == "seconds" else 1
        longest = self.cache.series.lengths.max()
        if unit and value * per_unit > MAX_STRETCH * longest:
            raise ValueError(
                f"{name}={value:.12g} is over {MAX_STRETCH} times the longest series, "
                f"which has {longest:,} samples; give a smaller number"
            )


@dataclass
class Choice:
    """The fitted steps, the model's `options`, what was `chosen`, and a curve for each choice."""

    chain: Chain
    options: Options
    chosen: Options = field(default_factory=dict)
    curves: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Tuner:
    """Tunes by five-fold cross-validation. Of equally good values, the first listed wins.

    `prepare` fits the steps with some of their options, and `build` makes a model with some of its.
    """

    prepare: Callable[[Options], Chain]
    build: Callable[[Options, float | None], Any]  # It also gets the rate after the steps.
    training: TrainingSet
    classes: np.ndarray | None
    class_weights: np.ndarray | None
    metric: stats.Metric
    positive: Any
    seed: Any
    n_jobs: int | None
    device: str

    def choose(self, spec: Spec) -> Choice:
        tries_windows = spec.learns_band and self.metric.task == "regression"
        tuned, variants = spec.tuned + ["window"] * tries_windows, spec.step_candidates()
        tried: list[tuple[Options, Options, Curve | None]] = []
        scores: list[float] = []
        for steps in variants:
            chain = self.prepare(steps)
            models = self._candidates(spec, chain.cache)
            tried += [(steps, options, band) for options, band in models]
            if tuned:
                scores += self._scores([options for options, _ in models], chain)
        sign = 1 if self.metric.higher_is_better else -1
        # Undefined scores come last.
        best = np.argsort(-sign * np.array(scores), kind="stable")[0] if tuned else 0
        steps, options, band = tried[best]
        choice = Choice(chain if steps is variants[-1] else self.prepare(steps), options)
        candidates = [of_steps | of_model for of_steps, of_model, _ in tried]
        for name in tuned:
            choice.chosen[name] = candidates[best][name]
            choice.curves.append(tuning_curve(name, candidates, scores, self.metric.name, sign))
        if band is not None:
            choice.chosen["radius"] = options["radius"]
            choice.curves.append(band)
        return choice

    def _candidates(self, spec: Spec, cache: FoldCache) -> list[tuple[Options, Curve | None]]:
        """Each combination of the model's options, with the curve of its band if it learns one."""
        candidates = spec.candidates()
        sample = [options.pop("sample", None) for options in candidates][-1]
        if not spec.learns_band:
            return [(options, None) for options in candidates]
        if self.metric.task == "regression":
            return [(c | {"window": w}, None) for c in candidates for w in REGRESSION_WINDOWS]
        series, y, groups = cache.series, self.training.y, self.training.groups
        limits = Limits.practical(len(series), series.lengths.mean(), series.n_channels)
        limits = Limits(sample if sample < len(series) else None) if sample else limits
        note = {} if sample or limits == Limits() else {"note": limits.sentence()}
        # The band is learned for one neighbour, so every k shares it.
        bands = {
            cost: accuracy_by_radius(cache, y, groups, cost, limits, self.n_jobs, self.device)
            for cost in {options["cost"] for options in candidates}
        }
        return [
            (c | {"radius": int(bands[c["cost"]].argmax())}, band_curve(bands[c["cost"]]) | note)
            for c in candidates
        ]

    @cached_property
    def _splits(self) -> list[Pair]:
        return self.training.splits(INNER_FOLDS, self.seed)

    def _scores(self, candidates: list[Options], chain: Chain) -> list[float]:
        splits, prepared = self._splits, self.training.described_by(chain.cache.series)
        # Candidates that differ only in k share one search, made for the largest.
        families: dict[tuple, list[int]] = {}
        for index, candidate in enumerate(candidates):
            families.setdefault(tuple((candidate | {"k": 0}).items()), []).append(index)
        scores = np.empty(len(candidates))
        for family in families.values():
            widest = max((candidates[index] for index in family), key=lambda c: c.get("k", 0))
            # Calibrating costs a search, and changes no prediction.
            skip = "k" in widest and not self.metric.needs_scores
            calibration = {"powers_": list(UNCALIBRATED)} if skip else None
            model = self.build(widest, chain.sampling.rate)
            folds = OutOfFold(model, prepared, self.classes, calibration)
            for index in family:
                predictions = folds.predict(splits, candidates[index].get("k"))
                scores[index] = self._measure(prepared.y[tested(splits)], predictions)
        return scores.tolist()

    def _measure(self, truth: np.ndarray, predictions: Predictions) -> float:
        labels, proba = predictions
        measure = partial(stats.measure, self.metric.name, truth)
        if self.classes is None:
            return measure(labels)
        if self.class_weights is not None:
            labels = weighed(self.classes, proba, self.class_weights)
        return measure(labels, scores=proba, classes=self.classes.tolist(), positive=self.positive)


def tuning_curve(
    parameter: str, candidates: list[Options], scores: Any, metric: str, sign: int = 1
) -> dict[str, Any]:
    """Each value's best score over the other parameters, as `tuning_` and model files hold it."""
    best: dict[Any, float] = {}
    for candidate, score in zip(candidates, scores, strict=True):
        if parameter in candidate:
            value = candidate[parameter]
            best[value] = sign * float(np.fmax(sign * score, sign * best.get(value, np.nan)))
    return {"parameter": parameter, "values": [*best], "scores": [*best.values()], "metric": metric}


def band_curve(accuracy: np.ndarray) -> Curve:
    scores = accuracy.tolist()
    radii = list(range(len(scores)))
    return {"parameter": "radius", "values": radii, "scores": scores, "metric": "accuracy"}
