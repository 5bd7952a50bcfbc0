"""Feast's SQLite layout: a table for each view, with a row for each feature of each entity."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from herdline.domain.errors import UnavailableError
from herdline.domain.time import from_us
from herdline.feature_store.encoding import DOUBLE, DOUBLE_TAG, Cell, Rows, Type
from herdline.feature_store.layout import PROJECT, WINDOWS
from herdline.features.views import VIEWS

_TABLE = """
CREATE TABLE IF NOT EXISTS {0} (
    entity_key BLOB, feature_name TEXT, value BLOB, value_text TEXT, vector_value BLOB,
    event_ts timestamp, created_ts timestamp, PRIMARY KEY(entity_key, feature_name)
);
CREATE INDEX IF NOT EXISTS {0}_ek ON {0} (entity_key);
"""
_UPSERT = """
INSERT INTO {} (entity_key, feature_name, value, value_text, event_ts) VALUES (?, ?, ?, ?, ?)
ON CONFLICT (entity_key, feature_name) DO UPDATE
SET value = excluded.value, value_text = excluded.value_text, event_ts = excluded.event_ts
"""


class SqliteRows:
    """One connection writes and another reads, so that a read waits for no write."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._writer, self._reader = _Connection(path), _Connection(path)
        with self._writer.use() as db:
            tables = "".join(_TABLE.format(f"{PROJECT}_{view}") for view in (*VIEWS, WINDOWS))
            db.executescript(f"PRAGMA journal_mode=WAL; {tables}")

    def write(self, parts: Sequence[Rows]) -> None:
        with self._writer.use() as db, db:
            for rows in parts:
                db.executemany(_UPSERT.format(f"{PROJECT}_{rows.view}"), _records(rows))

    def read(self, view: str, keys: list[bytes], names: tuple[str, ...]) -> list[list[Cell]]:
        places = ", ".join("?" * len(names))
        query = f"SELECT feature_name, value FROM {PROJECT}_{view} WHERE entity_key = ? AND feature_name IN ({places})"
        with self._reader.use() as db:
            return [list(map(dict(db.execute(query, (key, *names))).get, names)) for key in keys]

    def delete(self, view: str, keys: list[bytes]) -> None:
        with self._writer.use() as db, db:
            db.executemany(f"DELETE FROM {PROJECT}_{view} WHERE entity_key = ?", zip(keys))

    def drop(self, view: str, keys: list[bytes], names: tuple[str, ...]) -> None:
        statement = f"DELETE FROM {PROJECT}_{view} WHERE entity_key = ? AND feature_name = ?"
        with self._writer.use() as db, db:
            db.executemany(statement, product(keys, names))

    def if_lost(self, make_due: Callable[[], None]) -> None:
        """A write to the file is durable."""


class _Connection:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._db: sqlite3.Connection | None = None

    @contextmanager
    def use(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._db = self._db or sqlite3.connect(self._path, 60, check_same_thread=False)
                yield self._db
        except sqlite3.OperationalError as error:
            raise UnavailableError(f"the feature store is unavailable: {error}") from error


def _records(rows: Rows) -> Iterator[tuple[Any, ...]]:
    # Feast stores a UTC time as if it were the machine's local one, and reads it back the same way.
    seconds = {us: int(from_us(us).replace(tzinfo=None).timestamp()) for us in set(rows.stamps_us)}
    stamps = [seconds[us] for us in rows.stamps_us]
    for name, (kind, values) in rows.columns.items():
        as_text = kind in (Type.STRING, Type.INT64)
        for key, cell, value, stamp in zip(rows.keys, kind.cells(values), values, stamps, strict=True):
            yield key, name, cell, str(value) if as_text else None, stamp
    packed = np.empty(rows.numbers.shape, DOUBLE)
    packed["tag"], packed["value"] = DOUBLE_TAG, rows.numbers
    for key, cells, numbers, stamp in zip(rows.keys, packed.view("V9"), rows.numbers, stamps, strict=False):
        for name, cell, number in zip(rows.number_names, cells.tolist(), numbers.tolist(), strict=True):
            yield (key, name, cell, str(number), stamp) if number == number else (key, name, b"", None, stamp)
