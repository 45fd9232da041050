"""Candidates for exact elastic search on a GPU, and the batches that fit its memory."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from joblib import effective_n_jobs

from warpfold.data import Series
from warpfold.distances.search.cuda_search import Part, Search, units_of
from warpfold.distances.search.index import Index
from warpfold.kernels.cuda.card import the_card
from warpfold.kernels.cuda.resident import Resident, Sweeper
from warpfold.kernels.elastic.lanes import Ragged
from warpfold.kernels.elastic.sweep import ROUNDING
from warpfold.kernels.elastic.top_k import (
    Pairs,
    TopK,
    join_pairs,
)
from warpfold.kernels.threads import run

# A batch has enough pairs to fill a card, and few enough cells to show progress every few seconds.
FEWEST_PAIRS, MOST_PAIRS, MOST_CELLS = 2**19, 2**27, 2**44
MATRIX_PAIRS = 2**22
# Candidates take half of the memory; queries, pairs and the sweep's edges an eighth each.
_VALUE_BYTES, _PAIR_BYTES = 32, 32
MOST_CHANNELS = 2048

# The candidates that are on the card: one part of one index.
_held: WeakKeyDictionary[Index, Part] = WeakKeyDictionary()


class CudaIndex(Index):
    """The candidates of an `ElasticIndex`, for a GPU. They go there in parts that fit."""

    def __init__(
        self, candidates: Series, rule: Any, ragged: Ragged, to_ragged: Callable[[Series], Ragged]
    ) -> None:
        super().__init__(candidates)
        self.rule, self.ragged, self.to_ragged = rule, ragged, to_ragged
        self.card, self.channels = the_card(), candidates.n_channels
        if self.channels > MOST_CHANNELS:
            raise ValueError(
                f"a GPU takes up to {MOST_CHANNELS:,} channels, and these series have "
                f'{self.channels:,}; use device="cpu" (--device cpu)'
            )
        self.units = units_of(ragged, self.channels)
        self.parts = self._runs(self.ragged.lengths, self.card.memory // 2, len(self.candidates))

    def _runs(self, lengths: np.ndarray, memory: int, most: int) -> list[slice]:
        """Runs of about equal size that fit in memory and hold at most so many series."""
        sizes = np.cumsum((lengths + 4) * self.channels * _VALUE_BYTES)
        by_size, by_count = (sizes - 1) // memory, -(-len(lengths) // most)
        numbers = by_size + np.arange(len(lengths)) * by_count // len(lengths)
        edges = [*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(lengths)]
        return [slice(*ends) for ends in pairwise(edges)]

    def _batches(self, queries: Series, most_pairs: int) -> list[slice]:
        longest, radius = int(self.ragged.lengths.max()), int(self.ragged.radii.max())
        cells = longest * min(longest, 2 * radius + 32) * self.channels
        pairs = min(most_pairs, max(MOST_CELLS // cells, FEWEST_PAIRS))
        pairs = min(pairs, self.card.memory // 8 // _PAIR_BYTES)
        widest = max(part.stop - part.start for part in self.parts)
        return self._runs(queries.lengths, self.card.memory // 8, max(1, pairs // widest))

    def _loaded(self) -> Iterator[Part]:
        for columns in self.parts:
            if self not in _held or _held[self].columns != columns:
                _held.clear()
                _held[self] = Part(self.card, self.rule, self.ragged, self.units, columns)
            yield _held[self]

    def in_batches(
        self, work: Callable[[slice], object], queries: Series, n_jobs: int | None, uses: int = 1
    ) -> None:
        _each(work, self._batches(queries, MOST_PAIRS // uses), min(effective_n_jobs(n_jobs), 2))

    def searcher(self, queries: Series, winner_only: bool) -> Callable[[slice, TopK], Pairs]:
        ragged = self.to_ragged(queries)

        def search(rows: slice, top_k: TopK) -> Pairs:
            with self.card.held():
                ours = Resident(self.card, ragged.part(rows), self.units, are_queries=True)
                found = [Search(ours, part, top_k).run() for part in self._loaded()]
            return join_pairs(*found)

        return search

    def within(self, queries: Ragged, pairs: Pairs) -> np.ndarray:
        distances = np.empty(len(pairs.queries))
        with self.card.held():
            ours = Resident(self.card, queries, self.units, are_queries=True)
            for part in self._loaded():
                first, stop = part.columns.start, part.columns.stop
                inside = (first <= pairs.candidates) & (pairs.candidates < stop)
                some = pairs.part(inside)
                some = Pairs(some.queries, some.candidates - first, some.distances * ROUNDING)
                sweep = Sweeper(self.rule, np.float64, ours, part.series.without_band())
                distances[inside] = sweep(some).distances
        return distances

    def matrix(self, queries: Series, n_jobs: int | None) -> np.ndarray:
        card, is_mirrored = self.card, queries is self.candidates
        ragged = self.ragged if is_mirrored else self.to_ragged(queries)
        out = np.empty((len(queries), len(self.candidates)))

        def fill(rows: slice) -> None:
            with card.held():
                ours = Resident(card, ragged.part(rows), self.units, are_queries=True)
                blocks = [
                    (part.columns, part.block(ours, rows, is_mirrored)) for part in self._loaded()
                ]
            # Meanwhile, the card can begin the next batch.
            for columns, block in blocks:
                if len(blocks) == 1:
                    card.download(block, out[rows].reshape(-1), card.side_stream)
                else:
                    out[rows, columns] = card.download(block).reshape(len(ours), -1)

        _each(fill, self._batches(queries, MATRIX_PAIRS // len(self.parts)), 2)
        if is_mirrored:
            _mirror(out, n_jobs)
        return out


def _each(work: Callable[[slice], object], batches: list[slice], n_jobs: int | None) -> None:
    run(lambda start, stop: [work(rows) for rows in batches[start:stop]], len(batches), n_jobs)


def _mirror(out: np.ndarray, n_jobs: int | None) -> None:
    """Copy what is above the diagonal to below it."""

    def copy(rows: slice) -> None:
        out[rows, : rows.start] = out[: rows.start, rows].T
        square = np.triu(out[rows, rows], 1)
        out[rows, rows] = square + square.T

    _each(copy, [slice(first, first + 64) for first in range(0, len(out), 64)], n_jobs)
