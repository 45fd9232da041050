"""`score`: evaluate a table of predictions or scores that any tool wrote."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from warpfold import stats
from warpfold.data import DataError
from warpfold.data.outputs import paths_among
from warpfold.phrases import listing, shown
from warpfold.results.loading import settings_beside
from warpfold.results.records import Result, from_predictions
from warpfold.stats.labels import find_label
from warpfold.study.score_columns import guess_columns
from warpfold.study.score_outputs import apply_threshold, class_outputs, regression_outputs
from warpfold.study.score_table import Columns, ScoreTable
from warpfold.summary.breakdowns import SUBJECT

TRUTH = (
    *("truth", "true", "ytrue", "ytest", "truelabel", "trueclass", "actual", "groundtruth"),
    *("reference", "gold", "observed", "obs"),
)


def score(
    source: Any,
    truth: str | None = None,
    prediction: Columns = None,
    score: Columns = None,
    *,
    threshold: float | None = None,
    order: str | Sequence[str] | None = None,
    group: str | None = None,
    id: str | None = None,
    dataset: str | None = None,
    n_train: int | None = None,
    task: str | None = None,
    metric: str | None = None,
    positive: Any = None,
    level: float = 0.95,
    seed: int = 0,
    prevalence: float | None = None,
    by: Columns = None,
    **reading: Any,
) -> Result:
    """Evaluate the predictions or scores in a file or data frame, as `compare` would its own.

    Each `prediction` or `score` column is a model, and columns with obvious names are found
    unprompted. So are `model`, `repeat` and `fold`, as in `predictions.csv`. A score alone
    predicts the positive class from `threshold` up: by default 0.5, if it is a probability.
    `order` lists scores that are words, from the lowest up.
    `n_train` marks the cases as one random hold-out, as in `summarize`. `prevalence` is where
    predictive values are wanted, and `by` names columns to give results by.
    """
    table = ScoreTable(source, order=order, **reading)
    name = _choose_dataset(table, dataset)
    saved = settings_beside(source, name) if truth in (None, "truth") else {}
    if saved:
        if task in (None, saved["task"]):
            task, metric = saved["task"], metric or (None if prediction else saved["metric"])
            positive = saved["positive"] if positive is None else positive
            prevalence = saved["prevalence"] if prevalence is None else prevalence
        by = by or saved["by_names"]
        n_train = saved["n_train"] if n_train is None else n_train
        table.notes.append("Settings that were left out come from the results.json beside it.")
    likely = table.called(*TRUTH) or table.playing("label") or table.playing("outcome")
    if (truth := table.take_one(truth, "--truth", likely)) is None:
        raise DataError(
            f"name the true values with --truth; the columns are {listing(table.free, 20)}"
        )
    predictions, scores = table.take(prediction), table.take(score)
    layout = _layout(table, group, id, by)
    if task == "regression" or (task is None and table.holds_measurements(truth)):
        table.frame[truth] = table.numbers(truth)
    table.leave_out(table.frame[truth].isna(), f"has no {shown(truth)}")
    task = stats.choose_task(table.frame[truth], task)
    if not predictions and not scores:
        predictions, scores = guess_columns(table, truth, task == "regression")
    by_model = layout.get("model")
    if task == "regression":
        models = regression_outputs(table, truth, predictions + scores, by_model)
    else:
        models, positive = class_outputs(table, truth, predictions, scores, by_model, positive)
        lone_scores = any("prediction" not in own for own in models.values())
        metric = metric or ("auc" if lone_scores and threshold is None else None)
        apply_threshold(table, models, positive, threshold)
    settings = {"metric": metric, "positive": positive, "level": level, "seed": seed}
    settings |= {"risks": saved.get("risks", ()), "confounded": saved.get("confounded", False)}
    settings |= {"prevalence": prevalence, "by": [p[3:] for p in layout if p.startswith("by_")]}
    frame = _stacked(table, models, layout)
    result = from_predictions(
        frame, name=name, task=task, notes=table.notes, n_train=n_train, **settings
    )
    return replace(result, inputs=paths_among(source))


def _choose_dataset(table: ScoreTable, wanted: str | None) -> str:
    if not (column := table.take(table.called("dataset"))):
        if wanted is not None:
            raise DataError(f"--dataset {wanted} needs a column called dataset, and there is none")
        return table.name
    names = table.frame[column[0]].astype(str)
    found = names.dropna().unique().tolist()
    if wanted is None and len(found) > 1:
        raise DataError(f"the table holds the data sets {listing(found)}; pick one with --dataset")
    chosen = found[0 if wanted is None else find_label(found, wanted, "the data set")]
    table.frame = table.frame[names.fillna(chosen) == chosen]
    return chosen


def _layout(table: ScoreTable, group: str | None, id: str | None, by: Columns) -> dict[str, str]:
    """The columns that say which test of which case a row is, by their part."""
    layout = {
        part: found[0]
        for part in ("model", "repeat", "fold")
        if (found := table.take(table.called(part)))
    }
    is_ours = len(layout) == 3  # Only `compare` means anything by the next names.
    if is_ours and (found := table.take(table.called("stretch"))):
        layout["stretch"] = found[0]
    written = table.take([name for name in table.free if is_ours and name.startswith("by_")])
    subject = table.take_one(group, "--group", table.called("group") or table.playing("group"))
    if subject:
        table.frame[subject] = table.labels([subject])[subject]  # "Ann Lee" is also "ANN LEE"
    case = table.take_one(id, "--id", (table.called("id") or table.playing("id"))[:1])
    recordings = table.take(table.called("recording"))
    parts = {"id": case, "group": subject, "recording": recordings[0] if recordings else None}
    for name in [
        n for text in ([by] if isinstance(by, str) else by or ()) for n in _names(table, text)
    ]:
        if f"by_{name}" in written:
            parts[f"by_{name}"] = f"by_{name}"
        elif subject and name.casefold() in SUBJECT and name not in table.frame:
            parts[f"by_{name}"] = subject
        else:
            parts |= {f"by_{column}": column for column in table.take(name)}
    for option, column in (("group", subject), ("id", case)):
        rows = [layout[part] for part in ("model", "repeat") if part in layout]
        if column and "stretch" not in layout and table.frame.duplicated([*rows, column]).any():
            table.notes.append(
                f"Rows with the same {shown(column)} count as one group; if they are independent, "
                f"use --{option} none."
            )
            break
    return layout | {part: column for part, column in parts.items() if column}


def _names(table: ScoreTable, text: str) -> list[str]:
    """Commas separate names, unless a column is called so."""
    return [text] if {text, f"by_{text}"} & set(table.frame) else text.split(",")


def _stacked(
    table: ScoreTable, models: dict[str, pd.DataFrame], layout: dict[str, str]
) -> pd.DataFrame:
    """The models one below the other, in the layout of `predictions.csv`."""
    given = pd.DataFrame(
        {part: table.frame[name] for part, name in layout.items()}, table.frame.index
    )
    defaults = {"model": None, "repeat": 0, "fold": 0, "id": None, "group": None}
    shared = pd.DataFrame(defaults, given.index).assign(**given)
    if "id" not in layout:
        shared["id"] = shared.groupby(["model", "repeat"], dropna=False).cumcount()
    parts = []
    for name, own in models.items():
        if "model" in layout:
            name = given["model"].astype(str) + (f" {name}" if len(models) > 1 else "")
        parts.append(pd.concat([shared.assign(model=name), own], axis=1))
    return pd.concat(parts, ignore_index=True)
