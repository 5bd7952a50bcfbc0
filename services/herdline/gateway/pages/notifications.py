"""Notifications: the visitor's own choices and channels, and the farm's order of escalation."""

from fastapi import Response

from herdline.domain.errors import InvalidError
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect
from herdline.service.alerts.worklist import ID_MAX


@page("/farms/{farm}/notifications")
def notifications(visit: Visit) -> Response:
    return visit.render(
        "notifications",
        own=visit.call("Notifications.GetNotifications") if visit.caller.person else None,
        escalation=visit.call("Notifications.GetEscalation"),
        people=visit.call("Alerts.ListAssignees").assignees,
    )


@page("/farms/{farm}/notifications", "POST")
def set_choices(visit: Visit) -> Response:
    if not (kinds := _texts(visit, "kinds")):
        raise InvalidError(
            "tick at least one kind of alert; to get nothing, turn email off and remove your channels"
        )
    choices = {
        "kinds": kinds,
        **{name: bool(visit.text(name)) for name in ("email", "urgent_when_quiet")},
        **{name: visit.text(name) for name in ("severity", "quiet_from", "quiet_until", "morning_at")},
    }
    visit.call("Notifications.SetNotifications", choices=choices)
    return _done(visit, "notifications")


@page("/farms/{farm}/notifications/channel", "POST")
def add_channel(visit: Visit) -> Response:
    visit.call("Notifications.AddChannel", url=visit.text("url"))
    return _done(visit, "channel")


@page("/farms/{farm}/notifications/remove", "POST")
def delete_channel(visit: Visit) -> Response:
    visit.call("Notifications.DeleteChannel", id=visit.number("id", most=ID_MAX))
    return _done(visit, "channel-removed")


@page("/farms/{farm}/notifications/test", "POST")
def test_channel(visit: Visit) -> Response:
    if error := visit.call("Notifications.TestChannel", id=visit.number("id", most=ID_MAX)).last_error:
        raise InvalidError(f"the test was not sent: {error}")
    return _done(visit, "tested")


@page("/farms/{farm}/notifications/escalation", "POST")
def set_escalation(visit: Visit) -> Response:
    after_min = visit.number("after_min") if visit.text("after_min") else None
    visit.call("Notifications.SetEscalation", people=_texts(visit, "people"), after_min=after_min)
    return _done(visit, "escalation")


def _texts(visit: Visit, name: str) -> list[str]:
    return [value for value in visit.form.getlist(name) if isinstance(value, str) and value]


def _done(visit: Visit, what: str) -> Response:
    return redirect(visit.to("notifications", done=what))
