"""Finding which rows of a long table form a series, and in what order."""

import numpy as np
import pandas as pd

from warpfold.data.build.dates import DAY, is_clock, read_times
from warpfold.data.build.keys import Coded, combine, key_column
from warpfold.data.build.ordering import Ordering
from warpfold.data.errors import DataError
from warpfold.data.formats.table import Table
from warpfold.data.infer.columns import (
    Roles,
    has_fractions,
    is_complete,
    is_unique,
    may_hold_samples,
)
from warpfold.data.infer.dialect import is_axis
from warpfold.data.infer.names import key, role_of
from warpfold.data.options import Options
from warpfold.phrases import listing, shown


def group_rows(table: Table, roles: Roles, options: Options) -> tuple[Ordering, dict[str, Coded]]:
    """Rows by series, with the columns that name them. Ids may start again for each subject."""
    if options.given("id") is None:
        roles.id = [name for name in roles.id if len(table) == 1 or not is_unique(table, name)]
    subjects = [name for name in roles.subjects if is_complete(table, name)]
    keys = {name: key_column(table, name) for name in roles.id + roles.group + subjects}
    return Ordering.by_series(combine(list(keys.values()), len(table))), keys


def choose_time(table: Table, roles: Roles, order: Ordering, options: Options) -> None:
    """Set `roles.time` to the column, or the date and clock columns, that order the rows."""
    if roles.time or options.given("time") is not None:
        return
    found = [name for name in roles.times if not _is_signal(table, name, order)]
    if len(found) > 1 or (found and len(order) < len(table)):
        found = [name for name in found if _advances(table, name, order)]
    clocks = [name for name in found if is_clock(table, name)]
    days = [name for name in found if name not in clocks and not table.is_numeric(name)]
    plain = [name for name in found if role_of(name) == "time"]
    if len(clocks) == len(days) == 1:
        found = days + clocks
    elif len(found) > 1:
        found = [name for name in plain or found if _tells_rows_apart(table, name, order)][
            :1
        ] or found
        if len(found) > 1:
            raise DataError(
                f"{table.source}: the time could be any of {listing(found)}; choose one with "
                "--time, or use --time none to keep the order of the rows"
            )
    roles.time = found or _unnamed_time(table, roles, order, options)
    roles.update_rest()


def sort_rows(
    table: Table, roles: Roles, order: Ordering, keys: dict[str, Coded], options: Options
) -> Ordering:
    """Sort by time. If times start again within a series, add the column that explains it."""
    times = _read_time(table, roles.time, order, options)
    timed = order.by_time(times)
    if not len(timed.crowded) or _rows_are_doubled(table, timed):
        return timed
    others = [name for name in roles.rest if _may_name_series(table, name, order)] + roles.label
    fitting = {}
    for name in others:
        if is_complete(table, name):
            codes = combine([*keys.values(), key_column(table, name)], len(table))
            if not len((finer := Ordering.by_series(codes).by_time(times)).crowded):
                fitting[name] = finer
    best = [name for name in fitting if name not in roles.label] or list(fitting)
    alike = len({len(fitting[name]) for name in best}) == 1
    if alike and (options.given("id") is None or best == roles.label):
        keys[best[0]] = key_column(table, best[0])
        roles.id = [*roles.id, best[0]]
        roles.update_rest()
        table.notes.append(f"Time starts again with each {shown(best[0])}, so each is a series.")
        return fitting[best[0]]
    position = timed.repeats[timed.series_of(timed.repeats) == timed.crowded[0]][0]
    hint = f" (candidates: {listing(best or others)})" if others else ""
    raise DataError(
        f"{table.where(int(timed.row(position)), roles.time[-1])}: many time stamps repeat within "
        f"one series. Name all the columns that tell series apart, as in --id trial,session{hint}; "
        "if the clock is too coarse, use --time none to keep the order of the rows"
    )


def check_blocks(table: Table, order: Ordering) -> None:
    """Without a time column, refuse an id whose rows come in separate blocks."""
    starts = np.flatnonzero(np.diff(order.codes, prepend=-1))
    if len(order) < len(starts) <= len(table) / 4:
        again = starts[pd.Series(order.codes[starts]).duplicated()][0]
        raise DataError(
            f"{table.place(table.frame.index[again])}: an earlier series' id comes back here. If "
            "this is a new series, name all the columns that tell series apart with --id; "
            "if it goes on, use --time none"
        )


