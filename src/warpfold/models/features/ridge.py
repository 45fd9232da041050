"""Ridge regression on many features, with the penalty chosen by leaving groups out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from warpfold.data import Series
from warpfold.features.base import FeatureMap
from warpfold.kernels import threads
from warpfold.models.base import Cost, Shape
from warpfold.models.features.dual import least_penalty, solve_dual
from warpfold.models.features.packed import Describe, Packed
from warpfold.models.fold_cache import FoldCache
from warpfold.splits.units import units_to_leave_out
from warpfold.tracing import Traced
from warpfold.transforms.validation import expect

# The loss of each penalty, from a stack of held-out predictions, the targets and the groups.
Losses = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
Linear = dict[str, np.ndarray]  # Predicts `(features - centre) @ weights + intercept`.

# For features scaled to a mean squared norm of one. Below the first, rounding rules.
PENALTIES = np.logspace(-4, 1.5, 12)
MOST_AT_ONCE = 10_000
BATCH = 5_000
# So many series set the scaling and the penalty; and at least so many, and groups, are held out.
SAMPLE, FEWEST_GROUPS = 1000, 30


class LinearFit(NamedTuple):
    """A fitted model, and its outputs for some training series when their group is left out."""

    linear: Linear
    penalty: float
    rows: np.ndarray  # Depend on the groups alone.
    held_out: np.ndarray


def squared_errors(candidates: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.square(candidates - targets).sum(axis=(1, 2))


def fit_linear(
    describe: Describe,
    cache: FoldCache,
    targets: np.ndarray,
    groups: np.ndarray,
    losses: Losses,
    n_jobs: int | None,
    key: object = None,
) -> LinearFit:
    """A ridge on what `describe` gives, standardised: exact up to `MOST_AT_ONCE` series.

    More go in batches. The first sets the scaling and the penalty. Each later one corrects the
    latest solution, and the result is the mean of the solutions, weighted 1, 2, 3 and so on.
    Sibling folds share their features and inner products under `key`.
    """
    series, (first, *others) = cache.series, _batches(len(targets))
    if len(cache.pool) > MOST_AT_ONCE:
        cache = FoldCache.alone(series.take(first))
    with threads.one_library_thread():
        table, fit = _exact(describe, cache, targets[first], groups[first], losses, n_jobs, key)
        weights, intercept = latest = fit.linear["weights"], fit.linear["intercept"]
        centre, scale = table.scaling
        for count, rows in enumerate(others, start=2):
            del table
            table = Packed.of(describe, series.take(rows), (centre, scale), n_jobs)
            latest = refine(table, targets[rows], *latest, fit.penalty, n_jobs)
            weights = weights + (latest[0] - weights) * (2 / (count + 1))
            intercept = intercept + (latest[1] - intercept) * (2 / (count + 1))
    linear = {"centre": centre, "weights": weights * scale[:, None], "intercept": intercept}
    return fit._replace(linear=linear, rows=first[fit.rows])


def refine(
    table: Packed,
    targets: np.ndarray,
    weights: np.ndarray,
    intercept: np.ndarray,
    penalty: float,
    n_jobs: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit further rows, with the penalty on the distance from the given weights."""
    residuals, rows = targets - intercept - table.project(weights, n_jobs), np.arange(len(targets))
    dual = solve_dual(table.gram(n_jobs), table.slots, residuals, rows[:0], penalty, n_jobs)
    return weights + table.combine(rows, dual.factors, n_jobs), intercept + dual.intercept


def apply_linear(
    transformer: FeatureMap, linear: Linear, series: Series, n_jobs: int | None
) -> np.ndarray:
    """The `(n_series, n_outputs)` predictions."""
    if isinstance(series, Traced):
        sums = (transformer._traced(series) - linear["centre"]) @ linear["weights"]
    else:
        sums = transformer.project(series, linear["centre"], linear["weights"], n_jobs)
    return sums + linear["intercept"]


