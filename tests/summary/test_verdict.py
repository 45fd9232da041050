from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.naive import statistics as naive
from tests.naive.statistics import labelled, predictions
from warpfold import stats
from warpfold.summary import summarize


def test_the_verdict_names_the_leader_its_equals_and_chance():
    summary = summarize(predictions({"noise": 0, "good": 2.4, "better": 2.8}, folds=10))
    assert summary.verdict.startswith("better leads on balanced accuracy with 0.9")
    assert summary.verdict.endswith(" and beats chance; good cannot be told apart from it.")
    assert summary.table.p_vs_leader.iloc[2] < 0.001


def test_accuracy_on_one_test_set_is_mcnemar_with_holm():
    frame = predictions({"a": 2, "b": 1, "c": 0.5})
    said = {model: own.prediction for model, own in frame.groupby("model")}
    pairs = summarize(frame, metric="accuracy").differences
    p = [stats.mcnemar(frame.truth[:120], said[pair.a], said[pair.b]).p_value for pair in pairs]
    assert [pair.p_holm for pair in pairs] == approx(stats.holm(p))
    assert all(pair.difference.low < pair.difference.value < pair.difference.high for pair in pairs)


def test_auc_on_one_test_set_is_delong():
    frame = predictions({"a": 1.5, "b": 1})
    (pair,) = summarize(frame, metric="auc").differences
    expected = stats.compare_auc(frame.truth[:120], frame.score_1[:120], frame.score_1[120:])
    assert (pair.p_value, pair.difference.low) == approx((expected.p_value, expected.low))


@pytest.mark.parametrize("metric", ["accuracy", "f1", "mcc"])
def test_permutations_swap_whole_groups(metric):
    frame = predictions({"a": 1.5, "b": 0.6}, n=64).assign(group=lambda own: own.id // 8)
    (pair,) = summarize(frame, metric=metric).differences
    a, b = frame.prediction.to_numpy().reshape(2, 64)
    exact = naive.permutation_p(
        lambda y, said: stats.measure(metric, y, said), np.arange(64) % 2, a, b, np.arange(64) // 8
    )
    assert 0.01 < exact < 0.9
    assert pair.p_value == approx(exact, abs=3 * (exact / 2000) ** 0.5)


def test_a_wide_gap_survives_holm_among_twenty_models():
    summary = summarize(predictions({str(i): 0 for i in range(19)} | {"good": 3}, folds=10))
    assert (summary.leader, summary.tied) == ("good", [])


def test_a_few_subjects_can_show_a_signal_but_no_difference():
    frame = predictions({"a": 4, "b": 3, "c": 3, "majority": 0})
    summary = summarize(frame.assign(group=frame.id // 20, fold=frame.id // 20))
    assert summary.chance.beaten and len(summary.tied) == 3
    assert "majority" not in summary.verdict
    assert "so few groups, even a model that wins in all" in " ".join(summary.warnings)


@pytest.mark.parametrize("n_classes", [3, 5])
def test_guessing_a_handful_of_cases_rarely_beats_chance(n_classes):
    y, rate = np.arange(6) % n_classes, 0
    for right in product([True, False], repeat=6):
        frame = labelled(y, a=np.where(right, y, (y + 1) % n_classes))
        if sum(right) > 1 and summarize(frame).chance.beaten:
            rate += np.where(right, 1 / n_classes, 1 - 1 / n_classes).prod()
    assert 0 < rate <= 0.05


def test_identical_models_tie_with_identical_intervals():
    y, said = np.random.default_rng(0).integers(2, size=(2, 50))
    summary = summarize(labelled(y, a=said, b=said))
    assert summary.table["rank"].tolist() == [1, 1] and summary.differences[0].p_value == 1
    assert repr(summary.estimates["a"]) == repr(summary.estimates["b"])  # NaN equals nothing.


def test_the_corrected_figure_removes_the_luck_of_the_best_on_noise():
    runs = [summarize(predictions(dict.fromkeys("abcdefgh", 0), n=60, seed=s)) for s in range(10)]
    assert np.mean([run.table.balanced_accuracy[0] for run in runs]) > 0.57
    assert np.mean([run.corrected for run in runs]) == approx(0.5, abs=0.035)
    assert all("is not shown to beat chance" in run.verdict for run in runs)
    clear = summarize(predictions({"noise": 0, "good": 3}))
    assert clear.corrected == clear.table.balanced_accuracy[0]


def test_chance_is_not_the_majority_rule_under_leave_one_out():
    y = np.arange(60) % 2
    coin = np.where(np.arange(60) < 32, y, 1 - y)
    summary = summarize(labelled(y, coin=coin, majority=1 - y).assign(fold=np.tile(range(60), 2)))
    assert summary.table.accuracy.tolist() == approx([32 / 60, 0])
    assert summary.chance.value == 0.5 and not summary.chance.beaten
    assert "below chance" in " ".join(summary.warnings)


@pytest.mark.parametrize("metric", [None, "accuracy"])
def test_always_saying_the_common_class_does_not_lead(metric):
    y = (np.arange(200) < 20).astype(int)
    useful = np.where(np.arange(200) % 5 == 0, 1 - y, y)
    summary = summarize(labelled(y, lazy=0 * y, useful=useful), metric=metric)
    assert summary.leader == "useful" and "imbalanced" in summary.warnings[0]
    assert summary.chance.beaten == (metric is None)
    assert summary.verdict.startswith("No model does better" if metric else "useful leads")


@pytest.mark.parametrize("right", range(18, 27))
def test_a_lone_model_never_beats_a_level_that_its_interval_holds(right):
    truth = np.arange(32) % 2
    prediction = np.where(np.arange(32) < right, truth, 1 - truth)
    summary = summarize(pd.DataFrame({"model": "a", "truth": truth, "prediction": prediction}))
    assert not summary.chance.beaten or summary.estimates["a"]["balanced_accuracy"].low > 0.5
    assert summary.chance.beaten or right < 23


def test_the_verdict_says_where_chance_is_tested_on_another_metric():
    summary = summarize(predictions({"a": 4, "b": 0}), metric="precision")
    assert "beats chance on balanced accuracy" in summary.verdict
