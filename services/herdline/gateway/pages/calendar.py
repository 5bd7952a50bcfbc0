"""Times as the farm's clock shows them, whatever the browser's zone."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from google.protobuf.timestamp_pb2 import Timestamp

from herdline.domain.errors import InvalidError
from herdline.domain.period import DAYS_MAX, Period, day_named
from herdline.domain.time import check_offset, from_us, to_us
from herdline.wire.times import stamp_us


class Calendar:
    def __init__(self, timezone: str, now_us: int) -> None:
        self.timezone, self.now_us = timezone, now_us
        self.now = self.local(now_us)

    def local(self, time: int | Timestamp) -> datetime:
        time_us = stamp_us(time) if isinstance(time, Timestamp) else time
        return from_us(time_us).astimezone(ZoneInfo(self.timezone))

    def day(self, time: int | Timestamp) -> str:
        moment = self.local(time)
        near = {0: "today", 1: "yesterday", -1: "tomorrow"}.get((self.now.date() - moment.date()).days)
        year = "" if moment.year == self.now.year else f" {moment.year}"
        return near or f"{moment:%a} {moment.day} {moment:%b}{year}"

    def moment(self, time: int | Timestamp) -> str:
        return f"{self.day(time)}, {self.local(time):%H:%M}"

    def age_s(self, time: int | Timestamp) -> float:
        return self.now.timestamp() - self.local(time).timestamp()

    def ago(self, time: int | Timestamp) -> str:
        minutes = int(self.age_s(time) // 60)
        if minutes < 1:
            return "just now"
        if minutes < 48 * 60:
            return f"{minutes} min ago" if minutes < 90 else f"{round(minutes / 60)} h ago"
        return f"{minutes // 1440} days ago" if minutes < 14 * 1440 else self.day(time)

    def age(self, birth_date: str) -> str:
        days = (self.now.date() - date.fromisoformat(birth_date)).days
        if days < 730:
            return f"{days} days" if days < 60 else f"{days // 30.44:.0f} months"
        return f"{days / 365.25:.1f} years"

    def parse(self, text: str) -> int:
        """A time typed on the farm's clock, unless it has an offset."""
        check_offset(text)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise InvalidError(f"{text!r} is not a time: write it as in 2026-03-31T14:05") from None
        day_named(moment.date().isoformat())
        return to_us(moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(self.timezone)))

    def period(self, first: str, last: str, days: int, newest_us: int = 0) -> Period:
        """The days between two dates. With none chosen, `days` that end with a moment's day, or today."""
        last_day = day_named(last) if last else self.local(newest_us or self.now_us).date()
        first_day = day_named(first) if first else last_day - timedelta(min(days, 1000) - 1)
        return Period(first_day, last_day, self.timezone)

    def fitted(self, first: str, last: str, days: int, newest_us: int, keep_last: bool) -> Period:
        """As `period`, for dates that are changed one at a time: where they do not fit, one gives way."""
        if not first:
            return self.period("", last, days, newest_us)
        first_day, last_day = day_named(first), self.period("", last, days, newest_us).last
        length = (last_day - first_day).days + 1
        span = timedelta((days if length < 1 else min(length, DAYS_MAX)) - 1)
        if keep_last:
            return Period(last_day - span, last_day, self.timezone)
        return Period(first_day, first_day + span, self.timezone)
