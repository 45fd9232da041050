"""Rules pairs out by aligning them in int16 or float32, which gives a lower bound cheaply.

Samples are scaled so that a pair's cutoff fills the range of int16, and rounded. Everything else
only lowers a cost: products are rounded down, sums stop at the top, and a difference that wraps
around shrinks. The rounded samples can raise a cost, but by no more than `Margin` allows.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from warpfold.kernels.compile import inline, inner, kernel
from warpfold.kernels.elastic.envelopes import Rounded
from warpfold.kernels.elastic.lanes import Lanes, Space, assign, fetch, lanes_in, make_space
from warpfold.kernels.elastic.rules import Weighted, cost_of, degree, distance_of, error_gain, price
from warpfold.kernels.elastic.sweep import sweep
from warpfold.kernels.elastic.tiles import is_set
from warpfold.kernels.elastic.top_k import Pairs, TopK, cutoff, loses_ties, offer
from warpfold.kernels.vector import LANES, bits, get, item, like, lowest_bit, or_one, pointer

# On longer paths, what each step loses to rounding adds up to too much of int16.
LONGEST_INT16 = 2048
# The greatest sample: where differences may not wrap around, and where float32 still has quarters.
_NO_WRAP, QUARTERS = 2.0**14 - 2, 2.0**21
_FULL, UNDERFLOW = 32000, 2.0**-80


def fits_int16(rule: Any, n_channels: int, longest: int) -> bool:
    """Weights span too wide a range for it, and norms across channels need roots."""
    return n_channels == 1 and longest <= LONGEST_INT16 and not isinstance(rule, Weighted)


def coarse_space(rule: Any, n_channels: int, longest: int, scale: float) -> Space:
    """Lanes for float32 series that are `scale` times the true ones."""
    is_int16 = fits_int16(rule, n_channels, longest)
    space = make_space(np.int16 if is_int16 else np.float32, n_channels, longest)
    # Two samples each move by half a unit in int16, and by two roundings of float32.
    error = 1.0 if not is_int16 else 1.5 if rule.power == 2 else 1.01
    return Space(*space[:5], np.zeros(2 * LANES, np.float32), scale, error)


class Margin(NamedTuple):
    """Bounds on the rounding errors of a pair, as far as its lengths n and m decide them."""

    n: int
    m: int
    steps: int  # more than the differences that any path adds up
    slack: float  # how far rounded samples move the root of a total, by Minkowski's inequality
    stretch: float  # how far float32 sums can move the total
    unit: float  # what int16 squares are multiplied by
    # The scale is the inverse of the greatest size, step and root of the cutoff, times these.
    by_size: float
    by_step: float
    by_cutoff: float


@inline
def _root(rule: Any, cost: float) -> float:
    return math.sqrt(cost) if degree(rule) == 2 else cost


@inner
def margin_of(rule: Any, n: int, m: int, channels: int, error: float, is_int16: bool) -> Margin:
    steps = (n + m) * channels
    slack, stretch = error * error_gain(rule, n, m) * _root(rule, steps), 1 + 2.0**-22 * (steps + 8)
    if not is_int16:
        return Margin(n, m, steps, slack, stretch, 1.0, 1 / QUARTERS, 0.0, 0.0)
    if degree(rule) < 2:
        by_cutoff = degree(rule) / (_FULL - slack)
        return Margin(n, m, steps, slack, stretch, 1.0, 1 / _NO_WRAP, 0.0, by_cutoff)
    # Wrapping is safe, but rules out less if a path can leap to where differences shrink again.
    by_cutoff = 1 / (256 * math.sqrt(min(_FULL, 64 * steps)))
    return Margin(n, m, steps, slack, stretch, 2.0**-16, 1 / QUARTERS, 1.25 / 2**15, by_cutoff)


@inline
def _scale_lane(
    rule: Any, lanes: Lanes, lane: int, margin: Margin, limit: float, size: float, step: float
) -> float:
    """Choose the lane's scale, and return the most that a pair within `limit` can total."""
    apart = limit * lanes.scale if degree(rule) else 0.0
    inverse = max(size * margin.by_size, step * margin.by_step, apart * margin.by_cutoff)
    scale = np.float32(1 / inverse)
    changed = scale != lanes.scales[lane]
    lanes.held_rows[lane] *= not changed
    lanes.held_columns[lane] *= not changed
    lanes.scales[lane], lanes.prices[lane] = scale, price(rule, np.float64(scale)) * margin.unit
    if not degree(rule):
        return cost_of(rule, limit, margin.n, margin.m)
    return price(rule, apart * scale + margin.slack) * (margin.unit * margin.stretch) + UNDERFLOW


