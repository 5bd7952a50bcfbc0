"""Every answer of the step families that a run's readings make due, and when."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US
from herdline.simulator.farm import Tables
from load_tests.herd.farms import BURST_US, HOUR_ENDS_US, Farm, seconds

FEATURES = "features"
"""Stands for a family where it is the hour's online features that are awaited."""
COLLAR_HOURS, COLLAR_HOURS_ON_TOPIC = "collar_hours", "collar_hours_on_topic"
"""Reading every collar's hour from the gateway at once would take longer than making them. So one in
`_COLLARS_PER_READ` is read there, and the rest count when they show on the output topic."""
_COLLARS_PER_READ = 20
_STEP_US = 10 * MINUTE_US


class Answer(NamedTuple):
    farm: str
    family: str
    subject: str
    origin_s: int


class Due(NamedTuple):
    group: str
    """The row of the result in which it counts."""
    time_s: float


def answers(farm: Farm, tables: Tables, collars_end_hour: bool) -> Iterator[tuple[Answer, Due]]:
    def each(family: str, rows: pl.DataFrame, group: str = "") -> Iterator[tuple[Answer, Due]]:
        for subject, origin_us, due_us in rows.iter_rows():
            yield (
                Answer(farm.name, family, subject, seconds(origin_us)),
                Due(group or family, due_us / SECOND_US),
            )

    hourly = ("stress", "animal_state")
    if collars_end_hour:
        for number, animal in enumerate(farm.collar_names[: farm.collars]):
            due = Due(
                COLLAR_HOURS_ON_TOPIC if number % _COLLARS_PER_READ else COLLAR_HOURS, seconds(HOUR_ENDS_US)
            )
            for family in hourly:
                yield Answer(farm.name, family, animal, seconds(HOUR_ENDS_US - HOUR_US)), due
    if not tables:
        return
    reports = tables[kinds.ACTIVITY].select("animal", "time_us", "sent_us")
    reports = reports.filter(pl.col("animal").is_in(farm.working_tags))
    in_burst = pl.col("sent_us").is_between(BURST_US, BURST_US + MINUTE_US) & (farm.burst > 0)
    for family in hourly:
        yield from each(family, reports.filter(~in_burst))
    for family in (*hourly, FEATURES):
        yield from each(family, reports.filter(in_burst), "burst")
    # A barn's first reading of one step closes the step before.
    step_us = pl.col("time_us") // _STEP_US * _STEP_US
    firsts = tables[kinds.CLIMATE].filter(pl.col("time_us") - step_us < MINUTE_US)
    yield from each("barn_climate", firsts.select("barn", step_us - _STEP_US, "sent_us"))
    if farm.number == 0:
        # So does an animal's report of the last hour close the day, if the clock has not done it first.
        last = reports.filter(
            ~in_burst,
            pl.col("time_us") == HOUR_ENDS_US - HOUR_US,
            pl.col("sent_us") < HOUR_ENDS_US + 5 * MINUTE_US,
        )
        yield from each("intake", last.select("animal", pl.lit(HOUR_ENDS_US - DAY_US), "sent_us"))
