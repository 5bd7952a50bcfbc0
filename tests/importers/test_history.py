"""Files into a real farm, and out and in again."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sqlalchemy import func
from typer.testing import CliRunner

from herdline.cli.commands.imports import app
from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.history import schema
from herdline.history.herd import assignments
from herdline.importers import table, table_files
from herdline.service.readings import exports, imports
from tests.importers.reading import parquet
from tests.rig import us

FILES = {
    "animals": "animal,barn,breed,birth_date,eid,time,left\n007,north,Angus,2022-04-23,982000123456789,2025-01-15,"
    "2026-03-20\n=1+1,,,,,,\n7,'south,,,,,",
    "labels": "animal,time,end,behavior\n007,2026-03-14 08:00,2026-03-14 08:05,grazing",
    "acceleration": "animal,device,time,x_g,y_g,z_g\n007,,2026-03-14 08:00:00.011111,0.012,-0.5,1.004\n"
    ",collar,2026-03-14 08:00:01.5,0,0,1",
    "activity": "animal,time,steps,body_temp_c,period_s\n007,2025-10-26T02:00+02:00,1234,,3600\n"
    "007,2025-10-26T02:00+01:00,5,,3600\n7,2026-03-14 08:00,,38.125,0",
    "climate": "barn,device,time,temp_c\n,probe,2026-03-14 08:00,-1.234\n-1,,2026-03-14 08:00,5",
    "weather": "time,temp_c_min,temp_c_max\n1984-03-14,-1,1e-7",
    "weights": "animal,device,time,weight_kg\n,collar,2026-03-14,512.5\n,loose,2026-03-14,1.234",
    "water": "animal,time,water_l\n7,2026-03-14 08:13,5\n007,2026-03-15 09:00,6",
    "feed": "animal,time,feed_kg,dry_matter_pct\n7,2026-03-14,20,0.5",
    "events": 'animal,barn,time,event,state\n,north,2026-03-14 06:00,fan,on\n7,,2026-03-14 06:00,"@vet, ""Jo""",',
}


def upload(farm, content, name="file.csv", **options):
    content = content if isinstance(content, bytes) else content.encode()
    return farm.call("Imports.ImportFile", name=name, encoded=content, **options)


def stored(farm, kind):
    found = pl.concat(part for part, _ in exports.readings(farm.history, kinds.KINDS[kind]))
    return found.sort(found.columns)


def revision(farm):
    with farm.history.read() as tx:
        return tx.state.revision


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_what_export_writes_imports_to_the_same_history(rig, tmp_path, ending):
    farm, copy = rig.farm("north", "Europe/Rome"), rig.farm("south", "America/Chicago")
    for kind, text in FILES.items():
        answer = upload(farm, text)
        assert (answer.kind, answer.accepted) == (kind, text.count("\n"))
    with farm.history.write() as tx:
        assignments.assign(tx, "collar", Subject.ANIMAL, "7", us("2026-01-01"))
        assignments.assign(tx, "probe", Subject.BARN, "north", us("2026-01-01"))
    expected, before = {kind: stored(farm, kind) for kind in FILES}, revision(farm)
    for kind, rows in expected.items():
        table_files.write(path := tmp_path / f"{kind}.{ending}", [rows], "Europe/Rome")
        for into in (farm, copy):
            assert upload(into, path.read_bytes(), path.name).kind == kind
    for kind, rows in expected.items():
        assert_frame_equal(stored(farm, kind), rows, check_exact=True)
        assert_frame_equal(stored(copy, kind), rows, check_exact=True)
    assert revision(farm) == before


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_an_export_with_no_rows_imports_as_its_kind(farm, tmp_path, ending):
    for kind in kinds.KINDS:
        table_files.write(path := tmp_path / f"{kind}.{ending}", [stored(farm, kind)], "UTC")
        answer = upload(farm, path.read_bytes(), path.name)
        assert (answer.kind, answer.accepted, answer.rejected) == (kind, 0, 0)


def test_a_preview_tells_everything_and_stores_nothing(farm):
    upload(farm, "animal,breed\n007,Angus")
    text = "Cow;Day;Wt;Note\n7;14.03.2026;1000;x\n007;14.03.2026;-5;y"
    answer = upload(farm, text, validate_only=True, map=["Day=time", "Wt=weight_kg:lb"])
    assert (answer.kind, answer.accepted, [reject.row for reject in answer.rejects]) == ("weights", 1, [3])
    assert [(c.column, c.unit) for c in answer.columns] == [
        ("animal", ""),
        ("time", ""),
        ("weight_kg", "lb"),
        ("", ""),
    ]
    assert dict(zip(answer.preview_columns, answer.preview[0].cells, strict=True)) == {
        "row": "2",
        "animal": "7",
        "time": "2026-03-14 00:00:00+00:00",
        "weight_kg": "453.59237",
    }
    assert "animals that are new to the farm: 1 (7)" in answer.notes
    assert (len(stored(farm, "weights")), stored(farm, "animals")["animal"].to_list()) == (0, ["007"])


