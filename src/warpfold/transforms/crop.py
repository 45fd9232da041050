"""Keeping a part of each series: a stretch of the axis, or what lies between silences."""

from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.kernels.transforms.frames import frame_energies
from warpfold.transforms.base import SeriesTransformer, Transformed, blank_like
from warpfold.transforms.sampling import Sampling, Stretch, check_rate, framing
from warpfold.transforms.validation import check_number


class Crop(Stretch, SeriesTransformer):
    """Keep a stretch of each series, such as a range of wavelengths or of times.

    Parameters
    ----------
    <start, stop>
    rate : float, optional
        Samples a second.
    <axis>

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.Crop(950, 1050, axis=[900, 950, 1000, 1050, 1100]).fit_transform([[1, 2, 3, 4, 5]])
    array([[2., 3., 4.]])
    """

    _fixed_width = False

    def __init__(
        self,
        start: float | None = None,
        stop: float | None = None,
        *,
        rate: float | None = None,
        axis: Any = None,
    ) -> None:
        self.start = start
        self.stop = stop
        self.rate = rate
        self.axis = axis

    def sampling_after(self, sampling: Sampling, series: Series) -> Sampling:
        positions = sampling.positions(series.lengths.max())
        return Sampling(self.rate, positions[self._inside(series)])

    def _check_parameters(self) -> None:
        self._check_stretch()

    def _apply(self, series: Series) -> Transformed:
        inside = self._inside(series)
        if series.equal_length:
            return Transformed.from_block(series.block()[..., inside].copy())
        return Transformed.from_list([values[:, inside] for values in series])

    def _traced(self, block: Any) -> Any:
        return block[..., self._inside(blank_like(block))]


class Trim(SeriesTransformer):
    """Drop the silence before and after a sound, as `librosa.effects.trim` does.

    The output is a list wherever the lengths come out unequal.

    Parameters
    ----------
    decibels : float
        A frame is silent if all its channels are more than this far below the series' loudest
        frame.
    <frame>
    <hop>
    <rate>

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> clip = np.concatenate([np.zeros(400), np.ones(200), np.zeros(400)])
    >>> len(wf.Trim(rate=1000).fit_transform([clip])[0])
    230
    """

    _length_is_predictable = _fixed_width = False

    def __init__(
        self,
        decibels: float = 30,
        frame: float = 0.025,
        hop: float = 0.01,
        *,
        rate: float | None = None,
    ) -> None:
        self.decibels = decibels
        self.frame = frame
        self.hop = hop
        self.rate = rate

    def sampling_after(self, sampling: Sampling, series: Series) -> Sampling:
        return Sampling(self.rate)

    def _check_parameters(self) -> None:
        check_rate(self)
        check_number("decibels", self.decibels, above=0)
        framing(self)

    def _apply(self, series: Series) -> Transformed:
        frame, hop = framing(self)
        share, parts = 10 ** (-self.decibels / 10), []
        for clip in series:
            energies = np.zeros(1 + (clip.shape[1] - frame % 2) // hop)
            frame_energies(clip, frame, hop, energies)
            loud = np.flatnonzero(energies > share * energies.max())
            part = clip[:, loud[0] * hop : (loud[-1] + 1) * hop] if len(loud) else clip
            parts.append(part if part.size else clip)
        return Transformed.from_list(parts)
