"""A model's AUC under any split plan, with its interval and its test against 0.5."""

import math
from functools import cached_property

import numpy as np

from warpfold.stats.auc import model_variance, score_interval, stratified_auc
from warpfold.stats.intervals import around, critical_value, two_sided_p
from warpfold.stats.records import Estimate
from warpfold.summary.cases import Cases, effective_sizes

# DeLong's normal approximation needs this many cases in each class, and as many misranked cases
# as the usual rule for a proportion asks.
DELONG_CASES, DELONG_MISRANKED = 20, 5


class AucEvidence:
    """The AUC of class `positive` against the rest, or for None the mean over the classes."""

    def __init__(self, cases: Cases, scores: list[np.ndarray], positive: int | None) -> None:
        self.cases, self.positive = cases, positive
        strata = np.zeros_like(cases.split) if cases.auc_pooled else cases.split
        self.parts = stratified_auc(cases.truth, scores[: len(cases.classes)], positive, strata)
        self.value = self.parts.value

    @cached_property
    def sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each class averaged, its effective number of cases and that of the rest."""
        cases = self.cases
        own = effective_sizes(cases.label, cases.tests, len(cases.classes))
        # With two classes both curves are the same evidence.
        averaged = self.parts.averaged[:1] if len(self.parts.averaged) == 2 else self.parts.averaged
        return own[averaged], own.sum() - own[averaged]

    @property
    def has_variance(self) -> bool:
        return all(size.sum() > 1 for size in self.sizes)

    @property
    def suits_delong(self) -> bool:
        """Whether this is one curve on one test set of enough independent cases."""
        m, n = self.sizes
        return self.cases.independent and len(m) == 1 and min(m[0], n[0]) >= DELONG_CASES

    @cached_property
    def weights(self) -> np.ndarray:
        """Per row: its share of the evidence, which each side of a curve holds equally."""
        truth = self.cases.truth
        side = truth if self.positive is None else (truth == self.positive).astype(np.intp)
        counts = np.bincount(side)
        return 1 / (np.count_nonzero(counts) * counts[side])

    def linearised(self) -> tuple[np.ndarray, np.ndarray]:
        """Per row, two terms whose sums over a resample have about its AUC as their ratio."""
        return self.weights, self.weights * self.value + self.parts.influence

    @cached_property
    def inflation(self) -> float:
        """How many times the variance exceeds that of independent cases with regular scores."""
        cases, regular = self.cases, float(model_variance(self.value, *self.sizes))
        per_case = (np.bincount(cases.case, part) for part in (self.weights, self.parts.influence))
        weights, influence = per_case
        return cases.overlap * cases.design_effect(slice(None), weights, influence, regular)

    def interval(self, level: float) -> Estimate:
        misranked = min(size.min() for size in self.sizes) * min(self.value, 1 - self.value)
        if self.suits_delong and misranked >= DELONG_MISRANKED:
            margin = critical_value(level) * float(np.linalg.norm(self.parts.influence))
            return around(self.value, margin, level, "DeLong", (0, 1))
        return score_interval(self.value, *self.sizes, level, self.inflation)

    def p_value(self) -> float:
        """Wilcoxon's test against 0.5 in its normal form, allowing for overlap and groups."""
        variance = float(model_variance(0.5, *self.sizes)) * self.inflation
        return two_sided_p((self.value - 0.5) / math.sqrt(variance))
