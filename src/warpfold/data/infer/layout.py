"""Deciding whether a row of a table is a whole series (wide) or one time point (long)."""

import numpy as np
import pandas as pd

from warpfold.data.errors import DataError
from warpfold.data.formats.table import Table
from warpfold.data.infer.columns import Roles, families, is_time_stem, is_unique, may_hold_samples
from warpfold.data.infer.names import CHANNEL_STEM, find_name, key
from warpfold.data.options import Options
from warpfold.phrases import listing

FEW_CHANNELS = 16
_SHORTEST_SERIES = 4
_MANY_ROWS = 30  # Too many in a row, with one subject and label, to be separate cases.


def known_layout(table: Table, options: Options) -> str | None:
    """The layout that is given, or long if the columns are the training data's channels."""
    like, width = options.like, len(table.names)
    if options.layout or not like or like.get("features"):
        return options.layout
    if width == 1 and len(table) > 1 and like["length"] != 1:
        return "long"
    if like.get("layout") != "long":
        return None
    if not table.has_header:
        return "long" if width <= like["n_channels"] + 1 and len(table) > 1 else None
    found = [find_name(table.names, name, False) for name in like["channels"] or []]
    return "long" if found and all(found) else None


def is_long(table: Table, roles: Roles, options: Options) -> bool:
    samples = may_hold_samples(table, roles.rest)
    family = families(samples)
    size = max(map(len, family.values()), default=0)
    ids = [name for name in roles.id if not is_unique(table, name)]
    timed = bool(roles.time or roles.times)
    stems = [stem for stem in family if len(stem) > 1] if family else samples
    named_as_channels = bool(stems) and all(CHANNEL_STEM.fullmatch(key(stem)) for stem in stems)

    if (
        not roles.time
        and not named_as_channels
        and (size > FEW_CHANNELS or is_time_stem([*family]))
    ):
        return (
            bool(ids)
            and not is_time_stem([*family])
            and any(_restarts(table, name, ids) for name in roles.times)
        )
    if roles.id and not ids and not (timed and roles.group and len(samples) <= FEW_CHANNELS):
        return False
    if roles.time or (timed and (ids or named_as_channels)):
        return True
    if options.segment and size <= FEW_CHANNELS:
        return True
    # What is left has no ids or no time: either many rows make a series, or each is a case.
    run = _mean_run(table, ids + roles.group + roles.label)
    in_blocks = run >= _SHORTEST_SERIES
    if not family and timed:
        return bool(roles.group) or len(samples) < 4 or in_blocks
    if (ids or roles.group or not roles.label) and (len(samples) == 1 or named_as_channels):
        return len(samples) == 1 or in_blocks
    if ids and in_blocks and not family:
        return True
    if (in_blocks and (ids or timed)) or (
        roles.group and run >= _MANY_ROWS and len(samples) <= FEW_CHANNELS
    ):
        return _ask(table, samples, options)
    return False


def _ask(table: Table, samples: list[str], options: Options) -> bool:
    if options.like.get("layout"):
        return options.like["layout"] == "long"
    raise DataError(
        f"{table.source}: the columns {listing(samples, 4)} could be time points or channels; "
        "use --layout wide if a row is a series, or --layout long if it is one time point"
    )


def _restarts(table: Table, time: str, ids: list[str]) -> bool:
    """Whether a column counts up within ids, and does so from the same start or in many steps."""
    column = table.frame[time]
    values = (
        column if column.dtype.kind in "iufMm" else pd.Series(pd.factorize(column)[0], column.index)
    )
    within = values.groupby([table.frame[name] for name in ids], observed=True)
    steps = within.nunique().median()
    return bool(steps >= (10 if within.min().nunique() == 1 else _MANY_ROWS))


def _mean_run(table: Table, names: list[str]) -> float:
    """How many rows in a row share their values in these columns, on average."""
    changes = np.zeros(len(table) - 1, bool)
    for name in names:
        changes |= np.diff(pd.factorize(table.frame[name].ffill())[0]) != 0
    return len(table) / (changes.sum() + 1)
