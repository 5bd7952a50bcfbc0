"""What people do with an alert: decide on it, assign it, write a note, and undo."""

from collections.abc import Sequence
from dataclasses import replace

from herdline.domain.access import Person
from herdline.domain.alerts import Action, Alert, Change, Handling, State
from herdline.domain.errors import ConflictError, InvalidError, LimitError
from herdline.domain.time import HOUR_US
from herdline.history.access import change_log
from herdline.history.alerts import alert_rows, assignees, news, timeline
from herdline.history.farm_history import Tx
from herdline.service.alerts.worklist import one_alert, with_timelines
from herdline.service.core import Call, handles
from herdline.v1 import alerts_pb2 as pb
from herdline.wire.text import parse_word

_NOTE_CHARS_MAX, _NOTES_MAX = 1000, 200
_SNOOZE_H, _SNOOZE_H_MAX = 12, 720
_PUT_AWAY, _IN_HAND = (State.CLOSED, State.FALSE), (State.ACKNOWLEDGED, State.SNOOZED)


@handles("Alerts.UpdateAlert")
def update_alert(call: Call, request: pb.UpdateAlertRequest) -> pb.Alert:
    farm = call.farm(request.farm)
    state, snooze_h = _checked(request)
    with farm.write() as tx:
        alert, author = one_alert(tx, request.id), change_log.author(tx.connection, call.caller)
        actions = timeline.of(tx, [alert.id]).get(alert.id, [])
        if state or request.HasField("assignee"):
            _check_revision(request, alert, actions)
        if alert.handled in _PUT_AWAY and state in _IN_HAND:
            raise ConflictError(f"{_last_change(alert, actions)}, so nothing was changed; reopen it first")

        handling = alert.handling
        if state and (state is State.SNOOZED or state is not alert.decided(tx.now_us)):
            until_us = tx.now_us + round(snooze_h * HOUR_US) if state is State.SNOOZED else 0
            handling = replace(handling, handled=state, snoozed_until_us=until_us)
        if request.HasField("assignee"):
            person = assignees.named(assignees.of_farm(tx), request.assignee) if request.assignee else None
            handling = _assigned(handling, person)
        elif state is State.ACKNOWLEDGED and not alert.assignee_id:
            handling = _assigned(handling, call.caller.person)

        note = request.note if request.HasField("note") and _is_new(request.note, author, actions) else None
        if handling != alert.handling or note is not None:
            alert = _apply(tx, call, alert, handling, note)
        return with_timelines(tx, [alert])[0]


@handles("Alerts.UndoAlert")
def undo_alert(call: Call, request: pb.UndoAlertRequest) -> pb.Alert:
    with call.farm(request.farm).write() as tx:
        alert = one_alert(tx, request.id)
        actions = timeline.of(tx, [alert.id]).get(alert.id, [])
        _check_revision(request, alert, actions)
        if not (last := _to_undo(alert, actions)) or not last.before:
            raise ConflictError(f"alert {alert.id} has no change that can be undone")
        if not request.HasField("revision") and last.author != change_log.author(tx.connection, call.caller):
            raise ConflictError(f"{last.description}; to undo that, give the alert's revision")
        return with_timelines(tx, [_apply(tx, call, alert, last.before, None, undoing=True)])[0]


@handles("Alerts.ListAssignees")
def list_assignees(call: Call, request: pb.ListAssigneesRequest) -> pb.ListAssigneesResponse:
    with call.farm(request.farm).read() as tx:
        found = assignees.of_farm(tx)
    return pb.ListAssigneesResponse(assignees=[pb.Assignee(id=one.id, name=one.name) for one in found])


def release_alerts(call: Call, person: Person) -> None:
    """Unassign her unfinished alerts on each of her former farms where she may no longer work on them."""
    for farm in call.tenant.farms():
        if not person.as_caller().reaches(farm.farm.name):
            continue
        with farm.write() as tx:
            unfinished = alert_rows.in_states(tx, alert_rows.UNFINISHED)
            hers = alert_rows.find(tx, alert_rows.table.c.assignee_id == person.id, unfinished)
            if hers and person.id not in {one.id for one in assignees.of_farm(tx)}:
                for alert in hers:
                    _apply(tx, call, alert, _assigned(alert.handling, None), None)


