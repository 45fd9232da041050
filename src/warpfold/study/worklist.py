"""A study's pieces: which are left to run, and each data set's result once its own are in."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from warpfold.data import load_split
from warpfold.evaluation.checkpoints import Checkpoints
from warpfold.evaluation.design import cross_validation, given_split
from warpfold.evaluation.jobs import Job, explain
from warpfold.evaluation.named_models import BASELINE
from warpfold.evaluation.outcome import Outcome
from warpfold.evaluation.problem import Problem, pool
from warpfold.evaluation.run import Trial, trials_of
from warpfold.splits.plans import Plan
from warpfold.study.experiment import Experiment, Settings
from warpfold.study.result import Result

DEFAULT_METRICS = {"classification": "accuracy", "regression": "rmse"}


@dataclass
class Worklist:
    """Hands out pieces, one data set at a time, and summarises each as its last piece comes in."""

    models: Mapping[str, Any]
    settings: Settings
    resamples: int
    allow_shared_groups: bool
    reading: Mapping[str, Any]
    store: Checkpoints
    results: dict[str, Result] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    reused: int = 0
    # For each piece of an unfinished data set: its outcome, why it failed, or None until it is in.
    _open: dict[Problem, tuple[Experiment, dict[Job, Any]]] = field(default_factory=dict)

    def pieces(self, sources: Mapping[str, tuple[Any, ...]]) -> Iterator[Job]:
        """The pieces that are not in the store."""
        for number, (name, source) in enumerate(sources.items(), 1):
            try:
                experiment = self._experiment(name, source)
            except Exception as error:
                self._fail(name, explain(error))
                continue
            title = f"{name} ({number} of {len(sources)})"
            outcomes = {piece: self.store.load(piece) for piece in _pieces(experiment, title)}
            self._open[experiment.problem] = experiment, outcomes
            missing = [piece for piece, outcome in outcomes.items() if outcome is None]
            self.reused += len(outcomes) - len(missing)
            yield from missing
            if not missing:
                self._summarise(experiment.problem)

    def take(self, piece: Job, outcome: Outcome | Exception) -> None:
        _, outcomes = self._open[piece.problem]
        if isinstance(outcome, Outcome):
            self.store.save(piece, outcome)
            outcomes[piece] = outcome
        else:
            outcomes[piece] = reason = explain(outcome, piece)
            where = f"{piece.problem.data.name} / {piece.named.name}"
            self._fail(f"{where} / resample {piece.trials[0].split.repeat}", reason)
        if all(outcome is not None for outcome in outcomes.values()):
            self._summarise(piece.problem)

    def _experiment(self, name: str, source: tuple[Any, ...]) -> Experiment:
        train, test = load_split(*source, **self.reading)
        data = (
            train.take(slice(None))
            if test is None
            else pool(train, test, distinct_ids=self.resamples > 0)
        )
        data.name = name
        settings = self.settings
        problem = Problem.of(data, settings.task, len(train))
        if test is None:
            plan = Plan(folds=10, repeats=1 + self.resamples)
            design = cross_validation(problem, plan, settings.seed)
        else:
            design = given_split(problem, self.allow_shared_groups, self.resamples, settings.seed)
        settings = replace(settings, metric=settings.metric or DEFAULT_METRICS[problem.task])
        return Experiment.of(problem, design, self.models, settings)

    def _summarise(self, problem: Problem) -> None:
        experiment, outcomes = self._open.pop(problem)
        finished, failed = {}, {}
        for name, own in groupby(outcomes.items(), key=lambda item: item[0].named.name):
            parts = [outcome for _, outcome in own]
            if reasons := [part for part in parts if isinstance(part, str)]:
                failed[name] = reasons[0]
            else:
                finished[name] = Outcome.join(parts)
        if not finished or (failed and finished.keys() == {BASELINE}):
            return
        try:
            self.results[problem.data.name] = experiment.result(finished, failed, "")
        except ValueError as error:
            self._fail(problem.data.name, explain(error))

    def _fail(self, where: str, reason: str) -> None:
        self.failures[where] = reason
        logging.getLogger("warpfold").warning("%s failed: %s", where, reason)


def _pieces(experiment: Experiment, title: str) -> Iterator[Job]:
    first, *others = [list(s) for _, s in groupby(experiment.design.splits, lambda s: s.repeat)]
    repeats = [trials_of(first), *([Trial(split) for split in splits] for splits in others)]
    for named in experiment.models:
        for repeat, trials in enumerate(repeats):
            label = f"{title}: {named.name}" + (f", resample {repeat}" if others else "")
            yield Job(label, experiment.problem, named, trials)
