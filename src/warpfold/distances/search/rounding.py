"""Float32 copies of series, with a bound on the error of their distances.

Float32 only filters: whatever it leaves in doubt is settled in float64.
"""

import math

import numpy as np

from warpfold.kernels.elastic.envelopes import CLAMP, SPARE, Rounded, to_float32
from warpfold.kernels.elastic.lanes import Ragged
from warpfold.kernels.elastic.top_k import Pairs, TopK, empty_lists, fast_full, keep_contenders

_EPSILON = 2.0**-24
# Past this scale, float64's own overflow and underflow can decide the order.
MOST_SCALING = 400


def middles(series: Ragged, n_channels: int) -> np.ndarray:
    """Each channel's median of a few samples. A large offset would eat float32's precision."""
    some = slice(None, None, len(series.starts) // 8 + 1)
    places = series.lengths[some, None] * np.arange(1, 2 * n_channels, 2) // 2
    samples = series.values[series.starts[some, None] + places]
    samples.sort(axis=0)
    return samples[len(samples) // 2]


class Rounding:
    """The shift and scale that bring the candidates into float32's best range."""

    def __init__(self, candidates: Ragged, n_channels: int) -> None:
        self.centres = middles(candidates, n_channels)
        self.scale, self.trusted = 1.0, True
        self.candidates = self.apply(candidates)
        if not 2.0**-20 < self.candidates.greatest < 2.0**30:
            reach = max(
                float(candidates.values.max()) - float(self.centres.min()),
                float(self.centres.max()) - float(candidates.values.min()),
            )
            exponent = math.frexp(reach)[1]
            self.trusted = math.isfinite(reach) and abs(exponent) < MOST_SCALING
            self.scale = 2.0**-exponent if self.trusted else 1.0
            self.candidates = self.apply(candidates)

    def apply(self, ragged: Ragged) -> Rounded:
        """Round series that lie end to end."""
        count = len(ragged.starts)
        size = (
            ragged.starts.item(-1)
            - ragged.starts.item(0)
            + ragged.lengths.item(-1) * len(self.centres)
        )
        values, starts = np.empty(size + SPARE, np.float32), np.empty(count, np.int64)
        rounded, sizes = Ragged(values, starts, ragged.lengths, ragged.radii), np.empty((2, count))
        greatest = to_float32(*ragged[:3], self.centres, self.scale, values, starts, sizes)
        return Rounded(rounded, sizes, greatest)

    def margins(
        self, queries: Rounded, terms: int, power: float, span: int
    ) -> tuple[np.ndarray, float]:
        """The slack and stretch of `TopK` that cover float32 sums of `terms` differences.

        A candidate's sample is within its difference of the query's, so rounding both moves that
        difference by at most 2 epsilon of the query's magnitude, plus epsilon of itself; means of
        `span` samples move it `span` times as far. By Minkowski's inequality the distance then
        moves by the norm of those errors, and each addition costs epsilon of the total. Both
        distances of a comparison can err, and the bounds are doubled again for safety.
        """
        slack = queries.sizes[0] * (8 * _EPSILON * (span + 1) * terms ** (1 / power))
        if queries.greatest >= CLAMP or not self.trusted:
            slack[queries.sizes[0] >= (CLAMP if self.trusted else 0)] = np.inf
        return slack, math.exp(4 * _EPSILON * (terms + span + 8))

    def top_k(self, exact: TopK, slack: np.ndarray, stretch: float) -> TopK:
        """Empty lists for distances between the rounded series."""
        distances, indices = empty_lists(*exact.distances.shape)
        return TopK(distances, indices, *exact[2:7], exact.ceilings * self.scale, slack, stretch)

    def contenders(self, rough: TopK, pairs: Pairs, exact: TopK, winner_only: bool) -> Pairs:
        """The pairs that float64 must settle."""
        tally = fast_full(len(rough.slack), -int(winner_only))
        return pairs.part(slice(keep_contenders(rough, pairs, self.scale, exact, tally)))
