"""Alerts as they now stand."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Text, case, false, func, select, text
from sqlalchemy.sql import ColumnElement

from herdline.domain.alerts import Alert, AlertKind, Change, Severity, Sign, State
from herdline.domain.farm import Subject
from herdline.history.alerts import news, outbox, timeline
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.schema import farm_table, key, required
from herdline.v1.alerts_pb2 import AlertEvent
from herdline.wire.alerts import alert_message
from herdline.wire.times import stamp

UNFINISHED = (State.OPEN, State.ACKNOWLEDGED, State.SNOOZED)
_LASTING = text("cleared_us IS NULL")

table = farm_table(
    "alerts",
    key("id", Integer),
    required("kind", Text),
    *(required(name, Integer) for name in ("animal_id", "barn_id", "severity")),
    required("signs", Text),
    *(required(name, BigInteger) for name in ("opened_us", "updated_us")),
    Column("cleared_us", BigInteger),
    required("handled", Text),
    required("snoozed_until_us", BigInteger),
    required("note", Text),
    Column("withdrawn", Boolean, nullable=False, server_default=false()),
    *(Column(name, Text, nullable=False, server_default="") for name in ("assignee_id", "assignee")),
    Column("revision", Integer, nullable=False, server_default="0"),
    Column("changed_us", BigInteger, nullable=False, server_default="0"),
    Index("alerts_changed", "farm_id", "changed_us", "id"),
    Index("alerts_lasting", "farm_id", "kind", sqlite_where=_LASTING, postgresql_where=_LASTING),
    Index("alerts_animal", "farm_id", "animal_id"),
    blobs=True,
)

deleted = farm_table(
    "deleted_alerts",
    key("changed_us", BigInteger),
    key("id", Integer),
    *(required(name, Text) for name in ("kind", "animal", "barn")),
    *(required(name, Integer) for name in ("animal_id", "barn_id")),
    *(required(name, BigInteger) for name in ("opened_us", "cleared_us")),
)
"""What is left of an alert that went with its animal or barn, for whoever polls for changes."""

NAMES = [column.name for column in table.c if column.name not in ("farm_id", "changed_us")]


def find(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Alert]:
    """The newest first."""
    query = tx.select(table, *NAMES).where(*conditions).order_by(table.c.id.desc()).limit(limit)
    return [from_row(row) for row in tx.tuples(query)]


def by_id(tx: Tx, ids: Sequence[int]) -> dict[int, Alert]:
    return {alert.id: alert for alert in find(tx, tx.among(table.c.id, ids))} if ids else {}


def worklist(tx: Tx, *conditions: ColumnElement[bool]) -> tuple[list[Alert], int]:
    """What needs attention now, the most pressing first, and how many more are snoozed."""
    found = find(tx, table.c.cleared_us.is_(None), in_states(tx, UNFINISHED), *conditions)
    awake = most_pressing_first(alert for alert in found if alert.state(tx.now_us) is not State.SNOOZED)
    return awake, len(found) - len(awake)


def lasting(tx: Tx) -> list[Alert]:
    """Those whose episode has not ended, whatever people have made of them."""
    return find(tx, table.c.cleared_us.is_(None))


def any_lasting(tx: Tx) -> bool:
    return bool(tx.tuples(tx.select(table, "id").where(table.c.cleared_us.is_(None)).limit(1)))


def in_states(tx: Tx, states: Collection[State]) -> ColumnElement[bool]:
    """`Alert.state` as a condition."""
    c = table.c
    state = case(
        (c.handled.in_([State.CLOSED.value, State.FALSE.value]), c.handled),
        (c.cleared_us.is_not(None), State.CLEARED.value),
        ((c.handled == State.SNOOZED.value) & (c.snoozed_until_us <= tx.now_us), State.OPEN.value),
        else_=c.handled,
    )
    return state.in_([state.value for state in states])


def most_pressing_first(alerts: Iterable[Alert]) -> list[Alert]:
    return sorted(
        alerts, key=lambda a: (a.handled is State.ACKNOWLEDGED, -a.severity, a.animal_id > 0, -a.strength)
    )


def next_id(tx: Tx) -> int:
    return (
        max(tx.run(tx.select(table, func.max(table.c.id))).scalar() or 0, tx.state.last_forgotten_alert) + 1
    )


def record(tx: Tx, changes: Sequence[Change]) -> None:
    """Store each alert as it now stands, and put what is worth telling in the outbox."""
    if not changes:
        return
    rows = [_row(alert) for alert in {change.alert.id: change.alert for change in changes}.values()]
    tx.upsert(table, {name: [row[name] for row in rows] for name in NAMES}, changed_us=_next_change_us(tx))
    herd, told = herds.load(tx), [change for change in changes if change.what]
    events = [
        AlertEvent(
            farm=tx.farm.name,
            sequence=tx.next_sequence(),
            type=f"alert.{change.what}",
            timestamp=stamp(tx.now_us),
            alert=alert_message(change.alert, herd, tx.now_us),
        )
        for change in told
    ]
    outbox.add(tx, events)
    news.add(tx, told)


def touch(tx: Tx, *conditions: ColumnElement[bool]) -> None:
    """Count these alerts as changed, because something that they show has, such as their animal's name."""
    tx.run(tx.update(table).where(*conditions).values(changed_us=_next_change_us(tx)))


