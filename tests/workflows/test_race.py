import numpy as np
import pandas as pd
import pytest

import warpfold as wf
from warpfold.data import generate
from warpfold.evaluation.jobs import Workers
from warpfold.models.catalogue.estimator import CatalogueModel
from warpfold.summary.summarize import summarize
from warpfold.workflows import compare as comparing
from warpfold.workflows import race

# The second sees one mean for each series, which says nothing here; and it is the dearer.
GOOD, HOPELESS = "euclidean", "paa:n_segments=1+quant"


@pytest.fixture(autouse=True)
def two_defaults(monkeypatch):
    monkeypatch.setattr(comparing, "default_models", lambda *_: ([GOOD, HOPELESS], []))
    monkeypatch.setattr(race, "WORTH_SAVING", 0)


def slopes(size=1.0, task="classification"):
    rng = np.random.default_rng(0)
    y = rng.uniform(-1, 1, 120) if task == "regression" else np.tile([-1, 1], 60)
    return wf.Dataset(size * y[:, None] * np.linspace(-2, 2, 16) + rng.normal(size=(120, 16)), y)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_hopeless_default_is_dropped_and_the_rest_are_unchanged(task, monkeypatch):
    data, fits, fit = slopes(task=task), [], CatalogueModel._learn
    monkeypatch.setattr(
        CatalogueModel,
        "_learn",
        lambda model, *more: (fits.append(model.spec), fit(model, *more))[1],
    )
    raced = wf.compare(None, data, cv=10)
    assert fits.count(HOPELESS) == 5
    assert raced.summary.dropped == [HOPELESS] and not raced.failures
    assert f"Dropped early, as clearly worse: {HOPELESS}." in str(raced)
    assert any(note.startswith(f"After 5 of 10 splits, {HOPELESS} was") for note in raced.notes)
    pd.testing.assert_frame_equal(raced.predictions, wf.compare(GOOD, data, cv=10).predictions)
    assert raced.run.command.startswith("wf.compare(None, train, cv=10")


def test_nothing_is_dropped_that_was_named_or_by_a_test_set_or_on_noise():
    data = slopes()
    for result in (
        wf.compare([GOOD, HOPELESS], data, cv=10),
        wf.compare(None, data.take(np.arange(60)), data.take(np.arange(60, 120))),
        wf.compare(None, slopes(0), cv=10),
    ):
        assert HOPELESS in result.summary.models and not result.summary.dropped


def test_jobs_that_all_run_as_on_a_cluster_give_the_same_result(monkeypatch):
    here = wf.compare(None, slopes(0.5))

    def backwards(workers, jobs, meter):
        yield from ((job, job.task()(job.problem)) for job in reversed(list(jobs)))

    monkeypatch.setattr(Workers, "_on_cluster", backwards)
    there = wf.compare(None, slopes(0.5), scheduler="a cluster")
    assert there.summary.dropped == here.summary.dropped == [HOPELESS]
    pd.testing.assert_frame_equal(there.predictions, here.predictions)


def test_dropped_models_count_against_chance_also_when_read_again(tmp_path):
    raced = wf.compare(None, slopes(), cv=10)
    alone, tried = (summarize(raced.predictions, dropped=[*"abcde"][:n]) for n in (0, 5))
    assert tried.chance.p_value == pytest.approx(alone.chance.p_value * 6 / 2, abs=0)
    raced.save(tmp_path / "results")
    assert wf.load_result(tmp_path / "results").summary.dropped == [HOPELESS]
    assert wf.score(tmp_path / "results" / "predictions.csv").summary.dropped == [HOPELESS]


@pytest.mark.parametrize(("settled", "plan"), [(race.SETTLED, "3x10"), (0, "10x10")])
def test_repeats_stop_only_once_they_no_longer_matter(settled, plan, monkeypatch):
    monkeypatch.setattr(race, "SETTLED", settled)
    monkeypatch.setattr(comparing, "default_models", lambda *_: ([GOOD, "dtw:window=0.1"], []))
    data = generate(60, 32, noise=1)
    raced, named = wf.compare(None, data), wf.compare([GOOD, "dtw:window=0.1"], data, cv=plan)
    assert (raced.plan, raced.run.settings["cv"]) == (named.plan, plan)
    pd.testing.assert_frame_equal(raced.predictions, named.predictions)
    assert wf.compare(GOOD, data).summary.n_repeats == 10
