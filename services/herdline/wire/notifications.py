"""A person's choices of notifications, to and from their message."""

import re

from herdline.domain.alerts import AlertKind, Severity
from herdline.domain.errors import InvalidError
from herdline.domain.notifications import Choices
from herdline.v1 import notifications_pb2 as pb
from herdline.wire.text import parse_word

_SEVERITIES = {**{severity.name.lower(): severity for severity in Severity}, "none": None}


def choices_message(choices: Choices) -> pb.NotificationChoices:
    return pb.NotificationChoices(
        email=choices.email,
        kinds=[kind for kind in AlertKind if kind not in choices.kinds_left_out],
        severity=choices.severity.name.lower() if choices.severity else "none",
        quiet_from=_clock(choices.quiet_from_min),
        quiet_until=_clock(choices.quiet_until_min),
        urgent_when_quiet=choices.urgent_when_quiet,
        morning_at=_clock(choices.morning_min),
    )


def parse_choices(given: pb.NotificationChoices, default: Choices) -> Choices:
    kinds = {parse_word(AlertKind, "kind", text) for text in given.kinds} or set(AlertKind)
    if given.severity and given.severity not in _SEVERITIES:
        raise InvalidError(f"{given.severity!r} is not a severity: choose from {', '.join(_SEVERITIES)}")
    start, end = _minute(given.quiet_from), _minute(given.quiet_until)
    if (start is None) != (end is None) or (start is not None and start == end):
        raise InvalidError("quiet hours need a start and a different end")
    return Choices(
        email=given.email or not given.HasField("email"),
        kinds_left_out=frozenset(AlertKind) - kinds,
        severity=_SEVERITIES.get(given.severity, default.severity),
        quiet_from_min=start,
        quiet_until_min=end,
        urgent_when_quiet=given.urgent_when_quiet or not given.HasField("urgent_when_quiet"),
        morning_min=_minute(given.morning_at),
    )


def _clock(minute: int | None) -> str:
    return "" if minute is None else "{:02}:{:02}".format(*divmod(minute, 60))


def _minute(text: str) -> int | None:
    if not text:
        return None
    if not (found := re.fullmatch("([01]?[0-9]|2[0-3]):([0-5][0-9])", text)):
        raise InvalidError(f"{text[:20]!r} is not a time of day: write it as in 05:30 or 21:00")
    return int(found[1]) * 60 + int(found[2])
