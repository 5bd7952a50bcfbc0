"""Alerts as messages."""

from herdline.domain.alerts import Alert, State
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.v1 import alerts_pb2 as pb
from herdline.wire.times import stamp


def alert_message(alert: Alert, herd: Herd, now_us: int) -> pb.Alert:
    state = alert.state(now_us)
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
    )
