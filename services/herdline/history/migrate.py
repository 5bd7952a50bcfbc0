"""Alembic, run from code. Revisions are numbered files in `migrations/versions`."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from herdline.domain.errors import InvalidError
from herdline.history import dialect, schema

_SCRIPTS = Path(__file__).with_name("migrations")
_LOCK = 0x48455244


def revisions() -> list[str]:
    """Oldest first. Found without Alembic, whose import would slow every command."""
    return sorted(path.name[:4] for path in (_SCRIPTS / "versions").glob("[0-9]*.py"))


def stored_revision(connection: Connection) -> str:
    """Empty if there is no history here."""
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return connection.scalar(text("SELECT version_num FROM alembic_version")) or ""


def is_current(connection: Connection) -> bool:
    stored, newest = stored_revision(connection), revisions()[-1]
    if stored > newest:
        raise InvalidError(
            f"history has format {stored}, from a later Herdline than this one; upgrade Herdline"
        )
    return stored == newest


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    if not dialect.is_sqlite(connection):
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _LOCK})
        connection.execute(text("CREATE EXTENSION IF NOT EXISTS timescaledb"))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    command.upgrade(config, revision)
    if not dialect.is_sqlite(connection):
        _tune_timescale(connection)


def start_over_at(connection: Connection, revision: str) -> None:
    """Drop this release's tables, and make them as they were at an earlier revision."""
    for name in (*schema.all_tables(), "alembic_version"):
        connection.execute(text(f"DROP TABLE {name}"))
    upgrade(connection, revision)


def _tune_timescale(connection: Connection) -> None:
    """A migration makes plain tables, and may fill them. Here they become hypertables."""
    hypertable = text(
        "SELECT create_hypertable(CAST(:name AS regclass), by_range('time_us', CAST(:chunk_us AS bigint)),"
        " create_default_indexes => false, if_not_exists => true, migrate_data => true)"
    )
    # These blobs are compressed already.
    for table in (schema.track_log, schema.models, *schema.track_segments.values()):
        blob = "bundle" if table is schema.models else "data"
        connection.execute(text(f"ALTER TABLE {table.name} ALTER {blob} SET STORAGE EXTERNAL"))
    existing = inspect(connection).get_table_names()
    for table in schema.all_tables().values():
        if table.name in existing and (chunk_us := table.info.get("chunk_us")):
            connection.execute(hypertable, {"name": table.name, "chunk_us": chunk_us})
