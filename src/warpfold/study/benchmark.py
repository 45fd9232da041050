"""`benchmark`: models on many data sets, resumably."""

from __future__ import annotations

import hashlib
import logging
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from warpfold import report, stats
from warpfold.data import DataError, Dataset, dataset_name, find_datasets, partner
from warpfold.evaluation.checkpoints import Checkpoints
from warpfold.evaluation.jobs import Progress, run_jobs
from warpfold.evaluation.named_models import BASELINE, name_models
from warpfold.splits.plans import MAX_REPEATS
from warpfold.study.experiment import Settings
from warpfold.study.folder import FILES, check_folder
from warpfold.study.provenance import python_call
from warpfold.study.published import read_published
from warpfold.study.study_result import StudyResult
from warpfold.study.worklist import DEFAULT_METRICS, Worklist
from warpfold.version import versions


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

    A piece (one model on one resample of one data set) that fails is listed in the result's
    `failures` and stops nothing else.

    Args:
        models: As in `compare`.
        datasets: A folder of data sets, or a list or a dict by name of paths, `Dataset`s or
            (train, test) pairs. One without a test set gets stratified 10-fold cross-validation.
        out: A folder that gets each piece as it finishes, and then the results. Running again
            reuses the pieces whose data, model and settings are unchanged.
        resamples: How many seeded resamples follow the given split or the first 10 folds.
        published: A CSV file or frame of accuracies to rank as well: data set names, then a
            column per model.
        reading: Options for `load`.
        force: Replace results in `out` that no study wrote.
        command: What to record as repeating the run, instead of this call.
        settings: `seed`, `metric` (accuracy by default), `positive`, `task`, `level`, `normalize`
            and `scale_channels`. These and the other arguments are as in `compare`.
    """
    chosen, named = Settings(**settings), name_models(models)
    if not 0 <= resamples <= MAX_REPEATS:
        raise ValueError(f"resamples={resamples} is not a number from 0 to {MAX_REPEATS}")
    if published is not None:
        metric = chosen.metric or DEFAULT_METRICS.get(chosen.task or "", "accuracy")
        if stats.find_metric(metric).name != "accuracy":
            raise ValueError("published figures are accuracies, so the metric must be accuracy")
        published = read_published(published)
    store = Checkpoints(None if out is None else Path(out))
    if out is not None:
        check_folder(out, force or store.has_pieces())
    sources = _sources(datasets, out)
    work = Worklist(named, chosen, resamples, allow_shared_groups, reading or {}, store)
    with closing(run_jobs(work.pieces(sources), scheduler, n_jobs, progress)) as finishing:
        for piece, outcome in finishing:
            work.take(piece, outcome)
    if work.reused:
        logging.getLogger("warpfold").info("Reused %d finished pieces.", work.reused)
    if not work.results:
        where, reason = next(iter(work.failures.items()))
        raise ValueError(f"nothing could be run; {where}: {reason}")
    results = {name: work.results[name] for name in sources if name in work.results}
    # A baseline that nobody asked for would make every test of "do they differ?" significant.
    ranked = [name for name in named if name != BASELINE or len(named) <= 2]
    digests = " ".join(result.run.digest for result in results.values())
    run = report.Run(
        command=command or python_call("benchmark", named, "datasets", chosen, resamples=resamples),
        seed=chosen.seed,
        settings={"models": list(named), "resamples": resamples} | asdict(chosen),
        versions=versions(),
        digest=hashlib.sha256(digests.encode()).hexdigest(),
    )
    study = StudyResult.of(
        results,
        ranked,
        published,
        name=Path(datasets).resolve().name if isinstance(datasets, str | PathLike) else "study",
        run=run,
        plan=" or ".join(dict.fromkeys(result.plan for result in results.values())),
        failures=work.failures,
    )
    if out is not None:
        study.save(out, force=True)
    return study


def _sources(datasets: Any, out: str | Path | None) -> dict[str, tuple[Any, ...]]:
    """The arguments of `load_split` for each data set, by a name of its own."""
    if isinstance(datasets, str | PathLike):
        # The study's own files may lie in the folder that it runs on.
        ours = (
            [] if out is None else [Path(out, name).resolve() for name in (".", "pieces", *FILES)]
        )
        paths = [path for path in find_datasets(Path(datasets)) if path.resolve() not in ours]
        datasets = [(path, partner(path)) for path in paths]
    items = datasets.items() if isinstance(datasets, Mapping) else [(None, d) for d in datasets]
    sources, counts = {}, Counter[str]()
    for name, source in items:
        pair = source if isinstance(source, tuple) else (source,)
        if name is None:
            name = pair[0].name if isinstance(pair[0], Dataset) else dataset_name(pair[0])
        counts[name] += 1
        sources[str(name) if counts[name] == 1 else f"{name} ({counts[name]})"] = pair
    if not sources:
        raise DataError("there are no data sets to run on; give a folder that holds some")
    return sources
