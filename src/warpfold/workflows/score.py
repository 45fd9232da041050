"""`score`: evaluate a table of predictions or scores that any tool wrote."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from warpfold import stats
from warpfold.data import DataError
from warpfold.docstrings import fill_docstring
from warpfold.io.outputs import paths_among
from warpfold.phrases import listing, shown
from warpfold.prediction.episode_options import episode_rules
from warpfold.results.loading import settings_beside
from warpfold.results.records import Result, from_predictions
from warpfold.stats.labels import find_label
from warpfold.summary.breakdowns import SUBJECT
from warpfold.summary.episodes import EpisodeRules, looks_continuous, positive_against
from warpfold.summary.recordings import WINDOW_COLUMNS
from warpfold.workflows.score_models import (
    apply_threshold,
    class_outputs,
    guess_columns,
    regression_outputs,
)
from warpfold.workflows.score_table import Columns, ScoreTable

TRUTH = (
    *("truth", "true", "ytrue", "ytest", "truelabel", "trueclass", "actual", "groundtruth"),
    *("reference", "gold", "observed", "obs"),
)


@fill_docstring()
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
    background: Any = None,
    min_duration: str | float | None = None,
    tolerance: Any = None,
    **reading: Any,
) -> Result:
    """Evaluate any tool's predictions or scores, as `compare` would its own.

    Each column of predictions or scores is a model. Columns with obvious names are found without
    being named, and so are `model`, `repeat` and `fold`, as in `predictions.csv`. For that file,
    most settings that are left out come from the `results.json` beside it.

    Parameters
    ----------
    source : path or DataFrame
        A table with a row for each tested case.
    truth : str, optional
        The column of true classes or values.
    prediction : str or list of str, optional
        The columns of predicted classes or values.
    score : str or list of str, optional
        The columns of scores, where higher means more likely positive; or one for each class, named
        as in `score_CLASS`.
    threshold : float, optional
        A score without a prediction predicts the positive class from here up. By default 0.5 if it
        lies between 0 and 1; other scores then only rank the cases.
    order : str or list of str, optional
        For scores that are words: those words, from the lowest up.
    group, id : str, optional
        The columns that name each case's subject, and the case itself. Rows that share a value
        count as one group. `"none"` uses no such column, whatever the names suggest.
    dataset : str, optional
        Which data set to take, where a `dataset` column holds several.
    n_train : int, optional
        For one random hold-out, the number of training cases. Intervals then allow for the split.
    <task>
    metric : str, optional
        What models are ranked and tested on. As in `compare`, but `"auc"` by default where a score
        has neither a prediction nor a `threshold`.
    <positive>
    <level>
    seed : int, default=0
        Fixes the bootstrap and the permutations.
    <prevalence>
    by : str or list of str, optional
        Columns to give results by.
    background : label, optional
        The class that has no episodes. Those are scored where the rows are windows, with a `start`
        and an `end` in seconds, whose truth changes within a `recording`.
    <min_duration>
    <tolerance>
    **reading
        How a file is read, as in `load`: `sheet`, `encoding` and the like.

    Returns
    -------
    Result
        As from `compare`, without what needs the series.

    Examples
    --------
    >>> import pandas as pd
    >>> import warpfold as wf
    >>> table = pd.DataFrame({"ill": [0, 0, 0, 1, 1, 1], "risk": [0.1, 0.2, 0.6, 0.4, 0.8, 0.9]})
    >>> result = wf.score(table, truth="ill", score="risk")
    >>> result.table[["model", "auc", "accuracy"]].round(2)
      model   auc  accuracy
    0  risk  0.89      0.67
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
    likely = table.called(*TRUTH) or table.with_role("label") or table.with_role("outcome")
    if (truth := table.take_one(truth, "--truth", likely)) is None:
        raise DataError(
            f"name the true values with --truth; the columns are {listing(table.free, 20)}"
        )
    predictions, scores = table.take(prediction), table.take(score)
    options = {"background": background, "min_duration": min_duration, "tolerance": tolerance}
    asked = stats.find_metric(metric).reads == "episodes" or any(
        value is not None for value in options.values()
    )
    layout = _layout(table, group, id, by, asked)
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
        positive = positive_against(background, table.frame[truth].unique().tolist(), positive)
        models, positive = class_outputs(table, truth, predictions, scores, by_model, positive)
        lone_scores = any("prediction" not in output for output in models.values())
        metric = metric or ("auc" if lone_scores and threshold is None else None)
        apply_threshold(table, models, positive, threshold)
    settings = {"metric": metric, "positive": positive, "level": level, "seed": seed}
    settings |= {"risks": saved.get("risks", ()), "confounded": saved.get("confounded", False)}
    settings |= {"prevalence": prevalence, "by": [p[3:] for p in layout if p.startswith("by_")]}
    settings["dropped"] = saved.get("dropped", ())
    frame = _stacked(table, models, layout)
    if asked or task != "regression":
        settings["episodes"] = _episodes(frame, task, saved, asked, **options)
    result = from_predictions(
        frame, name=name, task=task, notes=table.notes, n_train=n_train, **settings
    )
    return replace(result, inputs=paths_among(source))


