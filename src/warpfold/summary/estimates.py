"""One model's figures, each with the interval that suits it."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from warpfold.stats import Metric
from warpfold.stats.auc import TOO_FEW
from warpfold.stats.intervals import percentile_interval
from warpfold.stats.mean_rate import or_all_equal
from warpfold.stats.records import Estimate
from warpfold.stats.tallies import error_tallies, label_tallies, probability_losses, sums
from warpfold.summary.auc import AucEvidence
from warpfold.summary.cases import CONFOUNDED
from warpfold.summary.clustered import likeness
from warpfold.summary.predictions import ModelOutput
from warpfold.summary.rates import Rate, binary_rate
from warpfold.summary.resampling import Resampler, weighted

BLIND = "exact, for a model that ignores its input"
FEW_PER_FIT = 10
PROPORTIONS = ("sensitivity", "specificity", "precision", "npv")


class Assessment:
    """Computes a figure when it is first asked for."""

    def __init__(self, name: str, output: ModelOutput, resampler: Resampler, level: float) -> None:
        self.name, self.output, self.resampler, self.level = name, output, resampler, level
        self.cases = resampler.cases
        self._blocks: dict[str, np.ndarray] = {}
        self._resampled: dict[str, np.ndarray] = {}

    @cached_property
    def auc(self) -> AucEvidence:
        return AucEvidence(self.cases, self.output.scores or [], self.cases.positive)

    @cached_property
    def losses(self) -> dict[str, np.ndarray] | None:
        return probability_losses(self.cases.truth, np.array(self.output.scores).T)

    @property
    def has_probabilities(self) -> bool:
        return bool(self.output.scores and self.losses)

    @cached_property
    def hits(self) -> np.ndarray:
        """Per case: how often it was predicted right."""
        return np.bincount(self.cases.case, self.output.prediction == self.cases.truth)

    @cached_property
    def balanced(self) -> Rate:
        return Rate(self.cases, self.cases.tests, self.hits, by_class=True)

    @cached_property
    def is_blind(self) -> bool:
        """Whether its answers and scores show that it ignores its input."""
        cases = self.cases
        # A fit that tests only a few units, or gives no scores, may give one answer by chance.
        telling = FEW_PER_FIT * len(cases.splits) <= cases.n_units * cases.n_repeats
        if self.output.scores and telling:
            return self.is_constant_in_each_fit
        return self._repeats(0)

    @property
    def is_constant_in_each_fit(self) -> bool:
        split = self.cases.split
        example = np.zeros(len(self.cases.splits), dtype=np.intp)
        example[split] = np.arange(len(split))
        return self._repeats(example[split])

    def _repeats(self, rows: np.ndarray | int) -> bool:
        prediction = [] if self.output.prediction is None else [self.output.prediction]
        return all((own == own[rows]).all() for own in prediction + (self.output.scores or []))

    @cached_property
    def alike(self) -> float:
        """The `likeness` of the predictions."""
        cases, prediction, n_classes = self.cases, self.output.prediction, len(self.cases.classes)
        assert prediction is not None
        if not cases.grouped:
            return 0.0
        cell, overall = cases.cell[cases.case], np.bincount(prediction) / len(prediction)
        pairs, counts = np.unique(cell * n_classes + prediction, return_counts=True)
        home, called = np.divmod(pairs, n_classes)
        shares = counts / np.bincount(cell)[home]
        distances = np.bincount(home, shares * (shares - 2 * overall[called])) + overall @ overall
        return likeness(cases, distances / max(1 - float(overall @ overall), 1e-12))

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

    def replicates(self, metric: Metric) -> np.ndarray:
        """The metric in each bootstrap resample."""
        return metric.formula(self._resample(metric), self.cases.positive)

    def _resample(self, metric: Metric) -> np.ndarray:
        key = _tally_kind(metric)
        if key not in self._resampled:
            blocks = self.blocks(metric)
            self._resampled[key] = weighted(self.resampler.weights, blocks)
            if key == "classification":
                prior = _prior_tallies(blocks.sum(axis=0))
                self._resampled[key] += weighted(self.resampler.prior_weights, prior)
        return self._resampled[key]

    def unlucky_replicates(self, metric: Metric) -> np.ndarray:
        """The replicates of a loss, with one more case that is worse than any seen.

        Losses have long tails, and a small sample seldom shows how long.
        """
        cases, scored = self.cases, self.losses if metric.needs_scores else None
        losses = scored[metric.name] if scored else np.abs(self.output.prediction - cases.truth)
        excess = np.bincount(cases.case, losses - losses.mean())
        # Its group shares its luck as far as groups are seen to.
        fellows = max(np.square(np.bincount(cases.unit, excess)).sum() / (excess @ excess or 1), 1)
        if scored:
            least = math.log(len(cases.unit) / fellows) if metric.name == "log_loss" else 1
            tallies = [1, max(losses.max(), least)]
        else:  # It is an outlier, which the mean would miss by as much.
            error, offset = 2 * losses.max(), cases.truth.mean() - cases.truth[0]
            tallies = [1, error**2, error, offset, offset**2 + error**2]
        resampled = self._resample(metric) + fellows * self.resampler.unseen_weights * tallies
        return metric.formula(resampled, cases.positive)

    def estimate(self, metric: Metric) -> Estimate:
        value, cases = self.value(metric), self.cases
        if math.isnan(value):
            return Estimate.undefined(self.obstacle(metric) or metric.undefined_when, self.level)
        if cases.confounded:
            return Estimate.undefined(CONFOUNDED, self.level, value)
        rate, null = self.rate(metric), self.chance_level(metric)
        if (metric.name == "auc" or (rate and rate.by_class)) and null < 1 and self.is_blind:
            return Estimate(value, min(value, null), max(value, null), self.level, BLIND)
        if metric.name == "auc":
            if not self.auc.has_variance:
                return Estimate.undefined(TOO_FEW, self.level, value)
            return self.auc.interval(self.level)
        if rate:
            z = rate.z(null, self.alike) if cases.grouped and null < 1 else 0
            return replace(rate.interval(self.level, null, z), value=value)
        estimate = self._bootstrap(value, metric)
        if metric.name in ("precision", "f1") and cases.positive is None:
            return or_all_equal(estimate, self.balanced.sizes)
        return estimate

    def _bootstrap(self, value: float, metric: Metric) -> Estimate:
        if self.cases.n_units < 2:
            return Estimate.undefined("one case or group cannot be resampled", self.level, value)
        found = percentile_interval(
            value, self.replicates(metric), self.level, "Bayesian bootstrap"
        )
        if _tally_kind(metric) == "classification" or found.reason:
            return found
        unlucky = percentile_interval(value, self.unlucky_replicates(metric), self.level, "")
        if metric.higher_is_better:
            return replace(found, low=min(found.low, unlucky.low))
        return replace(found, high=max(found.high, unlucky.high))

    def chance_level(self, metric: Metric) -> float:
        """What the best rule that ignores the data scores, or NaN where that is not tested."""
        cases = self.cases
        if metric.name == "accuracy":
            return float(np.bincount(cases.truth).max() / len(cases.truth))
        if self._is_balanced(metric):
            return 1 / int(np.count_nonzero(cases.class_sizes))
        return {"auc": 0.5, "r2": 0.0}.get(metric.name, math.nan)

    def rate(self, metric: Metric) -> Rate | None:
        """The evidence for a proportion, or for a mean of proportions."""
        cases = self.cases
        if metric.name == "accuracy":
            return Rate(cases, cases.tests, self.hits)
        if self._is_balanced(metric):
            return self.balanced
        if cases.positive is None or metric.name not in PROPORTIONS:
            return None
        called = np.asarray(self.output.prediction == cases.positive)
        return binary_rate(metric.name, cases, cases.positive, called)

    def _is_balanced(self, metric: Metric) -> bool:
        is_mean_sensitivity = metric.name == "sensitivity" and self.cases.positive is None
        return metric.name == "balanced_accuracy" or is_mean_sensitivity


def _tally_kind(metric: Metric) -> str:
    return metric.name if metric.needs_scores else metric.task


def _prior_tallies(total: np.ndarray) -> np.ndarray:
    """One right and one wrong answer, spread over the classes that occur or are predicted.

    Without them, a model that made no mistake, or found no positive, would get an interval of no
    width.
    """
    actual, called = total[0] > 0, total[0] + total[1] > 0
    right = np.tile(actual / actual.sum(), (3, 1))
    mistakes = np.outer(actual, called) * (1 - np.eye(len(actual)))
    wrong = np.stack([mistakes.sum(axis=1), mistakes.sum(axis=0), np.zeros(len(actual))])
    return np.stack([right, wrong / max(mistakes.sum(), 1)])
