"""The only code that knows SQLite from PostgreSQL: connections, bulk writes and long lists."""

import json
from collections.abc import Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Connection,
    Engine,
    Table,
    any_,
    bindparam,
    create_engine,
    event,
    func,
    make_url,
    select,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.sql import ColumnElement

ColumnLists = Mapping[str, Sequence[Any]]


def open_engine(url: str) -> Engine:
    """Connections commit each statement by themselves; `begin` starts a transaction where one is needed."""
    address = make_url(url)
    pool = {"isolation_level": "AUTOCOMMIT", "pool_size": 8, "max_overflow": 32, "hide_parameters": True}
    if address.get_backend_name() != "sqlite":
        psycopg = address.set(drivername="postgresql+psycopg")
        return create_engine(psycopg, connect_args={"connect_timeout": 3}, **pool)
    Path(address.database or "").parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = create_engine(address, connect_args={"timeout": 60}, **pool)

    @event.listens_for(engine, "connect")
    def tune(connection: Any, _: Any) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32768")

    return engine


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def begin(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite(connection) else "BEGIN")


def among(connection: Connection, column: ColumnElement[Any], values: list[Any]) -> ColumnElement[bool]:
    """`column IN values`, as one parameter however long the list."""
    if is_sqlite(connection):
        return column.in_(select(func.json_each(json.dumps(values)).table_valued("value")))
    return column == any_(bindparam(None, values, ARRAY(column.type)))


def upsert(
    connection: Connection, table: Table, columns: ColumnLists, shared: Mapping[str, Any], keep: bool
) -> int:
    """Insert rows with distinct keys, or update them; return how many are new or different.

    `shared` is the same in every row and does not count as a difference. With `keep`, a null leaves the
    stored value as it is.
    """
    names = [*shared, *columns]
    keys = [column.name for column in table.primary_key]
    new = {
        name: f'COALESCE(excluded."{name}", t."{name}")' if keep else f'excluded."{name}"'
        for name in names
        if name not in keys
    }
    differs_from = "IS NOT" if is_sqlite(connection) else "IS DISTINCT FROM"
    differs = " OR ".join(
        f'{value} {differs_from} t."{name}"' for name, value in new.items() if name in columns
    )
    updates = ", ".join(f'"{name}" = {value}' for name, value in new.items())
    action = f"DO UPDATE SET {updates} WHERE {differs}" if differs else "DO NOTHING"
    quoted = ", ".join(f'"{name}"' for name in names)
    statement = f"INSERT INTO {table.name} AS t ({quoted}) {{}} ON CONFLICT ({', '.join(keys)}) {action}"
    if is_sqlite(connection):
        rows = list(zip(*map(repeat, shared.values()), *columns.values(), strict=False))
        values = f"VALUES ({', '.join('?' * len(names))})"
        return connection.exec_driver_sql(statement.format(values), rows).rowcount if rows else 0
    types = {name: table.c[name].type.compile(connection.dialect) for name in names}
    constants = "".join(f"%s::{types[name]}, " for name in shared)
    arrays = ", ".join(f"%b::{types[name]}[]" for name in columns)
    parameters = (*shared.values(), *map(list, columns.values()))
    return connection.exec_driver_sql(
        statement.format(f"SELECT {constants}* FROM unnest({arrays})"), parameters
    ).rowcount
