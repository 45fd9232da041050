"""Power spectra of a signal and of its envelope, and the spectra of frames that they average."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import fft

from warpfold.data import Series
from warpfold.kernels.transforms.frames import add_powers, cut_frames
from warpfold.tracing import frames
from warpfold.transforms.base import SeriesTransformer, Transformed, chunk_rows, map_blocks
from warpfold.transforms.resample import typical_length
from warpfold.transforms.sampling import Sampling, check_rate
from warpfold.transforms.validation import check_choice, check_count, check_number

_LONGEST_SEGMENT = 10_000_000
_FLOOR = 1e-15  # Of a row's peak: below it lies only rounding, which has no stable logarithm.


class Rows(NamedTuple):
    """Every channel of every series: where it starts among the values, and its length."""

    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, series: Series) -> "Rows":
        lengths = series.lengths.repeat(series.n_channels)
        return cls(lengths.cumsum() - lengths, lengths)


@lru_cache(maxsize=8)
def hann(length: int) -> np.ndarray:
    """The periodic window, as SciPy and librosa take it for spectra."""
    return np.hanning(length + 1)[:-1] if length > 1 else np.ones(1)


def frame_spectra(
    values: np.ndarray,
    rows: Rows,
    counts: np.ndarray,
    window: np.ndarray,
    *,
    hop: int,
    lead: int = 0,
    size: int | None = None,
    centre: bool = False,
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For a few frames at a time: each one's row, its number in the row, and its spectrum.

    Each row has its entry of `counts` frames, the first of which starts `lead` samples early.
    Zeros stand for what lies outside the row. With `centre`, a frame's mean is taken off first.
    The spectrum holds the real and imaginary parts of `size // 2 + 1` frequencies, in turn.
    """
    owners = np.arange(len(counts)).repeat(counts)
    numbers = np.arange(len(owners)) - (counts.cumsum() - counts).repeat(counts)
    frames = np.empty((chunk_rows(len(window)), len(window)))
    for first in range(0, len(owners), len(frames)):
        row, number = owners[first : first + len(frames)], numbers[first : first + len(frames)]
        cut_frames(values, *rows, row, number * hop - lead, window, centre, frames)
        yield row, number, fft.rfft(frames[: len(row)], size).view(np.float64)


