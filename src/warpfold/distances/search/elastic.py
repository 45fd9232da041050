"""Exact search and full matrices under an elastic distance."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.distances.search.index import Index, Wanted
from warpfold.distances.search.rounding import Rounding
from warpfold.distances.search.sketches import Sketches, envelope_of
from warpfold.kernels import rules
from warpfold.kernels.elastic.bounds import SPARE
from warpfold.kernels.elastic.evaluate import evaluate
from warpfold.kernels.elastic.lanes import Bank, make_space
from warpfold.kernels.elastic.top_k import Pairs, TopK, arrange, collect, pick_seeds, rank
from warpfold.kernels.threads import run, slices

# The most cells of one kernel call, which Ctrl-C must wait for.
PIECE_CELLS = 500_000_000
# Few, so that candidates are still read mostly in their order in memory.
SORTING_BUCKETS = 8


class ElasticIndex(Index):
    """Aligns the best guesses first, and then whatever their cutoffs cannot rule out.

    Plain DTW does this in float32, behind lower bounds, and settles the few contenders in
    float64. The other rules work in float64 throughout.
    """

    def __init__(self, candidates: Series, rule: Any, to_bank: Callable[[Series], Bank]) -> None:
        super().__init__(candidates)
        self.rule, self.to_bank = rule, to_bank
        self.bank = to_bank(candidates)
        self.longest = int(self.bank.lengths.max())
        self.filters = isinstance(rule, rules.Squared | rules.Absolute)
        self._sieves: dict[int, Sketches] = {}

    @cached_property
    def rounding(self) -> Rounding:
        return Rounding(self.bank, self.candidates.n_channels)

    def searcher(self, queries: Series, winner_only: bool) -> Callable[[slice, TopK], Pairs]:
        bank, rounding = self.to_bank(queries), self.rounding
        longest = max(self.longest, int(bank.lengths.max()))
        equal = queries.equal_length and self.candidates.equal_length
        banded = equal and bank.lengths[0] == self.bank.lengths[0] and bank.radii[0] < longest - 1
        reach = int(bank.radii[0]) if banded and self.filters else -1
        if reach not in self._sieves:
            rule = self.rule if self.filters else rules.Squared()
            self._sieves[reach] = Sketches(rule, rounding.candidates, reach)
        sketches = self._sieves[reach]

        def filtered(rows: slice, exact: TopK) -> Pairs:
            part = bank.part(rows)
            rounded = rounding.apply(part)
            terms = 2 * longest * queries.n_channels
            rough = rounding.top_k(exact, rounded, terms, self.rule.power, sketches.span)
            envelopes = envelope_of(rounded, reach), sketches.envelope
            align = self.aligner(rounded.bank, rounding.candidates.bank, longest, envelopes)
            pairs = _sift(sketches.rule, align, *sketches.bounds(rounded, envelopes[0]), rough)
            pairs = rounding.contenders(rough, pairs, exact, winner_only)
            if len(pairs.queries):
                self.aligner(part, self.bank, longest)(pairs, exact, are_ceilings=True)
            return pairs

        def direct(rows: slice, exact: TopK) -> Pairs:
            part = bank.part(rows)
            guesses = sketches.guesses(rounding.apply(part))
            align = self.aligner(part, self.bank, longest)
            return _sift(sketches.rule, align, np.zeros_like(guesses), guesses, exact)

        return filtered if self.filters else direct

    def aligner(
        self, queries: Bank, candidates: Bank, longest: int, envelopes: Any = None
    ) -> Callable[..., None]:
        """A function that evaluates pairs of these series, for one thread."""
        channels = self.candidates.n_channels
        space = make_space(queries.values.dtype, channels, longest)
        size = (PIECE_CELLS // (longest * longest * channels * SPARE) + 1) * SPARE

        def align(pairs: Pairs, top_k: TopK, are_ceilings: bool = False) -> None:
            for part in slices(0, len(pairs.queries), size):
                some = pairs.part(part)
                evaluate(
                    self.rule, space, queries, candidates, envelopes, some, are_ceilings, top_k
                )

        return align

    def matrix(self, queries: Series, n_jobs: int | None) -> np.ndarray:
        mirrored = queries is self.candidates
        # In order of length, the lanes of a block end together.
        bank = self.bank if mirrored else self.to_bank(queries)
        rows = np.argsort(bank.lengths, kind="stable").astype(np.int32)
        columns = np.argsort(self.bank.lengths, kind="stable").astype(np.int32)
        ends = np.cumsum(len(columns) - (np.arange(len(rows)) + 1) * mirrored)
        longest = max(self.longest, int(bank.lengths.max()))
        top_k = Wanted(k=0).top_k(len(rows), len(columns))
        out = np.zeros((len(rows), len(columns)))

        def work(start: int, stop: int) -> None:
            numbers = np.arange(start * SPARE, min(stop * SPARE, ends[-1]))
            row = np.searchsorted(ends, numbers, "right")
            pairs = Pairs(rows[row], columns[numbers - ends[row]], np.zeros(len(row)))
            self.aligner(bank, self.bank, longest)(pairs, top_k)
            out[pairs.queries, pairs.candidates] = pairs.distances
            if mirrored:
                out[pairs.candidates, pairs.queries] = pairs.distances

        run(work, -(-int(ends[-1]) // SPARE), n_jobs)
        return out


def _sift(
    rule: Any, align: Callable[..., None], bounds: np.ndarray, guesses: np.ndarray, top_k: TopK
) -> Pairs:
    """Align the best guesses, then all that the bounds let through; returns both."""
    pairs, seeds, n_queries = Pairs.room_for(bounds.size + 1), 0, len(bounds)
    if top_k.k:
        k = max(top_k.k + 1, SPARE // n_queries)
        guessed = top_k.fresh(k, np.zeros(n_queries), 1.0, top_k.ceilings + np.inf)
        rank(rule, guesses, guessed)
        seeds = pick_seeds(guessed, bounds, pairs)
        align(pairs.part(slice(seeds)), top_k)
    count = collect(rule, bounds, top_k, pairs, seeds)
    rest = pairs.part(slice(seeds, count))
    arrange(rest, np.empty(SORTING_BUCKETS, np.int64), Pairs.room_for(bounds.shape[1]))
    align(rest, top_k)
    return pairs.part(slice(count))
