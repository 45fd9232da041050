"""Turns a list of pairs into distances, seating them in lanes as they pass their bounds."""

from math import inf
from typing import Any

import numpy as np

from warpfold.kernels.compile import inline, kernel
from warpfold.kernels.elastic.bounds import around, keogh, sum_rests
from warpfold.kernels.elastic.lanes import Bank, Lanes, Space, carve, gather
from warpfold.kernels.elastic.sweep import solve
from warpfold.kernels.elastic.top_k import Pairs, TopK, cutoff, offer
from warpfold.kernels.rules import cost_of, distance_of, grow
from warpfold.kernels.vector import item, lane_count, or_one, pointer


@inline
def _passes(
    rule: Any, lanes: Lanes, lane: int, a: Any, b: Any, around_a: Any, around_b: Any
) -> bool:
    """Whether LB_Keogh, in both directions, leaves the pair in `lane` within its limit."""
    n, m, limit = lanes.heights[lane], lanes.widths[lane], lanes.limits[lane]
    first = last = np.float32(0)
    for channel in range(or_one(lanes.channels)):
        first = grow(rule, first, a[channel * n] - b[channel * m])
        last = grow(rule, last, a[channel * n + n - 1] - b[channel * m + m - 1])
    shares = pointer(lanes.shares, lane * lanes.longest)
    # The rows go last: their shares stay, to prune the sweep.
    if keogh(rule, lanes, b, m, around_a, first, last, shares) > limit:
        return False
    return keogh(rule, lanes, a, n, around_b, first, last, shares) <= limit


@kernel
def evaluate(
    rule: Any,
    space: Space,
    queries: Bank,
    candidates: Bank,
    envelopes: Any,
    pairs: Pairs,
    are_ceilings: bool,
    top_k: TopK,
) -> None:
    """Give each pair its exact distance, or infinity if that is past its cutoff, and rank it.

    `envelopes` is None, or those of the queries and the candidates. With `are_ceilings`, the
    pairs' distances come in as upper bounds.
    """
    lanes = carve(space)
    count, seated, total = lane_count(lanes.zero), 0, len(pairs.queries)
    for lane in range(count):
        lanes.held_rows[lane] = lanes.held_columns[lane] = 0
    for pair in range(total):
        query, candidate = item(pairs.queries, pair), item(pairs.candidates, pair)
        known, limit = item(pairs.distances, pair), cutoff(top_k, query, candidate)
        pairs.distances[pair] = inf
        if are_ceilings:
            known, limit = 0.0, min(limit, known * top_k.stretch)
        if known <= limit:
            n, m = item(queries.lengths, query), item(candidates.lengths, candidate)
            lanes.limits[seated] = cost_of(rule, limit, n, m)
            lanes.heights[seated], lanes.widths[seated], lanes.pairs[seated] = n, m, pair
            lanes.row_starts[seated] = item(queries.starts, query)
            lanes.column_starts[seated] = item(candidates.starts, candidate)
            lanes.radii[seated] = max(item(queries.radii, query), item(candidates.radii, candidate))
            if envelopes is not None:
                a = pointer(queries.values, lanes.row_starts[seated])
                b = pointer(candidates.values, lanes.column_starts[seated])
                around_a = around(envelopes[0], query, n, or_one(lanes.channels))
                around_b = around(envelopes[1], candidate, m, or_one(lanes.channels))
                seated -= not _passes(rule, lanes, seated, a, b, around_a, around_b)
            seated += 1
        if seated < count and (pair < total - 1 or seated == 0):
            continue
        for lane in range(seated, count):  # Spare lanes copy the first, and are dead at once.
            lanes.heights[lane], lanes.widths[lane] = lanes.heights[0], lanes.widths[0]
            lanes.row_starts[lane] = lanes.row_starts[0]
            lanes.column_starts[lane] = lanes.column_starts[0]
            lanes.radii[lane], lanes.limits[lane] = lanes.radii[0], -1
        gather(lanes, queries.values, lanes.row_starts, lanes.heights, lanes.held_rows, lanes.rows)
        starts, held = lanes.column_starts, lanes.held_columns
        gather(lanes, candidates.values, starts, lanes.widths, held, lanes.columns)
        if envelopes is not None:
            sum_rests(lanes)
        solve(rule, lanes, top_k.stretch)
        for lane in range(seated):
            done, cost = lanes.pairs[lane], np.float64(lanes.costs[lane])
            distance = distance_of(rule, cost, lanes.heights[lane], lanes.widths[lane])
            pairs.distances[done] = distance
            offer(top_k, item(pairs.queries, done), item(pairs.candidates, done), distance)
        seated = 0
