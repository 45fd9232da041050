"""Removing level and scale: from each series, or from each channel of a data set."""

import numpy as np

from warpfold.data import Series
from warpfold.kernels.transforms.samples import mean_and_deviation, z_scores
from warpfold.representations.base import Pointwise, Transformed
from warpfold.representations.state import expect
from warpfold.representations.strays import without_strays


class ZNormalize(Pointwise):
    """Give each channel of each series mean 0 and population standard deviation 1.

    A constant series gives zeros.
    """

    def _apply(self, series: Series) -> Transformed:
        out = np.empty(len(series.values))
        z_scores(series.values, series.offsets, series.n_channels, out)
        return Transformed(out, series.offsets, series.equal_length)


class ChannelScaler(Pointwise):
    """Standardise each channel by all its training samples, so that its unit does not matter.

    Differences in level and size between series are kept. Stray values, such as a code of -9999,
    do not count. A channel that is constant in training gives zeros. After `fit`, `mean_` and
    `scale_` hold one value per channel.
    """

    def learns_from(self, series: Series) -> bool:
        return True

    def _learn(self, series: Series) -> None:
        self.mean_, self.scale_ = np.empty((2, series.n_channels))
        channels = _spread(np.arange(series.n_channels), series)
        for channel in range(series.n_channels):
            samples = (
                series.block()[:, channel].flatten()
                if series.equal_length
                else series.values[channels == channel]
            )
            self.mean_[channel], self.scale_[channel] = mean_and_deviation(without_strays(samples))

    def _apply(self, series: Series) -> Transformed:
        values = series.block() if series.equal_length else series.values
        out = values - _spread(self.mean_, series)
        out /= _spread(np.where(self.scale_ > 0, self.scale_, np.inf), series)
        return Transformed(out.reshape(-1), series.offsets, series.equal_length)

    def _restore(self) -> None:
        expect(self.mean_, np.float64, (self.n_channels_in_,))
        expect(self.scale_, np.float64, (self.n_channels_in_,), low=0)


def _spread(per_channel: np.ndarray, series: Series) -> np.ndarray:
    """One value per channel, shaped to meet the block of equal series or else the flat values."""
    if series.equal_length:
        return per_channel[:, None]
    return np.tile(per_channel, len(series)).repeat(series.lengths.repeat(series.n_channels))
