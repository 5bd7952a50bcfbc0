"""The farm's weather."""

from collections.abc import Iterator

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.kind import STATION_BATTERY_PCT, Check, Kind, Number, Reduce, Sensors
from herdline.domain.time import DAY_US


def _with_extremes(level: Number, *stems: str) -> Iterator[Number]:
    yield level
    for end, reduce in (("min", Reduce.MIN), ("max", Reduce.MAX)):
        also = tuple(heading for stem in stems for heading in (f"{stem}_{end}", f"{end}_{stem}"))
        yield Number(f"{level.name}_{end}", level.low, level.high, reduce, also=also)


_NUMBERS = (
    *_with_extremes(Number("temp_c", -90, 60, Reduce.MEAN), "temp", "temperature", "t"),
    *_with_extremes(Number("rh_pct", 0, 100, Reduce.MEAN), "rh"),
    *_with_extremes(Number("pressure_hpa", 400, 1100, Reduce.MEAN), "pressure"),
    *_with_extremes(Number("wind_ms", 0, 120, Reduce.MEAN, also=("wind_speed",)), "wind"),
    Number("precip_mm", 0, 2000, Reduce.SUM, also=("precipitation", "rain", "rainfall")),
    Number("radiation_wm2", 0, 2000, Reduce.MEAN, also=("solar_radiation",)),
    STATION_BATTERY_PCT,
)
LEVELS = tuple(number.name.removesuffix("_min") for number in _NUMBERS if number.reduce is Reduce.MIN)
"""The columns that also have a `_min` and a `_max`."""


def _checks(now_us: int) -> Iterator[Check]:
    for low, high in ((f"{name}_min", f"{name}_max") for name in LEVELS):
        why = pl.format(f"{low} {{}} is above {high} {{}}", low, high)
        yield Check(pl.col(low) > pl.col(high), why, (low, high))


KIND = Kind(
    "weather",
    (Subject.FARM,),
    _NUMBERS,
    has_period=True,
    sensors=Sensors("Weather", 2 * DAY_US),
    checks=_checks,
)
