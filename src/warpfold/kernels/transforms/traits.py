"""Four numbers that say what a channel is like."""

import math

import numpy as np

from warpfold.kernels.compile import kernel
from warpfold.kernels.transforms.rows import locate
from warpfold.kernels.vector import item


@kernel
def fill_traits(
    values: np.ndarray, offsets: np.ndarray, typical: np.ndarray, out: np.ndarray
) -> None:
    """The level, the logarithms of scale and roughness, and the correlation with `typical`.

    That is stretched to each series' length. A flat channel gets NaN for all but its level.
    """
    n_channels, size = typical.shape
    for series in range(len(out)):
        for channel in range(n_channels):
            start, length = locate(offsets, n_channels, series, channel)
            first, pace = item(values, start), (size - 1) / max(length - 1, 1)
            level = usual = 0.0  # Counted from the first value, so a constant leaves exactly 0.
            for time in range(length):
                level += item(values, start + time) - first
                usual += item(typical, channel * size + int(np.rint(time * pace)))
            level, usual = level / length, usual / length
            power = roughness = overlap = norm = 0.0
            before = -level
            for time in range(length):
                value = item(values, start + time) - first - level
                other = item(typical, channel * size + int(np.rint(time * pace))) - usual
                power, roughness = power + value * value, roughness + (value - before) ** 2
                overlap, norm, before = overlap + value * other, norm + other * other, value
            power = power if power else math.nan
            out[series, channel, 0] = first + level
            out[series, channel, 1] = np.log(power / length) / 2
            out[series, channel, 2] = np.log(roughness / power) / 2
            out[series, channel, 3] = overlap / np.sqrt(power * norm)
