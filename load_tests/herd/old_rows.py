"""The readings of the farms' earlier days, written in bulk as the rows that the pipeline would have stored.

Nothing is derived from them here. A running farm keeps no features of old steps, and reads the readings instead.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import polars as pl
from psycopg import Cursor
from sqlalchemy import Table, text

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.time import HOUR_US
from herdline.history import dialect, schema
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory
from herdline.history.herd import herds
from herdline.simulator import animals
from herdline.simulator.farm import Tables
from herdline.simulator.plan import Plan
from load_tests.herd.farms import Farm

_KINDS = (kinds.ACTIVITY, kinds.BUDGETS, kinds.CLIMATE, kinds.WATER, kinds.WEIGHTS)
_WIRE_TYPES = {"INTEGER": ">i4", "BIGINT": ">i8", "DOUBLE": ">f8"}
_COPY_START, _COPY_END = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
_KEY = text(
    "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint"
    " WHERE conrelid = CAST(:table AS regclass) AND contype = 'p'"
)
_WHILE_LOADING = {
    "fsync": "off",
    "full_page_writes": "off",
    "wal_recycle": "off",
    "maintenance_work_mem": "1GB",
}


def collar_plan(farm: Farm) -> Plan:
    return replace(farm.plan(farm.collars), seed=1000 + farm.number)


def budgets(farm: Farm, start_us: int, end_us: int) -> Tables:
    """The collars' hours that ended from one time until another."""
    hour_us = np.arange(-(-start_us // HOUR_US), -(-end_us // HOUR_US)) * HOUR_US - HOUR_US
    if not (farm.collars and len(hour_us)):
        return {}
    made = animals.activity(collar_plan(farm), hour_us)
    columns = {
        "animal": pl.Series(farm.collar_names)[np.arange(farm.collars).repeat(len(hour_us))],
        "time_us": (time_us := np.tile(hour_us, farm.collars)),
        "sent_us": time_us + HOUR_US,
        **{name: values.ravel() for name, values in made.items() if name in kinds.MINUTES},
    }
    same = {"period_s": 3600, "vm_g": 1.0, "delta_vm_g": 0.05, "collar_coverage": 1.0}
    return {kinds.BUDGETS: pl.DataFrame({**columns, **same})}


def with_sources(history: FarmHistory, sent: pl.DataFrame) -> pl.DataFrame:
    """With `source_id` in place of the animal's or the barn's name."""
    subject = Subject.ANIMAL if Subject.ANIMAL.value in sent.columns else Subject.BARN
    names = sent[subject.value].unique().sort()
    with history.write() as tx:
        sources = herds.register_sources(tx, subject, [(name, "") for name in names])
    source_id = pl.col(subject.value).replace_strict(names, sources, return_dtype=pl.Int64)
    return sent.with_columns(source_id=source_id).drop(subject.value)


def write(history: FarmHistory, tables: Tables) -> None:
    """In the order of arrival, so that an animal's rows lie apart on disk, as they do on a running farm."""
    for kind, sent in tables.items():
        table, rows = schema.readings[kind], with_sources(history, sent).rename({"sent_us": "arrived_us"})
        rows = rows.sort("arrived_us")
        if kind.has_period and "period_s" not in rows.columns:
            rows = rows.with_columns(period_s=0)
        with history.read() as tx:
            if not dialect.is_sqlite(tx.connection):
                with tx.connection.connection.cursor() as cursor:  # type: ignore[attr-defined]
                    _copy(cursor, table, rows.with_columns(farm_id=history.farm.id))
                continue
        with history.write() as tx:
            tx.upsert(table, rows)


def _copy(cursor: Cursor, table: Table, rows: pl.DataFrame) -> None:
    """With no nulls, every row of PostgreSQL's binary format has one length, so one array holds them all."""
    types = {name: np.dtype(_WIRE_TYPES[str(table.c[name].type)]) for name in rows.columns}
    fields = [field for name, own in types.items() for field in ((f"{name} size", ">i4"), (name, own))]
    packed = np.empty(len(rows), [("count", ">i2"), *fields])
    packed["count"] = len(types)
    for name, own in types.items():
        packed[f"{name} size"], packed[name] = own.itemsize, rows[name].to_numpy()
    with cursor.copy(f"COPY {table.name} ({', '.join(types)}) FROM STDIN (FORMAT BINARY)") as copy:
        for part in (_COPY_START, packed.tobytes(), _COPY_END):
            copy.write(part)


@contextmanager
def without_keys(history: History) -> Iterator[None]:
    """An index is built several times sooner from all its rows than row by row."""
    with history.connect() as connection:
        tables = [] if dialect.is_sqlite(connection) else [schema.readings[kind].name for kind in _KINDS]
        keys = {table: connection.execute(_KEY, {"table": table}).one() for table in tables}
        for table, (name, _) in keys.items():
            connection.execute(text(f"ALTER TABLE {table} DROP CONSTRAINT {name}"))
        yield
        for table, (name, definition) in keys.items():
            connection.execute(text(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}"))
            connection.execute(text(f"ANALYZE {table}"))


@contextmanager
def loading(history: History) -> Iterator[None]:
    """PostgreSQL waits for no disk meanwhile. It is left vacuumed, as weeks of running leave it."""
    with history.connect() as connection:
        if dialect.is_sqlite(connection):
            yield
            return
        for name, value in _WHILE_LOADING.items():
            connection.execute(text(f"ALTER SYSTEM SET {name} = '{value}'"))
        connection.execute(text("SELECT pg_reload_conf()"))
        yield
        for statement in (
            "VACUUM (ANALYZE)",
            "CHECKPOINT",
            "ALTER SYSTEM RESET ALL",
            "SELECT pg_reload_conf()",
        ):
            connection.execute(text(statement))
