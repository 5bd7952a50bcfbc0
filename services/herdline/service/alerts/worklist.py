"""Reading alerts: the worklist, the past, and their stream."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

from sqlalchemy import Table, literal
from sqlalchemy.sql import ColumnElement

from herdline.domain.alerts import Alert, AlertKind, State
from herdline.domain.errors import NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.time import FOREVER_US
from herdline.history.alerts import alert_changes, alert_rows, outbox, timeline
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.readings.watching import unwatched
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import alerts_pb2 as pb
from herdline.wire.alerts import alert_message
from herdline.wire.text import parse_word
from herdline.wire.times import field_us, stamp

ID_MAX = 2**31 - 1
_POLL_S = 0.25
_EVENTS_PER_POLL = 500


@handles("Alerts.GetWorklist")
def get_worklist(call: Call, request: pb.GetWorklistRequest) -> pb.Worklist:
    c = alert_rows.table.c
    with call.farm(request.farm).read() as tx:
        here = [c.barn_id == _id(tx, Subject.BARN, request.barn)] if request.barn else []
        here += [c.assignee_id == request.assignee] if request.assignee else []
        awake, snoozed = alert_rows.worklist(tx, *here)
        shown = with_timelines(tx, awake[: paging.page_size(request, 50, 1000)])
        worklist = pb.Worklist(alerts=shown, total=len(awake), snoozed=snoozed)
        if gap := unwatched(tx):
            worklist.not_watched = gap.sentence(tx.farm.timezone)
            if gap.since_us:
                worklist.not_watched_since.CopyFrom(stamp(gap.since_us))
    return worklist


@handles("Alerts.ListAlerts")
def list_alerts(call: Call, request: pb.ListAlertsRequest) -> pb.ListAlertsResponse:
    farm, size = call.farm(request.farm), paging.page_size(request, 100, 1000)
    if request.HasField("changed_since"):
        since_us = field_us(request, "changed_since", 0)
        page = alert_changes.page(
            farm, partial(_wanted, request), since_us, FOREVER_US, request.page_token, size
        )
        with farm.read() as tx:
            return pb.ListAlertsResponse(
                alerts=_with_changes(tx, page.items), next_page_token=page.next_token
            )
    with farm.read() as tx:
        wanted = _wanted(request, tx, alert_rows.table)
        if request.page_token:
            wanted.append(alert_rows.table.c.id <= min(paging.token(request), ID_MAX))
        found = alert_rows.find(tx, *wanted, limit=size + 1)
        return pb.ListAlertsResponse(
            alerts=with_timelines(tx, found[:size]),
            next_page_token=str(found[size].id) if len(found) > size else "",
        )


def _wanted(request: pb.ListAlertsRequest, tx: Tx, table: Table) -> list[ColumnElement[bool]]:
    """The request's filters, on the table of alerts or on that of deleted ones."""
    c, (start_us, end_us) = table.c, paging.asked_range(request)
    wanted = [c.opened_us < end_us, c.cleared_us.is_(None) | (c.cleared_us > start_us)]
    if request.kind:
        wanted.append(c.kind == parse_word(AlertKind, "kind", request.kind).value)
    if request.animal:
        wanted.append(c.animal_id == _id(tx, Subject.ANIMAL, request.animal))
    if request.barn:
        wanted.append(c.barn_id == _id(tx, Subject.BARN, request.barn))
    if states := {parse_word(State, "state", text) for text in request.states}:
        is_deleted = table is alert_rows.deleted
        wanted.append(literal(State.CLEARED in states) if is_deleted else alert_rows.in_states(tx, states))
    return wanted


def _with_changes(tx: Tx, changes: Sequence[alert_changes.Changed]) -> list[pb.Alert]:
    messages = with_timelines(tx, [change.alert for change in changes])
    for message, change in zip(messages, changes, strict=True):
        message.changed.CopyFrom(stamp(change.changed_us))
        if change.names_when_deleted:
            message.deleted, (message.animal, message.barn) = True, change.names_when_deleted
    return messages


@handles("Alerts.GetAlert")
def get_alert(call: Call, request: pb.GetAlertRequest) -> pb.Alert:
    with call.farm(request.farm).read() as tx:
        return with_timelines(tx, [one_alert(tx, request.id)])[0]


@handles("Alerts.StreamAlerts")
def stream_alerts(call: Call, request: pb.StreamAlertsRequest) -> Iterator[pb.AlertEvent | None]:
    farm = call.farm(request.farm)
    with farm.read() as tx:
        return _follow(farm, min(request.after, 2**62) if request.HasField("after") else outbox.newest(tx))


def _follow(farm: FarmHistory, sequence: int) -> Iterator[pb.AlertEvent | None]:
    while True:
        with farm.read() as tx:
            events = outbox.after(tx, sequence, _EVENTS_PER_POLL)
        if events:
            sequence = events[-1].sequence
            yield from events
        else:
            yield None
            time.sleep(_POLL_S)


def with_timelines(tx: Tx, alerts: Sequence[Alert]) -> list[pb.Alert]:
    herd, actions = herds.load(tx), timeline.of(tx, [alert.id for alert in alerts])
    return [alert_message(alert, herd, tx.now_us, actions.get(alert.id, ())) for alert in alerts]


def one_alert(tx: Tx, alert_id: int) -> Alert:
    found = alert_id <= ID_MAX and alert_rows.find(tx, alert_rows.table.c.id == alert_id)
    if not found:
        raise NotFoundError(f"this farm has no alert {alert_id}")
    return found[0]


def _id(tx: Tx, subject: Subject, name: str) -> int:
    return int(herds.load(tx).names[subject].find([clean_id(subject, name)])[0])
