"""Exact elastic search, as a cascade of lower bounds (Rakthanmanon et al. 2012).

The best guesses of `Sketches` are aligned first, and set each query's cutoffs. Other pairs must
pass `screen` and then `sift`, each dearer and tighter than the last, before they are aligned.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.distances.search.index import Index, Wanted
from warpfold.distances.search.rounding import Rounding
from warpfold.distances.search.sketches import Sketches
from warpfold.kernels.devices import check_device
from warpfold.kernels.elastic.coarse import coarse_space, fits_int16, sift
from warpfold.kernels.elastic.envelopes import Rounded
from warpfold.kernels.elastic.evaluate import MANY_CELLS, call_interruptibly, evaluate
from warpfold.kernels.elastic.lanes import STRIP, Ragged, Space, make_space
from warpfold.kernels.elastic.listing import BUCKETS, list_all, pick_seeds
from warpfold.kernels.elastic.rules import dtw_below
from warpfold.kernels.elastic.screen import SCRATCH, screen
from warpfold.kernels.elastic.top_k import Pairs, TopK, empty_lists, join_pairs, mark_too_tight
from warpfold.kernels.threads import run
from warpfold.kernels.vector import LANES

# From this length on, a pair or two do not get a whole vector's worth of memory.
VERY_LONG = 2**14


def _cells(space: Space, n_pairs: int, a: Ragged, b: Ragged) -> int:
    """The most cells that each lane computes."""
    rows = (n_pairs // len(space.width) + 1) * space.longest
    if rows * space.longest < MANY_CELLS:
        return rows * space.longest
    radius, shortest = max(a.radii.max(), b.radii.max()), min(a.lengths.min(), b.lengths.min())
    return rows * min(space.longest, int(2 * (radius + space.longest - shortest)) + STRIP)


def _aligner(
    rule: Any, queries: Ragged, candidates: Ragged, channels: int, longest: int
) -> Callable[..., None]:
    """A function that calls `evaluate` on pairs of these series, for one thread."""
    kept = make_space(queries.values.dtype, channels, longest) if longest < VERY_LONG else None

    def align(pairs: Pairs, top_k: TopK, are_ceilings: bool = False) -> None:
        if count := len(pairs.queries):
            space = kept or make_space(queries.values.dtype, channels, longest, int(count <= 2))
            cells = _cells(space, count, queries, candidates)
            call_interruptibly(
                evaluate, cells, rule, space, queries, candidates, pairs, are_ceilings, top_k
            )

    return align


class _Cascade:
    """Aligns the best guesses first, and then whatever their cutoffs cannot rule out.

    No cost is below `weight` times that of DTW under `sketches.rule`, so its bounds serve too.
    """

    def __init__(
        self,
        rule: Any,
        queries: Ragged,
        candidates: Ragged,
        longest: int,
        sketches: Sketches,
        weight: float,
        winner_only: bool,
    ) -> None:
        self.rule, self.queries, self.candidates, self.longest = rule, queries, candidates, longest
        self.sketches, self.weight = sketches, weight
        self.rounding, self.channels = sketches.rounding, sketches.channels
        # Float32 can mostly tell the winner of plain DTW, whose rounding is bounded both ways.
        self.in_float32 = winner_only and rule is sketches.rule

    def search(self, rows: slice, exact: TopK) -> Pairs:
        """Fill the lists of these queries; returns every pair that could have entered them."""
        part, rounding = self.queries.part(rows), self.rounding
        rounded = rounding.apply(part)
        if not self.in_float32:
            return self._fill(part, self.candidates, rounded, exact, rounding.scale)
        rough = rounding.top_k(exact, *self._margins(rounded))
        pairs = self._fill(rounded.ragged, rounding.candidates.ragged, rounded, rough, 1.0)
        pairs = rounding.contenders(rough, pairs, exact, True)
        if len(pairs.queries):
            align = _aligner(self.rule, part, self.candidates, self.channels, self.longest)
            align(pairs, exact, are_ceilings=True)
        return pairs

    def _margins(self, rounded: Rounded) -> tuple[np.ndarray, float]:
        terms, sketches = 2 * self.longest * self.channels, self.sketches
        return self.rounding.margins(rounded, terms, sketches.rule.power, sketches.span)

    def _fill(
        self, queries: Ragged, others: Ragged, rounded: Rounded, top_k: TopK, scale: float
    ) -> Pairs:
        """Rank pairs of `queries` and `others`, whose rounded copies are `scale` times as large."""
        align = _aligner(self.rule, queries, others, self.channels, self.longest)
        enveloped, bounds, guesses = self.sketches.compare(rounded.ragged, self.longest)
        pairs, seeds, count = Pairs.room_for(bounds.size + 1), 0, len(bounds)
        block = LANES if self.in_float32 else LANES // 2
        if top_k.k:
            k = max(top_k.k + 1, block // count)
            distances, indices = empty_lists(1, top_k.distances.shape[1] - top_k.k + k)
            seeds = pick_seeds(guesses, TopK(distances, indices, k, *top_k[3:]), bounds, pairs)
            align(pairs.part(slice(seeds)), top_k)
        free, rest = pairs.part(slice(seeds, None)), Pairs.room_for(bounds.size)
        places = np.zeros((BUCKETS + 1) * count, np.int64)
        if self.weight:
            factor, loose = scale / math.sqrt(self.weight), top_k
            if not self.in_float32:
                slack, stretch = self._margins(rounded)
                loose = TopK(*top_k[:-2], slack / factor, stretch)
            sides = (
                None if self.channels == 1 else self.channels,
                enveloped,
                self.sketches.enveloped,
            )
            room = np.empty(SCRATCH, np.float32), places, free, rest
            listed = screen(self.sketches.rule, *sides, factor, bounds, loose, *room)
        else:
            listed = list_all(guesses, top_k, places, free, rest)
        rest = rest.part(slice(listed))
        no_cheaper = self.in_float32 and not fits_int16(self.rule, self.channels, self.longest)
        if no_cheaper or listed <= block:
            align(rest, top_k)
            return join_pairs(pairs.part(slice(seeds)), rest)
        # Sifting tightens its cutoffs by estimates. Where one proves too low, it runs again.
        estimated = TopK(top_k.distances.copy(), top_k.indices.copy(), *top_k[2:])
        kept = self._sift(rounded, scale, rest, estimated, True, free)
        align(kept, top_k, are_ceilings=True)
        pairs, failed = pairs.part(slice(seeds + len(kept.queries))), np.empty(count, bool)
        if top_k.k and mark_too_tight(*estimated[:2], *top_k[:4], failed):
            untried = np.ones(bounds.shape, bool) & failed[:, None]
            untried[kept.queries, kept.candidates] &= np.isinf(kept.distances)
            rest = rest.part(untried[rest.queries, rest.candidates])
            kept = self._sift(rounded, scale, rest, top_k, False, Pairs.room_for(len(rest.queries)))
            align(kept, top_k, are_ceilings=True)
            return join_pairs(pairs, kept)
        return pairs

    def _sift(
        self, rounded: Rounded, scale: float, pairs: Pairs, top_k: TopK, tighten: bool, out: Pairs
    ) -> Pairs:
        others = self.rounding.candidates
        space = coarse_space(self.rule, self.channels, self.longest, scale)
        cells = _cells(space, len(pairs.queries), rounded.ragged, others.ragged)
        kept = call_interruptibly(
            sift, cells, self.rule, space, rounded, others, pairs, top_k, out, tighten
        )
        return out.part(slice(kept))


class ElasticIndex(Index):
    """Candidates under an elastic distance. Their sketches are made when a search needs them."""

    def __init__(
        self, candidates: Series, rule: Any, to_ragged: Callable[[Series], Ragged]
    ) -> None:
        super().__init__(candidates)
        self.rule, self.to_ragged = rule, to_ragged
        self.ragged = to_ragged(candidates)
        self.shortest, self.longest = _lengths(candidates, self.ragged)
        self._sketches: dict[tuple[int, bool], Sketches] = {}

    @cached_property
    def rounding(self) -> Rounding:
        return Rounding(self.ragged, self.candidates.n_channels)

    def searcher(self, queries: Series, winner_only: bool) -> Callable[[slice, TopK], Pairs]:
        ragged = self.to_ragged(queries)
        shortest, longest = _lengths(queries, ragged)
        longest, radius = max(longest, self.longest), ragged.radii.item(0)
        plain, weight = dtw_below(self.rule, longest)
        banded = shortest == self.shortest == longest and radius < longest - 1
        key = radius if banded and weight else -1, weight > 0
        if key not in self._sketches:
            self._sketches[key] = Sketches(plain, self.rounding, self.shortest, self.longest, *key)
        sketches = self._sketches[key]
        return _Cascade(
            self.rule, ragged, self.ragged, longest, sketches, weight, winner_only
        ).search

    def on(self, device: str) -> Any:
        check_device(device)
        return self if device == "cpu" else self._on_card

    @cached_property
    def _on_card(self) -> Index:
        from warpfold.distances.search.cuda_index import CudaIndex

        return CudaIndex(self.candidates, self.rule, self.ragged, self.to_ragged)

    def within(self, queries: Ragged, pairs: Pairs) -> np.ndarray:
        """The pairs' distances in their queries' bands; infinite if past the given ones."""
        candidates = self.ragged._replace(radii=np.zeros_like(self.ragged.radii))
        align = _aligner(self.rule, queries, candidates, self.candidates.n_channels, self.longest)
        align(pairs, Wanted(k=0).top_k(len(queries.starts), len(self.candidates)), True)
        return pairs.distances

    def matrix(self, queries: Series, n_jobs: int | None) -> np.ndarray:
        mirrored = queries is self.candidates
        # In order of length, the lanes of a block end together.
        ragged = self.ragged if mirrored else self.to_ragged(queries)
        rows = np.argsort(ragged.lengths, kind="stable").astype(np.int32)
        columns = np.argsort(self.ragged.lengths, kind="stable").astype(np.int32)
        ends = np.cumsum(len(columns) - (np.arange(len(rows)) + 1) * mirrored)
        longest = max(self.longest, int(ragged.lengths.max()))
        top_k = Wanted(k=0).top_k(len(rows), len(columns))
        out, block = np.zeros((len(rows), len(columns))), LANES // 2

        def work(start: int, stop: int) -> None:
            numbers = np.arange(start * block, min(stop * block, ends[-1]))
            row = np.searchsorted(ends, numbers, "right")
            pairs = Pairs(rows[row], columns[numbers - ends[row]], np.zeros(len(row)))
            _aligner(self.rule, ragged, self.ragged, queries.n_channels, longest)(pairs, top_k)
            out[pairs.queries, pairs.candidates] = pairs.distances
            if mirrored:
                out[pairs.candidates, pairs.queries] = pairs.distances

        run(work, -(-int(ends[-1]) // block), n_jobs)
        return out


def _lengths(series: Series, ragged: Ragged) -> tuple[int, int]:
    if series.equal_length:
        return ragged.lengths.item(0), ragged.lengths.item(0)
    return int(ragged.lengths.min()), int(ragged.lengths.max())
