"""Leave-one-out 1-NN DTW at every radius, for the price of a few searches.

A distance can only shrink as the band widens (Tan et al. 2018). So between radii `narrow` and
`wide`, the nearest neighbour is on a shortlist: those that, at `wide`, are no farther than the
nearest at `narrow`. If the shortlist is all right or all wrong, so is every radius in between.
If not, it is measured at the middle radius, and each half gets a shorter list.

The training parts of a cross-validation share the searches: one list, long enough for them all,
holds each part's shortlist.
"""

import threading
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from warpfold.data import Series
from warpfold.distances.search.cascade import ElasticIndex
from warpfold.distances.search.index import Wanted, rows_of
from warpfold.distances.warping import DTW
from warpfold.kernels.elastic.top_k import NO_NEIGHBOR, Pairs, join_pairs


class Spans(NamedTuple):
    """Ranges of radii, both ends left out, each for one series of one training part."""

    parts: np.ndarray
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
    return spans, join_pairs(first_pairs, second_pairs)


class _Tally:
    """Counts the series that are classified rightly, as changes from one radius to the next."""

    def __init__(self, labels: np.ndarray, n_parts: int, n_radii: int) -> None:
        self.labels = labels
        self.changes = np.zeros((n_parts, n_radii + 1), np.int64)
        self._lock = threading.Lock()

    def is_right(self, series: np.ndarray, neighbor: np.ndarray) -> np.ndarray:
        return self.labels[series] == self.labels[neighbor]

    def add(
        self, parts: np.ndarray, series: np.ndarray, neighbor: np.ndarray, start: Any, stop: Any
    ) -> None:
        right = self.is_right(series, neighbor)
        with self._lock:
            for radii, change in ((start, 1), (stop, -1)):
                places = parts * self.changes.shape[1] + radii
                np.add.at(self.changes.ravel(), places[right], change)


def _grid(widest: int, longest: int) -> list[int]:
    """Doubling radii. Past a quarter of the length, neighbours hardly change."""
    doubling = [2**power for power in range(widest.bit_length()) if 2**power <= longest / 4]
    return sorted({0, *doubling, widest})


def right_at_every_radius(
    series: Series,
    labels: np.ndarray,
    groups: np.ndarray,
    cost: str,
    widest: int,
    n_jobs: int | None,
    device: str = "cpu",
) -> np.ndarray:
    """For each radius up to `widest`, how many series 1-NN classifies rightly.

    `groups` has a row for each training part, with -1 for the series that it lacks, and so has the
    result. A series may not pick from its own group, and a part must have at least two.
    """
    n_radii, count, longest = widest + 1, len(series), int(series.lengths.max())
    tally = _Tally(labels, len(groups), n_radii)
    distance, neighbor = np.zeros(groups.shape), np.zeros(groups.shape, np.int64)
    for part, members in enumerate(groups):
        rows = np.flatnonzero(members >= 0)
        some = series if len(rows) == count else series.take(rows)
        wanted = Wanted(1, groups=members[rows], barred=members[rows])
        index = DTW(radius=0, cost=cost).index(some).on(device)
        distances, indices = index.nearest(some, wanted, n_jobs)
        distance[part, rows], neighbor[part, rows] = distances[:, 0], rows[indices[:, 0]]
    parts, cases = np.nonzero(groups >= 0)
    tally.add(parts, cases, neighbor[parts, cases], 0, 1)
    together = _always_together(groups)

    def widen(narrow: int, wide: int) -> None:
        """Move `distance` and `neighbor` on to `wide`, and tally the radii on the way."""
        index = DTW(radius=wide, cost=cost).index(series).on(device)
        search = index.searcher(series, winner_only=False)
        # With k=0, a search gives every pair within its query's ceiling.
        wanted = Wanted(k=0, groups=together, barred=together)
        top_k = wanted.top_k(count, count)._replace(ceilings=distance.max(axis=0))

        def work(rows: slice) -> None:
            close = search(rows, rows_of(top_k, rows))
            parts, cases = np.nonzero(groups[:, rows] >= 0)
            cases += rows.start
            ends = np.full(len(cases), narrow), np.full(len(cases), wide)
            spans = Spans(parts, cases, *ends, distance[parts, cases], neighbor[parts, cases])
            pairs = _shortlists(close, groups, groups[:, rows], distance[:, rows])
            distance[parts, cases], neighbor[parts, cases] = _nearest(pairs, len(cases))
            tally.add(parts, cases, neighbor[parts, cases], spans.wide, spans.wide + 1)
            if wide - narrow > 1:
                _bisect(index, spans, pairs, tally)

        index.in_batches(work, series, n_jobs, len(groups))

    for narrow, wide in pairwise(_grid(widest, longest)):
        widen(narrow, wide)
    return tally.changes.cumsum(axis=1)[:, :-1]