def last_change_us(tx: Tx) -> int:
    newest = (tx.select(one, func.max(one.c.changed_us)).scalar_subquery() for one in (table, deleted))
    return max(time_us or 0 for time_us in tx.tuples(select(*newest))[0])


def _next_change_us(tx: Tx) -> int:
    """Taken under the farm's lock, so changes commit in the order of their times, even if a clock goes back."""
    return max(tx.now_us, last_change_us(tx) + 1)


def forget(tx: Tx, condition: ColumnElement[bool]) -> None:
    """Delete alerts, with what people did with them. Whoever follows the farm's alerts is told of those that last."""
    tx.state.last_forgotten_alert = next_id(tx) - 1
    lasted = find(tx, condition, table.c.cleared_us.is_(None))
    record(
        tx,
        [
            Change("cleared", replace(a, cleared_us=tx.now_us, updated_us=tx.now_us, withdrawn=True))
            for a in lasted
        ],
    )
    _note_deleted(tx, condition)
    for own in (timeline.table, news.table):
        tx.run(tx.delete(own).where(own.c.alert_id.in_(tx.select(table, "id").where(condition))))
    tx.run(tx.delete(table).where(condition))


def _note_deleted(tx: Tx, condition: ColumnElement[bool]) -> None:
    names, kept = herds.load(tx).names, ("id", "kind", "animal_id", "barn_id", "opened_us", "cleared_us")
    if len(rows := tx.frame(tx.select(table, *kept).where(condition))):
        named = {of.value: names[of].texts[rows[f"{of}_id"]] for of in (Subject.ANIMAL, Subject.BARN)}
        tx.upsert(deleted, rows.to_dict(as_series=False) | named, changed_us=_next_change_us(tx))


def _row(alert: Alert) -> dict[str, Any]:
    signs = json.dumps([vars(sign) for sign in alert.signs])
    plain = {"kind": alert.kind.value, "severity": alert.severity.value, "handled": alert.handled.value}
    return {**vars(alert), **plain, "signs": signs}


def from_row(values: Sequence[Any]) -> Alert:
    """From the columns in `NAMES`."""
    row = dict(zip(NAMES, values, strict=True))
    typed: dict[str, Any] = {
        "kind": AlertKind(row["kind"]),
        "severity": Severity(row["severity"]),
        "handled": State(row["handled"]),
        "signs": _signs(row["signs"]),
        "withdrawn": bool(row["withdrawn"]),
    }
    return Alert(**(row | typed))


@lru_cache(4096)
def _signs(stored: str) -> tuple[Sign, ...]:
    """Every pass of the rules reads all lasting alerts, and few have changed."""
    return tuple(map(_sign, json.loads(stored)))


def _sign(stored: dict[str, Any]) -> Sign:
    sign = Sign(**stored)
    best_us = sign.inseminate_us
    return replace(
        sign, severity=Severity(sign.severity), inseminate_us=(best_us[0], best_us[1]) if best_us else None
    )
