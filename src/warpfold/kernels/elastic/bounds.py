"""Lower bounds on DTW in float32: envelopes, sketches and LB_Keogh."""

from typing import Any, NamedTuple

import numpy as np

from warpfold.kernels.compile import inline, kernel
from warpfold.kernels.elastic.lanes import Bank, Lanes, interleave
from warpfold.kernels.rules import grow
from warpfold.kernels.vector import (
    VECTOR_BYTES,
    get,
    item,
    lane_count,
    lane_max,
    lane_min,
    lane_numbers,
    lane_sum,
    like,
    load,
    maximum,
    minimum,
    or_one,
    pointer,
    put,
    select,
    store,
)

# Float32 arrays end with this many spare values, so that whole vectors can be read and written.
SPARE = VECTOR_BYTES // 4
# Values are clamped here, far enough below the float32 limit for sums of squares to fit.
CLAMP = 2.0**40


class Envelope(NamedTuple):
    """The least and greatest values within `reach` of each sample.

    With a negative reach, they are those of the whole channel, and fill one vector.
    """

    lower: np.ndarray
    upper: np.ndarray
    reach: int


@inline
def outside(x: Any, low: Any, high: Any) -> Any:
    """The signed gap from x to the interval."""
    return x - minimum(maximum(x, low), high)


@kernel
def narrow(bank: Bank, centres: np.ndarray, scale: float, out: Any, extremes: np.ndarray) -> None:
    """Shift, scale and round series to float32, and find each channel's least and greatest."""
    model = load(out, 0)
    for index in range(len(bank.starts)):
        length = bank.lengths[index]
        for channel in range(len(centres)):
            start, centre = bank.starts[index] + channel * length, centres[channel]
            source, target = pointer(bank.values, start), pointer(out, start - bank.starts[0])
            for time in range(length):
                target[time] = minimum(maximum((source[time] - centre) * scale, -CLAMP), CLAMP)
            low = high = first = like(model, target[0])
            for time in range(0, length, SPARE):
                inside = lane_numbers(model) < like(model, length - time)
                x = select(inside, load(target, time), first)
                low, high = minimum(low, x), maximum(high, x)
            extremes[0, index, channel], extremes[1, index, channel] = lane_min(low), lane_max(high)


@kernel
def slide(values: np.ndarray, length: int, envelope: Envelope, work: np.ndarray) -> None:
    """Fill the envelope of rows of one length. Each pass widens running extremes fourfold."""
    reach, model = envelope.reach, load(values, 0)
    width, padded = 2 * reach + 1, pointer(work, 0)
    lows, highs = pointer(work, len(work) // 3), pointer(work, len(work) // 3 * 2)
    for start in range(0, len(values) - SPARE, length):
        for time in range(0, reach, SPARE):
            store(padded, time, like(model, item(values, start)))
        for time in range(0, length, SPARE):
            store(padded, reach + time, load(values, start + time))
        for time in range(reach + length, 2 * reach + length, SPARE):
            store(padded, time, like(model, item(values, start + length - 1)))
        span, low, high, low_out, high_out = 1, padded, padded, lows, highs
        while True:
            wider = min(4 * span, width)
            a, b, c = min(span, wider - span), min(2 * span, wider - span), wider - span
            if wider == width:
                low_out, high_out = pointer(envelope.lower, start), pointer(envelope.upper, start)
            for time in range(0, length + width - wider, SPARE):
                x = minimum(load(low, time), load(low, time + a))
                x = minimum(x, minimum(load(low, time + b), load(low, time + c)))
                y = maximum(load(high, time), load(high, time + a))
                y = maximum(y, maximum(load(high, time + b), load(high, time + c)))
                store(low_out, time, x)
                store(high_out, time, y)
            if wider == width:
                break
            span, low, high = wider, lows, highs


@kernel
def sketch(bank: Bank, inside: np.ndarray, span: int, weights: np.ndarray, out: np.ndarray) -> None:
    """Sketch each channel: its two ends, then evenly spaced sums of `span` samples of `inside`."""
    size = len(weights)
    for index in range(len(out)):
        length = bank.lengths[index]
        step = max(length - 2, 0) // max(size - 2, 1)
        for channel in range(out.shape[1] // size):
            start = bank.starts[index] + channel * length
            row = pointer(out, index * out.shape[1] + channel * size)
            row[0] = item(bank.values, start) * weights[0]
            row[1] = item(bank.values, start + length - 1) * weights[1]
            for segment in range(2, size):
                first = pointer(inside, start + 1 + (segment - 2) * step)
                total = np.float32(0)
                for time in range(min(span, step)):
                    total += first[time]
                row[segment] = total * item(weights, segment)


@inline
def around(envelope: Envelope, index: int, length: int, channels: int) -> tuple[Any, Any, int, int]:
    """One series' lower and upper envelope, and the steps between its samples and channels."""
    pace, size = (1, length) if envelope.reach >= 0 else (0, SPARE)
    start = index * channels * size
    return pointer(envelope.lower, start), pointer(envelope.upper, start), pace, size


@inline
def keogh(
    rule: Any, lanes: Lanes, own: Any, length: int, other: Any, first: Any, last: Any, shares: Any
) -> float:
    """LB_Keogh of the series at `own` against the envelope `other`, and each sample's share.

    The first and last cells lie on every path, so their exact costs replace those shares.
    """
    zero, channels = lanes.zero, or_one(lanes.channels)
    lower, upper, pace, size = other
    total = share = zero
    for time in range(0, length, lane_count(zero)):
        total, share = total + share, like(zero, -0.0)
        for channel in range(channels):
            at = channel * size + time * pace
            x = get(zero, pointer(own, channel * length + time), 0)
            low, high = get(zero, pointer(lower, at), 0), get(zero, pointer(upper, at), 0)
            share = grow(rule, share, outside(x, low, high))
        store(shares, time, share)
    inside = lane_numbers(zero) <= like(zero, (length - 1) & (lane_count(zero) - 1))
    bound = lane_sum(total + select(inside, share, zero))
    if length > 1:
        bound += (first - shares[0]) + (last - shares[length - 1])
        shares[length - 1] = last
    return bound


@inline
def sum_rests(lanes: Lanes) -> None:
    """Interleave the rows' shares of the bound, and sum for each row those after it."""
    zero, longest = lanes.zero, 0
    for lane in range(lane_count(zero)):
        lanes.starts[lane] = lane * lanes.longest
        longest = max(longest, lanes.heights[lane])
    interleave(zero, lanes.shares, lanes.starts, lanes.heights, lanes.rests, 1)
    rest = zero
    for time in range(longest - 1, -1, -1):
        share = get(zero, lanes.rests, time)
        put(lanes.rests, time, rest)
        rest = rest + share
