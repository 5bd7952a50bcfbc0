"""The outbox for people: alerts of which someone may have to be told. `alerts.notify.planning` decides who."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import BigInteger, Index, Integer, Text, select

from herdline.domain.alerts import Alert, Change, Severity, State
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.schema import farm_table, key, required

table = farm_table(
    "alert_news",
    key("alert_id", Integer),
    key("topic", Text),
    required("due_us", BigInteger),
    required("told", Text),
    Index("alert_news_due", "due_us"),
)


class Topic(StrEnum):
    RAISED = "raised"
    """It is new, or has grown worse."""
    ASSIGNED = "assigned"
    UNTAKEN = "untaken"
    """It is urgent, and goes to one person after another for as long as it stays open."""


@dataclass(frozen=True)
class News:
    alert_id: int
    topic: Topic
    due_us: int
    told: tuple[str, ...] = ()
    """The ids of the people to whom an untaken alert has gone so far."""


def add(tx: Tx, changes: Sequence[Change]) -> None:
    raised = [change.alert for change in changes if change.what == "opened" or change.worse]
    waiting = [change.alert for change in changes if change.what in ("reopened", "snoozed")]
    news = [News(alert.id, Topic.RAISED, tx.now_us) for alert in raised]
    news += [_untaken(tx, alert) for alert in raised + waiting if alert.severity is Severity.URGENT]
    save(tx, news)


def save(tx: Tx, news: Sequence[News]) -> None:
    if distinct := {(item.alert_id, item.topic): item for item in news}.values():
        rows = {
            "alert_id": [item.alert_id for item in distinct],
            "topic": [item.topic.value for item in distinct],
            "due_us": [item.due_us for item in distinct],
            "told": [" ".join(item.told) for item in distinct],
        }
        tx.upsert(table, rows)


def farms_with_due(history: History) -> list[FarmHistory]:
    with history.connect() as connection:
        ids = connection.scalars(select(table.c.farm_id).where(table.c.due_us <= history.clock()).distinct())
        due = ids.all()
    return [history.farm(farm_id) for farm_id in due]


def take_due(tx: Tx) -> list[News]:
    """They are deleted with the transaction that acts on them."""
    c = table.c
    rows = tx.run(
        tx.delete(table).where(c.due_us <= tx.now_us).returning(c.alert_id, c.topic, c.due_us, c.told)
    )
    return [News(row.alert_id, Topic(row.topic), row.due_us, tuple(row.told.split())) for row in rows]


def _untaken(tx: Tx, alert: Alert) -> News:
    return News(
        alert.id, Topic.UNTAKEN, alert.snoozed_until_us if alert.handled is State.SNOOZED else tx.now_us
    )
