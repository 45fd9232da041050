"""`benchmark`: models on many data sets, resumably."""

from __future__ import annotations

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from itertools import groupby
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from warpfold import stats
from warpfold.data import DataError, Dataset
from warpfold.data.user_paths import user_path
from warpfold.docstrings import fill_docstring
from warpfold.evaluation.budget import forewarn
from warpfold.evaluation.checkpoints import Checkpoints
from warpfold.evaluation.costs import estimate_of, seconds_of
from warpfold.evaluation.cross_validation import cross_validation
from warpfold.evaluation.given_split import given_split
from warpfold.evaluation.jobs import Job, Workers, in_turn, reason_for
from warpfold.evaluation.named_models import Settings, name_models
from warpfold.evaluation.problem import Problem, pool
from warpfold.evaluation.progress import Progress
from warpfold.evaluation.runner import Ends, Experiment, Runner, outcomes_of
from warpfold.evaluation.trials import Trial, trials_of, with_common_rows
from warpfold.io.formats.train_test import dataset_name, find_datasets, partner
from warpfold.io.held_out import load_split
from warpfold.io.outputs import paths_among
from warpfold.kernels.devices import check_device
from warpfold.report.contents import Run
from warpfold.results.folder import claim_folder
from warpfold.results.records import Result, StudyResult
from warpfold.splits.plans import MAX_REPEATS
from warpfold.workflows.assembly import python_call, result_of
from warpfold.workflows.ranking import ranked, read_published

DEFAULT_METRICS = {"classification": "accuracy", "regression": "rmse"}


@fill_docstring()
def benchmark(
    models: Any,
    datasets: Any,
    out: str | Path | None = None,
    *,
    resamples: int = 0,
    published: Any = None,
    allow_shared_groups: bool = False,
    reading: Mapping[str, Any] | None = None,
    force: bool = False,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    command: str | None = None,
    **settings: Any,
) -> StudyResult:
    """Run every model on every data set, and rank the models over all of them.

    A piece is one model on one resample of one data set. One that fails is listed in the result's
    `failures`, and stops nothing else. There is no budget: every model runs, after a warning where
    a data set may take long.

    Parameters
    ----------
    models : str, estimator, list, dict or None
        As in `compare`, but None runs euclidean, dtw, minirocket and quant on every data set.
    datasets : path, list or dict
        A folder of data sets; or paths, `Dataset`s and (train, test) pairs, in a list or in a dict
        by name. One without a test set gets one round of the default splits of `compare`.
    out : path, optional
        A folder that gets each piece as it finishes, and then the results. Running again reuses the
        pieces whose data, model and settings are unchanged.
    resamples : int, default=0
        How many seeded resamples follow the given split, or the first round of folds.
    published : path or DataFrame, optional
        Accuracies to rank as well: the names of data sets, then a column for each model. Given
        splits then keep their copies, as they did for those figures.
    <allow_shared_groups>
    reading : dict, optional
        Options for `load`, for every data set.
    force : bool, default=False
        Replace other results in `out`. Resuming a study does not need it.
    <n_jobs>
    <scheduler>
    <progress>
    command : str, optional
        What the results record as repeating the run, in place of this call.
    **settings
        `seed`, `metric`, `positive`, `task`, `level`, `normalize`, `scale_channels`, `prevalence`
        and `by`, as in `compare`. The metric for classes is `"accuracy"` by default.

    Returns
    -------
    StudyResult
        With the `scores`, their `ranking`, the `verdict`, and each data set's own result in
        `results`.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> sets = {"clean": generate(30, 24, noise=0.2), "noisy": generate(30, 24, noise=1)}
    >>> wf.benchmark(["euclidean", "dtw:window=0.1"], sets).ranking.mean_ranks.to_dict()
    {'dtw:window=0.1': 1.0, 'euclidean': 2.0}
    """
    if unknown := sorted(settings.keys() & {"test", "cv", "budget"}):
        raise ValueError(
            f"benchmark takes no {unknown[0]}: it runs every model, on each data set's own test "
            "set or default splits; to choose otherwise, use compare"
        )
    chosen, named = Settings(**settings), name_models(models)
    check_device(chosen.device, is_here=scheduler is None)
    if not isinstance(resamples, Integral) or not 0 <= resamples <= MAX_REPEATS:
        raise ValueError(f"resamples={resamples!r} is not a whole number from 0 to {MAX_REPEATS}")
    sources = _sources(datasets)
    inputs = paths_among(published, *(path for pair in sources.values() for path in pair))
    if published is not None:
        metric = chosen.metric or DEFAULT_METRICS.get(chosen.task or "", "accuracy")
        if stats.find_metric(metric).name != "accuracy":
            raise ValueError("published figures are accuracies, so the metric must be accuracy")
        published = read_published(published)
    splitting = {"allow_shared_groups": allow_shared_groups, "as_published": published is not None}
    failures: dict[str, str] = {}

    def fail(where: str | Job, error: Exception) -> None:
        reason = reason_for(error, where if isinstance(where, Job) else None)
        if isinstance(where, Job):
            repeat = where.trials[0].split.repeat
            where = f"{where.problem.data.name} / {where.model.name} / resample {repeat}"
        failures[where] = reason
        logging.getLogger("warpfold").warning("%s failed: %s", where, reason)

    def experiments() -> Iterator[Experiment]:
        for name, source in sources.items():
            try:
                train, test = load_split(*source, **{"task": chosen.task} | dict(reading or {}))
                yield _experiment(name, train, test, named, chosen, resamples, **splitting)
            except Exception as error:
                fail(name, error)

    checkpoints = Checkpoints(None if out is None else user_path(out))
    runner = Runner(lambda experiment: _jobs(experiment, list(sources)), _result, fail, checkpoints)
    force = force or checkpoints.exist()
    with claim_folder(out, force, inputs, ["scores.csv"]):
        runner.run(experiments(), Workers(scheduler, n_jobs, progress))
        if not runner.results:
            where, reason = next(iter(failures.items()))
            raise ValueError(f"nothing could be run; {where}: {reason}")
        results = {name: runner.results[name] for name in sources if name in runner.results}
        digests = " ".join(result.run.digest for result in results.values())
        more = {"resamples": resamples, "allow_shared_groups": allow_shared_groups or None}
        run = Run(
            command=command or python_call("benchmark", named, "datasets", chosen, **more),
            seed=chosen.seed,
            settings={"models": list(named), "resamples": resamples} | asdict(chosen),
            digest=hashlib.sha256(digests.encode()).hexdigest(),
        )
        name = (
            user_path(datasets).resolve().name if isinstance(datasets, str | PathLike) else "study"
        )
        study = ranked(results, published, name=name, run=run, failures=failures, inputs=inputs)
        if out is not None:
            study.save(out, force=True)
    return study


