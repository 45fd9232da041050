"""What users stored with any release opens whole, and gives the answers that it gave then."""

import json
import shutil

import pandas as pd
import pytest

import warpfold as wf
from tests.fixtures.released.record import FOLDER


def release_and_name(path):
    return f"{path.parent.parent.name}/{path.stem}"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*/models/*.wf")), ids=release_and_name)
def test_a_model_predicts_a_file_as_it_did(path):
    release = path.parent.parent
    new, columns = json.loads((release / "predictions.json").read_text())[path.stem]
    table = wf.load_model(path).table(release / new)
    pd.testing.assert_frame_equal(table, pd.DataFrame(columns), check_dtype=False, atol=1e-4)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*/results/*")), ids=release_and_name)
def test_results_open_with_their_table_and_verdict_and_save_again(path, tmp_path):
    stored = json.loads((path / "results.json").read_text(encoding="utf-8"))
    result = wf.load_result(path)
    assert result.verdict == stored["verdict"] and result.verdict in result._repr_html_()
    table = pd.read_csv(path / "results.csv")
    pd.testing.assert_frame_equal(result.table.fillna(0), table.fillna(0), check_dtype=False)
    for own in getattr(result, "results", {"": result}).values():
        metric = own.summary.metric.name
        assert own.summary.table[metric].tolist() == pytest.approx(own.table[metric].tolist())

    again = shutil.copytree(path, tmp_path / "again")
    result.save(again, force=True)
    assert json.loads((again / "results.json").read_text(encoding="utf-8")) == stored
    assert (again / "predictions.csv").read_text() == (path / "predictions.csv").read_text()
