import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import mannwhitneyu
from sklearn import metrics

from tests.naive import statistics as naive
from warpfold import stats
from warpfold.stats.auc import stratified_auc


@st.composite
def tied_scores(draw):
    sides = [draw(st.lists(st.integers(0, 6), min_size=2, max_size=12)) for _ in range(2)]
    return np.repeat([True, False], list(map(len, sides))), np.concatenate(sides).astype(float)


@pytest.fixture
def asah(public_data):
    return pd.read_csv(public_data / "eval" / "aSAH.csv")


def test_values_published_with_proc(asah):
    # Robin et al., 2011.
    curves = {c: stats.roc(asah.outcome, asah[c], "Poor") for c in ("wfns", "ndka", "s100b")}
    wfns, ndka, _ = curves.values()
    assert [wfns.auc.value, ndka.auc.value] == approx([0.823678861788618, 0.611957994579946], 1e-12)
    assert [curve.variance for curve in curves.values()] == approx(
        [0.00146991470882363, 0.0031908105493913, 0.00266868245717244], 1e-10
    )
    assert (ndka.auc.low, ndka.auc.high) == approx((0.501244999271703, 0.722670989888189), 1e-12)
    assert [curve.partial_auc((0.9, 1)).value for curve in (wfns, ndka)] == approx(
        [0.0334417344173442, 0.0107046070460705], 1e-10
    )
    for marker, z, p in [
        ("wfns", 2.20898359144091, 0.0271757822291882),
        ("ndka", -1.39077002573558, 0.164295175223054),
    ]:
        test = stats.compare_auc(asah.outcome, asah[marker], asah.s100b, positive="Poor")
        assert (test.statistic, test.p_value) == approx((z, p), 1e-10)
        assert test.difference == approx(curves[marker].auc.value - curves["s100b"].auc.value)


@given(tied_scores())
def test_curve_equals_the_definition_and_scikit_learn(case):
    y, score = case
    curve = stats.roc(y, score)
    assert (curve.auc.value, curve.variance) == approx(naive.delong(y, score))
    fpr, tpr, thresholds = metrics.roc_curve(y, score, drop_intermediate=False)
    assert curve.thresholds.tolist() == thresholds.tolist()
    assert curve.sensitivity == approx(tpr) and 1 - curve.specificity == approx(fpr)
    assert curve.average_precision == approx(metrics.average_precision_score(y, score))
    assert curve.partial_auc((0, 1)).value == approx(curve.auc.value)
    if len(set(score)) > 1:
        assert curve.wilcoxon().p_value == approx(mannwhitneyu(score[y], score[~y]).pvalue)


@given(tied_scores())
def test_influences_on_one_test_set_give_delongs_variance(case):
    y, score = case
    found = stratified_auc(y.astype(int), [-score, score], 1, np.zeros(len(y), int))
    assert (found.value, found.influence @ found.influence) == approx(naive.delong(y, score))


def test_auc_within_strata_skips_those_of_one_class():
    rng = np.random.default_rng(0)
    y, scores, strata = (
        rng.integers(3, size=200),
        rng.integers(5, size=(3, 200)),
        np.arange(200) % 4,
    )
    y[strata == 2] = 1
    found = stratified_auc(y, list(scores), None, strata)
    areas = [
        [metrics.roc_auc_score(y[strata == s] == k, scores[k, strata == s]) for s in (0, 1, 3)]
        for k in range(3)
    ]
    assert found.by_class == approx(np.mean(areas, axis=1))
    assert found.value == approx(np.mean(areas))
    assert not found.influence[strata == 2].any() and found.influence.sum() == approx(0)


