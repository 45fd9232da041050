"""The design for a given test set, and what that set may share with training."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from warpfold.data import DataError
from warpfold.evaluation.design import FEW_GROUPS, Design
from warpfold.evaluation.problem import Problem
from warpfold.models.familiarity import Familiarity, describe
from warpfold.phrases import counted, listing
from warpfold.splits import Plan, Split
from warpfold.splits.dependence import with_reach

# The verdict speaks of what at least this share of the test set has in common with training.
NOTABLE = 0.05


def given_split(
    problem: Problem, allow_shared_groups: bool = False, resamples: int = 0, seed: int = 0
) -> Design:
    """Train on the training set and test on the test set, then on `resamples` of their sizes."""
    n, n_train, grouping = len(problem.data), problem.n_train, problem.grouping
    if grouping.names is not None and _shared(problem, problem.units).any():
        # A few values that both sides hold are conditions of the study, and not its subjects.
        problem = (
            replace(problem, units=grouping.known) if problem.units.max() < FEW_GROUPS else problem
        )
    splits = [Split(0, 0, n, np.arange(n_train, n))]
    description = "the given test set"
    if resamples:
        plan = Plan(fraction=1 - n_train / n, repeats=resamples)
        drawn = plan.draw(problem.truth, problem.units, seed)
        splits += [Split(split.repeat + 1, 0, n, split.test) for split in drawn]
        description = f"the given split and {counted(resamples, 'seeded resample')}"
    warnings = [*_shared_groups(problem, allow_shared_groups), *_overlap(problem), *_shift(problem)]
    stretches = None if resamples else _stretches(problem, splits[0].test)
    risks = list(_risks(problem))
    return Design(problem, splits, None, description, warnings, stretches=stretches, risks=risks)


def _shared(problem: Problem, numbers: np.ndarray) -> np.ndarray:
    """Whether each test series has its number in common with a training series."""
    return np.isin(numbers[problem.n_train :], numbers[: problem.n_train])


def _stretches(problem: Problem, test: np.ndarray) -> np.ndarray | None:
    """For a test set that is one recording, or series at known times with no groups."""
    grouping = problem.grouping
    is_recording = grouping.recordings is not None and not np.ptp(problem.units[test])
    if not is_recording and (problem.groups is not None or not grouping.has_times):
        return None
    timeline = with_reach(grouping, grouping.timeline.take(test), test)
    return np.append(np.zeros(problem.n_train, int), timeline.stretches(problem.truth[test]))


def _risks(problem: Problem) -> Iterator[str]:
    grouping = problem.grouping
    if (copied := _shared(problem, grouping.alike).mean()) >= NOTABLE:
        yield f"{copied:.0%} of the test series have copies or near copies in training"
    if grouping.chains is not None:
        timeline, (train, test) = (
            grouping.timeline,
            np.split(np.arange(len(problem.data)), [problem.n_train]),
        )
        if timeline.overlapping(test, train).mean() >= NOTABLE:
            yield "test series share samples with training series"
    if grouping.names is not None and _shared(problem, grouping.units).mean() >= NOTABLE:
        yield f"{grouping.findings[-1]}, and the test set shares them with training"


def _shared_groups(problem: Problem, allowed: bool) -> list[str]:
    if problem.data.groups is None:
        return []
    train, test = np.split(problem.data.groups, [problem.n_train])
    if train[0] is None or test[0] is None:
        return ["Only one of the training and test sets names its groups, so they may share some."]
    shared = np.intersect1d(train, test)
    if len(shared) and not allowed:
        raise DataError(
            f"the test set shares groups with training ({listing(shared)}), which flatters every "
            "model; remove them from one side, or use --allow-shared-groups "
            "(allow_shared_groups=True) if models will only ever meet known groups"
        )
    sentence = (
        f"The test set shares {len(shared)} of its {len(np.unique(test))} groups with training, "
        "so the figures do not hold for new groups."
    )
    return [sentence] if len(shared) else []


def _shift(problem: Problem) -> list[str]:
    train, test = np.split(np.arange(len(problem.data)), [problem.n_train])
    series, n_units = problem.data.series, len(np.unique(problem.units[train]))
    reasons = Familiarity.of(series.take(train), n_units).reasons(series.take(test))
    if (marked := reasons.any(axis=1)).mean() < NOTABLE or marked.sum() < min(3, len(test)):
        return []
    return [f"The test set has shifted: {describe(reasons, problem.data.ids[test], 'test series')}"]


def _overlap(problem: Problem) -> list[str]:
    warnings = []
    if (known := _shared(problem, problem.grouping.twins)).any():
        warnings.append(
            f"{known.sum()} of {len(known)} test series are also in the training set, "
            "which flatters the models."
        )
    if problem.task == "classification":
        unseen = np.setdiff1d(problem.truth[problem.n_train :], problem.truth[: problem.n_train])
        if len(unseen):
            warnings.append(
                "No model can predict a class of the test set that training lacks: "
                f"{listing(problem.classes[unseen])}."
            )
    return warnings
