"""The cases that all models were tested on, and how much independent evidence they hold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from warpfold.stats.intervals import critical_value

# Under cross-validation each case also trains the models that predict the others, so a pair of
# cases that sway each other counts twice. That can double a variance estimated from the cases.
OVERLAP = 2.0
# The few groups seen may hide one in which a whole class fails; this share of one is assumed.
UNSEEN_FAILURE = 0.25


@dataclass(frozen=True, eq=False)
class Cases:
    """A row is one test of one case. All indices count from 0 and leave no gaps."""

    truth: np.ndarray  # per row: an index into `classes`, or the target
    case: np.ndarray  # per row
    split: np.ndarray  # per row: an index into `splits`
    splits: np.ndarray  # per split: its repeat and fold, as the predictions name them
    unit: np.ndarray  # per case: its group, or itself
    classes: list[Any]  # empty for regression
    positive: int | None
    n_train: int | None = None  # given only where the one split was drawn at random

    @cached_property
    def repeat(self) -> np.ndarray:
        return np.unique(self.splits[:, 0], return_inverse=True)[1][self.split]

    @cached_property
    def n_repeats(self) -> int:
        return len(set(self.splits[:, 0]))

    @property
    def n(self) -> int:
        """Cases per repeat."""
        return round(len(self.truth) / self.n_repeats)

    @cached_property
    def n_units(self) -> int:
        return int(self.unit.max()) + 1

    @property
    def grouped(self) -> bool:
        return self.n_units < len(self.unit)

    @property
    def refitted(self) -> bool:
        """Whether the predictions come from several fits, whose training sets overlap."""
        return len(self.splits) > 1

    @property
    def overlap(self) -> float:
        """How many times the variance grows because the training sets are a matter of chance."""
        if self.refitted:
            return OVERLAP
        return 1 + self.n / self.n_train if self.n_train else 1.0  # Nadeau and Bengio, 2003

    @property
    def independent(self) -> bool:
        """Whether this is a given test set of unrelated cases, as the textbook formulas assume."""
        return self.overlap == 1 and not self.grouped

    @cached_property
    def tests(self) -> np.ndarray:
        """Per case: how often it was tested."""
        return np.bincount(self.case).astype(float)

    @cached_property
    def label(self) -> np.ndarray:
        """Per case: its class."""
        label = np.empty(len(self.unit), dtype=np.intp)
        label[self.case] = self.truth
        return label

    @cached_property
    def cell(self) -> np.ndarray:
        """Per case: a number for its unit and class together."""
        return np.unique(self.unit * len(self.classes) + self.label, return_inverse=True)[1]

    @cached_property
    def class_sizes(self) -> np.ndarray:
        """Per class: its distinct cases."""
        return np.bincount(self.label, minlength=len(self.classes))

    @cached_property
    def auc_pooled(self) -> bool:
        """Whether too few folds hold two classes for AUC to be taken within them."""
        if not (self.refitted and self.classes) or np.count_nonzero(self.class_sizes) < 2:
            return False
        first = np.empty(len(self.splits), dtype=np.intp)
        first[self.split] = self.truth
        mixed = (np.bincount(self.split, self.truth != first[self.split]) > 0)[self.split]
        covered = np.count_nonzero(np.bincount(self.truth[mixed]))
        return bool(mixed.mean() < 0.5 or covered < np.count_nonzero(self.class_sizes))

    def rates(
        self, strata: np.ndarray, trials: np.ndarray, hits: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each stratum's share of hits, and the number of independent cases that it is worth.

        The arguments are per case. Strata with no trials are left out.
        """
        counted = np.flatnonzero(trials)
        strata, trials, hits = strata[counted], trials[counted], hits[counted]
        totals = np.bincount(strata, trials)
        present = totals > 0
        rates = np.bincount(strata, hits) / np.where(present, totals, 1)
        sizes = effective_sizes(strata, trials)[present]
        if self.grouped and len(counted):
            share, expected = 1 / (present.sum() * totals[strata]), rates[strata]
            weights, influence = trials * share, (hits - trials * expected) * share
            binomial = weights**2 @ (expected * (1 - expected))
            sizes /= self.design_effect(counted, weights, influence, binomial)
        return rates[present], sizes / self.overlap

    def design_effect(
        self, chosen: np.ndarray | slice, weights: np.ndarray, influence: np.ndarray, alone: float
    ) -> float:
        """How many times the variance between units exceeds that of cases `alone`, at least 1.

        `weights`, which sum to 1, and `influence` are for the `chosen` cases. Few units measure
        the effect poorly, so it is raised towards that of units whose cases are copies.
        """
        units, spread = self.unit[chosen], weights @ weights
        shares = np.bincount(units, weights) ** 2
        n_units = shares.sum() ** 2 / (shares @ shares)  # Satterthwaite's: big shares count most
        between, unseen = (np.bincount(units, influence) ** 2).sum(), UNSEEN_FAILURE / n_units
        failing = (np.bincount(self.cell[chosen], weights) ** 2).sum()

        def effect(variance: float) -> float:
            return (variance + unseen * failing) / (alone + unseen * spread)

        cautious = effect(between * small_sample_factor(n_units)) if n_units >= 2 else np.inf
        return float(max(1, effect(between), min(cautious, shares.sum() / spread)))


def effective_sizes(strata: np.ndarray, trials: np.ndarray, n_strata: int = 0) -> np.ndarray:
    """Kish's sample size of each stratum: testing a case again never makes it a new case."""
    squares = np.bincount(strata, trials**2, n_strata)
    return np.bincount(strata, trials, n_strata) ** 2 / np.where(squares > 0, squares, 1)


def small_sample_factor(n_units: float) -> float:
    """Widens a variance estimated from few units, as Student's t does at the 95% level."""
    widening = critical_value(0.95, n_units - 1) / critical_value(0.95)
    return widening**2 * n_units / (n_units - 1)
