"""From what the models of an experiment did to its `Result`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from warpfold import stats
from warpfold.evaluation.design import Design
from warpfold.evaluation.outcome import Outcome, costs_frame, describe_choices, predictions_frame
from warpfold.evaluation.runner import Experiment
from warpfold.phrases import listing
from warpfold.report.contents import TuningCurve
from warpfold.results.records import Result, from_predictions
from warpfold.stats.records import figure


def result_of(
    experiment: Experiment,
    outcomes: Mapping[str, Outcome],
    failures: Mapping[str, str],
    dropped: Sequence[str] = (),
) -> Result:
    """Summarise the models that finished."""
    design, problem, settings = experiment.design, experiment.problem, experiment.settings
    splits = design.scored_splits
    finished = [named for named in experiment.models if named.name in outcomes]
    outcomes = {named.name: outcomes[named.name] for named in finished}
    as_given = {}
    if (given_away := design.given_away) is not None:
        test = design.splits[0].test
        as_given = {name: figure_on(experiment, whole, test) for name, whole in outcomes.items()}
        outcomes = {
            name: outcome.without(np.flatnonzero(given_away)) for name, outcome in outcomes.items()
        }
    result = from_predictions(
        predictions_frame(design, outcomes, problem.attributes(settings.by)),
        name=problem.data.name,
        task=settings.task,
        metric=settings.metric,
        positive=settings.positive,
        level=settings.level,
        seed=settings.seed,
        n_train=splits[0].n_train if design.cv and len(splits) == 1 else None,
        prevalence=settings.prevalence,
        by=settings.by or (),
        risks=design.risks,
        dropped=dropped,
        confounded=design.confounded,
        episodes=settings.episodes(problem) if _tests_runs(design) else None,
    )
    recorded = {"models": [c.name for c in experiment.models], "cv": design.cv}
    recorded |= {name: value for name, value in asdict(settings).items() if name != "seed"}
    specs = {named.name: named.estimator.spec for named in finished if named.is_catalogue}
    table = result.table.merge(costs_frame(problem, splits, outcomes), "left", "model")
    warnings = [*_warnings(experiment, outcomes), *result.warnings]
    if as_given:
        table["as_given"] = table["model"].map(as_given)
        figures = [f"{figure(as_given[name])} for {name}" for name in table["model"]]
        warnings.insert(
            len(design.warnings),
            f"On the whole test set as given, {result.summary.metric.title} is "
            f"{listing(figures, quoted=False)}.",
        )
    return replace(
        result,
        table=table,
        run=replace(result.run, settings=recorded, digest=problem.digest, specs=specs),
        plan=design.description,
        warnings=warnings,
        notes=[*problem.data.notes, *_gap(design), *_notes(outcomes), *result.notes],
        failures=dict(failures),
        descriptions={named.name: named.description for named in finished},
        tuning=[curve for item in outcomes.items() for curve in _mean_curves(*item)],
        choices={
            name: [
                {"repeat": split.repeat, "fold": split.fold, "chosen": chosen}
                for split, chosen in zip(splits, outcome.choices, strict=True)
            ]
            for name, outcome in outcomes.items()
            if any(outcome.choices)
        },
    )


def _tests_runs(design: Design) -> bool:
    """Whether the tested windows mostly adjoin, which a random hold-out's do not."""
    numbers, splits = design.problem.data.window_numbers, design.scored_splits
    rows = np.concatenate([split.test for split in splits if split.repeat == splits[0].repeat])
    return numbers is not None and np.isin(numbers[rows] + 1, numbers[rows]).mean() >= 0.5


