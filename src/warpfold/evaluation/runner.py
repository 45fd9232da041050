"""The one loop behind `compare` and `benchmark`: divide, run, join, and record what fails."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Self

from warpfold.evaluation.checkpoints import Checkpoints
from warpfold.evaluation.design import Design
from warpfold.evaluation.jobs import Job, Workers, reason_for
from warpfold.evaluation.named_models import BASELINE, NamedModel, Settings
from warpfold.evaluation.outcome import Outcome
from warpfold.evaluation.problem import Problem
from warpfold.stats import Metric, find_metric

INTERRUPTED, NEEDLESS = "interrupted before it finished", "not needed"
# For each job of an experiment: its outcome, why it has none, or None until it is in.
Ends = dict[Job, Outcome | str | None]


@dataclass(frozen=True, eq=False)
class Experiment:
    """One data set's comparison, checked and ready to run."""

    design: Design
    models: list[NamedModel]
    settings: Settings

    @property
    def problem(self) -> Problem:
        return self.design.problem

    @property
    def metric(self) -> Metric:
        return find_metric(self.settings.metric)

    @classmethod
    def of(cls, design: Design, models: Mapping[str, Any], settings: Settings) -> Self:
        settings = settings.settled(design.problem)
        built = [NamedModel.of(*pair, design.problem, settings) for pair in models.items()]
        return cls(design, built, settings)


@dataclass
class Runner:
    """Takes experiments one at a time, and summarises each as its last job comes in.

    `divide` gives an experiment's jobs. `summarise` makes its result from how they ended, or gives
    None. `fail` is told of each job that raises, or of a data set that cannot be summarised. A job
    that `is_needless`, given the ends so far, is skipped.
    """

    divide: Callable[[Experiment], Iterable[Job]]
    summarise: Callable[[Experiment, Ends], Any]
    fail: Callable[[Job | str, Exception], object]
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    is_needless: Callable[[Job, Ends], bool] = lambda job, ends: False
    results: dict[str, Any] = field(default_factory=dict)
    _open: dict[Problem, tuple[Experiment, Ends]] = field(default_factory=dict)

    def run(self, experiments: Iterable[Experiment], workers: Workers) -> None:
        with closing(workers.run(self._missing(experiments))) as finishing:
            for job, outcome in finishing:
                _, outcomes = self._open[job.problem]
                if isinstance(outcome, Outcome):
                    self.checkpoints.save(job, outcome)
                    outcomes[job] = outcome
                else:
                    outcomes[job] = reason_for(outcome, job)
                    self.fail(job, outcome)
                if None not in outcomes.values():
                    self._summarise(job.problem)

    def keep_finished(self) -> None:
        """After an interrupt, summarise the models that have all their jobs."""
        for problem in list(self._open):
            self._summarise(problem)

    def _missing(self, experiments: Iterable[Experiment]) -> Iterator[Job]:
        reused = 0
        for experiment in experiments:
            outcomes: dict = {job: self.checkpoints.load(job) for job in self.divide(experiment)}
            self._open[experiment.problem] = experiment, outcomes
            missing = [job for job, outcome in outcomes.items() if outcome is None]
            reused += len(outcomes) - len(missing)
            for job in missing:
                if self.is_needless(job, outcomes):
                    outcomes[job] = NEEDLESS
                else:
                    yield job
            if experiment.problem in self._open and None not in outcomes.values():
                self._summarise(experiment.problem)
        if reused:
            logging.getLogger("warpfold").info("Reused %d finished pieces.", reused)

    def _summarise(self, problem: Problem) -> None:
        try:
            if result := self.summarise(*self._open.pop(problem)):
                self.results[problem.data.name] = result
        except ValueError as error:
            self.fail(problem.data.name, error)


def outcomes_of(
    models: Iterable[NamedModel], ends: Ends
) -> tuple[dict[str, Outcome], dict[str, str]] | None:
    """Of those that finished, and why the others did not; None if only the baseline did."""
    finished, failed = {}, {}
    for model in models:
        own = [end for job, end in ends.items() if job.model is model]
        if len(parts := [part for part in own if isinstance(part, Outcome)]) == len(own):
            finished[model.name] = Outcome.join(parts)
        else:
            failed[model.name] = next((end for end in own if isinstance(end, str)), INTERRUPTED)
    return (finished, failed) if finished.keys() - ({BASELINE} if failed else set()) else None
