"""The splits that every model will see, and what is worth saying about them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from warpfold.data import DataError
from warpfold.evaluation.problem import Problem
from warpfold.phrases import counted, listing
from warpfold.splits import (
    Plan,
    Split,
    from_pairs,
    grouped_splits,
    is_plan,
    parse_plan,
    seeded,
    takes_groups,
)


@dataclass(frozen=True, eq=False)
class Design:
    """`cv` is the plan as a setting, and `description` as a phrase for a methods paragraph."""

    splits: list[Split]
    cv: str | None
    description: str
    warnings: list[str] = field(default_factory=list)

    def checked(self, problem: Problem) -> Design:
        """This design, unless some training part holds a single class."""
        if problem.task == "regression":
            return self
        if len(problem.classes) < 2:
            raise DataError(
                f"every series of {problem.data.name} has the label {problem.classes[0]}; "
                "a comparison needs two classes, so check the choice of label column"
            )
        for split in self.splits:
            left = problem.counts_in(split)
            if np.count_nonzero(left) < 2:
                raise DataError(
                    f"a training part holds nothing of class {listing(problem.classes[left == 0])}"
                    ", and so only one class; each class needs series to train on and to test, "
                    "from different groups if there are groups"
                )
        return self


def given_split(
    problem: Problem, allow_shared_groups: bool = False, resamples: int = 0, seed: int = 0
) -> Design:
    """Train on the training set and test on the test set, then on `resamples` of their sizes."""
    n, n_train = len(problem.data), problem.n_train
    splits = [Split(0, 0, n, np.arange(n_train, n))]
    description = "the given test set"
    if resamples:
        plan = Plan(fraction=1 - n_train / n, repeats=resamples)
        drawn = plan.draw(problem.truth, problem.units, seed)
        splits += [Split(split.repeat + 1, 0, n, split.test) for split in drawn]
        description = f"the given split and {counted(resamples, 'seeded resample')}"
    warnings = [*_shared_groups(problem, allow_shared_groups), *_overlap(problem)]
    return Design(splits, None, description, warnings).checked(problem)


def cross_validation(problem: Problem, cv: Any, seed: int) -> Design:
    """Splits from a plan's text, a `Plan`, a scikit-learn splitter, or None for the default."""
    n = len(problem.data)
    if problem.data.recordings is not None and len(set(problem.data.recordings)) == 1:
        raise DataError(
            "all the windows come from one recording, and stay together since neighbours resemble "
            "each other; add recordings, or put a later part of this one in a file for --test"
        )
    cv = Plan.default(n, problem.data.series.values.size) if cv is None else cv
    if is_plan(cv):
        plan = cv if isinstance(cv, Plan) else parse_plan(cv)
        splits = plan.draw(problem.truth, problem.units, seed)
        text, description = str(plan), _describe(plan, splits, problem)
        warnings = _few_members(problem, plan)
    else:
        if hasattr(cv, "get_metadata_routing") and takes_groups(cv) and problem.data.groups is None:
            raise ValueError(f"cv={cv} needs groups; give them as in wf.Dataset(X, y, groups=...)")
        pairs = grouped_splits(seeded(cv, seed), np.zeros((n, 1)), problem.target, problem.units)
        splits = list(from_pairs(pairs, n))
        if not splits:
            raise ValueError("cv gave no splits; pass a splitter or a list of (train, test) pairs")
        text = " ".join(repr(cv).split())[:200] if hasattr(cv, "split") else "given splits"
        description, warnings = f"{len(splits)} splits from {text}", []
    if problem.data.groups is not None:
        description += ", with each group kept on one side"
    return Design(splits, text, description, warnings + _copies(problem)).checked(problem)


def _describe(plan: Plan, splits: list[Split], problem: Problem) -> str:
    repeats = splits[-1].repeat + 1
    kind = "stratified " if plan.stratified and problem.task == "classification" else ""
    if plan.fraction:
        phrase = f"a {kind}hold-out of {100 * plan.fraction:g}%"
    elif len(splits) == problem.units.max() + 1 and repeats == 1:
        left_out = "out" if problem.data.groups is None else "group-out"
        phrase = f"leave-one-{left_out} cross-validation"
    else:
        phrase = f"{kind}{plan.folds}-fold cross-validation"
    return f"{repeats} repeats of {phrase}" if repeats > 1 else phrase


def _few_members(problem: Problem, plan: Plan) -> list[str]:
    members = "series" if problem.data.groups is None else "groups"
    n_units = problem.units.max() + 1
    if plan.folds and n_units < plan.folds:
        return [f"With {n_units} {members} for {plan.folds} folds, each is left out once."]
    if problem.task == "regression":
        return []
    held = pd.Series(problem.units).groupby(problem.truth).nunique().to_numpy()
    warnings = []
    if plan.folds and (few := held < plan.folds).any():
        warnings.append(
            f"Some folds test nothing of a class with fewer {members} than the {plan.folds} "
            f"folds: {listing(problem.classes[few])}."
        )
    if (held == 1).any():
        warnings.append(
            f"A class with only one {'series' if problem.data.groups is None else 'group'} is "
            f"never in training when it is tested: {listing(problem.classes[held == 1])}."
        )
    return warnings


def _copies(problem: Problem) -> list[str]:
    n_distinct = problem.twins.max() + 1
    if n_distinct == len(problem.twins):
        return []
    conflicts = (pd.Series(problem.truth).groupby(problem.twins).nunique() > 1).sum()
    return [
        f"{len(problem.twins) - n_distinct} of {len(problem.twins)} series repeat another; "
        "copies stay on one side of every split."
        + (f" The labels differ within {conflicts} of the sets of copies." if conflicts else "")
    ]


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


def _overlap(problem: Problem) -> list[str]:
    train, test = np.split(problem.twins, [problem.n_train])
    warnings = []
    if known := np.isin(test, train).sum():
        warnings.append(
            f"{known} of {len(test)} test series are also in the training set, "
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
