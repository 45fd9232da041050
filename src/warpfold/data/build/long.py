"""Tables with one row for each time point."""

import numpy as np

from warpfold.data.build.keys import describe, identify, label_column, series_labels
from warpfold.data.build.ordering import Ordering
from warpfold.data.build.spread import channel_column, spread_channels
from warpfold.data.errors import DataError
from warpfold.data.formats.frames import named_column
from warpfold.data.formats.table import Table
from warpfold.data.infer.columns import Roles, may_hold_samples
from warpfold.data.infer.names import CHANNEL_STEM, find_name, key, numbered, role_of
from warpfold.data.infer.time import check_blocks, choose_time, group_rows, sort_rows
from warpfold.data.options import Options, Parts, Timeline
from warpfold.data.prepare.regrid import put_on_one_step
from warpfold.data.series import Series
from warpfold.phrases import counted, listing, shown


def read_long(table: Table, roles: Roles, options: Options) -> Parts:
    order, keys = group_rows(table, roles, options)
    choose_time(table, roles, order, options)
    if melted := channel_column(table, roles):
        values = [name for name in _varying(table, roles, order) if name != melted]
        roles.samples = {"": values[:1]} if len(values) == 1 else {}
    if roles.samples:
        table = spread_channels(table, roles, options.given("channels"))
        order, keys = group_rows(table, roles, options)
    if roles.time:
        order = sort_rows(table, roles, order, keys, options)
    elif options.given("time") is None:
        check_blocks(table, order)
    if not roles.samples:
        roles.samples = {name: [name] for name in _choose_channels(table, roles, order, options)}

    kept = np.delete(np.arange(len(table)), order.repeats) if len(order.repeats) else None
    offsets = order.offsets if kept is None else np.searchsorted(kept, order.offsets)
    parts = Parts(_gather(table, list(roles.samples), order, kept, offsets))
    parts.channels = list(roles.samples) if table.has_header else None
    identify(parts, table, roles, keys, order.first_rows, options)
    for name in roles.label:
        _label(parts, table, name, order, kept, options)
    if order.times is not None:
        _note_order(parts, table, order, roles.time[-1])

        def place(position: int) -> str:
            row = order.row(position if kept is None else kept[position])
            return table.where(int(row), roles.time[-1])

        put_on_one_step(parts, order.times if kept is None else order.times[kept], options, place)
    return describe(parts, table, roles, options, "long")


def _choose_channels(table: Table, roles: Roles, order: Ordering, options: Options) -> list[str]:
    if wanted := options.given("channels"):
        return [named_column(table, name) for name in wanted]
    known = [find_name(roles.rest, name, False) for name in options.like.get("channels") or []]
    if known and all(known):
        return [name for name in known if name]
    found = _varying(table, roles, order)
    found = [name for name in found if not _counts(table, name, order)] or found
    if not found:
        raise DataError(
            f"{table.source} has no column of samples among {listing(table.names)}; "
            "name the channels with --channels"
        )
    return found


def _varying(table: Table, roles: Roles, order: Ordering) -> list[str]:
    """The numeric columns, less those that are fixed for each series, as an age is."""
    found = [
        name for name in may_hold_samples(table, roles.rest) if table.frame[name].notna().any()
    ]
    channels = {name for name in found if _is_channel(table, name, order)}
    # A height or a response describes a series, unless it goes up and down within it.
    others = [name for name in roles.rest if role_of(name) in ("outcome", "detail", "clock")]
    for name in table.numeric([name for name in others if name not in found]):
        if order.wanders(table.matrix([name], strict=False)[:, 0]):
            channels.add(name)
    return [name for name in roles.rest if name in channels] or found


def _is_channel(table: Table, name: str, order: Ordering) -> bool:
    if CHANNEL_STEM.fullmatch(key((numbered(name) or [name])[0])):
        return True
    column = table.frame[name]
    if column.iloc[order.row(np.arange(min(order.offsets[1], 50)))].nunique() > 1:
        return True
    values, starts = order.sort(table.matrix([name], strict=False)[:, 0]), order.offsets[:-1]
    return bool((np.fmax.reduceat(values, starts) > np.fmin.reduceat(values, starts)).any())


