"""A forest of extremely randomised trees (Geurts et al. 2006), held in four plain arrays."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from warpfold.kernels import threads
from warpfold.kernels.forest.trees import TreeData, Workspace, descend, grow
from warpfold.kernels.vector import BUNDLE, LANES, vectors
from warpfold.models.base import Cost
from warpfold.tracing import Traced, lookup
from warpfold.transforms.validation import expect

Forest = dict[str, np.ndarray]

_SHARE_TRIED = 0.1
_FEWEST_BUNDLES = 64


class Bundles(NamedTuple):
    """Features in random order, as `(n_rows, BUNDLE)` tables, and the feature in each column."""

    values: np.ndarray
    columns: np.ndarray
    n_features: int

    @classmethod
    def of(
        cls, fill: Callable[[Callable, Any], object], n_rows: int, n_features: int, seed: int
    ) -> Self:
        """`fill(step, out)` sets the rows of `out` to `step` of their features."""
        rng = np.random.default_rng(seed)
        # Few features are dealt out several times, so that none always meets the same rivals.
        n_bundles = max(_FEWEST_BUNDLES, -(-n_features // BUNDLE))
        deals = [rng.permutation(n_features) for _ in range(-(-n_bundles * BUNDLE // n_features))]
        columns = np.concatenate(deals)[: n_bundles * BUNDLE].reshape(-1, BUNDLE)
        size = n_bundles * n_rows * BUNDLE
        values = vectors(size // LANES + 1).ravel()[:size].reshape(n_bundles, n_rows, BUNDLE)
        fill(lambda features: features.take(columns, axis=1), values.swapaxes(0, 1))
        return cls(values, columns.ravel(), n_features)

    @classmethod
    def of_table(cls, features: np.ndarray, chosen: np.ndarray, seed: int) -> Self:
        """Of the `chosen` columns of a table."""

        def fill(step: Callable, out: np.ndarray) -> None:
            for start in range(0, len(features), 1000):
                out[start : start + 1000] = step(features[start : start + 1000, chosen])

        bundles = cls.of(fill, len(features), len(chosen), seed)
        return bundles._replace(columns=chosen[bundles.columns])

    def by_feature(self, forest: Forest) -> Forest:
        """A forest that was grown on these columns, for a plain table of the features."""
        named = np.where(forest["feature"] < 0, -1, self.columns[forest["feature"]])
        return forest | {"feature": named.astype(np.int32)}

    def leaves(self, forest: Forest, rows: np.ndarray) -> np.ndarray:
        """What each tree that was grown on these columns says of these rows."""
        bundle, lane = np.divmod(forest["feature"].astype(np.int64), BUNDLE)
        places = np.where(bundle < 0, -1, bundle * self.values[0].size + lane)
        return _descend(forest | {"feature": places}, self.values, rows * BUNDLE)


@dataclass(frozen=True, eq=False)
class TreeGrower:
    """Grows trees on the `rows` of the bundles that have these `targets`."""

    bundles: Bundles
    rows: np.ndarray
    targets: np.ndarray
    classify: bool
    n_jobs: int | None

    def grow(self, samples: list[np.ndarray], seed: int) -> Forest:
        """A tree on each sample of its rows, trying a tenth of the features at every node."""
        return self.bundles.by_feature(self._grow(samples, seed))

    def votes(self, samples: list[np.ndarray], asked: np.ndarray, seed: int) -> np.ndarray:
        """What such trees say of the rows `asked`, with a column for each tree."""
        return self.bundles.leaves(self._grow(samples, seed), self.rows[asked])

    def _grow(self, samples: list[np.ndarray], seed: int) -> Forest:
        rng = np.random.default_rng([seed, 1])
        targets = np.zeros(self.bundles.values.shape[1])
        targets[self.rows] = self.targets
        training = TreeData(
            bundles=self.bundles.values,
            targets=targets,
            classify=self.classify,
            n_tries=max(1, round(_SHARE_TRIED * self.bundles.n_features / BUNDLE)),
            uniform=rng.random(4096, np.float32),
        )
        seeds = rng.integers(2**64, size=len(samples), dtype=np.uint64)
        trees: list[Any] = [None] * len(samples)
        distinct = {id(sample): sample for sample in samples}
        ordered = {
            name: self.rows[sample[np.argsort(self.targets[sample], kind="stable")]]
            for name, sample in distinct.items()
        }

        def work(start: int, stop: int) -> None:
            grow_tree = _tree_grower(training, len(self.rows))
            for tree in range(start, stop):
                trees[tree] = grow_tree(ordered[id(samples[tree])], seeds[tree : tree + 1])

        threads.run(work, len(samples), self.n_jobs)
        return forest_of(trees)


def forest_of(trees: list[list[np.ndarray]]) -> Forest:
    """From each tree's features, values and children."""
    feature, value, child = map(np.concatenate, zip(*trees, strict=True))
    sizes = [len(tree[0]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    child += np.repeat(roots, sizes).astype(np.int32)
    return {"roots": roots, "feature": feature, "value": value, "child": child}


def _tree_grower(training: TreeData, most: int) -> Callable[..., list[np.ndarray]]:
    """For one thread: a function of up to `most` rows, sorted by target, and a seed's array."""
    spare, pending = np.empty((2, most), np.int64)
    spans, best = np.empty((2 * most, 2), np.int64), np.empty((3, BUNDLE), np.float32)
    arrays = [np.empty(2 * most, dtype) for dtype in (np.int32, np.float64, np.int32)]

    def grow_tree(rows: np.ndarray, seed: np.ndarray) -> list[np.ndarray]:
        order = np.arange(len(training.bundles))
        space = Workspace(seed, rows.copy(), spare, spans, pending, order, best)
        n_nodes = grow(training, space, *arrays)
        return [array[:n_nodes].copy() for array in arrays]

    return grow_tree


def tree_predictions(forest: Forest, features: np.ndarray) -> np.ndarray:
    """The `(n_rows, n_trees)` predictions of every tree."""
    if isinstance(features, Traced):
        return _traced(forest, features)
    features = np.ascontiguousarray(features)
    return _descend(forest, features, np.arange(len(features)) * features.shape[1])


def _traced(forest: Forest, features: Any) -> Any:
    """All trees go down a level at a time. A leaf leads to itself."""
    is_leaf, nodes = forest["feature"] < 0, forest["roots"]
    steps = np.where(is_leaf, 0, forest["child"] - np.arange(len(is_leaf)))  # Small, to store.
    at = (features[:, :1] > np.inf) + nodes
    while len(nodes := nodes[~is_leaf[nodes]]):
        nodes = np.add.outer(forest["child"][nodes], [0, 1]).ravel()
        values = np.take_along_axis(features, lookup(forest["feature"], at), 1)
        step = lookup(steps, at)
        at += step + ((values > lookup(forest["value"], at)) & (step > 0))
    return lookup(forest["value"], at)


def _descend(forest: Forest, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    out = np.empty((len(starts), len(forest["roots"])))
    nodes = forest["roots"], forest["feature"], forest["value"], forest["child"]
    descend(values.ravel(), starts, *nodes, out)
    return out


def count_votes(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """How often each class occurs in each row of `labels`."""
    return (labels[:, None] == np.arange(n_classes)[:, None]).sum(axis=2)


def forest_cost(n: int, width: float, n_trees: float, describe: float) -> Cost:
    """On `width` features, which take `describe` seconds for a series."""
    depth = math.log2(n + 1)
    growing = n_trees * (2e-5 + 4e-9 * n * depth * (2 + width / 160))
    memory = n * (4 * max(width, 1024) + 20 * n_trees)
    return Cost(n * describe, growing, describe + 1e-8 * n_trees * depth, memory)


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
