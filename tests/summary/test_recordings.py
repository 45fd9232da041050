import pandas as pd
import pytest
from pytest import approx

from warpfold.summary import summarize
from warpfold.summary.recordings import per_recording


@pytest.fixture
def windows():
    return pd.DataFrame(
        {
            "model": "m",
            "recording": list("zzzyyxx"),
            "truth": list("aaabbaa"),
            "prediction": list("baaabba"),
            "score_b": [1, 0.4, 0.4, 0.4, 0.9, 0.5, 0.5],
        }
    ).assign(score_a=lambda own: 1 - own.score_b)


def test_windows_vote_and_ties_go_to_the_score_then_the_first(windows):
    whole = per_recording(windows.drop(columns=["model", "truth"]))
    assert whole.id.tolist() == list("zyx") and whole.prediction.tolist() == list("abb")
    assert whole.score_b.tolist() == approx([0.6, 0.65, 0.5])


def test_results_come_per_window_and_per_recording(windows):
    summary = summarize(windows)
    assert (summary.n, summary.n_groups, summary.recordings.n) == (7, 3, 3)
    assert summary.recordings.table.accuracy.item() == approx(2 / 3)
    assert summary.by_recording.windows.tolist() == [3, 2, 2]
    assert summary.by_recording.value.tolist() == approx([2 / 3, 0.5, 0.5])


def test_a_recording_whose_label_changes_has_no_one_truth(windows):
    windows.loc[0, "truth"] = "b"
    summary = summarize(windows)
    assert summary.recordings is None and summary.by_recording.value[0] == 1
    assert "truth" not in per_recording(windows)


def test_amounts_are_averaged():
    frame = pd.DataFrame({"recording": [1, 1, 2], "truth": [1.5, 1.5, 4], "prediction": [1, 2, 6]})
    summary = summarize(frame.assign(model="m"))
    assert summary.recordings.table.mae.item() == 1
    assert summary.by_recording.value.tolist() == [0.5, 2]
