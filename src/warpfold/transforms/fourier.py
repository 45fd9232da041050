"""The discrete Fourier transform."""

from typing import Any

import numpy as np
from scipy import fft
from sklearn.utils import Tags

from warpfold.data import Series, as_series
from warpfold.transforms.base import Transformed, by_matrix, chunk_rows
from warpfold.transforms.coefficients import Coefficients, fit_width
from warpfold.transforms.validation import check_choice


class Fourier(Coefficients):
    """The discrete Fourier transform of each channel, from the lowest frequency up.

    `inverse_transform` rebuilds series from all outputs but magnitudes. For power by frequency in
    hertz, use `Spectrum`.

    Parameters
    ----------
    n_coefficients : int, optional
        How many of the first numbers to keep, with zeros where a series has fewer; by default all.
    output : {"real", "complex", "magnitude"}
        "real" gives the constant term, then the real and imaginary part of each frequency, scaled
        to keep Euclidean distances. "complex" is the plain transform. "magnitude" is its modulus at
        frequencies 0 to `length // 2`, which ignores phase.

    Attributes
    ----------
    length_ : int or None
        The training length, or None if there were several.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.Fourier(output="magnitude").fit_transform([[1, 0, -1, 0], [0, 1, 0, -1]]).tolist()
    [[0.0, 2.0, 0.0], [0.0, 2.0, 0.0]]
    """

    def __init__(self, n_coefficients: int | None = None, output: str = "real") -> None:
        self.n_coefficients = n_coefficients
        self.output = output

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("output", self.output, ("real", "complex", "magnitude"))

    def _apply(self, series: Series) -> Transformed:
        lengths, n_channels = series.lengths, series.n_channels
        offsets = self._offsets(lengths // 2 + 1 if self.output == "magnitude" else lengths)
        out = np.empty(offsets[-1] * n_channels, complex if self.output == "complex" else float)
        for indices, block in series.by_length():
            width = offsets[indices[0] + 1] - offsets[indices[0]]
            step = chunk_rows(block[0].size)
            for start in range(0, len(block), step):
                part = fit_width(self._spectrum(block[start : start + step], width), width)
                if series.equal_length:
                    out.reshape(-1, n_channels, width)[start : start + step] = part
                else:
                    firsts = offsets[indices[start : start + step], None] * n_channels
                    out[firsts + np.arange(part[0].size)] = part.reshape(len(part), -1)
        return Transformed.from_offsets(out, offsets)

    def _traced(self, block: Any) -> Any:
        if self.output == "complex":
            raise ValueError('complex numbers cannot be exported; use Fourier(output="real")')
        if self.output == "real":
            return by_matrix(self, block)
        return fit_width(abs(np.fft.rfft(block)), self.n_coefficients or block.shape[2] // 2 + 1)

    def _spectrum(self, block: np.ndarray, width: int) -> np.ndarray:
        if self.output == "complex":
            return fft.fft(block)
        half = fft.rfft(block)
        if self.output == "magnitude":
            return np.abs(half[..., :width])
        # The constant term moves into the place of its imaginary part, which is always 0.
        parts = half.view(float)
        parts[..., 1] = parts[..., 0]
        weights = _weights(block.shape[2])[:width]
        return parts[..., 1 : len(weights) + 1] * weights

    def _read(self, X: Any) -> Series:
        if self.output == "magnitude":
            raise ValueError('magnitudes hold no phase to rebuild a series; use output="real"')
        return as_series(X, allow_complex=self.output == "complex")

    def _invert(self, block: np.ndarray) -> np.ndarray:
        length = self.length_ if self.n_coefficients and self.length_ else block.shape[2]
        if self.output == "complex":
            real, imaginary = block[:, : self.n_channels_in_], block[:, self.n_channels_in_ :]
            return fft.irfft(real + 1j * imaginary if imaginary.size else real, length)
        parts = np.zeros((*block.shape[:2], length // 2 * 2 + 2))
        parts[..., 1 : length + 1] = fit_width(block, length) / _weights(length)
        parts[..., 0], parts[..., 1] = parts[..., 1], 0
        return fft.irfft(parts.view(complex), length)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.output == "complex":
            tags.transformer_tags.preserves_dtype = []
        return tags


def _weights(length: int) -> np.ndarray:
    """Parseval's weights: a frequency counts twice, for its mirror image, except at either end."""
    weights = np.full(length, np.sqrt(2 / length))
    weights[[0, -1] if length % 2 == 0 else 0] = np.sqrt(1 / length)
    return weights
