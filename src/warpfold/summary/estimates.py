"""One model's figures, each with the interval that suits it."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from warpfold.stats import Contingency, Metric
from warpfold.stats.auc import TOO_FEW, stratified_auc
from warpfold.stats.intervals import percentile_interval
from warpfold.stats.mean_rate import mean_rate_interval, or_all_equal
from warpfold.stats.records import Estimate
from warpfold.stats.tallies import error_tallies, label_tallies, probability_losses, ratio, sums
from warpfold.summary.auc import AucEvidence
from warpfold.summary.predictions import ModelOutput
from warpfold.summary.resampling import Resampler, weighted

Rates = tuple[np.ndarray, np.ndarray]


class Assessment:
    """Computes a figure when it is first asked for."""

    def __init__(self, name: str, output: ModelOutput, resampler: Resampler, level: float) -> None:
        self.name, self.output, self.resampler, self.level = name, output, resampler, level
        self.cases = resampler.cases
        self._blocks: dict[str, np.ndarray] = {}
        self._resampled: dict[tuple[str, int], np.ndarray] = {}

    @cached_property
    def auc(self) -> AucEvidence:
        return AucEvidence(self.cases, self.output.scores or [], self.cases.positive)

    @cached_property
    def losses(self) -> dict[str, np.ndarray] | None:
        return probability_losses(self.cases.truth, np.array(self.output.scores).T)

    @cached_property
    def hits(self) -> np.ndarray:
        """Per case: how often it was predicted right."""
        return np.bincount(self.cases.case, self.output.prediction == self.cases.truth)

    @cached_property
    def class_rates(self) -> Rates:
        return self.cases.rates(self.cases.label, self.cases.tests, self.hits)

    def obstacle(self, metric: Metric) -> str:
        """Why the output cannot be measured by `metric` at all; empty if it can."""
        if not metric.needs_scores:
            return "there are scores but no predictions" if self.output.prediction is None else ""
        if self.output.scores is None:
            return "there are no scores"
        if metric.name == "auc":
            return "it needs cases of two classes" if math.isnan(self.auc.value) else ""
        return "" if self.losses else "the scores are not probabilities"

    def tallies(self, metric: Metric, bins: np.ndarray, n_bins: int) -> np.ndarray:
        truth, prediction = self.cases.truth, self.output.prediction
        if metric.name == "auc":
            return sums(bins, n_bins, *self.auc.linearised())
        if metric.needs_scores:
            assert self.losses
            return sums(bins, n_bins, np.ones(len(truth)), self.losses[metric.name])
        assert prediction is not None
        if metric.task == "regression":
            return error_tallies(truth, prediction, bins, n_bins)
        return label_tallies(truth, prediction, len(self.cases.classes), bins, n_bins)

    def blocks(self, metric: Metric) -> np.ndarray:
        """The tallies of each block that is resampled. Most metrics share theirs."""
        key = _tally_kind(metric)
        if key not in self._blocks:
            self._blocks[key] = self.tallies(metric, self.resampler.block, self.resampler.n_blocks)
        return self._blocks[key]

    def value(self, metric: Metric) -> float:
        if self.obstacle(metric):
            return math.nan
        if metric.name == "auc":
            return self.auc.value
        return float(metric.formula(self.blocks(metric).sum(axis=0), self.cases.positive))

    def replicates(self, metric: Metric, side: int = 0) -> np.ndarray:
        """The metric in each bootstrap resample. The two sides draw their priors apart."""
        key = _tally_kind(metric), side
        if key not in self._resampled:
            blocks = self.blocks(metric)
            self._resampled[key] = weighted(self.resampler.weights, blocks)
            if key[0] == "classification":
                prior = _prior_tallies(blocks.sum(axis=0))
                self._resampled[key] += weighted(self.resampler.prior_weights[side], prior)
        return metric.formula(self._resampled[key], self.cases.positive)

    def estimate(self, metric: Metric) -> Estimate:
        value = self.value(metric)
        if math.isnan(value):
            return Estimate.undefined(self.obstacle(metric) or metric.undefined_when, self.level)
        if metric.name == "auc":
            if not self.auc.has_variance:
                return Estimate.undefined(TOO_FEW, self.level, value)
            return self.auc.interval(self.level)
        if rates := self.rates(metric):
            return replace(mean_rate_interval(*rates, self.level), value=value)
        estimate = self.bootstrap(value, metric)
        if metric.name in ("precision", "f1") and self.cases.positive is None:
            return or_all_equal(estimate, self.class_rates[1])
        return estimate

    def bootstrap(
        self, value: float, metric: Metric, minus: "Assessment | None" = None
    ) -> Estimate:
        """The interval of the metric, or of its difference from another model's."""
        if self.cases.n_units < 2:
            return Estimate.undefined("one case or group cannot be resampled", self.level, value)
        replicates = self.replicates(metric) - (minus.replicates(metric, 1) if minus else 0)
        return percentile_interval(value, replicates, self.level, "Bayesian bootstrap")

    def rates(self, metric: Metric) -> Rates | None:
        """For a proportion, or a mean of proportions: those, and their effective sample sizes."""
        cases, positive = self.cases, self.cases.positive
        if metric.name == "accuracy":
            return self._proportion(cases.tests, self.hits)
        if metric.name == "balanced_accuracy" or (metric.name, positive) == ("sensitivity", None):
            return self.class_rates
        if positive is None or metric.name not in ("sensitivity", "specificity", "precision"):
            return None
        if metric.name == "sensitivity":
            return self.recall(positive)
        called = np.bincount(cases.case, self.output.prediction == positive)
        if metric.name == "precision":
            return self._proportion(called, called * (cases.label == positive))
        return self._proportion(cases.tests * (cases.label != positive), cases.tests - called)

    def recall(self, label: int) -> Rates:
        return self._proportion(self.cases.tests * (self.cases.label == label), self.hits)

    def _proportion(self, trials: np.ndarray, hits: np.ndarray) -> Rates:
        return self.cases.rates(np.zeros(len(trials), dtype=np.intp), trials, hits)


