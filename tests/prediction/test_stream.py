"""Chunks of any size give the rows and episodes of the whole recording."""

import gc
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import warpfold as wf
from tests.properties.test_alone import SPECS
from warpfold.data import DataError, generate

START = pd.Timestamp("2026-03-01 23:59:00")


def log(count=600, seed=0, effect=1.5):
    """Two channels at 10 Hz, in which the level rises now and then."""
    is_high = np.arange(count) // 75 % 2
    values = np.random.default_rng(seed).normal(size=(2, count)) + effect * is_high
    label = np.where(is_high, "fault", "ok")
    return pd.DataFrame(
        {"time": np.arange(count) / 10, "x": values[0], "y": values[1], "label": label}
    )


def fitted(spec="logistic", frame=None, task=None, segment=20, step=5, **options):
    frame = log(3000, 1, 0.6) if frame is None else frame
    return wf.fit(spec, wf.load(frame, segment=segment, step=step, task=task), **options)


@pytest.fixture(scope="module")
def smoothing():
    predictor = fitted(coverage=0.9)
    assert predictor.smoother
    return predictor


def streamed(stream, samples, seed=0, mean=15):
    """The rows and the episodes of random chunks, some of them empty."""
    is_frame = hasattr(samples, "iloc")
    count = len(samples) if is_frame else samples.shape[1]
    cuts = np.sort(np.random.default_rng(seed).integers(count, size=count // mean))
    rows, episodes = [], []
    for a, b in pairwise([0, *cuts, count]):
        rows.append(stream.push(samples[a:b] if is_frame else samples[:, a:b]))
        episodes.append(stream.episodes)
    rows.append(stream.close())
    return [
        pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
        for parts in (rows, [*episodes, stream.episodes])
    ]


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name in expected.filter(like="_time"):
        assert (abs(found.pop(name) - expected.pop(name)) <= pd.Timedelta(2, "us")).all()
    pd.testing.assert_frame_equal(found, expected, check_dtype=bool(len(found)), atol=2e-6, rtol=0)


def check(predictor, samples, seed=0, mean=15, min_duration=None, **options):
    is_frame = hasattr(samples, "iloc")
    rate = options.get("rate", 10)
    whole = samples if is_frame else wf.Recording(samples, rate, ["x", "y"], name="data")
    stream = predictor.stream(name="data", min_duration=min_duration, **options)
    rows, changes = streamed(stream, samples, seed, mean)
    options = options if is_frame else {}
    assert_same(rows, predictor.table(whole, **options))
    if predictor.task == "classification":
        opened, closed = (changes[changes["open"] == is_open] for is_open in (True, False))
        closed = closed.drop(columns="open").reset_index(drop=True)
        assert set(opened["start"]) <= set(closed["start"])
        assert_same(closed, predictor.episodes(whole, min_duration=min_duration, **options))
    return rows


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("spec", SPECS)
def test_every_model(spec, task):
    spec, frame = "pls" if (spec, task) == ("logistic", "regression") else spec, log(450, 1)
    if task == "regression":
        frame["label"] = frame["x"].rolling(9, min_periods=1).mean()
    check(fitted(spec, frame, task, step=12), log(230), mean=30)


@given(st.integers(0, 99), st.sampled_from([1, 7, 300]), st.sampled_from([None, "3s"]))
def test_smoothing_waits_for_its_neighbours(smoothing, seed, mean, min_duration):
    samples = log(200, seed)[["x", "y"]].to_numpy().T
    check(smoothing, samples, seed, mean, min_duration)


def test_a_row_comes_with_the_sample_that_makes_it_due(smoothing):
    for smooth, later in (("none", 0), ("auto", smoothing.smoother.ahead * 5)):
        stream = smoothing.stream(smooth=smooth)
        counts = [len(stream.push(sample)) for sample in log(80)[["x", "y"]].to_numpy()]
        assert np.flatnonzero(counts).tolist() == [*range(19 + later, 80, 5)]


def with_blanks(frame):
    frame.loc[[0, 1, 57, *range(98, 131), 598, 599], "x"] = np.nan
    frame.loc[[19, 20, 120], "y"] = np.nan
    return frame


def with_pauses(frame):
    frame["time"] += 100 * np.searchsorted([200, 215, 400], frame.index, "right")
    return frame


def jittered(frame, size):
    return frame.assign(time=frame["time"] + np.random.default_rng(0).uniform(0, size, len(frame)))


def dated(frame, form=None):
    stamps = START + pd.to_timedelta((frame["time"] * 1000).round(), "ms")
    return frame.assign(time=stamps.dt.strftime(form) if form else stamps)


VARIANTS = {
    "blanks": with_blanks,
    "pauses": with_pauses,
    "lost rows": lambda frame: frame.drop([43, 44, 45, 300]),
    "lost rows and blanks": lambda frame: with_blanks(frame).drop([43, 58, 300]),
    "slight jitter": lambda frame: jittered(frame, 0.004),
    "an uneven clock": lambda frame: jittered(frame, 0.09),
    "twice the rate": lambda frame: frame.assign(time=frame["time"] / 2),
    "a third of the rate": lambda frame: frame.assign(time=frame["time"] * 3),
    "dates": dated,
    "dates and pauses": lambda frame: dated(with_pauses(frame)),
    "dates as text": lambda frame: dated(frame, "%Y-%m-%d %H:%M:%S.%f"),
    "times of day": lambda frame: dated(frame, "%H:%M:%S.%f"),
    "an index of dates": lambda frame: dated(frame).set_index("time"),
    "milliseconds since 1970": lambda frame: frame.assign(time=1.8e12 + frame["time"] * 1000),
    "other order and case": lambda frame: frame[["y", "label", "x", "time"]].rename(
        columns=str.upper
    ),
    "blank last rows": lambda frame: frame.assign(x=frame["x"][:-7], y=frame["y"][:-7]),
    "less than a window": lambda frame: frame[:20].drop(range(14, 20)),
}


@pytest.mark.parametrize("mean", [4, 150])
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_rules_for_files_hold(smoothing, variant, mean):
    if variant in ("pauses", "dates and pauses", "less than a window"):
        smoothing = replace(fitted("features:n_trees=9"), smoother=smoothing.smoother)
    check(smoothing, VARIANTS[variant](log()), mean=mean)


@pytest.mark.parametrize("rate", [4, 25, 44.1])
def test_samples_at_another_rate(smoothing, rate):
    frame = log()[["x", "y"]]
    check(smoothing, frame, rate=rate)
    # A fast signal is filtered first. Only at its ends can a file's filter see more.
    rows = streamed(smoothing.stream(rate=rate, smooth="none"), frame.to_numpy().T, mean=3)[0]
    expected = smoothing.table(wf.Recording(frame.to_numpy().T, rate), smooth="none")
    assert len(expected) - len(rows) in (0, 1)
    for name in ("start", "score_ok"):
        np.testing.assert_allclose(rows[name][2:-3], expected[name][2 : len(rows) - 3], atol=1e-3)


@pytest.mark.parametrize("step", [20, 33])
def test_windows_that_do_not_overlap(step):
    check(fitted(step=step), with_pauses(log()).drop(range(200, 215)), min_duration=2)


def test_a_limit_on_false_alarms():
    predictor = fitted(false_alarms="20/h", positive="fault")
    assert predictor.detector.threshold is not None
    check(predictor, log())


def test_a_model_of_whole_series_slides_a_window():
    data = generate(40, 16)
    predictor, samples = wf.fit("euclidean", data), data.X[:5].ravel()
    assert predictor.stream().push(samples)["prediction"].tolist() == data.y[:5].tolist()
    rows = predictor.stream(segment=16, step=3).push(samples)
    expected = predictor.table(wf.Recording(samples, name="stream"), segment=16, step=3)
    assert_same(rows, expected)


def test_recordings_that_take_turns_stay_apart():
    parts = [log(300, seed).assign(device=name, age=seed * 9) for seed, name in enumerate("abcd")]
    data = wf.load(pd.concat(parts), id="device", segment=20, covariates="age")
    predictor = wf.fit("logistic", data)
    mixed = pd.concat(parts[:2]).sort_values("time", kind="stable")
    rows = streamed(predictor.stream(), mixed)[0].sort_values(["recording", "start"])
    assert_same(rows.reset_index(drop=True), predictor.table(mixed))


BAD = {
    "transpose it": lambda good: good[["x", "y"]].to_numpy(),
    "array of real numbers": lambda good: [["a", "b"], ["c", "d"]],
    "earlier chunks had times": lambda good: good.drop(columns="time"),
    "needs 'x' and 'y'|needs 'x', 'y'": lambda good: good.drop(columns="y"),
    "row 3 .* infinity": lambda good: good.assign(x=[1, 2, 3, np.inf, 5]),
    "row 1 .*'oops'": lambda good: good.assign(x=[1, "oops", 3, 4, 5]),
    "no later than": lambda good: good.assign(time=good["time"] - 9),
    "gap of 3 samples": lambda good: good.assign(y=[1, np.nan, np.nan, np.nan, 5]),
}


def test_a_bad_chunk_changes_nothing(smoothing):
    frame, stream = log(), smoothing.stream(name="data", max_gap=2)
    rows = [stream.push(frame[:100])]
    for message, spoil in [*BAD.items()] * 2:
        with pytest.raises(DataError, match=message):
            stream.push(spoil(frame[100:105]))
    rows += [stream.push(frame[100:]), stream.close()]
    assert_same(pd.concat(rows, ignore_index=True), smoothing.table(frame))
    assert not len(stream.close())
    with pytest.raises(ValueError, match="closed"):
        stream.push(frame)


def test_a_clock_that_was_reset_starts_the_windows_anew(smoothing):
    frame, stream = log(), smoothing.stream(smooth="none")
    stream.push(frame[300:])
    with pytest.raises(DataError, match="no later"):
        stream.push(frame[:5])
    expected = smoothing.table(frame[5:], smooth="none")
    np.testing.assert_allclose(stream.push(frame[5:])["score_ok"], expected["score_ok"])


def test_times_in_another_unit_are_refused_until_it_is_named(smoothing):
    frame = log().assign(time=lambda frame: frame["time"] * 1000)
    with pytest.raises(DataError, match="--time-unit"):
        smoothing.stream().push(frame)
    check(smoothing, frame, time_unit="ms")


def test_a_channel_that_dies_holds_no_rows_back_for_long(smoothing):
    frame = log(1000)
    frame.loc[100:, "x"] = np.nan
    stream = smoothing.stream(smooth="none")
    rows = pd.concat([stream.push(frame[at : at + 10]) for at in range(0, 1000, 10)])
    assert rows["end"].max() > 75 and rows["unfamiliar"][rows["start"] > 10].all()
    with pytest.raises(DataError, match="'x' has had no value"):
        smoothing.stream().push(frame[100:])


def held_bytes(stream, model):
    """Of all that can be reached from the stream, short of its model and its empty table."""
    seen, left, total = {id(model)}, [stream], 0
    while left:
        if id(item := left.pop()) not in seen and not callable(item) and not hasattr(item, "iloc"):
            seen.add(id(item))
            total += sys.getsizeof(item)
            left += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
    return total


@pytest.mark.parametrize("variant", ["lost rows and blanks", "slight jitter", "an uneven clock"])
def test_it_keeps_no_more_as_it_goes_on(smoothing, variant):
    frame, stream, sizes = VARIANTS[variant](log(6000)), smoothing.stream(), []
    for at in range(0, len(frame), 150):
        stream.push(frame[at : at + 150])
        sizes.append(held_bytes(stream, smoothing))
    assert max(sizes[-10:]) < max(sizes[5:15]) + 2000


@pytest.mark.parametrize(
    ("folder", "train", "test", "options"),
    [
        ("occupancy", "datatraining.txt", "datatest.txt", {"segment": 10, "step": 2}),
        ("pump", "valve1/1.csv", "valve1/2.csv", {"segment": 30, "step": 5, "label": "anomaly"}),
    ],
)
def test_real_logs(folder, train, test, options, public_data):
    folder = public_data / "recordings" / folder
    predictor = wf.fit("features:n_trees=20", wf.load(folder / train, **options))
    frame = pd.read_csv(folder / test, sep=predictor.reading["schema"]["separator"])
    check(predictor, frame.reset_index(drop=True), mean=40)
