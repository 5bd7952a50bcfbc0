"""From news of a farm's alerts to the queues of the people who should hear it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from herdline.domain.access import Role
from herdline.domain.alerts import Action, Alert, Severity, State
from herdline.domain.notifications import EMAIL, Escalation, Why
from herdline.domain.time import MINUTE_US
from herdline.history.alerts import alert_rows, news, recipients, timeline
from herdline.history.alerts.news import News, Topic
from herdline.history.alerts.notification_queues import Queue
from herdline.history.alerts.recipients import Recipient
from herdline.history.farm_history import Tx
from herdline.runtime.settings import Settings

_USUAL_ORDER = (Role.STAFF, Role.VET, Role.OWNER)


def queues_of(recipient: Recipient, settings: Settings) -> list[Queue]:
    """One for each way in which she can be reached."""
    by_email = [EMAIL] if recipient.choices.email and settings.smtp_url else []
    return [Queue(recipient.person.id, channel_id) for channel_id in (*by_email, *recipient.channels)]


def plan(tx: Tx, settings: Settings) -> None:
    """Act on the news that is due. Alerts are judged as they now stand, so stale news tells nobody."""
    due = news.take_due(tx)
    reachable = {key: one for key, one in recipients.of_farm(tx).items() if queues_of(one, settings)}
    if not (due and reachable):
        return
    alerts, order = alert_rows.by_id(tx, [item.alert_id for item in due]), recipients.escalation(tx)
    reasons: dict[str, dict[int, Why]] = defaultdict(dict)
    again: list[News] = []
    # An alert goes to a person once, for the last of these reasons that holds.
    for item in sorted(due, key=lambda item: item.topic is Topic.ASSIGNED):
        if not (alert := alerts.get(item.alert_id)):
            continue
        if item.topic is Topic.ASSIGNED:
            reasons[alert.assignee_id][alert.id] = Why.ASSIGNED
        elif alert.state(tx.now_us) is not State.OPEN:
            continue
        elif item.topic is Topic.RAISED:
            for person_id, one in reachable.items():
                if one.choices.wants(alert) or person_id == alert.assignee_id:
                    reasons[person_id].setdefault(alert.id, Why.RAISED)
        elif alert.severity is Severity.URGENT and order.after_min:
            left = [one for one in _in_turn(alert, order, reachable) if one.person.id not in item.told]
            awake = (
                o for o in left if o.choices.free_us(alert.severity, tx.now_us, tx.farm.timezone) <= tx.now_us
            )
            if chosen := next(awake, None):
                reasons[chosen.person.id][alert.id] = Why.ESCALATED if item.told else Why.RAISED
                if item.told:
                    timeline.add(tx, alert.id, _passed_on(alert, chosen, tx.now_us))
                item = replace(item, told=(*item.told, chosen.person.id))
            if left:
                again.append(replace(item, due_us=tx.now_us + order.after_min * MINUTE_US))
    news.save(tx, again)
    for person_id in reasons.keys() & reachable.keys():
        for queue in queues_of(reachable[person_id], settings):
            queue.add(tx, reasons[person_id])


def _in_turn(alert: Alert, order: Escalation, reachable: Mapping[str, Recipient]) -> list[Recipient]:
    """The assignee, then the farm's order, without those who cannot take the alert or have left out its kind."""
    able = {
        person_id: one
        for person_id, one in reachable.items()
        if one.person.role in _USUAL_ORDER
        and (alert.kind not in one.choices.kinds_left_out or person_id == alert.assignee_id)
    }
    # If none of those named can be told, someone else must be.
    ids = [person_id for person_id in order.people if person_id in able] or sorted(
        able, key=lambda key: (not able[key].choices.wants(alert), _USUAL_ORDER.index(able[key].person.role))
    )
    return [able[person_id] for person_id in dict.fromkeys([alert.assignee_id, *ids]) if person_id in able]


def _passed_on(alert: Alert, to: Recipient, now_us: int) -> Action:
    return Action(
        now_us, "Herdline", "escalated", State.OPEN, alert.note, False, to.person.name, alert.revision
    )
