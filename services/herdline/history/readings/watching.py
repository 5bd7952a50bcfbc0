"""Whether a farm's sensors still report. Where they do not, an empty worklist says nothing about its animals."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from sqlalchemy import BigInteger, cast, func

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US, from_us
from herdline.features.views import ANIMAL_DAILY, BARN_CLIMATE, FARM_WEATHER, View
from herdline.history import schema
from herdline.history.farm_history import Tx
from herdline.history.herd import herds

_LATE_US = 6 * HOUR_US
"""How long after a report was expected its sensor counts as stopped."""
_CONTINUOUS = (kinds.ACTIVITY, kinds.BUDGETS, kinds.CLIMATE)
"""Their next report is expected one period after the last. That of any other kind is expected within a day."""


@dataclass(frozen=True)
class Unwatched:
    since_us: int
    """The end of the last reading, or 0 if there has been none."""
    only_animals: bool = False
    """The barns' sensors or the weather still report."""

    def sentence(self, timezone: str) -> str:
        if not self.since_us:
            return "Nothing is being watched: no sensor has reported yet."
        since = from_us(self.since_us).astimezone(ZoneInfo(timezone))
        what, sensor = ("No animal", "animal's sensor") if self.only_animals else ("Nothing", "sensor")
        return f"{what} is being watched: no {sensor} has reported since {since.day} {since:%B %Y, %H:%M}."


def unwatched(tx: Tx) -> Unwatched | None:
    """None while the animals are watched, or the barns of a farm whose animals have never had a sensor."""
    c = schema.marks.c
    views = (ANIMAL_DAILY, BARN_CLIMATE, FARM_WEATHER)
    query = tx.select(schema.marks, "job", func.max(c.covered_us)).where(c.job.in_([v.name for v in views]))
    found = dict(tx.tuples(query.group_by(c.job)))
    newest_us = {view: found.get(view.name, 0) for view in views}
    # A collar's seconds reach the marks only when their hour is complete.
    animals_us = newest_us[ANIMAL_DAILY] = max(newest_us[ANIMAL_DAILY], tx.state.scored_until_us)
    if _reporting(tx, ANIMAL_DAILY, animals_us):
        return None
    if any(_reporting(tx, view, newest_us[view]) for view in views[1:]):
        return Unwatched(animals_us, only_animals=True) if animals_us else None
    return Unwatched(max(newest_us.values()))


def _reporting(tx: Tx, view: View, newest_us: int) -> bool:
    if newest_us > tx.now_us - _LATE_US:
        return True
    if newest_us <= tx.now_us - _LATE_US - DAY_US:
        return False
    sources = herds.load(tx).sources_of(view.subject)
    for kind in view.kinds:
        table = schema.readings[kind]
        period_us = cast(table.c.period_s, BigInteger) * SECOND_US if kind.has_period else 0
        expected_us = table.c.time_us + period_us + (period_us if kind in _CONTINUOUS else DAY_US)
        recent = tx.among(table.c.source_id, sources), table.c.time_us > tx.now_us - 3 * DAY_US
        if tx.tuples(tx.select(table, "time_us").where(*recent, expected_us > tx.now_us - _LATE_US).limit(1)):
            return True
    return False
