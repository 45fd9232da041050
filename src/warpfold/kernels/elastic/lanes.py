"""The workspace that holds one pair of series in each vector lane."""

from typing import Any, NamedTuple

import numpy as np

from warpfold.kernels.compile import inline, inner
from warpfold.kernels.vector import (
    VECTOR_BYTES,
    get,
    lane_count,
    or_one,
    pointer,
    put,
    tile_length,
    transpose,
    zeros,
)

# Spare samples around each buffer: strips overhang the matrix, and rules look one sample back.
MARGIN = 8
_TABLES = 7


class Bank(NamedTuple):
    """Series as `Series` lays them out. A pair's radius is the larger of its two."""

    values: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    radii: np.ndarray

    def part(self, which: slice | np.ndarray) -> "Bank":
        return Bank(self.values, self.starts[which], self.lengths[which], self.radii[which])


class Space(NamedTuple):
    """Memory for `Lanes`, one for each thread. Its type tells kernels their lanes and channels."""

    floats: np.ndarray
    integers: np.ndarray
    width: tuple[bool, ...]
    channels: int | None
    longest: int


def make_space(dtype: Any, n_channels: int, longest: int, count: int | None = None) -> Space:
    size = np.dtype(dtype).itemsize
    count = count or VECTOR_BYTES // size
    longest += 2 * MARGIN + count
    floats: np.ndarray = np.zeros(((2 * n_channels + _TABLES) * longest + 2) * count + 64, dtype)
    # Outside a lane's own diagonals, a term of 0 would turn a cost that overflowed into NaN.
    tables = floats[(2 * n_channels * longest + 2) * count :]
    tables[3 * longest * count : 6 * longest * count] = 1
    channels = None if n_channels == 1 else n_channels
    return Space(floats, np.zeros(10 * count, np.int64), (False,) * count, channels, longest)


class Lanes(NamedTuple):
    """Pointers into a `Space`. Rows of the cost matrix are one series, and columns the other."""

    zero: Any  # a vector of the lanes' type
    channels: Any
    longest: int
    # One vector for each sample and channel.
    rows: Any
    columns: Any
    # One vector for each row or column.
    totals: Any  # the last row of accumulated costs
    rests: Any  # a lower bound on what the later rows cost
    # One vector for each diagonal, j - i.
    walls: Any  # 0 inside the band, and infinity outside
    terms: Any  # the rule's own
    # `longest` values for each lane: each row's share of the bound, before they are interleaved.
    shares: Any
    # One value for each lane.
    limits: Any
    costs: Any
    heights: Any
    widths: Any
    radii: Any
    row_starts: Any
    column_starts: Any
    pairs: Any
    # Remembered between blocks, to skip work that would change nothing.
    held_rows: Any
    held_columns: Any
    held_shapes: Any
    starts: Any


@inline
def carve(space: Space) -> Lanes:
    zero = zeros(space.floats, space.width)
    count = lane_count(zero)
    aligned = -space.floats.ctypes.data % 64 // space.floats.itemsize
    first = pointer(space.floats, aligned)
    table = space.longest * count
    samples = table * or_one(space.channels)
    margin = MARGIN * count
    tables = pointer(first, 2 * count + 2 * samples)
    numbers = space.integers
    return Lanes(
        zero,
        space.channels,
        space.longest,
        pointer(first, 2 * count + margin * or_one(space.channels)),
        pointer(first, 2 * count + margin * or_one(space.channels) + samples),
        pointer(tables, margin),
        pointer(tables, table),
        pointer(tables, 3 * table),
        pointer(tables, 5 * table),
        pointer(tables, 6 * table),
        first,
        pointer(first, count),
        pointer(numbers, 0),
        pointer(numbers, count),
        pointer(numbers, 2 * count),
        pointer(numbers, 3 * count),
        pointer(numbers, 4 * count),
        pointer(numbers, 5 * count),
        pointer(numbers, 6 * count),
        pointer(numbers, 7 * count),
        pointer(numbers, 8 * count),
        pointer(numbers, 9 * count),
    )


@inline
def sample(lanes: Lanes, side: Any, time: int, channel: int) -> Any:
    """One sample of every lane, from `lanes.rows` or `lanes.columns`; zeros before the first."""
    return get(lanes.zero, side, time * or_one(lanes.channels) + channel)


@inner
def interleave(zero: Any, source: Any, starts: Any, lengths: Any, target: Any, stride: int) -> None:
    """Copy `lengths[k]` values from `source[starts[k]]` into lane k of every `stride`-th vector."""
    count, tile = lane_count(zero), tile_length(zero)
    shortest = longest = lengths[0]
    for lane in range(count):
        shortest, longest = min(shortest, lengths[lane]), max(longest, lengths[lane])
    if shortest < tile:
        shortest = 0
    for step in range(0, shortest, tile):
        time = min(step, shortest - tile)
        into = pointer(target, time * stride * count)
        transpose(zero, pointer(source, time), starts, into, stride)
    for time in range(shortest, longest):
        put(target, time * stride, zero)
    if shortest < longest:
        for lane in range(count):
            for time in range(shortest, lengths[lane]):
                target[time * stride * count + lane] = source[starts[lane] + time]


@inline
def gather(lanes: Lanes, values: Any, starts: Any, lengths: Any, held: Any, target: Any) -> None:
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
        interleave(lanes.zero, values, lanes.starts, lengths, into, channels)
