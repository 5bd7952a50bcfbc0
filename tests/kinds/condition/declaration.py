"""Body condition, as a camera at the parlor's exit scores it."""

from herdline.domain.farm import Subject
from herdline.domain.kind import STATION_BATTERY_PCT, Kind, Number, Reduce, Sensors
from herdline.domain.time import DAY_US

KIND = Kind(
    "condition",
    (Subject.ANIMAL,),
    (
        Number(
            "condition_score", 1, 5, Reduce.MEDIAN, "Body condition", decimals=2, also=("bcs",), hourly=False
        ),
        Number("backfat_mm", 0, 80, Reduce.MEAN, "Back fat", "mm", 1, hourly=False, trends=True),
        STATION_BATTERY_PCT,
    ),
    sensors=Sensors("Condition cameras", 3 * DAY_US, occasional=True),
)
