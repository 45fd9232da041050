"""Trials: splits that are ready to run, and that know which others they share work with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from warpfold.evaluation.problem import Problem
from warpfold.models.fold_cache import common_rows_of
from warpfold.models.training import TrainingSet, share_work
from warpfold.splits import Split

SAMPLED_SPLITS = 5


@dataclass(frozen=True, eq=False)
class Trial:
    """A split, with how many series are predicted again for the training error and for ties.

    `common_rows` are those that it trains on together with the trials whose work it shares.
    One that `is_measured` also gives its model's size, and its time for a lone series.
    """

    split: Split
    n_seen: int = 0
    n_rechecked: int = 0
    common_rows: np.ndarray | None = None
    is_measured: bool = False

    def seen(self, problem: Problem) -> np.ndarray:
        """The training series that are predicted: an even sample of every class."""
        train = self.split.train if self.n_seen else np.zeros(0, int)
        if self.n_seen >= len(train):
            return train
        rng = np.random.default_rng([self.split.repeat, self.split.fold])
        ordered = train[np.lexsort((rng.random(len(train)), problem.truth[train]))]
        # Each fold starts at another point of the step, so that no class is always passed over.
        start = (self.split.repeat + self.split.fold + 0.5) % SAMPLED_SPLITS / SAMPLED_SPLITS
        places = (np.arange(self.n_seen) + start) * len(train) / self.n_seen
        return np.sort(ordered[places.astype(int)])

    def rechecked(self, problem: Problem) -> np.ndarray:
        """The positions among the test series of those that are checked for ties."""
        n_tested = len(self.split.test)
        if not self.n_rechecked or problem.task == "regression":
            return np.zeros(0, int)
        rng = np.random.default_rng(n_tested)
        return np.sort(rng.choice(n_tested, min(self.n_rechecked, n_tested), False))


def trials_of(splits: Sequence[Split]) -> list[Trial]:
    """Spread the extra predictions over the first splits, at about a quarter of the test work."""
    sampled = min(len(splits), SAMPLED_SPLITS)
    tested = sum(len(split.test) for split in splits if split.repeat == splits[0].repeat)
    n_seen = min(max(tested // 5, 50), 1000) // sampled
    n_rechecked = min(max(tested // 20, 20), 200) // sampled
    first = [Trial(s, n_seen, n_rechecked, is_measured=s is splits[0]) for s in splits[:sampled]]
    return first + [Trial(split) for split in splits[sampled:]]


def with_common_rows(trials: Sequence[Trial], problem: Problem) -> list[Trial]:
    """Give each run of a repeat's trials the series that they all train on, if those are enough.

    It depends on the splits alone, so results do not depend on how trials are dealt to workers.
    """
    dealt = []
    for _, run in groupby(trials, lambda trial: trial.split.repeat):
        repeat = list(run)
        common = common_rows_of(problem.data.series, (trial.split.train for trial in repeat))
        dealt += [
            replace(trial, common_rows=rows) for trial, rows in zip(repeat, common, strict=True)
        ]
    return dealt


def searches_once(trials: Sequence[Trial]) -> bool:
    """Whether comparing all pairs once is less work for a fixed k-NN than refitting it."""
    n, sizes = trials[0].split.n, [len(trial.split.test) for trial in trials]
    return sum(size * (n - size) for size in sizes) >= 0.6 * n * n


def sibling_runs(trials: Sequence[Trial]) -> Iterator[list[Trial]]:
    """The runs of trials that have the same common rows. One that has none stands alone."""
    runs = groupby(
        trials, lambda trial: id(trial if trial.common_rows is None else trial.common_rows)
    )
    return (list(run) for _, run in runs)


def sharing_folds(
    problem: Problem, trials: Sequence[Trial], n_jobs: int
) -> dict[Trial, TrainingSet]:
    """Each trial's training set, with a cache of the work that they share."""
    folds = [problem.training_set(trial.split.train) for trial in trials]
    folds = share_work(folds, [trial.common_rows for trial in trials], n_jobs)
    return dict(zip(trials, folds, strict=True))
