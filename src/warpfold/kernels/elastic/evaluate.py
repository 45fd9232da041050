"""Exact distances of a list of pairs or of one pair, and one pair's alignment."""

import sys
from concurrent.futures import ThreadPoolExecutor, wait
from math import inf
from typing import Any

import numpy as np

from warpfold.kernels.compile import inline, kernel
from warpfold.kernels.elastic.lanes import STRIP, Lanes, Ragged, Space, assign, fetch, lanes_in
from warpfold.kernels.elastic.rules import cell, cost_of, distance_of, lane_cost, lay_terms, toll
from warpfold.kernels.elastic.sweep import ROUNDING, Band, build_walls, fill, solve
from warpfold.kernels.elastic.tiles import is_set
from warpfold.kernels.elastic.top_k import Pairs, TopK, cutoff, offer
from warpfold.kernels.threads import slices
from warpfold.kernels.vector import get, item, lane_count, lane_min, like, or_one, put

# So many cells in each lane take the slowest rule about a third of a second.
MANY_CELLS = 10**8
_POLL_SECONDS = 0.05


@kernel
def evaluate(
    rule: Any,
    space: Space,
    queries: Ragged,
    candidates: Ragged,
    pairs: Pairs,
    are_ceilings: bool,
    top_k: TopK,
) -> None:
    """Give each pair its exact distance, or infinity if that is past its cutoff, and rank it.

    With `are_ceilings`, the pairs' distances come in as upper bounds.
    """
    lanes = lanes_in(space)
    count, used, total = lane_count(lanes.zero), 0, len(pairs.queries)
    for pair in range(total):
        query, candidate = item(pairs.queries, pair), item(pairs.candidates, pair)
        known, limit = item(pairs.distances, pair), cutoff(top_k, query, candidate)
        pairs.distances[pair] = inf
        if are_ceilings:
            known, limit = 0.0, min(limit, known * top_k.stretch)
        if known <= limit:
            assign(lanes, used, queries, query, candidates, candidate)
            lanes.limits[used] = cost_of(rule, limit, lanes.heights[used], lanes.widths[used])
            lanes.pairs[used] = pair
            used += 1
        if used < count and (pair < total - 1 or used == 0):
            continue
        fetch(lanes, used, queries, candidates)
        solve(rule, lanes, top_k.stretch)
        if is_set(lanes.stop):
            return
        for lane in range(used):
            done, cost = lanes.pairs[lane], np.float64(lanes.costs[lane])
            distance = distance_of(rule, cost, lanes.heights[lane], lanes.widths[lane])
            pairs.distances[done] = distance
            offer(top_k, item(pairs.queries, done), item(pairs.candidates, done), distance)
        used = 0


@inline
def _single_lane(space: Space, a: np.ndarray, b: np.ndarray, radius: int) -> Lanes:
    lanes = lanes_in(space)
    channels = or_one(space.channels)
    n, m = len(a) // channels, len(b) // channels
    for channel in range(channels):
        for time in range(-1, n + STRIP):
            lanes.rows[time * channels + channel] = (
                item(a, channel * n + time) if 0 <= time < n else 0
            )
        for time in range(-1, m):
            lanes.columns[time * channels + channel] = (
                item(b, channel * m + time) if time >= 0 else 0
            )
    lanes.heights[0], lanes.widths[0], lanes.radii[0], lanes.limits[0] = n, m, radius, inf
    return lanes


@kernel
def measure(rule: Any, space: Space, a: np.ndarray, b: np.ndarray, radius: int) -> float:
    """The distance between two flat `(n_channels, length)` series."""
    lanes = _single_lane(space, a, b, radius)
    solve(rule, lanes, ROUNDING)
    return distance_of(rule, lanes.costs[0], lanes.heights[0], lanes.widths[0])


@kernel
def lay_out(rule: Any, space: Space, lengths: Any, reaches: Any, centres: Any, out: Any) -> None:
    """For pairs whose longer series has each length, write the rule's terms around its centre.

    The toll goes last.
    """
    lanes = lanes_in(space)
    for at in range(len(lengths)):
        lanes.heights[0] = lanes.widths[0] = lengths[at]
        lay_terms(rule, lanes, reaches[at])
        for offset in range(-reaches[at], reaches[at] + 1):
            out[centres[lengths[at]] + offset] = lanes.terms[offset]
    out[-1] = lane_min(lane_cost(rule, lanes, toll(rule)))


