"""The newest weather, whatever its period, and whether it speaks for any of the farm's animals."""

from dataclasses import dataclass

import numpy as np

from herdline.alerts.arrays import last_known, mean
from herdline.alerts.context import Context
from herdline.alerts.rule import BARNS
from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US
from herdline.features.measures import MEASURES

_GRAZING = "(?i)graz|pasture|range|outdoor"


@dataclass(frozen=True)
class Weather:
    """NaN for what the farm does not send."""

    temp_c: float
    rh_pct: float
    wind_ms: float
    precip_mm_h: float
    when: str
    """As in "in the 3 h to 07:00 on 2 Jan"."""


def weather(context: Context) -> Weather | None:
    """None if there is no recent weather, or every animal is in a barn that has its own thermometer."""
    return context.keep("weather", lambda: _newest(context) if _matters(context) else None)


def _matters(context: Context) -> bool:
    if not context.data.series(Subject.FARM, context.hours.grid).has("temp_c"):
        return False
    if not context.climate.has("temp_c"):
        return True
    herd, now = context.data.herd, context.ten_minutes
    measured = last_known(context.climate.get("temp_c", context.barns, now - 26 * 6, now)) >= 0
    grazes = herd.stays["production_system"].cast(str).str.contains(_GRAZING).fill_null(False).to_numpy()
    outside = np.append(grazes, False)[herd.stay_of(context.animals, context.now_us)]
    return bool(outside.any() or not measured[context.barn_of[context.barn_of > 0]].all())


def _newest(context: Context) -> Weather | None:
    data, now_us = context.data, context.read_until_us(BARNS)
    sources, names = data.herd.sources_of(Subject.FARM), kinds.WEATHER.number_names
    rows = data.reader.numbers(data.herd, kinds.WEATHER, names, sources, now_us - 3 * DAY_US, now_us + 1)
    values = {measure.name: measure.value(rows) for measure in MEASURES if measure.kind is kinds.WEATHER}
    period_us = rows["period_s"] * SECOND_US
    end_us = rows["time_us"] + period_us
    current = (end_us <= now_us) & (now_us - end_us <= period_us + HOUR_US * (1 + (period_us == 0)))
    if not (usable := current & ~np.isnan(values["temp_c"])).any():
        return None
    last_us = int(end_us[usable].max())
    chosen = current & (end_us > last_us - HOUR_US)
    hours = max(period_us[chosen].max() / HOUR_US, 1)
    levels = (float(mean(values[name][chosen])) for name in ("temp_c", "rh_pct", "wind_ms"))
    rain = np.nansum(values["precip_mm"][chosen]) / len(np.unique(rows["source_id"][chosen])) / hours
    span = "the hour" if hours == 1 else f"the {hours:.0f} h"
    temp_c, rh_pct, wind_ms = levels
    return Weather(temp_c, rh_pct, wind_ms, float(rain), f"in {span} to {context.when(last_us)}")