def _sources(datasets: Any) -> dict[str, tuple[Any, ...]]:
    """The arguments of `load_split` for each data set, by a name of its own."""
    if isinstance(datasets, str | PathLike):
        datasets = [(path, partner(path)) for path in find_datasets(user_path(datasets))]
    datasets = [datasets] if isinstance(datasets, Dataset) else datasets
    items = datasets.items() if isinstance(datasets, Mapping) else [(None, d) for d in datasets]
    sources, counts = {}, Counter[str]()
    for name, source in items:
        pair = tuple(source) if isinstance(source, tuple | list) else (source,)
        if name is None:
            name = pair[0].name if isinstance(pair[0], Dataset) else dataset_name(pair[0])
        counts[name] += 1
        sources[str(name) if counts[name] == 1 else f"{name} ({counts[name]})"] = pair
    if not sources:
        raise DataError("there are no data sets to run on; give a folder that holds some")
    return sources


def _experiment(
    name: str,
    train: Dataset,
    test: Dataset | None,
    models: Mapping[str, Any],
    settings: Settings,
    resamples: int,
    **splitting: bool,
) -> Experiment:
    data = train if test is None else pool(train, test, distinct_ids=resamples > 0)
    problem = Problem.of(data.replace(name=name), settings.task, len(train))
    if test is None:
        design = cross_validation(problem, None, settings.seed, repeats=1 + resamples)
    else:
        design = given_split(problem, resamples=resamples, seed=settings.seed, **splitting)
    settings = replace(settings, metric=settings.metric or DEFAULT_METRICS[problem.task])
    return Experiment.of(design, models, settings)


def _result(experiment: Experiment, ends: Ends) -> Result | None:
    found = outcomes_of(experiment.models, ends)
    return result_of(experiment, *found) if found else None


def _jobs(experiment: Experiment, names: list[str]) -> list[Job]:
    """One for each model and resample, so that adding resamples reuses the earlier ones."""
    name = experiment.problem.data.name
    title = f"{name} ({names.index(name) + 1} of {len(names)})"
    first, *others = [list(s) for _, s in groupby(experiment.design.splits, lambda s: s.repeat)]
    repeats = [trials_of(first), *([Trial(split) for split in splits] for splits in others)]
    repeats = [with_common_rows(trials, experiment.problem) for trials in repeats]
    jobs = []
    for model in experiment.models:
        estimate = estimate_of(experiment.problem, model)
        for repeat, trials in enumerate(repeats):
            label = f"{title}: {model.name}" + (f", resample {repeat}" if others else "")
            jobs.append(Job(label, experiment.problem, model, trials, seconds_of(estimate, trials)))
    forewarn(name, jobs)
    # The data sets that follow have not been read yet, and count as this one does.
    return in_turn(
        jobs, (len(names) - names.index(name) - 1) * sum(job.seconds for job in in_turn(jobs))
    )
