"""Racing a comparison's defaults, so that no time goes to work that cannot change its answer.

Models run in turn, the cheapest first, each in a few legs. Whether a leg is needed follows from the
outcomes of the legs before it and never from the clock, so a cluster, which runs every leg
and is judged afterwards, gives the same result.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from warpfold.evaluation.costs import estimate_of, seconds_of
from warpfold.evaluation.design import Design
from warpfold.evaluation.jobs import Job
from warpfold.evaluation.named_models import NamedModel
from warpfold.evaluation.outcome import Outcome
from warpfold.evaluation.runner import Ends, Experiment, outcomes_of
from warpfold.evaluation.trials import Trial, sibling_runs, trials_of, with_common_rows
from warpfold.models.catalogue.costs import TimeEstimate
from warpfold.results.records import Result
from warpfold.stats.records import figure
from warpfold.summary.summary import Summary
from warpfold.workflows.assembly import figure_on, result_of

FIRST_REPEATS = 3
# More repeats are needless once the luck of the splits is below this share of the margin of error.
SETTLED = 0.2
# A model is raced only where dropping it would save so many seconds of one core, by the estimate.
WORTH_SAVING = 2.0
# To be dropped, it must trail by a test, and by this much: in points, or as a share of an error.
LEAST_GAP, LEAST_SHARE = 0.03, 0.1


@dataclass(eq=False)
class Race:
    """`shorter` is the default plan with its first repeats alone, where the plan has more."""

    experiment: Experiment
    drops_models: bool = False
    shorter: Design | None = None
    # By model: after how many trials it was dropped, and a sentence on why.
    dropped: dict[str, tuple[int, str]] = field(default_factory=dict)
    _judged: set[tuple[str, int]] = field(default_factory=set)
    _is_settled: bool | None = None

    @cached_property
    def trials(self) -> list[Trial]:
        return with_common_rows(trials_of(self.experiment.design.splits), self.experiment.problem)

    @cached_property
    def estimates(self) -> dict[NamedModel, TimeEstimate | None]:
        return {m: estimate_of(self.experiment.problem, m) for m in self.experiment.models}

    @cached_property
    def _places(self) -> dict[Trial, int]:
        return {trial: place for place, trial in enumerate(self.trials)}

    @cached_property
    def _enough(self) -> int:
        return len((self.shorter or self.experiment.design).splits)

    @cached_property
    def _models(self) -> list[NamedModel]:
        """The cheapest go first, which also leaves an interrupted run the most."""
        return sorted(self.experiment.models, key=lambda m: (not m.is_catalogue, self._cost(m, 0)))

    def _cost(self, model: NamedModel, first: int) -> float:
        return seconds_of(self.estimates[model], self.trials[first:])

    @cached_property
    def _cuts(self) -> dict[NamedModel, list[int]]:
        """After so many trials each model is judged. Folds that share work stay together."""
        n_folds = sum(trial.split.repeat == 0 for trial in self.trials)
        ends = accumulate(map(len, sibling_runs(self.trials)))
        early = next((end for end in ends if end >= max(2, n_folds / 5)), n_folds)
        cuts = sorted(cut for cut in {early, n_folds} if cut < self._enough and self.drops_models)
        data = self.experiment.problem.data
        return {
            model: []
            if model.is_fixed_neighbors(data)  # One search serves all of its folds.
            else [cut for cut in cuts if self._cost(model, cut) > WORTH_SAVING]
            for model in self._models
        }

    def legs(self) -> Iterator[tuple[str, NamedModel, list[Trial]]]:
        """Each with a label, in the order that they are to run."""
        count = len(self._models)
        labels = {m: f"{m.name} (model {n} of {count})" for n, m in enumerate(self._models, 1)}
        for model, label in labels.items():
            for start, stop in pairwise([0, *self._cuts[model], self._enough]):
                yield label, model, self.trials[start:stop]
        for model, label in labels.items() if self.shorter else ():
            yield label, model, self.trials[self._enough :]

    def is_needless(self, job: Job, ends: Ends) -> bool:
        """To be asked of each job in turn, once those before it have ended."""
        start, name = self._places[job.trials[0]], job.model.name
        if start in self._cuts[job.model] and name not in self.dropped:
            self._judge(job.model, start, ends)
        if name in self.dropped and start >= self.dropped[name][0]:
            return True
        if start >= self._enough and self._is_settled is None:
            first = self._before(self._enough, self._running(), ends)
            self._is_settled = None if first is None else self._settles(first)
        return start >= self._enough and bool(self._is_settled)

    def result(self, ends: Ends) -> Result | None:
        """Of the models that are left; None if only the baseline finished."""
        for job in ends:
            self.is_needless(job, ends)
        models = self._running()
        experiment, stop = replace(self.experiment, models=models), len(self.trials)
        if self.shorter and (self._is_settled or _is_due(models, ends)):
            experiment, stop = replace(experiment, design=self.shorter), self._enough
        if not (found := outcomes_of(models, self._first(stop, ends))):
            return None
        result = result_of(experiment, *found, dropped=[*self.dropped])
        return replace(result, notes=[*result.notes, *(why for _, why in self.dropped.values())])

    def _running(self) -> list[NamedModel]:
        return [model for model in self.experiment.models if model.name not in self.dropped]

    def _first(self, stop: int, ends: Ends) -> Ends:
        return {job: end for job, end in ends.items() if self._places[job.trials[0]] < stop}

    def _before(
        self, stop: int, models: Sequence[NamedModel], ends: Ends
    ) -> dict[str, Outcome] | None:
        """On the first trials, for those of the models that did not fail; None if any is due."""
        first = self._first(stop, ends)
        if _is_due(models, first):
            return None
        finished, _ = outcomes_of(models, first) or ({}, {})
        n_tested = sum(len(trial.split.test) for trial in self.trials[:stop])
        return {name: outcome.first(stop, n_tested) for name, outcome in finished.items()}

    def _judge(self, model: NamedModel, cut: int, ends: Ends) -> None:
        """Drop it if, on the first trials, it is clearly behind the best of the cheaper models."""
        if (model.name, cut) in self._judged:
            return
        cheaper = self._models[: self._models.index(model)]
        rivals = [m for m in cheaper if not (m.is_baseline or m.name in self.dropped)]
        outcomes = self._before(cut, [*rivals, model], ends)
        if outcomes is None:
            return
        self._judged.add((model.name, cut))
        splits = self.experiment.design.splits[:cut]
        heat = replace(self.experiment, design=replace(self.experiment.design, splits=splits))
        if why := behind(heat, model.name, outcomes):
            total = len(self.trials)
            self.dropped[model.name] = cut, f"After {cut} of {total} splits, {why}."

    def _settles(self, outcomes: dict[str, Outcome]) -> bool:
        assert self.shorter
        with suppress(ValueError):
            return is_settled(
                result_of(replace(self.experiment, design=self.shorter), outcomes, {}).summary
            )
        return False


def _is_due(models: Sequence[NamedModel], ends: Ends) -> bool:
    """Whether any job of these models has yet to end."""
    return any(end is None for job, end in ends.items() if job.model in models)


def behind(heat: Experiment, name: str, outcomes: Mapping[str, Outcome]) -> str:
    """A clause on the model that this one clearly trails, if there is one."""
    rows = np.concatenate([split.test for split in heat.design.splits])
    with suppress(ValueError):  # So few splits may leave the metric undefined.
        figures = {model: figure_on(heat, outcome, rows) for model, outcome in outcomes.items()}
        rises = heat.metric.higher_is_better
        best = (max if rises else min)(figures, key=figures.__getitem__)
        gap = abs(figures[best] - figures.get(name, np.nan))
        if gap > (LEAST_GAP if rises else LEAST_SHARE * figures[best]):
            summary = result_of(
                heat, {model: outcomes[model] for model in (best, name)}, {}
            ).summary
            if name not in summary.possibly_best and summary.chance.beaten:
                return (
                    f"{name} was dropped, with {heat.metric.title} of {figure(figures[name])} "
                    f"beside {figure(figures[best])} for {best}. Name it in --models to run it in "
                    "full"
                )
    return ""


def is_settled(summary: Summary) -> bool:
    """Whether the luck of the splits hardly moves the models that may be best."""
    repeats = summary.repeats[summary.repeats["model"].isin(summary.possibly_best)]
    variance = repeats.groupby("model")["value"].var().mean() / summary.n_repeats
    return bool(np.sqrt(variance) <= SETTLED * (summary.headline.high - summary.headline.low) / 2)
