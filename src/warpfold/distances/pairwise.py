"""Distances by name, and the matrix of all pairs."""

from typing import Any

import numpy as np

from warpfold.data import as_series
from warpfold.distances.base import Distance
from warpfold.distances.edit import ERP, LCSS, MSM, TWE
from warpfold.distances.elastic import Elastic
from warpfold.distances.lockstep import Euclidean, MinDist
from warpfold.distances.warping import ADTW, DDTW, DTW, WDTW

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


def pairwise(
    X: Any, Y: Any = None, distance: Distance | str | None = None, n_jobs: int | None = None
) -> np.ndarray:
    """The float64 distance from each series of X (rows) to each of Y, or of X (columns)."""
    distance = as_distance(distance)
    if Y is None:
        queries = candidates = as_series(X, allow_complex=distance.takes_complex)
    else:
        queries, candidates = distance.sides(X, Y)
    return distance.index(candidates).matrix(queries, n_jobs)
