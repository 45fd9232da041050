import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import warpfold as wf
from warpfold.prediction.episode_options import hourly_rate


@pytest.fixture
def logs(runs, tmp_path, monkeypatch):
    """Six logs with a clock, of which one has no fault, and a table of the faults."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    events = []
    for run in runs(effect=6, healthy=1):
        clock = pd.date_range("2026-03-01 08:00", periods=800, freq="s")
        pd.DataFrame({"time": clock, "flow": run.values[0]}).to_csv(
            f"logs/{run.name}.csv", index=False
        )
        events += [(run.name, s, s + 100, "fault") for s in (200, 500) if run.name != "run0"]
    pd.DataFrame(events, columns=["file", "start", "end", "label"]).to_csv(
        "faults.csv", index=False
    )
    return ["logs", "--events", "faults.csv", "--segment", "10s", "--background", "ok"]


def test_from_files_to_episodes(logs, cli):
    done = cli(
        "compare", *logs, "--models", "features", "--tolerance", "5s:20s", "--out", "results"
    )
    assert "finds 10 of 10 episodes of 'fault'" in " ".join(done.out.split())
    assert len(done.out.splitlines()) <= 20
    report = Path("results/report.html").read_text(encoding="utf-8")
    assert "When did it happen?" in report and "2 of 2 found, 0 false" in report
    assert pd.read_csv("results/results_by_recording.csv")["episodes"][:6].tolist() == [0, *[2] * 5]
    stored, again = wf.load_result("results"), wf.score("results/predictions.csv")
    assert stored.summary.episodes.rules == again.summary.episodes.rules
    assert again.summary.episodes.rules.late == 20 and again.verdict == stored.verdict

    assert cli("fit", "--model", "best", "--from", "results", "--out", "model.wf").status == 0
    done = cli("predict", "model.wf", "logs", "--episodes", "found.csv", "--out", "windows.csv")
    assert done.out.startswith("Found 10 episodes in 5 of 6 recordings")
    found = pd.read_csv("found.csv")
    assert found.iloc[0, :4].tolist() == ["run1", "fault", 200, 300]
    assert found.iloc[0, 5:].tolist() == ["2026-03-01 08:03:20", "2026-03-01 08:05:00"]
    totals = pd.read_csv("windows_by_recording.csv")
    assert "prediction" not in totals and totals["share_fault"].tolist() == [0, *[0.25] * 5]
    assert totals["episodes_fault"].tolist() == [0, *[2] * 5]
    true, reread = (
        wf.load("logs", events=name, segment="10s", background="ok")
        for name in ("faults.csv", "found.csv")
    )
    assert reread.y.tolist() == true.y.tolist()

    done = cli("predict", "model.wf", "logs", "--episodes", "long.csv", "--min-duration", "2min")
    assert done.out.startswith("Found no episode") and pd.read_csv("long.csv").empty
    assert (
        "its own" in cli("predict", "model.wf", "logs", "--episodes", "a.csv", "--out", "a.csv").err
    )


def test_no_episode_spans_a_pause(logs):
    predictor = wf.fit(
        "features", wf.load("logs", events="faults.csv", segment="10s", background="ok")
    )
    log = pd.read_csv("logs/run1.csv", parse_dates=["time"])
    log.loc[250:, "time"] += pd.Timedelta("1h")
    episodes = predictor.episodes(log)
    assert episodes[["start", "end"]].to_numpy().tolist() == [
        [200, 250],
        [3850, 3900],
        [4100, 4200],
    ]
    assert str(episodes["start_time"][1]) == "2026-03-01 09:04:10"


def test_the_printed_threshold_is_the_one_that_alarms(runs):
    data = wf.load(runs(20, effect=0.6), segment=10, background="ok")
    predictor, new = wf.fit("logistic", data, false_alarms="1/h"), runs(60, effect=0.6, seed=1)
    said = " ".join(predictor.choices())
    assert "With 80% confidence" in said and "With no limit" in said
    threshold = float(re.search(r"score_fault is at least ([\d.]+\d)", said)[1])
    table = predictor.table(new, truth=True)
    assert ((table["score_fault"] >= threshold) == (table["prediction"] == "fault")).all()
    figures = wf.score(table).table.iloc[0]
    assert figures["false_alarms_per_hour"] < 1.5 and figures["episode_sensitivity"] > 0.5


def test_a_limit_that_leaves_little_is_warned_of(runs, caplog):
    data = wf.load(runs(effect=0.1), segment=10, background="ok")
    said = " ".join(wf.fit("logistic", data, false_alarms="2/day").choices())
    assert "misses most episodes" in caplog.text and "too few to promise" in said


@pytest.mark.parametrize(
    ("text", "rate"), [("1/h", 1), ("6 per day", 0.25), (0.5, 0.5), ("1/8h", 1 / 8)]
)
def test_rates_as_typed(text, rate):
    assert hourly_rate(text) == rate


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"false_alarms": "often"}, "no rate above 0"),
        ({"false_alarms": "1/0h"}, "no rate above 0"),
        ({"false_alarms": 1, "sensitivity": 0.9}, "only one of"),
        ({"smooth": "yes"}, "smooth="),
    ],
)
def test_bad_options_are_named(runs, options, message):
    with pytest.raises(ValueError, match=message):
        wf.fit("euclidean", wf.load(runs(2), segment=100, background="ok"), **options)


def test_whole_series_have_no_episodes():
    data = wf.data.generate(20, 16)
    with pytest.raises(ValueError, match="windows cut by --segment"):
        wf.compare("euclidean", data, metric="episode_f1")
    with pytest.raises(ValueError, match="windows cut by --segment"):
        wf.fit("euclidean", data).episodes(data)


def test_the_timeline_shows_the_worst_recording_on_its_own_clock(runs):
    recordings = runs(effect=6)
    recordings[4].values[0, 500:600] -= 6
    result = wf.compare("features", wf.load(recordings, segment=10, background="ok"))
    ax = wf.plot.timeline(result, ax=Figure().subplots())
    assert [text.get_text() for text in ax.get_yticklabels()] == [
        "Signal",
        "Truth",
        "Predicted",
        "Score",
    ]
    assert ax.get_xlabel() == "run4: minutes"
    truth, predicted = (
        [60 * np.ptp(path.vertices[:, 0]) for path in ax.collections[at].get_paths()]
        for at in (2, 4)
    )
    assert truth == pytest.approx([100, 100]) and predicted == pytest.approx([100])


def test_the_pump_faults_are_found_with_few_false_alarms(public_data):
    options = {"exclude": "anomaly-free.csv", "ignore": "changepoint", "group": "file"}
    data = wf.load(public_data / "recordings/pump", label="anomaly", segment=30, step=10, **options)
    found = wf.compare("features", data, cv=5).summary.by_recording.query("model == 'features'")
    assert (found["found"] > 0).sum() >= 29  # Over 48 seeds, it is at least 29 of the 34.
    assert found["false_alarms"].sum() <= 6  # The pump runs normally for about seven hours.
