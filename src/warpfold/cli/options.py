"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer


def option(text: str, placeholder: str | None = None, *flags: str) -> typer.models.OptionInfo:
    return typer.Option(*flags, help=text, metavar=placeholder, show_default=False)


Models = Annotated[
    list[str] | None,
    option(
        "Models, separated by commas, as in dtw:k=1/3,minirocket; see `warpfold models`. "
        "Default: a quick list that spans the families.",
        "LIST",
        "--models",
        "--model",
    ),
]
Metric = Annotated[
    str | None,
    option(
        "What to rank and tune on: accuracy, balanced_accuracy, auc, f1, mcc, rmse, mae, ...",
        "NAME",
    ),
]
Positive = Annotated[
    str | None,
    option("The positive class. Default: true, yes, 1 beside 0; else the rarer.", "LABEL"),
]
Task = Annotated[
    str | None, option("Needed where the labels do not settle it.", "classification|regression")
]
Level = Annotated[float, typer.Option(help="The confidence level.", metavar="FRACTION")]
Seed = Annotated[int, typer.Option(help="Fixes everything that is drawn at random.", metavar="N")]
TestLabels = Annotated[Path | None, option("As --labels, for the data to test on.", "TABLE")]
Out = Annotated[Path | None, option("A folder for the results and the report.", "DIR")]
Table = Annotated[Path, typer.Argument(help="A table: text, Excel or Parquet.", show_default=False)]
Json = Annotated[bool, option("Print the result as JSON.", None, "--json")]
Details = Annotated[bool, option("Print every table and note too.", None, "--details")]
Force = Annotated[bool, option("Replace earlier results, but never other files.", None, "--force")]
Normalize = Annotated[bool, option("Z-normalise each series and channel.", None, "--normalize")]
ScaleChannels = Annotated[
    bool, typer.Option(help="Standardise channels by their training statistics.")
]
AllowSharedGroups = Annotated[
    bool,
    option(
        "Keep a given split as it is, though it shares subjects or copies.",
        None,
        "--allow-shared-groups",
    ),
]
Prevalence = Annotated[
    float | None,
    option("Give predictive values where this share of cases is positive.", "FRACTION"),
]
By = Annotated[
    list[str] | None, option("Give results by subject, or by the values of a column.", "COLUMN")
]
Coverage = Annotated[
    float | None,
    option("Give sets of classes, or intervals, that hold this share of truths.", "FRACTION"),
]
Smooth = Annotated[
    str | None,
    option(
        "Let windows draw on their neighbours in time, where that helps. Default: auto.",
        "auto|none",
    ),
]
MinDuration = Annotated[str | None, option("Drop shorter episodes, as in 30s.", "TIME")]
Tolerance = Annotated[
    str | None,
    option(
        "How early and late a detection may be, as in 30s:60s. Default: a window.", "EARLY:LATE"
    ),
]
Background = Annotated[str | None, option("The class that has no episodes.", "NAME")]
Jobs = Annotated[int, option("How many cores to use. Default: all.", "N", "--jobs")]
Device = Annotated[
    str | None, option("Where elastic distances, such as DTW, run. Default: cpu.", "cpu|cuda")
]
Scheduler = Annotated[str | None, option("Run on this Dask scheduler's workers.", "ADDRESS")]


def keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def bundle(name: str, added: list[inspect.Parameter]) -> Callable[[Callable], Callable]:
    """Add options to a command, which gets those that are not None as the dict `name`."""

    def decorate(command: Callable) -> Callable:
        @wraps(command)
        def run(**arguments: Any) -> None:
            given = {parameter.name: arguments.pop(parameter.name) for parameter in added}
            command(**arguments, **{name: {k: v for k, v in given.items() if v is not None}})

        declared = inspect.signature(command).parameters.values()
        parameters = [*(parameter for parameter in declared if parameter.name != name), *added]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


_SHARED = [keyword("metric", Metric, None), keyword("positive", Positive, None)]
_SHARED += [keyword("task", Task, None), keyword("seed", Seed, 0)]
_PREPARING = [
    keyword("normalize", Normalize, False),
    keyword("scale_channels", ScaleChannels, True),
]
_RUNNING = [keyword("allow_shared_groups", AllowSharedGroups, False), keyword("n_jobs", Jobs, -1)]
_DEVICE = keyword("device", Device, None)
_REPORTING = [
    keyword("level", Level, 0.95),
    keyword("prevalence", Prevalence, None),
    keyword("by", By, None),
]
_EPISODES = [keyword("min_duration", MinDuration, None), keyword("tolerance", Tolerance, None)]
_IN_TIME = [keyword("smooth", Smooth, None), *_EPISODES]
score_settings = bundle(
    "settings", [*_SHARED, *_REPORTING, keyword("background", Background, None), *_EPISODES]
)
explain_settings = bundle("settings", [*_SHARED, *_PREPARING])
fit_settings = bundle("settings", [*_SHARED, *_PREPARING, *_IN_TIME, _DEVICE])
compare_settings = bundle(
    "settings",
    [
        *_SHARED,
        *_REPORTING,
        *_PREPARING,
        *_IN_TIME,
        *_RUNNING,
        _DEVICE,
        keyword("scheduler", Scheduler, None),
    ],
)
