import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

import warpfold as wf
from warpfold.data import generate

DATA = generate(40, 24, noise=1.0)


def rows(result, model):
    return result.predictions[result.predictions["model"] == model]


def row(result, model):
    return result.table.set_index("model").loc[model]


class Broken(ClassifierMixin, BaseEstimator):
    def __init__(self, error=RuntimeError):
        self.error = error

    def fit(self, X, y):
        raise self.error("out of luck")

    def predict(self, X):
        raise NotImplementedError


class Forgetful(Broken):
    def __init__(self, size=1):
        self.other_name = size


def test_an_estimator_gets_the_predictions_and_scores_of_scikit_learn():
    cv, model = StratifiedKFold(4, shuffle=True, random_state=1), LogisticRegression()
    result = wf.compare({"mine": model}, DATA, cv=cv)
    own = rows(result, "mine")
    expected = cross_val_predict(model, DATA.X, DATA.y, cv=cv)
    assert own["prediction"].tolist() == expected.tolist()
    proba = cross_val_predict(model, DATA.X, DATA.y, cv=cv, method="predict_proba")
    np.testing.assert_allclose(own[["score_plateau", "score_rise"]], proba)
    assert row(result, "mine")["accuracy"] == pytest.approx(np.mean(expected == DATA.y))
    assert not hasattr(model, "coef_")


def test_all_models_see_the_same_splits_and_counts_are_means_per_repeat():
    result = wf.compare(["euclidean", RidgeClassifier()], DATA, cv="3x4")
    assert set(result.table["model"]) == {"euclidean", "RidgeClassifier", "majority"}
    plans = [rows(result, m)[["repeat", "fold", "id"]].to_numpy() for m in result.table["model"]]
    assert len(plans[0]) == 120 and (plans[0] == plans[1]).all() and (plans[0] == plans[2]).all()
    np.testing.assert_allclose(result.table[["tp", "tn", "fp", "fn"]].sum(axis=1), 40)


@pytest.mark.parametrize("model", ["euclidean", RidgeClassifier()])
def test_roc_is_graded_for_one_neighbour_and_for_ridge(model):
    result = wf.compare({"model": model}, DATA, None, 2)
    assert len(result.summary.roc("model").thresholds) > 30


def test_scores_for_pairs_of_classes_are_not_taken_for_scores_of_classes():
    models = {shape: SVC(decision_function_shape=shape) for shape in ("ovo", "ovr")}
    result = wf.compare(models, generate(30, 16, n_classes=3), cv=2)
    assert np.isnan(row(result, "ovo")["auc"]) and row(result, "ovr")["auc"] > 0.6


def test_regression_errors_are_those_of_scikit_learn():
    data, cv = generate(40, 24, task="regression"), KFold(4)
    result = wf.compare({"ridge": Ridge(), "near": "euclidean:k=3"}, data, cv=cv)
    expected = cross_val_predict(Ridge(), data.X, data.y, cv=cv)
    figures = row(result, "ridge")
    assert figures["mae"] == pytest.approx(mean_absolute_error(data.y, expected))
    assert figures["r2"] == pytest.approx(r2_score(data.y, expected))
    assert figures["test_error"] == pytest.approx(figures["rmse"])
    assert result.table["rmse"].is_monotonic_increasing


def test_a_table_reaches_a_pipeline_with_its_names_text_and_blanks():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.normal(size=40), "smoker": np.tile(["yes", "no"], 20)})
    frame["dose"] = np.where(np.arange(40) % 7, rng.normal(size=40), np.nan)
    columns = make_column_transformer((OneHotEncoder(), ["smoker"]), (SimpleImputer(), ["dose"]))
    model = make_pipeline(columns, LogisticRegression())
    result = wf.compare({"mine": model}, wf.Dataset(frame, np.arange(40) % 2), cv=4)
    assert row(result, "mine")["accuracy"] == 1


def test_fractional_labels_can_be_classes():
    data = wf.Dataset(DATA.X, np.where(DATA.y == "rise", 0.5, 1.5))
    result = wf.compare([LogisticRegression()], data, cv=2, task="classification")
    assert set(result.predictions["prediction"]) == {0.5, 1.5}


def test_training_error_shows_overfitting_and_costs_a_fraction_of_the_run():
    noise = wf.Dataset(np.random.default_rng(0).normal(size=(600, 5)), np.arange(600) % 2)
    figures = row(wf.compare("euclidean", noise, cv=10), "euclidean")
    assert figures["train_error"] == 0 and 0.4 < figures["test_error"] < 0.6
    assert figures["train_n"] == 120


def test_training_error_of_a_small_set_is_exact():
    train, test = DATA.take(slice(30)), DATA.take(slice(30, None))
    expected = 1 - NearestCentroid().fit(train.X, train.y).score(train.X, train.y)
    result = wf.compare({"centroid": NearestCentroid()}, train, test)
    assert 0 < row(result, "centroid")["train_error"] == pytest.approx(expected)


