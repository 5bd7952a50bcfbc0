"""The only code that knows SQLite from PostgreSQL: connections, bulk writes and long lists."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import (
    Connection,
    Dialect,
    Engine,
    Table,
    Text,
    TypeDecorator,
    bindparam,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql import ColumnElement
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeEngine

ColumnLists = Mapping[str, Sequence[Any]]
_WAIT_S = 60
_STALL_S = 20
_writers: WeakKeyDictionary[Engine, threading.Lock] = WeakKeyDictionary()


def open_engine(url: str) -> Engine:
    """Connections commit each statement by themselves; `begin` starts a transaction where one is needed."""
    address = make_url(url)
    pool = {"isolation_level": "AUTOCOMMIT", "pool_size": 8, "max_overflow": 32, "hide_parameters": True}
    # The same few connections then do the work, with their prepared statements and their pages.
    pool["pool_use_lifo"] = True
    if address.get_backend_name() != "sqlite":
        psycopg = address.set(drivername="postgresql+psycopg")
        return create_engine(
            psycopg, connect_args={"connect_timeout": 3, "cursor_factory": _binary_cursor}, **pool
        )
    Path(address.database or "").parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = create_engine(address, connect_args={"timeout": _WAIT_S}, **pool)
    _writers[engine] = threading.Lock()

    @event.listens_for(engine, "connect")
    def tune(connection: Any, _: Any) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32768")

    return engine


def _binary_cursor(connection: Any, **options: Any) -> Any:
    """By default PostgreSQL would write every number in decimal, and every blob in hexadecimal."""
    import psycopg

    cursor = psycopg.Cursor(connection, **options)
    cursor.format = psycopg.pq.Format.BINARY
    return cursor


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


@contextmanager
def turn(engine: Engine, write: bool) -> Iterator[None]:
    """SQLite has one writer, and its own wait polls and can miss every gap. So a process's writers queue here."""
    lock = _writers.get(engine) if write else None
    held = lock is not None and lock.acquire(timeout=_WAIT_S)
    try:
        yield
    finally:
        if lock and held:
            lock.release()


def begin(connection: Connection) -> None:
    """PostgreSQL ends a transaction whose process has stalled or vanished, which frees its farm for another."""
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite(connection) else "BEGIN")
    if not is_sqlite(connection):
        connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{_STALL_S}s'")


def among(column: ColumnElement[Any], values: list[Any] | str) -> ColumnElement[bool]:
    """`column IN values`, as one parameter however long the list. A text names a list that is given later."""
    name, given = (values, None) if isinstance(values, str) else (None, values)
    return _Among(column, bindparam(name, given, _List(column.type)))


class _List(TypeDecorator[list[Any]]):
    impl = Text
    cache_ok = True

    def __init__(self, item: TypeEngine[Any]) -> None:
        super().__init__()
        self.item = item

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return Text() if dialect.name == "sqlite" else ARRAY(self.item)

    def process_bind_param(self, value: list[Any] | None, dialect: Dialect) -> Any:
        return json.dumps(value) if dialect.name == "sqlite" else value


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _among_sql(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(part, **options) for part in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"({column} IN (SELECT value FROM json_each({values})))"
    return f"({column} = ANY({values}))"


def upsert(
    connection: Connection, table: Table, columns: ColumnLists, shared: Mapping[str, Any], keep: bool
) -> int:
    """Insert rows with distinct keys, or update them; return how many are new or different.

    `shared` is the same in every row and does not count as a difference. With `keep`, a null leaves the
    stored value as it is.
    """
    statement = _upsert_sql(connection.dialect, table, tuple(columns), tuple(shared), keep)
    if is_sqlite(connection):
        rows = list(zip(*map(repeat, shared.values()), *columns.values(), strict=False))
        return connection.exec_driver_sql(statement, rows).rowcount if rows else 0
    return connection.exec_driver_sql(statement, (*shared.values(), *map(list, columns.values()))).rowcount


def delete_rows(connection: Connection, table: Table, keys: ColumnLists, farm_id: int) -> None:
    """Delete a farm's rows by their keys, in one statement however many there are."""
    if is_sqlite(connection):
        same = " AND ".join(f'"{name}" = ?' for name in ("farm_id", *keys))
        rows = list(zip(repeat(farm_id), *keys.values(), strict=False))
        connection.exec_driver_sql(f"DELETE FROM {table.name} WHERE {same}", rows)
        return
    arrays = ", ".join(f"%b::{table.c[name].type.compile(connection.dialect)}[]" for name in keys)
    names = ", ".join(f'"{name}"' for name in keys)
    statement = (
        f"DELETE FROM {table.name} WHERE farm_id = %s AND ({names}) IN (SELECT * FROM unnest({arrays}))"
    )
    given = [farm_id, *map(list, keys.values())]
    if "time_us" in keys:  # Without a range, every chunk of a hypertable would be searched.
        statement += " AND time_us BETWEEN %s::bigint AND %s::bigint"
        given += [min(keys["time_us"]), max(keys["time_us"])]
    connection.exec_driver_sql(statement, tuple(given))


@lru_cache(1024)
def _upsert_sql(
    dialect: Dialect, table: Table, columns: tuple[str, ...], shared: tuple[str, ...], keep: bool
) -> str:
    names, sqlite = [*shared, *columns], dialect.name == "sqlite"
    keys = [column.name for column in table.primary_key]
    new = {
        name: f'COALESCE(excluded."{name}", t."{name}")' if keep else f'excluded."{name}"'
        for name in names
        if name not in keys
    }
    differs_from = "IS NOT" if sqlite else "IS DISTINCT FROM"
    differs = " OR ".join(
        f'{value} {differs_from} t."{name}"' for name, value in new.items() if name in columns
    )
    updates = ", ".join(f'"{name}" = {value}' for name, value in new.items())
    action = f"DO UPDATE SET {updates} WHERE {differs}" if differs else "DO NOTHING"
    if sqlite:
        rows = f"VALUES ({', '.join('?' * len(names))})"
    else:
        types = {name: table.c[name].type.compile(dialect) for name in names}
        constants = "".join(f"%s::{types[name]}, " for name in shared)
        rows = f"SELECT {constants}* FROM unnest({', '.join(f'%b::{types[name]}[]' for name in columns)})"
    quoted = ", ".join(f'"{name}"' for name in names)
    return f"INSERT INTO {table.name} AS t ({quoted}) {rows} ON CONFLICT ({', '.join(keys)}) {action}"
