"""Hydra's groups of competing kernels."""

from typing import Any

import numpy as np

from warpfold.kernels.compile import inline, kernel
from warpfold.kernels.features.convolution import TAPS, mix
from warpfold.kernels.vector import (
    LANES,
    item,
    like,
    load,
    maximum,
    minimum,
    multiply_add,
    select,
    store,
)

RIVALS = 8


@kernel
def pool_hydra(
    signal: np.ndarray,
    lengths: np.ndarray,
    dilations: np.ndarray,
    channels: np.ndarray,
    weights: np.ndarray,
    mixed: np.ndarray,
    responses: np.ndarray,
    out: np.ndarray,
) -> None:
    """For each group, sum each kernel's responses where it is highest; count where it is lowest.

    `weights` is `(n_groups, TAPS, RIVALS)`, each kernel summing to zero, and `dilations` has
    one entry per group. `mixed` is as for `pool_rocket`, `responses` holds `RIVALS` vectors,
    and `out` starts at zero.
    """
    length = load(lengths, 0)
    zero, one, never = like(length, 0), like(length, 1), like(length, np.inf)
    origin = 0
    for group in range(len(dilations)):
        if group == 0 or len(signal) > 1:
            origin = mix(signal, channels, group, mixed)
        step, first = dilations[group] * LANES, group * TAPS * RIVALS
        for time in range(signal.shape[1]):
            at = origin + time * LANES
            high, low = _respond(mixed, at, step, weights, first, responses, 0)
            other_high, other_low = _respond(mixed, at, step, weights, first, responses, 4)
            high, low = maximum(high, other_high), minimum(low, other_low)
            # Nobody wins beyond the end of a series, or where it is flat.
            playing = (like(length, time) < length) & (low < high)
            high, low = select(playing, high, never), select(playing, low, never)
            for rival in range(RIVALS):
                value = load(responses, rival * LANES)
                slot = 2 * (group * RIVALS + rival) * LANES
                store(out, slot, load(out, slot) + select(value == high, value, zero))
                store(out, slot + LANES, load(out, slot + LANES) + select(value == low, one, zero))


@inline
def _respond(
    mixed: Any, at: int, step: int, weights: Any, first: int, responses: Any, rival: int
) -> tuple[Any, Any]:
    """Store the responses of four kernels, which fill the registers; return their extremes."""
    # Weights sum to zero, so the middle value can come off: a flat stretch then gives exactly 0.
    middle = load(mixed, at)
    a = b = c = d = like(middle, 0)
    for tap in range(TAPS):
        if tap != 4:
            value = load(mixed, at + (tap - 4) * step) - middle
            weight = first + tap * RIVALS + rival
            a = multiply_add(value, like(a, item(weights, weight)), a)
            b = multiply_add(value, like(a, item(weights, weight + 1)), b)
            c = multiply_add(value, like(a, item(weights, weight + 2)), c)
            d = multiply_add(value, like(a, item(weights, weight + 3)), d)
    store(responses, rival * LANES, a)
    store(responses, (rival + 1) * LANES, b)
    store(responses, (rival + 2) * LANES, c)
    store(responses, (rival + 3) * LANES, d)
    return maximum(maximum(a, b), maximum(c, d)), minimum(minimum(a, b), minimum(c, d))
