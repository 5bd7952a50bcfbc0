"""A barn's air in brief: its newest values, where they are heading, and a sparkline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from herdline.domain.time import HOUR_US
from herdline.gateway.pages.visit import Visit
from herdline.v1.timelines_pb2 import Forecast, Timeline
from herdline.wire.timelines import estimated, measured
from herdline.wire.times import stamp, stamp_us

SHOWN = ("temp_c", "rh_pct", "thi", "co2_ppm", "nh3_ppm")
_PAST_US = 6 * HOUR_US
_FORECAST_AGE_US_MAX = 3 * HOUR_US // 2
"""An hourly sensor's forecast is over an hour old before the next is made."""
_SPARK_WIDTH, _SPARK_HEIGHT = 100, 24


@dataclass(frozen=True)
class Condition:
    name: str
    value: float
    forecast: float | None
    past_points: str
    future_points: str


@dataclass(frozen=True)
class BarnCard:
    name: str
    animals: int
    last_seen_us: int
    newest_us: int
    forecast_us: int
    """The time that its conditions' forecasts are for; 0 with none."""
    conditions: list[Condition]


def barn_cards(visit: Visit, barns: Sequence[Any]) -> list[BarnCard]:
    if not barns:
        return []
    names, now_us = [barn.name for barn in barns], visit.calendar.now_us
    recent = {"start": stamp(now_us - _PAST_US), "end": stamp(now_us + 1)}
    timelines = visit.call("Timelines.GetTimelines", barns=names, grid="ten_minutes", **recent).timelines
    recent["start"] = stamp(now_us - _FORECAST_AGE_US_MAX)
    forecasts = visit.call(
        "Timelines.GetForecasts", family="barn_climate", subjects=names, **recent
    ).forecasts
    of = {line.subject: (line, forecast) for line, forecast in zip(timelines, forecasts, strict=True)}
    return [_card(barn.animals, *of[barn.name]) for barn in barns]


def _card(animals: int, timeline: Timeline, forecast: Forecast) -> BarnCard:
    table = measured(timeline, SHOWN)
    conditions = [_condition(name, table, forecast) for name in table.columns[1:]]
    forecast_us = max((stamp_us(estimate.time) for estimate in forecast.newest.estimates), default=0)
    return BarnCard(
        timeline.subject,
        animals,
        stamp_us(timeline.last_seen),
        stamp_us(timeline.newest),
        forecast_us,
        conditions,
    )


def _condition(name: str, table: pl.DataFrame, forecast: Forecast) -> Condition:
    past = [point for point in zip(table["time_us"], table[name], strict=True) if point[1] is not None]
    future = [row[:2] for row in estimated(forecast.newest.estimates, name).rows() if row[0] > past[-1][0]]
    times, values = zip(*past, *future, strict=True)
    low, span_us = min(values), max(times[-1] - times[0], 1)
    # A tenth of the value fills the height at least, so that noise is not drawn as a swing.
    spread = max(max(values) - low, abs(low) / 10, 1e-9)
    points = [
        f"{_SPARK_WIDTH * (time_us - times[0]) / span_us:.1f},{_SPARK_HEIGHT * (1 - (value - low) / spread):.1f}"
        for time_us, value in zip(times, values, strict=True)
    ]
    expected = future[-1][1] if future else None
    return Condition(
        name, past[-1][1], expected, " ".join(points[: len(past)]), " ".join(points[len(past) - 1 :])
    )
