"""The time zone that a file states for its times, in a heading or above them."""

import re
from dataclasses import dataclass
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from herdline.domain.errors import InvalidError
from herdline.domain.farm import check_timezone
from herdline.domain.time import from_us

_ABBREVIATION = r"[CEW]ES?T|BST|IST|MSK|[ACEMNP][SD]T|AK[SD]T|HST|A[CEW][SD]T|NZ[SD]T|JST|KST|SAST"
STATED_ZONE = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?:Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific|US)/[\w/+-]+"
    r"|(?i:utc|gmt) ?[+−-] ?\d+(?:[:.]\d+)?|[+−-]\d\d:\d\d|(?i:utc|gmt)"
    rf"|(?:{_ABBREVIATION})(?:/(?:{_ABBREVIATION}))?"
    r")(?![A-Za-z0-9])|(?<=[a-z])(?:UTC|GMT)$|(?<=[(\[])Z(?=[)\]]$)"
)
OFFSET_MAX = timedelta(hours=14)


@dataclass(frozen=True)
class Zone:
    clock: tzinfo
    abbreviations: tuple[str, ...] = ()
    """What the file calls its clock. CST is three zones, and CET may or may not follow summer time, so these
    only confirm the farm's clock and never replace it."""

    def confirm(self, times_us: list[int]) -> None:
        for moment in (from_us(time_us).astimezone(self.clock) for time_us in times_us):
            if moment.tzname() not in self.abbreviations:
                raise InvalidError(
                    f"the file says that its times are {'/'.join(self.abbreviations)}, but on {moment:%F} the farm's"
                    f" clock is {moment.tzname()}: add --timezone with the file's offset, such as +01:00, or with"
                    " its zone if it follows summer time"
                )


def zone_named(name: str) -> tzinfo:
    """A time zone, or a fixed offset such as +01:00."""
    if found := re.fullmatch(r"(?i)(?:UTC|GMT)? ?([+−-]) ?([0-9]{1,2})(?::?([0-5][0-9]))?", name):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        if offset <= OFFSET_MAX:
            return timezone(offset if found[1] == "+" else -offset)
    check_timezone(name)
    return ZoneInfo(name)


def stated_zone(stated: str, default: tzinfo, is_given: bool) -> Zone:
    """`stated` is a match of `STATED_ZONE`. `is_given` says that the default comes from --timezone."""
    if re.match(f"({_ABBREVIATION})(/|$)", stated):
        return Zone(default, () if is_given else tuple(stated.split("/")))
    try:
        return Zone(UTC if stated.upper() in ("UTC", "GMT", "Z") else zone_named(stated))
    except InvalidError:
        raise InvalidError(f'the file gives its time zone as "{stated}", and there is no such zone') from None
