"""Feast's Redis layout: a hash for each entity, with a field for each feature of each of its views."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import Any

import mmh3
import numpy as np
import redis
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.domain.errors import UnavailableError
from herdline.feature_store.encoding import DOUBLE, DOUBLE_TAG, Cell, Rows
from herdline.feature_store.layout import PROJECT
from herdline.features.measures import Floats

_COMMANDS_PER_TRIP = 500
_PROJECT = PROJECT.encode()
_WHOLE = f"{PROJECT}:whole"
# A field and its value as two of the protocol's bulk strings: `$4 FIELD $9 VALUE`, or `$4 FIELD $0` for a gap.
_PAIR = np.dtype([("field", "S11"), ("size", "S3"), ("cell", DOUBLE), ("end", "S2")])


class RedisRows:
    """Commands are framed here, with NumPy, as redis-py's own commands visit every value in Python.

    With those, an hourly report would cost about 45% more CPU from its storing to its features being in Redis, and
    `GetFeatures` for 100 animals 20% more.
    """

    def __init__(self, url: str) -> None:
        self._pool = redis.ConnectionPool.from_url(
            url, socket_timeout=2, socket_connect_timeout=1, retry=None
        )

    def write(self, parts: Sequence[Rows]) -> None:
        """Unlike Feast's default, this does not skip a row whose stamp is no newer: it may be a correction."""
        self._run(chain.from_iterable(map(_hset_commands, parts)))

    def read(self, view: str, keys: list[bytes], names: tuple[str, ...]) -> list[list[Cell]]:
        start, fields = b"*%d\r\n$5\r\nHMGET\r\n" % (2 + len(names)), _fields(view, names)
        return self._run(start + _bulk(key + _PROJECT) + fields for key in keys)

    def delete(self, view: str, keys: list[bytes]) -> None:
        """The entities go, with their rows of every view."""
        self._run(b"*2\r\n$6\r\nUNLINK\r\n" + _bulk(key + _PROJECT) for key in keys)

    def drop(self, view: str, keys: list[bytes], names: tuple[str, ...]) -> None:
        start, fields = b"*%d\r\n$4\r\nHDEL\r\n" % (2 + len(names)), _fields(view, names)
        self._run(start + _bulk(key + _PROJECT) + fields for key in keys)

    def if_lost(self, make_due: Callable[[], None]) -> None:
        """A key names the run of Redis that has every row. A wipe removes it; a snapshot or a replica, which
        may lack the newest rows, names another run."""
        try:
            client: Any = redis.Redis(connection_pool=self._pool)
            try:
                run = client.info("server").get("run_id", "")
            except redis.ResponseError:  # Some hosts forbid INFO.
                run = ""
            if client.get(_WHOLE) != (whole := f"in run {run}".encode()):
                # In two steps, so that neither a crash nor another wipe meanwhile goes unnoticed.
                client.set(_WHOLE, "not yet")
                make_due()
                client.set(_WHOLE, whole, xx=True)
        except redis.RedisError as error:
            raise _unavailable(error) from error

    def _run(self, commands: Iterator[bytes]) -> list[Any]:
        replies = []
        try:
            while some := list(islice(commands, _COMMANDS_PER_TRIP)):
                replies += self._trip(some)
        except redis.RedisError as error:
            raise _unavailable(error) from error
        return replies

    def _trip(self, commands: list[bytes]) -> list[Any]:
        connection = self._pool.get_connection()
        try:
            connection.send_packed_command([b"".join(commands)])
            return [connection.read_response() for _ in commands]
        except BaseException:
            # Replies that are still to come would be taken for the next caller's.
            connection.disconnect()
            raise
        finally:
            self._pool.release(connection)


def _hset_commands(rows: Rows) -> Iterator[bytes]:
    view = rows.view
    start = b"*%d\r\n$4\r\nHSET\r\n" % (4 + 2 * (len(rows.columns) + len(rows.number_names)))
    stamps = {us: _bulk(f"_ts:{view}".encode()) + _bulk(_stamp(us)) for us in set(rows.stamps_us)}
    parts: list[Iterable[bytes]] = [
        repeat(start),
        (_bulk(key + _PROJECT) for key in rows.keys),
        map(stamps.__getitem__, rows.stamps_us),
    ]
    for name, (kind, values) in rows.columns.items():
        parts += [repeat(_fields(view, (name,))), map(_bulk, kind.cells(values))]
    if rows.number_names:
        parts.append(_pairs(view, rows.number_names, rows.numbers))
    return map(b"".join, zip(*parts, strict=False))


def _unavailable(error: redis.RedisError) -> UnavailableError:
    return UnavailableError(f"the feature store is unavailable: {error}")


def _bulk(value: bytes) -> bytes:
    return b"$%d\r\n%b\r\n" % (len(value), value)


def _stamp(time_us: int) -> bytes:
    stamp = Timestamp()
    stamp.FromMicroseconds(time_us)
    return stamp.SerializeToString()


@lru_cache(1024)
def _fields(view: str, names: tuple[str, ...]) -> bytes:
    return b"".join(_bulk(mmh3.hash(f"{view}:{name}", signed=False).to_bytes(4, "little")) for name in names)


@lru_cache(256)
def _blank_pairs(view: str, names: tuple[str, ...]) -> np.ndarray:
    pairs = [(_fields(view, (name,)) + b"$", b"9\r\n", (DOUBLE_TAG, 0), b"\r\n") for name in names]
    return np.array(pairs, _PAIR).view(np.uint8)


def _pairs(view: str, names: tuple[str, ...], numbers: Floats) -> Iterator[bytes]:
    """Each row's fields and values."""
    cell_at = _PAIR.itemsize - DOUBLE.itemsize - 2
    for first in range(0, len(numbers), _COMMANDS_PER_TRIP):
        some = numbers[first : first + _COMMANDS_PER_TRIP]
        framed, gaps = np.tile(_blank_pairs(view, names), len(some)), np.isnan(some)
        pairs = framed.view(_PAIR).reshape(some.shape)
        pairs["cell"]["value"] = some
        if gaps.any():
            pairs["size"][gaps] = b"0\r\n"
            kept = np.ones((*some.shape, _PAIR.itemsize), bool)
            kept[gaps, cell_at:-2] = False
            framed = framed[kept.ravel()]
        ends = np.cumsum(len(names) * _PAIR.itemsize - gaps.sum(axis=1) * DOUBLE.itemsize).tolist()
        text = framed.tobytes()
        yield from (text[start:end] for start, end in zip([0, *ends], ends, strict=False))
