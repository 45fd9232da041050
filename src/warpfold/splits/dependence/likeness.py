"""Do certain pairs of series resemble each other more than their classes explain?

Each series, or unit, is a direction: its sketch less the mean of its class. Independent ones point
anywhere, so the cosines of any pairs sum to about 0, within the root of their sum of squares.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from warpfold.stats.persistence import lags

MOST_UNITS = 4000  # More add only time: a likeness too faint for these flatters no model.
_TARGET_BANDS = 5


@dataclass(frozen=True)
class Likeness:
    """`z` is the evidence, `strength` the mean cosine, and `reach` the lag at which it fades.

    `separation` is the variance between the classes, over that within them.
    """

    z: float = 0.0
    strength: float = 0.0
    reach: int = 1
    separation: float = 0.0


def strata_of_targets(y: np.ndarray) -> np.ndarray:
    """Class numbers as they are, and continuous targets by their fifths."""
    if y.dtype.kind != "f":
        return y
    return np.searchsorted(np.quantile(y, np.arange(1, _TARGET_BANDS) / _TARGET_BANDS), y)


class Directions:
    """The units' directions in two views: as distances see them, and as a linear model does."""

    def __init__(self, sketches: list[np.ndarray], y: np.ndarray, units: np.ndarray) -> None:
        strata = strata_of_targets(y)
        self.strata = strata[np.unique(units, return_index=True)[1]]
        self._sketches, self._y, self._series_strata, self._units = sketches, y, strata, units

    def likeness(self, order: np.ndarray, parts: np.ndarray, most: int) -> Likeness:
        """Of the units within `most` places of each other in `order`, and in the same part."""
        order = order[:MOST_UNITS]
        parts, strata = parts[order], self.strata[order]
        # Taking out their mean leaves two of a class pointing slightly apart.
        apart = 1 / np.maximum(np.bincount(strata) - 1, 1)[strata]
        found = [Likeness()]
        views, separation = self._views(order)
        for view in views:
            view -= _means(view, strata, np.ones(len(view)))[strata]  # Classes may be lopsided.
            bias = apart * _means(np.square(view).sum(axis=1), strata, np.ones(len(view)))[strata]
            tried, sums = [], []
            for lag in lags(min(most, len(order) - 1)):
                cosines = np.einsum("ij,ij->i", view[lag:], view[:-lag])
                cosines += bias[lag:] * (strata[lag:] == strata[:-lag])
                cosines = cosines[parts[lag:] == parts[:-lag]]
                tried.append(lag)
                sums.append((cosines.sum(), cosines @ cosines + 1e-12, len(cosines) + 1e-12))
            found += [_best(tried, np.transpose(sums), _lopsidedness(view))] if tried else []
        best = max(found, key=lambda own: own.z)
        return Likeness(best.z, max(own.strength for own in found), best.reach, separation)

    def _views(self, order: np.ndarray) -> tuple[list[np.ndarray], float]:
        place = np.full(len(self.strata), -1)
        place[order] = np.arange(len(order))
        rows = np.flatnonzero(place[self._units] >= 0)
        units, strata = place[self._units[rows]], self._series_strata[rows]
        weights = 1 / np.bincount(units)[units]
        found = [_residuals(own[rows], self._y[rows], strata, weights) for own in self._sketches]
        parts, separations = zip(*found, strict=True)
        plain = _means(np.hstack(parts), units, weights)
        variances, axes = np.linalg.eigh(plain.T @ plain)
        whitened = plain @ axes / np.sqrt(variances.clip(0) + variances.mean() / 2 + 1e-300)
        views = [v / (np.linalg.norm(v, axis=1, keepdims=True) + 1e-300) for v in (plain, whitened)]
        return views, float(np.mean(separations))


def _lopsidedness(view: np.ndarray) -> float:
    """1 where all directions lie on one line, and one over the root of their dimension."""
    moments = view.T @ view
    return float(np.vdot(moments @ moments, moments) / (np.vdot(moments, moments) ** 1.5 + 1e-300))


def _best(tried: list[int], sums: np.ndarray, lopsided: float) -> Likeness:
    """The strongest evidence of all pairs up to some lag."""
    total, squares, pairs = sums
    # Three series that are all paired skew the sum, which Wilson and Hilferty's root undoes.
    ways = [sum(lag - other in tried for other in tried) for lag in tried]
    skew = 6 * lopsided * (ways * pairs).cumsum() / pairs.cumsum() ** 1.5 + 1e-6
    z = total.cumsum() / np.sqrt(squares.cumsum())
    z = np.minimum(z, 6 / skew * (np.cbrt(1 + skew * z / 2) - 1) + skew / 6)
    best = int(z.argmax())
    faded = np.flatnonzero((total < np.sqrt(squares)) & (np.arange(len(z)) > best))
    reach = tried[faded[0]] if len(faded) else tried[-1]
    return Likeness(float(z[best]), float(total[0] / pairs[0]), reach)


def _means(values: np.ndarray, bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    shares = weights / np.bincount(bins, weights)[bins]
    return csr_array((shares, (bins, np.arange(len(bins))))) @ values


def _residuals(
    sketch: np.ndarray, y: np.ndarray, strata: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, float]:
    """What the labels leave unexplained, at unit length on average; and the separation."""
    low, high = np.quantile(sketch, [0.02, 0.98], axis=0)
    sketch = sketch.clip(low, high)
    sketch = (sketch - sketch.mean(axis=0)) / np.where(high > low, high - low, np.inf)
    before = sketch.var(axis=0).sum()
    sketch -= _means(sketch, strata, weights)[strata]
    if y.dtype.kind == "f":
        target = y - _means(y, strata, weights)[strata]
        sketch -= np.outer(target, target @ sketch / (target @ target or 1))
    spread = sketch.std(axis=0)
    sketch /= np.where(spread > 1e-6, spread, np.inf) * np.sqrt(max((spread > 1e-6).sum(), 1))
    return sketch, before / (spread @ spread + 1e-12) - 1
