"""Feed eaten in one visit or over a period."""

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
    "feed",
    (Subject.ANIMAL,),
    (
        Number(
            "dmi_kg",
            0,
            100,
            Reduce.SUM,
            "Dry matter intake",
            "kg",
            1,
            short="Dry matter",
            also=("dry_matter_intake",),
            trends=True,
        ),
        Number("feed_kg", 0, 300, Reduce.SUM, "Feed, as fed", "kg", 1, also=("feed_intake",), trends=True),
        Number("dry_matter_pct", 0, 100, marks=False),
        visit_duration("feed_duration_s"),
        STATION_BATTERY_PCT,
    ),
    has_period=True,
    stations=True,
    visits=True,
    sensors=Sensors("Feeders", 2 * DAY_US, occasional=True),
    checks=lambda now_us: [fits_period("duration_s", 1, pl.col("period_s"))],
)
