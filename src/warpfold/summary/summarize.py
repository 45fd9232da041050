"""From a frame of predictions to its summary."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from warpfold.stats import Metric, check_level, choose_task, find_metric
from warpfold.stats.metrics import metrics_of
from warpfold.summary.chance import against_chance
from warpfold.summary.differences import all_differences, corrected_value
from warpfold.summary.estimates import Assessment
from warpfold.summary.predictions import has_column, read_predictions
from warpfold.summary.recordings import per_recording, within_recordings
from warpfold.summary.resampling import Resampler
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
) -> Summary:
    """Every statistic of a comparison, from a frame with the columns of `predictions.csv`.

    It needs `model`, `truth` and `prediction`, and uses `repeat`, `fold`, `id`, `group`,
    `recording` and `score_<class>` where they are present. A single split counts as a given test
    set, unless `n_train` says that it is a random hold-out beside so many training cases.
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
    cases, outputs = read_predictions(predictions, task, positive)
    if metric is None and any(output.prediction is None for output in outputs.values()):
        metric = "auc"
    resampler = Resampler(replace(cases, n_train=n_train), seed)
    models = [Assessment(name, output, resampler, level) for name, output in outputs.items()]
    summary = _compared(
        models, find_metric(metric, task), baseline if baseline in outputs else None
    )
    if not has_column(predictions, "recording"):
        return summary
    whole = None
    if (predictions.groupby("recording", observed=True)["truth"].nunique() <= 1).all():
        votes = per_recording(predictions, task)
        whole = summarize(
            votes,
            task=task,
            metric=metric,
            positive=summary.positive,
            level=level,
            seed=seed,
            baseline=baseline,
            n_train=n_train and math.ceil(n_train * len(votes) / len(predictions)),
        )
    return replace(summary, by_recording=within_recordings(predictions, task), recordings=whole)


def _compared(models: list[Assessment], metric: Metric, baseline: str | None) -> Summary:
    values = {model: model.value(metric) for model in models}
    blind = {model: model.name == baseline or _constant(model, metric) for model in models}

    def standing(model: Assessment) -> tuple[float, bool]:
        value = float(f"{values[model]:.12g}") * (-1 if metric.higher_is_better else 1)
        return math.inf if math.isnan(value) else value, blind[model]

    models = sorted(models, key=standing)
    ranked = [model for model in models if not math.isnan(values[model])]
    rivals = [model for model in ranked if not blind[model]] or ranked[:1] or models[:1]
    n_tried = max(len(models) - (baseline is not None), 1)
    return Summary(
        metric=metric,
        level=models[0].level,
        estimates={
            model.name: {m.name: model.estimate(m) for m in metrics_of(metric.task)}
            for model in models
        },
        differences=all_differences(ranked, metric),
        baseline=baseline,
        leader=rivals[0].name,
        corrected=corrected_value(rivals, metric),
        chance=against_chance(rivals[0], metric, n_tried),
        cases=models[0].cases,
        assessments={model.name: model for model in models},
    )


def _constant(model: Assessment, metric: Metric) -> bool:
    """Whether the model gives every case the same answer, as far as `metric` can see."""
    prediction = [] if model.output.prediction is None else [model.output.prediction]
    columns = (model.output.scores or []) if metric.needs_scores else prediction
    return all(np.all(column == column[0]) for column in columns)
