"""Opening saved results."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from warpfold import stats
from warpfold.data import DataError
from warpfold.data.cells import unescape
from warpfold.data.user_paths import user_path
from warpfold.io.formats.delimited import EXACT
from warpfold.io.formats.files import check_exists
from warpfold.io.writing import as_written
from warpfold.report.contents import Record, Run, TuningCurve
from warpfold.results.folder import FORMAT, FORMAT_VERSION
from warpfold.results.records import TEXT_FIELDS, Result, StudyResult
from warpfold.results.stored import checked, migrated, migrated_run, record, restored, types_of
from warpfold.summary import summarize
from warpfold.summary.episodes import EpisodeRules

TEXT_COLUMNS = ["dataset", "model", "id", "group", "recording", "truth", "prediction"]
SETTINGS = {
    "task": str,
    "metric": str,
    "positive": str | float | None,
    "n_train": int | None,
    "prevalence": float | None,
    "by_names": list[str],
    "risks": list[str],
    "dropped": list[str],
    "confounded": bool,
}


def load_result(path: str | PathLike) -> Result | StudyResult:
    """Open saved results, to read, plot or report them again.

    The table, intervals, tests and verdict are as stored, whatever this release would make of them.
    The rest of `summary` is computed again from predictions.csv.

    Parameters
    ----------
    path : str or path
        The folder that `save` or `--out` wrote, or its results.json.

    Returns
    -------
    Result or StudyResult
        The latter for the folder of a `benchmark`. Neither holds the series.

    Examples
    --------
    >>> import pandas as pd
    >>> import warpfold as wf
    >>> rows = pd.DataFrame({"truth": [*"aaabbb"], "prediction": [*"aabbbb"]})
    >>> wf.score(rows).save("results")
    >>> wf.load_result("results").table["accuracy"].round(2).tolist()
    [0.83]
    """
    path = user_path(path)
    path = path / "results.json" if path.is_dir() else path
    document = _document(path)
    check_exists(predictions := path.with_name("predictions.csv"))
    try:
        return (_study if document["kind"] == "study" else _comparison)(
            document, _predictions(predictions)
        )
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        reason = str(error) if isinstance(error, ValueError) else repr(error)
        raise DataError(
            f"{path} is damaged, or does not belong with the predictions.csv beside it "
            f"({reason.strip()[:200]}); copy both again, or repeat the run"
        ) from error


def settings_beside(source: Any, dataset: str) -> dict[str, Any]:
    """How a saved predictions.csv was scored, where its rows cannot say. Empty for other tables."""
    if not isinstance(source, str | PathLike) or Path(source).name != "predictions.csv":
        return {}
    try:
        document = _document(user_path(source).with_name("results.json"))
        statistics = document.get("datasets", {document["name"]: document})[dataset]["statistics"]
        return _settings(migrated(statistics))
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _settings(statistics: dict[str, Any]) -> dict[str, Any]:
    rules = statistics["episodes"] and record(EpisodeRules, statistics["episodes"])
    return checked(statistics, SETTINGS) | {"episodes": rules}


def _document(path: Path) -> dict[str, Any]:
    check_exists(path)
    way_out = "name the folder that --out or save wrote"
    try:
        document = json.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not a results.json ({error}); {way_out}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise DataError(f"{path} is not a results.json that warpfold wrote; {way_out}")
    if (version := document.get("format_version")) not in range(1, FORMAT_VERSION + 1):
        raise DataError(
            f"{path} has format version {version}, but this warpfold reads up to "
            f"{FORMAT_VERSION}; upgrade warpfold"
        )
    return document


def _predictions(path: Path) -> pd.DataFrame:
    """Read exactly what was written: `open_table` would tidy labels that must stay apart."""
    types = dict.fromkeys(TEXT_COLUMNS, str)
    rows = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""], **EXACT)
    texts = [name for name in rows if rows[name].dtype.kind not in "biuf"]
    return rows.assign(**{name: rows[name].map(unescape, na_action="ignore") for name in texts})


def _common_fields(document: dict[str, Any], targets: Any = ()) -> dict[str, Any]:
    run = record(Run, migrated_run(document, targets))
    for row in document["table"]:
        kinds = {name: float for name in row if name != "positive"}
        checked(row, kinds | {"dataset": str, "model": str})
    table = pd.DataFrame(document["table"])
    table = table.astype(
        {name: float for name in table if name != "positive" and table[name].isna().all()}
    )
    for name in table.columns.intersection(["lr_positive", "lr_negative"]):
        # JSON has no infinity, but only a ratio that is infinite has a lower limit and no value.
        unbounded = table[[name, f"{name}_high"]].astype(float).fillna(np.inf)
        table.update(unbounded[table[f"{name}_low"].notna()])
    types = types_of(Record)
    texts = checked(document, {name: types[name] for name in TEXT_FIELDS})
    return texts | {"run": run, "table": table, "stored": document}


def _comparison(document: dict[str, Any], rows: pd.DataFrame) -> Result:
    statistics = migrated(document["statistics"])
    settings = _settings(statistics) | checked(statistics, {"level": float})
    predictions = _typed(rows, statistics["classes"], document.get("window_types", {}))
    summary = summarize(predictions, seed=document["seed"], by=settings.pop("by_names"), **settings)
    return Result(
        **_common_fields(document, () if statistics["classes"] else predictions["truth"]),
        predictions=predictions,
        summary=restored(summary, statistics, document["table"]),
        **checked(document, {"choices": dict[str, list[dict]]}),
        tuning=[_curve(curve) for curve in document["tuning"]],
    )


def _curve(stored: dict[str, Any]) -> TuningCurve:
    scores = np.array(stored["validation"], float).reshape(len(stored["values"]))
    return record(TuningCurve, stored | {"validation": scores.tolist()})


def _typed(rows: pd.DataFrame, classes: list[Any], window_types: dict[str, str]) -> pd.DataFrame:
    """Columns with the types they had, and no blank ones from a study's other data sets."""
    label_of = {as_written(str(label)): label for label in classes}
    scores = {f"score_{text}": f"score_{label}" for text, label in label_of.items()}
    rows = rows.fillna({"truth": "", "prediction": ""}) if "" in label_of else rows
    kept = {"group", "prediction", *scores, *window_types}
    rows = rows[[name for name in rows if name in kept or rows[name].notna().any()]]
    typed = {
        name: rows[name].map(label_of) if classes else rows[name].map(float, na_action="ignore")
        for name in ("truth", "prediction")
    }
    typed |= {name: _as_type(rows[name], dtype) for name, dtype in window_types.items()}
    return rows.assign(**typed).rename(columns=scores).reset_index(drop=True)


def _as_type(column: pd.Series, dtype: str) -> pd.Series:
    if dtype.startswith("datetime64"):
        has_zone = isinstance(pd.api.types.pandas_dtype(dtype), pd.DatetimeTZDtype)
        column = pd.to_datetime(column, format="ISO8601", utc=has_zone)
    return column.astype(dtype)


def _study(document: dict[str, Any], rows: pd.DataFrame) -> StudyResult:
    parts = dict(iter(rows.groupby("dataset")))
    scores = pd.DataFrame.from_dict(document["scores"], "index", float)
    metric = stats.METRICS[document["metric"]]
    return StudyResult(
        **_common_fields(document),
        results={name: _comparison(d, parts[name]) for name, d in document["datasets"].items()},
        metric=metric.name,
        scores=scores,
        ranking=stats.rank_models(scores, metric.higher_is_better, document["settings"]["level"]),
        **checked(document, {"published": list[str]}),
    )