@pytest.mark.parametrize("spec", ["dtw:window=0.1:k=3", "haar", "sax:weights=distance"])
def test_one_search_for_10x10_equals_refitting_each_fold(spec, monkeypatch):
    data = generate(30, 20, n_classes=3)
    shared = wf.compare(spec, data, cv="10x10")
    assert row(shared, spec)["fit_seconds"] == 0
    monkeypatch.setattr("warpfold.evaluation.run.searches_once", lambda trials: False)
    refitted = wf.compare(spec, data, cv="10x10")
    assert row(refitted, spec)["fit_seconds"] > 0
    assert row(shared, spec)["latency_seconds"] > 0 < row(refitted, spec)["latency_seconds"]
    pd.testing.assert_frame_equal(shared.predictions, refitted.predictions, check_exact=True)
    assert row(shared, spec)["train_error"] == row(refitted, spec)["train_error"]


def test_results_follow_the_seed_and_not_the_threads():
    def run(seed, n_jobs):
        models = ["minirocket:n_kernels=168", "dtw", ExtraTreesClassifier(3)]
        return wf.compare(models, DATA, cv=3, seed=seed, n_jobs=n_jobs).predictions

    first = run(0, 1)
    pd.testing.assert_frame_equal(first, run(0, 4), check_exact=True)
    assert not first.equals(run(1, 1))


def test_splitters_that_shuffle_get_the_seed():
    def run():
        search = GridSearchCV(RidgeClassifier(), {"alpha": [1, 9]}, cv=KFold(2, shuffle=True))
        return wf.compare([search], DATA, cv=KFold(2, shuffle=True))

    first, second = run(), run()
    assert first.predictions.equals(second.predictions) and first.tuning == second.tuning


def test_choices_are_reported_for_specs_and_for_grid_searches():
    search = GridSearchCV(RidgeClassifier(), {"alpha": [0.1, 1000.0]}, cv=2)
    result = wf.compare({"near": "euclidean:k=1/3/5", "ridge": search}, DATA, cv=3)
    assert {fit["chosen"]["k"] for fit in result.choices["near"]} <= {1, 3, 5}
    assert [fit["fold"] for fit in result.choices["ridge"]] == [0, 1, 2]
    curves = {curve.model: (curve.parameter, curve.values) for curve in result.tuning}
    assert curves == {"near": ("k", [1, 3, 5]), "ridge": ("alpha", [0.1, 1000.0])}
    assert any(note.startswith("near chose k = ") for note in result.notes)


def test_predictions_settled_by_ties_are_reported():
    rng = np.random.default_rng(0)
    coarse = wf.Dataset(rng.integers(2, size=(60, 2)), rng.integers(2, size=60))
    assert any("tied distances" in text for text in wf.compare("euclidean", coarse, cv=5).warnings)
    assert not any("tied" in text for text in wf.compare("euclidean", DATA, cv=5).warnings)


@pytest.mark.parametrize("cv", ["2x3", "loo", TimeSeriesSplit(2)])
@pytest.mark.parametrize("y", [[*"abc" * 6, "d", "a"], np.arange(20) / 7])
def test_the_baseline_equals_refitting_it(y, cv):
    twin = DummyClassifier() if isinstance(y, list) else DummyRegressor()
    result = wf.compare({"twin": twin}, wf.Dataset(DATA.X[:20], y), cv=cv)
    found, expected = (rows(result, m).drop(columns="model") for m in ("majority", "twin"))
    pd.testing.assert_frame_equal(found.reset_index(drop=True), expected.reset_index(drop=True))
    assert row(result, "majority")["train_error"] == row(result, "twin")["train_error"]


@pytest.mark.parametrize(
    ("models", "cause"), [({"majority": RidgeClassifier()}, "baseline's"), (DATA, "not a model")]
)
def test_what_cannot_be_a_model_is_refused(models, cause):
    with pytest.raises(ValueError, match=cause):
        wf.compare(models, DATA)


def test_a_failing_model_is_recorded_and_stops_no_other():
    result = wf.compare({"bad": Broken(), "good": "euclidean"}, DATA, cv=2)
    assert result.failures == {"bad": "RuntimeError: out of luck"}
    assert set(result.table["model"]) == {"good", "majority"}
    with pytest.raises(ValueError, match="bad failed: RuntimeError: out of luck"):
        wf.compare({"bad": Broken()}, DATA, cv=2)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupt_keeps_the_finished_models(n_jobs):
    models = {"first": "euclidean", "slow": Broken(KeyboardInterrupt), "last": Broken()}
    result = wf.compare(models, DATA, cv=4, n_jobs=n_jobs)
    assert set(result.table["model"]) == {"first", "majority"}
    assert list(result.failures) == ["slow", "last"]
    with pytest.raises(KeyboardInterrupt):
        wf.compare([Broken(KeyboardInterrupt)], DATA, cv=4, n_jobs=n_jobs)


