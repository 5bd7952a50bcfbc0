"""Alerts in the order in which they last changed, for systems that poll.

A poller resumes from the last time that it saw, or from the time at which it last asked. Either way it misses nothing:
a listing first waits for the farm's lock, so every change that is not in it gets a later time than both.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlalchemy import BigInteger, Select, Table, literal, tuple_
from sqlalchemy.sql import ColumnElement

from herdline.domain.alerts import Alert, AlertKind, Severity, State
from herdline.domain.errors import InvalidError
from herdline.history.alerts import alert_rows
from herdline.history.farm_history import FarmHistory, Tx

Filter = Callable[[Tx, Table], list[ColumnElement[bool]]]
"""Gives conditions on `alert_rows.table`, and again on `alert_rows.deleted`."""


@dataclass(frozen=True)
class Changed:
    changed_us: int
    alert: Alert
    names_when_deleted: tuple[str, str] | None = None
    """Those of its animal and its barn, if it was deleted with one of them."""


@dataclass(frozen=True)
class Page:
    items: list[Changed]
    next_token: str


def page(farm: FarmHistory, wanted: Filter, since_us: int, before_us: int, token: str, size: int) -> Page:
    """An alert that changes again while the pages are read moves to a later page."""
    first = [literal(number, BigInteger) for number in max((since_us, 0), _place(token))]
    with farm.write() as tx:
        _note_ended_snoozes(tx)
        # The two queries below share no snapshot, so both stop at the same change.
        before_us = min(before_us, alert_rows.last_change_us(tx) + 1)

    def query(table: Table, *names: str) -> Select:
        c = table.c
        within = tuple_(c.changed_us, c.id) >= tuple_(*first), c.changed_us < before_us
        chosen = tx.select(table, "changed_us", *names).where(*within, *wanted(tx, table))
        return chosen.order_by(c.changed_us, c.id).limit(size + 1)

    with farm.read() as tx:
        rows = tx.tuples(query(alert_rows.table, *alert_rows.NAMES))
        found = [Changed(changed_us, alert_rows.from_row(values)) for changed_us, *values in rows]
        found += _deleted(tx, query(alert_rows.deleted, *alert_rows.deleted.c.keys()[2:]))
    found.sort(key=lambda one: (one.changed_us, one.alert.id))
    return Page(found[:size], f"{found[size].changed_us}-{found[size].alert.id}" if len(found) > size else "")


def _place(token: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"([0-9]{1,16})-([0-9]{1,10})", token or "0-0")):
        raise InvalidError("page_token must be the next_page_token of an earlier answer")
    return int(found[1]), int(found[2])


def _note_ended_snoozes(tx: Tx) -> None:
    """A snooze ends by the clock, with no write of its own. So the first listing after it records the change."""
    c = alert_rows.table.c
    snoozed = c.cleared_us.is_(None), c.handled == State.SNOOZED.value
    alert_rows.touch(tx, *snoozed, c.snoozed_until_us <= tx.now_us, c.snoozed_until_us > c.changed_us)


def _deleted(tx: Tx, query: Select) -> Iterator[Changed]:
    for row in tx.run(query):
        whose = row.id, AlertKind(row.kind), row.animal_id, row.barn_id
        alert = Alert(
            *whose, Severity.NOTICE, (), row.opened_us, row.changed_us, row.cleared_us, withdrawn=True
        )
        yield Changed(row.changed_us, alert, (row.animal, row.barn))
