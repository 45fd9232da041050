"""Does the best of several models do better than a rule that ignores the data?"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from warpfold.stats.mean_rate import mean_rate_p_value
from warpfold.stats.metrics import METRICS, Metric
from warpfold.summary.estimates import Assessment


@dataclass(frozen=True)
class Chance:
    """`value` is what chance scores on `metric`; `p_value` allows for the models tried."""

    metric: str
    value: float
    p_value: float
    beaten: bool
    method: str


def against_chance(model: Assessment, metric: Metric, n_tried: int) -> Chance:
    """Tests against the level that theory gives, never against a fitted baseline.

    Under leave-one-out the majority rule scores 0 on balanced classes, and anything beats it.
    """
    name, value, p_value, method = _test(model, metric)
    one_sided = p_value if p_value == 1 else p_value / 2
    # A lone model's test is two-sided, or it could beat a level that its interval holds.
    p_value = float(np.minimum(one_sided * max(n_tried, 2), 1))
    return Chance(name, value, p_value, p_value < 1 - model.level, method)


def _test(model: Assessment, metric: Metric) -> tuple[str, float, float, str]:
    """The metric tested, its chance level, the two-sided p-value (1 below chance), the test."""
    cases = model.cases
    if metric.task == "regression":
        return "r2", 0.0, _beats_mean(model), "a paired t-test against predicting the mean"
    if np.count_nonzero(cases.class_sizes) < 2:
        return metric.name, math.nan, math.nan, "no test, as all cases are of one class"
    if metric.name == "auc" or model.output.prediction is None:
        above = model.value(METRICS["auc"]) > 0.5
        return "auc", 0.5, model.auc.p_value() if above else 1.0, "Wilcoxon's test of the AUC"
    if metric.name == "accuracy":
        level = float(np.bincount(cases.truth).max() / len(cases.truth))
    else:
        metric, level = METRICS["balanced_accuracy"], 1 / int(np.count_nonzero(cases.class_sizes))
    rates = model.rates(metric)
    assert rates
    half_a_case = (1 / rates[1]).mean() / len(rates[1]) / 2  # a continuity correction
    method = f"a likelihood-ratio test of {metric.title}"
    return metric.name, level, mean_rate_p_value(*rates, level + half_a_case), method


def _beats_mean(model: Assessment) -> float:
    cases, truth = model.cases, model.cases.truth
    gain = (truth - truth.mean()) ** 2 - (truth - model.output.prediction) ** 2
    if cases.n_units < 2 or gain.sum() <= 0:
        return 1.0
    by_unit = np.bincount(cases.unit[cases.case], gain - gain.mean())
    error = math.sqrt(cases.overlap * cases.n_units * by_unit.var(ddof=1))
    return float(2 * special.stdtr(cases.n_units - 1, -gain.sum() / error)) if error else 0.0
