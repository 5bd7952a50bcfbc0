"""The commands of the main path, as a user runs them."""

import json
import subprocess
import sys

import polars as pl
import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.domain import kinds
from herdline.domain.time import SECOND_US
from herdline.importers import table_files
from herdline.service.readings import exports
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from tests.rig import NOW_US, herdline


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("HERDLINE_DATA_DIR", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def invoke(line):
        result = CliRunner().invoke(create_app(), line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    invoke("farm create east --timezone Europe/Rome")
    return invoke


def test_labelled_recordings_are_imported_trained_on_evaluated_and_predicted(run, farm, tmp_path):
    start_s = NOW_US // SECOND_US - 3600
    farm.ingest(simulated.collar_readings(Plan(1), 3, start_s, start_s + 240, 10, labelled=True), drain=False)
    table_files.write(
        tmp_path / "collars.csv", (t for t, _ in exports.readings(farm.history, kinds.ACCELERATION)), "UTC"
    )

    assert "7,200 rows" in run("import --farm east collars.csv")
    before = json.loads(run("predict behavior --farm east --json"))["predictions"]
    assert [answer["model"]["baseline"] for answer in before] == [True] * 3

    run("train behavior --farm east")
    after = json.loads(run("predict behavior --farm east --json"))["predictions"]
    assert [answer["model"]["baseline"] for answer in after] == [False] * 3
    assert "cow-0002" in run("predict behavior --farm east")

    run("export predictions --farm east --family behavior --out told.parquet")
    told = pl.read_parquet("told.parquet")
    assert (len(told), told["version"].n_unique()) == (720, 1)

    run("evaluate behavior --farm east --architecture threshold --out held-out.parquet")
    held_out = pl.read_parquet("held-out.parquet")
    assert (held_out.columns[:5], len(held_out)) == (["subject", "origin", "time", "target", "value"], 720)


def test_features_are_exported_at_the_farms_local_midnights(run, tmp_path):
    (tmp_path / "weights.csv").write_text(
        "animal,time,weight_kg\n007,2026-03-28 00:30,500\n007,2026-03-31 23:30,503\n"
    )
    run("import --farm east weights.csv")
    run("export features --farm east --view animal_daily --out features.csv")
    rows = (
        pl.read_csv("features.csv", infer_schema=False).select("animal", "time", "weight_kg_delta_3d").rows()
    )
    assert rows == [("007", "2026-03-28T00:00:00+01:00", None), ("007", "2026-03-31T00:00:00+02:00", "3.0")]


def test_a_mistake_gets_one_clear_line_and_a_failing_status(tmp_path):
    done = herdline(tmp_path, "farm", "create", "east", "--timezone", "Rome", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "'Rome' is not a time zone" in done.stderr


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from herdline.cli.main import create_app; create_app()", {"numpy", "polars", "sqlalchemy", "grpc"}),
        (
            "import herdline.cli.processes, herdline.stream.main; from herdline.service.core import methods;"
            "from herdline.models.family import all_families; methods(); all_families()",
            {"torch", "sklearn"},
        ),
    ],
    ids=["help", "gateway and stream"],
)
def test_heavy_libraries_stay_unimported(code, unwanted):
    listed = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not unwanted & set(listed.split())
