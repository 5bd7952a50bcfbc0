"""Alert events, and who has yet to receive them: the tenant's topic and the farm's webhooks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, Text, func, select, text

from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.operations.stored_secrets import encrypted
from herdline.history.schema import farm_table, key, required
from herdline.v1.alerts_pb2 import AlertEvent

_UNSENT = text("sent_us IS NULL")

events = farm_table(
    "alert_events",
    key("sequence", BigInteger),
    required("time_us", BigInteger),
    required("message", LargeBinary),
    Column("sent_us", BigInteger),
    Index("alert_events_unsent", "farm_id", sqlite_where=_UNSENT, postgresql_where=_UNSENT),
    Index("alert_events_time", "farm_id", "time_us"),
    blobs=True,
)

webhooks = farm_table(
    "webhooks",
    key("id", Integer),
    required("url", Text),
    encrypted("secret"),
    required("created_us", BigInteger),
    required("busy_until_us", BigInteger),
    required("last_error", Text),
    Column("delivered_us", BigInteger),
)

deliveries = farm_table(
    "webhook_deliveries",
    key("webhook_id", Integer),
    key("sequence", BigInteger),
    required("attempts", Integer),
    required("error", Text),
    Column("tried_us", BigInteger),
    Column("next_us", BigInteger),
    Index("webhook_deliveries_next", "next_us"),
)
"""A row goes once it is delivered. One that was given up on has no `next_us`."""


@dataclass(frozen=True)
class Delivery:
    event: AlertEvent
    attempts: int


def add(tx: Tx, new: Sequence[AlertEvent]) -> None:
    if not new:
        return
    sequences = [event.sequence for event in new]
    messages = [event.SerializeToString() for event in new]
    tx.upsert(events, {"sequence": sequences, "message": messages}, time_us=tx.now_us)
    for (webhook_id,) in tx.tuples(tx.select(webhooks, "id")):
        first = {"webhook_id": webhook_id, "attempts": 0, "error": "", "next_us": tx.now_us}
        tx.upsert(deliveries, {"sequence": sequences}, False, **first)


def expire_events(farm: FarmHistory, before_us: int) -> Iterator[int]:
    """Those that neither the topic nor a webhook still waits for; see `history.retention`."""
    c, owed = events.c, deliveries.c
    old = (c.time_us < before_us) & c.sent_us.is_not(None)
    with farm.write() as tx:
        sequences = tx.select(events, "sequence").where(old)
        tx.run(tx.delete(deliveries).where(owed.next_us.is_(None), owed.sequence.in_(sequences)))
        done = c.sequence.not_in(tx.select(deliveries, "sequence"))
        removed = tx.run(tx.delete(events).where(old, done)).rowcount
    yield removed


def newest(tx: Tx) -> int:
    return tx.run(tx.select(events, func.max(events.c.sequence))).scalar() or 0


def after(tx: Tx, sequence: int, limit: int) -> list[AlertEvent]:
    query = tx.select(events, "message").where(events.c.sequence > sequence)
    return [AlertEvent.FromString(m) for (m,) in tx.tuples(query.order_by("sequence").limit(limit))]


def farms_with_unsent(history: History) -> list[FarmHistory]:
    with history.connect() as connection:
        ids = connection.scalars(select(events.c.farm_id).where(events.c.sent_us.is_(None)).distinct()).all()
    return [history.farm(farm_id) for farm_id in ids]


def unsent(tx: Tx, limit: int) -> dict[int, bytes]:
    """What the tenant's topic has yet to get, by sequence."""
    query = tx.select(events, "sequence", "message").where(events.c.sent_us.is_(None))
    return dict(tx.tuples(query.order_by("sequence").limit(limit)))


def mark_sent(tx: Tx, sequences: Sequence[int]) -> None:
    tx.run(tx.update(events).where(tx.among(events.c.sequence, sequences)).values(sent_us=tx.now_us))


def due_webhooks(history: History) -> list[tuple[FarmHistory, int]]:
    """Those with a delivery due that no worker has claimed, the longest waiting first."""
    c, hook, now_us = deliveries.c, webhooks.c, history.clock()
    joined = deliveries.join(webhooks, (hook.farm_id == c.farm_id) & (hook.id == c.webhook_id))
    query = select(c.farm_id, c.webhook_id).select_from(joined)
    query = query.where(c.next_us <= now_us, hook.busy_until_us <= now_us).group_by(c.farm_id, c.webhook_id)
    with history.connect() as connection:
        rows = connection.execute(query.order_by(func.min(c.next_us))).all()
    return [(history.farm(farm_id), webhook_id) for farm_id, webhook_id in rows]


def claim(tx: Tx, webhook_id: int, until_us: int) -> tuple[str, str] | None:
    """Keep other workers off a webhook until a time; give its URL and encrypted secret, unless another has it."""
    c = webhooks.c
    query = tx.update(webhooks).where(c.id == webhook_id, c.busy_until_us <= tx.now_us)
    row = tx.run(query.values(busy_until_us=until_us).returning(c.url, c.secret)).first()
    return (row.url, row.secret) if row else None


def release(tx: Tx, webhook_id: int, at_us: int) -> None:
    tx.run(tx.update(webhooks).where(webhooks.c.id == webhook_id).values(busy_until_us=at_us))


def due(tx: Tx, webhook_id: int, limit: int) -> list[Delivery]:
    c = deliveries.c
    query = tx.select(deliveries, events.c.message, "attempts").where(
        c.webhook_id == webhook_id,
        c.next_us <= tx.now_us,
        events.c.farm_id == c.farm_id,
        events.c.sequence == c.sequence,
    )
    rows = tx.tuples(query.order_by(c.sequence).limit(limit))
    return [Delivery(AlertEvent.FromString(message), attempts) for message, attempts in rows]


def settle(tx: Tx, webhook_id: int, sequence: int, error: str, next_us: int | None) -> None:
    """Record an attempt. With no error it got through; with no `next_us` it is given up on."""
    c = deliveries.c
    row = (c.webhook_id == webhook_id) & (c.sequence == sequence)
    failed = {"attempts": c.attempts + 1, "error": error, "tried_us": tx.now_us, "next_us": next_us}
    tx.run((tx.update(deliveries).values(**failed) if error else tx.delete(deliveries)).where(row))
    outcome = {"last_error": error, **({} if error else {"delivered_us": tx.now_us})}
    tx.run(tx.update(webhooks).where(webhooks.c.id == webhook_id).values(**outcome))
