"""What release 0.1.0 stored opens whole on TimescaleDB."""

import pytest
from sqlalchemy import text

from herdline.history import migrate, schema
from herdline.history.operations import backup
from herdline.service.access import all_tenants
from tests.cluster.test_upkeep import rig  # noqa: F401
from tests.releases.test_0_1_0 import (  # noqa: F401
    check_goes_on,
    check_whole,
    release,
    test_a_restore_that_fails_in_a_migration_leaves_this_releases_empty_tables,
    test_its_backup_is_restored_whole_and_its_models_go_on_answering,
)

pytestmark = pytest.mark.cluster


def test_its_database_is_migrated_in_place(release, rig):  # noqa: F811
    history, hypertables = rig.pipeline.history, text("SELECT * FROM timescaledb_information.hypertables")
    with history.connect(write=True) as connection:
        backup.load(connection, release.folder / "backup.zip")
        assert migrate.stored_revision(connection) == "0001"
        assert len(connection.execute(hypertables).all()) == 12
    history.migrate()
    with history.connect() as connection:
        declared = {name for name, table in schema.all_tables().items() if table.info.get("chunk_us")}
        assert {row.hypertable_name for row in connection.execute(hypertables)} == declared
    check_whole(release, rig)
    all_tenants.rebuild(rig.service)
    check_goes_on(release, rig)
