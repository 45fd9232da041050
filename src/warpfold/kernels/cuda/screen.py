"""All that a GPU does around the sweep: laying series out, bounding pairs, and listing them.

Sketches and their bounds are those of `distances.search.sketches`. Every kernel strides over its
work, so it is right for any number of threads.
"""

from math import inf
from typing import Any

import numpy as np
from numba import cuda

from warpfold.kernels.cuda.operations import read, uint32, write
from warpfold.kernels.cuda.sweep import Packed
from warpfold.kernels.elastic.coarse import QUARTERS
from warpfold.kernels.elastic.rules import distance_of, grow
from warpfold.kernels.elastic.top_k import Pairs

# `specialise` sets this for each kernel.
REAL: Any = np.float32

# The planes of a sketch, and how many series a thread takes from each side.
MEANS, LOWS, HIGHS = range(3)
FEW = 4
WARP = 32


def pack(
    values: Any, starts: Any, slots: Any, exact: Packed, centres: Any, scale: float, rounded: Any
) -> None:
    """Fill each series' slot in `exact`, and in `rounded` with its shifted and scaled copy.

    Clamping only brings samples closer, so distances between the copies stay lower bounds.
    """
    channels = len(centres)
    for series in range(cuda.blockIdx.x, len(starts), cuda.gridDim.x):
        length = exact.lengths[series]
        for at in range(slots[series] + cuda.threadIdx.x, slots[series + 1], cuda.blockDim.x):
            time, channel = divmod(at - exact.starts[series], channels)
            value = near = 0.0
            if 0 <= time < length:
                value = values[starts[series] + channel * length + time]
                near = min(max((value - centres[channel]) * scale, -QUARTERS), QUARTERS)
            exact.values[at], rounded[at] = value, near


def sketch(
    series: Packed, channels: int, radius: int, span: int, ends: float, weight: float, out: Any
) -> None:
    """Fill `out`, `(plane, feature, series)`, with both ends and the sums of each segment.

    A segment may be no longer than the band is wide.
    """
    _, features, width = out.shape
    for job in range(cuda.grid(1), features * width, cuda.gridsize(1)):
        feature, place = divmod(job, width)
        index, (segment, channel) = min(place, len(series.starts) - 1), divmod(feature, channels)
        start, length = series.starts[index] + channel, series.lengths[index]
        if segment < 2:
            value = series.values[start + segment * (length - 1) * channels]
            mean = low = high = value * (ends if segment else 1.0)
        else:
            first, mean, low, high = 1 + (segment - 2) * span, 0.0, 0.0, 0.0
            # All of the segment's windows hold this core.
            side, begin, end = (series.values, start, channels, length), first + span - 1, first + 1
            core = _extremes(side, begin - radius, end + radius, (REAL(inf), REAL(-inf)))
            for time in range(first, first + span):
                found = _extremes(side, time - radius, begin - radius, core)
                found = _extremes(side, end + radius, time + radius + 1, found)
                mean += np.float64(series.values[start + time * channels]) * weight
                low, high = (
                    low + np.float64(found[0]) * weight,
                    high + np.float64(found[1]) * weight,
                )
        out[MEANS, feature, place] = mean
        out[LOWS, feature, place], out[HIGHS, feature, place] = low, high


def _extremes(side: tuple[Any, ...], first: int, stop: int, found: Any) -> tuple[Any, Any]:
    (values, start, channels, length), (low, high) = side, found
    for time in range(max(first, 0), min(stop, length)):
        value = values[start + time * channels]
        low, high = min(low, value), max(high, value)
    return low, high