def figure_on(experiment: Experiment, outcome: Outcome, test: np.ndarray) -> float:
    """The ranking metric on the first predictions, which are those of these series."""
    problem, name = experiment.problem, experiment.metric.name
    truth, predicted = problem.truth[test], outcome.prediction
    if problem.task == "regression":
        return stats.measure(name, truth, predicted[: len(test)])
    scores, classes = outcome.scores[: len(test)], problem.classes
    if stats.METRICS[name].reads == "episodes":
        return np.nan
    if stats.METRICS[name].needs_scores and np.isnan(scores).any():
        return np.nan
    return stats.measure(
        name,
        classes[truth],
        classes[predicted[: len(test)]],
        scores=scores if stats.METRICS[name].needs_scores else None,
        classes=classes.tolist(),
        positive=experiment.settings.positive,
    )


def _warnings(experiment: Experiment, outcomes: Mapping[str, Outcome]) -> Iterator[str]:
    yield from experiment.design.warnings
    data = experiment.problem.data
    if experiment.problem.task == "regression" and data.schema.window_label == "commonest":
        yield (
            "Each window's target is its commonest value. For the value at its end, use "
            '--window-label last (in Python, load with task="regression").'
        )
    # Users' estimators get a data frame as it was given, gaps and all.
    is_filled = data.table is None or sum(c.is_catalogue for c in experiment.models) > 1
    if data.gaps and is_filled:
        yield f"Gaps in the series were filled by interpolation: {data.gaps:,} in all."
    for name, outcome in outcomes.items():
        if outcome.tied.any():
            yield (
                f"{name}: {outcome.tied.sum()} of {len(outcome.tied)} predictions checked "
                "were settled by tied distances, and so by the order of the training series."
            )


def _gap(design: Design) -> Iterator[str]:
    """How many series the splits in time keep out of training, for being near a test part."""
    if (timeline := design.problem.timeline) is None or design.cv is None:
        return
    sizes = [
        (timeline.starts < timeline.starts[split.test].min()).sum() - split.n_train
        if timeline.forward
        else len(timeline.starts) - len(split.test) - split.n_train
        for split in design.splits
    ]
    extent = " to ".join(f"{size:,}" for size in dict.fromkeys([min(sizes), max(sizes)]))
    yield f"The gap kept {extent} series out of training in each split."


def _notes(outcomes: Mapping[str, Outcome]) -> Iterator[str]:
    models_of: dict[str, list[str]] = {}
    for name, outcome in outcomes.items():
        yield from describe_choices(name, outcome.choices)
        for note in dict.fromkeys(outcome.notes):
            models_of.setdefault(note, []).append(name)
    yield from (f"{', '.join(names)}: {note}" for note, names in models_of.items())


def _mean_curves(model: str, outcome: Outcome) -> Iterator[TuningCurve]:
    """A curve for each tuned parameter, with its scores averaged over the fits."""
    curves, choices = outcome.tuning, outcome.choices
    for parameter, metric in dict.fromkeys((c["parameter"], c["metric"]) for c in curves):
        points: dict[Any, list[float]] = {}
        for curve in (curve for curve in curves if curve["parameter"] == parameter):
            for value, score in zip(curve["values"], curve["scores"], strict=True):
                points.setdefault(value, []).append(score)
        yield TuningCurve(
            model=model,
            parameter=parameter,
            values=list(points),
            validation=[sum(scores) / len(scores) for scores in points.values()],
            chosen=[chosen[parameter] for chosen in choices if parameter in chosen],
            measure=stats.METRICS[metric].title if metric in stats.METRICS else metric,
        )


def python_call(
    function: str, models: Mapping[str, Any] | None, data: str, settings: Any, **more: Any
) -> str:
    """The call that repeats a run, leaving out settings that have their default."""
    if models is None:
        listed = "None"
    elif all(getattr(model, "name", None) == name for name, model in models.items()):
        listed = repr(list(models))
    else:
        listed = repr({name: getattr(model, "name", model) for name, model in models.items()})
    for setting in fields(settings):
        if (value := getattr(settings, setting.name)) != setting.default or setting.name == "seed":
            more[setting.name] = value
    options = [f"{name}={value!r}" for name, value in more.items() if value is not None]
    options = [re.sub(r"\n\s*", " ", option) for option in options]
    return f"wf.{function}({', '.join([' '.join(listed.split()), data, *options])})"