def _is_signal(table: Table, name: str, order: Ordering) -> bool:
    """Whether a column such as `sample` or `reaction_time` holds measurements."""
    if role_of(name) != "clock" or not has_fractions(table, name):
        return False
    values = table.matrix([name], strict=False)[:, 0]
    # Shuffled times wander too, but then the steps between them are even.
    return order.wanders(values) and not is_axis(np.unique(values[order.codes == 0])[:20].tolist())


def _advances(table: Table, name: str, order: Ordering) -> bool:
    """Whether a column changes within series, unlike the date on which each was recorded."""
    column = table.frame[name]
    if order.rows is None and column.iloc[: min(order.offsets[1], 1000)].nunique() > 1:
        return True
    return bool(order.changes(column).any())


def _tells_rows_apart(table: Table, name: str, order: Ordering) -> bool:
    return bool(order.changes(table.frame[name]).sum() >= 0.9 * (len(table) - len(order)))


def _unnamed_time(table: Table, roles: Roles, order: Ordering, options: Options) -> list[str]:
    """A column that rises through every series is time if it does so evenly, else a question."""
    samples = may_hold_samples(table, roles.rest)
    named = options.given("channels") or options.like.get("channels") or []
    if len(samples) < 2 or len(table) < 4 * len(order):
        return []
    inside = order.within(np.ones(len(table) - 1, bool))
    rising = {}
    for name in samples:
        steps = np.diff(order.sort(table.matrix([name], strict=False)[:, 0]))[inside]
        if (steps > 0).mean() > (0.999 if roles.id else 0.85) and key(name) not in map(key, named):
            rising[name] = np.mean(np.abs(steps / np.median(steps) - 1) < 0.1) > 0.85
    if not rising or len(rising) == len(samples):
        return []
    name = next(iter(rising))
    if rising[name] or name == "column 1":
        table.notes.append(
            f"{shown(name)} rises through each series, so it was taken for the time."
        )
        return [name]
    if named or len(table) < 20:
        return []
    raise DataError(
        f"{table.source}: {shown(name)} rises through each series; use --time {shown(name)} if it "
        "is the time, or --time none if it is a channel"
    )


def _read_time(table: Table, names: list[str], order: Ordering, options: Options) -> np.ndarray:
    readings = read_times(table, names[0], options.dates)
    for name in names[1:]:
        if not is_clock(table, name):
            raise DataError(
                f"--time takes one column, or a date and a clock time; not {shown(name)}"
            )
        (clock,) = read_times(table, name, options.dates)
        readings = [days + clock for days in readings]
    if len(readings) > 1:
        one, other = (np.diff(order.sort(times)) for times in readings)
        differs = order.within(np.abs(one - other) > 1)
        if differs.any():
            row = int(order.row(int(differs.argmax()) + 1))
            raise DataError(
                f"{table.where(row, names[0])}: {shown(table.frame[names[0]].iloc[row])} could "
                "have the day or the month first; use --dates day-first or --dates month-first"
            )
    return _past_midnight(readings[0], order) if is_clock(table, names[0]) else readings[0]


def _past_midnight(times: np.ndarray, order: Ordering) -> np.ndarray:
    """Add a day wherever rows that are otherwise in order go from evening to morning."""
    steps = np.diff(order.sort(times))
    back = order.within(steps < 0)
    usual = np.median(steps[steps > 0]) if (steps > 0).any() else 0
    # Back to the series' own start after less than a day is a new series, and not a new day.
    if not back.any() or (steps[back] + DAY > max(DAY / 12, 3 * usual)).any():
        return times
    later = times.copy()
    later[order.row(np.arange(1, len(times)))] += DAY * np.cumsum(back)
    return later


def _rows_are_doubled(table: Table, order: Ordering) -> bool:
    """Whether every repeated time belongs to an exact copy of a row."""
    rows = [order.row(order.repeats[:1000] - shift) for shift in (0, 1)]
    one, other = (table.frame.iloc[each].reset_index(drop=True) for each in rows)
    return one.equals(other)


def _may_name_series(table: Table, name: str, order: Ordering) -> bool:
    column = table.frame[name]
    if key(name) in ("hour", "minute", "second"):
        return False
    if column.dtype.kind == "f" or column.nunique() * 3 > len(table):
        return False
    return not table.is_numeric(name) or order.changes(column).mean() < 0.34
