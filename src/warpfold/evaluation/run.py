"""Running one model over splits: the same code locally and on a cluster."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count, zip_longest

import numpy as np
from joblib import effective_n_jobs

from warpfold.evaluation.cores import in_processes, side_by_side
from warpfold.evaluation.footprint import footprint
from warpfold.evaluation.named_models import NamedModel
from warpfold.evaluation.outcome import Outcome, choices_of
from warpfold.evaluation.problem import Problem
from warpfold.evaluation.smoothing import smoothed
from warpfold.evaluation.trials import Trial, searches_once, sharing_folds, sibling_runs
from warpfold.kernels import clock, threads
from warpfold.models.fold_cache import MOST_SHARING
from warpfold.models.out_of_fold import OutOfFold
from warpfold.models.stages import notes_of, stages_of
from warpfold.models.training import TrainingSet

# Up to these sizes, a fit runs on each core. Above them that would multiply memory, so only a few
# run side by side, and on the largest data one, whose kernels fill the cores.
FEW_SERIES, FEW_SAMPLES = 1000, 500_000
LARGE_ABREAST, MANY_SAMPLES = 2, 5_000_000


def run_trials(
    problem: Problem,
    named: NamedModel,
    trials: Sequence[Trial],
    n_jobs: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Outcome:
    """Fit and test on each split. The outcome does not depend on `n_jobs`."""
    if named.is_baseline:
        return _baseline(problem, trials)
    cores, done = effective_n_jobs(n_jobs), count(1)

    def finished() -> None:
        progress(next(done) / len(trials))

    with threads.one_library_thread():
        data = replace(problem.whole, table=None) if named.is_catalogue else problem.whole
        began, once = clock.now(), searches_once(trials)
        folds = OutOfFold(named.build(cores), data, problem.target_classes, search_once=once)
        run = partial(_run_trial, problem, named, folds)
        if folds.neighbors:
            # The steps ran once for all trials, and each is charged its share.
            share = clock.since(began) / len(trials)
            outcome = Outcome.join([run(cores, trial) for trial in trials])
            outcome = replace(outcome, predict_seconds=[s + share for s in outcome.predict_seconds])
        elif not named.is_ours:
            outcome = Outcome.join(in_processes(run, trials, named.seed, cores, finished))
        else:
            outcomes: list[Outcome] = []
            for some in threads.slices(0, len(trials), MOST_SHARING):
                outcomes += _on_threads(problem, named, run, trials[some], cores, finished)
            outcome = Outcome.join(outcomes)
        return smoothed(outcome, problem, named, trials, cores, folds)


def _on_threads(
    problem: Problem,
    named: NamedModel,
    run: Callable[..., Outcome],
    trials: Sequence[Trial],
    cores: int,
    finished: Callable[[], None],
) -> list[Outcome]:
    series, abreast = problem.data.series, min(cores, len(trials))
    if named.is_threaded and (len(series) > FEW_SERIES or series.size > FEW_SAMPLES):
        abreast = min(abreast, LARGE_ABREAST if series.size <= MANY_SAMPLES else 1)
    shares = named.is_catalogue and (len(trials) > 1 or trials[0].common_rows is not None)
    folds = sharing_folds(problem, trials, cores) if shares else {}
    # Threads begin on folds that are no siblings, so that none waits for another's shared work.
    runs, width = list(sibling_runs(trials)), min(abreast, LARGE_ABREAST)
    turns = (zip_longest(*runs[first : first + width]) for first in range(0, len(runs), width))
    queue = [trial for turn in chain(*turns) for trial in turn if trial]

    def work(trial: Trial) -> Outcome:
        # The last fits take the cores that the others leave.
        is_last = trial in queue[len(trials) - len(trials) % abreast :]
        n_jobs = cores // (len(trials) % abreast if is_last else abreast)
        return run(n_jobs, trial, folds.pop(trial, None))

    outcomes = dict(zip(queue, side_by_side(work, queue, abreast, finished), strict=True))
    return [outcomes[trial] for trial in trials]


def _run_trial(
    problem: Problem,
    named: NamedModel,
    folds: OutOfFold,
    n_jobs: int,
    trial: Trial,
    training: TrainingSet | None = None,
) -> Outcome:
    train, test, seen = trial.split.train, trial.split.test, trial.seen(problem)
    training = training or named.training_set(problem, train)
    fold = folds.test(training, test, None if folds.neighbors else named.build(n_jobs))
    prediction, scores = problem.encode(fold.predictions), fold.scores
    # Equal distances go to the earlier training series, so reversing those exposes ties.
    checked = trial.rechecked(problem)
    checked = checked if len(checked) and named.is_fixed_neighbors(problem.data) else checked[:0]
    backwards = folds.predict_again(fold.model, train, test[checked], backwards=True)
    choices, tuning = choices_of(fold.model)
    has_notes = named.is_catalogue and fold.model and len(seen)
    return Outcome(
        prediction=prediction,
        scores=np.full((len(test), len(problem.classes)), np.nan) if scores is None else scores,
        train_truth=problem.truth[seen],
        train_prediction=problem.encode(folds.predict_again(fold.model, train, seen)),
        tied=problem.encode(backwards) != prediction[checked],
        fit_seconds=[fold.fit_seconds],
        predict_seconds=[fold.predict_seconds],
        choices=[choices],
        tuning=tuning,
        notes=notes_of(stages_of(fold.model), problem.data.series) if has_notes else [],
        **footprint(fold.model, folds, named, training, test[:1]) if trial.is_measured else {},
    )


def _baseline(problem: Problem, trials: Sequence[Trial]) -> Outcome:
    """What refitting it would give, without the cost of an estimator for each split."""
    began = clock.now()
    counts = np.array([problem.counts_in(trial.split) for trial in trials])
    if problem.task == "regression":
        answers = np.array([problem.truth[trial.split.train].mean() for trial in trials])
    else:
        answers = counts.argmax(axis=1)
    seen = [trial.seen(problem) for trial in trials]
    sizes = [len(trial.split.test) for trial in trials]
    return Outcome(
        prediction=np.repeat(answers, sizes),
        scores=np.repeat(counts / counts.sum(axis=1, keepdims=True), sizes, axis=0),
        train_truth=problem.truth[np.concatenate(seen)],
        train_prediction=np.repeat(answers, [len(rows) for rows in seen]),
        tied=np.zeros(0, bool),
        fit_seconds=[clock.since(began) / len(trials)] * len(trials),
        predict_seconds=[0.0] * len(trials),
    )
