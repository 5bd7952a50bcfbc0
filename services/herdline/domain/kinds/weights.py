"""Weighings."""

from herdline.domain.farm import Subject
from herdline.domain.kind import STATION_BATTERY_PCT, Kind, Number, Reduce, Sensors
from herdline.domain.time import DAY_US

KIND = Kind(
    "weights",
    (Subject.ANIMAL,),
    (
        Number(
            "weight_kg",
            0.01,
            2500,
            Reduce.MEDIAN,
            "Weight",
            "kg",
            1,
            also=("live_weight", "body_weight"),
            hourly=False,
            trends=True,
        ),
        STATION_BATTERY_PCT,
    ),
    sensors=Sensors("Scales", 45 * DAY_US, occasional=True),
)
