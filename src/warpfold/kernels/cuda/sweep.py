"""The dynamic-programming loop of a GPU: each thread walks its own pair, a tile at a time.

A tile is `HEIGHT` rows by `WIDTH` columns, in registers. A strip's tiles run left to right, over
the columns that are still alive, and leave their last row in memory for the next strip. Every
thread of a warp computes one tile in each turn, wherever that lies, and takes a new pair as soon as
its own is done or abandoned. So none waits for another, and none computes another's columns.

Tiles are placed so that the last ends with the last column. Cells before the first are infinite
without being told, as only the corner of the first cell is zero.
"""

from math import inf
from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from warpfold.kernels.cuda.operations import (
    Tile,
    afresh,
    anyone,
    int32,
    least,
    read,
    uint32,
    unrolled,
    write,
)
from warpfold.kernels.elastic.rules import cell, cost_of, distance_of
from warpfold.kernels.elastic.top_k import Pairs

# `specialise` sets these for each kernel.
REAL: Any = np.float32
CHANNELS, HEIGHT, WIDTH = 1, 4, 4
SEVERAL: int | None = None  # the channels, as `Lanes` has them
ROW_VALUES = COLUMN_VALUES = 0  # the sizes of the windows
STEPS = 0  # of `_fill_cell`
QUAD = 4  # values in 16 bytes
GREATEST = 1e38  # finite, so that infinite cells are never alive
IS_WALLED = HAS_TOLL = True

# A window holds the series' first sample, the one before the tile, and then the tile's.
LEAD = 2
# Places in `signals`, a cache line apart.
NEXT_PAIR, STOP = 0, 16


class Packed(NamedTuple):
    """Series with the channels of each sample side by side, and zeros before the first."""

    values: Any
    starts: Any
    lengths: Any
    radii: Any


class Terms(NamedTuple):
    """The rule's toll, its terms, and for each length, where those of its main diagonal lie."""

    toll: Any
    values: Any
    centres: Any


def sweep(
    rule: Any,
    terms: Terms,
    queries: Packed,
    candidates: Packed,
    pairs: Pairs,
    count: int,
    edges: Any,
    ring: int,
    signals: Any,
) -> None:
    """Replace the limit of each of `count` pairs by its distance, or by infinity if that is more.

    `edges` holds `ring` tiles' last rows for each thread, and `ring` is a power of two.
    """
    thread, threads = cuda.grid(1), cuda.gridsize(1)
    a, b = cuda.local.array(ROW_VALUES, REAL), cuda.local.array(COLUMN_VALUES, REAL)
    corners = cuda.local.array(WIDTH, REAL)
    left, up = cuda.local.array(HEIGHT, REAL), cuda.local.array(WIDTH, REAL)
    wall = corner = limit = REAL(inf)
    pair = row_start = column_start = centre = 0
    n = m = below = above = top = column = high = next_low = next_high = int32(0)
    is_idle = is_new_strip = has_work = True
    while anyone(has_work):
        if is_idle and has_work:
            pair = cuda.atomic.add(signals, NEXT_PAIR, 1)
            has_work = pair < count
        if is_idle and has_work:
            query, candidate = uint32(pairs.queries[pair]), uint32(pairs.candidates[pair])
            ceiling = pairs.distances[pair]
            pairs.distances[pair] = inf
            n, m = candidates.lengths[candidate], queries.lengths[query]
            row_start, column_start = candidates.starts[candidate], queries.starts[query]
            radius = max(candidates.radii[candidate], queries.radii[query])
            below, above = int32(min(0, m - n) - radius), int32(max(0, m - n) + radius)
            limit = REAL(min(cost_of(rule, np.float64(ceiling), n, m), GREATEST))
            centre = terms.centres[uint32(max(n, m))]
            top = int32(0)
            column = high = int32(-(-m % WIDTH))
            is_idle, is_new_strip = ceiling < 0, True
        if not is_idle and is_new_strip:
            _fetch(a, candidates.values, row_start, top, HEIGHT)
            for i in range(HEIGHT):
                left[i] = wall
            corner, next_low, next_high, is_new_strip = wall, m, int32(0), False
            has_work = not afresh(signals, STOP)
            is_idle = not has_work
        if is_idle:
            continue

        _fetch(b, queries.values, column_start, column, WIDTH)
        edge = ((column + WIDTH) // WIDTH & (ring - 1)) * (WIDTH // QUAD) * threads + thread
        for j in range(WIDTH):
            up[j] = wall
        if column < high:
            for part in range(WIDTH // QUAD):
                read(up, part * QUAD, edges, (edge + part * threads) * QUAD)
        shift = int32(column - top)
        tile = Tile(REAL(0), SEVERAL, a, b, terms.toll, terms.values, centre, shift)
        origin = int32(-column if top == 0 else -1)
        for j in range(WIDTH):
            corners[j], corner = tile.zero if j == origin else corner, up[j]
        work = rule, tile, left, up, corners, int32(shift - below), uint32(above - below)
        unrolled(_fill_cell, STEPS, work)
        for part in range(WIDTH // QUAD):
            write(edges, (edge + part * threads) * QUAD, up, part * QUAD)

        # The diagonals of the bottom row and of the right column, from that of the last cell.
        first = shift - (HEIGHT - 1) - (m - n)
        if _is_alive(tile, up, WIDTH, wall, limit, first, first + WIDTH - 1):
            next_low, next_high = min(next_low, column), int32(column + WIDTH)
        column, first = int32(column + WIDTH), first + WIDTH - 1
        if column < m and (
            column < high or _is_alive(tile, left, HEIGHT, corner, limit, first, first + HEIGHT)
        ):
            continue
        if column == m and top + HEIGHT >= n:
            total = wall
            for i in range(HEIGHT):
                total = left[i] if int32(n - top) == i + 1 else total
            if total <= limit:
                pairs.distances[pair] = distance_of(rule, np.float64(total), n, m)
        top, column, high, is_new_strip = int32(top + HEIGHT), next_low, next_high, True
        is_idle = top >= n or column >= m


def _fetch(window: Any, values: Any, start: int, time: int, size: int) -> None:
    at = start + time * CHANNELS
    for channel in range(CHANNELS):
        window[channel] = values[np.uint64(start + channel)]
        window[CHANNELS + channel] = values[np.uint64(at - CHANNELS + channel)]
    for part in range(size * CHANNELS // QUAD):
        read(window, LEAD * CHANNELS + part * QUAD, values, at + part * QUAD)


def _fill_cell(step: int, work: tuple[Any, ...]) -> None:
    """One of the steps that turn the column before a tile into its last, and so too the row above.

    They go down four columns at a time, by antidiagonals, whose cells do not wait for each other.
    """
    rule, tile, left, up, corners, first, width = work
    group, antidiagonal = step // 4 // (HEIGHT + 3), step // 4 % (HEIGHT + 3)
    i, j = antidiagonal - step % 4, 4 * group + step % 4
    if 0 <= i < HEIGHT:
        total = cell(rule, tile, i + LEAD, j + LEAD, corners[j], up[j], left[i])
        if IS_WALLED:
            total += REAL(inf) if uint32(first + (j - i)) > width else tile.zero
        corners[j], left[i], up[j] = left[i], total, total


def _is_alive(
    tile: Tile, totals: Any, size: int, best: Any, limit: Any, first: int, last: int
) -> bool:
    """Whether a path could finish within the limit from any of these cells, or from `best`."""
    for at in range(size):
        best = least(best, totals[at])
    if HAS_TOLL:
        best += tile.toll * REAL(max(0, first, -last))
    return best <= limit
