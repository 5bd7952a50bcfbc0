"""Sending what waits on one channel of one person, at least once and as one message."""

from collections.abc import Sequence

from herdline.alerts.notify import channels
from herdline.alerts.notify.messages import Message, Wording
from herdline.alerts.notify.planning import queues_of
from herdline.domain.alerts import Alert, Severity, State
from herdline.domain.errors import HerdlineError
from herdline.domain.notifications import EMAIL, Why, around_us
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US
from herdline.domain.units import Units
from herdline.history.alerts import alert_rows, recipients
from herdline.history.alerts.notification_queues import Queue, Waiting
from herdline.history.alerts.recipients import Recipient
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.readings.watching import unwatched
from herdline.runtime import encryption
from herdline.runtime.mail import send_mail
from herdline.runtime.settings import Settings

RETRIES_S = (10, 60, 300, 600)
"""The wait after each failure. The last is repeated for as long as an alert is worth telling."""
_PRESSING_GAP_US, _GAP_US = MINUTE_US, 10 * MINUTE_US
"""The least time since a channel's last message: for an urgent or assigned alert, and for any other."""
_MORNING_US = 6 * HOUR_US
"""A morning list that is later than this is not sent."""
_CLAIM_US = 3 * MINUTE_US
"""Longer than an attempt. If a worker dies, another goes on after this."""


def deliver(farm: FarmHistory, queue: Queue, settings: Settings) -> None:
    with farm.write() as tx:
        status = queue.status(tx)
        if status.busy_until_us > tx.now_us:
            return
        recipient = recipients.of_farm(tx).get(queue.person_id)
        if not recipient or queue not in queues_of(recipient, settings):
            queue.delete(tx)
            return
        if not (ready := _next_message(tx, queue, recipient, settings, status.delivered_us)):
            return
        queue.set_status(tx, busy_until_us=tx.now_us + _CLAIM_US)
    message, covered = ready
    error = send(settings, recipient, queue.channel_id, message)
    with farm.write() as tx:
        if error:
            rest_us = tx.now_us + RETRIES_S[min(status.failures, len(RETRIES_S) - 1)] * SECOND_US
            queue.set_status(tx, busy_until_us=rest_us, failures=status.failures + 1, last_error=error)
            return
        queue.remove(tx, covered)
        # The morning list holds up no news.
        delivered_us = status.delivered_us if covered[0].why is Why.MORNING else tx.now_us
        next_us = tx.now_us if queue.read(tx) else None
        queue.set_status(
            tx, busy_until_us=0, failures=0, last_error="", delivered_us=delivered_us, next_us=next_us
        )


def send(settings: Settings, recipient: Recipient, channel_id: int, message: Message) -> str:
    """Why it failed; empty if it got through."""
    try:
        if channel_id == EMAIL:
            send_mail(settings, recipient.person.email, message.title, message.text)
        else:
            url = encryption.decrypt(settings, recipient.channels[channel_id].encrypted_url)
            channels.send(settings, url, message)
    except (HerdlineError, OSError) as error:
        return str(error)
    return ""


def wording(tx: Tx, settings: Settings, channel_id: int) -> Wording:
    units = Units.of(tx.state.settings.get("units"))
    return Wording(tx.farm, herds.load(tx), units, settings.public_url, by_email=channel_id == EMAIL)


def _next_message(
    tx: Tx, queue: Queue, recipient: Recipient, settings: Settings, delivered_us: int
) -> tuple[Message, Sequence[Waiting]] | None:
    """With the rows that it covers. If nothing may be sent now, the queue is put off until something may."""
    waiting, now_us, zone = queue.read(tx), tx.now_us, tx.farm.timezone
    alerts = alert_rows.by_id(tx, [item.alert_id for item in waiting])
    stale = {item for item in waiting if not _worth_telling(tx, item, alerts.get(item.alert_id), recipient)}
    queue.remove(tx, stale)
    waiting, words = [item for item in waiting if item not in stale], wording(tx, settings, queue.channel_id)
    if morning := [item for item in waiting if item.why is Why.MORNING]:
        listed = [a for a in alert_rows.worklist(tx)[0] if a.kind not in recipient.choices.kinds_left_out]
        gap = unwatched(tx)
        return words.morning(listed, gap.sentence(zone) if gap else ""), morning

    free_us = {severity: recipient.choices.free_us(severity, now_us, zone) for severity in Severity}

    def due_us(item: Waiting) -> int:
        severity = alerts[item.alert_id].severity
        pressing = severity is Severity.URGENT or item.why is Why.ASSIGNED
        return max(free_us[severity], delivered_us + (_PRESSING_GAP_US if pressing else _GAP_US))

    first_us = min(map(due_us, waiting), default=None)
    if first_us is None or first_us > now_us:
        queue.set_status(tx, next_us=first_us)
        return None
    covered = [item for item in waiting if free_us[alerts[item.alert_id].severity] <= now_us]
    ranked = alert_rows.most_pressing_first(alerts[item.alert_id] for item in covered)
    return words.news(ranked, {item.alert_id: item.why for item in covered}), covered


def _worth_telling(tx: Tx, item: Waiting, alert: Alert | None, recipient: Recipient) -> bool:
    if item.why is Why.MORNING:
        minute = recipient.choices.morning_min
        return (
            minute is not None and tx.now_us - around_us(minute, tx.now_us, tx.farm.timezone)[0] < _MORNING_US
        )
    if alert is None:
        return False
    state = alert.state(tx.now_us)
    if item.why is Why.ASSIGNED:
        return alert.assignee_id == recipient.person.id and state in alert_rows.UNFINISHED
    return state is State.OPEN
