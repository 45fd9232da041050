"""Is one model better than another, and how much does picking the best flatter it?"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from warpfold.stats.intervals import around, critical_value, two_sided_p
from warpfold.stats.metrics import Metric
from warpfold.stats.records import Estimate, p_phrase
from warpfold.stats.significance import holm, sign_test
from warpfold.summary.estimates import Assessment
from warpfold.summary.resampling import weighted

# Fewer permutations than this beyond the observed gap resolve its p-value too coarsely for Holm.
RESOLVED = 10


@dataclass(frozen=True)
class Difference:
    """`a` minus `b`. The interval is for this pair alone; `p_holm` allows for all pairs."""

    a: str
    b: str
    difference: Estimate
    p_value: float
    p_holm: float
    significant: bool
    method: str

    def __str__(self) -> str:
        return f"{self.a} minus {self.b}: {self.difference}, adjusted {p_phrase(self.p_holm)}"


def all_differences(models: list[Assessment], metric: Metric) -> list[Difference]:
    """Every pair of the models, for each of which `metric` must be defined."""
    pairs = list(combinations(models, 2))
    tests = pair_tests(models, metric)
    adjusted = holm([p_value for p_value, _ in tests]).tolist()
    return [
        Difference(a.name, b.name, _interval(a, b, metric), p, p_holm, p_holm < 1 - a.level, method)
        for (a, b), (p, method), p_holm in zip(pairs, tests, adjusted, strict=True)
    ]


def pair_tests(models: list[Assessment], metric: Metric) -> list[tuple[float, str]]:
    """The p-value of each pair, in the order of `combinations`, and the name of the test."""
    pairs = list(combinations(models, 2))
    if not pairs:
        return []
    cases = models[0].cases
    if metric.name == "accuracy" and cases.independent:
        tests = [sign_test(a.hits, b.hits) for a, b in pairs]
        return [(test.p_value, test.method) for test in tests]
    if _suits_delong(models[0], metric):
        errors = [(a.auc.value - b.auc.value, _delong_error(a, b)) for a, b in pairs]
        return [(two_sided_p(gap / max(e, 1e-12)), "DeLong's paired test") for gap, e in errors]
    swapped = {model: weighted(model.resampler.swaps, model.blocks(metric)) for model in models}
    name = "a paired permutation test"
    return [(_permutation_p(a, b, metric, swapped[b] - swapped[a]), name) for a, b in pairs]


def _suits_delong(model: Assessment, metric: Metric) -> bool:
    return metric.name == "auc" and model.auc.suits_delong


def _delong_error(a: Assessment, b: Assessment) -> float:
    return float(np.linalg.norm(a.auc.parts.influence - b.auc.parts.influence))


def _interval(a: Assessment, b: Assessment, metric: Metric) -> Estimate:
    gap = a.value(metric) - b.value(metric)
    if _suits_delong(a, metric):
        margin = critical_value(a.level) * _delong_error(a, b)
        return around(gap, margin, a.level, "DeLong", (-1, 1))
    return a.bootstrap(gap, metric, minus=b)


def _permutation_p(a: Assessment, b: Assessment, metric: Metric, moved: np.ndarray) -> float:
    """`moved` is what each permutation takes from the tallies of `b` and gives to those of `a`."""
    first, second = a.blocks(metric).sum(axis=0), b.blocks(metric).sum(axis=0)
    positive = a.cases.positive
    gaps = np.abs(
        metric.formula(first + moved, positive) - metric.formula(second - moved, positive)
    )
    gaps = gaps[np.isfinite(gaps)]
    value = a.value(metric)
    observed = abs(value - b.value(metric))
    if observed <= 1e-12 * abs(value) or not gaps.any():
        return 1.0
    spread = math.sqrt(np.mean(gaps**2))
    # The permutations' variance holds noise and the gap itself. Overlap inflates the noise alone.
    signal = min((observed / spread) ** 2 / a.resampler.n_blocks, 1)
    observed /= math.sqrt(a.cases.overlap * (1 - signal) + signal)
    beyond = int((gaps >= observed * (1 - 1e-9)).sum())
    counted = (beyond + 1) / (len(gaps) + 1)
    return counted if beyond >= RESOLVED else min(two_sided_p(observed / spread), 0.005)


def corrected_value(rivals: list[Assessment], metric: Metric) -> float:
    """The first model's figure, less the optimism of having picked it from `rivals`.

    This is bootstrap bias correction (Tsamardinos et al., 2018): pick on a resample, and score the
    pick on the cases left out. The leader's own score on those cases serves as a control, which
    cancels most of the noise, and the bias from classes that are absent there.
    """
    leader, sign = rivals[0], 1 if metric.higher_is_better else -1
    if len(rivals) == 1:
        return leader.value(metric)

    def merit(weights: np.ndarray) -> np.ndarray:
        tallies = (weighted(weights, model.blocks(metric)) for model in rivals)
        return sign * np.array([metric.formula(own, leader.cases.positive) for own in tallies])

    draws = leader.resampler.draws
    picked = np.nan_to_num(merit(draws), nan=-np.inf).argmax(axis=0)
    left_out = merit((draws == 0).astype(float))
    regret = left_out[0] - left_out[picked, np.arange(len(picked))]
    regret = regret[np.isfinite(regret)]
    return leader.value(metric) - sign * max(float(regret.sum()) / max(len(regret), 1), 0.0)
