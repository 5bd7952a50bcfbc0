"""Exports hold everything, a bounded part at a time."""

import io
import json
import zipfile
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US
from herdline.features.series import Series
from herdline.models.family import family_named
from herdline.service.readings import exports
from herdline.service.readings.imports import import_file
from tests.releases.release import Release
from tests.rig import NOW_US, Rig, TestFarm, iso, us
from tests.upkeep.collars import collar, days_pass


def exported(farm):
    return zipfile.ZipFile(io.BytesIO(b"".join(part.data for part in farm.call("Farms.ExportFarm"))))


def air(steps, temp_c=20, barns="ab"):
    times = (iso(NOW_US + step * 10 * MINUTE_US) for step in steps)
    return [{"barn": barn, "time": time, "temp_c": temp_c} for time in times for barn in barns]


@pytest.fixture
def barns(rig, farm):
    """Two barns, each with 70 readings and an answer for each of the last ten steps or more."""
    farm.send(climate=air(range(-70, -10)))
    farm.send(climate=air(range(-10, 0)))
    return farm


def test_however_long_a_subjects_past_is_no_part_passes_its_size(barns, monkeypatch):
    def both():
        family = family_named("barn_climate")
        made = exports.readings(barns.history, kinds.CLIMATE), exports.answers(barns.history, family)
        return [[table for table, _ in parts] for parts in made]

    whole = both()
    monkeypatch.setattr(exports, "ROWS_PER_PART", 30)
    for parts, all_at_once in zip(both(), whole, strict=True):
        assert max(map(len, parts)) <= 36
        assert_frame_equal(pl.concat(parts), pl.concat(all_at_once))
    listed = barns.call("Predictions.ListPredictions", family="barn_climate").predictions
    assert [len(pl.concat(parts)) for parts in whole] == [140, sum(len(p.estimates) for p in listed)]
    assert len(listed) >= 18


def test_a_row_from_long_ago_costs_a_few_days_of_steps(farm, monkeypatch):
    times_us = (us("2000-01-01"), NOW_US - DAY_US, NOW_US - 3 * HOUR_US)
    farm.send(activity=[{"animal": "a", "time": iso(t), "period_s": 3600, "steps": 9} for t in times_us])
    table, asked = Series.table, []

    def counted(self, names, ids, start, end):
        asked.append(end - start)
        return table(self, names, ids, start, end)

    monkeypatch.setattr(Series, "table", counted)
    assert tuple(farm.features("animal_hourly")["time_us"]) == times_us
    assert sum(asked) < 50 * 24


def test_a_farms_export_has_the_answers_first_issued_and_no_webhook_secret(barns):
    secret = barns.call("Alerts.CreateWebhook", url="https://hooks.example/herd").secret
    barns.send(climate=air(range(-4, 0), 30, "a"))
    archive = exported(barns)
    first, now = (
        pl.read_parquet(archive.read(f"{n}/barn_climate.parquet")) for n in ("first_issued", "predictions")
    )
    assert set(first.select("subject", "value").rows()) == {("a", 20)}
    assert set(now.join(first, on=["subject", "origin"], how="semi")["value"]) == {30}
    assert json.loads(archive.read("webhooks.jsonl"))["url"] == "https://hooks.example/herd"
    assert not any(secret.encode() in archive.read(name) for name in archive.namelist())


def test_budgets_that_outlived_their_samples_go_with_the_farm_and_import_into_another(rig, farm, tmp_path):
    farm.ingest(collar(NOW_US - 3 * HOUR_US, 3600, "a", "collar-1", shake=400))
    farm.ingest(collar(NOW_US - 2 * HOUR_US, 3000, "a", "collar-1"))
    days_pass(rig, 91)
    archive, copy = exported(farm), rig.farm("copy")
    assert sorted(name for name in archive.namelist() if name.startswith("readings/")) == [
        f"readings/{kind}.parquet" for kind in ("animals", "budgets")
    ]
    for kind in ("animals", "budgets"):
        file = Path(archive.extract(f"readings/{kind}.parquet", tmp_path))
        assert not import_file(rig.pipeline, copy.history, file).rejects
    copy.drain()
    hours = copy.features("animal_hourly")
    assert hours.select("active_min", "resting_min").rows() == [(60, 0), (0, 50)]
    assert_frame_equal(hours, farm.features("animal_hourly"))


def test_every_reading_of_a_whole_farm_comes_back_from_its_export(tmp_path):
    def every(farm):
        tables = (pl.concat(t for t, _ in exports.readings(farm.history, k)) for k in kinds.STORED.values())
        return [table.sort(table.columns) for table in tables]

    release = Release(tmp_path / "release")
    with Rig(release.folder / "data", release.now_us) as rig:
        farm, copy = TestFarm(rig), rig.farm("copy", "Europe/Rome")
        farm.send(
            drain=False, milk=[{"animal": "H-7", "time": iso(NOW_US), "milk_kg": 12, "battery_pct": 80}]
        )
        (seen,) = farm.call("Alerts.ListAlerts", states=["acknowledged"]).alerts
        farm.call("Alerts.UpdateAlert", id=seen.id, state="closed", note="Treated")
        exported(farm).extractall(tmp_path / "north")
        alerts = {
            a["id"]: a for a in map(json.loads, (tmp_path / "north/alerts.jsonl").read_text().splitlines())
        }
        assert [action["note"] for action in alerts[seen.id]["actions"]] == [seen.note, "Treated"]
        for file in sorted(tmp_path.glob("north/readings/*.parquet")):
            assert not import_file(rig.pipeline, copy.history, file).rejects
        for ours, theirs in zip(every(farm), every(copy), strict=True):
            assert_frame_equal(ours, theirs)
        imports = exported(copy).read("imports.jsonl").splitlines()
    assert len(imports) == 12
