"""ONNX files, as ONNX Runtime runs them."""

import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import warpfold as wf
from warpfold.data import generate
from warpfold.models.catalogue.entries import CATALOGUE
from warpfold.models.catalogue.specs import parse_spec
from warpfold.models.catalogue.steps import STEPS
from warpfold.prediction.episodes import Detector
from warpfold.tracing import Graph, Traced

MODELS = ["minirocket:n_kernels=840", "multirocket:n_kernels=168", "hydra:n_groups=8"]
MODELS += ["quant:n_trees=20", "features:n_trees=20", "boosting:n_rounds=20", "pls", "logistic"]
TRANSFORMS = [
    *(wf.Crop(3, 30), wf.Detrend(2), wf.Baseline(0, 9), wf.Baseline(0, 9, "median")),
    *(wf.Decimate(3), wf.Decimate(1), wf.Notch(10, rate=100), wf.Bandpass(5, 20, rate=100)),
    *(wf.Bandpass(high=20, order=3, rate=100), wf.SavitzkyGolay(7, 2, 1), wf.SavitzkyGolay(1, 0)),
    *(wf.SNV(), wf.MSC(), wf.ZNormalize(), wf.ChannelScaler(), wf.Resample(17), wf.PAA(7)),
    *(wf.Spectrum(), wf.Spectrum(8, "power", rate=100), wf.Spectrum(0.01), wf.EnvelopeSpectrum()),
    *(wf.LogMel(4, 0.17, 0.05, rate=100), wf.MFCC(3, 5, 0.2, 0.04, rate=100), wf.Haar()),
    *(wf.Fourier(), wf.Fourier(5), wf.Fourier(40, "magnitude"), wf.Haar(6)),
]
FEATURES = [wf.MiniRocket(840), wf.MultiRocket(168), wf.Hydra(4), wf.Quant()]
FEATURES += [wf.Statistics(), wf.Trends()]


def walks(count, channels, length):
    values = np.random.default_rng(0).normal(size=(count, channels, length)).cumsum(axis=2)
    return values.astype(np.float32).astype(float)


def run(file, X):
    session = onnxruntime.InferenceSession(file)
    outputs = session.run(None, {"series": np.float32(X).reshape(len(X), -1, X.shape[-1])})
    return dict(zip([output.name for output in session.get_outputs()], outputs, strict=True))


def through_onnx(stage, X):
    series = Traced(Graph(), "series", (1, *X.shape[1:]), np.float32)
    file = series.graph.model({"series": series}, {"out": stage._traced(series)})
    return run(file.SerializeToString(), X)["out"]


@pytest.mark.parametrize("length", [40, 53])
@pytest.mark.parametrize("step", TRANSFORMS, ids=str)
def test_a_step_gives_what_it_does_in_python(step, length):
    X = walks(5, 2, length)
    expected = step.fit(X).transform(X)
    np.testing.assert_allclose(through_onnx(step, X), expected, atol=3e-4 * np.abs(expected).max())


