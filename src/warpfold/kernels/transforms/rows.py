"""Finding one channel of one series, and summarising it at any scale."""

import math
from typing import Any

import numpy as np
from numba.extending import intrinsic

from warpfold.kernels.compile import inline, inner
from warpfold.kernels.vector import Typed, item, like, vector_loader

# Fixed, so that sums are added in the same order on every processor.
LANES = 8
load_eight = vector_loader(LANES)


@intrinsic
def _lane(_: Any, vector: Any, index: Any) -> Typed:
    return vector.dtype(vector, index), lambda _, builder, __, args: builder.extract_element(*args)


@inline
def locate(offsets: np.ndarray, n_channels: int, series: int, channel: int) -> tuple[int, int]:
    """Where a channel of a series starts among the values, and its length."""
    length = offsets[series + 1] - offsets[series]
    return offsets[series] * n_channels + channel * length, length


@inline
def sums(
    values: np.ndarray, start: int, stop: int, scale: float, shift: float, mean: float
) -> tuple[float, float]:
    """The sum of `value * scale - shift - mean`, and the sum of its squares."""
    total = squares = 0.0
    tail = stop - (stop - start) % LANES
    if tail > start:
        totals = all_squares = like(load_eight(values, start), 0.0)
        for position in range(start, tail, LANES):
            lanes = load_eight(values, position)
            lanes = lanes * like(lanes, scale) - like(lanes, shift) - like(lanes, mean)
            totals, all_squares = totals + lanes, all_squares + lanes * lanes
        for lane in range(LANES):
            total, squares = total + _lane(totals, lane), squares + _lane(all_squares, lane)
    for position in range(tail, stop):
        value = item(values, position) * scale - shift - mean
        total, squares = total + value, squares + value * value
    return total, squares


@inner
def moments(values: np.ndarray, start: int, length: int) -> tuple[float, float, float, float]:
    """`scale, shift, mean, gain`, such that `(value * scale - shift - mean) * gain` is a z-score.

    `scale` is a power of two that keeps squares in range. `shift` is the first value, which
    removes a large offset exactly and gives a constant series a `gain` of exactly 0.
    """
    scale = 1.0
    while True:
        shift = item(values, start) * scale
        mean = sums(values, start, start + length, scale, shift, 0.0)[0] / length
        squares = sums(values, start, start + length, scale, shift, mean)[1]
        if scale != 1.0 or 2.0**-900 < squares < 2.0**900:
            return scale, shift, mean, math.sqrt(length / squares) if squares > 0 else 0.0
        # Tiny squares of large values mean a constant series, which any small scale suits.
        scale = 2.0**600 if squares < 1.0 and abs(shift) < 1.0 else 2.0**-600
