"""Hydra (Dempster, Schmidt and Webb 2023)."""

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
from warpfold.kernels.features.convolution import TAPS
from warpfold.kernels.features.hydra import GROUP_SIZE, pool_hydra
from warpfold.kernels.features.long_series import pool_long_hydra
from warpfold.kernels.vector import BUNDLE, vectors
from warpfold.tracing import frames
from warpfold.transforms.validation import check_count, expect


class Hydra(ConvolutionMap):
    """Features from random convolution kernels that compete in groups (Dempster et al. 2023).

    At each sample, one kernel of a group responds most and one least. A kernel's two features say
    how strongly it wins and how often it loses, as square roots of means over time. Series may
    differ in length. `HydraClassifier` and `HydraRegressor` add a linear model.

    Parameters
    ----------
    n_groups : int
        Groups of eight kernels for each dilation, rounded up to an even number. Half of them see
        the series, and half their differences.
    <random_state>
    <n_jobs>

    Attributes
    ----------
    <n_features_out_>
    <centre_, spread_>
    banks_ : list of dict
        The kernels' dilations, channels and weights: for the series, and for its differences.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> data = generate(10, 32)
    >>> wf.Hydra(random_state=0).fit_transform(data.X).shape
    (10, 2048)
    """

    _n_banks = 2

    def __init__(
        self, n_groups: int = 64, *, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_groups = n_groups
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _draw(self, series: Series, order: int, length: int, rng: np.random.Generator) -> Bank:
        check_count("n_groups", self.n_groups, high=10_000)
        n_groups = (self.n_groups + 1) // 2
        dilations = np.repeat(2 ** np.arange(int(widest_exponent(length)) + 1), n_groups)
        weights = rng.standard_normal((len(dilations), TAPS, GROUP_SIZE))
        weights -= weights.mean(axis=1, keepdims=True)
        weights /= np.abs(weights).sum(axis=1, keepdims=True)
        return {
            "dilations": dilations,
            "channels": draw_channels(series.n_channels, len(dilations), rng),
            "weights": weights.astype(np.float32),
        }

    def _width(self, bank: Bank) -> int:
        return 2 * GROUP_SIZE * len(bank["dilations"])

    def _checked_sets(self, bank: Bank) -> int:
        expect(bank["weights"], np.float32, (len(bank["dilations"]), TAPS, GROUP_SIZE))
        return len(bank["dilations"])

    def _pool(self, bank: Bank, signal: Any, lengths: Any, mixed: Any, out: np.ndarray) -> None:
        kernels = bank["dilations"], bank["channels"], bank["weights"]
        out[:] = 0
        pool_hydra(signal, lengths, *kernels, mixed, vectors(GROUP_SIZE), out)
        np.sqrt(np.maximum(out, 0) / lengths, out=out)

    def _pool_long(self, bank: Bank, signal: np.ndarray, length: int, run: Run) -> np.ndarray:
        kernels = bank["dilations"], bank["channels"], bank["weights"]
        out = np.zeros(self._width(bank))

        def work(start: int, stop: int) -> None:
            space = (
                room_to_mix(bank, signal),
                zeros(GROUP_SIZE, BUNDLE),
                zeros(2 * GROUP_SIZE, BUNDLE),
            )
            pool_long_hydra(signal, length, *kernels, start, stop, *space, out)

        run(work, len(bank["dilations"]))
        return np.sqrt(np.maximum(out, 0) / length)

    def _traced_pool(self, bank: Bank, signal: Any) -> list[Any]:
        length, parts = signal.shape[2], []
        for dilation in np.unique(bank["dilations"]):
            groups, reach = bank["dilations"] == dilation, 4 * min(dilation, length)
            sums = mixes(signal, bank["channels"][groups])
            taps = frames(np.pad(sums, [(0, 0), (0, 0), (reach, reach)]), TAPS, dilation=reach // 4)
            responses = (taps - sums[..., None]) @ bank["weights"][groups]
            high, low = responses.max(axis=3, keepdims=True), responses.min(axis=3, keepdims=True)
            wins, losses = responses * (responses == high), (responses == low) & (low < high)
            pooled = np.stack([wins.sum(axis=2), losses.sum(axis=2)], 3)
            parts.append(np.sqrt(np.maximum(pooled, 0) / length))
        return parts
