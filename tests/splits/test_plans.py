import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedKFold

from warpfold.splits import Plan, TimePlan, default_folds, from_pairs, parse_plan

PIECES = ["holdout", "hold-out", "loo", ":", "x", "X", ".", ",", "%", " ", "0", "1", "3", "10"]
PIECES += ["-", "e", "fold", ":unstratified", "9" * 30, "\N{ARABIC-INDIC DIGIT THREE}", "\n", "="]
plan_texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=7).map("".join)


@pytest.mark.parametrize(
    ("text", "plan"),
    [
        (10, Plan(folds=10)),
        ("5-fold", Plan(folds=5)),
        ("5x2", Plan(folds=2, repeats=5)),
        (" 10 X 10 ", Plan(folds=10, repeats=10)),
        ("10:unstratified", Plan(folds=10, stratified=False)),
        ("LOO", Plan()),
        ("holdout:0.3", Plan(fraction=0.3)),
        ("hold-out:0,25", Plan(fraction=0.25)),
        ("Blocks:10", TimePlan(10)),
        ("forward", TimePlan(5, forward=True)),
        ("forward:3:gap=2", TimePlan(3, True, 2)),
        ("20xholdout:25%", Plan(fraction=0.25, repeats=20)),
    ],
)
def test_plans_as_people_type_them(text, plan):
    assert parse_plan(text) == plan


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1", "at least 2 folds"),
        ("blocks:1", "too few folds"),
        ("0x10", "0 repeats"),
        ("5000x10", "use 1 to 1000"),
        ("holdout:30", "between 0 and 1"),
        ("holdout:0", "between 0 and 1"),
        ("holdout:nan", "not a split plan"),
        (0.3, "holdout:0.3"),
        (True, "not a split plan"),
    ],
)
def test_bad_plans_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_plan(text)


@given(plan_texts)
@example("9" * 5000)
@example("holdout:.00000000000000000001%")
@example("holdout:0.99999999999999999999")
def test_any_text_is_a_usable_plan_or_our_error(text):
    try:
        plan = parse_plan(text)
    except ValueError as error:
        assert str(error).startswith("cv=")
        return
    assert parse_plan(str(plan)) == plan
    for split in plan.draw(np.arange(7) % 2, np.arange(7), seed=0):
        assert len(split.train) and len(split.test)


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=2, max_size=60),
    st.sampled_from(["2", "10", "3x4", "loo", "holdout:0.3", "3xholdout:0.9", "4:unstratified"]),
)
def test_no_group_is_on_both_sides(rows, text):
    y, groups = np.array([(0, 10), *rows]).T
    units = np.unique(groups, return_inverse=True)[1]
    splits = parse_plan(text).draw(y, units, seed=1)
    for split in splits:
        assert len(split.train) and len(split.test)
        assert sorted([*split.train, *split.test]) == list(range(len(y)))
        assert not set(groups[split.train]) & set(groups[split.test])
    if "holdout" not in text:
        tested = np.bincount(np.concatenate([split.test for split in splits]))
        assert (tested == splits[-1].repeat + 1).all()


@pytest.mark.parametrize("text", ["10", "holdout:0.1"])
def test_each_test_part_has_the_class_shares_of_the_whole(text):
    y = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [70, 20, 10]))
    for seed in range(5):
        for split in parse_plan(text).draw(y, np.arange(100), seed):
            assert np.bincount(y[split.test]).tolist() == [7, 2, 1]


def test_a_rare_class_is_spread_over_folds_when_groups_hold_several_classes():
    units, y = np.repeat(np.arange(20), 5), np.zeros(100, int)
    y[[0, 5, 10, 15, 20]] = 1
    assert [y[split.test].sum() for split in Plan(folds=5).draw(y, units, seed=0)] == [1] * 5


@pytest.mark.parametrize("y", [np.arange(40) % 2, np.linspace(0, 1, 40)])
def test_splits_follow_the_seed_and_not_the_names_of_labels(y):
    def tests(labels, seed):
        return [tuple(s.test) for s in parse_plan("2x4").draw(labels, np.arange(40), seed)]

    assert tests(y, 0) == tests(-y, 0) != tests(y, 1)
    assert len(set(tests(y, 0))) == 8


def test_repeats_that_could_not_differ_are_dropped():
    assert len(parse_plan("10x10").draw(np.arange(12) % 2, np.arange(12) // 2, seed=0)) == 6


def test_the_default_repeats_small_data_only():
    assert [str(Plan.default(n, 100 * n)) for n in (50, 300, 5000)] == ["10x10", "3x10", "10"]
    assert str(Plan.default(50, 50 * 3000)) == "2x10"


def test_a_splitter_is_numbered_by_repeat_and_fold():
    pairs = RepeatedKFold(n_splits=3, n_repeats=2, random_state=0).split(np.zeros(9))
    numbers = [(split.repeat, split.fold) for split in from_pairs(pairs, 9)]
    assert numbers == list(np.ndindex(2, 3))


def test_few_subjects_get_no_more_folds_than_the_rarest_class_has():
    units = np.arange(60) // 5
    assert default_folds(1 * (units < 4), units, grouped=True) == 4
    assert default_folds(np.arange(60) % 2, units, grouped=True) == 10
    assert default_folds(1 * (np.arange(60) < 4), np.arange(60), grouped=False) == 10
