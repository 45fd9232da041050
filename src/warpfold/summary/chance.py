"""Does a model do better than a rule that ignores the data, given how many were tried?

A classifier must pass two tests: one by the spread of its errors, and one that supposes it guesses.
A guesser may give all cases of a subject one answer, and be right for a few subjects by luck. Its
errors would not show that, so the second test goes by how alike its outputs are.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from warpfold.stats.auc import model_variance
from warpfold.stats.intervals import agreeing, critical_value
from warpfold.stats.mean_rate import likelihood_z
from warpfold.stats.metrics import METRICS, Metric
from warpfold.stats.records import Estimate
from warpfold.summary.cases import CONFOUNDED, Cases
from warpfold.summary.estimates import Assessment

_MOST_RANKED = 4  # classes whose scores are enough to show the intraclass correlation


@dataclass(frozen=True)
class Chance:
    """A test against chance, which scores `value` on `metric`. It allows for the models tried."""

    metric: str
    value: float
    p_value: float
    beaten: bool
    method: str

    def reconcile(self, estimate: Estimate, metric: Metric, level_of_chance: float) -> Estimate:
        """A model's interval for any metric, made to agree with this test.

        A model that may be guessing may be so by every metric of the same output. One that is not
        is above the level of any guesser by kappa and MCC too.
        """
        tested = METRICS[self.metric]
        follows = tested.has_exact_chance and tested.reads == metric.reads
        follows &= metric.has_exact_chance or not self.beaten
        if (metric is tested or follows) and estimate.value > level_of_chance:
            return agreeing(estimate, level_of_chance, self.p_value)
        return estimate

    def speaks_for(self, metric: Metric) -> bool:
        """Whether the test is on `metric`, or on one that orders models in the same way."""
        return self.metric in (metric.name, metric.ranks_like)


def against_chance(
    models: list[Assessment], metric: Metric, tried: list[Assessment], n_dropped: int = 0
) -> dict[str, Chance]:
    """Each model's test against the level that theory gives, never against a fitted baseline.

    Under leave-one-out the majority rule scores 0 on balanced classes, and anything beats it.
    The first of `tried` must pass as the best of them all. If it does, there is a signal, and the
    others need only their own intervals. Each model that was dropped early counts as one more try.
    """
    tests = {model: _test(model, _tested(model, metric)) for model in models}
    leader, alpha = tried[0], 1 - tried[0].level
    # A lone model's test is two-sided, or it could beat a level that its interval holds.
    leads = [_lead(model, tests[model]) for model in tried]
    n_tries = max(_independent_tries(leads, leader.level) + n_dropped, 2)
    is_signal = tests[leader].p_value * n_tries < alpha
    chances = {}
    for model, test in tests.items():
        factor = 2 if is_signal and model is not leader else n_tries
        p_value = float(np.minimum(test.p_value * factor, 1))
        chances[model.name] = replace(test, p_value=p_value, beaten=p_value < alpha)
    return chances


def auc_p_value(model: Assessment) -> float:
    """The two-sided p-value of the model's AUC against 0.5, with no allowance for other models."""
    return math.nan if model.cases.confounded else float(2 * special.ndtr(-_auc_z(model)))


def _tested(model: Assessment, metric: Metric) -> Metric:
    """The ranking metric if it has a test against chance, and else the task's usual one."""
    if metric.task == "regression":
        return METRICS["r2"]
    if metric.reads == "ranks" or model.output.prediction is None:
        return METRICS["auc"]
    return metric if metric.chance and metric.right_among else METRICS["balanced_accuracy"]


def _test(model: Assessment, metric: Metric) -> Chance:
    """The one-sided test of this model alone."""
    null = model.chance_level(metric)
    if reason := _obstacle(model, metric):
        return Chance(metric.name, math.nan, math.nan, False, f"no test, as {reason}")
    if metric.task == "regression":
        test, method = _gain_z, "a paired t-test against predicting the mean"
    elif metric.reads == "ranks":
        test = _auc_z
        method = f"{'DeLong' if model.auc.delong_error else 'Wilcoxon'}'s test of the AUC"
    else:
        test, method = partial(_rate_z, metric=metric), f"a likelihood-ratio test of {metric.title}"
    p_value = 1.0
    if model.value(metric) > null and not model.is_blind:
        p_value = float(special.ndtr(-test(model)))
    return Chance(metric.name, null, p_value, False, method)


def _obstacle(model: Assessment, metric: Metric) -> str:
    cases = model.cases
    if cases.confounded:
        return CONFOUNDED
    if cases.classes and np.count_nonzero(cases.class_sizes) < 2:
        return "all cases are of one class"
    return f"{metric.title} is undefined" if math.isnan(model.value(metric)) else ""


def _rate_z(model: Assessment, metric: Metric) -> float:
    """For accuracy or balanced accuracy."""
    cases, null = model.cases.in_spans, model.chance_level(metric)
    strata = cases.label * (metric.right_among == "each class")
    trials, hits = np.bincount(strata, cases.n_tests), np.bincount(strata, model.hits)
    sizes = _effective_sizes(cases, strata, _call_distances(model) if cases.grouped else None)
    rates, sizes = hits[trials > 0] / trials[trials > 0], sizes[trials > 0] / cases.inflation
    # Where variances are inflated, that covers the continuity correction too.
    half_a_case = 0 if cases.refitted else (1 / sizes).mean() / len(sizes) / 2
    by_errors = model.spread(metric).z(null, model.level)
    return min(by_errors, likelihood_z(rates, sizes, null + half_a_case))