@inline
def _replay(rule: Any, lanes: Lanes, band: Band, first: int, stop: int, rows: np.ndarray) -> None:
    """Compute rows `first` to `stop` into `rows[1:]`, from the row before them in `rows[0]`."""
    wall = like(lanes.zero, inf)
    for j in range(band.width + 1):
        lanes.totals[j - 1] = _recall(band, rows, first, first - 1, j - 1)
    for i in range(first, stop):
        if is_set(lanes.stop):
            return
        start, end = max(0, i + band.low), min(band.width, i + 1 + band.high)
        edge = (get(wall, lanes.totals, start - 1), wall, wall, wall, wall)
        fill(rule, lanes, i, 1, start, end, edge, False)
        put(lanes.totals, start - 1, wall)
        for j in range(start, end):
            rows[i - first + 1, j - start] = lanes.totals[j]


@inline
def _recall(band: Band, rows: np.ndarray, first: int, i: int, j: int) -> float:
    """The total at cell (i, j) among the `rows` that `_replay` wrote."""
    if i < 0 or j < 0:
        return 0.0 if i == j else inf
    inside = band.low <= j - i <= band.high
    return rows[i - first + 1, j - max(0, i + band.low)] if inside else inf


@kernel
def align(
    rule: Any, space: Space, a: Any, b: Any, radius: int, marks: Any, rows: Any, steps: np.ndarray
) -> int:
    """Write the cheapest path to `steps`, last cell first, and return its length.

    Only the row before each stretch of `len(rows) - 1` is kept, in `marks`; the stretch is
    computed again on the way back. So memory grows with the root of the length times the band.
    """
    lanes = _single_lane(space, a, b, radius)
    band = build_walls(rule, lanes, radius)
    n, stretch, size = lanes.heights[0], len(rows) - 1, rows.shape[1]
    last = (n - 1) // stretch
    i, j, count, wall = n - 1, lanes.widths[0] - 1, 0, like(lanes.zero, inf)
    for visit in range(2 * last + 1):
        mark = min(visit, 2 * last - visit)
        first = mark * stretch
        for place in range(size):
            if 0 < visit <= last:
                marks[mark, place] = rows[stretch, place]
            rows[0, place] = marks[mark, place]
        _replay(rule, lanes, band, first, min(n, first + stretch), rows)
        if is_set(lanes.stop):
            break
        while visit >= last and i >= first:
            steps[count, 0], steps[count, 1] = i, j
            count += 1
            best, move = inf, 1 if j == 0 else 2 if i == 0 else 0
            for way in range(3):  # Diagonal, up, left: ties go to the first.
                before = like(wall, _recall(band, rows, first, i - (way != 2), j - (way != 1)))
                diagonal, up = before if way == 0 else wall, before if way == 1 else wall
                total = lane_min(
                    cell(rule, lanes, i, j, diagonal, up, before if way == 2 else wall)
                )
                if total < best:
                    best, move = total, way
            i, j = i - (move != 2), j - (move != 1)
    return count


def call_interruptibly(kernel: Any, cells: int, rule: Any, space: Space, *others: Any) -> Any:
    """Call a kernel that computes up to so many `cells` in each lane, and let Ctrl-C stop it.

    Python handles no signal while a kernel runs. So a long one runs on another thread. This one
    waits, and sets the stop flag in `space` on Ctrl-C, or when its `threads.run` is cancelled.
    """
    if cells * (space.channels or 1) < MANY_CELLS:
        return kernel(rule, space, *others)
    arguments = rule, space, *others
    kernel.compile(tuple(map(kernel.typeof_pyval, arguments)))  # Here, where it can be interrupted.
    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(kernel, *arguments)
            for _ in slices(0, sys.maxsize, 1):
                if wait([future], _POLL_SECONDS).done:
                    break
        except BaseException:
            space.integers[0] = 1
            raise
    return future.result()
