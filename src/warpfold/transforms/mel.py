"""Log-mel spectrograms and their cepstra (MFCC), the usual descriptions of sound."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import fft

from warpfold.data import Series
from warpfold.kernels import threads
from warpfold.kernels.transforms.frames import gather_bands, transpose_rows
from warpfold.tracing import frames
from warpfold.transforms.base import SeriesTransformer, Transformed
from warpfold.transforms.sampling import Sampling, check_rate, framing
from warpfold.transforms.spectrum import Rows, frame_spectra, hann
from warpfold.transforms.validation import check_count, check_number

_LEAST_POWER, _RANGE_IN_DECIBELS = 1e-10, 80
# Slaney's (1998) scale is linear up to 1 kHz, which is 15 mels, and then logarithmic.
_KNEE_HERTZ, _KNEE_MELS, _GROWTH = 1000, 15, np.log(6.4) / 27


class LogMel(SeriesTransformer):
    """A log-mel spectrogram: the power of a sound over time, in decibels, in bands of pitch.

    Each channel becomes `n_mels` channels, with a sample for each frame. They equal
    `librosa.power_to_db(librosa.feature.melspectrogram(...))`, and span at most 80 dB.

    Parameters
    ----------
    n_mels : int
        Bands, evenly spaced on the mel scale, which follows how pitch is heard.
    <frame>
    <hop>
    low, high : float
        The range of the bands in Hz; by default from 0 to half the rate.
    <rate>

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> clips = generate(3, 4000).X  # half a second each
    >>> wf.LogMel(rate=8000).fit_transform(clips).shape
    (3, 40, 51)
    """

    _fixed_width = False

    def __init__(
        self,
        n_mels: int = 40,
        frame: float = 0.025,
        hop: float = 0.01,
        low: float = 0,
        high: float | None = None,
        *,
        rate: float | None = None,
    ) -> None:
        self.n_mels = n_mels
        self.frame = frame
        self.hop = hop
        self.low = low
        self.high = high
        self.rate: Any = rate

    def sampling_after(self, sampling: Sampling, series: Series) -> Sampling:
        hop = framing(self)[1]
        return Sampling(self.rate / hop, None if sampling.axis is None else sampling.axis[::hop])

    def _check_parameters(self) -> None:
        check_rate(self)
        check_count("n_mels", self.n_mels, high=1000)
        check_number("high", self.high, above=0, most=self.rate / 2, optional=True)
        check_number("low", self.low, least=0, most=self.high or self.rate / 2)
        if not self._bands().any(axis=1).all():
            raise ValueError(
                f"a frame of {self.frame:g} s has too few frequencies for n_mels={self.n_mels} "
                f"at {self.rate:g} Hz; use a longer frame, or fewer mels"
            )

    def _bands(self) -> np.ndarray:
        high = self.high or self.rate / 2
        return _mel_bands(self.rate, framing(self)[0], self.n_mels, self.low, high)

    def _apply(self, series: Series) -> Transformed:
        (frame, hop), rows, bands = framing(self), Rows.of(series), self._bands()
        counts = 1 + (rows.lengths - frame % 2) // hop
        firsts, used = counts.cumsum() - counts, bands > 0
        spans = np.c_[used.argmax(axis=1), used.argmax(axis=1) + used.sum(axis=1)]
        power = np.empty((counts.sum(), self.n_mels))
        for owners, numbers, spectra in frame_spectra(
            series.values, rows, counts, hann(frame), hop=hop, lead=frame // 2
        ):
            gather_bands(spectra, bands, spans, power[firsts[owners[0]] + numbers[0] :])
        peaks = np.maximum.reduceat(power.ravel(), firsts * self.n_mels)
        floors = np.maximum(peaks * 10 ** (-_RANGE_IN_DECIBELS / 10), _LEAST_POWER)
        np.log10(np.maximum(power, floors.repeat(counts)[:, None], out=power), out=power)
        described = self._describe(np.multiply(power, 10, out=power))
        out = np.empty(described.size)
        transpose_rows(described, counts, out)
        return Transformed.from_offsets(out, np.append(0, counts[:: series.n_channels].cumsum()))

    def _traced(self, block: Any) -> Any:
        frame, hop = framing(self)
        parts = frames(np.pad(block, [(0, 0), (0, 0), (frame // 2,) * 2]), frame, hop) * hann(frame)
        power = np.square(abs(np.fft.rfft(parts))) @ self._bands().T
        floors = power.max(axis=(2, 3), keepdims=True) * 10 ** (-_RANGE_IN_DECIBELS / 10)
        decibels = 10 * np.log10(np.maximum(power, np.maximum(floors, _LEAST_POWER)))
        return self._describe(decibels).swapaxes(2, 3).reshape(len(block), -1, power.shape[2])

    def _describe(self, decibels: np.ndarray) -> np.ndarray:
        """From the `(n_frames, n_mels)` levels to a row of output for each frame."""
        return decibels


class MFCC(LogMel):
    """Mel-frequency cepstral coefficients, which describe speech (Davis and Mermelstein 1980).

    They are the cosine transform of `LogMel` across its bands, and equal `librosa.feature.mfcc`.
    Each channel becomes `n_coefficients` channels, with a sample for each frame.

    Parameters
    ----------
    n_coefficients : int
        How many of the first coefficients to keep, up to `n_mels`.
    n_mels : int
        Bands, evenly spaced on the mel scale, which follows how pitch is heard.
    <frame>
    <hop>
    low, high : float
        The range of the bands in Hz; by default from 0 to half the rate.
    <rate>

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> clips = generate(3, 4000).X  # half a second each
    >>> wf.MFCC(rate=8000).fit_transform(clips).shape
    (3, 13, 51)
    """

    def __init__(
        self,
        n_coefficients: int = 13,
        n_mels: int = 40,
        frame: float = 0.025,
        hop: float = 0.01,
        low: float = 0,
        high: float | None = None,
        *,
        rate: float | None = None,
    ) -> None:
        super().__init__(n_mels, frame, hop, low, high, rate=rate)
        self.n_coefficients = n_coefficients

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_count("n_coefficients", self.n_coefficients, high=self.n_mels)

    def _describe(self, decibels: np.ndarray) -> np.ndarray:
        cosines = fft.dct(np.eye(self.n_mels), norm="ortho")[:, : self.n_coefficients]
        with threads.one_library_thread():
            return decibels @ cosines


@lru_cache(maxsize=8)
def _mel_bands(rate: float, frame: int, count: int, low: float, high: float) -> np.ndarray:
    """Triangles of equal area, `(count, n_frequencies)`, evenly spaced in mels."""
    mels = np.linspace(_to_mels(low), _to_mels(high), count + 2)
    above = _KNEE_HERTZ * np.exp(_GROWTH * (mels - _KNEE_MELS))
    corners = np.where(mels < _KNEE_MELS, mels * _KNEE_HERTZ / _KNEE_MELS, above)
    frequencies = fft.rfftfreq(frame, 1 / rate)
    triples = np.lib.stride_tricks.sliding_window_view(corners, 3)
    heights = 2 / np.maximum(triples[:, 2] - triples[:, 0], 1e-9)
    return np.array([np.interp(frequencies, row, [0, 1, 0]) for row in triples]) * heights[:, None]


def _to_mels(hertz: float) -> float:
    if hertz < _KNEE_HERTZ:
        return hertz * _KNEE_MELS / _KNEE_HERTZ
    return _KNEE_MELS + np.log(hertz / _KNEE_HERTZ) / _GROWTH
