"""A tag's or a bolus's summary of a period."""

from collections.abc import Iterator

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.kind import BATTERY_PCT, PERIOD_S_MAX, Check, Kind, Number, Reduce, Sensors, fits_period
from herdline.domain.time import HOUR_US

UNSTATED_PERIOD_S = 3600
"""What minutes and counts that come with no period cover, until their spacing shows otherwise."""


def _minutes(name: str, label: str, *also: str) -> Number:
    return Number(name, 0, PERIOD_S_MAX / 60, Reduce.SUM, label, "min", also=also)


TIME_BUDGETS = (
    _minutes("active_min", "Active", "activity", "active_time"),
    _minutes("feeding_min", "Feeding", "eating", "feeding_time", "eating_time"),
    _minutes("rumination_min", "Rumination", "ruminating", "rumination_time"),
    _minutes("resting_min", "Resting", "rest", "rest_time", "resting_time"),
    _minutes("intense_min", "Intense activity"),
    _minutes("drinking_min", "Drinking"),
)
_NUMBERS = (
    *TIME_BUDGETS,
    Number("steps", 0, 200_000, Reduce.SUM, "Steps"),
    Number(
        "body_temp_c",
        20,
        46,
        Reduce.MEAN,
        "Body temperature",
        "°C",
        1,
        short="Temp.",
        also=("body_temperature", "rumen_temp", "rumen_temperature", "rectal_temp", "rectal_temperature"),
    ),
    Number(
        "activity_index",
        0,
        1e9,
        Reduce.SUM,
        "Activity index",
        also=("activity", "activity_count", "motion_index"),
    ),
    _minutes("lying_min", "Lying", "lying_time"),
    Number("lying_bouts", 0, 1000, Reduce.SUM, "Lying bouts"),
    Number("rumen_ph", 3, 10, Reduce.MEAN, "Rumen pH", decimals=2, also=("ph", "reticular_ph", "ruminal_ph")),
    BATTERY_PCT,
)


def _checks(now_us: int) -> Iterator[Check]:
    period_s = pl.col("period_s")
    for name in (number.name for number in _NUMBERS if number.unit == "min"):
        yield fits_period(name, 60, period_s)
        # The row's period is longer than it says, so its other values would be wrong too.
        yield Check(
            (period_s == 0) & (pl.col(name) * 60 > UNSTATED_PERIOD_S + 0.5),
            pl.format(f"{name} {{}} does not fit in a period of {UNSTATED_PERIOD_S} s: give period_s", name),
        )


KIND = Kind(
    "activity",
    (Subject.ANIMAL,),
    _NUMBERS,
    has_period=True,
    counted=tuple(number.name for number in _NUMBERS if number.reduce is Reduce.SUM),
    sensors=Sensors("Activity tags", 3 * HOUR_US),
    checks=_checks,
)
