"""From recordings to a `Dataset`: channels, one time step, gaps and windows."""

import re
from functools import partial

import numpy as np

from warpfold.data.dataset import Dataset
from warpfold.data.errors import Question
from warpfold.data.gaps import Gaps
from warpfold.data.prepare import matching
from warpfold.data.prepare.regrid import put_on_one_axis, put_on_one_step
from warpfold.data.prepare.windows import cut
from warpfold.data.reading import Reading
from warpfold.data.recording import Recordings
from warpfold.data.schema import POSITION, SECONDS, Schema, seconds_in

_MOST_CLASSES = 1000
_UNNAMED = re.compile(r"(column|channel) \d+")


def prepare(
    recordings: Recordings, schema: Schema, like: Reading | None, name: str, predicting: bool
) -> Dataset:
    if schema.channels and (schema.channel_column or not recordings.has_chosen_channels):
        matching.keep_channels(recordings, schema.channels)
    if all(map(_UNNAMED.fullmatch, recordings.channels or ())):
        recordings.channels = None
    if schema.time_unit == POSITION and recordings.times is not None and not schema.time_step:
        put_on_one_axis(recordings)
    if like:
        matching.match_channels(recordings, like, schema.is_given("channels"))
        matching.match_axis(recordings, like, schema.resample)
    schema = _on_one_step(recordings, schema, like)
    data = _filled(recordings, schema, like, name)
    whole = data.series
    if schema.segment:
        length = _samples(schema, "segment", data.step)
        step = _samples(schema, "step", data.step) or length
        data = cut(data, recordings, length, step, predicting)
    if (
        like
        and schema.resample
        and (series := matching.stretched(data.series, like)) is not data.series
    ):
        data.series, data.axis = series, None
        data.notes.append("Stretched series to the length of the training series.")
    unit = SECONDS.get(schema.time_unit or "")
    data.rate = 1 / (data.step * unit) if data.step and unit else None
    if data.axis is None and data.rate and data.series.equal_length:
        data.axis = np.arange(data.series.lengths[0]) / data.rate
    data.schema = schema
    classes = None if data.y is None or data.y.dtype.kind == "f" else np.unique(data.y)
    data.reading = data.shape() | {
        "length": int(whole.lengths[0]) if whole.equal_length else 0,
        "features": recordings.features,
        "axis": None if recordings.axis is None else recordings.axis.tolist(),
        "falling": matching.falls(recordings.axis),
        "time_step": data.step,
        "classes": None if classes is None else classes[:_MOST_CLASSES].tolist(),
        "schema": _to_remember(schema, data),
    }
    return data


def _to_remember(schema: Schema, data: Dataset) -> dict[str, object]:
    """The decisions that hold for further files. A path is no part of a model."""
    kept = {k: v for k, v in schema.to_dict().items() if k not in ("labels", "resample")}
    overrides = schema.is_given("data_row") or (
        schema.is_given("header_row") and "data_row" in schema.reasons
    )
    for name in () if overrides else ("header_row", "data_row"):
        kept.pop(name, None)
    for name in ("id", "group", "time", "channel_column"):
        if not (kept.get(name) or schema.is_given(name)):
            kept.pop(name, None)
    for name in ("segment", "step") if schema.segment else ():
        kept[name] = _samples(schema, name, data.step) or kept["segment"]
    return kept


def _on_one_step(recordings: Recordings, schema: Schema, like: Reading | None) -> Schema:
    series, trained = recordings.series, like.time_step if like else None
    if recordings.times is None and schema.rate:
        firsts = series.offsets[:-1].repeat(series.lengths)
        recordings.times = (np.arange(len(firsts)) - firsts) / schema.rate
        recordings.axis = None
        schema = schema.decide("a rate is in hertz", time_unit="s")
    elif schema.rate:
        raise Question("--rate is for data with no times; leave it out", {"time": []})
    if recordings.times is None:
        if schema.time_step and not like:
            raise Question(
                "there is no time column for --time-step; name one with --time, or give a --rate"
            )
        return schema
    if like and trained and schema.time_unit in SECONDS and like.schema.time_unit in SECONDS:
        trained *= SECONDS[like.schema.time_unit] / SECONDS[schema.time_unit]
    window = partial(_samples, schema, "segment")
    put_on_one_step(recordings, schema.time_step or trained, bool(schema.time_step), window)
    return schema


def _samples(schema: Schema, option: str, step: float | None) -> int:
    """A window's length or step in samples; 0 if there is none."""
    if not isinstance(length := getattr(schema, option), str):
        return length or 0
    if not step or schema.time_unit not in SECONDS:
        way = "--time-unit" if step else "--rate"
        raise Question(f"--{option} {length} needs to know the rate; give it with {way}")
    return max(1, round(seconds_in(length) / (step * SECONDS[schema.time_unit])))


def _filled(recordings: Recordings, schema: Schema, like: Reading | None, name: str) -> Dataset:
    missing = schema.missing or "interpolate"
    series, notes, count = recordings.series, recordings.notes, 0
    if recordings.interpolated is not None and recordings.interpolated.any():
        ids = np.arange(len(series)) if recordings.ids is None else recordings.ids
        holes = Gaps.find(series, ids, recordings.channels, recordings.interpolated)
        holes.check(missing, schema.max_gap)
        notes, count = notes + holes.notes(), len(holes.starts)
    data = Dataset(
        series,
        recordings.y,
        groups=recordings.groups,
        ids=recordings.ids,
        name=name,
        notes=notes,
        channels=recordings.channels,
        starts=recordings.starts,
        attributes=recordings.attributes or None,
        missing=missing,
        max_gap=schema.max_gap,
        full_length=like.length if like else None,
    )
    data.gaps += count
    data.step = recordings.step
    if recordings.axis is not None:
        data.axis = recordings.axis[: data.series.lengths.max()]
    return data
