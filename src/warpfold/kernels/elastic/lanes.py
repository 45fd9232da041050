"""The workspace that holds one pair of series in each vector lane."""

from typing import Any, NamedTuple

import numpy as np

from warpfold.kernels.compile import inline, inner
from warpfold.kernels.elastic.tiles import round_down, round_nearest, tile_length, transpose
from warpfold.kernels.vector import (
    LANES,
    get,
    get_steady,
    item,
    lane_count,
    least,
    like,
    load,
    minimum,
    or_one,
    pointer,
    put,
    splat,
    zeros,
)

# Spare samples around each buffer: strips overhang the matrix, and rules look one sample back.
MARGIN = 8
STRIP = 4


class Ragged(NamedTuple):
    """Series of any lengths, end to end, with their bands' radii. A pair takes the larger."""

    values: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    radii: np.ndarray

    def part(self, which: slice | np.ndarray) -> "Ragged":
        return Ragged(self.values, self.starts[which], self.lengths[which], self.radii[which])


class Space(NamedTuple):
    """Memory for `Lanes`, one for each thread. Its type tells kernels their lanes and channels."""

    numbers: np.ndarray
    integers: np.ndarray  # The first, once set, stops the kernel.
    width: tuple[bool, ...]
    channels: int | None
    longest: int
    # Only coarse lanes have these; see `Lanes`.
    factors: np.ndarray | None = None
    scale: float = 1.0
    error: float = 0.0


