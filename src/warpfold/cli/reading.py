"""The options that say how data is read, declared once for every command."""

import inspect
from pathlib import Path
from typing import Annotated

from warpfold.cli.options import bundle, keyword, option

# Name: type, placeholder, help.
_OPTIONS: dict[str, tuple[type, str | None, str]] = {
    "label": (str, "COLUMN", "The column to predict: a name, a position from 1, or none."),
    "id": (str, "COLUMNS", "The column(s) that tell series apart, or none."),
    "time": (str, "COLUMNS", "The time column of a long table, or none to keep the row order."),
    "group": (
        str,
        "COLUMN",
        "The subject column, or none. A subject stays on one side of a split.",
    ),
    "channels": (str, "NAMES", "The channels or columns that hold samples, separated by commas."),
    "ignore": (str, "COLUMNS", "Columns to leave out, separated by commas."),
    "layout": (str, "wide|long", "A row is a whole series (wide) or one time point (long)."),
    "labels": (Path, "TABLE", "For a folder of recordings: the table of file names and labels."),
    "missing": (str, "interpolate|error", "Fill gaps (the default), or refuse them."),
    "max_gap": (int, "SAMPLES", "Refuse gaps longer than this."),
    "time_step": (float, "STEP", "Put all series on this step, in the time column's unit."),
    "segment": (int, "LENGTH", "Cut recordings into windows of this many samples."),
    "step": (int, "SAMPLES", "Samples from one window's start to the next. Default: its length."),
    "dates": (str, "day-first|month-first", "How to read a date such as 01/02/2024."),
    "encoding": (str, "NAME", "The encoding of text files, such as cp1252. Default: UTF-8."),
    "sheet": (str, "NAME", "The sheet of a workbook."),
    "header": (bool, None, "Whether the table has a row of column names."),
    "decimal": (str, "MARK", "The decimal mark: a point or a comma."),
}


def _parameter(name: str) -> inspect.Parameter:
    kind, placeholder, text = _OPTIONS[name]
    flag = f"--{name}/--no-{name}" if kind is bool else f"--{name.replace('_', '-')}"
    return keyword(name, Annotated[kind | None, option(text, placeholder, flag)], None)


# A command gets those that are given as the dict `reading`.
reading_options = bundle("reading", [*map(_parameter, _OPTIONS)])
table_options = bundle("reading", [*map(_parameter, ["encoding", "sheet", "header", "decimal"])])
