"""Keeping a few wild values from setting a channel's scale."""

import numpy as np

_MOST_STRAY = 0.01  # Of the samples, at each end.
_FAR = 10  # Times the range of the rest.
_LOOKED_AT = 2000


def without_strays(samples: np.ndarray) -> np.ndarray:
    """A channel's samples, less any that lie far outside the range of nearly all others.

    A channel that is nearly always at one value keeps everything: its rare events are its signal.
    """
    few = np.sort(samples[:: max(1, len(samples) // _LOOKED_AT) | 1])
    skipped = int(np.ceil(_MOST_STRAY * len(few)))
    if len(few) < 20:
        return samples
    low, high = float(few[skipped]), float(few[-1 - skipped])
    low, high = low - _FAR * (high - low), high + _FAR * (high - low)
    if low == high or (low <= samples.min() and samples.max() <= high):
        return samples
    return samples[(low <= samples) & (samples <= high)]
