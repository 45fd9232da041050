"""What training series were like, in a few numbers, and which new ones are unlike them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from warpfold.data import Series
from warpfold.data.passes import mean_of
from warpfold.data.readers import groups_of
from warpfold.kernels.transforms.traits import fill_traits
from warpfold.models.training import TrainingSet
from warpfold.phrases import listing
from warpfold.prediction.patterns import Patterns
from warpfold.prediction.prototypes import FALSE_MARKS, Prototypes
from warpfold.transforms.resample import resample, typical_length
from warpfold.transforms.validation import expect

DEAD, TARGET = "a dead channel", "a prediction far outside the training targets"
PATTERN = "pattern"
_MOST_MEAN_VALUES, _MOST_SERIES = 20_000, 20_000
_FEWEST_CLUSTERED, _MOST_CLUSTERED = 10, 1000
_TAIL = 0.001  # A stray series among a thousand sets no bound.
_LEAST_MARGINS = (math.log(2), math.log(1.5), 0.1)  # of scale, roughness and correlation
_WIDEST_SCALE_MARGIN = math.log(30)
_HUGE = 1e300


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Bounds on the level, scale, roughness and correlation with the `mean` series, by channel.

    They lie beyond the training range, by a margin that narrows as more groups have been seen.
    `may_be_flat` marks channels that were sometimes constant, and `targets` bounds predictions.
    Within the bounds, the shares of a series' `patterns` must be near one of the `prototypes`.
    """

    mean: np.ndarray
    bounds: np.ndarray
    may_be_flat: np.ndarray
    targets: list[float] | None
    patterns: Patterns | None = None
    prototypes: Prototypes | None = None

    def __post_init__(self) -> None:
        expect(self.mean, np.float64, (None, None))
        expect(self.bounds, np.float64, (2, len(self.mean), 4))
        expect(self.may_be_flat, np.bool_, (len(self.mean),))
        expect(np.array(self.targets or [0, 0], float), np.float64, (2,))
        for name, kind in (("patterns", Patterns), ("prototypes", Prototypes)):
            if isinstance(fields := getattr(self, name), dict):  # As a model file has them.
                object.__setattr__(self, name, kind(**fields))
        if self.patterns and self.prototypes:
            self.patterns.check(len(self.mean))
            self.prototypes.check(self.patterns.biases.size)

    @classmethod
    def of(
        cls, series: Series, n_units: int, targets: Any = None, normalized: bool = False
    ) -> Familiarity:
        """A model that sees `normalized` series cares for neither level nor scale."""
        series = series.view(
            np.linspace(0, len(series) - 1, min(len(series), _MOST_SERIES), dtype=int)
        )
        length = min(typical_length(series), max(_MOST_MEAN_VALUES // series.n_channels, 1))
        # The mean of fewer than three would give a series away.
        mean = mean_of(resample(series, length)) * (len(series) > 2)
        traits = _traits(series, mean)
        is_flat = np.isnan(traits[..., 1])
        known = np.sort(traits, axis=0)  # Those of flat channels are NaN, and come last.
        counts = np.count_nonzero(~np.isnan(known), axis=0)
        skipped = (_TAIL * counts).astype(int)
        low, high, middle = (
            np.take_along_axis(known, place[None], 0)[0]
            for place in (skipped, counts - 1 - skipped, counts // 2)
        )
        with np.errstate(all="ignore"):
            # More channels give more chances to fall outside.
            margins = (high - low) * (0.2 + (2 + math.log(len(mean))) / math.sqrt(n_units))
            margins[:, 1] = margins[:, 1].clip(max=_WIDEST_SCALE_MARGIN)
            margins[:, 0] += np.nan_to_num(np.exp(middle[:, 1])) + 1e-9 * np.abs(middle[:, 0])
            margins[:, 1:] += _LEAST_MARGINS
            margins[:, 3] += 1 / math.sqrt(n_units)  # Each helped to make the mean.
            bounds = np.array([np.fmax(low - margins, -_HUGE), np.fmin(high + margins, _HUGE)])
        if normalized:
            bounds[:, :, :2] = [[[-_HUGE]], [[_HUGE]]]
        if targets is not None:
            least, most = float(np.min(targets)), float(np.max(targets))
            targets = [least - (most - least) / 2, most + (most - least) / 2]
        return cls(mean.clip(-_HUGE, _HUGE), bounds, is_flat.any(axis=0), targets)

    def with_prototypes(self, training: TrainingSet, normalized: bool = False) -> Familiarity:
        """One that also marks series which resemble none in `training`, if that has enough."""
        labels = np.zeros(len(training)) if self.targets else training.y
        sample = training.take(rows := _balanced_sample(labels))
        splits = []
        with suppress(ValueError):  # Copies of one series cannot be split.
            splits = [pair for pair in sample.splits(5, 0) if all(map(len, pair))]
        if len(rows) < _FEWEST_CLUSTERED or not splits:
            return self
        n_units = len(rows) if sample.groups is None else len(np.unique(sample.groups))
        patterns = Patterns.of(sample.series, normalized)
        shares = np.vstack([*patterns.shares_in_parts(sample.series)])
        prototypes = Prototypes.of(shares, labels[rows], splits, n_units)
        return replace(self, patterns=patterns, prototypes=prototypes)

    def reasons(self, series: Series, predictions: Any = None) -> pd.DataFrame:
        """A row for each series, and a column of booleans for each way to be unfamiliar."""
        return pd.DataFrame(self.marks(series, predictions))

    def marks(self, series: Series, predictions: Any = None) -> dict[str, np.ndarray]:
        """The columns of `reasons`, without the cost of a frame."""
        traits = _traits(series, self.mean)
        outside = ((traits < self.bounds[0]) | (traits > self.bounds[1])).any(axis=1)
        level, scale, roughness, correlation = outside.T
        reasons = {"level": level, "scale": scale, "shape": roughness | correlation}
        is_flat = np.isnan(traits[..., 1])
        reasons[DEAD] = (is_flat & ~self.may_be_flat).any(axis=1) & (series.lengths > 1)
        if self.targets and predictions is not None:
            low, high = self.targets
            slack = 1e-9 * abs(high)
            reasons[TARGET] = (predictions < low - slack) | (predictions > high + slack)
        if self.patterns and self.prototypes:
            shares = self.patterns.shares_in_parts(series)
            is_far = np.concatenate([self.prototypes.are_far(part) for part in shares])
            reasons[PATTERN] = is_far & ~reduce(np.logical_or, reasons.values())
        return reasons


def describe(reasons: pd.DataFrame, ids: Sequence[Any] | np.ndarray, noun: str = "series") -> str:
    """A sentence on how many are unfamiliar, and why."""
    marked = reasons.any(axis=1).to_numpy()
    counts = reasons.sum().sort_values(ascending=False, kind="stable")
    why = listing([f"{name} ({n:,})" for name, n in counts.items() if n], quoted=False)
    usual = f" Pattern alone marks up to about {FALSE_MARKS:.0%} of ordinary {noun}."
    return (
        f"{marked.sum():,} of {len(marked):,} {noun} are unlike the training data, by {why}, so "
        f"their predictions and scores may mean nothing: {listing(np.asarray(ids)[marked], 3)}."
    ) + usual * bool(counts.get(PATTERN))


def _balanced_sample(labels: np.ndarray) -> np.ndarray:
    """Evenly spaced rows of each class. Only the commonest classes are thinned out."""
    classes = sorted((rows for _, rows in groups_of(pd.factorize(labels)[0])), key=len)
    left, kept = _MOST_CLUSTERED, []
    for index, rows in enumerate(classes):
        count = min(len(rows), left // (len(classes) - index))
        kept.append(rows[np.linspace(0, len(rows) - 1, count, dtype=int)])
        left -= count
    return np.sort(np.concatenate(kept))


def _traits(series: Series, mean: np.ndarray) -> np.ndarray:
    """`(n_series, n_channels, 4)`, with NaN for all but the level of a flat channel."""
    out, typical = (
        np.empty((len(series), series.n_channels, 4)),
        np.require(mean, float, ["C", "W"]),
    )
    for rows in series.spans() if series.source else [slice(None)]:
        some = series.part(rows) if series.source else series
        fill_traits(some.values, some.offsets, typical, out[rows])
    return out
