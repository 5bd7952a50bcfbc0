"""Farms give a number out again once its animal has left. This tells which animal a row of `animals` is about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from herdline.domain.time import DAY_US, FOREVER_US, to_us

Row = Mapping[str, Any]
"""eid, birth_date, time_us and left_us, each of which may be None."""


@dataclass
class Bearer:
    """An animal that has, or had, the number."""

    animal_id: int
    tags: set[str]
    birth_date: str | None = None
    first_stay_us: int = 0
    last_stay_us: int = 0
    left_us: int | None = None
    until_us: int = FOREVER_US
    """When the number passed to the next."""

    def learn(self, row: Row) -> None:
        self.tags |= {row["eid"]} - {None}
        self.birth_date = row["birth_date"] or self.birth_date
        self.last_stay_us = max(self.last_stay_us, row["time_us"] or 0)
        left_us = max(self.left_us or 0, row["left_us"] or 0)
        self.left_us = left_us if left_us > self.last_stay_us else None


def bearer_of(row: Row, bearers: list[Bearer], now_us: int, new_id: Callable[[], int]) -> Bearer:
    """Whom a row is about, of those who have had its number, oldest first. One who is new joins the list."""
    present, time_us, left_us = bearers[-1], row["time_us"], row["left_us"]
    if found := next((bearer for bearer in bearers if row["eid"] in bearer.tags), None):
        return found
    if row["eid"] and present.left_us and _follows(row, present, present.left_us, now_us):
        earlier_us = bearers[-2].until_us + 1 if len(bearers) > 1 else 0
        present.until_us = max(present.left_us, time_us or 0, earlier_us)
        bearers.append(Bearer(new_id(), set(), first_stay_us=time_us or 0))
        return bearers[-1]
    oldest = bearers[0]
    arrived_us = max(oldest.first_stay_us, _born_us(oldest.birth_date))
    if row["eid"] and oldest.tags and left_us and left_us <= arrived_us < oldest.until_us:
        bearers.insert(0, Bearer(new_id(), set(), until_us=arrived_us))
        return bearers[0]
    when_us = time_us or (left_us and left_us - 1) or FOREVER_US
    return next((bearer for bearer in bearers if when_us < bearer.until_us), present)


def _follows(row: Row, gone: Bearer, left_us: int, now_us: int) -> bool:
    """Whether a row with an unknown tag is of another animal than the one that left, and not her new tag."""
    born, time_us = row["birth_date"], row["time_us"]
    if left_us > now_us:
        return False
    if born and gone.birth_date:
        return born != gone.birth_date and (bool(gone.tags) or _born_us(born) > gone.first_stay_us)
    if row["left_us"] == left_us or (time_us and time_us <= gone.last_stay_us):
        return False
    # Where her tag was never recorded, a row that says nothing else is taken to supply it.
    return bool(gone.tags) or (time_us or 0) >= left_us or _born_us(born) > left_us - 365 * DAY_US


def _born_us(birth_date: str | None) -> int:
    return to_us(datetime.fromisoformat(f"{birth_date}T00:00Z")) if birth_date else 0
