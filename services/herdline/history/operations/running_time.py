"""The hours in which Herdline has run, by which retention counts its days.

By the calendar, a machine that was off for a month, or whose clock jumped ahead, would lose all of its
recordings as it started. Here either is worth one hour.
"""

from sqlalchemy import Integer, Table, select

from herdline.domain.time import HOUR_US
from herdline.history import dialect
from herdline.history.database import History
from herdline.history.schema import key, metadata

running_hours = Table("running_hours", metadata, key("hour", Integer))
"""Hours since 1970."""


def note_running(history: History) -> None:
    with history.connect(write=True) as connection:
        dialect.upsert(connection, running_hours, {"hour": [history.clock() // HOUR_US]}, {}, keep=False)


def days_ago_us(history: History, days: int | None) -> int:
    """The moment since which Herdline has run for so many days; 0 if there is none, or for None."""
    if days is None:
        return 0
    (now, within_us), hour = divmod(history.clock(), HOUR_US), running_hours.c.hour
    query = select(hour).where(hour < now).order_by(hour.desc()).offset(days * 24 - 1).limit(1)
    with history.connect() as connection:
        found = connection.scalar(query)
    return 0 if found is None else found * HOUR_US + within_us
