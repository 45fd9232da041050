"""Tables with one row for each series."""

import numpy as np

from warpfold.data.build.keys import (
    describe,
    identify,
    key_column,
    label_column,
    series_labels,
)
from warpfold.data.build.spread import channel_column, spread_channels
from warpfold.data.errors import DataError
from warpfold.data.formats.frames import named_column
from warpfold.data.formats.table import Table
from warpfold.data.infer.columns import Roles, families, is_complete, is_unique, may_hold_samples
from warpfold.data.infer.names import find_name, numbered, role_of
from warpfold.data.options import Options, Parts
from warpfold.data.series import Series
from warpfold.phrases import listing


def read_wide(table: Table, roles: Roles, options: Options) -> Parts:
    wanted = options.given("channels")
    by_column = None if channel_column(table, roles) else wanted
    features = _choose_samples(table, roles, by_column, options)
    roles.id = [name for name in roles.id if table.frame[name].nunique() > 1 or len(table) == 1]
    table = spread_channels(table, roles, wanted)
    falling = None if features else _falls(table, next(iter(roles.samples.values())))
    if {falling, options.like.get("falling")} == {True, False}:
        roles.samples = {channel: names[::-1] for channel, names in roles.samples.items()}
    width = max(map(len, roles.samples.values()))
    block = np.full((len(table), len(roles.samples), width), np.nan)
    for channel, names in enumerate(roles.samples.values()):
        block[:, channel, : len(names)] = table.matrix(names)
    if features and options.missing is None and np.isnan(block).any():
        row, _, column = np.argwhere(np.isnan(block))[0]
        raise DataError(
            f"{table.where(row, features[column])} is empty, and the columns are not numbered like "
            "time points; fill it in, or use --missing interpolate if they do form a series"
        )

    parts = Parts(Series.from_block(block), reading={"features": features, "falling": falling})
    parts.channels = list(roles.samples) if len(roles.samples) > 1 else None
    return describe_rows(parts, table, roles, options)


def describe_rows(parts: Parts, table: Table, roles: Roles, options: Options) -> Parts:
    """Give series the label, id and group of their rows."""
    rows = np.arange(len(table))
    for name in roles.label:
        parts.y = series_labels(table, name, *label_column(table, name), rows, options)
    if options.given("id") is None:
        roles.id = [name for name in roles.id if is_complete(table, name)] or _spare_id(
            table, roles
        )
    identify(
        parts,
        table,
        roles,
        {n: key_column(table, n) for n in roles.id + roles.group},
        rows,
        options,
    )
    describe(parts, table, roles, options, "wide")
    parts.attributes = table.frame[[n for n, part in parts.columns.items() if part == "left out"]]
    return parts


def _choose_samples(
    table: Table, roles: Roles, wanted: list[str] | None, options: Options
) -> list[str] | None:
    """Set `roles.samples`. Returns their names if they are features, which go by name."""
    known = options.like.get("features")
    candidates = [] if roles.samples else may_hold_samples(table, roles.rest)
    family = roles.samples or families(candidates)
    stems = [find_name(list(family), name, positions=False) for name in wanted or ()]
    features = None
    if wanted and all(stems):
        family = {stem: family[stem] for stem in stems if stem}
    elif wanted:
        features = [named_column(table, name) for name in wanted]
    elif known and table.has_header and (not family or find_name(table.names, known[0], False)):
        features = [named_column(table, name) for name in known]
    elif not family:
        features = [name for name in candidates if not _numbers_rows(table, name, candidates)]
    roles.samples = family if features is None else {"": features}
    if not all(roles.samples.values()):
        raise DataError(
            f"{table.source} has no columns of samples among {listing(table.names)}; "
            "check the separator, or name them with --channels"
        )
    if features is None and table.has_header:
        _check_family(table, roles)
    return features


def _falls(table: Table, names: list[str]) -> bool | None:
    """Whether the columns' numbers fall, as a spectrum's may; None if they are no such axis."""
    first, last = numbered(names[0]), numbered(names[-1])
    if not (table.has_header and first and last and first[0] == last[0]):
        return None
    return None if abs(first[1] - last[1]) == len(names) - 1 else first[1] > last[1]


def _check_family(table: Table, roles: Roles) -> None:
    """Refuse a numbered column that was passed over because it holds words."""
    used = {name for names in roles.samples.values() for name in names}
    for names in families(roles.rest).values():
        for name in names if used.intersection(names) else ():
            if name not in used and role_of(name) is None:
                table.numbers(name)


def _numbers_rows(table: Table, name: str, features: list[str]) -> bool:
    """Whether a column counts rows, or stands first and holds codes, as a store's number does."""
    column = table.frame[name]
    if len(table) <= 5 or column.dtype.kind not in "iu":
        return False
    if name == table.names[0] and len(features) > 1 and column.is_unique:
        alone = all(table.frame[other].dtype.kind == "f" for other in features if other != name)
        return alone or column.is_monotonic_increasing
    return bool((np.diff(column) == 1).all())


def _spare_id(table: Table, roles: Roles) -> list[str]:
    """Row numbers, or else a column of distinct texts, to serve as ids."""
    numeric = set(table.numeric(roles.rest))
    spare = [name for name in roles.rest if role_of(name) == "index"]
    spare += [name for name in roles.rest if name not in numeric and role_of(name) is None]
    return [name for name in spare if is_complete(table, name) and is_unique(table, name)][:1]
