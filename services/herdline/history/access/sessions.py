"""Logins to the pages. A session holds a key's id, never the key, and only a hash of its own token."""

import hashlib
import secrets

from sqlalchemy import BigInteger, Table, Text, select

from herdline.domain.time import DAY_US
from herdline.history.database import History
from herdline.history.schema import key, metadata, required

LIFETIME_US = 14 * DAY_US

sessions = Table(
    "sessions",
    metadata,
    key("token_sha256", Text),
    required("key_id", Text),
    required("expires_us", BigInteger),
)


def new_token() -> str:
    return secrets.token_urlsafe(32)


def begin(history: History, key_id: str) -> str:
    token, now_us = new_token(), history.clock()
    row = {"token_sha256": _hash(token), "key_id": key_id, "expires_us": now_us + LIFETIME_US}
    with history.connect(write=True) as connection:
        connection.execute(sessions.delete().where(sessions.c.expires_us <= now_us))
        connection.execute(sessions.insert(), row)
    return token


def key_id_of(history: History, token: str) -> str | None:
    live = sessions.c.token_sha256 == _hash(token), sessions.c.expires_us > history.clock()
    with history.connect() as connection:
        return connection.scalar(select(sessions.c.key_id).where(*live))


def end(history: History, token: str) -> None:
    with history.connect(write=True) as connection:
        connection.execute(sessions.delete().where(sessions.c.token_sha256 == _hash(token)))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
