"""Telling padding from gaps, and filling the gaps."""

from dataclasses import dataclass

import numpy as np

from warpfold.data.errors import DataError
from warpfold.data.series import Series
from warpfold.phrases import counted, shown

FULL_SHARE = 0.9


def drop_padding(series: Series, full_length: int | None = None) -> Series:
    """Cut trailing blanks, unless they are gaps because nine series in ten are full length.

    `full_length` is that of the training series, or 0 if theirs differ. Blanks in its last tenth
    are gaps, so that a series is read the same way alone as among others.
    """
    blank = np.isnan(series.values)
    lengths = series.lengths.copy()
    for index in np.flatnonzero(blank[series.offsets[1:] * series.n_channels - 1]).tolist():
        lengths[index] -= np.isnan(series[index]).all(axis=0)[::-1].argmin()
    longest = lengths.max()
    if full_length != 0 and np.mean(lengths == longest) >= FULL_SHARE:
        lengths[series.lengths >= longest] = longest
    if full_length:
        nearly = (lengths >= FULL_SHARE * full_length) & (series.lengths >= full_length)
        lengths[nearly] = np.maximum(lengths[nearly], full_length)
    if (lengths == series.lengths).all():
        return series
    return Series.from_list([item[:, :n] for item, n in zip(series, lengths, strict=True)])


@dataclass(frozen=True)
class Gaps:
    """Runs of missing samples, as positions in `series.values`."""

    series: Series
    ids: np.ndarray
    channels: list[str] | None
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def find(
        cls, series: Series, ids: np.ndarray, channels: list[str] | None, blank: np.ndarray
    ) -> "Gaps":
        where = np.flatnonzero(blank)
        if not len(where):
            return cls(series, ids, channels, where, where)
        first = (np.diff(where, prepend=-2) > 1) | (_split(series, where)[2] == 0)
        heads = np.flatnonzero(first)
        return cls(series, ids, channels, where[heads], np.diff(heads, append=len(where)))

    def check(self, missing: str, max_gap: int | None) -> None:
        """Refuse the gaps that cannot or may not be filled."""
        if missing not in ("interpolate", "error"):
            raise DataError(f"missing={missing!r} is neither 'interpolate' nor 'error'")
        if max_gap is not None and max_gap < 0:
            raise DataError(f"--max-gap {max_gap} is negative; give a number of samples")
        if not len(self.starts):
            return
        empty = self.lengths == self.series.lengths[_split(self.series, self.starts)[0]]
        if empty.any():
            raise DataError(
                f"{self._series(int(empty.argmax()))} has no values at all; remove it"
                + (", or choose others with --channels" if self.series.n_channels > 1 else "")
            )
        if missing == "error":
            raise DataError(
                f"{self._place(0)} is missing ({counted(len(self.starts), 'gap')} in all); "
                "fill the gaps, or allow interpolation with --missing interpolate"
            )
        if max_gap is not None and self.lengths.max() > max_gap:
            raise DataError(
                f"a gap of {counted(self.lengths.max(), 'sample')} starts at "
                f"{self._place(int(self.lengths.argmax()))}, and --max-gap is {max_gap}; "
                "raise it, or remove or split that series"
            )

    def filled(self) -> Series:
        """Straight lines across gaps; the nearest value at either end of a series."""
        if not len(self.starts):
            return self.series
        holes = np.flatnonzero(np.isnan(self.series.values))
        values = self.series.values.copy()
        index, _, position = _split(self.series, self.starts)
        before, after = self.starts - 1, self.starts + self.lengths
        at_end = position + self.lengths == self.series.lengths[index]
        before, after = np.where(position == 0, after, before), np.where(at_end, before, after)
        gap = np.searchsorted(self.starts, holes, "right") - 1
        left, right = values[before[gap]], values[after[gap]]
        share = (holes - self.starts[gap] + 1) / (self.lengths[gap] + 1)
        values[holes] = left + (right - left) * share
        return Series(values, self.series.offsets, self.series.n_channels)

    def notes(self) -> list[str]:
        if not len(self.starts):
            return []
        affected = len(np.unique(_split(self.series, self.starts)[0]))
        return [
            f"Filled {counted(len(self.starts), 'gap')} "
            f"({counted(self.lengths.sum(), 'missing value')}) in {affected:,} series by "
            f"interpolation. The longest, of {self.lengths.max():,}, starts at "
            f"{self._place(int(self.lengths.argmax()))}."
        ]

    def _series(self, gap: int) -> str:
        index, channel, _ = _split(self.series, self.starts[gap])
        name = self.ids[index]
        text = f"series {shown(name) if isinstance(name, str) else name}"
        if self.series.n_channels > 1:
            text += f", channel {shown(self.channels[channel]) if self.channels else channel}"
        return text

    def _place(self, gap: int) -> str:
        position = _split(self.series, self.starts[gap])[2]
        return f"{self._series(gap)}, position {position} (counting from 0)"


def _split(series: Series, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The series, channel and time of positions in `series.values`."""
    starts = series.offsets * series.n_channels
    index = np.searchsorted(starts, positions, "right") - 1
    channel, time = np.divmod(positions - starts[index], series.lengths[index])
    return index, channel, time
