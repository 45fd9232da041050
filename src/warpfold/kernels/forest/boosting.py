"""One shallow tree of gradient boosting, with Newton's leaves (Chen and Guestrin 2016).

Its three arrays are as in `trees`. A node tries a bundle of features at a time, with the
values of one of its rows as their thresholds, so that no feature is ever sorted or binned.
"""

from typing import Any, NamedTuple

import numpy as np

from warpfold.kernels.compile import inner, kernel
from warpfold.kernels.forest.trees import best_lane, clear_of
from warpfold.kernels.vector import BUNDLE, divide, item, like, load_bundle, pointer, select


class Scratch(NamedTuple):
    """Space for one tree."""

    rows: np.ndarray  # int64: the sample, as the nodes have parted it
    spare: np.ndarray  # int64, as many
    spans: np.ndarray  # int64 (n_nodes, 2): each node's part of `rows`
    best: np.ndarray  # float32 (3, BUNDLE): each lane's best gain, threshold and bundle


@kernel
def grow(
    bundles: np.ndarray,
    sample: np.ndarray,
    slopes: np.ndarray,
    tried: np.ndarray,
    draws: np.ndarray,
    penalty: float,
    space: Scratch,
    feature: Any,
    value: Any,
    child: Any,
) -> int:
    """Grow a tree level by level on the rows of `sample`, and return its number of nodes.

    `slopes` has each row's negative gradient and its curvature. Each node tries the bundles
    `tried`, with the rows that its `draws` from [0, 1) pick. `len(draws)` is 2**depth - 1.
    """
    rows, spans = space.rows, space.spans
    for position in range(len(sample)):
        rows[position] = sample[position]
    spans[0, 0], spans[0, 1] = 0, len(sample)
    node, n_nodes, level_end, room = 0, 1, 1, len(draws)
    while node < n_nodes:
        if node == level_end:
            level_end, room = n_nodes, room // 2
        start, stop = spans[node, 0], spans[node, 1]
        gradient = curvature = 0.0
        for position in range(start, stop):
            gradient += slopes[rows[position], 0]
            curvature += slopes[rows[position], 1]
        feature[node], value[node], child[node] = -1, gradient / (curvature + penalty), 0
        if room and stop - start > 1:
            sums = gradient, curvature, penalty
            lane = _search(bundles, slopes, tried, draws[node], sums, space, start, stop)
            if space.best[0, lane] > gradient * value[node]:
                threshold, bundle = space.best[1, lane], int(space.best[2, lane])
                middle = _partition(bundles[bundle], lane, threshold, space, start, stop)
                feature[node], value[node], child[node] = bundle * BUNDLE + lane, threshold, n_nodes
                spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
                spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, stop
                n_nodes += 2
        node += 1
    return n_nodes


@inner
def _search(
    bundles: Any, slopes: Any, tried: Any, draws: Any, sums: Any, space: Any, start: int, stop: int
) -> int:
    """The lane of `space.best` whose split gains most; its gain is 0 if none parts the rows."""
    rows, pairs = space.rows, pointer(slopes, 0)
    zero = like(load_bundle(bundles, 0), 0)
    gradient, curvature, penalty = like(zero, sums[0]), like(zero, sums[1]), like(zero, sums[2])
    best = best_threshold = best_bundle = zero
    for at in range(len(tried)):
        values = pointer(bundles, tried[at] * bundles.shape[1] * BUNDLE)
        threshold = load_bundle(values, rows[start + int(draws[at] * (stop - start))] * BUNDLE)
        threshold = clear_of(threshold)
        right = weight = zero
        for position in range(start, stop):
            row = item(rows, position)
            above = load_bundle(values, row * BUNDLE) > threshold
            right = right + select(above, like(zero, pairs[2 * row]), zero)
            weight = weight + select(above, like(zero, pairs[2 * row + 1]), zero)
        left = gradient - right
        gain = divide(right * right, weight + penalty)
        gain = gain + divide(left * left, curvature - weight + penalty)
        better = (weight > zero) & (gain > best)
        best = select(better, gain, best)
        best_threshold = select(better, threshold, best_threshold)
        best_bundle = select(better, like(zero, tried[at]), best_bundle)
    return best_lane(space.best, best, best_threshold, best_bundle)


@inner
def _partition(values: Any, lane: int, threshold: float, space: Any, start: int, stop: int) -> int:
    """Move the rows above the threshold to the end, keeping both parts in order."""
    rows, middle, n_right = space.rows, start, 0
    for position in range(start, stop):
        row = rows[position]
        above = values[row, lane] > threshold
        rows[middle] = space.spare[n_right] = row
        middle, n_right = middle + 1 - above, n_right + above
    for position in range(n_right):
        rows[middle + position] = space.spare[position]
    return middle
