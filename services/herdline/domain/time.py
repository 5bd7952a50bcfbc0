"""Event time: integer microseconds since 1970, and the farm's local steps."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import Enum
from functools import cache, cached_property, lru_cache
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike, NDArray

from herdline.domain.errors import InvalidError

Ints = NDArray[np.int64]

SECOND_US = 1_000_000
MINUTE_US = 60 * SECOND_US
HOUR_US = 60 * MINUTE_US
DAY_US = 24 * HOUR_US
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
EARLIEST_US = 631_152_000 * SECOND_US  # 1990
FOREVER_US = 4_102_444_800 * SECOND_US  # 2100: later than any reading, and still fits `pair_key`
_CLOCK_BLOCK = 256
_OFFSET_HOURS_MAX = 14
_ZONES_FROM_US = 315_532_800 * SECOND_US  # 1980: earlier than any reading


def to_us(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(microseconds=1)


def from_us(time_us: int) -> datetime:
    return EPOCH + timedelta(microseconds=int(time_us))


def local_text(time_us: int, zone: str) -> str:
    """A time as messages give it."""
    return f"{from_us(time_us).astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}"


def check_offset(text: str) -> None:
    """Refuse an ISO time whose offset no clock has. Parsers take +05:99 for +06:39."""
    found = re.search(r"\d[^\d-][\d:.,]+\s*([+-](\d\d?):?(\d\d?)?)(:?\d\d)?$", text)
    if found and (int(found[2]) > _OFFSET_HOURS_MAX or int(found[3] or 0) > 59):
        raise InvalidError(f"{found[1]} is not an offset from UTC: write it as +02:00")


def pair_key(ids: ArrayLike, time_us: ArrayLike) -> Ints:
    """One integer that sorts by id (below 2**21), then by millisecond."""
    return (np.asarray(ids, np.int64) << 42) + np.asarray(time_us, np.int64) // 1000


class Grid(Enum):
    """A length of step, with its usual duration as the value."""

    TEN_MINUTES = 10 * MINUTE_US
    HOUR = HOUR_US
    DAY = DAY_US


@dataclass(frozen=True)
class Steps:
    """A grid laid on one time zone. Steps are numbered; a day's number counts local dates from 1970."""

    grid: Grid
    timezone: str

    def at(self, time_us: ArrayLike) -> Ints:
        """The step that holds each time."""
        times = np.asarray(time_us, np.int64)
        if self.grid is not Grid.DAY:
            changes_us, shifts_us = self._shifts
            if not len(changes_us):
                return (times + shifts_us[0]) // self.grid.value
            in_utc = times // self.grid.value
            return in_utc + (times >= self.start_us(in_utc + 1))
        utc_day = times // DAY_US
        return utc_day - (times < self.start_us(utc_day)) + (times >= self.start_us(utc_day + 1))

    def start_us(self, step: ArrayLike) -> Ints:
        steps = np.asarray(step, np.int64)
        if self.grid is not Grid.DAY:
            changes_us, shifts_us = self._shifts
            in_utc_us = steps * self.grid.value
            return (
                in_utc_us
                - shifts_us[np.searchsorted(changes_us, in_utc_us, "right") if len(changes_us) else 0]
            )
        if not steps.size:
            return steps
        first = int(steps.min())
        days = range(first, int(steps.max()) + 1)
        return np.array([_midnight_us(self.timezone, day) for day in days])[steps - first]

    def clock_hour(self, step: ArrayLike) -> NDArray[np.float64]:
        """What the farm's wall clock shows at the start of each step, in hours."""
        block, within = np.divmod(np.asarray(step, np.int64), _CLOCK_BLOCK)
        blocks, which = np.unique(block, return_inverse=True)
        hours = np.array([_clock_hours(self, one) for one in blocks.tolist()]).reshape(-1, _CLOCK_BLOCK)
        return hours[which.reshape(block.shape), within]

    @cached_property
    def _shifts(self) -> tuple[Ints, Ints]:
        return _shifts(self.timezone, self.grid.value)


@cache
def _shifts(timezone: str, step_us: int) -> tuple[Ints, Ints]:
    """The times at which the zone's steps move against those of UTC, and how far ahead they are before and after each.

    Hours in India always start at half past in UTC. On Lord Howe Island they do so in winter alone.
    """
    zone = ZoneInfo(timezone)

    def shift_us(time_us: int) -> int:
        offset = from_us(time_us).astimezone(zone).utcoffset() or timedelta()
        return offset // timedelta(microseconds=1) % step_us

    changes_us, shifts_us, month_us = [], [shift_us(_ZONES_FROM_US)], 30 * DAY_US
    for start_us in range(_ZONES_FROM_US, FOREVER_US, month_us):
        if (then_us := shift_us(start_us + month_us)) != shifts_us[-1]:
            minutes = range(start_us, start_us + month_us + 1, MINUTE_US)
            changes_us.append(
                minutes[bisect_left(minutes, True, key=lambda at: shift_us(at) != shifts_us[-1])]
            )
            shifts_us.append(then_us)
    return np.array(changes_us, np.int64), np.array(shifts_us, np.int64)


@lru_cache(maxsize=100_000)
def _midnight_us(timezone: str, day: int) -> int:
    local = date(1970, 1, 1) + timedelta(days=day)
    return to_us(datetime(local.year, local.month, local.day, tzinfo=ZoneInfo(timezone)))


@lru_cache(maxsize=4096)
def _clock_hours(steps: Steps, block: int) -> NDArray[np.float64]:
    starts_us, zone = steps.start_us(block * _CLOCK_BLOCK + np.arange(_CLOCK_BLOCK)), ZoneInfo(steps.timezone)
    local = (from_us(start_us).astimezone(zone) for start_us in starts_us.tolist())
    return np.array([moment.hour + moment.minute / 60 for moment in local])
