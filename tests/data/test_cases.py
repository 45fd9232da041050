"""Small files in the forms that people publish, each against a read with pandas alone."""

import ast
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warpfold as wf
from warpfold.data import DataError, load_split
from warpfold.data.errors import Question

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


def plain(name, **options):
    return pd.read_csv(CASES / name, **options)


def windows(frame, length):
    """Consecutive rows as (series, channels, length)."""
    values = frame.to_numpy(float)
    return values.reshape(-1, length, values.shape[1]).transpose(0, 2, 1)


def load(name, **options):
    return wf.load(CASES / name, **options)


def block(data):
    return data.series.block()


@pytest.mark.parametrize(
    ("name", "options", "shape", "classes"),
    [
        ("pandas_default_100_columns.csv", {}, (6, 1, 100), 0),
        ("axis_in_second_row.csv", {"label": "sick"}, (10, 1, 12), 2),
        ("electrodes_t3_to_t6.csv", {}, (6, 19, 10), 2),
        ("temperature_and_gas.csv", {}, (6, 3, 10), 2),
        ("stream_calendar_columns.csv", {"label": "Selected", "segment": 10}, (12, 5, 10), 2),
        ("stream_electrodes_no_time.csv", {"label": "EyesShut"}, (1, 14, 100), 0),
        ("multiindex_saved.csv", {}, (8, 2, 10), 2),
        ("row_per_feature.csv", {}, (6, 2, 8), 2),
        ("headerless_one_channel.csv", {"segment": 10}, (8, 1, 10), 0),
        ("series_per_column.csv", {}, (12, 1, 30), 2),
        ("cells_hold_lists.csv", {}, (8, 2, 8), 2),
        ("lists_with_times.parquet", {}, (12, 1, 10), 2),
        ("long_class_time_restart.csv", {}, (4, 2, 8), 2),
        ("label_line_then_block.txt", {}, (6, 3, 8), 2),
        (
            "rows_end_in_semicolon.txt",
            {"group": 1, "label": 2, "time": 3, "segment": 10},
            (12, 3, 10),
            2,
        ),
        ("scope_numbered_channels.csv", {}, (1, 2, 30), 0),
        ("logger_empty_comment_column.lvm", {}, (1, 2, 30), 0),
        ("scope_settings_beside_data.csv", {"time": 4, "channels": 5}, (1, 1, 30), 0),
        ("scope_settings_beside_data.csv", {}, (1, 1, 30), 0),
        ("eeg_wrapping_counter.txt", {"time": 5}, (1, 3, 400), 0),
        ("numbered_header_position_or_name.csv", {"label": 2, "group": 1}, (16, 1, 20), 2),
        ("labels_differ_by_case.csv", {"label_case": "keep"}, (12, 1, 8), 4),
        ("comments_after_rows.arff", {}, (4, 1, 3), 2),
        ("label_and_its_code.csv", {"segment": 20}, (36, 1, 20), 2),
        ("underscore_classes", {}, (8, 2, 12), 4),
        ("subject_ends_name", {}, (12, 3, 12), 2),
        ("file_per_sensor", {}, (6, 6, 10), 2),
        ("export_with_meta", {}, (4, 2, 10), 2),
        ("one_file_per_class", {"segment": 10}, (12, 3, 10), 2),
        (
            "labels_in_second_table/X_train.csv",
            {"labels": CASES / "labels_in_second_table/y_train.csv"},
            (8, 2, 10),
            2,
        ),
    ],
)
def test_shapes_and_written_schemas(tmp_path, name, options, shape, classes):
    data = load(name, labelled=bool(classes), **options)
    assert block(data).shape == shape
    assert (0 if data.y is None else len(set(data.y))) == classes
    (tmp_path / "schema.toml").write_text(data.schema.to_toml(), encoding="utf-8")
    again = load(name, labelled=bool(classes), schema=tmp_path / "schema.toml")
    assert (again.digest(), again.ids.tolist()) == (data.digest(), data.ids.tolist())


