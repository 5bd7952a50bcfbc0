"""The change log: who changed what, and when."""

import getpass
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import BigInteger, Boolean, Connection, Index, Table, Text, func, select

from herdline.domain.access import Caller
from herdline.domain.farm import Farm
from herdline.history import dialect
from herdline.history.schema import api_keys, key, metadata, required

table = Table(
    "changes",
    metadata,
    key("tenant", Text),
    key("sequence", BigInteger),
    required("made_us", BigInteger),
    *(required(name, Text) for name in ("farm", "author", "author_id", "topic", "method", "what")),
    required("finished", Boolean),
    Index("changes_farm", "tenant", "farm", "sequence"),
)


@dataclass(frozen=True)
class Change:
    made_us: int
    farm: str
    """Empty for a change to the tenant."""
    author: str
    author_id: str
    topic: str
    method: str
    what: str
    finished: bool


def add(connection: Connection, tenant: str, change: Change) -> int:
    """Return its sequence number."""
    last = select(func.coalesce(func.max(table.c.sequence), 0)).where(table.c.tenant == tenant)
    while True:  # Another gateway may take the number first.
        sequence = connection.execute(last).scalar_one() + 1
        row = {"tenant": [tenant], "sequence": [sequence]}
        if dialect.upsert(connection, table, row, asdict(change), keep=False):
            return sequence


def finish(connection: Connection, tenant: str, sequence: int, what: str) -> None:
    """With no words, nothing was changed, and the entry goes."""
    own = table.c.tenant == tenant, table.c.sequence == sequence
    statement = table.update().values(what=what, finished=True) if what else table.delete()
    connection.execute(statement.where(*own))


def newest(
    connection: Connection, tenant: str, count: int, before: int, *conditions: Any
) -> dict[int, Change]:
    """By sequence number, the newest first. With `before`, only those older than that number."""
    query = select(table).where(table.c.tenant == tenant, *conditions).order_by(table.c.sequence.desc())
    if before:
        query = query.where(table.c.sequence < before)
    return {row.sequence: Change(*row[2:]) for row in connection.execute(query.limit(count))}


def forget_farm(connection: Connection, farm: Farm) -> None:
    connection.execute(table.delete().where(table.c.tenant == farm.tenant, table.c.farm == farm.name))


def author(connection: Connection, caller: Caller | None) -> str:
    """The name of the person or the key, or the user who ran the command."""
    if caller and caller.person:
        return caller.person.name
    if caller and caller.key_id:
        name = connection.scalar(select(api_keys.c.name).where(api_keys.c.id == caller.key_id))
        return f"key {name or caller.key_id}"
    try:
        return f"{getpass.getuser()} (command line)"
    except (KeyError, OSError):  # A container may run under a user id that has no name.
        return "the command line"
