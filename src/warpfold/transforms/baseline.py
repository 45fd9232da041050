"""Removing what a signal rides on: a trend, a resting level, or a spectrum's background."""

from functools import lru_cache
from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.kernels import threads
from warpfold.kernels.transforms.filters import remove_background
from warpfold.kernels.transforms.rows import LANES
from warpfold.kernels.transforms.samples import subtract_means
from warpfold.transforms.base import Pointwise, Transformed, blank_like, map_blocks
from warpfold.transforms.sampling import Stretch
from warpfold.transforms.validation import check_choice, check_count, check_number

_ROUNDS = 10


class Detrend(Pointwise):
    """Remove a slow trend, by subtracting each series' least-squares polynomial.

    For orders 0 and 1 it equals `scipy.signal.detrend`.

    Parameters
    ----------
    order : int
        The polynomial's degree, up to 10: 0 removes the mean, and 1 a straight line.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.Detrend().fit_transform([[0, 4, 2]]).round(6).tolist()
    [[-1.0, 2.0, -1.0]]
    """

    def __init__(self, order: int = 1) -> None:
        self.order = order

    def _check_parameters(self) -> None:
        check_count("order", self.order, low=0, high=10)

    def _apply(self, series: Series) -> Transformed:
        with threads.one_library_thread():
            return map_blocks(series, self._traced)

    def _traced(self, block: Any) -> Any:
        basis = _polynomials(block.shape[2], self.order)
        rows = block.reshape(-1, block.shape[2])
        return (rows - rows @ basis.T @ basis).reshape(block.shape)


@lru_cache(maxsize=4)
def _polynomials(length: int, order: int) -> np.ndarray:
    """Orthonormal rows that span the polynomials up to this order."""
    time, rows = np.arange(length) - (length - 1) / 2, np.empty((min(order + 1, length), length))
    rows[0], gain = length**-0.5, 0.0
    for degree in range(1, len(rows)):  # The recurrence of Gram's discrete polynomials.
        raised = time * rows[degree - 1] - gain * rows[max(degree - 2, 0)]
        gain = np.sqrt(raised @ raised)
        rows[degree] = raised / gain
    return rows


class Baseline(Stretch, Pointwise):
    """Subtract each series' resting level, such as its mean before an event.

    By default the level is that of the whole series.

    Parameters
    ----------
    <start, stop>
    level : {"mean", "median"}
        What is measured in that stretch.
    rate : float, optional
        Samples a second.
    <axis>

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.Baseline(-0.2, -0.1, axis=[-0.2, -0.1, 0, 0.1]).fit_transform([[4, 6, 9, 7]])
    array([[-1.,  1.,  4.,  2.]])
    """

    def __init__(
        self,
        start: float | None = None,
        stop: float | None = None,
        level: str = "mean",
        *,
        rate: float | None = None,
        axis: Any = None,
    ) -> None:
        self.start = start
        self.stop = stop
        self.level = level
        self.rate = rate
        self.axis = axis

    def _check_parameters(self) -> None:
        self._check_stretch()
        check_choice("level", self.level, ("mean", "median"))

    def _apply(self, series: Series) -> Transformed:
        inside, out = self._inside(series), np.empty(len(series.values))
        if self.level == "median":
            return map_blocks(series, lambda x: x - np.median(x[..., inside], 2, keepdims=True))
        subtract_means(series.values, series.offsets, series.n_channels, inside, out)
        return Transformed(out, series.offsets, series.equal_length)

    def _traced(self, block: Any) -> Any:
        part = block[..., self._inside(blank_like(block))]
        if self.level == "median":
            part = np.sort(part)[..., (part.shape[2] - 1) // 2 : part.shape[2] // 2 + 1]
        return block - part.mean(axis=2, keepdims=True)


class AsLS(Pointwise):
    """Subtract a spectrum's curved background, and leave its peaks.

    The background is a smooth curve under the peaks, found by ten rounds of asymmetric least
    squares (Eilers and Boelens 2005).

    Parameters
    ----------
    smoothness : float
        The penalty on the background's second differences, up to 1e10. More makes it stiffer.
    asymmetry : float
        The weight of samples above the background, up to 0.5. Those below it have 1 less that.

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> spectrum = np.linspace(5, 9, 100)
    >>> spectrum[50] += 3
    >>> corrected = wf.AsLS().fit_transform([spectrum])[0]
    >>> float(corrected[50].round(1)), float(abs(corrected[10]).round(1))
    (3.0, 0.0)
    """

    def __init__(self, smoothness: float = 1e5, asymmetry: float = 0.01) -> None:
        self.smoothness = smoothness
        self.asymmetry = asymmetry

    def _check_parameters(self) -> None:
        check_number("smoothness", self.smoothness, above=0, most=1e10)
        check_number("asymmetry", self.asymmetry, above=0, most=0.5)

    def _apply(self, series: Series) -> Transformed:
        def corrected(block: np.ndarray) -> np.ndarray:
            length = block.shape[2]
            rows, work = block.reshape(-1, length).copy(), np.empty((5, length + 2, LANES))
            penalty = self.smoothness * _roughness(length)
            remove_background(rows, penalty, float(self.asymmetry), _ROUNDS, work)
            return rows.reshape(block.shape)

        return map_blocks(series, corrected)


def _roughness(length: int) -> np.ndarray:
    """Each row's entries of D'D, for second differences D: on the diagonal, and to its left."""
    bands, taps, n_differences = np.zeros((3, length)), (1, -2, 1), max(length - 2, 0)
    for lag in range(3):
        for place in range(lag, 3):
            bands[lag, place : place + n_differences] += taps[place] * taps[place - lag]
    return bands