def _episodes(
    frame: pd.DataFrame, task: str, saved: dict[str, Any], asked: bool, **options: Any
) -> EpisodeRules | None:
    """The rules for episodes: as they are asked for, or saved, or as the rows suggest."""
    bounds = frame.reindex(columns=["start", "end"]).apply(pd.to_numeric, errors="coerce")
    if task == "regression" or not np.isfinite(bounds).all(axis=None):
        if asked:
            raise DataError(
                "episodes need classes, and columns called start and end, in seconds, in every row"
            )
        return None
    lengths, rules = bounds["end"] - bounds["start"], saved.get("episodes")
    if not asked:
        first = frame[frame["model"] == frame["model"].iloc[0]]
        if saved or (lengths <= 0).any() or not looks_continuous(first, first["truth"]):
            return rules
    if (lengths <= 0).any():
        raise DataError(
            f"the window that starts at {bounds['start'][lengths <= 0].iloc[0]:g} ends no later"
        )
    if options["background"] is not None:
        classes = frame["truth"].unique().tolist()
        options["background"] = str(
            classes[find_label(classes, options["background"], "the background")]
        )
    earlier = vars(rules) | {"tolerance": (rules.early, rules.late)} if rules else {}
    options = {
        name: earlier.get(name) if value is None else value for name, value in options.items()
    }
    return episode_rules(lengths, **options, in_seconds=earlier.get("in_seconds", True))


def _choose_dataset(table: ScoreTable, wanted: str | None) -> str:
    if not (column := table.take(table.called("dataset"))):
        if wanted is not None:
            raise DataError(f"--dataset {wanted} needs a column called dataset, and there is none")
        return table.name
    names = table.frame[column[0]].astype(str)
    held = names.dropna().unique().tolist()
    if wanted is None and len(held) > 1:
        raise DataError(f"the table holds the data sets {listing(held)}; pick one with --dataset")
    chosen = held[0 if wanted is None else find_label(held, wanted, "the data set")]
    table.frame = table.frame[names.fillna(chosen) == chosen]
    return chosen


def _layout(
    table: ScoreTable, group: str | None, id: str | None, by: Columns, in_time: bool
) -> dict[str, str]:
    """The columns that say which test of which case a row is, by their part."""
    layout = {
        part: columns[0]
        for part in ("model", "repeat", "fold")
        if (columns := table.take(table.called(part)))
    }
    is_ours = len(layout) == 3  # Only `compare` means anything by the next names.
    if is_ours and (columns := table.take(table.called("stretch"))):
        layout["stretch"] = columns[0]
    written = table.take([name for name in table.free if is_ours and name.startswith("by_")])
    subject = table.take_one(group, "--group", table.called("group") or table.with_role("group"))
    if subject:
        table.frame[subject] = table.labels([subject])[subject]  # "Ann Lee" is also "ANN LEE"
    # Where rows are windows, what might name a case names their recording.
    files = table.called("recording") or table.called("file", "filename", "record")
    are_windows = {"start", "end"} <= set(table.free)
    recordings = table.take(files[:1] if are_windows else None)
    case = table.take_one(id, "--id", (table.called("id") or table.with_role("id"))[:1])
    recordings = recordings or table.take(table.called("recording"))
    if in_time and not recordings:  # Episodes are asked for, so the windows lie in something.
        table.frame["recording"] = table.frame[subject] if subject else table.name
        recordings = ["recording"]
    parts = {"id": case, "group": subject, "recording": recordings[0] if recordings else None}
    parts |= _window_columns(table) if recordings else {}
    wanted = [by] if isinstance(by, str) else by or ()
    for name in [name for text in wanted for name in _names(table, text)]:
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


def _window_columns(table: ScoreTable) -> dict[str, str]:
    """The columns that place each window in its recording, as `compare` and `predict` name them."""
    names = table.take([name for name in WINDOW_COLUMNS if name in table.free])
    if "start_time" in names and table.frame["start_time"].dtype.kind == "O":
        with suppress(ValueError):  # Another tool's clock stays as it was written.
            table.frame["start_time"] = pd.to_datetime(table.frame["start_time"], format="ISO8601")
    return {name: name for name in names}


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
    for name, output in models.items():
        if "model" in layout:
            name = given["model"].astype(str) + (f" {name}" if len(models) > 1 else "")
        parts.append(pd.concat([shared.assign(model=name), output], axis=1))
    return pd.concat(parts, ignore_index=True)
