import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import warpfold as wf
from warpfold.data import DataError, as_labels, as_series, copies, generate

NAN = np.nan


def test_trailing_blanks_shorten_and_others_are_gaps():
    data = wf.Dataset([[1, 2, NAN, NAN], [1, NAN, 3, 4], [NAN, NAN, 3, 4]], ids=list("abc"))
    assert [x.tolist() for x in data.X] == [[1, 2], [1, 2, 3, 4], [3, 3, 3, 4]]
    assert data.gaps == 2
    assert "series 'c', position 0" in data.notes[0]


@pytest.mark.parametrize(("full", "length"), [(9, 4), (8, 2)])
def test_trailing_blanks_are_gaps_where_nine_in_ten_are_full(full, length):
    data = wf.Dataset([[1, 2, NAN, NAN]] + [[1, 2, 3, 4]] * full)
    assert data.X[0].tolist() == [1, 2, 2, 2][:length]


@given(st.integers(0, 10**6))
def test_gaps_are_filled_within_their_series_and_channel(seed):
    random = np.random.default_rng(seed)
    X = [random.normal(size=(2, length)) for length in random.integers(3, 9, 4)]
    for x in X:
        x[random.random(x.shape) < 0.5] = NAN
        x[0, -1], x[1, 1] = 1, 2
    for x, filled in zip(X, wf.Dataset(X).X, strict=True):
        for channel, got in zip(x, filled, strict=True):
            known = np.flatnonzero(~np.isnan(channel))
            expected = np.interp(range(len(channel)), known, channel[known])
            np.testing.assert_allclose(got, expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"missing": "error"}, "series 1, position 1 .* is missing"),
        ({"max_gap": 1}, "gap of 2 samples starts at series 1, position 1"),
        ({"X": [[1, 2], [NAN, NAN]]}, "series 1 has no values"),
        ({"y": [1]}, r"y has shape \(1,\), but X has 2 series"),
        ({"y": ["a", None]}, "y is None for series 1"),
        ({"groups": [1, NAN]}, "groups is nan for series 1"),
        ({"channels": ["a", "b"]}, "2 names, but X has 1"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(DataError, match=message):
        wf.Dataset(**{"X": [[1, 2, 3, 4], [1, NAN, NAN, 4]]} | arguments)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_labels_are_kept_as_written(dtype):
    labels = pd.Series(["NA", "None", "007", "Walk"], dtype=dtype)
    frame = pd.DataFrame({"label": labels, "t0": [1, 2, 3, 4], "t1": 0.5})
    assert wf.load(frame).y.tolist() == wf.Dataset(np.eye(4), labels).y.tolist() == labels.tolist()


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ([["1", "2"], ["1.0000000e+00"]], [[1, 2], [1]]),
        ([["0.5", "-2"], [3]], [[0.5, -2], [3]]),
        ([["007", "8"], [8.0]], [["007", "8"], ["8"]]),
        ([["1", "nan", "inf"]], [["1", "nan", "inf"]]),
        ([["9007199254740993", "9007199254740992"]], [[9007199254740993, 9007199254740992]]),
        ([["yes", "yes", "N", "n"], ["YES"]], [["yes", "yes", "N", "n"], ["yes"]]),
        ([[True, False], ["true"]], [["True", "False"], ["True"]]),
    ],
)
def test_labels_are_numbers_or_text_together(columns, expected):
    assert [labels.tolist() for labels in as_labels(*columns)] == expected


def test_a_frame_is_taken_as_given():
    frame = pd.DataFrame({"record": [1.5, 2], "patient": ["p", "q"], "T": [0.5, 1], "driver": True})
    data = wf.Dataset(frame, [0, 1])
    assert (data.X.tolist(), data.groups) == ([[1.5, 0.5, 1], [2, 1, 1]], None)
    assert data.attributes["patient"].tolist() == ["p", "q"]
    assert data.take([1]).table.equals(frame[1:])


def test_in_a_list_of_frames_columns_are_channels():
    frames = [pd.DataFrame({"x": range(n), "y": np.arange(n) / 2}) for n in (3, 5)]
    data = wf.Dataset(frames, [0, 1])
    assert (data.channels, data.X[0].tolist()) == (["x", "y"], [[0, 1, 2], [0, 0.5, 1]])
    with pytest.raises(DataError, match="date"):
        wf.Dataset([frame.assign(date=pd.Timestamp("2024-01-01")) for frame in frames])


def test_take_join_and_digest():
    data = generate(9, 12, n_channels=2, n_groups=3, unequal=True)
    again = pickle.loads(pickle.dumps(data.take(range(4)).join(data.take(data.ids >= 4))))
    assert again.digest() == data.digest() != data.take(np.arange(9)[::-1]).digest()
    assert wf.Dataset(data.X, data.y).digest() != data.digest()


def test_generated_series_are_seeded_and_learnable():
    data = generate(200, n_classes=4, seed=1)
    assert data.digest() == generate(200, n_classes=4, seed=1).digest()
    assert data.digest() != generate(200, n_classes=4, seed=2).digest()
    distances = ((data.X[:, None] - data.X) ** 2).sum(axis=2) + np.diag(np.full(200, np.inf))
    assert np.mean(data.y[distances.argmin(axis=1)] == data.y) > 0.6


@pytest.mark.parametrize("length", [2, 50])
def test_copies_share_a_number_across_sets(length):
    X = np.random.default_rng(0).normal(size=(4, length))
    assert copies(as_series(X), as_series(X[[2, 2]])).tolist() == [0, 1, 2, 3, 2, 2]


def test_chance_matches_are_not_copies():
    random = np.random.default_rng(0)
    spikes = np.eye(50)[random.integers(0, 50, 300)]
    for X in (random.integers(0, 3, (300, 4)), np.zeros((300, 100)), spikes):
        assert len(set(copies(as_series(X)))) == 300
    X = random.integers(0, 3, (300, 100))
    assert copies(as_series(X), as_series(X[:1]))[-1] == 0
