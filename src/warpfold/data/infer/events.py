"""A table of events: which columns say when, for how long, what, and in which recording."""

from pathlib import Path

import numpy as np

from warpfold.data.build.dates import is_clock, read_times
from warpfold.data.column_names import words
from warpfold.data.errors import DataError
from warpfold.data.formats.table import Table
from warpfold.data.infer.names import role_of, unit_in
from warpfold.data.infer.tables import open_table
from warpfold.data.labels import recording_key
from warpfold.data.recording import Events
from warpfold.data.schema import SECONDS, Schema
from warpfold.phrases import listing

_STARTS = {"onset", "start", "begin", "from", "latency", "inicio", "debut", "anfang"}
_ENDS = {"offset", "end", "stop", "to", "until", "fim", "fin", "ende"}
_LABELS = {"event", "description", "annotation", "symbol", "type", "value", "marker", "code"}


def has_intervals(table: Table) -> bool:
    """Whether each row has a start, and an end or a duration."""
    return bool(_named(table, _STARTS) and _named(table, _ENDS | {"duration"}))


def read_events(path: Path, schema: Schema) -> dict[str, Events]:
    """The events by the id of their recording, or under "" if the table names none."""
    table = open_table(path, encoding=schema.encoding)
    start, end, duration = _time_columns(table)
    onsets = _seconds(table, start, schema)
    durations = np.zeros(len(table))
    if end or duration:
        durations = (
            _seconds(table, end, schema) - onsets
            if end
            else np.nan_to_num(table.numbers(duration or "")) * _scale(duration or "")
        )
    if (durations < 0).any():
        raise DataError(f"{table.place(int(durations.argmin()))}: this event ends before it starts")
    others = [name for name in table.names if name not in (start, end, duration)]
    owners = [
        n
        for n in others
        if role_of(n) in ("id", "group") and len(table.texts(n)[1]) < max(2, len(table))
    ]
    owners += [
        name for name in others if {"file", "filename", "recording", "record"} & set(words(name))
    ]
    labels = np.full(len(table), None, object)
    for name in _label_columns(table, [name for name in others if name not in owners])[:1]:
        codes, texts = table.texts(name)
        labels = np.array([*texts, None], object)[codes]
    is_dated = not (table.is_numeric(start) or is_clock(table, start))
    events = Events(onsets, durations, labels, None, _counts_samples(start), is_dated)
    codes, texts = table.texts(owners[0]) if owners else (np.zeros(len(table), int), [""])
    order = np.lexsort([onsets, codes])
    parts = np.split(order, np.searchsorted(codes[order], np.arange(len(texts))))[1:]
    return {recording_key(text): events.take(rows) for text, rows in zip(texts, parts, strict=True)}


def _time_columns(table: Table) -> tuple[str, str | None, str | None]:
    numeric = table.numeric(table.names)
    times = [
        name for name in table.names if role_of(name) in ("time", "clock") or _counts_samples(name)
    ]
    start = _named(table, _STARTS) or next(iter(times), None)
    if start:
        return start, _named(table, _ENDS), _named(table, {"duration"})
    if table.has_header or not numeric:
        raise DataError(
            f"{table.source} needs a column such as onset or start; it has {listing(table.names)}"
        )
    # As sound editors save labels: start, end and text.
    return numeric[0], numeric[1] if len(numeric) > 1 and len(table.names) > 2 else None, None


def _label_columns(table: Table, names: list[str]) -> list[str]:
    """The likeliest first."""
    ranks = {
        n: (
            role_of(n) not in ("label", "outcome"),
            not _LABELS & set(words(n)),
            table.is_numeric(n),
        )
        for n in names
    }
    return sorted(
        (name for name in names if role_of(name) not in ("index", "time", "clock")),
        key=ranks.__getitem__,
    )


def _named(table: Table, names: set[str]) -> str | None:
    return next((name for name in table.names[:50] if names & set(words(name))), None)


def _counts_samples(name: str) -> bool:
    return bool({"sample", "samples", "frame", "index", "idx"} & set(words(name)))


def _scale(name: str) -> float:
    return SECONDS[unit_in(name) or "s"]


def _seconds(table: Table, name: str, schema: Schema) -> np.ndarray:
    readings = read_times(table, name, schema.dates)
    if len({tuple(times.values + times.origin) for times in readings.values()}) > 1:
        raise DataError(
            f"{table.where(0, name)} could have the day or the month first; use --dates"
        )
    times = next(iter(readings.values()))
    return (times.values + times.origin) * (_scale(name) if table.is_numeric(name) else 1)
