"""Who is told of a farm's alerts: each person's choices and channels, and the order of escalation."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Connection, Integer, Text, select

from herdline.domain.access import Person
from herdline.domain.alerts import AlertKind, Severity
from herdline.domain.notifications import Choices, Escalation
from herdline.history.alerts import assignees
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.operations.stored_secrets import encrypted
from herdline.history.schema import farm_table, key, required

_MINUTES = ("quiet_from_min", "quiet_until_min", "morning_min")

choices = farm_table(
    "notification_choices",
    key("person_id", Text),
    *(required(name, Boolean) for name in ("email", "urgent_when_quiet")),
    required("kinds_left_out", Text),
    *(Column(name, Integer) for name in ("severity", *_MINUTES)),
    required("morning_us", BigInteger),
)
"""No morning list is owed for any time up to `morning_us`."""

channels = farm_table(
    "notification_channels",
    key("person_id", Text),
    key("channel_id", Integer),
    required("service", Text),
    encrypted("url"),
    required("created_us", BigInteger),
)

escalation_orders = farm_table("escalation_orders", required("people", Text), required("after_min", Integer))


@dataclass(frozen=True)
class Channel:
    service: str
    encrypted_url: str


@dataclass(frozen=True)
class Recipient:
    person: Person
    choices: Choices
    channels: dict[int, Channel]
    """Her phone and chat channels, by number."""


def of_farm(tx: Tx) -> dict[str, Recipient]:
    """By id, in the order of their names. Whoever no longer reaches the farm is left out."""
    chosen = {row.person_id: _choices(row) for row in tx.run(tx.select(choices, *choices.c))}
    found = {p.id: Recipient(p, chosen.get(p.id) or Choices.default(p), {}) for p in assignees.members(tx)}
    for row in tx.run(tx.select(channels, *channels.c).order_by("created_us", "channel_id")):
        if row.person_id in found:
            found[row.person_id].channels[row.channel_id] = Channel(row.service, row.url)
    return found


def save_choices(tx: Tx, person_id: str, chosen: Choices) -> None:
    row = vars(chosen) | {
        "kinds_left_out": " ".join(sorted(chosen.kinds_left_out)),
        "severity": chosen.severity and chosen.severity.value,
    }
    tx.run(tx.delete(choices).where(choices.c.person_id == person_id))
    tx.insert(choices, person_id=person_id, morning_us=tx.now_us, **row)


def forget(connection: Connection, person_id: str) -> None:
    """Delete a removed person's choices and channels, on every farm. Her queues go when they are next due."""
    for table in (choices, channels):
        connection.execute(table.delete().where(table.c.person_id == person_id))


def mornings(history: History) -> list[tuple[FarmHistory, str, int, int]]:
    """For everyone who wants a morning list: the farm, her id, its minute of the day, and `morning_us`."""
    c = choices.c
    query = select(c.farm_id, c.person_id, c.morning_min, c.morning_us).where(c.morning_min.is_not(None))
    with history.connect() as connection:
        rows = connection.execute(query).all()
    farms = {farm.farm.id: farm for farm in history.farms()} if rows else {}
    return [(farms[row[0]], row[1], row[2], row[3]) for row in rows if row[0] in farms]


def claim_morning(tx: Tx, person_id: str, time_us: int) -> bool:
    """False if another worker has seen to the list of that time."""
    owed = tx.update(choices).where(choices.c.person_id == person_id, choices.c.morning_us < time_us)
    return bool(tx.run(owed.values(morning_us=time_us)).rowcount)


def escalation(tx: Tx) -> Escalation:
    row = tx.run(tx.select(escalation_orders, "people", "after_min")).first()
    return Escalation(tuple(row.people.split()), row.after_min) if row else Escalation()


def save_escalation(tx: Tx, order: Escalation) -> None:
    tx.run(tx.delete(escalation_orders))
    tx.insert(escalation_orders, people=" ".join(order.people), after_min=order.after_min)


def _choices(row: Any) -> Choices:
    return Choices(
        email=row.email,
        kinds_left_out=frozenset(map(AlertKind, row.kinds_left_out.split())),
        severity=row.severity and Severity(row.severity),
        urgent_when_quiet=row.urgent_when_quiet,
        **{name: getattr(row, name) for name in _MINUTES},
    )
