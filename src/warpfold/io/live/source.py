"""From chunks of samples, as arrays or frames, to each recording's windows."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from warpfold.data.column_names import find_name, find_names
from warpfold.data.errors import DataError
from warpfold.data.reading import Reading
from warpfold.data.schema import SECONDS, THESE_YEARS, Schema
from warpfold.data.windowing import Windowing, in_seconds, window_ids
from warpfold.io.build.dates import DAY, is_clock
from warpfold.io.build.keys import combine, key_column
from warpfold.io.build.long import row_times
from warpfold.io.build.ordering import Ordering
from warpfold.io.formats.frames import read_frame, typed_frame
from warpfold.io.formats.table import Table
from warpfold.io.infer.clock import time_units
from warpfold.io.infer.names import role_of
from warpfold.io.live.cutter import MOST_WAITED, Cutter, Windows
from warpfold.io.prepare.matching import odd_lengths
from warpfold.io.prepare.regrid import RATE_RATIO
from warpfold.phrases import counted, listing, shown

_FIRST_STEPS = 3  # So many show whether the times are in the unit that was assumed.
MOST_RECORDINGS = 10_000


@dataclass
class Live:
    """One recording of a stream, and where its clock stands. Times count the model's steps."""

    name: Any
    cutter: Any
    is_timed: bool
    is_signal: bool  # Windows of an array are named by seconds, and those of a table by samples.
    covariates: pd.DataFrame | None
    count: int = 0
    origin: tuple[float, float] = (0.0, 0.0)  # the first stamp, in the two parts of `Times`
    clock_time: float = math.nan  # its seconds since 1970
    last: float = -math.inf
    refused: float = math.nan  # the last time of a chunk that went back
    first_steps: list[float] = field(default_factory=list)
    blanks: Any = 0  # how long each channel has been blank


