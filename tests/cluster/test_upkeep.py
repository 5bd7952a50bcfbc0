"""Retention, backup and rebuilding on TimescaleDB and Redis. The tests for SQLite run here as they are."""

import uuid

import numpy as np
import psycopg
import pytest
import redis
from sqlalchemy import event, text

from herdline.domain.time import DAY_US, HOUR_US
from herdline.history.operations import backup, chunks
from herdline.service.access import all_tenants
from tests.rig import NOW_US, Rig, TestFarm, iso
from tests.upkeep.answers import answers, fill
from tests.upkeep.collars import collar, days_pass
from tests.upkeep.test_backup import *  # noqa: F403
from tests.upkeep.test_exports import *  # noqa: F403
from tests.upkeep.test_retention import *  # noqa: F403
from tests.upkeep.test_what_retention_spares import *  # noqa: F403

pytestmark = pytest.mark.cluster


def new_database(servers):
    url, name = servers.env["HERDLINE_DATABASE_URL"], f"upkeep_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url.rpartition('/')[0]}/{name}"


@pytest.fixture
def rig(servers, tmp_path, request):
    with Rig(tmp_path / "data", database_url=new_database(servers), **getattr(request, "param", {})) as made:
        yield made


def test_a_backup_of_sqlite_moves_to_timescaledb_and_redis_is_rebuilt_when_lost(servers, tmp_path):
    redis_url = f"{servers.env['HERDLINE_REDIS_URL']}/9"
    with (
        Rig(tmp_path / "old") as old,
        Rig(tmp_path / "new", database_url=new_database(servers), redis_url=redis_url) as new,
    ):
        farm, _ = fill(old)
        backup.write(old.pipeline.history, tmp_path / "herd.zip")
        backup.restore(new.pipeline.history, tmp_path / "herd.zip")
        for _ in range(2):
            redis.Redis.from_url(redis_url).flushdb()
            assert TestFarm(new).online("animal_hourly") == {}
            all_tenants.rebuild(new.service)
            assert answers(TestFarm(new)) == answers(farm)
        assert new.farm("next").history.farm.id > farm.history.farm.id


def test_an_emptied_chunk_is_dropped_and_one_with_a_labelled_recording_shrinks(rig, farm, monkeypatch):
    def sizes():
        with rig.pipeline.history.connect() as connection:
            query = "SELECT pg_total_relation_size(c) FROM show_chunks('acceleration_segments') c"
            return list(connection.scalars(text(query)))

    monkeypatch.setattr(chunks, "WASTE_BYTES_MIN", 0)
    for start_us in (NOW_US - DAY_US, NOW_US - 2 * DAY_US):
        readings = collar(start_us, 7200)
        readings.signals[0].milli_g[:] = np.random.default_rng(0).integers(-2000, 2000, (72_000, 3))
        farm.ingest(readings)
    farm.ingest(collar(labelled_us := NOW_US - DAY_US - HOUR_US, 5))
    farm.send(
        labels=[
            {"animal": "a", "time": iso(labelled_us), "end": iso(labelled_us + 1000), "behavior": "lying"}
        ]
    )
    before, sent = sizes(), []
    event.listen(rig.pipeline.history._engine, "before_cursor_execute", lambda *call: sent.append(call[2]))
    days_pass(rig, 8)
    # A pooler would hand any other setting on with the connection.
    assert {statement.split()[1] for statement in sent if statement.startswith("SET ")} == {"LOCAL"}
    (after,) = sizes()
    assert len(before) == 2
    assert after < min(before) / 5
