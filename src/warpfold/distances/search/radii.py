"""Leave-one-out 1-NN DTW at every radius, for the price of a few searches.

A distance can only shrink as the band widens. So between radii `narrow` and `wide`, the nearest
neighbour is always on a shortlist: the series that, at `wide`, are no farther than the nearest
at `narrow`. If the shortlist is all right or all wrong, so is every radius in between. If not,
it is measured at the middle radius, and each half gets a shorter list.
"""

import threading
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from warpfold.data import Series
from warpfold.distances.search.elastic import ElasticIndex
from warpfold.distances.search.index import Wanted, rows_of
from warpfold.distances.warping import DTW
from warpfold.kernels.elastic.top_k import Pairs


class Spans(NamedTuple):
    """Ranges of radii, both ends left out, each for one series."""

    series: np.ndarray
    narrow: np.ndarray
    wide: np.ndarray
    distance: np.ndarray  # to the nearest neighbour at `narrow`
    neighbor: np.ndarray

    def part(self, which: np.ndarray) -> "Spans":
        return Spans(*(field[which] for field in self))


def _join(
    first: Spans, first_pairs: Pairs, second: Spans, second_pairs: Pairs
) -> tuple[Spans, Pairs]:
    """Two sets of spans as one. A pair's `queries` entry is the number of its span."""
    second_pairs = second_pairs._replace(queries=second_pairs.queries + len(first.series))
    spans = Spans(*map(np.concatenate, zip(first, second, strict=True)))
    return spans, Pairs(*map(np.concatenate, zip(first_pairs, second_pairs, strict=True)))


class _Tally:
    """Counts the series that are classified rightly, as changes from one radius to the next."""

    def __init__(self, labels: np.ndarray, n_radii: int) -> None:
        self.labels = labels
        self.changes = np.zeros(n_radii + 1, np.int64)
        self._lock = threading.Lock()

    def is_right(self, series: np.ndarray, neighbor: np.ndarray) -> np.ndarray:
        return self.labels[series] == self.labels[neighbor]

    def add(
        self, series: np.ndarray, neighbor: np.ndarray, start: np.ndarray, stop: np.ndarray
    ) -> None:
        right = self.is_right(series, neighbor)
        with self._lock:
            np.add.at(self.changes, start[right], 1)
            np.add.at(self.changes, stop[right], -1)


def _grid(n_radii: int) -> list[int]:
    """Doubling radii. Past a quarter of the length, neighbours hardly change."""
    doubling = [2**power for power in range(n_radii.bit_length()) if 2**power <= n_radii / 4]
    return sorted({0, *doubling, n_radii - 1})


def right_at_every_radius(
    series: Series, labels: np.ndarray, groups: np.ndarray, cost: str, n_jobs: int | None
) -> np.ndarray:
    """For each radius below the longest length, how many series 1-NN classifies rightly.

    A series may not pick from its own group, and there must be at least two groups.
    """
    n_radii = int(series.lengths.max())
    count, tally = len(series), _Tally(labels, n_radii)
    distance, neighbor = np.full(count, np.inf), np.zeros(count, np.int64)

    def widen(narrow: int, wide: int) -> None:
        """Move `distance` and `neighbor` on to `wide`, and tally the radii on the way."""
        index = DTW(radius=wide, cost=cost).index(series)
        search = index.searcher(series, winner_only=False)
        # With k=0, a search gives every pair within its query's ceiling.
        wanted = Wanted(k=int(wide == 0), groups=groups, barred=groups)
        top_k = wanted.top_k(count, count)._replace(ceilings=distance.copy())

        def work(rows: slice) -> None:
            pairs, own = search(rows, rows_of(top_k, rows)), np.arange(rows.start, rows.stop)
            ends = np.full(len(own), narrow), np.full(len(own), wide)
            spans = Spans(own, *ends, distance[own], neighbor[own])
            distance[own], neighbor[own] = _nearest(pairs)
            tally.add(own, neighbor[own], spans.wide, spans.wide + 1)
            if wide - narrow > 1:
                _bisect(index, spans, pairs, tally)

        index.in_batches(work, series, n_jobs)

    for narrow, wide in pairwise([-1, *_grid(n_radii)]):
        widen(narrow, wide)
    return tally.changes.cumsum()[:-1]


def _nearest(pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """The distance and index of each span's nearest candidate. Every span has a pair."""
    order = np.lexsort((pairs.candidates, pairs.distances, pairs.queries))
    firsts = order[np.flatnonzero(np.diff(pairs.queries[order], prepend=-1))]
    return pairs.distances[firsts], pairs.candidates[firsts]


def _bisect(index: ElasticIndex, spans: Spans, pairs: Pairs, tally: _Tally) -> None:
    """Tally the spans, given each one's shortlist with its distances at `wide`."""
    candidates = index.bank._replace(radii=np.zeros_like(index.bank.radii))
    while True:
        limit, holder = spans.distance[pairs.queries], spans.neighbor[pairs.queries]
        tied = (pairs.distances == limit) & (pairs.candidates <= holder)
        pairs = pairs.part((pairs.distances < limit) | tied)
        own = spans.series[pairs.queries]
        rivals = tally.is_right(own, pairs.candidates) != tally.is_right(
            own, spans.neighbor[pairs.queries]
        )
        open_ = np.bincount(pairs.queries[rivals], minlength=len(spans.series)) > 0
        open_ &= spans.wide - spans.narrow > 1
        closed = spans.part(~open_)
        tally.add(closed.series, closed.neighbor, closed.narrow + 1, closed.wide)
        if not open_.any():
            return
        spans, pairs = spans.part(open_), pairs.part(open_[pairs.queries])
        pairs = pairs._replace(queries=(open_.cumsum(dtype=np.int32) - 1)[pairs.queries])

        middle = (spans.narrow + spans.wide) // 2
        queries = index.bank.part(spans.series)._replace(radii=middle)
        top_k = Wanted(k=0).top_k(len(middle), len(tally.labels))
        measured = pairs._replace(distances=spans.distance[pairs.queries])
        index.aligner(queries, candidates, index.longest)(measured, top_k, are_ceilings=True)
        distance, neighbor = _nearest(measured)
        tally.add(spans.series, neighbor, middle, middle + 1)
        upper = spans._replace(narrow=middle, distance=distance, neighbor=neighbor)
        spans, pairs = _join(spans._replace(wide=middle), measured, upper, pairs)