def _checked(request: pb.UpdateAlertRequest) -> tuple[State | None, float]:
    state = parse_word(State, "state", request.state) if request.state else None
    snooze_h = request.snooze_h if request.HasField("snooze_h") else _SNOOZE_H
    if not (state or request.HasField("note") or request.HasField("assignee")):
        raise InvalidError("give a state, an assignee or a note")
    if state is State.CLEARED:
        raise InvalidError("an alert clears by itself; to take it off the list, make its state closed")
    if not 0 < snooze_h <= _SNOOZE_H_MAX:
        raise InvalidError(f"snooze_h must be above 0 and {_SNOOZE_H_MAX} at most")
    if len(request.note) > _NOTE_CHARS_MAX:
        raise LimitError(f"a note may have {_NOTE_CHARS_MAX:,} characters at most")
    return state, snooze_h


def _check_revision(
    request: pb.UpdateAlertRequest | pb.UndoAlertRequest, alert: Alert, actions: Sequence[Action]
) -> None:
    if request.HasField("revision") and request.revision != alert.revision:
        raise ConflictError(f"{_last_change(alert, actions)} in the meantime, so nothing was changed")


def _last_change(alert: Alert, actions: Sequence[Action]) -> str:
    """What gave the alert its present revision. Only the rules change that without a line in the timeline."""
    decisions = [a for a in actions if a.revision == alert.revision and a.what not in ("noted", "escalated")]
    return decisions[-1].description if decisions else "the alert has changed"


def _is_new(note: str, author: str, actions: Sequence[Action]) -> bool:
    """A request that is sent twice writes its note once."""
    notes = [action for action in actions if action.wrote]
    if not notes:
        return bool(note)
    if note == notes[-1].note and (not note or notes[-1].author in (author, "")):
        return False
    if len(notes) >= _NOTES_MAX:
        raise LimitError(f"an alert may have {_NOTES_MAX} notes at most")
    return True


def _assigned(handling: Handling, person: Person | None) -> Handling:
    return replace(handling, assignee_id=person.id if person else "", assignee=person.name if person else "")


def _to_undo(alert: Alert, actions: Sequence[Action]) -> Action | None:
    """The newest change that still stands. A gap in the revisions is where the alert grew worse: undo stops there."""
    standing: list[Action] = []
    revision = 0
    for action in (action for action in actions if action.before):
        if action.revision != revision + 1:
            standing = []
        standing = standing[:-1] if action.what == "undone" else [*standing, action]
        revision = action.revision
    return standing[-1] if standing and revision == alert.revision else None


def _apply(
    tx: Tx, call: Call, before: Alert, handling: Handling, note: str | None, undoing: bool = False
) -> Alert:
    """Store the alert with a new line in its timeline, and tell whoever follows it."""
    changed = handling != before.handling
    alert = replace(
        before,
        **vars(handling),
        note=before.note if note is None else note,
        revision=before.revision + changed,
        updated_us=tx.now_us,
    )
    state = alert.decided(tx.now_us)
    if (alert.handled, alert.snoozed_until_us) != (before.handled, before.snoozed_until_us):
        what = "reopened" if state is State.OPEN else state.value
    else:
        what = "assigned" if changed else "noted"
    alert_rows.record(tx, [Change(what, alert)])
    action = Action(
        time_us=tx.now_us,
        author=change_log.author(tx.connection, call.caller),
        what="undone" if undoing else what,
        state=state,
        note=alert.note,
        wrote=note is not None,
        assignee=alert.assignee,
        revision=alert.revision,
        before=before.handling if changed else None,
    )
    timeline.add(tx, alert.id, action)
    if alert.assignee_id not in ("", before.assignee_id, call.caller.person_id):
        news.save(tx, [news.News(alert.id, news.Topic.ASSIGNED, tx.now_us)])
    return alert