def _auc_z(model: Assessment) -> float:
    """On either side of 0.5."""
    cases, auc = model.cases.in_spans, model.auc
    gap, spread = abs(auc.value - 0.5), auc.spread
    if auc.delong_error:
        return gap / auc.delong_error
    sizes = _effective_sizes(cases, cases.label, _rank_distances(model) if cases.grouped else None)
    variance = float(model_variance(0.5, sizes[auc.curves], sizes.sum() - sizes[auc.curves]))
    # Overlapping training sets inflate the noise alone, which shrinks as the classes part.
    inflation = 1 + (cases.inflation - 1) * math.sqrt(max(1 - 4 * gap**2, 0))
    by_errors = spread.z(auc.value - gap, model.level) if model.cases.grouped else math.inf
    return min(by_errors, gap / math.sqrt(variance * inflation))


def _gain_z(model: Assessment) -> float:
    """Student's test of the squared error that the model saves, as a normal deviate."""
    cases, truth = model.cases.in_spans, model.cases.truth
    if cases.n_units < 2:
        return 0.0
    gain = (truth - truth.mean()) ** 2 - (truth - model.output.prediction) ** 2
    by_unit = np.bincount(cases.unit[cases.case], gain - gain.mean())
    error = math.sqrt(cases.inflation * cases.n_units * by_unit.var(ddof=1))
    student = special.stdtr(cases.n_units - 1, -gain.sum() / error) if error else 0.0
    return -float(special.ndtri(student))


def _effective_sizes(cases: Cases, strata: np.ndarray, distances: np.ndarray | None) -> np.ndarray:
    """Each stratum's cases over their design effect (Kish, 1965), were the model guessing.

    A cell is the cases of one unit and class. `distances` holds, per cell, the squared distance of
    its mean output from the overall mean, over that of a single output. That gives a moment
    estimate of the outputs' intraclass correlation.
    """
    tests = shared = cases.n_tests
    if distances is not None:
        sizes = np.bincount(cases.cell)
        room = (1 - 1 / sizes) @ (sizes - 1)
        correlation = np.clip((distances - 1 / sizes) @ (sizes - 1) / room, 0, 1) if room else 1
        shared = tests + correlation * (np.bincount(cases.cell, tests)[cases.cell] - tests)
    squares = np.bincount(strata, tests * shared)
    return np.bincount(strata, tests) ** 2 / np.where(squares > 0, squares, 1)


def _call_distances(model: Assessment) -> np.ndarray:
    """The `distances` of the predicted classes."""
    cases, prediction = model.cases.in_spans, np.asarray(model.output.prediction)
    cell, overall = cases.cell[cases.case], np.bincount(prediction) / len(prediction)
    pairs, counts = np.unique(cell * len(overall) + prediction, return_counts=True)
    pair_cell, called = np.divmod(pairs, len(overall))
    shares = counts / np.bincount(cell)[pair_cell]
    distances = np.bincount(pair_cell, shares * (shares - 2 * overall[called])) + overall @ overall
    return distances / max(1 - float(overall @ overall), 1e-12)


def _rank_distances(model: Assessment) -> np.ndarray:
    """The `distances` of the ranks of the scores."""
    cell, distances = model.cases.in_spans.cell[model.cases.case], []
    for curve in model.auc.curves[:_MOST_RANKED]:
        ranks = pd.Series(model.auc.scores[curve]).rank(pct=True).to_numpy()
        means = np.bincount(cell, ranks - ranks.mean()) / np.bincount(cell)
        distances.append(means**2 / (ranks.var() or 1))
    return np.mean(distances, axis=0)


def _lead(model: Assessment, test: Chance) -> np.ndarray:
    """What each unit adds to the model's lead over chance."""
    cases = model.cases.in_spans
    if math.isnan(test.value):
        return np.zeros(cases.n_units)
    spread = model.spread(METRICS[test.metric])
    return np.bincount(cases.unit, spread.influence + spread.weights * (spread.value - test.value))


def _independent_tries(leads: list[np.ndarray], level: float) -> float:
    """How many independent models would be as likely to beat chance by luck as these.

    This is the bound of Hunter (1976) and Worsley (1982): each model adds its chance of passing
    where the most similar earlier one fails, by Owen's (1956) T function. `leads` has, for each
    model, what each unit adds to its lead over chance.
    """
    lengths = np.linalg.norm(leads, axis=1, keepdims=True)
    directions = leads / np.where(lengths > 0, lengths, 1)
    correlations = directions @ directions.T
    closest = np.clip([row[:i].max() for i, row in enumerate(correlations) if i], 0, 1)
    z = critical_value(1 - (1 - level) / 2)
    alone = 2 * special.owens_t(z, np.sqrt((1 - closest) / (1 + closest)))
    return 1 + float(alone.sum() / special.ndtr(-z))
