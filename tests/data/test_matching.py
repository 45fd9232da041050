"""New data against the training data's axis, length and rate."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warpfold as wf
from warpfold.data import DataError, load_split

X = np.random.default_rng(0).normal(size=(8, 170)).cumsum(axis=1)
Y = ["a", "b"] * 4


def spectra(columns):
    names = [f"{400 + 2 * column} nm" for column in columns]
    return pd.DataFrame(X[:, list(columns)], columns=names).assign(label=Y)


def recordings(length, rate):
    time = np.tile(np.arange(length) / rate, 8)
    named = {"id": np.repeat(range(8), length), "label": np.repeat(Y, length), "time (s)": time}
    return pd.DataFrame(named | {"mv": X[:, :length].ravel()})


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.wf"
    wf.save_model(wf.fit("dtw", spectra(range(150))), path)
    return wf.load_model(path)


@pytest.mark.parametrize("columns", [range(170), range(149, -1, -1)])
def test_samples_are_matched_by_their_axis(model, columns):
    assert_array_equal(model.read(spectra(columns)).X, X[:, :150])
    assert_array_equal(load_split(spectra(range(150)), spectra(columns))[1].X, X[:, :150])


@pytest.mark.parametrize(
    ("columns", "place"), [(range(20, 170), 400), ([*range(70), *range(71, 150)], 540)]
)
def test_another_axis_is_refused(model, columns, place):
    with pytest.raises(DataError, match=f"no sample at {place}"):
        model.table(spectra(columns))
    for test in (spectra(columns), wf.load(spectra(columns))):
        with pytest.raises(DataError, match=f"no sample at {place}"):
            wf.compare("euclidean", spectra(range(150)), test=test)


def test_a_missing_column_is_interpolated_on_request(model):
    data = model.read(spectra([*range(70), *range(71, 150)]), resample=True)
    assert_allclose(data.X[:, 70], X[:, [69, 71]].mean(axis=1))
    assert_array_equal(model.read(spectra(range(20, 170)), resample=False).X, X[:, 20:])


@pytest.mark.parametrize("new", [X[:, :5], np.repeat(X[:, :150], 2, axis=1)])
def test_other_lengths_are_refused_unless_asked_for(model, write, new):
    path = write(pd.DataFrame(new).to_csv(index=False, header=False))
    for source in (path, new, wf.Dataset(new)):
        with pytest.raises(DataError, match=r"training series all had 150.*resample"):
            model.predict(source)
    assert model.read(path, resample=True).X.shape == (len(new), 150)
    assert model.read(path, resample=False).X.shape == new.shape


def test_a_transposed_table_is_refused(model, write):
    path = write(pd.DataFrame(X[:, :150].T).to_csv(index=False, header=False))
    with pytest.raises(DataError, match=r"--layout columns\s+8 series"):
        model.predict(path)
    assert_array_equal(model.read(path, layout="columns").X, X[:, :150])
    with pytest.raises(DataError, match="all had 150"):
        model.predict(X[:, :150].T)


def test_lengths_may_vary_as_those_of_training_did():
    model = wf.fit(
        "dtw", wf.Dataset([x[:n] for x, n in zip(X, range(30, 150, 15), strict=True)], Y)
    )
    assert len(model.predict(X[:, :20])) == len(model.predict(X)) == 8
    with pytest.raises(DataError, match="had 30 to 135"):
        model.predict(X[:, :5])


def test_another_rate_is_put_on_the_training_step():
    model = wf.fit("dtw", recordings(50, rate=100))
    assert_allclose(model.read(recordings(100, rate=200)).X, X[:, :100:2])
    in_ms = recordings(50, rate=0.1).rename(columns={"time (s)": "time (ms)"})
    assert_allclose(model.read(in_ms).X, X[:, :50])
    with pytest.raises(DataError, match="has 25 samples"):
        model.read(recordings(50, rate=200))


def test_a_rate_gives_seconds():
    data = wf.load(
        recordings(100, 1).drop(columns="time (s)"), rate=50, segment="0.5s", step="250ms"
    )
    assert (data.rate, data.X.shape, data.axis[-1]) == (50, (8 * 7, 25), 0.48)
    assert_allclose(data.starts[:2], [0, 0.24])
    with pytest.raises(DataError, match="--rate"):
        wf.load(recordings(100, 1).drop(columns="time (s)"), segment="0.5s")


def test_a_file_without_names_keeps_the_positions_of_training(write):
    grid = pd.DataFrame(np.c_[np.arange(8) // 2, np.arange(8) % 2, (X * 100).round()])
    path = write(grid.to_csv(header=False, index=False))
    train = wf.load(path, label=2, group=1)
    assert wf.load(path, like=train.reading, labelled=False).digest() == train.digest()
    turned = write(pd.DataFrame(X.T).to_csv(header=False, index=False))
    train = wf.load(turned, layout="columns", labelled=False)
    assert_array_equal(wf.load(turned, like=train.reading, labelled=False).X, X)


def test_new_files_need_only_the_channels_of_training(write, tmp_path):
    for n, y in enumerate(Y):
        frame = pd.DataFrame({"left": X[n], "right": -X[n], f"spare{n % 2}": X[n] ** 2})
        write(frame.to_csv(index=False), f"{y}/{n}.csv")
    train = wf.load(tmp_path, channels="left,right")
    write("number,score\n" + "1,2.5\n" * 50, "a/summary.csv")
    new = wf.load(tmp_path, like=train.reading, labelled=False)
    assert new.digest() == train.digest()
    assert "a/summary.csv" in new.notes[0]
