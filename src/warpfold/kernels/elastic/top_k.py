"""The nearest candidates so far, and the pairs that could still join them."""

from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from warpfold.kernels.compile import inline, kernel
from warpfold.kernels.rules import cost_of, distance_of
from warpfold.kernels.vector import bits, item, lane_count, like, load, lowest_bit, pointer, store

NOBODY = np.iinfo(np.int64).max


class TopK(NamedTuple):
    """A row for each query: its `k` nearest, then its `depth` nearest in each class.

    Lists are sorted by distance and then index. Distances that came through rounding stand
    within `(distance + slack) * stretch` of each other's true order.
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

    def fresh(self, k: int, slack: np.ndarray, stretch: float, ceilings: np.ndarray) -> "TopK":
        """Empty lists for the same queries and candidates."""
        distances, indices = empty_lists(len(slack), self.distances.shape[1] - self.k + k)
        return TopK(distances, indices, k, *self[3:7], ceilings, slack, stretch)


def empty_lists(n_queries: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    return np.full((n_queries, size), inf), np.full((n_queries, size), NOBODY)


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
def _loosest(rule: Any, top_k: TopK, query: int) -> float:
    """The cost past which no candidate, of any class, can matter to this query."""
    row = pointer(top_k.distances, query * top_k.distances.shape[1])
    worst = row[top_k.k - 1] if top_k.k else inf
    if top_k.depth:
        for last in range(top_k.k + top_k.depth - 1, top_k.distances.shape[1], top_k.depth):
            worst = max(worst, row[last])
    return cost_of(rule, _widened(top_k, query, worst), 0, 0)


@inline
def _insert(distances: Any, indices: Any, size: int, distance: float, index: int) -> None:
    at = size
    while at and (
        distance < distances[at - 1] or (distance == distances[at - 1] and index < indices[at - 1])
    ):
        at -= 1
        if at + 1 < size:
            distances[at + 1], indices[at + 1] = distances[at], indices[at]
    if at < size:
        distances[at], indices[at] = distance, index


@inline
def offer(top_k: TopK, query: int, candidate: int, distance: float) -> None:
    at, size = query * top_k.distances.shape[1], top_k.k
    for _ in range(1 + (top_k.depth > 0)):  # The overall list, then that of its class.
        _insert(pointer(top_k.distances, at), pointer(top_k.indices, at), size, distance, candidate)
        at, size = at + size + item(top_k.classes, candidate) * top_k.depth, top_k.depth


@inline
def _allowed(top_k: TopK, query: int, candidate: int) -> bool:
    groups = top_k.groups
    return candidate < len(groups) and item(groups, candidate) != item(top_k.barred, query)


@kernel
def rank(rule: Any, costs: np.ndarray, top_k: TopK) -> None:
    """Offer a matrix of costs, with a row for each query."""
    model = load(costs, 0)
    for query in range(len(costs)):
        row = pointer(costs, query * costs.shape[1])
        limit = like(model, _loosest(rule, top_k, query))
        for block in range(0, costs.shape[1], lane_count(model)):
            near = bits(load(row, block) <= limit)
            while near:
                candidate = block + lowest_bit(near)
                cost = np.float64(row[candidate])
                if _allowed(top_k, query, candidate) and cost <= cost_of(
                    rule, cutoff(top_k, query, candidate), 0, 0
                ):
                    offer(top_k, query, candidate, distance_of(rule, cost, 0, 0))
                    limit = like(model, _loosest(rule, top_k, query))
                near &= (near - 1) & bits(load(row, block) <= limit)


@kernel
def pick_seeds(guessed: TopK, bounds: np.ndarray, pairs: Pairs) -> int:
    """List the best guesses as pairs, once each, striking them from `bounds`; returns how many."""
    count = 0
    for query in range(len(bounds)):
        for slot in range(guessed.indices.shape[1]):
            candidate = guessed.indices[query, slot]
            if candidate != NOBODY and bounds[query, candidate] >= 0:
                bounds[query, candidate] = nan
                pairs.queries[count], pairs.candidates[count] = query, candidate
                pairs.distances[count] = 0
                count += 1
    return count


@kernel
def collect(rule: Any, bounds: np.ndarray, top_k: TopK, pairs: Pairs, count: int) -> int:
    """Add to the first `count` pairs all whose bound on the cost is within the cutoff."""
    model = load(bounds, 0)
    for query in range(len(bounds)):
        row = pointer(bounds, query * bounds.shape[1])
        limit = like(model, _loosest(rule, top_k, query))
        for block in range(0, bounds.shape[1], lane_count(model)):
            near = bits(load(row, block) <= limit)
            while near:
                candidate = block + lowest_bit(near)
                near &= near - 1
                if _allowed(top_k, query, candidate):
                    distance = distance_of(rule, np.float64(row[candidate]), 0, 0)
                    pairs.queries[count], pairs.candidates[count] = query, candidate
                    pairs.distances[count] = distance
                    count += distance <= cutoff(top_k, query, candidate)
    return count


@kernel
def arrange(pairs: Pairs, places: np.ndarray, spare: Pairs) -> None:
    """Sort each query's pairs into `len(places)` buckets by bound, so that lanes end together."""
    start, total = 0, len(pairs.queries)
    while start < total:
        query, count, top = item(pairs.queries, start), 0, 1e-300
        while start + count < total and item(pairs.queries, start + count) == query:
            store(spare.candidates, count, item(pairs.candidates, start + count))
            store(spare.distances, count, item(pairs.distances, start + count))
            top = max(top, item(spare.distances, count))
            count += 1
        for bucket in range(len(places)):
            places[bucket] = 0
        for pair in range(count):
            bucket = min(len(places) - 1, int(item(spare.distances, pair) * (len(places) / top)))
            spare.queries[pair] = bucket
            places[bucket] += 1
        for bucket in range(len(places)):
            places[bucket], start = start, start + places[bucket]
        for pair in range(count):
            place = pointer(places, item(spare.queries, pair))
            store(pairs.candidates, place[0], item(spare.candidates, pair))
            store(pairs.distances, place[0], item(spare.distances, pair))
            place[0] += 1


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
