"""Recursive filters, run forwards and backwards so that they shift nothing in time."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import signal

from warpfold.data import Series
from warpfold.kernels.transforms.filters import filter_both_ways
from warpfold.kernels.transforms.rows import LANES
from warpfold.transforms.base import Pointwise, SeriesTransformer, Transformed, map_blocks
from warpfold.transforms.sampling import Sampling, check_frequency, check_rate
from warpfold.transforms.validation import check_count, check_number

_FEWEST_FOR_LANES = 3


class _TwoWay(SeriesTransformer):
    def _filter(self) -> tuple[np.ndarray, np.ndarray, int] | None:
        """As `_design` gives it, and one in how many samples is kept; or None to do nothing."""
        raise NotImplementedError

    def _apply(self, series: Series) -> Transformed:
        design = self._filter()
        return _filtered(series, *design) if design else map_blocks(series, np.asarray)

    def _traced(self, block: Any) -> Any:
        """Each pass convolves with the impulse response, after a long run of the first sample."""
        if not (design := self._filter()):
            return block
        sections, _, keep = design
        pad = min(_padding(sections), block.shape[2] - 1)
        before, after = block[..., pad:0:-1], block[..., -2 : -pad - 2 : -1]
        x = np.concatenate([2 * block[..., :1] - before, block, 2 * block[..., -1:] - after], 2)
        length, gain = x.shape[2], np.prod(sections[:, :3].sum(1) / sections[:, 3:].sum(1))
        size = 2 ** (2 * length - 1).bit_length()
        response = np.fft.rfft(signal.sosfilt(sections, signal.unit_impulse(length)), size)
        for _ in range(2):
            changes = np.fft.irfft(np.fft.rfft(x - x[..., :1], size) * response, size)
            x = changes[..., length - 1 :: -1] + gain * x[..., :1]
        return x[..., pad : length - pad : keep]


class Bandpass(_TwoWay, Pointwise):
    """Keep a band of frequencies, with a Butterworth filter that shifts nothing in time.

    It runs forwards and backwards, and equals `scipy.signal.sosfiltfilt`, except that a series too
    short for that is padded less.

    Parameters
    ----------
    low, high : float, optional
        The edges in Hz, below half the rate. `low` alone gives a high-pass, and `high` alone a
        low-pass.
    order : int
        The filter's order, up to 20. More makes the edges steeper.
    <rate>

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> time = np.arange(400) / 200
    >>> rhythm, drift = np.sin(2 * np.pi * 12 * time), 5 * time
    >>> kept = wf.Bandpass(7, 30, rate=200).fit_transform([rhythm + drift])[0]
    >>> np.allclose(kept[100:300], rhythm[100:300], atol=0.01)
    True
    """

    def __init__(
        self,
        low: float | None = None,
        high: float | None = None,
        order: int = 4,
        *,
        rate: float | None = None,
    ) -> None:
        self.low = low
        self.high = high
        self.order = order
        self.rate: Any = rate

    def _check_parameters(self) -> None:
        check_rate(self)
        check_count("order", self.order, high=20)
        check_frequency("low", self.low, self.rate, optional=True)
        check_frequency("high", self.high, self.rate, optional=True)
        if self.low is None and self.high is None:
            raise ValueError("a band-pass needs low, high or both, as in bandpass:low=7:high=30")
        if self.low and self.high and self.low >= self.high:
            raise ValueError(f"low={self.low:g} is not below high={self.high:g}; swap them")

    def _filter(self) -> tuple[np.ndarray, np.ndarray, int]:
        kind = "lowpass" if self.low is None else "highpass" if self.high is None else "bandpass"
        edges = (self.low, self.high) if kind == "bandpass" else self.low or self.high
        return *_design("butter", self.order, edges, kind, fs=self.rate), 1


class Notch(_TwoWay, Pointwise):
    """Remove a narrow band of frequencies, such as mains hum, without a shift in time.

    It equals `scipy.signal.iirnotch` under `filtfilt`.

    Parameters
    ----------
    frequency : float
        What to remove, in Hz. Mains are at 50 Hz in most countries, and at 60 Hz in North America.
    quality : float
        The band is `frequency / quality` Hz wide.
    <rate>

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> hum = np.sin(2 * np.pi * 60 * np.arange(1440) / 360)
    >>> left = wf.Notch(60, rate=360).fit_transform([hum])[0]
    >>> bool(abs(left[360:1080]).max() < 0.01)
    True
    """

    def __init__(
        self, frequency: float = 50, quality: float = 30, *, rate: float | None = None
    ) -> None:
        self.frequency = frequency
        self.quality = quality
        self.rate: Any = rate

    def _check_parameters(self) -> None:
        check_rate(self)
        check_frequency("frequency", self.frequency, self.rate)
        check_number("quality", self.quality, above=2 * self.frequency / self.rate)

    def _filter(self) -> tuple[np.ndarray, np.ndarray, int]:
        return *_design("iirnotch", self.frequency, self.quality, fs=self.rate), 1


class Decimate(_TwoWay):
    """Lower the rate: filter out what the new rate cannot hold, then keep every so many samples.

    The filter is Chebyshev's of type I and order 8. It equals `scipy.signal.decimate`.

    Parameters
    ----------
    factor : int
        One sample in so many is kept. With 1, nothing changes.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> data = generate(10, 32)
    >>> wf.Decimate(4).fit_transform(data.X).shape
    (10, 8)
    """

    _fixed_width = False

    def __init__(self, factor: int = 2) -> None:
        self.factor = factor

    def sampling_after(self, sampling: Sampling, series: Series) -> Sampling:
        axis = None if sampling.axis is None else np.asarray(sampling.axis)[:: self.factor]
        return Sampling(sampling.rate and sampling.rate / self.factor, axis)

    def _check_parameters(self) -> None:
        check_count("factor", self.factor, high=1000)

    def _filter(self) -> tuple[np.ndarray, np.ndarray, int] | None:
        if self.factor == 1:  # So that tuning can try doing without.
            return None
        return *_design("cheby1", 8, 0.05, 0.8 / self.factor), int(self.factor)


@lru_cache
def _design(kind: str, *arguments: Any, **options: Any) -> tuple[np.ndarray, np.ndarray]:
    """The second-order sections, and their states after a long run of ones."""
    if kind == "iirnotch":
        sections = np.concatenate(signal.iirnotch(*arguments, **options))[None]
    else:
        sections = getattr(signal, kind)(*arguments, **options, output="sos")
    try:
        return sections, signal.sosfilt_zi(sections)
    except np.linalg.LinAlgError:
        raise ValueError("the band is too low to filter at this rate; decimate first") from None


def _padding(sections: np.ndarray) -> int:
    """The samples that are mirrored at each end, as SciPy has it."""
    first_order = min((sections[:, 2] == 0).sum(), (sections[:, 5] == 0).sum())
    return int(3 * (2 * len(sections) + 1 - first_order))


def _filtered(series: Series, sections: np.ndarray, rest: np.ndarray, keep: int) -> Transformed:
    """One in `keep` samples of the filtered series."""
    padding = _padding(sections)

    def with_scipy(block: np.ndarray) -> np.ndarray:
        padlen = min(padding, block.shape[2] - 1)
        return signal.sosfiltfilt(sections, block, padlen=padlen)[..., ::keep]

    if len(series) * series.n_channels < _FEWEST_FOR_LANES:
        return map_blocks(series, with_scipy)
    offsets = np.append(0, np.cumsum(-(-series.lengths // keep)))
    out = np.empty(offsets[-1] * series.n_channels)
    work = np.empty((series.lengths.max() + 2 * padding + 2 * len(sections), LANES))
    source, target = (series.values, series.offsets), (out, offsets)
    filter_both_ways(source, series.n_channels, sections, rest, padding, keep, target, work)
    return Transformed.from_offsets(out, offsets)
