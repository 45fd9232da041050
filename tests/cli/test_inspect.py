import json
import os
import re
import subprocess
import sys

import pytest

TABLE = """\
Rec,Patient,Age,Kind,t0,t1,t2,t3,t4
a,p,30,x,0.123456,0.654321,0.5,0.25,0.75
b,p,30,y,0.123456,0.654321,0.5,0.25,0.75
c,q,41,x,2,2,2,,
d,q,41,\x1b[31m,1,,3,4,2
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "visits.csv").write_text(TABLE)
    return tmp_path / "visits.csv"


def test_facts_as_json(cli, path):
    facts = json.loads(cli("inspect", path, "--label", "kind", "--json").out)
    assert facts["lengths"] == {"min": 3, "median": 5, "max": 5}
    assert (facts["groups"], facts["classes"]["x"]) == ({"p": 2, "q": 2}, 2)
    assert (facts["gaps"], facts["duplicates"], facts["constant"]) == (1, ["b"], ["c"])
    assert facts["columns"] == {
        "Rec": "id",
        "Patient": "group",
        "Age": "left out",
        "Kind": "label",
        "t0 to t4 (5 columns)": "sample",
    }


def test_decisions_and_the_first_series_are_shown(cli, path):
    out = cli("inspect", path, "--label", "kind").out
    assert re.search(r"--label Kind +given\n.*--group Patient +its name", out, re.DOTALL)
    assert re.search(
        r"First series: a, labelled x\n.*0\.12346 +0\.65432 .* ▁▇▅▂█\n", out, re.DOTALL
    )
    assert "Left out 1 column: 'Age'" in out


def test_a_corrected_schema_serves_any_command(cli, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    assert cli("inspect", path, "--label", "kind", "--write-schema", "s.toml").status == 0
    schema = path.with_name("s.toml")
    schema.write_text(schema.read_text().replace('"Kind"', '"Age"'))
    assert "2: 30 (2), 41 (2)" in cli("inspect", path, "--schema", schema).out
    assert cli("fit", path, "--schema", schema, "--model", "majority", "--out", "m.wf").status == 0
    assert "--force" in cli("inspect", path, "--write-schema", schema).err
    assert "would replace" in cli("inspect", path, "--write-schema", path, "--force").err


def test_a_stray_value_is_named(cli, path):
    rows = [f"{n // 20},{n % 7 / 3},{-9999 if n == 45 else n % 5 / 2}" for n in range(80)]
    path.write_text("\n".join(["id,left,right", *rows]))
    assert "  -9999 in right (1 in all, first in series 2)\n" in cli("inspect", path).out


def test_text_has_no_control_codes(cli, path):
    result = cli("inspect", path, "--label", "kind")
    assert "3 to 5, median 5" in result.out
    assert "?[31m (1)" in result.out


def test_it_finds_the_label_that_compare_would(cli, path):
    path.write_text("kind,t0,t1\na,1,2\nb,3,4\na,5,1\n")
    assert "2: a (2), b (1)" in cli("inspect", path).out
    path.write_text("t0,t1\n1,2\n3,4\n")
    assert "no labels" in cli("inspect", path).out


def test_bad_input_is_one_message(cli, path):
    result = cli("inspect", path, "--missing", "error")
    assert (result.status, result.out) == (2, "")
    assert "series 'd', position 1" in result.err


def test_reading_imports_no_compiler_or_models(path):
    code = (
        "import sys, warpfold; warpfold.load(sys.argv[1], label='kind'); "
        "assert not {'numba', 'sklearn', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, path], check=True)


def test_a_label_that_the_terminal_cannot_show_is_escaped(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("label,t0,t1\nZoë,1,2\nother,3,4\n", encoding="utf-8")
    command = [sys.executable, "-m", "warpfold", "inspect", path]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert r"Zo\xeb" in done.stdout