def test_partial_area_and_its_variance_follow_from_weighting_each_case():
    rng = np.random.default_rng(1)
    y = np.arange(47) < 20
    score, ones = np.round(rng.normal(size=47) + y, 0), np.ones(47)
    area = naive.partial_auc(y, score, ones, 0.55, 0.93)
    slopes = np.array(
        [naive.partial_auc(y, score, w, 0.55, 0.93) for w in ones + 1e-6 * np.eye(47)]
    )
    variance = sum(side.sum() * np.var((slopes[side] - area) / 1e-6, ddof=1) for side in (y, ~y))
    found = stats.roc(y, score).partial_auc((0.55, 0.93))
    assert found.value == approx(area)
    assert found.high - found.value == approx(1.959964 * variance**0.5, 1e-4)
    against_nothing = stats.compare_auc(y, score, ones, specificity=(0.55, 0.93))
    assert against_nothing.high - against_nothing.difference == approx(found.high - found.value)


def test_backward_scores_stay_below_one_half_and_the_class_is_named():
    curve = stats.roc(["ill", "ill", "well", "well", "well"], [1, 3, 2, 4, 5])
    assert curve.auc.value == approx(1 / 6)
    assert "ill as the positive class" in str(curve)


def test_many_cases_do_not_overflow():
    y = np.arange(200_000) % 2
    auc = stats.roc(y, np.random.default_rng(0).normal(size=len(y)) + y).auc
    assert auc.low < 0.7602 < auc.high < auc.low + 0.005


def test_one_positive_case_has_no_interval():
    auc = stats.roc([0, 0, 0, 1], [1, 2, 4, 3]).auc
    assert auc.value == approx(2 / 3) and np.isnan(auc.low) and "two cases" in auc.reason
    assert "two cases" in stats.compare_auc([0, 0, 1], [1, 2, 3], [3, 2, 1]).reason


def test_perfect_separation_still_has_uncertainty():
    auc = stats.roc([0] * 5 + [1] * 5, range(10)).auc
    assert auc.value == auc.high == 1 and 0.5 < auc.low < 0.8


def test_equal_scores_do_not_differ():
    test = stats.compare_auc([0, 1, 0, 1], [1, 2, 3, 4], [2, 4, 6, 8])
    assert (test.difference, test.statistic, test.p_value) == (0, 0, 1)


@given(tied_scores(), st.floats(0, 1))
def test_operating_points_are_the_best_of_all_thresholds(case, required):
    y, score = case
    curve = stats.roc(y, score)

    def rates(threshold):
        return np.mean(score[y] >= threshold), np.mean(score[~y] < threshold)

    def reaches(rate):
        return 10 * (rate >= required - 1e-12)

    for point, merit in [
        (curve.youden(), lambda se, sp: se + sp),
        (curve.closest_to_corner(), lambda se, sp: -np.hypot(1 - se, 1 - sp)),
        (curve.at_sensitivity(required), lambda se, sp: reaches(se) + sp + se / 1000),
        (curve.at_specificity(required), lambda se, sp: reaches(sp) + se + sp / 1000),
        (curve.cheapest(1, 4), lambda se, sp: 4 * se * y.sum() + sp * (~y).sum()),
        (curve.cheapest(1, 4, prevalence=0.1), lambda se, sp: 0.4 * se + 0.9 * sp),
    ]:
        assert (point.sensitivity, point.specificity) == approx(rates(point.threshold))
        assert merit(*rates(point.threshold)) == approx(max(merit(*rates(t)) for t in range(8)))


def test_a_thinned_curve_keeps_its_ends():
    curve = stats.roc(np.arange(5000) % 2, np.random.default_rng(0).random(5000))
    kept = curve.thinned(50)
    assert len(kept) <= 50 and (kept[0], kept[-1]) == (0, 5000)


@pytest.mark.parametrize(
    ("y", "score", "message"),
    [
        ([1, 1], [1, 2], "two classes"),
        ([0, 1, 2], [1, 2, 3], "positive="),
        ([0, 1], [1, np.nan], "score is missing"),
        ([0, None, 1], [1, 2, 3], "y is missing"),
        ([0, 1], [1, 2, 3], "y has 2 and score has 3"),
        ([0, 1], [[1, 0], [0, 1]], "column alone"),
    ],
)
def test_bad_input_is_named(y, score, message):
    with pytest.raises(ValueError, match=message):
        stats.roc(y, score)