@pytest.mark.parametrize(("channels", "length"), [(1, 64), (4, 37), (2, 2), (3, 1)])
@pytest.mark.parametrize("features", FEATURES, ids=str)
def test_features_are_those_of_python(features, channels, length):
    X = walks(20, channels, length)
    X[0], X[1, :, length // 2 :] = 3, 0  # Flat stretches must not turn on rounding.
    features = features.set_params(**{k: 0 for k in features.get_params() if k == "random_state"})
    expected = features.fit(X[2:]).features(wf.data.as_series(X), None)
    is_close = np.isclose(through_onnx(features, X), expected, rtol=1e-3, atol=1e-3)
    assert is_close.mean() > 0.998


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("spec", MODELS)
def test_a_model_answers_as_in_python(spec, task, tmp_path):
    if (spec, task) == ("logistic", "regression"):
        spec = "savgol:deriv=1+snv+pls"
    data = generate(150, 30, n_classes=3, n_channels=2, task=task)
    predictor = wf.fit(spec, data.take(np.arange(50)))
    wf.export_onnx(predictor, tmp_path / "model.onnx")
    answers, X = run(tmp_path / "model.onnx", data.X[50:]), data.X[50:]
    if task == "regression":
        assert np.abs(answers["prediction"] - predictor.predict(X)).mean() < 1e-3 * np.ptp(data.y)
    else:
        np.testing.assert_array_equal(answers["prediction"], predictor.predict(X))
        assert np.abs(answers["scores"] - predictor.predict_proba(X)).mean() < 1e-3


@pytest.mark.parametrize("decision", ["weights", "sensitivity", "alarm"])
def test_the_decision_is_the_models_own(decision, tmp_path):
    data = generate(300, 20, n_classes=3, noise=2)
    y = np.unique(data.y, return_inverse=True)[1] * 10 + 1
    train = wf.Dataset(data.X[:100], np.where(np.arange(100) < 50, 1, y[:100]))
    options = {"sensitivity": 0.9, "positive": 11} if decision == "sensitivity" else {}
    predictor = wf.fit("logistic", train, **options)
    if decision == "alarm":
        predictor = replace(predictor, detector=Detector(np.array([False, True, True]), 0, 0.2))
    wf.export_onnx(predictor, tmp_path / "model.onnx")
    answers = run(tmp_path / "model.onnx", data.X[100:])
    np.testing.assert_array_equal(answers["prediction"], predictor.predict(data.X[100:]))
    assert (answers["prediction"] != predictor.classes_[answers["scores"].argmax(axis=1)]).any()


@pytest.mark.parametrize(
    ("name", "spec"),
    [("ucr/ECG5000", "minirocket"), ("uea/Epilepsy", "features"), ("ucr/Strawberry", "snv+pls")],
)
def test_on_real_series(name, spec, public_data, tmp_path):
    train, test = wf.data.load_split(public_data / name)
    predictor = wf.fit(spec, train)
    wf.export_onnx(predictor, tmp_path / "model.onnx", check=test)
    answers = run(tmp_path / "model.onnx", X := test.X[:500])
    assert np.mean(answers["prediction"] == predictor.predict(X)) >= 0.998
    assert np.abs(answers["scores"] - predictor.predict_proba(X)).mean() < 0.001


def test_the_command_writes_standard_operators_and_what_the_input_means(tmp_path, cli):
    frame = pd.DataFrame(walks(1, 2, 600)[0].T, columns=["ax", "ay"])
    frame.assign(label=np.repeat(["sit", "=run"], 300)).to_csv(tmp_path / "log.csv", index=False)
    data = wf.load(tmp_path / "log.csv", rate=50, segment="0.4s", step="0.2s")
    wf.save_model(wf.fit("quant:n_trees=5", data, smooth="none"), tmp_path / "m.wf")
    done = cli("export", tmp_path / "m.wf", "--check", tmp_path / "log.csv")
    assert (done.status, "(batch, 2, 20)" in done.out) == (0, True)
    file = onnx.load(tmp_path / "m.onnx")
    assert {node.domain for node in file.graph.node} == {""}
    facts = {entry.key: json.loads(entry.value) for entry in file.metadata_props}
    expected = {"classes": ["=run", "sit"], "channels": ["ax", "ay"], "rate": 50, "window": 20}
    assert facts.items() >= (expected | {"step": 10}).items()

    assert "use --force" in cli("export", tmp_path / "m.wf").err
    assert not cli("export", tmp_path / "m.wf", "--force").status
    assert "an input" in cli("export", tmp_path / "m.wf", "--out", tmp_path / "m.wf", "--force").err
    with pytest.raises(FileExistsError):
        wf.export_onnx(wf.load_model(tmp_path / "m.wf"), tmp_path / "log.csv")


def test_series_of_several_lengths_take_the_one_that_is_asked_for(tmp_path):
    data = generate(30, 40)
    predictor = wf.fit(
        "quant", wf.Dataset([x[: 30 + i // 3] for i, x in enumerate(data.X)], data.y)
    )
    wf.export_onnx(predictor, tmp_path / "model.onnx", length=38)
    scores = run(tmp_path / "model.onnx", data.X[:, :38])["scores"]
    np.testing.assert_allclose(scores, predictor.predict_proba(data.X[:, :38]), atol=0.02)


def test_a_pipeline_exports_too(tmp_path):
    data = generate(30, 40)
    model = make_pipeline(wf.Detrend(), wf.LogisticClassifier()).fit(data.X, data.y)
    wf.export_onnx(model, tmp_path / "model.onnx")
    scores = run(tmp_path / "model.onnx", data.X)["scores"]
    np.testing.assert_allclose(scores, model.predict_proba(data.X), atol=1e-4)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("dtw:window=0.1", "KNeighborsClassifier cannot .* nearest model that can is minirocket"),
        ("shapelet:n_shapelets=16", "ShapeletClassifier cannot"),
        ("rhythm:n_rounds=10", "RhythmClassifier cannot .* is features"),
        ("asls+pls", "the step AsLS cannot"),
        (RidgeClassifier(), "RidgeClassifier cannot"),
    ],
    ids=str,
)
def test_what_onnx_cannot_express_is_refused_by_name(model, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        wf.export_onnx(wf.fit(model, generate(20, 80)), tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())


def test_a_file_that_disagrees_is_not_kept(tmp_path, monkeypatch):
    predictor = wf.fit("znormalize+logistic", generate(40, 32))
    monkeypatch.setattr(wf.ZNormalize, "_traced", lambda self, block: -block)
    with pytest.raises(ValueError, match="is not kept"):
        wf.export_onnx(predictor, tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())


def test_every_step_and_model_that_exports_is_tried_here():
    kinds = {getattr(wf, entry.transformer) for entry in STEPS.values()}
    assert {kind for kind in kinds if hasattr(kind, "_traced")} <= set(map(type, TRANSFORMS))
    models = {
        name: wf.CatalogueClassifier(name)._build(parse_spec(name).candidates()[0])
        for name in CATALOGUE
    }
    exported = {name for name, model in models.items() if getattr(model, "exports", False)}
    assert exported == {spec.split(":")[0] for spec in MODELS}