class Source:
    """Matches chunks to a model's training data. A chunk that is refused changes nothing."""

    def __init__(self, reading: Reading, given: Schema, name: str) -> None:
        self.reading, self.given, self.name = reading, given, name
        trained, self.recordings = reading.schema, dict[Any, Live]()
        self.schema = given.decide(
            "as in training",
            **{n: getattr(trained, n) for n in ("dates", "missing", "max_gap", "bad_cells")},
        )
        self.rate = trained.rate_at(reading.time_step) or given.rate
        self.windowing = self._windowing()
        # The model's steps from one sample to the next, where they have no times.
        self.pace = self.rate / given.rate if self.rate and given.rate else 1.0
        self.longest_gap = 0 if self.schema.missing == "error" else self.schema.max_gap
        self._unit: str | None = given.time_unit

    def _windowing(self) -> Windowing:
        reading, trained, given = self.reading, self.reading.schema, self.given
        if trained.around and not given.segment:
            raise DataError(
                "this model was trained on windows around events, and a stream has none; to slide "
                "a window instead, give --segment and --step"
            )
        length = trained.segment or (reading.lengths or [reading.length] * 2)[1]
        if not (given.segment or length):
            raise DataError("the model does not know how long a window is; give --segment")
        timed = (
            replace(given, time_unit="s")
            if given.segment
            else Schema(segment=length, step=trained.step)
        )
        windowing = Windowing.of(timed, self.rate and 1 / self.rate)
        assert windowing
        if given.resample is None and odd_lengths(np.array([windowing.length]), reading).any():
            raise DataError(
                f"windows of {windowing.length:,} samples are unlike the training series, of "
                f"{length:,}; change --segment, or use --no-resample to take them as they are"
            )
        return windowing

    def push(self, chunk: Any) -> list[tuple[Live, Windows]]:
        """The windows that these samples complete."""
        if hasattr(chunk, "columns") or isinstance(chunk, Table):
            table = chunk if isinstance(chunk, Table) else read_frame(chunk, "the chunk")
            parts = self._of_table(table) if len(table) else []
        else:
            values = self._of_array(chunk)
            parts = [(self._recording(self.name, False, None), values, None)] * bool(values.size)
        blanks = [self._checked_blanks(live, values) for live, values, _ in parts]
        found = []
        for (live, values, times), run in zip(parts, blanks, strict=True):
            self.recordings[live.name] = live
            if times is not None:
                live.first_steps += self._steps(live, times)
                live.last = times[-1]
            elif self.pace != 1:
                times = (live.count + np.arange(values.shape[1])) * self.pace
            live.count, live.blanks = live.count + values.shape[1], run
            found += [(live, windows) for windows in live.cutter.push(values, times)]
        return found

    def close(self) -> list[tuple[Live, Windows]]:
        lives = self.recordings.values()
        return [(live, windows) for live in lives for windows in live.cutter.finish(is_end=True)]

    def places(self, live: Live, windows: Windows) -> dict[str, np.ndarray]:
        """The columns `id`, and those of `Dataset.places`."""
        names, starts, rate = np.array([live.name] * len(windows.starts)), windows.starts, self.rate
        if not rate:
            spans = starts[:, None] + np.array([0, windows.block.shape[2]])
        elif live.is_timed or self.pace != 1:
            spans = in_seconds(windows.spans, rate)
        else:
            spans = windows.spans / rate
        ids = window_ids(names, starts / rate if rate and live.is_signal else starts, rate)
        places = {"id": ids, "recording": names, "start": spans[:, 0], "end": spans[:, 1]}
        if rate and not math.isnan(live.clock_time):
            seconds = live.clock_time + windows.spans[:, 0] / rate
            places["start_time"] = np.rint(seconds * 1e6).astype("datetime64[us]")
        return places

    def _recording(self, name: Any, is_timed: bool, table: Table | None) -> Live:
        """The one of that name, or a new one that is kept only if its first chunk is."""
        if live := self.recordings.get(name):
            if live.is_timed != is_timed:
                had = "had" if live.is_timed else "had no"
                raise DataError(f"earlier chunks {had} times, and this one differs; keep to one")
            return live
        if len(self.recordings) >= MOST_RECORDINGS:
            raise DataError(f"a stream holds up to {MOST_RECORDINGS:,} recordings; use --id none")
        covariates, wanted = None, self.reading.schema.covariates
        if wanted and table is None:
            raise DataError(f"this model needs {listing(wanted)}; push frames with those columns")
        if wanted and table is not None:
            covariates = typed_frame(table.take(np.arange(1)))[table.find(wanted)]
            covariates = covariates.set_axis([*wanted], axis=1)
        pause: float = max(self.windowing.length, RATE_RATIO)
        if self.longest_gap is not None:  # What may not be filled divides the recording instead.
            pause = min(pause, self.longest_gap + 1.75) if is_timed else pause
        fast_step = self.pace * (table is None and self.pace < 1)
        cutter = Cutter(self.windowing, self.reading.n_channels, pause, fast_step)
        return Live(name, cutter, is_timed, table is None, covariates)

    def _of_array(self, chunk: Any) -> np.ndarray:
        count = self.reading.n_channels
        try:
            values = np.asarray(chunk)
            values = values.astype(
                float, casting="same_kind" if values.dtype != object else "unsafe"
            )
        except (TypeError, ValueError):
            raise DataError("a chunk must be a data frame, or an array of real numbers") from None
        if values.ndim < 2 and count == 1:
            values = values.reshape(1, -1)
        elif values.shape == (count,):
            values = values[:, None]
        if values.ndim != 2 or len(values) != count:
            way = "; transpose it" * (values.ndim == 2 and values.shape[1] == count)
            raise DataError(
                f"the chunk has shape {values.shape}, and this model takes ({count}, n){way}"
            )
        if np.isinf(values).any():
            channel, place = np.argwhere(np.isinf(values))[0]
            raise DataError(
                f"sample {place} of channel {channel} of the chunk is infinity; make it NaN to "
                "have it filled as a gap"
            )
        return values

    def _of_table(self, table: Table) -> list[tuple[Live, np.ndarray, np.ndarray | None]]:
        ids, clock = self._found(table, "id"), self._clock(table)
        channels = self._channels(table, [*ids, *clock])
        values = table.matrix(channels, strict=self.schema.bad_cells != "gap").T
        values, parts = np.where(np.isinf(values), np.nan, values), []
        codes = combine([key_column(table, name) for name in ids], len(table))
        for code in np.unique(codes):
            rows = np.flatnonzero(codes == code)
            some = table.take(rows) if ids else table
            name = "/".join(str(some[column][0]) for column in ids) or self.name
            live = self._recording(name, bool(clock), some)
            parts.append((live, values[:, rows], self._times(live, some, clock) if clock else None))
        return parts

    def _found(self, table: Table, role: str) -> list[str]:
        """The columns that are given for this role, or else those of training that are here."""
        if (given := getattr(self.given, role)) is not None:
            return table.find(given)
        names = [find_name(table.names, name, False) for name in self.reading.schema.columns(role)]
        return [name for name in names if name] if all(names) else []

    def _clock(self, table: Table) -> list[str]:
        """Without a step from training, times could say nothing to the model."""
        if not self.reading.time_step or self.given.rate:
            return []
        found = self._found(table, "time")
        if found or () in (self.given.time, self.reading.schema.time):
            return found
        if table.is_nameless and len(table.names) == self.reading.n_channels + 1:
            return table.names[:1] if self.reading.schema.time else []
        own = self.reading.channels or ()
        return [n for n in table.names if role_of(n) == "time" and not find_name(own, n, False)][:1]

    def _channels(self, table: Table, taken: list[str]) -> list[str]:
        count, trained = self.reading.n_channels, self.reading.channels or []
        others = [*taken, *self._found(table, "label"), *self._found(table, "ignore")]
        names = [name for name in table.names if name not in others]
        if self.given.channels:
            names = table.find(self.given.channels)
        elif self._found(table, "channels"):
            names = self._found(table, "channels")
        elif trained and not table.is_nameless:
            found = find_names(table.names, trained, False)
            names = names if len(names) == count == 1 else [name for name in found if name in table]
        elif len(names) > count:
            names = [name for name in names if table.is_numeric(name) and not role_of(name)]
        if len(names) != count:
            wanted = listing(trained) if trained else counted(count, "channel")
            raise DataError(
                f"{table.source} has the columns {listing(table.names, 20)}, and the model needs "
                f"{wanted}; give the matching ones in order with --channels"
            )
        return names

    def _times(self, live: Live, table: Table, clock: list[str]) -> np.ndarray:
        order, trained = Ordering.by_series(np.zeros(len(table), int)), self.reading.schema
        stamps = row_times(table, replace(self.schema, time=tuple(clock)), order)
        if not self.recordings:
            guesses = (unit for unit, _ in time_units(table, clock[0], order, False))
            is_text = not table.is_numeric(clock[0])
            known = None if is_text else self.given.time_unit
            self._unit = known or next(filter(SECONDS.__contains__, guesses), trained.time_unit)
        unit = SECONDS.get(self._unit or "", 1)
        if not live.count:
            live.origin, first = (stamps.origin, stamps.values[0]), stamps.origin + stamps.values[0]
            is_dated = stamps.is_dated or THESE_YEARS[0] < first * unit < THESE_YEARS[1]
            live.clock_time = first * unit if is_dated else math.nan
        per_unit = unit * self.rate if self.rate else 1 / (self.reading.time_step or 1)
        times = (stamps.values + (stamps.origin - live.origin[0]) - live.origin[1]) * per_unit
        if live.count and is_clock(table, clock[0]):  # A time of day starts again at midnight.
            times += round((live.last - times[0]) / per_unit / DAY) * DAY * per_unit
        self._check_times(live, times, table, clock[0])
        return times

    def _check_times(self, live: Live, times: np.ndarray, table: Table, name: str) -> None:
        # A clock that goes on from where it went back to has been reset, which is a pause.
        is_reset = 0 < times[0] - live.refused <= live.cutter.pause < live.last - times[0]
        steps = np.diff(times, prepend=-math.inf if is_reset else live.last)
        if (steps <= 0).any():
            live.refused, row = times[-1], int((steps <= 0).argmax())
            raise DataError(
                f"{table.where(row, name)}: {shown(table[name][row])} is no later than the time "
                "before it; send rows in order, or use --time none to take them as they come"
            )
        first = [*live.first_steps, *self._steps(live, times)]
        is_known = len(live.first_steps) < _FIRST_STEPS <= len(first)
        if is_known and not 1 / RATE_RATIO <= (usual := np.median(first)) <= RATE_RATIO:
            raise DataError(
                f"{table.source}: the steps of {shown(name)} are {usual:.3g} times those of the "
                "training data; give its --time-unit, or use --time none"
            )

    def _steps(self, live: Live, times: np.ndarray) -> list[float]:
        """Those of a recording's first few steps that end at these times."""
        if len(live.first_steps) >= _FIRST_STEPS:
            return []
        return np.diff([live.last] * bool(live.count) + [*times[: _FIRST_STEPS + 1]]).tolist()

    def _checked_blanks(self, live: Live, values: np.ndarray) -> Any:
        """How long each channel will have been blank; an error for a gap that is not allowed."""
        if not (blank := np.isnan(values)).any():
            return 0
        places, before = np.arange(values.shape[1]), np.reshape(live.blanks, (-1, 1))
        runs = places - np.maximum.accumulate(np.where(blank, -1 - before, places), axis=1)
        never = runs[:, -1] == live.count + len(places)
        is_dead = never.any() and live.count + len(places) > MOST_WAITED * self.windowing.length
        if not (is_dead or (self.longest_gap is not None and runs.max() > self.longest_gap)):
            return runs[:, -1]
        channel = int(never.argmax() if is_dead else runs.max(axis=1).argmax())
        name = shown(self.reading.channels[channel]) if self.reading.channels else channel
        if is_dead:
            raise DataError(f"channel {name} has had no value yet; check that it is being sent")
        way = "--missing interpolate" if self.schema.missing == "error" else "a larger --max-gap"
        raise DataError(
            f"channel {name} has a gap of {counted(runs.max(), 'sample')}; fill it, or use {way}"
        )
