"""Cold stress. Wind strips an animal's coat of its warm air, and rain flattens it."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts import outdoors
from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.limits import carried
from herdline.alerts.rule import BARNS, Knob, Needs, Rule
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.features.measures import Floats

_WET_C = 10
_SOAKING_MM_H = 0.5
"""Rain of this rate or more takes off all of `_WET_C`."""
_TO_URGENT_C = 10


def felt_c(temp_c: Floats, wind_ms: Floats, precip_mm_h: Floats) -> Floats:
    """The North American wind chill index of 2001, less an allowance for a wet coat."""
    wind = (3.6 * np.nan_to_num(wind_ms)) ** 0.16
    chill = 13.12 + 0.6215 * temp_c - 11.37 * wind + 0.3965 * temp_c * wind
    in_wind = np.where((3.6 * wind_ms > 4.8) & (temp_c <= 10), np.minimum(chill, temp_c), temp_c)
    return in_wind - _WET_C * np.minimum(precip_mm_h / _SOAKING_MM_H, 1)


def judge(context: Context) -> Iterator[Evidence]:
    weather, hours = outdoors.weather(context), context.choices.hours("cold")
    if not (weather or context.climate.has("temp_c")):
        return
    temp_c, wind_ms = carried(context, "temp_c", hours).max(axis=0), carried(context, "air_speed_ms", 0)[-1]
    rain, limit = np.zeros(len(temp_c)), context.barn_thresholds("cold", sign=-1)
    if weather:
        temp_c[0], wind_ms[0], rain[0] = weather.temp_c, weather.wind_ms, weather.precip_mm_h
    felt = felt_c(temp_c, wind_ms, rain)

    def describe(barn: int) -> Finding:
        when = f"or less for the {hours:g} h to {context.when(context.read_until_us(BARNS))}"
        where = f"outdoors {weather.when}" if weather and not barn else when
        adds = [f"wind of {wind_ms[barn]:.0f} m/s"] * bool(wind_ms[barn] >= 1.4)
        adds += [f"{rain[barn]:.1f} mm of rain or snow an hour"] * bool(rain[barn] > 0)
        feels = f", which with {' and '.join(adds)} feels like {felt[barn]:.0f} °C" * bool(adds)
        return Finding(
            "cold stress", f"It was {temp_c[barn]:.0f} °C {where}{feels}; the limit is {limit[barn]:g}."
        )

    yield Evidence(Subject.BARN, 1 + (limit - felt) / _TO_URGENT_C, describe)


RULE = Rule(
    "cold",
    "Cold stress",
    AlertKind.COLD,
    "With wind and rain allowed for, it feels like `threshold` or less: for `hours` in a barn, or outdoors.",
    judge,
    Knob(-10, -50, 30, "°C", {"sheep": -8, "goat": -5, "pig": 5, "rabbit": 0}),
    Knob(0.5, 0, 6),
    Needs(("temp_c",), (Subject.BARN, Subject.FARM)),
    BARNS,
    urgent_at=2,
)
