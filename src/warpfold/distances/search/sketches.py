"""What an elastic search knows about candidates before it aligns any: guesses and lower bounds."""

import math
from typing import Any

import numpy as np

from warpfold.distances.search.rounding import Rounded
from warpfold.kernels.elastic.bounds import SPARE, Envelope, sketch, slide
from warpfold.kernels.elastic.scan import all_costs, in_blocks

# Among more candidates than this, the nearest is so close that a rough sketch rules out most.
MANY = 2000


def envelope_of(series: Rounded, reach: int) -> Envelope:
    if reach < 0:
        return Envelope(series.extremes[0].repeat(SPARE), series.extremes[1].repeat(SPARE), reach)
    values, length = series.bank.values, int(series.bank.lengths[0])
    sides = np.empty((2, len(values)), np.float32)
    sides[:, -SPARE:] = 0
    envelope = Envelope(sides[0], sides[1], reach)
    slide(values, length, envelope, np.zeros(3 * (length + 2 * reach + 2 * SPARE), np.float32))
    return envelope


class Sketches:
    """Sketches of the candidates, both ends and sums over segments, and their envelope.

    Ends always align, and the cost from a segment's mean to the mean of an envelope never
    exceeds that of its samples. So sketches bound DTW at a fraction of LB_Keogh's price.
    """

    def __init__(self, rule: Any, candidates: Rounded, reach: int) -> None:
        shortest = int(candidates.bank.lengths.min())
        inside = max(0, shortest - 2)
        few = len(candidates.bank.lengths) <= MANY
        segments = inside // max(1, round(math.sqrt(inside) / (3 if few else 2)))
        self.rule, self.span = rule, inside // max(1, segments)
        self.weights = np.full(2 + segments, max(1, self.span) ** (1 / rule.power - 1), np.float32)
        self.weights[:2] = 1, shortest > 1  # A lone sample is both ends, and counts once.
        self.envelope = envelope_of(candidates, reach)
        self.points = in_blocks(self._sketch(candidates, candidates.bank.values)), None
        self.intervals = None
        if few and reach >= 0:
            low, high = self._intervals(candidates, self.envelope)
            self.intervals = in_blocks(low), in_blocks(high)

    def guesses(self, queries: Rounded) -> np.ndarray:
        """Lock-step costs between sketches, which hint at the nearest candidates."""
        return all_costs(self.rule, (self._sketch(queries, queries.bank.values), None), self.points)

    def bounds(self, queries: Rounded, envelope: Envelope) -> tuple[np.ndarray, np.ndarray]:
        """Lower bounds on the cost of DTW, and guesses. Two-sided bounds are their own guess."""
        bounds = all_costs(self.rule, self._intervals(queries, envelope), self.points)
        if self.intervals is None:
            return bounds, self.guesses(queries)
        points = self._sketch(queries, queries.bank.values), None
        np.maximum(bounds, all_costs(self.rule, points, self.intervals), out=bounds)
        return bounds, bounds

    def _intervals(self, series: Rounded, envelope: Envelope) -> tuple[np.ndarray, np.ndarray]:
        if envelope.reach >= 0:
            return self._sketch(series, envelope.lower), self._sketch(series, envelope.upper)
        sides = self._sketch(series, series.bank.values, span=0)[None].repeat(2, axis=0)
        segments = sides.reshape(*series.extremes.shape, -1)[..., 2:]
        segments[:] = series.extremes[..., None] * (self.weights[2:] * self.span)
        return sides[0], sides[1]

    def _sketch(self, series: Rounded, inside: np.ndarray, span: int | None = None) -> np.ndarray:
        _, count, channels = series.extremes.shape
        rows = np.empty((count, channels * len(self.weights)), np.float32)
        sketch(series.bank, inside, self.span if span is None else span, self.weights, rows)
        return rows