@inline
def _bounds_in_lane(
    rule: Any, lanes: Lanes, lane: int, margin: Margin, is_int16: bool
) -> tuple[float, float]:
    """The distance in a finished lane: a lower bound, and what is very likely an upper one."""
    total = np.float64(lanes.costs[lane])
    if not degree(rule):
        distance = distance_of(rule, total, margin.n, margin.m)
        return distance, distance
    low = _root(rule, max(total - UNDERFLOW, 0.0) / (margin.stretch * margin.unit)) - margin.slack
    # A step loses half a unit on average, and errors of samples mostly cancel.
    high = _root(rule, (total + is_int16 * (margin.steps / 2 + 8)) * margin.stretch / margin.unit)
    scale = lanes.scales[lane] * lanes.scale
    return low / scale, (high + margin.slack / 8) / scale


@kernel
def sift(
    rule: Any,
    space: Space,
    queries: Rounded,
    candidates: Rounded,
    pairs: Pairs,
    top_k: TopK,
    out: Pairs,
    tighten: bool,
) -> int:
    """Copy to `out` the pairs that may be within their cutoffs, and return how many.

    If `tighten`, likely upper bounds go into `top_k` and tighten its cutoffs, which may then be
    too tight. Pairs leave with the cutoffs as their ceilings.
    """
    lanes, is_int16 = lanes_in(space), space.numbers.itemsize == 2
    channels, used, kept = or_one(lanes.channels), 0, 0
    margin = margin_of(rule, 1, 1, channels, lanes.error, is_int16)
    query_steps, candidate_steps = _steps_of(queries), _steps_of(candidates)
    total, top = len(pairs.queries), 32766 if is_int16 else 1e30
    for pair in range(total):
        query, candidate = item(pairs.queries, pair), item(pairs.candidates, pair)
        limit = cutoff(top_k, query, candidate)
        if item(pairs.distances, pair) <= limit:
            assign(lanes, used, queries.ragged, query, candidates.ragged, candidate)
            n, m = lanes.heights[used], lanes.widths[used]
            if n != margin.n or m != margin.m:
                margin = margin_of(rule, n, m, channels, lanes.error, is_int16)
            size = max(item(queries.sizes, query), item(candidates.sizes, candidate))
            step = max(item(query_steps, query), item(candidate_steps, candidate))
            most = _scale_lane(rule, lanes, used, margin, limit, size, step)
            if is_int16 and not degree(rule) and loses_ties(top_k, query, candidate):
                most -= 1e-4  # Costs that are counts often tie.
            if not most <= top:
                kept = _put(out, kept, query, candidate, 0.0)
            elif most >= 0:
                lanes.limits[used], lanes.pairs[used] = most, pair
                used += 1
        if used < LANES and (pair < total - 1 or used == 0):
            continue
        fetch(lanes, used, queries.ragged, candidates.ragged)
        sweep(rule, lanes, lanes.longest)
        if is_set(lanes.stop):
            return 0
        # Spare lanes have stale scales, so their totals mean nothing.
        finished = bits(get(lanes.zero, lanes.costs, 0) <= like(lanes.zero, top))
        finished &= (1 << used) - 1
        while finished:
            lane = lowest_bit(finished)
            finished &= finished - 1
            done, n, m = lanes.pairs[lane], lanes.heights[lane], lanes.widths[lane]
            query, candidate = item(pairs.queries, done), item(pairs.candidates, done)
            if n != margin.n or m != margin.m:
                margin = margin_of(rule, n, m, channels, lanes.error, is_int16)
            low, high = _bounds_in_lane(rule, lanes, lane, margin, is_int16)
            kept = _put(out, kept, query, candidate, low)
            if tighten:
                offer(top_k, query, candidate, high)
        used = 0
    count, kept = kept, 0
    for pair in range(count):
        query, candidate = item(out.queries, pair), item(out.candidates, pair)
        limit = cutoff(top_k, query, candidate)
        if item(out.distances, pair) <= limit:
            kept = _put(out, kept, query, candidate, limit)
    return kept


@inline
def _steps_of(series: Rounded) -> Any:
    return pointer(series.sizes, series.sizes.shape[1])


@inline
def _put(out: Pairs, at: int, query: int, candidate: int, distance: float) -> int:
    out.queries[at], out.candidates[at], out.distances[at] = query, candidate, distance
    return at + 1
