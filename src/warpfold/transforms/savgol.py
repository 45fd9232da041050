"""Savitzky-Golay smoothing and derivatives."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial import legendre

from warpfold.data import DataError, Series
from warpfold.kernels.transforms.filters import slide
from warpfold.tracing import correlate
from warpfold.transforms.base import Pointwise, Transformed
from warpfold.transforms.validation import check_count


class SavitzkyGolay(Pointwise):
    """Smooth each series, or take a smooth derivative, by fitting a polynomial around each sample.

    This is the filter of Savitzky and Golay (1964). It equals `scipy.signal.savgol_filter`.

    Parameters
    ----------
    window : int
        Samples in each fit: an odd number, and no more than the shortest series has.
    order : int
        The polynomial's degree, less than `window`.
    deriv : int
        Which derivative to take, per sample, up to `order`. With 0 it only smooths.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.SavitzkyGolay(window=3, deriv=1).fit_transform([[1, 4, 9, 16]]).round(6).tolist()
    [[2.0, 4.0, 6.0, 8.0]]
    """

    # Set only by a model file of format 3, whose model learned from weights that were made so.
    from_powers_ = False

    def __init__(self, window: int = 11, order: int = 2, deriv: int = 0) -> None:
        self.window = window
        self.order = order
        self.deriv = deriv

    def _check_parameters(self) -> None:
        check_count("window", self.window, high=1001)
        check_count("order", self.order, low=0, high=10)
        check_count("deriv", self.deriv, low=0, high=10)
        if self.window % 2 == 0:
            raise ValueError(f"window={self.window} has no middle sample; use {self.window + 1}")
        if not self.deriv <= self.order < self.window:
            raise ValueError(
                f"order={self.order} must be at least deriv={self.deriv}, and less than "
                f"window={self.window}; change one of them"
            )

    def _apply(self, series: Series) -> Transformed:
        if series.lengths.min() < self.window:
            raise DataError(
                f"series {series.lengths.argmin()} has {series.lengths.min()} samples, fewer than "
                f"window={self.window}; use a shorter window"
            )
        out = np.empty(len(series.values))
        slide(series.values, series.offsets, series.n_channels, self._weights(), out)
        return Transformed(out, series.offsets, series.equal_length)

    def _weights(self) -> np.ndarray:
        weigh = _weights_from_powers if self.from_powers_ else _weights
        return weigh(self.window, self.order, self.deriv)

    def _traced(self, block: Any) -> Any:
        weights, half = self._weights(), self.window // 2
        middle = correlate(block, np.tile(weights[half], (block.shape[1], 1)))
        first, last = block[..., : self.window], block[..., -self.window :]
        return np.concatenate([first @ weights[:half].T, middle, last @ weights[half + 1 :].T], 2)


@lru_cache
def _weights(window: int, order: int, deriv: int) -> np.ndarray:
    """A row for each place in the window, of the weights that give the fit there.

    Legendre's polynomials on -1 to 1 keep the fit well conditioned, where powers of the place fail.
    """
    places, half = np.linspace(-1, 1, window), max(window // 2, 1)
    derivatives = legendre.legder(np.eye(order + 1), deriv, scl=1 / half)
    fit = np.linalg.pinv(legendre.legvander(places, order))
    return legendre.legvander(places, order - deriv) @ derivatives @ fit


@lru_cache
def _weights_from_powers(window: int, order: int, deriv: int) -> np.ndarray:
    from scipy.signal import savgol_coeffs

    rows = [savgol_coeffs(window, order, deriv, pos=place, use="dot") for place in range(window)]
    return np.array(rows)
