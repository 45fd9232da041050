"""Choosing channels by name or position, and matching those of the training data."""

from dataclasses import replace

from warpfold.data.errors import DataError
from warpfold.data.infer.names import find_name
from warpfold.data.options import Options, Parts
from warpfold.data.series import Series
from warpfold.phrases import listing, shown


def match_channels(parts: Parts, options: Options) -> None:
    """Keep the channels asked for, in the order of the training data."""
    # The readers of tables choose columns themselves.
    if (wanted := options.given("channels")) and "sample" not in _kinds(parts):
        _keep(parts, wanted)
    count, known = parts.series.n_channels, options.like.get("channels")
    expected = options.like.get("n_channels", count)
    if (
        known
        and not wanted
        and not count == expected == 1
        and (parts.channels or count != expected)
    ) or (known and {find_name(_names(parts), name, False) for name in known} == {*_names(parts)}):
        _keep(parts, known)
    if parts.series.n_channels != expected and options.like:
        raise DataError(
            f"the training data had {expected} channel(s), and here are {listing(_names(parts))}; "
            "choose the matching ones with --channels"
        )


def _kinds(parts: Parts) -> set[str]:
    return {"sample" if part == "channel" else part.split()[0] for part in parts.columns.values()}


def _names(parts: Parts) -> list[str]:
    return parts.channels or [f"channel {number + 1}" for number in range(parts.series.n_channels)]


def _keep(parts: Parts, wanted: list[str]) -> None:
    names = _names(parts)
    positions = []
    for name in wanted:
        if (found := find_name(names, name)) is None:
            raise DataError(
                f"there is no channel {shown(name)}, only {listing(names)}; {listing(wanted)} are "
                "needed, so add or rename it, or give the matching ones in order with --channels"
            )
        positions.append(names.index(found))
    if positions != list(range(len(names))):
        if parts.interpolated is not None:
            holes = replace(parts.series, values=parts.interpolated)
            parts.interpolated = _pick(holes, positions).values > 0
        parts.series = _pick(parts.series, positions)
        parts.channels = [names[position] for position in positions]


def _pick(series: Series, channels: list[int]) -> Series:
    return Series.from_list([item[channels] for item in series])
