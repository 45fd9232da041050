"""What one model did on some splits, and what it chose there, and the tables of that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from warpfold.evaluation.design import Design
from warpfold.evaluation.problem import Problem
from warpfold.models.catalogue.tuning import band_curve, tuning_curve
from warpfold.phrases import counted
from warpfold.splits import Split, tuning_parts

MANY_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Outcome:
    """Every field grows with the splits, so the outcomes of parts join into that of the whole.

    Classes are positions in `Problem.classes`. Rows follow the splits' test indices.
    """

    prediction: np.ndarray
    scores: np.ndarray
    train_truth: np.ndarray
    train_prediction: np.ndarray
    # For each test series that was checked: whether tied distances settled its prediction.
    tied: np.ndarray
    fit_seconds: list[float]
    predict_seconds: list[float]
    choices: list[dict[str, Any]] = field(default_factory=list)
    tuning: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Of any trial that is measured.
    model_bytes: list[float] = field(default_factory=list)
    latency_seconds: list[float] = field(default_factory=list)

    @classmethod
    def join(cls, parts: Sequence[Outcome]) -> Outcome:
        joined: dict[str, Any] = {}
        for name in (item.name for item in fields(cls)):
            values = [getattr(part, name) for part in parts]
            is_array = isinstance(values[0], np.ndarray)
            joined[name] = np.concatenate(values) if is_array else [x for v in values for x in v]
        return cls(**joined)

    def first(self, n_trials: int, n_tested: int) -> Outcome:
        """Of so many first trials, which tested so many series."""
        prediction, scores = self.prediction[:n_tested], self.scores[:n_tested]
        return replace(self, prediction=prediction, scores=scores, choices=self.choices[:n_trials])

    def without(self, rows: np.ndarray) -> Outcome:
        """Less the predictions at these positions."""
        prediction, scores = np.delete(self.prediction, rows), np.delete(self.scores, rows, 0)
        return replace(self, prediction=prediction, scores=scores)


def predictions_frame(
    design: Design, outcomes: Mapping[str, Outcome], by: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """The rows of predictions.csv: by model, then repeat, then the order of the data.

    `by` has a value per series for each attribute that results are wanted by.
    """
    problem, splits = design.problem, design.scored_splits
    sizes = [len(split.test) for split in splits]
    rows = np.concatenate([split.test for split in splits])
    repeat = np.repeat([split.repeat for split in splits], sizes)
    fold = np.repeat([split.fold for split in splits], sizes)
    order = np.lexsort((rows, repeat))
    picks = np.tile(order, len(outcomes))
    data, rows = problem.data, rows[picks]
    predicted = np.concatenate([outcome.prediction[order] for outcome in outcomes.values()])
    columns = {
        "dataset": data.name,
        "model": np.repeat(np.array(list(outcomes), dtype=object), len(order)),
        "repeat": repeat[picks],
        "fold": fold[picks],
        "id": data.ids[rows],
        "group": _groups(problem, rows),
        **{name: values[rows] for name, values in data.places().items()},
        **({} if design.stretches is None else {"stretch": design.stretches[rows]}),
        **{f"by_{name}": values[rows] for name, values in by.items()},
        "truth": data.y[rows],
        "prediction": predicted if problem.task == "regression" else problem.classes[predicted],
    }
    scores = np.concatenate([outcome.scores[order] for outcome in outcomes.values()])
    scores = _shortened(scores) if len(problem.classes) > MANY_CLASSES else scores
    names = [f"score_{label}" for label in problem.classes.tolist()]
    return pd.DataFrame(columns | dict(zip(names, scores.T, strict=True)))


def _shortened(scores: np.ndarray) -> np.ndarray:
    """To six significant digits, which halves a table that may take hundreds of megabytes."""
    with np.errstate(divide="ignore"):
        scale = 10.0 ** (5 - np.floor(np.log10(np.abs(scores)))).clip(0, 22)
    return np.where(scale < 1e22, np.rint(scores * scale) / scale, scores)


def _groups(problem: Problem, rows: np.ndarray) -> np.ndarray | None:
    """The given subjects. Else recordings, found groups or copies, which each count as one case."""
    if problem.grouping.names_subjects or (
        problem.groups is None and problem.data.groups is not None
    ):
        return problem.data.groups[rows]
    tested = np.unique(rows)
    alone = problem.data.groups is None and len(np.unique(problem.units[tested])) == len(tested)
    if problem.groups is None or alone:
        return None
    return problem.groups[rows]


def error_of(task: str, truth: np.ndarray, prediction: np.ndarray) -> float:
    """The misclassification rate, or for regression the root mean squared error."""
    if task == "regression":
        return float(np.sqrt(np.mean((truth - prediction) ** 2)))
    return float(np.mean(truth != prediction))


def costs_frame(
    problem: Problem, splits: Sequence[Split], outcomes: Mapping[str, Outcome]
) -> pd.DataFrame:
    """For each model, its errors, its mean seconds per split, its size and its latency."""
    truth = problem.truth[np.concatenate([split.test for split in splits])]
    return pd.DataFrame(
        {
            "model": name,
            "train_error": error_of(problem.task, outcome.train_truth, outcome.train_prediction),
            "train_n": len(outcome.train_truth),
            "test_error": error_of(problem.task, truth, outcome.prediction),
            "fit_seconds": np.mean(outcome.fit_seconds),
            "predict_seconds": np.mean(outcome.predict_seconds),
            "model_bytes": [*outcome.model_bytes, np.nan][0],
            "latency_seconds": [*outcome.latency_seconds, np.nan][0],
        }
        for name, outcome in outcomes.items()
    )


MOST_LISTED = 4


def choices_of(model: Any) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A fitted model's chosen values, and the validation score of each value that it tried."""
    chosen, curves = {}, []
    for part in tuning_parts(model):
        if hasattr(part, "loo_accuracy_"):
            chosen["radius"] = part.radius_
            curves.append(band_curve(part.loo_accuracy_))
        elif hasattr(part, "best_params_"):
            chosen |= part.best_params_
            curves += part.tuning_ if hasattr(part, "tuning_") else _search_curves(part)
    return _plain_values(chosen), curves


def _search_curves(search: Any) -> Iterator[dict[str, Any]]:
    if "mean_test_score" in (results := getattr(search, "cv_results_", {})):
        tried = list(map(_plain_values, results["params"]))
        metric = search.scoring if isinstance(search.scoring, str) else "score"
        for name in search.best_params_:
            yield tuning_curve(name, tried, results["mean_test_score"], metric)


def _plain_values(parameters: dict[str, Any]) -> dict[str, Any]:
    return {name: _plain(value) for name, value in parameters.items()}


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float | None) else " ".join(repr(value).split())


def describe_choices(model: str, choices: Sequence[dict[str, Any]]) -> Iterator[str]:
    """A sentence for each tuned parameter."""
    for parameter in dict.fromkeys(name for chosen in choices for name in chosen):
        counts = Counter(chosen[parameter] for chosen in choices if parameter in chosen)
        if len(choices) == 1:
            yield f"{model} chose {parameter} = {choices[0][parameter]}."
            continue
        shares = [(str(value), n) for value, n in counts.most_common(MOST_LISTED)]
        if rest := counts.total() - sum(n for _, n in shares):
            shares.append(("other values", rest))
        listed = ", ".join(f"{value} ({counted(n, 'fit')})" for value, n in shares)
        yield f"{model} chose {parameter} = {listed}."
