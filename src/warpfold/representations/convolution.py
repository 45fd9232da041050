"""What the convolution feature maps share: banks of kernels, run with one series per lane."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.kernels import threads
from warpfold.kernels.features.convolution import TAPS, project
from warpfold.kernels.vector import LANES, vectors
from warpfold.representations.base import MAX_WIDTH
from warpfold.representations.features import FeatureMap, draw_seed
from warpfold.representations.resample import typical_length
from warpfold.representations.state import expect

Bank = dict[str, np.ndarray]


class ConvolutionMap(FeatureMap):
    """Pooled responses to dilated kernels. Series keep their own lengths.

    `banks_[0]` holds the kernels for the series, and `banks_[1]`, if any, for their differences.
    """

    random_state: Any
    _n_banks: int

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
        """Call the kernel; the arguments are described there."""
        raise NotImplementedError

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

        def work(start: int, stop: int) -> None:
            block = vectors(self.n_features_out_)
            for first in range(start * LANES, stop * LANES, LANES):
                rows = order[first : first + LANES]
                self._fill(series, np.resize(rows, LANES), block)
                columns = slice(first, first + LANES) if series.equal_length else rows
                out[:, columns] = step(block)[:, : len(rows)]

        threads.run(work, -(-len(series) // LANES), n_jobs)

    def _fill(self, series: Series, rows: np.ndarray, block: np.ndarray) -> None:
        channels = np.arange(series.n_channels)[:, None]
        for order, bank in enumerate(self.banks_):
            values, lengths = self._signals(series, rows, channels, order)
            signal = values.swapaxes(1, 2).astype(np.float32, order="C")
            span = signal.shape[1] + (TAPS - 1) * int(bank["dilations"].max())
            out, block = block[: self._width(bank)], block[self._width(bank) :]
            self._pool(bank, signal, lengths.astype(np.float32), vectors(span), out)

    def _signals(
        self, series: Series, rows: np.ndarray, channels: np.ndarray, order: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The given channels of the given series, differenced and zero-padded, and their lengths.

        `rows` and `channels` broadcast against each other; time is added as the last axis.
        """
        lengths = series.lengths[rows]
        starts = series.offsets[rows] * series.n_channels + channels * lengths
        time = np.arange(max(lengths.max(), order + 1))
        # Reading on into the next series is harmless: that part is set to zero.
        values = series.values.take(starts[..., None] + time, mode="clip")
        values = np.diff(self.standard(values, channels), order)
        if (lengths < len(time)).any():
            values *= time[order:] < lengths[..., None]
        return values, np.maximum(lengths - order, 1)


def widest_exponent(length: int) -> float:
    """The base-2 logarithm of the widest dilation at which a kernel fits within `length`."""
    return float(np.log2(max(1, (length - 1) / (TAPS - 1))))


def draw_channels(n_channels: int, n_sets: int, rng: np.random.Generator) -> np.ndarray:
    """Sets of up to nine channels, small ones more often, as rows filled up with -1."""
    most = min(n_channels, TAPS)
    sizes = np.exp(rng.uniform(0, np.log(most + 1), n_sets)).astype(int)
    shuffled = rng.permuted(np.tile(np.arange(n_channels), (n_sets, 1)), axis=1)
    return np.where(np.arange(most) < sizes[:, None], shuffled[:, :most], -1)
