"""Alerts as messages."""

from collections.abc import Sequence

from herdline.domain.alerts import Action, Alert, State
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.v1 import alerts_pb2 as pb
from herdline.wire.times import stamp


def alert_message(alert: Alert, herd: Herd, now_us: int, actions: Sequence[Action] = ()) -> pb.Alert:
    state = alert.state(now_us)
    onset_us = next((sign.onset_us for sign in alert.signs if sign.onset_us), None)
    best_us = next((sign.inseminate_us for sign in alert.signs if sign.inseminate_us), None)
    return pb.Alert(
        id=alert.id,
        kind=alert.kind.value,
        animal=herd.names[Subject.ANIMAL].texts[alert.animal_id],
        barn=herd.names[Subject.BARN].texts[alert.barn_id],
        title=alert.title,
        reason=alert.reason,
        severity=alert.severity.name.lower(),
        state=state.value,
        signs=[
            pb.AlertSign(rule=s.rule, reason=s.reason, strength=s.strength, animals=s.animals)
            for s in alert.signs
        ],
        opened=stamp(alert.opened_us),
        updated=stamp(alert.updated_us),
        cleared=None if alert.cleared_us is None else stamp(alert.cleared_us),
        snoozed_until=stamp(alert.snoozed_until_us) if state is State.SNOOZED else None,
        note=alert.note,
        withdrawn=alert.withdrawn,
        onset=stamp(onset_us) if onset_us else None,
        inseminate_from=stamp(best_us[0]) if best_us else None,
        inseminate_until=stamp(best_us[1]) if best_us else None,
        assignee=alert.assignee,
        assignee_id=alert.assignee_id,
        revision=alert.revision,
        actions=map(_action_message, actions),
    )


def _action_message(action: Action) -> pb.AlertAction:
    return pb.AlertAction(
        time=stamp(action.time_us),
        author=action.author,
        what=action.what,
        state=action.state.value,
        note=action.note,
        wrote=action.wrote,
        assignee=action.assignee,
        description=action.description,
    )
