import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from herdline.domain.errors import InvalidError
from herdline.history.schema import all_tables, metadata


def test_the_migrations_make_the_tables_that_the_code_declares(rig):
    all_tables()
    with rig.pipeline.history.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_history_from_a_later_release_is_refused(rig):
    with rig.pipeline.history.connect(write=True) as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InvalidError, match="later Herdline"):
        rig.pipeline.history.migrate()
