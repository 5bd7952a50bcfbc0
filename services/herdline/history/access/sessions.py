"""Logins to the pages. A session holds a person's or a key's id, and only a hash of its own token."""

from sqlalchemy import BigInteger, Column, Connection, Table, Text, bindparam, select

from herdline.domain.access import Caller
from herdline.domain.errors import UnauthenticatedError
from herdline.domain.time import DAY_US
from herdline.history.access import keys, people
from herdline.history.access.secret_tokens import digest, new_token
from herdline.history.access.tenants import tenant_limits
from herdline.history.database import History
from herdline.history.schema import key, metadata, required

LIFETIME_US = 14 * DAY_US

sessions = Table(
    "sessions",
    metadata,
    key("token_sha256", Text),
    required("key_id", Text),
    required("expires_us", BigInteger),
    Column("person_id", Text, nullable=False, server_default=""),
)

_WITH_PERSON = (
    select(sessions.c.key_id, people.table, tenant_limits.c.limits)
    .select_from(sessions)
    .outerjoin(people.table, (people.table.c.id == sessions.c.person_id) & people.PRESENT)
    .outerjoin(tenant_limits, tenant_limits.c.tenant == people.table.c.tenant)
    .where(sessions.c.token_sha256 == bindparam("token"), sessions.c.expires_us > bindparam("now_us"))
)


def begin(history: History, key_id: str = "", person_id: str = "") -> str:
    token, now_us = new_token(), history.clock()
    row = {"key_id": key_id, "person_id": person_id, "expires_us": now_us + LIFETIME_US}
    with history.connect(write=True) as connection:
        connection.execute(sessions.delete().where(sessions.c.expires_us <= now_us))
        connection.execute(sessions.insert(), {"token_sha256": digest(token), **row})
    return token


def caller_of(history: History, token: str) -> Caller:
    """Asked of the database each time, so that a change of rights holds at once in every process."""
    with history.connect() as connection:
        row = connection.execute(_WITH_PERSON, {"token": digest(token), "now_us": history.clock()}).first()
    if row and row.key_id:
        return keys.rights_of(history, row.key_id)
    if row and row.id:
        return people.as_person(row).as_caller(row.limits)
    raise UnauthenticatedError("log in first")


def end(history: History, token: str) -> None:
    with history.connect(write=True) as connection:
        connection.execute(sessions.delete().where(sessions.c.token_sha256 == digest(token)))


def end_all(connection: Connection, person_id: str) -> None:
    connection.execute(sessions.delete().where(sessions.c.person_id == person_id))
