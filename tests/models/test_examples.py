import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest

import warpfold as wf

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: runpy.run_path(str(EXAMPLES / name))


def test_ecg_threshold(example):
    found = example("ecg_threshold.py")
    assert found["result"].summary.n_groups == 45
    assert found["predictor"].estimator.sensitivity_ >= 0.95
    table = found["table"]
    assert ((table["prediction"] == table["truth"]).groupby(table["truth"]).mean() > 0.85).all()


def test_gestures(example):
    found = example("gestures.py")
    assert found["gestures"].channels == ["x", "y", "z"]
    assert not found["gestures"].series.equal_length
    assert found["table"]["prediction"].tolist() == ["circle", "eight", "shake"]


@pytest.fixture
def job(cli, public_data, tmp_path, monkeypatch, plain_report):
    """Run a script's commands in this process. `models` spares the slow ones of the default."""

    def run(name, models=None):
        monkeypatch.chdir(tmp_path)
        script = (EXAMPLES / "recordings" / f"{name}.sh").read_text().replace("\\\n", "")
        folder = public_data / re.search(r"\}/(.*)\"", script)[1]
        for line in re.findall(r"^warpfold (.*)", script, re.MULTILINE):
            words = [word.replace("$data", str(folder)) for word in shlex.split(line)]
            done = cli(*words, *["--models", models] * bool(models and words[0] == "compare"))
            assert done.status == 0, done.err
        return wf.load_result(name), pd.read_csv(f"{name}.csv")

    return run


def test_eeg(job):
    result, table = job("eeg")
    assert result.summary.leader.startswith("bandpass") and result.summary.n_groups == 3
    assert result.table["balanced_accuracy"][0] >= 0.88 and len(table) == 15


def test_digits(job):
    result, table = job("digits", "trim+mfcc+ensemble")
    assert result.table["accuracy"][0] >= 0.8 and result.summary.n_groups == 6
    assert table["prediction"].tolist() == [7]


def test_spectra(job):
    result, table = job("spectra", "pls,savgol:deriv=1+pls")
    assert result.table["rmse"][0] < 2.5 and len(table) == 21


def test_heartbeats(job):
    result, table = job("heartbeats", "quant:n_trees=40")
    rows = result.predictions.query("model != 'majority'")
    found = (rows["truth"] == rows["prediction"]).groupby(rows["truth"]).mean()
    assert found["V"] >= 0.9 and found["S"] > 0.2 and len(table) > 1700


def test_bearings(job):
    result, table = job("bearings", "envelope+quant")
    assert (result.predictions.groupby(["recording", "repeat"])["fold"].nunique() == 1).all()
    assert set(table["prediction"]) == {"IR"}


def test_occupancy(job):
    result, table = job("occupancy")
    assert "blocks in the order of time" in result.plan and result.summary.chance.beaten
    assert len(table) == 88
