"""Choosing among a model's options, and its band, on training series alone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from warpfold import stats
from warpfold.data import Series
from warpfold.models.catalogue.entries import Options
from warpfold.models.catalogue.specs import Spec
from warpfold.models.neighbors.dtw_cv import DTWClassifierCV
from warpfold.models.neighbors.voting import UNCALIBRATED
from warpfold.models.out_of_fold import OutOfFold, Predictions, tested
from warpfold.splits import inner_splits

REGRESSION_WINDOWS = (0.0, 0.02, 0.05, 0.1, 0.2, 1.0)


@dataclass
class Choice:
    """All the `options` to build with, those of them that were `chosen`, and a curve for each."""

    options: Options
    chosen: Options = field(default_factory=dict)
    curves: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Tuner:
    """Tunes by five-fold cross-validation. Of equally good values, the first listed wins."""

    build: Callable[[Options], Any]
    series: Series
    y: np.ndarray
    groups: Any
    metric: stats.Metric
    positive: Any
    seed: Any
    n_jobs: int | None

    def choose(self, spec: Spec) -> Choice:
        candidates, bands = spec.candidates(), {}
        tuned = [name for name, values in spec.options.items() if len(values) > 1]
        if spec.learns_band and self.metric.task == "regression":
            candidates = [c | {"window": w} for c in candidates for w in REGRESSION_WINDOWS]
            tuned.append("window")
        elif spec.learns_band:
            # The band is learned for one neighbour, so every k shares it.
            bands = {cost: self._learn_band(cost) for cost in {c["cost"] for c in candidates}}
            candidates = [c | {"radius": bands[c["cost"]].radius_} for c in candidates]
        choice = self._search(candidates, tuned) if tuned else Choice(candidates[0])
        if bands:
            choice.chosen["radius"] = int(choice.options["radius"])
            choice.curves.append(band_curve(bands[choice.options["cost"]]))
        return choice

    def _learn_band(self, cost: str) -> DTWClassifierCV:
        model = DTWClassifierCV(cost=cost, n_jobs=self.n_jobs)
        return model.fit(self.series, self.y, groups=self.groups)

    def _search(self, candidates: list[Options], tuned: list[str]) -> Choice:
        scores = self._scores(candidates)
        sign = 1 if self.metric.higher_is_better else -1
        ranked = np.argsort(-sign * scores, kind="stable")  # Undefined scores come last.
        best = candidates[ranked[0]]
        curves = [tuning_curve(name, candidates, scores, self.metric.name, sign) for name in tuned]
        return Choice(best, {name: best[name] for name in tuned}, curves)

    def _scores(self, candidates: list[Options]) -> np.ndarray:
        splits = inner_splits(self.series, self.y, self.groups, n_splits=5, seed=self.seed)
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
            folds = OutOfFold(self.build(widest), self.series, self.y, self.groups, calibration)
            for index in family:
                predictions = folds.predict(splits, candidates[index].get("k"))
                scores[index] = self._measure(self.y[tested(splits)], predictions)
        return scores

    def _measure(self, truth: np.ndarray, predictions: Predictions) -> float:
        labels, proba = predictions
        measure = partial(stats.measure, self.metric.name, truth, labels)
        if proba is None:
            return measure()
        return measure(scores=proba, classes=np.unique(self.y).tolist(), positive=self.positive)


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


def band_curve(model: DTWClassifierCV) -> dict[str, Any]:
    scores = model.loo_accuracy_.tolist()
    radii = list(range(len(scores)))
    return {"parameter": "radius", "values": radii, "scores": scores, "metric": "accuracy"}