def _counts(table: Table, name: str, order: Ordering) -> bool:
    """Whether a column merely numbers the rows."""
    column = table.frame[name]
    if column.dtype.kind not in "iu" or len(table) < 4 * len(order):
        return False
    values = order.sort(column.to_numpy(float, na_value=np.nan))
    if values[1] != values[0] + 1 or CHANNEL_STEM.fullmatch(key(name)):
        return False
    starts = values[order.offsets[:-1]]
    restarts = (starts == starts[0]).all() or (starts - starts[0] == order.offsets[:-1]).all()
    return bool(restarts) and not order.within(np.diff(values) != 1).any()


def _gather(
    table: Table, names: list[str], order: Ordering, kept: np.ndarray | None, offsets: np.ndarray
) -> Series:
    """Lay the channels out series by series, averaging the rows of a repeated time."""
    lengths = np.diff(offsets)
    values = np.empty(offsets[-1] * len(names))
    owner = None
    if len(names) > 1 and (lengths != lengths[0]).any():
        channels = np.arange(len(names), dtype=np.min_scalar_type(len(names)))
        owner = np.repeat(np.tile(channels, len(lengths)), np.repeat(lengths, len(names)))
    for channel, name in enumerate(names):
        column = order.sort(table.numbers(name))
        if kept is not None:
            counts = np.add.reduceat(~np.isnan(column), kept, dtype=float)
            column = np.add.reduceat(np.nan_to_num(column), kept) / np.where(counts, counts, np.nan)
        if len(names) == 1:
            values = column
        elif owner is None:
            block = values.reshape(len(lengths), len(names), -1)
            block[:, channel] = column.reshape(len(lengths), -1)
        else:
            values[owner == channel] = column
    return Series(values, offsets, len(names))


def _label(
    parts: Parts,
    table: Table,
    name: str,
    order: Ordering,
    kept: np.ndarray | None,
    options: Options,
) -> None:
    """Set each series' label, which one of its rows is enough to give; or else a timeline."""
    codes, labels = label_column(table, name)
    distinct, merged = np.unique(labels, return_inverse=True)  # 1 and 1.0 are one label.
    merged = np.append(merged, -1).astype(np.int32)
    codes, starts = order.sort(codes), order.offsets[:-1]
    top = np.maximum.reduceat(codes, starts)
    if (top == np.minimum.reduceat(codes, starts)).all() and top.min() >= 0:
        # As usual, every row of a series says the same: no need to go through them again.
        parts.y = series_labels(table, name, merged[top], distinct, order.first_rows, options)
        return
    codes = merged[codes]
    top = np.maximum.reduceat(codes, starts)
    differs = (codes != np.repeat(top, np.diff(order.offsets))) & (codes >= 0)
    if options.segment and (differs.any() or 0 < (codes < 0).sum() < len(codes) - len(order)):
        codes = codes if kept is None else codes[kept]
        parts.timeline = Timeline(codes, distinct)
    elif differs.any():
        position = int(differs.argmax())
        other = distinct[top[order.series_of(np.array(position))]]
        raise DataError(
            f"{table.where(int(order.row(position)), name)}: one series is labelled both "
            f"{shown(distinct[codes[position]])} and {shown(other)}. Name the columns that tell "
            "series apart with --id, or cut it into windows with --segment LENGTH; "
            "if each row is a case of its own, use --layout wide"
        )
    else:
        parts.y = series_labels(table, name, top, distinct, order.first_rows, options)


def _note_order(parts: Parts, table: Table, order: Ordering, time: str) -> None:
    if order.resorted:
        parts.notes.append(f"Rows were sorted by {shown(time)}.")
    if len(order.repeats):
        place = table.where(int(order.row(order.repeats[0])), time)
        parts.notes.append(
            f"Averaged the values at {counted(len(order.repeats), 'repeated time stamp')}; "
            f"the first is at {place}."
        )
