"""Asking for a GPU: where it reaches, what is kept of it, and what is said when there is none."""

import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import warpfold as wf
from warpfold.data import generate
from warpfold.distances import ELASTIC
from warpfold.kernels import threads
from warpfold.kernels.cuda import card, resident

ON_CARD = bool(os.environ.get("WARPFOLD_GPU"))
DATA = generate(200, 40) if ON_CARD else generate(8, 5, n_classes=2)


@pytest.fixture
def sweeps(monkeypatch):
    """The type of number of each sweep that the GPU has run."""
    if not ON_CARD:
        monkeypatch.setattr(resident, "TILES", ((4, 4),))
    seen, on_card = [], resident.Sweeper.on_card
    monkeypatch.setattr(
        resident.Sweeper,
        "on_card",
        lambda self, *work: (seen.append(self.real), on_card(self, *work)),
    )
    return seen


@pytest.mark.parametrize(
    "model",
    [
        "dtw",
        "msm:k=1/3",
        "euclidean",
        make_pipeline(wf.ZNormalize(), wf.KNeighborsClassifier(distance="erp")),
    ],
    ids=str,
)
def test_compare_runs_the_elastic_models_there(model, sweeps):
    data = generate(200, 40) if ON_CARD else generate(12, 4, n_classes=2)
    on_cpu = wf.compare([model], data, cv=2)
    assert not sweeps
    on_gpu = wf.compare([model], data, cv=2, device="cuda", n_jobs=2)
    assert set(sweeps) == (set() if model == "euclidean" else {np.float32, np.float64})
    pd.testing.assert_frame_equal(on_gpu.predictions, on_cpu.predictions, check_exact=True)


def test_a_model_file_holds_nothing_of_the_device(tmp_path, sweeps, cli):
    data = tmp_path / "data.npz"
    np.savez(data, X=DATA.X, y=DATA.y)
    for device in ("cpu", "cuda"):
        out = tmp_path / f"{device}.wf"
        assert not cli("fit", data, "--model", "dtw", "--device", device, "--out", out).status
        assert bool(sweeps) == (device == "cuda")
    on_cpu, on_gpu = (zipfile.ZipFile(tmp_path / name) for name in ("cpu.wf", "cuda.wf"))
    assert [*map(on_gpu.read, on_gpu.namelist())] == [*map(on_cpu.read, on_cpu.namelist())]

    sweeps.clear()
    expected = cli("predict", out, data).out
    assert not sweeps
    assert cli("predict", out, data, "--device", "cuda").out == expected
    assert sweeps


def test_a_fitted_estimator_can_be_pickled_and_moved(sweeps):
    knn = wf.KNeighborsClassifier(3, device="cuda").fit(DATA.X, DATA.y)
    expected = knn.kneighbors(DATA.X[:2])
    sweeps.clear()
    moved = pickle.loads(pickle.dumps(knn)).set_params(device="cpu")
    np.testing.assert_equal(moved.kneighbors(DATA.X[:2]), expected)
    assert not sweeps


def test_batches_report_progress(monkeypatch, sweeps):
    monkeypatch.setattr("warpfold.distances.search.cuda_index.MOST_PAIRS", len(DATA) * 2)
    knn, ticks = wf.KNeighborsClassifier(device="cuda").fit(DATA.X, DATA.y), []
    with threads.watch(ticks.append):
        knn.predict(DATA.X)
    assert len(ticks) > 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wf.pairwise(DATA.X, device="gpu"), "give .cpu., or .cuda."),
        (lambda: wf.compare("majority", DATA, device=0), "device=0 is unknown"),
        (lambda: wf.CatalogueClassifier("quant", device="tpu").fit(DATA.X, DATA.y), "is unknown"),
        (lambda: wf.pairwise(DATA.X, None, "euclidean", device="cuda"), "only the elastic"),
        (lambda: wf.pairwise(np.zeros((2, 3000, 2)), device="cuda"), "up to 2,048 channels"),
    ],
)
def test_what_cannot_run_there_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def outside_the_simulator(*arguments, **variables):
    variables = os.environ | {"NUMBA_ENABLE_CUDASIM": "0"} | variables
    line = [sys.executable, *arguments]
    return subprocess.run(line, env=variables, capture_output=True, text=True)


def test_with_no_card_the_command_says_so():
    command = "-m", "warpfold", "compare", "--device", "cuda"
    done = outside_the_simulator(*command, CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 2
    assert re.fullmatch(
        r"(?s).*warpfold: no NVIDIA GPU can be used.*--device\scpu\)\n", done.stderr
    )
    assert "Traceback" not in done.stderr


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[cuda\]"'):
        wf.KNeighborsClassifier(device="cuda").fit(DATA.X, DATA.y)


@pytest.mark.parametrize(
    ("has_compiler", "driver", "capability", "message"),
    [
        (False, (13, 0), (9, 0), "compiler is missing"),
        (True, (12, 4), (9, 0), "driver is for CUDA 12, .* for CUDA 13: update"),
        (True, (13, 0), (6, 1), "too old"),
    ],
)
def test_each_cause_is_named(monkeypatch, has_compiler, driver, capability, message):
    def versioned(version):
        return SimpleNamespace(get_version=lambda: version)

    machine = SimpleNamespace(
        get_current_device=lambda: SimpleNamespace(name="A card", compute_capability=capability),
        is_available=lambda: has_compiler,
        runtime=versioned((13, 1)),
        cudadrv=SimpleNamespace(driver=SimpleNamespace(driver=versioned(driver))),
    )
    monkeypatch.setattr(card, "cuda", machine)
    monkeypatch.setattr(card, "IS_SIMULATED", False)
    with pytest.raises(OSError, match=message):
        card.the_card.__wrapped__()


def test_every_rule_compiles_for_a_card_and_fuses_no_float64():
    done = outside_the_simulator("-m", "tests.cuda.without_card", *ELASTIC)
    assert not done.returncode, done.stderr
    compiled = json.loads(done.stdout)
    assert sum(name.startswith("sweep") for name in compiled) == 2 * (len(ELASTIC) - 1)
    # These have no toll, whose product only prunes. The one product left squares the limit.
    for name, ptx in compiled.items():
        if re.match("sweep_(Squared|Weighted|RealPenalty)_.*float64", name):
            assert ("mul.rn.f64" in ptx, ptx.count("fma.rn.f64"), ptx.count("mul.f64")) == (1, 0, 1)


if ON_CARD:

    def test_ctrl_c_stops_the_card():
        X = np.random.default_rng(0).normal(size=(3, 300_000))  # A quarter of an hour
        expected = wf.pairwise(X[:, :200], device="cuda")
        threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            wf.pairwise(X, device="cuda")
        np.testing.assert_array_equal(wf.pairwise(X[:, :200], device="cuda"), expected)