class Spectrum(SeriesTransformer):
    """The power of each channel at each frequency, by Welch's method (1967).

    Use it where rhythms matter and their timing does not. Series of any lengths get the same
    frequencies. It equals `scipy.signal.welch`.

    Parameters
    ----------
    resolution : float, optional
        The distance between frequencies, in Hz. By default it follows from segments of 256 samples,
        or of the median training length if that is less.
    scale : {"decibel", "power"}
        Whether to give ten times the logarithm of the density, or the density itself.
    rate : float, optional
        Samples a second. Without it, frequencies count cycles a sample.

    Attributes
    ----------
    frequencies_ : ndarray
        The frequency of each sample of the output.
    segment_ : int
        Samples in each of the overlapping segments whose spectra are averaged.

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> tone = np.sin(2 * np.pi * 12 * np.arange(400) / 100)
    >>> step = wf.Spectrum(resolution=1, rate=100)
    >>> power = step.fit_transform([tone])
    >>> float(step.frequencies_[power.argmax()])
    12.0
    """

    _usual_segment: ClassVar[int] = 256

    def __init__(
        self, resolution: float | None = None, scale: str = "decibel", *, rate: float | None = None
    ) -> None:
        self.resolution = resolution
        self.scale = scale
        self.rate = rate

    @property
    def frequencies_(self) -> np.ndarray:
        return fft.rfftfreq(self.segment_, 1 / (self.rate or 1))

    def learns_from(self, series: Series) -> bool:
        is_long = series.lengths.min() >= self._usual_segment
        return not (self.resolution or series.equal_length or is_long)

    def sampling_after(self, sampling: Sampling, series: Series) -> Sampling:
        return Sampling(axis=self.frequencies_)

    def _check_parameters(self) -> None:
        check_rate(self, needed=False)
        check_choice("scale", self.scale, ("decibel", "power"))
        rate = self.rate or 1
        finest = rate / _LONGEST_SEGMENT
        check_number("resolution", self.resolution, above=finest, most=rate / 2, optional=True)

    def _learn(self, series: Series) -> None:
        self.segment_ = min(self._usual_segment, typical_length(series))
        if self.resolution:
            self.segment_ = round((self.rate or 1) / self.resolution)

    def _apply(self, series: Series) -> Transformed:
        rows = Rows.of(series)
        power = np.empty((len(rows.starts), self.segment_ // 2 + 1))
        widths = np.minimum(rows.lengths, self.segment_)  # A short series is one short segment.
        for width in np.unique(widths).tolist():
            same = widths == width
            power[same] = self._density(series, Rows(rows.starts[same], rows.lengths[same]), width)
        return Transformed.from_block(
            self._scaled(power.reshape(len(series), series.n_channels, -1))
        )

    def _traced(self, block: Any) -> Any:
        width = min(block.shape[2], self.segment_)
        parts = frames(block, width, width - width // 2)
        parts -= parts[..., :1]
        parts -= parts.mean(axis=3, keepdims=True)
        power = np.square(abs(np.fft.rfft(parts * hann(width), self.segment_)))
        return self._scaled(power.mean(axis=2) * self._gains(width))

    def _gains(self, width: int) -> np.ndarray:
        gains = np.full(
            self.segment_ // 2 + 1, 1 / ((self.rate or 1) * np.square(hann(width)).sum())
        )
        gains[1 : (self.segment_ + 1) // 2] *= 2  # These stand for their mirror images too.
        return gains

    def _scaled(self, power: Any) -> Any:
        if self.scale != "decibel":
            return power
        floor = _FLOOR * power.max(axis=2, keepdims=True) + np.finfo(float).tiny
        return 10 * np.log10(np.maximum(power, floor, out=power), out=power)

    def _density(self, series: Series, rows: Rows, width: int) -> np.ndarray:
        window, hop = hann(width), width - width // 2
        counts = 1 + (rows.lengths - width) // hop
        power = np.zeros((len(counts), self.segment_ // 2 + 1))
        for owners, _, spectra in frame_spectra(
            series.values, rows, counts, window, hop=hop, size=self.segment_, centre=True
        ):
            add_powers(spectra, owners, power)
        power /= counts[:, None]
        power *= self._gains(width)
        return power

    def _restore(self) -> None:
        super()._restore()
        check_count("segment_", self.segment_, high=_LONGEST_SEGMENT)


class EnvelopeSpectrum(Spectrum):
    """`Spectrum` of the envelope, which shows how often impacts recur, as in a damaged bearing.

    The envelope is the modulus of `scipy.signal.hilbert` of the series less its mean. Put
    `Bandpass` first to choose the band that carries the impacts.

    Parameters
    ----------
    resolution : float, optional
        The distance between frequencies, in Hz. By default it follows from segments of 1,024
        samples, or of the median training length if that is less.
    scale : {"decibel", "power"}
        Whether to give ten times the logarithm of the density, or the density itself.
    rate : float, optional
        Samples a second. Without it, frequencies count cycles a sample.

    Attributes
    ----------
    frequencies_ : ndarray
        The frequency of each sample of the output.
    segment_ : int
        Samples in each of the overlapping segments whose spectra are averaged.

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> phase = 2 * np.pi * np.arange(2000) / 1000
    >>> ringing = np.sin(300 * phase) * (1 + np.sin(7 * phase))  # swells 7 times a second
    >>> step = wf.EnvelopeSpectrum(resolution=1, rate=1000)
    >>> power = step.fit_transform([ringing])
    >>> float(step.frequencies_[power.argmax()])
    7.0
    """

    _usual_segment = 1024

    def _apply(self, series: Series) -> Transformed:
        envelopes = map_blocks(series, _envelope)
        return super()._apply(Series(envelopes.values, series.offsets, series.n_channels))

    def _traced(self, block: Any) -> Any:
        return super()._traced(_envelope(block))


def _envelope(block: np.ndarray) -> np.ndarray:
    # The inverse drops the imaginary parts at 0 and at half the rate, as the transform requires.
    spectrum = np.fft.rfft(block)
    power = block - spectrum.real[..., :1] / block.shape[2]
    spectrum *= -1j
    quadrature = np.fft.irfft(spectrum, block.shape[2])
    power *= power
    power += np.square(quadrature, out=quadrature)
    return np.sqrt(power, out=power)
