"""A quick, seeded part of the simulation in benchmarks/coverage.py."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from benchmarks import coverage
from warpfold.summary import summarize


@pytest.fixture(scope="module")
def runs():
    return coverage.simulate(coverage.worlds(sizes=(30, 100)), effort=0.05)


@pytest.mark.parametrize("factor", ["plan", "n", "minority", "grouped"])
def test_intervals_cover_where_naive_ones_do_not(runs, factor):
    means = runs.groupby(factor).mean(numeric_only=True)
    for name in coverage.METRICS:
        assert means[f"{name} covers"].min() >= 0.92
        assert means[f"naive {name} covers"].min() < 0.8
        assert means[f"{name} width"].min() < 0.55


def test_false_findings_are_rare_and_true_ones_are_not(runs):
    assert runs[["two differ", "ten differ", "noise beats chance"]].mean().max() <= 0.07
    assert (
        runs.query("separation == 4 and minority == 0.5 and not grouped")["signal found"].mean()
        > 0.9
    )


@pytest.mark.parametrize("learner", coverage.LEARNERS)
def test_the_simulation_measures_refits_and_what_summarize_reports(learner):
    world = coverage.World(100, 0.1, True, learner, 1.5)
    y, groups = world.layout(100)
    X = world.features(y, groups, np.random.default_rng(0))
    cases, rows, trains = coverage.split_cases(y, groups, "10x10", seed=0)
    score = coverage.LEARNERS[learner](X, y)(rows, cases.split, trains)
    for row in range(0, len(rows), 37):
        parts = [X[trains[cases.split[row]] & (y == label)] for label in (0, 1)]
        parts = parts if learner == "1-NN" else [part.mean(axis=0)[None] for part in parts]
        reach = [np.linalg.norm(part - X[rows[row]], axis=1).min() for part in parts]
        assert score[row] == pytest.approx(reach[0] - reach[1])
    frame = pd.DataFrame(cases.splits[cases.split], columns=["repeat", "fold"]).assign(
        model="0",
        id=rows,
        group=groups[rows],
        truth=y[rows],
        prediction=1 * (score > 0),
        score_1=score,
    )
    (model,) = coverage.assess(cases, [score], seed=0)
    for name, estimate in summarize(frame).estimates["0"].items():
        if name in coverage.METRICS:
            assert estimate == model.estimate(coverage.stats.METRICS[name])


@pytest.mark.parametrize(("n_classes", "size"), [(30, 2), (40, 1)])
def test_many_tiny_classes_keep_their_coverage(n_classes, size):
    """With one true rate, the number of right answers is binomial, so coverage is all but exact."""
    truth, rng = np.repeat(np.arange(n_classes), size), np.random.default_rng(0)
    n, covered = len(truth), 0
    for right in range(n // 2, n):
        prediction = np.where(rng.permutation(n) < right, truth, (truth + 1) % n_classes)
        frame = pd.DataFrame({"model": "a", "truth": truth, "prediction": prediction})
        found = summarize(frame, task="classification").estimates["a"]
        mean, f1, plain = found["balanced_accuracy"], found["f1"], found["accuracy"]
        covered += binom.pmf(right, n, 0.7) * (mean.low <= 0.7 <= mean.high)
        assert f1.high - f1.low > 0.9 * (plain.high - plain.low)
    assert covered > 0.92
