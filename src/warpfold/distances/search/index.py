"""Candidates prepared for exact search: what is asked of them, and how queries are shared out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from joblib import effective_n_jobs

from warpfold.data import Series
from warpfold.kernels.devices import check_device
from warpfold.kernels.elastic.sweep import ROUNDING
from warpfold.kernels.elastic.top_k import TopK, empty_lists, fast_full
from warpfold.kernels.threads import run

# A batch of queries keeps a few numbers for each candidate, and a few copies of itself.
BATCH_PAIRS = 2**19
BATCH_VALUES = 2**16
FEWEST_QUERIES = 16
# Starting threads takes as long as a search among this many.
FEW_CELLS = 2**27

# Until it has freed a block this large, glibc hands each batch's memory back to the system, and
# the next batch waits for fresh pages.
np.empty(2**24, np.uint8)


@dataclass(frozen=True)
class Wanted:
    """Which neighbours to find: the `k` nearest, then the `depth` nearest in each class."""

    k: int
    depth: int = 0
    classes: np.ndarray | None = None  # of the candidates, from 0
    groups: np.ndarray | None = None  # of the candidates
    barred: np.ndarray | None = None  # for each query, a group that may not be its neighbour
    winner_only: bool = False  # with k=1 and no depth, distances may be left out

    def top_k(self, n_queries: int, n_candidates: int) -> TopK:
        def numbers(given: np.ndarray | None, count: int, default: int) -> np.ndarray:
            return fast_full(count, default) if given is None else np.array(given, np.int64)

        classes = numbers(self.classes, n_candidates, 0)
        size = self.k + (self.depth * (int(classes.max()) + 1) if self.depth else 0)
        return TopK(
            *empty_lists(n_queries, size),
            int(self.k),
            int(self.depth),
            classes,
            numbers(self.groups, n_candidates, 0),
            numbers(self.barred, n_queries, -1),
            fast_full(n_queries, np.inf),
            np.zeros(n_queries),
            ROUNDING,
        )


def rows_of(top_k: TopK, rows: slice) -> TopK:
    """The part of the lists for some queries, sharing its memory."""
    by_query = top_k.barred[rows], top_k.ceilings[rows], top_k.slack[rows]
    return TopK(top_k.distances[rows], top_k.indices[rows], *top_k[2:6], *by_query, top_k.stretch)


class Index:
    """Candidates under one distance. Threads may share it."""

    def __init__(self, candidates: Series) -> None:
        self.candidates = candidates

    def on(self, device: str) -> "Index":
        """The same candidates, for searches on this device."""
        check_device(device, is_here=False)
        if device != "cpu":
            raise ValueError(
                "only the elastic distances, such as DTW, run on a GPU; "
                'for this one, use device="cpu"'
            )
        return self

    def matrix(self, queries: Series, n_jobs: int | None) -> np.ndarray:
        """Every distance, with a row for each query."""
        raise NotImplementedError

    def searcher(self, queries: Series, winner_only: bool) -> Callable[[slice, TopK], object]:
        """A function that fills the lists of a slice of these queries."""
        raise NotImplementedError

    def nearest(
        self, queries: Series, wanted: Wanted, n_jobs: int | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Distances and indices, laid out as in `TopK`. Empty places hold `NO_NEIGHBOR`."""
        top_k = wanted.top_k(len(queries), len(self.candidates))
        search = self.searcher(queries, wanted.winner_only)
        self.in_batches(lambda rows: search(rows, rows_of(top_k, rows)), queries, n_jobs)
        return top_k.distances, top_k.indices

    def in_batches(
        self, work: Callable[[slice], object], queries: Series, n_jobs: int | None, uses: int = 1
    ) -> None:
        """Share out slices of the queries. `work` may make so many `uses` of a pair at once."""
        is_small = queries.size * self.candidates.size < FEW_CELLS
        total, n_threads = len(queries), 1 if is_small else effective_n_jobs(n_jobs)
        size = min(BATCH_PAIRS // len(self.candidates), BATCH_VALUES * total // queries.size)
        if n_threads > 1:
            size = min(size, total // (8 * n_threads))
        size = max(size, min(FEWEST_QUERIES, -(-total // n_threads)))

        def batches(start: int, stop: int) -> None:
            for batch in range(start, stop):
                work(slice(batch * size, min(total, batch * size + size)))

        run(batches, -(-total // size), n_threads)
