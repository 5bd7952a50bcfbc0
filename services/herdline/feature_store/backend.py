"""Feast's online stores, called directly: `push` would reload the registry and build a data frame each time."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from typing import Any

from feast import RepoConfig
from feast.infra.key_encoding_utils import serialize_entity_key
from feast.protos.feast.types.EntityKey_pb2 import EntityKey
from feast.protos.feast.types.Value_pb2 import Value

from herdline.domain.errors import UnavailableError
from herdline.feature_store.definitions import definitions
from herdline.feature_store.layout import PROJECT, WINDOWS, feast_dir
from herdline.features.views import VIEWS
from herdline.runtime.settings import Settings

_KEY_VERSION = 3
_KEYS_PER_DELETE = 1000

Row = dict[str, Any]
"""Feast values by feature name."""


class Backend:
    value = Value

    def __init__(self, settings: Settings) -> None:
        folder = feast_dir(settings.data_dir)
        self._views = definitions(settings.data_dir)
        self._reader: sqlite3.Connection | None = None
        self._reading = threading.Lock()
        self._lock: AbstractContextManager[Any]
        self._failures: tuple[type[Exception], ...]
        if settings.redis_url:
            # Without skip_dedup, Redis would drop a correction to the step that it already holds.
            online: dict[str, Any] = {"type": "redis", "skip_dedup": True}
        else:
            online = {"type": "sqlite", "path": str(folder / "online.db")}
        self._config = RepoConfig(
            project=PROJECT,
            provider="local",
            registry=str(folder / "registry.db"),
            online_store=online,
            entity_key_serialization_version=_KEY_VERSION,
        )
        if settings.redis_url:
            self._open_redis(settings.redis_url.get_secret_value())
        else:
            folder.mkdir(parents=True, exist_ok=True)
            self._open_sqlite()

    def write(
        self, view: str, columns: list[str], rows: Sequence[tuple[Sequence[str], Row, datetime]]
    ) -> None:
        data = [(_key(columns, key), row, stamp, None) for key, row, stamp in rows]
        with self._guard():
            self._store.online_write_batch(self._config, self._views[view], data, None)

    def read(
        self, view: str, columns: list[str], keys: Sequence[Sequence[str]], names: list[str]
    ) -> list[Row | None]:
        if self._reader:
            return self._read_sqlite(self._reader, view, _packed(columns, keys), names)
        entities = [_key(columns, key) for key in keys]
        with self._guard():
            found = self._store.online_read(self._config, self._views[view], entities, list(names))
        # Redis answers for a missing row with empty values, stamped 1970.
        return [row if stamp and stamp.timestamp() else None for stamp, row in found]

    def _read_sqlite(
        self, reader: sqlite3.Connection, view: str, keys: list[bytes], names: list[str]
    ) -> list[Row | None]:
        """Feast would decode every feature of a row, and a time for each, and wait for any write."""
        places = ", ".join("?" * len(names))
        query = f"SELECT feature_name, value FROM {PROJECT}_{view} WHERE entity_key = ? AND feature_name IN ({places})"
        with self._guard(self._reading):
            found = [reader.execute(query, (key, *names)).fetchall() for key in keys]
        return [{name: Value.FromString(value) for name, value in row} or None for row in found]

    def delete(self, view: str, columns: list[str], keys: Sequence[Sequence[str]]) -> None:
        """Feast has no delete by entity, so this knows how each store lays out its rows."""
        for first in range(0, len(keys), _KEYS_PER_DELETE):
            packed = _packed(columns, keys[first : first + _KEYS_PER_DELETE])
            with self._guard():
                if not self._reader:
                    self._store._client.unlink(*(key + PROJECT.encode() for key in packed))
                else:
                    with self._store._get_conn(self._config) as connection:
                        statement = f"DELETE FROM {PROJECT}_{view} WHERE entity_key = ?"
                        connection.executemany(statement, zip(packed))

    @contextmanager
    def _guard(self, lock: AbstractContextManager[Any] | None = None) -> Iterator[None]:
        try:
            with lock or self._lock:
                yield
        except self._failures as error:
            raise UnavailableError(f"the feature store is unavailable: {error}") from error

    def _open_redis(self, url: str) -> None:
        import redis
        from feast.infra.online_stores.redis import RedisOnlineStore

        self._store = RedisOnlineStore()
        # Feast's own connection string cannot hold every password, and sets no time limits.
        self._store._client = redis.Redis.from_url(
            url, socket_timeout=2, socket_connect_timeout=1, retry=None
        )
        self._lock, self._failures = nullcontext(), (redis.RedisError,)

    def _open_sqlite(self) -> None:
        from feast.infra.online_stores.sqlite import SqliteOnlineStore

        self._store = SqliteOnlineStore()
        # It shares one connection among all threads, with no lock of its own.
        self._lock, self._failures = threading.Lock(), (sqlite3.OperationalError,)
        with self._guard():
            self._store._get_conn(self._config).executescript(
                "PRAGMA busy_timeout=60000; PRAGMA journal_mode=WAL"
            )
            self._store.update(
                self._config, [], [self._views[name] for name in (*VIEWS, WINDOWS)], [], [], True
            )
            self._reader = sqlite3.connect(self._config.online_store.path, 60, check_same_thread=False)


def _key(columns: list[str], key: Sequence[str]) -> Any:
    return EntityKey(
        join_keys=columns, entity_values=[Value(string_val=part) for part in key[: len(columns)]]
    )


def _packed(columns: list[str], keys: Sequence[Sequence[str]]) -> list[bytes]:
    return [serialize_entity_key(_key(columns, key), _KEY_VERSION) for key in keys]
