"""MiniRocket (Dempster, Schmidt and Webb 2021) and MultiRocket (Tan et al. 2022)."""

from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.features.convolution import (
    Bank,
    ConvolutionMap,
    Run,
    draw_channels,
    mixes,
    room_to_mix,
    widest_exponent,
    zeros,
)
from warpfold.kernels.features.convolution import BELOW_ANY_BIAS, TAPS
from warpfold.kernels.features.inputs import respond
from warpfold.kernels.features.long_series import TILE, pool_long_rocket
from warpfold.kernels.features.rocket import N_KERNELS, PEAKS, pool_rocket
from warpfold.kernels.vector import vectors
from warpfold.tracing import correlate
from warpfold.transforms.validation import check_count, expect

_MOST_KERNELS = 1_000_000
_MOST_DILATIONS = 32  # As in the paper.
_MOST_RESPONSES = 4096  # Of one example. They place a quantile to about a percent.
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # Its multiples spread the quantiles evenly, as in the paper.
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
        rows = np.concatenate([rng.integers(len(series), size=N_KERNELS) for _ in dilations])
        bank = {"dilations": dilations, "n_biases": n_biases, "channels": channels}
        return bank | {"biases": self._biases(series, order, rows, bank)}

    def _biases(self, series: Series, order: int, rows: np.ndarray, bank: Bank) -> np.ndarray:
        """For each kernel, quantiles of its response to the training series that `rows` names."""
        sizes = (series.lengths[rows] - order).clip(1, _MOST_RESPONSES)
        responses = np.full((len(rows), sizes.max()), np.inf, np.float32)
        largest, taps = np.empty(len(rows), np.float32), zeros(TAPS, sizes.max())
        distinct, places = np.unique(rows, return_inverse=True)
        examples = series.view(distinct)
        for span in examples.spans():
            chosen = np.flatnonzero((span.start <= places) & (places < span.stop))
            kernels = places[chosen] - span.start, chosen, bank["dilations"], bank["channels"]
            respond(
                self._standardized(examples.part(span), order), *kernels, taps, responses, largest
            )
        responses.sort(axis=1)
        owners = np.arange(len(rows)).repeat(bank["n_biases"].repeat(N_KERNELS))
        ranks = np.arange(1, len(owners) + 1) * _GOLDEN_RATIO % 1 * (sizes[owners] - 1)
        low, high = (responses[owners, f(ranks).astype(int)] for f in (np.floor, np.ceil))
        return (low + (high - low) * (ranks % 1) + _CLEARANCE * largest[owners]).astype(np.float32)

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

    def _pool_long(self, bank: Bank, signal: np.ndarray, length: int, run: Run) -> np.ndarray:
        kernels = bank["dilations"], bank["n_biases"], bank["channels"], bank["biases"]
        out = np.zeros((len(bank["biases"]), 1 if self._n_poolings == 1 else 5))

        def work(start: int, stop: int) -> None:
            space = room_to_mix(bank, signal), zeros(TILE), zeros(TILE)
            pool_long_rocket(signal, length, *kernels, start, stop, *space, out)

        run(work, len(bank["channels"]))
        return out[:, :4].ravel()

    def _traced_pool(self, bank: Bank, signal: Any) -> list[Any]:
        length, weights = signal.shape[2], 3 * (PEAKS[..., None] == np.arange(TAPS)).sum(axis=1) - 1
        biases = np.split(bank["biases"], N_KERNELS * bank["n_biases"].cumsum()[:-1])
        channels, parts = bank["channels"].reshape(len(biases), N_KERNELS, -1), []
        for level, dilation in enumerate(bank["dilations"].clip(max=length)):
            sums = mixes(signal, channels[level])
            responses = correlate(sums, weights, dilation, [4 * dilation] * 2)
            # Every other kernel leaves out the positions at which it overhangs the series.
            trims = 4 * dilation * (length > 8 * dilation) * ((level + np.arange(2)) % 2)
            places, sizes = (
                np.arange(1, length + 1) - trims[:, None, None],
                length - 2 * trims[:, None],
            )
            outside = np.where((places > 0) & (places <= sizes[..., None]), 0, BELOW_ANY_BIAS)
            responses = responses.reshape(1, -1, 2, 1, length) + outside
            excess = responses - biases[level].reshape(N_KERNELS // 2, 2, -1, 1)
            hits = (excess > 0).astype(float)
            pooled = [(count := hits.sum(axis=4)) / sizes]
            if self._n_poolings == 4:
                so_far, count = hits.cumsum(axis=4), np.maximum(count, 1)
                runs = so_far - np.maximum.accumulate(so_far * (1 - hits), axis=-1)
                pooled += [(excess * hits).sum(axis=4) / count]
                pooled += [(places * hits).sum(axis=4) / count / sizes, runs.max(axis=4) / sizes]
            parts.append(np.stack(pooled, 4))
        return parts


class MiniRocket(_Rocket):
    """Features from fixed convolution kernels, for a linear model (Dempster et al. 2021).

    A kernel is a pattern of nine weights, spread over a shorter or longer stretch. Its feature is
    the share of the time that its response exceeds a bias, which is drawn from the training series.
    Series may differ in length. `MiniRocketClassifier` and `MiniRocketRegressor` add the model.

    Parameters
    ----------
    n_kernels : int
        Kernels, and so features. It is rounded down to a multiple of the 84 patterns of weights,
        and is at least 84.
    <random_state>
    <n_jobs>

    Attributes
    ----------
    <n_features_out_>
    <centre_, spread_>
    banks_ : list of dict
        The kernels' dilations, channels and biases.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> data = generate(10, 32)
    >>> wf.MiniRocket(random_state=0).fit_transform(data.X).shape
    (10, 9996)
    """

    _n_banks, _n_poolings = 1, 1
    _is_exact_alone = True  # Its features are counts.

    def __init__(
        self, n_kernels: int = 10_000, *, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_kernels = n_kernels
        self.random_state = random_state
        self.n_jobs = n_jobs


class MultiRocket(_Rocket):
    """`MiniRocket`'s kernels with more features for each (Tan et al. 2022).

    The responses above a kernel's bias give their share, mean, mean position and longest stretch,
    both on the series and on its differences. Series may differ in length. `MultiRocketClassifier`
    and `MultiRocketRegressor` add a linear model.

    Parameters
    ----------
    n_kernels : int
        Kernels, each of which gives eight features. It is rounded down to a multiple of the 84
        patterns of weights, and is at least 84.
    <random_state>
    <n_jobs>

    Attributes
    ----------
    <n_features_out_>
    <centre_, spread_>
    banks_ : list of dict
        The kernels' dilations, channels and biases: for the series, and for its differences.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> data = generate(10, 32)
    >>> wf.MultiRocket(n_kernels=84, random_state=0).fit_transform(data.X).shape
    (10, 672)
    """

    _n_banks, _n_poolings = 2, 4

    def __init__(
        self, n_kernels: int = 6_250, *, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_kernels = n_kernels
        self.random_state = random_state
        self.n_jobs = n_jobs
