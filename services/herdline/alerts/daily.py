"""Yesterday's water or milk beside each animal's days before it."""

from dataclasses import dataclass

import numpy as np

from herdline.alerts.arrays import ratio
from herdline.alerts.baseline import DAYS_AFTER_A_CHANGE
from herdline.alerts.context import Context
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.time import Grid
from herdline.features import usual
from herdline.features.measures import Floats, readings_of

_WHOLE_DAY = 0.9
"""Of the readings that the farm has on a usual day."""


@dataclass(frozen=True)
class Yesterday:
    """Arrays are `[animal]`."""

    day: str
    seen: Floats
    usual: Floats
    change: Floats
    """As a share of her usual."""
    shared: Floats
    """Her herd mates' change; NaN where her usual does not hold."""
    past: Floats
    """`[animal, day]`: the same change on the days before."""

    missing: Floats
    """The share of her usual number of readings that she lacks."""

    def alone(self, direction: int) -> Floats:
        return direction * self.change - (direction * self.shared).clip(0)


def yesterday(context: Context, kind: Kind, name: str) -> Yesterday:
    first = context.today - usual.DAYS - 1
    values = context.daily.get(name, context.animals, first, context.today)
    starts_us, changed_us = (
        context.daily.steps.start_us(np.arange(first, context.today)),
        context.life.changed_us,
    )
    # As for tags: the days since her last change, once there are enough, and until then those before it.
    ends_us, starts_us = starts_us[1:], starts_us[:-1]
    routine = np.where(
        context.unsettled[:, None], ends_us <= changed_us[:, None], starts_us >= changed_us[:, None]
    )
    past = np.where(routine, values[:, :-1], np.nan)
    days_min = np.where(~context.unsettled & (changed_us > starts_us[0]), DAYS_AFTER_A_CHANGE, usual.DAYS_MIN)
    level = np.where((past > 0).sum(axis=1) >= days_min, usual.median(past), np.nan)
    seen = (
        values[:, -1] if context.keep(("whole", kind), lambda: _is_whole(context, kind)) else level * np.nan
    )
    change = ratio(seen, level) - 1
    counts = _counts(context, kind)
    missing = np.nan_to_num(
        1 - ratio(counts[:, -1], usual.median(np.where(counts > 0, counts, np.nan)))
    ).clip(0)
    day = context.day(ends_us[-1])
    return Yesterday(
        day, seen, level, change, context.mates_median(change), ratio(past, level[:, None]) - 1, missing
    )


def _counts(context: Context, kind: Kind) -> Floats:
    """`[animal, day]`: how many readings she has, up to yesterday."""
    return context.daily.get(
        readings_of(kind), context.animals, context.today - usual.DAYS - 1, context.today
    )


def _is_whole(context: Context, kind: Kind) -> bool:
    """Whether all of yesterday has arrived. Half a day's visits would look like a herd that drank half as much."""
    counted, today, counts = readings_of(kind), context.today, _counts(context, kind)
    each = ratio(counts.sum(axis=0), (counts > 0).sum(axis=0))
    if not each[-1] < _WHOLE_DAY * usual.median(each[:-1]):
        return True
    midnight = int(context.hours.at(context.daily.steps.start_us(today)))
    hourly = context.data.series(Subject.ANIMAL, Grid.HOUR)
    return context.hour > midnight and bool(
        hourly.get(counted, context.animals, midnight, context.hour).any()
    )
