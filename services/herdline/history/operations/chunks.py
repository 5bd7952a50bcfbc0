"""Giving the disk back after retention, with only what both editions of TimescaleDB have.

A chunk holds many farms' rows, labelled ones among them, so none is dropped for its age alone. SQLite needs
nothing: it uses its freed pages again.
"""

from contextlib import suppress

from sqlalchemy import Connection, Table, text

from herdline.domain.errors import UnavailableError
from herdline.history import dialect
from herdline.history.database import History

WASTE_BYTES_MIN = 64 << 20
_OLD_CHUNKS = text(
    "SELECT format('%I.%I', chunk_schema, chunk_name), range_start_integer, range_end_integer"
    " FROM timescaledb_information.chunks WHERE hypertable_name = :table"
    " AND hypertable_schema = current_schema() AND range_end_integer <= :before_us"
)
_DROP = text(
    "SELECT drop_chunks(CAST(:table AS regclass),"
    " older_than => CAST(:end_us AS bigint), newer_than => CAST(:start_us AS bigint))"
)


def reclaim(history: History, table: Table, before_us: int) -> None:
    """Drop the old chunks that are empty, and rewrite those that are mostly so. A busy one waits for next time."""
    with history.connect() as connection:
        if dialect.is_sqlite(connection):
            return
        chunks = connection.execute(_OLD_CHUNKS, {"table": table.name, "before_us": before_us}).all()
    for chunk, start_us, end_us in chunks:
        with suppress(UnavailableError):
            with history.connect() as connection:
                empty = _empty(connection, chunk)
                if not empty and "data" in table.c and _wasteful(connection, chunk):
                    connection.execute(text(f"VACUUM (FULL, SKIP_LOCKED) {chunk}"))
            if empty:
                _drop_if_empty(history, table, chunk, start_us, end_us)


def _drop_if_empty(history: History, table: Table, chunk: str, start_us: int, end_us: int) -> None:
    with history.connect(write=True) as connection:
        # Ingest would queue behind a lock that is waited for. The limit ends with the transaction, or a
        # pooler such as PgBouncer would hand it on to the next user of its connection.
        connection.execute(text("SET LOCAL lock_timeout = '200ms'"))
        connection.execute(text(f"LOCK TABLE ONLY {table.name}, {chunk}"))
        if _empty(connection, chunk):
            connection.execute(_DROP, {"table": table.name, "start_us": start_us, "end_us": end_us})


def _empty(connection: Connection, chunk: str) -> bool:
    return connection.scalar(text(f"SELECT 1 FROM {chunk} LIMIT 1")) is None


def _wasteful(connection: Connection, chunk: str) -> bool:
    sizes = text(
        f"SELECT pg_total_relation_size(CAST(:chunk AS regclass)), sum(octet_length(data) + 200) FROM {chunk}"
    )
    on_disk, used = connection.execute(sizes, {"chunk": chunk}).one()
    return on_disk > 10 * (used or 0) + WASTE_BYTES_MIN
