"""What the convolution feature maps share: banks of kernels, and how series reach them."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.features.base import FeatureMap, draw_seed
from warpfold.kernels import threads
from warpfold.kernels.features.convolution import TAPS, project, project_one
from warpfold.kernels.features.inputs import Standardized, lay_across, lay_out
from warpfold.kernels.features.long_series import SPARE
from warpfold.kernels.vector import BUNDLE, LANES, vectors
from warpfold.transforms.resample import typical_length
from warpfold.transforms.validation import MAX_WIDTH, expect

Bank = dict[str, np.ndarray]  # A filter bank: the kernels' dilations, channels, and the like.
Run = Callable[[Callable[[int, int], object], int], object]

# Short series are convolved side by side, one in each vector lane. From `LONG` samples on, the
# lanes hold one series' samples, which changes the last bits of its features, so only its length
# may decide. From `VERY_LONG` on, threads share the kernels of one series.
LONG, VERY_LONG = 4096, 2**16


class ConvolutionMap(FeatureMap):
    """Pooled responses to dilated kernels. Series keep their own lengths.

    `banks_[0]` holds the kernels for the series, and `banks_[1]`, if any, for their differences.
    """

    random_state: Any
    _n_banks: int
    # Whether it gives the same bits for a short series that has the lanes to itself, as a long one.
    _is_exact_alone = False

    def _draw(self, series: Series, order: int, length: int, rng: np.random.Generator) -> Bank:
        """The kernels for the differences of `order`, whose typical length is `length`."""
        raise NotImplementedError

    def _width(self, bank: Bank) -> int:
        """The number of features of a bank."""
        raise NotImplementedError

    def _checked_sets(self, bank: Bank) -> int:
        """The number of channel sets that a bank needs; ValueError if its kernels are unsound."""
        raise NotImplementedError

    def _pool(self, bank: Bank, signal: Any, lengths: Any, mixed: Any, out: np.ndarray) -> None:
        """Fill `out` for short series; `kernels.features.convolution` describes the arrays."""
        raise NotImplementedError

    def _pool_long(self, bank: Bank, signal: np.ndarray, length: int, run: Run) -> np.ndarray:
        """The features of one long series. `run(work, total)` goes through the kernels."""
        raise NotImplementedError

    def _traced_pool(self, bank: Bank, signal: Any) -> list[Any]:
        """The features of a bank for a traced signal, in parts."""
        raise NotImplementedError

    def _traced(self, block: Any) -> Any:
        signal = self.standardize(block, np.arange(block.shape[1]))
        signals = signal, np.diff(signal) if block.shape[2] > 1 else 0 * signal
        parts = [
            part
            for pair in zip(self.banks_, signals, strict=False)
            for part in self._traced_pool(*pair)
        ]
        return np.hstack([part.reshape(len(block), -1) for part in parts])

    def _learn(self, series: Series) -> int:
        rng = np.random.default_rng(draw_seed(self.random_state))
        length = typical_length(series)
        self.banks_ = [
            self._draw(series, order, length - order, rng) for order in range(self._n_banks)
        ]
        return sum(map(self._width, self.banks_))

    def _checked_width(self) -> int:
        for bank in self.banks_:
            expect(bank["dilations"], np.int64, (None,), 1, MAX_WIDTH)
            shape = self._checked_sets(bank), min(self.n_channels_in_, TAPS)
            expect(bank["channels"], np.int64, shape, -1, self.n_channels_in_ - 1)
        return sum(map(self._width, self.banks_))

    def features(self, series: Series, n_jobs: int | None) -> np.ndarray:
        out = np.empty((self.n_features_out_, len(series)), np.float32)
        self._reduce(series, lambda block: block, out, n_jobs)
        return out.T

    def project(
        self, series: Series, centre: np.ndarray, weights: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        if self._is_exact_alone and len(series) <= LANES // 8 and series.lengths.max() < VERY_LONG:
            out = np.empty((len(series), weights.shape[1]))
            for row, sums in enumerate(out):
                lone = series if len(series) == 1 else series.part(slice(row, row + 1))
                features = np.empty((self.n_features_out_, 1), np.float32)
                self._fill(lone.loaded(), features, _on_this_thread)
                project_one(features, centre, weights, sums)
            return out

        def weigh(block: np.ndarray) -> np.ndarray:
            sums = vectors(weights.shape[1])
            project(block, centre, weights, sums)
            return sums

        out = np.empty((weights.shape[1], len(series)))
        self._reduce(series, weigh, out, n_jobs)
        return out.T

    def _reduce(self, series: Series, step: Callable, out: np.ndarray, n_jobs: int | None) -> None:
        """Fill `out`, a column per series, with `step` of each `(n_features, LANES)` block."""
        order = np.argsort(series.lengths, kind="stable")
        short, long, very_long = np.split(
            order, series.lengths[order].searchsorted([LONG, VERY_LONG])
        )
        batches = [short[first : first + LANES] for first in range(0, len(short), LANES)]
        batches += [*long[:, None]]

        def pool(batches: Iterable[np.ndarray], run: Run) -> None:
            block = vectors(self.n_features_out_)
            for rows in batches:
                span = slice(rows[0], rows[-1] + 1)
                are_together = (np.diff(rows) == 1).all()
                self._fill(
                    series.part(span) if are_together else series.view(rows).loaded(), block, run
                )
                out[:, span if are_together else rows] = step(block)[:, : len(rows)]

        threads.run(
            lambda start, stop: pool(batches[start:stop], _on_this_thread), len(batches), n_jobs
        )
        if len(very_long):
            pool(very_long[:, None], partial(threads.run, n_jobs=n_jobs))

    def _fill(self, series: Series, block: np.ndarray, run: Run) -> None:
        for order, bank in enumerate(self.banks_):
            lengths = np.maximum(series.lengths - order, 1)
            longest = int(lengths.max())
            # Any dilation beyond the length leaves only the middle tap inside a series.
            bank = bank | {"dilations": np.minimum(bank["dilations"], longest)}
            out, block = block[: self._width(bank)], block[self._width(bank) :]
            if series.lengths[0] >= LONG or block.shape[1] == 1:
                signal = zeros(series.n_channels, longest + -longest % BUNDLE)
                run(partial(lay_out, self._standardized(series, order), out=signal), len(signal))
                out[:, 0] = self._pool_long(bank, signal, longest, run)
                continue
            signal = vectors(series.n_channels * longest).reshape(-1, longest, LANES)
            lay_across(self._standardized(series, order), zeros(longest), signal)
            mixed = vectors(longest + (TAPS - 1) * int(bank["dilations"].max()))
            self._pool(bank, signal, np.resize(lengths, LANES).astype(np.float32), mixed, out)

    def _standardized(self, series: Series, order: int) -> Standardized:
        return Standardized(series.values, series.offsets, self.centre_, self.spread_, order)


def _on_this_thread(work: Callable[[int, int], object], total: int) -> None:
    work(0, total)


def zeros(*shape: int) -> np.ndarray:
    """Float32, starting on a cache line."""
    size = math.prod(shape)
    return vectors(-(-size // LANES)).reshape(-1)[:size].reshape(shape)


def room_to_mix(bank: Bank, signal: np.ndarray) -> np.ndarray:
    """Scratch space in which the kernels for long series sum their channels."""
    return zeros(signal.shape[1] + (TAPS - 1) * int(bank["dilations"].max()) + 2 * SPARE)


def mixes(signal: Any, channels: np.ndarray) -> Any:
    """A traced signal's sum over each set of channels."""
    return (channels[..., None] == np.arange(signal.shape[1])).sum(axis=1) @ signal


def widest_exponent(length: int) -> float:
    """The base-2 logarithm of the widest dilation at which a kernel fits within `length`."""
    return float(np.log2(max(1, (length - 1) / (TAPS - 1))))


def draw_channels(n_channels: int, n_sets: int, rng: np.random.Generator) -> np.ndarray:
    """Sets of up to nine channels, small ones more often, as rows filled up with -1."""
    most = min(n_channels, TAPS)
    sizes = np.exp(rng.uniform(0, np.log(most + 1), n_sets)).astype(int)
    shuffled = rng.permuted(np.tile(np.arange(n_channels), (n_sets, 1)), axis=1)
    return np.where(np.arange(most) < sizes[:, None], shuffled[:, :most], -1)
