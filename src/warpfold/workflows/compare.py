"""`compare`: models on one data set."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from warpfold.data import Dataset
from warpfold.docstrings import fill_docstring
from warpfold.evaluation.budget import (
    EXPLAINING,
    NOT_EXPLAINED,
    Cheaper,
    announce,
    budget_seconds,
    planned,
)
from warpfold.evaluation.costs import seconds_of
from warpfold.evaluation.cross_validation import cross_validation
from warpfold.evaluation.design import Design
from warpfold.evaluation.given_split import given_split
from warpfold.evaluation.jobs import Job, Workers, in_turn, reason_for
from warpfold.evaluation.named_models import Settings, name_models
from warpfold.evaluation.problem import Problem, pool, pooled_for_plan
from warpfold.evaluation.progress import Progress
from warpfold.evaluation.runner import Runner
from warpfold.evaluation.trials import sibling_runs
from warpfold.explanation.explaining import Explainer
from warpfold.io.held_out import load_split
from warpfold.io.outputs import paths_among
from warpfold.kernels.devices import check_device
from warpfold.models.catalogue.defaults import default_models
from warpfold.models.catalogue.specs import Spec
from warpfold.results.records import Result
from warpfold.workflows.assembly import python_call
from warpfold.workflows.race import FIRST_REPEATS, Race

JOBS_PER_MODEL = 25


@fill_docstring()
def compare(
    models: Any,
    train: Any,
    test: Any = None,
    cv: Any = None,
    seed: int = 0,
    metric: str | None = None,
    positive: Any = None,
    task: str | None = None,
    *,
    level: float = 0.95,
    normalize: bool = False,
    scale_channels: bool = True,
    prevalence: float | None = None,
    by: str | Sequence[str] | None = None,
    smooth: str = "auto",
    min_duration: str | float | None = None,
    tolerance: Any = None,
    allow_shared_groups: bool = False,
    budget: str | float | None = None,
    n_jobs: int | None = None,
    device: str = "cpu",
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Result:
    """Fit and test every model on the same splits, and say which leads and how surely.

    A model that fails, or is cut short by Ctrl-C, is listed in the result's `failures`. The error
    is raised only if no model but the baseline finished.

    Parameters
    ----------
    models : str, estimator, list, dict or None
        Catalogue specs, such as `"dtw:k=1/3"`, and scikit-learn estimators. A dict names them. None
        runs those that suit the data, and drops any that fall clearly behind on the first splits.
        The `majority` baseline is always added.
    train : Dataset, path or DataFrame
        The labelled series. Anything but a `Dataset` is read by `load`. A folder with a `_TRAIN`
        and a `_TEST` file gives the test set too.
    test : Dataset, path or DataFrame, optional
        Series to test on, in place of cross-validation.
    cv : int, str or splitter, optional
        `10`, `"10x10"`, `"loo"`, `"holdout:0.3"`, `"10xholdout:0.3"`, `"blocks:10"`, `"forward:5"`,
        or a scikit-learn splitter. The default is stratified 10-fold, repeated where the data is
        small, and follows any dependence that it finds among the series. A plan that you name keeps
        only named groups and copies together.
    seed : int, default=0
        Fixes the splits, the statistics, and every `random_state` left as None.
    metric : str, optional
        What models are ranked, tested and tuned on: a name in `stats.METRICS`. By default
        `"balanced_accuracy"`, or `"rmse"` for regression.
    <positive>
    <task>
    <level>
    normalize : bool, default=False
        Z-normalise each channel of each series, for catalogue models.
    scale_channels : bool, default=True
        Standardise channels by their training statistics, for catalogue models.
    <prevalence>
    by : str or list of str, optional
        Attributes to give results by, or `"subject"`.
    <smooth>
    <min_duration>
    <tolerance>
    <allow_shared_groups>
    budget : str or float, optional
        The time on two cores to which the default splits and models are cut: seconds, or text such
        as `"90s"`, `"2h"` or `"none"`. Ten minutes by default. What you name always runs.
    <n_jobs>
    <device>
    <scheduler>
    <progress>

    Returns
    -------
    Result
        With the `verdict`, the ranked `table`, the `predictions` and every statistic in `summary`.
        Its `save` writes them to a folder, with the report.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> result = wf.compare(["euclidean", "dtw:window=0.1"], generate(60, 32))
    >>> result.table[["model", "balanced_accuracy"]].round(2)
                model  balanced_accuracy
    0  dtw:window=0.1               0.85
    1       euclidean               0.82
    2        majority               0.50
    >>> result.summary.chance.beaten
    True
    """
    settings = Settings(
        seed, metric, positive, task, level, normalize, scale_channels, prevalence, by
    )
    settings = replace(settings, smooth=smooth, min_duration=min_duration, tolerance=tolerance)
    settings = replace(settings, device=device)
    check_device(device, is_here=scheduler is None)
    limit = budget_seconds(budget)
    named = None if models is None else name_models(models)
    inputs, source = paths_among(train, test), train
    design, cheaper, train, test = design_of(train, test, cv, seed, task, allow_shared_groups)
    reasons: list[str] = []
    if named is None:
        specs, reasons = default_models(train, design.problem.task)
        named = name_models(specs)
    _check_neighbors(named, design)
    experiment, adapted = planned(design, cheaper, named, models is None, settings, limit)
    design, named = (
        experiment.design,
        {model.name: named[model.name] for model in experiment.models},
    )
    # What the user names runs in full, and a test set takes no part in choosing what runs.
    is_raced = models is None and test is None
    is_long = is_raced and cv is None and design.splits[-1].repeat >= FIRST_REPEATS
    shorter = cross_validation(design.problem, None, seed, FIRST_REPEATS) if is_long else None
    race = Race(experiment, is_raced, shorter)
    result = _run(race, Workers(scheduler, n_jobs, progress), adapted)
    if shorter and result.summary.n_repeats == FIRST_REPEATS:
        design = shorter
    data = "train" if test is None else "train, test"
    plan = None if design.is_adapted else cv if hasattr(cv, "get_n_splits") else design.cv
    # Only the same race repeats a run that it cut short.
    is_cut = bool(race.dropped) or design is shorter
    more = {
        "cv": cv if is_cut else plan,
        "budget": budget,
        "allow_shared_groups": allow_shared_groups or None,
    }
    call = python_call("compare", None if is_cut else named, data, experiment.settings, **more)
    source = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    run = replace(result.run, command=call, source=source, schema=train.schema.to_dict())
    run = replace(run, training_digest="" if test is None else train.digest())
    notes = [*reasons, *adapted, *result.notes]
    [leader] = [model for model in experiment.models if model.name == result.summary.leader]
    explainer = None
    if not leader.is_baseline:
        explainer = Explainer.for_report(design, leader, level, n_jobs, EXPLAINING * limit)
        notes += [] if explainer.is_in_report else [NOT_EXPLAINED]
    return replace(
        result, explainer=explainer, run=run, notes=notes, train=train, test=test, inputs=inputs
    )


def design_of(
    train: Any, test: Any, cv: Any, seed: int, task: str | None, allow_shared_groups: bool
) -> tuple[Design, Cheaper | None, Dataset, Dataset | None]:
    """The splits that these arguments of `compare` ask for, and the data sets as they were read."""
    if test is not None and cv is not None:
        raise ValueError(
            "both a test set and cv are given; leave out cv to use the test set, "
            "or the test set to cross-validate"
        )
    train, test = load_split(train, test, task=task)
    if test is not None and cv is not None:
        train, test = pooled_for_plan(train, test), None
    if test is not None:
        problem = Problem.of(pool(train, test, distinct_ids=False), task, len(train))
        return given_split(problem, allow_shared_groups), None, train, test
    problem = Problem.of(train, task)
    cheaper = partial(cross_validation, problem, None, seed, 1) if cv is None else None
    return cross_validation(problem, cv, seed), cheaper, train, None


def _check_neighbors(models: Mapping[str, Any], design: Design) -> None:
    smallest = min(split.n_train for split in design.splits)
    for name, model in models.items():
        if isinstance(model, Spec):
            k = max(candidate.get("k", 1) for candidate in model.candidates())
            if k > smallest:
                raise ValueError(
                    f"{name}: k={k} is more than the {smallest} training series; use a smaller k"
                )


def _jobs(race: Race, divide: bool) -> Iterator[Job]:
    problem = race.experiment.problem
    for label, model, trials in race.legs():
        whole = model.is_baseline or model.is_fixed_neighbors(problem.data)
        shares = model.shares_work or model.smoothing
        runs = list(sibling_runs(trials)) if shares else [[trial] for trial in trials]
        n_parts = min(JOBS_PER_MODEL, len(runs)) if divide and not whole else 1
        for part in np.array_split(np.arange(len(runs)), n_parts):
            dealt = [trial for at in part for trial in runs[at]]
            yield Job(label, problem, model, dealt, seconds_of(race.estimates[model], dealt))


def _run(race: Race, workers: Workers, adapted: list[str]) -> Result:
    errors: dict[Job | str, Exception] = {}
    jobs = list(_jobs(race, divide=workers.scheduler is not None))
    announce(jobs, adapted, workers.n_jobs)
    runner = Runner(lambda _: in_turn(jobs), lambda _, ends: race.result(ends), errors.__setitem__)
    if workers.scheduler is None:  # A cluster's jobs end in any order, so it runs them all.
        runner.is_needless = race.is_needless
    try:
        runner.run([race.experiment], workers)
    except KeyboardInterrupt:
        runner.keep_finished()
        if not runner.results:
            raise
    if not runner.results:
        job, error = next(iter(errors.items()))
        if not isinstance(job, Job):
            raise error
        raise ValueError(f"{job.model.name} failed: {reason_for(error, job)}") from error
    [result] = runner.results.values()
    for name, reason in result.failures.items():
        logging.getLogger("warpfold").warning("%s is left out: %s", name, reason)
    return result
