"""Removing level and scale: from each series, or from each channel of a data set."""

from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.data.passes import by_channel, sampled
from warpfold.kernels.transforms.samples import mean_and_deviation, z_scores
from warpfold.transforms.base import Pointwise, Transformed
from warpfold.transforms.validation import expect

_MOST_OUTLIERS = 0.01  # Of the samples, at each end.
_FAR = 10  # Times the range of the rest.
_LOOKED_AT = 2000


class ZNormalize(Pointwise):
    """Give each channel of each series mean 0 and standard deviation 1.

    Use it where only shape matters, since it discards level and size. The deviation is the
    population's (`ddof=0`), and a constant series gives zeros.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.ZNormalize().fit_transform([[1, 3], [200, 100]]).tolist()
    [[-1.0, 1.0], [1.0, -1.0]]
    """

    def _apply(self, series: Series) -> Transformed:
        out = np.empty(len(series.values))
        z_scores(series.values, series.offsets, series.n_channels, out)
        return Transformed(out, series.offsets, series.equal_length)

    def _traced(self, block: Any) -> Any:
        centred = block - block[..., :1]  # Leaves a constant channel exactly 0.
        centred -= centred.mean(axis=2, keepdims=True)
        deviation = np.sqrt(np.square(centred).mean(axis=2, keepdims=True))
        return centred / np.where(deviation > 0, deviation, 1)


class ChannelScaler(Pointwise):
    """Standardise each channel by all its training samples, so that its unit does not matter.

    Unlike `ZNormalize`, it keeps the differences in level and size between series. A channel that
    is constant in training gives zeros.

    Attributes
    ----------
    mean_, scale_ : ndarray of shape (n_channels,)
        Each channel's mean and standard deviation. Stray values, such as a code of -9999, do not
        count.

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> X = np.array([[[1, 1], [100, 100]], [[3, 3], [300, 300]]])  # two series of two channels
    >>> wf.ChannelScaler().fit_transform(X)[0].round(6).tolist()
    [[-1.0, -1.0], [-1.0, -1.0]]
    """

    def learns_from(self, series: Series) -> bool:
        return True

    def _learn(self, series: Series) -> None:
        usual, moments = sampled(series), []
        for samples in [usual] if usual.size == series.size else map(by_channel, series.batches()):
            moments.append([*map(_moments, samples, usual)])
        self.mean_, self.scale_ = _pooled(*np.transpose(moments, (2, 0, 1)))

    def _apply(self, series: Series) -> Transformed:
        values = series.block() if series.equal_length else series.values
        out = values - _broadcast(self.mean_, series)
        out /= _broadcast(np.where(self.scale_ > 0, self.scale_, np.inf), series)
        return Transformed(out.reshape(-1), series.offsets, series.equal_length)

    def _traced(self, block: Any) -> Any:
        return (block - self.mean_[:, None]) / np.where(self.scale_ > 0, self.scale_, np.inf)[
            :, None
        ]

    def _restore(self) -> None:
        expect(self.mean_, np.float64, (self.n_channels_in_,))
        expect(self.scale_, np.float64, (self.n_channels_in_,), low=0)


def _moments(samples: np.ndarray, usual: np.ndarray) -> tuple[int, float, float]:
    """The number, mean and deviation of a channel's samples, without outliers."""
    kept = np.array(without_outliers(samples, usual))
    mean, deviation = mean_and_deviation(kept) if len(kept) else (np.median(usual), 0.0)
    return len(kept), mean, deviation


def _pooled(counts: np.ndarray, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """The mean and deviation of all batches together, exact for a constant and at any scale."""
    shares = counts / counts.sum(axis=0)
    mean = means[0] + (shares * (means - means[0])).sum(axis=0)
    parts = np.sqrt(shares) * np.hypot(deviations, means - mean)
    return np.array([mean, np.hypot.reduce(parts, axis=0)])


def _broadcast(per_channel: np.ndarray, series: Series) -> np.ndarray:
    """One value per channel, shaped to meet the block of equal series or else the flat values."""
    if series.equal_length:
        return per_channel[:, None]
    return np.tile(per_channel, len(series)).repeat(series.lengths.repeat(series.n_channels))


def without_outliers(samples: np.ndarray, usual: np.ndarray | None = None) -> np.ndarray:
    """A channel's samples without gross outliers, such as a code of -9999.

    The range comes from the `usual` samples, by default the same ones.
    A channel that is nearly always at one value keeps everything: its rare events are its signal.
    """
    usual = samples if usual is None else usual
    few = np.sort(usual[:: max(1, len(usual) // _LOOKED_AT) | 1])
    skipped = int(np.ceil(_MOST_OUTLIERS * len(few)))
    if len(few) < 20:
        return samples
    low, high = float(few[skipped]), float(few[-1 - skipped])
    low, high = low - _FAR * (high - low), high + _FAR * (high - low)
    if low == high or (low <= samples.min() and samples.max() <= high):
        return samples
    return samples[(low <= samples) & (samples <= high)]
