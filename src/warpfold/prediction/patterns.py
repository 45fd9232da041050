"""A series as the shares of its length in which each of a few random patterns is found.

These are the proportions of positive values of MiniRocket (Dempster, Schmidt and Webb, 2021), with
short kernels that are tried at a sample of places. So they cost little, and need no compiling.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from warpfold.data import Series
from warpfold.transforms.resample import typical_length
from warpfold.transforms.validation import expect

_N_WIDTHS, _N_KERNELS, _N_STEPS, _MOST_CHANNELS = 8, 24, 3, 8
_MOST_EXAMPLES, _SERIES_AT_ONCE = 64, 4096
_PLACES_AT_ONCE, _VALUES_AT_ONCE = 512, 2**16  # So much stays in the processor's cache.


@dataclass(frozen=True, eq=False)
class Patterns:
    """Kernels at several `widths`, each with its `channels`, whose `units` are taken out.

    A kernel has `weights` for the steps between the means of neighbouring stretches of that width.
    It is found where its response exceeds its bias. Without `units`, series are z-normalised.
    """

    widths: np.ndarray
    channels: np.ndarray
    weights: np.ndarray
    biases: np.ndarray
    units: np.ndarray | None

    def check(self, n_channels: int) -> None:
        expect(self.widths, np.int64, (None,), low=1, high=2**40)
        expect(self.channels, np.int64, (len(self.widths), None), low=0, high=n_channels - 1)
        expect(self.biases, np.float64, (len(self.widths), None))
        expect(self.weights, np.int8, (*self.biases.shape, self.channels.shape[1], _N_STEPS))
        if self.units is not None:
            expect(self.units, np.float64, (n_channels,), low=np.finfo(float).tiny)

    @classmethod
    def of(cls, series: Series, normalized: bool) -> Patterns:
        rng, examples = np.random.default_rng(0), series.even_sample(_MOST_EXAMPLES)
        widths = np.geomspace(1, max(typical_length(series) / (_N_STEPS + 1), 1), _N_WIDTHS)
        count = min(series.n_channels, _MOST_CHANNELS)
        channels = np.resize(rng.permutation(series.n_channels), (_N_WIDTHS, count))
        shape = (_N_WIDTHS, _N_KERNELS, count)
        is_used = rng.random(shape).argsort() < rng.integers(1, 4, (*shape[:2], 1))
        weights = rng.integers(-127, 128, (*shape, _N_STEPS), np.int8) * is_used[..., None]
        biases = np.zeros(shape[:2])
        with np.errstate(all="ignore"):
            units = np.mean([x.std(axis=1) for x in examples], axis=0)
            units = (
                None if normalized else np.where(np.isfinite(units) & (units > 1e-300), units, 1)
            )
            found = cls(widths.round().astype(np.int64), channels, weights, biases, units)
            # Each bias is a response at some place, moved a little so that rounding decides no tie.
            owners = rng.integers(len(examples), size=biases.shape)
            for index, x in enumerate(examples):
                responses, is_own = found._responses(x[None])[0], owners == index
                places = rng.integers(responses.shape[2], size=is_own.sum())
                biases[is_own] = np.nan_to_num(responses[is_own, places] * 0.999 + 1e-3)
        return found

    def shares_in_parts(self, series: Series) -> Iterator[np.ndarray]:
        """Short series have more shares than samples, so even a batch of them may be too many."""
        if len(series) == 1:
            yield self.shares(series)
            return
        for batch in series.batches():
            for first in range(0, len(batch), _SERIES_AT_ONCE):
                yield self.shares(batch.part(slice(first, first + _SERIES_AT_ONCE)))

    def shares(self, series: Series) -> np.ndarray:
        """A row for each series, with a column for each kernel."""
        shares = np.empty((len(series), *self.biases.shape))
        for rows, block in series.by_length():
            n_places = _n_places(block.shape[2])
            size = max(min(_PLACES_AT_ONCE // n_places, _VALUES_AT_ONCE // block[0].size), 1)
            for first in range(0, len(block), size):
                is_found = self._responses(block[first : first + size]) > self.biases[..., None]
                counts = np.einsum("...p->...", is_found, dtype=np.uint16)  # Faster than `sum`.
                shares[rows[first : first + size]] = counts / n_places
        return shares.reshape(len(series), -1)

    @np.errstate(all="ignore")
    def _responses(self, block: np.ndarray) -> np.ndarray:
        """`(n_series, n_widths, n_kernels, n_places)`. Beyond its ends, a series is at its mean."""
        centred = block - block[..., :1]  # Leaves a constant channel exactly 0.
        centred -= centred.sum(axis=2, keepdims=True) / block.shape[2]
        units = centred.std(axis=2) if self.units is None else self.units
        centred /= np.where(units > 0, units, 1)[..., None]
        sums = np.zeros((*block.shape[:2], block.shape[2] + 1))
        centred.cumsum(axis=2, out=sums[..., 1:])
        edges = _edges(block.shape[2], self.widths.tobytes(), self.channels.tobytes())
        return self._of_sums @ sums.reshape(len(block), -1).take(edges, axis=1)

    @cached_property
    def _of_sums(self) -> np.ndarray:
        """The weights, for a series' running sum at the stretches' edges."""
        weights = self.weights @ np.diff(np.eye(_N_STEPS + 2), 2, axis=0)
        return weights.reshape(*self.biases.shape, -1) / self.widths[:, None, None]


def _n_places(length: int) -> int:
    return min(length, 64 + length // 16, 1024)


@lru_cache(maxsize=2)
def _edges(length: int, widths: bytes, channels: bytes) -> np.ndarray:
    """Where each width's stretches begin and end at each place, in the channels' running sums."""
    n_places, sizes = _n_places(length), np.frombuffer(widths, np.int64)[:, None, None, None]
    places = (2 * np.arange(n_places) + 1) * length // (2 * n_places)
    steps = np.arange(_N_STEPS + 2)[:, None] - (_N_STEPS + 1) // 2
    firsts = np.frombuffer(channels, np.int64).reshape(len(sizes), -1, 1, 1) * (length + 1)
    return (firsts + (places + sizes * steps).clip(0, length)).reshape(len(sizes), -1, n_places)
