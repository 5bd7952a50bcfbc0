"""The only code that knows SQLite from PostgreSQL: connections, bulk writes and long lists."""

import json
import select
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import (
    Connection,
    Dialect,
    Double,
    Engine,
    Select,
    Table,
    Text,
    TypeDecorator,
    bindparam,
    cast,
    create_engine,
    event,
    exc,
    func,
    literal_column,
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
_PG_DOUBLE = np.dtype([("size", ">i4"), ("value", ">f8")])
"""An item of an array as PostgreSQL sends it, after a header of 20 bytes."""
_writers: WeakKeyDictionary[Engine, threading.Lock] = WeakKeyDictionary()


def open_engine(url: str) -> Engine:
    """Connections commit each statement by themselves; `begin` starts a transaction where one is needed."""
    address = make_url(url)
    pool = {"isolation_level": "AUTOCOMMIT", "pool_size": 8, "max_overflow": 32, "hide_parameters": True}
    # The same few connections then do the work, with their prepared statements and their pages.
    pool["pool_use_lifo"] = True
    if address.get_backend_name() != "sqlite":
        psycopg = address.set(drivername="postgresql+psycopg")
        engine = create_engine(
            psycopg, connect_args={"connect_timeout": 3, "cursor_factory": _cursor_class()}, **pool
        )
        # Compiling a read of a herd's weeks took PostgreSQL as long as running it.
        event.listen(engine, "connect", lambda connection, _: connection.execute("SET jit = off"))
        event.listen(engine, "checkout", _refuse_closed)
        return engine
    Path(address.database or "").parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = create_engine(address, connect_args={"timeout": _WAIT_S}, **pool)
    _writers[engine] = threading.Lock()

    @event.listens_for(engine, "connect")
    def tune(connection: Any, _: Any) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32768")

    return engine


def _refuse_closed(connection: Any, *_: Any) -> None:
    """The pool replaces a connection that the server closed while it was idle, as a restart does.

    Such a socket has something to read, which shows without the round trip of `pool_pre_ping`.
    """
    socket = select.poll()
    socket.register(connection.fileno(), select.POLLIN)
    if socket.poll(0):
        raise exc.DisconnectionError("the server closed the connection")


@cache
def _cursor_class() -> type:
    import psycopg

    class Cursor(psycopg.Cursor[Any]):
        def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
            """Rows come in binary, or PostgreSQL would write every number in decimal and every blob in hexadecimal.

            Only text can hold several statements, as `begin` sends them.
            """
            super().execute(query, params, **{"binary": not str(query).startswith("BEGIN"), **options})
            while self.nextset():
                pass
            return self

    return Cursor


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


def begin(connection: Connection, query: str = "") -> Any:
    """Start a transaction; with a query for one value, lock that row and give the value.

    PostgreSQL ends a transaction whose process has stalled or vanished, which frees its farm for another.
    """
    if is_sqlite(connection):
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return connection.exec_driver_sql(query).scalar() if query else None
    # One round trip, since most transactions have few more.
    start = f"BEGIN; SET LOCAL idle_in_transaction_session_timeout = '{_STALL_S}s'"
    result = connection.exec_driver_sql(f"{start}; {query} FOR UPDATE" if query else start)
    return result.scalar() if query else None


def numbers(connection: Connection, query: Select[Any], given: Mapping[str, Any]) -> np.ndarray:
    """`[column, row]` of a query for numbers, with NaN for a null."""
    if is_sqlite(connection):
        with connection.execute(query, given) as result:
            return np.array(result.cursor.fetchall(), np.float64).reshape(-1, len(query.selected_columns)).T
    packed = connection.execute(_by_column(query), given).one()
    return np.array(
        [np.frombuffer(column or b"", _PG_DOUBLE, offset=20 * bool(column))["value"] for column in packed],
        float,
    )


@lru_cache(256)
def _by_column(query: Select[Any]) -> Select[Any]:
    """Each column as one binary array, which spares an object for every value. They share the order of the rows."""
    each = (func.coalesce(cast(column, Double), literal_column("'NaN'")) for column in query.selected_columns)
    return query.with_only_columns(*(func.array_send(func.array_agg(column)) for column in each))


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
