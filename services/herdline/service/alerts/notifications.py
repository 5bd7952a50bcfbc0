"""A person's choices of notifications and her channels, and the farm's order of escalation."""

import secrets

from herdline.alerts.notify import channels, delivery
from herdline.domain.access import Role, Scope
from herdline.domain.errors import BusyError, ForbiddenError, InvalidError, LimitError, NotFoundError
from herdline.domain.notifications import EMAIL, Choices, Escalation
from herdline.domain.time import SECOND_US
from herdline.history.alerts import assignees, notification_queues, recipients
from herdline.history.alerts.notification_queues import Queue
from herdline.history.alerts.recipients import Recipient
from herdline.history.farm_history import Tx
from herdline.runtime import encryption
from herdline.service.alerts.worklist import ID_MAX
from herdline.service.core import Call, handles
from herdline.v1 import notifications_pb2 as pb
from herdline.wire.notifications import choices_message, parse_choices
from herdline.wire.times import stamp

_CHANNELS_MAX = 5
_TEST_EVERY_S = 10
_AFTER_MIN_MAX = 1440


@handles("Notifications.GetNotifications")
def get_notifications(call: Call, request: pb.GetNotificationsRequest) -> pb.PersonNotifications:
    with call.farm(request.farm).read() as tx:
        return _described(tx, call, _recipient(tx, call, request.person))


@handles("Notifications.SetNotifications")
def set_notifications(call: Call, request: pb.SetNotificationsRequest) -> pb.PersonNotifications:
    with call.farm(request.farm).write() as tx:
        person = _recipient(tx, call, request.person).person
        recipients.save_choices(tx, person.id, parse_choices(request.choices, Choices.default(person)))
        notification_queues.wake(tx, person.id)
        return _described(tx, call, _recipient(tx, call, request.person))


@handles("Notifications.AddChannel")
def add_channel(call: Call, request: pb.AddChannelRequest) -> pb.NotificationChannel:
    farm, settings, url = call.farm(request.farm), call.service.settings, request.url.strip()
    with farm.read() as tx:
        _recipient(tx, call, request.person)
    row = {"service": channels.check(settings, url), "url": encryption.encrypt(settings, url)}
    with farm.write() as tx:
        recipient = _recipient(tx, call, request.person)
        if len(recipient.channels) >= _CHANNELS_MAX:
            raise LimitError(f"a person may have {_CHANNELS_MAX} channels on a farm at most")
        # Never a deleted one's, whose last attempt may still be under way.
        queue = Queue(recipient.person.id, secrets.randbelow(ID_MAX) + 1)
        tx.insert(recipients.channels, **vars(queue), **row, created_us=tx.now_us)
    return pb.NotificationChannel(id=queue.channel_id, service=row["service"])


@handles("Notifications.DeleteChannel")
def delete_channel(call: Call, request: pb.ChannelRequest) -> pb.DeleteChannelResponse:
    with call.farm(request.farm).write() as tx:
        queue = _queue(_recipient(tx, call, request.person), request.id)
        if queue.channel_id == EMAIL:
            raise InvalidError("email cannot be removed; turn it off in the choices")
        tx.run(tx.delete(recipients.channels).where(queue.rows(recipients.channels)))
        queue.delete(tx)
    return pb.DeleteChannelResponse()


@handles("Notifications.TestChannel")
def test_channel(call: Call, request: pb.ChannelRequest) -> pb.NotificationChannel:
    farm, settings = call.farm(request.farm), call.service.settings
    with farm.write() as tx:
        recipient = _recipient(tx, call, request.person)
        queue = _queue(recipient, request.id)
        if (wait_s := _TEST_EVERY_S - (tx.now_us - queue.status(tx).tested_us) / SECOND_US) > 0:
            raise BusyError(f"a channel may be tested once in {_TEST_EVERY_S} s", wait_s)
        queue.set_status(tx, tested_us=tx.now_us)
        message = delivery.wording(tx, settings, queue.channel_id).test()
    error = delivery.send(settings, recipient, queue.channel_id, message)
    with farm.write() as tx:
        queue.set_status(tx, last_error=error)
        return _channel(tx, recipient, queue.channel_id)


@handles("Notifications.GetEscalation")
def get_escalation(call: Call, request: pb.GetEscalationRequest) -> pb.Escalation:
    with call.farm(request.farm).read() as tx:
        order = recipients.escalation(tx)
    return pb.Escalation(people=order.people, after_min=order.after_min)


@handles("Notifications.SetEscalation")
def set_escalation(call: Call, request: pb.SetEscalationRequest) -> pb.Escalation:
    farm = call.farm(request.farm)
    after_min = request.after_min if request.HasField("after_min") else Escalation.after_min
    if after_min > _AFTER_MIN_MAX:
        raise InvalidError(f"after_min may be {_AFTER_MIN_MAX:,} at most")
    with farm.write() as tx:
        able = assignees.of_farm(tx)
        people = tuple(dict.fromkeys(assignees.named(able, text).id for text in request.people))
        recipients.save_escalation(tx, Escalation(people, after_min))
    return pb.Escalation(people=people, after_min=after_min)


def _recipient(tx: Tx, call: Call, named: str) -> Recipient:
    caller, everyone = call.caller, recipients.of_farm(tx)
    is_own = caller.person and caller.person.is_named(named or caller.person_id)
    if not (is_own or named):
        raise InvalidError("a key has no notifications of its own: name a person")
    if not (is_own or (Scope.MANAGE in caller.scopes and caller.acts_as(Role.OWNER))):
        raise ForbiddenError("another person's notifications need an owner, or a key with the manage scope")
    return everyone[assignees.named([one.person for one in everyone.values()], named or caller.person_id).id]


def _queue(recipient: Recipient, channel_id: int) -> Queue:
    if channel_id != EMAIL and channel_id not in recipient.channels:
        raise NotFoundError(f"{recipient.person.name} has no channel {channel_id}")
    return Queue(recipient.person.id, channel_id)


def _described(tx: Tx, call: Call, recipient: Recipient) -> pb.PersonNotifications:
    ids = [*([EMAIL] if call.service.settings.smtp_url else []), *recipient.channels]
    return pb.PersonNotifications(
        person=recipient.person.id,
        choices=choices_message(recipient.choices),
        channels=[_channel(tx, recipient, channel_id) for channel_id in ids],
    )


def _channel(tx: Tx, recipient: Recipient, channel_id: int) -> pb.NotificationChannel:
    queue = Queue(recipient.person.id, channel_id)
    status = queue.status(tx)
    return pb.NotificationChannel(
        id=channel_id,
        service="Email" if channel_id == EMAIL else recipient.channels[channel_id].service,
        waiting=len(queue.read(tx)),
        last_error=status.last_error,
        last_delivered=stamp(status.delivered_us) if status.delivered_us else None,
    )
