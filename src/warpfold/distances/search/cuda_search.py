"""One batch of queries among candidates that are on a GPU.

The card bounds every pair, and sifts in float32 those that the cutoffs leave. That only rules pairs
out. The few that remain are aligned in float64, and ranked on the host, by the CPU's own code.
Seeds set the first cutoffs, and then ever larger shares of the candidates tighten them.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from warpfold.distances.search.rounding import MOST_SCALING, middles
from warpfold.kernels.cuda import screen
from warpfold.kernels.cuda.card import Card
from warpfold.kernels.cuda.resident import Resident, Sweeper, Units, padded
from warpfold.kernels.cuda.specialise import specialise
from warpfold.kernels.elastic.coarse import QUARTERS, UNDERFLOW, margin_of
from warpfold.kernels.elastic.lanes import Ragged
from warpfold.kernels.elastic.rules import Absolute, Squared, degree, dtw_below, error_gain
from warpfold.kernels.elastic.top_k import (
    NO_NEIGHBOR,
    Pairs,
    TopK,
    empty_lists,
    fill_cutoffs,
    join_pairs,
    offer_all,
)

MOST_SEEDS, FEWEST_IN_ROUND = 64, 512


def units_of(series: Ragged, channels: int) -> Units:
    """Units that leave most of these series far from being clamped, whatever a few may hold."""
    centres, some = (
        middles(series, channels),
        series.part(slice(None, None, len(series.starts) // 32 + 1)),
    )
    blocks = (series.values[start:][: n * channels] for start, n in zip(*some[1:3], strict=True))
    with np.errstate(over="ignore"):
        sizes = sorted(abs(block.reshape(channels, -1).T - centres).max() for block in blocks)
    size = float(sizes[len(sizes) * 3 // 4] or sizes[-1] or 1)
    is_trusted = 2.0**-MOST_SCALING < size < 2.0**MOST_SCALING
    return Units(centres, QUARTERS / 8 / size if is_trusted else 1.0, is_trusted)


class Part:
    """Some candidates on the card, with what searches among them keep from batch to batch."""

    def __init__(
        self, card: Card, rule: Any, candidates: Ragged, units: Units, columns: slice
    ) -> None:
        self.card, self.rule, self.columns = card, rule, columns
        self.series = Resident(card, candidates.part(columns), units, are_queries=False)
        self.sketches: dict[Any, Any] = {}
        self._room: tuple[Any, Any, Pairs] | None = None

    def room(self, size: int) -> tuple[Any, Any, Pairs]:
        """For the guess, the bound and the listing of so many pairs."""
        if self._room is None or len(self._room[0]) < size:
            self._room = None
            guesses, bounds = (self.card.empty(size, np.float32) for _ in range(2))
            self._room = guesses, bounds, self.card.room_for(size, np.float32)
        return self._room

    def block(self, queries: Resident, rows: slice, is_mirrored: bool) -> Any:
        """The flat distances of these rows, on the card."""
        card, count = self.card, len(queries) * len(self.series)
        pairs, first = card.room_for(count, np.float64), rows.start - self.columns.start
        listing = first, len(self.series), is_mirrored, pairs
        card.launch(specialise(screen.list_all), card.blocks_for(count), *listing)
        Sweeper(self.rule, np.float64, queries, self.series).on_card(pairs, count)
        return pairs.distances


class Search:
    """One batch of queries among one part of the candidates."""

    def __init__(self, queries: Resident, part: Part, top_k: TopK) -> None:
        self.card, self.rule, self.queries, self.part = part.card, part.rule, queries, part
        self.top_k, self.first, others = top_k, part.columns.start, part.series
        self.sift = Sweeper(self.rule, np.float32, queries, others)
        self.settle = Sweeper(self.rule, np.float64, queries, others)
        self.shortest = int(min(queries.lengths.min(), others.lengths.min()))
        self.longest = int(max(queries.lengths.max(), others.lengths.max()))
        self.width, self.classes = (
            padded(len(others)),
            top_k.classes[part.columns] * (top_k.depth > 0),
        )
        self.guesses, self.bounds, self.listed = part.room(padded(len(queries)) * self.width)
        self.barring = self.card.upload(top_k.groups[part.columns]), self.card.upload(top_k.barred)

    def run(self) -> Pairs:
        """Fill the lists; returns the pairs that could have entered them, other than the seeds."""
        self._scan()
        if self.top_k.k:
            self._rank(self._seeds())
        return join_pairs(*(self._rank(self._sifted(chosen)) for chosen in self._rounds()))

    def _scan(self) -> None:
        card, others, channels = self.card, self.part.series, self.queries.channels
        plain, weight = dtw_below(self.rule, self.longest)
        radius = int(max(self.queries.radii.max(), others.radii.max()))
        radius = min(radius + self.longest - self.shortest, self.longest)
        # The wider the band, the smoother its envelope, and the less a long segment loses.
        span = max(1, round(1.5 * radius ** (1 / 3)))
        features = (2 + max(0, self.shortest - 2) // span) * channels
        # A lone sample is both ends, and counts once.
        key = radius, span, float(self.shortest > 1), span ** (1 / plain.power - 1)

        def sketch(series: Resident) -> Any:
            out = card.empty((3, features, padded(len(series))), np.float32)
            blocks = card.blocks_for(out.size // 3)
            card.launch(specialise(screen.sketch), blocks, series.rounded, channels, *key, out)
            return out.reshape(out.size)

        if (features, key) not in self.part.sketches:
            self.part.sketches = {(features, key): sketch(others)}
        sides = sketch(self.queries), self.part.sketches[features, key]
        blocks = card.blocks_for(len(self.queries) * self.width // screen.FEW**2)
        outs = math.sqrt(weight), self.guesses, self.bounds
        card.launch(
            specialise(screen.scan, plain.__class__), blocks, plain, features, *sides, *outs
        )

    def _seeds(self) -> Pairs:
        """Enough to fill every list: of the best guess in each bucket, the nearest in float32."""
        card, top_k, count = self.card, self.top_k, len(self.classes)
        sizes = np.bincount(self.classes)
        wanted = max(2 * top_k.k, min(MOST_SEEDS, count // MOST_SEEDS))
        steps = np.minimum(np.maximum(-(-wanted * sizes // count), 2 * top_k.depth), sizes)
        stops = np.cumsum(sizes)
        starts = (stops - sizes - np.cumsum(steps) + steps).repeat(steps) + np.arange(steps.sum())
        buckets = card.upload(np.column_stack([starts, stops.repeat(steps), steps.repeat(steps)]))
        order, total = np.argsort(self.classes, kind="stable"), len(self.queries) * len(starts)
        choice = self.guesses, self.width, card.upload(order, np.int32), buckets, *self.barring
        card.launch(specialise(screen.pick_seeds), card.blocks_for(total), *choice, self.listed)
        self.sift.on_card(self.listed, total)
        seeds = self._fetched(self.listed, total)
        distances, indices = empty_lists(*top_k.distances.shape)
        estimated = top_k._replace(distances=distances, indices=indices)
        offer_all(estimated, seeds.part(seeds.distances < np.inf))
        queries, places = np.nonzero(estimated.indices != NO_NEIGHBOR)
        chosen = estimated.indices[queries, places]
        return Pairs(queries.astype(np.int32), chosen.astype(np.int32), np.empty(len(chosen)))

    def _rounds(self) -> list[np.ndarray]:
        """The candidates, dealt out in runs of 32 to rounds that grow eightfold."""
        numbers, rounds = np.arange(len(self.classes)), []
        while self.top_k.k and len(numbers) >= 8 * FEWEST_IN_ROUND:
            is_earlier = np.arange(len(numbers)) // 32 % 8 == 0
            rounds.append(numbers[~is_earlier])
            numbers = numbers[is_earlier]
        return [numbers, *rounds[::-1]]

    def _sifted(self, chosen: np.ndarray) -> Pairs:
        """The pairs of these candidates that neither their bound nor float32 can rule out."""
        card, count = self.card, self.card.upload(np.zeros(1, np.int64))
        choice = card.upload(chosen, np.int32), self._classes_on_card, *self.barring
        listing = self.bounds, self.width, *choice, card.upload(self._limits()), self.listed, count
        blocks = card.blocks_for(len(self.queries) * len(chosen))
        card.launch(specialise(screen.list_within), blocks, *listing)
        total = int(card.download(count)[0])
        self.sift.on_card(self.listed, total)
        kept, count = card.room_for(max(total, 1), np.float32), card.upload(np.zeros(1, np.int64))
        keeping = self.listed, total, kept, count
        card.launch(specialise(screen.keep_finished), card.blocks_for(total), *keeping)
        return self._fetched(kept, int(card.download(count)[0]))

    @cached_property
    def _classes_on_card(self) -> Any:
        return self.card.upload(self.classes, np.int32)

    def _limits(self) -> np.ndarray:
        """For each query and class, the most that a pair within its cutoff measures in float32."""
        rule, shape = self.rule, (len(self.queries), self.classes.max() + 1)
        members = np.zeros(shape[1], np.int32)
        members[self.classes] = self.first + np.arange(len(self.classes))
        queries, classes = np.indices(shape, np.int32).reshape(2, -1)
        pairs = Pairs(queries, members[classes], np.empty(len(queries)))
        fill_cutoffs(self.top_k, pairs, False)
        limits = pairs.distances.reshape(shape) + (0 if self.queries.units.is_trusted else np.inf)
        # The longest series take the most steps, and the shortest have the greatest weights.
        error = error_gain(rule, self.shortest, self.shortest)
        plain = Squared() if rule.power == 2 else Absolute()
        margin = margin_of(plain, self.longest, self.longest, self.queries.channels, error, False)
        with np.errstate(over="ignore"):
            if degree(rule):
                limits = limits * self.queries.units.scale + margin.slack + math.sqrt(UNDERFLOW)
            return (limits * margin.stretch).astype(np.float32)

    def _fetched(self, pairs: Pairs, count: int) -> Pairs:
        if not count:
            return Pairs.room_for(0)
        queries, candidates, distances = (self.card.download(field[:count]) for field in pairs)
        return Pairs(queries, candidates + self.first, distances.astype(np.float64))

    def _rank(self, pairs: Pairs) -> Pairs:
        """Give these pairs their exact distances, and their places in the lists."""
        fill_cutoffs(self.top_k, pairs, True)
        distances = self.settle(pairs._replace(candidates=pairs.candidates - self.first)).distances
        pairs = pairs._replace(distances=distances)
        offer_all(self.top_k, pairs)
        return pairs
