"""A forest of extremely randomised trees, held in four plain arrays."""

from typing import Any

import numpy as np
from scipy.special import xlogy

from warpfold.kernels import threads
from warpfold.kernels.trees import TrainingSet, Workspace, descend, grow
from warpfold.kernels.vector import BUNDLE
from warpfold.representations.state import expect

Forest = dict[str, np.ndarray]

_SHARE_TRIED = 0.1
_FEWEST_BUNDLES = 64


def grow_forest(
    features: np.ndarray,
    targets: np.ndarray,
    samples: list[np.ndarray],
    *,
    classify: bool,
    seed: int,
    n_jobs: int | None,
) -> Forest:
    """Grow one tree on each sample of rows, trying a tenth of the features at every node."""
    rng = np.random.default_rng(seed)
    n_rows, n_features = features.shape
    # Few features are dealt out several times, so that none always meets the same rivals.
    n_bundles = max(_FEWEST_BUNDLES, -(-n_features // BUNDLE))
    deals = [rng.permutation(n_features) for _ in range(-(-n_bundles * BUNDLE // n_features))]
    columns = np.concatenate(deals)[: n_bundles * BUNDLE]
    counts = np.arange(n_rows + 1)
    training = TrainingSet(
        bundles=_bundle(features, columns),
        targets=targets.astype(np.float64),
        classify=classify,
        n_tries=max(1, round(_SHARE_TRIED * n_features / BUNDLE)),
        n_log_n=xlogy(counts, counts).astype(np.float32),
        uniform=rng.random(4096, np.float32),
    )
    seeds = rng.integers(2**64, size=len(samples), dtype=np.uint64)
    trees: list[Any] = [None] * len(samples)

    def work(start: int, stop: int) -> None:
        for tree in range(start, stop):
            trees[tree] = _grow_tree(training, samples[tree], seeds[tree])

    threads.run(work, len(samples), n_jobs)
    feature, value, child = map(np.concatenate, zip(*trees, strict=True))
    sizes = [len(tree[0]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    return {
        "roots": roots,
        "feature": np.where(feature < 0, -1, columns[feature]).astype(np.int32),
        "value": value,
        "child": child + np.repeat(roots, sizes).astype(np.int32),
    }


def _bundle(features: np.ndarray, columns: np.ndarray) -> np.ndarray:
    bundles = np.empty((len(columns) // BUNDLE, len(features), BUNDLE), np.float32)
    for first in range(0, len(features), 64):  # A few rows at a time stay in the cache.
        rows = features[first : first + 64].take(columns.reshape(-1, BUNDLE), axis=1)
        bundles[:, first : first + 64] = rows.swapaxes(0, 1)
    return bundles


def _grow_tree(training: TrainingSet, rows: np.ndarray, seed: np.uint64) -> list[np.ndarray]:
    n = len(rows)
    space = Workspace(
        state=np.array([seed]),
        rows=rows[np.argsort(training.targets[rows], kind="stable")],
        spare=np.empty(n, np.int64),
        spans=np.empty((2 * n, 2), np.int64),
        pending=np.empty(n, np.int64),
        order=np.arange(len(training.bundles)),
        best=np.empty((3, BUNDLE), np.float32),
    )
    arrays = [np.empty(2 * n, dtype) for dtype in (np.int32, np.float64, np.int32)]
    n_nodes = grow(training, space, *arrays)
    return [array[:n_nodes].copy() for array in arrays]


def tree_predictions(forest: Forest, features: np.ndarray) -> np.ndarray:
    """The `(n_rows, n_trees)` predictions of every tree."""
    out = np.empty((len(features), len(forest["roots"])))
    descend(features, forest["roots"], forest["feature"], forest["value"], forest["child"], out)
    return out


def count_votes(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """How often each class occurs in each row of `labels`."""
    return np.column_stack([(labels == label).sum(axis=1) for label in range(n_classes)])


def check_forest(forest: Forest, n_features: int) -> None:
    """Raise ValueError unless every descent of a forest read from a file ends at a leaf."""
    n_nodes = len(forest["feature"])
    expect(forest["roots"], np.int64, (None,), 0, n_nodes - 1)
    expect(forest["feature"], np.int32, (n_nodes,), -1, n_features - 1)
    expect(forest["value"], np.float64, (n_nodes,))
    expect(forest["child"], np.int32, (n_nodes,))
    inner = np.flatnonzero(forest["feature"] >= 0)
    child = forest["child"][inner]
    if not len(forest["roots"]) or (child <= inner).any() or (child >= n_nodes - 1).any():
        raise ValueError("the nodes of a forest do not form trees")
