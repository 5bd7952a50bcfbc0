"""Whole local days, as people choose them."""

from dataclasses import dataclass
from datetime import date, timedelta

from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.time import Grid, Steps

DAYS_MAX = 92
_DAY_ZERO = date(1970, 1, 1)


def day_at(time_us: int, timezone: str) -> date:
    return _DAY_ZERO + timedelta(int(Steps(Grid.DAY, timezone).at(time_us)))


def day_named(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise InvalidError(f"{text!r} is not a date: write it as in 2026-03-31") from None
    if not 1971 <= day.year <= 2098:
        raise InvalidError(f"{text} is too far from the present")
    return day


def day_text(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    timezone: str

    def __post_init__(self) -> None:
        if self.days < 1:
            raise InvalidError("the first day must not be after the last")
        if self.days > DAYS_MAX:
            raise LimitError(f"choose {DAYS_MAX} days at most")

    def __str__(self) -> str:
        return day_text(self.last) if self.days == 1 else f"{day_text(self.first)} to {day_text(self.last)}"

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def start_us(self) -> int:
        return int(Steps(Grid.DAY, self.timezone).start_us((self.first - _DAY_ZERO).days))

    @property
    def end_us(self) -> int:
        return int(Steps(Grid.DAY, self.timezone).start_us((self.last - _DAY_ZERO).days + 1))

    def last_days(self, days: int) -> "Period":
        return Period(self.last - timedelta(days - 1), self.last, self.timezone)
