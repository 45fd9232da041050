"""The nearest candidates so far, and the pairs that could still join them."""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from warpfold.kernels.compile import inline, kernel
from warpfold.kernels.elastic.rules import cost_of, distance_of
from warpfold.kernels.vector import bits, item, lane_count, like, load, lowest_bit, pointer

NO_NEIGHBOR = np.iinfo(np.int64).max


class TopK(NamedTuple):
    """A row for each query: its `k` nearest, then its `depth` nearest in each class.

    Lists are sorted by distance and then index. Where distances were rounded, a candidate may
    truly be nearer than another if it lies within `(distance + slack) * stretch` of that one.
    """

    distances: np.ndarray
    indices: np.ndarray
    k: int
    depth: int
    classes: np.ndarray  # of each candidate
    groups: np.ndarray  # of each candidate
    barred: np.ndarray  # for each query, the group that it may not pick from
    ceilings: np.ndarray  # for each query, a distance past which nothing is wanted
    slack: np.ndarray
    stretch: float


def empty_lists(n_queries: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    return fast_full((n_queries, size), inf), fast_full((n_queries, size), NO_NEIGHBOR)


def fast_full(shape: Any, value: float) -> np.ndarray:
    """`np.full`, in a third of the time that it takes for small arrays."""
    array = np.empty(shape, type(value))
    array.fill(value)
    return array


class Pairs(NamedTuple):
    """Pairs to evaluate. `distances` goes in as a lower bound, and comes out as the result."""

    queries: np.ndarray
    candidates: np.ndarray
    distances: np.ndarray

    @classmethod
    def room_for(cls, count: int) -> "Pairs":
        return cls(np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count))

    def part(self, which: slice | np.ndarray) -> "Pairs":
        return Pairs(self.queries[which], self.candidates[which], self.distances[which])


def join_pairs(*lists: Pairs) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*lists, strict=True)))


@inline
def _widened(top_k: TopK, query: int, worst: float) -> float:
    nearest = min(worst, item(top_k.ceilings, query))
    return (nearest + item(top_k.slack, query)) * top_k.stretch


@inline
def cutoff(top_k: TopK, query: int, candidate: int) -> float:
    """The distance past which this candidate cannot matter to this query."""
    row = pointer(top_k.distances, query * top_k.distances.shape[1])
    worst = row[top_k.k - 1] if top_k.k else inf
    if top_k.depth:
        end = top_k.k + (item(top_k.classes, candidate) + 1) * top_k.depth
        worst = max(worst, row[end - 1])
    return _widened(top_k, query, worst)


@inline
def loses_ties(top_k: TopK, query: int, candidate: int) -> bool:
    """Whether this candidate must be nearer than its cutoff, which earlier ones have set."""
    at = query * top_k.distances.shape[1] + top_k.k - 1
    class_at = at + (item(top_k.classes, candidate) + 1) * top_k.depth
    if not top_k.k or item(top_k.ceilings, query) < inf:
        return False
    return candidate > max(item(top_k.indices, at), item(top_k.indices, class_at))


@inline
def kth_distance(top_k: TopK, query: int) -> float:
    """The greatest distance at the end of any of this query's lists."""
    row = pointer(top_k.distances, query * top_k.distances.shape[1])
    worst = row[top_k.k - 1] if top_k.k else inf
    if top_k.depth:
        for last in range(top_k.k + top_k.depth - 1, top_k.distances.shape[1], top_k.depth):
            worst = max(worst, row[last])
    return worst


@inline
def loosest_cost(rule: Any, top_k: TopK, query: int) -> float:
    """The cost past which no candidate, of any class, can matter to this query."""
    return cost_of(rule, _widened(top_k, query, kth_distance(top_k, query)), 0, 0)


@inline
def _before(distance: float, index: int, other: float, others_index: int) -> bool:
    return distance < other or (distance == other and index < others_index)


@inline
def _insert(distances: Any, indices: Any, size: int, distance: float, index: int) -> None:
    at = size
    while at and _before(distance, index, distances[at - 1], indices[at - 1]):
        at -= 1
        if at + 1 < size:
            distances[at + 1], indices[at + 1] = distances[at], indices[at]
    if at < size:
        distances[at], indices[at] = distance, index


@inline
def offer(top_k: TopK, query: int, candidate: int, distance: float) -> None:
    """Put a candidate into the query's lists, if it is among the nearest so far."""
    at, size = query * top_k.distances.shape[1], top_k.k
    for _ in range(1 + (top_k.depth > 0)):  # The overall list, then that of its class.
        _insert(pointer(top_k.distances, at), pointer(top_k.indices, at), size, distance, candidate)
        at, size = at + size + item(top_k.classes, candidate) * top_k.depth, top_k.depth


@inline
def allowed(top_k: TopK, query: int, candidate: int) -> bool:
    groups = top_k.groups
    return candidate < len(groups) and item(groups, candidate) != item(top_k.barred, query)


