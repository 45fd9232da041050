"""Removing the offset and gain that scattered light gives a spectrum."""

from typing import Any

import numpy as np

from warpfold.data import DataError, Series
from warpfold.data.passes import mean_of
from warpfold.transforms.base import Pointwise, Transformed, map_blocks
from warpfold.transforms.normalize import ZNormalize
from warpfold.transforms.validation import expect


class SNV(ZNormalize):
    """The standard normal variate: give each spectrum mean 0 and standard deviation 1.

    That removes the offset and gain which scattered light causes (Barnes et al. 1989). It is the
    same as `ZNormalize`.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.SNV().fit_transform([[1, 3], [20, 60]]).tolist()
    [[-1.0, 1.0], [-1.0, 1.0]]
    """


class MSC(Pointwise):
    """Multiplicative scatter correction: undo each spectrum's offset and gain (Geladi et al. 1985).

    Both come from fitting it as `offset + gain * reference_`. All spectra must have one length.

    Attributes
    ----------
    reference_ : ndarray of shape (n_channels, length)
        The mean training spectrum.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.MSC().fit([[1, 2, 4]]).transform([[12, 14, 18]]).round(6).tolist()
    [[1.0, 2.0, 4.0]]
    """

    _fixed_width = True

    def learns_from(self, series: Series) -> bool:
        return True

    def _learn(self, series: Series) -> None:
        if not series.equal_length:
            series.block("MSC")  # Raises the error for unequal lengths.
        self.reference_ = mean_of(series)

    def _apply(self, series: Series) -> Transformed:
        length = self.reference_.shape[1]
        if series.block("MSC").shape[2] != length:
            raise DataError(
                f"MSC was fitted on {length:,} samples, and these series have "
                f"{series.lengths[0]:,}; put them on the axis of the training data"
            )
        return map_blocks(series, self._traced)

    def _traced(self, block: Any) -> Any:
        level = self.reference_.mean(axis=1, keepdims=True)
        shape = self.reference_ - level
        centred = block - block.mean(axis=2, keepdims=True)
        size, overlap = np.einsum("ct,ct->c", shape, shape), np.einsum("ict,ct->ic", centred, shape)
        # A flat spectrum has no gain to undo.
        centred *= np.divide(size, overlap, np.ones_like(overlap), where=overlap != 0)[..., None]
        centred += level
        return centred

    def _restore(self) -> None:
        expect(self.reference_, np.float64, (self.n_channels_in_, None))
