"""The one dynamic-programming loop: strips of four rows, pruned to the columns still alive."""

from math import inf, isnan
from typing import Any, NamedTuple

from warpfold.kernels.compile import inline, inner
from warpfold.kernels.elastic.lanes import Lanes
from warpfold.kernels.rules import cell, term, toll
from warpfold.kernels.vector import bits, get, lane_count, least, like, maximum, put, select

STRIP = 4
# Float64 sums of millions of steps, in any order, differ by less than this factor.
ROUNDING = 1 + 2.0**-28
# More than a sum can lose among float32's smallest numbers, where rounding is not relative.
UNDERFLOW = 2.0**-110


class Band(NamedTuple):
    """Diagonals, j - i, over all lanes."""

    low: int  # the widest band
    high: int
    clear_low: int  # the narrowest band, inside which no lane has a wall
    clear_high: int
    end_low: int  # where the last cells lie
    end_high: int
    width: int  # the most columns


@inner
def build_walls(rule: Any, lanes: Lanes, most: int) -> Band:
    """Lay out each lane's band, with its radius capped at `most`, and the rule's terms."""
    zero, count = lanes.zero, lane_count(lanes.zero)
    low = high = width = 0
    clear_low = end_high = -lanes.longest
    clear_high = end_low = lanes.longest
    for lane in range(count):
        n, m, radius = lanes.heights[lane], lanes.widths[lane], min(lanes.radii[lane], most)
        below, above = max(1 - n, min(0, m - n) - radius), min(m - 1, max(0, m - n) + radius)
        low, high, width = min(low, below), max(high, above), max(width, m)
        clear_low, clear_high = max(clear_low, below), min(clear_high, above)
        end_low, end_high = min(end_low, m - n), max(end_high, m - n)
        lanes.totals[lane], lanes.totals[count + lane] = below, above
        if lanes.held_shapes[lane] != n * lanes.longest + m and not isnan(term(rule, 0, n, m)):
            lanes.held_shapes[lane] = n * lanes.longest + m
            for offset in range(1 - n, m):
                lanes.terms[offset * count + lane] = term(rule, offset, n, m)
    belows, aboves = get(zero, lanes.totals, 0), get(zero, lanes.totals, 1)
    for offset in range(low - STRIP, high + STRIP):
        inside = (belows <= like(zero, offset)) & (like(zero, offset) <= aboves)
        put(lanes.walls, offset, select(inside, zero, like(zero, inf)))
    for j in range(width):
        put(lanes.totals, j, like(zero, inf))
    put(lanes.totals, -1, zero)
    return Band(low, high, clear_low, clear_high, end_low, end_high, width)


@inline
def fill(
    rule: Any, lanes: Lanes, i: int, height: int, start: int, stop: int, edge: Any, walled: bool
) -> Any:
    """Advance `lanes.totals` by `height` rows from row i, over columns `start` to `stop`.

    `edge` is the column before `start`, from the row above the strip down; returns the new one.
    Rows wait for each other less than columns do, so four of them keep the processor busy.
    """
    corner, a, b, c, d = edge
    for j in range(start, stop):
        up = get(corner, lanes.totals, j)
        new_a = _wall(lanes, cell(rule, lanes, i, j, corner, up, a), j - i, walled)
        new_b = _wall(lanes, cell(rule, lanes, i + 1, j, a, new_a, b), j - i - 1, walled)
        new_c = _wall(lanes, cell(rule, lanes, i + 2, j, b, new_b, c), j - i - 2, walled)
        d = _wall(lanes, cell(rule, lanes, i + 3, j, c, new_c, d), j - i - 3, walled)
        corner, a, b, c = up, new_a, new_b, new_c
        put(lanes.totals, j, d if height == 4 else c if height == 3 else b if height == 2 else a)
    return corner, a, b, c, d


@inline
def _wall(lanes: Lanes, total: Any, offset: int, walled: bool) -> Any:
    return maximum(get(total, lanes.walls, offset), total) if walled else total


@inline
def _alive(rule: Any, lanes: Lanes, band: Band, total: Any, i: int, j: int, blur: int) -> bool:
    """Whether any lane could finish within its limit from column j, in rows `i - blur` to i."""
    rest = get(total, lanes.rests, i)
    if toll(rule) > 0:
        detour = max(0, band.end_low - (j - i) - blur, j - i - band.end_high)
        rest = rest + like(total, toll(rule) * detour)
    return bits(total + rest <= get(total, lanes.limits, 0)) != 0


@inner
def sweep(rule: Any, lanes: Lanes, most: int) -> None:
    """Set `lanes.costs` to each lane's exact cost, or to infinity if that exceeds its limit.

    Radii are capped at `most`. Limits are spent: they do not keep their values.
    """
    band = build_walls(rule, lanes, most)
    count, wall = lane_count(lanes.zero), like(lanes.zero, inf)
    put(lanes.costs, 0, wall)
    i = low = high = ending = 0  # Of row i - 1, the columns from `low` to `high` are alive.
    while True:
        if i == ending:
            ending = lanes.longest
            for lane in range(count):
                last = lanes.widths[lane] - 1
                if lanes.heights[lane] > i:
                    ending = min(ending, lanes.heights[lane])
                elif lanes.heights[lane] == i:
                    total = lanes.totals[last * count + lane]
                    if last >= low and total <= lanes.limits[lane]:
                        lanes.costs[lane] = total
                    lanes.limits[lane] = -1
            if ending == lanes.longest:
                return
        height = min(STRIP, ending - i)
        bottom = i + height - 1
        start = stop = max(low, i + band.low)
        end = min(band.width, bottom + 1 + band.high)
        needed = min(end, high + height)
        edge = (get(wall, lanes.totals, start - 1), wall, wall, wall, wall)
        if height == STRIP:
            clear = min(max(start, bottom + band.clear_low), needed)
            stop = min(max(clear, i + 1 + band.clear_high), needed)
            edge = fill(rule, lanes, i, STRIP, start, clear, edge, True)
            edge = fill(rule, lanes, i, STRIP, clear, stop, edge, False)
        while True:
            edge = fill(rule, lanes, i, height, stop, needed, edge, True)
            stop, needed = needed, min(end, needed + 2)
            best = least(least(edge[1], edge[2]), least(edge[3], edge[4]))
            if stop == end or not _alive(rule, lanes, band, best, bottom, stop - 1, STRIP):
                break
        low, high = max(start, bottom + band.low), stop
        while low < high and not _alive(
            rule, lanes, band, get(wall, lanes.totals, low), bottom, low, 0
        ):
            low += 1
        if low >= high:
            return
        while not _alive(rule, lanes, band, get(wall, lanes.totals, high - 1), bottom, high - 1, 0):
            high -= 1
            put(lanes.totals, high, wall)
        put(lanes.totals, low - 1, wall)
        i += height


@inline
def solve(rule: Any, lanes: Lanes, stretch: float) -> None:
    """`sweep`; but where a wide band has no limit, a narrow one first finds a limit to prune by."""
    limits, count = get(lanes.zero, lanes.limits, 0), lane_count(lanes.zero)
    radius = min(lanes.radii[0], lanes.heights[0])
    scout = radius > 32 and bits(limits < like(limits, inf)) != (1 << count) - 1
    while True:
        sweep(rule, lanes, radius // 64 if scout else lanes.longest)
        if not scout:
            return
        found = get(limits, lanes.costs, 0) * like(limits, stretch) + like(limits, UNDERFLOW)
        put(lanes.limits, 0, least(limits, found))
        scout = False
