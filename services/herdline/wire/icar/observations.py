"""An animal's observation summary, which version 1.5 of the standard added, as readings of activity."""

import re
from datetime import timedelta
from zoneinfo import ZoneInfo

from herdline.domain.kinds import ACTIVITY, PERIOD_S_MAX
from herdline.domain.time import DAY_US, SECOND_US, from_us, to_us
from herdline.wire.icar.measurements import SECONDS
from herdline.wire.icar.resource import AboutAnimal, Amount, Conversion, Identifier, Part, Row, Time

OWN_METRICS = "herdline.activity"
"""The scheme in which each column of activity is a metric, since the standard has none for temperature or pH."""
_COLUMNS = {
    "RuminationTime": "rumination_min",
    "EatingTime": "feeding_min",
    "DrinkingTime": "drinking_min",
    "WalkingTime": "active_min",
    "RestingTime": "resting_min",
    "InactiveTime": "resting_min",
    "LyingTime": "lying_min",
    "StepCount": "steps",
}
_OWN_UNITS = {"body_temp_c": "CEL", "rumen_ph": "Q30", "battery_pct": "P1"}
_DURATION = re.compile(r"P(1)D|PT([0-9]{1,2})H|PT([0-9]{1,4})M")


class _LeftOutError(Exception):
    """Says why a statistic is of no use."""


class _Statistic(Part):
    metric: Identifier
    start_date_time: Time
    duration: str
    value: Amount | None = None
    unit: str | None = None
    aggregation: str | None = None
    is_incomplete: bool | None = None

    def column(self) -> str:
        name = self.metric.id
        if self.metric.scheme != OWN_METRICS:
            name = _COLUMNS.get(name, "")
        if name not in ACTIVITY.number_names:
            raise _LeftOutError("Herdline has no column for it")
        if self.aggregation not in (
            (None, "Sum", "Count") if name in ACTIVITY.counted else (None, "Average")
        ):
            raise _LeftOutError(f"Herdline cannot use the aggregation {self.aggregation!r:.40}")
        if self.is_incomplete:
            raise _LeftOutError("it is incomplete, and would look like a fall")
        return name

    def converted(self, column: str, value: float) -> float:
        if column.endswith("_min") and (self.unit or "MIN") in SECONDS:
            return value * SECONDS[self.unit or "MIN"] / 60
        if column == "body_temp_c" and self.unit == "FAH":
            return (value - 32) / 1.8
        if column.endswith("_min") or (self.unit and self.unit != _OWN_UNITS.get(column, self.unit)):
            raise _LeftOutError(f"the unit {self.unit!r:.40} is unknown")
        return value

    def period_s(self, timezone: str) -> int:
        found = _DURATION.fullmatch(self.duration)
        if found and found[1]:
            return _day_s(self.start_date_time, timezone)
        if not (
            found and 0 < (period_s := int(found[2] or 0) * 3600 + int(found[3] or 0) * 60) <= PERIOD_S_MAX
        ):
            raise _LeftOutError(f"its duration {self.duration!r:.40} is not a day or less, such as PT1H")
        return period_s


def _day_s(start_us: int, timezone: str) -> int:
    """From the farm's midnight, a day has 23 or 25 hours when the clocks change."""
    local = from_us(start_us).astimezone(ZoneInfo(timezone))
    day_us = DAY_US if local.hour or local.minute else to_us(local + timedelta(days=1)) - start_us
    return day_us // SECOND_US


class ObservationSummary(AboutAnimal):
    KIND = "activity"
    statistics: list[_Statistic] | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        rows: dict[tuple[int, int], Row] = {}
        for one in self.statistics or ():
            if one.value is None:
                continue
            try:
                column, period_s = one.column(), one.period_s(conversion.timezone)
                value = one.converted(column, one.value)
            except _LeftOutError as why:
                conversion.left_out.append(f"{one.metric.id} was left out: {why}")
                continue
            time_us = one.start_date_time
            row = rows.setdefault((time_us, period_s), {"time_us": time_us, "period_s": period_s})
            if one.metric.id != "InactiveTime" or column not in row:
                row[column] = value
        return list(rows.values())
