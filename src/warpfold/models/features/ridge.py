"""Ridge regression on many features, with the penalty chosen by leaving groups out.

Work is done on the n-by-n matrix of inner products. With `root @ root.T` the inverse of that
matrix plus the penalty, a group's residuals when left out need only its own rows of `root`.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, eigh, lapack

from warpfold.data import Series
from warpfold.kernels import threads
from warpfold.representations.features import FeatureMap
from warpfold.representations.state import expect

# The loss of each penalty, from a stack of held-out predictions, the targets and the groups.
Losses = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

# For features scaled to a mean squared norm of one. Below the first, float32 rounding rules.
PENALTIES = np.logspace(-4, 1.5, 12)
# The intercept is a constant feature so large that no penalty holds it back.
_INTERCEPT = 1e4
# Rounding can push an eigenvalue below zero by about a tenth of this for each row.
_ROUNDING = 2e-7
_TILE = 1024
_TUNING_ROWS = 1000


class Solution(NamedTuple):
    """A fitted ridge."""

    weights: np.ndarray  # (n_features, n_targets)
    intercept: np.ndarray
    penalty: float
    held_out: np.ndarray  # Each row's prediction by the ridge fitted without its group.


def squared_errors(candidates: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.square(candidates - targets).sum(axis=(1, 2))


def fit_ridge(
    features: np.ndarray,
    targets: np.ndarray,
    groups: np.ndarray,
    losses: Losses,
    n_jobs: int | None,
) -> Solution:
    """Fit on centred float32 features.

    The penalty is chosen on a third of the rows, or on 1,000 if that is more.
    """
    with threads.one_library_thread():
        gram = _gram(features, n_jobs)
        n_tuning = max(_TUNING_ROWS, len(gram) // 3)
        if len(gram) <= n_tuning:
            penalty, root = _tune(gram, targets, groups, losses)
        else:
            rows = np.random.default_rng(0).choice(len(gram), n_tuning, replace=False)
            penalty, _ = _tune(gram[np.ix_(rows, rows)], targets[rows], groups[rows], losses)
            penalty = max(penalty, _ROUNDING * len(gram))
            root = lapack.dtrtri(_factor(gram, penalty), overwrite_c=True)[0]
        duals = root @ (root.T @ targets)
        held_out = targets - _residuals_left_out(root, duals, groups)
        return Solution(*_primal(features, duals), penalty, held_out)


def refine_ridge(
    features: np.ndarray, targets: np.ndarray, start: Solution, n_jobs: int | None
) -> Solution:
    """Fit further rows, with the penalty on the distance from the weights of `start`."""
    with threads.one_library_thread():
        residuals = targets - start.intercept - features @ start.weights
        factor = _factor(_gram(features, n_jobs), start.penalty)
        step, shift = _primal(features, cho_solve((factor, False), residuals, check_finite=False))
    return start._replace(weights=start.weights + step, intercept=start.intercept + shift)


def _gram(features: np.ndarray, n_jobs: int | None) -> np.ndarray:
    n = len(features)
    gram = np.full((n, n), _INTERCEPT)
    edges = [slice(first, first + _TILE) for first in range(0, n, _TILE)]
    tiles = list(combinations_with_replacement(edges, 2))

    def work(start: int, stop: int) -> None:
        for a, b in tiles[start:stop]:
            gram[a, b] += features[a] @ features[b].T
            gram[b, a] = gram[a, b].T

    threads.run(work, len(tiles), n_jobs)
    return gram


def _factor(gram: np.ndarray, penalty: float) -> np.ndarray:
    """The upper Cholesky factor of `gram` plus the penalty, which overwrites `gram`."""
    gram[np.diag_indices_from(gram)] += penalty
    return cholesky(gram.T, overwrite_a=True, check_finite=False)


def _primal(features: np.ndarray, duals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return features.T @ duals.astype(np.float32), _INTERCEPT * duals.sum(axis=0)


def _tune(
    gram: np.ndarray, targets: np.ndarray, groups: np.ndarray, losses: Losses
) -> tuple[float, np.ndarray]:
    """The penalty with the least loss on groups left out (the smallest of equals), and its root."""
    values, vectors = eigh(gram, driver="evd", check_finite=False)
    values, rotated = values.clip(0), vectors.T @ targets
    residuals = []
    for penalty in PENALTIES:
        duals = vectors @ (rotated / (values + penalty)[:, None])
        residuals.append(_residuals_left_out(vectors / np.sqrt(values + penalty), duals, groups))
    penalty = float(PENALTIES[losses(targets - residuals, targets, groups).argmin()])
    return penalty, vectors / np.sqrt(values + penalty)


def _residuals_left_out(root: np.ndarray, duals: np.ndarray, groups: np.ndarray) -> np.ndarray:
    residuals = duals / np.einsum("ij,ij->i", root, root)[:, None]
    sizes = np.bincount(groups)[groups]
    order = np.argsort(groups, kind="stable")
    # A lone group cannot be left out, so its rows are, one at a time.
    for size in np.unique(sizes[(sizes > 1) & (sizes < len(groups))]):
        rows = order[sizes[order] == size].reshape(-1, size)
        blocks = root[rows]
        residuals[rows] = np.linalg.solve(blocks @ blocks.swapaxes(1, 2), duals[rows])
    return residuals


Linear = dict[str, np.ndarray]  # Predicts `(features - centre) @ weights + intercept`.

MOST_AT_ONCE = 10_000
BATCH = 5_000


class LinearFit(NamedTuple):
    """A fitted model, and its outputs for some training series when their group is left out."""

    linear: Linear
    penalty: float
    rows: np.ndarray  # Depend on the number of series alone.
    held_out: np.ndarray


def fit_linear(
    describe: Callable[[Series], np.ndarray],
    series: Series,
    targets: np.ndarray,
    groups: np.ndarray,
    losses: Losses,
    n_jobs: int | None,
) -> LinearFit:
    """A ridge on what `describe` gives, standardised: exact up to `MOST_AT_ONCE` series.

    More go in batches. The first sets the scaling and the penalty. Each later one corrects the
    latest solution, and the result is the mean of the solutions, weighted 1, 2, 3 and so on.
    """
    first, *others = _batches(len(series))
    features = np.asarray(describe(series.take(first)), np.float32)
    centre, scale = _standardize(features)
    latest = fit_ridge(features, targets[first], groups[first], losses, n_jobs)
    weights, intercept = latest.weights, latest.intercept
    for count, rows in enumerate(others, start=2):
        del features
        features = np.asarray(describe(series.take(rows)), np.float32)
        features -= centre
        features *= scale
        latest = refine_ridge(features, targets[rows], latest, n_jobs)
        weights = weights + (latest.weights - weights) * (2 / (count + 1))
        intercept = intercept + (latest.intercept - intercept) * (2 / (count + 1))
    linear = {"centre": centre, "weights": weights * scale[:, None], "intercept": intercept}
    return LinearFit(linear, latest.penalty, first, latest.held_out)


def apply_linear(
    transformer: FeatureMap, linear: Linear, series: Series, n_jobs: int | None
) -> np.ndarray:
    """The `(n_series, n_outputs)` predictions."""
    sums = transformer.project(series, linear["centre"], linear["weights"], n_jobs)
    return sums + linear["intercept"]


def check_linear(transformer: FeatureMap, linear: Linear, n_outputs: int) -> None:
    """Raise ValueError unless a model read from a file fits its feature map."""
    expect(linear["centre"], np.float32, (transformer.n_features_out_,))
    expect(linear["weights"], np.float32, (transformer.n_features_out_, n_outputs))
    expect(linear["intercept"], np.float64, (n_outputs,))


def _batches(n_series: int) -> list[np.ndarray]:
    if n_series <= MOST_AT_ONCE:
        return [np.arange(n_series)]
    shuffled = np.random.default_rng(0).permutation(n_series)  # Files are often sorted by class.
    return np.array_split(shuffled, -(-n_series // BATCH))


def _standardize(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centre and scale in place, to a mean squared norm near one; return centre and scale."""
    centre = features.mean(axis=0, dtype=np.float64).astype(np.float32)
    features -= centre
    spread = np.sqrt(np.einsum("ij,ij->j", features, features) / len(features))
    varying = spread[spread > 0]
    # The floor keeps a feature that barely varies from being blown up to the size of the rest.
    floor = 0.01 * np.median(varying) if varying.size else 1
    scale = 1 / ((spread + floor) * max(1, varying.size) ** 0.5)
    features *= scale
    return centre, scale
