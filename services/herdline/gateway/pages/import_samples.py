"""Small files of made-up readings that show each layout. They end yesterday, and are in the farm's units."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import polars as pl
from fastapi import Response

from herdline.domain.errors import NotFoundError
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit

Row = dict[str, Any]
_COWS = ("sample-1", "sample-2", "sample-3")
_BARN = "sample-barn"
_WEEK_H = 7 * 24


def _every(hours: int, values: Callable[[int, int], Row], first_h: int = 0) -> list[Row]:
    """A week of rows for each cow, from her number and the hour of the week."""
    return [
        {"animal": cow, "time": hour, **values(number, hour)}
        for hour in range(first_h, _WEEK_H, hours)
        for number, cow in enumerate(_COWS)
    ]


def _time_budget(cow: int, hour: int) -> Row:
    feeding, rumination = (30, 8) if hour % 24 in (6, 7, 8, 16, 17, 18) else (4, 24)
    return {
        "feeding_min": feeding + cow,
        "rumination_min": rumination + (hour + cow) % 5,
        "steps": 9 * feeding + hour % 7,
    }


SAMPLES: dict[str, list[Row]] = {
    "animals": [
        {
            "animal": cow,
            "barn": _BARN,
            "species": "cattle",
            "sex": "female",
            "breed": "Holstein",
            "parity": n + 1,
        }
        for n, cow in enumerate(_COWS)
    ],
    "weights": _every(72, lambda cow, hour: {"weight_kg": 610 + 25 * cow + hour // 48}, first_h=8),
    "activity": _every(1, _time_budget),
    "milk": _every(12, lambda cow, hour: {"milk_kg": 14 + cow + hour % 5 / 2}, first_h=6),
    "water": _every(24, lambda cow, hour: {"period_s": 86_400, "water_l": 80 + 6 * cow + hour % 7}),
    "feed": _every(24, lambda cow, hour: {"period_s": 86_400, "dmi_kg": 21 + cow + hour % 5 / 2}),
    "climate": [
        {
            "barn": _BARN,
            "time": hour,
            "temp_c": 22 - abs(hour % 24 - 14) / 2,
            "rh_pct": 55 + abs(hour % 24 - 14),
        }
        for hour in range(_WEEK_H)
    ],
    "weather": [
        {
            "time": 24 * day,
            "period_s": 86_400,
            "temp_c": 14 + day % 4,
            "rh_pct": 70 - 2 * day,
            "wind_ms": 2 + day % 3,
            "precip_mm": 5 * (day == 3),
        }
        for day in range(7)
    ],
    "events": [
        {"animal": _COWS[0], "time": 33, "event": "insemination", "note": "Sire 204"},
        {"animal": _COWS[1], "time": 130, "event": "hoof trimming", "note": "Left hind"},
    ],
}
"""By kind of reading. A `time` is in hours from the start of the week."""


@page("/farms/{farm}/import/sample")
def sample(visit: Visit) -> Response:
    if (kind := visit.text("kind")) not in SAMPLES:
        raise NotFoundError(f"there is no sample of {kind!r}: choose from {', '.join(SAMPLES)}")
    table = pl.DataFrame(SAMPLES[kind])
    if "time" in table:
        start = datetime.combine(visit.calendar.now.date() - timedelta(7), datetime.min.time())
        time = pl.lit(start) + pl.duration(hours="time")
        # An hour that a clock change skips or repeats is left out.
        local = time.dt.replace_time_zone(visit.farm.timezone, ambiguous="null", non_existent="null")
        table = table.filter(local.is_not_null()).with_columns(time=time.dt.strftime("%F %H:%M"))
    return visit.download(f"sample-{kind}", table)
