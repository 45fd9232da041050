"""The Haar wavelet transform."""

from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.kernels.transforms.haar import haar
from warpfold.transforms.base import Transformed, by_matrix
from warpfold.transforms.coefficients import Coefficients, fit_width
from warpfold.transforms.validation import check_choice

FACTORS = {"orthonormal": 0.5**0.5, "average": 0.5}


class Haar(Coefficients):
    """The Haar wavelet transform: sums and differences of pairs, repeated on the sums.

    Each series is padded with zeros to a power of two. The overall sum comes first, then the
    differences from coarse to fine. `inverse_transform` rebuilds series.

    Parameters
    ----------
    n_coefficients : int, optional
        How many of the first numbers to keep, with zeros where a series has fewer; by default all.
    norm : {"orthonormal", "average"}
        "orthonormal" keeps Euclidean distances. "average" halves every sum and difference, which
        stresses coarse shape.

    Attributes
    ----------
    length_ : int or None
        The training length, or None if there were several.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.Haar(norm="average").fit_transform([[9, 7, 3, 5]]).tolist()
    [[6.0, 2.0, 1.0, -1.0]]
    """

    def __init__(self, n_coefficients: int | None = None, norm: str = "orthonormal") -> None:
        self.n_coefficients = n_coefficients
        self.norm = norm

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("norm", self.norm, FACTORS)

    def _apply(self, series: Series) -> Transformed:
        padded = _padded(series.lengths)
        offsets = self._offsets(padded)
        out, work = np.empty(offsets[-1] * series.n_channels), np.empty(2 * padded.max())
        factor = FACTORS[self.norm]
        haar(series.values, series.offsets, series.n_channels, factor, out, offsets, work)
        return Transformed.from_offsets(out, offsets)

    _traced = by_matrix

    def _invert(self, block: np.ndarray) -> np.ndarray:
        # Coefficients of a series of another length than in training rebuild its padding too.
        width = block.shape[2]
        length = self.length_ or width
        if not self.n_coefficients and _padded(length) != width:
            length = width
        block = fit_width(block, _padded(length))
        sums = block[..., :1]
        while (half := sums.shape[2]) < block.shape[2]:
            differences = block[..., half : 2 * half]
            pairs = np.stack([sums + differences, sums - differences], axis=-1)
            sums = pairs.reshape(*block.shape[:2], -1) / (2 * FACTORS[self.norm])
        return sums[..., :length]


def _padded(lengths: Any) -> Any:
    """The next power of two."""
    return np.int64(1) << np.frexp(lengths - 1)[1]
