"""From a frame of predictions to its summary."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from warpfold.stats import Estimate, Metric, check_level, choose_task, find_metric
from warpfold.stats.intervals import agreeing
from warpfold.stats.metrics import metrics_of
from warpfold.summary.breakdowns import by_column
from warpfold.summary.cases import Cases
from warpfold.summary.chance import Chance, against_chance, auc_p_value
from warpfold.summary.diagnosis import check_prevalence
from warpfold.summary.differences import all_differences
from warpfold.summary.episodes import EpisodeRules, EpisodeScorer, track_of
from warpfold.summary.estimates import Assessment
from warpfold.summary.predictions import has_column, read_predictions
from warpfold.summary.recordings import per_recording, stay_whole, within_recordings
from warpfold.summary.resampling import Resampler
from warpfold.summary.selection import headline_of
from warpfold.summary.stretches import in_stretches
from warpfold.summary.summary import Summary


def summarize(
    predictions: pd.DataFrame,
    *,
    task: str | None = None,
    metric: str | None = None,
    positive: Any = None,
    level: float = 0.95,
    seed: int = 0,
    baseline: str | None = "majority",
    n_train: int | None = None,
    prevalence: float | None = None,
    by: Sequence[str] = (),
    risks: Sequence[str] = (),
    confounded: bool = False,
    dropped: Sequence[str] = (),
    episodes: EpisodeRules | None = None,
) -> Summary:
    """Every statistic of a comparison, from a frame with the columns of `predictions.csv`.

    It needs `model`, `truth` and `prediction`, and uses `repeat`, `fold`, `id`, `group`,
    `recording`, `stretch` and `score_<class>` where they are present. A single split counts as a
    given test set, unless `n_train` says that it is a random hold-out beside so many cases.

    `by` names columns to give results by. `risks` are clauses on how the splits may flatter, for
    the verdict to state; if the classes are `confounded` with recordings, it claims nothing.
    Models that were `dropped` early have no rows, and count among those tried against chance.
    With rules for `episodes`, the rows are windows with a `start` and an `end`.
    """
    check_level(level)
    if seed < 0 or (n_train is not None and n_train < 1):
        raise ValueError(f"seed={seed} must be at least 0, and n_train={n_train} at least 1")
    absent = [name for name in ("model", "truth", "prediction") if name not in predictions]
    if absent or predictions.empty:
        problem = f"lack the column {absent[0]!r}" if absent else "have no rows"
        raise ValueError(f"the predictions {problem}; they need model, truth and prediction")
    one_model = predictions["model"] == predictions["model"].iloc[0]
    task = choose_task(predictions["truth"][one_model], task)
    cases, outputs, tests = read_predictions(predictions, task, positive)
    check_prevalence(prevalence, cases.positive is not None)
    for name in by:
        by_column(tests, name)
    if metric is None and any(output.prediction is None for output in outputs.values()):
        metric = "auc"
    cases = replace(cases, n_train=n_train, confounded=confounded or _one_group_each(cases, tests))
    resampler = Resampler(in_stretches(cases, outputs.values(), tests), seed)
    ranking, scorer = find_metric(metric, task), None
    if episodes:
        scorer = EpisodeScorer(episodes, cases, track_of(tests))
        for name, output in outputs.items():
            if output.prediction is not None:
                outputs[name] = replace(output, episodes=scorer.tallies(output.prediction))
    elif ranking.reads == "episodes":
        raise ValueError(f"{ranking.title} needs windows with a recording, a start and an end")
    models = [Assessment(name, output, resampler, level) for name, output in outputs.items()]
    summary = _compared(
        models,
        ranking,
        baseline if baseline in outputs else None,
        tests=tests,
        episodes=scorer,
        prevalence=prevalence,
        by_names=list(by),
        risks=list(risks),
        dropped=list(dropped),
    )
    if not has_column(predictions, "recording"):
        return summary
    whole = None
    if stay_whole(predictions):
        votes = per_recording(predictions, task)
        whole = summarize(
            votes,
            task=task,
            metric=ranking.on_windows.name,
            positive=summary.positive,
            level=level,
            seed=seed,
            baseline=baseline,
            n_train=n_train and math.ceil(n_train * len(votes) / len(predictions)),
            prevalence=prevalence,
            risks=risks,
            confounded=confounded,
            dropped=dropped,
        )
    within = within_recordings(predictions, task)
    if scorer and (tallied := {n: o for n, o in outputs.items() if o.episodes is not None}):
        counts = {name: scorer.by_recording(o, tests["recording"]) for name, o in tallied.items()}
        within = within.join(pd.concat(counts), on=["model", "recording"])
    return replace(summary, by_recording=within, recordings=whole)


def _one_group_each(cases: Cases, tests: pd.DataFrame) -> bool:
    """Whether cross-validation had a group for each class, and no more."""
    if not (cases.refitted and cases.one_class_each) or has_column(tests, "stretch"):
        return False
    return bool(1 < cases.n_units == np.count_nonzero(cases.class_sizes))


def _compared(
    models: list[Assessment], metric: Metric, baseline: str | None, **given: Any
) -> Summary:
    """Rank the models, pick the leader, and test it against chance and against its rivals."""
    for model in models:
        model.is_blind |= model.name == baseline and model.output.is_constant_within(
            model.cases.split
        )
    values = {model: model.value(metric) for model in models}
    constant = [m for m in models if m.name == baseline or m.is_blind or _constant(m, metric)]

    def standing(model: Assessment) -> tuple[float, bool]:
        value = float(f"{values[model]:.12g}") * (-1 if metric.higher_is_better else 1)
        return math.inf if math.isnan(value) else value, model in constant

    models = sorted(models, key=standing)
    ranked = [model for model in models if not math.isnan(values[model])]
    leader = next((model for model in ranked if model not in constant), (ranked or models)[0])
    # A model whose scores vary does heed its input, even if it has never changed its answer.
    after = models[models.index(leader) + 1 :]
    blind = [m for m in constant if m.name == baseline or m.is_blind or m not in after]
    rivals = [leader, *(model for model in ranked if model in after and model not in blind)]
    chances = against_chance(models, metric, rivals, len(given["dropped"]))
    metrics = metrics_of(metric.task, given["episodes"] is not None)
    estimates = {model.name: _estimates(model, metrics, chances[model.name]) for model in models}
    ranking = {name: by_metric[metric.name] for name, by_metric in estimates.items()}
    return Summary(
        metric=metric,
        level=models[0].level,
        estimates=estimates,
        differences=all_differences(ranked, rivals, metric, chances, ranking),
        baseline=baseline,
        blind=[model.name for model in models if model in blind],
        leader=leader.name,
        headline=headline_of(rivals, metric, ranking[leader.name], chances[leader.name]),
        chances=chances,
        cases=models[0].cases,
        assessments={model.name: model for model in models},
        **given,
    )


def _estimates(model: Assessment, metrics: list[Metric], chance: Chance) -> dict[str, Estimate]:
    """Every metric, with an interval that agrees with the model's tests against chance."""
    estimates = {}
    for metric in metrics:
        estimate, null = model.estimate(metric), model.chance_level(metric)
        if metric.reads == "ranks" and not (estimate.reason or model.is_blind):
            agreed = agreeing(estimate, null, auc_p_value(model))
            # A model that beats chance is no guesser, whatever the weaker test says.
            estimate = estimate if chance.beaten and agreed.low < estimate.low else agreed
        estimates[metric.name] = chance.reconcile(
            estimate, metric.given(model.cases.positive), null
        )
    return estimates


def _constant(model: Assessment, metric: Metric) -> bool:
    """Whether the model gives every case the same answer, as far as `metric` can see."""
    prediction = [] if model.output.prediction is None else [model.output.prediction]
    columns = (model.output.scores or []) if metric.needs_scores else prediction
    return all(np.all(column == column[0]) for column in columns)
