"""Water drunk in one visit or over a period."""

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.kind import (
    STATION_BATTERY_PCT,
    Kind,
    Number,
    Reduce,
    Sensors,
    fits_period,
    visit_duration,
)
from herdline.domain.time import DAY_US

KIND = Kind(
    "water",
    (Subject.ANIMAL,),
    (
        Number("water_l", 0, 400, Reduce.SUM, "Water", "L", 1, also=("water_intake",), trends=True),
        visit_duration("water_duration_s"),
        STATION_BATTERY_PCT,
    ),
    has_period=True,
    stations=True,
    visits=True,
    sensors=Sensors("Water meters", 2 * DAY_US, occasional=True),
    checks=lambda now_us: [fits_period("duration_s", 1, pl.col("period_s"))],
)
