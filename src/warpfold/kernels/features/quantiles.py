"""The quantiles of intervals, from one sort of each whole series.

They equal NumPy's in `features.quant` to the last bit, since stored trees split on them.
"""

from typing import Any, NamedTuple

import numpy as np

from warpfold.kernels.compile import inline, kernel
from warpfold.kernels.vector import item, pointer, store


class Plan(NamedTuple):
    """The intervals of one view. Sorted, they lie end to end in a scratch row."""

    owners: np.ndarray  # (length, n_layers): the interval of each sample in a layer, or a spare
    firsts: np.ndarray  # of each interval and the spare, in the scratch row
    widths: np.ndarray
    counts: np.ndarray  # of each interval's quantiles
    places: np.ndarray  # (n_intervals, 2): the first channel's column, and the next one's step
    lows: np.ndarray  # of each quantile in turn: its lower rank, in the scratch row
    shares: np.ndarray  # how far it lies towards the next


@kernel
def fill_quantiles(
    view: np.ndarray,
    order: np.ndarray,
    plan: Plan,
    ends: Any,
    scratch: Any,
    stack: Any,
    out: np.ndarray,
) -> None:
    """`order` sorts each channel of the `view`. Dealt out in it, each interval comes sorted."""
    n_series, n_channels, length = view.shape
    n_layers = plan.owners.shape[1]
    for row in range(n_series * n_channels):
        for interval in range(len(ends)):
            ends[interval] = plan.firsts[interval]
        for rank in range(length):
            time = item(order, row * length + rank)
            value = item(view, row * length + time)
            for layer in range(n_layers):
                interval = item(plan.owners, time * n_layers + layer)
                end = item(ends, interval)
                store(scratch, end, value)
                store(ends, interval, np.int32(end + 1))
        features, at = pointer(out, row // n_channels * out.shape[1]), 0
        for interval in range(len(plan.widths)):
            width, count = item(plan.widths, interval), item(plan.counts, interval)
            column = plan.places[interval, 0] + row % n_channels * plan.places[interval, 1]
            mean = np.float32(0)
            if count > 1:
                mean = _sum(
                    pointer(scratch, item(plan.firsts, interval)), width, stack
                ) / np.float32(width)
            for quantile in range(count):
                low, share = item(plan.lows, at + quantile), item(plan.shares, at + quantile)
                lower = item(scratch, low)
                value = lower + (item(scratch, low + (share > 0)) - lower) * share
                features[column + quantile] = value - mean if quantile % 2 else value
            at += count


@inline
def _sum(values: Any, count: int, stack: Any) -> Any:
    """Pairwise, as NumPy sums. Each row of `stack` has a right half's length and the left's sum."""
    depth = 0
    while True:
        while count > 128:
            stack[depth, 0], count = count - count // 16 * 8, count // 16 * 8
            depth += 1
        total, values = _short_sum(values, count), pointer(values, count)
        while depth and not stack[depth - 1, 0]:
            depth -= 1
            total += np.float32(stack[depth, 1])
        if not depth:
            return total
        count = int(stack[depth - 1, 0])
        stack[depth - 1, 0], stack[depth - 1, 1] = 0, total


@inline
def _short_sum(values: Any, count: int) -> Any:
    total, whole = np.float32(0), count // 8 * 8
    if whole:
        a, b, c, d = values[0], values[1], values[2], values[3]
        e, f, g, h = values[4], values[5], values[6], values[7]
        for at in range(8, whole, 8):
            a, b, c, d = a + values[at], b + values[at + 1], c + values[at + 2], d + values[at + 3]
            e, f = e + values[at + 4], f + values[at + 5]
            g, h = g + values[at + 6], h + values[at + 7]
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for at in range(whole, count):
        total += values[at]
    return total