def test_an_uploads_name_is_only_a_name(farm):
    with pytest.raises(InvalidError, match=r"^notes\.pdf: the file is not UTF-8 text.*must end in"):
        upload(farm, b"%PDF-1.7\n%\xe2\xe3", "../../notes.pdf")


def test_a_one_row_correction_replaces_its_hour(farm):
    upload(farm, "animal,time,water_l\n" + "".join(f"7,2026-06-10 {hour}:00,1\n" for hour in range(24)))
    upload(farm, "animal,time,water_l\n7,2026-06-10 08:00,5")
    assert farm.features("animal_daily")["water_l"].to_list() == [28]


def test_a_shuffled_file_of_many_parts_still_shows_its_spacing(farm, monkeypatch):
    monkeypatch.setattr(table, "ROWS_PER_PART", 50)
    animal, hour = np.divmod(np.random.default_rng(0).permutation(480), 48)
    time = pl.Series(us("2026-06-10") + hour * 3_600_000_000).cast(pl.Datetime("us", "UTC"))
    upload(farm, parquet(animal=animal, time=time, water_l=np.ones(480)), "w.parquet")
    assert stored(farm, "water")["period_s"].to_list() == [3600] * 480


def test_a_long_recording_is_scored_as_it_is_read(farm, monkeypatch):
    monkeypatch.setattr(table, "ROWS_PER_PART", 600)
    monkeypatch.setattr(imports, "_SAMPLES_PER_DRAIN", 1200)
    time = pl.Series(us("2026-06-10") + np.arange(3000) * 100_000).cast(pl.Datetime("us", "UTC"))
    axes = {axis: np.full(3000, 0.5) for axis in ("x_g", "y_g", "z_g")}
    upload(farm, parquet(time=time, **axes), "a.parquet", animal="7")
    with farm.history.read() as tx:
        assert tx.run(tx.select(schema.track_log, func.sum(schema.track_log.c.records))).scalar() == 600
    assert len(stored(farm, "acceleration")) == 3000


def test_the_command_tells_a_lost_value_from_a_lost_row(farm, rig, tmp_path):
    (tmp_path / "c.csv").write_text("2026-03-14;20;wet\n2026-03-15;hot;\n")
    arguments = ["--farm", "north", "--barn", "B", "--columns", "time,temp_c,rh_pct", str(tmp_path / "c.csv")]
    done = CliRunner().invoke(app, arguments, env={"HERDLINE_DATA_DIR": str(rig.settings.data_dir)})
    assert (done.exit_code, done.stdout) == (
        1,
        "c.csv: 1 row of climate (1 with a value left out), 1 rejected\n",
    )
    assert 'c.csv row 1: rh_pct "wet" is not a number; the other values were kept' in done.stderr


def test_the_command_keeps_the_good_rows_and_its_status_tells_of_the_rest(farm, rig, tmp_path):
    (tmp_path / "w.csv").write_text("animal,time,Wt\n7,2026-03-14,500\n9.82E+14,2026-03-14,500\n")
    arguments = ["--farm", "north", "--map", "Wt=weight_kg", str(tmp_path / "w.csv")]
    done = CliRunner().invoke(app, arguments, env={"HERDLINE_DATA_DIR": str(rig.settings.data_dir)})
    assert (done.exit_code, done.stdout) == (1, "w.csv: 1 row of weights, 1 rejected\n")
    assert 'w.csv row 3: animal "9.82E+14" lost its digits' in done.stderr
    assert farm.online("animal_daily")["7"][1]["weight_kg"] == 500


@pytest.mark.real_data
def test_a_real_pen_goes_in_whole_and_again_changes_nothing(farm, rig, real_data):
    paths = sorted((real_data / "data/dairy-pen").iterdir())
    answers = [imports.import_file(rig.pipeline, farm.history, path) for path in paths]
    farm.drain()
    assert [(answer.accepted, answer.rejected) for answer in answers] == [
        (len(pl.read_csv(path) if path.suffix == ".csv" else pl.read_parquet(path)), 0) for path in paths
    ]
    daily, before = farm.features("animal_daily"), revision(farm)
    assert daily["water_l"].sum() == pytest.approx(pl.read_parquet(paths[-1])["water_l"].sum(), rel=1e-4)
    for path in paths:
        imports.import_file(rig.pipeline, farm.history, path)
    assert revision(farm) == before
