"""What waits to be sent on each of a person's channels, and how the last attempt went."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BigInteger, Column, Index, Integer, Table, Text, select
from sqlalchemy.sql import ColumnElement

from herdline.domain.notifications import Why
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.schema import farm_table, key, required

queues = farm_table(
    "notification_queues",
    key("person_id", Text),
    key("channel_id", Integer),
    *(required(name, BigInteger) for name in ("busy_until_us", "delivered_us", "tested_us")),
    required("failures", Integer),
    required("last_error", Text),
    Column("next_us", BigInteger),
    Index("notification_queues_next", "next_us"),
)
"""A queue is looked at from `next_us` on, unless a worker has it or it rests after a failure: `busy_until_us`."""

waiting = farm_table(
    "notifications",
    key("person_id", Text),
    key("channel_id", Integer),
    key("alert_id", Integer),
    required("why", Text),
    required("sequence", BigInteger),
)
"""A row goes once it is delivered, or no longer worth telling. The morning list has `alert_id` 0."""


@dataclass(frozen=True)
class Status:
    busy_until_us: int = 0
    delivered_us: int = 0
    tested_us: int = 0
    failures: int = 0
    last_error: str = ""
    next_us: int | None = None


@dataclass(frozen=True)
class Waiting:
    alert_id: int
    why: Why
    sequence: int


@dataclass(frozen=True)
class Queue:
    """One channel of one person."""

    person_id: str
    channel_id: int

    def rows(self, table: Table) -> ColumnElement[bool]:
        return (table.c.person_id == self.person_id) & (table.c.channel_id == self.channel_id)

    def status(self, tx: Tx) -> Status:
        row = tx.run(tx.select(queues, *vars(Status())).where(self.rows(queues))).first()
        return Status(*row) if row else Status()

    def set_status(self, tx: Tx, **changed: Any) -> None:
        if not tx.run(tx.update(queues).where(self.rows(queues)).values(changed)).rowcount:
            tx.insert(queues, **vars(self), **vars(Status(**changed)))

    def add(self, tx: Tx, reasons: Mapping[int, Why]) -> None:
        """By alert. An alert waits only once, for its newest reason."""
        first = tx.next_sequence(len(reasons))
        rows = {"alert_id": list(reasons), "why": [why.value for why in reasons.values()]}
        tx.upsert(waiting, rows | {"sequence": list(range(first, first + len(reasons)))}, False, **vars(self))
        self.set_status(tx, next_us=tx.now_us)

    def read(self, tx: Tx) -> list[Waiting]:
        rows = tx.tuples(tx.select(waiting, "alert_id", "why", "sequence").where(self.rows(waiting)))
        return [Waiting(alert_id, Why(why), sequence) for alert_id, why, sequence in rows]

    def remove(self, tx: Tx, done: Collection[Waiting]) -> None:
        """By sequence, so that an alert which was added again since it was read stays."""
        if done:
            sequences = tx.among(waiting.c.sequence, [item.sequence for item in done])
            tx.run(tx.delete(waiting).where(self.rows(waiting), sequences))

    def delete(self, tx: Tx) -> None:
        for table in (waiting, queues):
            tx.run(tx.delete(table).where(self.rows(table)))


def due(history: History) -> list[tuple[FarmHistory, Queue]]:
    """The longest waiting first."""
    c, now_us = queues.c, history.clock()
    query = select(c.farm_id, c.person_id, c.channel_id).where(c.next_us <= now_us, c.busy_until_us <= now_us)
    with history.connect() as connection:
        rows = connection.execute(query.order_by(c.next_us)).all()
    return [(history.farm(farm_id), Queue(person_id, channel_id)) for farm_id, person_id, channel_id in rows]


def wake(tx: Tx, person_id: str) -> None:
    """Have her queues looked at again, as when her quiet hours change."""
    held = tx.update(queues).where(queues.c.person_id == person_id, queues.c.next_us.is_not(None))
    tx.run(held.values(next_us=tx.now_us))
