"""A device whose battery is nearly empty, so that it can be changed before the readings stop."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from herdline.alerts.arrays import at, last_known
from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, Ints
from herdline.features.measures import Floats

_LEVEL = "battery_pct"
_CURRENT_DAYS = 2
_CHARGED_PCT = 25
"""A level wavers with the temperature, so the sign fades over this much above the limit."""


def judge(context: Context) -> Iterator[Evidence]:
    if context.daily.has(_LEVEL):
        # Asking each device takes a search, so the days' lowest levels choose whom to ask.
        days = context.daily.get(_LEVEL, context.animals, context.today - _CURRENT_DAYS, context.today + 1)
        level, limit = at(days, last_known(days)), context.thresholds("battery")
        sources = context.data.herd.sources_of(Subject.ANIMAL, np.flatnonzero(level <= limit))
        yield _low(context, Subject.ANIMAL, sources, np.where(level <= limit, np.nan, level), limit)
    if {f"climate.{_LEVEL}", f"weather.{_LEVEL}", f"battery.{_LEVEL}"} & context.data.columns:
        sources = np.concatenate([context.data.herd.sources_of(of) for of in (Subject.BARN, Subject.FARM)])
        limit = context.barn_thresholds("battery", sign=-1)
        yield _low(context, Subject.BARN, sources, limit * np.nan, limit)


def _low(context: Context, subject: Subject, sources: Ints, level: Floats, limit: Floats) -> Evidence:
    """Each subject's lowest, among the devices that it has now. The weather station counts as barn 0's."""
    herd, now_us = context.data.herd, context.now_us
    found = context.record.batteries(sources, now_us + 1).filter(
        pl.col("time_us") > now_us - _CURRENT_DAYS * DAY_US
    )
    found = found.with_columns(
        owner=herd.subject_of(found["source_id"].to_numpy(), np.full(len(found), now_us))
    )
    lowest = found.filter(pl.col("owner") >= 0).sort(_LEVEL, "source_id").unique("owner", keep="first")
    level[lowest["owner"].to_numpy()] = lowest[_LEVEL].to_numpy()

    def describe(owner: int) -> Finding:
        source, time_us = lowest.filter(owner=owner).select("source_id", "time_us").row(0)
        device = herd.sources["device"][source] or f"the {'tag' if subject is Subject.ANIMAL else 'sensor'}"
        reason = f"The battery of {device} was at {level[owner]:.0f}% at {context.when(time_us)}"
        return Finding("low battery", f"{reason}; the limit is {limit[owner]:g}.")

    return Evidence(subject, np.minimum(1 + (limit - level) / _CHARGED_PCT, 1), describe)


RULE = Rule(
    "battery",
    "Low battery",
    AlertKind.SENSOR,
    "A device's battery is at `threshold` or less.",
    judge,
    Knob(20, 1, 80, "%"),
    needs=Needs((_LEVEL,), (Subject.ANIMAL, Subject.BARN)),
    mild=True,
)
