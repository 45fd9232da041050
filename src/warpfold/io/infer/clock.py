"""Where a row is a time point: which column is the time, in what unit, and if it can be trusted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from warpfold.data.column_names import key
from warpfold.data.schema import POSITION, SECONDS, SPREADSHEET_DAYS, THESE_YEARS, TRAINED
from warpfold.io.build.dates import is_clock, is_counted, read_times
from warpfold.io.build.long import series_order
from warpfold.io.build.ordering import Ordering
from warpfold.io.build.sensors import SAME_CLOCK
from warpfold.io.formats.table import Table
from warpfold.io.infer import contents, names
from warpfold.io.infer.contents import HEAD, SHORTEST_SERIES, steps_within, ticks
from warpfold.io.infer.evidence import Guess, Sign
from warpfold.io.infer.header import is_even
from warpfold.io.infer.profile import Profile
from warpfold.phrases import shown

_LOGGING_STEPS = [3600, 7200, *np.outer([1, 60], [1, 2, 5, 10, 15, 20, 30]).flat]


def find_times(profile: Profile) -> list[str]:
    """The columns that could order the rows of each series, the likeliest first."""
    table = profile.table
    if profile.given.time is not None:
        return [*profile.given.time]
    order = series_order(table, profile.ids + profile.subjects, strict=False)
    named = [n for n in profile.hinted("time", "clock", "index") if n not in table.described]
    others = [
        name
        for name in table.numeric(profile.run_ends + profile.hinted(None))
        if not (
            name in table.described
            or key(name) in profile.known_channels
            or name in profile.runs.get("t", ())
        )
        and not any(contents.mirrors(table, name, label) for label in profile.named_labels[:1])
    ]
    if len(table) < SHORTEST_SERIES * len(order):
        others = others[:2] if len(table) > 30 else []
    ranks = {}
    for name in named + others * (len(profile.measured) > 1):
        if share := _advancing(profile, name, order):
            ranks[name] = share < 0.9, profile.hints.get(name) != "time", name not in named
    return sorted(ranks, key=ranks.__getitem__)


def _advancing(profile: Profile, name: str, order: Ordering) -> float:
    """The share of rows in which a column advances as time does. A sure name need only change."""
    table, role = profile.table, profile.hints.get(name)
    if role == "time":
        rows = order.row(np.arange(min(len(table), HEAD)))
        cells, within = np.asarray(table[name][rows]), np.diff(order.codes[rows]) == 0
        return float((cells[1:] != cells[:-1])[within].sum() / max(1, within.sum()))
    if not table.is_numeric(name) or (role == "index" and contents.is_unique(table, name)):
        return 0.0
    steps, role = (
        steps_within(table, name, order),
        role or ("clock" if names.mentions_time(name) else None),
    )
    if not len(steps) or (role is None and (names.is_sensor(name) or table.blank(name).any())):
        return 0.0
    if (
        names.is_calendar_part(name)
        and sum(map(names.is_calendar_part, profile.hints)) > 1
        and (steps < 0).any()
    ):
        return 0.0  # Minutes wrap, and then hours move on.
    forwards = float(np.mean(steps > 0))
    if names.is_spectral(name) or (name == "column 1" and ticks(-steps) and len(steps) > 50):
        return max(forwards, 1 - forwards) // 1  # A spectrum's axis may fall.
    if ticks(steps) or forwards >= (0.85 if role == "clock" else 1 if name == "column 1" else 2):
        return forwards
    # Shuffled times wander too, but then the steps between them are even.
    first = table.numbers(name, strict=False)[order.row(np.arange(min(order.offsets[1], 1000)))]
    return float(role == "clock" and len(first) > 2 and is_even(np.sort(first).tolist()))


def times(profile: Profile, guess: Guess) -> Iterator[Guess]:
    """With the likeliest time. A column that merely rises gives two readings."""
    table, like, is_open = profile.table, profile.like, guess.schema.time is None
    if profile.ids != guess.schema.columns("id") or guess.schema.id is None:
        guess = guess.then(Sign.FURTHER_ID, id=profile.ids)
    order, candidates = series_order(table, profile.ids + profile.subjects), find_times(profile)
    clocks = [name for name in candidates if is_clock(table, name)]
    days = [n for n in profile.hinted("time") if not (is_clock(table, n) or table.is_numeric(n))]
    if len(clocks) == len(days) == 1 and (candidates[0] in clocks or len(candidates) == 2):
        guess = guess.decide("a date and a time of day", time=days + clocks)
    for name in candidates[:1] if is_open else ():
        is_named = profile.hints.get(name) or names.mentions_time(name)
        note = "" if is_named else f"{shown(name)} rises steadily, so it was taken for the time."
        guess = guess.then(note=note).decide("it advances within each series", time=[name])
    if (
        guess.schema.time is None
        and profile.measured[1:]
        and len(table) >= 20
        and not profile.known_channels
    ):
        steps = {name: steps_within(table, name, order) for name in profile.measured[:200]}
        rising = [n for n, x in steps.items() if len(x) > 3 and (x > 0).all() and not ticks(x)]
        if len(rising) == 1:
            question = (
                f"{table.source}: {shown(rising[0])} rises through each series; name it with "
                "--time if it is the time, or use --time none if it is a channel"
            )
            yield guess.then(time=rising).offer(question, True, time=rising[0])
            guess = guess.offer(
                question, True, time=[], ignore=[*guess.schema.columns("ignore"), *rising]
            )
    for name in guess.schema.columns("time")[:1]:
        if len(readings := read_times(table, name, guess.schema.dates)) == 1:
            guess = guess.decide(
                "the dates can be read in no other way", dates=min(readings) or None
            )
        guess = guess.decide(TRAINED, dates=like and like.schema.dates)
        for unit, reason in time_units(
            table, name, order, not (like and like.schema.time_unit == "s")
        ):
            guess = guess.decide(reason, time_unit=unit)
        if like and name in like.schema.columns("time"):
            guess = guess.decide(TRAINED, time_unit=like.schema.time_unit)
    yield guess


def time_units(
    table: Table, name: str, order: Ordering, not_seconds: bool
) -> Iterator[tuple[str | None, str]]:
    """What a time column may count, the surest first."""
    if not table.is_numeric(name):
        yield (
            names.unit_in(name) if is_counted(table, name) else "s",
            "dates and clocks are read as seconds",
        )
        return
    if names.is_spectral(name) or (
        not names.role_of(name) and _is_a_shared_axis(table, name, order)
    ):
        yield POSITION, "it is the axis of a spectrum"
    yield names.unit_in(name), "the column's name says so"
    first = table.numbers(name, strict=False)[:2]
    for unit in ("s", "ms", "us", "ns"):
        if THESE_YEARS[0] < first[0] * SECONDS[unit] < THESE_YEARS[1]:
            yield unit, "the numbers count from 1970"
    # Spreadsheets count days from 1900, so that a minute is 0.000694.
    step = np.ptp(first) * SECONDS["d"]
    if (
        SPREADSHEET_DAYS[0] < first[0] < SPREADSHEET_DAYS[1]
        and np.isclose(step, _LOGGING_STEPS, 0.01).any()
        and not_seconds
    ):
        yield "d", "the numbers are a spreadsheet's dates"
    if (names.role_of(name) == "time" or names.mentions_time(name)) and 0 < np.ptp(first) < 1:
        yield "s", "usual for steps under 1"


def _is_a_shared_axis(table: Table, name: str, order: Ordering) -> bool:
    """Whether the first series have the same gently uneven steps, as a spectrometer's pixels do."""
    if len(order) < 2 or np.ptp(np.diff(order.offsets)) or (length := order.offsets[1]) < 50:
        return False
    one, other = table.numbers(name, strict=False)[order.row(np.arange(2 * length))].reshape(2, -1)
    steps = np.sort(np.abs(np.diff(one)))
    # Rounding makes a clock's steps uneven too, but keeps it near a straight line.
    bends = np.abs(one - np.linspace(one[0], one[-1], length)).max() > steps[-1] / 2
    return bends and np.array_equal(one, other) and 1.1 * steps[0] < steps[-1] < 5 * steps[0]