@inline
def _is_listed(top_k: TopK, query: int, candidate: int) -> bool:
    row = pointer(top_k.indices, query * top_k.indices.shape[1])
    of_class, found = top_k.k + item(top_k.classes, candidate) * top_k.depth, False
    for place in range(top_k.k):
        found |= row[place] == candidate
    for place in range(of_class, of_class + top_k.depth):
        found |= row[place] == candidate
    return found


@kernel
def offer_all(top_k: TopK, pairs: Pairs) -> None:
    """Offer pairs that were measured elsewhere. One that the lists hold already is passed over."""
    for pair in range(len(pairs.queries)):
        query, candidate = pairs.queries[pair], pairs.candidates[pair]
        distance = pairs.distances[pair]
        if distance <= cutoff(top_k, query, candidate) and not _is_listed(top_k, query, candidate):
            offer(top_k, query, candidate, distance)


@kernel
def fill_cutoffs(top_k: TopK, pairs: Pairs, skips_listed: bool) -> None:
    """Set the pairs' distances to their cutoffs; or to -1, to skip those that the lists hold."""
    for pair in range(len(pairs.queries)):
        query, candidate = pairs.queries[pair], pairs.candidates[pair]
        is_skipped = skips_listed and _is_listed(top_k, query, candidate)
        pairs.distances[pair] = -1.0 if is_skipped else cutoff(top_k, query, candidate)


@kernel
def rank(rule: Any, costs: np.ndarray, top_k: TopK) -> None:
    """Offer a matrix of costs, with a row for each query."""
    template = load(costs, 0)
    for query in range(len(costs)):
        row = pointer(costs, query * costs.shape[1])
        limit = like(template, loosest_cost(rule, top_k, query))
        for block in range(0, costs.shape[1], lane_count(template)):
            near = bits(load(row, block) <= limit)
            while near:
                candidate = block + lowest_bit(near)
                cost = np.float64(row[candidate])
                if allowed(top_k, query, candidate) and cost <= cost_of(
                    rule, cutoff(top_k, query, candidate), 0, 0
                ):
                    offer(top_k, query, candidate, distance_of(rule, cost, 0, 0))
                    limit = like(template, loosest_cost(rule, top_k, query))
                near &= (near - 1) & bits(load(row, block) <= limit)


@kernel
def collect(rule: Any, bounds: np.ndarray, top_k: TopK, pairs: Pairs) -> int:
    """List the pairs whose cost, in a matrix, is within their cutoff; returns how many."""
    template, count = load(bounds, 0), 0
    for query in range(len(bounds)):
        row = pointer(bounds, query * bounds.shape[1])
        limit = like(template, loosest_cost(rule, top_k, query))
        for block in range(0, bounds.shape[1], lane_count(template)):
            near = bits(load(row, block) <= limit)
            while near:
                candidate = block + lowest_bit(near)
                near &= near - 1
                if allowed(top_k, query, candidate):
                    distance = distance_of(rule, np.float64(row[candidate]), 0, 0)
                    pairs.queries[count], pairs.candidates[count] = query, candidate
                    pairs.distances[count] = distance
                    count += distance <= cutoff(top_k, query, candidate)
    return count


@kernel
def mark_too_tight(
    guess: Any, guess_indices: Any, distances: Any, indices: Any, k: int, depth: int, failed: Any
) -> bool:
    """Mark the queries with a list that ends later than was estimated; returns whether any."""
    some = False
    for query in range(len(distances)):
        failed[query] = False
        for last in range(k - 1, distances.shape[1], max(depth, 1)):
            end = distances[query, last], indices[query, last]
            failed[query] |= _before(guess[query, last], guess_indices[query, last], end[0], end[1])
        some |= failed[query]
    return some


@kernel
def keep_contenders(rough: TopK, pairs: Pairs, scale: float, exact: TopK, tally: np.ndarray) -> int:
    """Keep the pairs that rounding leaves in doubt, each with an upper bound on its distance.

    `tally` comes in as -1 for a query that only needs to know its winner, and else as 0. Where
    that winner has no rival, it goes straight to `exact`.
    """
    kept = 0
    for pair in range(len(pairs.queries)):
        query, candidate = pairs.queries[pair], pairs.candidates[pair]
        distance = pairs.distances[pair]
        if distance <= cutoff(rough, query, candidate):
            pairs.queries[kept], pairs.candidates[kept] = query, candidate
            pairs.distances[kept] = (distance + rough.slack[query]) * rough.stretch / scale
            tally[query] += 1
            kept += 1
    count, kept = kept, 0
    for pair in range(count):
        query, candidate = pairs.queries[pair], pairs.candidates[pair]
        if tally[query] == 0:
            exact.indices[query, 0] = candidate
        else:
            pairs.queries[kept], pairs.candidates[kept] = query, candidate
            pairs.distances[kept] = pairs.distances[pair]
            kept += 1
    return kept