def test_an_estimator_that_needs_a_table_is_told_the_way_out():
    with pytest.raises(ValueError, match=r"wf\.Resample"):
        wf.compare([Ridge()], generate(12, 20, unequal=True, task="regression"), cv=2)
    model = make_pipeline(wf.Resample(), RidgeClassifier())
    assert not wf.compare([model], generate(12, 20, unequal=True), cv=2).failures


def test_leave_one_out_on_noise_is_not_better_than_chance_though_the_majority_scores_nothing():
    noise = wf.Dataset(np.random.default_rng(0).normal(size=(40, 8)), np.arange(40) % 2)
    result = wf.compare("euclidean", noise, cv="loo")
    assert row(result, "majority")["accuracy"] == 0
    assert not result.summary.chance.beaten


def test_a_model_that_always_says_the_common_class_does_not_lead():
    data = generate(180, 24, noise=1.5)
    data = data.take((data.y == "rise") | (np.arange(180) < 20))
    assert wf.compare("euclidean", data, cv=5).table["model"].iloc[0] == "euclidean"


def test_a_test_set_that_lacks_the_positive_class_still_has_a_specificity():
    data = generate(40, 24, noise=0.1)
    test = data.take(np.flatnonzero(data.y == "plateau")[-4:])
    figures = row(wf.compare("dtw", data.take(slice(30)), test, positive="rise"), "dtw")
    assert (figures["positive"], figures["specificity"]) == ("rise", 1)
    assert np.isnan(figures["sensitivity"])


def test_a_random_hold_out_has_wider_intervals_than_the_same_split_given():
    drawn = wf.compare("euclidean", DATA, cv="holdout:0.5")
    tested = np.isin(DATA.ids, drawn.predictions["id"])
    given = wf.compare("euclidean", DATA.take(~tested), DATA.take(tested))
    drawn, given = row(drawn, "euclidean"), row(given, "euclidean")
    assert drawn["accuracy"] == given["accuracy"] and drawn["accuracy_low"] < given["accuracy_low"]


def test_a_class_with_fewer_members_than_folds_runs_and_says_so():
    data = wf.Dataset(DATA.X, ["a"] * 20 + ["b"] * 16 + ["few"] * 3 + ["one"])
    result = wf.compare(["euclidean", LogisticRegression()], data, cv=10)
    assert not result.failures
    assert any("than the 10 folds: 'few', 'one'" in text for text in result.warnings)
    assert (result.predictions.query("truth == 'one'")["score_one"] == 0).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"train": wf.Dataset(DATA.X, ["a"] * 39 + ["b"])}, "nothing of class 'b'"),
        ({"train": wf.Dataset(DATA.X, ["a"] * 40)}, "needs two classes"),
        ({"train": wf.Dataset(DATA.X)}, "no labels"),
        ({"train": DATA.X}, r"Dataset\(X, y\)"),
        ({"test": DATA, "cv": 5}, "both a test set and cv"),
        ({"models": "euclidean:k=37"}, "k=37 is more than the 36 training series"),
        ({"models": [LogisticRegression]}, "is not a model"),
        ({"models": [Ridge()], "train": wf.Dataset(DATA.X, np.arange(40) % 2)}, "not a class"),
        ({"train": wf.Dataset(DATA.X, DATA.y, ids=[1, 2] * 20)}, "id '1' names several"),
        ({"models": [Forgetful()]}, "Forgetful cannot be cloned"),
        ({"seed": -1}, "seed=-1"),
        ({"metric": "rmse"}, "rmse"),
        ({"positive": "fall"}, "'plateau' and 'rise'"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        wf.compare(**{"models": "euclidean", "train": DATA} | arguments)


@pytest.mark.parametrize("n_classes", [2, 3, 7])
@pytest.mark.parametrize("order", [np.repeat, np.tile])
def test_the_training_error_is_measured_on_every_class(n_classes, order):
    data = wf.Dataset(generate(20 * n_classes, 8).X, order(np.arange(n_classes), 20))
    row = wf.compare("majority", data, cv=5).table.iloc[0]
    assert row["train_error"] == pytest.approx(1 - 1 / n_classes, abs=0.02)


def test_the_smallest_of_the_tied_models_is_named(tmp_path):
    data = generate(60, 32, noise=0.1)
    result = wf.compare(["minirocket", "dtw:window=0.1", "logistic"], data, cv=3)
    sizes = result.table.set_index("model")["model_bytes"]
    # The smallest of all is not tied with the best.
    assert sizes["logistic"] < sizes["dtw:window=0.1"] < sizes["minirocket"]
    assert "Smallest that may be as good: dtw:window=0.1 (" in str(result)
    for spec in ("minirocket", "dtw:window=0.1"):
        model = wf.CatalogueClassifier(spec).fit(data.X[:40], data.y[:40])
        wf.save_model(model, tmp_path / "model.wf")
        assert sizes[spec] == pytest.approx((tmp_path / "model.wf").stat().st_size, rel=0.15)
