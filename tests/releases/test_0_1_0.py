"""What release 0.1.0 stored opens whole. Those that take `rig` run on TimescaleDB too: see tests/cluster/."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from google.protobuf import descriptor_pool
from sqlalchemy import NullPool, create_engine, func, select

from herdline.history import migrate, schema
from herdline.history.access import sessions
from herdline.history.database import History
from herdline.history.operations import backup
from herdline.models.bundle import Bundle
from herdline.models.model import Model
from herdline.runtime.settings import Settings
from herdline.service.access import all_tenants
from herdline.service.core import methods
from tests.models.plain_install import without_torch
from tests.releases.release import Release
from tests.rig import Rig, TestFarm


@pytest.fixture
def release(tmp_path):
    return Release(tmp_path / "release")


def check_tables(connection):
    """On a connection of its own: Alembic cannot read PostgreSQL's indexes over history's binary cursor."""
    with create_engine(connection.engine.url, poolclass=NullPool).connect() as plain:
        assert compare_metadata(MigrationContext.configure(plain), schema.metadata) == []


def check_whole(release, rig):
    history, tables, rig.clock.now_us = rig.pipeline.history, schema.all_tables(), release.now_us
    with history.connect() as connection:
        check_tables(connection)
        for name, rows in release.expected["rows"].items():
            if name != "deleted_farms":
                assert connection.scalar(select(func.count()).select_from(tables[name])) >= rows, name
    caller = rig.service.authenticate(release.expected["key"])
    assert (caller.tenant, caller.own_limits) == ("acme", {"farms_max": 3})
    assert sessions.caller_of(history, release.expected["session"]).key_id == caller.key_id
    assert release.differences(TestFarm(rig), "stored") == []


def check_goes_on(release, rig):
    (farm := TestFarm(rig)).drain()
    assert release.differences(farm, "live") == []
    release.go_on(farm)
    assert release.differences(farm, "later") == []
    assert rig.farm("next").history.farm.id > farm.history.farm.id


def test_its_data_folder_opens_whole_and_its_models_go_on_answering(release):
    with Rig(release.folder / "data", release.now_us) as rig:
        check_whole(release, rig)
        check_goes_on(release, rig)


def test_its_backup_is_restored_whole_and_its_models_go_on_answering(release, rig):
    backup.restore(rig.pipeline.history, release.folder / "backup.zip")
    check_whole(release, rig)
    all_tenants.rebuild(rig.service)
    check_goes_on(release, rig)


def test_its_data_folder_can_be_backed_up_before_it_is_migrated(release, rig, tmp_path):
    old = History(Settings(data_dir=release.folder / "data").history_url)
    backup.write(old, file := tmp_path / "before-the-upgrade.zip")
    with old.connect() as connection:
        assert migrate.stored_revision(connection) == "0001"
    old.close()
    backup.restore(rig.pipeline.history, file)
    check_whole(release, rig)
    # With no `rebuild`, as when a restore is killed just after its transaction.
    check_goes_on(release, rig)


def test_a_restore_that_fails_in_a_migration_leaves_this_releases_empty_tables(release, rig, monkeypatch):
    def fail_at_the_end(connection, revision="head"):
        upgrade(connection, revision)
        if revision == "head":
            raise OSError("no space left")

    upgrade, history = migrate.upgrade, rig.pipeline.history
    monkeypatch.setattr(migrate, "upgrade", fail_at_the_end)
    with pytest.raises(OSError, match="no space"):
        backup.restore(history, release.folder / "backup.zip")
    with history.connect() as connection:
        assert migrate.is_current(connection)
        check_tables(connection)
    assert history.farms() == []


def test_its_bundles_open_in_the_plain_install(release):
    with without_torch():
        opened = [
            Model(Bundle.from_bytes(path.read_bytes())) for path in (release.folder / "bundles").iterdir()
        ]
    trained = {model.manifest.family for model in opened if model.manifest.trained}
    assert trained == {"behavior", "animal_state", "barn_climate", "stress", "intake"}


def test_every_field_of_its_messages_has_the_same_name_number_and_type(release):
    methods()
    fields = {name: descriptor_pool.Default().FindFieldByName(name) for name in release.expected["fields"]}
    assert {n: [f.number, f.type, f.is_repeated] for n, f in fields.items()} == release.expected["fields"]