def _tally_kind(metric: Metric) -> str:
    return metric.name if metric.needs_scores else metric.task


def _prior_tallies(total: np.ndarray) -> np.ndarray:
    """One right and one wrong answer, spread over the classes that occur and are predicted.

    Without them, a model that made no mistake would get an interval of no width.
    """
    actual, called = total[:2] > 0
    both = actual & called
    right = np.tile(both / max(both.sum(), 1), (3, 1))
    mistakes = np.outer(actual, called) * (1 - np.eye(len(actual)))
    wrong = np.stack([mistakes.sum(axis=1), mistakes.sum(axis=0), np.zeros(len(actual))])
    return np.stack([right, wrong / max(mistakes.sum(), 1)])


def class_table(model: Assessment, counts: Contingency | None) -> pd.DataFrame:
    cases, size = model.cases, len(model.cases.classes)
    table = (counts or Contingency(cases.classes, np.full((size, size), np.nan))).rates
    limits = np.full((size, 2), np.nan)
    if counts:
        for label in np.flatnonzero(cases.class_sizes):
            recall = mean_rate_interval(*model.recall(int(label)), model.level)
            limits[label] = recall.low, recall.high
    else:
        table["n"] = np.bincount(cases.truth, minlength=size) / cases.n_repeats
    auc = np.full(size, np.nan)
    if scores := model.output.scores:
        every = model.auc if cases.positive is None else AucEvidence(cases, scores, None)
        auc = every.parts.by_class
    return table.assign(sensitivity_low=limits[:, 0], sensitivity_high=limits[:, 1], auc=auc)


def split_table(models: list[Assessment], metric: Metric, by_fold: bool) -> pd.DataFrame:
    """The metric of each model within each fold, or within each repeat."""
    keys = ["repeat", "fold"] if by_fold else ["repeat"]
    models = [model for model in models if not model.obstacle(metric)]
    if not models:
        return pd.DataFrame(columns=["model", *keys, "n", "value"])
    cases = models[0].cases
    bins = cases.split if by_fold else cases.repeat
    names = cases.splits if by_fold else np.array(list(dict.fromkeys(cases.splits[:, 0])))[:, None]
    columns = {key: names[:, i].tolist() * len(models) for i, key in enumerate(keys)}
    return pd.DataFrame(
        {
            "model": np.repeat([model.name for model in models], len(names)),
            **columns,
            "n": np.tile(np.bincount(bins), len(models)),
            "value": np.concatenate([_within(m, metric, bins, len(names)) for m in models]),
        }
    )


def _within(model: Assessment, metric: Metric, bins: np.ndarray, n_bins: int) -> np.ndarray:
    cases = model.cases
    if metric.name != "auc":
        return metric.formula(model.tallies(metric, bins, n_bins), cases.positive)
    if cases.auc_pooled:
        scores = model.output.scores or []
        return stratified_auc(cases.truth, scores, cases.positive, bins).by_stratum
    areas, home = model.auc.parts.by_stratum, np.empty(len(cases.splits), dtype=np.intp)
    home[cases.split] = bins
    defined, total = sums(home, n_bins, np.isfinite(areas), np.nan_to_num(areas)).T
    return ratio(total, defined)
