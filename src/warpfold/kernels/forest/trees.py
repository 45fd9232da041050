"""Extremely randomised trees (Geurts et al. 2006), trying a bundle of features at a time.

A tree is three arrays. An inner node sends a row to `child`, or to `child + 1` if its `feature`
exceeds `value`. A leaf has the feature -1, and its prediction in `value`.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from warpfold.kernels.compile import inline, inner, kernel
from warpfold.kernels.vector import (
    BUNDLE,
    Typed,
    absolute,
    as_float,
    bits,
    divide,
    item,
    like,
    load_bundle,
    maximum,
    minimum,
    no_counts,
    pointer,
    select,
    store,
    tally,
)

_LOG = (1.4418793, -0.7088586, 0.4152228, -0.1934861, 0.0452545)  # log2(1 + x), from 0 to 1
_ROUNDING = 1e-6


class TreeData(NamedTuple):
    """What all trees of a forest learn from."""

    bundles: np.ndarray  # float32 (n_bundles, n_rows, BUNDLE)
    targets: np.ndarray  # float64; class numbers if `classify`
    classify: bool
    n_tries: int  # Bundles tried at each node.
    uniform: np.ndarray  # float32 random numbers in [0, 1)


class Workspace(NamedTuple):
    """Scratch space for one tree of n rows."""

    state: np.ndarray  # uint64 (1,): the seed
    rows: np.ndarray  # int64 (n,): the rows to learn from, sorted by target
    spare: np.ndarray  # int64 (n,)
    spans: np.ndarray  # int64 (2 * n, 2): each node's part of `rows`
    pending: np.ndarray  # int64 (n,)
    order: np.ndarray  # int64: every bundle once
    best: np.ndarray  # float32 (3, BUNDLE): each lane's best score, threshold and bundle


@kernel
def grow(training: TreeData, space: Workspace, feature: Any, value: Any, child: Any) -> int:
    """Grow a tree until its leaves are pure, and return its number of nodes."""
    rows, spans, pending, targets = space.rows, space.spans, space.pending, training.targets
    spans[0, 0], spans[0, 1], pending[0] = 0, len(rows), 0
    n_nodes = n_pending = 1
    while n_pending:
        n_pending -= 1
        node = pending[n_pending]
        start, stop = spans[node, 0], spans[node, 1]
        lane = -1
        if targets[rows[start]] != targets[rows[stop - 1]]:
            lane = _search(training, space, start, stop)
        if lane < 0:
            # Equal rows with unequal targets: across trees, a random one gives the average.
            feature[node], child[node] = -1, 0
            value[node] = targets[rows[start + _random_below(space.state, stop - start)]]
            continue
        threshold, bundle = space.best[1, lane], int(space.best[2, lane])
        middle = _partition(training.bundles, bundle, lane, threshold, space, start, stop)
        feature[node], value[node], child[node] = bundle * BUNDLE + lane, threshold, n_nodes
        spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
        spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, stop
        pending[n_pending], pending[n_pending + 1] = n_nodes, n_nodes + 1
        n_nodes, n_pending = n_nodes + 2, n_pending + 2
    return n_nodes


@inline
def _random_below(state: np.ndarray, bound: int) -> Any:
    """A random number below `bound`, from the high bits of Knuth's MMIX congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(state[0] >> np.uint64(33)) * bound >> 31


@inline
def _random_bundle(uniform: np.ndarray, state: np.ndarray) -> Any:
    return load_bundle(uniform, _random_below(state, len(uniform) - BUNDLE))


@inner
def _search(training: TreeData, space: Workspace, start: int, stop: int) -> int:
    """Try a random threshold on random features; return the best lane of `space.best`, or -1."""
    bundles, rows, order = training.bundles, space.rows, space.order
    no_split = like(load_bundle(bundles, 0), -np.inf)
    best = best_threshold = best_bundle = no_split
    ends, n_classes, targets = space.spare, 0, training.targets
    for position in range(start + 1, stop + 1 if training.classify else 0):
        ends[n_classes] = position
        n_classes += position == stop or targets[rows[position]] != targets[rows[position - 1]]
    for tried in range(len(order)):
        if tried >= training.n_tries and bits(best > no_split):
            break
        pick = tried + _random_below(space.state, len(order) - tried)
        bundle = order[pick]
        order[pick], order[tried] = order[tried], bundle
        values = pointer(bundles, bundle * bundles.shape[1] * BUNDLE)
        low, high = _range(values, rows, start, stop)
        threshold = low + (high - low) * _random_bundle(training.uniform, space.state)
        low = clear_of(low)
        threshold = select(threshold < high, maximum(threshold, low), low)
        if training.classify:
            score = _purity(values, rows, start, ends, n_classes, threshold)
        else:
            score = _explained(values, training.targets, rows, start, stop, threshold)
        # Ties are common in small nodes, and would all go to the first lane.
        score = score + _random_bundle(training.uniform, space.state) * like(score, 1e-4)
        better = (low < high) & (score > best)
        best = select(better, score, best)
        best_threshold = select(better, threshold, best_threshold)
        best_bundle = select(better, like(score, bundle), best_bundle)
    winner = best_lane(space.best, best, best_threshold, best_bundle)
    return winner if bits(best > no_split) else -1