def test_numbers_in_a_header_are_no_series():
    name = "pandas_default_100_columns.csv"
    assert_array_equal(load(name, labelled=False).X, plain(name, index_col=0))
    table = wf.fit("euclidean", CASES / "pandas_default_100_train.csv").table(CASES / name)
    assert table["id"].tolist() == list(range(6))
    data = load("axis_in_second_row.csv", label="sick")
    assert_array_equal(data.X, plain("axis_in_second_row.csv").iloc[1:, 2:])
    assert data.axis.tolist() == list(range(500, 512))


def test_channels_with_awkward_names():
    frame = plain("temperature_and_gas.csv")
    assert_array_equal(load("temperature_and_gas.csv").X, windows(frame[["T", "NO", "RH"]], 10))
    data = load("stream_calendar_columns.csv", label="Selected", segment=10)
    assert_array_equal(data.X, windows(plain("stream_calendar_columns.csv")[data.channels], 10))


def test_a_stream_asks_for_windows():
    with pytest.raises(Question, match="--segment") as asked:
        load("stream_electrodes_no_time.csv", label="EyesShut")
    data = load("stream_electrodes_no_time.csv", label="EyesShut", **asked.value.choices[0])
    assert data.series.n_channels == 14


def test_a_frame_with_two_levels_of_index():
    frame = plain("multiindex_saved.csv", index_col=[0, 1])
    for source in (frame, frame.rename_axis([None, None]), CASES / "multiindex_saved.csv"):
        assert_array_equal(wf.load(source).X, windows(frame[["a", "b"]], 10))


def test_series_in_columns_and_in_cells():
    data = load("series_per_column.csv")
    assert_array_equal(data.X, plain("series_per_column.csv").iloc[:, 1:].T)
    assert sorted(data.y) == ["oak"] * 6 + ["pine"] * 6
    cells = plain("cells_hold_lists.csv")[["pressure", "flow"]].map(ast.literal_eval)
    assert load("cells_hold_lists.csv").X.tolist() == cells.to_numpy().tolist()
    frame = pd.read_parquet(CASES / "lists_with_times.parquet")
    assert_array_equal(wf.load(frame).X, np.stack(frame["value"]))
    with pytest.raises(DataError, match=r"row 0 .*'value' holds no list"):
        wf.load(frame.assign(value=[None, *frame["value"][1:]]))


def test_subjects():
    assert set(load("subject_ends_name").groups) == {"f1", "f2", "m1", "m2"}
    assert len(set(load("numbered_header_position_or_name.csv", label=2, group=1).groups)) == 8


def test_labels_in_a_second_table(tmp_path):
    folder = CASES / "labels_in_second_table"
    labels = pd.read_csv(folder / "y_train.csv")
    data = wf.load(folder / "X_train.csv", labels=folder / "y_train.csv")
    assert (data.y.tolist(), data.groups.tolist()) == (
        list(labels["surface"]),
        list(labels["group_id"]),
    )
    labels[["surface"]].to_csv(tmp_path / "y.csv", index=False)
    assert_array_equal(wf.load(folder / "X_train.csv", labels=tmp_path / "y.csv").y, data.y)
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        wf.load(folder / "X_train.csv", labels=tmp_path / "absent.csv")


def test_labels_that_differ_by_case_are_asked_about():
    with pytest.raises(Question, match=r"(?s)--label-case keep\s+12 series.*4 classes"):
        load("labels_differ_by_case.csv")


@pytest.mark.parametrize("partition", [None, ["label"]])
def test_parts_of_one_table(tmp_path, partition):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 6))).add_prefix("t")
    frame["label"] = list("aaaabbbb")
    if partition:
        frame.to_parquet(tmp_path, partition_cols=partition)
    else:
        frame[:5].to_parquet(tmp_path / "part-00000.snappy.parquet")
        frame[5:].to_parquet(tmp_path / "part-00001.snappy.parquet")
    (tmp_path / "_SUCCESS").touch()
    data = wf.load(tmp_path)
    assert_array_equal(data.X, frame.iloc[:, :6])
    assert (data.y.tolist(), data.groups) == (list("aaaabbbb"), None)


