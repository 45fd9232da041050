"""`warpfold predict MODEL -`, as a pipe feeds it."""

import io
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import warpfold as wf
from tests.prediction.test_stream import dated, fitted, log, with_pauses


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "model.wf"
    wf.save_model(fitted(positive="fault"), path)
    return path


class Trickle(io.BytesIO):
    """A few bytes at a time, as from a serial port."""

    def read1(self, size):
        return super().read1(97)


@pytest.fixture
def piped(cli, model, monkeypatch):
    def run(text, *options, pipe=Trickle):
        content = text if isinstance(text, bytes) else text.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe(content)))
        return cli("predict", model, "-", *options)

    return run


def assert_as_a_file(done, model, frame):
    assert not done.status, done.err
    rows, expected = pd.read_csv(io.StringIO(done.out)), wf.load_model(model).table(frame)
    assert list(rows) == list(expected)
    assert rows["prediction"].tolist() == expected["prediction"].tolist()
    np.testing.assert_allclose(
        rows[["start", "score_ok"]], expected[["start", "score_ok"]], atol=1e-7
    )


FRAME = log(200).round(4)
PLAIN = FRAME.to_csv(index=False)
SPELLINGS = {
    "plain": PLAIN,
    "no last line break": PLAIN.rstrip(),
    "Windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "semicolons": FRAME.to_csv(index=False, sep=";", decimal=","),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "spaces": FRAME.to_csv(index=False, sep=" "),
    "padded": PLAIN.replace(",", ", "),
    "upper case": PLAIN.upper(),
    "a title and empty rows": "Logger v2 starting\n\n" + PLAIN.replace("\n", "\n\n"),
    "row numbers": FRAME.to_csv(),
    "no header": FRAME[["x", "y"]].to_csv(index=False, header=False),
    "no header, with times": FRAME[["time", "x", "y"]].to_csv(index=False, header=False),
    "opened in mid-line": "17\n" + FRAME[["x", "y"]].to_csv(index=False, header=False),
    "JSON objects": FRAME.to_json(orient="records", lines=True),
    "JSON, opened in mid-line": '3,"y":1}\n' + FRAME.to_json(orient="records", lines=True),
    "JSON lists": "".join(f"{row}\n" for row in FRAME[["x", "y"]].to_numpy().tolist()),
}


@pytest.mark.parametrize("pipe", [Trickle, io.BytesIO])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_text_as_loggers_write_it(piped, model, spelling, pipe):
    assert_as_a_file(piped(SPELLINGS[spelling], pipe=pipe), model, FRAME)


@pytest.mark.parametrize("columns", [["time", "x", "y"], ["x", "y"]])
def test_a_bad_line_is_named_and_becomes_a_gap(piped, model, columns):
    lines = FRAME[columns].to_csv(index=False).encode().split(b"\n")
    lines[50], lines[90] = b"\xff\xfe\x00", lines[90] + b"x"
    done = piped(b"\n".join(lines))
    assert "line 51" in done.err and "line 91" in done.err and "2 bad lines" in done.err
    frame = FRAME.copy()
    frame.loc[[49, 89], ["x", "y"]] = np.nan
    assert_as_a_file(done, model, frame)


def test_rows_and_episodes_go_to_files(piped, cli, model, tmp_path):
    dated(with_pauses(log()).drop(range(200, 215))).to_csv(
        data := tmp_path / "log.csv", index=False
    )
    names = ["rows.csv", "episodes.csv", "file_rows.csv", "file_episodes.csv"]
    rows, episodes, file_rows, file_episodes = (tmp_path / name for name in names)
    done = piped(data.read_text(), "--out", rows, "--episodes", episodes)
    assert (done.status, done.out) == (0, "")
    assert not cli("predict", model, data, "--out", file_rows, "--episodes", file_episodes).status
    for ours, theirs in ((rows, file_rows), (episodes, file_episodes)):
        ours, theirs = (
            pd.read_csv(path, parse_dates=["start_time"]).filter(regex="^(?!id|recording|end_)")
            for path in (ours, theirs)
        )
        pd.testing.assert_frame_equal(ours, theirs)
    assert done.err.count("fault began") == done.err.count("fault ended") == len(theirs) > 2
    assert "--force" in piped(PLAIN, "--out", rows).err
    assert not piped(PLAIN, "--out", rows, "--force").status


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "read 0 lines"),
        (PLAIN[:100], [], "a window takes 20"),
        (PLAIN.replace("x,y", "p,q"), [], "--channels"),
        (log(400).assign(time=range(0, 40_000, 100)).to_csv(index=False), [], "--time-unit"),
        ("x" * 2**21, [], "has not ended"),
        (PLAIN, ["--truth"], "need a file"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_ends_the_run(piped, text, options, message):
    done = piped(text, *options, pipe=io.BytesIO)
    assert done.status == 2
    assert message in done.err.splitlines()[-1]


def test_ctrl_c_gives_the_rows_that_were_waiting(piped):
    class Interrupted(io.BytesIO):
        def read1(self, size):
            return super().read1(size) or signal.raise_signal(signal.SIGINT)

    done = piped(PLAIN, pipe=Interrupted)
    assert (done.status, done.out) == (130, piped(PLAIN, pipe=io.BytesIO).out)


def test_a_row_is_written_while_the_pipe_is_still_open(model):
    line = [sys.executable, "-m", "warpfold", "predict", model, "-", "--smooth", "none"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        lines = PLAIN.splitlines(keepends=True)
        for first, stop, replies in ((0, 21, ["id,", "stdin:0,"]), (21, 26, ["stdin:5,"])):
            run.stdin.writelines(lines[first:stop])
            run.stdin.flush()
            assert all(run.stdout.readline().startswith(start) for start in replies)
        run.stdin.close()
    assert not run.returncode
