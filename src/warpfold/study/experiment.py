"""One data set's comparison, checked and ready to run, and the result of its outcomes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from warpfold import report, stats
from warpfold.evaluation.choices import describe_choices, mean_curves
from warpfold.evaluation.design import Design
from warpfold.evaluation.named_models import NamedModel
from warpfold.evaluation.outcome import Outcome, costs_frame, predictions_frame
from warpfold.evaluation.problem import Problem
from warpfold.models.catalogue.specs import Spec
from warpfold.study.result import Result, from_predictions


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What `compare` and `benchmark` both take, and record."""

    seed: int = 0
    metric: str | None = None
    positive: Any = None
    task: str | None = None
    level: float = 0.95
    normalize: bool = False
    scale_channels: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or not 0 <= self.seed < 2**32:
            raise ValueError(f"seed={self.seed!r} is not a whole number from 0 to {2**32 - 1}")
        stats.check_level(self.level)
        stats.find_metric(self.metric)


@dataclass(frozen=True, eq=False)
class Experiment:
    problem: Problem
    design: Design
    models: list[NamedModel]
    settings: Settings

    @classmethod
    def of(
        cls, problem: Problem, design: Design, models: Mapping[str, Any], settings: Settings
    ) -> Experiment:
        """Settle the task, metric and positive class, so that a wrong one stops no run midway."""
        task, y = problem.task, problem.data.y
        positive = None if task == "regression" else stats.positive_class(y, settings.positive)
        metric = stats.find_metric(settings.metric, task).name
        settings = replace(settings, task=task, metric=metric, positive=stats.plain(positive))
        built = [
            NamedModel.of(name, model, task, settings.seed, **_options(model, problem, settings))
            for name, model in models.items()
        ]
        return cls(problem, design, built, settings)

    def result(
        self, outcomes: Mapping[str, Outcome], failures: Mapping[str, str], command: str
    ) -> Result:
        """Summarise the models that finished."""
        problem, splits, settings = self.problem, self.design.splits, self.settings
        finished = [named for named in self.models if named.name in outcomes]
        outcomes = {named.name: outcomes[named.name] for named in finished}
        result = from_predictions(
            predictions_frame(problem, splits, outcomes),
            name=problem.data.name,
            task=settings.task,
            metric=settings.metric,
            positive=settings.positive,
            level=settings.level,
            seed=settings.seed,
            n_train=splits[0].n_train if self.design.cv and len(splits) == 1 else None,
            command=command,
        )
        recorded = {"models": [c.name for c in self.models], "cv": self.design.cv}
        recorded |= {name: value for name, value in asdict(settings).items() if name != "seed"}
        return replace(
            result,
            table=result.table.merge(costs_frame(problem, splits, outcomes), "left", "model"),
            run=replace(result.run, settings=recorded, digest=problem.digest),
            plan=self.design.description,
            warnings=[*self._warnings(outcomes), *result.warnings],
            notes=[*problem.data.notes, *_notes(outcomes), *result.notes],
            failures=dict(failures),
            descriptions={named.name: named.description for named in finished},
            tuning=[
                report.TuningCurve(model=name, **curve)
                for name, outcome in outcomes.items()
                for curve in mean_curves(outcome.tuning, outcome.choices)
            ],
            choices={
                name: [
                    {"repeat": split.repeat, "fold": split.fold, "chosen": chosen}
                    for split, chosen in zip(splits, outcome.choices, strict=True)
                ]
                for name, outcome in outcomes.items()
                if any(outcome.choices)
            },
        )

    def _warnings(self, outcomes: Mapping[str, Outcome]) -> Iterator[str]:
        yield from self.design.warnings
        data = self.problem.data
        # Users' estimators get a data frame as it was given, gaps and all.
        is_filled = data.table is None or sum(c.is_catalogue for c in self.models) > 1
        if data.gaps and is_filled:
            yield f"Gaps in the series were filled by interpolation: {data.gaps:,} in all."
        for name, outcome in outcomes.items():
            if outcome.tied.any():
                yield (
                    f"{name}: {outcome.tied.sum()} of {len(outcome.tied)} predictions checked "
                    "were settled by tied distances, and so by the order of the training series."
                )


def _options(model: Any, problem: Problem, settings: Settings) -> dict[str, Any]:
    """Only a model that tunes is told the metric, so a study reuses the rest under another."""
    options: dict[str, Any] = {
        "normalize": settings.normalize,
        "scale_channels": settings.scale_channels,
    }
    if isinstance(model, Spec) and (len(model.candidates()) > 1 or problem.task == "regression"):
        options["metric"] = settings.metric
        if settings.positive is not None:
            options["positive"] = problem.target[np.argmax(problem.data.y == settings.positive)]
    return options


def _notes(outcomes: Mapping[str, Outcome]) -> Iterator[str]:
    models_of: dict[str, list[str]] = {}
    for name, outcome in outcomes.items():
        yield from describe_choices(name, outcome.choices)
        for note in dict.fromkeys(outcome.notes):
            models_of.setdefault(note, []).append(name)
    yield from (f"{', '.join(names)}: {note}" for note, names in models_of.items())