def make_space(dtype: Any, n_channels: int, longest: int, count: int | None = None) -> Space:
    count = count or (LANES // 2 if dtype == np.float64 else LANES)
    longest += 2 * MARGIN + count
    size = ((2 * n_channels + 5) * longest + 3) * count + 64
    integers, channels = np.zeros(11 * count + 1, np.int64), None if n_channels == 1 else n_channels
    return Space(np.empty(size, dtype), integers, (False,) * count, channels, longest)


class Lanes(NamedTuple):
    """Pointers into a `Space`. Rows of the cost matrix are one series, and columns the other."""

    zero: Any  # a vector of the lanes' type
    channels: Any
    longest: int
    stop: Any
    # One vector for each sample and channel.
    rows: Any
    columns: Any
    # One vector for each column.
    totals: Any  # the last row of accumulated costs
    # One vector for each diagonal, j - i.
    walls: Any  # 0 inside the band, and infinity outside
    terms: Any  # whatever the rule's `lay_terms` puts there
    # One value for each lane.
    limits: Any
    costs: Any
    tolls: Any
    heights: Any
    widths: Any
    radii: Any
    row_starts: Any
    column_starts: Any
    pairs: Any
    starts: Any
    # Remembered between blocks, to skip work that would change nothing.
    held_rows: Any
    held_columns: Any
    held_shapes: Any  # two for each lane
    # Coarse lanes take float32 samples, which are the true ones times `scale`. Each lane
    # multiplies samples and costs by its own factors, which in other lanes are None.
    scales: Any
    prices: Any
    scale: float
    error: float  # how far a difference of samples can be off, in a lane's units


@inline
def lanes_in(space: Space) -> Lanes:
    zero, integers = zeros(space.numbers, space.width), pointer(space.integers, 1)
    count = lane_count(zero)
    first = pointer(space.numbers, -space.numbers.ctypes.data % 64 // space.numbers.itemsize)
    table = space.longest * count
    samples = table * or_one(space.channels)
    rows = pointer(first, (3 + MARGIN * or_one(space.channels)) * count)
    tables = pointer(first, 3 * count + 2 * samples)
    return Lanes(
        zero,
        space.channels,
        space.longest,
        pointer(space.integers, 0),
        rows,
        pointer(rows, samples),
        pointer(tables, MARGIN * count),
        pointer(tables, 2 * table),
        pointer(tables, 4 * table),
        first,
        pointer(first, count),
        pointer(first, 2 * count),
        integers,
        pointer(integers, count),
        pointer(integers, 2 * count),
        pointer(integers, 3 * count),
        pointer(integers, 4 * count),
        pointer(integers, 5 * count),
        pointer(integers, 6 * count),
        pointer(integers, 7 * count),
        pointer(integers, 8 * count),
        pointer(integers, 9 * count),
        pointer(space.factors, 0),
        pointer(space.factors, count),
        space.scale,
        space.error,
    )


@inline
def sample(lanes: Lanes, side: Any, time: int, channel: int) -> Any:
    """One sample of every lane, from `lanes.rows` or `lanes.columns`; zeros before the first."""
    return get_steady(lanes.zero, side, time * or_one(lanes.channels) + channel)


@inline
def lane_toll(lanes: Lanes) -> Any:
    """The toll, in each lane's own units."""
    return get_steady(lanes.zero, lanes.tolls, 0)


@inline
def diagonal_term(lanes: Lanes, offset: int) -> Any:
    return get(lanes.zero, lanes.terms, offset)


@inline
def common_term(lanes: Lanes) -> Any:
    return get_steady(lanes.zero, lanes.terms, 0)


@inline
def least_of_three(a: Any, b: Any, c: Any) -> Any:
    return minimum(least(a, b), c)  # Two kinds of minimum use the most ports.


@inline
def times(zero: Any, factors: Any, value: float) -> Any:
    """`value`, which is not negative, times each lane's factor, and rounded down."""
    if factors is None:
        return like(zero, value)
    return round_down(zero, load(factors, 0) * splat(np.float32(min(value, 1e30))))


@inner
def interleave(
    zero: Any, source: Any, starts: Any, lengths: Any, target: Any, stride: int, scales: Any
) -> None:
    """Copy `lengths[k]` values from `source[starts[k]]` into lane k of every `stride`-th vector.

    Zeros go before and after them.
    """
    count, tile = lane_count(zero), tile_length(zero, source)
    shortest = longest = lengths[0]
    for lane in range(count):
        shortest, longest = min(shortest, lengths[lane]), max(longest, lengths[lane])
    if shortest < tile:
        shortest = 0
    for step in range(0, shortest, tile):
        time = min(step, shortest - tile)
        for x in transpose(zero, pointer(source, time), starts):
            put(target, time * stride, round_nearest(zero, x, scales))
            time += 1
    put(target, -stride, zero)
    for time in range(shortest, longest + STRIP):
        put(target, time * stride, zero)
    for lane in range(count if shortest < longest else 0):
        for time in range(shortest, lengths[lane]):
            y = source[starts[lane] + time]
            place = time * stride * count + lane
            target[place] = round_nearest(zero, y, pointer(scales, lane))


@inline
def _gather(lanes: Lanes, values: Any, starts: Any, lengths: Any, held: Any, target: Any) -> None:
    """Interleave the series that begin at `starts`, unless the lanes hold them already."""
    count, channels = lane_count(lanes.zero), or_one(lanes.channels)
    changes = 0
    for lane in range(count):
        changes |= held[lane] ^ (starts[lane] + 1)
        held[lane] = starts[lane] + 1
    for channel in range(channels if changes else 0):
        for lane in range(count):
            lanes.starts[lane] = starts[lane] + channel * lengths[lane]
        into = pointer(target, channel * count)
        interleave(lanes.zero, values, lanes.starts, lengths, into, channels, lanes.scales)


@inline
def assign(
    lanes: Lanes, lane: int, queries: Ragged, query: int, candidates: Ragged, other: int
) -> None:
    """Note which pair a lane is to align. `fetch` then copies the samples of all lanes at once."""
    lanes.heights[lane] = item(queries.lengths, query)
    lanes.widths[lane] = item(candidates.lengths, other)
    lanes.row_starts[lane] = item(queries.starts, query)
    lanes.column_starts[lane] = item(candidates.starts, other)
    lanes.radii[lane] = max(item(queries.radii, query), item(candidates.radii, other))


@inline
def fetch(lanes: Lanes, used: int, queries: Ragged, candidates: Ragged) -> None:
    """Bring in the samples of the assigned pairs. Spare lanes copy the first, and end at once."""
    for lane in range(used, lane_count(lanes.zero)):
        lanes.heights[lane], lanes.widths[lane] = lanes.heights[0], lanes.widths[0]
        lanes.row_starts[lane] = lanes.row_starts[0]
        lanes.column_starts[lane] = lanes.column_starts[0]
        lanes.radii[lane], lanes.limits[lane] = lanes.radii[0], -1
    rows, columns = pointer(queries.values, 0), pointer(candidates.values, 0)
    _gather(lanes, rows, lanes.row_starts, lanes.heights, lanes.held_rows, lanes.rows)
    _gather(lanes, columns, lanes.column_starts, lanes.widths, lanes.held_columns, lanes.columns)
