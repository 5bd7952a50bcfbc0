"""The worklist, what people make of alerts, and their stream."""

import time
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from typing import TypeVar

from herdline.domain.alerts import Action, Alert, AlertKind, Change, State
from herdline.domain.errors import InvalidError, LimitError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.time import FOREVER_US, HOUR_US
from herdline.history.alerts import alert_rows, outbox
from herdline.history.corrections import correction_log
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.service import paging
from herdline.service.alerts.watching import note_if_unwatched
from herdline.service.core import Call, handles
from herdline.v1 import alerts_pb2 as pb
from herdline.wire.alerts import alert_message
from herdline.wire.times import field_us, stamp

Word = TypeVar("Word", bound=StrEnum)

ID_MAX = 2**31 - 1
_NOTE_CHARS_MAX = 1000
_SNOOZE_H, _SNOOZE_H_MAX = 12, 720
_POLL_S = 0.25
_EVENTS_PER_POLL = 500


@handles("Alerts.GetWorklist")
def get_worklist(call: Call, request: pb.GetWorklistRequest) -> pb.Worklist:
    c = alert_rows.table.c
    with call.farm(request.farm).read() as tx:
        here = [c.barn_id == _id(tx, Subject.BARN, request.barn)] if request.barn else []
        states = alert_rows.in_states(tx, [State.OPEN, State.ACKNOWLEDGED, State.SNOOZED])
        found, herd = alert_rows.find(tx, c.cleared_us.is_(None), states, *here), herds.load(tx)
        note_if_unwatched(tx, worklist := pb.Worklist())
    awake = [alert for alert in found if alert.state(tx.now_us) is not State.SNOOZED]
    awake.sort(key=lambda a: (a.handled is State.ACKNOWLEDGED, -a.severity, a.animal_id > 0, -a.strength))
    shown = (alert_message(a, herd, tx.now_us) for a in awake[: paging.page_size(request, 50, 1000)])
    worklist.MergeFrom(pb.Worklist(alerts=shown, total=len(awake), snoozed=len(found) - len(awake)))
    return worklist


@handles("Alerts.ListAlerts")
def list_alerts(call: Call, request: pb.ListAlertsRequest) -> pb.ListAlertsResponse:
    c, size = alert_rows.table.c, paging.page_size(request, 100, 1000)
    start_us, end_us = field_us(request, "start", 0), field_us(request, "end", FOREVER_US)
    if end_us < start_us:
        raise InvalidError("end must not be before start")
    wanted = [c.opened_us < end_us, c.cleared_us.is_(None) | (c.cleared_us > start_us)]
    if request.page_token:
        wanted.append(c.id <= min(paging.token(request), ID_MAX))
    if request.kind:
        wanted.append(c.kind == _word(AlertKind, "kind", request.kind).value)
    with call.farm(request.farm).read() as tx:
        if request.animal:
            wanted.append(c.animal_id == _id(tx, Subject.ANIMAL, request.animal))
        if request.barn:
            wanted.append(c.barn_id == _id(tx, Subject.BARN, request.barn))
        if request.states:
            wanted.append(alert_rows.in_states(tx, {_word(State, "state", text) for text in request.states}))
        found, herd = alert_rows.find(tx, *wanted, limit=size + 1), herds.load(tx)
    return pb.ListAlertsResponse(
        alerts=(alert_message(alert, herd, tx.now_us) for alert in found[:size]),
        next_page_token=str(found[size].id) if len(found) > size else "",
    )


@handles("Alerts.GetAlert")
def get_alert(call: Call, request: pb.GetAlertRequest) -> pb.Alert:
    with call.farm(request.farm).read() as tx:
        message = alert_message(_alert(tx, request.id), herds.load(tx), tx.now_us)
        for done in alert_rows.actions_on(tx, request.id):
            message.actions.add(
                time=stamp(done.time_us), author=done.author, state=done.state.value, note=done.note
            )
    return message


@handles("Alerts.UpdateAlert")
def update_alert(call: Call, request: pb.UpdateAlertRequest) -> pb.Alert:
    farm, state = call.farm(request.farm), _word(State, "state", request.state)
    snooze_h = request.snooze_h if request.HasField("snooze_h") else _SNOOZE_H
    if state is State.CLEARED:
        raise InvalidError("an alert clears by itself; to take it off the list, make its state closed")
    if not 0 < snooze_h <= _SNOOZE_H_MAX:
        raise InvalidError(f"snooze_h must be above 0 and {_SNOOZE_H_MAX} at most")
    if len(request.note) > _NOTE_CHARS_MAX:
        raise LimitError(f"a note may have {_NOTE_CHARS_MAX:,} characters at most")
    with farm.write() as tx:
        before = _alert(tx, request.id)
        alert = replace(
            before,
            handled=state,
            snoozed_until_us=tx.now_us + round(snooze_h * HOUR_US) if state is State.SNOOZED else 0,
            note=request.note if request.HasField("note") else before.note,
        )
        if alert != before:
            alert = replace(alert, updated_us=tx.now_us)
            alert_rows.record(tx, [Change("reopened" if state is State.OPEN else state.value, alert)])
            alert_rows.add_action(
                tx, alert.id, Action(tx.now_us, correction_log.author(tx, call.caller), state, alert.note)
            )
        return alert_message(alert, herds.load(tx), tx.now_us)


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


def _alert(tx: Tx, alert_id: int) -> Alert:
    found = alert_id <= ID_MAX and alert_rows.find(tx, alert_rows.table.c.id == alert_id)
    if not found:
        raise NotFoundError(f"this farm has no alert {alert_id}")
    return found[0]


def _id(tx: Tx, subject: Subject, name: str) -> int:
    return int(herds.load(tx).names[subject].find([clean_id(subject, name)])[0])


def _word(words: type[Word], field: str, text: str) -> Word:
    if text not in list(words):
        raise InvalidError(f"{text!r} is not a {field}: choose from {', '.join(words)}")
    return words(text)