def scan(
    rule: Any, features: int, ours: Any, theirs: Any, factor: float, guesses: Any, bounds: Any
) -> None:
    """From flat sketches, a guess and a lower bound on the distance for every pair, by query.

    Each thread takes a few of either side, and neighbouring warps take the same candidates.
    """
    a, b = cuda.local.array(12, REAL), cuda.local.array(12, REAL)
    sums, quad = cuda.local.array((3, FEW, FEW), REAL), cuda.local.array(FEW, REAL)
    height, width = len(ours) // (3 * features), len(theirs) // (3 * features)
    for job in range(
        cuda.grid(1), height // FEW * -(-width // (FEW * WARP)) * WARP, cuda.gridsize(1)
    ):
        block, query = divmod(job // WARP * FEW, height)
        candidate = (block * WARP + job % WARP) * FEW
        if candidate >= width:
            continue
        for i in range(FEW):
            for j in range(FEW):
                sums[0, i, j] = sums[1, i, j] = sums[2, i, j] = 0
        for feature in range(features):
            for plane in range(3):
                read(a, plane * FEW, ours, (plane * features + feature) * height + query)
                read(b, plane * FEW, theirs, (plane * features + feature) * width + candidate)
            for i in range(FEW):
                for j in range(FEW):
                    sums[0, i, j] = grow(rule, sums[0, i, j], a[i] - b[j])
                    sums[1, i, j] = grow(rule, sums[1, i, j], _outside(a[i], b, j))
                    sums[2, i, j] = grow(rule, sums[2, i, j], _outside(b[j], a, i))
        for i in range(FEW):
            for j in range(FEW):
                quad[j] = sums[0, i, j]
            write(guesses, (query + i) * width + candidate, quad, 0)
            for j in range(FEW):
                quad[j] = distance_of(rule, max(sums[1, i, j], sums[2, i, j]), 0, 0) * factor
            write(bounds, (query + i) * width + candidate, quad, 0)


def _outside(value: Any, sketches: Any, at: int) -> Any:
    return value - min(max(value, sketches[LOWS * FEW + at]), sketches[HIGHS * FEW + at])


def pick_seeds(
    guesses: Any, width: int, order: Any, buckets: Any, groups: Any, barred: Any, seeds: Pairs
) -> None:
    """Pair each query with the best guess in each bucket, which is a slice of `order`."""
    for job in range(cuda.grid(1), len(barred) * len(buckets), cuda.gridsize(1)):
        query, bucket = divmod(job, len(buckets))
        best, chosen = REAL(inf), -1
        for at in range(buckets[bucket, 0], buckets[bucket, 1], buckets[bucket, 2]):
            candidate = uint32(order[uint32(at)])
            guess = guesses[np.uint64(query * width + candidate)]
            if guess < best and groups[candidate] != barred[query]:
                best, chosen = guess, candidate
        _put(seeds, job, query, max(chosen, 0), inf if chosen >= 0 else -1.0)


def list_within(
    bounds: Any,
    width: int,
    chosen: Any,
    classes: Any,
    groups: Any,
    barred: Any,
    limits: Any,
    out: Pairs,
    count: Any,
) -> None:
    """List the `chosen` candidates whose bound is within a query's limit for their class."""
    size = uint32(len(chosen))
    for job in range(cuda.grid(1), len(barred) * len(chosen), cuda.gridsize(1)):
        query = uint32(uint32(job) // size)
        candidate = uint32(chosen[uint32(job - query * size)])
        limit = limits[query, uint32(classes[candidate])]
        is_within = bounds[np.uint64(query * width + candidate)] <= limit
        if is_within and groups[candidate] != barred[query]:
            _put(out, cuda.atomic.add(count, 0, 1), query, candidate, limit)


def list_all(first: int, width: int, is_mirrored: bool, out: Pairs) -> None:
    """List whole rows of a matrix. If it is mirrored, skip those up to the diagonal."""
    for job in range(cuda.grid(1), len(out.queries), cuda.gridsize(1)):
        query, candidate = divmod(job, width)
        is_skipped = is_mirrored and candidate <= first + query
        _put(out, job, query, candidate, -1.0 if is_skipped else inf)


def keep_finished(pairs: Pairs, total: int, out: Pairs, count: Any) -> None:
    for pair in range(cuda.grid(1), total, cuda.gridsize(1)):
        if pairs.distances[pair] < inf:
            at = cuda.atomic.add(count, 0, 1)
            _put(out, at, pairs.queries[pair], pairs.candidates[pair], pairs.distances[pair])


def _put(out: Pairs, at: int, query: int, candidate: int, distance: float) -> None:
    out.queries[at], out.candidates[at], out.distances[at] = query, candidate, distance
