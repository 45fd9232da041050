import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from warpfold.models.features.forest import (
    Bundles,
    TreeGrower,
    check_forest,
    count_votes,
    tree_predictions,
)


def grower(features, rows, targets, classify):
    bundles = Bundles.of(lambda step, out: np.copyto(out, step(features)), *features.shape, 0)
    return TreeGrower(bundles, rows, targets, classify, None)


def grow(features, targets, n_trees, classify):
    rows = np.arange(len(features))
    return grower(features, rows, targets, classify).grow([rows] * n_trees, 0)


def test_votes_are_those_of_the_same_trees_on_a_table_of_their_own_rows():
    rng = np.random.default_rng(0)
    features, rows = rng.normal(size=(90, 37)).astype(np.float32), np.arange(5, 90, 2)
    targets, samples = rng.integers(3, size=len(rows)), [np.arange(30)] * 4
    forest = grower(features[rows], np.arange(len(rows)), targets, True).grow(samples, 7)
    votes = grower(features, rows, targets, True).votes(samples, np.arange(20, 43), 7)
    np.testing.assert_array_equal(votes, tree_predictions(forest, features[rows[20:]]))


@given(st.integers(1, 60), st.integers(1, 40), st.booleans(), st.integers(0, 99))
def test_every_tree_gives_a_training_row_the_target_of_an_equal_row(n, width, classify, seed):
    rng = np.random.default_rng(seed)
    # So close that a threshold only just fits between them.
    features = 1 + rng.integers(2, size=(n, width)).astype(np.float32) * np.float32(2.5e-6)
    targets = rng.integers(4, size=n) if classify else 1e9 + rng.normal(size=n)
    forest = grow(features, targets, 3, classify)
    check_forest(forest, width)
    for row, predictions in zip(features, tree_predictions(forest, features), strict=True):
        assert set(predictions) <= set(targets[(features == row).all(axis=1)])


@pytest.mark.parametrize("level", [0, 1, -300])
def test_no_tree_splits_on_rounding(level):
    noise = np.random.default_rng(0).uniform(-2e-7, 2e-7, (40, 20)) * max(abs(level), 1)
    forest = grow(np.float32(level + noise), np.arange(40) % 2, 3, True)
    assert (forest["feature"] == -1).all()


def test_the_one_feature_that_varies_is_found():
    features = np.zeros((10, 5000), np.float32)
    features[5:, 1234] = 1
    forest = grow(features, np.arange(10) // 5, 20, True)
    assert (forest["feature"][forest["roots"]] == 1234).all()


def test_equal_rows_share_the_vote():
    features = np.zeros((4, 3), np.float32)
    labels = tree_predictions(grow(features, np.array([0, 0, 0, 1]), 1000, True), features)
    assert count_votes(labels, 2)[0, 1] == pytest.approx(250, abs=45)


def test_tied_features_are_chosen_evenly():
    features = np.repeat(np.float32([[0], [1]]), 1024, axis=1)
    forest = grow(features, np.arange(2), 500, True)
    assert len(set(forest["feature"][forest["roots"]])) > 330  # 395 are expected.


@pytest.mark.parametrize("classify", [True, False])
def test_trees_have_the_size_and_predictions_of_scikit_learn_s(classify):
    rng = np.random.default_rng(0)
    features, queries = rng.normal(size=(2, 200, 160)).astype(np.float32)
    targets = features[:, :3].argmax(axis=1) if classify else features[:, 0] - features[:, 1] ** 2
    forest = grow(features, targets, 150, classify)
    ours = tree_predictions(forest, queries)
    settings = {"n_estimators": 150, "max_features": 0.1, "random_state": 0}
    if classify:
        oracle = ExtraTreesClassifier(criterion="entropy", **settings).fit(features, targets)
        ours, theirs = count_votes(ours, 3) / 150, oracle.predict_proba(queries)
    else:
        oracle = ExtraTreesRegressor(**settings).fit(features, targets)
        ours, theirs = ours.mean(axis=1), oracle.predict(queries)
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.8  # As between two seeds.
    assert ours.std() == pytest.approx(theirs.std(), rel=0.15)
    n_nodes = sum(tree.tree_.node_count for tree in oracle.estimators_)
    assert len(forest["feature"]) == pytest.approx(n_nodes, rel=0.05)


@pytest.mark.parametrize(
    ("name", "value"), [("child", 0), ("child", 10**6), ("feature", 2), ("roots", -1)]
)
def test_a_damaged_forest_is_refused(name, value):
    forest = grow(np.eye(2, dtype=np.float32), np.arange(2), 2, True)
    forest[name][0] = value
    with pytest.raises(ValueError):
        check_forest(forest, 2)