def _always_together(groups: np.ndarray) -> np.ndarray:
    """A number that series share if no part holds them in different groups."""
    return np.unique(groups, axis=1, return_inverse=True)[1].ravel()


def _shortlists(
    close: Pairs, groups: np.ndarray, asking: np.ndarray, ceilings: np.ndarray
) -> Pairs:
    """The pairs that each part can use. `asking` and `ceilings` have a column for each query."""
    close = close.part(close.distances <= ceilings.max(axis=0)[close.queries])
    ours, theirs = asking[:, close.queries], groups[:, close.candidates]
    usable = (ours >= 0) & (theirs >= 0) & (ours != theirs)
    parts, places = np.nonzero(usable & (close.distances <= ceilings[:, close.queries]))
    spans = (asking >= 0).cumsum(dtype=np.int32).reshape(asking.shape) - 1
    return close.part(places)._replace(queries=spans[parts, close.queries[places]])


def _nearest(pairs: Pairs, n_spans: int) -> tuple[np.ndarray, np.ndarray]:
    """The distance and index of each span's nearest candidate. Every span has a pair."""
    distance, neighbor = np.full(n_spans, np.inf), np.full(n_spans, NO_NEIGHBOR)
    np.minimum.at(distance, pairs.queries, pairs.distances)
    best = pairs.part(pairs.distances == distance[pairs.queries])
    np.minimum.at(neighbor, best.queries, best.candidates.astype(np.int64))
    return distance, neighbor


def _measured(index: ElasticIndex, spans: Spans, radii: np.ndarray, pairs: Pairs) -> Pairs:
    """The pairs at their spans' radii; infinite where that is past the span's `distance`."""
    # Most parts ask for the same pairs.
    count = len(index.candidates)
    asked, query = np.unique(radii * count + spans.series, return_inverse=True)
    keys = query[pairs.queries] * count + pairs.candidates
    distinct, places = np.unique(keys, return_inverse=True)
    ceilings = np.zeros(len(distinct))
    np.maximum.at(ceilings, places, spans.distance[pairs.queries])
    measured = Pairs((distinct // count).astype("i4"), (distinct % count).astype("i4"), ceilings)
    queries = index.ragged.part(asked % count)._replace(radii=asked // count)
    return pairs._replace(distances=index.within(queries, measured)[places])


def _bisect(index: ElasticIndex, spans: Spans, pairs: Pairs, tally: _Tally) -> None:
    """Tally the spans, given each one's shortlist with its distances at `wide`."""
    while True:
        limit, holder = spans.distance[pairs.queries], spans.neighbor[pairs.queries]
        tied = (pairs.distances == limit) & (pairs.candidates <= holder)
        pairs = pairs.part((pairs.distances < limit) | tied)
        queries, nearest = spans.series[pairs.queries], spans.neighbor[pairs.queries]
        rivals = tally.is_right(queries, pairs.candidates) != tally.is_right(queries, nearest)
        open_ = np.bincount(pairs.queries[rivals], minlength=len(spans.series)) > 0
        open_ &= spans.wide - spans.narrow > 1
        closed = spans.part(~open_)
        tally.add(closed.parts, closed.series, closed.neighbor, closed.narrow + 1, closed.wide)
        if not open_.any():
            return
        spans, pairs = spans.part(open_), pairs.part(open_[pairs.queries])
        pairs = pairs._replace(queries=(open_.cumsum(dtype=np.int32) - 1)[pairs.queries])

        middle = (spans.narrow + spans.wide) // 2
        measured = _measured(index, spans, middle, pairs)
        distance, neighbor = _nearest(measured, len(middle))
        tally.add(spans.parts, spans.series, neighbor, middle, middle + 1)
        upper = spans._replace(narrow=middle, distance=distance, neighbor=neighbor)
        spans, pairs = _join(spans._replace(wide=middle), measured, upper, pairs)
