"""What a person wants to be told of a farm's alerts, and when. Times of day are minutes on the farm's clock."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from herdline.domain.access import Person, Role
from herdline.domain.alerts import Alert, AlertKind, Severity
from herdline.domain.time import from_us, to_us

EMAIL = 0
"""The number of the channel that is a person's own email address."""


class Why(StrEnum):
    RAISED = "raised"
    ASSIGNED = "assigned"
    ESCALATED = "escalated"
    MORNING = "morning"
    """The morning list, which is about no one alert."""


@dataclass(frozen=True)
class Choices:
    email: bool = True
    kinds_left_out: frozenset[AlertKind] = frozenset()
    """Kept this way round so that a kind which a later release adds is not missed."""
    severity: Severity | None = Severity.URGENT
    """The least that she is told of as it is raised. With None, only what is assigned or passed on to her."""
    quiet_from_min: int | None = None
    quiet_until_min: int | None = None
    urgent_when_quiet: bool = True
    morning_min: int | None = None

    @classmethod
    def default(cls, person: Person) -> "Choices":
        return cls() if person.role.at_least(Role.VET) else cls(severity=None)

    def wants(self, alert: Alert) -> bool:
        severe = self.severity is not None and alert.severity >= self.severity
        return severe and alert.kind not in self.kinds_left_out

    def free_us(self, severity: Severity, now_us: int, timezone: str) -> int:
        """When she may be told of something so severe: now, or at the end of her quiet hours."""
        start, end = self.quiet_from_min, self.quiet_until_min
        if start is None or end is None or (severity is Severity.URGENT and self.urgent_when_quiet):
            return now_us
        end_us = around_us(end, now_us, timezone)[1]
        return end_us if end_us <= around_us(start, now_us, timezone)[1] else now_us


@dataclass(frozen=True)
class Escalation:
    """To whom an urgent alert goes in turn, for as long as nobody takes it."""

    people: tuple[str, ...] = ()
    """Their ids. With none named: staff, then vets, then owners."""
    after_min: int = 15
    """0 turns it off."""


def around_us(minute: int, now_us: int, timezone: str) -> tuple[int, int]:
    """When the farm's clock last showed this time of day, now included, and when it next will."""
    zone = ZoneInfo(timezone)
    today, clock = from_us(now_us).astimezone(zone).date(), time(*divmod(minute, 60))
    times_us = [to_us(datetime.combine(today + timedelta(days), clock, zone)) for days in range(-2, 3)]
    return max(t for t in times_us if t <= now_us), min(t for t in times_us if t > now_us)
