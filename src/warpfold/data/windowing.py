"""Cutting continuous recordings into windows."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from warpfold.data.dataset import Dataset
from warpfold.data.errors import DataError, Question
from warpfold.data.labels import numbered_if_repeated, typed_labels
from warpfold.data.schema import SECONDS, THESE_YEARS, Schema, seconds_in
from warpfold.data.series import MOST_VALUES, Series
from warpfold.data.timing import Timing
from warpfold.data.window_labels import with_window_labels
from warpfold.phrases import counted, listing

MOST_OVERLAP = 20  # Views take no memory, but every pass over them takes time.


@dataclass(frozen=True)
class Windowing:
    """Where the windows of a recording lie, in samples, and what label each takes.

    Either a window starts every `step` samples, or one starts `offset` samples from each event.
    """

    length: int
    step: int | None = None
    offset: int = 0
    label_rule: str = "commonest"  # As `--window-label`.
    background: str | None = None  # The label that stands for no event.

    @classmethod
    def of(
        cls, schema: Schema, time_step: float | None, background: str | None = None
    ) -> Windowing | None:
        """What the schema asks of series with this time step, or None if it cuts no windows."""
        if schema.around:
            rate = _needed_rate(schema, time_step, "--around")
            first, stop = (round(seconds * rate) for seconds in schema.around)
            if stop <= first:
                raise DataError(f"{_around_flag(schema)} holds no sample at {rate:g} Hz")
            return cls(stop - first, offset=first)
        if not schema.segment:
            return None
        length = _samples(schema, "segment", time_step)
        step = _samples(schema, "step", time_step) or length
        return cls(length, step, 0, schema.window_label or "commonest", background)

    def count(self, n_samples: np.ndarray | int) -> np.ndarray:
        """How many regular windows are complete once a recording has so many samples."""
        assert self.step
        return np.maximum((n_samples - self.length) // self.step + 1, 0)

    def start(self, number: np.ndarray | int) -> np.ndarray:
        """The first sample of the regular window with this number, counting from 0."""
        assert self.step
        return np.multiply(number, self.step)

    def start_around(self, sample: np.ndarray | float) -> np.ndarray:
        """The first sample of the window for an event at this sample, which may be fractional."""
        return np.rint(sample) + self.offset

    def layout(self, recordings: Dataset, keep_all: bool) -> tuple[np.ndarray, ...]:
        """For each regular window: the position of its recording, its start there, and its length.

        A recording that is shorter than a window has none, or with `keep_all` is one itself.
        """
        lengths = recordings.series.lengths
        counts = np.maximum(self.count(lengths), int(keep_all))
        if not counts.any():
            raise DataError(
                f"windows of {self.length:,} samples (--segment) are longer than every recording; "
                f"the longest has {lengths.max():,}"
            )
        self._check_size(recordings, int(counts.sum()), "use a larger --step")
        owner = np.repeat(np.arange(len(recordings)), counts)
        numbers = np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
        return owner, self.start(numbers), np.minimum(lengths, self.length)[owner]

    def cut(self, recordings: Dataset, keep_all: bool) -> Dataset:
        """The regular windows. `keep_all` keeps short and unlabelled ones, as prediction must."""
        timing, rate = _timing(recordings), recordings.rate
        owner, starts, lengths = self.layout(recordings, keep_all)
        places = starts + _samples_before(recordings)[owner]
        places = places / rate if rate and timing.is_signal else places
        count = counted(len(set(recordings.ids)), "recording")
        windows = _windows(recordings, owner, starts, lengths, places).noting(
            f"Cut {count} into windows of {self.length:,}, every {self.step:,}."
        )
        windows = windows.replace(window_numbers=np.arange(len(owner)) + owner)
        if len(short := np.unique(recordings.ids[recordings.series.lengths < self.length])):
            verb = "Kept whole" if keep_all else "Left out"
            windows = windows.noting(f"{verb} what is shorter than a window: {listing(short)}.")
        if not timing.intervals:
            return windows
        starts = timing.firsts[owner] + starts
        return with_window_labels(
            windows, timing.intervals, starts, self.label_rule, self.background, keep_all
        )

    def cut_around(self, recordings: Dataset, events: pd.DataFrame) -> Dataset:
        """A window for each of these rows of `Timing.event_table` that leaves room for one."""
        owner, starts = events["owner"].to_numpy(), self.start_around(events["sample"].to_numpy())
        fits = (starts >= 0) & (starts + self.length <= recordings.series.lengths[owner])
        if not fits.any():
            raise DataError(
                f"no window of {_around_flag(recordings.schema)} lies within its recording; the "
                f"events are at {events['onset'].min():g} to {events['onset'].max():g} s"
            )
        self._check_size(recordings, int(fits.sum()), "shorten --around, or keep fewer --classes")
        events, starts = events[fits].reset_index(drop=True), starts[fits].astype(np.int64)
        lengths = np.full(len(events), self.length)
        windows = _windows(recordings, owner[fits], starts, lengths, events["onset"].to_numpy())
        takes_labels = recordings.y is None and events["label"].notna().all()
        count = counted(events["owner"].nunique(), "recording")
        windows = windows.replace(
            y=typed_labels(events["label"].to_numpy(object)) if takes_labels else windows.y,
            axis=(self.offset + np.arange(self.length)) / (recordings.rate or 1),
            attributes=windows.attributes.assign(**events.filter(like="gap_")),
        ).noting(f"Cut a window around each of {len(events):,} events in {count}.")
        if fits.all():
            return windows
        count = counted((~fits).sum(), "event")
        return windows.noting(f"Left out {count} whose window leaves the recording.")

    def _check_size(self, recordings: Dataset, count: int, way_out: str) -> None:
        series = recordings.series
        if count * self.length * series.n_channels > max(MOST_VALUES, MOST_OVERLAP * series.size):
            raise DataError(
                f"{count:,} windows of {self.length:,} samples would exceed the limit of "
                f"{MOST_VALUES:,} values, or {MOST_OVERLAP} times those of the recordings; "
                f"{way_out}"
            )


def _needed_rate(schema: Schema, time_step: float | None, flag: str) -> float:
    if not (rate := schema.rate_at(time_step)):
        way = "--time-unit" if time_step else "--rate"
        raise Question(f"{flag} needs to know the rate; give it with {way}")
    return rate


def _samples(schema: Schema, option: str, time_step: float | None) -> int:
    """The option `segment` or `step` in samples, or 0 if it is not given."""
    if not isinstance(length := getattr(schema, option), str):
        return length or 0
    _needed_rate(schema, time_step, f"--{option} {length}")
    seconds = (time_step or 0) * SECONDS[schema.time_unit or "s"]
    return max(1, round(min(seconds_in(length) / seconds, 1e17)))


def _around_flag(schema: Schema) -> str:
    return "--around {:g}:{:g}".format(*schema.around or ())


def _timing(recordings: Dataset) -> Timing:
    assert recordings.timing, "`load` gives series their timing"
    return recordings.timing


def _windows(
    data: Dataset, owner: np.ndarray, starts: np.ndarray, lengths: np.ndarray, places: np.ndarray
) -> Dataset:
    """Stretches of the series at `owner`, named for `places`. Their recording is their group."""
    series = Series.lazy(data.series.read, lengths, data.series.n_channels, owner, starts)
    origins = data.starts[owner] if data.step and data.starts is not None else 0
    ids = window_ids(data.ids[owner], places, data.rate)
    return data.replace(
        series=series.settled(),
        y=None if data.y is None else data.y[owner],
        groups=(data.ids if data.groups is None else data.groups)[owner],
        ids=numbered_if_repeated(ids) if places.dtype.kind == "f" else ids,
        recordings=data.ids[owner],
        attributes=data.attributes.iloc[owner].reset_index(drop=True),
        starts=starts * (data.step or 1.0) + origins,
        spans=_spans(data, owner, starts, lengths),
        clock_times=_clock_times(data, owner, starts),
        axis=None,
        timing=None,
    )


def window_ids(recordings: np.ndarray, places: np.ndarray, rate: float | None) -> np.ndarray:
    """Such as `rec:300` for a place in samples, or `rec:12.5s` for one in seconds."""
    if places.dtype.kind == "f":
        digits = max(3, int(math.log10(rate or 1)) + 1)
        places = np.array(
            [f"{x:.{digits}f}".rstrip("0").rstrip(".") + "s" for x in places.tolist()]
        )
    return np.char.add(np.char.add(recordings.astype(str), ":"), places.astype(str))


def in_seconds(elapsed: np.ndarray, rate: float) -> np.ndarray:
    """From time stamps that were counted in steps. Large ones leave noise."""
    return (elapsed / rate).round(max(6, int(math.log10(rate)) + 3))


def _spans(data: Dataset, owner: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each window's start and end since its recording began: in seconds, or else in samples."""
    times, firsts = _timing(data).times, _timing(data).firsts
    if times is None or not (data.rate and data.step):
        samples = (starts + _samples_before(data)[owner])[:, None] + np.outer(lengths, [0, 1])
        return samples / data.rate if data.rate else samples
    origins = pd.Series(times[firsts]).groupby(data.ids).transform("first").to_numpy()
    stamps = times[(firsts[owner] + starts)[:, None] + np.outer(lengths - 1, [0, 1])]
    return in_seconds((stamps - origins[owner, None]) / data.step + [0, 1], data.rate)


def _clock_times(data: Dataset, owner: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The date and time at which each window starts, or NaT."""
    timing, seconds = _timing(data), np.full(len(owner), np.nan)
    origins, elapsed, unit = data.starts, starts * (data.step or 0), timing.unit
    if timing.times is not None:
        origins = timing.times[timing.firsts] if origins is None else origins
        elapsed = timing.times[timing.firsts[owner] + starts] - timing.times[timing.firsts[owner]]
    if origins is not None and data.step:
        if timing.is_dated and data.starts is not None:
            seconds = np.where(origins[owner], origins[owner] + elapsed * (unit or 1), np.nan)
        elif (
            unit and THESE_YEARS[0] < origins.min() * unit <= origins.max() * unit < THESE_YEARS[1]
        ):
            seconds = (origins[owner] + elapsed) * unit
    return np.rint(seconds * 1e6).astype("datetime64[us]")


def _samples_before(data: Dataset) -> np.ndarray:
    """How many samples of the same recording come before each series, where pauses divide it."""
    lengths = pd.Series(data.series.lengths)
    return (lengths.groupby(data.ids).cumsum() - lengths).to_numpy()