@inline
def clear_of(value: Any) -> Any:
    """A little more than this feature, in standard units, so that no split turns on rounding."""
    return value + (absolute(value) + like(value, 1)) * like(value, _ROUNDING)


@inline
def best_lane(splits: Any, scores: Any, thresholds: Any, bundles: Any) -> int:
    """Write each lane's split into the three rows of `splits`, and say which scores highest."""
    store(splits, 0, scores)
    store(splits, BUNDLE, thresholds)
    store(splits, 2 * BUNDLE, bundles)
    winner = 0
    for lane in range(BUNDLE):
        if splits[0, lane] > splits[0, winner]:
            winner = lane
    return winner


@inline
def _range(values: Any, rows: Any, start: int, stop: int) -> tuple[Any, Any]:
    """From both ends at once, so that no minimum waits for the last."""
    low = high = other_low = other_high = load_bundle(
        values, item(rows, (start + stop) // 2) * BUNDLE
    )
    for step in range((stop - start) // 2):
        a = load_bundle(values, item(rows, start + step) * BUNDLE)
        b = load_bundle(values, item(rows, stop - 1 - step) * BUNDLE)
        low, high = minimum(low, a), maximum(high, a)
        other_low, other_high = minimum(other_low, b), maximum(other_high, b)
    return minimum(low, other_low), maximum(high, other_high)


@inline
def _purity(values: Any, rows: Any, start: int, ends: Any, n_classes: int, threshold: Any) -> Any:
    """Minus the entropy of the classes on both sides, weighted by their sizes."""
    score, n_right, first = like(threshold, 0), no_counts(threshold), start
    for label in range(n_classes):
        right, stop = no_counts(score), item(ends, label)
        for position in range(first, stop):
            right = tally(right, load_bundle(values, item(rows, position) * BUNDLE) > threshold)
        n_right = n_right + right
        if stop > first + 1:
            score = score + _both_sides(right, stop - first)
        first = stop
    return score - _both_sides(n_right, first - start)


@inline
def _both_sides(right: Any, total: int) -> Any:
    return _n_log_n(as_float(right)) + _n_log_n(as_float(like(right, total) - right))


@inline
def _n_log_n(n: Any) -> Any:
    """To base 2, by a polynomial that errs by under 2e-5 of n. A table would take far longer."""
    exponent, x = _split_float(n)
    tail = like(n, _LOG[2]) + x * (like(n, _LOG[3]) + x * like(n, _LOG[4]))
    return n * (exponent + x * (like(n, _LOG[0]) + x * (like(n, _LOG[1]) + x * tail)))


@intrinsic
def _split_float(_: Any, value: Any) -> Typed:
    """The whole number e and the fraction x for which float32 lanes are `2**e * (1 + x)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, whole = arguments[0].type, ir.VectorType(ir.IntType(32), value.count)
        word = builder.bitcast(arguments[0], whole)
        exponent = builder.sub(builder.lshr(word, whole(23)), whole(127))
        mantissa = builder.or_(builder.and_(word, whole(2**23 - 1)), whole(127 << 23))
        fraction = builder.fsub(builder.bitcast(mantissa, floats), floats(1.0))
        parts = [builder.sitofp(exponent, floats), fraction]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(value, 2)(value), generate


@inline
def _explained(values: Any, targets: Any, rows: Any, start: int, stop: int, threshold: Any) -> Any:
    """The sum of squares between both sides, in units of the node's range of targets."""
    lowest = targets[rows[start]]
    scale = 1 / (targets[rows[stop - 1]] - lowest)
    zero = like(threshold, 0)
    right, counts, total = zero, no_counts(zero), 0.0
    for position in range(start, stop):
        row = item(rows, position)
        target = (item(targets, row) - lowest) * scale
        above = load_bundle(values, row * BUNDLE) > threshold
        right, counts = right + select(above, like(zero, target), zero), tally(counts, above)
        total += target
    n, n_right = like(zero, stop - start), as_float(counts)
    excess = right - n_right * like(zero, total / (stop - start))
    return divide(excess * excess * n, n_right * (n - n_right))


@inner
def _partition(
    bundles: Any, bundle: int, lane: int, threshold: float, space: Any, start: int, stop: int
) -> int:
    """Move the rows above the threshold to the end, keeping both parts sorted by target."""
    rows, middle, n_right = space.rows, start, 0
    for position in range(start, stop):
        row = rows[position]
        above = bundles[bundle, row, lane] > threshold
        rows[middle] = space.spare[n_right] = row
        middle, n_right = middle + 1 - above, n_right + above
    for position in range(n_right):
        rows[middle + position] = space.spare[position]
    return middle


@kernel
def descend(
    X: np.ndarray, starts: Any, roots: Any, feature: Any, value: Any, child: Any, out: Any
) -> None:
    """Write each tree's prediction for each row, which begins at its start in the flat X."""
    for tree in range(len(roots)):
        for row in range(len(starts)):
            node, case = roots[tree], pointer(X, starts[row])
            while feature[node] >= 0:
                node = child[node] + (case[feature[node]] > value[node])
            out[row, tree] = value[node]