@pytest.mark.parametrize(
    ("attributes", "rows", "X", "y"),
    [
        ("a1 real|a2 real|c {x,y}", "{0 1, 2 y}, {5}|{1 2}, {0.5}", [[1, 0], [0, 2]], ["y", "x"]),
        ("kind {x,y}|u real|v real|dose real", "x,1,2,0.5|y,3,1,0.7", [[1, 2], [3, 1]], [0.5, 0.7]),
    ],
)
def test_arff_as_weka_specifies(write, attributes, rows, X, y):
    header = [f"@attribute {each}" for each in attributes.split("|")]
    data = wf.load(write("\n".join(["@relation r", *header, "@data", *rows.split("|")]), "a.arff"))
    assert (data.X.tolist(), data.y.tolist()) == (X, y)


def test_the_labels_code_is_no_feature():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2)), columns=["mass", "width"])
    data = wf.load(frame.assign(label_encoded=[0, 1, 2] * 4, label=list("abc") * 4))
    assert_array_equal(data.X, frame)


def test_one_subject_in_two_spellings(write):
    rows = "".join(f"{{{n % 2}}},{'ab'[n // 4]},{n}.5,{n % 3}.1\n" for n in range(8))
    train = write("subject,label,t0,t1\n" + rows.format(1, 2), "a.csv")
    test = write("subject,label,t0,t1\n" + rows.format("001", "003").replace(".5", ".7"), "b.csv")
    with pytest.raises(ValueError, match="allow-shared-groups"):
        wf.compare("euclidean", train, test=test)


def test_merged_cells_name_channels(tmp_path):
    X = np.random.default_rng(0).normal(size=(6, 2, 5)).round(3)
    names = pd.MultiIndex.from_product([["hip", "knee"], range(5)])
    frame = pd.DataFrame(
        X.reshape(6, -1), columns=names, index=pd.Index(list("ababab"), name="label")
    )
    frame.to_excel(tmp_path / "a.xlsx")
    data = wf.load(tmp_path / "a.xlsx")
    assert (data.channels, data.y.tolist()) == (["hip", "knee"], list("ababab"))
    assert_allclose(data.X, X)


def test_a_model_remembers_the_dialect(write, tmp_path):
    wf.save_model(wf.fit("euclidean", load("thousands_marks.tsv", decimal=",")), tmp_path / "m.wf")
    new = wf.load_model(tmp_path / "m.wf").read(CASES / "thousands_marks.tsv")
    assert_array_equal(
        new.X, plain("thousands_marks.tsv", sep="\t", thousands=".", decimal=",").iloc[:, 1:]
    )
    rows = [f"{n // 4},0{n % 4 + 1}/02/2024,{'éè'[n // 4]},{n * n % 7}" for n in range(8)]
    path = write("\n".join(["id,date,label,value", *rows]).encode("cp1252"))
    train = wf.load(path, encoding="cp1252", dates="day-first")
    wf.save_model(wf.fit("euclidean", train), tmp_path / "n.wf")
    assert wf.load_model(tmp_path / "n.wf").read(path).digest() == train.digest()


def test_test_data_needs_labels_of_its_own(write):
    rows = "1.5,2.5,0.5\n0.5,1.5,3.5\n"
    paths = write(rows, "a.csv"), write(rows.replace("5", "7"), "b.csv")
    ours, theirs = write("kind\nx\ny\n", "y.csv"), write("kind\ny\nx\n", "z.csv")
    with pytest.raises(DataError, match="--test-labels"):
        load_split(*paths, labels=ours)
    assert load_split(*paths, labels=ours, test_labels=theirs)[1].y.tolist() == ["y", "x"]
