"""What the convolution kernels share. Each lane holds one series, so nothing crosses lanes.

A signal is a float32 `(n_channels, n_timepoints, LANES)` array, zero beyond each series' end,
and features are `(n_features, LANES)`.
"""

from typing import Any

import numpy as np

from warpfold.kernels.compile import inline, inner, kernel
from warpfold.kernels.vector import (
    LANES,
    REGISTER_BYTES,
    item,
    like,
    load,
    multiply_add,
    select,
    splat,
    store,
    tally,
)

TAPS = 9
LIMIT = 1e12  # On standardised values. It keeps sums, and their squares, finite in float32.
BELOW_ANY_BIAS = -1e30


@inner
def mix(signal: np.ndarray, channels: np.ndarray, row: int, mixed: np.ndarray) -> int:
    """Sum `channels[row]` (-1 ends it) into the middle of `mixed`; return where that starts."""
    size = signal.shape[1] * LANES
    origin = (len(mixed) - signal.shape[1]) // 2 * LANES
    for slot in range(channels.shape[1]):
        channel = channels[row, slot]
        if channel < 0:
            break
        for at in range(0, size, LANES):
            value = load(signal, channel * size + at)
            store(mixed, origin + at, value + load(mixed, origin + at) if slot else value)
    return origin


@inline
def add_where(mask: Any, total: Any, value: Any) -> Any:
    """`total`, plus `value` where `mask` holds. Only AVX-512 has a masked addition."""
    if REGISTER_BYTES == 64:
        return select(mask, total + value, total)
    return total + select(mask, value, like(value, 0))


@inline
def count_where(mask: Any, counts: Any, one: Any) -> Any:
    """`add_where` for integers and a `opaque_ones`."""
    return add_where(mask, counts, one) if REGISTER_BYTES == 64 else tally(counts, mask)


@inline
def opaque_ones(counts: Any, array: Any) -> Any:
    """Ones, given an array that is not empty. LLVM would widen each mask to add a constant one,
    which takes half as long again as AVX-512's masked addition."""
    return like(counts, min(len(array), 1))


@kernel
def project_one(features: np.ndarray, centre: np.ndarray, weights: np.ndarray, out: Any) -> None:
    """`project` for a lone series, in the same order."""
    n_outputs = weights.shape[1]
    for first in range(0, n_outputs, 2):  # Two sums at a time, so that neither waits.
        second, a, b = min(first + 1, n_outputs - 1), np.float32(0), np.float32(0)
        for feature in range(len(centre)):
            value = item(features, feature) - item(centre, feature)
            a = multiply_add(value, item(weights, feature * n_outputs + first), a)
            b = multiply_add(value, item(weights, feature * n_outputs + second), b)
        out[first], out[second] = a, b


@kernel
def project(features: Any, centre: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Add `weights.T @ (features - centre)` to `out`, in an order that no batch changes."""
    n_outputs = weights.shape[1]
    for feature in range(len(centre)):
        value = load(features, feature * LANES) - splat(item(centre, feature))
        for output in range(n_outputs):
            weight = splat(item(weights, feature * n_outputs + output))
            store(out, output * LANES, multiply_add(value, weight, load(out, output * LANES)))
