"""Distances by name, and the matrix of all pairs."""

from typing import Any

import numpy as np

from warpfold.data import as_series
from warpfold.distances.base import Distance
from warpfold.distances.edit import ERP, LCSS, MSM, TWE
from warpfold.distances.elastic import Elastic
from warpfold.distances.lockstep import Euclidean, MinDist
from warpfold.distances.warping import ADTW, DDTW, DTW, WDTW
from warpfold.docstrings import fill_docstring

ELASTIC: dict[str, type[Elastic]] = {
    kind.__name__.lower(): kind for kind in (DTW, DDTW, WDTW, ADTW, MSM, TWE, ERP, LCSS)
}
NAMED: dict[str, type[Distance]] = {"euclidean": Euclidean, "mindist": MinDist, **ELASTIC}


def as_distance(distance: Distance | str | None) -> Distance:
    """The distance that an object, a name or None (DTW with no band) stands for."""
    if distance is None:
        return DTW()
    if isinstance(distance, Distance):
        return distance
    if isinstance(distance, str) and distance.lower() in NAMED:
        return NAMED[distance.lower()]()
    raise ValueError(
        f"distance={distance!r} is unknown; give an object such as DTW(window=0.1), "
        f"or one of {', '.join(NAMED)}"
    )


@fill_docstring()
def pairwise(
    X: Any,
    Y: Any = None,
    distance: Distance | str | None = None,
    n_jobs: int | None = None,
    device: str = "cpu",
) -> np.ndarray:
    """The matrix of distances from each series of X to each series of Y.

    Parameters
    ----------
    X : array or list of arrays
        Series: `(n_series, length)`, `(n_series, n_channels, length)`, or a list of any lengths.
    Y : array or list of arrays, optional
        Series with the same channels; by default X itself.
    distance : distance or str, optional
        An object such as `DTW(window=0.1)`, or a name such as "msm" for its defaults. By default it
        is DTW with no band.
    <n_jobs>
    <device>

    Returns
    -------
    ndarray
        Float64, with a row for each series of X and a column for each of Y.

    Examples
    --------
    >>> import warpfold as wf
    >>> wf.pairwise([[0, 0], [3, 4]], distance="euclidean").tolist()
    [[0.0, 5.0], [5.0, 0.0]]
    """
    distance = as_distance(distance)
    if Y is None:
        queries = candidates = as_series(X, allow_complex=distance.takes_complex)
    else:
        queries, candidates = distance.sides(X, Y)
    return distance.index(candidates).on(device).matrix(queries, n_jobs)
