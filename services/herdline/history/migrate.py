"""Alembic, run from code. Revisions are numbered files in `migrations/versions`."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from herdline.domain.errors import InvalidError
from herdline.history import dialect, schema

_SCRIPTS = Path(__file__).with_name("migrations")
_LOCK = 0x48455244


def is_current(connection: Connection) -> bool:
    """Checked without Alembic, whose import would slow every command."""
    if not inspect(connection).has_table("alembic_version"):
        return False
    stored = connection.scalar(text("SELECT version_num FROM alembic_version")) or ""
    newest = max(path.name[:4] for path in (_SCRIPTS / "versions").glob("[0-9]*.py"))
    if stored > newest:
        raise InvalidError(
            f"history has format {stored}, from a later Herdline than this one; upgrade Herdline"
        )
    return stored == newest


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    if not dialect.is_sqlite(connection):
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _LOCK})
        connection.execute(text("CREATE EXTENSION IF NOT EXISTS timescaledb"))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    command.upgrade(config, "head")
    if not dialect.is_sqlite(connection):
        _tune_timescale(connection)


def _tune_timescale(connection: Connection) -> None:
    hypertable = text(
        "SELECT create_hypertable(CAST(:name AS regclass), by_range('time_us', CAST(:chunk_us AS bigint)),"
        " create_default_indexes => false, if_not_exists => true)"
    )
    # These blobs are compressed already.
    for table in (schema.track_log, schema.models, *schema.track_segments.values()):
        blob = "bundle" if table is schema.models else "data"
        connection.execute(text(f"ALTER TABLE {table.name} ALTER {blob} SET STORAGE EXTERNAL"))
    for table in schema.all_tables().values():
        if chunk_us := table.info.get("chunk_us"):
            connection.execute(hypertable, {"name": table.name, "chunk_us": chunk_us})
