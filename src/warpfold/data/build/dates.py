"""Reading a time column as seconds: numbers, clock times and dates."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from warpfold.data.errors import DataError
from warpfold.data.formats.table import Table
from warpfold.data.infer.names import numbered
from warpfold.phrases import shown

_CLOCK = r"^(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)\s*([AaPp][Mm])?$"
_DAY_OR_MONTH_FIRST = re.compile(r"\d{1,2}([-/.])\d{1,2}\1\d{2,4}")
DAY = 86_400


def is_clock(table: Table, name: str) -> bool:
    """Whether a column holds times of day or durations, such as 12:30:05."""
    return bool(re.match(_CLOCK, str(table.frame[name].iloc[0]).strip()))


def read_times(table: Table, name: str, dates: str | None) -> list[np.ndarray]:
    """The column as numbers, once for each way of reading it: day first, or month first."""
    column = table.frame[name]
    if column.dtype.kind in "Mm":
        readings = [_seconds(column)]
    elif column.dtype.kind in "iu" and column.notna().all() and column.iloc[0] > 2**53:
        readings = [(column - column.min()).to_numpy(float)]  # Nanoseconds outgrow a float.
    elif table.is_numeric(name):
        readings = [_compact_dates(table.numbers(name))]
    elif (
        re.match(r"\d{4}-", str(column.iloc[0]))
        and (iso := _parse(column, "ISO8601")).notna().all()
    ):
        readings = [_seconds(iso)]
    else:
        codes, cells = pd.factorize(column)
        texts = pd.Series(cells, dtype=object).astype(str).str.strip()
        if steps := _numbered_steps(texts):
            found = [np.array(steps)]
        elif re.match(r"\d+ days?", texts.iloc[0]):
            found = [_seconds(pd.to_timedelta(texts, errors="coerce"))]
        else:
            found = [_clock(texts)] if is_clock(table, name) else _dates(texts, dates)
        readings = [np.append(values, np.nan)[codes] for values in found]
    complete = [values for values in readings if not np.isnan(values).any()]
    if not complete:
        row = int(max(np.isnan(values).argmax() for values in readings))
        cell = column.iloc[row]
        problem = " is empty" if pd.isna(cell) else f": {shown(cell)} is not a time"
        raise DataError(
            f"{table.where(row, name)}{problem}; write it as a number or as 2024-03-01 14:30, "
            "or use --time none to take rows as they come"
        )
    return complete


def _numbered_steps(texts: pd.Series) -> list[float]:
    """The numbers of times spelled as `t0`, `Day 3` or `20 ms`, if all are spelled alike."""
    first = numbered(texts.iloc[0])
    if not first or not first[0].isalpha():
        return []
    steps = [split[1] for split in map(numbered, texts) if split and split[0] == first[0]]
    return steps if len(steps) == len(texts) else []


def _compact_dates(values: np.ndarray) -> np.ndarray:
    """Numbers as they are, unless all are dates such as 20240131 or 20240131120000."""
    for scale, form in ((1, "%Y%m%d"), (10**6, "%Y%m%d%H%M%S")):
        in_range = 19000101 <= values[0] / scale < 21000101 and values.max() / scale < 21000101
        if in_range and (values % 1 == 0).all():
            stamps = pd.to_datetime(
                pd.Series(values.astype(np.int64).astype(str)), format=form, errors="coerce"
            )
            if stamps.notna().all():
                return _seconds(stamps)
    return values


def _seconds(stamps: pd.Series) -> np.ndarray:
    """Seconds since the first day began, which keeps more digits than since 1970."""
    if stamps.isna().all():
        return np.full(len(stamps), np.nan)
    if stamps.dtype.kind == "M":
        stamps = stamps - stamps.min().normalize()
    return (stamps / pd.Timedelta(seconds=1)).to_numpy(float, na_value=np.nan)


def _clock(texts: pd.Series) -> np.ndarray:
    fields = texts.str.extract(_CLOCK)
    hours, minutes = fields[0].astype(float), fields[1].astype(float)
    seconds = fields[2].str.replace(",", ".").astype(float)
    # Two fields are hours and minutes, unless they have a fraction or count past a day.
    short = hours.isna()
    if short.any() and (not short.all() or (minutes.max() < 24 and (seconds % 1 == 0).all())):
        hours, minutes, seconds = (
            hours.fillna(minutes),
            minutes.mask(short, seconds),
            seconds * ~short,
        )
    half = fields[3].str.lower()
    hours = hours.fillna(0).mask(half.notna(), hours % 12 + 12 * (half == "pm"))
    return (hours * 3600 + minutes * 60 + seconds).to_numpy(float)


def _dates(texts: pd.Series, dates: str | None) -> list[np.ndarray]:
    first = texts.iloc[0]
    orders = [False]
    if match := _DAY_OR_MONTH_FIRST.match(first):
        orders = [dates == "day-first"] if dates else [True] if match[1] == "." else [True, False]
    readings = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for day_first in orders:
            form = (
                "ISO8601" if re.match(r"\d{4}-", first) else guess_datetime_format(first, day_first)
            )
            stamps = _parse(texts, form or "mixed", day_first)
            if stamps.isna().any():  # Spreadsheets drop a time of 0:00 and fractions of 0.
                stamps = _parse(texts, "mixed", day_first)
            if match:
                # pandas swaps day and month where the order asked for does not fit.
                leading = texts.str.extract(r"^([0-9]+)\D([0-9]+)")[int(day_first)].astype(float)
                stamps = stamps.mask(leading > 12)
            readings.append(_seconds(stamps))
    return readings


def _parse(texts: pd.Series, form: str, day_first: bool = False) -> pd.Series:
    texts = texts.astype(object) if texts.dtype == "category" else texts
    if form == "mixed":
        texts = texts.where(texts.str.contains(r"\d\D+\d|\d{4}"))
    return pd.to_datetime(
        texts, format=form, dayfirst=day_first, utc=True, cache=False, errors="coerce"
    )
