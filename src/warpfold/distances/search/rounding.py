"""Float32 copies of series, with a bound on how far their distances can stray.

Float32 only filters: whatever it leaves in doubt is settled in float64.
"""

import math
from typing import NamedTuple

import numpy as np

from warpfold.kernels.elastic.bounds import CLAMP, SPARE, narrow
from warpfold.kernels.elastic.lanes import Bank
from warpfold.kernels.elastic.top_k import Pairs, TopK, keep_contenders

_EPSILON = 2.0**-24
# Past this scale, float64's own overflow and underflow can decide the order.
_MOST_SCALING = 400


class Rounded(NamedTuple):
    bank: Bank
    extremes: np.ndarray  # least and greatest; series; channel


class Rounding:
    """The shift and scale that bring the candidates into float32's best range."""

    def __init__(self, candidates: Bank, n_channels: int) -> None:
        # The median of a few samples: a large offset would eat the precision.
        some = candidates.part(slice(None, None, len(candidates.starts) // 8 + 1))
        places = some.lengths[:, None] * np.arange(1, 2 * n_channels, 2) // 2
        middles = np.sort(candidates.values[some.starts[:, None] + places], axis=0)
        self.centres = middles[len(middles) // 2]
        self.scale, self.trusted = 1.0, True
        self.candidates = self.apply(candidates)
        if not 2.0**-20 < np.abs(self.candidates.extremes).max() < 2.0**30:
            reach = max(
                float(candidates.values.max()) - float(self.centres.min()),
                float(self.centres.max()) - float(candidates.values.min()),
            )
            exponent = math.frexp(reach)[1]
            self.trusted = math.isfinite(reach) and abs(exponent) < _MOST_SCALING
            self.scale = 2.0**-exponent if self.trusted else 1.0
            self.candidates = self.apply(candidates)

    def apply(self, bank: Bank) -> Rounded:
        """Round series that lie end to end."""
        channels, starts = len(self.centres), bank.starts - bank.starts[0]
        values = np.empty(starts[-1] + bank.lengths[-1] * channels + SPARE, np.float32)
        values[-SPARE:] = 0
        extremes = np.empty((2, len(starts), channels), np.float32)
        narrow(bank, self.centres, self.scale, values, extremes)
        return Rounded(Bank(values, starts, bank.lengths, bank.radii), extremes)

    def top_k(self, exact: TopK, queries: Rounded, terms: int, power: float, span: int) -> TopK:
        """Empty lists whose margins cover float32 sums of `terms` differences.

        A candidate's sample is within its difference of the query's, so rounding both moves that
        difference by at most 2 epsilon of the query's magnitude, plus epsilon of itself; means of
        `span` samples move it `span` times as far. By Minkowski's inequality the distance then
        moves by the norm of those errors, and each addition costs epsilon of the total. Both
        distances of a comparison can stray, and the bounds are doubled again for safety.
        """
        sizes = np.abs(queries.extremes).max(axis=(0, 2), initial=1 / CLAMP).astype(np.float64)
        slack = sizes * (8 * _EPSILON * (span + 1) * terms ** (1 / power))
        slack[sizes >= (CLAMP if self.trusted else 0)] = np.inf
        stretch = math.exp(4 * _EPSILON * (terms + span + 8))
        return exact.fresh(exact.k, slack, stretch, exact.ceilings * self.scale)

    def contenders(self, rough: TopK, pairs: Pairs, exact: TopK, winner_only: bool) -> Pairs:
        """The pairs that float64 must settle."""
        tally = np.zeros(len(rough.slack), np.int64) - winner_only
        return pairs.part(slice(keep_contenders(rough, pairs, self.scale, exact, tally)))
