"""Retention is for the live stream's old data alone. These run on TimescaleDB too: see tests/cluster/."""

import logging
import threading

import polars as pl
import pytest
from sqlalchemy import func, select, text

from herdline.domain.time import DAY_US, MINUTE_US
from herdline.history import schema
from herdline.history.alerts import outbox
from herdline.history.corrections.import_tables import journal
from herdline.history.operations import backup
from herdline.history.readings.tracks import ACCELERATION, BEHAVIOR
from herdline.runtime.settings import Settings
from herdline.service.readings.imports import import_file
from herdline.worker.chores import alert_topic, retention, running_time
from tests.releases.release import Release
from tests.rig import NOW_US, Rig, TestFarm, iso
from tests.upkeep.collars import collar, days_pass
from tests.upkeep.test_retention import HOUR, held, stored

SHORT = {"keep_readings_days": 2, "keep_predictions_days": 2}
EXPIRING = (ACCELERATION.segments, BEHAVIOR.segments, schema.predictions, schema.rejects, outbox.events)


def counts(rig):
    with rig.pipeline.history.connect() as connection:
        tables = (*EXPIRING, schema.metadata.tables["readings_activity"])
        return [connection.scalar(select(func.count()).select_from(table)) for table in tables]


def starts_after(rig, days):
    """Herdline was off for so long, or its clock jumped, and now its chores run."""
    rig.clock.now_us += days * DAY_US
    for chore in (running_time, alert_topic, retention):
        chore.CHORE.run(rig.service, threading.Event())


def logged(caplog):
    """Retention's own lines. On servers, other tests' Kafka clients log in the background."""
    return [record.message for record in caplog.records if record.name.endswith("retention")]


@pytest.mark.parametrize("rig", [SHORT], indirect=True)
def test_an_old_backup_loses_nothing_when_served_and_its_recordings_outlast_live_ones(rig, tmp_path):
    release = Release(tmp_path / "release")
    days_pass(rig, 400)
    backup.restore(rig.pipeline.history, release.folder / "backup.zip")
    restored, recordings = counts(rig), held(farm := TestFarm(rig), ACCELERATION)
    starts_after(rig, 0)
    days_pass(rig, 1.9)
    assert counts(rig) == restored
    farm.ingest(collar(rig.clock.now_us - DAY_US, 5, "live"))
    seconds = {second for second in held(farm, BEHAVIOR) if second[0] != "live"}
    days_pass(rig, 91)
    assert (held(farm, ACCELERATION), held(farm, BEHAVIOR)) == (recordings, seconds)


@pytest.mark.parametrize("rig", [{"keep_imported_days": 200}], indirect=True)
def test_imported_recordings_have_a_time_of_their_own(rig, farm, tmp_path, caplog):
    caplog.set_level(logging.INFO, "herdline")
    times = [iso(HOUR + minute * MINUTE_US + tenth * 100_000) for minute in (0, 60) for tenth in range(50)]
    samples = pl.DataFrame({"animal": "a", "time": times, "x_g": 0.0, "y_g": 0.1, "z_g": 1.0})
    samples.write_csv(file := tmp_path / "logger.csv")
    import_file(rig.pipeline, farm.history, file)
    farm.ingest(collar(HOUR - 60 * MINUTE_US, 5))
    farm.ingest(collar(HOUR, 5, "b"))
    for days, left in ((199, {("a", 0), ("a", 60)}), (2, set())):
        days_pass(rig, days)
        assert held(farm, ACCELERATION) == held(farm, BEHAVIOR) == left
    assert "HERDLINE_KEEP_IMPORTED_DAYS" in logged(caplog)[-1]
    assert Settings().keep_imported_days is None


@pytest.mark.parametrize("rig", [SHORT], indirect=True)
def test_the_copy_that_an_undo_needs_goes_with_the_readings_and_no_sooner(rig, farm, tmp_path):
    for name, days_ago in (("first", 60), ("second", 50)):
        (file := tmp_path / f"{name}.csv").write_text(
            f"animal,time,weight_kg\na,{iso(HOUR - days_ago * DAY_US)},500"
        )
        import_file(rig.pipeline, farm.history, file)
        farm.drain()
        days_pass(rig, 1.5)
    weights = schema.metadata.tables["readings_weights"]
    assert stored(farm, weights) == [HOUR - 50 * DAY_US]
    assert HOUR - 60 * DAY_US not in stored(farm, journal, "last_us")
    assert HOUR - 50 * DAY_US in stored(farm, journal, "last_us")


def test_only_the_days_that_herdline_runs_count_whatever_the_clock_does(rig, farm):
    farm.ingest(collar(HOUR, 5))
    farm.call("Readings.Ingest", encoded=b'{"weights": [{"animal": "a"}]}')
    days_pass(rig, 6)
    before = counts(rig)
    for days in (30, 3650, -3650):
        starts_after(rig, days)
        assert counts(rig) == before
    days_pass(rig, 1.1)
    assert (held(farm, ACCELERATION), held(farm, BEHAVIOR)) == (set(), {("a", 0)})


def test_what_is_removed_is_logged_at_the_default_level(rig, farm, caplog):
    farm.ingest(collar(HOUR, 5))
    with caplog.at_level(getattr(logging, rig.settings.log_level.upper()), "herdline"):
        days_pass(rig, 8)
        days_pass(rig, 1)
    assert logged(caplog) == [
        "default/north: retention removed acceleration that arrived before 2026-06-16 12:00 UTC"
        " (rows: 1; setting: HERDLINE_KEEP_ACCELERATION_DAYS)"
    ]


def test_a_data_folder_of_0_1_0_loses_nothing_when_it_is_opened_a_year_later(tmp_path):
    release = Release(tmp_path / "release")
    with Rig(release.folder / "data", release.now_us, **SHORT) as rig:
        before = counts(rig)
        starts_after(rig, 365)
        assert counts(rig) == before


def test_what_0_1_0_took_in_over_a_day_late_counts_as_imported(rig, tmp_path):
    release, history = Release(tmp_path / "release"), rig.pipeline.history
    with history.connect(write=True) as connection:
        backup.load(connection, release.folder / "backup.zip")
        connection.execute(text("DELETE FROM readings_labels"))
        late = f"arrived_us = last_us + {2 * DAY_US} WHERE time_us < {NOW_US - DAY_US}"
        connection.execute(text(f"UPDATE acceleration_segments SET {late}"))
    history.migrate()
    days_pass(rig, 8)
    left = stored(TestFarm(rig), ACCELERATION.segments)
    assert (len(left), max(left) < NOW_US - DAY_US) == (3, True)
