"""The record of corrections: who changed or took back what, and when. Rows are only ever added."""

import getpass
from dataclasses import dataclass

from sqlalchemy import BigInteger, Text, select

from herdline.domain.access import Caller
from herdline.history.farm_history import Tx
from herdline.history.schema import api_keys, farm_table, key, required

table = farm_table(
    "corrections",
    key("sequence", BigInteger),
    required("made_us", BigInteger),
    required("author", Text),
    required("what", Text),
)


@dataclass(frozen=True)
class Correction:
    sequence: int
    made_us: int
    author: str
    what: str


def record(tx: Tx, caller: Caller, what: str) -> None:
    """Call this in the transaction that makes the change, with words such as "deleted barn east"."""
    tx.insert(table, sequence=tx.next_sequence(), made_us=tx.now_us, author=author(tx, caller), what=what)


def newest(tx: Tx, count: int, before: int = 0) -> list[Correction]:
    """The newest first; with `before`, only those older than that sequence number."""
    query = tx.select(table, "sequence", "made_us", "author", "what").order_by(table.c.sequence.desc())
    if before:
        query = query.where(table.c.sequence < before)
    return [Correction(*row) for row in tx.tuples(query.limit(count))]


def author(tx: Tx, caller: Caller | None) -> str:
    """The name of the person or the key, or the user who ran the command."""
    if caller and caller.person:
        return caller.person.name
    if caller and caller.key_id:
        name = tx.run(select(api_keys.c.name).where(api_keys.c.id == caller.key_id)).scalar()
        return f"key {name or caller.key_id}"
    try:
        return f"{getpass.getuser()} (command line)"
    except (KeyError, OSError):  # A container may run under a user id that has no name.
        return "the command line"
