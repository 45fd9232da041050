"""Tables that name the channel in a column, with a row for each channel."""

from dataclasses import replace

import numpy as np
import pandas as pd

from warpfold.data.build.keys import key_column
from warpfold.data.errors import DataError
from warpfold.data.formats.table import Table
from warpfold.data.infer.columns import Roles
from warpfold.data.infer.names import find_name, role_of
from warpfold.phrases import listing


def spread_channels(table: Table, roles: Roles, wanted: list[str] | None) -> Table:
    """Move each channel's rows into columns of its own, and update `roles.samples`."""
    name = channel_column(table, roles)
    if name is None or len(roles.samples) > 1:
        return table
    codes, channels = key_column(table, name)
    described = [column for names in roles.parts().values() for column in names]
    keys = pd.DataFrame({column: table.texts(column)[0] for column in described})
    turn = keys.groupby([*(keys[column] for column in described), codes]).cumcount()
    row = keys.groupby([*(keys[column] for column in described), turn], sort=False).ngroup()
    first = np.unique(row, return_index=True)[1]
    (names,) = roles.samples.values()
    block = np.full((len(first), len(channels), len(names)), np.nan)
    block[row, codes] = table.matrix(names)

    titles = {c: [f"{c}: {n}" if len(names) > 1 else c for n in names] for c in channels}
    columns = [title for each in titles.values() for title in each]
    if clash := set(columns) & set(described):
        raise DataError(f"{table.source}: {listing(clash)} names both a channel and a column")
    frame = table.frame.iloc[first][list(dict.fromkeys(described))]
    values = pd.DataFrame(block.reshape(len(first), -1), frame.index, columns)
    found = [find_name(channels, channel) for channel in wanted or channels]
    if None in found:
        raise DataError(f"{table.source} has the channels {listing(channels)}; choose among them")
    roles.samples, roles.rest = {channel: titles[channel] for channel in found if channel}, []
    table.notes.append(f"Column '{name}' names the channel of each row.")
    return replace(table, frame=pd.concat([frame, values], axis=1))


def channel_column(table: Table, roles: Roles) -> str | None:
    """A column such as `channel` or `sensor` that takes several values within a series."""
    for name in roles.rest:
        if role_of(name) == "channel" and 1 < table.frame[name].nunique() <= len(table) // 2:
            if table.frame[name].dtype.kind == "f" or not (keys := roles.id + roles.group):
                continue
            within = table.frame.groupby(keys, observed=True)[name].nunique()
            if (within == table.frame[name].nunique()).mean() > 0.5:
                return name
    return None