def without_a_false_clock(
    profile: Profile, guess: Guess, order: Ordering, times: np.ndarray, timed: Ordering
) -> Guess:
    """Stamps that jitter or come in bursts, as over a radio, say less than the order of rows."""
    schema, like, name = guess.schema, profile.like, shown(guess.schema.columns("time")[-1])
    if schema.is_given("time"):
        return guess
    if timed.resorted and (end := min(order.offsets[1], HEAD)) > 100:
        steps, tidied = np.diff(order.sort(times)[:end]), np.diff(np.asarray(timed.times)[:end])
        back, usual = steps[steps < 0], tidied.mean()
        is_slight = 2 < len(back) < 0.2 * end and -back.min() < min(100, end / 10) * usual
        if is_slight and np.mean(np.abs(tidied / usual - 1) > 0.6) > len(back) / end:
            return guess.then(
                Sign.FALSE_CLOCK, note=f"{name} jitters, so rows are taken in order.", time=[]
            )
    if (
        schema.time_step
        or (like and like.schema.time)
        or not (step := contents.step_of_bursts(timed))
    ):
        return guess
    for sensor in schema.columns("channel_column"):  # Without times, they need about as many rows.
        owners = series_order(profile.table, schema.columns("id", "group")).codes
        counts = pd.crosstab(owners, profile.table.texts(sensor)[0])
        if (counts.max(axis=1) > SAME_CLOCK * counts.min(axis=1)).any():
            return guess
    note = f"{name} moves in bursts, so rows are taken as evenly spaced."
    unit = None if like else SECONDS.get(schema.time_unit or "")
    guess = guess.then(Sign.FALSE_CLOCK, note=note, time=[], time_unit=None)
    return guess.decide(
        "it is the mean rate of the stamps", rate=unit and float(f"{1 / (step * unit):.3g}")
    )


def restarts(order: Ordering, times: np.ndarray) -> bool:
    parts = order.restarting(times)
    return len(order) < len(parts) <= len(times) / 3 and not len(parts.by_time(times).crowded)


def wraps(order: Ordering, times: np.ndarray) -> bool:
    """Whether a count of packets runs to 255 or the like, and stops anywhere, as no trial does."""
    counts = order.sort(times)
    tops = counts[:-1][order.within(np.diff(counts) < 0)]
    if not len(tops) or np.median(np.diff(counts[:HEAD])) != 1:
        return False
    top, ends = np.median(tops), counts[order.offsets[1:] - 1]
    is_binary = top > 0 and np.log2(top + 1) % 1 == 0
    return bool(
        np.mean(tops == top) > 0.8 > 2 * np.mean(ends == top) and (is_binary or len(ends) > 2)
    )


def is_coarse(profile: Profile, timed: Ordering) -> bool:
    """Whether the rows of a time stamp follow each other, rather than belong to several series."""
    if timed.resorted or len(profile.table) < 3 * len(timed) + len(timed.repeats):
        return False
    sizes = np.diff(np.flatnonzero(np.diff(np.asarray(timed.times)[: timed.offsets[1]])))
    is_smooth = contents.smooth_down(profile.table, profile.measured, profile.ids) > 0.5
    return len(set(sizes.tolist())) > 1 or sizes[:1].sum() > 20 or is_smooth
