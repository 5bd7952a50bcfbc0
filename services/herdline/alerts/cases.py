"""The heats, births and illnesses that a farm logged, each once however many entries it has."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from herdline.domain.alerts import AlertKind
from herdline.domain.events import Event
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US, Grid, Steps
from herdline.features.farm_data import FarmData


@dataclass(frozen=True)
class Window:
    """Which events confirm a kind of alert, and how near to them it must open."""

    events: tuple[Event, ...]
    same_case_us: int
    """An entry this soon after the one before belongs to the same case."""
    before_us: int
    after_us: int
    """An alert finds a case if it opens from `before_us` ahead of the first entry to `after_us` past it."""
    aftermath_us: int
    """Until this long after the last entry, a later alert is about the same case, and so is not false."""


WINDOWS = {
    AlertKind.HEALTH: Window((Event.DIAGNOSIS, Event.TREATMENT), 14 * DAY_US, 5 * DAY_US, DAY_US, 7 * DAY_US),
    AlertKind.ESTRUS: Window((Event.ESTRUS, Event.INSEMINATION), 3 * DAY_US, 2 * DAY_US, DAY_US, 2 * DAY_US),
    AlertKind.CALVING: Window((Event.CALVING,), 3 * DAY_US, 36 * HOUR_US, 0, DAY_US),
}
_PREVENTIVE = "(?i)vaccin|worm|drench"


@dataclass(frozen=True)
class Case:
    animal_id: int
    logged_us: int
    """Its first entry."""
    opens_from_us: int
    opens_until_us: int
    """An alert that opens between these two finds it."""
    over_us: int
    timed: bool
    """False if the entry has only a date, which gives no lead time."""


def logged_cases(data: FarmData, kind: AlertKind) -> list[Case]:
    """Every case that the farm has logged, the earliest first."""
    window, time_us = WINDOWS[kind], pl.col("time_us")
    entries = _entries(data, window.events).sort("subject_id", "time_us")
    days = Steps(Grid.DAY, data.farm.timezone)
    times_us = entries["time_us"].to_numpy()
    # An entry at midnight is a date, and stands for any time of that day.
    latest_us = np.where(days.start_us(days.at(times_us)) == times_us, times_us + DAY_US, times_us)
    begins = (time_us.diff().over("subject_id") > window.same_case_us).fill_null(True)
    cases = (
        entries.with_columns(latest_us=latest_us, case=begins.cum_sum())
        .group_by("case")
        .agg(
            pl.col("subject_id").first(),
            time_us.first(),
            opens_from_us=time_us.first() - window.before_us,
            opens_until_us=pl.col("latest_us").first() + window.after_us,
            over_us=pl.col("latest_us").max() + window.aftermath_us,
            timed=(pl.col("latest_us") == time_us).first(),
        )
    )
    return [Case(*row) for row in cases.sort("time_us", "case").drop("case").iter_rows()]


def _entries(data: FarmData, events: Collection[Event]) -> pl.DataFrame:
    """Routine care is no sign of illness: a whole barn's treatment, a vaccine, a wormer, or tubes at dry-off."""
    index = data.lives()
    entries = index.events.filter(
        pl.col("meaning").is_in([event.value for event in events]), ~pl.col("of_barn")
    )
    animal, time_us = entries["subject_id"].to_numpy(), entries["time_us"].to_numpy()
    at_dry_off = index.of[Event.DRY_OFF].last(animal, time_us + DAY_US) >= time_us - DAY_US
    preventive = pl.concat_str("state", "note", separator=" ", ignore_nulls=True).str.contains(_PREVENTIVE)
    routine = pl.col("meaning").eq(Event.TREATMENT.value) & (preventive | pl.Series(at_dry_off))
    return entries.filter(~routine).select("subject_id", "time_us")


def watched(data: FarmData, cases: Collection[Case], variable: str) -> set[Case]:
    """The cases whose animal has a value of the variable on the day of the first entry or the day before."""
    daily, by_day = data.series(Subject.ANIMAL, Grid.DAY), dict[int, list[Case]]()
    for case in cases if daily.has(variable) else ():
        by_day.setdefault(int(daily.steps.at(case.logged_us)), []).append(case)
    seen = set()
    for day, some in by_day.items():
        ids = np.unique([case.animal_id for case in some])
        heard = ids[~np.isnan(daily.get(variable, ids, day - 1, day + 1)).all(axis=1)]
        seen |= {case for case in some if case.animal_id in heard}
    return seen
