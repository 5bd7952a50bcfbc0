"""Timelines and forecasts, from messages to tables."""

from collections.abc import Iterable

import polars as pl
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.domain.period import Period
from herdline.domain.time import SECOND_US
from herdline.v1.predictions_pb2 import Estimate
from herdline.v1.timelines_pb2 import Timeline
from herdline.wire.times import stamp


def during(period: Period) -> dict[str, Timestamp]:
    """A request's `start` and `end`."""
    return {"start": stamp(period.start_us), "end": stamp(period.end_us)}


def measured(timeline: Timeline, names: Iterable[str]) -> pl.DataFrame:
    """time_us, and those of the named variables that have any value."""
    steps = [step.values for step in timeline.steps]
    sent = set().union(*steps)
    columns = {name: [step.get(name) for step in steps] for name in names if name in sent}
    times = [step.time.seconds * SECOND_US for step in timeline.steps]
    return pl.DataFrame({"time_us": pl.Series(times, dtype=pl.Int64), **columns})


def estimated(estimates: Iterable[Estimate], target: str) -> pl.DataFrame:
    """time_us, forecast, lower and upper."""
    rows = [
        (
            one.time.seconds * SECOND_US,
            round(one.value, 3),
            *((round(one.lower, 3), round(one.upper, 3)) if one.HasField("lower") else (None, None)),
        )
        for one in estimates
        if one.target == target
    ]
    columns = {"time_us": pl.Int64, **dict.fromkeys(("forecast", "lower", "upper"), pl.Float64)}
    return pl.DataFrame(rows, columns, orient="row")
