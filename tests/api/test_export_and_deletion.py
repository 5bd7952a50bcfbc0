"""A whole farm out, and a whole farm gone."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing

import polars as pl
import pytest
import redis
from sqlalchemy import func, select

from herdline.domain.errors import NotFoundError, UnavailableError
from herdline.domain.progress import silent
from herdline.history.operations import deletion
from herdline.history.schema import tables_with
from herdline.models.bundle import Bundle
from herdline.service.access import farms
from herdline.service.readings import exports
from tests.api import walk
from tests.api.clients import refused
from tests.api.running import steps, stock, stored
from tests.rig import Rig, TestFarm


def rows_of(site, farm_id):
    with site.history.connect() as connection:
        tables = tables_with("farm_id")
        counts = {
            t.name: connection.scalar(select(func.count()).where(t.c.farm_id == farm_id)) for t in tables
        }
    return {name for name, count in counts.items() if count}


def feast_rows(site, tenant):
    """Where the online store has rows of a tenant: Redis keys, or SQLite tables."""
    if url := site.rig.settings.redis_url:
        return set(redis.Redis.from_url(url.get_secret_value()).keys(f"*{tenant}*"))
    with closing(sqlite3.connect(site.rig.settings.data_dir / "feast/online.db")) as feast:
        tables = [name for (name,) in feast.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        count = "SELECT count(*) FROM {} WHERE instr(entity_key, ?)"
        return {t for t in tables if feast.execute(count.format(t), [tenant.encode()]).fetchone()[0]}


def test_an_export_holds_the_farm_and_its_readings_import_into_another(site, api):
    stock(site, api, 300)
    archive = zipfile.ZipFile(
        io.BytesIO(b"".join(part.data for part in api.call("Farms.ExportFarm", farm="north")))
    )
    assert archive.testzip() is None
    assert json.loads(archive.read("farm.json"))["timezone"] == "UTC"
    assert json.loads(archive.read("assignments.jsonl"))["device"] == "collar-1"
    assert len(pl.read_parquet(archive.read("predictions/behavior.parquet"))) == 3
    assert Bundle.from_bytes(archive.read("models/behavior-1.zip")).manifest.family == "behavior"

    api.call("Farms.CreateFarm", name="copy", timezone="UTC")
    kinds = [name[9:-8] for name in archive.namelist() if name.startswith("readings/")]
    assert set(kinds) == {
        "acceleration",
        "activity",
        "climate",
        "weather",
        "weights",
        "events",
        "animals",
    } | {"animal_values"}
    (variable,) = json.loads(archive.read("declarations.json"))["variables"]
    api.call("Declarations.SetVariable", farm="copy", **variable)
    for kind in kinds:
        request = walk.request_for("Imports.ImportFile", farm="copy", name=f"{kind}.parquet")
        request.encoded = archive.read(f"readings/{kind}.parquet")
        assert not api.send("Imports.ImportFile", request).rejects
        original, copy = (api.call("Readings.ListReadings", farm=f, kind=kind) for f in ("north", "copy"))
        assert copy == original


def test_a_deleted_farm_leaves_nothing_and_a_new_one_of_its_name_starts_empty(site):
    api = site.tenant(name="leaving")
    empty, data_dir = walk.read_everything(api), site.rig.settings.data_dir
    stock(site, api, 300)
    api.call("Farms.CreateFarm", name="south", timezone="UTC")
    only, both = (api.call("Keys.CreateKey", farms=names) for names in (["north"], ["north", "south"]))
    farm = site.history.tenant(api.tenant).farm("north")
    exports.offline_features(farm, site.rig.pipeline.around.schedule, data_dir, silent)
    assert rows_of(site, farm.farm.id) >= {
        "models",
        "predictions",
        "subjects",
        "webhooks",
        "rejects",
        "marks",
    }
    assert len(feast_rows(site, api.tenant)) >= 5
    assert list(data_dir.rglob(f"{api.tenant}.north.*"))

    with refused("INVALID_ARGUMENT", "confirm"):
        api.call("Farms.DeleteFarm", farm="north")
    api.call("Farms.DeleteFarm", farm="north", confirm="north")

    assert not rows_of(site, farm.farm.id) | feast_rows(site, api.tenant)
    assert not list(data_dir.rglob(f"{api.tenant}.north.*"))
    api.call("Farms.CreateFarm", name="north", timezone="UTC")
    with refused("UNAUTHENTICATED"):
        api.with_key(only.secret).call("Farms.ListFarms")
    assert [found.name for found in api.with_key(both.secret).call("Farms.ListFarms").farms] == ["south"]
    api.call("Farms.DeleteFarm", farm="south", confirm="south")
    now = walk.read_everything(api)
    # Keys, people and the log of changes are the tenant's, and a farm's export lists the last two.
    differing = {method for method, request in now if now[method, request] != empty[method, request]}
    assert differing == {"Keys.ListKeys", "People.ListPeople", "Changes.ListChanges", "Farms.ExportFarm"}
    assert not api.call("Changes.ListChanges", farm="north").changes


def test_another_process_that_holds_the_farm_cannot_bring_any_of_it_back(site):
    api = site.tenant(name="held")
    with Rig(
        **site.rig.settings.model_dump(include={"data_dir", "database_url", "redis_url", "profile"})
    ) as other:
        held = TestFarm(other, "north", "held")
        held.send(activity=steps([1, 2], animal="bella"))
        held.send(activity=steps([1, 3], animal="bella"), drain=False)
        api.call("Farms.DeleteFarm", farm="north", confirm="north")
        api.call("Farms.CreateFarm", name="north", timezone="Asia/Tokyo")

        with pytest.raises(NotFoundError):
            held.drain()
        assert not rows_of(site, held.history.farm.id) | feast_rows(site, "held")
        assert held.call("Farms.GetFarm").timezone == "Asia/Tokyo"
        again = TestFarm(other, "north", "held")
        again.send(animals=[{"animal": "bella"}])
        assert again.online("animal_hourly") == {}
        farms.clear_deleted(other.service)
        with pytest.raises(NotFoundError):
            other.pipeline.history.farm(held.history.farm.id)


def test_a_deletion_that_fails_midway_keeps_history_and_one_cut_short_is_finished_later(site, monkeypatch):
    api = site.tenant()
    site.feed(api, activity=steps(range(5), animal="a") + steps(range(5), animal="b"))
    farm_id, before = site.history.tenant(api.tenant).farm("north").farm.id, stored(site.history, api.tenant)

    def down(*_):
        raise UnavailableError("it is down")

    for owner, step in ((site.rig.service.inlet, "close"), (deletion, "sweep")):
        # The attempt itself is logged.
        assert stored(site.history, api.tenant) | {"changes": []} == before
        with monkeypatch.context() as patched, refused("UNAVAILABLE"):
            patched.setattr(owner, step, down)
            api.call("Farms.DeleteFarm", farm="north", confirm="north")
    assert not api.call("Farms.ListFarms").farms
    assert rows_of(site, farm_id)
    monkeypatch.setattr(deletion, "ROWS_PER_DELETE", 2)
    farms.clear_deleted(site.rig.service)
    assert not rows_of(site, farm_id)
