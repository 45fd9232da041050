import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

from warpfold.data import generate

# GPU kernels run in Numba's simulator, unless this says that there is a card.
if not os.environ.get("WARPFOLD_GPU"):
    os.environ["NUMBA_ENABLE_CUDASIM"] = "1"

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets. Skips without it, and fails instead under `.ci/run`."""
    folder = os.environ.get("WARPFOLD_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder)
    reason = "set WARPFOLD_DATA to the folder of public data sets"
    if os.environ.get("WARPFOLD_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `cli("inspect", path)` has `.status`, `.out` and `.err`."""
    from warpfold.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run


@pytest.fixture
def archive(tmp_path):
    """A folder of three small data sets with a training and a test file each."""
    for seed, name in enumerate(["Alpha", "Beta", "Gamma"]):
        data = generate(40, 20, n_classes=2 + seed, seed=seed)
        rows = np.c_[np.unique(data.y, return_inverse=True)[1], data.X]
        (tmp_path / "sets" / name).mkdir(parents=True)
        for part, own in {"TRAIN": rows[:24], "TEST": rows[24:]}.items():
            np.savetxt(tmp_path / "sets" / name / f"{name}_{part}.tsv", own, "%.8g", "\t")
    return tmp_path / "sets"


@pytest.fixture
def plain_report(monkeypatch):
    """Drawing the page is most of the cost of saving, and has tests of its own."""
    monkeypatch.setattr(
        "warpfold.report.page.render", lambda _: "<!doctype html><title>: warpfold report</title>"
    )