def check_linear(transformer: FeatureMap, linear: Linear, n_outputs: int) -> None:
    """Raise ValueError unless a model read from a file fits its feature map."""
    expect(linear["centre"], np.float32, (transformer.n_features_out_,))
    expect(linear["weights"], np.float32, (transformer.n_features_out_, n_outputs))
    expect(linear["intercept"], np.float64, (n_outputs,))


def ridge_cost(shape: Shape, n: int, width: float, describe: float) -> Cost:
    """On `width` features, which take `describe` seconds for a series."""
    batch, sample = n if n <= MOST_AT_ONCE else BATCH, min(n, SAMPLE)
    shared = n * (describe + width * (2e-9 + batch * 2.6e-12)) + 1e-10 * sample**3
    per_fold = n * (4e-12 * batch**2 + width * (2e-10 + 2e-11 * shape.outputs))
    memory = batch * (2 * width + 8 * batch) + 4 * sample * width
    return Cost(shared, per_fold, describe + 3e-11 * width * shape.outputs, memory)


def _exact(
    describe: Describe,
    cache: FoldCache,
    targets: np.ndarray,
    groups: np.ndarray,
    losses: Losses,
    n_jobs: int | None,
    key: object,
) -> tuple[Packed, LinearFit]:
    """The features of the pool, and the ridge on the fold's, with weights for them as scaled."""
    sample = cache.common_positions[np.sort(_shuffled(len(cache.common_rows))[:SAMPLE])]

    def products(n_threads: int | None) -> tuple[Packed, np.ndarray]:
        table = Packed.of(describe, cache.pool, cache.rows[sample], n_threads)
        return table, table.gram(n_threads)

    table, gram = cache.once(["products", key], products, n_jobs)
    units = units_to_leave_out(groups[sample], len(sample))
    known = table.slots[cache.rows[sample]], targets[sample], units
    penalty = cache.once(["penalty", key, known], lambda n: _tune(gram, *known, losses, n), n_jobs)
    penalty = max(penalty, least_penalty(len(targets)))
    groups = units_to_leave_out(groups, len(targets))
    last = _to_hold_out(groups)
    order = np.append(np.setdiff1d(np.arange(len(targets)), last, assume_unique=True), last)
    rows = cache.rows[order]
    dual = solve_dual(gram, table.slots[rows], targets[order], groups[last], penalty, n_jobs)
    linear = {"weights": table.combine(rows, dual.factors, n_jobs), "intercept": dual.intercept}
    return table, LinearFit(linear, penalty, last, dual.held_out)


def _tune(
    gram: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    groups: np.ndarray,
    losses: Losses,
    n_jobs: int | None,
) -> float:
    """The penalty with the least loss on groups left out: of every other, then beside the best."""
    held_out: dict[int, np.ndarray] = {}

    def best_with(places: list[int]) -> int:
        def work(start: int, stop: int) -> None:
            for at in places[start:stop]:
                held_out[at] = solve_dual(gram, rows, targets, groups, PENALTIES[at], 1).held_out

        threads.run(work, len(places), n_jobs)
        tried = sorted(held_out)
        return tried[losses(np.array([held_out[at] for at in tried]), targets, groups).argmin()]

    rough = best_with([*range(0, len(PENALTIES), 2)])
    beside = [at for at in (rough - 1, rough + 1) if 0 <= at < len(PENALTIES)]
    return float(PENALTIES[best_with(beside)])


def _to_hold_out(groups: np.ndarray) -> np.ndarray:
    """The rows of a sample of whole groups."""
    shuffled = _shuffled(groups.max() + 1)
    count = np.bincount(groups)[shuffled].cumsum().searchsorted(max(SAMPLE, len(groups) // 7)) + 1
    return np.flatnonzero(np.isin(groups, shuffled[: max(count, FEWEST_GROUPS)]))


def _batches(n_series: int) -> list[np.ndarray]:
    if n_series <= MOST_AT_ONCE:
        return [np.arange(n_series)]
    return [np.sort(rows) for rows in np.array_split(_shuffled(n_series), -(-n_series // BATCH))]


def _shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)  # Files are often sorted by class.
