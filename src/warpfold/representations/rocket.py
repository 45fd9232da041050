"""MiniRocket (Dempster, Schmidt and Webb 2021) and MultiRocket (Tan et al. 2022)."""

from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.kernels.features.convolution import TAPS
from warpfold.kernels.features.rocket import N_KERNELS, PEAKS, pool_rocket
from warpfold.kernels.vector import vectors
from warpfold.representations.base import check_count
from warpfold.representations.convolution import (
    Bank,
    ConvolutionMap,
    draw_channels,
    widest_exponent,
)
from warpfold.representations.state import expect

_WEIGHTS = 3 * np.eye(TAPS, dtype=np.float32)[PEAKS].sum(axis=1) - 1
_MOST_KERNELS = 1_000_000
_MOST_DILATIONS = 32
_GOLDEN_RATIO = (1 + 5**0.5) / 2
# Lifts a bias clear of float32 rounding, so that a flat stretch is never positive by chance.
_CLEARANCE = 4e-6


class _Rocket(ConvolutionMap):
    n_kernels: int
    _n_poolings: int

    def _draw(self, series: Series, order: int, length: int, rng: np.random.Generator) -> Bank:
        check_count("n_kernels", self.n_kernels, high=_MOST_KERNELS)
        per_kernel = max(1, self.n_kernels // N_KERNELS)
        exponents = np.linspace(0, widest_exponent(length), min(per_kernel, _MOST_DILATIONS))
        grid = (2**exponents + 1e-9).astype(np.int64)
        spread = grid[np.arange(per_kernel) * len(grid) // per_kernel]
        dilations, n_biases = np.unique(spread, return_counts=True)
        channels = draw_channels(series.n_channels, len(dilations) * N_KERNELS, rng)
        levels = np.arange(1, per_kernel * N_KERNELS + 1) * _GOLDEN_RATIO % 1
        biases = []
        for dilation, sets, shares in zip(
            dilations,
            np.split(channels, len(dilations)),
            np.split(levels, np.cumsum(n_biases)[:-1] * N_KERNELS),
            strict=True,
        ):
            examples = self._examples(
                series, rng.integers(len(series), size=N_KERNELS), sets, order
            )
            biases.append(_biases(*examples, dilation, shares.reshape(N_KERNELS, -1)))
        return {
            "dilations": dilations,
            "n_biases": n_biases,
            "channels": channels,
            "biases": np.concatenate(biases, axis=None, dtype=np.float32),
        }

    def _examples(
        self, series: Series, rows: np.ndarray, sets: np.ndarray, order: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The sum of each row's set of channels, and the lengths as a column."""
        sums, lengths = self._signals(series, rows, sets[:, 0], order)
        for channels in sets.T[1:]:
            sums += (
                self._signals(series, rows, channels.clip(0), order)[0] * (channels >= 0)[:, None]
            )
        return sums, lengths[:, None]

    def _width(self, bank: Bank) -> int:
        return self._n_poolings * len(bank["biases"])

    def _checked_sets(self, bank: Bank) -> int:
        expect(bank["n_biases"], np.int64, bank["dilations"].shape, 1, _MOST_KERNELS)
        expect(bank["biases"], np.float32, (N_KERNELS * bank["n_biases"].sum(),))
        return N_KERNELS * len(bank["dilations"])

    def _pool(self, bank: Bank, signal: Any, lengths: Any, mixed: Any, out: np.ndarray) -> None:
        kernels = bank["dilations"], bank["n_biases"], bank["channels"], bank["biases"]
        base = vectors(signal.shape[1])
        pool_rocket(signal, lengths, *kernels, self._n_poolings == 4, mixed, base, out)


def _biases(examples: Any, lengths: np.ndarray, dilation: int, levels: np.ndarray) -> np.ndarray:
    """For each kernel, quantiles of its response to its own example."""
    length = examples.shape[1]
    padded = np.zeros((N_KERNELS, length + 8 * dilation), np.float32)
    padded[:, 4 * dilation : -4 * dilation] = examples
    taps = np.lib.stride_tricks.sliding_window_view(padded, length, axis=1)[:, ::dilation]
    responses = np.einsum("kj,kjt->kt", _WEIGHTS, taps)
    responses[np.arange(length) >= lengths] = np.inf
    responses.sort(axis=1)
    ranks = levels * (lengths - 1)
    low, high = (
        np.take_along_axis(responses, f(ranks).astype(int), 1) for f in (np.floor, np.ceil)
    )
    clearance = _CLEARANCE * np.abs(examples).max(axis=1, keepdims=True)
    return low + (high - low) * (ranks % 1) + clearance


class MiniRocket(_Rocket):
    """The proportion of time that each of about `n_kernels` kernels responds above its bias.

    The number is rounded down to a multiple of the 84 patterns of weights, and is at least 84.
    """

    _n_banks, _n_poolings = 1, 1

    def __init__(
        self, n_kernels: int = 10_000, *, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_kernels = n_kernels
        self.random_state = random_state
        self.n_jobs = n_jobs


class MultiRocket(_Rocket):
    """MiniRocket's kernels on the series and on their differences: eight features per kernel.

    Responses above the bias give their proportion, mean, mean position and longest stretch.
    """

    _n_banks, _n_poolings = 2, 4

    def __init__(
        self, n_kernels: int = 6_250, *, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_kernels = n_kernels
        self.random_state = random_state
        self.n_jobs = n_jobs
